"""Gathers the figures of the rows into a report, and finds the rows that repeat an earlier one."""

import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import compress, count
from typing import IO

from tokui.analysis.datasets.lengths import Lengths
from tokui.analysis.datasets.measuring import LABEL_BITS, Measured, RowMeasure
from tokui.analysis.datasets.report import DatasetReport, FlaggedRows, LongRow, RowRule, numbers
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled

_GROUPS = 256  # digests are compared one group at a time
HELD_ROWS = 1 << 18  # the digests of more rows than this go to a temporary file
_EXCERPTS = 200_000  # later rows are listed without their first words, to save memory
_NO_MEASURE = RowMeasure(0, 0, 0, 0, 0, (), 0, "")


class RowCollector:
    """Adds measured rows to a report."""

    def __init__(self, report: DatasetReport, longest: int, lists_rows: bool) -> None:
        self._report, self._longest, self._lists_rows = report, longest, lists_rows
        self._lengths: Counter[int] = Counter()
        self._problems = {rule: FlaggedRows() for rule in RowRule}
        self._duplicates = DuplicateFinder()

    def add(self, row_numbers: list[int], measured: list[Measured]) -> None:
        report = self._report
        start = len(report.row_numbers)
        every = [row if isinstance(row, RowMeasure) else _NO_MEASURE for row in measured]
        report.row_numbers.extend(row_numbers)
        if self._lists_rows:
            report.row_lengths.extend([row.length for row in every])
            report.row_tokens.extend([row.tokens for row in every])
            report.row_trained.extend([row.trained for row in every])
            report.excerpts += [row.excerpt for row in every] if start < _EXCERPTS else []
        indexes = []
        for index, row in enumerate(measured, start):
            if isinstance(row, InputError):
                report.errors.add(index, str(row))
            else:
                indexes.append(index)
        if indexes:
            self._add_counted(indexes, [row for row in every if row is not _NO_MEASURE])

    def _add_counted(self, indexes: list[int], rows: list[RowMeasure]) -> None:
        report = self._report
        lengths, tokens, trained, cut, trained_cut, problems, digests, _, labels = zip(
            *rows, strict=True
        )
        report.tokens += sum(tokens)
        report.trained_tokens += sum(trained)
        report.cut_tokens += sum(cut)
        report.cut_trained_tokens += sum(trained_cut)
        self._lengths.update(lengths)
        self._duplicates.add(
            digests, [i << LABEL_BITS | n for i, n in zip(indexes, labels, strict=True)]
        )
        for index, found in compress(zip(indexes, problems, strict=True), problems):
            for rule, detail, number in found:
                self._problems[rule].add(index, detail, number if rule.has_tokens else None)
        most = self._longest
        top = nlargest(most, range(len(rows)), key=lengths.__getitem__)
        candidates = [LongRow(indexes[at], lengths[at], rows[at].excerpt) for at in top]
        report.longest = nlargest(most, report.longest + candidates, key=lambda row: row.tokens)

    def snapshot(self) -> DatasetReport:
        """A copy of the report so far, without the duplicates. The lists by index are shared."""
        report = self._report
        return replace(
            report,
            notes=[],
            lengths=Lengths(self._lengths),
            problems={rule: rows.copy() for rule, rows in self._problems.items() if rows},
            errors=report.errors.copy(),
        )

    def finish(self) -> None:
        report = self._report
        report.lengths, report.is_complete = Lengths(self._lengths), True
        originals = numbers()  # by index: 0, or 1 more than the index of the row that it repeats
        is_opposite = bytearray()
        for row, original in self._duplicates.pairs():
            if not originals:
                originals = array("I", [0]) * len(report.row_numbers)
                is_opposite = bytearray(len(originals))
            originals[row >> LABEL_BITS] = (original >> LABEL_BITS) + 1
            is_opposite[row >> LABEL_BITS] = (row ^ original) % (1 << LABEL_BITS) != 0
        for index in compress(count(), originals):
            rule = RowRule.OPPOSITE_LABELS if is_opposite[index] else RowRule.DUPLICATE
            self._problems[rule].add(index, figure=originals[index] - 1)
        report.problems = {rule: rows for rule, rows in self._problems.items() if rows}

    def close(self) -> None:
        self._duplicates.close()


class DuplicateFinder:
    """Collects a digest for each row. The temporary file holds only numbers, and no text."""

    def __init__(self) -> None:
        # In each group, a digest and then its row's index and label, again and again.
        self._groups = [array("q") for _ in range(_GROUPS)]
        self._file: IO[bytes] | None = None
        self._stored: list[list[tuple[int, int]]] = [[] for _ in range(_GROUPS)]  # offset, size

    def add(self, digests: Iterable[int], indexes: Iterable[int]) -> None:
        groups = self._groups
        for pair in zip(digests, indexes, strict=True):
            groups[pair[0] % _GROUPS].extend(pair)
        if sum(map(len, groups)) > 2 * HELD_ROWS:
            self._store()

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each duplicate, with the first row that has the same digest."""
        for group, stored in zip(self._groups, self._stored, strict=True):
            first: dict[int, int] = {}
            for part in (*map(self._load, stored), group):
                stop_if_cancelled()
                for digest, index in zip(part[::2], part[1::2], strict=True):
                    if (original := first.setdefault(digest, index)) != index:
                        yield index, original

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _store(self) -> None:
        self._file = file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (see `close`)
        for group, stored in zip(self._groups, self._stored, strict=True):
            stored.append((file.tell(), file.write(group)))
            del group[:]

    def _load(self, place: tuple[int, int]) -> "array[int]":
        assert self._file
        self._file.seek(place[0])
        return array("q", self._file.read(place[1]))
