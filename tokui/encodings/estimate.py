"""A count that needs no vocabulary, and has no ids."""

from collections.abc import Iterable

import regex

from tokui.encodings.base import Encoding, Info
from tokui.encodings.cuts import BYTE_LEVEL, CutRule
from tokui.encodings.tokens import Tally, Tokens
from tokui.text.utf8 import byte_offsets

_UNIT = regex.compile(r"\p{L}{1,4}|\d{1,4}|\S")
_RULE = "estimate: 1 per 4 letters or digits of a run, 1 per other non-space character"


class Estimate(Encoding):
    exact = False

    def __init__(self, name: str = "heuristic") -> None:
        super().__init__(name, Info(_RULE, "built in"), CutRule(BYTE_LEVEL))

    def count_part(self, text: str, before: str = "") -> int:
        return len(_UNIT.findall(text))

    def tally_part(self, text: str, before: str = "") -> Tally:
        return Tally(self.count_part(text))

    def encode_part(self, text: str, before: str = "") -> list[int]:
        return []

    def tokenize_part(self, text: str, before: str = "") -> Tokens:
        """The spans of the units, for finding where a budget runs out. The ids mean nothing."""
        at = byte_offsets(text)
        spans = [match.span() for match in _UNIT.finditer(text)]
        return Tokens([0] * len(spans), [at[s] for s, _ in spans], [at[e] for _, e in spans])

    def piece(self, id: int) -> None:
        return None

    def ids(self) -> Iterable[int]:
        return ()
