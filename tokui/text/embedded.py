"""A string that is written inside another text, with a map back to that text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from tokui.text.json_positions import DECODER

_JSON_ESCAPE = re.compile(r"\\(?:u[Dd][89ABab]..\\u[Dd][C-Fc-f]..|u....|.)")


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

    def position(self, index: int) -> int:
        """Where the character at an index of the value is written in the source."""
        pair = bisect_right(self.indexes, index) - 1
        return self.positions[pair] + index - self.indexes[pair]


def json_string(text: str, start: int, name: str = "") -> Embedded:
    """The valid JSON string whose opening quote is at `start`."""
    value, end = DECODER.raw_decode(text, start)
    indexes, positions = [0], [start + 1]
    for escape in _JSON_ESCAPE.finditer(text, start, end):
        indexes.append(indexes[-1] + escape.start() - positions[-1] + 1)
        positions.append(escape.end())
    return Embedded(value, (start, end), indexes, positions, name)
