"""Rules, and what they find."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Rule(StrEnum):
    INDENTED_JSON = "indented-json"
    TRAILING_WHITESPACE = "trailing-whitespace"
    BLANK_LINES = "blank-lines"
    CRLF = "crlf"
    INVISIBLE = "invisible-character"
    DECOMPOSED = "decomposed-accent"
    THOUSANDS = "thousands-separator"
    JSON_IN_STRING = "json-in-string"
    ESCAPES = "unicode-escapes"
    HASH = "hash"
    BASE64 = "base64"
    SPLIT = "split-character"
    SPECIAL = "special-token"


# 1,234 is a fraction in Germany and two numbers in CSV; a string's content is its JSON's data;
# escapes may be there for a reader that takes only ASCII.
OPT_IN = frozenset({Rule.THOUSANDS, Rule.JSON_IN_STRING, Rule.ESCAPES})


class Suspect(NamedTuple):
    """What a rule sees, before any encoding has been asked about it."""

    start: int
    end: int
    rule: Rule
    replacement: str | None
    message: str


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule
    line: int  # both count from 1, and columns count characters
    column: int
    start: int  # characters
    end: int
    replacement: str | None  # None: there is no safe fix
    message: str  # may quote the text, so it is not safe to print as it is
    saves: int  # by this fix alone; 0 where there is none
    costs: int  # where there is no fix, what deleting the span would save; otherwise 0
    exact: bool  # False with an estimate, or if no safe cut was near enough to measure between

    @property
    def fixable(self) -> bool:
        return self.replacement is not None

    @property
    def safe(self) -> bool:
        """Whether "fix all" takes it without being asked."""
        return self.fixable and self.rule not in OPT_IN


@dataclass(frozen=True, slots=True)
class RuleTotal:
    rule: Rule
    findings: int
    fixable: int
    saves: int  # by its fixes together, which neighbours can make differ from their sum
    costs: int  # the sum over its findings that have no fix
    exact: bool
