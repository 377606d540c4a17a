"""`tokui explain`: the steps that turn each word into its tokens."""

from collections.abc import Iterable
from itertools import islice

import click

from tokui.analysis.explain.algorithms import BestSplits, LongestMatches, MergeTree, Scored
from tokui.analysis.explain.trace import Trace, explain_all
from tokui.analysis.ids import piece_string
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import MOST, EncodingChoice, WholeNumber, json_option, with_encoding
from tokui.cli.shared.output import drawing_width, note, show, styles, write_json
from tokui.encodings.base import Encoding
from tokui.inputs.input import Input

_DRAWN, _LISTED = 20, 10_000


@click.command("explain")
@with_source
@with_encoding
@click.option(
    "--limit",
    type=WholeNumber(0, MOST),
    metavar="N",
    help=f"The most words to explain; 0 for all. [default: {_DRAWN}, or {_LISTED} with --json]",
)
@click.option(
    "--step",
    type=WholeNumber(0, MOST),
    metavar="N",
    help="Show each word after this many steps.",
)
@click.option(
    "--neighbours/--no-neighbours",
    default=None,
    help="Also show each word with other spacing and case. [default: for a single word]",
)
@json_option
def command(
    source: Input,
    choice: EncodingChoice,
    limit: int | None,
    step: int | None,
    neighbours: bool | None,
    as_json: bool,
) -> None:
    """Show the steps that turn each word into its tokens.

    \b
    Example:
      tokui explain -t ' tokenization'

    For BPE, the steps are the merges and their ranks. For WordPiece, they are the longest matches.
    For Unigram, they are the scores of the chosen split and of the next best one.
    """
    text = source.read()
    encoding = choice.load()
    limit = (_LISTED if as_json else _DRAWN) if limit is None else limit
    remaining = explain_all(encoding, text, cropped=not as_json)
    traces = list(islice(remaining, limit or None))
    complete = next(remaining, None) is None
    if as_json:
        opening, closing = map(list, encoding.frame)
        head = {
            "encoding": encoding.name,
            **encoding.trust.as_json(),
            "algorithm": encoding.info.algorithm,
        }
        words = [_word(trace) for trace in traces]
        write_json(head | {"complete": complete, "bos": opening, "eos": closing, "words": words})
    elif traces:
        _draw(traces, step, len(traces) == 1 if neighbours is None else neighbours, choice)
    else:
        note(f"there is no word to explain: {encoding.name} finds none in this text")
    if not complete:
        note(f"the text goes on after word {limit:,}; use --limit 0 to explain all of it")


def _draw(traces: list[Trace], step: int | None, neighbours: bool, choice: EncodingChoice) -> None:
    from rich.console import Group
    from rich.constrain import Constrain
    from rich.text import Text

    from tokui.render.reports.explain import render_trace

    colours, width = styles(choice.settings), drawing_width()
    rule = Group(Text(), Text("─" * width, colours.rule), Text())
    drawn = (render_trace(trace, step, colours, width, neighbours=neighbours) for trace in traces)
    show(Constrain(Group(*[part for word in drawn for part in (rule, word)][1:]), width))


def _word(trace: Trace) -> dict[str, object]:
    encoding = trace.encoding
    return {
        "text": trace.text,
        "start": trace.start,
        "end": trace.end,
        "normalised": trace.normalised,
        **_steps(trace),
        "ids": trace.ids,
        "pieces": _pieces(encoding, trace.ids),
        "notes": trace.notes,
        "neighbours": [{"text": n.text, "ids": n.ids} for n in trace.neighbours],
    }


def _steps(trace: Trace) -> dict[str, object]:
    encoding = trace.encoding

    def made(id: int | None) -> dict[str, object]:
        return {"id": id, "piece": None if id is None else piece_string(encoding, id)}

    def scored(split: Iterable[Scored]) -> list[dict[str, object]]:
        return [{"piece": p.spelling, "score": p.score, "ids": p.ids} for p in split]

    match trace.how:
        case MergeTree(leaves, merges):
            steps = [
                {"pair": _pieces(encoding, m.parts), "rank": m.rank, "at": m.start, **made(m.id)}
                for m in merges
            ]
            return {"leaves": _pieces(encoding, leaves), "steps": steps}
        case LongestMatches(matches):
            return {"steps": [{"rest": m.rest, "tries": m.tries, **made(m.id)} for m in matches]}
        case BestSplits(chosen, next_best):
            return {"steps": scored(chosen), "next_best": scored(next_best)}
    return {"steps": []}


def _pieces(encoding: Encoding, ids: Iterable[int]) -> list[str]:
    return [piece_string(encoding, id) for id in ids]
