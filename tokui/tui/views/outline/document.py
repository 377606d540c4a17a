"""The outline of the document: it follows typing, and parts can be left out as a trial."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rich.text import Text

from tokui.analysis.datasets.labels import label_request
from tokui.analysis.outline.prompts import require_valid
from tokui.analysis.outline.rows import TreeRow
from tokui.analysis.outline.text import EditedText
from tokui.analysis.outline.tree import (
    BY_POSITION,
    BY_TOKENS,
    PROMPTS,
    Excerpt,
    Node,
    Outline,
    text_without,
    walk,
)
from tokui.analysis.requests import RequestMeter
from tokui.chat.as_json import SECOND_REPLY
from tokui.chat.report import ChatReport
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError
from tokui.inputs.embedded.variables import Values
from tokui.render.reports.chat import request as render
from tokui.render.reports.chat.request_list import distinct_remarks, outline_header
from tokui.render.reports.outline import total_line, trial_line
from tokui.text.json_positions import JsonError
from tokui.text.standins import visible
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import DebouncedJob, Work
from tokui.tui.state.workers import Job
from tokui.tui.views.outline.request import RequestKeys
from tokui.tui.views.outline.subject import Hint, Subject
from tokui.tui.widgets.base import working_key

_SHORT_TEXT = 50_000  # characters, below which the tree is made again after almost every key
_SHORT_PAUSE, _LONG_PAUSE = 0.05, 0.3  # seconds without typing, before it is made again


class OutlinedText(NamedTuple):
    """One version of the document, and its outline."""

    text: str
    outline: Outline
    encoding: Encoding
    meter: RequestMeter | None

    def left_out(self, keys: frozenset[Hashable]) -> list[Node]:
        return [node for node in walk(self.outline.root) if node.key in keys]


class DocumentSubject(Subject):
    """The outline of the document that was open when this was made."""

    def __init__(self, host: Host, on_outline: Callable[[], None], keys: RequestKeys) -> None:
        super().__init__(host, on_outline)
        self.document = document = self.workspace.document
        self.wraps_text = False  # plain text is counted as one user message
        self.seeks_request = False  # of several requests, the one at the cursor is to be chosen
        self.as_text = self.workspace.browser.as_text  # a request is counted as it is written
        self._keys, self._edited = keys, EditedText(document.opened_text, document.name)
        self._job: DebouncedJob[OutlinedText] = DebouncedJob(self.workspace.workers, self._take)
        self._trial: DebouncedJob[int] = DebouncedJob(self.workspace.workers)
        self._largest_first = True
        self._followed: object = None

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def is_current(self) -> bool:
        return not self._job.pending

    @property
    def error(self) -> TokuiError | None:
        return None if self._job.pending else self._job.error

    @property
    def version(self) -> OutlinedText | None:
        return self._job.result

    @property
    def is_short(self) -> bool:
        return len(self.document.buffer) < _SHORT_TEXT

    @property
    def report(self) -> ChatReport | None:
        """The request that the chosen row is in."""
        if not (self.outline and self.outline.report):
            return None
        reports, row = self.outline.report.reports, self.cursor.row
        report: ChatReport = reports[0]
        return (*row.ancestors, row.node)[0].target if row and len(reports) > 1 else report

    def catch_up(self, encoding: Encoding) -> None:
        # What the model reads is never taken for a request again.
        is_literal = self.as_text or self.workspace.browser.excerpt_in(self.document)
        wraps_text = self.wraps_text and len(self.document.buffer) > 0
        meter = None if is_literal else self._keys.meter(encoding, wraps_text=wraps_text)
        values = None if is_literal else self.workspace.browser.values
        pause = _SHORT_PAUSE if self.is_short else _LONG_PAUSE
        question = self.document.version, encoding, meter
        self._job.want(question, lambda: self._work(encoding, meter, values), pause)
        if self._job.pending or self._job.error or not (version := self.version):
            return
        if keys := self.left_out:
            self._trial.want((version.outline, keys), lambda: self._trial_work(version, keys))
        if self.seeks_request and (requests := version.outline.root.children):
            above = [node for node in requests if node.start <= self.document.cursor] or requests[
                :1
            ]
            if requests[0].kind == "request":
                self.cursor.reveal(0, TreeRow(above[-1], (), False))
        self.seeks_request = False
        place = version.outline, self.document.cursor
        if place != self._followed and self.workspace.focus.pane == "editor":
            self.cursor.choose_position(self.document.cursor)
        self._followed = place

    def header(self, outline: Outline, width: int) -> Sequence[Text]:
        workspace, styles = self.workspace, self.workspace.styles
        plan, price = workspace.plan, workspace.encodings.active.price
        if report := self.report:
            lines = outline_header(outline, styles, width)
            if (asked := self._keys.asked) and asked[0] is report:
                lines.append(render.headline(asked[1], styles))
            elif asked:
                lines[0].append(" · the API's count is out of date", styles.muted)
        else:
            live = workspace.index.total if workspace.index and outline.kind != PROMPTS else None
            tokens = live.tokens if live else outline.tokens
            trust = workspace.encoding.trust if live and workspace.encoding else outline.trust
            change = outline.root.change and outline.root.change + tokens - outline.tokens
            lines = [total_line([tokens], trust, styles, plan, price, change)]
        return lines

    def trial(self, outline: Outline) -> Text:
        workspace, trial = self.workspace, self._trial
        plan, price = workspace.plan, workspace.encodings.active.price
        if report := self.report:
            plan, price = replace(plan, reserve=report.reserve), report.price
        if self.left_out and trial.error:
            return Text(f"Trial: {visible(trial.error.cause)}", workspace.styles.error)
        if self.left_out and trial.result is not None:
            return trial_line(trial.result, outline, workspace.styles, plan, price)
        return Text()

    def warnings(self, outline: Outline) -> Sequence[str]:
        if not (report := self.report):
            return outline.errors
        key = working_key(self.host, "chat_generation_prompt")
        cure = f"Press {key}" if key else "Turn the generation prompt off"
        hint = f"{SECOND_REPLY} {cure} to count it as it stands."
        return [*outline.errors, *distinct_remarks([report], hint)]

    def details(self) -> Sequence[Text]:
        if not (report := self.report):
            return ()
        styles = self.workspace.styles
        facts = render.remarks(replace(report, warnings=(), uncounted=()), styles)
        return [render.headline(report, styles), *render.window_lines(report, styles), *facts]

    def activity(self) -> str:
        is_busy = self._job.pending or self._trial.pending
        return "updating…" if is_busy and not self.is_short else ""

    def hints(self) -> list[Hint]:
        hints = [("outline_go", "explore"), ("outline_leave_out", "leave out")]
        if self.left_out:
            return [("outline_apply", "apply the trial"), ("outline_clear", "cancel it"), *hints]
        return [*hints, ("search", "search"), ("outline_edit", "edit"), ("outline_sort", "sort")]

    def reader(self, node: Node) -> Callable[[], Excerpt | None]:
        version, report = self.version, self.report
        opened = self.workspace.browser.excerpt_in(self.document)
        labels = opened.labels if opened and not self.document.version else None
        if version and version.meter and report:
            encoding, options = version.meter.encoding_for(report.request), version.meter.options
            labels = partial(
                lambda r: (label_request(r, encoding, options), encoding), report.request
            )

        def read() -> Excerpt:
            text = version.text[node.start : node.end] if version and not report else ""
            return replace(
                node.excerpt() if node.excerpt else Excerpt(node.label, text), labels=labels
            )

        return read

    def go(self) -> None:
        """Show the row's pieces, ids and bytes: in the text, or in what the model reads."""
        row, report, browser = self.cursor.row, self.report, self.workspace.browser
        if isinstance(self.error, JsonError):
            self.edit()
        elif row and report and not (report.request.is_plain_text or self.workspace.parked):
            excerpt = self.reader(row.node)()
            if not (excerpt and excerpt.text):
                raise InputError(f"{row.node.label}: there is no text to show")
            self.workspace.follow_model(report.request)
            browser.enter(excerpt)
        elif row and row.node.excerpt and not (report or self.workspace.parked):
            browser.enter(row.node.excerpt())  # a string in source code
        elif row:
            self.edit()
            browser.enter(None)

    def edit(self) -> None:
        if isinstance(error := self.error, JsonError):
            self.document.move(error.position)
        elif row := self.cursor.row:
            self.document.move((row.node.cut or row.node.span)[0])
        self.workspace.focus_pane("editor")

    def search(self, query: str) -> bool:
        """A word that is in no row's name is looked for in the text."""
        if super().search(query):
            return True
        position = self.version.text.lower().find(query.lower()) if self.version else -1
        if position >= 0:
            self.cursor.choose_position(position, opens=True)
        return position >= 0

    def sort(self) -> str:
        self._largest_first = not self._largest_first
        self._show()
        return BY_TOKENS if self._largest_first else BY_POSITION

    def moved(self) -> None:
        if self.is_current and (row := self.cursor.row):
            self.workspace.look_at(row.node.start)

    def leave_out(self) -> None:
        """Leave the chosen part out, or put it back. A group stands for all of its rows."""
        if (row := self.cursor.row) is None:
            return
        nodes = row.node.children if row.node.kind == "group" else [row.node]
        keys = {node.key for node in nodes if node.cut}
        if out := self.left_out.intersection(row.path) or (keys <= self.left_out and keys):
            self.left_out -= out
        elif not keys:
            raise InputError(f"{row.node.label} cannot be left out by itself")
        else:
            self._text_without(self.left_out | keys)
            self.left_out |= keys
        self.moved()

    def clear_trial(self) -> None:
        self.left_out = frozenset()

    def apply_trial(self) -> None:
        """Delete the parts that are left out, as one undo step."""
        label = self.host.keymap.label
        if not (self.left_out and (version := self.version)):
            raise InputError(
                "nothing is left out", cure=f"{label('outline_leave_out')} leaves a part out"
            )
        nodes = version.left_out(self.left_out)
        self.document.rewrite(self._text_without(self.left_out))
        self.clear_trial()
        self.host.notify_info(
            f"Deleted {counted(len(nodes), 'part')}. {label('undo')} undoes it.", 5
        )

    def _text_without(self, keys: frozenset[Hashable]) -> str:
        """Raises `InputError` if source code would no longer be valid."""
        version = self.version
        assert version
        text = text_without(version.text, version.left_out(keys))
        if version.outline.kind == PROMPTS:
            require_valid(text, self.name)
        return text

    def _work(
        self, encoding: Encoding, meter: RequestMeter | None, values: Values | None
    ) -> Work[OutlinedText]:
        whole = self.workspace.text_later()

        def work(job: Job) -> OutlinedText:
            text = whole()
            outline = self._edited.outline(text, encoding, meter, values)
            return OutlinedText(text, outline, encoding, meter)

        return work

    def _trial_work(self, version: OutlinedText, keys: frozenset[Hashable]) -> Work[int]:
        return lambda job: self._edited.count(text_without(version.text, version.left_out(keys)))

    def _take(self, version: OutlinedText) -> None:
        self.outline = outline = version.outline
        if self.left_out:
            self.left_out = frozenset(node.key for node in version.left_out(self.left_out))
        self._show()
        self._on_outline()
        if outline.report and len(outline.report.reports) == 1:
            self.workspace.follow_model(outline.report.reports[0].request)

    def _show(self) -> None:
        if self.outline:
            self.cursor.show(self.outline.root, self.room, largest_first=self._largest_first)
