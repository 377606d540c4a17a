import sys

import click

from tokui.analysis.vocabulary.bias import LOWEST, build_bias
from tokui.analysis.vocabulary.search import build_vocabulary
from tokui.cli.shared.options import EncodingChoice, json_option, with_encoding
from tokui.cli.shared.output import note, show, styles, width, write, write_json
from tokui.render.reports.vocabulary.bias import render_bias, warnings
from tokui.text.io.clipboard import copy_locally


@click.command("bias")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@with_encoding
@click.option(
    "--value",
    "--bias",
    type=float,
    default=LOWEST,
    help="From -100, which bans a word, to 100. [default: -100]",
)
@click.option(
    "--first-pieces", is_flag=True, help="For a word of several tokens, bias its first token."
)
@click.option("--copy", is_flag=True, help="Copy the JSON to the clipboard too.")
@json_option
def command(
    words: tuple[str, ...],
    choice: EncodingChoice,
    value: float,
    first_pieces: bool,
    copy: bool,
    as_json: bool,
) -> None:
    """Build a logit_bias that bans or favours words.

    \b
    Example:
      tokui vocab bias -m gpt-4o delve tapestry

    Each word is taken with and without a space before it, and in lower, title and upper case. A
    pipe or a file gets the JSON alone, and the warnings go to standard error.
    """
    bias = build_bias(build_vocabulary(choice.load()), words, value, first_pieces=first_pieces)
    if as_json:
        variants = [
            {"text": v.text, "ids": v.ids, "biased": v.biased, "shared_with": v.shared_with}
            for v in bias.variants
        ]
        write_json(
            {"encoding": bias.encoding.name, "logit_bias": bias.logit_bias}
            | {"variants": variants, "warnings": list(warnings(bias))}
        )
    elif sys.stdout.isatty():
        show(render_bias(bias, styles(choice.settings), width()))
    else:
        note(*warnings(bias))
        write(bias.json + "\n")
    if copy:
        note("copied the JSON" if copy_locally(bias.json) else "not copied: there is no clipboard")
