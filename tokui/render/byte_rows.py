"""The bytes around the cursor: character, UTF-8 and token, one above the other."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from tokui.encodings.tokens import Tokens
from tokui.render.chips import DROPPED, inked
from tokui.render.palette import Palette
from tokui.text.standins import Part, describe, parts
from tokui.text.utf8 import bit_pattern, byte_offsets, role, utf8

_LABELS = ("text  ", "UTF-8 ", "id    ")


@dataclass(slots=True)
class Column:
    """The bytes of one character that lie in one token."""

    character: int  # its offset in the text
    start: int
    data: bytes
    label: list[Part]
    rule: str  # what stands before it: a boundary between tokens, or a space
    ids: str
    width: int = 0


def columns(text: str, tokens: Tokens | None) -> list[Column]:
    """`tokens` has spans in bytes from the start of `text`, and is None if they are not known."""
    data, at = utf8(text), byte_offsets(text)
    ids: dict[int, list[str]] = {}
    if tokens is not None:
        for id, start in zip(tokens.ids, tokens.starts, strict=True):
            ids.setdefault(max(start, 0), []).append(str(id))
        for start, _ in tokens.dropped(len(data)):
            ids.setdefault(start, [DROPPED])
    edges = sorted({*at, *(edge for edge in ids if edge < len(data))})
    found = []
    for start, end in pairwise(edges):
        character = bisect_right(at, start) - 1
        whole = at[character] == start
        rule = ("│" if whole else "┊") if start in ids else ""
        label = parts(text[character], spaces=True) if whole else []
        column = Column(
            character, start, data[start:end], label, rule, " ".join(ids.get(start, ()))
        )
        column.width = max(3 * len(column.data) - 1, sum(cell_len(shown) for shown, _ in label))
        found.append(column)
    owed = 0  # a token's last column is widened until its id fits
    for column, following in zip(found, [*found[1:], None], strict=True):
        owed = (len(column.ids) if column.rule else owed - 1) - column.width
        if following is None or following.rule:
            column.width += max(owed, 0)
    return found


def around(found: list[Column], character: int, width: int) -> list[Column]:
    """The columns that fit, with the cursor's near the middle."""
    room = width - len(_LABELS[0])
    first = stop = next((i for i, c in enumerate(found) if c.character >= character), len(found))
    while stop < len(found) and found[stop].character == character:
        room -= span(found[stop])
        stop += 1
    while True:
        before = first, stop
        if first and span(found[first - 1]) <= room:
            first -= 1
            room -= span(found[first])
        if stop < len(found) and span(found[stop]) <= room:
            room -= span(found[stop])
            stop += 1
        if before == (first, stop):
            break
    opening = max((i for i in range(first, stop) if found[i].rule), default=first)
    id_is_cut = opening < stop and len(found[opening].ids) + 3 > sum(map(span, found[opening:stop]))
    return found[first : opening if id_is_cut and found[opening].character > character else stop]


def span(column: Column) -> int:
    return column.width + (3 if column.rule else 1)


def character_at(shown: Sequence[Column], x: int) -> int | None:
    """The offset of the character drawn in a cell."""
    x -= len(_LABELS[0])
    return next((column.character for column in shown if (x := x - span(column)) < 0), None)


def byte_rows(shown: Sequence[Column], marks: dict[int, Style], palette: Palette) -> list[Text]:
    """Three rows. `marks` are the styles of characters: the cursor's, the selection's."""
    top, middle, bottom = (Text.assemble((label, palette.muted)) for label in _LABELS)
    cells = len(_LABELS[0])
    for column in shown:
        mark = marks.get(column.character, Style())
        style = palette.warning if column.rule == "┊" else palette.muted
        for row in (top, middle):
            row.append(f" {column.rule} " if column.rule else " ", style)
        if column.rule:
            bottom.pad_right(cells - bottom.cell_len)
            bottom.append(f" {column.rule} ", style).append(column.ids)
        label = inked(column.label, palette.plain.over(mark))
        top.append_text(label).pad_right(column.width - label.cell_len)
        under = palette.hover if mark else mark  # the bytes keep the colours of their roles
        hexes = (Text(f"{byte:02x}", palette.bytes[role(byte)] + under) for byte in column.data)
        middle.append_text(Text(" ").join(hexes))
        middle.pad_right(column.width - 3 * len(column.data) + 1)
        cells += span(column)
    return [top, middle, bottom]


def character_rows(character: str, pieces: int, palette: Palette, width: int) -> list[Text]:
    """A character's name, and the bits of its bytes with the markers apart."""
    data = utf8(character)
    facts = f", {len(data)} byte{'s' * (len(data) > 1)}" + f", in {pieces} pieces" * (pieces > 1)
    name = Text(describe(character))
    name.truncate(max(width - len(facts), 8), overflow="ellipsis")
    bits = Text(" ").join(
        Text.assemble((f"{marker}·", palette.muted), (payload, palette.bytes[role(byte)]))
        for byte in data
        for marker, payload in [bit_pattern(byte)]
    )
    return [name.append(facts, palette.muted), bits]
