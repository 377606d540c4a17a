"""What every log is read into, which is calls, and the interface of a log's format."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from tokui.chat.request import Request
from tokui.inputs.logs.usage import JsonObject, Usage
from tokui.models.prices import TokenUsage

# A request that its log does not hold whole gets this key, so every count of it names the gap.
LACKING = "not_in_the_log"
COMPACTED = "a summary replaced it"
INSTRUCTION_FILES, SKILLS, REMINDERS = "instruction files", "skills", "added by the agent"
_LISTED = re.compile(r"^- ([\w:.-]*\w)(?::\s.*(?:\n(?![-#<]).+)*)?$", re.MULTILINE)

# A line's number, its offset in bytes, and its file: 0 is the log, and the others are sub-agents.
# The text of a line is not kept. It is read again when its call is looked at.
LinePlace = tuple[int, int, int]
ReadLine = Callable[[LinePlace], JsonObject]


@dataclass(slots=True, eq=False, repr=False)
class History:
    """The lines of a conversation up to some point: these lines, after the earlier ones."""

    earlier: "History | None"
    lines: list[LinePlace]


def steps_of(history: History | None) -> list[list[LinePlace]]:
    """The lines of each step, from the start of the conversation."""
    steps = []
    while history:
        steps.append(history.lines)
        history = history.earlier
    return steps[::-1]


@dataclass(slots=True, eq=False, repr=False)
class LoggedCall:
    """One call to a model, as the log records it."""

    place: LinePlace  # where its usage is first recorded
    model: str | None
    time: datetime | None
    usage: Usage | None  # None if the log has no bill for it
    history: History | None = None  # in an agent's log, the lines that its input was made from
    previous: "LoggedCall | None" = None  # the call before it, if the log names that
    rewrite: str = ""  # how the history was rewritten since that call, if it was
    request_line: LinePlace | None = None  # in an agent's log, the line with its settings
    side_chain: int = 0  # 0 is the main conversation
    window: int | None = None  # the limit on its input, if the log gives one
    failure: str = ""  # such as "refused with 429"
    diagnosis: tuple[str, int] | None = None  # the provider's reason for a miss, and its tokens


class Source(NamedTuple):
    """A text that an agent put into a request, and where it is from."""

    group: str
    label: str
    text: str
    inside: Sequence["Source"] = ()  # parts of the text that are from somewhere else


class LogFormat(ABC):
    """Collects the calls of one log, from its lines in order."""

    name: str  # in JSON output
    title: str  # in sentences
    is_agent: ClassVar[bool] = True  # its lines are events, and not whole requests

    def __init__(self) -> None:
        self.calls: list[LoggedCall] = []
        self.unknown: Counter[str] = Counter()  # the lines that were not understood, by kind
        self.called_tools: set[str | None] = set()

    @staticmethod
    @abstractmethod
    def matches(line: JsonObject) -> bool:
        """Whether this line shows that the log has this format."""

    @abstractmethod
    def add(self, line: JsonObject, place: LinePlace) -> None:
        """Read the next line. Raises `InputError` if a figure in it is wrong."""

    @abstractmethod
    def body(self, call: LoggedCall, read: ReadLine) -> Any:
        """Build the JSON of a call's request again. None if it could not be recorded."""

    def sources(self, call: LoggedCall, read: ReadLine) -> list[Source]:
        """The texts that the agent put into a call's request."""
        return []

    def only_adds(self, call: LoggedCall, earlier: LoggedCall, read: ReadLine) -> bool:
        """Whether it is plain, with no request built, that a call changes nothing of another."""
        return False

    def unlisted_usage(self) -> dict[str, TokenUsage]:
        """What the agent's own total has for each model, and no call shows."""
        return {}

    def add_unknown(self, *kinds: object) -> None:
        """Count a line that was not understood, under its type and subtype."""
        names = (kind[:40] if isinstance(kind, str) else "(no type)" for kind in kinds)
        self.unknown["/".join(names)] += 1


def is_whole(request: Request) -> bool:
    """Whether the log has all that the model read for a request."""
    is_lacking = any(field.name == LACKING for field in request.unread)
    has_parts = bool(request.messages or request.tools)
    return has_parts and not (is_lacking or request.setting("previous_response_id"))


def sub_agents_folder(log: Path) -> Path:
    """Claude Code keeps the sub-agents of `NAME.jsonl` in `NAME/subagents`."""
    return log.parent / log.name.partition(".")[0] / "subagents"


def listed_sources(group: str, text: str) -> list[Source]:
    """A source for each item of a list, which agents write as `- name: description`."""
    return [Source(group, item[1], item[0]) for item in _LISTED.finditer(text)]


def mcp_group(name: str) -> str | None:
    """The group of a tool that comes from an MCP server, whose name is `mcp__SERVER__TOOL`."""
    found = re.match(r"mcp__(.+?)(?:__|\.|$)", name)
    return f"MCP server {found[1]}" if found else None
