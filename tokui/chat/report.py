"""The result of counting a request: its parts, its cost and whether it fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from tokui.chat.request import RESULT_ROLES, SYSTEM_ROLES, Message, Request, Tool, compact
from tokui.count import Count, Trust, estimate
from tokui.models.model import Model
from tokui.models.plan import Plan
from tokui.models.prices import Price
from tokui.text.json_positions import JsonLocation


@dataclass(frozen=True, slots=True)
class ChatOptions:
    """The user's choices for counting and pricing a request."""

    template: str | None = None  # a template's source, in place of the model's own
    arguments: Mapping[str, Any] = field(default_factory=dict)  # for the template
    generation_prompt: bool = True
    reserve: int | None = None  # in place of the request's max_tokens
    window: int | None = None  # in place of the model's window and input limit
    plan: Plan = field(default_factory=Plan)  # its calls and discounts set the cost


UNPUBLISHED = estimate("the layout of such a request is only worked out from bills")
INCOMPLETE = estimate("a part of the request is not counted")


class Method(StrEnum):
    """How a request was counted. The values are those of the JSON output."""

    OPENAI = "openai"
    TEMPLATE = "template"
    CLAUDE = "claude"
    GEMINI = "gemini"
    API = "api"


class PartKind(StrEnum):
    """What a part of a request is."""

    SYSTEM = "system"
    MESSAGE = "message"
    TOOL = "tool"
    FRAMING = "framing"


class Mark(StrEnum):
    """What a segment of the prompt is."""

    TEXT = "text"
    SPECIAL = "special"
    HEADING = "heading"  # tokui's own words, where the real framing is not known
    BREAKPOINT = "breakpoint"  # tokui's own words for a cache breakpoint


class Segment(NamedTuple):
    """A stretch of the prompt that the model reads."""

    text: str
    mark: Mark = Mark.TEXT


@dataclass(slots=True, unsafe_hash=True)  # never changed; a frozen one is slow to make
class Part:
    """The tokens of one message, one tool, or what the provider adds around them."""

    kind: PartKind
    label: str
    tokens: int
    location: JsonLocation
    subject: Message | Tool | None = None  # None for framing
    blocks: tuple[int, ...] = ()  # the tokens of each of a message's blocks, if they are known
    reading: tuple[Segment, ...] = ()  # what the model reads for it
    framing_before: int = 0  # the tokens of the last part, the framing, that stand just before it

    @property
    def text(self) -> str:
        """What the model reads for it, without tokui's own marks for cache breakpoints."""
        return "".join([text for text, mark in self.reading if mark is not Mark.BREAKPOINT])

    @property
    def position(self) -> int:
        """Where it starts in the source text, in characters."""
        return self.location.position

    @property
    def number(self) -> int:
        """A message's number in the request's list, from 1. Any other part has 0."""
        return self.subject.number if isinstance(self.subject, Message) else 0

    @property
    def deferred(self) -> bool:
        return isinstance(self.subject, Tool) and self.subject.deferred

    @property
    def excerpt(self) -> str:
        """The start of its text."""
        if not isinstance(self.subject, Message):
            return self.subject.description[:200] if self.subject else ""
        blocks = self.subject.blocks
        texts = [*self.subject.texts, *(call.text for call in self.subject.calls)]
        texts += [block.text or f"({block.label})" for block in blocks if block.label]
        return next(filter(None, texts), "")[:200]


class Breakpoint(NamedTuple):
    """A cache breakpoint, and the size of the prompt before it."""

    part: int  # an index into the report's parts
    prefix: int  # estimated tokens
    seconds: int | None = None  # the lifetime that the request asks for


@dataclass(frozen=True, slots=True)
class ChatReport:
    """A counted request."""

    request: Request
    encoding: str
    method: Method
    trust: Trust
    parts: tuple[Part, ...]
    reading: tuple[Segment, ...]  # what the model reads
    warnings: tuple[str, ...] = ()
    uncounted: tuple[str, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    least_cached: int | None = None  # the provider does not cache a shorter prefix
    model: Model | None = None  # the model whose figures and prices were used
    provider: str | None = None  # whose API gave the total
    opens_second_reply: bool = False  # a new reply was opened after the assistant's own message
    price: Price | None = None
    plan: Plan = field(default_factory=Plan)
    reserve: int = 0
    window: int | None = None
    input_limit: int | None = None

    @property
    def tokens(self) -> int:
        return sum([part.tokens for part in self.parts])

    @property
    def count(self) -> Count:
        return Count(self.tokens, self.trust)

    @property
    def parts_trust(self) -> Trust:
        """An API counts only the total."""
        return self.trust & estimate(
            "the API gives only a total" if self.method is Method.API else None
        )

    @property
    def prompt(self) -> str:
        return "".join([segment.text for segment in self.reading])

    @property
    def reading_note(self) -> str:
        """What to say wherever the reading is shown. It is empty for a chat template's output."""
        if self.method is Method.TEMPLATE:
            return ""
        return "This layout is worked out from bills, and may not be the provider's real prompt."

    @property
    def cost(self) -> float | None:
        """The dollars for the input of all the calls of the plan."""
        return self.plan.cost(self.price, self.tokens)

    @property
    def is_bound_by_input_limit(self) -> bool:
        """Whether the input limit is reached before the window is full."""
        if self.input_limit is None:
            return False
        return self.window is None or self.input_limit <= self.window - self.reserve

    @property
    def limit(self) -> int | None:
        """The most tokens that the input may have. It is negative if the reserve is too large."""
        if self.is_bound_by_input_limit:
            return self.input_limit
        return None if self.window is None else self.window - self.reserve

    @property
    def free(self) -> int | None:
        """How many more tokens the input could have. It is negative if the input is too long."""
        return None if self.limit is None else self.limit - self.tokens

    @property
    def fits(self) -> bool | None:
        """None if no limit is known."""
        return None if self.free is None else self.free >= 0

    def is_too_short(self, point: Breakpoint) -> bool:
        """Whether the prompt before a breakpoint is too short to be cached."""
        return point.prefix < (self.least_cached or 0)

    @property
    def largest_tool(self) -> Part | None:
        """The tool with the most tokens, if there are several tools."""
        tools = [part for part in self.parts if part.kind is PartKind.TOOL]
        largest = max(tools, key=lambda part: part.tokens, default=None)
        return largest if len(tools) > 1 and largest and largest.tokens else None


def message_part(
    message: Message,
    tokens: int,
    blocks: Sequence[int] = (),
    reading: tuple[Segment, ...] | None = None,
    framing_before: int = 0,
) -> Part:
    """With no `reading`, the part's text is the message's own."""
    if reading is None:
        reading = (Segment("\n".join(message.pieces)),) if tokens else ()
    label = message.role
    if calls := message.calls:
        label = "call " + ", ".join(dict.fromkeys(call.name for call in calls))
    elif message.role in RESULT_ROLES:
        label = f"result {message.name or ''}".rstrip()
    elif message.name:
        label += f" {message.name}"
    kind = PartKind.SYSTEM if message.role in SYSTEM_ROLES else PartKind.MESSAGE
    return Part(
        kind, label, tokens, message.location, message, tuple(blocks), reading, framing_before
    )


def tool_part(
    tool: Tool, tokens: int, reading: tuple[Segment, ...] | None = None, framing_before: int = 0
) -> Part:
    """With no `reading`, the part's text is the tool as JSON."""
    if reading is None:
        members = {"name": tool.name, "description": tool.description}
        reading = (Segment(compact(members | {"parameters": tool.parameters})),) if tokens else ()
    label = tool.full_name
    return Part(PartKind.TOOL, label, tokens, tool.location, tool, (), reading, framing_before)


def with_framing(
    parts: Sequence[Part], total: int, request: Request, reading: tuple[Segment, ...] = ()
) -> tuple[Part, ...]:
    """Add a last part, the framing, so that the parts add up to the total.

    Two texts can have fewer tokens together than apart. If the parts are then more than the
    total, the largest messages are made smaller, and only then the tools.
    """
    parts = list(parts)
    rest = total - sum([part.tokens for part in parts])
    if rest < 0:
        order = [(part.kind is PartKind.TOOL, -part.tokens) for part in parts]
        for index in sorted(range(len(parts)), key=order.__getitem__):
            if taken := min(max(-rest, 0), parts[index].tokens):
                parts[index] = replace(parts[index], tokens=parts[index].tokens - taken, blocks=())
                rest += taken
    return (*parts, Part(PartKind.FRAMING, "framing", rest, request.location, reading=reading))


def find_breakpoints(parts: Sequence[Part], request: Request) -> tuple[Breakpoint, ...]:
    """The breakpoints of parts that are in the order of the cache, without the last framing."""
    found = []
    before = 0
    for index, part in enumerate(parts):
        before += part.framing_before
        if isinstance(part.subject, Message):
            within = before
            for block, tokens in zip(part.subject.blocks, part.blocks, strict=False):
                within += tokens
                found += [Breakpoint(index, within, block.cache.seconds)] if block.cache else []
        before += part.tokens
        if part.subject and part.subject.cache:
            found.append(Breakpoint(index, before, part.subject.cache.seconds))
    is_marked = any(point[:2] == (len(parts) - 1, before) for point in found)
    if request.cache and parts and not is_marked:
        found.append(Breakpoint(len(parts) - 1, before, request.cache.seconds))
    return tuple(found)
