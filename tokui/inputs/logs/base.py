"""The interface of a log format."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import ClassVar

from tokui.inputs.logs.calls import LinePlace, LoggedCall
from tokui.inputs.logs.fields import JsonObject


class LogFormat(ABC):
    """Collects the calls of one log, from its lines in order."""

    name: ClassVar[str]  # in JSON output
    title: ClassVar[str]  # in sentences
    is_agent: ClassVar[bool] = True  # its lines are events, and not whole requests

    def __init__(self) -> None:
        self.calls: list[LoggedCall] = []
        self.unknown: Counter[str] = Counter()  # the lines that were not understood, by kind

    @staticmethod
    @abstractmethod
    def matches(line: JsonObject) -> bool:
        """Whether this line shows that the log has this format."""

    @abstractmethod
    def add(self, line: JsonObject, place: LinePlace) -> None:
        """Read the next line. Raises `InputError` if a figure in it is wrong."""

    @staticmethod
    @abstractmethod
    def as_request(line: JsonObject) -> JsonObject:
        """What a line of a call's history adds to its input, in the shape of a request."""

    def add_unknown(self, *kinds: object) -> None:
        """Count a line that was not understood, under its type and subtype."""
        names = (kind[:40] if isinstance(kind, str) else "(no type)" for kind in kinds)
        self.unknown["/".join(names)] += 1
