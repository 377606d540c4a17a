"""`tokui inspect`."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain, islice

import click

from tokui.analysis.inspection import Inspector, inspect
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import MOST, EncodingChoice, WholeNumber, json_option, with_encoding
from tokui.cli.shared.output import note, show, styles, write, write_json
from tokui.inputs.input import Input
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import chosen_theme
from tokui.render.reports.export import EXPORTS
from tokui.render.reports.inspect import inspection_report

_READ_FIRST = 1 << 14  # tokens before any output, so that bad input rarely leaves half a result


@click.command("inspect")
@with_source
@with_encoding
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", *EXPORTS]),
    default="table",
    help="The form of the output. HTML and SVG have the coloured pieces, and load nothing.",
)
@click.option(
    "--limit",
    type=WholeNumber(0, MOST),
    default=200,
    metavar="N",
    help="Show this many pieces in the table, or all with 0. [default: 200]",
)
@click.option("--raw", is_flag=True, help="Also show how the vocabulary spells each piece.")
@json_option
def command(
    source: Input, choice: EncodingChoice, form: str, limit: int, raw: bool, as_json: bool
) -> None:
    """Show a text's pieces, with their ids and bytes.

    \b
    Example:
      tokui inspect -t "naïve 🚀"
      tokui inspect prompt.md --format html > tokens.html

    In CSV, control characters become visible marks, and a cell that a spreadsheet would run as a
    formula gets an apostrophe, so `bytes` is the exact column. --json reads a file of any size,
    and writes as it reads: at bad input, the JSON stops and the exit code is 2.
    """
    if as_json or form == "json":
        inspector = Inspector(choice.load())
        _write_json(inspector, source.stream(), raw)
    else:
        text = source.read()
        encoding = choice.load()
        if form in EXPORTS:
            write(EXPORTS[form](encoding, text, Styles(chosen_theme(choice.settings, note))))
            return
        inspector = Inspector(encoding)
        show(
            inspection_report(inspect(inspector, text), styles(choice.settings), limit or None, raw)
        )
    if inspector.special_string and inspector.encoding.has_ids and not choice.special:
        note(f"{inspector.special_string} is read as plain text; --special reads it as one token")


def _write_json(inspector: Inspector, pieces: Iterable[str], raw: bool) -> None:
    encoding = inspector.encoding
    records = inspector.records(pieces, raw=raw)
    first = list(islice(records, _READ_FIRST))
    write_json(
        {
            "encoding": encoding.name,
            **encoding.trust.as_json(),
            "tokens": chain(first, records),
            "dropped": inspector.dropped(),
            "counts": lambda: asdict(inspector.counts),
        }
    )
