"""Results to standard output, always as UTF-8; messages to standard error."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import click

from tokui.settings import Settings

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.segment import Segment

    from tokui.render.parts.styles import Styles

JSON_FIELDS = "tokui.json"  # in click's `meta`: what a shared option adds to any command's JSON
_PIPE_WIDTH = 200
_BATCH = 4096
# What JSON allows unescaped, and a terminal or a reader of lines would act on.
_UNSAFE_IN_JSON = "[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def write(text: str | bytes) -> None:
    """Write a result exactly. For a terminal, control characters are made visible first."""
    if sys.stdout.isatty():
        from tokui.text.standins import harmless

        text = harmless(text if isinstance(text, str) else text.decode("utf-8", "surrogateescape"))
    _emit(_encoded(text) if isinstance(text, str) else text)


def write_json(value: object) -> None:
    """Write one line of JSON.

    A large object is written as it is made: a member that is an iterator becomes a list, a batch
    at a time, and a member that is a function is called when its turn comes.
    """
    if isinstance(value, dict) and (context := click.get_current_context(silent=True)):
        value = value | context.meta.get(JSON_FIELDS, {})
    members = value.items() if isinstance(value, dict) else ()
    if not any(isinstance(member, Iterator) for _, member in members):
        write(_json(value) + "\n")
        return
    for number, (key, member) in enumerate(members):
        write(f"{', ' if number else '{'}{_json(key)}: ")
        if isinstance(member, Iterator):
            _write_list(member)
        else:
            write(_json(member() if callable(member) else member))
    write("}\n")


def _write_list(items: Iterator[object]) -> None:
    write("[")
    separator = ""
    while batch := list(islice(items, _BATCH)):
        write(separator + _json(batch)[1:-1])
        separator = ", "
    write("]")


def _json(value: object) -> str:
    import json

    line = json.dumps(value, ensure_ascii=False)
    return re.sub(_UNSAFE_IN_JSON, lambda match: f"\\u{ord(match[0]):04x}", line)


def can_ask() -> bool:
    """Whether there is a user at a terminal, who can answer a question."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def note(*messages: str) -> None:
    """Write each message as one line on standard error. If that is closed, they are dropped."""
    for message in messages:
        if not (message.isascii() and message.isprintable()):  # the import would slow `count`
            from tokui.text.standins import visible

            message = visible(message)
        if sys.stderr is not None:  # print() would fall back to standard output
            with contextlib.suppress(OSError):
                print(f"tokui: {message}", file=sys.stderr, flush=True)


def styles(settings: Settings) -> "Styles":
    from tokui.render.parts.depths import ColourDepth
    from tokui.render.parts.styles import Styles
    from tokui.render.parts.themes import chosen_theme

    console = _console()
    colour = bool(console.color_system) and not console.no_color
    return Styles.for_terminal(
        chosen_theme(settings, note), colour=colour, depth=ColourDepth.of(console)
    )


def width(piped: int = _PIPE_WIDTH) -> int:
    """Return the width for a table: the terminal's, or for a pipe enough that no row wraps."""
    return _console().width if sys.stdout.isatty() else piped


def drawing_width(most: int = 120) -> int:
    """Return the width for a drawing: the terminal's, or for a pipe COLUMNS or 80."""
    import shutil

    return min(shutil.get_terminal_size().columns, most)


def show(*renderables: "RenderableType") -> None:
    console = _console()
    with console.capture() as capture:
        for renderable in renderables:
            console.print(renderable)
    lines = re.sub(r" +$", "", capture.get(), flags=re.MULTILINE)
    _emit(lines.encode("utf-8", "replace"))


def show_rows(rows: "Iterable[Sequence[Segment]]") -> None:
    """Print rows that are laid out already. A pipe needs only their text, which is much faster."""
    from rich.segment import Segment, Segments

    if _console().is_terminal:
        show(Segments([segment for row in rows for segment in (*row, Segment.line())]))
    else:
        lines = ("".join([segment.text for segment in row]).rstrip(" ") + "\n" for row in rows)
        _emit("".join(lines).encode("utf-8", "replace"))


def _emit(data: bytes) -> None:
    """Write bytes. A closed pipe is not a failure, so it does not change the exit code."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python would fail again, flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def _console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    return Console(markup=False, emoji=False, highlight=False, width=width)


def _encoded(text: str) -> bytes:
    """UTF-8, in which a stray byte of `-t` is written back as that byte."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "backslashreplace")
