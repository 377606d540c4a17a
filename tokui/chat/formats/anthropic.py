"""Anthropic's Messages API. It has the outline of Chat Completions, and its own blocks and keys."""

from typing import Any

from tokui.chat.formats import chat_completions
from tokui.chat.formats.common.body import read_messages_body
from tokui.chat.formats.common.fields import dicts_in, names
from tokui.chat.formats.common.messages import ANTHROPIC_BLOCKS
from tokui.chat.request import Api, Json, Request
from tokui.text.json_positions import JsonLocation

NAME = "anthropic"
_OWN_KEYS = names("system anthropic_version thinking cache_control")
_OPENAI_KEYS = names("name tool_calls function_call tool_call_id type")
_OPENAI_BLOCKS = ("image_url", "input_audio", "file", "input_text", "input_image", "output_text")


def matches(value: Any) -> bool:
    """Whether it has something that only Anthropic takes, and nothing that only OpenAI does."""
    if not chat_completions.matches(value):
        return False
    body = value if isinstance(value, dict) else {}
    messages = [body] if "role" in body else dicts_in(body.get("messages", value))
    blocks = [b for m in messages if type(m.get("content")) is list for b in dicts_in(m["content"])]
    tools = dicts_in(body.get("tools"))
    has_own = (
        not _OWN_KEYS.isdisjoint(body)
        or any(map(_is_own_block, blocks))
        or any("input_schema" in tool for tool in tools)
        or str(body.get("model")).startswith("claude")
    )
    return has_own and not (
        "functions" in body
        or any(map(_is_openai_message, messages))
        or any(block.get("type") in _OPENAI_BLOCKS for block in blocks)
        or any("function" in tool or "inputSchema" in tool for tool in tools)
    )


def read(value: Any, location: JsonLocation) -> Request:
    return read_messages_body(value, location, Api.ANTHROPIC)


def _is_own_block(block: Json) -> bool:
    return block.get("type") in ANTHROPIC_BLOCKS or "cache_control" in block or "source" in block


def _is_openai_message(message: Json) -> bool:
    is_shared_role = message.get("role") in ("user", "assistant", "system")
    return not is_shared_role or not _OPENAI_KEYS.isdisjoint(message)
