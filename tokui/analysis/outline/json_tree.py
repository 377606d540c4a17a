"""Divide JSON by its keys and items."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tokui.analysis.outline.markdown import MarkdownScanner
from tokui.analysis.outline.prose import ProseReader, first_words, move_into
from tokui.analysis.outline.tree import LINE, Limits, Node, the_rest
from tokui.text.embedded import json_string
from tokui.text.json_positions import (
    JsonError,
    JsonLocation,
    JsonSource,
    members,
    parse_json,
    value_start,
)

KEY, ITEM = "key", "item"

_LONG_STRING = 200  # characters, above which a string gets its own row and its own outline
_NAMING_KEYS = ("name", "title", "id", "role", "type")
_SECRET_KEY = re.compile(r"authorization|key$|token$|secret|password", re.IGNORECASE)
_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:[\[\]{"]|(?:-?[\d.]+|true|false|null)\s*,)')
_FILLED_LINE = re.compile(r"[^\s\ufeff].*")


class JsonValue(NamedTuple):
    """The value of a node, and where it starts in the text."""

    value: Any
    start: int


def read_json(root: Node, text: str, scanner: MarkdownScanner, limits: Limits) -> bool:
    """Give the root its children, if the text is one JSON object or list, or JSON Lines."""
    start = value_start(text)
    if not _OPENING.match(text, start):
        return False
    try:
        root.target = JsonValue(parse_json(text), start)
    except JsonError as error:
        root.children = _lines(text, limits)
        if not root.children:
            limits.note(f"This is not read as JSON ({error}).")
            return False
    # Level by level, so that the limit on nodes leaves only the deepest levels flat.
    pending = deque([(line, 1) for line in root.children] or [(root, 0)])
    while pending and limits.nodes_left >= 0:
        node, depth = pending.popleft()
        if node.target and _has_parts(node.target.value) and limits.allow_depth(depth):
            if isinstance(node.target.value, str):
                node.children = _prose_in_string(text, node.target, scanner, limits, depth)
            else:
                node.children = list(_members(text, node.target, limits))
                pending += ((child, depth + 1) for child in node.children)
    return True


def _lines(text: str, limits: Limits) -> list[Node]:
    """A node for each line, if most of the lines are JSON."""
    nodes: list[Node] = []
    number, counted, invalid = 1, 0, 0
    for line in _FILLED_LINE.finditer(text):
        number, counted = number + text.count("\n", counted, line.start()), line.start()
        if not limits.allow_node():
            nodes.append(the_rest((line.start(), len(text))))
            break
        span = line.start(), min(line.end() + 1, len(text))
        node = Node(f"line {number}", 0, kind=LINE, span=span, cut=span)
        try:
            value = parse_json(line[0])
            node.target, node.hint = JsonValue(value, line.start()), _hint(value)
        except JsonError:
            node.mark, invalid = "not JSON", invalid + 1
        nodes.append(node)
        if invalid > max(len(nodes) // 2, 1):
            break
    is_lines = len(nodes) > 1 and invalid <= len(nodes) // 2 and (nodes[0].target or len(nodes) > 3)
    return nodes if is_lines else []


def _has_parts(value: Any) -> bool:
    """A list of numbers or of short strings is one row."""
    if isinstance(value, list):
        return any(isinstance(item, dict | list) or _is_long(item) for item in value)
    return isinstance(value, dict) or (_is_long(value) and "\n" in value)


def _is_long(value: Any) -> bool:
    return isinstance(value, str) and len(value) > _LONG_STRING


def _members(text: str, parent: JsonValue, limits: Limits) -> Iterator[Node]:
    """The members of an object or the items of a list. Each has its indentation and its comma."""
    for member in members(text, parent.start):
        start = _indentation_start(text, member.first)
        if not limits.allow_node():
            yield the_rest((start, JsonLocation(JsonSource(text, parent.start)).span[1]))
            return
        label, kind = (
            (f"[{member.key}]", ITEM) if isinstance(member.key, int) else (member.key or '""', KEY)
        )
        span = start, member.end if member.is_last else _indentation_start(text, member.following)
        has_hint = kind == ITEM or (isinstance(member.value, str) and not _SECRET_KEY.search(label))
        hint = _hint(member.value) if has_hint else ""
        node = Node(label, 0, kind=kind, hint=hint, span=span, cut=member.cut, is_member=True)
        node.target = JsonValue(member.value, member.start)
        yield node


def _hint(value: Any) -> str:
    """The first words of a string, or the name of an object."""
    if isinstance(value, dict):
        value = next((value[key] for key in _NAMING_KEYS if key in value), None)
    return first_words(str(value)) if isinstance(value, str | int) else ""


def _prose_in_string(
    text: str, string: JsonValue, scanner: MarkdownScanner, limits: Limits, depth: int
) -> Sequence[Node]:
    """The outline of a string's text, with its places moved to the JSON that spells it."""
    nodes = ProseReader(string.value, scanner.scan(string.value), limits).nodes(depth)
    if len(nodes) == 1 and not nodes[0].children:
        return ()
    move_into(nodes, json_string(text, string.start))
    return nodes


def _indentation_start(text: str, position: int) -> int:
    while text[position - 1] in " \t":
        position -= 1
    return position
