"""The find bar, which also replaces."""

from bisect import bisect_left
from collections.abc import Sequence

from rich.segment import Segment

from tokui.count import counted, figure
from tokui.errors import InputError
from tokui.render.panes.wrapping import Row
from tokui.text.editing.search import MOST_MATCHES, find, is_match, replace_all
from tokui.tui.host import Host
from tokui.tui.widgets.base import Rows
from tokui.tui.widgets.field import Field

_FIND_HINT = "A capital letter makes case matter"
_REPLACE_HINT = "Leave this empty to delete the matches"
_LONGEST_SELECTION = 200  # characters that are taken as the query
_COUNT_WAIT = 0.1  # seconds between two looks at whether the new total is known


class FindBar(Field):
    """One field that holds the query or, while `replacing`, the replacement."""

    def __init__(self, host: Host) -> None:
        super().__init__(placeholder=_FIND_HINT)
        self.host, self.workspace = host, host.workspace
        self.sought = self._replacement = ""
        self._replace_next = False  # Enter goes on to the replacement
        self._was_edited = False  # since the last search

    @property
    def replacing(self) -> bool:
        return self.workspace.focus.replacing

    def begin(self, *, to_replace: bool = False) -> None:
        """Open the bar. A short selection becomes the query."""
        document = self.workspace.document
        self._show(replacing=False)
        start, end = document.selection or (0, 0)
        if 0 < end - start < _LONGEST_SELECTION:
            selected = document.buffer.slice(start, end)
            if selected.isprintable() and not is_match(self.value, selected):
                self.fill(selected)
                self.sought = self.value
        self._was_edited, self._replace_next = False, to_replace
        self.select_all()

    def replace(self, text: str, start: int, end: int) -> None:
        """Take an edit of the field. Each one passes here, before Textual's message about it."""
        super().replace(text, start, end)
        if self.replacing:
            self._replacement = self.value
        elif self.workspace.focus.finding:
            self.sought, self._was_edited = self.value, True
        self.workspace.workers.post(self._follow_typing)

    def action_find_next(self) -> None:
        if self._replace_next:
            self.action_find_switch()
            return
        self._follow_typing()
        document = self.workspace.document
        self._select_match(max(document.anchor, document.cursor))

    def action_find_previous(self) -> None:
        self._follow_typing()
        self._select_match(back=True)

    def action_find_switch(self) -> None:
        if self.sought:
            self._select_match()
            self._show(replacing=not self.replacing)
            self._replace_next = False

    def action_replace_one(self) -> None:
        document = self.workspace.document
        selection = document.selection
        if selection and is_match(self.sought, document.buffer.slice(*selection)):
            document.insert(self.value)
        self._select_match()

    def action_replace_all(self) -> None:
        """Replace at once, so that a key typed right after it sees the new text."""
        workspace, document = self.workspace, self.workspace.document
        text, matches = replace_all(self.sought, self.value, document.buffer.text())
        if not matches:
            raise InputError("There is no match to replace.")
        before = workspace.index.total if workspace.index else None
        document.rewrite_in_place(text)
        document.move(document.cursor)
        workspace.focus_pane("editor")
        said = f"Replaced {matches:,} {'match' if matches == 1 else 'matches'}."
        self._report(said, before.tokens if before else None, workspace.revision)

    def action_close_find(self) -> None:
        self._follow_typing()
        self.workspace.focus_pane("editor")

    def _show(self, *, replacing: bool) -> None:
        self.workspace.focus_pane("editor", finding=True, replacing=replacing)
        self._was_edited = False
        self.placeholder = _REPLACE_HINT if replacing else _FIND_HINT
        self.fill(self._replacement if replacing else self.sought)
        self.select_all()

    def _report(self, said: str, before: int | None, revision: object) -> None:
        """Say what was replaced and, as soon as it is known, how the total changed."""
        index, undo = self.workspace.index, self.host.keymap.label("undo")
        if index and before is not None and revision == self.workspace.revision and not index.error:
            if index.total is None:
                self.workspace.workers.after(
                    _COUNT_WAIT, lambda: self._report(said, before, revision)
                )
                return
            after, trust = index.total.tokens, index.encoding.trust
            change = f"{after - before:+,}".replace("-", "−") if after != before else "±0"
            said += f" {figure(before, trust)} → {counted(after, 'token', trust)} ({change})."
        self.host.notify_info(f"{said} {undo} undoes it.", 6)

    def _follow_typing(self) -> None:
        if self._was_edited:
            self._select_match()

    def _select_match(self, position: int | None = None, *, back: bool = False) -> None:
        """Select the next match from a position, which by default is the selection's start."""
        document, query = self.workspace.document, self.sought
        start = min(document.anchor, document.cursor) if position is None else position
        found = find(document.buffer, query, start, back=back) if query else start
        if found is not None:
            document.select(found, found + len(query))
        self._was_edited = False
        self.workspace.look_at(None)


class FindLabel(Rows):
    """The words before the find bar: which match is selected, and what the field holds."""

    ON_SURFACE = True
    WIDTH = 30

    def __init__(self, host: Host, bar: FindBar) -> None:
        super().__init__(host)
        self._bar = bar

    def catch_up(self) -> None:
        workspace = self.workspace
        workspace.search.look_for(self._bar.sought, workspace.revision, workspace.text_later)

    def paint(self, width: int, height: int) -> Sequence[Row]:
        styles, document = self.workspace.styles, self.workspace.document
        starts = self.workspace.search.starts(self.workspace.revision)
        if starts is None:
            count = Segment("")
        elif starts:
            number = min(
                bisect_left(starts, min(document.anchor, document.cursor)) + 1, len(starts)
            )
            more = "+" if len(starts) == MOST_MATCHES else ""
            count = Segment(f" {number:,} of {len(starts):,}{more}", styles.text)
        else:
            count = Segment(" No match", styles.error)
        title = "Replace with" if self._bar.replacing else "Find"
        return [(count, Segment(title.rjust(width - len(count.text)), styles.heading))]
