"""Blocks: stretches of text between safe cuts, and what is known of their tokens."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tally, Tokens
from tokui.errors import InputError
from tokui.text.utf8 import utf8

# A block's weights: these three, then the fields of a Tally.
CHARACTERS, PENDING, FAILED, TOKENS = range(4)
AT_ONCE = 3000  # the most characters between two cuts that a keystroke waits for
_WORTH_LOADING = 1 << 16  # characters, from which a whole vocabulary pays
_BULK = 1024  # characters in a block that is far from any edit


class Detail(NamedTuple):
    """A block's tokens and its split characters, in bytes from its start."""

    tokens: Tokens
    split: Sequence[int]

    @classmethod
    def of(cls, encoding: Encoding, text: str, before: str) -> "Detail":
        tokens = encoding.tokenize_part(text, before)
        split = () if text.isascii() else sorted(tokens.split_characters(utf8(text)))
        return cls(tokens, array("I", split))


@dataclass(slots=True, eq=False)
class Block:
    """The counts of the text between two safe cuts. Its ids are worked out only when needed."""

    weights: tuple[int, ...]
    detail: Detail | None = None
    error: str | None = None

    @property
    def length(self) -> int:
        return self.weights[CHARACTERS]

    @classmethod
    def pending(cls, length: int) -> "Block":
        return cls((length, length, 0, *Tally()))

    @classmethod
    def failed(cls, length: int, error: str) -> "Block":
        return cls((length, 0, 1, *Tally()), error=error)

    @classmethod
    def measure(cls, encoding: Encoding, text: str, before: str) -> "Block":
        try:
            if len(text) <= AT_ONCE:
                return cls((len(text), 0, 0, *encoding.tally_part(text, before)))
            detail = Detail.of(encoding, text, before)
        except InputError as error:
            return cls.failed(len(text), str(error))
        return cls((len(text), 0, 0, *encoding.tally_tokens(text, detail.tokens)), detail)


def measure_each(encoding: Encoding, parts: Sequence[tuple[str, str]]) -> list[Block]:
    """Measure some short texts. Each comes with the character before it."""
    encoding = encoding.changed(is_for_edits=True)
    return [Block.measure(encoding, text, before) for text, before in parts]


def detail_each(encoding: Encoding, parts: Sequence[tuple[str, str]]) -> list[Detail]:
    encoding = encoding.changed(is_for_edits=True)
    return [Detail.of(encoding, text, before) for text, before in parts]


def measure_long(encoding: Encoding, text: str, before: str) -> list[Block]:
    """Cut a text into blocks, and measure them."""
    encoding = encoding.changed(is_for_edits=len(text) < _WORTH_LOADING)
    return [Block.measure(encoding, *part) for part in encoding.cuts.parts([text], _BULK, before)]


def overlapping(tokens: Tokens, start: int, end: int | None) -> slice:
    """Find the tokens that touch a range of bytes. An empty one goes with what follows it."""
    first = min(bisect_right(tokens.ends, start), bisect_left(tokens.starts, start))
    return slice(first, len(tokens) if end is None else bisect_left(tokens.starts, end))
