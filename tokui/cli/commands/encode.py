"""`tokui encode`."""

import click

from tokui.analysis.ids import format_ids
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import EncodingChoice, json_option, with_encoding
from tokui.cli.shared.output import write, write_json
from tokui.inputs.input import Input
from tokui.settings import COPY_FORMATS


@click.command("encode")
@with_source
@with_encoding
@click.option(
    "--format",
    "form",
    type=click.Choice(COPY_FORMATS),
    default="spaces",
    help="How to print the tokens. [default: spaces]",
)
@json_option
def command(source: Input, choice: EncodingChoice, form: str, as_json: bool) -> None:
    """Print the token ids of a text.

    \b
    Example:
      tokui encode -t "hello world" --format json
    """
    text = source.read()
    encoding = choice.load()
    ids = encoding.encode(text)
    if as_json:
        write_json({"encoding": encoding.name, **encoding.trust.as_json(), "ids": ids})
    elif ids or form != "lines":
        write(format_ids(ids, form, encoding) + "\n")
