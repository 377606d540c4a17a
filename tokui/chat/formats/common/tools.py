"""Read tool definitions, as OpenAI, Anthropic, Gemini and MCP write them."""

from collections.abc import Iterable
from dataclasses import replace

from tokui.chat.formats.common.fields import Fields, names, other_block
from tokui.chat.request import RequestSetting, Tool, ToolKind, compact

_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")
_FLAGS = names("strict eager_input_streaming behavior")
_LISTS = ("allowed_callers", "input_examples")
# MCP has these for the client's own screen. A client does not pass them on to the model.
_FOR_THE_CLIENT = names("title icons _meta")
_HINTS = names("title readOnlyHint destructiveHint idempotentHint openWorldHint taskSupport")


def read_tools(body: Fields) -> list[Tool]:
    """The tools under `tools`, and under OpenAI's older key `functions`."""
    tools = each_tool(body.objects("tools"))
    return tools + [replace(tool, legacy=True) for tool in each_tool(body.objects("functions"))]


def each_tool(items: Iterable[Fields]) -> list[Tool]:
    """The tools of a list. A namespace is followed by the tools in it."""
    tools = []
    for item in items:
        kind = item.string("type") or "function"
        if kind == "namespace":
            inner = each_tool(item.objects("tools"))
            group = replace(_function(item, kind), kind=ToolKind.NAMESPACE)
            tools += [group, *(replace(tool, namespace=group.name) for tool in inner)]
        elif kind in ("function", "custom"):
            tools.append(_function(item, kind))
        else:
            tools.append(built_in_tool(item, item.string("name") or kind, kind))
    return tools


def built_in_tool(item: Fields, name: str, kind: str) -> Tool:
    whole = other_block(item, name)
    return Tool(
        name,
        item.location,
        ToolKind.BUILT_IN,
        schema=whole.hidden,
        deferred=item.value.get("defer_loading") is True,
        unread=whole.unread,
        cache=whole.cache,
        written=item.value,
        type=kind,
    )


def _function(item: Fields, kind: str) -> Tool:
    inner = item.inner(kind) or item
    if not (name := inner.string("name")):
        raise item.location.error('a tool needs a "name"')
    description = inner.string("description") or ""
    parameters, schema_location = inner.mapping(*_SCHEMAS)
    options = list(inner.flags(_FLAGS))
    for key in _LISTS:
        if isinstance(inner.value.get(key), list):
            value, location = inner.take(key)
            options.append(RequestSetting(key, compact(value), location))
    deferred = bool(item.number("defer_loading") or inner.number("defer_loading"))
    cache = item.cache_mark() or inner.cache_mark()
    inner.ignore(_FOR_THE_CLIENT)
    for key in ("annotations", "execution"):
        if hints := inner.inner(key):
            hints.ignore(_HINTS)
    return Tool(
        name,
        item.location,
        description=description,
        schema=compact(parameters) if parameters else "",
        options=tuple(options),
        deferred=deferred,
        unread=item.unread(),
        cache=cache,
        parameters=parameters,
        schema_location=schema_location,
        written=item.value if kind == "function" and inner is not item else None,
        type=kind,
    )
