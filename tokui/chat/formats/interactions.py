"""Gemini's Interactions API: `input` as a string, as contents, or as a list of steps."""

from typing import Any

from tokui.chat.formats.common.blocks import media_block, media_kind, read_call
from tokui.chat.formats.common.body import finish_request
from tokui.chat.formats.common.fields import Fields, dicts_in, names, other_block
from tokui.chat.formats.common.messages import finish, read_system
from tokui.chat.formats.common.tools import read_tools
from tokui.chat.request import Api, BlockKind, ContentBlock, Media, Message, Request, compact
from tokui.text.json_positions import JsonLocation

NAME = "gemini-interactions"
_OWN_KEYS = names("system_instruction generation_config previous_interaction_id")
_ROLES = {"user_input": "user", "model_output": "assistant", "system_input": "system"}
_MEDIA = ("image", "audio", "video", "document")
_OWN_TYPES = (*_ROLES, *_MEDIA, "text", "function_result", "thought")


def matches(value: Any) -> bool:
    """With `input` as a string and none of its own keys, it is the same as Responses."""
    if not isinstance(value, dict) or "input" not in value or "messages" in value:
        return False
    items = dicts_in(value["input"]) or dicts_in([value["input"]])
    if "model" in value and not _OWN_KEYS.isdisjoint(value):
        return True
    return "model" in value and any(
        item.get("type") in _OWN_TYPES or item.get("role") == "model" for item in items
    )


def read(value: Any, location: JsonLocation) -> Request:
    body = Fields(value, location)
    messages = read_system(body, "system_instruction")
    for number, item in enumerate(_items(*body.take("input")), 1):
        if item.value.get("type") not in ("text", *_MEDIA):
            messages.append(_step(item, number))
        elif messages and messages[-1].location == location.child("input"):
            messages[-1].blocks += (_content(item),)
        else:
            messages.append(Message("user", location.child("input"), number, (_content(item),)))
    options = [inner] if (inner := body.inner("generation_config")) else []
    return finish_request(body, Api.NONE, messages, read_tools(body), *options)


def _items(value: Any, location: JsonLocation) -> list[Fields]:
    """One item or a list of them. A string, or an object with no type or role, is a text."""
    if isinstance(value, list):
        return [it for i, inner in enumerate(value) for it in _items(inner, location.child(i))]
    if not isinstance(value, dict) or value.keys().isdisjoint(("type", "role")):
        text = value if isinstance(value, str) else compact(value)
        return [] if value is None else [Fields({"type": "text", "text": text}, location)]
    return [Fields(value, location)]


def _step(item: Fields, number: int) -> Message:
    kind, role = item.string("type") or "", item.string("role")
    message = Message("assistant", item.location, number)
    if role or kind in _ROLES:
        message.role = _ROLES.get(kind) or ("assistant" if role == "model" else role or "user")
        message.blocks = tuple(map(_content, _items(*item.take("content"))))
    elif kind == "function_call":
        message.blocks = (read_call(item, item),)
    elif kind == "function_result":
        message.role, message.name = "tool", item.string("name")
        message.answers = item.string("call_id")
        message.blocks = tuple(map(_content, _items(*item.take("result"))))
    else:
        message.blocks = (other_block(item, kind or "a step with no type"),)
        return message
    return finish(message, item)


def _content(item: Fields) -> ContentBlock:
    kind = item.string("type")
    if kind == "text":
        item.ignore(("annotations",))
        block = ContentBlock(BlockKind.TEXT, item.location, item.string("text") or "")
    elif kind in _MEDIA:
        mime, data, url, detail = (
            item.string(key) or "" for key in ("mime_type", "data", "uri", "resolution")
        )
        media = Media(media_kind(mime, kind), mime, data, url, detail=detail)
        block = media_block(media, item.location)
    else:
        return other_block(item, kind or "a content with no type")
    block.unread = item.unread()
    return block
