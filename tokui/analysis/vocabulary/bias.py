"""Builds a logit_bias for words.

A bias acts on ids. A word has other ids with a space and in each letter case, and it shares some
of them with other words.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from tokui.analysis.vocabulary.query import EntryKind
from tokui.analysis.vocabulary.search import Vocabulary
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.errors import InputError

LOWEST, HIGHEST = -100, 100
MOST_WORDS, LONGEST_WORD = 300, 100
_CANDIDATES = 150  # how many other words are checked for a shared piece
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class BiasedVariant:
    """One form of a word, and what the bias does with it."""

    text: str
    ids: tuple[int, ...]
    biased: int | None  # the id that goes into the JSON
    unspellable: bool  # the vocabulary has no tokens for it, or an unknown one
    shared_with: tuple[str, ...]  # examples of other words that use its first token


@dataclass(frozen=True, slots=True)
class Bias:
    """A logit_bias, with the forms of the words that it was built from."""

    encoding: Encoding
    value: float
    variants: tuple[BiasedVariant, ...]

    @property
    def logit_bias(self) -> dict[str, float]:
        value = int(self.value) if self.value == int(self.value) else self.value
        return {str(v.biased): value for v in self.variants if v.biased is not None}

    @property
    def json(self) -> str:
        return json.dumps(self.logit_bias)


def build_bias(
    vocabulary: Vocabulary,
    words: Iterable[str],
    value: float = LOWEST,
    *,
    first_pieces: bool = False,
) -> Bias:
    """Bias each form that is one token. With `first_pieces`, also the first token of the others."""
    encoding = vocabulary.encoding
    words = list(dict.fromkeys(word.strip() for word in words if word.strip()))
    if not LOWEST <= value <= HIGHEST:
        raise InputError(f"a bias must be from {LOWEST} to {HIGHEST}, not {value:g}")
    if not words:
        raise InputError("there is no word to bias")
    if len(words) > MOST_WORDS or max(map(len, words)) > LONGEST_WORD:
        raise InputError(
            f"a bias takes up to {MOST_WORDS} words of up to {LONGEST_WORD} characters"
        )
    lexicon = _Lexicon(vocabulary)
    found = {}
    for word in words:
        for form in variants(encoding, word):
            ids = form.ids
            lost = not ids or any(encoding.kind(id) is TokenKind.UNKNOWN for id in ids)
            biased = ids[0] if not lost and (len(ids) == 1 or first_pieces) else None
            shared = () if lost else lexicon.users(ids[0], word)
            found[form.text] = BiasedVariant(form.text, ids, biased, lost, shared)
    return Bias(encoding, value, tuple(found.values()))


class _Lexicon:
    """The words in a vocabulary. They serve as a word list in any language."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._encoding = vocabulary.encoding
        self._mark = self._encoding.continuation.decode()
        entries = zip(vocabulary.texts, vocabulary.kinds, strict=True)
        words = [text for text, kind in entries if kind is EntryKind.WORD]
        # Where words start with a space, the entries with none are mostly endings.
        starts = [text for text in words if text[0] == " " or not text.isascii()]
        words = (
            [text for text in words if not text.startswith(self._mark)] if self._mark else starts
        )
        self._words = list(dict.fromkeys(text.strip().lower() for text in words))

    def users(self, id: int, word: str) -> tuple[str, ...]:
        """Find other words that are encoded with this id, in at least one of their forms."""
        piece = self._encoding.known_piece(id).decode("utf-8", "ignore").removeprefix(self._mark)
        bare, own = piece.strip().lower(), word.lower()
        if not bare:
            return ()
        candidates = islice(
            (w for w in self._words if bare in w and w not in (own, bare)), _CANDIDATES
        )
        users = (self._spelling_with(id, piece, candidate) for candidate in candidates)
        # The longest are the likeliest to be whole words, and not the starts of words.
        found = sorted(islice(filter(None, users), _EXAMPLES * 4), key=len, reverse=True)
        return tuple(found[:_EXAMPLES])

    def _spelling_with(self, id: int, piece: str, word: str) -> str | None:
        for text in spellings(word):
            if piece in " " + text and id in variant(self._encoding, text).ids:
                return text.strip()
        return None


@dataclass(frozen=True, slots=True)
class Variant:
    """One form of a word, with its ids."""

    text: str
    ids: tuple[int, ...]


def spellings(word: str) -> list[str]:
    """Return the word as given and in lower, title and upper case, without and with a space."""
    word = word.strip()
    cases = dict.fromkeys((word, word.lower(), word.capitalize(), word.upper()))
    return [space + case for case in cases if case for space in ("", " ")]


def variant(encoding: Encoding, text: str) -> Variant:
    """Encode a form as in the middle of a text. At the start, some tokenizers add a space."""
    before = next((c for c in "0.a" if 1 in encoding.cuts.find(c + text[:1])), "")
    return Variant(text, tuple(encoding.encode_part(text, before)))


def variants(encoding: Encoding, word: str) -> tuple[Variant, ...]:
    return tuple(variant(encoding, text) for text in spellings(word))
