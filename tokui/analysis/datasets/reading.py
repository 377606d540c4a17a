"""Reads a dataset from start to end, and reads one row back."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from tokui.analysis.datasets.measuring.collector import RowCollector
from tokui.analysis.datasets.measuring.figures import Measured
from tokui.analysis.datasets.measuring.rows import RowMeasurer
from tokui.analysis.datasets.report import DatasetReport, FileSummary, RowAddress
from tokui.chat.report import ChatOptions
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.datasets import RowShape, ShapeName, find_shape, header_test
from tokui.inputs.input import Input
from tokui.inputs.records import Batches, Record
from tokui.inputs.rows import RowReader
from tokui.progress import Progress, stop_if_cancelled
from tokui.settings import Settings
from tokui.threads import map_in_threads

_MOST_THREADS = 6  # more would only wait for the Python code between calls to the tokenizer
_SAMPLE_ROWS = 200  # a file's shape is the one that most of its first rows have
_SAMPLE_BATCHES = 8
# The number and the figures of each row, and the bytes of the file up to the end of the batch.
_MeasuredBatch = tuple[list[int], list[Measured], int]


@dataclass(frozen=True, slots=True)
class DatasetOptions:
    """How to read a dataset, and what to keep of it."""

    fields: tuple[str, ...] = ()  # the field to count, or a prompt's and its reply's
    max_length: int | None = None
    as_chat: bool = False
    chat: ChatOptions = field(default_factory=ChatOptions)
    longest: int = 5  # how many of the longest rows to list
    lists_rows: bool = False  # keep the length and the first words of each row


class Dataset:
    """Files of training rows, with the encoding and the options to read them."""

    def __init__(
        self,
        files: Sequence[Input],
        encoding: Encoding,
        settings: Settings,
        options: DatasetOptions,
    ) -> None:
        self._files, self._encoding, self._options = files, encoding, options
        chat = replace(options.chat, generation_prompt=False)
        self._measurer = RowMeasurer(encoding, settings, chat, options.max_length)
        self._collector: RowCollector | None = None

    def analyse(self, progress: Progress | None = None) -> DatasetReport:
        """Count every row. A bad row is recorded, and a file that cannot be read raises."""
        report = DatasetReport(self._encoding.name, self._options.max_length)
        self._collector = RowCollector(report, self._options.longest, self._options.lists_rows)
        sizes = [file.size for file in self._files]
        total = None if None in sizes else sum(filter(None, sizes))
        with closing(self._collector) as collector:
            for index, file in enumerate(self._files):
                before = sum(filter(None, sizes[:index]))
                for row_numbers, measured, end in self._measure_file(file, report):
                    collector.add(row_numbers, measured)
                    if progress:
                        what = f"{file.name}: {len(report.row_numbers):,} rows"
                        progress(what, before + end, total)
            collector.finish()
        if not report.rows:
            first = f"{report.row_name(0)}: {report.errors.details[0]}"
            raise InputError(f"no row could be counted. The first is {first}")
        self._describe(report)
        return report

    def so_far(self) -> DatasetReport:
        """A report of the rows that were read until now. Call this from `analyse`'s progress."""
        assert self._collector
        report = self._collector.snapshot()
        self._describe(report)
        return report

    def row_text(self, place: RowAddress) -> tuple[str, bool]:
        """Read a row again. Return the text that was counted, and whether it has special tokens.

        Of a chosen and a rejected side, this is the longer one, which gave the row its length.
        """
        summary, wanted = place
        reader = RowReader(summary.file, header_test(self._options.fields))
        for batch in reader.batches(wanted):
            stop_if_cancelled()
            for number, value in batch:
                if number == wanted:
                    return self._measurer.counted_text(summary.shape, value)
        raise InputError(f"{summary.file.name} has changed, and has no row {wanted} now")

    def _shaped(self, file: Input, batches: Batches) -> tuple[RowShape, Iterator[list[Record]]]:
        """Find a file's shape from its first rows. The batches that were read come again."""
        seen: list[list[Record]] = []
        rows: list[Any] = []
        for batch in batches:
            seen += [batch] if batch else []
            rows += [value for _, value in batch if not isinstance(value, InputError)]
            if len(rows) >= _SAMPLE_ROWS or len(seen) >= _SAMPLE_BATCHES:
                break
        if not seen:
            raise InputError(f"{file.name} has no rows")
        if not rows:
            number, error = seen[0][0]
            raise InputError(f"{file.name}: no row could be read. Row {number}: {error}")
        options = self._options
        as_chat = options.as_chat or options.chat.template is not None
        try:
            shape = find_shape(rows[:_SAMPLE_ROWS], options.fields, as_chat)
        except InputError as error:
            raise InputError(f"{file.name}: {error.cause}", cure=error.cure) from error
        return shape, chain(_drained(deque(seen)), filter(None, batches))

    def _measure_file(self, file: Input, report: DatasetReport) -> Iterator[_MeasuredBatch]:
        reader = RowReader(file, header_test(self._options.fields))
        shape, batches = self._shaped(file, reader.batches())
        report.files.append(FileSummary(file, reader.syntax, shape, len(report.row_numbers)))

        def measure(placed: tuple[list[Record], int]) -> _MeasuredBatch:
            batch, end = placed
            measured = self._measurer.measure(shape, [value for _, value in batch])
            return [number for number, _ in batch], measured, end

        placed = ((batch, reader.bytes_read) for batch in batches)
        return map_in_threads(measure, placed, self._encoding.prepare_for_threads, _MOST_THREADS)

    def _describe(self, report: DatasetReport) -> None:
        """Add how the rows were counted, and what the user should know about that."""
        encoding, chats = self._encoding, self._measurer.conversations
        report.trust = chats.trust & encoding.trust
        report.method, report.mask = chats.method, chats.mask
        report.notes += chats.notes
        if encoding.trust.caveat:
            report.notes.append(f"The counts are estimates: {encoding.trust.caveat}.")
        shapes = {summary.shape.name for summary in report.files}
        has_pairs = bool(shapes & {ShapeName.COMPLETION, ShapeName.PREFERENCE})
        if has_pairs and report.method is None and encoding.template.sources:
            report.notes.append(
                "Each prompt and its reply were joined as plain text. "
                "With `tokui dataset --as-chat`, they go through the chat template."
            )
        if ShapeName.PREFERENCE in shapes:
            report.notes.append("A row's length is its longer side. The totals have both sides.")
        limit = encoding.info.token_limit
        if limit and (report.max_length or limit + 1) > limit and report.lengths.over(limit):
            over = report.lengths.over(limit)
            rows = "1 row is" if over == 1 else f"{over:,} rows are"
            report.notes.append(f"{rows} longer than the model's limit of {limit:,} tokens.")


def _drained(batches: deque[list[Record]]) -> Batches:
    while batches:
        yield batches.popleft()
