"""Encodings that give a count but no ids, and the rough estimate that needs no vocabulary."""

from collections.abc import Iterable

import regex

from tokui.count import estimate
from tokui.encodings.base import Encoding, Info
from tokui.encodings.cuts import BYTE_LEVEL, CutRule
from tokui.encodings.tokens import Tally, Tokens
from tokui.text.utf8 import byte_offsets

_RULE = "estimate: one token for every 4 letters or digits, and one for each other character"
_PLAIN_RULE = f"{_RULE}; spaces and line ends are free"
_FINER_RULE = f"{_RULE}, line end, run of spaces, and Chinese, Japanese or Korean character"
_UNIT = r"\p{L}{1,4}|\d{1,4}|\S"
_FINER_UNIT = r"[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]{1,4}|\d{1,4}|\s{2,16}|[^ ]| \Z"


class CountOnlyEncoding(Encoding):
    """An encoding that has counts, but no ids and no vocabulary.

    Its `tokenize_part` gives one span for each token that it counts. The spans serve to find where
    a budget runs out. They are not a model's token boundaries, and their ids mean nothing.
    """

    has_ids = False

    def tally_part(self, text: str, before: str = "") -> Tally:
        return Tally(self.count_part(text, before))

    def tally_tokens(self, text: str, tokens: Tokens) -> Tally:
        return Tally(len(tokens))

    def encode_part(self, text: str, before: str = "") -> list[int]:
        return []

    def piece(self, id: int) -> None:
        return None

    def ids(self) -> Iterable[int]:
        return ()


class Estimate(CountOnlyEncoding):
    """A rough count by a simple rule.

    The `finer` rule also counts white space and each CJK character, as real vocabularies do.
    """

    def __init__(self, name: str = "heuristic", *, finer: bool = False) -> None:
        info = Info(_FINER_RULE if finer else _PLAIN_RULE, "built in")
        super().__init__(name, info, CutRule(BYTE_LEVEL))
        self.trust = estimate(f"{name} follows a simple rule, and is not a tokenizer")
        self._unit = regex.compile(_FINER_UNIT if finer else _UNIT)

    def count_part(self, text: str, before: str = "") -> int:
        return len(self._unit.findall(text))

    def tokenize_part(self, text: str, before: str = "") -> Tokens:
        at = byte_offsets(text)
        spans = [match.span() for match in self._unit.finditer(text)]
        return Tokens([0] * len(spans), [at[s] for s, _ in spans], [at[e] for _, e in spans])
