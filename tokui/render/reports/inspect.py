"""A text's pieces, and the table of its tokens."""

from itertools import islice

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tokui.analysis.inspection import Inspection
from tokui.count import counted
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.chips import Chip, chip_text, chips, chips_text
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import left_out, table
from tokui.text.standins import visible

_HEX = 12  # bytes shown of one span


def inspection_report(
    inspection: Inspection, styles: Styles, limit: int | None = 200, raw: bool = False
) -> Group:
    """Draw the first `limit` pieces and their table, and then the counts of the whole text."""
    every = chips(inspection.encoding, inspection.data, inspection.tokens)
    shown = list(islice(every, limit)) if inspection.encoding.has_ids else []
    blocks: list[RenderableType] = []
    if shown:
        blocks += [chips_text(shown, styles), Text(), _table(inspection, shown, styles, raw)]
        left = len(inspection.tokens) - sum(chip.id is not None for chip in shown)
        blocks += [*left_out(left, "more token", styles), Text()]
    return Group(*blocks, *_summary(inspection, styles))


def _table(inspection: Inspection, shown: list[Chip], styles: Styles, raw: bool) -> Table:
    kinds = ["dropped" if chip.id is None else chip.kind.value for chip in shown]
    has_kinds = set(kinds) != {TokenKind.TEXT}
    headers = [">id", "piece", ">span", "bytes"]
    grid = table(styles, *headers, *(["spelling"] if raw else []), *(["kind"] if has_kinds else []))
    number = 0
    for chip, kind in zip(shown, kinds, strict=True):
        source = inspection.data[chip.start : min(chip.end, chip.start + _HEX)]
        more = " …" if chip.end - chip.start > _HEX else ""
        cells = [
            Text("" if chip.id is None else str(chip.id)),
            chip_text(chip, number, styles),
            Text(f"{chip.start}–{chip.end}", styles.muted),
            Text(source.hex(" ") + more, styles.muted),
        ]
        if raw:
            spelling = None if chip.id is None else inspection.encoding.spelling(chip.id)
            cells.append(Text(visible(spelling or "")))
        if has_kinds:
            cells.append(Text("" if kind == TokenKind.TEXT else kind, styles.warning))
        grid.add_row(*cells)
        number = 0 if "↵" in chip.label else number + 1
    return grid


def _summary(inspection: Inspection, styles: Styles) -> list[Text]:
    encoding, counts = inspection.encoding, inspection.counts
    head = [visible(encoding.name)] + (
        [f"{encoding.trust.label}, with no pieces"] if not encoding.has_ids else []
    )
    if counts.tokens and encoding.has_ids:
        head.append(f"{counts.characters / counts.tokens:.2f} characters per token")
    sizes = [counted(counts.characters, "character"), counted(counts.bytes, "byte")]
    if counts.graphemes != counts.characters:
        sizes.insert(1, counted(counts.graphemes, "grapheme"))
    if encoding.has_ids:
        sizes.append(counted(counts.split_characters, "split character"))
    total = counted(counts.tokens, "token", encoding.trust)
    return [
        Text.assemble((total, styles.strong), " · ", " · ".join(head)),
        Text(" · ".join(sizes), styles.muted),
    ]
