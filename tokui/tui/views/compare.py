"""The Compare view."""

from collections.abc import Sequence

from rich.text import Text

from tokui.analysis.compare import TalliedEncoding, compare_rows
from tokui.render.panes.wrapping import Row
from tokui.render.reports.aligned_tokens import LEGEND, SHORT_LEGEND, Lane, stacked_rows
from tokui.render.reports.compare import compare_table
from tokui.text.editing.motion import grapheme_end, grapheme_start
from tokui.text.standins import visible
from tokui.text.utf8 import utf8
from tokui.tui.views.base import ScrollingView
from tokui.tui.widgets.base import row
from tokui.tui.widgets.counts_pane import waiting

_ROOMY = 24  # rows from which the table has its notes


class CompareView(ScrollingView):
    """Shows the pinned encodings side by side: their figures, and their token boundaries."""

    TITLE = "Compare"
    HELP = (
        "The text, or the selection, under each pinned encoding. To pin another, press Tab in the "
        "list of models. A bare encoding has the price of a current model that uses it. "
        "“drops text” means that the tokens leave out a part of the text, such as an unknown "
        "character or a line end. A count with ~ does not come from the model's own tokenizer. "
        "Neither is ranked. “split chars” are the characters that take several tokens. "
        "Below the table is the text at the cursor, "
        f"with one row for each encoding. The marks are: {LEGEND}."
    )

    _start = 0  # of the text under the table; it changes only when the cursor leaves that text

    def move_cursor(self, way: str, select: bool) -> bool:
        return False

    def paint(self, width: int, height: int) -> Sequence[Row]:
        document = self.workspace.document
        legend = SHORT_LEGEND if len(document.buffer) else ""
        self.caption("selection" if document.selection else "", legend)
        if not len(document.buffer):
            return self.message("Type a text to see it under each pinned encoding.", width)
        table = self._table(width, notes=height >= _ROOMY)
        least = len(self.workspace.encodings.slots) + 1  # one band of the stack
        if len(table) + least > height:
            table = self._table(width, notes=False, wrap=False)
        stack = self._stack(width, height - len(table) - 1)
        lines = [row(line) for line in (*table, Text(), *stack)][:height]
        return self.scrolled((), lines, width + 1, height)  # they fit, so there is no scrollbar

    def _table(self, width: int, *, notes: bool, wrap: bool = True) -> list[Text]:
        workspace, buffer = self.workspace, self.workspace.document.buffer
        slots, absent = [], []
        for slot in workspace.encodings.slots:
            if slot.index and (tally := workspace.tally(slot.index)):
                price, example = slot.price or slot.example_price, slot.example
                if example and not (price and price.input):
                    price = example = None
                slots.append(TalliedEncoding(slot.index.encoding, tally, price, example))
            else:
                absent.append(
                    Text(f"{visible(slot.name)}: {waiting(slot)}", workspace.styles.muted)
                )
        start, end = workspace.document.selection or (0, len(buffer))
        size = buffer.byte_offset(end) - buffer.byte_offset(start)
        figures = compare_rows(slots, end - start, size, workspace.plan)
        absent = [Text(" · ").join(absent)] if absent else []
        return [
            *compare_table(figures, workspace.styles, width, notes=notes, caveats=False, wrap=wrap),
            *absent,
        ]

    def _stack(self, width: int, height: int) -> list[Text]:
        workspace, buffer = self.workspace, self.workspace.document.buffer
        loaded = [
            e.index for e in workspace.encodings.slots if e.index and e.index.encoding.has_ids
        ]
        indexes = {index.encoding.name: index for index in loaded}.values()  # models share some
        reach = max(height // (len(indexes) + 1), 1) * width  # more characters than fit
        cursor = min(workspace.document.cursor, len(buffer) - 1)
        if not self._start <= cursor < self._start + reach * 3 // 4:
            line_start = buffer.line_start(buffer.line_of(cursor))
            self._start = line_start if cursor - line_start < reach // 2 else cursor - reach // 8
        start = grapheme_start(buffer, self._start)
        end = grapheme_end(buffer, min(start + reach, len(buffer)))
        base = buffer.byte_offset(start)
        lanes = [
            Lane(index.encoding.name, tokens.shifted(-base), index.encoding.kind)
            for index in indexes
            if (tokens := index.tokens(start, end)) is not None
        ]
        data, at = utf8(buffer.slice(start, end)), buffer.byte_offset(cursor) - base
        return stacked_rows(data, lanes, workspace.styles, width, max(height, 0), at)
