"""The tree that shows where the tokens go."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, overload

from tokui.count import EXACT, Trust, lowest

BY_TOKENS = "tokens"
BY_POSITION = "position"

# Kinds of node that have no name of their own. Their labels are tokui's words, or first words.
PARAGRAPH = "paragraph"
SYNTAX = "syntax"  # what a node holds beside its children, such as a heading's own line
UNNAMED = (PARAGRAPH, SYNTAX)
HEADING, TAG, LINE, FOLDER, FILE = "heading", "tag", "line", "folder", "file"

Span = tuple[int, int]  # the start and the end, in characters


@dataclass(slots=True, eq=False)
class Node:
    """One row of an outline. If it has children, their tokens add up to its own."""

    label: str
    tokens: int
    children: Sequence["Node"] = ()
    kind: str = ""  # such as heading, tag, file or row
    trust: Trust = EXACT
    mark: str = ""  # a few words at the end of the row, such as "read again"
    key: Hashable = None  # unique among its siblings, and stable; by default the label is used
    target: Any = None  # what the source needs to open it
    hint: str = ""  # follows the label, such as the first words of a message
    span: Span = (0, 0)  # its place in a text
    cut: Span | None = None  # what to delete to leave it out; None if it cannot be left out
    change: int = 0  # in its tokens, since the text was opened

    @property
    def identity(self) -> Hashable:
        return self.label if self.key is None else self.key

    @property
    def start(self) -> int:
        return self.span[0]

    @property
    def end(self) -> int:
        return self.span[1]


class LazyLeaves(Sequence[Node]):
    """Nodes without children, each made only when it is read. For very long lists."""

    def __init__(self, length: int, make: Callable[[int], Node]) -> None:
        self._indexes, self._make = range(length), make

    def __len__(self) -> int:
        return len(self._indexes)

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> list[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | list[Node]:
        if isinstance(index, slice):
            return [*map(self._make, self._indexes[index])]
        return self._make(self._indexes[index])


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """A tree of token counts, with what its source knows about the whole input."""

    kind: str  # markdown, tags, text, json, request, folder, log or dataset
    root: Node
    encoding: str
    trust: Trust
    detail: str = ""  # follows the name in the title, such as "85 calls"
    notes: Sequence[str] = ()  # what was skipped or not understood
    errors: Sequence[str] = ()  # what could not be read; the command then exits with 2
    report: Any = None  # the source's own result, from which its header rows are drawn
    calls: int = 0  # how many calls the user can choose from
    call: int = 0  # the call that the tree shows, from 0
    misses: Sequence[int] = ()  # the calls that missed the cache, from 0
    bar_scale: int | None = None  # tokens of a full bar; if set, no percentages are shown

    @property
    def tokens(self) -> int:
        return self.root.tokens


def branch(label: str, children: Sequence[Node], **fields: Any) -> Node:
    """A node whose tokens are the sum of its children's."""
    tokens, trust = sum(child.tokens for child in children), lowest(c.trust for c in children)
    return Node(label, tokens, children, trust=trust, **fields)


def in_order(node: Node, order: str) -> Node:
    """The tree with the largest children first if the order is BY_TOKENS, and else as it is."""
    if order != BY_TOKENS or not node.children:
        return node
    children = sorted(node.children, key=attrgetter("tokens"), reverse=True)
    return replace(node, children=[in_order(child, order) for child in children])


def walk(node: Node) -> Iterator[Node]:
    """A node and all the nodes under it, parents first."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)
