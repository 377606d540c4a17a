"""Paragraphs with their chips, read from a live index and kept until an edit touches them."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.live.index import LiveIndex
from tokui.render.parts.chips import Chip, KnownLabels, chips, word_chip
from tokui.text.editing.buffer import Buffer, Change
from tokui.text.editing.paragraphs import paragraph_at
from tokui.text.utf8 import byte_offsets, characters_before, utf8

_Words = tuple[tuple[str, int, int], ...]  # each word, where it ends, and its tokens
_KEPT = 400
_OVERHANG = 400  # characters read past a paragraph's end, for a token that runs over it


class Spot(NamedTuple):
    """A chip's place: where its paragraph starts, its number there, and its characters."""

    home: int
    number: int
    start: int
    end: int


@dataclass(slots=True, eq=False, weakref_slot=True)
class Passage:
    """A paragraph and the chips that start in it. Offsets count characters from its start."""

    text: str
    opens_line: bool
    is_last: bool
    chips: list[Chip] | None = None  # None while its tokens are not known
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    carried: int = 0  # characters at its start that belong to an earlier paragraph's token
    costs: list[int] | None = None  # the tokens of each chip, if the chips are words


class Passages:
    """The passages of one text under one encoding, each read when it is first needed."""

    def __init__(self, buffer: Buffer, index: LiveIndex | None) -> None:
        self.buffer = buffer
        self.index = index
        self._kept: dict[int, Passage] = {}  # by where they start
        self._homes: dict[int, int] = {}  # those starts, for positions asked since the last edit
        self._labels: KnownLabels = {}
        # Passages near an edit usually do not change. The same object keeps its layout.
        self._chipped = lru_cache(maxsize=64)(partial(_chipped, self._labels))

    def at(self, position: int) -> tuple[int, Passage]:
        """The passage that holds a position, and where it starts."""
        home = self._homes.get(position, position)
        if home not in self._kept:
            home, end, opens_line = paragraph_at(self.buffer, position)
            if len(self._kept) > _KEPT or len(self._homes) > _KEPT:
                self._forget()
            self._homes[position] = home
            if home not in self._kept:
                self._kept[home] = self._read(home, end, opens_line)
        return home, self._kept[home]

    def spot(self, home: int, number: int) -> Spot:
        """The place of the `number`th chip of the passage that starts at `home`."""
        passage = self.at(home)[1]
        return Spot(home, number, home + passage.starts[number], home + passage.ends[number])

    def spot_at(self, position: int) -> Spot | None:
        """The chip that holds a character, or at the end of the text the last character."""
        position = max(min(position, len(self.buffer) - 1), 0)
        home, passage = self.at(position)
        if position - home < passage.carried and self.index:
            tokens = self.index.tokens(home, home + 1)
            position = self.buffer.position_of_byte(tokens.starts[0]) if tokens else position
            home, passage = self.at(position)
            return self.spot(home, len(passage.chips) - 1) if passage.chips else None
        if not passage.chips:
            return None
        number = bisect_right(passage.ends, position - home)
        return self.spot(home, min(number, len(passage.chips) - 1))

    def follow(self, change: Change, start: int, end: int) -> None:
        """Forget the lines that hold a range whose tokens changed, and shift those after it."""
        low = self.buffer.line_start(self.buffer.line_of(start))
        high = self.buffer.line_start(self.buffer.line_of(end) + 1) - change.growth
        reaches_end = high + change.growth == len(self.buffer)
        self._homes.clear()
        self._kept = {
            home if home < low else home + change.growth: passage
            for home, passage in self._kept.items()
            if home < low or (home >= high and not reaches_end)
        }

    def forget_unknown(self) -> None:
        """Read again the passages that were waiting for their tokens."""
        self._kept = {home: kept for home, kept in self._kept.items() if kept.chips is not None}

    def _forget(self) -> None:
        """Keep the memory bounded, however far the user scrolls."""
        self._homes.clear()
        if len(self._kept) > _KEPT:
            self._kept.clear()
            self._labels.clear()

    def _read(self, start: int, end: int, opens_line: bool) -> Passage:
        text = self.buffer.slice(start, end)
        is_last = end == len(self.buffer) and not text.endswith("\n")
        index = self.index
        tokens = index.tokens(start, end) if index else None
        if index is None or tokens is None:
            return Passage(text, opens_line, is_last)
        if not index.encoding.has_ids:
            words = self._words(index.encoding, tokens, start, end)
            return _worded(text, opens_line, is_last, words)
        tokens, size = tokens.shifted(-self.buffer.byte_offset(start)), len(utf8(text))
        overhang = min(tokens.ends[-1] - size, _OVERHANG) if tokens else 0
        first = bisect_left(tokens.starts, 0)
        opening = index.encoding.frame[0] if start == 0 else ()
        closing = index.encoding.frame[1] if is_last else ()
        starts, ends = (
            (*[0] * len(opening), *edges[first:], *[size] * len(closing))
            for edges in (tokens.starts, tokens.ends)
        )
        return self._chipped(
            *(index.encoding, text, opens_line, is_last),
            Tokens((*opening, *tokens.ids[first:], *closing), starts, ends),
            min(tokens.ends[first - 1], size) if first else 0,
            self.buffer.slice(end, end + overhang) if overhang > 0 else "",
        )

    def _words(self, encoding: Encoding, tokens: Tokens, start: int, end: int) -> _Words:
        """The words that end in a range. A word is the text between two safe cuts.

        Claude's words start with the white space before them, which may be in an earlier line.
        """
        if not tokens:
            return ()
        first = min(self.buffer.position_of_byte(tokens.starts[0]), start)
        is_whole = tokens.ends[-1] <= self.buffer.byte_offset(end)
        text = self.buffer.slice(first, end)
        edges = [0, *encoding.cuts.find(text), len(text)]
        if not is_whole:  # the last word ends in a later range
            last = self.buffer.position_of_byte(tokens.starts[-1]) - first
            edges = [*(edge for edge in edges if edge < last), last]
        words, offset, counted = [], self.buffer.byte_offset(first), 0
        for low, high in pairwise(edges):
            offset += len(utf8(word := text[low:high]))
            if cost := bisect_left(tokens.starts, offset) - counted:
                words.append((word, first + high - start, cost))
                counted += cost
        return tuple(words)


@lru_cache(maxsize=64)
def _worded(text: str, opens_line: bool, is_last: bool, words: _Words) -> Passage:
    starts, ends = [max(end - len(word), 0) for word, end, _ in words], [end for _, end, _ in words]
    at = byte_offsets(text)
    drawn = [
        word_chip(word, cost, at[start], at[end])
        for (word, end, cost), start in zip(words, starts, strict=True)
    ]
    return Passage(text, opens_line, is_last, drawn, starts, ends, 0, [cost for *_, cost in words])


def _chipped(
    labels: KnownLabels,
    encoding: Encoding,
    text: str,
    opens_line: bool,
    is_last: bool,
    tokens: Tokens,
    carried: int,
    overhang: str,
) -> Passage:
    data = utf8(text + overhang)
    drawn = list(chips(encoding, data, tokens, carried, len(utf8(text)), labels))
    before = range(len(data) + 2) if data.isascii() else characters_before(data + b" ")
    starts = [before[chip.start + 1] - 1 for chip in drawn]
    size = len(data)
    ends = [
        before[chip.end if chip.end < size else size] if chip.start < chip.end else start
        for chip, start in zip(drawn, starts, strict=True)
    ]
    return Passage(text, opens_line, is_last, drawn, starts, ends, before[carried])
