"""Find the lines of a text that have the most tokens."""

import heapq
import re
from collections.abc import Iterator
from typing import NamedTuple

from tokui.encodings.base import Encoding
from tokui.progress import stop_if_cancelled
from tokui.text.utf8 import size

MOST_COUNTED = 1000  # lines; in a longer text, the shorter lines are passed over
_LISTED = 50
_SHOWN = 200  # characters of a line
_LINE = re.compile(r"\s*+([^\n]*\S)")  # the white space before a line counts with it


class CountedLine(NamedTuple):
    """A line's number from 0, its tokens, and the start of its text."""

    number: int
    tokens: int
    start: str


class CostliestLines(NamedTuple):
    """Lines, the costliest first. `is_whole` says whether every line was counted."""

    lines: list[CountedLine]
    is_whole: bool


def costliest_lines(encoding: Encoding, text: str) -> CostliestLines:
    def numbered() -> Iterator[tuple[int, re.Match[str]]]:
        number = 0
        for line in _LINE.finditer(text.rstrip()):
            stop_if_cancelled()
            number += line[0].count("\n")
            yield number, line

    longest = heapq.nlargest(MOST_COUNTED + 1, numbered(), key=lambda each: size(each[1][0]))
    lines = []
    for number, line in longest[:MOST_COUNTED]:
        stop_if_cancelled()
        tokens = encoding.count_part(line[0], text[max(line.start() - 1, 0) : line.start()])
        lines.append(CountedLine(number, tokens, line[1][:_SHOWN]))
    lines.sort(key=lambda line: (-line.tokens, line.number))
    return CostliestLines(lines[:_LISTED], len(longest) <= MOST_COUNTED)
