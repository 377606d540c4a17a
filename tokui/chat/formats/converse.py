"""Bedrock's Converse API. Each block is an object whose one key says what it is."""

from dataclasses import replace
from typing import Any

from tokui.chat.formats.common.blocks import call_block, media_block
from tokui.chat.formats.common.body import finish_request
from tokui.chat.formats.common.fields import Fields, lifetime, other_block
from tokui.chat.formats.common.messages import read_role
from tokui.chat.formats.common.tools import built_in_tool
from tokui.chat.request import (
    Api,
    BlockKind,
    CacheMark,
    ContentBlock,
    Media,
    Message,
    Request,
    RequestSetting,
    Tool,
    compact,
)
from tokui.text.json_positions import JsonLocation

NAME = "bedrock-converse"
_OWN_KEYS = ("modelId", "inferenceConfig", "additionalModelRequestFields")


def matches(value: Any) -> bool:
    if not isinstance(value, dict) or "messages" not in value or "model" in value:
        return False
    if "anthropic_version" in value:  # Anthropic's own shape, as InvokeModel takes it
        return False
    return "toolConfig" in value or any(key in value for key in _OWN_KEYS)


def read(value: Any, location: JsonLocation) -> Request:
    body = Fields(value, location, camel=True)
    body.ignore(("request_metadata", "performance_config"))
    messages = _messages("system", body, "system", 0) if body.key("system") else []
    for number, item in enumerate(body.objects("messages", what="the messages"), 1):
        messages += _messages(read_role(item), item, "content", number)
        messages[-1].unread += item.unread()
    config = body.inner("tool_config") or Fields({}, location)
    tools = _tools(config)
    choice = config.inner("tool_choice") or Fields({}, location)
    named, is_required = choice.inner("tool"), choice.inner("any")
    choice.inner("auto")
    forced = named.string("name") if named else None
    keys = ("inference_config", "additional_model_request_fields")
    options = [inner for key in keys if (inner := body.inner(key))]
    request = finish_request(body, Api.NONE, messages, tools, *options)
    if forced or is_required:
        request.tool_choice, request.forced = "function" if forced else "required", forced
    return request


def _messages(role: str, owner: Fields, key: str, number: int) -> list[Message]:
    """One message. Each tool result in it becomes a message of its own."""
    location = owner.location if number else owner.location.child(key)
    if (text := owner.string(key)) is not None:
        return [Message(role, location, number, (ContentBlock(BlockKind.TEXT, location, text),))]
    messages: list[Message] = []
    for item in owner.objects(key):
        if result := item.inner("tool_result"):
            blocks = tuple(map(_block, result.objects("content")))
            message = Message("tool", item.location, number, blocks)
            message.answers = result.string("tool_use_id")
            if result.string("status") == "error":
                message.flags = (RequestSetting("is_error", "true"),)
            message.unread = item.unread()
            messages.append(message)
        elif messages and messages[-1].blocks and (mark := _cache_point(item)):
            messages[-1].blocks[-1].cache = mark
            messages[-1].unread += item.unread()
        elif messages and messages[-1].role == role:
            messages[-1].blocks += (_block(item),)
        else:
            messages.append(Message(role, location, number, (_block(item),)))
    return messages or [Message(role, location, number)]


def _block(item: Fields) -> ContentBlock:
    if (text := item.string("text")) is not None:
        block = ContentBlock(BlockKind.TEXT, item.location, text)
    elif item.key("json"):
        block = ContentBlock(BlockKind.TEXT, item.location, compact(item.take("json")[0]))
    elif call := item.inner("tool_use"):
        name, id = call.string("name") or "", call.string("tool_use_id")
        block = call_block(name, call.take("input")[0], id, item.location)
    elif image := item.inner("image"):
        source = image.inner("source") or image
        media = Media("image", f"image/{image.string('format')}", source.string("bytes") or "")
        block = media_block(media, item.location)
    else:
        return other_block(item, next(iter(item.value), "an empty block"))
    block.unread = item.unread()
    return block


def _tools(config: Fields) -> list[Tool]:
    tools: list[Tool] = []
    for item in config.objects("tools"):
        if tools and (mark := _cache_point(item)):
            tools[-1] = replace(tools[-1], cache=mark, unread=tools[-1].unread + item.unread())
            continue
        spec = item.inner("tool_spec")
        if spec is None or not (name := spec.string("name")):
            tools.append(built_in_tool(item, next(iter(item.value), ""), ""))
            continue
        parameters, at = (spec.inner("input_schema") or spec).mapping("json")
        tool = Tool(name, item.location, parameters=parameters, schema_location=at)
        about, options = spec.string("description") or "", spec.flags(("strict",))
        schema, unread = compact(parameters), item.unread()
        tool = replace(tool, description=about, schema=schema, options=options, unread=unread)
        tools.append(tool)
    return tools


def _cache_point(item: Fields) -> CacheMark | None:
    point = item.inner("cache_point")
    if point is None:
        return None
    point.string("type")
    return CacheMark(lifetime(point.string("ttl")))
