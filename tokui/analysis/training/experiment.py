"""What is learnt from a trained tokenizer: its sizes, and how other algorithms compare."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import regex

from tokui.analysis.training.merge_history import MergeHistory, merge_history
from tokui.analysis.training.train import ALGORITHMS, TooSmallError, Trained, train
from tokui.encodings.tokens import TokenKind
from tokui.encodings.trainer import training_parts
from tokui.progress import Progress, stop_if_cancelled
from tokui.text.utf8 import utf8, well_formed

SENTENCE = "the lowest newts outwidened a zebrafish 🦓"
_RETRAINED = 5  # smaller sizes, for an algorithm whose sizes cannot be read off one training
_WORD = regex.compile(r"\w+|\S")
_LONGEST_SENTENCE = 400


@dataclass(frozen=True, slots=True)
class Curve:
    """How the number of tokens falls as the vocabulary grows."""

    algorithm: str
    points: tuple[tuple[int, int], ...]  # a vocabulary's size, and the training text's tokens


@dataclass(frozen=True, slots=True)
class TrainedAlgorithms:
    """The three algorithms trained on one text, with that text's characters and words."""

    trained: tuple[Trained, ...]
    characters: frozenset[str] = field(repr=False)
    words: frozenset[str] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Reading:
    """How one vocabulary splits a sentence."""

    name: str
    size: int
    pieces: tuple[tuple[bytes, TokenKind], ...]  # an unknown token holds the text that it lost

    @property
    def unknown(self) -> int:
        return sum(kind is TokenKind.UNKNOWN for _, kind in self.pieces)


@dataclass(frozen=True, slots=True)
class AlgorithmComparison:
    """How each algorithm splits one sentence."""

    sentence: str
    unseen: tuple[str, ...]  # its words that the training text lacks
    readings: tuple[Reading, ...]


def merge_curve(history: MergeHistory) -> Curve:
    return Curve("bpe", ((256, history.bytes), *((m.size, m.tokens) for m in history.steps)))


def size_curve(trained: Trained, progress: Progress | None = None) -> Curve:
    """Measure tokens against size. BPE has a point per merge; the others are trained again."""
    if trained.algorithm == "bpe":
        return merge_curve(merge_history(trained, progress))
    ratio = max(trained.size / trained.least, 1)
    sizes = {round(trained.least * ratio ** (n / _RETRAINED)) for n in range(_RETRAINED)}
    smaller = sorted(size for size in sizes if size < trained.size)
    points = {trained.size: _tokens(trained)}
    for done, size in enumerate(smaller):
        if progress:
            progress(f"Train at size {size:,}", done, len(smaller))
        other = train(trained.texts, trained.algorithm, size)
        points.setdefault(other.size, _tokens(other))
    return Curve(trained.algorithm, tuple(sorted(points.items())))


def train_other_algorithms(trained: Trained, progress: Progress | None = None) -> TrainedAlgorithms:
    """Train the other two algorithms to the same size, or to their least if that is larger."""
    algorithms = []
    for done, (algorithm, name) in enumerate(ALGORITHMS.items()):
        if progress:
            progress(f"Train {name}", done, len(ALGORITHMS))
        own = algorithm == trained.algorithm
        algorithms.append(trained if own else _train_other(trained, algorithm))
    characters: set[str] = set()
    words: set[str] = set()
    for part in training_parts(trained.texts, "wordpiece"):
        stop_if_cancelled()
        characters.update(part)
        words.update(_WORD.findall(part, concurrent=False))
    return TrainedAlgorithms(tuple(algorithms), frozenset(characters), frozenset(words))


def compare_algorithms(
    algorithms: TrainedAlgorithms, sentence: str = SENTENCE
) -> AlgorithmComparison:
    sentence = well_formed(sentence[:_LONGEST_SENTENCE])
    words = _WORD.findall(sentence)
    readings = (
        _looked_up("characters", sentence, algorithms.characters),
        *(_cut(trained, sentence) for trained in algorithms.trained),
        _looked_up("words", words, algorithms.words),
    )
    unseen = dict.fromkeys(word for word in words if word not in algorithms.words)
    return AlgorithmComparison(sentence, tuple(unseen), readings)


def _train_other(trained: Trained, algorithm: str) -> Trained:
    try:
        return train(trained.texts, algorithm, trained.asked)
    except TooSmallError as error:
        return train(trained.texts, algorithm, error.least)


def _tokens(trained: Trained) -> int:
    count = 0
    for text in trained.texts:
        for part in trained.encoding.parts([text]):
            stop_if_cancelled()
            count += trained.encoding.count_part(*part)
    return count


def _looked_up(name: str, units: Iterable[str], known: frozenset[str]) -> Reading:
    pieces = ((utf8(u), TokenKind.TEXT if u in known else TokenKind.UNKNOWN) for u in units)
    return Reading(name, len(known) + 1, tuple(pieces))  # one more, for the unknown token


def _cut(trained: Trained, sentence: str) -> Reading:
    encoding, data = trained.encoding, utf8(sentence)
    tokens = encoding.tokenize(sentence)
    pieces = []
    for id, start, end in zip(tokens.ids, tokens.starts, tokens.ends, strict=True):
        lost = encoding.kind(id) is TokenKind.UNKNOWN
        pieces.append((data[start:end] if lost else encoding.known_piece(id), encoding.kind(id)))
    return Reading(ALGORITHMS[trained.algorithm], trained.size, tuple(pieces))


@dataclass(frozen=True, slots=True, eq=False)
class Experiment:
    """A trained tokenizer. Each other result takes time, so it is None until it is asked for."""

    trained: Trained
    history: MergeHistory | None = None  # only BPE has merges
    curve: Curve | None = None
    algorithms: TrainedAlgorithms | None = None

    def extended(
        self,
        progress: Progress,
        *,
        merges: bool = False,
        curve: bool = False,
        comparison: bool = False,
    ) -> "Experiment":
        """Return this experiment with the results that are asked for and still missing."""
        result, trained = self, self.trained
        if merges and trained.algorithm == "bpe" and not result.history:
            result = replace(result, history=merge_history(trained, progress))
        if curve and not result.curve:
            history = result.history
            points = merge_curve(history) if history else size_curve(trained, progress)
            result = replace(result, curve=points)
        if comparison and not result.algorithms:
            result = replace(result, algorithms=train_other_algorithms(trained, progress))
        return result
