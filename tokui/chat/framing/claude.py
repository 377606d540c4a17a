"""Render a request as Anthropic bills it: tools as JSON, and calls and results as XML."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from tokui.chat.framing.prompt import BilledPrompt
from tokui.chat.report import UNPUBLISHED, ChatReport, Method
from tokui.chat.request import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    BlockKind,
    ContentBlock,
    Json,
    Message,
    Request,
    Tool,
    ToolKind,
    spaced,
)
from tokui.encodings.base import Encoding
from tokui.encodings.formats.claude import MESSAGE_FRAMES
from tokui.models.model import Model

_SORTED = json.JSONEncoder(sort_keys=True, default=str)
# ctok counts a text as if a space stood before it. This character joins nothing that follows it.
_NO_SPACE = "一"


def claude_report(
    request: Request, encoding: Encoding, count: Callable[[str], int], model: Model
) -> ChatReport:
    """The parts are in the order of the cache: tools, system prompt, messages."""
    figures = model.figures
    prompt = BilledPrompt(request, count, figures)
    _Writer(prompt, MESSAGE_FRAMES[model.tokenizer or "3.0"]).write_request()
    report = prompt.report(
        encoding.name, Method.CLAUDE, UNPUBLISHED, prompt.uncounted(), has_breakpoints=True
    )
    found, most = len(report.breakpoints), figures.cache and figures.cache.max_breakpoints
    if most and found > most:
        warning = f"{found} cache breakpoints: a request may have at most {most}."
        return replace(report, warnings=(warning,))
    return report


class _Writer:
    """Writes one request. `frame` is what a request of one message adds to its text."""

    def __init__(self, prompt: BilledPrompt, frame: int) -> None:
        assert prompt.figures.claude
        self._prompt, self._request, self._frame = prompt, prompt.request, frame
        self._rules = prompt.figures.claude
        self._is_forced = prompt.request.tool_choice in ("required", "function")
        self._tools = {tool.name: tool for tool in prompt.request.tools}
        self._last_text = ""  # in this turn
        self._has_called = False

    def write_request(self) -> None:
        request, prompt, rules = self._request, self._prompt, self._rules
        opening = request.opening_system_messages
        system = request.messages[:opening]
        has_system = any(block.text for message in system for block in message.blocks)
        if request.tools:
            self._write_tools()
        if system:
            has_gap = has_system and bool(request.tools)
            joins_gap = has_gap and "".join(system[0].texts).startswith("\n")
            prompt.mark(has_gap and not joins_gap, prompt.heading("system"))
            prompt.cut(_NO_SPACE)
            self._write_texts(system)
        if schema := request.reply_schema:
            prompt.mark(has_system or bool(request.tools))
            prompt.start_part()
            prompt.stand_in("instructions for the reply's schema", rules.schema)
            prompt.write(json.dumps(schema.schema, indent=2))
            prompt.end_addition("reply schema", schema.location)
        if tokens := self._thinking_instructions():
            prompt.add_instructions("thinking instructions", tokens)
        self._write_turns(request.messages[opening:])
        if not request.ends_with_assistant:
            prompt.mark(rules.turn, prompt.heading("assistant"))
        if request.forced and request.tools:
            prompt.mark(rules.named_tool)
            prompt.cut("name")
            prompt.write(f'="{request.forced}">')

    def _write_tools(self) -> None:
        request, prompt, rules = self._request, self._prompt, self._rules
        if preamble := prompt.figures.tool_preamble:
            tokens = preamble.forced if self._is_forced else preamble.auto
            match request.setting("tool_choice"):
                case {"disable_parallel_tool_use": True}:
                    tokens += rules.no_parallel_calls
            tokens += rules.deferred_tools if any(tool.deferred for tool in request.tools) else 0
            prompt.add_instructions("tool instructions", tokens)
        else:
            prompt.not_counted.add("the API's instructions for using tools")
        prompt.add_tokens(1)
        for tool in request.tools:
            if tool.deferred:
                prompt.add_tool(tool)
            elif tool.kind is ToolKind.BUILT_IN:
                prompt.add_built_in_tool(tool)
            else:
                prompt.add_tool(tool, _definition(tool))
                prompt.write("\n")

    def _thinking_instructions(self) -> int:
        request, rules = self._request, self._rules
        match request.setting("thinking"):
            case {"type": "enabled"}:
                return rules.thinking + bool(request.tools or request.reply_schema)
            case {"type": "adaptive"} if not self._is_forced:
                return rules.adaptive_thinking
        return 0

    def _write_turns(self, messages: Sequence[Message]) -> None:
        """Neighbours with one role are one turn. Results are in the user's turn."""
        prompt, rules, before = self._prompt, self._rules, ""
        prompt.add_tokens(self._frame - rules.turn)
        for role, group in groupby(messages, _role):
            if not before:
                tokens = rules.opening_assistant if role == "assistant" else 0
            elif {role, before} == {"user", "tool result"}:
                tokens = rules.text_after_results
            else:
                tokens = rules.system_turn if role == "system" else rules.turn
            prompt.mark(tokens, prompt.heading(role))
            self._last_text = ""
            if role == "tool result":
                self._write_results(list(group))
            elif role == "assistant":
                self._write_reply(list(group))
            else:
                self._write_texts(list(group))
            before = role

    def _write_texts(self, messages: Sequence[Message]) -> None:
        """A line end goes between two texts, unless white space is there already."""
        prompt = self._prompt
        for message in messages:
            prompt.start_part()
            for block in message.blocks:
                if block.kind is BlockKind.TEXT and block.text:
                    if self._last_text[-1:].strip() and block.text[0].strip():
                        prompt.write("\n")
                    self._last_text = block.text
                self._write_block(block, message)
                prompt.end_block(block)
            prompt.end_message(message)

    def _write_reply(self, messages: Sequence[Message]) -> None:
        prompt, rules = self._prompt, self._rules
        total, written = sum(len(message.calls) for message in messages), 0
        has_text = False
        for message in messages:
            prompt.start_part()
            for block in message.blocks:
                if block.call is None:
                    self._write_block(block, message)
                    has_text |= block.kind is BlockKind.TEXT and bool(block.text)
                else:
                    written += 1
                    before = self._start_calls(has_text=has_text) if written == 1 else ""
                    arguments = block.call.as_object
                    after = "</function_calls>" if written == total else ""
                    prompt.write(before + _invocation(block.call.name, arguments) + after)
                    prompt.add_tokens(rules.call + rules.parameter * len(arguments))
                prompt.end_block(block)
            prompt.end_message(message)

    def _start_calls(self, *, has_text: bool) -> str:
        """Add what a turn with calls costs, and return the text that opens them."""
        prompt, rules = self._prompt, self._rules
        prompt.add_tokens(rules.calls + (rules.text_before_calls if has_text else 0))
        if not (has_text or self._has_called or self._is_forced):
            prompt.add_tokens(rules.first_calls)
        self._has_called = True
        return "\n\n<function_calls>\n" if has_text else "<function_calls>\n"

    def _write_results(self, messages: Sequence[Message]) -> None:
        """One result stands alone. Each of several has its tool's name."""
        prompt, are_named = self._prompt, len(messages) > 1
        for number, message in enumerate(messages, 1):
            is_error = any(flag.name == "is_error" for flag in message.flags)
            opening, closing = ("<error>", "</error>") if is_error else ("", "")
            if not is_error and are_named and not any(map(self._loaded_tools, message.blocks)):
                opening, closing = "<output>", "</output>"
            if are_named:
                opening = f"<result>\n<name>{message.name or ''}</name>\n{opening}"
                closing += "\n</result>\n"
            if number == 1:
                opening = "<function_results>" + "\n" * are_named + opening
            if number == len(messages):
                closing += "</function_results>"
            prompt.start_part()
            prompt.add_tokens(self._rules.error if is_error else 0)
            match message.blocks:
                case [only] if only.kind is BlockKind.TEXT and not only.label:  # kept fast
                    prompt.write(opening + only.text + closing)
                    prompt.end_block(only)
                case blocks:
                    prompt.write(opening)
                    for block in blocks:
                        self._write_block(block, message)
                        prompt.end_block(block)
                    prompt.write(closing)
            prompt.end_message(message)

    def _write_block(self, block: ContentBlock, message: Message) -> None:
        prompt, rules = self._prompt, self._rules
        if block.kind is BlockKind.TEXT:
            prompt.write(block.text)
            prompt.add_tokens(rules.document if block.label == "document" else 0)
            if block.hidden:
                prompt.not_counted.add("the API's instructions for citations")
        elif block.call:
            prompt.write(_invocation(block.call.name, block.call.as_object))
        elif block.kind is BlockKind.THINKING:
            if prompt.figures.drops_earlier_thinking and message.number < prompt.last_question:
                return
            if block.text:
                prompt.write(f"<thinking>{block.text}</thinking>\n\n")
                prompt.add_tokens(rules.thinking_block)
            if block.hidden:  # the text may only sum up what the signature holds
                prompt.not_counted.add("encrypted thinking", message.title)
        elif tools := self._loaded_tools(block):
            listed = "".join([f"{_definition(tool)}\n" for tool in tools])
            prompt.write(f"<functions>\n{listed}</functions>")
            is_added = block.label == "tool_addition"
            prompt.add_tokens(rules.tool_addition if is_added else rules.tool_reference)
        else:
            prompt.write_other(block, message)

    def _loaded_tools(self, block: ContentBlock) -> list[Tool]:
        """The functions whose definitions the API puts in place of a block."""
        if not block.tools and block.label not in ("tool_reference", "tool_addition"):
            return []
        self._tools.update({tool.name: tool for tool in block.tools})
        tools = block.tools or [self._tools.get(block.hidden)]
        return [tool for tool in tools if tool and tool.is_function]


def _role(message: Message) -> str:
    role = message.role
    return "tool result" if role in RESULT_ROLES else "system" if role in SYSTEM_ROLES else role


def _definition(tool: Tool) -> str:
    members = {"name": tool.name, "parameters": tool.parameters or {"type": "object"}}
    members |= {"description": tool.description} if tool.description else {}
    members |= {o.name: json.loads(o.value) for o in tool.options if o.name == "input_examples"}
    return f"<function>{_SORTED.encode(members)}</function>"


def _invocation(tool: str, arguments: Json) -> str:
    parameters = [
        _element("parameter", name, value if isinstance(value, str) else spaced(value))
        for name, value in arguments.items()
    ]
    return _element("invoke", tool, "\n" + "".join(parameters))


def _element(tag: str, name: str, content: str) -> str:
    return f'<{tag} name="{name}">{content}</{tag}>\n'
