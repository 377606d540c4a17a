"""Estimate a request for Claude. Anthropic does not publish how it lays out a prompt."""

from collections.abc import Callable

from tokui.chat.framing.blocks import BlockCounter
from tokui.chat.framing.layout import layout, tool_json
from tokui.chat.report import (
    UNPUBLISHED,
    ChatReport,
    Method,
    Part,
    PartKind,
    find_breakpoints,
    message_part,
    tool_part,
    with_framing,
)
from tokui.chat.request import BlockKind, ContentBlock, Request, ToolKind
from tokui.encodings.base import Encoding
from tokui.encodings.formats.claude import MESSAGE_FRAMES
from tokui.models.figures import ModelFigures
from tokui.models.model import Model

_FURTHER_MESSAGE = 3  # a guess: only the frame of a single message has been measured
_SCHEMA_KEY = "input_schema"


def claude_report(
    request: Request,
    encoding: Encoding,
    count: Callable[[str], int],
    model: Model,
    figures: ModelFigures,
) -> ChatReport:
    """The parts are in the order of the cache: tools, system prompt, messages."""
    counter = BlockCounter(request, count, figures)
    parts = []
    if request.tools and figures.tool_preamble:
        is_forced = request.tool_choice in ("required", "function")
        tokens = figures.tool_preamble.forced if is_forced else figures.tool_preamble.auto
        parts.append(Part(PartKind.FRAMING, "tool instructions", tokens, request.location))
    elif request.tools:
        counter.not_counted.add("the API's instructions for using tools")
    for tool in request.tools:
        is_listed = tool.kind is not ToolKind.BUILT_IN and not tool.deferred
        parts.append(tool_part(tool, count(tool_json(tool, _SCHEMA_KEY)) if is_listed else 0))

    last_question = max((i for i, m in enumerate(request.messages) if m.role == "user"), default=0)
    for index, message in enumerate(request.messages):
        keeps_thinking = index > last_question or not figures.drops_earlier_thinking
        counts = []
        for block in message.blocks:
            if block.kind is not BlockKind.THINKING:
                found = _found_tool(block, request)
                counts.append(count(found) if found else counter.tokens(block, message))
                continue
            counts.append(count(block.text) if keeps_thinking else 0)
            if keeps_thinking and block.hidden:
                counter.not_counted.add("encrypted thinking", message.title)
        parts.append(message_part(message, sum(counts), counts))

    breakpoints = find_breakpoints(parts, request, _FURTHER_MESSAGE)
    most = figures.cache.max_breakpoints if figures.cache else None
    warnings = []
    if most and len(breakpoints) > most:
        warnings.append(f"{len(breakpoints)} cache breakpoints: a request may have at most {most}.")
    framing = MESSAGE_FRAMES[model.tokenizer or "3.0"] + _FURTHER_MESSAGE * max(
        len(request.messages) - 1, 0
    )
    return ChatReport(
        request,
        encoding.name,
        Method.CLAUDE,
        UNPUBLISHED,
        with_framing(parts, framing + sum(part.tokens for part in parts), request),
        tuple(layout(parts, _SCHEMA_KEY)),
        tuple(warnings),
        counter.finish(),
        breakpoints,
        _FURTHER_MESSAGE,
    )


def _found_tool(block: ContentBlock, request: Request) -> str | None:
    """The definition that the API puts in place of a reference to a deferred tool."""
    if block.label != "tool_reference":
        return None
    tools = (tool for tool in request.tools if tool.name == block.hidden and tool.is_function)
    return next((tool_json(tool, _SCHEMA_KEY) for tool in tools), None)
