"""Tokens, and the bytes of the source that they stand for."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from tokui.count import counted
from tokui.text.utf8 import character_start, utf8


class TokenKind(StrEnum):
    """The role of a token in its vocabulary."""

    TEXT = "text"
    SPECIAL = "special"
    ADDED = "added"
    UNKNOWN = "unknown"


class AddedToken(NamedTuple):
    """A special token or a plain added token, with the options that transformers gives it."""

    content: str
    id: int | None = None  # None: its id in the vocabulary, or else the next free one
    special: bool = True
    lstrip: bool = False  # it takes the whitespace before it
    rstrip: bool = False  # it takes the whitespace after it
    single_word: bool = False
    normalized: bool = False  # it is found in the normalised text


@dataclass(frozen=True, slots=True)
class Tokens:
    """A text's tokens, in columns: an array takes 4 bytes a token where an object takes 96.

    Spans count bytes, not characters, since a token can end inside a character. Starts and ends
    never decrease. A span is empty for a token that the tokenizer added, and tokens share a span
    when one character was normalised into several.
    """

    ids: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]

    def __len__(self) -> int:
        return len(self.ids)

    def shifted(self, by: int) -> "Tokens":
        return Tokens(self.ids, [*map(by.__add__, self.starts)], [*map(by.__add__, self.ends)])

    def dropped(self, size: int) -> list[tuple[int, int]]:
        """The spans, in a text of `size` bytes, that no token covers."""
        gaps = zip(chain([0], self.ends), chain(self.starts, [size]), strict=True)
        return [(start, end) for start, end in gaps if start < end]

    def losses(self, data: bytes) -> tuple[int, int]:
        """The bytes of `data` that no token covers: `Tally.lost` and `Tally.lost_whitespace`."""
        gaps = b"".join([gap for s, e in self.dropped(len(data)) if (gap := data[s:e]) != b" "])
        lost = len(utf8("".join(gaps.decode("utf-8", "replace").split())))
        return lost, max(len(gaps) - lost, 0)

    def split_characters(self, data: bytes) -> set[int]:
        """The offsets of the characters whose bytes lie in more than one token."""
        split = set()
        covered = 0
        for start, end in zip(self.starts, self.ends, strict=True):
            if start < end:
                if (first := character_start(data, start)) < covered:
                    split.add(first)
                covered = end
        return split


def joined(parts: Iterable[tuple[Tokens, int]]) -> Tokens:
    """The tokens of a text, from each part's tokens and the part's size in bytes."""
    ids, starts, ends = array("I"), array("I"), array("I")
    offset = 0
    for tokens, size in parts:
        ids.extend(tokens.ids)
        starts.extend(map(offset.__add__, tokens.starts))
        ends.extend(map(offset.__add__, tokens.ends))
        offset += size
    return Tokens(ids, starts, ends)


class Tally(NamedTuple):
    """The counts for a text's tokens. The tallies of parts between safe cuts add up."""

    tokens: int = 0
    split: int = 0  # characters whose bytes lie in more than one token
    unknown: int = 0  # tokens that stand for text which the vocabulary cannot spell
    lost: int = 0  # bytes, other than whitespace, that no token covers
    special_strings: int = 0  # whether or not they were read as special tokens
    lost_whitespace: int = 0  # bytes that no token covers, except one space between two tokens

    @property
    def lossy(self) -> bool:
        return bool(self.unknown or self.lost)

    def describe_losses(self) -> str:
        """Say what the tokens leave out, as in "2 unknown tokens, 1 byte"."""
        losses = [
            (self.unknown, counted(self.unknown, "unknown token")),
            (self.lost, counted(self.lost, "byte")),
            (self.lost_whitespace, f"{counted(self.lost_whitespace, 'byte')} of whitespace"),
        ]
        return ", ".join(words for count, words in losses if count)

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(self, other, strict=True)))
