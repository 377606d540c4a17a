"""List what a call's context held: each tool, each text, and each tool call with its result."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tokui.analysis.logs.tool_calls import FileRead, summarise_call
from tokui.analysis.outline.prose import first_words
from tokui.analysis.outline.tree import Node
from tokui.chat.report import Part
from tokui.chat.request import RESULT_ROLES, SYSTEM_ROLES, BlockKind, ContentBlock, Message, Tool
from tokui.inputs.logs.calls import Source, mcp_group
from tokui.progress import stop_if_cancelled

SYSTEM_PROMPT, TOOLS, FRAMING = "system prompt", "tool definitions", "framing"
_SHORTEST_REPEAT = 200  # characters; a shorter result, such as "OK", is not marked as read again


@dataclass(slots=True)
class ContextItem:
    """One text, one tool definition, or one tool call together with its result."""

    group: str  # the tool's name, or a role such as "user"
    label: str
    texts: list[str]
    tokens: int
    turn: int  # how many messages the user had written before it, itself included
    is_tool_call: bool = False
    path: str | None = None  # the file that it works on
    read: FileRead | None = None
    is_read_again: bool = False
    tool: Tool | None = None
    part: Part | None = None  # if it is a whole part of the request, such as a tool
    node: Node | None = None  # that part's row in the tree of the request


@dataclass(slots=True)
class ContextContents:
    """The items of a context in their order."""

    items: list[ContextItem] = field(default_factory=list)
    turns: list[str] = field(default_factory=list)  # the first words of each user message


def contents_of(parts: Sequence[Part]) -> ContextContents:
    """The context that the counted parts of a request make. Its tokens are theirs."""
    contents = ContextContents()
    calls: dict[str, ContextItem] = {}  # by the call's id, or else by the tool's name
    for part in parts:
        stop_if_cancelled()
        if not (isinstance(message := part.subject, Message) and message.blocks):
            if part.tokens:
                item = ContextItem(FRAMING, part.label, [part.text], part.tokens, 0, part=part)
                if isinstance(part.subject, Tool):
                    item.group, item.tool = TOOLS, part.subject
                contents.items.append(item)
            continue
        if message.role == "user" and message.texts:
            contents.turns.append(first_words(message.texts[-1]))
        sizes = part.blocks or [len(block.text) for block in message.blocks]
        for block, tokens in zip(message.blocks, shared_out(part.tokens, sizes), strict=True):
            _add_block(contents, calls, message, block, tokens)
        if message.role in SYSTEM_ROLES and len(message.texts) == len(sizes) == 1 and part.tokens:
            contents.items[-1].part = part
    _mark_repeats(contents.items)
    return contents


def shared_out(tokens: int, sizes: Sequence[int]) -> list[int]:
    """Whole numbers in the proportions of `sizes`, which add up to `tokens`."""
    sizes = sizes if any(sizes) else [1] * len(sizes)
    shares, whole, done = [], sum(sizes), 0
    for size in sizes:
        shares.append((done + size) * tokens // whole - done * tokens // whole)
        done += size
    return shares


def _add_block(
    contents: ContextContents,
    calls: dict[str, ContextItem],
    message: Message,
    block: ContentBlock,
    tokens: int,
) -> None:
    turn, answers = len(contents.turns), message.answers or message.name or ""
    if call := block.call:
        label, path, read = summarise_call(call)
        item = ContextItem(call.name, label, [block.text], tokens, turn, True, path, read)
        calls[call.id or call.name] = item
        contents.items.append(item)
    elif message.role in RESULT_ROLES and (asked := calls.get(answers)):
        asked.texts.append(block.text)
        asked.tokens += tokens
    elif block.tools:  # they are given in a message, and counted together
        sizes = [len(tool.description) + len(tool.schema) + len(tool.name) for tool in block.tools]
        for tool, share in zip(block.tools, shared_out(tokens, sizes), strict=True):
            texts = [tool.description, tool.schema]
            contents.items.append(ContextItem(TOOLS, tool.full_name, texts, share, 0, tool=tool))
    elif tokens or block.text:
        label = first_words(block.text) or f"({block.label or 'only spaces'})"
        group = message.role
        if block.kind is BlockKind.THINKING:
            group = "thinking"
        elif message.role in RESULT_ROLES:
            group = message.name or "tool results"
        elif message.role in SYSTEM_ROLES:
            group = SYSTEM_PROMPT
        contents.items.append(ContextItem(group, label, [block.text], tokens, turn))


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


def by_source(
    items: Sequence[ContextItem], sources: Sequence[Source], count: Callable[[str], int]
) -> Iterator[ContextItem]:
    """Give each item the group that it came from. A text from several sources is divided."""
    sources = [*{source.text: source for source in sources}.values()]
    for item in items:
        if item.group == TOOLS:
            yield replace(item, group=mcp_group(item.label) or TOOLS)
        elif item.group in (SYSTEM_PROMPT, "user") and not item.is_tool_call:
            pieces = [*_divided(Source(item.group, "", item.texts[0], sources))]
            if [piece.label for piece in pieces] in ([""], []):
                yield item
                continue
            sizes = shared_out(item.tokens, [count(piece.text) for piece in pieces])
            for (group, label, text, _), tokens in zip(pieces, sizes, strict=True):
                yield ContextItem(group, label or first_words(text), [text], tokens, item.turn)
        else:
            yield item


def _divided(whole: Source) -> Iterator[Source]:
    """The sources that are inside a text, and then the rest of it."""
    rest = whole.text
    for inner in sorted(whole.inside, key=lambda source: -len(source.text)):
        before, found, after = rest.partition(inner.text) if inner.text else (rest, "", "")
        if found:
            rest = before + after
            yield from _divided(inner)
    if rest.replace("<system-reminder>", "").replace("</system-reminder>", "").strip():
        yield whole._replace(text=rest)
