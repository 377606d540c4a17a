"""List what a call's context held: each message, and each tool call with its result."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tokui.analysis.logs.tool_calls import FileRead, summarise_call
from tokui.analysis.outline.prose import first_words
from tokui.chat.request import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    BlockKind,
    ContentBlock,
    Message,
    Request,
)
from tokui.progress import stop_if_cancelled

SYSTEM_PROMPT = "system prompt"
_SHORTEST_REPEAT = 200  # characters; a shorter result, such as "OK", is not marked as read again


@dataclass(slots=True)
class ContextItem:
    """One message, one tool definition, or one tool call together with its result."""

    group: str  # the tool's name, or a role such as "user"
    label: str
    texts: list[str]
    turn: int  # how many messages the user had written before it, itself included
    is_tool_call: bool = False
    path: str | None = None  # the file that it works on
    read: FileRead | None = None
    is_read_again: bool = False


@dataclass(slots=True)
class ContextContents:
    """The items of a context in their order, and the parts of it that have no text to count."""

    items: list[ContextItem] = field(default_factory=list)
    turns: list[str] = field(default_factory=list)  # the first words of each user message
    uncounted: Counter[str] = field(default_factory=Counter)  # by kind, such as "image"


def contents_of(requests: Iterable[Request]) -> ContextContents:
    """The context that these parts of a request make together."""
    contents = ContextContents()
    calls: dict[str, ContextItem] = {}  # by the call's id, or else by the tool's name
    for request in requests:
        for tool in request.tools:
            if not tool.deferred:
                texts = [tool.name, tool.description, tool.schema]
                contents.items.append(ContextItem("tool definitions", tool.name, texts, 0))
        for message in request.messages:
            stop_if_cancelled()
            if message.role == "user" and message.texts:
                contents.turns.append(first_words(message.texts[-1]))
            for block in message.blocks:
                _add_block(contents, calls, message, block)
    _mark_repeats(contents.items)
    return contents


def _add_block(
    contents: ContextContents, calls: dict[str, ContextItem], message: Message, block: ContentBlock
) -> None:
    turn, answers = len(contents.turns), message.answers or message.name or ""
    if call := block.call:
        label, path, read = summarise_call(call)
        item = ContextItem(call.name, label, [block.text], turn, True, path, read)
        calls[call.id or call.name] = item
        contents.items.append(item)
    elif block.media:
        contents.uncounted[block.media.kind] += 1
    elif block.label == "reasoning" or (block.kind is BlockKind.THINKING and not block.text):
        contents.uncounted["encrypted reasoning"] += 1  # its text is only a summary
    elif block.kind is BlockKind.OTHER:
        contents.uncounted[block.label or "unknown block"] += 1
    elif message.role in RESULT_ROLES and (asked := calls.get(answers)):
        asked.texts.append(block.text)
    elif block.text:
        label = first_words(block.text) or "(only spaces)"
        contents.items.append(ContextItem(_group(message, block), label, [block.text], turn))


def _group(message: Message, block: ContentBlock) -> str:
    if block.kind is BlockKind.THINKING:
        return "thinking"
    if message.role in RESULT_ROLES:
        return message.name or "tool results"
    return SYSTEM_PROMPT if message.role in SYSTEM_ROLES else message.role


def _mark_repeats(items: list[ContextItem]) -> None:
    """Mark a call that reads the same lines of a file again, or that repeats a long result."""
    reads: dict[str, set[FileRead]] = defaultdict(set)
    results: set[tuple[str, ...]] = set()
    for item in items:
        if item.read:
            item.is_read_again = any(map(item.read.repeats, reads[item.read.path]))
            reads[item.read.path].add(item.read)
        elif item.is_tool_call and sum(map(len, item.texts[1:])) >= _SHORTEST_REPEAT:
            item.is_read_again = tuple(item.texts) in results
            results.add(tuple(item.texts))
