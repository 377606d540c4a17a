"""Find the requests in an input. A text can be JSON or JSON Lines, also in a Markdown fence."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from tokui.chat.formats.registry import holds_requests, read_values
from tokui.chat.request import Request
from tokui.errors import InputError
from tokui.inputs.raw import Kind, RawInput
from tokui.inputs.records import Record, parse_line
from tokui.inputs.rows import RowReader, Syntax, syntax_of, without_fence
from tokui.progress import stop_if_cancelled
from tokui.text.json_positions import (
    JsonError,
    JsonLocation,
    JsonSource,
    TooDeepError,
    TrailingTextError,
    UnfinishedError,
    parse_json,
    value_start,
)

# A line or an item that cannot be read is an error in the list. At least one is a request.
Requests = list[Request | InputError]

_KEY = "messages|role|contents?|model|system|tools|functions|max_tokens"
# An object's first key in any quoting, or a list's first container: not "[INST]" or "{name}".
_OPENING = re.compile(
    rf"""(?:\[\s*)?\{{\s*(?:["'“]|(?:{_KEY})\s*:|\Z)|\[\s*(?:\[\s*[\[\]{{]|\Z)""",
)
_REQUEST_KEY = re.compile(rf"""[{{,]\s*["'“]?(?:{_KEY})["'”]?\s*:""")
_MESSAGES = re.compile(r'"(?:messages|contents)"\s*:\s*\[')
_YAML_MESSAGES = re.compile(r"^messages:\s*+- +(?:role|content):", re.MULTILINE)
_FILLED_LINE = re.compile(r"[^ \t\r\n\ufeff][^\r\n]*")
_LINES_TO_DECIDE = 20
_TEXT_AROUND = (
    "There is other text beside the JSON, so all of it is counted as one user message. "
    "To count the request, remove that text."
)
_IN_YAML = "Requests are read only as JSON, so this YAML is counted as one user message."
_NO_MESSAGES = 'This JSON has no "messages", so it is counted as one user message.'


def requests_in(opened: RawInput, kind: Kind) -> Requests:
    """The requests of a text, the calls of a log, or the rows of a dataset."""
    from tokui.inputs.kinds import LINE_SUFFIXES

    if kind is Kind.LOG:
        found = _calls(opened)
    elif kind is Kind.DATASET and _syntax(opened) not in (Syntax.JSON, Syntax.JSON_LINES):
        found = [*_of_records(chain(*RowReader(opened).batches()), "row")]
    else:
        text = opened.read()
        try:
            return read_requests(text, named_lines=bool(opened.suffixes & LINE_SUFFIXES))
        except JsonError as error:
            raise error.at(opened.name) from error
    return _at_least_one(found or [InputError(f"{opened.name} has no request")])


def read_requests(text: str, *, named_lines: bool = False) -> Requests:
    """The requests in a text. Plain text is one user message.

    With `named_lines`, the file's name says that it is JSON Lines, so its first line may be cut.
    Raises `JsonError` if the only request is half typed or has the wrong shape.
    """
    source = without_fence(text)
    is_json = _OPENING.match(source, value_start(source))
    if (is_json or named_lines) and _is_request_lines(source):
        return _at_least_one([*_on_lines(source)])
    if is_json:
        return _at_least_one(_whole(source, text))
    likeness = (_MESSAGES, _TEXT_AROUND), (_YAML_MESSAGES, _IN_YAML)
    return [Request.of_text(text, *(note for sign, note in likeness if sign.search(text)))]


def only_request(found: Requests, name: str, cure: str) -> Request:
    """The request, for a command that takes just one."""
    first, *others = found
    if others or isinstance(first, InputError):
        raise InputError(f"{name} holds {len(found):,} requests", cure=cure)
    return first


def _at_least_one(found: Requests) -> Requests:
    if isinstance(found[0], InputError) and all(isinstance(each, InputError) for each in found):
        raise found[0]
    return found


def _syntax(opened: RawInput) -> Syntax | None:
    reader = RowReader(opened)
    with suppress(InputError):  # a recording has no rows
        reader.peek(1)
        return reader.syntax
    return None


def _calls(opened: RawInput) -> Requests:
    """A log's requests. Where each is written on a line, that line names it, as in any file."""
    from tokui.inputs.logs.reader import Log

    syntax, log = _syntax(opened), Log(opened).read()
    calls = log.calls
    found = [*_of_records(enumerate(map(log.body_or_error, calls), 1), "call")]
    if syntax is Syntax.JSON_LINES and log.format.name == "requests":
        for request in found:
            if isinstance(request, Request) and request.item:
                request.line, request.item = calls[request.item - 1].place[0], None
    return [*found, *log.line_errors()]


def _of_records(records: Iterable[Record], noun: str) -> Iterator[Request | InputError]:
    for number, value in records:
        for request in [value] if isinstance(value, InputError) else read_values(value):
            if isinstance(request, InputError):
                yield request.at(f"{noun} {number:,}")
            else:
                request.item = number
                yield request


def _whole(source: str, text: str) -> Requests:
    try:
        value = parse_json(source)
    except (TooDeepError, UnfinishedError):
        raise
    except JsonError as error:
        if isinstance(error, TrailingTextError):  # a prompt may open with some JSON of its own
            is_meant = holds_requests(parse_json(source, 0, error.position))
        else:
            is_meant = bool(_REQUEST_KEY.search(source))
        if is_meant:
            raise
        return [Request.of_text(text, f"Counted as one user message, not as a request ({error}).")]
    if not holds_requests(value):
        return [Request.of_text(text, _NO_MESSAGES)]
    return list(read_values(value, JsonLocation(JsonSource(source))))


def _is_request_lines(text: str) -> bool:
    """Whether the text is several lines of JSON, and one of the first is a whole request."""
    lines = [*islice(_FILLED_LINE.finditer(text), _LINES_TO_DECIDE)]
    if len(lines) < 2 or syntax_of(text) is not Syntax.JSON_LINES:
        return False
    return any(holds_requests(parse_line(line[0].rstrip())) for line in lines)


def _on_lines(text: str) -> Iterator[Request | InputError]:
    number, counted = 1, 0
    for line in _FILLED_LINE.finditer(text):
        stop_if_cancelled()
        gap, counted = text[counted : line.start()], line.end()
        number += gap.count("\n") + gap.count("\r") - gap.count("\r\n")
        try:
            value = parse_json(text, *line.span())
        except JsonError as error:
            yield error
            continue
        for request in read_values(value, JsonLocation(JsonSource(text, line.start()))):
            if isinstance(request, Request):
                request.line = number
            yield request
