"""Draw the changes of a diff: removed text in red and added text in green, with context."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import distance
from rich.console import Group
from rich.text import Text

from tokui.analysis.diff import Diff, Form, Side
from tokui.analysis.diff.changes import TokenChange
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.chips import Chip, chips, chips_text, inked, piece_parts
from tokui.render.parts.styles import Ink, Styles
from tokui.render.parts.tables import left_out, table
from tokui.text.standins import parts
from tokui.text.utf8 import character_end, character_start

_CONTEXT = 24  # characters before and after a change
_NEAR = 4  # changes with at most this many tokens between them are drawn together
_MOST_TOGETHER = 6
_LONGEST = 60  # tokens drawn of one side of a change
_LONGEST_TEXT = 400  # characters drawn of one side of a change


def change_list(diff: Diff, styles: Styles, limit: int | None) -> Group:
    """For each group of changes, a row for A that starts with − and a row for B with +."""
    shown = diff.changes[:limit]
    grid = table(styles, ">", "", "")
    for number, group in enumerate(_groups(shown)):
        if number:
            grid.add_row(Text(), Text(), Text())
        old = _row(diff, diff.a, [change[:2] for change in group], styles.removed, "[--]", styles)
        new = _row(diff, diff.b, [change[2:] for change in group], styles.inserted, "{++}", styles)
        grid.add_row(Text(_where(diff, group[0]), styles.muted), Text("−", styles.error), old)
        grid.add_row(Text(), Text("+", styles.good), new)
    return Group(grid, *left_out(len(diff.changes) - len(shown), "more change", styles))


def token_with_id(side: Side, index: int, styles: Styles) -> Text:
    for block, token in side.stretches(index, index + 1):
        id = f" (id {token.ids[0]})" if block.has_ids else ""
        chip = chips_text(_chips(side, index, index + 1), styles, lines=False)
        return Text.assemble(chip, (id, styles.muted))
    return Text("the end", styles.muted)


def _groups(changes: Sequence[TokenChange]) -> list[list[TokenChange]]:
    groups: list[list[TokenChange]] = []
    for change in changes:
        is_near = groups and change.b_start - groups[-1][-1].b_end <= _NEAR
        if is_near and len(groups[-1]) < _MOST_TOGETHER:
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _where(diff: Diff, change: TokenChange) -> str:
    """In a text, the line and column of the first changed character. Otherwise, the token."""
    if diff.form is not Form.TEXT:
        return f"token {change.b_start + 1:,}" if diff.adds_up else ""
    old, new = diff.a.spelling(*change[:2]), diff.b.spelling(*change[2:])
    position = diff.b.start(change.b_start) + distance.Prefix.similarity(old, new)
    if change is diff.changes[0] and diff.b_place:
        position = diff.b_place.position
    return "{}:{}".format(*diff.b.line_and_column(position))


def _row(
    diff: Diff, side: Side, ranges: list[tuple[int, int]], ink: Ink, marks: str, styles: Styles
) -> Text:
    """One side's text around these ranges of tokens. Without colour, `marks` enclose each range."""
    start, end = side.start(ranges[0][0]), side.start(ranges[-1][1])
    row = _context(side.text[max(start - _CONTEXT, 0) : start], styles, before=start > _CONTEXT)
    for (first, last), (following, _) in pairwise([*ranges, (ranges[-1][1], 0)]):
        if first < last:
            changed = _changed(side, first, last, ink, styles, by_token=diff.form is Form.IDS)
            row += changed if styles.colour else Text.assemble(marks[:2], changed, marks[2:])
        end = side.end(last - 1) if first < last else side.start(last)
        row += _context(side.text[end : side.start(following)][:_LONGEST_TEXT], styles)
    more = end + _CONTEXT < len(side.text)
    return row + _context(side.text[end : end + _CONTEXT], styles, after=more)


def _context(text: str, styles: Styles, *, before: bool = False, after: bool = False) -> Text:
    dots = ("…", styles.muted)
    return Text.assemble(
        dots if before else "", inked(parts(text), styles.plain), dots if after else ""
    )


def _changed(side: Side, first: int, last: int, ink: Ink, styles: Styles, by_token: bool) -> Text:
    """The text of some tokens, or the tokens one by one if their text would hide the change."""
    stop = min(last, first + _LONGEST)
    text = side.spelling(first, stop)
    if by_token or not text:
        pieces = (inked(chip.parts, ink) for chip in _chips(side, first, stop))
        drawn = Text("│", styles.muted).join(pieces)
    else:
        # Spaces are drawn as dots at the ends, where they could not be seen.
        shown = text[:_LONGEST_TEXT]
        head, tail = len(shown) - len(shown.lstrip()), len(shown.rstrip())
        tail = max(head, tail)
        drawn = inked(parts(shown[:head], spaces=True), ink) + inked(parts(shown[head:tail]), ink)
        drawn += inked(parts(shown[tail:], spaces=True), ink)
        drawn.append("…" if shown != text else "", styles.muted)
    if stop < last:
        drawn.append(f" … {last - stop:,} more tokens", styles.muted)
    return drawn


def _chips(side: Side, first: int, last: int) -> Iterator[Chip]:
    for block, tokens in side.stretches(first, last):
        data = block.data
        if block.has_ids:
            yield from chips(side.encoding, data, tokens, tokens.starts[0], tokens.ends[-1])
            continue
        kind = TokenKind.SPECIAL if side.encoding.has_ids else TokenKind.TEXT
        for start, end in zip(tokens.starts, tokens.ends, strict=True):
            first_byte = character_start(data, max(start, end - _LONGEST_TEXT))
            yield Chip(
                0, start, end, kind, piece_parts(data[first_byte : character_end(data, end)])
            )
