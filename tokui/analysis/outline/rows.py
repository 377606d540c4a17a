"""The rows of a tree in which some nodes are open."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from tokui.analysis.outline.tree import UNNAMED, LazyLeaves, Node

OpenNodes = dict[Hashable, "OpenNodes"]  # each open child's identity, and what is open inside it

_DOMINANT_SHARE = 0.6
_SMALL_SHARE = 0.15


class TreeRow(NamedTuple):
    """A node as it is listed."""

    node: Node
    ancestors: tuple[Node, ...]  # from the top down, without the root
    is_open: bool

    @property
    def path(self) -> tuple[Hashable, ...]:
        return tuple(node.identity for node in (*self.ancestors, self.node))


class _Run(NamedTuple):
    """Siblings on consecutive rows. Only the last of them can be open."""

    siblings: Sequence[Node]
    indexes: range
    ancestors: tuple[Node, ...]
    ends_open: bool


class TreeRows:
    """The rows in sight. A list of siblings with none open costs nothing, however long it is."""

    def __init__(self, root: Node, opened: OpenNodes, *, largest_first: bool = False) -> None:
        self._runs = list(_runs(root, (), opened, largest_first))
        self._firsts = [0]
        for run in self._runs:
            self._firsts.append(self._firsts[-1] + len(run.indexes))

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, number: int) -> TreeRow:
        index = bisect_right(self._firsts, number) - 1
        run = self._runs[index]
        child = run.indexes[number - self._firsts[index]]
        return TreeRow(
            run.siblings[child], run.ancestors, run.ends_open and child == run.indexes[-1]
        )

    def find(self, path: Sequence[Hashable]) -> int | None:
        """The number of the row with this path. Lazy lists are not searched."""
        for run, first in zip(self._runs, self._firsts, strict=False):
            parents = [node.identity for node in run.ancestors]
            if parents == list(path[:-1]) and not isinstance(run.siblings, LazyLeaves):
                for number, index in enumerate(run.indexes, first):
                    if run.siblings[index].identity == path[-1]:
                        return number
        return None


def open_to_depth(node: Node, depth: int) -> OpenNodes:
    """Open every node, so that `depth` levels are listed."""
    if depth <= 1:
        return {}
    return {child.identity: open_to_depth(child, depth - 1) for child in _branches(node)}


def open_to_fit(root: Node, rows: float, *, strict: bool = False) -> OpenNodes:
    """Open the nodes that have named children, level by level and largest first, while they fit.

    A node that holds most of the tokens is opened even if its children do not fit. If the number
    of rows is limited, small nodes stay closed. With `strict`, only the fit decides.
    """
    opened: OpenNodes = {}
    least = 0 if strict or math.isinf(rows) else _SMALL_SHARE * root.tokens
    rows -= len(root.children)
    level = [(root, opened)]
    while level:
        closed = [(child, inside) for node, inside in level for child in _branches(node)]
        level = []
        for node, siblings in sorted(closed, key=lambda pair: -pair[0].tokens):
            has_names = any(child.kind not in UNNAMED for child in node.children[:100])
            fits = has_names and len(node.children) <= rows and node.tokens >= least
            if fits or (node.tokens > _DOMINANT_SHARE * root.tokens and not strict):
                rows -= len(node.children)
                level.append((node, siblings.setdefault(node.identity, {})))
    return opened


def _branches(node: Node) -> list[Node]:
    if isinstance(node.children, LazyLeaves):
        return []
    return [child for child in node.children if child.children]


def _runs(
    parent: Node, ancestors: tuple[Node, ...], opened: OpenNodes, largest_first: bool
) -> Iterator[_Run]:
    siblings, start = parent.children, 0
    if largest_first:
        siblings = sorted(siblings, key=lambda node: -node.tokens)
    for index, node in enumerate(siblings if opened else ()):
        if node.children and node.identity in opened:
            yield _Run(siblings, range(start, index + 1), ancestors, True)
            yield from _runs(node, (*ancestors, node), opened[node.identity], largest_first)
            start = index + 1
    if start < len(siblings):
        yield _Run(siblings, range(start, len(siblings)), ancestors, False)
