"""One side of a comparison: its tokens, and where in its text each of them is."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import pairwise

from tokui.encodings.alignment import end_to_end
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.text.utf8 import character_end, character_start, from_utf8, utf8

BLOCK = 4096  # characters


@dataclass(frozen=True, slots=True)
class SideBlock:
    """A part of the text between safe cuts. Its tokens' spans are found only when needed."""

    first: int  # its first token, among the side's
    start: int  # its first character
    data: bytes
    tokens: Callable[[], Tokens]
    has_ids: bool  # False for an estimate's units, and for framing that nobody has published

    def position(self, offset: int) -> int:
        return self.start + len(from_utf8(self.data[:offset]))


@dataclass(repr=False)
class Side:
    """The text and tokens of A or of B. It is built by adding to it, and not changed later."""

    encoding: Encoding
    keys: list[Hashable] = field(default_factory=list)  # what is compared, usually ids
    text: str = ""
    _blocks: list[SideBlock] = field(default_factory=list)
    _texts: list[str] = field(default_factory=list)
    _length: int = 0

    @classmethod
    def of_text(cls, text: str, encoding: Encoding) -> "Side":
        side = cls(encoding)
        side._add_unspelled(encoding.frame[0])
        side.add_text(text)
        side._add_unspelled(encoding.frame[1])
        return side.finished()

    @classmethod
    def of_ids(cls, ids: Sequence[int], encoding: Encoding) -> "Side":
        encoding.require_ids()
        pieces = list(map(encoding.known_piece, ids))
        # A byte that makes no character becomes one "?", so that the spans still hold.
        data = b"".join(pieces).decode("utf-8", "surrogateescape").encode("utf-8", "replace")
        starts, ends = end_to_end(pieces)
        side = cls(encoding)
        first = 0
        for last in range(1, len(ids) + 1):
            low, high = starts[first], ends[last - 1]
            if last == len(ids) or (high - low > BLOCK and character_end(data, high) == high):
                spans = ([at - low for at in column[first:last]] for column in (starts, ends))
                own = ids[first:last]
                side._add(data[low:high].decode(), own, partial(Tokens, own, *spans))
                first = last
        return side.finished()

    def __len__(self) -> int:
        return len(self.keys)

    def add_text(self, text: str) -> None:
        encoding = self.encoding
        for part, before in encoding.cuts.parts([text], BLOCK):
            tokens = cache(partial(encoding.tokenize_part, part, before))
            if encoding.has_ids:
                self._add(part, encoding.recall_part(part, before), tokens)
            else:
                self._add_units(part, tokens().ends)

    def add_framing(self, label: str) -> None:
        """One token of a chat's framing, whose id is not published."""
        self._add(label, [label], partial(Tokens, [0], [0], [len(utf8(label))]), False)

    def _add_unspelled(self, ids: Sequence[int]) -> None:
        """Tokens that stand for no text, such as BOS."""
        self._add("", ids, partial(Tokens, ids, [0] * len(ids), [0] * len(ids)))

    def finished(self) -> "Side":
        self.text = "".join(self._texts)
        self._texts.clear()
        return self

    def stretches(self, first: int, last: int) -> Iterator[tuple[SideBlock, Tokens]]:
        """A range of tokens, block by block."""
        while first < min(last, len(self)):
            block = self._blocks[bisect_right(self._blocks, first, key=lambda b: b.first) - 1]
            tokens, own = block.tokens(), slice(first - block.first, last - block.first)
            yield block, Tokens(tokens.ids[own], tokens.starts[own], tokens.ends[own])
            first = block.first + len(tokens)

    def start(self, index: int) -> int:
        """The character in which a token starts. After the last token, the end of the text."""
        for block, token in self.stretches(index, index + 1):
            return block.position(character_start(block.data, token.starts[0]))
        return len(self.text)

    def end(self, index: int) -> int:
        """The position after the last character that a token touches."""
        for block, token in self.stretches(index, index + 1):
            return block.position(character_end(block.data, token.ends[0]))
        return len(self.text)

    def line_and_column(self, position: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, position)
        return line, position - self._line_starts[line - 1] + 1

    def spelling(self, first: int, last: int) -> str:
        """The whole characters that a range of tokens touches."""
        return self.text[self.start(first) : self.end(last - 1)] if first < last else ""

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def _add_units(self, text: str, ends: Sequence[int]) -> None:
        """An estimate has no ids, so its pieces are compared as text, with their spaces."""
        data = utf8(text)
        edges = [0, *ends[:-1], len(data)]
        units = [data[start:end] for start, end in pairwise(edges)]
        self._add(text, units, partial(Tokens, [0] * len(units), edges[:-1], edges[1:]), False)

    def _add(
        self,
        text: str,
        keys: Sequence[Hashable],
        tokens: Callable[[], Tokens],
        has_ids: bool = True,
    ) -> None:
        self._blocks.append(SideBlock(len(self), self._length, utf8(text), tokens, has_ids))
        self._texts.append(text)
        self._length += len(text)
        self.keys += keys
