"""`tokui train`."""

import sys
from pathlib import Path

import click
from rich.console import RenderableType
from rich.constrain import Constrain

from tokui.analysis.ids import piece_string
from tokui.analysis.training.experiment import (
    SENTENCE,
    AlgorithmComparison,
    Experiment,
    compare_algorithms,
)
from tokui.analysis.training.merge_history import MergeHistory
from tokui.analysis.training.train import ALGORITHMS, train
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import WholeNumber, json_option, offline_option, settings_for_command
from tokui.cli.shared.output import can_ask, drawing_width, note, show, styles, write_json
from tokui.cli.shared.progress import progress
from tokui.errors import InputError
from tokui.inputs.input import Input
from tokui.render.parts.tables import spaced
from tokui.render.reports import training
from tokui.text.standins import visible

_COUNT = WholeNumber(0)


@click.command("train")
@with_sources
@click.option(
    "--algorithm",
    type=click.Choice(list(ALGORITHMS), case_sensitive=False),
    default="bpe",
    show_default=True,
    help="Build it like GPT-2's, BERT's or T5's, with no normaliser. Unigram is about twenty "
    "times as slow.",
)
@click.option(
    "--vocab-size",
    default=1000,
    metavar="N",
    help="The number of entries, up to 1,000,000. [default: 1000]",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write tokenizer.json here.")
@click.option("--force", is_flag=True, help="Replace the output file without asking.")
@click.option("--merges", type=_COUNT, metavar="N", help="List BPE's first N merges and counts.")
@click.option("--step", type=_COUNT, metavar="N", help="Show how the text is split after merge N.")
@click.option("--plot", is_flag=True, help="Plot tokens against vocabulary size.")
@click.option("--compare", is_flag=True, help="Compare the algorithms with characters and words.")
@click.option("--sentence", metavar="TEXT", help="The sentence to compare them on.")
@offline_option
@json_option
def command(
    sources: list[Input],
    algorithm: str,
    vocab_size: int,
    output: Path | None,
    force: bool,
    merges: int | None,
    step: int | None,
    plot: bool,
    compare: bool,
    sentence: str | None,
    offline: bool,
    as_json: bool,
) -> None:
    """Train a small tokenizer on a text.

    \b
    Example:
      tokui train notes.txt --vocab-size 2000 -o mine.json
      tokui count -e mine.json prompt.md

    BPE starts from the 256 bytes, so it can spell any text. With text that they have not seen,
    WordPiece makes the word unknown, and Unigram the character. A long run of text with no break
    is trained in slices of 4,096 characters.
    """
    stepping = merges is not None or step is not None
    if stepping and algorithm != "bpe":
        raise click.UsageError("--merges and --step are for --algorithm bpe.")
    texts = [source.read() for source in sources]
    if output:
        _check_output(output, sources, force)
    with progress() as report:
        trained = train(texts, algorithm, vocab_size, report)
        output = output and trained.save(output)
        experiment = Experiment(trained).extended(
            report, merges=stepping, curve=plot, comparison=compare or bool(sentence)
        )
    history, curve, algorithms = experiment.history, experiment.curve, experiment.algorithms
    result = compare_algorithms(algorithms, sentence or SENTENCE) if algorithms else None
    if trained.shortfall:
        note(trained.shortfall)
    if as_json:
        sizes = {"vocab_size": trained.size, "asked": vocab_size, "least": trained.least}
        write_json(
            {"algorithm": algorithm, **sizes, "output": output and str(output)}
            | ({"merges": _merges(history, max(merges or 0, step or 0))} if history else {})
            | ({"curve": [{"size": s, "tokens": t} for s, t in curve.points]} if curve else {})
            | ({"comparison": _comparison(result)} if result else {})
        )
        return
    colours, width = styles(settings_for_command(offline)), drawing_width(sys.maxsize)
    blocks: list[RenderableType] = [training.render_trained(trained, colours).split()[0]]
    if history and merges:
        blocks.append(training.render_merges(history, 1, merges, colours))
    if history and step is not None:
        blocks.append(training.render_step(history, step, colours))
    if curve:
        blocks.append(training.render_curve(curve, colours, width))
    if result:
        blocks.append(training.render_comparison(result, colours))
    show(Constrain(spaced(blocks), width))
    note(
        f"saved {output}; use it with -e"
        if output
        else "the tokenizer was not saved; name a file with -o to save it"
    )


def _check_output(output: Path, sources: list[Input], force: bool) -> None:
    """Refuse now what would otherwise fail, or do harm, after a long training."""
    if not output.parent.is_dir():
        raise InputError(f"{output} cannot be saved: there is no folder {output.parent}")
    target = output / "tokenizer.json" if output.is_dir() else output
    if any(source.is_at(target) for source in sources):
        raise InputError(f"{target} is a text to train on; choose another name for -o")
    if target.is_file() and not force:
        if not can_ask():
            raise InputError(f"{target} exists", cure="add --force to replace it")
        if not click.confirm(f"{visible(str(target))} exists. Replace it?", err=True):
            raise InputError(f"{target} was left as it is", cure="choose another name for -o")


def _merges(history: MergeHistory, count: int) -> list[dict[str, object]]:
    encoding = history.encoding
    return [
        {
            "pair": [piece_string(encoding, merge.left), piece_string(encoding, merge.right)],
            "piece": piece_string(encoding, merge.id),
            "count": merge.count,
            "tokens": merge.tokens,
        }
        for merge in history.steps[:count]
    ]


def _comparison(result: AlgorithmComparison) -> dict[str, object]:
    rows = [
        {
            "name": reading.name,
            "vocab_size": reading.size,
            "tokens": len(reading.pieces),
            "unknown": reading.unknown,
            "pieces": [piece.decode("utf-8", "backslashreplace") for piece, _ in reading.pieces],
        }
        for reading in result.readings
    ]
    return {"sentence": result.sentence, "unseen": result.unseen, "rows": rows}
