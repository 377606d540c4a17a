"""A log file that may still grow, and the outline of the context at any of its calls."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from tokui.analysis.logs.context import ContextContents, contents_of
from tokui.analysis.logs.report import LogReport, PricedCall, report_of
from tokui.analysis.logs.sizes import CountersByModel
from tokui.analysis.logs.tree import BY_TOOL, NOT_IN_THE_LOG, SCALED, context_rows
from tokui.analysis.outline.source import Arrangement, SourceOptions
from tokui.analysis.outline.tree import BY_TOKENS, Node, Outline, in_order
from tokui.chat.formats.registry import read_value
from tokui.count import EXACT, estimate
from tokui.errors import InputError
from tokui.inputs.input import Input
from tokui.inputs.logs.reader import LogReader, json_lines_of, line_at
from tokui.progress import Progress, stop_if_cancelled

_CHECKED_BYTES = 4096  # at the end of what was read, to notice that the file was replaced


class FollowedLog:
    """Reads only what was added since the last time, unless the file was replaced."""

    def __init__(self, log: Input, options: SourceOptions) -> None:
        self._log, self._options = log, options
        self._reader = LogReader(log.name)
        self._last_bytes = b""
        self._report: LogReport | None = None
        self._counters = CountersByModel(options)
        self._is_reading = False

    def read(self, progress: Progress) -> None:
        """Read the new lines, and count the last call's context.

        Counting can take seconds. An outline that is made meanwhile has guesses for its sizes.
        """
        self._is_reading = True
        try:
            report = self._report = self._read_calls(progress)
            if report.calls:
                call = _chosen_call(report, None)
                items = self._contents(report, call, []).items
                progress("counting", 0, len(items))
                counter = self._counters.load(call.model)
                for done, item in enumerate(items):
                    progress("counting", done, len(items))
                    counter.count(item)
        finally:
            self._is_reading = False

    def outline(self, arrangement: Arrangement) -> Outline:
        """The context at the chosen call. By default, that is the main conversation's last."""
        report, name = self._report, self._log.name
        if not (report and report.calls):
            notes, errors = (report.notes, report.errors) if report else ((), ())
            return Outline(
                "log", Node(name, 0), self._options.encoding.name, EXACT, "", notes, errors
            )

        call, notes = _chosen_call(report, arrangement.call), report.notes
        contents, recorded = self._contents(report, call, notes), int(call.usage.input)
        if self._is_reading:
            counter = self._counters.loaded(call.model)
            sizes, trust = (
                list(map(counter.count_or_guess, contents.items)),
                estimate("the log is still being read"),
            )
        else:
            counter = self._counters.load(call.model)
            sizes = list(map(counter.count, contents.items))
            trust = counter.trust & (EXACT if sum(sizes) <= recorded else SCALED)
            notes += _size_notes(contents, sum(sizes), recorded)
            if counter.is_stand_in:
                whose = call.model or "the model"
                notes.append(f"The sizes are estimates: there is no tokenizer for {whose}.")
        rows = context_rows(contents, sizes, recorded, arrangement.grouping or BY_TOOL, trust=trust)
        return Outline(
            "log",
            in_order(Node(name, recorded, rows, "log"), arrangement.order or BY_TOKENS),
            counter.encoding.name,
            trust & report.trust,
            detail="1 call" if len(report.calls) == 1 else f"{len(report.calls):,} calls",
            notes=notes,
            errors=report.errors,
            report=report,
            calls=len(report.calls),
            call=call.number - 1,
            misses=[index for index, each in enumerate(report.calls) if each.miss],
        )

    def _read_calls(self, progress: Progress) -> LogReport:
        with json_lines_of(self._log) as stream:
            size = stream.seek(0, os.SEEK_END)
            if self._bytes_before(stream) != self._last_bytes:
                self._reader, self._report = LogReader(self._log.name), None
            stream.seek(self._reader.offset)
            try:
                format = self._reader.read(stream, progress, size)
            finally:
                self._last_bytes = self._bytes_before(stream)
        options = self._options
        model = (
            options.encoding.model.name
            if options.encoding_was_chosen and options.encoding.model
            else None
        )
        return report_of(self._reader, format, options.settings, model)

    def _bytes_before(self, stream: BinaryIO) -> bytes:
        start = stream.seek(max(self._reader.offset - _CHECKED_BYTES, 0))
        return stream.read(self._reader.offset - start)

    def _contents(self, report: LogReport, call: PricedCall, notes: list[str]) -> ContextContents:
        """Read the lines of a call's history again. A note names those that cannot be read."""
        requests, problems = [], []
        with json_lines_of(self._log) as stream:
            for place in call.history.all_lines() if call.history else ():
                stop_if_cancelled()
                try:
                    requests.append(read_value(report.format.as_request(line_at(stream, place))))
                except InputError as error:
                    problems.append(f"line {place.number:,} ({error})")
        if problems:
            more = f", and {len(problems) - 1:,} more" if len(problems) > 1 else ""
            notes.append(f"The tree leaves out {problems[0]}{more}.")
        return contents_of(requests)


def _chosen_call(report: LogReport, wanted: int | None) -> PricedCall:
    calls = report.calls
    if wanted is not None:
        return calls[max(min(wanted, len(calls) - 1), 0)]
    return next((call for call in reversed(calls) if not call.side_chain), calls[-1])


def _size_notes(contents: ContextContents, logged: int, recorded: int) -> Iterator[str]:
    if logged > recorded:
        yield f"The sizes are scaled down: the log has ~{logged:,} tokens, more than were sent."
    if contents.uncounted:
        kinds = ", ".join(f"{kind} ×{count:,}" for kind, count in contents.uncounted.items())
        where = f"“{NOT_IN_THE_LOG}” includes" if logged < recorded else "The sizes leave out"
        yield f"{where} {kinds}."
