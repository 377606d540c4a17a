"""Make the tree of a context. Its rows add up to the input that the provider recorded."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tokui.analysis.logs.context import SYSTEM_PROMPT, ContextContents, ContextItem
from tokui.analysis.outline.tree import SYNTAX, Node, branch
from tokui.count import Trust, estimate

BY_TOOL, BY_FILE, BY_TURN = "tool", "file", "turn"
READ_AGAIN = "read again"
NOT_IN_THE_LOG = "not in the log"
_CALL = "tool call"

SCALED = estimate("the sizes are fitted to the input that the log records")


class _SizedItem(NamedTuple):
    number: int  # its place in the context
    item: ContextItem
    tokens: int


def context_rows(
    contents: ContextContents, sizes: Sequence[int], recorded: int, grouping: str, *, trust: Trust
) -> list[Node]:
    """The top rows of the tree, in the order of the context. `sizes` has each item's tokens.

    If the sizes add up to more than the recorded input, they are all scaled down to fit it.
    """
    logged = sum(sizes)
    if logged > recorded:
        ends = (end * recorded // logged for end in accumulate(sizes, initial=0))
        sizes, trust = [end - start for start, end in pairwise(ends)], SCALED
    folder = _common_folder(contents.items)
    groups: dict[tuple[Hashable, str], list[_SizedItem]] = defaultdict(list)
    for number, (item, tokens) in enumerate(zip(contents.items, sizes, strict=True)):
        groups[_group_of(item, grouping, contents)].append(_SizedItem(number, item, tokens))
    rows = [
        _group_row(key, label.removeprefix(folder), members, grouping, folder, trust)
        for (key, label), members in groups.items()
    ]
    if logged < recorded:
        has_system = any(item.group == SYSTEM_PROMPT for item in contents.items)
        hint = "" if has_system else "system, tools…"
        rows.append(Node(NOT_IN_THE_LOG, recorded - logged, kind=SYNTAX, trust=SCALED, hint=hint))
    return rows


def _group_of(item: ContextItem, grouping: str, contents: ContextContents) -> tuple[Hashable, str]:
    """A key for the item's group, and the group's label."""
    if grouping == BY_TURN and item.turn:
        return item.turn, f"{item.turn}. {contents.turns[item.turn - 1]}"
    if grouping == BY_FILE and item.path:
        return BY_FILE, item.path
    return BY_TOOL if item.is_tool_call else "role", item.group


def _group_row(
    key: Hashable, label: str, members: list[_SizedItem], grouping: str, folder: str, trust: Trust
) -> Node:
    """A group. In it, the calls of one tool that have the same label share a row."""
    alike: dict[Hashable, list[_SizedItem]] = defaultdict(list)
    for member in members:
        item = member.item
        alike[(item.group, item.label) if item.is_tool_call else member.number].append(member)
    children = []
    for identity, same in alike.items():
        first = same[0].item
        name = first.label.removeprefix(folder)
        name = name if first.group == label else f"{first.group}: {name}"
        if len(same) == 1:
            children.append(_leaf(name, identity, same[0], trust))
        else:
            leaves = [
                _leaf(f"{time} of {len(same):,}", time, member, trust)
                for time, member in enumerate(same, 1)
            ]
            mark, hint = READ_AGAIN if any(leaf.mark for leaf in leaves) else "", _times(same)
            children.append(branch(name, leaves, kind=_CALL, key=identity, mark=mark, hint=hint))
    kind = key if isinstance(key, str) else grouping
    repeats = sum(1 for member in members if member.item.is_read_again)
    mark = f"{repeats:,} {READ_AGAIN}" if repeats else ""
    hint = "" if kind == BY_TURN else _times(members)
    return branch(label, children, kind=kind, key=(key, label), mark=mark, hint=hint)


def _leaf(label: str, key: Hashable, member: _SizedItem, trust: Trust) -> Node:
    item = member.item
    kind = _CALL if item.is_tool_call else "message"
    mark = READ_AGAIN if item.is_read_again else ""
    return Node(label, member.tokens, kind=kind, trust=trust, mark=mark, key=key, target=item)


def _times(members: list[_SizedItem]) -> str:
    return f"×{len(members):,}" if len(members) > 1 else ""


def _common_folder(items: Sequence[ContextItem]) -> str:
    """The start that most absolute paths share. Labels leave it out, so that the names fit."""
    folders = sorted(
        posixpath.dirname(item.path) for item in items if item.path and item.path.startswith("/")
    )
    if not folders:
        return ""
    outside = len(folders) // 10  # a few files, such as those in /tmp, can be elsewhere
    common = posixpath.commonpath([folders[outside], folders[-1 - outside]])
    return "" if common == "/" else common + "/"
