"""Render a request as OpenAI bills it, in Chat Completions and in Responses."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from tokui.chat.formats.common.fields import names
from tokui.chat.framing.prompt import BilledPrompt
from tokui.chat.framing.schemas import SchemaReader
from tokui.chat.framing.typescript import comment, function_type
from tokui.chat.report import UNPUBLISHED, ChatOptions, ChatReport, Mark, Method, Segment
from tokui.chat.request import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    Api,
    BlockKind,
    Call,
    ContentBlock,
    Message,
    Request,
    Tool,
    ToolKind,
    compact,
)
from tokui.count import EXACT
from tokui.encodings.base import Encoding
from tokui.encodings.store.rank_specs import SPECS
from tokui.models.figures import ModelFigures, figures_of

_START, _SEPARATOR, _END = (Segment(f"<|im_{n}|>", Mark.SPECIAL) for n in ("start", "sep", "end"))
_PLAIN_ROLES = (*SYSTEM_ROLES, "user", "assistant")
_USUAL_MODEL = "gpt-4o"  # its rules apply to an encoding that names no model
# The API enforces these keywords of the reply's schema, and does not show them to the model.
_ENFORCED = names("""
    required additionalProperties default minimum maximum exclusiveMinimum exclusiveMaximum
    multipleOf minLength maxLength minItems maxItems pattern format
""")


def has_openai_framing(encoding: Encoding) -> bool:
    return getattr(encoding, "spec", None) in (SPECS["o200k_base"], SPECS["cl100k_base"])


def openai_report(
    request: Request,
    encoding: Encoding,
    count: Callable[[str], int],
    options: ChatOptions,
    figures: ModelFigures,
) -> ChatReport:
    prompt = BilledPrompt(request, count, figures)
    writer = _Writer(prompt)
    writer.write_request()
    if options.generation_prompt:
        writer.start_reply()
    uncounted = prompt.uncounted()
    is_exact = writer.is_exact and not uncounted and has_openai_framing(encoding)
    return prompt.report(
        encoding.name,
        Method.OPENAI,
        EXACT if is_exact else UNPUBLISHED,
        uncounted,
        has_breakpoints=bool(figures.cache and figures.cache.explicit_breakpoints),
        opens_second_reply=options.generation_prompt and request.ends_with_assistant,
    )


class _Writer:
    """Writes one request. The tools and the reply's schema follow the opening system message."""

    def __init__(self, prompt: BilledPrompt) -> None:
        self._prompt, self._request = prompt, prompt.request
        request = prompt.request
        figures = prompt.figures if prompt.figures.openai else figures_of(_USUAL_MODEL)
        rules = figures.openai_responses if request.api is Api.RESPONSES else figures.openai
        assert rules
        self._rules = rules
        self._schemas = SchemaReader(prompt.not_counted)
        self._results_due = 0  # of the parallel calls that were written last
        # Only plain messages are exact. Whatever writes anything else turns this off.
        self.is_exact = rules.is_exact and request.api not in (Api.GEMINI, Api.NONE)

    def write_request(self) -> None:
        request, prompt, rules = self._request, self._prompt, self._rules
        messages, index = request.messages, 0
        if messages and not messages[0].number and not any(messages[0].pieces):
            messages = messages[1:]  # empty instructions are not sent
        if request.tools or request.reply_schema:
            self.is_exact = False
            opens = bool(messages) and messages[0].role in SYSTEM_ROLES
            has_text = request.reply_schema or any(map(_is_listed, request.tools))
            if opens and has_text and rules.system_heading is not None:
                self._start_message(messages[0], rules.system_heading)
                self._write_content(messages[0])
                prompt.write("\n\n")
            else:
                if opens:
                    self._write_message(messages[0])
                if has_text:
                    prompt.mark(rules.own_message, _START, Segment("system"), _SEPARATOR)
            self._write_definitions()
            if has_text:
                prompt.mark(0, _END)
            index = int(opens)
        while index < len(messages):
            message = messages[index]
            if message.role in RESULT_ROLES:
                index += self._write_results(messages, index)
            elif message.calls:
                index += self._write_calls(messages, index)
            else:
                self._write_message(message)
                index += 1

    def start_reply(self) -> None:
        """The reply's header names the forced tool, or the reply's schema."""
        request, prompt, rules = self._request, self._prompt, self._rules
        prompt.mark(rules.reply, _START, _role("assistant"))
        is_legacy = bool(request.tools) and request.tools[0].legacy
        if request.forced and rules.forced is not None:
            prompt.mark(rules.legacy_forced if is_legacy else rules.forced, _role(" to="))
            prompt.write(request.forced if is_legacy else f"functions.{request.forced}")
        elif request.tools and request.tool_choice == "none":
            prompt.add_tokens(rules.no_tool)
        elif not request.tools and rules.forced is not None:
            self._name_schema()
        prompt.mark(0, _SEPARATOR)

    def _write_definitions(self) -> None:
        request, prompt, rules = self._request, self._prompt, self._rules
        has_functions = any(map(_is_listed, request.tools))
        if has_functions:
            prompt.add_tokens(rules.tools)
        self._write_tools(request.tools, are_parts=True)
        if schema := request.reply_schema:
            prompt.add_tokens(rules.schema_with_tools if has_functions else rules.schema)
            prompt.write("\n\n" if has_functions else "")
            prompt.start_part()
            heading = f"# Response Formats\n\n## {schema.name}\n\n{comment(schema.description)}"
            prompt.write(heading + json.dumps(_shown(schema.schema), separators=(",", ":")))
            prompt.end_addition("reply schema", schema.location)

    def _write_tools(self, tools: Sequence[Tool], *, are_parts: bool) -> None:
        """Write tools in their namespaces. Those that a message loads are part of that message."""
        prompt, current = self._prompt, None
        for tool in tools:
            if are_parts and not _is_listed(tool):
                if tool.deferred:
                    prompt.add_tool(tool)
                else:
                    prompt.add_built_in_tool(tool)
                continue
            if tool.kind is ToolKind.BUILT_IN:
                prompt.not_counted.add(f"built-in tool {tool.name}")
                continue
            is_group = tool.kind is ToolKind.NAMESPACE
            space = tool.name if is_group else tool.namespace or "functions"
            if space != current:
                prompt.write(f"}} // namespace {current}\n\n" if current else "# Tools\n\n")
                prompt.write(f"## {space}\n\n")
            opening = f"namespace {space} {{\n\n" if space != current else ""
            if is_group:
                text, after = comment(tool.description) + opening, ""
            else:
                prompt.write(opening)
                if opening and self._rules.cuts_before_tools:
                    prompt.cut()
                text, after = self._function(tool), ";\n\n"
            if are_parts:
                prompt.add_tool(tool, text)
            else:
                prompt.write(text)
            if after:
                prompt.cut()
                prompt.write(after)
            current = space
        if current:
            prompt.write(f"}} // namespace {current}")

    def _function(self, tool: Tool) -> str:
        if tool.options and tool.option("input_examples") is not None:
            self._prompt.not_counted.add("key input_examples", tool.title)
        if tool.type == "custom" and not tool.parameters:  # it takes any text
            return f"{comment(tool.description)}type {tool.name} = (FREEFORM) => any"
        schema = self._schemas.read(tool.parameters, tool.title)
        return function_type(tool.name, tool.description, schema)

    def _write_message(self, message: Message) -> None:
        if message.blocks and (message.blocks[0].tools or message.blocks[0].label == "reasoning"):
            self._prompt.start_part()  # an item of Responses that is no message
            self._write_content(message)
        else:
            self._start_message(message)
            self._write_content(message)
            self._prompt.mark(0, _END)

    def _write_content(self, message: Message) -> None:
        for block in message.blocks:
            self._write_block(block, message)
            self._prompt.end_block(block)
        self._prompt.end_message(message)

    def _start_message(self, message: Message, heading: str = "") -> None:
        prompt, rules, role = self._prompt, self._rules, message.role
        extra = rules.assistant if role == "assistant" else 0
        if role not in _PLAIN_ROLES or message.flags or (message.name and rules.assistant):
            self.is_exact = False
        if message.name and rules.name_replaces_role:
            prompt.mark(rules.message, _START)
        else:
            prompt.mark(rules.message + 1 + extra, _START, _role(role))
        if role == "assistant":
            self._name_schema()
        if message.name:
            prompt.start_part()
            prompt.write(message.name if rules.name_replaces_role else f":{message.name}")
        prompt.mark(0, _SEPARATOR)
        prompt.write(heading)
        if not message.name:
            prompt.start_part()

    def _name_schema(self) -> None:
        schema = self._request.reply_schema
        if schema and self._rules.schema_name is not None:
            self._prompt.mark(self._rules.schema_name, _role(" "))
            self._prompt.write(schema.name)

    def _write_block(self, block: ContentBlock, message: Message) -> None:
        prompt = self._prompt
        if block is not message.blocks[0]:
            prompt.cut()
        if block.kind is BlockKind.TEXT:
            prompt.write(block.text)
            return
        self.is_exact = False
        if block.tools:
            prompt.mark(self._rules.added_tools, _START, Segment("developer"), _SEPARATOR)
            self._write_tools(block.tools, are_parts=False)
            prompt.mark(0, _END)
        elif block.kind is not BlockKind.THINKING or not self._is_dropped(message):
            prompt.write_other(block, message)

    def _is_dropped(self, message: Message) -> bool:
        """Whether the API drops a message's reasoning, because a new question follows it."""
        if not self._prompt.figures.drops_earlier_thinking:
            return False
        reasoning = self._request.setting("reasoning")
        keeps_all = isinstance(reasoning, dict) and reasoning.get("context") == "all_turns"
        return not keeps_all and message.number < self._prompt.last_question

    def _write_calls(self, messages: Sequence[Message], index: int) -> int:
        """Write a turn of calls, which in Responses is several items. Return how many."""
        self.is_exact = False
        prompt, rules, end = self._prompt, self._rules, index + 1
        while end < len(messages) and messages[end].blocks and messages[end].blocks[0].call:
            end += 1
        total = sum(len(message.calls) for message in messages[index:end])
        is_batch = total > 1 and rules.parallel_calls is not None
        self._results_due, written = total if is_batch else 0, 0
        for message in messages[index:end]:
            has_content = any(b.text or b.label for b in message.blocks if not b.call)
            if has_content:
                self._start_message(message)
            else:
                prompt.start_part()
            for block in message.blocks:
                if block.call is None:
                    self._write_block(block, message)
                else:
                    written += 1
                    if has_content:
                        prompt.mark(0, _END)
                        has_content = False
                    if is_batch:
                        self._write_use(block.call, written == 1, written == total)
                    else:
                        self._write_call(block.call, is_alone=total == 1)
                prompt.end_block(block)
            prompt.end_message(message)
        return end - index

    def _write_call(self, call: Call, *, is_alone: bool) -> None:
        prompt, rules = self._prompt, self._rules
        is_legacy = bool(self._request.tools) and self._request.tools[0].legacy
        tokens = rules.stored_call if call.stored and is_alone else rules.call
        prompt.mark(rules.legacy_call if is_legacy else tokens, _START, _role("assistant to="))
        prompt.write(call.name if is_legacy else _recipient(call.name))
        prompt.mark(0, _SEPARATOR)
        is_rewritten = rules.rewrites_arguments and not call.free_form
        parsed = call.parsed if is_rewritten else None
        prompt.write(compact(parsed) if isinstance(parsed, dict) else call.text)
        prompt.mark(0, _END)

    def _write_use(self, call: Call, is_first: bool, is_last: bool) -> None:
        """Parallel calls are one call of a tool that takes a list of them."""
        prompt = self._prompt
        if is_first:
            header = _role("assistant to=multi_tool_use.parallel")
            prompt.mark(self._rules.parallel_calls or 0, _START, header, _SEPARATOR)
        use = compact({"recipient_name": _recipient(call.name), "parameters": call.parsed})
        prompt.write(('{"tool_uses":[' if is_first else ",") + use + ("]}" if is_last else ""))
        if is_last:
            prompt.mark(0, _END)

    def _write_results(self, messages: Sequence[Message], index: int) -> int:
        """Write a result, or those of parallel calls as one JSON list. Return how many."""
        self.is_exact = False
        prompt, rules, end = self._prompt, self._rules, index + 1
        due, self._results_due = self._results_due, 0
        while end < min(index + due, len(messages)) and messages[end].role in RESULT_ROLES:
            end += 1
        prompt.mark(rules.message + 1, _START)
        if due:
            prompt.mark(0, _role("multi_tool_use.parallel"))
        else:
            name = messages[index].name or ""
            prompt.write(_recipient(name) if rules.result_has_namespace else name)
        prompt.mark(0, _SEPARATOR)
        for number, message in enumerate(messages[index:end], index):
            prompt.start_part()
            prompt.write("" if not due else '["' if number == index else ', "')
            for block in message.blocks:
                if due and block.kind is BlockKind.TEXT:
                    prompt.write(compact(block.text)[1:-1])
                else:
                    self._write_block(block, message)
                prompt.end_block(block)
            prompt.write("" if not due else '"]' if number == end - 1 else '"')
            prompt.end_message(message)
        prompt.mark(0, _END)
        return end - index


@lru_cache(maxsize=64)
def _role(words: str) -> Segment:
    return Segment(words)


def _recipient(name: str) -> str:
    return name if "." in name else f"functions.{name}"


def _is_listed(tool: Tool) -> bool:
    return tool.kind is not ToolKind.BUILT_IN and not tool.deferred


def _shown(schema: Any) -> Any:
    """The reply's schema as the model reads it."""
    if isinstance(schema, list):
        return list(map(_shown, schema))
    if not isinstance(schema, dict):
        return schema
    shown = {}
    for key, value in schema.items():
        if key in ("properties", "$defs", "definitions") and isinstance(value, dict):
            shown[key] = {name: _shown(inner) for name, inner in value.items()}
        elif key not in _ENFORCED:
            shown[key] = _shown(value)
    return shown
