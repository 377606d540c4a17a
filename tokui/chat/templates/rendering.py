"""Render a request with a chat template, as transformers and vLLM do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tokui.chat.report import ChatOptions
from tokui.chat.request import RESULT_ROLES, Api, Call, Json, Message, Request, Tool, ToolKind
from tokui.chat.templates.sandbox import TemplateError, render_each
from tokui.encodings.chat_template import ChatTemplate
from tokui.errors import InputError
from tokui.text.json_positions import JsonError, parse_json

# These settings reach the template from the top of a request too, not only as its arguments.
PASSED_ON = ("documents", "reasoning_effort", "add_generation_prompt", "continue_final_message")
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
_IN_BLOCKS = [{"role": "user", "content": [{"type": "text", "text": "Hello in blocks"}]}]
_END_TAG = "CONTINUE_FINAL_MESSAGE_TAG "  # the one that transformers uses


@dataclass(frozen=True, slots=True)
class Rendering:
    """A template, the variables that it was given, and the prompt that it made."""

    source: str
    variables: Json
    turns: Sequence[Sequence[Message]]  # the request's messages in each of the variables' messages
    prompt: str
    whole: str  # the same as `prompt`, unless the last message was left open


def render_request(request: Request, template: ChatTemplate, options: ChatOptions) -> Rendering:
    if not request.messages:
        raise TemplateError("a chat template needs at least one message")
    others = template_variables(request, template, options)
    source, turns = template.source(tools=others["tools"] is not None), _turns(request)
    continued = others.pop("continue_final_message", None)
    if continued:
        others["add_generation_prompt"] = False
    variables, whole = _render(source, turns, others)
    prompt = _left_open(source, variables, continued) if continued else whole
    return Rendering(source, variables, turns, prompt, whole)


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


def template_variables(request: Request, template: ChatTemplate, options: ChatOptions) -> Json:
    """Every variable but the messages. The user's arguments win over the request's."""
    variables: Json = {**template.tokens, "documents": None, "add_generation_prompt": True}
    if request.settings:
        match request.setting("reasoning"):
            case {"effort": str(effort)}:
                variables["reasoning_effort"] = effort
        variables |= {name: v for name in PASSED_ON if (v := request.setting(name)) is not None}
        own = request.setting("chat_template_kwargs")
        variables |= own if isinstance(own, dict) else {}
    if not options.generation_prompt:
        variables["add_generation_prompt"] = False
    tools = list(map(_template_tool, listed_tools(request)))
    is_given = tools or request.written.get("tools") == []  # some templates tell [] from none
    return {**variables, **options.arguments, "tools": tools if is_given else None}


def _turns(request: Request) -> list[list[Message]]:
    """Group the messages. The Responses API has an item for each part of one reply."""
    turns: list[list[Message]] = []
    for message in request.messages:
        last = turns[-1][-1] if turns and request.api is Api.RESPONSES else None
        is_reply = last and last.role == message.role == "assistant"
        if last and is_reply and (message.calls or not last.pieces):
            turns[-1].append(message)
        else:
            turns.append([message])
    return turns


def _render(source: str, turns: list[list[Message]], others: Json) -> tuple[Json, str]:
    """Render the messages as they are written. If the template fails, simplify them."""
    written = (turn[0].written or {} for turn in turns)
    has_blocks = any(isinstance(message.get("content"), list) for message in written)
    blocks = has_blocks and _reads_blocks(source, others)
    failures = []
    for simplified in (False, True):
        messages = [_template_message(turn, blocks, simplified) for turn in turns]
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


def _template_message(turn: list[Message], blocks: bool, simplified: bool) -> Json:
    """A message for a template. It is passed on as written if that is possible.

    With no `blocks`, content is one string. A `simplified` message has the form that most
    templates accept: content that is never absent, and arguments that are objects.
    """
    message = turn[0]
    if turn[1:]:
        message = replace(message, blocks=tuple(b for m in turn for b in m.blocks), written=None)
    if message.written is None or simplified:
        members = {**(message.written or {}), **_rebuilt(message)}
    else:
        members = {key: value for key, value in message.written.items() if value is not None}
        if isinstance(members.get("content"), list) and not blocks:
            members["content"] = "\n".join(message.texts)
    members = {key: value for key, value in members.items() if value is not None}
    reasoning = next((members[key] for key in REASONING_KEYS if key in members), None)
    if reasoning is None:
        return members
    return {"thinking": reasoning, **members, "reasoning_content": reasoning}


def _template_tool(tool: Tool) -> Json:
    if tool.written is not None:
        return tool.written
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _rebuilt(message: Message) -> Json:
    result = message.role in RESULT_ROLES
    return {
        "role": "tool" if result else message.role,
        "content": "\n".join(message.texts),
        "name": message.name,
        "tool_call_id": message.answers,
        "tool_calls": list(map(_call, message.calls)) or None,
        "reasoning_content": message.reasoning or None,
    }


def _call(call: Call) -> Json:
    function = {"name": call.name, "arguments": call.parsed}
    return {"type": "function", "function": function} | ({"id": call.id} if call.id else {})
