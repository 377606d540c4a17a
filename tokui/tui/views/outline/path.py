"""The outline of a folder, a log or a dataset, which fills in while it is read."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from rich.text import Text

from tokui.analysis.logs.source import LogSource
from tokui.analysis.outline.source import Arrangement, OutlineSource, SourceOptions
from tokui.analysis.outline.tree import Excerpt, Node, Outline
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError
from tokui.inputs.input import Input, Kind
from tokui.render.reports.outline import header_rows
from tokui.text.standins import visible
from tokui.tui.host import Host
from tokui.tui.state.browser import Browsed
from tokui.tui.state.debounced_job import DebouncedJob, Work
from tokui.tui.state.workers import Job
from tokui.tui.state.workspace import Snapshot
from tokui.tui.views.outline.subject import Hint, Subject

_REPORT_EVERY = 0.3  # seconds; drawing takes time from the reading
_FILL_IN_COST = 30  # reading gets this many times the time that filling in takes
_TIME_TO_DRAW = 0.04  # seconds
_GROUP_TEXTS = 20  # the most rows of a group that the pane shows
_CHECK_EVERY = 1.0  # seconds between two looks at a file that may grow


class PathSubject(Subject):
    """Reads a source in the background, and again when the file grows or the user comes back."""

    def __init__(self, host: Host, on_outline: Callable[[], None], browsed: Browsed) -> None:
        super().__init__(host, on_outline)
        self.browsed = browsed
        self._job: DebouncedJob[Outline] = DebouncedJob(self.workspace.workers, self._take)
        self._source: OutlineSource | None = None
        self._opening: Job | None = None
        self._header: tuple[object, list[Text]] = None, []
        self._made_for: object = None
        self._arrangement = self._asked = Arrangement()
        self._read_count = 0
        self._needs_read = self._is_complete = self._is_check_due = False
        self._visits = self.workspace.browser.visits

    @property
    def name(self) -> str:
        return self.browsed.name

    @property
    def is_current(self) -> bool:
        return not self._job.pending or (self._needs_read and self.outline is not None)

    @property
    def error(self) -> TokuiError | None:
        return None if self._job.pending else self._job.error

    def catch_up(self, encoding: Encoding) -> None:
        workspace = self.workspace
        options = SourceOptions(
            encoding,
            workspace.settings,
            workspace.encoding_was_chosen,
            budget=workspace.plan.budget,
        )
        # Opening a text makes a new copy of the encoding, so the copies are told apart by value.
        made_for: object = encoding.name, encoding.model, encoding.special, encoding.bos_eos
        if self.browsed.source.follows and not workspace.encoding_was_chosen:
            made_for = None  # a log has its own model
        made_for = made_for, options.budget
        if made_for != self._made_for or self._source is None:
            self._source = self.browsed.source(self.browsed.input, options)
            self._made_for, self.outline, self._is_complete = made_for, None, False
            self._read_again()
        elif self._visits != workspace.browser.visits and self._source.opens_files:
            self._read_again()  # the user may have saved a file
        self._visits = workspace.browser.visits
        workspace.browser.set_encoding(self.outline.encoding if self.outline else "")
        if not self._needs_read:  # a new order must not cancel the reading
            self._asked = self._arrangement
        source = self._source
        self._job.want((self._read_count, self._asked), partial(self._work, source))
        if source.follows and not (self._is_check_due or self._job.pending):
            self._is_check_due = True
            workspace.workers.after(_CHECK_EVERY, partial(self._check, source))

    def header(self, outline: Outline, width: int) -> Sequence[Text]:
        workspace = self.workspace
        price = workspace.encodings.active.price
        if (state := (outline, workspace.styles, width, workspace.plan, price)) != self._header[0]:
            self._header = state, header_rows(*state)
        lines = [line.copy() for line in self._header[1]]
        if not (self._is_complete or outline.calls):  # a log's chart must stay in line
            lines = [Text.assemble(("So far: ", workspace.styles.warning), lines[0]), *lines[1:]]
        if workspace.document.origin.path and workspace.document.modified:
            unsaved = f"{workspace.document.name} is still open, with unsaved changes."
            lines.append(Text(visible(unsaved), workspace.styles.warning))
        return lines

    def activity(self) -> str:
        job = self._job.running
        if job is None or self._is_complete:
            return ""
        return "reading…" if job.share is None else f"reading… {job.share:.0%}"

    def hints(self) -> list[Hint]:
        source, outline = self.browsed.source, self.outline
        offered = {
            ("outline_diff", "diff"): outline and outline.call in outline.misses,
            ("back", "back"): self.workspace.browser.outer,
            ("outline_previous_call outline_next_call", "call"): outline and outline.calls > 1,
            ("outline_miss", "next miss"): outline and outline.misses,
            ("outline_go", "explore"): True,
            ("search", "search"): True,
            ("chat_labels", "labels"): outline and outline.kind == "dataset",
            ("outline_group", "group"): source.groupings,
            ("outline_sort", "sort"): True,
            ("outline_reload", "reload"): source.opens_files,
            ("outline_edit", "edit the file"): not (source.opens_files or source.follows),
        }
        return [hint for hint, applies in offered.items() if applies]

    def reader(self, node: Node) -> Callable[[], Excerpt | Path | None]:
        source = self._source

        def text_of(node: Node) -> Excerpt | Path | None:
            return node.excerpt() if node.excerpt else source.open(node) if source else None

        def read() -> Excerpt | Path | None:
            """A group that has no text of its own shows those of its first rows."""
            if node.excerpt or not node.children or self.browsed.source.opens_files:
                return text_of(node)
            rows = islice(_rows_with_text(node), _GROUP_TEXTS)
            texts = [each.text for each in map(text_of, rows) if isinstance(each, Excerpt)]
            return Excerpt(node.label, "\n\n".join(texts))

        return read

    def go(self, *, as_text: bool = False) -> None:
        row, source = self.cursor.row, self._source
        if row is None or source is None:
            return
        if row.node.children and not row.node.excerpt:
            self.cursor.go_in()
            return

        def show(target: Excerpt | Path | None) -> None:
            if target is None:
                raise InputError(f"{row.node.label}: there is no text to show")
            if self.workspace.is_browsing:
                counted_as, active = self.outline and self.outline.encoding, self.workspace.encoding
                if counted_as and (source.follows or not (active and active.name == counted_as)):
                    self.workspace.suggest_encoding(counted_as)  # Explore then agrees with the tree
                self.workspace.browser.open(target, "explore")

        if source.opens_files:
            path = source.open(row.node)
            file = Input(path, charset=source.input.charset) if isinstance(path, Path) else None
            if file and not as_text and file.kind is Kind.LOG:
                self.workspace.browser.start(Browsed(file, LogSource))
            else:
                show(path)
        else:  # finding a row in a large file takes a while
            if self._opening:
                self._opening.cancel()
            read = self.reader(row.node)
            self._opening = self.workspace.workers.start(lambda job: read(), show)

    def sort(self) -> str:
        order = _next(self.browsed.source.orders, self._arrangement.order)
        self._arrangement = replace(self._arrangement, order=order)
        return order

    def group(self) -> str:
        if not self.browsed.source.groupings:
            raise InputError(f"{self.name} can be grouped in only one way")
        grouping = _next(self.browsed.source.groupings, self._arrangement.grouping)
        self._arrangement = replace(self._arrangement, grouping=grouping)
        return grouping

    def step_call(self, step: int) -> None:
        outline, call = self._with_calls(), self._arrangement.call
        call = max((outline.call if call is None else call) + step, 0)
        self._arrangement = replace(self._arrangement, call=min(call, outline.calls - 1))

    def next_miss(self) -> None:
        outline = self._with_calls()
        if not outline.misses:
            raise InputError("no call in this log missed the cache")
        call = next((call for call in outline.misses if call > outline.call), outline.misses[0])
        self._arrangement = replace(self._arrangement, call=call)

    def diff(self) -> None:
        """Compare the call with the one whose cache it missed, or else with the one before."""
        outline = self._with_calls()
        if not outline.report.to_compare:
            raise InputError("the log has no earlier request to compare this call with")
        earlier, later = (
            Excerpt(f"call {number}", json.dumps(body, indent=2, ensure_ascii=False))
            for number, body in outline.report.to_compare
        )
        self.workspace.suggest_encoding(outline.encoding)
        self.workspace.set_snapshot(Snapshot(earlier.name, lambda: earlier.text))
        self.workspace.browser.open(later, "diff")

    def edit(self) -> None:
        """Open the chosen file of a folder, or a dataset's own file, in the editor."""
        if self.browsed.source.follows:
            cure = "to edit it anyway, start tokui with --as-text"
            raise InputError("a log is opened only for reading", cure=cure)
        if self.browsed.source.opens_files:
            self.go(as_text=True)
        elif self.browsed.input.path:
            self.workspace.browser.open(self.browsed.input.path, "explore")

    def reload(self) -> None:
        """Read everything again, and go back to the source's own choice of call."""
        self._source, self._arrangement = None, replace(self._arrangement, call=None)

    def _with_calls(self) -> Outline:
        if not (self.outline and self.outline.calls):
            raise InputError(f"{self.name} has no calls: this key is for an agent's log")
        return self.outline

    def _read_again(self) -> None:
        self._needs_read = True
        self._read_count += 1

    def _check(self, source: OutlineSource) -> None:
        self._is_check_due = False
        if source is self._source and not self._job.pending and source.has_changed():
            self._read_again()

    def _work(self, source: OutlineSource) -> Work[Outline]:
        needs_read, fills_in = self._needs_read, source.fills_in and not self._is_complete
        post = self.workspace.workers.post

        def work(job: Job) -> Outline:
            report_due = fill_due = 0.0

            def progress(stage: str, done: int, total: int | None) -> None:
                nonlocal report_due, fill_due
                if (now := time.monotonic()) < report_due:
                    return
                report_due = now + _REPORT_EVERY
                job.report("reading", done, total)
                if fills_in and now >= fill_due:
                    outline = source.outline(self._arrangement)
                    if not outline.root.children:
                        report_due = now  # the first rows are shown as soon as there are any
                        return
                    is_first = not fill_due
                    fill_due = now + _FILL_IN_COST * (time.monotonic() - now)
                    post(partial(self._fill_in, source, outline))
                    if is_first:  # loading the rest of a vocabulary would hold up their drawing
                        time.sleep(_TIME_TO_DRAW)

            if needs_read:
                source.read(progress)
            return source.outline(self._arrangement)

        return work

    def _fill_in(self, source: OutlineSource, outline: Outline) -> None:
        if source is self._source and not self._is_complete:
            self.outline = outline
            self.cursor.show(outline.root, None)
            self._on_outline()

    def _take(self, outline: Outline) -> None:
        self.outline, self._needs_read, self._is_complete = outline, False, True
        self.cursor.show(outline.root, self.room)
        self._on_outline()


def _rows_with_text(group: Node) -> Iterator[Node]:
    for row in group.children:
        yield from _rows_with_text(row) if row.children and not row.excerpt else [row]


def _next(choices: Sequence[str], current: str | None) -> str:
    return choices[(choices.index(current or choices[0]) + 1) % len(choices)]
