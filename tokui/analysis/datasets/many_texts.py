"""Counts and tokenizes many texts fast: on several cores, and by remembering the ids of words.

The rows of a dataset repeat most of their words, and the tokenizers library takes ten times as
long to encode a word as it takes to look one up. Words are split only at the encoding's safe cuts,
so the ids are always those of the whole text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, filterfalse, pairwise

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.inputs.records import BATCH_CHARACTERS
from tokui.text.utf8 import size, utf8
from tokui.threads import map_in_threads

_SPACE_AFTER_WORD = re.compile(r" (?<=\S )")
_LONGEST_AVERAGE_WORD = 24  # characters; a text with fewer spaces, as in Chinese, is not split
_LONGEST_TEXT = 1 << 16
MOST_CHARACTERS = 1 << 20  # when the remembered words have this many, they are forgotten

_IdsByWord = dict[str, Sequence[int]]  # the ids of each word, with the space before it


def count_texts(texts: Iterable[str], encoding: Encoding) -> list[int]:
    """Return the count of each text."""
    batches = map_in_threads(encoding.count_many, _batched(texts), encoding.prepare_for_threads)
    return [count for batch in batches for count in batch]


def _batched(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    for text in texts:
        batch.append(text)
        length += len(text) + 1
        if length >= BATCH_CHARACTERS:
            yield batch
            batch, length = [], 0
    yield batch


class WordCache:
    """A faster `tokenize_many` for one encoding. Several threads may use it at the same time."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._known: _IdsByWord = {}
        self._characters = 0
        self._piece = cache(encoding.known_piece)
        self._piece_size = cache(lambda id: len(encoding.known_piece(id)))
        self._can_cut_after = cache(lambda last: any(encoding.cuts.find(last + " ")))
        # Spans are worked out from the pieces, which some tokenizers change or add to.
        self._is_usable = self._spells(encoding.encode("One word"), "One word")

    def tokenize_many(self, texts: Sequence[str]) -> list[Tokens]:
        if not self._is_usable:
            return self._encoding.tokenize_many(texts)
        if self._characters > MOST_CHARACTERS:
            self._known, self._characters = {}, 0
        known = self._known
        split = {index: words for index, text in enumerate(texts) if (words := _words(text))}
        results: dict[int, Tokens] = {}
        learned = self._learn([*split.values()], known)
        for (index, words), outer in zip(split.items(), learned, strict=True):
            inner = [*map(known.get, words[1:-1])]
            if outer and all(inner):
                ids = [*outer[0], *chain.from_iterable(filter(None, inner)), *outer[1]]
                ends = [*accumulate(map(self._piece_size, ids))]
                results[index] = Tokens(ids, [0, *ends[:-1]], ends)
        if others := [index for index in range(len(texts)) if index not in results]:
            whole = self._encoding.tokenize_many([texts[index] for index in others])
            results.update(zip(others, whole, strict=True))
        return [results[index] for index in range(len(texts))]

    def _learn(
        self, texts: list[list[str]], known: _IdsByWord
    ) -> list[tuple[Sequence[int], Sequence[int]] | None]:
        """Add the texts' new words to `known`. Return the ids of each text's first and last word.

        Each text is encoded without the words that are already known. The result for a text is
        None if it cannot be split into words, for example because the tokenizer normalises it.
        """
        taken: set[str] = set()
        shortened = []
        for words in texts:
            new = {*filterfalse(known.__contains__, words[1:-1])} - taken
            taken |= new
            safe = [word for word in new if self._can_cut_after(word[-1:])]
            shortened.append([words[0], *safe, words[-1]])
        joined = [" ".join(words) for words in shortened]
        outer: list[tuple[Sequence[int], Sequence[int]] | None] = []
        encoded = self._encoding.tokenize_many(joined)
        for words, text, tokens in zip(shortened, joined, encoded, strict=True):
            if not (self._can_cut_after(words[0][-1]) and self._spells(tokens.ids, text)):
                outer.append(None)
                continue
            ends = [*accumulate(map(self._piece_size, tokens.ids))]
            word_ends = accumulate([size(word) + 1 for word in words], initial=-1)
            edges = [bisect_right(ends, end) for end in word_ends]
            first, *inner, last = (tuple(tokens.ids[a:b]) for a, b in pairwise(edges))
            known.update(zip(words[1:-1], inner, strict=True))
            self._characters += len(text)
            outer.append((first, last))
        return outer

    def _spells(self, ids: Sequence[int], text: str) -> bool:
        return b"".join(map(self._piece, ids)) == utf8(text)


def _words(text: str) -> list[str]:
    """A text's words, without the space between two. Empty if the text is better left whole."""
    words = _SPACE_AFTER_WORD.split(text) if len(text) <= _LONGEST_TEXT else []
    return words if len(words) > 2 and len(text) <= len(words) * _LONGEST_AVERAGE_WORD else []
