"""Read the content of a message: a string, or blocks as OpenAI and Anthropic write them."""

import re
from collections.abc import Callable
from typing import Any

from tokui.chat.formats.common.fields import Fields, names, other_block
from tokui.chat.formats.common.tools import each_tool
from tokui.chat.request import BlockKind, Call, ContentBlock, Media, compact
from tokui.text.json_positions import JsonLocation

_DATA_URL = re.compile(r"data:([^;,]*)[^,]{0,200};base64,")
_MEDIA_KINDS = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "image"),
    **dict.fromkeys(("audio", "audio_url", "input_audio"), "audio"),
    **dict.fromkeys(("video", "video_url"), "video"),
    **dict.fromkeys(("file", "input_file", "document"), "file"),
}
_TEXT_TYPES = ("text", "input_text", "output_text", "summary_text", "reasoning_text")
_NOT_IN_PROMPT = names("logprobs annotations")  # the API adds these to its own replies
_CALL_NOT_IN_PROMPT = names("index status")


def read_content(content: Any, location: JsonLocation, owner: Fields) -> list[ContentBlock]:
    """The blocks of some content. A mistake is reported at the `owner` of the content."""
    if isinstance(content, str):
        return [ContentBlock(BlockKind.TEXT, location, content)]
    if isinstance(content, list):
        items = ((item, location.child(index)) for index, item in enumerate(content))
        return [block for item, at in items for block in _read_item(item, at, owner)]
    if isinstance(content, dict) and "type" not in content:  # a result that is not yet a string
        return [ContentBlock(BlockKind.TEXT, location, compact(content))]
    return [] if content is None else _read_item(content, location, owner)


def read_block(block: Fields, owner: Fields) -> list[ContentBlock]:
    """One block of the API's. A document or a search result becomes several."""
    kind = block.string("type")
    if kind in _READERS:
        found = _READERS[kind](block, kind)
    elif (text := block.string("text", "refusal")) is not None:
        block.ignore(_NOT_IN_PROMPT)
        found = [ContentBlock(BlockKind.TEXT, block.location, text)]
    elif kind in _TEXT_TYPES:
        raise owner.location.error('a text block needs a "text", as a string')
    elif kind in _MEDIA_KINDS:
        found = [media_block(_media(block, kind), block.location)]
    elif kind or (block.value and "type" not in block.value):  # Bedrock names it by its key
        return [other_block(block, kind or next(iter(block.value)))]
    else:
        raise owner.location.error('content must be a string, or blocks that each have a "type"')
    last = found[-1]
    last.cache = block.cache_mark() or last.cache
    last.unread += block.unread()
    return found


def read_call(call: Fields, owner: Fields, arguments: str = "arguments") -> ContentBlock:
    """A call of a tool. The caller collects the keys that stay unread."""
    kind = call.value.get("type")
    inner = call.inner("function", "custom") or call
    if not (name := inner.string("name")):
        raise owner.location.error('a tool call needs a "name"')
    given, _ = inner.take(arguments, "input")
    call.string("type")
    call.ignore(_CALL_NOT_IN_PROMPT)
    own_id = call.string("id")
    if space := call.string("namespace", "server_name", "server_label", "toolset_name"):
        name = f"{space}.{name}"
    free_form = kind in ("custom", "custom_tool_call")
    call_id = call.string("call_id")
    stored = bool(call_id and own_id)
    return call_block(name, given, call_id or own_id, call.location, free_form, stored)


def call_block(
    name: str,
    arguments: Any,
    id: str | None,
    location: JsonLocation,
    free_form: bool = False,
    stored: bool = False,
) -> ContentBlock:
    quoted = arguments is None or isinstance(arguments, str)
    text = (arguments or "") if quoted else compact(arguments)
    call = Call(name, text, id, quoted, free_form, stored)
    return ContentBlock(BlockKind.CALL, location, f"{name} {call.text}", call)


def media_block(media: Media, location: JsonLocation) -> ContentBlock:
    return ContentBlock(BlockKind.MEDIA, location, media=media, label=media.kind)


def media_kind(mime: str, default: str = "file") -> str:
    family = mime.partition("/")[0]
    if family in ("image", "audio", "video"):
        return family
    return "PDF" if mime == "application/pdf" else default


def _read_item(item: Any, location: JsonLocation, owner: Fields) -> list[ContentBlock]:
    if isinstance(item, str):
        return [ContentBlock(BlockKind.TEXT, location, item)]
    return read_block(Fields(item if isinstance(item, dict) else {}, location), owner)


def _media(block: Fields, kind: str, source: Fields | None = None) -> Media:
    source = source or block.inner("source", kind) or block
    source.string("type")
    mime = source.string("media_type") or ""
    if sound := source.string("format"):
        mime = sound if "/" in sound else f"{_MEDIA_KINDS[kind]}/{sound}"
    data = source.string("data", "file_data") or ""
    url = source.string("url", "image_url", "file_url", kind) or ""
    if inline := _DATA_URL.match(data or url):
        mime, data, url = inline[1], inline.string[inline.end() :], ""
    name = source.string("filename") or ""
    is_pdf = kind == "document" or name.lower().endswith(".pdf")
    found = media_kind(mime, "PDF" if is_pdf else _MEDIA_KINDS[kind])
    file_id, detail = source.string("file_id") or "", source.string("detail") or ""
    return Media(found, mime, data, url, file_id, name, detail)


def _call(block: Fields, kind: str) -> list[ContentBlock]:
    call = read_call(block, block, "input")
    call.label = "" if kind == "tool_use" else kind
    if caller := block.inner("caller"):
        call.hidden = compact([caller.string("type"), caller.string("tool_id")])
    return [call]


def _thinking(block: Fields, kind: str) -> list[ContentBlock]:
    text, hidden = block.string("thinking", "text") or "", block.string("signature", "data") or ""
    return [ContentBlock(BlockKind.THINKING, block.location, text, label=kind, hidden=hidden)]


def _document(block: Fields, kind: str) -> list[ContentBlock]:
    """A document or a search result: its title and the like, then its content."""
    found = [
        ContentBlock(BlockKind.TEXT, block.location.child(key), text, label=key)
        for key in ("source", "title", "context")
        if (text := block.string(key))
    ]
    source = block.inner("source") or block
    if source.value.get("type") == "text":
        source.ignore(("type", "media_type"))
        text = source.string("data") or ""
        found.append(ContentBlock(BlockKind.TEXT, block.location, text, label=kind))
    elif source.key("content"):
        source.string("type")
        found += read_content(*source.take("content"), block)
    elif kind == "document":
        found.append(media_block(_media(block, kind, source), block.location))
    found = found or [ContentBlock(BlockKind.TEXT, block.location)]
    if (citations := block.inner("citations")) and citations.number("enabled"):
        found[-1].hidden = "citations"
    return found


def _tool_reference(block: Fields, kind: str) -> list[ContentBlock]:
    name = block.string("tool_name") or ""
    return [ContentBlock(BlockKind.OTHER, block.location, label=kind, hidden=name)]


def _tool_addition(block: Fields, kind: str) -> list[ContentBlock]:
    """A tool that is offered from here on: one of the request's, by name, or a new one."""
    found = ContentBlock(BlockKind.OTHER, block.location, label=kind)
    if tool := block.inner("tool"):
        tool.string("type")
        found.hidden = ".".join(filter(None, [tool.string("server_name"), tool.string("name")]))
        if (definition := tool.mapping("definition"))[0]:
            found.tools = tuple(each_tool([Fields(*definition)]))
    return [found]


_READERS: dict[str | None, Callable[[Fields, Any], list[ContentBlock]]] = {
    **dict.fromkeys(("tool_use", "server_tool_use", "mcp_tool_use"), _call),
    **dict.fromkeys(("thinking", "redacted_thinking"), _thinking),
    **dict.fromkeys(("document", "search_result"), _document),
    "tool_reference": _tool_reference,
    "tool_addition": _tool_addition,
}
