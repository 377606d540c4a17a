"""Make the tree of a context. Its rows add up to the input that the provider recorded."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import partial

from tokui.analysis.logs.context import FRAMING, ContextContents, ContextItem
from tokui.analysis.outline.tree import SYNTAX, Excerpt, Node, branch
from tokui.count import Trust, estimate, figure

BY_TOOL, BY_FILE, BY_TURN, BY_SOURCE = "tool", "file", "turn", "source"
READ_AGAIN, NEVER_CALLED = "read again", "never called"
NOT_IN_THE_LOG = "not in the log"
_CALL = "tool call"

SCALED = estimate("the sizes are fitted to the input that the log records")


def context_rows(
    contents: ContextContents, grouping: str, trust: Trust, called: Collection[object] | None
) -> list[Node]:
    """The top rows of the tree, in the order of the context. `called` has the tools' names."""
    folder = _common_folder(contents.items)
    groups: dict[tuple[Hashable, str], dict[Hashable, list[Node]]] = defaultdict(dict)
    for number, item in enumerate(contents.items):
        key, group = _group_of(item, grouping, contents)
        label = item.label.removeprefix(folder)
        leaf = _leaf(item, label if item.group == group else f"{item.group}: {label}", trust)
        if item.tool and item.tool.is_function and called is not None:
            leaf.mark = "" if item.tool.name in called else NEVER_CALLED
        leaf.key = (item.group, item.label) if item.is_tool_call else number
        groups[key, group].setdefault(leaf.key, []).append(leaf)
    return [
        _group_row(key, label.removeprefix(folder), [*alike.values()], grouping)
        for (key, label), alike in groups.items()
    ]


def difference_row(tokens: int, *, is_whole: bool) -> Node:
    """The bill less tokui's own count."""
    label, hint = NOT_IN_THE_LOG, "system, tools…"
    if is_whole:
        label, hint = "billed, not counted" if tokens > 0 else "counted, not billed", ""
    return Node(label, tokens, kind=SYNTAX, trust=SCALED, hint=hint)


def dropped_row(before: ContextContents, after: ContextContents, trust: Trust) -> Node:
    """What a compaction removed. It has no tokens now, so its old sizes are marks."""
    kept = {line for item in after.items for text in item.texts for line in text.splitlines()}

    def is_gone(text: str) -> bool:
        return 2 * sum(len(line) for line in text.splitlines() if line not in kept) > len(text)

    gone = [item for item in before.items if item.group != FRAMING]
    gone = [item for item in gone if is_gone("\n".join(item.texts))]
    leaves = [
        replace(leaf, tokens=0, children=(), key=number, mark=f"was {figure(item.tokens, trust)}")
        for number, item in enumerate(sorted(gone, key=lambda item: -item.tokens))
        for leaf in [_leaf(item, f"{item.group}: {item.label}", trust)]
    ]
    mark = f"was {figure(sum(item.tokens for item in gone), trust)}"
    return branch("dropped by the compaction", leaves, kind=SYNTAX, mark=mark)


def _group_of(item: ContextItem, grouping: str, contents: ContextContents) -> tuple[Hashable, str]:
    """A key for the item's group, and the group's label."""
    if grouping == BY_TURN and item.turn:
        return item.turn, f"{item.turn}. {contents.turns[item.turn - 1]}"
    if grouping == BY_FILE and item.path:
        return BY_FILE, item.path
    return BY_TOOL if item.is_tool_call else "role", item.group


def _group_row(key: Hashable, label: str, alike: list[list[Node]], grouping: str) -> Node:
    """A group. In it, the calls of one tool that have the same label share a row."""
    children, leaves = [], [leaf for same in alike for leaf in same]
    if label == FRAMING and len(leaves) == 1:
        return leaves[0]
    for same in alike:
        if len(same) > 1:
            times = [
                replace(leaf, label=f"{time} of {len(same):,}", key=time)
                for time, leaf in enumerate(same, 1)
            ]
            mark = READ_AGAIN if any(leaf.mark for leaf in same) else ""
            row = branch(same[0].label, times, kind=_CALL, key=same[0].key, mark=mark)
            same = [replace(row, hint=f"×{len(same):,}")]
        children += same
    kind = key if isinstance(key, str) else grouping
    marks = Counter(leaf.mark for leaf in leaves if leaf.mark in (READ_AGAIN, NEVER_CALLED))
    mark = ", ".join(f"{count:,} {words}" for words, count in marks.items())
    hint = f"×{len(leaves):,}" if len(leaves) > 1 and kind != BY_TURN else ""
    return branch(label, children, kind=kind, key=(key, label), mark=mark, hint=hint)


def _leaf(item: ContextItem, label: str, trust: Trust) -> Node:
    if item.node and item.node.tokens == item.tokens:
        return replace(item.node, label=label, hint="")
    kind, mark = _CALL if item.is_tool_call else "message", READ_AGAIN * item.is_read_again
    excerpt = partial(_excerpt, item)
    return Node(label, item.tokens, kind=kind, trust=trust, mark=mark, excerpt=excerpt)


def _excerpt(item: ContextItem) -> Excerpt:
    return Excerpt(f"{item.group}: {item.label}", "\n".join(item.texts))


def _common_folder(items: Sequence[ContextItem]) -> str:
    """The start that most absolute paths share. Labels leave it out, so that the names fit."""
    paths = (item.path or (item.label if item.label.endswith(".md") else "") for item in items)
    folders = sorted(posixpath.dirname(path) for path in paths if path.startswith("/"))
    if not folders:
        return ""
    outside = len(folders) // 10  # a few files, such as those in /tmp, can be elsewhere
    common = posixpath.commonpath([folders[outside], folders[-1 - outside]])
    return "" if common == "/" else common + "/"
