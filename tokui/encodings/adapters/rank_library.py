"""tiktoken's object for a rank file, built only as far as the texts so far need it.

tiktoken looks up only byte strings that occur in its text. So an object that has just those
entries, with their true ranks, gives the same ids. It is built in a few milliseconds, where the
whole vocabulary stops every thread for a fifth of a second.
"""

import os
from array import array
from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

import tiktoken

from tokui.encodings.adapters.rank_index import RankIndex
from tokui.encodings.patterns import grouped
from tokui.encodings.store.rank_specs import CHECKSUMS, RankSpec
from tokui.errors import InputError

# tiktoken panics when a pattern matches empty text, unless the empty text has a rank.
EMPTY_MATCH = 2**32 - 2
SHORT = 1 << 15  # characters of text, up to which the index is faster than the whole vocabulary
_COST_OF_A_BUILD = SHORT // 8


class RankLibrary:
    """Gives a `tiktoken.Encoding` that is exact for a text. Safe to share between threads.

    `index_folder` is only for a file whose checksum has been checked.
    """

    def __init__(
        self,
        spec: RankSpec,
        data: bytes,
        source: str,
        *,
        may_match_nothing: bool,
        index_folder: Path | None,
    ) -> None:
        self._spec, self._data, self._source = spec, data, source
        self._extra = {b"": EMPTY_MATCH} if may_match_nothing else {}
        self.built: tiktoken.Encoding | None = None  # the whole vocabulary, once it is needed
        self._whole_lock = Lock()
        named = reversed(list(spec.special_tokens.items()))  # of two names for an id, the first
        self._special_pieces = {id: text.encode() for text, id in named}
        self.index = self._open_index(index_folder) if index_folder else None
        self._allowance = SHORT  # what may still be spent on small objects
        self.size = self.index.size if self.index else len(self.ranks)
        if not self.index:
            self.whole()

    @cached_property
    def ranks(self) -> dict[bytes, int]:
        return self.index.all_ranks() if self.index else parse_ranks(self._data, self._source)

    def whole(self) -> tiktoken.Encoding:
        with self._whole_lock:
            if self.built is None:
                self.built = self._build(self.ranks)
            return self.built

    def for_text(self, text: str) -> tiktoken.Encoding:
        """A small object for the first few short texts. After those, the whole vocabulary pays."""
        self._allowance -= len(text) + _COST_OF_A_BUILD
        return self.for_short_text(text) if self._allowance >= 0 else self.whole()

    def for_short_text(self, text: str) -> tiktoken.Encoding:
        if not self.index:
            return self.whole()
        return self._build(self.index.single_bytes | self.index.ranks_in(text.encode()))

    def encode_words(self, text: str) -> list[int] | None:
        """Encode a short, plain text with no tiktoken object. None means that one is needed."""
        return self._word_encoder(text)

    @cached_property
    def _word_encoder(self) -> Callable[[str], list[int] | None]:
        from tokui.encodings.adapters.rank_words import word_encoder

        assert self.index
        return word_encoder(self._spec.pattern, self.index)

    def piece(self, id: int) -> bytes | None:
        if id in self._special_pieces:
            return self._special_pieces[id]
        if self.index:
            return self.index.piece(id)
        try:
            return self.whole().decode_single_token_bytes(id) or None
        except (KeyError, OverflowError):
            return None

    def _build(self, ranks: dict[bytes, int]) -> tiktoken.Encoding:
        try:
            return tiktoken.Encoding(
                self._spec.file,
                pat_str=grouped(self._spec.pattern),
                mergeable_ranks=ranks | self._extra if self._extra else ranks,
                special_tokens=dict(self._spec.special_tokens),
            )
        except (ValueError, OverflowError) as error:
            cause = f"{self._spec.file}: tiktoken refuses its pattern or ranks: {error}"
            raise InputError(cause) from error

    def _open_index(self, folder: Path) -> RankIndex | None:
        """Read the index, or build it. Where it cannot be kept, building it would not pay."""
        checksum = CHECKSUMS[self._spec.file]
        path = folder / f"{checksum}.2.index"
        if index := RankIndex.read(path, checksum):
            return index
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            return None
        return RankIndex.build(*_columns(self._data), path, checksum)


def packed_ids(library: tiktoken.Encoding, text: str, allowed_special: set[str]) -> bytes:
    """Encode a text into four bytes for each id. Other threads run during almost all of it."""
    # tiktoken's own `encode_to_numpy` makes this call, which creates no Python object per id.
    if encode := getattr(getattr(library, "_core_bpe", None), "encode_to_tiktoken_buffer", None):
        return bytes(encode(text, allowed_special))
    # Not encode_ordinary: where this raises, that one panics and prints to the terminal.
    ids = library.encode(text, allowed_special=allowed_special, disallowed_special=())
    return array("I", ids).tobytes()


def parse_ranks(data: bytes, source: str) -> dict[bytes, int]:
    """Read and check the ranks: tiktoken panics on a repeated rank or a missing byte."""
    try:
        ranks = dict(zip(*_columns(data), strict=True))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{source}: not a rank file: a line is not base64 and a rank") from error
    if len(set(ranks.values())) < len(ranks):
        raise InputError(f"{source}: a corrupt rank file: two entries have one rank")
    if any(bytes([byte]) not in ranks for byte in range(256)):
        raise InputError(f"{source}: a corrupt rank file: not every byte has a rank")
    return ranks


def _columns(data: bytes) -> tuple[list[bytes], "array[int]"]:
    entries: list[bytes] = []
    ranks = array("q")
    start = 0
    while start < len(data):  # in slices, between which other threads get their turn
        cut = data.find(b"\n", start + (1 << 14)) + 1 or len(data)
        fields, start = data[start:cut].split(), cut
        entries += map(a2b_base64, fields[::2])
        ranks.extend(map(int, fields[1::2]))
    return entries, ranks
