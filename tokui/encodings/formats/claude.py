"""Claude's counts with no network, through ctok, an unofficial rebuild of its tokenizers.

ctok counts one whole message, and is slow. So the text is split into words at safe cuts, and the
count of each word is remembered. A word costs what it adds to the character before it.
"""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain, groupby, pairwise, repeat

import regex

from tokui.count import estimate
from tokui.encodings.base import Encoding, Info
from tokui.encodings.cuts import CutRule
from tokui.encodings.formats.estimate import CountOnlyEncoding, Estimate
from tokui.encodings.tokens import Tokens
from tokui.errors import InputError
from tokui.models.model import Model
from tokui.text.utf8 import size

MESSAGE_FRAMES = {"3.0": 7, "4.7": 11, "4.8": 6}  # the tokens that ctok adds around a message
_LONGEST_REMEMBERED = 64
_LONGEST_WITHOUT_CUT = 200_000

_IDEOGRAPH = "一-龥가-힣"  # Claude reads each of these by itself, never as part of a word
_WORD_END = r" \t\n!-/:-@\[-`{-~、。「」『』《》！（），：；？"
_DELETED = r"\x00-\x1f\x7f-\x9f\ue000-\uf8ff"  # Claude drops these, and joins their neighbours
# A word ends in the same way whatever follows it, and no token holds both a line feed and text.
# Tempting and wrong: before a carriage return (it is deleted), and between punctuation and a space.
_CUTS = (
    rf"(?<=[^\W\d_])(?=[{_WORD_END}{_IDEOGRAPH}])"
    rf"|(?<=[0-9])(?=[{_WORD_END}A-Za-z])"
    rf"|(?<=[^\s{_DELETED}])(?=\n)"
)
_ALPHABET_LETTER = re.compile("[A-Za-zÀ-ÖØ-öø-ɏΑ-Ρα-ωЀ-ҁא-תء-غف-يぁ-ゖァ-ヺ]")
_ONE_IDEOGRAPH = re.compile(f"[{_IDEOGRAPH}]")


class ClaudeEncoding(CountOnlyEncoding):
    """A Claude model's count of a text, without the frame of the message around it."""

    def __init__(self, name: str, version: str) -> None:
        algorithm = f"estimate by an unofficial rebuild of the tokenizer of Claude {version}"
        super().__init__(name, Info(algorithm, "ctok"), _cut_rule())
        self._version = version
        self.trust = estimate(
            f"{name} has no public tokenizer, so this count comes from ctok, "
            "an unofficial rebuild of it",
            "unofficial",
        )
        self.count_part("a")  # ctok loads its vocabulary now, so that no key waits for it

    def count_part(self, text: str, before: str = "") -> int:
        return sum(self._counted_words(text, before)[1])

    def tokenize_part(self, text: str, before: str = "") -> Tokens:
        """Give all the tokens of a word the span of that word: their boundaries are not known."""
        starts: list[int] = []
        ends: list[int] = []
        offset = 0
        for word, count in zip(*self._counted_words(text, before), strict=True):
            starts += [offset] * count
            offset += size(word)
            ends += [offset] * count
        return Tokens([0] * len(starts), starts, ends)

    def _counted_words(self, text: str, before: str) -> tuple[list[str], list[int]]:
        edges = [0, *self.cuts.find(text), len(text)] if text else []
        words = [text[start:end] for start, end in pairwise(edges)]
        longest = max(map(len, words), default=0)
        if longest > _LONGEST_WITHOUT_CUT:
            raise InputError(
                f"{self.name} cannot count this text: it has more than "
                f"{_LONGEST_WITHOUT_CUT:,} characters in a row with no end of a word"
            )
        cost = _cost if longest > _LONGEST_REMEMBERED else _remembered_cost
        befores = [before, *[word[-1] for word in words]]
        return words, [*map(cost, words, befores, repeat(self._version))]


def load_claude(model: Model) -> Encoding:
    """Return ctok's count for a model, or a rough estimate where ctok cannot be used."""
    if model.tokenizer and find_spec("ctok"):
        return ClaudeEncoding(model.name, model.tokenizer)
    why = f"{model.name} has no public tokenizer, and this estimate can be 50% off"
    if model.tokenizer:
        why += "; for a much better count, install tokui with Python 3.12 or newer"
    return Estimate(model.name, finer=True).changed(trust=estimate(why))


def _cost(word: str, before: str, version: str) -> int:
    count = _count if len(word) > _LONGEST_REMEMBERED else _remembered_count
    context = _stand_in(before)
    known = _remembered_count(context, version) if context else MESSAGE_FRAMES[version]
    return count(context + word, version) - known


def _count(text: str, version: str) -> int:
    import ctok

    if len(text) > _LONGEST_REMEMBERED:
        text = regex.sub(r"\p{M}{30,}", lambda run: _in_canonical_order(run[0]), text)
    return int(ctok.token_count(text, version))


def _in_canonical_order(marks: str) -> str:
    """Sort combining marks as ctok's normalisation would, but not in quadratic time."""
    single = "".join(unicodedata.normalize("NFD", mark) for mark in marks)
    runs = groupby(single, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


_remembered_count = lru_cache(maxsize=1 << 16)(_count)
_remembered_cost = lru_cache(maxsize=1 << 14)(_cost)


@lru_cache(maxsize=1 << 12)
def _stand_in(before: str) -> str:
    """Return one character for all those that have the same effect on the word after them."""
    if _ALPHABET_LETTER.match(before):
        return "a"
    return "一" if _ONE_IDEOGRAPH.match(before) else before


@cache
def _cut_rule() -> CutRule:
    """No cut follows a numeral such as ², or a Hangul letter that may join the one before it."""
    numerals = (c for c in map(chr, range(0x10000)) if unicodedata.category(c) in ("No", "Nl"))
    return CutRule(_CUTS, never_after=frozenset(chain(numerals, map(chr, range(0x1100, 0x1200)))))
