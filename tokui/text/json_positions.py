"""Read JSON, and find where each value or mistake is in the text."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tokui.errors import InputError
from tokui.text.position import Place

MAX_DEPTH = 200
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{_STRING})*+([\[\]{{}}]|\Z)', re.DOTALL)
_LONG_NUMBER = re.compile(rf"{_STRING}|(\d{{640,}})", re.DOTALL)
_BLANK = re.compile(r"\ufeff?[ \t\r\n]*")
_GAP = re.compile(r"[ \t\r\n,:]*")
_PLAIN_KEY = re.compile(r'"([^"\\]*)"[ \t\r\n:]*')
_OPEN_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+\Z', re.DOTALL)
# Python writes NaN and Infinity, which are not JSON. pandas writes NaN for a missing value.
DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


class JsonError(InputError):
    """A mistake at one place of a text. Lines and columns count from 1, positions from 0."""

    def __init__(self, cause: str, text: str, position: int) -> None:
        self.position = position
        self.line, self.column, _ = Place.of(text, position)
        super().__init__(f"line {self.line}, column {self.column}: {cause}")


class TooDeepError(JsonError):
    """The JSON is nested deeper than the limit."""


class UnfinishedError(JsonError):
    """The text ends before the JSON does."""


class TrailingTextError(JsonError):
    """A whole JSON value is followed by more text."""


class JsonSource:
    """A text that holds valid JSON from `start` on. Positions are found when first asked for."""

    def __init__(self, text: str, start: int = 0) -> None:
        self.text, self.start = text, value_start(text, start)
        self._members: dict[tuple[str | int, ...], dict[str | int, Member]] = {}

    def member(self, path: tuple[str | int, ...]) -> "Member | None":
        """The value at a path. None for the whole value, and for a path that leads nowhere."""
        if not path:
            return None
        if (siblings := self._members.get(above := path[:-1])) is None:
            if (parent := self.member(above)) is None and above:
                return None
            found = members(self.text, parent.start if parent else self.start)
            siblings = self._members[above] = {each.key: each for each in found}
        return siblings.get(path[-1])

    def span(self, path: tuple[str | int, ...]) -> tuple[int, int | None]:
        """Where the value at `path` starts and ends. The end of the whole value is None.

        A path that leads nowhere, such as into a string, gives the last value on its way.
        """
        if found := self.member(path):
            return found.start, found.end
        return self.span(path[:-1]) if path else (self.start, None)


class JsonLocation(NamedTuple):
    """Where a value is in a JSON document. With no source text, every position is 0."""

    source: JsonSource | None = None
    path: tuple[str | int, ...] = ()

    def child(self, *keys: str | int) -> "JsonLocation":
        return JsonLocation(self.source, self.path + keys)

    @property
    def member(self) -> "Member | None":
        """The value as a member of its list or object. None if it is not written as one."""
        return self.source.member(self.path) if self.source else None

    @property
    def position(self) -> int:
        """The first character of the value."""
        return self.source.span(self.path)[0] if self.source else 0

    @property
    def span(self) -> tuple[int, int]:
        """The first character of the value, and the one after its last."""
        if self.source is None:
            return 0, 0
        start, end = self.source.span(self.path)
        return start, end or DECODER.raw_decode(self.source.text, start)[1]

    def error(self, cause: str) -> InputError:
        """An error that gives the line and column, or the path if there is no text."""
        if self.source:
            return JsonError(cause, self.source.text, self.position)
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return InputError(f"{path.removeprefix('.')}: {cause}" if path else cause)


def parse_json(text: str, start: int = 0, end: int | None = None) -> Any:
    """The one value in `text[start:end]`. An error gives its place in the whole text."""
    start = value_start(text, start)
    source = text[start:end]
    if (deep := _too_deep(source)) is not None:
        raise TooDeepError(f"JSON nested more than {MAX_DEPTH} levels deep", text, start + deep)
    try:
        return DECODER.decode(source)
    except json.JSONDecodeError as error:
        cause = re.sub(r"( starting)? at$| \(.*", "", error.msg)
        cause = f"not valid JSON: {cause[0].lower()}{cause[1:]}"
        raise _error_class(source, error.pos)(cause, text, start + error.pos) from None
    except ValueError:
        number = next(match for match in _LONG_NUMBER.finditer(source) if match[1])
        raise JsonError("a number with too many digits", text, start + number.start()) from None


def value_start(text: str, start: int = 0) -> int:
    """The position after any byte-order mark and white space at `start`."""
    return _skip(_BLANK, text, start)


def is_unfinished(text: str, position: int) -> bool:
    """Whether the mistake at a position is only that the text ends too early."""
    return value_start(text, position) == len(text) or bool(_OPEN_STRING.match(text, position))


def _error_class(source: str, position: int) -> type[JsonError]:
    if is_unfinished(source, position):
        return UnfinishedError
    try:
        DECODER.raw_decode(source)
    except ValueError:
        return JsonError
    return TrailingTextError


class Member(NamedTuple):
    """An item of a list or a member of an object, with its places in the text."""

    key: str | int
    value: Any
    first: int  # where its key starts, or else its value
    start: int  # of its value
    end: int
    following: int  # where the next member starts, or else the closing bracket
    is_last: bool

    @property
    def cut(self) -> tuple[int, int]:
        """What to delete to take it out. After the last member, the comma before it is left."""
        return self.first, self.end if self.is_last else self.following


def members(text: str, start: int) -> Iterator[Member]:
    """The members of the valid JSON value at `start`. Only a list or an object has any."""
    if text[start] not in "[{":
        return
    first, index, decode = _skip(_GAP, text, start + 1), 0, DECODER.raw_decode
    while text[first] not in "]}":
        key: str | int
        if text[start] == "[":
            key, at = index, first
        elif plain := _PLAIN_KEY.match(text, first):
            key, at = plain[1], plain.end()
        else:
            key, at = decode(text, first)
            at = _skip(_GAP, text, at)
        value, end = decode(text, at)
        following = _skip(_GAP, text, end)
        yield Member(key, value, first, at, end, following, text[following] in "]}")
        first, index = following, index + 1


def member_start(text: str, start: int, key: str) -> int:
    """Where the value of a key starts in the valid object at `start`. That value is not parsed."""
    first, before = _skip(_GAP, text, start + 1), members(text, start)
    while (found := DECODER.raw_decode(text, first))[0] != key:
        first = next(before).following
    return _skip(_GAP, text, found[1])


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _too_deep(source: str) -> int | None:
    if source.count("[") + source.count("{") <= MAX_DEPTH:
        return None
    depth = 0
    for match in _BRACKET.finditer(source):
        depth += 1 if match[1] in ("[", "{") else -1
        if depth > MAX_DEPTH:
            return match.start(1)
    return None
