"""Pieces and Ids: the text's tokens as chips. With no ids, they show words and lines instead."""

from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual import events

from tokui.analysis.costliest_lines import (
    MOST_COUNTED,
    CostliestLines,
    CountedLine,
    costliest_lines,
)
from tokui.count import figure
from tokui.encodings.base import Encoding
from tokui.render.panes.passages import Passage, Spot
from tokui.render.panes.wrapping import Highlight, Layout, Row, ids_layout, pieces_layout
from tokui.render.parts.columns import shortened
from tokui.text.standins import visible
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import DebouncedJob, Work
from tokui.tui.widgets.base import caveats_of
from tokui.tui.widgets.text_pane import TextPane, WrappedRow

_PAUSE = 0.4  # seconds that typing must rest before the lines are counted again
_NOT_PUBLIC = ("the boundaries inside a word are not public", "splits in a word are not public")
_WORDS_HELP = (
    "Each word, with its number of tokens raised after it. A word includes the spaces, line ends "
    "and punctuation before it. Where the tokens inside a word begin and end is not known."
)
_LINES_HELP = "The lines with the most tokens. Up and Down, or a click, go to one in the text."
_LONGEST_ONLY = {"longest only": f"Only the {MOST_COUNTED:,} longest lines were counted."}


class _Chips(TextPane):
    """The base of Pieces and Ids."""

    EMPTY: str  # what it says when there is no text

    _spot: Spot | None = None  # under the cursor, as of the last painting

    @property
    def counts_only(self) -> Encoding | None:
        """The active encoding, if it has counts but no ids."""
        encoding = self.workspace.encoding
        return encoding if encoding and not encoding.has_ids else None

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

    @property
    def about(self) -> tuple[str, str]:
        return ("Words", _WORDS_HELP) if self.counts_only else super().about

    def paint(self, width: int, height: int) -> Sequence[Row]:
        total = self.workspace.index.total if self.workspace.index else None
        hidden = total and total.special_strings and not self.workspace.encodings.special
        key = self.key_hint("special") if hidden else ""
        footnote = " · ".join(filter(None, ("special token as text", key))) if hidden else ""
        encoding = self.workspace.encoding
        if encoding and self.counts_only and encoding.model:
            footnote = next((note for note in _NOT_PUBLIC if len(note) <= width - 4), "")
        self.caption("", footnote, caveats_of(encoding.trust) if encoding else None)
        return super().paint(width, height)


class IdsPane(_Chips):
    """Shows the id of each token."""

    TITLE = "Ids"
    EMPTY = "Their ids will be shown here."
    HELP = "The id of each token, in the same colours. Select some to count or copy only those."

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.job: DebouncedJob[CostliestLines] = DebouncedJob(self.workspace.workers)
        self._listed: Sequence[CountedLine] = ()

    def lay_out(self, passage: Passage, width: int) -> Layout:
        return ids_layout(passage, self.workspace.styles, width)

    @property
    def about(self) -> tuple[str, str]:
        return ("Costliest lines", _LINES_HELP) if self.counts_only else super().about

    def catch_up(self) -> None:
        def prepare(encoding: Encoding) -> Work[CostliestLines]:
            text = self.workspace.text_later()
            return lambda job: costliest_lines(encoding, text())

        if encoding := self.counts_only:
            self.job.want((self.workspace.revision, encoding), partial(prepare, encoding), _PAUSE)

    def paint(self, width: int, height: int) -> Sequence[Row]:
        if not (encoding := self.counts_only):
            self.caption()
            return super().paint(width, height)
        styles, document = self.workspace.styles, self.workspace.document
        lines, is_whole = self.job.result or ([], True)
        self.caption(caveats=None if is_whole else _LONGEST_ONLY)
        self.places, here = [], document.buffer.line_of(document.cursor)
        chosen = next((n for n, line in enumerate(lines) if line.number == here), 0)
        self._listed = lines[max(chosen - height + 1, 0) if self.focused_now else 0 :][:height]
        digits = len(str(document.buffer.line_count)) + 1
        costs = len(figure(lines[0].tokens, encoding.trust)) if lines else 0
        painted = []
        for number, tokens, start in self._listed:
            cost = f"{figure(tokens, encoding.trust):>{costs}} "
            text = shortened(visible(start), max(width - digits - costs - 3, 1))
            mark = styles.accent if number == here else styles.muted
            label = Segment(f"{number + 1:>{digits}} ", mark)
            painted.append((label, Segment(cost, styles.strong), Segment(text, styles.text)))
        return painted

    def move_cursor(self, way: str, select: bool) -> bool:
        if not self.counts_only:
            return super().move_cursor(way, select)
        document = self.workspace.document
        numbers = [line.number for line in self.job.result.lines] if self.job.result else []
        if numbers and way in ("up", "down"):
            here = document.buffer.line_of(document.cursor)
            at = numbers.index(here) + (1 if way == "down" else -1) if here in numbers else 0
            document.move(document.buffer.line_start(numbers[min(max(at, 0), len(numbers) - 1)]))
        return way in ("up", "down")

    def on_click(self, event: events.Click) -> None:
        at, document = event.get_content_offset(self), self.workspace.document
        if self.counts_only and at is not None and at.y < len(self._listed):
            document.move(document.buffer.line_start(self._listed[at.y].number))
            self.workspace.look_at(None)
