"""What was found in a dataset. A row takes at most a few bytes here, so any number fit."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from heapq import merge
from itertools import repeat
from typing import Any, NamedTuple

from tokui.analysis.datasets.labels import MaskSource
from tokui.analysis.datasets.lengths import PERCENTILES, Lengths
from tokui.chat.report import Method
from tokui.count import EXACT, Trust, estimate
from tokui.inputs.datasets import DatasetFile

_BINS = 20  # of the histogram in JSON


class RowRule(StrEnum):
    """A kind of problem, the most harmful first. The values are what `--json` prints."""

    NO_ASSISTANT_TURN = "no-assistant-turn"
    EMPTY_REPLY = "empty-reply"
    EMPTY_TEXT = "empty-text"
    REPLY_NOT_TRAINED = "reply-not-trained"
    NO_MASK = "no-mask"
    DROPPED = "dropped-by-template"
    UNKNOWN_TOKEN = "unknown-token"
    SAME_PAIR = "same-pair"
    OPPOSITE_LABELS = "opposite-labels"
    REPLY_REMOVED = "reply-removed"
    REPLY_CUT = "reply-cut"
    DOUBLED_BOS = "doubled-bos"
    SPECIAL_TOKEN = "special-token"
    DUPLICATE = "duplicate"
    END_TOKEN_NOT_TRAINED = "end-token-not-trained"

    @property
    def summary(self) -> str:
        """A few words, for a list of rows."""
        return _WORDS[self][0]

    @property
    def has_tokens(self) -> bool:
        """Whether each such problem concerns a number of tokens."""
        return self in (RowRule.DROPPED, RowRule.UNKNOWN_TOKEN)

    @property
    def advice(self) -> str:
        """A sentence that says why this matters, or what to do."""
        return _WORDS[self][1]


_WORDS = {
    RowRule.NO_ASSISTANT_TURN: ("no assistant turn", "Nothing in such a row is trained."),
    RowRule.EMPTY_REPLY: ("empty reply", "The model learns to answer with nothing."),
    RowRule.EMPTY_TEXT: ("empty text", "Such a row has nothing to train on."),
    RowRule.REPLY_NOT_TRAINED: (
        "reply never trained",
        "The whole reply is inside the prompt's last token, which is masked. If the prompt ends "
        "with a space, move that space to the start of the reply.",
    ),
    RowRule.NO_MASK: (
        "no mask",
        "Text of a user, a tool or the system might be trained, so no token is marked as trained.",
    ),
    RowRule.DROPPED: (
        "dropped by the template",
        "The model never reads or learns this text as it is written.",
    ),
    RowRule.UNKNOWN_TOKEN: (
        "unknown token",
        "The tokenizer has no token for some of the text, so the model cannot read or write it.",
    ),
    RowRule.SAME_PAIR: ("same chosen and rejected", "Such a row teaches no preference."),
    RowRule.OPPOSITE_LABELS: (
        "opposite labels",
        "An earlier row has the same content and another label.",
    ),
    RowRule.REPLY_REMOVED: (
        "truncation removes a reply",
        "A whole reply lies past the maximum length.",
    ),
    RowRule.REPLY_CUT: (
        "truncation cuts a reply",
        "The end of the reply lies past the maximum length, so the model does not learn to stop.",
    ),
    RowRule.DOUBLED_BOS: (
        "doubled BOS",
        "Only one of the tokenizer, the template and the text should add the BOS token.",
    ),
    RowRule.SPECIAL_TOKEN: (
        "special token in content",
        "Most trainers read this text as the special token.",
    ),
    RowRule.DUPLICATE: ("duplicate row", "An earlier row has the same content."),
    RowRule.END_TOKEN_NOT_TRAINED: (
        "end token never trained",
        "The model does not learn to stop. The chat template must write an end token after each "
        "reply, inside {% generation %} if it has that tag.",
    ),
}


def numbers() -> "array[int]":
    return array("I")


class RowAddress(NamedTuple):
    """Where a row is: its file, and its number there. In JSON Lines the number is the line."""

    source: DatasetFile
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
    # For each row, its tokens that have this problem, or the index of the row that it repeats.
    figures: "array[int]" = field(default_factory=numbers)

    def __len__(self) -> int:
        return len(self.indexes)

    def add(self, index: int, detail: str = "", figure: int | None = None) -> None:
        self.indexes.append(index)
        if detail:
            self.details.append(sys.intern(detail))
        if figure is not None:
            self.figures.append(figure)

    def copy(self) -> "FlaggedRows":
        return FlaggedRows(self.indexes[:], self.details[:], self.figures[:])

    def figure(self, index: int) -> int:
        return self.figures[bisect_left(self.indexes, index)]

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
    kept: int | None = None  # the number of rows that were written to a new file
    method: Method | None = None  # how conversations were counted; None if there are none
    mask: MaskSource | None = None  # None if no chat template was used
    notes: list[str] = field(default_factory=list)
    uncounted: Sequence[str] = ()  # what some rows have and no figure includes
    files: list[DatasetFile] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # the index of each file's first row

    tokens: int = 0
    trained_tokens: int = 0
    cut_tokens: int = 0  # past the maximum length
    cut_trained_tokens: int = 0
    lengths: Lengths = field(default_factory=lambda: Lengths({}))
    longest: list[LongRow] = field(default_factory=list)
    problems: dict[RowRule, FlaggedRows] = field(default_factory=dict)  # in the order of the rules
    errors: FlaggedRows = field(default_factory=FlaggedRows)  # the bad rows, which are not counted

    row_numbers: RowNumbers = field(default_factory=RowNumbers)

    # By index, and only if a list of all rows was asked for:
    row_lengths: "array[int]" = field(default_factory=numbers)  # 0 for a bad row
    row_tokens: "array[int]" = field(default_factory=numbers)  # of both sides
    row_trained: "array[int]" = field(default_factory=numbers)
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
        return RowAddress(self.files[bisect_right(self.starts, index) - 1], self.row_numbers[index])

    def row_name(self, index: int) -> str:
        """A row in words: `line 12`, `row 12`, or with several files `train.jsonl:12`."""
        source, number = self.place(index)
        return f"{source.file.name}:{number}" if self.files[1:] else f"{source.row_noun} {number}"

    def detail(self, index: int, rule: RowRule) -> str:
        """What more is known of a row's problem, such as the row that it repeats."""
        rows = self.problems[rule]
        if rule in (RowRule.DUPLICATE, RowRule.OPPOSITE_LABELS):
            return f"same as {self.row_name(rows.figure(index))}"
        return rows.detail(index) or ""

    def is_good(self, index: int) -> bool:
        """Whether a row was counted, has no problem and fits. This needs the list of all rows."""
        fits = self.max_length is None or self.row_lengths[index] <= self.max_length
        return fits and not self.rules_of(index) and self.errors.detail(index) is None

    def rules_of(self, index: int) -> Sequence[RowRule]:
        return [rule for rule, rows in self.problems.items() if rows.detail(index) is not None]

    def problems_by_row(self) -> Iterator[tuple[int, RowRule]]:
        """Each problem, as the index of its row and its rule."""
        each = (zip(rows.indexes, repeat(rule)) for rule, rows in self.problems.items())
        return merge(*each, key=lambda problem: problem[0])


def dataset_data(report: DatasetReport) -> dict[str, Any]:
    """The report's fields. The lists that can be very long are iterators."""
    lengths = report.lengths
    shapes = {source.shape.name.value for source in report.files}
    return {
        "encoding": report.encoding,
        **report.totals_trust.as_json(),
        "shape": shapes.pop() if len(shapes) == 1 else "mixed",
        "files": [
            {
                "file": source.file.name,
                "format": source.syntax.value,
                "shape": source.shape.name.value,
                "fields": source.read_fields,
            }
            for source in report.files
        ],
        "rows": report.rows,
        "tokens": report.tokens,
        "trained_tokens": report.trained_tokens,
        "method": report.method.value if report.method else None,
        "mask": report.mask.value if report.mask else None,
        "min": lengths.min,
        "percentiles": {str(percent): lengths.percentile(percent) for percent in PERCENTILES},
        "max": lengths.max,
        "histogram": [
            {"from": each.low, "to": each.high, "rows": each.rows}
            for each in lengths.histogram(_BINS)
        ],
        "max_length": report.max_length,
        "over": report.over,
        "cut_tokens": report.cut_tokens,
        "cut_trained_tokens": report.cut_trained_tokens,
        "longest": [
            {**_place_data(report, row.row_index), "tokens": row.tokens} for row in report.longest
        ],
        "kept": report.kept,
        "notes": report.notes,
        "problems": (
            _place_data(report, index) | _problem_data(report, index, rule)
            for index, rule in report.problems_by_row()
        ),
        "errors": (
            {**_place_data(report, index), "message": message}
            for index, message in zip(report.errors.indexes, report.errors.details, strict=True)
        ),
    }


def rows_data(report: DatasetReport) -> Iterator[dict[str, Any]]:
    """The figures of each row, as `tokui dataset --rows` prints them."""
    for index, length in enumerate(report.row_lengths):
        yield _place_data(report, index) | {
            "tokens": report.row_tokens[index],
            "length": length,
            "trained_tokens": report.row_trained[index],
            **report.trust.as_json(),
            "fits": None if report.max_length is None else length <= report.max_length,
            "problems": [_problem_data(report, index, rule) for rule in report.rules_of(index)],
            "error": report.errors.detail(index),
        }


def _place_data(report: DatasetReport, index: int) -> dict[str, Any]:
    source, number = report.place(index)
    return {"file": source.file.name, "row": number}


def _problem_data(report: DatasetReport, index: int, rule: RowRule) -> dict[str, Any]:
    data: dict[str, Any] = {"rule": rule.value, "detail": report.detail(index, rule) or None}
    return data | ({"tokens": report.problems[rule].figure(index)} if rule.has_tokens else {})
