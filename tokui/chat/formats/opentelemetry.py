"""OpenTelemetry's GenAI messages, whose `parts` have a `type`: alone, or in a span's attributes."""

import contextlib
from itertools import groupby
from typing import Any

from tokui.chat.formats.common.blocks import call_block, media_block, media_kind
from tokui.chat.formats.common.body import finish_request
from tokui.chat.formats.common.fields import Fields, dicts_in, each_object, names, other_block
from tokui.chat.formats.common.messages import finish, read_message, read_role, read_system
from tokui.chat.formats.common.tools import each_tool, read_tools
from tokui.chat.request import Api, BlockKind, ContentBlock, Media, Message, Request, compact
from tokui.text.json_positions import JsonError, JsonLocation, parse_json

NAME = "opentelemetry"
_MESSAGES = "gen_ai.input.messages"
_SPAN_KEYS = names("""
    name context kind parent_id start_time end_time status events links resource trace_id span_id
    gen_ai.operation.name gen_ai.provider.name gen_ai.system gen_ai.conversation.id
    gen_ai.output.messages gen_ai.output.type gen_ai.response.id gen_ai.response.model
    gen_ai.response.finish_reasons gen_ai.usage.input_tokens gen_ai.usage.output_tokens
    gen_ai.usage.cache_read.input_tokens gen_ai.usage.cache_creation.input_tokens
    gen_ai.request.temperature gen_ai.request.top_p gen_ai.request.top_k gen_ai.request.seed
    gen_ai.request.frequency_penalty gen_ai.request.presence_penalty gen_ai.request.stream
    gen_ai.request.stop_sequences gen_ai.request.choice.count server.address server.port
""")


def matches(value: Any) -> bool:
    if isinstance(value, dict):
        attributes = value.get("attributes")
        if _MESSAGES in value or (isinstance(attributes, dict) and _MESSAGES in attributes):
            return True
        value = value.get("messages", [value])
    return any(
        "parts" in message and "role" in message and _has_typed_parts(message)
        for message in dicts_in(value)
    )


def read(value: Any, location: JsonLocation) -> Request:
    if isinstance(value, list) or "role" in value:
        items = [Fields(value, location)] if isinstance(value, dict) else None
        messages = _read_messages(items or each_object(value, location, "the messages"))
        return finish_request(Fields({}, location), Api.NONE, messages, ())
    body = Fields(value, location)
    if body.key("messages"):
        messages = read_system(body, "system") + _read_messages(body.objects("messages"))
        return finish_request(body, Api.NONE, messages, read_tools(body))
    return _read_span(body)


def _has_typed_parts(message: dict[str, Any]) -> bool:
    return any("type" in part for part in dicts_in(message["parts"]))


def _read_span(span: Fields) -> Request:
    attributes = span.inner("attributes") or span
    messages = []
    if parts := _attribute(attributes, "gen_ai.system_instructions"):
        location = attributes.location.child("gen_ai.system_instructions")
        messages.append(Message("system", location, 0, tuple(map(_block, parts))))
    messages += _read_messages(_attribute(attributes, _MESSAGES))
    tools = each_tool(_attribute(attributes, "gen_ai.tool.definitions"))
    model = attributes.string("gen_ai.request.model")
    reserve = attributes.number("gen_ai.request.max_tokens")
    span.ignore(_SPAN_KEYS)
    attributes.ignore(_SPAN_KEYS)
    request = finish_request(span, Api.NONE, messages, tools)
    request.model = model or request.model
    request.reserve = int(reserve) if reserve and 0 < reserve < 2**63 else None
    return request


def _attribute(attributes: Fields, key: str) -> list[Fields]:
    """A list of objects. Exporters that cannot store one write it as JSON in a string."""
    value, location = attributes.take(key)
    if isinstance(value, str):
        with contextlib.suppress(JsonError):
            value = parse_json(value)
    return [] if value is None else each_object(value, location, f'"{key}"')


def _read_messages(items: list[Fields]) -> list[Message]:
    messages = []
    for number, item in enumerate(items, 1):
        if not item.key("parts"):
            messages += read_message(item, number)
            continue
        role, own = read_role(item), []
        for is_result, parts in groupby(item.objects("parts"), _is_result):
            if is_result:
                own += [_result(part, number) for part in parts]
            else:
                own.append(Message(role, item.location, number, tuple(map(_block, parts))))
        own = own or [Message(role, item.location, number)]
        own[-1].name = item.string("name") or own[-1].name
        item.string("finish_reason")
        finish(own[-1], item)
        messages += own
    return messages


def _is_result(part: Fields) -> bool:
    return part.value.get("type") == "tool_call_response"


def _result(part: Fields, number: int) -> Message:
    part.string("type")
    value, location = part.take("response", "result")
    text = value if isinstance(value, str) else compact(value)
    blocks = () if value is None else (ContentBlock(BlockKind.TEXT, location, text),)
    name, id = part.string("name"), part.string("id")
    return Message("tool", part.location, number, blocks, name, id, unread=part.unread())


def _block(part: Fields) -> ContentBlock:
    kind = part.string("type") or "a part with no type"
    if kind in ("text", "reasoning"):
        block = ContentBlock(BlockKind.TEXT, part.location, part.string("content", "text") or "")
        if kind == "reasoning":
            block.kind, block.label = BlockKind.THINKING, "thinking"
    elif kind == "tool_call":
        if not (name := part.string("name")):
            raise part.location.error('a tool call needs a "name"')
        block = call_block(name, part.take("arguments")[0], part.string("id"), part.location)
    elif kind in ("blob", "uri", "file"):
        mime = part.string("mime_type") or ""
        media = Media(
            media_kind(mime, media_kind(part.string("modality") or "")),
            mime,
            data=part.string("content") or "",
            url=part.string("uri") or "",
            file_id=part.string("file_id") or "",
        )
        block = media_block(media, part.location)
    else:
        return other_block(part, kind)
    block.unread = part.unread()
    return block
