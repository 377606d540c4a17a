"""Attribute a rendered prompt's tokens to its messages and tools.

The template is rendered again with changed requests, and the differences are measured. This never
changes the total: the tokens that belong to no part are the framing.
"""

import re
from collections.abc import Callable

from rapidfuzz.distance import Postfix, Prefix

from tokui.chat.request import Json, Request, compact
from tokui.chat.templates.messages import with_texts
from tokui.chat.templates.rendering import Rendering
from tokui.chat.templates.sandbox import render_each

# The marker has only digits and signs, so filters that change case or escape text leave it alone.
_NONCE = "~7309158264"
_MARKER = re.compile(rf"{_NONCE}([()])(\d{{1,9}})~")
_GREETING = [{"role": "user", "content": "Hello"}]
_NO_PARAMETERS = {"type": "object", "properties": {}, "required": []}
_STUB = {
    "type": "function",
    "function": {"name": "stub", "description": "A stub.", "parameters": _NO_PARAMETERS},
}


def tool_counts(rendering: Rendering, count: Callable[[str], int]) -> list[int]:
    """What each tool adds to a short request that has a tool already."""
    tools = rendering.variables["tools"]
    if not tools:
        return []
    short = rendering.variables | {"messages": _GREETING, "documents": None}
    lists = [[_STUB], *([_STUB, tool] for tool in tools)]
    base, *longer = render_each(rendering.source, [short | {"tools": each} for each in lists])
    without = count(base) if isinstance(base, str) else None
    if without is None and _is_unchanged(rendering, {"tools": None}):
        return [0] * len(tools)
    return [
        max(count(text) - without, 0)
        if isinstance(text, str) and without is not None
        else count(compact(tool))
        for tool, text in zip(tools, longer, strict=True)
    ]


def shows_calls(rendering: Rendering) -> bool:
    """Whether the template prints tool calls at all."""
    messages = rendering.variables["messages"]
    bare = [{"content": ""} | {k: v for k, v in m.items() if k != "tool_calls"} for m in messages]
    return not _is_unchanged(rendering, {"messages": bare})


def text_counts(rendering: Rendering, request: Request, count: Callable[[str], int]) -> list[int]:
    """The tokens of each message's texts, as the template printed them."""
    texts: list[tuple[int, str]] = []

    def marker(owner: int) -> Callable[[str], str]:
        def mark(text: str) -> str:
            head, core, tail = _trimmed(text)
            if not core:
                return text
            texts.append((owner, text))
            return f"{head}{_NONCE}({len(texts) - 1}~{core}{_NONCE}){len(texts) - 1}~{tail}"

        return mark

    marked = [with_texts(m, marker(i)) for i, m in enumerate(rendering.variables["messages"])]
    (probe,) = render_each(rendering.source, [rendering.variables | {"messages": marked}])
    if not isinstance(probe, str):
        return [sum(map(count, message.texts)) for message in request.messages]
    counts = [0] * len(marked)
    # Stretches of text alternate with markers: a stretch, a bracket, a number, a stretch...
    found = _MARKER.split(probe)
    for at in range(1, len(found), 3):
        before, bracket, number, after = found[at - 1 : at + 3]
        if int(number) >= len(texts):
            continue
        owner, text = texts[int(number)]
        head, core, tail = _trimmed(text)
        if bracket == "(":
            closed = found[at + 3 : at + 5] == [")", number]
            printed = after if closed else core[: Prefix.similarity(after, core)]
            tail = tail if closed and found[at + 5].startswith(tail) else ""
            printed = (head if before.endswith(head) else "") + printed + tail
        elif found[max(at - 3, 0) : at - 1] != ["(", number]:  # its start was cut, as thinking is
            printed = core[len(core) - Postfix.similarity(before, core) :]
        else:
            continue
        counts[owner] += count(printed)
    return counts


def _trimmed(text: str) -> tuple[str, str, str]:
    """Split off the spaces at both ends of a text, which templates often remove."""
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _is_unchanged(rendering: Rendering, changes: Json) -> bool:
    return render_each(rendering.source, [rendering.variables | changes]) == [rendering.whole]
