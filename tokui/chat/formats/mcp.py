"""The tools of an MCP server: its reply to `tools/list`, the result alone, or the bare list."""

from typing import Any

from tokui.chat.formats.common.fields import Fields, dicts_in, each_object, names
from tokui.chat.formats.common.tools import each_tool
from tokui.chat.request import Api, Request
from tokui.text.json_positions import JsonLocation

NAME = "mcp-tools"
_PROTOCOL = names("jsonrpc id nextCursor _meta resultType ttlMs cacheScope")


def matches(value: Any) -> bool:
    if not isinstance(value, dict):
        items = dicts_in(value)
        return any(map(_is_tool, items)) and not any("role" in item for item in items)
    result = value.get("result")
    if isinstance(result, dict):
        return "messages" not in value and isinstance(result.get("tools"), list)
    tools = dicts_in(value.get("tools"))
    return value.keys() <= {"tools", *_PROTOCOL} and any("inputSchema" in tool for tool in tools)


def read(value: Any, location: JsonLocation) -> Request:
    if isinstance(value, list):
        tools = each_tool(each_object(value, location, "the tools"))
        return Request((), tuple(tools), api=Api.NONE, location=location)
    reply = Fields(value, location)
    result = reply.inner("result") or reply
    tools = each_tool(result.objects("tools"))
    reply.ignore(_PROTOCOL)
    result.ignore(_PROTOCOL)
    return Request((), tuple(tools), api=Api.NONE, unread=reply.unread(), location=location)


def _is_tool(item: dict[str, Any]) -> bool:
    """People paste bare lists of OpenAI's and Anthropic's tools too."""
    if item.get("type") == "function" and "id" not in item:
        return "function" in item or "parameters" in item
    return "name" in item and ("inputSchema" in item or "input_schema" in item)
