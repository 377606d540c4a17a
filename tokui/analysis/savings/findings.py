"""The rules, what they find, and the order in which findings are shown."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeVar

from tokui.count import Trust
from tokui.text.embedded import Embedded


class Rule(StrEnum):
    """A kind of finding. The value is its name in options and in JSON."""

    INDENTED_JSON = "indented-json"
    TRAILING_WHITESPACE = "trailing-whitespace"
    BLANK_LINES = "blank-lines"
    CRLF = "crlf"
    INVISIBLE = "invisible-character"
    DECOMPOSED = "decomposed-accent"
    THOUSANDS = "thousands-separator"
    JSON_IN_STRING = "json-in-string"
    ESCAPES = "unicode-escapes"
    REPEATED = "repeated-passage"
    CSV = "json-as-csv"
    HASH = "hash"
    BASE64 = "base64"
    SPLIT = "split-character"
    SPECIAL = "special-token"


# These fixes can change the meaning, so the user must ask for them. 1,234 is a fraction in
# Germany, a JSON string is data, escapes may be needed by a reader that accepts only ASCII, and a
# prompt may repeat a passage on purpose.
OPT_IN = frozenset({Rule.THOUSANDS, Rule.JSON_IN_STRING, Rule.ESCAPES, Rule.REPEATED})
# These change the format of the text. They have a preview, and `--fix` never applies them.
SUGGESTIONS = frozenset({Rule.CSV})
NO_FIX = frozenset({Rule.HASH, Rule.BASE64, Rule.SPLIT, Rule.SPECIAL})


class Candidate(NamedTuple):
    """A part of the text that a rule found, before its tokens are measured."""

    start: int
    end: int
    rule: Rule
    replacement: str | None
    message: str
    protected: bool = False  # it is in code, a quotation or data, so its fix is opt-in


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    """A part of the text that costs more tokens than it needs to, with its fix if it has one."""

    rule: Rule
    line: int  # the line and the column count from 1
    column: int  # the column, the start and the end count characters
    start: int
    end: int
    replacement: str | None  # None if there is no fix
    message: str  # may quote the text, so it is not safe to print as it is
    saves: int  # by this fix alone; 0 if there is no fix
    costs: int  # if there is no fix, what deleting this part would save; otherwise 0
    trust: Trust  # not exact with an estimate, or if there was no safe cut nearby
    safe: bool  # it has a fix that keeps the meaning, so `--fix` applies it by default
    inside: "tuple[Embedded, Finding] | None" = None  # in a string: that, and the finding there

    @property
    def fixable(self) -> bool:
        return self.replacement is not None


@dataclass(frozen=True, slots=True)
class RuleTotal:
    """The sums over one rule's findings."""

    rule: Rule
    findings: int
    fixable: int
    saves: int  # by its fixes together; this can differ from their sum if some are adjacent
    costs: int  # the sum over its findings that have no fix
    trust: Trust
    safe: int  # how many of its fixes are safe


_Ranked = TypeVar("_Ranked", Finding, RuleTotal)


def ranked(items: Iterable[_Ranked]) -> list[_Ranked]:
    """Findings or totals with the largest saving first, and then those that have no fix."""
    return sorted(items, key=lambda item: (-item.saves, not item.fixable, -item.costs))
