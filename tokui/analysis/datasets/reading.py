"""Reads a dataset from start to end, and reads one row back."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tokui.analysis.datasets.collecting import RowCollector
from tokui.analysis.datasets.measuring import Measured, RowMeasurer, RowText
from tokui.analysis.datasets.report import DatasetReport, RowAddress
from tokui.chat.formats.training_rows import ShapeName
from tokui.chat.report import INCOMPLETE, ChatOptions
from tokui.chat.request import Request
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.datasets import DatasetFile
from tokui.inputs.input import Input
from tokui.inputs.records import Record
from tokui.progress import Progress, stop_if_cancelled
from tokui.settings import Settings
from tokui.threads import map_in_threads

_MOST_THREADS = 6  # more would only wait for the Python code between calls to the tokenizer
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
    lists_rows: bool = False  # keep the figures and the first words of each row
    keep: Path | None = None  # write the good rows there; this needs `lists_rows`


class _LateColumnError(Exception):
    """A late row has a system prompt or tools, so the rows before it are conversations too."""


class Dataset:
    """Files of training rows, with the encoding and the options to read them."""

    def __init__(
        self,
        files: Sequence[Input],
        encoding: Encoding,
        settings: Settings,
        options: DatasetOptions,
        encoding_for: Callable[[Request], Encoding] | None = None,
    ) -> None:
        """With `encoding_for`, the first row's own model chooses the encoding, as in `chat`."""
        self._inputs, self._encoding, self._encoding_for = files, encoding, encoding_for
        self._settings, self._options = settings, options
        self._collector: RowCollector | None = None

    def analyse(self, progress: Progress | None = None) -> DatasetReport:
        """Count every row. A bad row is recorded, and a file that cannot be read raises."""
        options = self._options
        as_chat = options.as_chat or options.chat.template is not None
        for file in self._inputs:
            with file.stored():  # a missing file is reported before any other is read
                pass
        files = [DatasetFile(file, file.kind, options.fields, as_chat) for file in self._inputs]
        if options.keep:
            _check_target(files, options.keep)
        if self._encoding_for and (first := files[0].first_request()):
            self._encoding = self._encoding_for(first)
        report = None
        while report is None:
            with suppress(_LateColumnError):
                report = self._read(files, progress)
        if not report.rows:
            why = f"{report.row_name(0)}: {report.errors.details[0]}"
            raise InputError(f"no row could be counted. The first is {why}")
        self._describe(report)
        if options.keep:
            _keep(report, options.keep)
        return report

    def so_far(self) -> DatasetReport:
        """A report of the rows that were read until now. Call this from `analyse`'s progress."""
        assert self._collector
        report = self._collector.snapshot()
        self._describe(report)
        return report

    def row_text(self, place: RowAddress) -> RowText:
        """Read a row again, and return the text that was counted."""
        source, wanted = place
        for batch in source.batches(source.reader(), wanted):
            stop_if_cancelled()
            for number, value in batch:
                if number == wanted:
                    return self._measurer.text(source, value)
        raise InputError(f"{source.file.name} has changed, and has no row {wanted} now")

    def _read(self, files: list[DatasetFile], progress: Progress | None) -> DatasetReport:
        options = self._options
        chat = replace(options.chat, generation_prompt=False)
        self._measurer = RowMeasurer(
            self._encoding, self._settings, chat, options.max_length, self._encoding_for
        )
        report = DatasetReport(self._encoding.name, options.max_length)
        self._collector = RowCollector(report, options.longest, options.lists_rows)
        sizes = [source.file.size for source in files]
        total = None if None in sizes else sum(filter(None, sizes))
        # A pipe keeps what it gives only if it may have to be read again.
        is_once = not (options.keep or any(f.has_pairs and not f.as_chat for f in files))
        with closing(self._collector) as collector:
            for index, source in enumerate(files):
                before = sum(filter(None, sizes[:index]))
                report.files.append(source)
                report.starts.append(len(report.row_numbers))
                for row_numbers, measured, end in self._measure_file(source, is_once):
                    collector.add(row_numbers, measured)
                    if progress:
                        what = f"{source.file.name}: {len(report.row_numbers):,} rows"
                        progress(what, before + end, total)
            collector.finish()
        return report

    def _measure_file(self, source: DatasetFile, is_once: bool) -> Iterator[_MeasuredBatch]:
        reader, measurer = source.reader(), self._measurer

        def batches() -> Iterator[tuple[list[Record], int]]:
            for batch in filter(None, source.batches(reader, last_time=is_once)):
                if not source.as_chat and source.needs_chat(value for _, value in batch):
                    source.as_chat = True
                    raise _LateColumnError
                yield batch, reader.bytes_read

        def measure(placed: tuple[list[Record], int]) -> _MeasuredBatch:
            batch, end = placed
            measured = measurer.measure(source, [value for _, value in batch])
            return [number for number, _ in batch], measured, end

        return map_in_threads(measure, batches(), self._encoding.prepare_for_threads, _MOST_THREADS)

    def _describe(self, report: DatasetReport) -> None:
        """Add how the rows were counted, and what the user should know about that."""
        encoding, chats = self._encoding, self._measurer
        report.trust = chats.trust & encoding.trust
        report.method, report.mask = chats.method, chats.mask
        report.notes += chats.notes
        report.uncounted = [*chats.uncounted]
        if caveats := [why for why in report.trust.caveats if why not in INCOMPLETE.caveats]:
            report.notes.append(f"The counts are estimates: {'; '.join(caveats)}.")
        shapes = {source.shape.name for source in report.files}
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


def _check_target(files: Sequence[DatasetFile], target: Path) -> None:
    source, *others = files
    if others:
        raise InputError("--keep takes the rows of one file", cure="run it for each file")
    if not source.has_own_rows:
        raise InputError(f"{source.file.name} has no rows of its own that --keep could copy")
    if not os.path.isdir(target.parent) or os.path.isdir(target):  # noqa: PTH112 (it never raises)
        raise InputError(f"cannot write {target}", cure="name a file in a folder that exists")
    if source.file.is_at(target):
        raise InputError(f"{target} is the input", cure="give --keep the name of a new file")


def _keep(report: DatasetReport, target: Path) -> None:
    from tokui.inputs.copying import copy_rows

    good = bytearray(report.row_numbers[len(report.row_numbers) - 1] + 1)  # by the row's number
    for index in filter(report.is_good, range(len(report.row_numbers))):
        good[report.row_numbers[index]] = True
    copy_rows(report.files[0], target, lambda number: number < len(good) and bool(good[number]))
    report.kept = sum(good)
