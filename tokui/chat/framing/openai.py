"""Count a request by OpenAI's framing. Public libraries fitted these rules to the API's replies."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tokui.chat.framing.blocks import BlockCounter
from tokui.chat.framing.openai_tools import definitions, left_out_of
from tokui.chat.report import (
    UNPUBLISHED,
    ChatOptions,
    ChatReport,
    Mark,
    Method,
    Segment,
    find_breakpoints,
    message_part,
    tool_part,
    with_framing,
)
from tokui.chat.request import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    Api,
    BlockKind,
    Message,
    Request,
)
from tokui.count import EXACT
from tokui.encodings.base import Encoding
from tokui.encodings.store.rank_specs import SPECS
from tokui.models.figures import MessageFraming, ModelFigures

_USUAL = MessageFraming(message=3, name=1, reply=3)  # for an encoding that names no model
_CALL = 3
_RESULT = -2
_DEFINITIONS = 9
_SHARED_SYSTEM = -4  # the definitions join a system message that is there already
_FORCED = 4
_NO_FUNCTION = 1
_START, _SEPARATOR, _END = (Segment(f"<|im_{n}|>", Mark.SPECIAL) for n in ("start", "sep", "end"))


def has_openai_framing(encoding: Encoding) -> bool:
    return getattr(encoding, "spec", None) in (SPECS["o200k_base"], SPECS["cl100k_base"])


def openai_report(
    request: Request,
    encoding: Encoding,
    count: Callable[[str], int],
    options: ChatOptions,
    figures: ModelFigures,
) -> ChatReport:
    counter, costs = BlockCounter(request, count, figures), figures.framing or _USUAL
    texts, namespace = definitions(request.tools)
    messages = list(request.messages)
    host = _host_of_definitions(request)

    framing = costs.reply if options.generation_prompt else 0
    if namespace:
        framing += _DEFINITIONS + count(namespace)
        if host is not None:
            framing += _SHARED_SYSTEM
            messages[host] = _with_final_newline(messages[host])
    if request.forced:
        framing += count(request.forced) + _FORCED
    elif request.tool_choice == "none":
        framing += _NO_FUNCTION

    parts = []
    for message, as_read in zip(request.messages, messages, strict=True):
        counts = [counter.tokens(block, message) for block in as_read.blocks]
        name = count(message.name) if message.name else 0
        parts.append(message_part(message, sum(counts) + name, counts))
        framing += costs.message + count(message.role) + _CALL * len(message.calls)
        framing += costs.name if message.name else 0
        framing += _RESULT if message.role in RESULT_ROLES else 0
    total = framing + sum([part.tokens for part in parts])
    after = 0 if host is None else host + 1
    parts[after:after] = map(tool_part, request.tools, map(count, texts))
    for tool, text in zip(request.tools, texts, strict=True):
        for what in left_out_of(tool, text):
            counter.not_counted.add(what, tool.title)

    left_out = counter.finish()
    is_fitted = has_openai_framing(encoding) and request.api in (
        Api.CHAT_COMPLETIONS,
        Api.ANTHROPIC,
    )
    message_framing = costs.message + 1  # a role is one token
    has_breakpoints = figures.cache and figures.cache.explicit_breakpoints
    return ChatReport(
        request,
        encoding.name,
        Method.OPENAI,
        EXACT
        if is_fitted and not (request.uses_tools or left_out or counter.has_images)
        else UNPUBLISHED,
        with_framing(parts, total, request),
        tuple(_reading(messages, namespace, host, options)),
        uncounted=left_out,
        breakpoints=find_breakpoints(parts, request, message_framing) if has_breakpoints else (),
        message_framing=message_framing,
        opens_second_reply=options.generation_prompt and request.ends_with_assistant,
    )


def _host_of_definitions(request: Request) -> int | None:
    """The index of the system message that the tools' definitions are added to.

    The rule fitted to `functions` takes the first one anywhere. With `tools`, a system message
    in the middle of the conversation stays apart.
    """
    if any(tool.legacy for tool in request.tools):
        return next((i for i, m in enumerate(request.messages) if m.role in SYSTEM_ROLES), None)
    return 0 if request.opening_system_messages else None


def _with_final_newline(message: Message) -> Message:
    blocks = list(message.blocks)
    for index in reversed(range(len(blocks))):
        if blocks[index].kind is BlockKind.TEXT:
            blocks[index] = replace(
                blocks[index], text=blocks[index].text.removesuffix("\n") + "\n"
            )
            break
    return replace(message, blocks=tuple(blocks))


def _reading(
    messages: Sequence[Message], namespace: str, host: int | None, options: ChatOptions
) -> Iterator[Segment]:
    """The layout that the rules imply."""
    if namespace and host is None:
        yield from (_START, Segment("system"), _SEPARATOR, Segment(namespace), _END)
    for index, message in enumerate(messages):
        header = f"{message.role} {message.name}" if message.name else message.role
        yield from (_START, Segment(header), _SEPARATOR, Segment("\n".join(message.pieces)))
        yield from (Segment(namespace if index == host else ""), _END)
    if options.generation_prompt:
        yield from (_START, Segment("assistant"), _SEPARATOR)
