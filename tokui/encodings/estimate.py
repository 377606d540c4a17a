"""A count that needs no vocabulary, and has no ids."""

from collections.abc import Iterable

import regex

from tokui.encodings.base import Encoding, Info
from tokui.encodings.cuts import BYTE_LEVEL, CutRule
from tokui.encodings.tokens import Tally, Tokens
from tokui.text.utf8 import byte_offsets

_RULE = "estimate: 1 per 4 letters or digits of a run, 1 per other non-space character"
_DENSE = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"


class Estimate(Encoding):
    """With `dense`, each Chinese, Japanese or Korean character costs 1, as in most vocabularies."""

    exact = False

    def __init__(self, name: str = "heuristic", *, dense: bool = False) -> None:
        rule = _RULE + ", and per Chinese, Japanese or Korean one" * dense
        super().__init__(name, Info(rule, "built in"), CutRule(BYTE_LEVEL))
        letter = rf"[^\P{{L}}{_DENSE}]" if dense else r"\p{L}"
        self._unit = regex.compile(letter + r"{1,4}|\d{1,4}|\S")

    def count_part(self, text: str, before: str = "") -> int:
        return len(self._unit.findall(text))

    def tally_part(self, text: str, before: str = "") -> Tally:
        return Tally(self.count_part(text))

    def encode_part(self, text: str, before: str = "") -> list[int]:
        return []

    def tokenize_part(self, text: str, before: str = "") -> Tokens:
        """The spans of the units, for finding where a budget runs out. The ids mean nothing."""
        at = byte_offsets(text)
        spans = [match.span() for match in self._unit.finditer(text)]
        return Tokens([0] * len(spans), [at[s] for s, _ in spans], [at[e] for _, e in spans])

    def piece(self, id: int) -> None:
        return None

    def ids(self) -> Iterable[int]:
        return ()
