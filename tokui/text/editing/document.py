"""A text being edited: its buffer, selection, history and file."""

from collections.abc import Callable

from tokui.errors import InputError
from tokui.text.editing.buffer import Buffer, Change
from tokui.text.editing.undo import Gesture, UndoHistory
from tokui.text.io.files import MAX_BYTES, Origin, too_large
from tokui.text.position import shared_start
from tokui.text.utf8 import size

_CONTEXTS = ((200, 200), (30, 30), (0, 30), (30, 0), (6, 6))  # characters before and after
_LEAST_CONTEXT = 6


class Document:
    """A text with its cursor, its undo history and the file that it came from."""

    def __init__(
        self,
        text: str = "",
        origin: Origin | None = None,
        title: str = "scratch",
        *,
        is_read_only: bool = False,
    ) -> None:
        self.buffer = Buffer(text)
        self._opened = self.buffer.snapshot(0, len(text))
        self._title = title  # its name while it has no file
        self.origin = origin or Origin()
        self.anchor = self.cursor = 0
        self.version = 0
        self._is_read_only = is_read_only
        self.on_change: Callable[[Change], None] = lambda change: None
        self._history = UndoHistory()
        self._saved = self._history.state

    @property
    def name(self) -> str:
        return self.origin.path.name if self.origin.path else self._title

    def opened_text(self) -> str:
        """The text as it was opened. This is safe in any thread."""
        return "".join(self._opened)

    @property
    def modified(self) -> bool:
        return self._history.state is not self._saved

    @property
    def selection(self) -> tuple[int, int] | None:
        start, end = sorted((self.anchor, self.cursor))
        return (start, end) if start < end else None

    def mark_saved(self, origin: Origin) -> None:
        self._history.close_group()
        self.origin, self._saved = origin, self._history.state

    def select(self, anchor: int, cursor: int) -> None:
        self._history.close_group()
        self.anchor, self.cursor = (min(max(n, 0), len(self.buffer)) for n in (anchor, cursor))

    def move(self, position: int, *, select: bool = False) -> None:
        self.select(self.anchor if select else position, position)

    def insert(self, text: str, gesture: Gesture = Gesture.OTHER) -> None:
        """Put text in place of the selection."""
        self.replace(*(self.selection or (self.cursor, self.cursor)), text, gesture)

    def paste(self, text: str) -> None:
        """Insert pasted text. If it has no LF, the terminal has sent each line end as CR."""
        if text:
            self.insert(text if "\n" in text else text.replace("\r", self.buffer.newline))

    def erase_to(self, position: int) -> None:
        """Remove the selection, or else the text between the cursor and a position."""
        if self.selection:
            self.insert("")
        else:
            self.replace(min(self.cursor, position), max(self.cursor, position), "", Gesture.ERASE)

    def replace(self, start: int, end: int, text: str, gesture: Gesture = Gesture.OTHER) -> None:
        if start == end and not text:
            return
        self.require_writable()
        removed = self.buffer.byte_offset(end) - self.buffer.byte_offset(start)
        if size(text) > removed and self.buffer.size - removed + size(text) > MAX_BYTES:
            raise too_large("the text after this edit")
        selection = self.anchor, self.cursor
        self._history.record(self._apply(start, end, text), selection, gesture)

    def require_writable(self) -> None:
        if self._is_read_only:
            raise InputError(
                f"{self.name} is shown only for reading", cure="go back, or edit a copy"
            )

    def rewrite(self, text: str) -> None:
        """Replace the whole text, as one undo step that touches only what differs."""
        old = self.buffer.text()
        head = shared_start(old, text)
        tail = shared_start(old[head:][::-1], text[head:][::-1])
        self.replace(head, len(old) - tail, text[head : len(text) - tail])

    def rewrite_in_place(self, text: str) -> None:
        """Do as `rewrite`, and keep the cursor beside the same words."""
        old, anchor, cursor = self.buffer.text(), self.anchor, self.cursor
        line = self.buffer.line_of(cursor)
        column = cursor - self.buffer.line_start(line)
        self.rewrite(text)
        same_line = min(self.buffer.line_start(line) + column, self.buffer.line_end(line))
        new_cursor, new_anchor = (_same_place(old, text, at) for at in (cursor, anchor))
        new_cursor = same_line if new_cursor is None else new_cursor
        self.select(new_cursor if new_anchor is None else new_anchor, new_cursor)

    def undo(self) -> None:
        if step := self._history.undo():
            self._apply(step.change.start, step.change.new_end, step.change.removed)
            self.anchor, self.cursor = step.selection

    def redo(self) -> None:
        if step := self._history.redo():
            self._apply(step.change.start, step.change.old_end, step.change.inserted)

    def _apply(self, start: int, end: int, text: str) -> Change:
        change = self.buffer.replace(start, end, text)
        self.anchor = self.cursor = change.new_end
        self.version += 1
        self.on_change(change)
        return change


def _same_place(old: str, new: str, position: int) -> int | None:
    """Find a position of the old text in the new one, by the characters around it."""
    if new.startswith(old[: position + 1]):
        return position
    if new.endswith(old[max(position - 1, 0) :]):
        return position + len(new) - len(old)
    for before, after in _CONTEXTS:
        start = max(position - before, 0)
        around = old[start : position + after]
        near = [new.find(around, start), new.rfind(around, 0, start + len(around))]
        if len(around) >= _LEAST_CONTEXT and (found := [at for at in near if at >= 0]):
            return min(found, key=lambda at: abs(at - start)) + position - start
    return None
