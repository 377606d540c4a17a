"""What was found in a dataset. A row takes at most a few bytes here, so any number fit."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import merge
from itertools import repeat
from typing import NamedTuple

from tokui.analysis.datasets.labels import MaskSource
from tokui.analysis.datasets.lengths import Lengths
from tokui.analysis.datasets.rules import RowRule
from tokui.chat.report import Method
from tokui.count import EXACT, Trust, estimate
from tokui.inputs.datasets import RowShape
from tokui.inputs.input import Input
from tokui.inputs.rows import Syntax


def numbers() -> "array[int]":
    return array("I")


class FileSummary(NamedTuple):
    """One file of a dataset, and how it was read."""

    file: Input
    kind: Syntax
    shape: RowShape
    start: int  # the index of its first row


class RowAddress(NamedTuple):
    """Where a row is: its file, and its number there. In JSON Lines the number is the line."""

    file: FileSummary
    number: int


class LongRow(NamedTuple):
    """One of the longest rows."""

    row_index: int
    tokens: int
    excerpt: str


class RowNumbers:
    """The number of each row in its file, by index. Only the jumps in the numbers are stored."""

    def __init__(self) -> None:
        self._indexes, self._numbers = numbers(), numbers()
        self._length = self._expected = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> int:
        at = bisect_right(self._indexes, index) - 1
        return self._numbers[at] + index - self._indexes[at]

    def extend(self, more: Sequence[int]) -> None:
        expected = self._expected
        for index, number in enumerate(more, self._length):
            if number != expected:
                self._indexes.append(index)
                self._numbers.append(number)
            expected = number + 1
        self._length, self._expected = self._length + len(more), expected


@dataclass(slots=True)
class FlaggedRows:
    """Some of a dataset's rows, in order. Either each has a text that says more, or none has."""

    indexes: "array[int]" = field(default_factory=numbers)
    details: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.indexes)

    def add(self, index: int, detail: str) -> None:
        self.indexes.append(index)
        if detail:
            self.details.append(sys.intern(detail))

    def copy(self) -> "FlaggedRows":
        return FlaggedRows(self.indexes[:], self.details[:])

    def detail(self, index: int) -> str | None:
        """The text of a row, or None if the row is not among these."""
        at = bisect_left(self.indexes, index)
        if at == len(self.indexes) or self.indexes[at] != index:
            return None
        return self.details[at] if self.details else ""


@dataclass(slots=True, eq=False)
class DatasetReport:
    """The figures of a dataset. A row's index counts from 0 over all files, bad rows included."""

    encoding: str
    max_length: int | None
    trust: Trust = EXACT  # whether the length of each counted row is exact
    is_complete: bool = False
    method: Method | None = None  # how conversations were counted; None if there are none
    mask: MaskSource | None = None  # None if no chat template was used
    notes: list[str] = field(default_factory=list)
    files: list[FileSummary] = field(default_factory=list)

    tokens: int = 0
    trained_tokens: int = 0
    cut_tokens: int = 0  # past the maximum length
    cut_trained_tokens: int = 0
    lengths: Lengths = field(default_factory=lambda: Lengths({}))
    longest: list[LongRow] = field(default_factory=list)
    problems: dict[RowRule, FlaggedRows] = field(default_factory=dict)  # in the order of the rules
    errors: FlaggedRows = field(default_factory=FlaggedRows)  # the bad rows, which are not counted

    originals: "array[int]" = field(default_factory=numbers)  # the row that each duplicate repeats
    row_numbers: RowNumbers = field(default_factory=RowNumbers)

    # By index, and only if a list of all rows was asked for:
    row_lengths: "array[int]" = field(default_factory=numbers)  # 0 for a bad row
    excerpts: list[str] = field(default_factory=list)  # of the first rows only

    @property
    def rows(self) -> int:
        """The number of rows that were counted."""
        return self.lengths.rows

    @property
    def totals_trust(self) -> Trust:
        """The totals leave out the bad rows, so they are exact only if there are none."""
        return self.trust & estimate("the bad rows are not counted" if self.errors else None)

    @property
    def over(self) -> int:
        """The number of rows that are longer than the maximum length."""
        return self.lengths.over(self.max_length)

    @property
    def problem_count(self) -> int:
        return sum(map(len, self.problems.values()))

    def place(self, index: int) -> RowAddress:
        at = bisect_right(self.files, index, key=lambda summary: summary.start) - 1
        return RowAddress(self.files[at], self.row_numbers[index])

    def row_name(self, index: int) -> str:
        """A row in words: `line 12`, `row 12`, or with several files `train.jsonl:12`."""
        summary, number = self.place(index)
        if len(self.files) > 1:
            return f"{summary.file.name}:{number}"
        return f"{'line' if summary.kind is Syntax.JSON_LINES else 'row'} {number}"

    def detail(self, index: int, rule: RowRule) -> str:
        """What more is known of a row's problem, such as the row that it repeats."""
        rows = self.problems[rule]
        if rule is RowRule.DUPLICATE:
            return f"same as {self.row_name(self.originals[bisect_left(rows.indexes, index)])}"
        return rows.detail(index) or ""

    def rules_of(self, index: int) -> Sequence[RowRule]:
        return [rule for rule, rows in self.problems.items() if rows.detail(index) is not None]

    def problems_by_row(self) -> Iterator[tuple[int, RowRule]]:
        """Each problem, as the index of its row and its rule."""
        each = (zip(rows.indexes, repeat(rule)) for rule, rows in self.problems.items())
        return merge(*each, key=lambda problem: problem[0])
