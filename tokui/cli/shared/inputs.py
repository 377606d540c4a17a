"""Where a command's text comes from: files, `-`, a pipe or `-t`."""

import functools
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tokui.cli.shared.options import Callback
from tokui.cli.shared.output import JSON_FIELDS, note
from tokui.errors import InputError
from tokui.inputs.input import Input, Kind, open_input, value_of

if TYPE_CHECKING:
    from tokui.inputs.embedded.variables import FilledPrompt

_EXPANDS_WILDCARDS = sys.platform == "win32"
_LONGEST_QUOTED = 60
PATH = click.Path(allow_dash=True, readable=False)  # completes as a path; reading reports errors

charset_option = click.option(
    "--charset",
    metavar="NAME",
    help="The charset of a file that is not UTF-8 and has no byte-order mark.",
)


def _read_values(
    context: click.Context, _: click.Parameter, given: Sequence[str]
) -> dict[str, str]:
    values = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not (name and equals):
            raise click.BadParameter("write NAME=VALUE, or NAME=@FILE.")
        values[name] = value_of(value, Path())
    return values


var_option = click.option(
    *("--var", "values"),
    metavar="NAME=VALUE",
    multiple=True,
    callback=_read_values,
    help="Fill a prompt's placeholder. NAME=@FILE reads the value from a file.",
)


def gather(
    paths: Sequence[str],
    texts: Sequence[str],
    charset: str | None,
    values: dict[str, str] | None = None,
) -> list[Input]:
    """Return the named inputs, or else the pipe. With neither, show the command's help."""
    if not paths and not texts and (sys.stdin is None or sys.stdin.isatty()):
        raise click.exceptions.NoArgsIsHelpError(click.get_current_context())
    if "-" in paths and sys.stdin is None:
        raise click.UsageError("Standard input is closed.")
    if list(paths).count("-") > 1:
        raise click.UsageError("Standard input can be read only once.")
    if len(paths) == 1 and _looks_like_text(paths[0]):
        cure = "to use these words as the text, put -t before them"
        raise InputError(f"{paths[0][:_LONGEST_QUOTED]}: no such file or directory", cure=cure)
    named = [open_input(path, charset, values) for path in _expanded(paths)]
    sources = [*named, *(Input(text=text) for text in texts)] or [Input(charset=charset)]
    if not values:
        return sources
    for folder in (source for source in sources if source.kind is Kind.FOLDER):
        cure = "name its files, as in prompts/*.md"
        raise InputError(f"{folder.name}: --var cannot fill a folder", cure=cure)
    return [source.filled(values) for source in sources]


def report_variables(prompts: "Sequence[FilledPrompt]", values: Mapping[str, str]) -> None:
    """Say which placeholders are left and which values were not used, also in the JSON."""
    from tokui.inputs.embedded.variables import remarks

    unfilled = [*dict.fromkeys(name for prompt in prompts for name in prompt.unfilled)]
    click.get_current_context().meta[JSON_FIELDS] = {"variables": unfilled}
    note(*remarks(prompts, values, "--var"))


def _looks_like_text(path: str) -> bool:
    """Whether an argument is no file, and reads more like words than like a file's name."""
    is_like_a_name = re.fullmatch(r"\S*[/\\*]\S*|.*\.\w{1,8}(:.*)?|-", path)
    return not (is_like_a_name or os.path.lexists(path) or os.path.lexists(path.partition(":")[0]))


def _expanded(paths: Sequence[str]) -> Iterator[str]:
    """Expand wildcards on Windows, whose shells do not. click's way would change `-t` texts too."""
    for path in paths:
        if _EXPANDS_WILDCARDS and not os.path.lexists(path):
            import glob

            yield from sorted(glob.glob(path, recursive=True)) or [path]  # noqa: PTH207
        else:
            yield path


def with_sources(callback: Callback, metavar: str = "[PATH]...") -> Callback:
    """Give a command any number of inputs, as one argument: `sources`."""

    @click.argument("paths", metavar=metavar, nargs=-1, type=PATH)
    @click.option("-t", "--text", "texts", multiple=True, help="Use this text in place of a file.")
    @charset_option
    @var_option
    @functools.wraps(callback)
    def command(
        paths: Sequence[str],
        texts: Sequence[str],
        charset: str | None,
        values: dict[str, str],
        **others: Any,
    ) -> Any:
        sources = gather(paths, texts, charset, values)
        prompts = [source.prompt for source in sources if source.prompt]
        # The outline of source code fills each of its strings, and reports on those.
        is_outline = click.get_current_context().info_name == "outline"
        if (prompts or values) and not (is_outline and sources[0].values):
            report_variables(prompts, values)
        return callback(sources=sources, **others)

    return command


def with_source(callback: Callback) -> Callback:
    """Give a command one input, as one argument: `source`."""

    @functools.wraps(callback)
    def command(sources: list[Input], **others: Any) -> Any:
        if len(sources) > 1:
            raise click.UsageError("Give one text: a FILE, a pipe or -t TEXT.")
        return callback(source=sources[0], **others)

    return with_sources(command, "[FILE]")
