"""The tree that shows where the tokens go."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any, overload

from tokui.count import EXACT, Trust, lowest
from tokui.progress import stop_if_cancelled
from tokui.text.json_positions import JsonLocation, members

if TYPE_CHECKING:
    from tokui.analysis.datasets.labels import Labels
    from tokui.chat.report import ChatReport
    from tokui.encodings.base import Encoding

MAX_DEPTH = 50
MAX_NODES = 200_000
THE_REST = "(the rest)"

BY_TOKENS = "tokens"
BY_POSITION = "position"

# Kinds of node that have no name of their own. Their labels are tokui's words, or first words.
PARAGRAPH = "paragraph"
SYNTAX = "syntax"  # what a node holds beside its children, such as a heading's own line
UNNAMED = (PARAGRAPH, SYNTAX)
HEADING, TAG, LINE, FOLDER, FILE = "heading", "tag", "line", "folder", "file"
PROMPT, PROMPTS = "prompt", "prompts"  # a string in source code, and the outline of such a file

Span = tuple[int, int]  # the start and the end, in characters
_CLOSING = re.compile(r"\s*[\]}]")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """What the model reads for one row, such as a tool or a dataset's row. It has no file."""

    name: str
    text: str
    special: bool = False  # read special-token strings as tokens, as in a rendered chat
    report: "ChatReport | None" = None  # of its request, with only this part as the `reading`
    labels: Callable[[], tuple["Labels", "Encoding"]] | None = None  # which tokens are trained
    has_guessed_markers: bool = False  # a provider's framing, for which tokui has no real tokens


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
    is_member: bool = False  # of a JSON list or object, so that a comma may go with it
    excerpt: Callable[[], Excerpt] | None = None  # its text, if that is not its span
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


def the_rest(span: Span) -> Node:
    """One node for all the parts past the limit."""
    return Node(THE_REST, 0, kind=PARAGRAPH, span=span)


class Limits:
    """Counts the nodes of one outline, and notes where a limit left a part of it flat."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.nodes_left = MAX_NODES

    def allow_depth(self, depth: int) -> bool:
        """Whether a node at this depth may have children. The root is at depth 0."""
        if depth >= MAX_DEPTH:
            self.note(f"Parts nested more than {MAX_DEPTH} levels deep are shown flat.")
        return depth < MAX_DEPTH

    def allow_node(self) -> bool:
        """Count one more node, and say whether it fits."""
        stop_if_cancelled()
        self.nodes_left -= 1
        if self.nodes_left < 0:
            self.note(f"The text has more than {MAX_NODES:,} parts. The rest are shown flat.")
        return self.nodes_left >= 0

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)


def text_without(text: str, nodes: Iterable[Node]) -> str:
    """The text with these nodes of its outline deleted. JSON stays valid."""
    kept: list[str] = []
    position = 0
    cuts = [cut for node in nodes for cut in _cuts(node, text)]
    for (start, end), is_member in sorted(cuts, key=lambda cut: (cut[0][0], -cut[0][1])):
        if end <= position:
            continue  # it is inside a node that was deleted
        if start > position:
            kept.append(text[position:start])
        position = end
        if is_member and _CLOSING.match(text, end):
            kept[-1] = kept[-1].rstrip(" \t\r\n").removesuffix(",")
    return "".join([*kept, text[position:]])


def _cuts(node: Node, text: str) -> Iterator[tuple[Span, bool]]:
    """A tool's parameter also leaves the list of required names, which is its node's target."""
    if node.cut:
        yield node.cut, node.is_member
        if isinstance(node.target, JsonLocation) and (required := node.target.member):
            names = members(text, required.start)
            yield from ((name.cut, True) for name in names if name.value == node.label)


def outline_as_json(outline: Outline, depth: int | None = None) -> dict[str, Any]:
    """`depth` is the number of levels under the root to include. None includes all."""
    return {
        "encoding": outline.encoding,
        **outline.trust.as_json(),
        "kind": outline.kind,
        "tokens": outline.tokens,
        "tree": _node_as_json(outline.root, depth, with_places=outline.root.end > 0),
        "notes": list(outline.notes),
        "errors": list(outline.errors),
    }


def _node_as_json(node: Node, depth: int | None, *, with_places: bool) -> dict[str, Any]:
    below = None if depth is None else depth - 1
    children = node.children if depth != 0 else ()
    return {
        "label": node.label,
        "tokens": node.tokens,
        "kind": node.kind,
        **node.trust.as_json(),
        "hint": node.hint,
        "mark": node.mark,
        "start": node.start if with_places else None,
        "end": node.end if with_places else None,
        "children": [_node_as_json(child, below, with_places=with_places) for child in children],
    }
