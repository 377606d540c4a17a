"""Pieces and Ids: the text's tokens as chips, moved through one token at a time."""

from collections.abc import Sequence

from rich.segment import Segment

from tokui.encodings.base import Encoding
from tokui.render.panes.passages import Passage, Spot
from tokui.render.panes.wrapping import Highlight, Layout, Row, ids_layout, pieces_layout
from tokui.tui.widgets.text_pane import TextPane, WrappedRow


class _Chips(TextPane):
    """The base of Pieces and Ids."""

    EMPTY: str  # what it says when there is no text

    _spot: Spot | None = None  # under the cursor, as of the last painting

    def about_estimate(self, encoding: Encoding) -> str:
        """What it says in place of tokens, which an estimate does not have."""
        raise NotImplementedError

    def move_cursor(self, way: str, select: bool) -> bool:
        page = max(self.content_size.height - 1, 1)
        home, unit = self.cursor_unit()
        if self.workspace.spot is None or way in ("word_left", "word_right", "start", "end"):
            return False
        if rows := {"up": -1, "down": 1, "page_up": -page, "page_down": page}.get(way):
            self.move_rows(rows, select, scroll=way.startswith("page"))
        elif way in ("line_start", "line_end"):
            self.go(
                home, 0 if way == "line_start" else len(self.layout_at(home)[1].parts) - 1, select
            )
        else:
            self._step(home, unit, 1 if way == "right" else -1, select)
        return True

    def paint(self, width: int, height: int) -> Sequence[Row]:
        self._spot = self.workspace.spot
        if reason := self._nothing_to_show():
            self.places = []
            return [(Segment(" "), *line) for line in self.message(reason, width - 2)]
        return super().paint(width, height)

    def cursor_unit(self) -> tuple[int, int]:
        spot = self.workspace.spot
        return (
            (spot.home, spot.number)
            if spot
            else (self.layout_at(self.workspace.document.cursor)[0], 0)
        )

    def marks(self, home: int, layout: Layout) -> Sequence[Highlight]:
        workspace, styles = self.workspace, self.workspace.styles
        marks: list[Highlight] = []
        if selection := workspace.document.selection:
            marks.append(
                (*layout.touching(selection[0] - home, selection[1] - home), styles.selection)
            )
        pointed = None if selection else self._spot
        for spot, style in ((workspace.hover, styles.hover), (pointed, styles.focus)):
            if spot and spot.home == home:
                marks.append((spot.number, spot.number + 1, style))
        return marks

    def go(self, home: int, unit: int | None, select: bool) -> None:
        if unit is None:
            self.workspace.document.move(home, select=select)
        else:
            self.workspace.point(self.workspace.passages.spot(home, unit), select=select)

    def spot_of(self, home: int, unit: int) -> Spot | None:
        return self.workspace.passages.spot(home, unit)

    def _step(self, home: int, unit: int, step: int, select: bool) -> None:
        for place in self.walk(WrappedRow(home, self.layout_at(home)[1].row_of(unit)), step):
            if self.workspace.passages.at(place.home)[1].chips is None:
                return
            for other in self.layout_at(place.home)[1].units(place.row)[::step]:
                if (place.home, other) != (home, unit) and ((place.home, other) > (home, unit)) == (
                    step > 0
                ):
                    self.go(place.home, other, select)
                    return

    def _nothing_to_show(self) -> str | None:
        slot = self.workspace.encodings.active
        if slot.index is None:
            return slot.error or f"Loading {slot.name}…"
        if not slot.index.encoding.has_ids:
            return self.about_estimate(slot.index.encoding)
        if self.workspace.passages.at(self.workspace.document.cursor)[1].chips is None:
            return slot.index.error or "Working…"
        return None if self._spot or len(self.workspace.document.buffer) else self.EMPTY


class PiecesPane(_Chips):
    """Shows the text of each token."""

    TITLE = "Pieces"
    EMPTY = "The tokens will be shown here."
    HELP = (
        "The text of each token. · is a space. 🚀[1-3] means that the token has only bytes 1 to 3 "
        "of the character. Crème→creme shows your text, and what the tokenizer changed it to. ⌀ "
        "marks text that the tokenizer dropped. Special, added and unknown tokens have their own "
        "colours. Move the mouse over a token to see its id and its bytes."
    )

    def lay_out(self, passage: Passage, width: int) -> Layout:
        return pieces_layout(passage, self.workspace.styles, width)

    def about_estimate(self, encoding: Encoding) -> str:
        return f"Only a count is known, not the pieces.\n\n{encoding.trust.caveat}."

    def paint(self, width: int, height: int) -> Sequence[Row]:
        total = self.workspace.index.total if self.workspace.index else None
        hidden = total and total.special_strings and not self.workspace.encodings.special
        key = self.key_hint("special") if hidden else ""
        footnote = " · ".join(filter(None, ("special token as text", key))) if hidden else ""
        encoding = self.workspace.encoding
        self.caption(encoding.trust.label if encoding else "", footnote)
        return super().paint(width, height)


class IdsPane(_Chips):
    """Shows the id of each token."""

    TITLE = "Ids"
    EMPTY = "Their ids will be shown here."
    HELP = "The id of each token, in the same colours. Select some to count or copy only those."

    def lay_out(self, passage: Passage, width: int) -> Layout:
        return ids_layout(passage, self.workspace.styles, width)

    def about_estimate(self, encoding: Encoding) -> str:
        return "An estimate has no ids."
