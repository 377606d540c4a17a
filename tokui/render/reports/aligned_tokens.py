"""One text under several encodings, with a row for each, and each character in one column.

Wherever any encoding has a boundary, every row gets a slot of one cell. The slot holds a boundary
mark in the rows that have the boundary, and a tie in the rows whose token continues.
"""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style
from rich.text import Span, Text

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind, Tokens
from tokui.render.parts.chips import DROPPED
from tokui.render.parts.columns import short_names, shortened
from tokui.render.parts.styles import Styles
from tokui.text.graphemes import graphemes
from tokui.text.standins import DrawnPart, parts, visible
from tokui.text.utf8 import character_end, character_start, from_utf8, utf8
from tokui.text.widths import cells

_UNKNOWN = "✗"
_TIE = "‿"
_SPACE = (("·", True),)
_MEANINGS = {
    "│": "boundary",
    _TIE: "same token",
    "┊": "inside a character",
    "‖": "several tokens",
    _UNKNOWN: "unknown",
    DROPPED: "dropped",
}
_ENTRIES = [f"{mark} {meaning}" for mark, meaning in _MEANINGS.items()]
LEGEND, SHORT_LEGEND = "  ".join(_ENTRIES), "  ".join(_ENTRIES[:3])
_OPENING = 2000  # characters
_OPENING_BANDS = 4
_LINE_END = re.compile(rb"\n(?![\r\n])")  # empty lines stay with the one before


class Lane(NamedTuple):
    """One encoding's tokens. Their spans may start before the text and end after it."""

    name: str
    tokens: Tokens
    kind: Callable[[int], TokenKind] = lambda id: TokenKind.TEXT  # Encoding.kind


# A part of the text that no encoding divides: its start, whether a slot comes before it, and its
# label. The label is empty if the part starts inside a character.
_Cell = tuple[int, bool, tuple[DrawnPart, ...]]


class _Band(NamedTuple):
    """As much text as fits in one row. It is drawn once for each encoding."""

    line: int  # where its line of the text starts; the colours start again there
    cells: list[_Cell]


def stacked_rows(
    data: bytes,
    lanes: Sequence[Lane],
    styles: Styles,
    width: int,
    limit: int,
    cursor: int | None = None,
) -> list[Text]:
    """At most `limit` rows: the first ones, or those around the byte `cursor`."""
    return [row for row, _ in _rows_and_marks(data, lanes, styles, width, limit, cursor)]


def _rows_and_marks(
    data: bytes, lanes: Sequence[Lane], styles: Styles, width: int, limit: int, cursor: int | None
) -> list[tuple[Text, set[str]]]:
    if not lanes or not data:
        return []
    names = short_names([lane.name for lane in lanes])
    names = [shortened(visible(name), max(width // 3, 1), keep_end=True) for name in names]
    gutter = max(map(cell_len, names)) + 1
    edges = [_edges(lane.tokens) for lane in lanes]
    cuts, agreed = set.union(*edges), set.intersection(*edges)
    bands = _in_view(
        _bands(data, cuts, max(width - gutter, 3)), max((limit + 1) // (len(lanes) + 1), 1), cursor
    )
    rows: list[tuple[Text, set[str]]] = []
    for band in bands:
        rows.append((Text(), set()))
        for name, lane in zip(names, lanes, strict=True):
            padded = name + " " * (gutter - cell_len(name))
            rows.append(_row(padded, lane, band, agreed, styles, cursor))
    for row, _ in rows:
        if width < gutter + 12:  # narrower than the widest stand-in
            row.truncate(width, overflow="crop")
    return rows[1 : limit + 1]


def stacked_opening(
    encodings: Sequence[Encoding], text: str, styles: Styles, width: int
) -> list[Text]:
    """The start of a text, with a key to the marks that it shows. Estimates have no row."""
    opening = text[:_OPENING]
    lanes = [
        Lane(encoding.name, encoding.tokenize_part(*part), encoding.kind)
        for encoding in {e.name: e for e in encodings if e.has_ids}.values()
        for part in islice(encoding.cuts.parts([text], _OPENING), 1)
    ]
    limit = _OPENING_BANDS * (len(lanes) + 1) - 1
    marked = _rows_and_marks(utf8(opening), lanes, styles, width, limit + len(lanes) + 1, None)
    rows = [row for row, _ in marked]
    drawn = {mark for _, marks in marked[:limit] for mark in marks}
    key = [f"{mark} {meaning}" for mark, meaning in _MEANINGS.items() if mark in drawn]
    if len(rows) > limit or opening != text:
        key.append("… the text continues")
    return [*rows[:limit], Text(), Text("  ".join(key), styles.muted)] if rows else []


def _edges(tokens: Tokens) -> set[int]:
    """Where a token, or a stretch of dropped text, starts."""
    return {*tokens.starts, *tokens.ends, min(tokens.starts[0], 0) if tokens else 0}


def _in_view(bands: Iterator[_Band], count: int, cursor: int | None) -> list[_Band]:
    """The first `count` bands, or those around the cursor. Later bands are not computed."""
    seen: list[_Band] = []
    current = 0
    for band in bands:
        if band.cells[0][0] <= (cursor or 0):
            current = len(seen)
        elif len(seen) >= (count if current < count else current + (count + 1) // 2):
            break
        seen.append(band)
    return seen[-count:]


def _bands(data: bytes, cuts: set[int], room: int) -> Iterator[_Band]:
    size = len(data)
    lines = {match.end() for match in _LINE_END.finditer(data)}
    stops = {cut for cut in cuts if 0 <= cut < size} | lines | {0, size}
    inside = set() if data.isascii() else {s for s in stops if s < size and data[s] >> 6 == 2}
    split: dict[int, list[int]] = {}  # the cuts inside each character that has any
    for cut in sorted(inside):
        split.setdefault(character_start(data, cut), []).append(cut)
    stops.update(split, [character_end(data, start + 1) for start in split])
    band, used = _Band(0, []), 0
    for start, end in pairwise(sorted(stops - inside)):
        within = split.get(start, ())
        for offset, label, width in _labels(data[start:end], room - 1):
            slot = not offset and start in cuts
            fresh = not offset and start in lines
            if band.cells and (fresh or used + slot + width + len(within) > room):
                yield band
                band, used = _Band(start if fresh else band.line, []), 0
            slot = slot or not used
            band.cells.append((start + offset, slot, label))
            used += slot + width + len(within)
        if within:
            band.cells.extend([(cut, True, ()) for cut in within])
    yield band


@lru_cache(maxsize=8192)
def _labels(source: bytes, room: int) -> tuple[tuple[int, tuple[DrawnPart, ...], int], ...]:
    """The offset, label and width of a part of the text, or of each grapheme if it is too wide."""
    text = from_utf8(source)
    drawn = tuple(parts(text, spaces=True))
    width = sum(cells(shown) for shown, _ in drawn)
    pieces = [utf8(grapheme) for grapheme in graphemes(text)] if width > room else []
    if len(pieces) < 2:
        return ((0, drawn, width),)
    labels, offset = [], 0
    for piece in pieces:
        labels.append((offset, *_labels(piece, room)[0][1:]))
        offset += len(piece)
    return tuple(labels)


def _row(
    name: str,
    lane: Lane,
    band: _Band,
    agreed: set[int],
    styles: Styles,
    cursor: int | None,
) -> tuple[Text, set[str]]:
    """One encoding's row of a band, and the marks in its slots."""
    marks = set()
    ids, starts, ends = lane.tokens.ids, lane.tokens.starts, lane.tokens.ends
    first = bisect_right(ends, band.line)
    drawn, cell_styles = [name], [styles.muted]
    until = 0  # where the token, or the dropped text, that is being drawn ends
    for start, slot, label in band.cells:
        mark = _TIE
        if start >= until:
            index = bisect_right(ends, start)
            if index < len(ids) and (since := starts[index]) <= start:
                until, kind = ends[index], lane.kind(ids[index])
                ink = styles.token(index - first, kind)
                if cursor is not None and since <= cursor < until:
                    ink = ink.over(styles.focus)
                several = bisect_right(starts, start) - bisect_left(starts, start) > 1
                mark = _UNKNOWN if kind is TokenKind.UNKNOWN else "‖" if several else "│"
            else:
                since = ends[index - 1] if index else 0
                until, ink = starts[index] if index < len(ids) else sys.maxsize, styles.dropped
                mark = "│" if label == _SPACE and until == start + 1 else DROPPED
            mark = _TIE if since < start else mark if label else "┊"
        if slot:
            drawn.append(mark)
            marks.add(mark)
            if mark in (_TIE, "┊"):
                cell_styles.append(ink.faint if mark == _TIE else ink.text)
            else:
                cell_styles.append(styles.rule if start in agreed else styles.heading)
        for shown, faint in label:
            drawn.append(shown)
            cell_styles.append(ink[faint])
    return _styled(drawn, cell_styles), marks


def _styled(drawn: list[str], styles: list[Style]) -> Text:
    """Neighbours in one style share a span, which saves time here and in drawing."""
    spans = []
    start = 0
    for end, style, following in zip(
        accumulate(map(len, drawn)), styles, [*styles[1:], None], strict=True
    ):
        if style is not following:
            spans.append(Span(start, start := end, style))
    return Text("".join(drawn), spans=spans, no_wrap=True)
