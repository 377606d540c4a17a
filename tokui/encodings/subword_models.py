"""Subword models: the merges, entries and scores that split one word into tokens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tokui.text.json_positions import member_start, members

UNKNOWN_PENALTY = 10.0  # SentencePiece scores an unknown character this far below its rarest piece
Lookup = Callable[[str], int | None]


class Bpe(ABC):
    """A model that starts from characters or bytes, and merges pairs in order of rank."""

    @abstractmethod
    def spell(self, spelling: str) -> tuple[list[int], str]:
        """The ids that a word starts as, and the characters that have none and are dropped."""

    @abstractmethod
    def join(self, left: int, right: int) -> tuple[int, int] | None:
        """The rank of a pair's merge and the id that it makes, if the pair has one."""

    @abstractmethod
    def whole(self, spelling: str) -> int | None:
        """The word's id, if this model takes a whole word before trying any merge."""


@dataclass(frozen=True, slots=True)
class WordPiece:
    """A model that takes the longest entry that fits, from left to right."""

    find: Lookup
    prefix: str
    unknown: int
    longest_word: int


@dataclass(frozen=True, slots=True)
class Unigram:
    """A model that takes the split with the highest total score."""

    find: Lookup
    scores: Mapping[str, float]
    longest: int
    unknown: int
    unknown_score: float
    byte_fallback: bool


SubwordModel = Bpe | WordPiece | Unigram


def byte_tokens(find: Lookup, spelling: str) -> list[int]:
    """A spelling in `<0x00>` tokens; nothing if the vocabulary lacks one of them."""
    ids = [find(f"<0x{byte:02X}>") for byte in spelling.encode()]
    return [] if None in ids else [id for id in ids if id is not None]


def merges_of(tokenizer: Any) -> Iterator[tuple[int, int, int]]:
    """A BPE's merges in order of rank: the ids of the pair, and of what it makes."""
    model = tokenizer.model
    find, prefix = model.token_to_id, len(model.continuing_subword_prefix or "")
    for left, right in listed_in(model, "merges"):
        yield find(left), find(right), find(left + right[prefix:])


def listed_in(model: Any, key: str) -> Iterator[Any]:
    """A list in a model's JSON, item by item: parsing it at once would hold the GIL too long."""
    source = model.__getstate__().decode()
    return (member.value for member in members(source, member_start(source, 0, key)))
