"""What every format of log is read into: calls, and the lines that their contexts are made of."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from tokui.models.prices import TokenUsage


class LinePlace(NamedTuple):
    """Where a line is in the log. Its text is not kept, and is read again when it is needed."""

    number: int  # from 1
    offset: int  # in bytes


@dataclass(slots=True, eq=False, repr=False)
class History:
    """The lines of a conversation up to some point: these lines, after the earlier ones."""

    earlier: "History | None"
    lines: list[LinePlace]

    def all_lines(self) -> list[LinePlace]:
        steps = []
        step: History | None = self
        while step:
            steps.append(step.lines)
            step = step.earlier
        return [line for lines in reversed(steps) for line in lines]


@dataclass(slots=True, eq=False, repr=False)
class LoggedCall:
    """One call to a model, as the log records it."""

    line: int  # where its usage is first recorded
    model: str | None
    time: datetime | None
    usage: TokenUsage
    history: History | None  # the lines that its input was made from
    previous: "LoggedCall | None" = None  # the call whose cache entry it could read
    rewrite: str = ""  # how the history was rewritten since that call, if it was
    shared_tokens: int | None = None  # about how much it shares with that call, if not all
    side_chain: int = 0  # from 1; 0 is the main conversation
    window: int | None = None  # the limit on its input, if the log gives one
