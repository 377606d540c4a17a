"""Positions in a text: their line and column, and where two texts first differ."""

from collections.abc import Sequence
from typing import NamedTuple

_STRIDE = 4096


class Place(NamedTuple):
    """A position in a text, with its line and column."""

    line: int  # both count from 1, and columns count characters
    column: int
    position: int  # characters, from 0

    @classmethod
    def of(cls, text: str, position: int) -> "Place":
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        return cls(line, column, position)


def shared_start(a: Sequence[object], b: Sequence[object]) -> int:
    """The length of the common start of two texts or lists."""
    at = 0
    while at < len(a) and a[at : at + _STRIDE] == b[at : at + _STRIDE]:
        at += _STRIDE
    end = min(len(a), len(b))
    return next((offset for offset in range(at, end) if a[offset] != b[offset]), end)


def quoted(text: str, longest: int = 40) -> str:
    return f"“{text[:longest]}{'…' if len(text) > longest else ''}”"
