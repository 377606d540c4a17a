"""Write a prompt piece by piece, and keep the text and the tokens of each of its parts."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache

from tokui.chat.formats.common.fields import names
from tokui.chat.images import image_tokens
from tokui.chat.not_counted import NotCounted
from tokui.chat.report import (
    ChatReport,
    Mark,
    Method,
    Part,
    PartKind,
    Segment,
    find_breakpoints,
    message_part,
    tool_part,
    with_framing,
)
from tokui.chat.request import ContentBlock, Message, Request, Tool
from tokui.count import Trust
from tokui.models.figures import ModelFigures
from tokui.text.json_positions import JsonLocation

_BREAKPOINT = Segment("\n[cache breakpoint]\n", Mark.BREAKPOINT)
# The keys of a built-in tool that add little or no text.
_BUILT_IN_OPTIONS = names("""
    type name max_uses allowed_domains blocked_domains user_location citations max_content_tokens
    max_characters display_width_px display_height_px display_number search_context_size strict
    googleSearch google_search urlContext url_context
""")
_SEAM = 12  # where two texts meet, only this many characters of each are counted again


@lru_cache(maxsize=64)
def _heading(words: str, starts_line: bool) -> Segment:
    return Segment(f"[{words}]\n" if starts_line else f"\n[{words}]\n", Mark.HEADING)


class BilledPrompt:
    """A prompt that is being written.

    Texts that follow each other are counted as one text, until a `mark` or a `cut`. Text that is
    written after `start_part` belongs to that part. All other text, and every mark, is framing.
    """

    def __init__(self, request: Request, count: Callable[[str], int], figures: ModelFigures):
        self.request, self.figures = request, figures
        self.not_counted = NotCounted()
        self._count = count
        self._parts: list[Part] = []
        self._reading: list[Segment] = []
        self._framing_text: list[Segment] = []
        self._framing = 0  # all its tokens so far
        self._framing_before = self._framing_placed = 0
        self._tail = ""  # the end of the text that the next one continues
        self._start: int | None = None  # where the open part starts in the reading
        self._own = 0  # the tokens of the open part that no block has taken yet
        self._blocks: list[int] = []

    @cached_property
    def last_question(self) -> int:
        """The number of the user's last message."""
        return max((m.number for m in self.request.messages if m.role == "user"), default=0)

    def write(self, text: str) -> None:
        if not text:
            return
        tokens = self._count(text)
        tail = self._tail
        if tail:
            tokens += self._seam(text)
        self._tail = text[-_SEAM:] if len(text) >= _SEAM else (tail + text)[-_SEAM:]
        self._add(Segment(text), tokens)

    def write_token(self, token: Segment) -> None:
        """Add one special token."""
        self._tail = ""
        self._add(token, 1)

    def cut(self, after: str = "") -> None:
        """Count the next text by itself, or as if it followed `after`."""
        self._tail = after

    def mark(self, tokens: int, *shown: Segment) -> None:
        """Add framing whose size is known and whose text is not."""
        self._tail = ""
        self._framing += tokens
        self._reading += shown
        if self._start is None:
            self._framing_text += shown

    def add_tokens(self, tokens: int) -> None:
        """Add what the bills show beyond the text, to the open part or else to the framing."""
        if self._start is None:
            self._framing += tokens
        else:
            self._own += tokens

    def heading(self, words: str) -> Segment:
        """tokui's own words, on a line of their own."""
        starts_line = not self._reading or self._reading[-1].text.endswith("\n")
        return _heading(words, starts_line)

    def stand_in(self, words: str, tokens: int) -> None:
        """Add something that has no known text, such as an image."""
        self._tail = ""
        self._add(self.heading(words), tokens)

    def start_part(self) -> None:
        self._start = len(self._reading)
        self._framing_before = self._framing - self._framing_placed
        self._framing_placed = self._framing

    def end_block(self, block: ContentBlock) -> None:
        self._blocks.append(max(self._own, 0))
        self._own = min(self._own, 0)
        if block.cache:
            self._reading.append(_BREAKPOINT)

    def end_message(self, message: Message) -> None:
        blocks, self._blocks = self._blocks, []
        if blocks:
            blocks[-1] += max(self._own, 0)
        tokens = sum(blocks) if blocks else max(self._own, 0)
        self._framing += min(self._own, 0)
        self._parts.append(message_part(message, tokens, blocks, *self._end_part()))
        if message.cache:
            self._reading.append(_BREAKPOINT)

    def add_tool(self, tool: Tool, text: str = "") -> None:
        """Add a tool. Its size is that of its text by itself, wherever it stands."""
        if text and self._tail:
            self._framing += self._seam(text)
            self.cut()
        self.start_part()
        self.write(text)
        self.end_tool(tool)

    def end_tool(self, tool: Tool) -> None:
        self._parts.append(tool_part(tool, self._own, *self._end_part()))
        if tool.cache:
            self._reading.append(_BREAKPOINT)

    def add_built_in_tool(self, tool: Tool) -> None:
        """Add a tool that the provider defines, or name it if its size is not known."""
        sizes = self.figures.built_in_tools
        self.start_part()
        if tool.type in sizes:
            self.stand_in(f"built-in tool {tool.name}", sizes[tool.type])
            if unknown := json.loads(tool.schema).keys() - _BUILT_IN_OPTIONS:
                self.not_counted.add(f"key {', '.join(sorted(unknown))}", tool.title)
        else:
            self.not_counted.add(f"built-in tool {tool.name}")
        self.end_tool(tool)

    def end_addition(self, label: str, location: JsonLocation) -> None:
        """End a part that the provider adds because of a setting, such as the reply's schema."""
        tokens = max(self._own, 0)
        part = Part(PartKind.FRAMING, label, tokens, location, None, (), *self._end_part())
        self._parts.append(part)

    def add_instructions(self, label: str, tokens: int) -> None:
        """Add a part for instructions whose size is known and whose text is not."""
        self.start_part()
        self.stand_in(label, tokens)
        self.end_addition(label, self.request.location)

    def write_other(self, block: ContentBlock, message: Message) -> None:
        """Add an image, or name a block that cannot be counted."""
        media, tokens = block.media, None
        if media and media.kind == "image":
            detail = str(self.request.setting("media_resolution") or "")
            tokens = image_tokens(media, self.figures, detail)
        if tokens is None:
            self.not_counted.add(self._name(block), message.title)
        else:
            self._framing += self.figures.image_frame
        self.stand_in(block.label, tokens or 0)

    def uncounted(self) -> tuple[str, ...]:
        """Everything that was not counted. Call it once, when the prompt is whole."""
        request, schema = self.request, self.request.reply_schema
        self.not_counted.add_unread(request)
        self.not_counted.add_request(request, schema.setting if schema else "")
        return self.not_counted.names()

    def report(
        self,
        encoding: str,
        method: Method,
        trust: Trust,
        uncounted: tuple[str, ...],
        *,
        has_breakpoints: bool = False,
        opens_second_reply: bool = False,
    ) -> ChatReport:
        parts, request = self._parts, self.request
        total = self._framing + sum([part.tokens for part in parts])
        return ChatReport(
            request,
            encoding,
            method,
            trust,
            with_framing(parts, total, request, tuple(self._framing_text)),
            tuple(self._reading),
            uncounted=uncounted,
            breakpoints=find_breakpoints(parts, request) if has_breakpoints else (),
            opens_second_reply=opens_second_reply,
        )

    def _seam(self, text: str) -> int:
        """How many more tokens a text has after the text before it than by itself."""
        head = text[:_SEAM]
        return self._count(self._tail + head) - self._count(self._tail) - self._count(head)

    def _add(self, segment: Segment, tokens: int) -> None:
        self._reading.append(segment)
        if self._start is None:
            self._framing += tokens
            self._framing_text.append(segment)
        else:
            self._own += tokens

    def _end_part(self) -> tuple[tuple[Segment, ...], int]:
        """The part's text, and the framing before it."""
        reading = tuple(self._reading[self._start :])
        self._start, self._own = None, 0
        return reading, self._framing_before

    def _name(self, block: ContentBlock) -> str:
        page = self.figures.pdf_page
        if page is None or block.media is None or block.media.kind != "PDF":
            return block.label
        amount = f"{page.least:,}" + (f" to {page.most:,}" if page.most > page.least else "")
        more = " and its image" if page.with_image else " and its text" if page.with_text else ""
        return f"PDF (each page costs {amount} tokens{more})"
