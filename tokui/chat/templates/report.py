"""Count a request with the model's own chat template."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from tokui.chat.formats.common.fields import names
from tokui.chat.not_counted import NotCounted, schema_keywords, texts_in
from tokui.chat.report import (
    INCOMPLETE,
    ChatOptions,
    ChatReport,
    Mark,
    Method,
    Segment,
    message_part,
    tool_part,
    with_framing,
)
from tokui.chat.request import BlockKind, Request, ToolKind, compact
from tokui.chat.templates.attribution import shows_calls, text_counts, tool_counts
from tokui.chat.templates.rendering import (
    PASSED_ON,
    Rendering,
    listed_tools,
    render_request,
)
from tokui.count import EXACT
from tokui.encodings.base import Encoding
from tokui.encodings.chat_template import ChatTemplate

# A template that does not print these has chosen not to. Any other keyword may be a mistake.
_STANDARD_KEYWORDS = names("description title enum const default examples format pattern")


def template_report(
    request: Request, encoding: Encoding, template: ChatTemplate, options: ChatOptions
) -> ChatReport:
    rendering = render_request(request, template, options)
    reader = encoding.configured(special=True)
    count = reader.configured(bos_eos=False).count
    warnings = list(_doubled_bos(rendering.prompt, reader, rendering.variables.get("bos_token")))

    counts = text_counts(rendering, request, count)
    lost = [m for m, tokens in zip(request.messages, counts, strict=True) if not tokens]
    if lost := [m for m in lost if count("".join(m.texts).strip())]:
        others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        warnings.append(f"The template leaves out {lost[0].title}{others}.")
    if any(message.calls for message in request.messages):
        warnings += _count_calls(request, rendering, counts, count)
    schemas = dict(zip(map(id, listed_tools(request)), tool_counts(rendering, count), strict=True))
    if schemas and not any(schemas.values()):
        warnings.append("The template leaves out tools: the model never reads their schemas.")

    parts = list(map(message_part, request.messages, counts))
    after = min(request.opening_system_messages, 1)
    parts[after:after] = [tool_part(tool, schemas.get(id(tool), 0)) for tool in request.tools]
    left_out = not_in_prompt(request, rendering.prompt)
    is_prompted = bool(rendering.variables["add_generation_prompt"])
    return ChatReport(
        request,
        encoding.name,
        Method.TEMPLATE,
        INCOMPLETE if left_out else EXACT,
        with_framing(parts, reader.count(rendering.prompt), request),
        tuple(_reading(rendering.prompt, encoding)),
        tuple(warnings),
        left_out,
        opens_second_reply=is_prompted and request.ends_with_assistant,
        window=template.window,
    )


def not_in_prompt(request: Request, prompt: str) -> tuple[str, ...]:
    """Name what a request holds that a template's prompt does not count."""

    def is_printed(value: Any) -> bool:
        return all(text in prompt or compact(text) in prompt for text in texts_in(value))

    found = NotCounted()
    for message in request.messages:
        for block in message.blocks:
            is_encrypted = block.kind is BlockKind.THINKING and not block.text and block.hidden
            if is_encrypted or block.kind in (BlockKind.MEDIA, BlockKind.OTHER):
                found.add(block.label, message.title)
    for tool in (tool for tool in request.tools if not tool.deferred):
        if tool.kind is ToolKind.NAMESPACE:
            found.add(f"namespace {tool.name}")
        elif tool.kind is ToolKind.BUILT_IN and not is_printed(tool.written):
            found.add(f"built-in tool {tool.name}")
        for option in tool.options:
            if option.name == "input_examples" and not is_printed(json.loads(option.value)):
                found.add(f"key {option.name}", tool.title)
        for keyword, value in schema_keywords(tool.parameters):
            if keyword not in _STANDARD_KEYWORDS and not is_printed(value):
                found.add(f"schema keyword {keyword}", tool.title)
    found.add_unread(request, lambda field: is_printed(json.loads(field.value)))
    found.add_request(request, "chat_template_kwargs", "documents")
    if request.settings:
        own = request.setting("chat_template_kwargs")
        given = own if isinstance(own, dict) else {"chat_template_kwargs": own}
        for name, value in {"documents": request.setting("documents"), **given}.items():
            if (name == "documents" or name not in PASSED_ON) and not is_printed(value):
                found.add(f"template argument {name}")
    return found.names()


def _count_calls(
    request: Request, rendering: Rendering, counts: list[int], count: Callable[[str], int]
) -> Iterator[str]:
    """Add each message's calls to its entry in `counts`, and yield any warnings about them."""
    if shows_calls(rendering):
        for index, message in enumerate(request.messages):
            counts[index] += sum(count(block.text) for block in message.blocks if block.call)
    else:
        yield "The template leaves out tool calls: the model never reads them."
    calls = (call for message in request.messages for call in message.calls)
    written = next((call.text for call in calls if call.quoted and '"' in call.text), "")
    if written and json.dumps(written, ensure_ascii=False) in rendering.prompt:
        yield (
            "A call's arguments are a string, which the template quotes again; "
            "give them as an object if your server parses them first."
        )


def _doubled_bos(prompt: str, encoding: Encoding, bos: object) -> Iterator[str]:
    if not isinstance(bos, str) or not bos or not prompt.startswith(bos):
        return
    if [encoding.piece(id) for id in encoding.frame[0][-1:]] == [bos.encode(errors="replace")]:
        yield (
            f"Doubled BOS: the template writes {bos}, and the tokenizer adds another. "
            "Encode a rendered prompt with no BOS added (without --bos-eos)."
        )
    elif prompt[len(bos) :].lstrip().startswith(bos):
        yield f"Doubled BOS: the prompt starts with {bos} twice."


def _reading(prompt: str, encoding: Encoding) -> Iterator[Segment]:
    end = 0
    for match in encoding.find_special_strings(prompt):
        yield from (Segment(prompt[end : match.start()]), Segment(match[0], Mark.SPECIAL))
        end = match.end()
    yield Segment(prompt[end:])
