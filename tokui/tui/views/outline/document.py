"""The outline of the document: it follows typing, and parts can be left out as a trial."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rich.text import Text

from tokui.analysis.outline.tree import BY_POSITION, BY_TOKENS, Node, Outline, text_without, walk
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError
from tokui.render.reports.outline import total_line, trial_line
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import DebouncedJob, Work
from tokui.tui.state.workers import Job
from tokui.tui.views.outline.subject import Hint, Subject

_SHORT_TEXT = 50_000  # characters, below which the tree is made again after almost every key
_SHORT_PAUSE, _LONG_PAUSE = 0.05, 0.3  # seconds without typing, before it is made again


class OutlinedText(NamedTuple):
    """One version of the document, and its outline."""

    text: str
    outline: Outline
    encoding: Encoding

    def left_out(self, keys: frozenset[Hashable]) -> list[Node]:
        return [node for node in walk(self.outline.root) if node.key in keys]


class DocumentSubject(Subject):
    """The outline of the document that was open when this was made."""

    def __init__(self, host: Host, on_outline: Callable[[], None]) -> None:
        # Imported late: its parsers are slow to load, and a folder's tree does not need them.
        from tokui.analysis.outline.text import EditedText

        super().__init__(host, on_outline)
        self.document = document = self.workspace.document
        self._edited = EditedText(document.opened_text, document.name)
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
        return self._job.error

    def catch_up(self, encoding: Encoding) -> None:
        pause = _SHORT_PAUSE if self._is_short else _LONG_PAUSE
        self._job.want((self.document.version, encoding), lambda: self._work(encoding), pause)
        if self._job.pending or not (version := self._job.result):
            return
        if keys := self.left_out:
            self._trial.want((version.outline, keys), lambda: self._trial_work(version, keys))
        place = version.outline, self.document.cursor
        if place != self._followed and self.workspace.focus.pane == "editor":
            self.cursor.choose_position(self.document.cursor)
        self._followed = place

    def header(self, outline: Outline, width: int) -> Sequence[Text]:
        workspace, styles = self.workspace, self.workspace.styles
        plan, price = workspace.plan, workspace.encodings.active.price
        live = workspace.index.total if workspace.index else None
        tokens = live.tokens if live else outline.tokens
        trust = workspace.encoding.trust if live and workspace.encoding else outline.trust
        change = outline.root.change and outline.root.change + tokens - outline.tokens
        lines = [total_line([tokens], trust, styles, plan, price, change)]
        if self.left_out and self._trial.result is not None and not self._trial.error:
            lines.append(trial_line(self._trial.result, outline, styles, plan, price))
        return lines

    def activity(self) -> str:
        is_busy = self._job.pending or self._trial.pending
        return "updating…" if is_busy and not self._is_short else ""

    def hints(self) -> list[Hint]:
        if self.left_out:
            trial = [("outline_apply", "apply the trial"), ("outline_clear", "cancel it")]
            return [*trial, ("outline_leave_out", "leave out"), ("outline_go", "go")]
        moves = [("outline_go", "go"), ("move_right", "expand")]
        return [*moves, ("outline_leave_out", "leave out"), ("outline_sort", "sort")]

    def go(self) -> None:
        if row := self.cursor.row:
            self.document.move((row.node.cut or row.node.span)[0])
            self.workspace.focus_pane("editor")

    def sort(self) -> str:
        self._largest_first = not self._largest_first
        self._show()
        return BY_TOKENS if self._largest_first else BY_POSITION

    def moved(self) -> None:
        if self.is_current and (row := self.cursor.row):
            self.workspace.look_at(row.node.start)

    def leave_out(self) -> None:
        """Leave the chosen part out, or put it back."""
        if (row := self.cursor.row) is None:
            return
        if out := self.left_out.intersection(row.path):
            self.left_out -= out
        elif row.node.cut is None:
            raise InputError(f"{row.node.label} cannot be left out by itself")
        else:
            self.left_out |= {row.node.key}
        self.moved()

    def clear_trial(self) -> None:
        self.left_out = frozenset()

    def apply_trial(self) -> None:
        """Delete the parts that are left out, as one undo step."""
        label = self.host.keymap.label
        if not (self.left_out and (version := self._job.result)):
            raise InputError(
                "nothing is left out", cure=f"{label('outline_leave_out')} leaves a part out"
            )
        nodes = version.left_out(self.left_out)
        self.document.rewrite(text_without(version.text, nodes))
        self.clear_trial()
        self.host.notify_info(
            f"Deleted {counted(len(nodes), 'part')}. {label('undo')} undoes it.", 5
        )

    @property
    def _is_short(self) -> bool:
        return len(self.document.buffer) < _SHORT_TEXT

    def _work(self, encoding: Encoding) -> Work[OutlinedText]:
        pieces = self.document.buffer.snapshot(0, len(self.document.buffer))

        def work(job: Job) -> OutlinedText:
            text = "".join(pieces)
            return OutlinedText(text, self._edited.outline(text, encoding), encoding)

        return work

    def _trial_work(self, version: OutlinedText, keys: frozenset[Hashable]) -> Work[int]:
        def work(job: Job) -> int:
            shorter = text_without(version.text, version.left_out(keys))
            return self._edited.count(shorter)

        return work

    def _take(self, version: OutlinedText) -> None:
        self.outline = version.outline
        if self.left_out:
            self.left_out = frozenset(node.key for node in version.left_out(self.left_out))
        self._show()
        self._on_outline()

    def _show(self) -> None:
        if self.outline:
            self.cursor.show(self.outline.root, self.room, largest_first=self._largest_first)
