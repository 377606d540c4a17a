"""Where a command's text comes from: files, `-`, a pipe or `-t`."""

import functools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from tokui.cli.shared.options import Callback
from tokui.errors import InputError
from tokui.inputs.input import Input as Input
from tokui.inputs.input import open_input

_EXPANDS_WILDCARDS = sys.platform == "win32"
_LONGEST_QUOTED = 60
PATH = click.Path(allow_dash=True, readable=False)  # completes as a path; reading reports errors

charset_option = click.option(
    "--charset", metavar="NAME", help="The charset of a file that is not UTF-8."
)


def gather(paths: Sequence[str], texts: Sequence[str], charset: str | None) -> list[Input]:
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
    named = [open_input(path, charset) for path in _expanded(paths)]
    return [*named, *(Input(text=text) for text in texts)] or [Input(charset=charset)]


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
    @functools.wraps(callback)
    def command(
        paths: Sequence[str], texts: Sequence[str], charset: str | None, **others: Any
    ) -> Any:
        return callback(sources=gather(paths, texts, charset), **others)

    return command


def with_source(callback: Callback) -> Callback:
    """Give a command one input, as one argument: `source`."""

    @functools.wraps(callback)
    def command(sources: list[Input], **others: Any) -> Any:
        if len(sources) > 1:
            raise click.UsageError("Give one text: a FILE, a pipe or -t TEXT.")
        return callback(source=sources[0], **others)

    return with_sources(command, "[FILE]")
