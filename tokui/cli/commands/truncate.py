"""`tokui truncate`: cut a text to a number of tokens."""

import click

from tokui.analysis.chunking import chunk_warnings, truncate
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import (
    EncodingChoice,
    WholeNumber,
    allow_estimate_option,
    json_option,
    with_encoding,
)
from tokui.cli.shared.output import note, write, write_json
from tokui.inputs.input import Input


@click.command("truncate")
@click.argument("limit", metavar="N", type=WholeNumber(0))
@with_source
@with_encoding
@allow_estimate_option
@json_option
def command(
    limit: int, source: Input, choice: EncodingChoice, allow_estimate: bool, as_json: bool
) -> None:
    """Print the start of a text, up to N tokens.

    \b
    Example:
      tokui truncate 4000 report.md -m gpt-4o > short.md

    The cut is never inside a character, and the result has at most N tokens when it is encoded
    again.
    """
    text = source.read()
    encoding = choice.load_for_budget(allow_estimate=allow_estimate)
    kept = truncate(text, limit, encoding)
    if limit and text and not kept.text:
        note(f"nothing fits: the first character alone is over {limit:,} in {encoding.name}")
    warnings = chunk_warnings([kept], limit, encoding, choice.settings)
    note(*warnings)
    if as_json:
        trust = encoding.trust
        result = {"text": kept.text, "tokens": kept.tokens, "truncated": kept.end < len(text)}
        write_json({"encoding": encoding.name, **trust.as_json(), **result, "warnings": warnings})
    else:
        write(kept.text)
