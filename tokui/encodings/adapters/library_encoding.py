"""What the adapters share: a limit on the memory that a library takes, and pickling."""

import copy
from abc import abstractmethod
from collections.abc import Iterator
from functools import reduce
from itertools import chain, pairwise
from typing import Any

from tokui.encodings.adapters.long_words import LongWordCutter
from tokui.encodings.base import Encoding, Info
from tokui.encodings.cuts import CutRule
from tokui.encodings.tokens import Tally, TokenKind, Tokens, joined
from tokui.encodings.words import Word
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled
from tokui.text.utf8 import size, well_formed

LONG_PART = 1 << 17  # characters; a longer part had no safe cut
_SLICE = 1 << 15
# What `changed` can give an encoding, and so must travel with it.
_PICKLED = (
    *("name", "info", "special", "bos_eos", "model", "fallback", "trust", "revision"),
    *("template", "_frame"),
)
_REBUILT_KEPT = 2
_rebuilt: dict[tuple[object, ...], Encoding] = {}


class LibraryEncoding(Encoding):
    """An encoding that a tokenizer library runs.

    A library takes many times a text's size in memory. So a long part goes to it in slices where
    that is safe, and a slice of over `longest_slice` bytes is refused before any work starts.
    """

    can_cut_long_words = False  # true for byte-level BPE with a known pattern

    def __init__(self, name: str, info: Info, cuts: CutRule) -> None:
        super().__init__(name, info, cuts)
        self._cutters: list[LongWordCutter] = []  # built on first use, and shared with copies

    @abstractmethod
    def encode_slice(self, text: str, before: str) -> list[int]:
        """`encode_part`, for well-formed text of a size that the library can take."""

    @abstractmethod
    def tokenize_slice(self, text: str, before: str) -> Tokens: ...

    @abstractmethod
    def words_of_slice(self, text: str, before: str) -> list[Word]: ...

    @abstractmethod
    def arguments(self) -> tuple[Any, ...]:
        """Plain data from which the class builds this vocabulary again, on any machine."""

    def tally_slice(self, text: str, before: str) -> Tally:
        return self.tally_tokens(text, self.tokenize_slice(text, before))

    def encode_part(self, text: str, before: str = "") -> list[int]:
        if len(text) <= LONG_PART:
            return self.encode_slice(well_formed(text), well_formed(before))
        return [id for slice in self._slices(text, before) for id in self.encode_slice(*slice)]

    def count_part(self, text: str, before: str = "") -> int:
        if len(text) <= LONG_PART or self._remembered is not None:
            return super().count_part(text, before)
        return sum(len(self.encode_slice(*slice)) for slice in self._slices(text, before))

    def tokenize_part(self, text: str, before: str = "") -> Tokens:
        if len(text) <= LONG_PART:
            return self.tokenize_slice(well_formed(text), well_formed(before))
        slices = self._slices(text, before)
        return joined((self.tokenize_slice(*slice), size(slice[0])) for slice in slices)

    def tally_part(self, text: str, before: str = "") -> Tally:
        if len(text) <= LONG_PART:
            return self.tally_slice(well_formed(text), well_formed(before))
        return reduce(Tally.plus, (self.tally_slice(*s) for s in self._slices(text, before)))

    def words(self, text: str, before: str = "") -> list[Word]:
        self._require_short(text)
        return self.words_of_slice(well_formed(text), well_formed(before))

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: getattr(self, name) for name in _PICKLED}
        return _rebuild, (type(self), *self.arguments()), state

    def _slices(self, text: str, before: str) -> Iterator[tuple[str, str]]:
        text = well_formed(text)
        may_cut = self.can_cut_long_words and not text.isascii()
        edges = [*chain([0], self._cutter().find(text, _SLICE) if may_cut else (), [len(text)])]
        for start, end in pairwise(edges):
            self._require_short(text[start:end])
        for start, end in pairwise(edges):
            stop_if_cancelled()
            yield text[start:end], text[start - 1] if start else well_formed(before)

    def _cutter(self) -> LongWordCutter:
        if not self._cutters:
            added = (id for id, kind in self._kinds.items() if kind is not TokenKind.TEXT)
            contents = (self.known_piece(id).decode(errors="replace") for id in added)
            self._cutters.append(LongWordCutter(map(self.known_piece, self.ids()), contents))
        return self._cutters[0]

    def _require_short(self, text: str) -> None:
        if len(text) > self.longest_slice or size(text) > self.longest_slice:
            raise InputError(
                f"this text has over {self.longest_slice >> 20} MiB in a row with no place where "
                f"{self.name} can safely cut it, and encoding that would take too much memory",
                cure="split the text into smaller files",
            )


def _rebuild(kind: type[Encoding], *arguments: Any) -> Encoding:
    """Unpickle an encoding. A pool of processes sends it with each task, so it is built once."""
    key = (kind, *(value if isinstance(value, bytes) else repr(value) for value in arguments))
    encoding = _rebuilt.get(key) or kind(*arguments)
    _rebuilt[key] = encoding
    for old in list(_rebuilt)[:-_REBUILT_KEPT]:
        _rebuilt.pop(old, None)
    return copy.copy(encoding)
