"""Read a log into calls, go on when it grows, and build a call's request when it is looked at."""

import heapq
import os
import weakref
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

import orjson

from tokui.chat.formats.registry import is_request, read_value
from tokui.chat.request import Request
from tokui.errors import InputError
from tokui.inputs.logs.calls import LinePlace, LogFormat, LoggedCall, Source, sub_agents_folder
from tokui.inputs.logs.claude_code import ClaudeCodeLog
from tokui.inputs.logs.codex import CodexLog
from tokui.inputs.logs.files import json_lines_of
from tokui.inputs.logs.requests import RequestLog
from tokui.inputs.logs.usage import JsonObject
from tokui.inputs.raw import RawInput
from tokui.inputs.records import MARK_BAD_BYTES, parse_line
from tokui.inputs.rows import recording_kind
from tokui.progress import Progress, stop_if_cancelled

FORMATS: tuple[type[LogFormat], ...] = (ClaudeCodeLog, CodexLog, RequestLog)
MAX_LINE_BYTES = 64 << 20
_LINES_TO_DECIDE = 200  # one of this many first lines must show the format
_BYTES_PER_REPORT = 1 << 20
_CHECKED_BYTES = 4096  # at the end of what was read, to notice that the file was replaced


def format_of_line(line: JsonObject) -> type[LogFormat] | None:
    return next((format for format in FORMATS if format.matches(line)), None)


@dataclass(slots=True)
class _File:
    """A log or one of its sub-agents, and how far it has been read."""

    input: RawInput
    stream: BinaryIO
    offset: int = 0  # in bytes
    lines: int = 0  # line ends
    last_bytes: bytes = b""

    def bytes_before_offset(self) -> bytes:
        start = self.stream.seek(max(self.offset - _CHECKED_BYTES, 0))
        return self.stream.read(self.offset - start)


class Log:
    """Passes each line to the log's format, and notes the lines that cannot be read."""

    def __init__(self, opened: RawInput) -> None:
        self.input, self._opened = opened, ExitStack()
        weakref.finalize(self, self._opened.close)
        self._start_again()

    def _start_again(self) -> None:
        self.format: LogFormat = RequestLog()
        self.errors: list[tuple[LinePlace, str]] = []
        self.is_last_line_unfinished = False
        self._files: list[_File] = []
        self._waiting: list[tuple[JsonObject, LinePlace]] | None = []  # until the format is known

    def read(self, progress: Progress = lambda *_: None) -> "Log":
        """Read what was added since the last time. A file that was replaced is read whole."""
        self._opened.close()
        with self.input.stored() as stored:
            recording = recording_kind(next(self.input.decoded(stored, errors=MARK_BAD_BYTES)))
        stream = json_lines_of(self.input, self._opened, is_recording=bool(recording))
        for file in self._files:
            file.stream = stream if file is self._files[0] else self._open(file.input)
            if file.bytes_before_offset() != file.last_bytes:
                self._start_again()
                break
        self._files = self._files or [_File(self.input, stream)]
        self.is_last_line_unfinished = False
        self._read_file(0, progress)
        if recording:
            self.format.name, self.format.title = recording.lower(), recording
        elif self._waiting is not None:
            self._take_bare_requests()
        if not isinstance(self.format, ClaudeCodeLog):
            return self
        known = [file.input for file in self._files]
        self._files += [
            _File(new, self._open(new)) for new in self.sub_agents() if new not in known
        ]
        for index in range(1, len(self._files)):
            self._read_file(index, progress)
        return self

    def sub_agents(self) -> list[RawInput]:
        path = self.input.path
        found = sorted(sub_agents_folder(path).rglob("agent-*.jsonl*")) if path else []
        return [RawInput(each, charset=self.input.charset) for each in found if each.is_file()]

    @property
    def calls(self) -> list[LoggedCall]:
        """The calls of the log and of its sub-agents, in the order of time."""
        if len(self._files) < 2:
            return self.format.calls
        by_file: list[list[LoggedCall]] = [[] for _ in self._files]
        for call in self.format.calls:
            by_file[call.place[2]].append(call)
        return [*heapq.merge(*by_file, key=lambda call: call.time.timestamp() if call.time else 0)]

    def file_of(self, place: LinePlace) -> str | None:
        """The name of a sub-agent's file, if the line is in one."""
        return self._files[place[2]].input.name if place[2] else None

    def body(self, call: LoggedCall) -> Any:
        """The JSON of a call's request. Raises `InputError` if the log does not have it."""
        if (body := self.format.body(call, self._line_at)) is None:
            raise InputError("its request could not be recorded")
        return body

    def request(self, call: LoggedCall) -> Request:
        """A call's request. Raises `InputError` if the log does not have it, or it is wrong."""
        return read_value(self.body(call))

    def body_or_error(self, call: LoggedCall) -> Any:
        """A call as a row: the JSON of its request, or else the reason that it has none."""
        try:
            return self.body(call)
        except InputError as error:
            return error

    def line_errors(self) -> list[InputError]:
        """The lines that were skipped. Any of them may have held a request."""
        places, others = [*self.errors], ["the last line is cut"] * self.is_last_line_unfinished
        if isinstance(self.format, RequestLog):
            places += [(place, "it has no request") for place in self.format.without_request]
        else:
            others += [f"a line of an unknown kind: {kind}" for kind in self.format.unknown]
        causes = [f"line {place[0]:,}: {cause}" for place, cause in sorted(places)]
        return [*map(InputError, causes + others)]

    def numbered(self, number: int) -> LoggedCall:
        if not 1 <= number <= len(calls := self.calls):
            cure = f"its calls have the numbers 1 to {len(calls):,}" if calls else None
            raise InputError(f"{self.input.name} has no call {number}", cure=cure)
        return calls[number - 1]

    def sources(self, call: LoggedCall) -> list[Source]:
        return self.format.sources(call, self._line_at)

    def only_adds(self, call: LoggedCall, earlier: LoggedCall) -> bool:
        return self.format.only_adds(call, earlier, self._line_at)

    def _open(self, file: RawInput) -> BinaryIO:
        return json_lines_of(file, self._opened)

    def _line_at(self, place: LinePlace) -> JsonObject:
        stop_if_cancelled()
        stream = self._files[place[2]].stream
        stream.seek(place[1])
        return _parse(stream.readline(MAX_LINE_BYTES)) or {}

    def _read_file(self, index: int, progress: Progress) -> None:
        file, name = self._files[index], self._files[index].input.name
        size = file.stream.seek(0, os.SEEK_END)
        next_report = file.stream.seek(file.offset)
        try:
            for data in iter(partial(file.stream.readline, MAX_LINE_BYTES), b""):
                place, is_whole = (file.lines + 1, file.offset, index), data[-1] == 10
                if not is_whole and len(data) == MAX_LINE_BYTES:
                    limit = f"{MAX_LINE_BYTES >> 20} MiB"
                    raise InputError(f"{name}: line {place[0]:,} is over the limit of {limit}")
                try:
                    line = _parse_quickly(data)
                except InputError as error:
                    if not is_whole:  # it is still being written, and is read again next time
                        self.is_last_line_unfinished = True
                        break
                    self.errors.append((place, str(error)))
                else:
                    if line is not None:
                        self._add(line, place)
                file.offset += len(data)
                file.lines += is_whole
                if self._waiting is not None and file.lines >= _LINES_TO_DECIDE:
                    self._take_bare_requests()
                if file.offset >= next_report:
                    next_report += _BYTES_PER_REPORT
                    stop_if_cancelled()
                    progress(name, file.offset, size)
        finally:
            file.last_bytes = file.bytes_before_offset()

    def _add(self, line: JsonObject, place: LinePlace) -> None:
        if self._waiting is not None:
            self._waiting.append((line, place))
            if format := format_of_line(line):
                self._choose(format())
            return
        try:
            self.format.add(line, place)
        except InputError as error:
            self.errors.append((place, error.cause))
        except RecursionError:
            self.errors.append((place, "it is nested too deeply"))

    def _choose(self, format: LogFormat) -> None:
        self.format, waiting, self._waiting = format, self._waiting or [], None
        for line, place in waiting:
            self._add(line, place)

    def _take_bare_requests(self) -> None:
        """No line showed a format, so these are requests with no usage, or this is not a log."""
        if any(is_request(line) for line, _ in self._waiting or ()):
            self._choose(RequestLog())
            return
        if self._waiting:
            cause = "its lines have no request and no usage"
        elif self.errors:
            cause = f"line {self.errors[0][0][0]:,}: {self.errors[0][1]}"
        elif self.input.size is not None and ".jsonl" in self.input.suffixes:
            return  # a recording is empty until its first call ends
        else:
            cause = "it has no whole line of JSON"
        raise InputError(
            f"{self.input.name} is not a log that tokui can read ({cause})",
            cure="give a log of Claude Code or Codex, or make one with `tokui record`",
        )


def _parse_quickly(data: bytes) -> JsonObject | None:
    """orjson is three times as fast. It rounds huge numbers, so no request is built with it."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        value = None
    return value if type(value) is dict else _parse(data)


def _parse(data: bytes) -> JsonObject | None:
    """The object on a line, or None if the line is blank."""
    line = data.decode(errors=MARK_BAD_BYTES).strip(" \t\r\n\ufeff")
    if not line:
        return None
    value = parse_line(line)
    if type(value) is dict:
        return value
    if isinstance(value, InputError):
        raise value
    if is_request(value):  # a list of messages
        return {"request": value}
    raise InputError("it is not a JSON object")
