"""Read a log line by line, and go on from the same place when it grows."""

import codecs
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from tokui.errors import InputError
from tokui.inputs.datasets import header_test
from tokui.inputs.logs.base import LogFormat
from tokui.inputs.logs.calls import LinePlace
from tokui.inputs.logs.fields import JsonObject
from tokui.inputs.logs.registry import LINES_TO_DECIDE, format_of_line
from tokui.inputs.raw import RawInput
from tokui.inputs.records import MARK_BAD_BYTES, Record, parse_line
from tokui.inputs.rows import RowReader, Syntax, without_fence
from tokui.inputs.streams import first_bytes
from tokui.progress import Progress, stop_if_cancelled
from tokui.text.io.files import MAX_BYTES

MAX_LINE_BYTES = 64 << 20
_BYTES_PER_REPORT = 1 << 20


class LogReader:
    """Passes each line of a log to its format, and notes the lines that cannot be read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.format: LogFormat | None = None
        self.offset = 0  # the bytes that have been read
        self.errors: list[tuple[int, str]] = []  # a line's number, and what is wrong with it
        self.is_last_line_unfinished = False
        self._lines = 0  # the line ends that have been read
        self._waiting: list[tuple[JsonObject, LinePlace]] = []  # until the format is known

    def read(self, stream: BinaryIO, progress: Progress, size: int | None = None) -> LogFormat:
        """Read to the end of a UTF-8 stream that stands at `offset`."""
        next_report = self.offset
        self.is_last_line_unfinished = False
        while data := stream.readline(MAX_LINE_BYTES):
            place = LinePlace(self._lines + 1, self.offset)
            is_whole = data.endswith(b"\n")
            if not is_whole and len(data) == MAX_LINE_BYTES:
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                raise InputError(f"{self.name}: line {place.number:,} is over the limit of {limit}")
            try:
                line = _parse_line(data)
            except InputError as error:
                if not is_whole:  # it is still being written, and is read again next time
                    self.is_last_line_unfinished = True
                    break
                self.errors.append((place.number, str(error)))
            else:
                if line is not None:
                    self._add(line, place)
            self.offset += len(data)
            if is_whole:
                self._lines += 1
            if self.format is None and self._lines >= LINES_TO_DECIDE:
                break
            if self.offset >= next_report:
                next_report += _BYTES_PER_REPORT
                stop_if_cancelled()
                progress(self.name, self.offset, size)
        if self.format is None:
            raise self._not_a_log()
        return self.format

    def _add(self, line: JsonObject, place: LinePlace) -> None:
        if self.format:
            try:
                self.format.add(line, place)
            except InputError as error:
                self.errors.append((place.number, error.cause))
            except RecursionError:
                self.errors.append((place.number, "it is nested too deeply"))
            return
        self._waiting.append((line, place))
        if format := format_of_line(line):
            self.format = format()
            for waiting in self._waiting:
                self._add(*waiting)
            self._waiting.clear()

    def _not_a_log(self) -> InputError:
        if self._waiting:
            cause = "its lines have no recorded usage"
        elif self.errors:
            cause = "line {:,}: {}".format(*self.errors[0])
        else:
            cause = "it has no whole line of JSON"
        return InputError(
            f"{self.name} is not a log that tokui can read ({cause})",
            cure="give a log of Claude Code or Codex, or JSON Lines of requests with their usage",
        )


def _parse_line(data: bytes) -> JsonObject | None:
    """The object on a line, or None if the line is blank."""
    line = data.decode(errors=MARK_BAD_BYTES).strip(" \t\r\n\ufeff")
    if not line:
        return None
    if isinstance(value := parse_line(line), InputError):
        raise value
    if not isinstance(value, dict):
        raise InputError("it is not a JSON object")
    return value


def line_at(stream: BinaryIO, place: LinePlace) -> JsonObject:
    """Read a line again."""
    stream.seek(place.offset)
    return _parse_line(stream.readline(MAX_LINE_BYTES)) or {}


@contextmanager
def json_lines_of(log: RawInput) -> Iterator[BinaryIO]:
    """The log as UTF-8 JSON Lines, in which a line can be read again.

    Most logs are that already. Any other is converted into a private file that has no name.
    """
    rows = RowReader(log, header_test(()))
    with closing(rows.batches(last_time=False)) as batches:
        next(batches, None)
    has_lines = rows.syntax is Syntax.JSON_LINES
    with log.stored() as stored:
        is_utf16 = first_bytes(stored).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        is_changed = is_utf16 or log.charset or rows.is_fenced or log.is_compressed
        if has_lines and log.size is not None and not is_changed:
            yield stored
            return
    with (
        SpooledTemporaryFile(MAX_BYTES) as copy,
        log.stored(last_time=not rows.is_fenced) as stored,
    ):
        if not has_lines:
            pieces = _as_lines(rows)
        elif rows.is_fenced:
            pieces = iter([without_fence(log.read())])
        else:
            pieces = log.decoded(stored, errors=MARK_BAD_BYTES)
        for piece in pieces:
            stop_if_cancelled()
            copy.write(piece.encode(errors="surrogatepass"))
        copy.seek(0)
        yield cast(BinaryIO, copy)


def _as_lines(rows: RowReader) -> Iterator[str]:
    for _, value in chain.from_iterable(rows.batches()):
        yield "not JSON\n" if isinstance(value, InputError) else json.dumps(value) + "\n"


def request_bodies(log: RawInput, only: int | None = None) -> Iterator[Record]:
    """Each call's number, and the JSON of its request. With `only`, the others have None."""
    reader = LogReader(log.name)
    with json_lines_of(log) as stream:
        format = reader.read(stream, lambda *_: None)
        for number, call in enumerate(format.calls, 1):
            body: JsonObject = {}
            for place in (
                call.history.all_lines() if call.history and only in (None, number) else ()
            ):
                for key, value in format.as_request(line_at(stream, place)).items():
                    body[key] = (
                        body[key] + value if isinstance(value, list) and key in body else value
                    )
            yield number, {"model": call.model} | body if body else None
    yield from ((0, InputError(f"line {line:,}: {cause}")) for line, cause in reader.errors)
