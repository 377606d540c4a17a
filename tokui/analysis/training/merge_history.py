"""Replaying a trained BPE's merges on its text, since the library does not keep their counts.

A word is held as a string with one character for each token, so that a merge is a `str.replace`.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import regex

from tokui.analysis.training.train import Trained
from tokui.encodings.alignment import end_to_end
from tokui.encodings.base import Encoding
from tokui.encodings.patterns import R50K
from tokui.encodings.subword_models import merges_of
from tokui.encodings.tokens import Tokens
from tokui.encodings.trainer import training_parts
from tokui.errors import InputError
from tokui.progress import Progress, stop_if_cancelled
from tokui.text.utf8 import well_formed

_WORD = regex.compile(R50K)  # the split that the library's ByteLevel makes
_BETWEEN_WORDS = chr(0x10FFFF)  # above any id
_EXCERPT = 240  # characters


@dataclass(frozen=True, slots=True)
class LearnedMerge:
    """One merge that BPE learned, with its effect on the training text."""

    left: int
    right: int
    id: int
    count: int  # of the pair in the text, as the trainer counts: "aaa" holds a + a twice
    tokens: int  # in the whole text afterwards
    size: int  # of the vocabulary afterwards


@dataclass(frozen=True, slots=True)
class MergeHistory:
    """The merges of a trained BPE, in the order in which it learned them."""

    encoding: Encoding
    steps: tuple[LearnedMerge, ...]
    bytes: int  # of the text, and so its tokens before any merge
    excerpt: str  # the start of the text

    def cut(self, step: int) -> Tokens:
        """The excerpt's tokens after `step` merges."""
        spelling = _byte_ids(self.encoding)
        text = _BETWEEN_WORDS.join(_spell(word, spelling) for word in _WORD.findall(self.excerpt))
        for merge in self.steps[:step]:
            text = text.replace(chr(merge.left) + chr(merge.right), chr(merge.id))
        ids = list(map(ord, text.replace(_BETWEEN_WORDS, "")))
        return Tokens(ids, *end_to_end(map(self.encoding.known_piece, ids)))


def merge_history(trained: Trained, progress: Progress | None = None) -> MergeHistory:
    if trained.algorithm != "bpe":
        raise InputError("only BPE has merges to step through")
    encoding = trained.encoding
    frequency = _count_words(trained)
    spelling = _byte_ids(encoding)
    words, weights = [_spell(word, spelling) for word in frequency], list(frequency.values())
    holders: defaultdict[str, list[int]] = defaultdict(list)  # the words that have held a token
    for index, word in enumerate(words):
        for token in set(word):
            holders[token].append(index)
    tokens = start = sum(len(word) * weight for word, weight in zip(words, weights, strict=True))
    steps: list[LearnedMerge] = []
    size = len(spelling)
    for left, right, id in merges_of(encoding.tokenizer):
        stop_if_cancelled()
        if progress and len(steps) % 100 == 0:
            progress("Count the merges", size, trained.size)
        pair, count = chr(left) + chr(right), 0
        candidates = min(holders[pair[0]], holders[pair[1]], key=len)
        for index in [index for index in candidates if pair in words[index]]:
            word, words[index] = words[index], words[index].replace(pair, chr(id))
            saved = len(word) - len(words[index])
            found = len(re.findall(f"(?={re.escape(pair)})", word)) if left == right else saved
            count += found * weights[index]
            tokens -= saved * weights[index]
            holders[chr(id)].append(index)
        size = max(size, id + 1)
        steps.append(LearnedMerge(left, right, id, count, tokens, size))
    excerpt = next(text for text in trained.texts if text)[:_EXCERPT]
    return MergeHistory(encoding, tuple(steps), start, well_formed(excerpt))


def _count_words(trained: Trained) -> Counter[str]:
    frequency: Counter[str] = Counter()
    for part in training_parts(trained.texts, trained.algorithm):
        stop_if_cancelled()
        frequency.update(_WORD.findall(part, concurrent=False))
    return frequency


def _byte_ids(encoding: Encoding) -> dict[int, int]:
    return {encoding.known_piece(id)[0]: id for id in range(256)}


def _spell(word: str, byte_ids: dict[int, int]) -> str:
    return word.encode().decode("latin-1").translate(byte_ids)
