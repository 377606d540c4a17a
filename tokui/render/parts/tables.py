"""Tables, bars and numbers in one common style, and tables as CSV and Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tokui.count import counted
from tokui.render.parts.styles import Styles
from tokui.text.standins import harmless, visible

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def table(styles: Styles, *headers: str) -> Table:
    """A table with no lines. Start a header with `>` to align its column to the right.

    Cells must be `Text`: a `str` would be read as markup.
    """
    headed = any(header.removeprefix(">") for header in headers)
    grid = Table(box=None, pad_edge=False, header_style=styles.muted, show_header=headed)
    for header in headers:
        right = header.startswith(">")
        grid.add_column(
            Text(visible(header.removeprefix(">"))),
            justify="right" if right else "left",
            overflow="fold",
            no_wrap=right,
        )
    return grid


def labelled(styles: Styles, rows: Iterable[tuple[str, RenderableType]]) -> Table:
    """Values, each with its label at the left."""
    grid = table(styles, "", "")
    grid.columns[0].no_wrap = True
    for label, value in rows:
        grid.add_row(Text(label, styles.muted), value)
    return grid


def spaced(blocks: Iterable[RenderableType]) -> Group:
    """Blocks with an empty line between each two."""
    return Group(*[part for block in blocks for part in (Text(), block)][1:])


def left_out(count: int, noun: str, styles: Styles) -> list[Text]:
    """The line under a list that was cut short, if it was."""
    return [Text(f"… and {counted(count, noun)}", styles.muted)] if count > 0 else []


def bar(share: float, width: int) -> str:
    """A bar `width` cells wide, filled to the half cell. Any share above zero is visible."""
    halves = max(round(min(share, 1) * width * 2), 1 if share > 0 else 0)
    return ("━" * (halves // 2) + "╸" * (halves % 2)).ljust(width)


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    """CSV. A cell that a spreadsheet could read as a formula gets an apostrophe in front."""
    out = io.StringIO()
    csv.writer(out).writerows(map(_safe_cell, row) for row in rows)
    return out.getvalue()


def to_markdown(rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table whose first row is the header."""
    lines = [[_MARKDOWN.sub(r"\\\g<0>", visible(str(cell))) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(lines[0]))
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _safe_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return str(cell).lower() if isinstance(cell, bool) else cell
    return ("'" if _FORMULA.match(cell) else "") + harmless(cell)
