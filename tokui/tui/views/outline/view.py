"""The Outline view, which draws one tree in the same way, whatever the tree is of."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text
from textual import events

from tokui.analysis.outline.tree import FOLDER, PROMPTS, Excerpt, Node, Outline
from tokui.count import EXACT, figure
from tokui.errors import InputError
from tokui.render.panes.wrapping import Row
from tokui.render.reports.outline import TreeLayout
from tokui.text.standins import visible
from tokui.tui.host import Host
from tokui.tui.views.base import ScrollingView
from tokui.tui.views.outline.actions import OutlineActions
from tokui.tui.views.outline.chooser import SubjectChooser
from tokui.tui.views.outline.pane import FIX, DetailPane, Page, labels_page, reading_page
from tokui.tui.views.outline.path import PathSubject
from tokui.tui.views.outline.subject import Subject
from tokui.tui.widgets.bars import unsaved_mark
from tokui.tui.widgets.base import caveats_of, row

if TYPE_CHECKING:
    from tokui.tui.views.outline.savings import Found

_FAR = 1 << 30
_LOWEST_WITH_PANE = 12  # rows
_TALL_PANE = 10  # rows, from which a row's best fix is shown above its text


class OutlineView(ScrollingView):
    """Draws the tree of the document, of its savings, or of a folder, a log or a dataset."""

    TITLE = "Outline"
    HELP = (
        "Where the tokens go, and what you can cut. The rows under a row add up to it, and the "
        "arrow keys open and close it. A request is counted as the model reads it; ◆ marks a cache "
        "breakpoint. “can save” is what a row's safe fixes save. A figure in brackets is for fixes "
        "that can change the meaning. Leave parts out as a trial to see the new total and price; "
        "the text changes only when you apply the trial. Shift with an arrow key scrolls the pane "
        "under the tree. Start the app with a folder, a log or a dataset to see its tree here."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._chooser = SubjectChooser(host, self.catch_up)
        self.helpers = [self._chooser.keys, OutlineActions(self._chooser)]
        self._pane = DetailPane(self.workspace)
        self._shows_labels = False
        self._in_sight: object = None  # the chosen row, when it was last scrolled to
        self._tree_rows = range(0)  # on the screen
        self._layout: tuple[object, TreeLayout] | None = None
        self._lines: tuple[object, list[Row]] = None, []

    @property
    def subject(self) -> Subject:
        return self._chooser.shown

    @property
    def is_busy(self) -> bool:
        is_current = self._chooser.worker.is_current and not self._pane.job.pending
        return bool(self.workspace.encoding) and not is_current

    def enter(self, mode: str) -> None:
        self._chooser.enter(mode)

    def catch_up(self) -> None:
        self._chooser.catch_up()
        subject = self.subject
        report = subject.report
        self.workspace.set_request_report(report if subject.outline else None)
        has_prompts = subject.outline and subject.outline.kind == PROMPTS and not subject.error
        self.workspace.browser.set_prompts(subject.cursor.root.children if has_prompts else ())
        if chosen := subject.cursor.row:
            about = subject, chosen.path, self._shows_labels
            version = subject.outline, self._chooser.found, self._fix_keys
            self._pane.show(about, version, self._page(subject, chosen.node))

    def paint(self, width: int, height: int) -> Sequence[Row]:
        subject, slot = self.subject, self.workspace.encodings.active
        outline, error = subject.outline, subject.error
        pane = 0 if height < _LOWEST_WITH_PANE else height // (2 if self._shows_labels else 3)
        subject.room = height - (self._tree_rows.start or 2) - pane
        if self._pane.width != width:
            self._pane.width = width
            self.workspace.changed()
        self._caption(subject, outline, width)
        if slot.index is None:
            return self.message(slot.error or f"Loading {slot.name}…", width)
        if outline is None or (error and outline.kind not in ("request", PROMPTS)):
            waiting = subject.activity().capitalize() or "Working…"
            return self.trouble(error, width) or self.message(waiting, width)
        head = [*self.trouble(error, width), *self._head(subject, outline, width)]
        head, count = head[: max(height - 4, 1)], len(subject.cursor.rows)
        if not count:
            return [*head, (), *self.message(_why_empty(subject, outline), width)]
        above = min(height - pane, len(head) + count + 2)
        tree = self._tree(subject, outline, head, width, above if pane else height)
        if not pane:
            return tree
        lines = self._pane.lines(width, height - above, self.key_hint("select_down"))
        return [*tree, *[()] * (above - len(tree)), *lines]

    def move_cursor(self, way: str, select: bool) -> bool:
        page = max(self.subject.room - 1, 1)
        steps = {"down": 1, "page_down": page, "end": _FAR, "line_end": _FAR}
        steps |= {"up": -1, "page_up": -page, "start": -_FAR, "line_start": -_FAR}

        def move() -> None:
            cursor = self.subject.cursor
            if way in ("left", "right"):
                (cursor.go_out if way == "left" else cursor.go_in)()
            else:
                cursor.choose(cursor.chosen + steps.get(way, 0))
            self._moved()

        if select:
            self._pane.top = max(self._pane.top + min(steps.get(way, 0), page), 0)
        else:
            self._chooser.when_current(move)
        return True

    def search(self, query: str) -> None:
        def find() -> None:
            if not self.subject.search(query):
                raise InputError(f"no row has “{query}”")
            self._moved()

        self._chooser.when_current(find)

    def on_click(self, event: events.Click) -> None:
        """A click chooses a row, and a click on the chosen row opens or closes it."""
        event.prevent_default()  # the base class would choose a row of its own
        at, cursor = event.get_content_offset(self), self.subject.cursor
        if at is not None and at.y in self._tree_rows:
            number = self.top + at.y - self._tree_rows.start
            was_chosen = number == cursor.chosen
            cursor.choose(number)
            if was_chosen:
                cursor.toggle()
            self.subject.moved()
        self.workspace.changed()

    def scroll(self, rows: int, y: int) -> None:
        if y > self._tree_rows.stop:
            self._pane.top = max(self._pane.top + rows, 0)
        else:
            self.subject.top += rows

    def action_chat_labels(self) -> None:
        self._shows_labels = not self._shows_labels

    @property
    def _fix_keys(self) -> tuple[str, str]:
        return self.key_hint("outline_fix"), self.key_hint("outline_savings")

    def _moved(self) -> None:
        self._in_sight = None
        self.subject.moved()

    def _page(self, subject: Subject, node: Node) -> Callable[[int, int], Page]:
        """What the pane shows for a node. The function runs in a thread."""
        styles, found, shows_labels = (
            self.workspace.styles,
            self._chooser.found,
            self._shows_labels,
        )
        read, is_tall = subject.reader(node), self.inside.height // 3 >= _TALL_PANE
        outline, keys = subject.outline, self._fix_keys
        is_dataset = bool(outline and outline.kind == "dataset")
        shows_labels ^= is_dataset  # a dataset shows them until the key hides them

        def page(width: int, length: int) -> Page:
            if outline and outline.kind == "savings":
                from tokui.render.reports.savings import preview

                return Page(FIX, [preview(outline.report, node.target, styles, short=not is_tall)])
            target = read()
            has_labels = isinstance(target, Excerpt) and target.labels
            if shows_labels and (has_labels or not is_dataset):
                return labels_page(target, styles, width)
            title, content = reading_page(target, styles, length)
            if found and (fixes := found.fixes_in(node)):
                from tokui.render.reports.savings import fixes_line, preview

                best = max(fixes, key=lambda fix: (fix.safe, fix.saves))
                if is_tall and best.safe:
                    content = [preview(found.savings, best, styles, short=True), Text(), *content]
                content = [fixes_line(fixes, styles, *keys), *content]
            return Page(title, content)

        return page

    def _caption(self, subject: Subject, outline: Outline | None, width: int) -> None:
        mark = "" if self.workspace.is_browsing else unsaved_mark(self.workspace.document)
        about, caveats = [subject.name + mark, subject.activity()], caveats_of(EXACT)
        if outline:
            caveats, report = caveats_of(outline.trust), subject.report
            if report and report.reading_note and caveats:
                caveats = {label: f"{why} {report.reading_note}" for label, why in caveats.items()}
            about += [outline.detail, report.request.title if report else ""]
            about.append("last good result" * bool(subject.error))
        keys = [(" ".join(map(self._key, ids.split())), word) for ids, word in subject.hints()]
        hints = [f"{key} {word}" for key, word in keys if key.strip()]
        while hints and cell_len(" · ".join(hints)) > width - 2:
            hints.pop()
        self.caption(" · ".join(filter(None, about)), " · ".join(hints), caveats)

    def _key(self, id: str) -> str:
        twin = id.replace("outline_", "chat_")  # the same action, among the keys of a request
        return self.key_hint(id) or (
            self.key_hint(twin) if twin in self.host.keymap.actions else ""
        )

    def _head(self, subject: Subject, outline: Outline, width: int) -> list[Row]:
        styles, lines = self.workspace.styles, list(subject.header(outline, width - 1))
        if (found := self._chooser.found) and found.savings.saves and outline.kind != "savings":
            lines[0].append(" · ").append(
                f"can save {figure(found.savings.saves, outline.trust)}", styles.good
            )
        warnings = subject.warnings(outline)
        if notes := [*warnings, *outline.notes]:
            more = f"  {key} for details" if (key := self.key_hint("outline_notes")) else ""
            note = Text(visible(notes[0]), styles.warning if warnings else styles.muted)
            if len(notes) > 1 or note.cell_len > width:
                note.truncate(max(width - cell_len(more), 1), overflow="ellipsis")
                note.append(more, styles.accent)
            lines.append(note)
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return [*map(row, lines)]

    def _saves(self, found: "Found | None") -> Callable[[Node], tuple[int, bool]] | None:
        """While new savings are being found, their column stays, so that the others do not move."""
        last = None if isinstance(self.subject, PathSubject) else self._chooser.savings.found
        if not (last and last.has_fixes):
            return None
        return found.saves_in if found else lambda node: (0, False)

    def _tree(
        self, subject: Subject, outline: Outline, head: list[Row], width: int, height: int
    ) -> list[Row]:
        styles, rows, chosen = self.workspace.styles, subject.cursor.rows, subject.cursor.chosen
        head, height = head[: max(height - 3, 0)], max(height, 2)
        room = height - len(head) - 1
        if (place := (subject, chosen, room)) != self._in_sight:
            self._in_sight = place
            subject.top = min(max(subject.top, chosen - room + 1), chosen)
        self.top = top = subject.top = max(min(subject.top, len(rows) - room), 0)
        self._tree_rows = range(len(head) + 1, len(head) + 1 + min(room, len(rows)))
        found = self._chooser.found
        if self._layout is None or self._layout[0] != (rows, width, styles, found):
            saves = self._saves(found) if outline.kind != "savings" else None
            layout = TreeLayout(rows, outline, styles, width - 2, saves)
            self._layout = (rows, width, styles, found), layout
        layout, out = self._layout[1], subject.left_out
        if (state := (layout, top, room, chosen, self.focused_now, out)) != self._lines[0]:
            style = styles.chosen if self.focused_now else styles.heading
            shown = range(top, min(top + room, len(rows)))
            lines = [layout.line(rows[n], out, style if n == chosen else None) for n in shown]
            self._lines = state, lines
        head = [*head, row(layout.titles(subject.trial(outline)))]
        return self.listed(head, len(rows), lambda n: self._lines[1][n - top], width, height)


def _why_empty(subject: Subject, outline: Outline) -> str:
    if isinstance(subject, PathSubject):
        why = " Files that git ignores are not counted." if outline.kind == FOLDER else ""
        return "" if subject.activity() else f"There is nothing to list.{why}"
    if not len(subject.workspace.document.buffer):
        return "Type or open a prompt or a request, to see where its tokens go."
    return "" if outline.kind == "savings" else "This text has no parts to list."
