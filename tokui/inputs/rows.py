"""Read the rows of an input, in whichever syntax it has. Every reader streams, at any size."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from itertools import chain, islice
from typing import BinaryIO

from tokui.errors import InputError
from tokui.inputs.csv_rows import csv_rows
from tokui.inputs.json_array import json_items
from tokui.inputs.parquet_rows import parquet_rows
from tokui.inputs.raw import RawInput
from tokui.inputs.records import (
    BATCH_CHARACTERS,
    MARK_BAD_BYTES,
    Batches,
    Record,
    at_least,
    json_lines,
    parse_line,
)
from tokui.inputs.streams import DamagedFileError, first_bytes
from tokui.text.io.files import MAX_BYTES, too_large
from tokui.text.json_positions import value_start

_PARQUET_MAGIC = b"PAR1\x15"  # with the first byte of the data that follows
_OTHER_FILES = {
    b"PK\x03\x04": ("a ZIP archive or an Excel workbook", "unpack it, or save the sheet as CSV"),
    b"\xd0\xcf\x11\xe0": ("an Excel workbook", "save the sheet as CSV"),
}
_HEAD_CHARACTERS = 1 << 19  # the syntax is chosen from this much of a text's start
_HEAD_LINES = 20
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^\n`]*\n")
_RECORDING = re.compile(
    r"(?P<VCR>(?:(?:---|#|version:).*\s++)*+(?:http_)?interactions:\s++- (?:request|response):"
    r'|\s*+\{\s*+(?:"version":\s*+\d,\s*+)?"(?:http_)?interactions":\s*+\[\s*+\{\s*+"request")'
    r'|(?P<HAR>\s*+\{\s*+"log"\s*+:\s*+\{\s*+"(?:version|creator|pages|entries)"(?s:.*)"request")'
)


class Syntax(StrEnum):
    """How the rows of a file are written. The values are what `--json` prints."""

    JSON_LINES = "jsonl"
    JSON = "json"
    CSV = "csv"
    PARQUET = "parquet"


class RowReader:
    """Reads the rows of one input in batches. `syntax` is known after the first batch."""

    def __init__(
        self, file: RawInput, fields: Sequence[str] = (), *, as_written: bool = False
    ) -> None:
        """`fields` are columns that the user named. They help to find the header of a table.

        With `as_written`, a row's value is its text in the file. A table's header is then row 0.
        """
        self._file, self._fields, self._as_written = file, fields, as_written
        self.syntax = Syntax.JSON_LINES
        self.is_fenced = False
        self.bytes_read = 0

    def batches(self, first: int = 1, *, last_time: bool = True) -> Batches:
        """The rows. A reader may skip those before row `first`, where that saves time."""
        with self._file.stored(last_time=last_time) as stream:
            magic = first_bytes(stream)
            for start, (what, cure) in _OTHER_FILES.items():
                if magic.startswith(start):
                    raise InputError(f"{self._file.name} is {what}", cure=cure)
            if magic.startswith(_PARQUET_MAGIC):
                yield from self._parquet(stream, first)
                return
            last, damage = 0, list[InputError]()
            pieces = _until_damage(self._file.decoded(stream, errors=MARK_BAD_BYTES), damage)
            for batch in self._text(pieces, first):
                self.bytes_read = stream.tell()
                last = batch[-1][0] if batch else last
                yield batch
            yield [(last + 1, error) for error in damage]

    def peek(self, count: int) -> list[Record]:
        """The first rows. `syntax` is known afterwards, and a pipe is not used up."""
        with closing(self.batches(last_time=False)) as batches:
            return [*islice(chain.from_iterable(batches), count)]

    def _parquet(self, stream: BinaryIO, first: int) -> Batches:
        if (size := self._file.size) is None:
            cause = f"{self._file.name}: Parquet cannot be read from a pipe"
            raise InputError(cause, cure="give the file's path")

        def done(share: float) -> None:
            self.bytes_read = round(share * size)

        self.syntax = Syntax.PARQUET
        return parquet_rows(stream, self._file.name, first, done)

    def _text(self, rest: Iterator[str], first: int) -> Batches:
        head = at_least(_HEAD_CHARACTERS, rest)
        if _FENCE.match(head, value_start(head)):
            if len(head := head + at_least(MAX_BYTES, rest)) > MAX_BYTES:
                raise too_large(self._file.name)
            head, self.is_fenced = without_fence(head), True
        starts = range(0, len(head), BATCH_CHARACTERS)  # a string or a fenced text is all head
        pieces = chain((head[at : at + BATCH_CHARACTERS] for at in starts), rest)
        self.syntax = syntax_of(head)
        if self.syntax is Syntax.JSON_LINES:
            return json_lines(pieces, first, self._as_written)
        if self.syntax is Syntax.JSON:
            return json_items(pieces, self._as_written)
        return csv_rows(head, pieces, self._fields, self._as_written)


def is_parquet(file: RawInput) -> bool:
    with file.stored() as stream:
        return first_bytes(stream).startswith(_PARQUET_MAGIC)


def recording_kind(start: str) -> str | None:
    """Whether a text that starts so is a recording of HTTP calls: "VCR", "HAR" or None."""
    found = _RECORDING.match(start)
    return found and found.lastgroup


def syntax_of(text: str) -> Syntax:
    """The syntax of a text, from its start. Any line there may be a bad row."""
    head = text[:_HEAD_CHARACTERS].lstrip()
    lines = [*filter(None, map(str.strip, io.StringIO(head, newline="").readlines()))]
    values = [parse_line(line) for line in lines[:_HEAD_LINES]]
    if head.startswith("["):
        return Syntax.JSON_LINES if lines[1:] and isinstance(values[0], list) else Syntax.JSON
    if not head or (head.startswith("{") and (len(lines) == 1 or isinstance(values[0], dict))):
        return Syntax.JSON_LINES
    # A request that spans several lines can have a line that is one whole message.
    objects = sum(isinstance(value, dict) and "role" not in value for value in values)
    if 2 * objects >= len(values) and lines[0] != "{":
        return Syntax.JSON_LINES
    return Syntax.JSON if head.startswith("{") else Syntax.CSV


def without_fence(text: str) -> str:
    """If the text is one Markdown code block, replace its fences by spaces. Positions stay."""
    opening = _FENCE.match(text, value_start(text))
    if opening is None:
        return text
    inside = text[opening.end() :]
    if closing := re.search(rf"^[ \t]*+{opening[1]}+", inside, re.MULTILINE):
        if value_start(inside, closing.end()) < len(inside):
            return text
        inside = inside[: closing.start()]
    return text[: opening.start()] + " " * (len(opening[0]) - 1) + "\n" + inside


def _until_damage(pieces: Iterator[str], damage: list[InputError]) -> Iterator[str]:
    try:
        yield from pieces
    except DamagedFileError:
        cause = "the compressed file is damaged or cut off here, so the rest was not read"
        damage.append(InputError(cause))
