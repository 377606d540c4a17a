"""The place where two texts first differ, and the kinds of cause."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import regex
from rapidfuzz import distance

_AROUND = 200  # characters on each side of the difference that are read to find its cause


class CauseKind(StrEnum):
    """The kinds of cause. The values are those of the JSON output."""

    TRAILING_SPACE = "trailing-space"
    LINE_ENDS = "line-ends"
    FINAL_NEWLINE = "final-newline"
    INVISIBLE = "invisible-character"
    NORMALISATION = "normalisation"
    TIMESTAMP = "timestamp"
    ID = "id"
    REORDERED = "reordered"
    WHITESPACE = "whitespace"
    CASE = "case"
    NUMBER = "number"
    LONGER = "longer"
    SHORTER = "shorter"
    TEXT = "text"
    SPLIT = "split"  # the same text as other tokens
    MEDIA = "media"  # an image or a file in a request
    SETTINGS = "settings"  # of a request
    THINKING = "thinking"
    FIELD = "field"  # a key of a tool, a message or a block that is not its text
    BREAKPOINTS = "breakpoints"


class Cause(NamedTuple):
    """Why two prompts differ."""

    kind: CauseKind
    words: str  # may quote the texts, so it is not safe to print as it is


@dataclass(frozen=True, slots=True)
class Point:
    """A text, and the place at which it first differs from the other."""

    text: str
    at: int

    @property
    def head(self) -> str:
        return self.text[max(self.at - _AROUND, 0) : self.at]

    @property
    def rest(self) -> str:
        return self.text[self.at : self.at + _AROUND]

    def touching(self, pattern: regex.Pattern[str]) -> str:
        """The match that contains this place, or else the one that ends at it."""
        at = len(self.head)
        spans = pattern.finditer(self.head + self.rest)
        return ["", *(match[0] for match in spans if match.start() <= at <= match.end())][-1]


def first_difference(a: str, b: str, a_start: int = 0, b_start: int = 0) -> tuple[Point, Point]:
    shared = distance.Prefix.similarity(a[a_start:], b[b_start:])
    return Point(a, a_start + shared), Point(b, b_start + shared)
