"""OpenAI's Responses API: `instructions`, and `input` as a string or a list of items."""

from typing import Any

from tokui.chat.formats.common.blocks import call_block, read_call, read_content
from tokui.chat.formats.common.body import finish_request
from tokui.chat.formats.common.fields import Fields, dicts_in, each_object, other_block
from tokui.chat.formats.common.messages import finish, read_message, read_system
from tokui.chat.formats.common.tools import each_tool, read_tools
from tokui.chat.request import Api, BlockKind, ContentBlock, Message, Request, compact
from tokui.text.json_positions import JsonLocation

NAME = "responses"
_NAMED_CALLS = ("function_call", "custom_tool_call")
# Calls of OpenAI's own tools that the client runs, and the key that holds their arguments.
_BUILT_IN_CALLS = {
    "shell_call": "action",
    "local_shell_call": "action",
    "computer_call": "action",
    "apply_patch_call": "operation",
}
_OUTPUTS = tuple(f"{call}_output" for call in (*_NAMED_CALLS, *_BUILT_IN_CALLS))
_TOOL_LISTS = ("additional_tools", "tool_search_output")
_OWN_ITEMS = ("reasoning", *_NAMED_CALLS, *_BUILT_IN_CALLS, *_OUTPUTS)
_OWN_BLOCKS = ("input_text", "input_image", "input_file", "output_text")
_INSTEAD_OF_INPUT = {"instructions", "conversation"}


def matches(value: Any) -> bool:
    if not isinstance(value, dict):
        return any(map(_is_own_item, dicts_in(value)))
    if "messages" in value:
        return False
    if "input" in value:
        keys = ("model", "instructions", "tools", "previous_response_id", "conversation")
        items = dicts_in(value["input"])
        return any(key in value for key in keys) or any("role" in item for item in items)
    if "previous_response_id" in value or ("model" in value and value.keys() & _INSTEAD_OF_INPUT):
        return True
    return isinstance(value.get("prompt"), dict) and "id" in value["prompt"]


def read(value: Any, location: JsonLocation) -> Request:
    if isinstance(value, list):
        items = each_object(value, location, "the messages")
        request = finish_request(Fields({}, location), Api.RESPONSES, _read_items(items), ())
        request.written = {"input": value}
        return request
    body = Fields(value, location)
    messages = read_system(body, "instructions")
    if (text := body.string("input")) is not None:
        at = location.child("input")
        messages.append(Message("user", at, 1, (ContentBlock(BlockKind.TEXT, at, text),)))
    messages += _read_items(body.objects("input", what="the messages"))
    return finish_request(body, Api.RESPONSES, messages, read_tools(body))


def _is_own_item(item: dict[str, Any]) -> bool:
    content = item.get("content")
    if type(content) is list and any(b.get("type") in _OWN_BLOCKS for b in dicts_in(content)):
        return True
    return "role" not in item and item.get("type") in _OWN_ITEMS


def _read_items(items: list[Fields]) -> list[Message]:
    messages = []
    for number, item in enumerate(items, 1):
        kind = item.value.get("type")
        if isinstance(kind, str) and kind != "message":
            messages.append(_read_item(item, kind, number))
        else:
            messages += read_message(item, number)
    return messages


def _read_item(item: Fields, kind: str, number: int) -> Message:
    """An item that is not a message: a call, its output, reasoning, or one that is not counted."""
    message = Message("assistant", item.location, number)
    item.string("type")
    if kind in _NAMED_CALLS:
        message.blocks = (read_call(item, item),)
    elif kind in _BUILT_IN_CALLS:
        arguments, _ = item.take(_BUILT_IN_CALLS[kind])
        name = kind.removesuffix("_call")
        message.blocks = (call_block(name, arguments, item.string("call_id"), item.location),)
    elif kind in _OUTPUTS:
        message.role, message.name = "tool", item.string("name") or None
        message.answers = item.string("call_id") or item.string("id")
        output, location = item.take("output")
        is_data = kind == "shell_call_output" and not isinstance(output, str)
        message.blocks = tuple(read_content(compact(output) if is_data else output, location, item))
    elif kind == "reasoning":
        message.blocks = _reasoning(item)
    elif kind in _TOOL_LISTS:
        item.ignore(("role", "call_id", "execution"))
        tools = tuple(each_tool(item.objects("tools")))
        message.role = "developer"
        message.blocks = (ContentBlock(BlockKind.OTHER, item.location, label=kind, tools=tools),)
    else:
        message.blocks = (other_block(item, kind),)
        return message
    return finish(message, item)


def _reasoning(item: Fields) -> tuple[ContentBlock, ...]:
    """The model reads the encrypted or stored reasoning. The texts only sum it up."""
    texts = [b for key in ("summary", "content") for b in read_content(*item.take(key), item)]
    hidden = item.string("encrypted_content") or item.string("id") or ""
    text = "\n".join(block.text for block in texts if block.kind is BlockKind.TEXT)
    thinking = ContentBlock(
        BlockKind.THINKING, item.location, text, label="reasoning", hidden=hidden
    )
    thinking.unread = tuple(
        f for block in texts if block.kind is BlockKind.TEXT for f in block.unread
    )
    return (thinking, *(block for block in texts if block.kind is not BlockKind.TEXT))
