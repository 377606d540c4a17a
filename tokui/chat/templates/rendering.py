"""Render a request with a chat template, as transformers and vLLM do."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tokui.chat.report import ChatOptions
from tokui.chat.request import Json, Request, Tool, ToolKind
from tokui.chat.templates.messages import template_message, template_tool
from tokui.chat.templates.sandbox import TemplateError, render_each
from tokui.encodings.chat_template import ChatTemplate
from tokui.errors import InputError
from tokui.text.json_positions import JsonError, parse_json

# These settings reach the template from the top of a request too, not only as its arguments.
PASSED_ON = ("documents", "reasoning_effort", "add_generation_prompt", "continue_final_message")
_IN_BLOCKS = [{"role": "user", "content": [{"type": "text", "text": "Hello in blocks"}]}]
_END_TAG = "CONTINUE_FINAL_MESSAGE_TAG "  # the one that transformers uses


@dataclass(frozen=True, slots=True)
class Rendering:
    """A template, the variables that it was given, and the prompt that it made."""

    source: str
    variables: Json  # its "messages" has one entry for each message of the request
    prompt: str
    whole: str  # the same as `prompt`, unless the last message was left open


def render_request(request: Request, template: ChatTemplate, options: ChatOptions) -> Rendering:
    if not request.messages:
        raise TemplateError("a chat template needs at least one message")
    source = template.source(tools=bool(listed_tools(request)))
    others = _variables(request, template, options)
    continued = others.pop("continue_final_message", None)
    if continued:
        others["add_generation_prompt"] = False
    variables, whole = _render(source, request, others)
    prompt = _left_open(source, variables, continued) if continued else whole
    return Rendering(source, variables, prompt, whole)


def listed_tools(request: Request) -> list[Tool]:
    """The tools that a template is given."""
    return [t for t in request.tools if not t.deferred and t.kind is not ToolKind.NAMESPACE]


def template_arguments(pairs: Iterable[str]) -> dict[str, Any]:
    """Read NAME=VALUE pairs. A value is JSON, or else text."""
    arguments = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not (equals and name.isidentifier()):
            raise InputError("write a template argument as NAME=VALUE, as in enable_thinking=false")
        try:
            arguments[name] = parse_json(value.lower() if value in ("True", "False") else value)
        except JsonError:
            arguments[name] = value
    return arguments


def _variables(request: Request, template: ChatTemplate, options: ChatOptions) -> Json:
    """Every variable but the messages. The user's arguments win over the request's."""
    variables: Json = {**template.tokens, "documents": None, "add_generation_prompt": True}
    if request.settings:
        variables |= {name: v for name in PASSED_ON if (v := request.setting(name)) is not None}
        own = request.setting("chat_template_kwargs")
        variables |= own if isinstance(own, dict) else {}
    if not options.generation_prompt:
        variables["add_generation_prompt"] = False
    tools = list(map(template_tool, listed_tools(request)))
    return {**variables, **options.arguments, "tools": tools or None}


def _render(source: str, request: Request, others: Json) -> tuple[Json, str]:
    """Render the messages as they are written. If the template fails, simplify them."""
    written = (message.written or {} for message in request.messages)
    has_blocks = any(isinstance(message.get("content"), list) for message in written)
    blocks = has_blocks and _reads_blocks(source, others)
    failures = []
    for simplified in (False, True):
        messages = [
            template_message(message, blocks=blocks, simplified=simplified)
            for message in request.messages
        ]
        variables = others | {"messages": messages}
        (result,) = render_each(source, [variables])
        if isinstance(result, str):
            return variables, result
        failures.append(result)
    raise failures[-1]


def _reads_blocks(source: str, others: Json) -> bool:
    """A template written for strings fails on blocks, skips them, or prints them as Python does."""
    (text,) = render_each(source, [others | {"messages": _IN_BLOCKS, "tools": None}])
    return isinstance(text, str) and "Hello in blocks" in text and "'text'" not in text


def _left_open(source: str, variables: Json, continued: object) -> str:
    """The prompt up to the end of the last message's text, without the tokens that close it."""
    *earlier, last = variables["messages"]
    key = continued if isinstance(continued, str) else "content"
    match last.get(key):
        case str(text):
            same = [k for k in last if k == key or (key != "content" and last[k] == text)]
            last = last | dict.fromkeys(same, text + _END_TAG)
        case list(blocks) if with_text := [
            i for i, block in enumerate(blocks) if isinstance(block, dict) and "text" in block
        ]:
            at = with_text[-1]
            tagged = blocks[at] | {"text": f"{blocks[at]['text']}{_END_TAG}"}
            last = last | {key: [*blocks[:at], tagged, *blocks[at + 1 :]]}
        case _:
            raise TemplateError("continue_final_message is set, but the last message has no text")
    (result,) = render_each(source, [variables | {"messages": [*earlier, last]}])
    if not isinstance(result, str):
        raise result
    before, tag, after = result.rpartition(_END_TAG.strip())
    if not tag:
        raise TemplateError(
            "continue_final_message is set, but the chat template leaves out the last message"
        )
    return before if after.startswith(" ") else before.rstrip()  # the template may trim spaces
