"""A chat request in one form, whichever API's shape it was written in."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def content_blocks(message: Json) -> list[Json]:
    content = message.get("content")
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def without_breakpoint(tool: Json) -> Json:
    return {key: value for key, value in tool.items() if key != "cache_control"}


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: Any  # JSON in a string for OpenAI, an object for Anthropic and transformers
    id: str | None = None

    @property
    def text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else compact(self.arguments)

    @property
    def parsed(self) -> Any:
        """The arguments as an object, if they make one."""
        try:
            value = json.loads(self.text or "{}")
        except (ValueError, RecursionError):
            return self.arguments
        return value if isinstance(value, dict) else self.arguments


@dataclass(frozen=True, slots=True)
class Message:
    """A message, or one of the tool results that Anthropic's shape packs into a message."""

    role: str
    position: int  # in the source text, in characters
    number: int = 0  # in the request's list, from 1; a system prompt beside the list has none
    texts: tuple[str, ...] = ()
    name: str | None = None
    calls: tuple[Call, ...] = ()
    answers: str | None = None  # the id of the call that this is the result of
    reasoning: str = ""
    uncounted: tuple[str, ...] = ()  # the kinds of block that have no count, such as "image"
    media: tuple[Json, ...] = ()  # those blocks themselves, for telling whether one changed
    breakpoints: tuple[int, ...] = ()  # for each, how many of `pieces` lie before it
    written: Json | None = None  # as it stands, if that is the shape that templates read

    @property
    def pieces(self) -> tuple[str, ...]:
        return (*self.texts, *(f"{call.name} {call.text}" for call in self.calls))

    @property
    def title(self) -> str:
        return f"message {self.number}" if self.number else "the system prompt"


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    position: int
    description: str
    parameters: Json
    written: Json

    @property
    def is_function(self) -> bool:
        """Otherwise it is one of the provider's own, such as web search."""
        return self.written.get("type") in (None, "function", "custom")


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    model: str | None = None
    tool_choice: str | None = None  # "auto", "none", "required", or "function" with `forced`
    forced: str | None = None
    reserve: int | None = None
    body: Mapping[str, Any] = field(default_factory=dict)  # empty for plain text
    position: int = 0
    line: int | None = None  # only in JSON Lines
    warnings: tuple[str, ...] = ()

    @property
    def uses_tools(self) -> bool:
        return bool(self.tools) or any(m.calls or m.role in RESULT_ROLES for m in self.messages)
