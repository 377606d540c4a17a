"""Any tokenizer that a tokenizer.json can describe, through the `tokenizers` library."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any, Self

from tokenizers import Tokenizer

from tokui.encodings.adapters.library_encoding import LONG_PART, LibraryEncoding
from tokui.encodings.adapters.tokenizers_models import subword_model
from tokui.encodings.adapters.tokenizers_pipeline import Shape
from tokui.encodings.adapters.tokenizers_words import pipeline_words, same_pipeline
from tokui.encodings.alignment import Spans, align, end_to_end
from tokui.encodings.base import Info, digest
from tokui.encodings.byte_alphabet import BYTE_OF, unspell
from tokui.encodings.subword_models import SubwordModel, listed_in
from tokui.encodings.tokens import TokenKind, Tokens
from tokui.encodings.words import Word, cut_at_spaces
from tokui.errors import InputError
from tokui.text.utf8 import byte_offsets, utf8, well_formed

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
Offsets = Sequence[tuple[int, int]]  # the library's spans, in characters


class TokenizersEncoding(LibraryEncoding):
    """An encoding made from a tokenizer.json's bytes, or from a `Tokenizer` that it may change."""

    longest_slice = 4 << 20  # the library takes up to 170 times the size of a text

    def __init__(self, name: str, definition: "bytes | Tokenizer", source: str) -> None:
        tokenizer = parse(definition, source) if isinstance(definition, bytes) else definition
        shape = Shape.of(tokenizer)
        self.tokenizer, self.shape = tokenizer, shape
        sizes = tokenizer.get_vocab_size(False), tokenizer.get_vocab_size(True)
        info = Info(shape.algorithm, source, *sizes, shape.normaliser, shape.byte_fallback)
        super().__init__(name, info, shape.cut_rule(lambda: tokenizer.get_vocab(False)))

        if padding := tokenizer.padding:
            self.info = replace(info, pad_token=padding["pad_token"])
        # A file can have these turned on, and would then count the same for every text.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        if shape.model.get("dropout"):
            tokenizer.model.dropout = None
        self._frame = _frame_of(tokenizer)
        tokenizer.post_processor = None  # RoBERTa's would trim spaces from spans
        tokenizer.encode_special_tokens = True  # means "as plain text"
        # That switch is state, so threads can only share it safely through a second tokenizer.
        self._reading_specials = cache(lambda: same_pipeline(tokenizer, tokenizer.model))
        self._definition = cache(lambda: tokenizer.to_str().encode())

        added = tokenizer.get_added_tokens_decoder()
        self._added = {id: token.content for id, token in added.items()}
        self.special_tokens = {t.content: id for id, t in added.items() if t.special}
        kinds = {id: TokenKind.SPECIAL if t.special else TokenKind.ADDED for id, t in added.items()}
        unknown = shape.model.get("unk_id")
        if spelling := shape.model.get("unk_token"):
            unknown = tokenizer.token_to_id(spelling)
        self._kinds = kinds if unknown is None else kinds | {unknown: TokenKind.UNKNOWN}
        self.continuation = (shape.model.get("continuing_subword_prefix") or "").encode()
        self._byte_level, self._space_mark = shape.byte_level, shape.space_mark
        self.has_pre_tokenizer = shape.splits_words
        self._needs_context = shape.needs_context
        self.can_cut_long_words = shape.can_cut_long_words and self.cuts.pattern is not None
        self._missing = bytes(b for c, b in BYTE_OF.items() if tokenizer.token_to_id(c) is None)
        self.may_drop_text = bool(self._missing or shape.normalizers or not shape.byte_level)
        self._known_piece = cache(self.known_piece)
        has_table = any(step["type"] == "Precompiled" for step in shape.normalizers)
        controls = map(chr, range(0xA0) if has_table else ())
        self._removed = {c for c in controls if self.normalise(f"a{c}a") == self.normalise("aa")}

    def configured(self, *, special: bool | None = None, bos_eos: bool | None = None) -> Self:
        if special:
            self._reading_specials()  # built now, so that no keystroke waits for it
        return super().configured(special=special, bos_eos=bos_eos)

    def normalise(self, text: str) -> str:
        normalizer = self.tokenizer.normalizer
        return text if normalizer is None else str(normalizer.normalize_str(text))

    def arguments(self) -> tuple[str, bytes, str]:
        return self.name, self._definition(), self.info.source

    def encode_slice(self, text: str, before: str) -> list[int]:
        encoded, skipped = self._run(text, before)
        ids: list[int] = encoded.ids[skipped:]
        return ids

    def count_many(self, texts: Sequence[str]) -> list[int]:
        if max(map(len, texts), default=0) > LONG_PART:
            return super().count_many(texts)
        frame_size = self.frame_size
        return [len(encoded) + frame_size for encoded in self._run_many(texts)]

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        if max(map(len, texts), default=0) > LONG_PART:
            return super().encode_many(texts)
        opening, closing = self.frame
        return [[*opening, *encoded.ids, *closing] for encoded in self._run_many(texts)]

    def tokenize_many(self, texts: Sequence[str]) -> list[Tokens]:
        if not self._byte_level or self.frame_size or max(map(len, texts), default=0) > LONG_PART:
            return super().tokenize_many(texts)
        return [
            self._spelled_out(text, encoded.ids) or self.tokenize(text)
            for text, encoded in zip(texts, self._run_many(texts), strict=True)
        ]

    def tokenize_slice(self, text: str, before: str) -> Tokens:
        encoded, skipped = self._run(text, before)
        ids = encoded.ids[skipped:]
        if self._byte_level and (tokens := self._spelled_out(text, ids)):
            return tokens
        pieces = list(map(self._known_piece, ids))
        offsets = self._offsets(encoded, skipped, before)
        if any(character in text for character in self._removed):
            offsets = self._offsets_around_removed(text, before, ids) or offsets
        spans = self._aligned_spans(text, ids, offsets) if self._byte_level else None
        starts, ends = spans or self._library_spans(text, pieces, offsets)
        return Tokens(
            array("I", ids), array("I", accumulate(starts, max)), array("I", accumulate(ends, max))
        )

    def piece(self, id: int) -> bytes | None:
        if id in self._added:
            return str(self._added[id]).encode()
        spelling = self.spelling(id)
        if spelling is None:
            return None
        if self.shape.byte_fallback and (match := _BYTE_TOKEN.fullmatch(spelling)):
            return bytes.fromhex(match[1])
        return self.read_spelling(spelling)

    def spelling(self, id: int) -> str | None:
        return self.tokenizer.id_to_token(id) if 0 <= id < 2**32 else None

    def read_spelling(self, spelling: str) -> bytes:
        if self._byte_level:
            return unspell(spelling)
        return (spelling.replace(self._space_mark, " ") if self._space_mark else spelling).encode()

    def pipeline(self) -> dict[str, str]:
        steps = super().pipeline() | self.shape.description()
        if self.shape.model["type"] == "BPE":
            steps["merges"] = digest(listed_in(self.tokenizer.model, "merges"))
        elif self.shape.model["type"] == "Unigram":
            steps["scores"] = digest(listed_in(self.tokenizer.model, "vocab"))
        return steps

    def subword_model(self) -> SubwordModel | None:
        return subword_model(self.tokenizer, self.shape)

    def words_of_slice(self, text: str, before: str) -> list[Word]:
        before = before if self._needs_context else ""
        words = pipeline_words(self.tokenizer, text, before, special=self.special)
        if self.has_pre_tokenizer:
            return words
        return [part for word in words for part in cut_at_spaces(word, self.cuts, self._space_mark)]

    def normalised_word(self, word: Word, text: str) -> str:
        if not self.shape.pre_tokenizers:
            return word.spelling  # normalised by itself, it would get the space that starts a text
        return super().normalised_word(word, text)

    def word_ids(self, spelling: str) -> list[int]:
        return [token.id for token in self.tokenizer.model.tokenize(spelling)]

    def ids(self) -> Iterable[int]:
        return sorted(set(self.tokenizer.get_vocab(True).values()))

    def decode_bytes(self, ids: Sequence[int]) -> bytes:
        spelled = super().decode_bytes(ids)  # refuses the ids that the library would skip silently
        if self._byte_level:
            return spelled
        return str(self.tokenizer.decode(list(ids), skip_special_tokens=False)).encode()

    def _run(self, text: str, before: str) -> tuple[Any, int]:
        """The library's result, and how many of its tokens belong to `before`."""
        tokenizer = self._reading_specials() if self.special else self.tokenizer
        before = before if self._needs_context else ""
        try:
            # encode_batch releases the GIL, where encode holds it.
            (encoded,) = tokenizer.encode_batch([before + text], add_special_tokens=False)
            return encoded, len(tokenizer.encode(before, add_special_tokens=False)) if before else 0
        except Exception as error:
            raise InputError(f"{self.name} cannot encode this text: {error}") from error

    def _run_many(self, texts: Sequence[str]) -> Any:
        """The library's results for whole texts, without offsets."""
        tokenizer = self._reading_specials() if self.special else self.tokenizer
        try:
            return tokenizer.encode_batch_fast([*map(well_formed, texts)], add_special_tokens=False)
        except Exception as error:
            raise InputError(f"{self.name} cannot encode this text: {error}") from error

    def _offsets(self, encoded: Any, skipped: int, before: str) -> Offsets:
        offsets: Offsets = encoded.offsets[skipped:]
        if before and self._needs_context:
            return [(max(start - 1, 0), max(end - 1, 0)) for start, end in offsets]
        return offsets

    def _offsets_around_removed(self, text: str, before: str, ids: list[int]) -> Offsets | None:
        """The offsets in a text with control characters that SentencePiece's table removes.

        When one of them starts the text or follows an added token, the library's later offsets
        are all too early. So it is given the text without them.
        """
        kept = [at for at, character in enumerate(text) if character not in self._removed]
        encoded, skipped = self._run("".join(map(text.__getitem__, kept)), before)
        if encoded.ids[skipped:] != ids:
            return None
        starts, ends = [*kept, len(text)], [0, *(at + 1 for at in kept)]
        offsets = self._offsets(encoded, skipped, before)
        return [(starts[first], max(ends[last], starts[first])) for first, last in offsets]

    def _spelled_out(self, text: str, ids: list[int]) -> Tokens | None:
        """Byte-level tokens with their spans, if their bytes are exactly the text's."""
        pieces = list(map(self._known_piece, ids))
        if b"".join(pieces) != utf8(text):
            return None
        return Tokens(array("I", ids), *end_to_end(pieces))

    def _aligned_spans(self, text: str, ids: list[int], offsets: Offsets) -> Spans | None:
        """Byte-level spans, stretch by stretch between added tokens, whose offsets are right."""
        at = byte_offsets(text)
        starts: list[int] = []
        ends: list[int] = []
        first = position = 0
        for stop in [*(i for i, id in enumerate(ids) if id in self._added), len(ids)]:
            start, end = offsets[stop] if stop < len(ids) else (len(text), len(text))
            pieces = list(map(self._known_piece, ids[first:stop]))
            spans = align(text[position:start], pieces, self.normalise, self._missing)
            if spans is None:
                return None
            starts += [*map(at[position].__add__, spans[0]), at[start]]
            ends += [*map(at[position].__add__, spans[1]), at[end]]
            first, position = stop + 1, end
        return starts[:-1], ends[:-1]

    def _library_spans(self, text: str, pieces: list[bytes], offsets: Offsets) -> Spans:
        """The library's spans in bytes, mended where word-start and byte tokens overlap."""
        data = text.encode()
        at = range(len(data) + 1) if text.isascii() else byte_offsets(text)
        starts: list[int] = []
        ends: list[int] = []
        covered = 0
        for index, (piece, (first, last)) in enumerate(zip(pieces, offsets, strict=True)):
            start, end = at[first], at[last]
            if piece == b" " and index + 1 < len(offsets) and offsets[index + 1][0] == first:
                end = start  # the tokenizer added this space
            if piece[:1] == b" " and not text[first : first + 1].isspace():
                if start > covered and data[start - 1] == 0x20:
                    start -= 1
            elif len(piece) == 1 and piece[0] >= 0x80:
                own = max(start, covered)
                if own < end and data[own] == piece[0]:
                    start, end = own, own + 1
            starts.append(start)
            ends.append(end)
            covered = end
        return starts, ends


def parse(definition: bytes, source: str) -> Any:
    """The library's `Tokenizer` for the bytes of a tokenizer.json."""
    try:
        return Tokenizer.from_str(definition.decode("utf-8-sig"))
    except Exception as error:  # the library raises nothing narrower
        raise InputError(f"{source}: not a usable tokenizer.json: {error}") from error


def _frame_of(tokenizer: Any) -> tuple[Sequence[int], Sequence[int]]:
    """What the post-processor puts before and after a text."""
    for sample in ("a", *map(tokenizer.id_to_token, range(min(tokenizer.get_vocab_size(), 300)))):
        try:
            encoded = tokenizer.encode(sample or "")
        except Exception:  # a tiny vocabulary with no unknown token may lack the sample
            continue
        own = [i for i, sequence in enumerate(encoded.sequence_ids) if sequence is not None]
        if own:
            return encoded.ids[: own[0]], encoded.ids[own[-1] + 1 :]
    return (), ()
