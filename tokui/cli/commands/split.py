"""`tokui split`: split a text into chunks."""

import click

from tokui.analysis.chunking import UNITS, chunk_warnings, split
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import (
    EncodingChoice,
    WholeNumber,
    allow_estimate_option,
    json_option,
    with_encoding,
)
from tokui.cli.shared.output import note, write_json
from tokui.inputs.input import Input


@click.command("split")
@click.argument("limit", metavar="N", type=WholeNumber(1))
@with_source
@with_encoding
@click.option(
    "--overlap",
    metavar="K",
    type=WholeNumber(0),
    default=0,
    help="Start each chunk with up to K tokens of the one before.",
)
@click.option(
    "--by",
    type=click.Choice(UNITS),
    default=UNITS[0],
    help="End each chunk with a whole sentence or paragraph. One that is over N tokens is cut at "
    "a sentence, a line end or a word. [default: token]",
)
@allow_estimate_option
@json_option
def command(
    limit: int,
    source: Input,
    choice: EncodingChoice,
    overlap: int,
    by: str,
    allow_estimate: bool,
    as_json: bool,
) -> None:
    """Split a text into chunks of at most N tokens.

    \b
    Example:
      tokui split 512 manual.md -e bert --bos-eos --overlap 32
      tokui split 800 article.txt --by paragraph

    Prints JSON Lines. A cut is never inside a character, and each chunk has at most N tokens when
    it is encoded by itself. Without an overlap, the chunks join back into the text.
    """
    text = source.read()
    encoding = choice.load_for_budget(allow_estimate=allow_estimate)
    # Make all chunks first, so that a failure does not leave half of a result in a pipe.
    chunks = [*split(text, limit, encoding, overlap, by)]
    warnings = chunk_warnings(chunks, limit, encoding, choice.settings)
    note(*warnings)
    rows = [
        {"text": chunk.text, "tokens": chunk.tokens, "start": chunk.start, "end": chunk.end}
        for chunk in chunks
    ]
    trust = encoding.trust
    if as_json:
        write_json(
            {"encoding": encoding.name, **trust.as_json(), "chunks": rows, "warnings": warnings}
        )
        return
    for row in rows:
        write_json({**row, "encoding": encoding.name, **({} if trust.exact else trust.as_json())})
