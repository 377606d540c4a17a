"""Gemini's generateContent, in camel case as its REST API writes it or in snake case."""

from itertools import groupby
from typing import Any

from tokui.chat.formats.common.blocks import call_block, media_block, media_kind
from tokui.chat.formats.common.body import finish_request
from tokui.chat.formats.common.fields import Fields, dicts_in, other_block
from tokui.chat.formats.common.tools import built_in_tool, each_tool
from tokui.chat.request import Api, BlockKind, ContentBlock, Media, Message, Request, Tool, compact
from tokui.text.json_positions import JsonLocation
from tokui.text.key_names import snake_case

NAME = "gemini"
_SYSTEM = ("systemInstruction", "system_instruction")
_CHOICES = {"AUTO": "auto", "NONE": "none", "ANY": "required", "VALIDATED": "auto"}


def matches(value: Any) -> bool:
    if not isinstance(value, dict):
        return any(map(_is_content, dicts_in(value)))
    if "contents" in value:
        contents = value["contents"]
        has_model = "model" in value and isinstance(contents, str | list)
        return has_model or any(map(_is_content, dicts_in(contents) or dicts_in([contents])))
    declares = ("functionDeclarations", "function_declarations")
    return "messages" not in value and (
        any(key in value for key in _SYSTEM)
        or ("role" in value and _is_content(value))
        or any(key in tool for tool in dicts_in(value.get("tools")) for key in declares)
    )


def read(value: Any, location: JsonLocation) -> Request:
    if isinstance(value, list) or "parts" in value:
        messages = _read_contents(value, location)
        request = finish_request(Fields({}, location), Api.GEMINI, messages, ())
        request.written = {"contents": value if isinstance(value, list) else [value]}
        return request
    body = Fields(value, location, camel=True)
    # The SDKs keep under `config` what the REST API has at the top and under `generationConfig`.
    options = [inner for key in ("config", "generation_config") if (inner := body.inner(key))]
    messages, tools = [], []
    for fields in (body, *options):
        for message in _read_contents(*fields.take("system_instruction")):
            message.role, message.number = "system", 0
            messages.append(message)
        tools += [tool for item in _tool_entries(fields) for tool in _read_tools(item)]
    messages += _read_contents(*body.take("contents"))
    request = finish_request(body, Api.GEMINI, messages, tools, *options)
    request.model = request.model and request.model.rpartition("models/")[2]
    request.tool_choice, request.forced = _choice(request.setting("tool_config"))
    return request


def _is_content(value: dict[str, Any]) -> bool:
    """OpenTelemetry's messages have parts too, but each of those has a `type`."""
    parts = value.get("parts")
    return isinstance(parts, list) and not any("type" in part for part in dicts_in(parts))


def _read_contents(value: Any, location: JsonLocation) -> list[Message]:
    """Contents in any form that the SDKs take: a list, one content, a part or a string."""
    if not isinstance(value, list):
        return [] if value is None else _read_content(value, location, 1)
    return [
        m for i, item in enumerate(value) for m in _read_content(item, location.child(i), i + 1)
    ]


def _read_content(value: Any, location: JsonLocation, number: int) -> list[Message]:
    """One turn. Each function response in it becomes a message of its own."""
    if not isinstance(value, dict) or not {"parts", "role"} & value.keys():
        return _read_parts([(value, location)], "user", location, number)
    content = Fields(value, location, camel=True)
    role = content.string("role") or "user"
    parts, at = content.take("parts")
    if isinstance(parts, list):
        located = [(part, at.child(index)) for index, part in enumerate(parts)]
    else:
        located = [] if parts is None else [(parts, at)]
    messages = _read_parts(located, "assistant" if role == "model" else role, location, number)
    messages[-1].unread += content.unread()
    return messages


def _read_parts(
    located: list[tuple[Any, JsonLocation]], role: str, location: JsonLocation, number: int
) -> list[Message]:
    parts = []
    for value, at in located:
        if not isinstance(value, str | dict):
            raise at.error("a part must be an object or a string")
        parts.append(Fields({"text": value} if isinstance(value, str) else value, at, camel=True))
    answered = [(part, part.inner("function_response")) for part in parts]
    messages = []
    for is_plain, group in groupby(answered, lambda pair: pair[1] is None):
        if is_plain:
            messages.append(Message(role, location, number, tuple(_block(p) for p, _ in group)))
        else:
            messages += [_result(part, answer, number) for part, answer in group if answer]
    return messages or [Message(role, location, number)]


def _result(part: Fields, answer: Fields, number: int) -> Message:
    value, location = answer.take("response")
    blocks = [ContentBlock(BlockKind.TEXT, location, compact(value))] if value is not None else []
    blocks += map(_block, answer.objects("parts"))
    name, id = answer.string("name"), answer.string("id")
    return Message("tool", part.location, number, tuple(blocks), name, id, unread=part.unread())


def _block(part: Fields) -> ContentBlock:
    if (text := part.string("text")) is not None:
        block = ContentBlock(BlockKind.TEXT, part.location, text)
        if part.number("thought"):
            block.kind, block.label = BlockKind.THINKING, "thinking"
    elif call := part.inner("function_call"):
        if not (name := call.string("name")):
            raise call.location.error('a tool call needs a "name"')
        block = call_block(name, call.take("args")[0], call.string("id"), part.location)
    elif file := part.inner("inline_data", "file_data"):
        mime = file.string("mime_type") or ""
        resolution = part.inner("media_resolution")
        media = Media(
            media_kind(mime),
            mime,
            data=file.string("data") or "",
            url=file.string("file_uri") or "",
            name=file.string("display_name") or "",
            detail=(resolution and resolution.string("level")) or "",
        )
        block = media_block(media, part.location)
    else:
        return other_block(part, next(iter(part.value), "an empty part"))
    block.hidden = part.string("thought_signature") or ""
    block.unread = part.unread()
    return block


def _tool_entries(fields: Fields) -> list[Fields]:
    """The API takes one entry in place of a list of them."""
    if isinstance(fields.value.get("tools"), dict):
        return [Fields(*fields.take("tools"), camel=True)]
    return fields.objects("tools")


def _read_tools(item: Fields) -> list[Tool]:
    """One entry of `tools`. Every key but the function declarations is a built-in tool."""
    tools = each_tool(item.objects("function_declarations"))
    for key in item.value:
        value, location = item.take(key)
        if value is not None:
            name = snake_case(key)
            tools.append(built_in_tool(Fields({key: value}, location), name, name))
    return tools


def _choice(config: Any) -> tuple[str | None, str | None]:
    calling = Fields(config if isinstance(config, dict) else {}, JsonLocation(), camel=True).inner(
        "function_calling_config"
    )
    if calling is None:
        return None, None
    kind = _CHOICES.get((calling.string("mode") or "").upper())
    match kind, calling.take("allowed_function_names")[0]:
        case "required", [str(name)]:
            return "function", name
    return kind, None
