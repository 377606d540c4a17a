"""The bytes around the cursor: character, UTF-8 and token, one above the other."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from tokui.count import counted
from tokui.encodings.tokens import Tokens
from tokui.render.panes.wrapping import Row
from tokui.render.parts.chips import DROPPED
from tokui.render.parts.styles import Styles
from tokui.text.standins import DrawnPart, describe, parts
from tokui.text.utf8 import bit_pattern, byte_offsets, role, utf8
from tokui.text.widths import padded

_LABELS = ("text  ", "UTF-8 ", "id    ")


@dataclass(slots=True)
class ByteColumn:
    """The bytes of one character that lie in one token."""

    character: int  # its offset in the text
    start: int
    data: bytes
    label: tuple[DrawnPart, ...]
    label_width: int
    rule: str  # what stands before it: a boundary between tokens, or a space
    ids: str
    width: int


def columns(text: str, tokens: Tokens | None) -> list[ByteColumn]:
    """The columns of a text. The spans of `tokens` count from its start; None means unknown."""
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
        label, size = _label(text[character]) if whole else ((), 0)
        own_ids = " ".join(ids[start]) if rule else ""
        width = max(3 * (end - start) - 1, size)
        found.append(
            ByteColumn(character, start, data[start:end], label, size, rule, own_ids, width)
        )
    owed = 0  # a token's last column is widened until its id fits
    for column, following in zip(found, [*found[1:], None], strict=True):
        owed = (len(column.ids) if column.rule else owed - 1) - column.width
        if following is None or following.rule:
            column.width += max(owed, 0)
    return found


def around(found: list[ByteColumn], character: int, width: int) -> list[ByteColumn]:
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
    starts = [i for i in range(stop) if found[i].rule]
    if (
        starts
        and found[starts[-1]].character > character
        and not _holds_id(found[starts[-1] : stop])
    ):
        stop = starts[-1]
    shown = found[first:stop]
    if shown and not shown[0].rule and (earlier := [i for i in starts if i < first]):
        shown[0].ids = found[earlier[-1]].ids  # a token that starts out of sight keeps its id
        if not _holds_id(list(takewhile(lambda column: not column.rule, shown))):
            shown[0].ids = ""
    return shown


def _holds_id(token: list[ByteColumn]) -> bool:
    return len(token[0].ids) <= token[0].width + sum(map(span, token[1:]))


def span(column: ByteColumn) -> int:
    """The cells that a column takes, with the boundary or the space before it."""
    return column.width + (3 if column.rule else 1)


def column_at(shown: Sequence[ByteColumn], x: int) -> ByteColumn | None:
    """The column that is drawn in a cell."""
    x -= len(_LABELS[0])
    return next((column for column in shown if (x := x - span(column)) < 0), None)


def byte_rows(shown: Sequence[ByteColumn], marks: dict[int, Style], styles: Styles) -> list[Row]:
    """The rows of text, bytes and ids. `marks` has the styles of highlighted characters."""
    top, middle, bottom = ([Segment(label, styles.muted)] for label in _LABELS)
    space, behind = Segment(" ", styles.blank), 0  # cells that the row of ids is behind the others
    for column in shown:
        rule = space
        if column.rule:
            rule = Segment(f" {column.rule} ", styles.muted if column.label else styles.warning)
        if column.ids:
            bottom += Segment(" " * behind), rule, Segment(column.ids)
            behind = -len(column.ids) - len(rule.text)
        behind += span(column)
        mark = marks.get(column.character)
        ink = styles.plain.over(mark) if mark else styles.plain
        top += rule, *[Segment(text, ink[faint]) for text, faint in column.label]
        if spare := column.width - column.label_width:
            top.append(Segment(" " * spare, styles.blank))
        for number, byte in enumerate(column.data):
            middle += space if number else rule, _byte_segment(byte, mark is not None, styles)
        if spare := column.width - 3 * len(column.data) + 1:
            middle.append(Segment(" " * spare, styles.blank))
    ids = tuple(segment for segment in bottom if segment.text)
    return [tuple(top), tuple(middle), ids if len(ids) > 1 else ()]


@lru_cache(maxsize=256)
def character_rows(character: str, pieces: int, styles: Styles, width: int) -> tuple[Text, Text]:
    """A character's name, and the bits of its bytes, with UTF-8's marker bits set apart."""
    data = utf8(character)
    facts = f", {counted(len(data), 'byte')}" + (f", in {pieces} pieces" if pieces > 1 else "")
    name = Text(describe(character))
    if name.cell_len + len(facts) > width:  # the bytes can be seen above it
        facts = f", in {pieces} pieces" if pieces > 1 else ""
    name.truncate(max(width - len(facts), 8), overflow="ellipsis")
    bits = Text(" ").join(
        Text.assemble((f"{marker}·", styles.muted), (payload, styles.bytes[role(byte)]))
        for byte in data
        for marker, payload in [bit_pattern(byte)]
    )
    return name.append(facts, styles.muted), bits


@lru_cache(maxsize=4096)
def _label(character: str) -> tuple[tuple[DrawnPart, ...], int]:
    label = tuple((padded(text), faint) for text, faint in parts(character, spaces=True))
    return label, sum(cell_len(text) for text, _ in label)


@lru_cache(maxsize=1024)
def _byte_segment(byte: int, marked: bool, styles: Styles) -> Segment:
    """A byte always has the colour of its role, so a mark only underlines it."""
    return Segment(f"{byte:02x}", styles.bytes[role(byte)] + (styles.hover if marked else None))
