"""Encoding the text around an edit straight from the rank index, one word at a time.

Even the smallest tiktoken object takes longer to build than all the rest of a keystroke. So here
the `regex` library finds the words, and `merged` does what tiktoken does with each. Text on which
the two libraries might disagree is left to tiktoken.
"""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial

import regex

from tokui.encodings.adapters.rank_index import RankIndex

_LONGEST_WORD = 256  # bytes; merging takes quadratic time
_NO_RANK = 1 << 32


def word_encoder(pattern: str, index: RankIndex) -> Callable[[str], list[int] | None]:
    """Return a function that gives tiktoken's ids for plain text, or None if it cannot be sure."""
    find_words = partial(regex.compile(pattern).findall, concurrent=False)  # keeps the GIL
    ids_of = lru_cache(maxsize=1 << 14)(partial(merged, index.rank))

    def encode(text: str) -> list[int] | None:
        if not (text.isascii() or all(map(_has_a_settled_class, set(text)))):
            return None
        words = [word.encode() for word in find_words(text)]
        if max(map(len, words), default=0) > _LONGEST_WORD:
            return None
        return [id for word in words for id in ids_of(word)]

    return encode


def merged(rank: Callable[[bytes, int], int], word: bytes) -> list[int]:
    """Join the neighbours with the lowest rank, until no two of them form an entry."""
    if (whole := rank(word, _NO_RANK)) != _NO_RANK:
        return [whole]
    parts = [word[at : at + 1] for at in range(len(word))]
    pairs = [rank(word[at : at + 2], _NO_RANK) for at in range(len(word) - 1)]
    while (lowest := min(pairs, default=_NO_RANK)) != _NO_RANK:
        at = pairs.index(lowest)
        parts[at] += parts.pop(at + 1)
        del pairs[at]
        for near in range(max(at - 1, 0), min(at + 1, len(pairs))):
            pairs[near] = rank(parts[near] + parts[near + 1], _NO_RANK)
    return [rank(part, _NO_RANK) for part in parts]


@cache
def _has_a_settled_class(character: str) -> bool:
    """Whether the patterns treat a character alike in every version of Unicode since 3.2."""
    old, now = unicodedata.ucd_3_2_0.category(character), unicodedata.category(character)
    is_a_sign = now[0] in "PS" and old[0] in "PSC"  # the patterns read an unknown one as a sign
    return (is_a_sign or old == now != "Cn") and bool(regex.match(rf"\p{{{now}}}", character))
