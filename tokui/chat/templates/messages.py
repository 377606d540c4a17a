"""Turn messages and tools into the form that transformers gives to a chat template."""

from collections.abc import Callable
from typing import Any

from tokui.chat.request import RESULT_ROLES, Call, Json, Message, Tool

_REASONING = ("reasoning_content", "thinking", "reasoning")


def template_message(message: Message, *, blocks: bool, simplified: bool) -> Json:
    """A message for a template. It is passed on as written if that is possible.

    With no `blocks`, content is one string. A `simplified` message has the form that most
    templates accept: content that is never absent, and arguments that are objects.
    """
    if message.written is None or simplified:
        members = {**(message.written or {}), **_rebuilt(message)}
    else:
        members = {key: value for key, value in message.written.items() if value is not None}
        if isinstance(members.get("content"), list) and not blocks:
            members["content"] = "\n".join(message.texts)
    members = {key: value for key, value in members.items() if value is not None}
    reasoning = next((members[key] for key in _REASONING if key in members), None)
    if reasoning is None:
        return members
    return {"thinking": reasoning, **members, "reasoning_content": reasoning}


def template_tool(tool: Tool) -> Json:
    if tool.written is not None:
        return tool.written
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def with_texts(message: Json, change: Callable[[str], str]) -> Json:
    """A template's message with each of its texts changed."""

    def changed(value: Any) -> Any:
        match value:
            case str():
                return change(value)
            case list():
                return list(map(changed, value))
            case {"text": str(text)}:
                return value | {"text": change(text)}
        return value

    return message | {k: changed(message[k]) for k in ("content", *_REASONING) if k in message}


def _rebuilt(message: Message) -> Json:
    result = message.role in RESULT_ROLES
    return {
        "role": "tool" if result else message.role,
        "content": "\n".join(message.texts),
        "name": message.name,
        "tool_call_id": message.answers,
        "tool_calls": list(map(_call, message.calls)) or None,
        "reasoning_content": message.reasoning or None,
    }


def _call(call: Call) -> Json:
    function = {"name": call.name, "arguments": call.parsed}
    return {"type": "function", "function": function} | ({"id": call.id} if call.id else {})
