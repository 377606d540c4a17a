"""The Bytes pane."""

from collections.abc import Sequence

from textual import events

from tokui.render.panes.byte_rows import (
    ByteColumn,
    around,
    byte_rows,
    character_rows,
    column_at,
    columns,
)
from tokui.render.panes.passages import Spot
from tokui.render.panes.wrapping import Row
from tokui.text.editing.motion import grapheme_start
from tokui.tui.widgets.base import Pane, row


class BytesPane(Pane):
    """Shows the characters around the cursor, with their bytes and their tokens."""

    TITLE = "Bytes"
    HELP = (
        "The characters around the cursor, their UTF-8 bytes, and the ids of their tokens. │ is a "
        "boundary between tokens, and ┊ is one inside a character. Below are the character's name "
        "and its bits. The bits before each · say what kind of byte it is, and the others are the "
        "code point. Here Left and Right move by one code point, also inside an emoji."
    )

    _columns: Sequence[ByteColumn] = ()
    _start = 0

    def move_cursor(self, way: str, select: bool) -> bool:
        document = self.workspace.document
        if way not in ("left", "right"):
            return False
        document.move(document.cursor + (1 if way == "right" else -1), select=select)
        return True

    def paint(self, width: int, height: int) -> Sequence[Row]:
        workspace, styles = self.workspace, self.workspace.styles
        document, buffer, index = workspace.document, workspace.document.buffer, workspace.index
        self._columns = ()
        if not len(buffer):
            return self.message("The bytes will be shown here.", width)
        cursor = min(document.cursor, len(buffer) - 1)
        byte, fit = buffer.byte_offset(cursor), width // 3 + 8  # a byte takes three cells
        first = max(min(byte - fit // 2, buffer.size - fit), 0)
        start = buffer.position_of_byte(first)
        end = min(buffer.position_of_byte(min(first + fit, buffer.size)) + 1, len(buffer))
        tokens = index.tokens(start, end) if index and index.encoding.has_ids else None
        tokens = None if tokens is None else tokens.shifted(-buffer.byte_offset(start))
        text = buffer.slice(start, end)
        self._start, self._columns = start, around(columns(text, tokens), cursor - start, width)
        hover = workspace.hover
        marks = {
            position - start: style
            for span, style in (
                (document.selection, styles.selection),
                (hover and (hover.start, hover.end), styles.hover),
                ((cursor, cursor + 1), styles.focus),
            )
            if span
            for position in range(max(span[0], start), min(span[1], end))
        }
        pieces = sum(column.character == cursor - start for column in self._columns)
        about = character_rows(text[cursor - start], pieces, styles, width)
        lines = [*byte_rows(self._columns, marks, styles), *map(row, about)]
        return [*lines[:3], (), *lines[3:]] if height > len(lines) else lines

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._point(event, event.shift)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1:
            self._point(event, True)
        column = self._column(event)
        self.workspace.hover_over(self._spot(column) if column else None)

    def on_leave(self) -> None:
        self.workspace.hover_over(None)

    def _point(self, event: events.MouseEvent, select: bool) -> None:
        document = self.workspace.document
        if column := self._column(event):
            document.move(grapheme_start(document.buffer, self._position(column)), select=select)
            self.workspace.look_at(None)

    def _column(self, event: events.MouseEvent) -> ByteColumn | None:
        at = event.get_content_offset(self)
        return column_at(self._columns, at.x) if at is not None and at.y < 3 else None

    def _position(self, column: ByteColumn) -> int:
        return min(self._start + column.character, len(self.workspace.document.buffer))

    def _spot(self, column: ByteColumn) -> Spot | None:
        """The chip of a column. Each later column of one character is in one more token."""
        passages = self.workspace.passages
        if (spot := passages.spot_at(self._position(column))) is None:
            return None
        later = sum(
            c.character == column.character and c.start < column.start for c in self._columns
        )
        last = len(passages.at(spot.home)[1].starts) - 1
        return passages.spot(spot.home, min(spot.number + later, last))
