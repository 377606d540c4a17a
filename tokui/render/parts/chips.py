"""Tokens as chips. A chip is a readable label for a token, whatever bytes the token holds."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rich.text import Text

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind, Tokens
from tokui.render.parts.styles import Ink, Styles
from tokui.text.standins import DrawnPart, parts
from tokui.text.utf8 import character_end, character_start, from_utf8

DROPPED = "⌀"
_LONGEST = 400  # bytes shown in one chip; an unknown token or dropped text can have any length
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_RUN = re.compile(r"([·⇥↵])\1{8,}")


class Chip(NamedTuple):
    """A token with its label. A chip with no id is text that the tokenizer dropped."""

    id: int | None
    start: int
    end: int
    kind: TokenKind
    parts: tuple[DrawnPart, ...]

    @property
    def label(self) -> str:
        return "".join([shown for shown, _ in self.parts])


# The kind and the label of tokens that hold whole characters, by their id and their bytes.
KnownLabels = dict[tuple[int, bytes], tuple[TokenKind, tuple[DrawnPart, ...]]]


def chips(
    encoding: Encoding,
    data: bytes,
    tokens: Tokens,
    covered: int = 0,
    size: int | None = None,
    known: KnownLabels | None = None,
) -> Iterator[Chip]:
    """The chips of the text `data`, including dropped text from byte `covered` up to `size`.

    `known` is filled as labels are made. Pass the same one for the next text of this encoding.
    """
    known = {} if known is None else known
    for id, start, end in zip(tokens.ids, tokens.starts, tokens.ends, strict=True):
        if covered < start:
            yield _dropped(data, covered, start)
        if covered < end:
            covered = end
        key = id, data[start:end]
        if label := known.get(key):
            yield Chip(id, start, end, *label)
            continue
        stop = min(end, len(data), start + _LONGEST)
        first, last = character_start(data, start), character_end(data, stop)
        stop = stop if stop == end else last
        piece = encoding.piece(id) or b""
        drawn = _drawn(data[first:last], start - first, stop - first, piece, encoding.continuation)
        label = encoding.kind(id), drawn + _more(end - stop)
        if (first, last) == (start, end):
            known[key] = label
        yield Chip(id, start, end, *label)
    if covered < (size := len(data) if size is None else size):
        yield _dropped(data, covered, size)


def word_chip(word: str, cost: int, start: int, end: int) -> Chip:
    """A word with its number of tokens raised after it, for an encoding that has no ids."""
    raised = str(cost).translate(_RAISED)
    return Chip(0, start, end, TokenKind.TEXT, (*_shown(word[:_LONGEST]), (raised, False)))


def piece_parts(piece: bytes) -> tuple[DrawnPart, ...]:
    """The label of a vocabulary entry. Bytes that make no character are shown in hex."""
    return _shown(piece.decode("utf-8", "surrogateescape"))


def inked(drawn: Iterable[DrawnPart], ink: Ink) -> Text:
    """Text and stand-ins, each in its style."""
    return Text.assemble(*((shown, ink.faint if faint else ink.text) for shown, faint in drawn))


def plain_lines(text: str, styles: Styles, *, marked: bool = False) -> Text:
    """A text with its line breaks. With `marked`, each line break is also shown as ↵."""
    end = Text.assemble(("↵" if marked else "", styles.muted), "\n")
    return end.join(inked(parts(line), styles.plain) for line in text.split("\n"))


def chip_text(chip: Chip, number: int, styles: Styles) -> Text:
    """A chip in the colour of a line's `number`th token."""
    return inked(chip.parts, styles.dropped if chip.id is None else styles.token(number, chip.kind))


def chips_text(drawn: Iterable[Chip], styles: Styles, *, lines: bool = True) -> Text:
    """Chips in a row. With `lines`, a new row starts after each chip that has a line end."""
    text = Text(overflow="fold")
    number = 0
    for chip in drawn:
        text.append((styles.separator or " ") if number else "", styles.muted)
        text.append_text(chip_text(chip, number, styles))
        number += 1
        if lines and any(faint and "↵" in shown for shown, faint in chip.parts):
            text.append("\n")
            number = 0
    text.rstrip()
    return text


def _dropped(data: bytes, start: int, end: int) -> Chip:
    stop = end if end - start <= _LONGEST else character_end(data, start + _LONGEST)
    first, last = character_start(data, start), character_end(data, stop)
    drawn = _source(data[first:last], start - first, stop - first)
    # WordPiece drops every space between words. Marking each would hide the real losses.
    mark = () if data[start:end] == b" " else ((DROPPED, True),)
    return Chip(None, start, end, TokenKind.TEXT, (*mark, *drawn, *_more(end - stop)))


def _more(size: int) -> tuple[DrawnPart, ...]:
    return ((f"…{size:,} more bytes", True),) if size > 0 else ()


@lru_cache(maxsize=8192)
def _drawn(whole: bytes, start: int, end: int, piece: bytes, mark: bytes) -> tuple[DrawnPart, ...]:
    """The label of a token whose span is `whole[start:end]`. `whole` holds whole characters."""
    span = whole[start:end]
    if span == piece:
        return _source(whole, start, end)
    if not span or span in (piece.removeprefix(mark), piece.removeprefix(b" ")):
        return piece_parts(piece)
    return (*_source(whole, start, end), ("→", True), *piece_parts(piece))


def _source(whole: bytes, start: int, end: int) -> tuple[DrawnPart, ...]:
    """The text of a span. A character that is partly in it gets its bytes' numbers: [1-3]."""

    def partial(first: int, last: int) -> tuple[DrawnPart, ...]:
        low, high = max(start, first) - first + 1, min(end, last) - first
        which = f"[{low}]" if low == high else f"[{low}-{high}]"
        return (*_shown(from_utf8(whole[first:last])), (which, True))

    head, tail = character_end(whole, start), character_start(whole, end)
    if head > tail:
        return partial(0, len(whole))
    return (
        *(partial(0, head) if start < head else ()),
        *_shown(from_utf8(whole[head:tail])),
        *(partial(tail, len(whole)) if tail < end else ()),
    )


def _shown(text: str) -> tuple[DrawnPart, ...]:
    return tuple(
        (_RUN.sub(lambda run: f"{run[1]}×{len(run[0])}", shown) if faint else shown, faint)
        for shown, faint in parts(text, spaces=True)
    )
