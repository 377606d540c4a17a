"""Estimate a request for Gemini. Google does not publish its framing, so none is added."""

from collections.abc import Callable

from tokui.chat.framing.blocks import BlockCounter
from tokui.chat.framing.layout import layout, tool_json
from tokui.chat.report import UNPUBLISHED, ChatReport, Method, message_part, tool_part, with_framing
from tokui.chat.request import Request, ToolKind
from tokui.encodings.base import Encoding
from tokui.models.figures import ModelFigures

_SCHEMA_KEY = "parameters"


def gemini_report(
    request: Request, encoding: Encoding, count: Callable[[str], int], figures: ModelFigures
) -> ChatReport:
    counter = BlockCounter(request, count, figures)
    parts = []
    for message in request.messages:
        counts = [counter.tokens(block, message) for block in message.blocks]
        parts.append(message_part(message, sum(counts), counts))
        if any(block.hidden and (block.call or not block.label) for block in message.blocks):
            counter.not_counted.add("encrypted thinking", message.title)
    tools = []
    for tool in request.tools:
        is_listed = tool.kind is not ToolKind.BUILT_IN and not tool.deferred
        tools.append(tool_part(tool, count(tool_json(tool, _SCHEMA_KEY)) if is_listed else 0))
    after = request.opening_system_messages
    parts[after:after] = tools
    return ChatReport(
        request,
        encoding.name,
        Method.GEMINI,
        UNPUBLISHED,
        with_framing(parts, sum(part.tokens for part in parts), request),
        tuple(layout(parts, _SCHEMA_KEY)),
        uncounted=counter.finish(),
    )
