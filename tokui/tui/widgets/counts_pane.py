"""The Counts pane: the total under each pinned encoding, and the size of the text."""

from collections.abc import Sequence
from textwrap import wrap

from rich.segment import Segment
from textual import events

from tokui.analysis.compare import TalliedEncoding, compare_rows
from tokui.encodings.tokens import Tally
from tokui.render.panes.count_rows import CountedEncoding, count_rows, text_figures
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
        "The tokens of the text, or of the selection, under each pinned encoding, and their price "
        "as input. A bare encoding is shown with a current model that uses it. A ratio is to the "
        "fewest tokens. An estimate has a ~ and is not ranked, and neither is an encoding that "
        "drops text. Characters are code points, and a split character has its bytes in more than "
        "one token. Up and Down change the encoding."
    )

    def move_cursor(self, way: str, select: bool) -> bool:
        slots, active = self._slots(), self.workspace.encodings.active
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
        workspace, active = self.workspace, self.workspace.encodings.active
        has_text, slots = len(workspace.document.buffer) > 0, self._slots(height)
        tallies = {slot: workspace.tally(slot.index) for slot in self._slots() if slot.index}
        known = {
            slot: TalliedEncoding(slot.index.encoding, tally, slot.price or slot.example_price)
            for slot, tally in tallies.items()
            if slot.index and tally and (has_text or tally.tokens)
        }
        compared = compare_rows(list(known.values()), 0, 0, workspace.plan)
        results = dict(zip(known, compared, strict=True))
        listed = [
            CountedEncoding(
                *_names(slot),
                slot is active,
                results.get(slot) or ("" if tallies.get(slot) else waiting(slot)),
                slot.price or slot.example_price,
            )
            for slot in slots
        ]
        lines = count_rows(listed, workspace.styles, width) if listed else []
        facts = self._figures(tallies.get(active)) if has_text else []
        hidden = len(self._slots()) - len(slots)
        about = ["selection" * bool(workspace.document.selection), f"{hidden} more" * bool(hidden)]
        self.caption(" · ".join(filter(None, about)))
        room, wrapped = (
            height - len(lines),
            wrap("  ".join(f.replace(" ", "\xa0") for f in facts), width - 2),
        )
        figures = [
            (Segment("  " + line.replace("\xa0", " "), workspace.styles.muted),) for line in wrapped
        ]
        return [*lines, (), *figures] if len(figures) < room else [*lines, *figures[:room]]

    def _slots(self, height: int | None = None) -> list[EncodingSlot]:
        """As many encodings as fit, each once. Those that are not available are left out first."""
        slots, active = self.workspace.encodings.slots, self.workspace.encodings.active
        by_worth: dict[tuple[str, str], EncodingSlot] = {}
        for slot in sorted(slots, key=lambda slot: (slot is not active, bool(slot.error))):
            by_worth.setdefault(_names(slot), slot)
        kept = [*by_worth.values()][:height]
        return [slot for slot in slots if slot in kept]

    def _figures(self, tally: Tally | None) -> list[str]:
        buffer, encoding = self.workspace.document.buffer, self.workspace.encoding
        start, end = self.workspace.document.selection or (0, len(buffer))
        size = buffer.byte_offset(end) - buffer.byte_offset(start)
        exact = tally if encoding and encoding.has_ids else None
        return text_figures(end - start, size, buffer.words(start, end), exact)


def _names(slot: EncodingSlot) -> tuple[str, str]:
    model, encoding = slot.names
    return model or slot.example or "", encoding
