"""Replays BPE, WordPiece or Unigram on one word, step by step."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from tokui.encodings.subword_models import Bpe, Unigram, WordPiece, byte_tokens


@dataclass(frozen=True, slots=True)
class Merge:
    """One step of BPE: pieces that are joined into one token."""

    start: int  # the leaves that it covers
    end: int
    parts: tuple[int, ...]
    id: int
    rank: int | None  # None: a whole word that is taken although no merge leads to it


@dataclass(frozen=True, slots=True)
class MergeNode:
    """One piece of a word, and the range of leaves that it covers."""

    start: int
    end: int
    id: int


@dataclass(frozen=True, slots=True)
class MergeTree:
    """A word's first pieces (the leaves), and each merge in order."""

    leaves: tuple[int, ...]
    steps: tuple[Merge, ...]

    def after(self, step: int | None = None) -> list[MergeNode]:
        """The pieces as they stand after `step` merges, or after all."""
        nodes = {start: MergeNode(start, start + 1, id) for start, id in enumerate(self.leaves)}
        nodes |= {m.start: MergeNode(m.start, m.end, m.id) for m in self.steps[:step]}
        standing = []
        start = 0
        while start < len(self.leaves):
            standing.append(nodes[start])
            start = nodes[start].end
        return standing

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(node.id for node in self.after())

    def around(self, leaf: int, most: int) -> "MergeTree":
        """The part of the tree near a leaf: the leaf's own token, and more up to `most` leaves."""
        tokens = self.after()
        own = next(node for node in tokens if node.end > leaf)
        reach = max(most - (own.end - own.start), 0)
        start = next(node.start for node in tokens if node.start >= own.start - reach // 2)
        end = max(node.end for node in tokens if node.end <= max(start + most, own.end))
        steps = (m for m in self.steps if start <= m.start < end)
        shifted = (replace(m, start=m.start - start, end=m.end - start) for m in steps)
        return MergeTree(self.leaves[start:end], tuple(shifted))


def merge_tree(model: Bpe, leaves: Sequence[int], whole: int | None) -> MergeTree:
    """Merge the leaves. `whole` is the word's own id, if the model takes a whole word first."""
    size = len(leaves)
    standing = dict(enumerate(leaves))  # each piece's id, by its first leaf
    following, preceding = list(range(1, size + 1)), list(range(-1, size))
    queue: list[tuple[int, int, int, tuple[int, int]]] = []
    steps = []

    def offer(start: int) -> None:
        if start >= 0 and following[start] < size:
            pair = standing[start], standing[following[start]]
            if joined := model.join(*pair):
                heapq.heappush(queue, (joined[0], start, joined[1], pair))

    for start in range(size):
        offer(start)
    while queue:
        rank, start, id, pair = heapq.heappop(queue)
        middle = following[start]
        if (standing.get(start), standing.get(middle)) != pair:
            continue  # one of the two has merged with another since
        del standing[middle]
        standing[start], following[start] = id, following[middle]
        preceding[following[start]] = start
        steps.append(Merge(start, following[start], pair, id, rank))
        offer(preceding[start])
        offer(start)
    if whole is not None and (parts := tuple(standing.values())) != (whole,):
        if len(parts) < 2:
            return MergeTree((whole,), ())
        steps.append(Merge(0, size, parts, whole, None))
    return MergeTree(tuple(leaves), tuple(steps))


@dataclass(frozen=True, slots=True)
class Match:
    """One step of WordPiece: the longest entry at the start of what is left."""

    rest: str  # what was left of the word
    length: int  # of the longest entry that `rest` starts with; 0 if there is none
    id: int | None

    @property
    def tries(self) -> int:
        """The number of look-ups, from the whole rest down to the match."""
        return len(self.rest) - self.length + bool(self.length)


@dataclass(frozen=True, slots=True)
class LongestMatches:
    """WordPiece's steps for one word, and the ids that they give."""

    steps: tuple[Match, ...]
    ids: tuple[int, ...]


def longest_matches(model: WordPiece, spelling: str) -> LongestMatches:
    """Take the longest entry that fits, then go on after it."""
    steps: list[Match] = []
    while spelling:
        steps.append(match := _longest(model, spelling, model.prefix if steps else ""))
        if match.id is None:
            return LongestMatches(tuple(steps), (model.unknown,))
        spelling = spelling[match.length :]
    return LongestMatches(tuple(steps), tuple(s.id for s in steps if s.id is not None))


def _longest(model: WordPiece, rest: str, prefix: str) -> Match:
    for length in range(len(rest), 0, -1):
        if (id := model.find(prefix + rest[:length])) is not None:
            return Match(rest, length, id)
    return Match(rest, 0, None)


@dataclass(frozen=True, slots=True)
class Scored:
    """One piece of a split, with its score."""

    spelling: str
    score: float  # a log probability
    ids: tuple[int, ...]  # several for a character that is spelled in bytes


@dataclass(frozen=True, slots=True)
class BestSplits:
    """The split that Unigram chose for a word, and the next best one."""

    steps: tuple[Scored, ...]  # the chosen pieces
    next_best: tuple[Scored, ...]  # empty if there is no other way

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(id for piece in self.steps for id in piece.ids)


def total(split: tuple[Scored, ...]) -> float:
    return sum(piece.score for piece in split)


class _Path(NamedTuple):
    total: float
    spelling: str  # of its last piece
    score: float
    id: int | None
    previous: "_Path | None"


def best_splits(model: Unigram, spelling: str) -> BestSplits:
    """Find the two best splits, by the Viterbi algorithm. In a tie, the earlier one wins."""
    paths: list[list[_Path]] = [[_Path(0.0, "", 0.0, None, None)], *([] for _ in spelling)]
    for start in range(len(spelling)):
        for piece, score, id in _pieces_at(model, spelling, start):
            end = start + len(piece)
            longer = (_Path(path.total + score, piece, score, id, path) for path in paths[start])
            paths[end] = sorted([*paths[end], *longer], key=lambda path: -path.total)[:2]
    best, *others = (tuple(_split(model, path)) for path in paths[-1])
    return BestSplits(best, others[0] if others else ())


def _pieces_at(model: Unigram, word: str, start: int) -> Iterator[tuple[str, float, int | None]]:
    for end in range(start + 1, min(start + model.longest, len(word)) + 1):
        if (piece := word[start:end]) in model.scores:
            yield piece, model.scores[piece], model.find(piece)
    if word[start] not in model.scores:
        yield word[start], model.unknown_score, model.unknown


def _split(model: Unigram, last: _Path) -> Iterator[Scored]:
    """A path's pieces from its start. Unknown characters side by side become one."""
    nodes = []
    while last.previous:
        nodes.append(last)
        last = last.previous
    for unknown, run in groupby(reversed(nodes), lambda node: node.id == model.unknown):
        for group in [list(run)] if unknown else ([node] for node in run):
            spelling = "".join(node.spelling for node in group)
            yield Scored(spelling, sum(node.score for node in group), _ids(model, spelling))


def _ids(model: Unigram, spelling: str) -> tuple[int, ...]:
    if (id := model.find(spelling)) is not None:
        return (id,)
    spelled = byte_tokens(model.find, spelling) if model.byte_fallback else []
    return tuple(spelled or [model.unknown])
