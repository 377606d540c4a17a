"""A string that is written inside another text, with a map back to that text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokui.text.json_positions import DECODER

_JSON_ESCAPE = re.compile(r"\\(?:u[Dd][89ABab]..\\u[Dd][C-Fc-f]..|u....|.)")
_WORD = re.compile(r"\S+")
ADDED = " +="  # ends the name that a reader gives to the right side of `+=`


class Placeholder(NamedTuple):
    """A variable in a string."""

    name: str
    start: int  # in the string's value


@dataclass(frozen=True, slots=True)
class Embedded:
    """A string's value, as its language reads it, and where each character of it is written.

    `indexes` (in the value) and `positions` (in the source) are pairs that mark the start and each
    place after an escape. From one pair to the next, the value is written as it is.
    """

    value: str
    span: tuple[int, int]  # in the source, with the quotes
    indexes: Sequence[int]
    positions: Sequence[int]
    name: str = ""  # what follows the colon in FILE:NAME
    placeholders: Sequence[Placeholder] = ()  # the language's own, as in an f-string
    additions: Sequence[tuple[int, int]] = ()  # the spans of what `+=` adds to it later

    def position(self, index: int) -> int:
        """Where the character at an index of the value is written in the source."""
        pair = bisect_right(self.indexes, index) - 1
        return self.positions[pair] + index - self.indexes[pair]

    def respaced(self, value: str) -> "Embedded":
        """The string with a value that differs only in white space, as after `dedent`."""
        if value == self.value:
            return self
        news, olds, new_end, old_end = [0], [0], 0, 0  # from each pair on, the two values agree
        for new, old in zip(_WORD.finditer(value), _WORD.finditer(self.value), strict=False):
            if old.start() - new.start() != olds[-1] - news[-1]:
                indent = len(value[new_end : new.start()].rpartition("\n")[2])
                indent = min(indent, old.start() - old_end)
                news.append(new.start() - indent)
                olds.append(old.start() - indent)
            new_end, old_end = new.end(), old.end()
        news.append(len(value))
        indexes, positions = [], []
        for start, end, origin in zip(news, news[1:], olds, strict=False):
            first = bisect_right(self.indexes, origin)
            last = bisect_left(self.indexes, origin + end - start + (end == len(value)))
            indexes += [start, *(index - origin + start for index in self.indexes[first:last])]
            positions += [self.position(origin), *self.positions[first:last]]

        def moved(index: int) -> int:
            pair = bisect_right(olds, index) - 1
            return min(news[pair] + index - olds[pair], news[pair + 1])

        placeholders = [Placeholder(name, moved(start)) for name, start in self.placeholders]
        return Embedded(value, self.span, indexes, positions, self.name, placeholders)


def unescaped(
    text: str, start: int, end: int, escapes: re.Pattern[str], decode: Callable[[str], str]
) -> Embedded:
    """The string that `text[start:end]` spells. `decode` gives the value of each of its escapes."""
    parts, indexes, positions = [], [0], [start]
    for escape in escapes.finditer(text, start, end):
        parts.append(text[positions[-1] : escape.start()] + decode(escape[0]))
        indexes.append(indexes[-1] + len(parts[-1]))
        positions.append(escape.end())
    return Embedded("".join(parts) + text[positions[-1] : end], (start, end), indexes, positions)


def inserted(value: str, position: int, variable: str | None = None) -> Embedded:
    """Text that the source does not spell, such as the value of a variable."""
    placeholders = [] if variable is None else [Placeholder(" ".join(variable.split()), 0)]
    return Embedded(value, (position, position), [0], [position], "", placeholders)


def joined(parts: Sequence[Embedded], separator: str = "") -> Embedded:
    """One string that is made of several."""
    indexes: list[int] = []
    placeholders: list[Placeholder] = []
    length = 0
    for part in parts:
        indexes += (length + index for index in part.indexes)
        placeholders += (Placeholder(name, length + start) for name, start in part.placeholders)
        length += len(part.value) + len(separator)
    value, span = separator.join(p.value for p in parts), (parts[0].span[0], parts[-1].span[1])
    positions = [position for part in parts for position in part.positions]
    return Embedded(value, span, indexes, positions, "", placeholders)


def json_string(text: str, start: int, name: str = "") -> Embedded:
    """The valid JSON string whose opening quote is at `start`."""
    value, end = DECODER.raw_decode(text, start)
    indexes, positions = [0], [start + 1]
    for escape in _JSON_ESCAPE.finditer(text, start, end):
        indexes.append(indexes[-1] + escape.start() - positions[-1] + 1)
        positions.append(escape.end())
    return Embedded(value, (start, end), indexes, positions, name)
