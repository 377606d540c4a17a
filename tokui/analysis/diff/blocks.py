"""A counted request as a flat list of blocks, which is how a prompt cache sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from tokui.chat.report import ChatReport, Method, Part, PartKind, message_part, tool_part
from tokui.chat.request import (
    RESULT_ROLES,
    BlockKind,
    CacheMark,
    ContentBlock,
    Message,
    Request,
    Tool,
    ToolKind,
)

_MEDIA_SIZE = 4000  # an image is about as large as this many characters


class PromptSection(IntEnum):
    """The parts of a prompt, in the order of the cache. A change loses a part and all after it."""

    TOOLS = 0
    SYSTEM = 1
    MESSAGES = 2
    NONE = 3  # after the end, so a change here loses nothing


@dataclass(slots=True)  # never changed; a frozen one is slow to make
class PromptBlock:
    """One tool, or one block of a message, with its place among the request's tokens."""

    part: Part
    section: PromptSection
    start: int  # the estimated tokens before it
    end: int
    tool: Tool | None = None
    message: Message | None = None
    content: ContentBlock | None = None  # None for a tool, or for a message with no content
    opens_message: bool = False
    mark: CacheMark | None = None  # a breakpoint after this block
    in_prompt: bool = True  # False for what is sent but left out, such as a deferred tool

    @property
    def identity(self) -> object:
        """Everything that the provider sees of this block. Equal blocks have equal identities."""
        return self.tool, self.header, self.content

    @property
    def header(self) -> object:
        """The message's own fields, which stand before its first block."""
        message = self.message
        if message is None or not self.opens_message:
            return None
        return message.role, message.name, message.answers, message.flags, message.unread

    @property
    def continues_result(self) -> bool:
        """Whether this is a later part of a tool result. A whole result counts as one block."""
        return bool(self.message and self.message.role in RESULT_ROLES and not self.opens_message)

    @property
    def position(self) -> int:
        """Where it starts in the source text."""
        return self.content.location.position if self.content else self.part.position

    @property
    def name(self) -> str:
        """What to call it in a sentence, such as "message 2"."""
        return self.message.title if self.message else self.title

    @property
    def title(self) -> str:
        if self.tool:
            return f"tool {self.part.label}"
        number = self.part.number
        return f"message {number}, {self.part.label}" if number else "the system prompt"


def prompt_blocks(report: ChatReport) -> list[PromptBlock]:
    """The blocks in the order in which the model reads them."""
    return _blocks_of(report.parts, report.method)


def uncounted_blocks(request: Request) -> list[PromptBlock]:
    """The blocks that are in the prompt, with their places in characters. No tokenizer is used."""
    parts = [tool_part(t, len(t.description) + len(t.schema) + 1, ()) for t in request.tools]
    for message in request.messages:
        sizes = [_MEDIA_SIZE if each.media else len(each.text) + 1 for each in message.blocks]
        parts.append(message_part(message, sum(sizes), sizes, ()))
    return blocks_in_prompt(_blocks_of(parts, None))


def _blocks_of(parts: Sequence[Part], method: Method | None) -> list[PromptBlock]:
    blocks: list[PromptBlock] = []
    start, section = 0, PromptSection.SYSTEM
    for part in parts:
        start += part.framing_before
        if isinstance(tool := part.subject, Tool):
            block = PromptBlock(part, PromptSection.TOOLS, start, start + part.tokens, tool)
            in_prompt = not (tool.deferred or is_web_search(tool))
            blocks.append(replace(block, mark=tool.cache, in_prompt=in_prompt))
        elif part.subject:
            if part.kind is not PartKind.SYSTEM:
                section = PromptSection.MESSAGES
            blocks += _message_blocks(part, section, start, method)
        start += part.tokens
    return blocks


def blocks_in_prompt(blocks: Sequence[PromptBlock]) -> list[PromptBlock]:
    """Leave out what is not in the prompt. A breakpoint on it moves to the block before it."""
    kept: list[PromptBlock] = []
    for block in blocks:
        if block.in_prompt:
            opens = block.message is not None and not (kept and kept[-1].part is block.part)
            kept.append(
                block if opens == block.opens_message else replace(block, opens_message=opens)
            )
        elif block.mark and kept:
            kept[-1] = replace(kept[-1], mark=block.mark)
    return kept


def matching_blocks(a: Sequence[PromptBlock], b: Sequence[PromptBlock]) -> int:
    """How many blocks are the same at the start of both lists."""
    pairs = enumerate(zip(a, b, strict=False))
    differing = (index for index, (old, new) in pairs if old.identity != new.identity)
    return next(differing, min(len(a), len(b)))


def is_web_search(tool: Tool) -> bool:
    """Web search is switched on like a tool, but the cache treats it as a setting."""
    return tool.kind is ToolKind.BUILT_IN and tool.name.startswith("web_search")


def _message_blocks(
    part: Part, section: PromptSection, start: int, method: Method | None
) -> Iterator[PromptBlock]:
    message = part.subject
    assert isinstance(message, Message)
    end_of_message = start + part.tokens
    contents: Sequence[ContentBlock | None] = message.blocks or (None,)
    counts = part.blocks or [0] * len(contents)
    for number, (content, tokens) in enumerate(zip(contents, counts, strict=True), 1):
        is_last = number == len(contents)
        end = end_of_message if is_last else start + tokens
        mark = (content.cache if content else None) or (message.cache if is_last else None)
        # Some Claude models drop the thinking of earlier turns, and it then has no tokens.
        is_thinking = content is not None and content.kind is BlockKind.THINKING and content.text
        is_dropped = bool(is_thinking) and method is Method.CLAUDE and not tokens
        yield PromptBlock(
            part, section, start, end, None, message, content, number == 1, mark, not is_dropped
        )
        start = end
