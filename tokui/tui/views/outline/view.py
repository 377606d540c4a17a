"""The Outline view: one tree and one set of keys, whatever the tree is of."""

from collections import deque
from collections.abc import Callable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events

from tokui.analysis.outline.tree import FOLDER, Outline
from tokui.errors import InputError
from tokui.render.panes.wrapping import Row
from tokui.render.reports.outline import TreeLayout
from tokui.text.standins import visible
from tokui.tui.dialogs.basic import InfoDialog
from tokui.tui.host import Host
from tokui.tui.views.base import ScrollingView
from tokui.tui.views.outline.document import DocumentSubject
from tokui.tui.views.outline.path import PathSubject
from tokui.tui.views.outline.subject import Subject
from tokui.tui.widgets.base import row

_FAR = 1 << 30


class OutlineView(ScrollingView):
    """Draws the tree of the document, or of the folder, log or dataset that is browsed."""

    TITLE = "Outline"
    HELP = (
        "Where the tokens go. Each row shows a part's tokens and its share of the total, and the "
        "rows under it add up to it. The arrow keys open and close a row. In a text, the last "
        "column is the change since you opened it. Leave parts out as a trial to see the new "
        "total and price; the text changes only when you apply the trial. Start the app with a "
        "folder, an agent's log or a dataset to see its tree here."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._document: DocumentSubject | None = None
        self._path: PathSubject | None = None
        self._waiting: deque[Callable[[], object]] = deque()  # keys pressed before the tree came
        self._in_sight: object = None  # the chosen row, when it was last scrolled to
        self._first_y = 0
        self._lines: tuple[object, list[Row]] = None, []

    @property
    def subject(self) -> Subject:
        document, browser = self.workspace.document, self.workspace.browser
        if browser.browsed and browser.hides(document):
            if self._path is None or self._path.browsed is not browser.browsed:
                self._path = PathSubject(self.host, self._run_waiting, browser.browsed)
            return self._path
        if self._document is None or self._document.document is not document:
            self._document = DocumentSubject(self.host, self._run_waiting)
        return self._document

    @property
    def is_busy(self) -> bool:
        return bool(self.workspace.encoding) and not self.subject.is_current

    def catch_up(self) -> None:
        if encoding := self.workspace.encoding:
            self.subject.catch_up(encoding)
        if self.subject.error or not self.focused_now:
            self._waiting.clear()

    def paint(self, width: int, height: int) -> Sequence[Row]:
        subject, slot = self.subject, self.workspace.encodings.active
        outline = subject.outline
        subject.room = height - (self._first_y or 2)
        about = subject.name, subject.activity(), self._about(outline) if outline else ""
        self.caption(" · ".join(filter(None, about)), self._hints(subject, width))
        if slot.index is None:
            return self.message(slot.error or f"Loading {slot.name}…", width)
        if subject.error or outline is None:
            waiting = subject.activity().capitalize() or "Working…"
            return self.trouble(subject.error, width) or self.message(waiting, width)
        head = self._head(subject, outline, width)[: max(height - 3, 1)]
        if not len(subject.cursor.rows):
            return [*head, *self.message(_why_empty(subject, outline), width)]
        return self._tree(subject, outline, head, width, height)

    def move_cursor(self, way: str, select: bool) -> bool:
        def move() -> None:
            subject, page = self.subject, max(self.subject.room - 1, 1)
            steps = {"down": 1, "page_down": page, "end": _FAR, "line_end": _FAR}
            steps |= {"up": -1, "page_up": -page, "start": -_FAR, "line_start": -_FAR}
            if way == "right":
                subject.cursor.go_in()
            elif way == "left":
                subject.cursor.go_out()
            else:
                subject.cursor.choose(subject.cursor.chosen + steps.get(way, 0))
            self._in_sight = None
            subject.moved()

        self._when_current(move)
        return True

    def on_click(self, event: events.Click) -> None:
        """A click chooses a row, and a click on the chosen row opens or closes it."""
        event.prevent_default()  # the base class would choose a row of its own
        at, cursor = event.get_content_offset(self), self.subject.cursor
        if (
            at is not None
            and at.y >= self._first_y
            and (number := self.top + at.y - self._first_y) < len(cursor.rows)
        ):
            was_chosen = number == cursor.chosen
            cursor.choose(number)
            if was_chosen:
                cursor.toggle()
            self.subject.moved()
        self.workspace.changed()

    def action_outline_go(self) -> None:
        self._when_current(self.subject.go)

    def action_outline_leave_out(self) -> None:
        self._when_current(self._of_document().leave_out)

    def action_outline_apply(self) -> None:
        self._when_current(self._of_document().apply_trial)

    def action_outline_clear(self) -> None:
        self._when_current(self._of_document().clear_trial)

    def action_outline_sort(self) -> None:
        self._when_current(lambda: self._rearranged(f"Sorted by {self.subject.sort()}."))

    def action_outline_group(self) -> None:
        subject = self._of_path()
        self._when_current(lambda: self._rearranged(f"Grouped by {subject.group()}."))

    def action_outline_step(self, step: int) -> None:
        self._of_path().step_call(step)

    def action_outline_miss(self) -> None:
        self._when_current(self._of_path().next_miss)

    def action_outline_edit(self) -> None:
        self._of_path().edit()

    def action_outline_reload(self) -> None:
        self._of_path().reload()

    def action_outline_notes(self) -> None:
        outline = self.subject.outline
        if not (outline and (notes := [*outline.errors, *outline.notes])):
            raise InputError("nothing was skipped")
        self.host.show_dialog(InfoDialog("Notes", Text("\n".join(map(visible, notes)))))

    def _of_document(self) -> DocumentSubject:
        if not isinstance(subject := self.subject, DocumentSubject):
            raise InputError("parts can be left out only in a text", cure="open one first")
        return subject

    def _of_path(self) -> PathSubject:
        if not isinstance(subject := self.subject, PathSubject):
            raise InputError("this key is for a folder, a log or a dataset")
        return subject

    def _rearranged(self, message: str) -> None:
        self.subject.cursor.go_to_top()
        self.host.notify_info(message, 1.5)

    def _when_current(self, step: Callable[[], object]) -> None:
        """Run a key's step on a tree that is up to date, after the keys before it."""
        self._waiting.append(step)
        self._run_waiting()

    def _run_waiting(self) -> None:
        while self._waiting:
            self.catch_up()
            if not (self._waiting and self.subject.outline and self.subject.is_current):
                return
            self._waiting.popleft()()

    def _about(self, outline: Outline) -> str:
        """Words for the title. A log is counted with its own model, so that is named."""
        active = self.workspace.encoding
        is_other = self.workspace.is_browsing and active and active.name != outline.encoding
        how = f"{'counted' if outline.trust.exact else 'estimated'} with {outline.encoding}"
        return " · ".join(
            filter(None, [outline.detail, how if is_other or not outline.trust.exact else ""])
        )

    def _head(self, subject: Subject, outline: Outline, width: int) -> list[Row]:
        styles, lines = self.workspace.styles, list(subject.header(outline, width - 1))
        if notes := [*outline.errors, *outline.notes]:
            more = f"  {key} for details" if (key := self.key_hint("outline_notes")) else ""
            note = Text(visible(notes[0]), styles.warning if outline.errors else styles.muted)
            if len(notes) > 1 or note.cell_len > width:
                note.truncate(max(width - cell_len(more), 1), overflow="ellipsis")
                note.append(more, styles.accent)
            lines.append(note)
        if len(lines) == 1 or isinstance(subject, PathSubject):
            lines.append(Text())
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return [*map(row, lines)]

    def _tree(
        self, subject: Subject, outline: Outline, head: list[Row], width: int, height: int
    ) -> list[Row]:
        styles, rows, chosen = self.workspace.styles, subject.cursor.rows, subject.cursor.chosen
        self._first_y, room = len(head), max(height - len(head), 1)
        if (place := (subject, chosen, room)) != self._in_sight:
            self._in_sight = place
            self.top = min(max(subject.top, chosen - room + 1), chosen)
        self.top = top = subject.top = max(min(self.top, len(rows) - room), 0)
        state = rows, top, room, width, styles, chosen, self.focused_now, subject.left_out
        if state != self._lines[0]:
            shown = [rows[number] for number in range(top, min(top + room, len(rows)))]
            marked = chosen - top, styles.chosen if self.focused_now else styles.heading
            layout = TreeLayout(rows, outline, styles, width - 2)
            self._lines = (
                state,
                [
                    layout.line(r, subject.left_out, marked[1] if n == marked[0] else None)
                    for n, r in enumerate(shown)
                ],
            )
        return self.listed(head, len(rows), lambda n: self._lines[1][n - top], width, height)

    def _hints(self, subject: Subject, width: int) -> str:
        """As many of the keys as fit on the frame."""
        if not self.focused_now:
            return ""
        keys = [(" ".join(map(self.key_hint, ids.split())), word) for ids, word in subject.hints()]
        hints = [f"{key} {word}" for key, word in keys if key.strip()]
        while hints and cell_len(" · ".join(hints)) > width - 2:
            hints.pop()
        return " · ".join(hints)


def _why_empty(subject: Subject, outline: Outline) -> str:
    if isinstance(subject, PathSubject):
        why = " Files that git ignores are not counted." if outline.kind == FOLDER else ""
        return "" if subject.activity() else f"There is nothing to list.{why}"
    if outline.tokens:
        return "This text has no parts to list."
    return "Type or open a text to see where its tokens go."
