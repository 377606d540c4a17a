"""A row with its number, the limits that all readers of rows share, and JSON Lines."""

import codecs
import io
import json
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from tokui.errors import InputError
from tokui.text.io.files import MAX_BYTES
from tokui.text.json_positions import DECODER

BATCH_CHARACTERS = 1 << 18  # rows are read and counted in batches of about this size
LONGEST_ROW = MAX_BYTES  # characters

# Decoding never gives a lone surrogate, so these two can stand for what could not be read.
BAD_BYTES = "\udcff"
LONG_LINE = "\udcfe\n"
MARK_BAD_BYTES = "tokui.mark_bad_bytes"  # the name of a codec error handler
_BLANK = " \t\r\n\ufeff"  # files that were joined have a byte-order mark between two lines

# A row's number, from 1, and its value. For a bad row, the value is an InputError.
Record = tuple[int, Any]
Batches = Generator[list[Record], None, None]


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return BAD_BYTES, error.end


codecs.register_error(MARK_BAD_BYTES, _mark_bad_bytes)


def bad_bytes_error(place: str = "") -> InputError:
    return InputError(
        f"{place}some bytes are not valid text",
        cure="if the file is not UTF-8, name its charset, as in --charset windows-1252",
    )


def long_row_error(place: str = "") -> InputError:
    return InputError(f"{place}the row is longer than the limit of {LONGEST_ROW:,} characters")


def at_least(length: int, pieces: Iterator[str]) -> str:
    """Join the next pieces, until there are `length` characters or the pieces end."""
    taken = []
    while length > 0 and (piece := next(pieces, None)) is not None:
        taken.append(piece)
        length -= len(piece)
    return "".join(taken)


def line_batches(pieces: Iterable[str]) -> Iterator[list[str]]:
    """Regroup a text into lists of lines, each with its line end. A list may be empty.

    A line that is too long for a row is not kept in memory: `LONG_LINE` takes its place.
    """
    held: list[str] = []  # the start of a line whose end has not been read yet
    length, carriage_return = 0, ""
    for piece in pieces:
        piece = carriage_return + piece
        carriage_return = "\r" if piece.endswith("\r") else ""  # a line feed may follow it
        lines = io.StringIO(piece.removesuffix("\r"), newline="").readlines()
        rest = lines.pop() if lines and not lines[-1].endswith(("\n", "\r")) else ""
        if lines:
            fits = length + len(lines[0]) <= LONGEST_ROW
            lines[0] = "".join([*held, lines[0]]) if fits else LONG_LINE
            held, length = [], 0
        yield lines
        length += len(rest)
        if length <= LONGEST_ROW:
            held.append(rest)
    if length:
        yield ["".join([*held, carriage_return]) if length <= LONGEST_ROW else LONG_LINE]


def json_lines(pieces: Iterable[str], first: int, as_written: bool = False) -> Batches:
    """A row for each line that is not blank, from line `first` on. Its number is its line."""
    number = 1
    for lines in line_batches(pieces):
        if as_written:
            yield [(n, line.lstrip("\ufeff")) for n, line in enumerate(lines, number)]
        elif number + len(lines) > first:
            numbered = enumerate(lines, number)
            yield [(n, parse_line(text)) for n, line in numbered if (text := line.strip(_BLANK))]
        number += len(lines)


def parse_line(line: str) -> Any:
    """The value on a line, or an InputError that says what is wrong with the line."""
    try:
        value, end = DECODER.raw_decode(line)  # `json.loads` takes twice as long on a short row
        if end < len(line):
            raise json.JSONDecodeError("more text follows the row", line, end)
    except json.JSONDecodeError as error:
        if line == LONG_LINE.strip():
            return long_row_error()
        if error.pos >= len(line) or (line.startswith("{") and not line.endswith("}")):
            return InputError("not valid JSON: the line ends before the row is complete")
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return InputError(f"not valid JSON at column {error.colno:,}: {cause.lower()}")
    except (ValueError, RecursionError):
        return InputError("the JSON is nested too deeply, or a number in it is too long")
    return bad_bytes_error() if BAD_BYTES in line else value
