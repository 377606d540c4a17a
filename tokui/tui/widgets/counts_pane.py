"""The Counts pane: the total under each pinned encoding, and the size of the text."""

from collections.abc import Sequence

from textual import events

from tokui.analysis.compare import TalliedEncoding, compare_rows
from tokui.encodings.tokens import Tally
from tokui.render.panes.count_rows import CountedEncoding, TextFigures, count_rows, figure_rows
from tokui.render.panes.wrapping import Row
from tokui.render.parts.tables import bar
from tokui.tui.state.encodings import EncodingSlot
from tokui.tui.widgets.base import Pane


def waiting(slot: EncodingSlot) -> str:
    """Why an encoding has no total."""
    if slot.index:
        return (
            "cannot encode" if slot.index.error else f"counting… {int(100 * slot.index.progress)}%"
        )
    if slot.download:
        share = slot.download[1]
        return "downloading…" if share is None else f"{bar(share, 8)} {share:.0%} fetched"
    return "not available" if slot.error else "loading…"


class CountsPane(Pane):
    """Lists the pinned encodings with their totals. Choosing one makes it the active encoding."""

    TITLE = "Counts"
    HELP = (
        "The number of tokens under each pinned encoding, and its ratio to the fewest. With a "
        "selection, only the tokens in it are counted. An encoding that drops text, even line "
        "ends, is not ranked. An estimate has a ~ and is not ranked either. Characters are code "
        "points, and a split character has its bytes in more than one token. Up and Down change "
        "the encoding."
    )

    def move_cursor(self, way: str, select: bool) -> bool:
        slots, active = self.workspace.encodings.slots, self.workspace.encodings.active
        ready = [slot for slot in slots if slot.index or slot is active]
        if way in ("up", "down") and active in ready:
            step = 1 if way == "down" else -1
            self.workspace.choose_encoding(ready[(ready.index(active) + step) % len(ready)].name)
        return True

    def on_click(self, event: events.Click) -> None:
        slots, at = self._slots(self.inside.height), event.get_content_offset(self)
        if at is not None and at.y < len(slots):
            self.workspace.choose_encoding(slots[at.y].name)

    def paint(self, width: int, height: int) -> Sequence[Row]:
        workspace, styles, encodings = (
            self.workspace,
            self.workspace.styles,
            self.workspace.encodings,
        )
        has_text, slots = len(workspace.document.buffer) > 0, self._slots(height)
        hidden = len(encodings.slots) - len(slots)
        self.caption(
            "selection" if workspace.document.selection else "", f"{hidden} more" if hidden else ""
        )
        tallies = {slot: workspace.tally(slot.index) for slot in encodings.slots if slot.index}
        known = {
            slot: TalliedEncoding(slot.index.encoding, tally)
            for slot, tally in tallies.items()
            if slot.index and tally and (has_text or tally.tokens)
        }
        results = dict(zip(known, compare_rows(list(known.values()), 0, 0), strict=True))
        listed = [
            CountedEncoding(
                slot.name,
                slot is encodings.active,
                results.get(slot) or ("" if tallies.get(slot) else waiting(slot)),
            )
            for slot in slots
        ]
        lines = count_rows(listed, styles, width)
        room = height - len(lines)
        if not (has_text and room):
            return lines
        facts = figure_rows(self._figures(tallies.get(encodings.active)), styles, width, room)
        return [*lines, (), *facts] if len(facts) < room else [*lines, *facts]

    def _slots(self, height: int) -> list[EncodingSlot]:
        """As many encodings as fit. Those that are not available are the first to be left out."""
        slots, active = self.workspace.encodings.slots, self.workspace.encodings.active
        by_worth = sorted(slots, key=lambda slot: (slot is not active, bool(slot.error)))
        return [slot for slot in slots if slot in by_worth[: max(height, 1)]]

    def _figures(self, tally: Tally | None) -> TextFigures:
        buffer, encoding = self.workspace.document.buffer, self.workspace.encoding
        start, end = self.workspace.document.selection or (0, len(buffer))
        exact = tally if encoding and encoding.has_ids else None
        return TextFigures(
            characters=end - start,
            bytes=buffer.byte_offset(end) - buffer.byte_offset(start),
            words=buffer.words(start, end),
            split=exact.split if exact else None,
            tokens=exact.tokens if exact else None,
        )
