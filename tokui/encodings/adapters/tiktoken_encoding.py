"""Byte-level BPE from a list of ranks, through the tiktoken library."""

import re
import sys
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, starmap
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, Self

from tokui.encodings import patterns
from tokui.encodings.adapters.library_encoding import LONG_PART, LibraryEncoding
from tokui.encodings.adapters.rank_library import EMPTY_MATCH, SHORT, RankLibrary, packed_ids
from tokui.encodings.alignment import Spans, align, end_to_end
from tokui.encodings.base import LONGEST_PART, Info
from tokui.encodings.byte_alphabet import spell
from tokui.encodings.store.rank_specs import RankSpec
from tokui.encodings.subword_models import Bpe
from tokui.encodings.tokens import Tally, TokenKind, Tokens
from tokui.encodings.words import Word
from tokui.errors import InputError
from tokui.text.utf8 import characters_before, well_formed
from tokui.threads import map_in_threads

# With 0xff, which UTF-8 never holds, between tokens: the first boundary inside each character.
_SPLIT = re.compile(rb"[\xc0-\xf7][\x80-\xbf]*\xff[\x80-\xbf]")
_ID_BYTES = 4
_WORTH_SENDING = 1000  # characters; a call to another process takes 0.25 ms
_WORTH_THREADS = 4 << 20  # characters


class RankEncoding(LibraryEncoding):
    """An encoding made from a rank file's bytes, and the pattern and special tokens of `spec`."""

    has_pre_tokenizer = True
    longest_slice = 16 << 20  # tiktoken takes about 44 times the size of one long word
    _elsewhere: Callable[..., Any] | None = None  # encodes in place of the whole vocabulary

    def __init__(
        self, name: str, spec: RankSpec, data: bytes, source: str, index_folder: Path | None = None
    ) -> None:
        self.spec, self._data = spec, data
        # A known pattern covers the whole text, and never matches empty text.
        self._is_known = self.can_cut_long_words = (spec.pattern,) in patterns.SAFE_CUTS
        self._library = RankLibrary(
            spec, data, source, may_match_nothing=not self._is_known, index_folder=index_folder
        )
        self._special_strings = set(spec.special_tokens)
        count = self._library.size
        size = count + len(set(spec.special_tokens.values()))
        info = Info("byte-level BPE", source, count, size, "NFC" if spec.nfc else "none")
        cuts = patterns.cut_rule((spec.pattern,))
        super().__init__(name, info, cuts.sparing(spec.special_tokens))
        self.special_tokens = spec.special_tokens
        self._kinds = dict.fromkeys(spec.special_tokens.values(), TokenKind.SPECIAL)
        self._frame = spec.frame
        self._bytes_of = lru_cache(maxsize=1 << 14)(self.known_piece)

    @property
    def ranks(self) -> dict[bytes, int]:
        return self._library.ranks

    def helped_by(self, run: Callable[..., Any] | None) -> Self:
        other = self.changed()
        other._elsewhere = run
        return other

    def prepare_for_threads(self) -> None:
        # Each regex in tiktoken has a place for its first thread, and writes to it on every match.
        # That slows the other threads by half. So a thread that will only wait takes that place.
        if not self._elsewhere:
            self._library.whole().encode("It's  1.\n a 1  ", disallowed_special=())

    def normalise(self, text: str) -> str:
        return unicodedata.normalize("NFC", text) if self.spec.nfc else text

    def encode_slice(self, text: str, before: str) -> list[int]:
        allowed = self._special_strings if self.special else set()
        ids = array("I", self._packed_ids(self.normalise(text), allowed)).tolist()
        if not self._is_known and EMPTY_MATCH in ids:
            raise InputError(
                f"the pattern of {self.name}, {self.spec.pattern}, can match empty text",
                cure="make each choice in it take at least one character, as with + in place of *",
            )
        return ids

    def count(self, text: str) -> int:
        is_short = len(text) <= SHORT  # a request has thousands of short texts
        return self.frame_size + self.count_part(text) if is_short else super().count(text)

    def count_part(self, text: str, before: str = "") -> int:
        if len(text) > LONG_PART or not self._is_known or self._remembered is not None:
            return super().count_part(text, before)
        return self._count_short(text)

    def count_stream(self, pieces: Iterable[str], longest: int = LONGEST_PART) -> int:
        """Count a long text on every core: tiktoken lets other threads run while it encodes."""
        parts = self.cuts.parts(pieces, self._part_length, longest=longest)
        first: list[tuple[str, str]] = []
        length = 0
        while length < _WORTH_THREADS and (part := next(parts, None)):
            first.append(part)
            length += len(part[0])
        parts = chain(first, parts)
        if length < _WORTH_THREADS or not self._is_known or self._remembered is not None:
            return self.frame_size + sum(starmap(self.count_part, parts))
        long_counts = []

        def short_texts() -> Iterator[str]:
            for text, before in parts:
                if len(text) > LONG_PART:  # it takes much memory, so only one runs at a time
                    long_counts.append(self.count_part(text, before))
                else:
                    yield text

        total = sum(map_in_threads(self._count_short, short_texts(), self.prepare_for_threads))
        return self.frame_size + total + sum(long_counts)

    def count_many(self, texts: Sequence[str]) -> list[int]:
        """Encodes the texts in one call, with a special token between them.

        tiktoken splits at special tokens before it does anything else, so no id changes.
        """
        mark, mark_id = next(iter(self.special_tokens.items()), ("", 0))
        can_overlap = not mark or mark[0] in mark[1:]
        if can_overlap or not self._is_known or max(map(len, texts), default=0) > LONG_PART:
            return super().count_many(texts)
        joined = self.normalise(mark.join([*map(well_formed, texts), ""]))
        packed = self._packed_ids(joined, self._special_strings if self.special else {mark})
        *each, _ = packed.split(mark_id.to_bytes(_ID_BYTES, sys.byteorder))
        if len(each) != len(texts):  # a text holds the mark, or two ids side by side look like it
            return super().count_many(texts)
        return [len(ids) // _ID_BYTES + self.frame_size for ids in each]

    def tokenize_slice(self, text: str, before: str) -> Tokens:
        ids = self.encode_slice(text, before)
        pieces = self._pieces(ids)
        if self._is_known and self.normalise(text) == text:
            return Tokens(array("I", ids), *end_to_end(pieces))
        return Tokens(array("I", ids), *self._spans_of_changed(text, pieces))

    def tally_slice(self, text: str, before: str) -> Tally:
        if not self._is_known or self.normalise(text) != text:
            return super().tally_slice(text, before)
        ids = self.encode_slice(text, before)
        split = 0 if text.isascii() else len(_SPLIT.findall(b"\xff".join(self._pieces(ids))))
        return Tally(len(ids), split, special_strings=len(self.find_special_strings(text)))

    def piece(self, id: int) -> bytes | None:
        return self._library.piece(id)

    def ids(self) -> Iterable[int]:
        return self._ids

    def spelling(self, id: int) -> str | None:
        piece = self.piece(id)
        if piece is None:
            return None
        return piece.decode() if id in self._kinds else spell(piece)

    def pipeline(self) -> dict[str, str]:
        return super().pipeline() | {"pre-tokenizer": self.spec.pattern}

    def subword_model(self) -> Bpe:
        return _RankBpe(self)

    def arguments(self) -> tuple[str, RankSpec, bytes, str]:
        return self.name, self.spec, self._data, self.info.source

    def words_of_slice(self, text: str, before: str) -> list[Word]:
        import regex

        try:
            pattern = regex.compile(self.spec.pattern)
        except regex.error as error:
            raise InputError(f"the pattern of {self.name} cannot be traced: {error}") from error
        normal = self.normalise(text)
        words: list[Word] = []
        start = 0
        for special in [*(self.find_special_strings(normal) if self.special else ()), None]:
            for match in pattern.finditer(normal[start : special.start() if special else None]):
                words.append(Word(start + match.start(), start + match.end(), match[0]))
            if special:
                id = self.special_tokens[special[0]]
                words.append(Word(special.start(), special.end(), special[0], id))
                start = special.end()
        pieces = [word.spelling.encode() for word in words]
        if normal == text or not (spans := align(text, pieces, self.normalise)):
            return words
        at = characters_before(text.encode())
        return [replace(w, start=at[s], end=at[e]) for w, s, e in zip(words, *spans, strict=True)]

    @cached_property
    def _ids(self) -> "array[int]":
        return array("I", sorted({*self.ranks.values(), *self.special_tokens.values()}))

    def _count_short(self, text: str) -> int:
        allowed = self._special_strings if self.special else set()
        return len(self._packed_ids(self.normalise(well_formed(text)), allowed)) // _ID_BYTES

    def _goes_by_words(self, text: str) -> bool:
        """Whether a text should wait neither for the whole vocabulary nor for another process."""
        if self.is_for_edits or (self._elsewhere and current_thread() is main_thread()):
            return len(text) <= SHORT
        return bool(self._elsewhere) and len(text) < _WORTH_SENDING

    def _packed_ids(self, text: str, allowed_special: set[str]) -> bytes:
        if whole := self._library.built:
            library = whole
        elif self._goes_by_words(text):
            is_plain = not any(token in text for token in allowed_special)
            if is_plain and (ids := self._library.encode_words(text)) is not None:
                return array("I", ids).tobytes()
            library = self._library.for_short_text(text)
        elif self._elsewhere:
            return bytes(self._elsewhere(RankEncoding._packed_ids, text, allowed_special))
        else:
            library = self._library.for_text(text)
        try:
            return packed_ids(library, text, allowed_special)
        except ValueError as error:
            raise InputError(
                f"tiktoken cannot encode this text with {self.name}: "
                "it has too long a run of one kind of character, such as spaces"
            ) from error

    def _pieces(self, ids: list[int]) -> list[bytes]:
        return list(map(self._bytes_of, ids))

    def _spans_of_changed(self, text: str, pieces: list[bytes]) -> Spans:
        starts, ends = array("I"), array("I")
        if self.spec.nfc and (spans := align(text, pieces, self.normalise)):
            return spans
        data = text.encode()
        for piece in pieces:  # a user's pattern may skip over text
            covered = ends[-1] if ends else 0
            found = data.find(piece, covered)
            starts.append(covered if found < 0 else found)
            ends.append(covered if found < 0 else found + len(piece))
        return starts, ends


class _RankBpe(Bpe):
    """The BPE of a rank file, in which two pieces merge if together they are an entry."""

    def __init__(self, encoding: RankEncoding) -> None:
        self._ranks, self._piece = encoding.ranks, encoding.known_piece

    def spell(self, spelling: str) -> tuple[list[int], str]:
        return [self._ranks[bytes([byte])] for byte in spelling.encode()], ""

    def join(self, left: int, right: int) -> tuple[int, int] | None:
        rank = self._ranks.get(self._piece(left) + self._piece(right))
        return None if rank is None else (rank, rank)

    def whole(self, spelling: str) -> int | None:
        return self._ranks.get(spelling.encode())
