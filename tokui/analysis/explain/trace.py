"""Traces one word through every stage, from the text to its ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tokui.analysis.explain.algorithms import (
    BestSplits,
    LongestMatches,
    MergeTree,
    best_splits,
    longest_matches,
    merge_tree,
)
from tokui.analysis.vocabulary.bias import Variant, variants
from tokui.encodings.base import Encoding
from tokui.encodings.subword_models import Bpe, Unigram, WordPiece
from tokui.encodings.tokens import TokenKind
from tokui.encodings.words import Word
from tokui.text.standins import visible_bytes
from tokui.text.utf8 import size

LONGEST_TRACED = 4096  # characters of a word, as its model spells it
MOST_LEAVES = 48  # of a merge tree that is kept
_LONGEST_VARIED = 40
_CONTEXT = 3  # words on each side

Steps = MergeTree | LongestMatches | BestSplits | None


@dataclass(frozen=True, slots=True)
class Trace:
    """Every stage of one word, from its text to its ids."""

    encoding: Encoding
    start: int  # characters of the text
    end: int
    text: str
    normalised: str
    split: tuple[bytes, ...]  # the pre-tokenizer's words around this one
    index: int  # of this one in `split`
    how: Steps  # None where there is nothing to replay; the notes say why
    ids: tuple[int, ...]
    notes: tuple[str, ...]
    neighbours: tuple[Variant, ...]

    @property
    def step_count(self) -> int:
        """How many steps there are to go through."""
        return len(self.how.steps) if isinstance(self.how, MergeTree | LongestMatches) else 0


class _Replay(NamedTuple):
    how: Steps
    ids: Sequence[int]
    notes: Sequence[str] = ()


def explain(encoding: Encoding, text: str, offset: int, before: str = "") -> Trace | None:
    """The trace of the word at a character offset, or else the next word, or else the last.

    `text` lies between safe cuts, after the character `before`. None if it has no word.
    """
    words = _words(encoding, text, before)
    if not words:
        return None
    index = next((i for i, word in enumerate(words) if word.end > offset), len(words) - 1)
    trace = _trace(encoding, text, words, index)
    return _cropped(trace, max(offset - trace.start, 0))


def explain_all(encoding: Encoding, text: str, *, cropped: bool = False) -> Iterator[Trace]:
    """The trace of each word of a whole text, worked out as it is asked for."""
    encoding.require_ids()
    base = 0
    for part, before in encoding.parts([text]):
        words = _words(encoding, part, before)
        for index in range(len(words)):
            trace = _trace(encoding, part, words, index, base)
            yield _cropped(trace, 0) if cropped else trace
        base += len(part)


def _words(encoding: Encoding, text: str, before: str) -> list[Word]:
    encoding.require_ids()
    encoding.encode_part(text, before)  # raises the library's error for a text that it refuses
    return encoding.words(text, before)


def _trace(encoding: Encoding, text: str, words: list[Word], index: int, base: int = 0) -> Trace:
    word = words[index]
    source = text[word.start : word.end]
    how, ids, notes = _replay(encoding, word)
    if word.known_ids is not None and tuple(ids) != word.known_ids:
        how, ids, notes = _correct(how, word.known_ids)
    first = max(index - _CONTEXT, 0)
    varied = word.id is None and len(source) <= _LONGEST_VARIED
    return Trace(
        encoding,
        base + word.start,
        base + word.end,
        source,
        source if word.id is not None else encoding.normalised_word(word, source),
        tuple(
            encoding.read_spelling(near.spelling) for near in words[first : index + _CONTEXT + 1]
        ),
        index - first,
        how,
        tuple(ids),
        (*notes, *_general_notes(encoding, word, ids)),
        variants(encoding, source) if varied else (),
    )


def _replay(encoding: Encoding, word: Word) -> _Replay:
    spelling = word.spelling
    if word.id is not None:
        kind = "An added" if encoding.kind(word.id) is TokenKind.ADDED else "A special"
        return _Replay(None, [word.id], [f"{kind} token is found before the text is split."])
    model = encoding.subword_model()
    if isinstance(model, WordPiece) and len(spelling) > model.longest_word:
        note = f"WordPiece does not split a word of over {model.longest_word:,} characters."
        return _Replay(None, [model.unknown], [note])
    if model is None:
        note = f"There are no steps to show: this is {encoding.info.algorithm}."
        return _Replay(None, word.known_ids or encoding.word_ids(spelling), [note])
    if len(spelling) > LONGEST_TRACED:
        note = f"This word is too long to trace: the limit is {LONGEST_TRACED:,} characters."
        return _Replay(None, word.known_ids or encoding.word_ids(spelling), [note])
    if isinstance(model, Bpe):
        return _replay_bpe(encoding, model, spelling)
    if isinstance(model, Unigram):
        splits = best_splits(model, spelling)
        return _Replay(splits, splits.ids)
    matches = longest_matches(model, spelling)
    return _Replay(matches, matches.ids)


def _correct(how: Steps, ids: tuple[int, ...]) -> _Replay:
    """What to show when the replay does not end in the library's own ids."""
    if isinstance(how, BestSplits) and (swapped := BestSplits(how.next_best, how.steps)).ids == ids:
        return _Replay(swapped, ids, ["The two splits have the same score. Rounding decides."])
    return _Replay(None, ids, ["The steps that made these tokens cannot be shown."])


def _replay_bpe(encoding: Encoding, model: Bpe, spelling: str) -> _Replay:
    leaves, dropped = model.spell(spelling)
    whole = model.whole(spelling)
    tree = merge_tree(model, leaves, whole)
    notes = []
    if whole is not None and tree.steps:
        reached = tree.steps[-1].rank is not None
        notes.append(
            "The whole word is in the vocabulary, so it is found in one step. "
            + ("The merges lead to the same token." if reached else "No merge leads to it.")
        )
    if dropped and whole is None:
        lost = visible_bytes(encoding.read_spelling(dropped[:20]))
        notes.append(f"The vocabulary has no token for {lost}, which is dropped.")
    return _Replay(tree, tree.ids, notes)


def _cropped(trace: Trace, offset: int) -> Trace:
    """Keep only the part of a long word's tree that is near an offset in the word."""
    tree = trace.how
    if not isinstance(tree, MergeTree) or (count := len(tree.leaves)) <= MOST_LEAVES:
        return trace
    leaf = count * size(trace.text[:offset]) // max(size(trace.text), 1)
    near = tree.around(min(leaf, count - 1), MOST_LEAVES)
    note = (
        f"A long word: the tree shows {len(near.ids):,} of its {len(tree.ids):,} tokens, "
        f"and {len(near.steps):,} of its {len(tree.steps):,} merges."
    )
    return trace if near == tree else replace(trace, how=near, notes=(*trace.notes, note))


def _general_notes(encoding: Encoding, word: Word, ids: Sequence[int]) -> Iterator[str]:
    if word.id is not None:
        return
    if any(encoding.kind(id) is TokenKind.UNKNOWN for id in ids):
        yield "The unknown token stands for text that the vocabulary cannot spell. It is lost."
    if encoding.info.byte_fallback and any(
        not (piece := encoding.known_piece(id)).isascii() and len(piece) == 1 for id in ids
    ):
        yield "A character that is not in the vocabulary becomes one token for each byte."
    if not encoding.has_pre_tokenizer and encoding.subword_model():
        yield "This tokenizer does not split a text into words. It is shown split at spaces."
