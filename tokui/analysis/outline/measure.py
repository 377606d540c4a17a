"""Count the tokens of a text's parts from the tokens of the whole text."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from tokui.analysis.outline.tree import HEADING, PARAGRAPH, SYNTAX, TAG, Node, walk
from tokui.encodings.base import Encoding
from tokui.progress import stop_if_cancelled
from tokui.text.utf8 import characters_before, utf8

_PART_LENGTH = 4096  # characters that are encoded again after an edit
# An introduction, which is a paragraph, holds the heading of its section.
_SYNTAX_LABELS = {HEADING: "(heading)", PARAGRAPH: "(heading)", TAG: "(tags)"}
Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """Remembers a function's results, but only those that the latest passes used."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function
        self._new: dict[Key, Value] = {}
        self._old: dict[Key, Value] = {}

    def __call__(self, key: Key) -> Value:
        if key not in self._new:
            self._new[key] = self._old[key] if key in self._old else self._function(key)
        return self._new[key]

    def finish_pass(self) -> None:
        """Forget the results that were not used since the last call."""
        self._old, self._new = self._new, {}


class TokenPositions:
    """Where the tokens of one text start. A token belongs to the character where it starts."""

    def __init__(self, lengths: Sequence[int], starts: Sequence[Sequence[int]]) -> None:
        self._starts = starts
        self._offsets = list(accumulate(lengths, initial=0))
        self._totals = list(accumulate(map(len, starts), initial=0))

    @property
    def total(self) -> int:
        return self._totals[-1]

    def before(self, position: int) -> int:
        """The number of tokens that start before a position."""
        part = bisect_right(self._offsets, position) - 1
        if part == len(self._starts):
            return self.total
        return self._totals[part] + bisect_left(self._starts[part], position - self._offsets[part])


class TokenLocator:
    """Finds the token positions of a text, and encodes only what changed since the last text."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self.memo = Memo(self._starts)

    def locate(self, text: str) -> TokenPositions:
        lengths, starts = [], []
        for part in self._encoding.cuts.parts([text], _PART_LENGTH):
            stop_if_cancelled()
            lengths.append(len(part[0]))
            starts.append(self.memo(part))
        return TokenPositions(lengths, starts)

    def _starts(self, part: tuple[str, str]) -> Sequence[int]:
        """The character where each token of a part starts."""
        starts = self._encoding.tokenize_part(*part).starts
        if part[0].isascii():
            return array("I", starts)
        data = utf8(part[0])
        before = characters_before(data)
        return array("I", [before[min(start + 1, len(data))] - 1 for start in starts])


def measure(root: Node, positions: TokenPositions) -> None:
    """Set every node's tokens. What a node holds beside its children becomes one more child."""
    for node in reversed(list(walk(root))):
        node.tokens = positions.before(node.end) - positions.before(node.start)
        if node.children and (rest := node.tokens - sum(c.tokens for c in node.children)):
            label = "(JSON syntax)" if node.target else "(white space)"
            own = syntax(_SYNTAX_LABELS.get(node.kind, label), rest, node.start)
            node.children = [*node.children, own] if node.target else [own, *node.children]


def syntax(label: str, tokens: int, position: int) -> Node:
    return Node(label, tokens, kind=SYNTAX, span=(position, position))
