"""Tables of figures as plain rows. Columns that do not fit are moved below the others."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from tokui.render.parts.styles import Styles
from tokui.text.graphemes import graphemes
from tokui.text.widths import first_cells

GAP = 2
_USUAL_FILE = re.compile(r"(?<=[^./])/(tokenizer\.(json|model)|tekken\.json|vocab\.(json|txt))$")


class Column(NamedTuple):
    """One column of a table: its header, its cells and their alignment."""

    header: str  # one line or two
    cells: Sequence[Text]
    right: bool = True

    @property
    def width(self) -> int:
        lines = [*self.header.split("\n"), *(cell.plain for cell in self.cells)]
        return max(map(cell_len, lines))


def spare(columns: Sequence[Column], width: int) -> int:
    """The cells left for one more column beside these."""
    return width - sum(column.width + GAP for column in columns)


def column_rows(
    names: Column, columns: Sequence[Column], styles: Styles, width: int, *, wrap: bool = True
) -> list[Text]:
    """The rows of a table. Columns that do not fit start another table, if `wrap` is on.

    Each table has `names` as its first column.
    """
    bands: list[list[Column]] = []
    room = 0
    for column in columns:
        if not bands or column.width > room:
            if bands and not wrap:
                break
            bands.append([names])
            room = spare([names], width)
        bands[-1].append(column)
        room -= column.width + GAP
    return [row for band in bands for row in (Text(), *_band(band, styles))][1:]


def shortened(label: str, width: int, *, keep_end: bool = False) -> str:
    """A label cut to `width` cells. Use `keep_end` for paths, which differ at their end."""
    if cell_len(label) <= width:
        return label
    if not keep_end:
        return (
            label[: max(width - 1, 0)] if label.isascii() else first_cells(label, width - 1)
        ) + "…"
    kept: list[str] = []
    for grapheme in reversed(list(graphemes(label))):
        if (width := width - cell_len(grapheme)) < 1:
            break
        kept.append(grapheme)
    return "…" + "".join(reversed(kept))


def short_names(paths: Sequence[str]) -> list[str]:
    """Each path's shortest end that no other path has. tokenizer.json goes by its folder."""
    split = {path: _USUAL_FILE.sub("", path.rstrip("/")).split("/") for path in paths}
    ends = Counter(tuple(parts[-n:]) for parts in split.values() for n in range(1, len(parts) + 1))

    def short(path: str) -> str:
        own = (split[path][start:] for start in reversed(range(len(split[path]))))
        return next(("/".join(end) for end in own if ends[tuple(end)] == 1), "") or path

    return list(map(short, paths))


def _band(columns: Sequence[Column], styles: Styles) -> list[Text]:
    depth = max(column.header.count("\n") for column in columns) + 1
    rows = [Text(no_wrap=True) for _ in range(depth + len(columns[0].cells))]
    for index, column in enumerate(columns):
        lines = ([""] * depth + column.header.split("\n"))[-depth:]
        cells = [*(Text(line, styles.muted) for line in lines), *column.cells]
        width = column.width
        for row, cell in zip(rows, cells, strict=True):
            padding = " " * (width - cell.cell_len)
            row.append(" " * (GAP if index else 0) + (padding if column.right else ""))
            row.append_text(cell)
            row.append("" if column.right else padding)
    return rows
