"""An outline as the object that `outline --json` prints."""

from typing import Any

from tokui.analysis.outline.tree import Node, Outline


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
