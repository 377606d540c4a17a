"""Count a request with the model's own chat template."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from tokui.chat.formats.common.fields import names, texts_in
from tokui.chat.not_counted import NotCounted, schema_keywords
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
from tokui.chat.templates.attribution import Placement, TextKind, find_places, tool_texts
from tokui.chat.templates.rendering import PASSED_ON, Rendering, listed_tools, render_request
from tokui.chat.templates.replies import reply_finder
from tokui.chat.templates.sandbox import render_each
from tokui.count import EXACT, counted
from tokui.encodings.base import Encoding
from tokui.encodings.chat_template import ChatTemplate

# A template that does not print these has chosen not to. Any other keyword may be a mistake.
_STANDARD_KEYWORDS = names("description title enum const default examples format pattern")
_QUOTES_AGAIN = "quotes again the arguments of a call in"
_AS_OBJECT = "Give the arguments as an object, unless your server or trainer parses them first."


class TemplateLoss(NamedTuple):
    """Something of a request that the template left out or spoiled."""

    what: str  # such as "leaves out the reasoning of message 2"
    tokens: int
    cure: str = ""

    @property
    def words(self) -> str:
        return f"{self.what} ({counted(self.tokens, 'token')})"

    @property
    def warning(self) -> str:
        return f"The template {self.words}.{self.cure and ' '}{self.cure}"


def template_report(
    request: Request, encoding: Encoding, template: ChatTemplate, options: ChatOptions
) -> ChatReport:
    rendering = render_request(request, template, options)
    reader = encoding.configured(special=True)
    count = reader.configured(bos_eos=False).count
    found = find_places(rendering)
    losses = template_losses(request, rendering, found, count)
    warnings = [loss.warning for loss in losses]
    if doubled := doubled_bos(rendering.prompt, reader, rendering.variables.get("bos_token")):
        warnings.insert(0, doubled)

    def reading(texts: list[str]) -> tuple[Segment, ...]:
        return tuple(_reading("\n".join(texts), encoding)) if texts else ()

    printed = _printed_texts(rendering, found, encoding)
    parts = [
        message_part(message, sum(map(count, texts)), reading=reading(texts))
        for message in request.messages
        for texts in [printed[id(message)] if found else [*message.pieces]]
    ]
    schemas = dict(zip(map(id, listed_tools(request)), tool_texts(rendering, count), strict=True))
    after = min(request.opening_system_messages, 1)
    parts[after:after] = [
        tool_part(tool, tokens, reading([text]))
        for tool in request.tools
        for tokens, text in [schemas.get(id(tool), (0, ""))]
    ]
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
        if not is_printed(tool.option("input_examples")):
            found.add("key input_examples", tool.title)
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


def template_losses(
    request: Request, rendering: Rendering, found: Placement | None, count: Callable[[str], int]
) -> list[TemplateLoss]:
    """What the template dropped or spoiled. `chat` warns of these, and `dataset` lists them."""
    lost: dict[str, Counter[str]] = defaultdict(Counter)  # tokens, by how and where they are lost
    for how, where, text in _lost_texts(request, rendering, found or Placement([], [])):
        lost[how][where] += count(text)
    return [
        TemplateLoss(
            f"{how} {first}" + (f" and {len(others):,} more" if others else ""),
            tokens.total(),
            _AS_OBJECT if how == _QUOTES_AGAIN else "",
        )
        for how, tokens in lost.items()
        for first, *others in [tokens]
    ]


def _lost_texts(
    request: Request, rendering: Rendering, found: Placement
) -> Iterator[tuple[str, str, str]]:
    """How each text is lost, whose it is, and the text."""
    printed = {(id(p.message), p.kind, p.number) for p in found.places if p.end > p.start}
    for (_, _, _, message, kind, number), text in found.missing:
        if message and kind is TextKind.CALL:
            call = message.calls[number]
            yield "leaves out tool calls in", message.title, f"{call.name} {call.text}"
        elif message and kind is TextKind.REASONING:
            yield "leaves out the reasoning of", message.title, text
        elif message and kind is TextKind.CONTENT:
            is_part = any((id(message), kind, 0) in printed for kind in TextKind)
            yield "leaves out a text of" if is_part else "leaves out", message.title, text
        elif message and (id(message), TextKind.CALL, number) in printed:
            yield "leaves out arguments of a call in", message.title, text
    ignores_tools = cache(lambda: _is_the_same_without_tools(rendering))
    for number, tool in enumerate(listed_tools(request)):
        # A call prints the name too, so the description decides where there is one.
        is_missing = any(not place.message and place.number == number for place, _ in found.missing)
        is_printed = (id(None), TextKind.TOOL, number) in printed
        if not is_printed and (is_missing or tool.name not in rendering.whole or ignores_tools()):
            yield "leaves out tools:", tool.name, compact(rendering.variables["tools"][number])
    for message in request.messages:
        for call in message.calls:
            if call.quoted and '"' in call.text and compact(call.text) in rendering.whole:
                yield _QUOTES_AGAIN, message.title, compact(call.text)


def _is_the_same_without_tools(rendering: Rendering) -> bool:
    return rendering.whole in render_each(rendering.source, [rendering.variables | {"tools": None}])


def doubled_bos(prompt: str, encoding: Encoding, bos: object) -> str | None:
    """A warning if the model would read two BOS tokens at the start of a text."""
    if not isinstance(bos, str) or not bos or not prompt.startswith(bos):
        return None
    if [encoding.piece(id) for id in encoding.frame[0][-1:]] == [bos.encode(errors="replace")]:
        return (
            f"Doubled BOS: the template writes {bos}, and the tokenizer adds another. "
            "Encode a rendered prompt with no BOS added (without --bos-eos)."
        )
    is_doubled = prompt[len(bos) :].lstrip().startswith(bos)
    return f"Doubled BOS: the prompt starts with {bos} twice." if is_doubled else None


def _printed_texts(
    rendering: Rendering, found: Placement | None, encoding: Encoding
) -> dict[int, list[str]]:
    """What the template printed of each message, by the message's `id`. Calls come whole."""
    prompt, printed = rendering.whole, defaultdict[int, list[str]](list)
    places = found.places if found else []
    for place in places:
        if place.message and not place.message.calls and prompt[place.start : place.end].strip():
            printed[id(place.message)].append(prompt[place.start : place.end])
    if any(place.message and place.message.calls for place in places):
        finder = reply_finder(rendering.source, rendering.variables, encoding)
        for start, end, own in finder.find(prompt, places):
            for place, following in zip(own, [*own[1:], None], strict=True):
                if following is None or following.message is not place.message:
                    stop = following.start if following else end
                    if place.message and place.message.calls:
                        printed[id(place.message)].append(prompt[start:stop])
                    start = stop
    return printed


def _reading(prompt: str, encoding: Encoding) -> Iterator[Segment]:
    end = 0
    for match in encoding.find_special_strings(prompt):
        yield from (Segment(prompt[end : match.start()]), Segment(match[0], Mark.SPECIAL))
        end = match.end()
    yield Segment(prompt[end:])
