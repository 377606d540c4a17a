"""A log file that may still grow, and the outline of the context at any of its calls."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from tokui.analysis.logs.causes import Explanation
from tokui.analysis.logs.context import ContextContents, by_source, contents_of, shared_out
from tokui.analysis.logs.misses import CHARACTERS_PER_TOKEN, MissFinder
from tokui.analysis.logs.report import LogReport, PricedCall, report_of
from tokui.analysis.logs.tree import (
    BY_SOURCE,
    BY_TOOL,
    SCALED,
    context_rows,
    difference_row,
    dropped_row,
)
from tokui.analysis.outline.request_tree import request_rows
from tokui.analysis.outline.source import Arrangement, SourceOptions
from tokui.analysis.outline.tree import BY_TOKENS, SYNTAX, Node, Outline, in_order, walk
from tokui.analysis.requests import RequestMeter, own_encodings
from tokui.chat.report import ChatReport, Part, message_part, tool_part
from tokui.chat.request import Request
from tokui.count import EXACT, Count, estimate, lowest
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError
from tokui.inputs.input import Input
from tokui.inputs.logs.calls import COMPACTED, LACKING, is_whole
from tokui.inputs.logs.reader import Log
from tokui.progress import Progress

_STILL_READING = estimate("the log is still being read")


class ShownCall(NamedTuple):
    """What the rows above a log's tree show. Drawing them does not read the log."""

    report: LogReport
    call: PricedCall
    counted: Count | None = None  # tokui's own count of the call's request
    explanation: Explanation | None = None  # of its miss
    to_compare: tuple[tuple[int, Any], ...] = ()  # two calls, each with its number and its JSON


class FollowedLog:
    """Reads only what was added since the last time, unless the file was replaced."""

    def __init__(self, opened: Input, options: SourceOptions) -> None:
        self.log, self._options = Log(opened), options
        self._report: LogReport | None = None
        self._format: object = None
        self._is_reading = False
        own = own_encodings(options.encoding, options.settings, options.encoding_was_chosen, {})
        self._meter = RequestMeter(own, options.settings)

    def read(self, progress: Progress) -> None:
        """Read the new lines. An outline that is made meanwhile has guesses for its sizes."""
        options, self._is_reading = self._options, True
        try:
            self.log.read(progress)
            if self._report and self._format is self.log.format:
                finder = self._report.finder
            else:
                finder = MissFinder(self.log, lambda request: self._meter.report(request).tokens)
            model = options.encoding.model if options.encoding_was_chosen else None
            self._report = report_of(self.log, finder, options.settings, model and model.name)
            self._format = self.log.format
            progress("counting", 0, None)
        finally:
            self._is_reading = False

    def outline(self, arrangement: Arrangement) -> Outline:
        """The context at the chosen call. By default, that is the main conversation's last."""
        report, name, encoding = self._report, self.log.input.name, self._options.encoding.name
        if not (report and report.calls and self._format is self.log.format):
            notes, errors = (report.notes, report.errors) if report else ([], [])
            return Outline("log", Node(name, 0), encoding, EXACT, "", notes, errors)

        call, notes = _chosen_call(report, arrangement.call), [*report.advice, *report.notes]
        try:
            request = self.log.request(call.logged)
        except InputError as error:
            request = Request(())
            notes.append(f"The tree leaves out the request of call {call.number}: {error}.")
        counted = None
        if request.messages or request.tools:
            counted = None if self._is_reading else self._meter.report(request)
        rows = self._rows(report, call, request, counted, arrangement.grouping or BY_TOOL, notes)
        root = Node(name, sum(row.tokens for row in rows), rows, "log")
        trusts = [row.trust for row in rows if row.kind != SYNTAX]
        return Outline(
            "log",
            in_order(root, arrangement.order or BY_TOKENS),
            counted.encoding if counted else encoding,
            lowest([*trusts, report.trust]),
            detail=f"call {call.number:,} of {len(report.calls):,}",
            notes=notes,
            errors=report.errors,
            report=self._shown(report, call, counted),
            calls=len(report.calls),
            call=call.number - 1,
            misses=[index for index, each in enumerate(report.calls) if each.miss],
        )

    def _rows(
        self,
        report: LogReport,
        call: PricedCall,
        request: Request,
        counted: ChatReport | None,
        grouping: str,
        notes: list[str],
    ) -> list[Node]:
        contents = contents_of(counted.parts if counted else _guessed_parts(request))
        trust = counted.parts_trust if counted else _STILL_READING
        dropped = []
        if counted:
            encoding = self._meter.encoding_for(request)
            _add_request_nodes(contents, counted, encoding)
            notes += counted.warnings
            if left_out := [what for what in counted.uncounted if LACKING not in what]:
                notes.append(f"tokui's count leaves out {'; '.join(left_out)}.")
            if call.logged.rewrite == COMPACTED and call.logged.previous:
                with suppress(TokuiError):
                    before = self._meter.report(self.log.request(call.logged.previous))
                    dropped.append(dropped_row(contents_of(before.parts), contents, trust))
            if grouping == BY_SOURCE:
                sources, count = self.log.sources(call.logged), encoding.count
                contents.items = [*by_source(contents.items, sources, count)]
        sizes, has_all = [item.tokens for item in contents.items], is_whole(request)
        rest = call.context - sum(sizes) if call.context else 0
        if rest < 0 and not has_all:  # an agent removed old results, and did not log that
            notes.append(f"The sizes are scaled down: the log has ~{sum(sizes):,} tokens.")
            for item, tokens in zip(contents.items, shared_out(call.context, sizes), strict=True):
                item.tokens = tokens
            rest, trust = 0, SCALED
        rows = context_rows(contents, grouping, trust, self._called_tools(report))
        return rows + [difference_row(rest, is_whole=has_all)] * bool(rest) + dropped

    def _called_tools(self, report: LogReport) -> Collection[object] | None:
        """The tools that any call used. A log of requests shows that only in later requests."""
        if self.log.format.is_agent:
            return self.log.format.called_tools
        prompts = (report.finder.prompt(call.logged) for call in report.calls if report.is_small)
        messages = [each for prompt in prompts if prompt for each in prompt.request.messages]
        if not any(message.role == "assistant" for message in messages):
            return None
        return {call.name for message in messages for call in message.calls}

    def _shown(self, report: LogReport, call: PricedCall, counted: ChatReport | None) -> ShownCall:
        shown = ShownCall(
            report, call, counted.count if counted else None, call.miss and report.explain(call)
        )
        before = (
            c for c in report.calls[: call.number - 1][::-1] if c.side_chain == call.side_chain
        )
        against = call.miss and call.miss.against
        if earlier := report.calls[against - 1] if against else next(before, None):
            with suppress(InputError):
                bodies = tuple(
                    (each.number, self.log.body(each.logged)) for each in (earlier, call)
                )
                return shown._replace(to_compare=bodies)
        return shown


def _chosen_call(report: LogReport, wanted: int | None) -> PricedCall:
    calls = report.calls
    if wanted is not None:
        return calls[max(min(wanted, len(calls) - 1), 0)]
    return next((call for call in reversed(calls) if not call.side_chain), calls[-1])


def _guessed_parts(request: Request) -> list[Part]:
    def guess(*texts: str) -> int:
        return sum(map(len, texts)) // CHARACTERS_PER_TOKEN + 1

    tools = [tool_part(tool, guess(tool.description, tool.schema)) for tool in request.tools]
    return tools + [message_part(each, guess(*each.pieces)) for each in request.messages]


def _add_request_nodes(contents: ContextContents, counted: ChatReport, encoding: Encoding) -> None:
    """Give each tool and system prompt the row that it has in the outline of a request."""
    items = {id(item.part): item for item in contents.items if item.part}
    parts = tuple(part for part in counted.parts if id(part) in items or part is counted.parts[-1])
    for node in walk(
        Node("", 0, request_rows(replace(counted, parts=parts, breakpoints=()), encoding))
    ):
        if id(node.target) in items:
            items[id(node.target)].node = node
