"""Find the requests in a text. It can be JSON or JSON Lines, also inside a Markdown fence."""

import re

from tokui.chat.formats.registry import holds_requests, read_values
from tokui.chat.request import Request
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

_KEY = "messages|role|contents?|model|system|tools|functions|max_tokens"
# An object's first key in any quoting, or a list's first container: not "[INST]" or "{name}".
_OPENING = re.compile(
    rf"""(?:\[\s*)?\{{\s*(?:["'“]|(?:{_KEY})\s*:|\Z)|\[\s*(?:\[\s*[\[\]{{]|\Z)""",
)
_REQUEST_KEY = re.compile(rf"""[{{,]\s*["'“]?(?:{_KEY})["'”]?\s*:""")
_MESSAGES = re.compile(r'"(?:messages|contents)"\s*:\s*\[')
_FILLED = re.compile(r"[^ \t\r\n\ufeff]")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^\n`]*\n")
_TEXT_AROUND = (
    "There is other text beside the JSON, so all of it is counted as one user message. "
    "To count the request, remove that text."
)
_NO_MESSAGES = 'This JSON has no "messages", so it is counted as one user message.'


def read_requests(text: str, position: int | None = None) -> list[Request]:
    """The requests in a text. Plain text is one user message.

    Of several requests, a `position` chooses the one that is there, or the nearest one above.
    Raises `JsonError` for a request that is half typed or has the wrong shape.
    """
    source = _without_fence(text)
    start = value_start(source)
    if not _OPENING.match(source, start):
        return [Request.of_text(text, *([_TEXT_AROUND] if _MESSAGES.search(text) else []))]
    if not _is_request_lines(source, start):
        return _whole(source, text, position)
    if position is not None:
        start = _line_above(source, max(position, start))
        return _on_line(source, start, source.count("\n", 0, start) + 1, position)
    requests = []
    line, counted = 1, 0
    while filled := _FILLED.search(source, start):
        stop_if_cancelled()
        line, counted = line + source.count("\n", counted, filled.start()), filled.start()
        requests += _on_line(source, counted, line)
        start = _line_end(source, counted)
    return requests


def _without_fence(text: str) -> str:
    """If the text is one Markdown code block, replace its fences by spaces. Positions stay."""
    opening = _FENCE.match(text, value_start(text))
    if opening is None:
        return text
    inside = text[opening.end() :]
    if closing := re.search(rf"^[ \t]*+{opening[1]}+", inside, re.MULTILINE):
        if _FILLED.search(inside, closing.end()):
            return text
        inside = inside[: closing.start()]
    return text[: opening.start()] + " " * (len(opening[0]) - 1) + "\n" + inside


def _whole(source: str, text: str, position: int | None) -> list[Request]:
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
    return list(read_values(value, JsonLocation(JsonSource(source)), position))


def _is_request_lines(text: str, start: int) -> bool:
    """Whether the first or last of several lines is a whole request. One may be half typed."""
    last = _line_above(text, len(text))
    return last > start and any(_is_request_line(text, at) for at in (start, last))


def _is_request_line(text: str, start: int) -> bool:
    try:
        value = parse_json(text, start, _line_end(text, start))
    except JsonError:
        return False
    # An unfinished request can end in a line that is one whole message.
    return holds_requests(value) and (start == value_start(text) or "role" not in value)


def _on_line(text: str, start: int, line: int, position: int | None = None) -> list[Request]:
    value = parse_json(text, start, _line_end(text, start))
    requests = list(read_values(value, JsonLocation(JsonSource(text, start)), position))
    for request in requests:
        request.line = line
    return requests


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _line_above(text: str, position: int) -> int:
    """The start of the nearest line that is not blank, at or before `position`."""
    end = len(text[: _line_end(text, position)].rstrip(" \t\r\n"))
    return text.rfind("\n", 0, end) + 1
