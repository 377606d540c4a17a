"""Lay out a prompt whose real form is not published: each tool and message under a heading."""

import json
from collections.abc import Iterator, Sequence

from tokui.chat.report import Mark, Part, Segment
from tokui.chat.request import RESULT_ROLES, Message, Tool, compact

_BREAKPOINT = Segment("[cache breakpoint]\n", Mark.BREAKPOINT)


def tool_json(tool: Tool, schema_key: str) -> str:
    """A function as compact JSON. `schema_key` is the provider's name for its parameters."""
    members = {"name": tool.name} | ({"description": tool.description} if tool.description else {})
    examples = {o.name: json.loads(o.value) for o in tool.options if o.name == "input_examples"}
    return compact({**members, schema_key: tool.parameters or {"type": "object"}, **examples})


def layout(parts: Sequence[Part], schema_key: str) -> Iterator[Segment]:
    """What the parts hold. A block with no tokens of text is shown by its name."""
    for part in parts:
        if isinstance(part.subject, Tool) and part.tokens:
            yield Segment("[tool]\n", Mark.HEADING)
            yield Segment(tool_json(part.subject, schema_key) + "\n")
        elif isinstance(part.subject, Message):
            yield from _message(part.subject, part.blocks)
        if part.subject and part.subject.cache:
            yield _BREAKPOINT


def _message(message: Message, counts: Sequence[int]) -> Iterator[Segment]:
    role = "tool result" if message.role in RESULT_ROLES else message.role
    yield Segment(f"[{role}]\n", Mark.HEADING)
    for block, tokens in zip(message.blocks, counts, strict=True):
        if not block.label or (block.text and tokens):
            yield Segment(block.text + "\n")
        else:
            yield Segment(f"[{block.label}]\n", Mark.HEADING)
        if block.cache:
            yield _BREAKPOINT
