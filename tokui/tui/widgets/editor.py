"""The editor: the text itself, coloured by token."""

from collections.abc import Sequence

from rich.style import Style
from textual import events
from textual.geometry import Offset

from tokui.render.panes.passages import Passage, Spot
from tokui.render.panes.wrapping import Highlight, Layout, Row, text_layout
from tokui.text.editing import lines, motion
from tokui.text.editing.undo import Gesture
from tokui.tui.widgets.text_pane import TextPane

_RESTING_CURSOR = Style(underline=True)


class Editor(TextPane):
    """The pane in which the user types."""

    TITLE = "Editor"
    HELP = (
        "This is your text, exactly as it is. Each token has its own colour. ↵ is a line feed, "
        "␍ is a carriage return, and ⇥ is a tab. Names such as ‹ZWSP› stand for invisible "
        "characters. A grey token continues on the next line. If you set a budget or choose a "
        "model, the first character that does not fit is red, and the rest lose their colour."
    )

    keeps_indentation = True  # False during a paste that arrives as keys
    _overflow: int | None = None  # where the budget runs out

    def write(self, character: str) -> None:
        self.workspace.document.insert(character, Gesture.TYPE)

    def action_newline(self) -> None:
        if self.keeps_indentation:
            lines.start_new_line(self.workspace.document)
        else:
            self.write(self.workspace.document.buffer.newline)

    def action_tab(self) -> None:
        if self.workspace.document.selection:
            lines.indent(self.workspace.document)
        else:
            self.write("\t")

    def action_indent(self) -> None:
        lines.indent(self.workspace.document)

    def action_unindent(self) -> None:
        lines.unindent(self.workspace.document)

    def action_delete_line(self) -> None:
        lines.delete_lines(self.workspace.document)

    def action_duplicate_line(self) -> None:
        lines.duplicate_lines(self.workspace.document)

    def action_move_line(self, step: int) -> None:
        lines.move_lines(self.workspace.document, step)

    def action_erase(self, way: str) -> None:
        self.workspace.document.erase_to(self._target(way))

    def move_cursor(self, way: str, select: bool) -> bool:
        document = self.workspace.document
        page = max(self.content_size.height - 1, 1)
        if rows := {"up": -1, "down": 1, "page_up": -page, "page_down": page}.get(way):
            self.move_rows(rows, select, scroll=way.startswith("page"))
        elif document.selection and not select and way in ("left", "right"):
            document.move(document.selection[way == "right"])
        else:
            document.move(self._target(way), select=select)
        return True

    def on_click(self, event: events.Click) -> None:
        document, buffer = self.workspace.document, self.workspace.document.buffer
        if event.chain == 2:
            document.select(*motion.word_at(buffer, document.cursor))
        elif event.chain > 2:
            line = buffer.line_of(document.cursor)
            document.select(buffer.line_start(line), buffer.line_start(line + 1))
        self.workspace.changed()

    def paint(self, width: int, height: int) -> Sequence[Row]:
        workspace, limit = self.workspace, self.workspace.limit
        index = workspace.index
        self._overflow = index.position_after(limit) if index and limit is not None else None
        painted = super().paint(width, height)
        home, unit = self.cursor_unit()
        takes_keys = self.focused_now and not self.app.focused
        if takes_keys and (place := self.cursor_place()) in self.places:
            x = self.gutter_width + self.layout_at(home)[1].column_of(unit)
            # The terminal's own cursor, hidden but in place, is where an IME opens.
            self.app.cursor_position = self.corner + Offset(x, self.places.index(place))
        if len(workspace.document.buffer):
            return painted
        keys = self.host.keymap
        hint = (
            "\nType or paste a prompt.\n\n"
            f"{keys.label('samples')}  see some samples\n{keys.label('open')}  open a file"
        )
        indent = painted[0][0]._replace(text=" " * self.gutter_width)
        return [
            *painted,
            *((indent, *line) for line in self.message(hint, width - self.gutter_width)),
        ]

    def lay_out(self, passage: Passage, width: int) -> Layout:
        return text_layout(passage, self.workspace.styles, width)

    def cursor_unit(self) -> tuple[int, int]:
        home, layout = self.layout_at(self.workspace.document.cursor)
        return home, layout.unit_at(self.workspace.document.cursor - home)

    def marks(self, home: int, layout: Layout) -> Sequence[Highlight]:
        workspace, styles = self.workspace, self.workspace.styles
        document, cursor = workspace.document, workspace.document.cursor
        ranges: list[tuple[int, int, Style]] = []
        if self._overflow is not None:
            ranges.append((self._overflow, len(document.buffer), styles.beyond))
            ranges.append((self._overflow, self._overflow + 1, styles.limit))
        if workspace.focus.finding and layout.ends:
            found = workspace.search.within(home, home + layout.ends[-1], workspace.revision)
            ranges += [(start, end, styles.match) for start, end in found]
        if document.selection:
            ranges.append((*document.selection, styles.selection))
        for spot in (workspace.hover, None if self.focused_now else workspace.spot):
            if spot:
                ranges.append((spot.start, spot.end, styles.hover))
        ranges.append((cursor, cursor + 1, styles.cursor if self.focused_now else _RESTING_CURSOR))
        return [(*layout.touching(start - home, end - home), style) for start, end, style in ranges]

    def go(self, home: int, unit: int | None, select: bool) -> None:
        offset = self.layout_at(home)[1].starts[unit or 0]
        self.workspace.document.move(home + offset, select=select)

    def spot_of(self, home: int, unit: int) -> Spot | None:
        return self.workspace.passages.spot_at(home + self.layout_at(home)[1].starts[unit])

    def _row_ends(self) -> tuple[int, int]:
        """Return the positions of the first and the last character of the cursor's row."""
        home, unit = self.cursor_unit()
        layout = self.layout_at(home)[1]
        units = layout.units(layout.row_of(unit))
        return home + layout.starts[units[0]], home + layout.starts[units[-1]]

    def _target(self, way: str) -> int:
        buffer, cursor = self.workspace.document.buffer, self.workspace.document.cursor
        match way:
            case "line_start":
                row_start = self._row_ends()[0]
                return (
                    row_start if row_start < cursor else buffer.line_start(buffer.line_of(cursor))
                )
            case "line_end":
                row_end, line_end = self._row_ends()[1], buffer.line_end(buffer.line_of(cursor))
                return row_end if cursor < row_end < line_end else line_end
            case "start" | "end":
                return 0 if way == "start" else len(buffer)
        step = {
            "left": motion.previous_grapheme,
            "right": motion.next_grapheme,
            "word_left": motion.previous_word,
            "word_right": motion.next_word,
        }[way]
        return step(buffer, cursor)
