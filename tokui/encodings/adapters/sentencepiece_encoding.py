"""SentencePiece models, through the `sentencepiece` library."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import Any

from sentencepiece import SentencePieceProcessor

from tokui.encodings import cuts
from tokui.encodings.adapters.added_tokens import AddedTokenFinder
from tokui.encodings.adapters.library_encoding import LibraryEncoding
from tokui.encodings.adapters.sentencepiece_file import PieceType, read_settings
from tokui.encodings.adapters.sentencepiece_models import subword_model
from tokui.encodings.base import Info, digest
from tokui.encodings.cuts import CutRule
from tokui.encodings.subword_models import SubwordModel
from tokui.encodings.tokens import AddedToken, TokenKind, Tokens
from tokui.encodings.words import Word
from tokui.errors import InputError
from tokui.text.utf8 import characters_before, size

_MARK = "▁"
# These tables leave a letter before a space as a letter, and the space as a space.
_STANDARD_TABLES = (None, "nfkc", "nmt_nfkc", "nfkc_cf", "nmt_nfkc_cf")
_PlacedToken = tuple[int, int, int, bytes]  # a token's id, start, end and spelling


class SentencePieceEncoding(LibraryEncoding):
    """An encoding made from the bytes of a SentencePiece model, and tokens added to it.

    The library never reads a special token in a text. So this class finds them, and encodes the
    text between two of them as a text of its own, as llama.cpp and mistral-common do.
    """

    longest_slice = 8 << 20  # the library takes about 55 times the size of a text

    def __init__(
        self, name: str, model: bytes, source: str, added: Sequence[AddedToken] = ()
    ) -> None:
        try:
            library: Any = SentencePieceProcessor(model_proto=model)
            spellings: list[str] = library.id_to_piece([*range(library.get_piece_size())])
            self._settings = settings = read_settings(model)
        except (RuntimeError, OSError, ValueError, IndexError) as error:
            raise InputError(f"{source}: not a usable SentencePiece model: {error}") from error
        self._library, self._model, self._spellings = library, model, spellings
        self._given = tuple(added)
        self._added = self._numbered([*self._control_tokens(), *added])
        algorithm = f"SentencePiece {settings.algorithm}"
        info = Info(
            f"{algorithm} with byte fallback" if settings.byte_fallback else algorithm,
            source,
            len(spellings),
            len(spellings) + sum(id >= len(spellings) for id in self._added),
            settings.normaliser or "none",
            settings.byte_fallback,
            pad_token=self.spelling(library.pad_id()),
        )
        super().__init__(name, info, self._cut_rule())

        self.special_tokens = {t.content: id for id, t in self._added.items() if t.special}
        types = settings.piece_types
        kinds = {id: TokenKind.ADDED for id in types if types[id] == PieceType.USER_DEFINED}
        for id, token in self._added.items():
            kinds[id] = TokenKind.SPECIAL if token.special else TokenKind.ADDED
        self._kinds = kinds | {library.unk_id(): TokenKind.UNKNOWN}
        bos, eos = ([id] if id >= 0 else [] for id in (library.bos_id(), library.eos_id()))
        self._frame = bos, eos
        self.may_drop_text = bool(settings.normaliser or not settings.byte_fallback)
        self._finders = {
            special: AddedTokenFinder(t for t in self._added.values() if special or not t.special)
            for special in (False, True)
        }
        self._subword_model = cache(lambda: subword_model(library, spellings, settings))

    def arguments(self) -> tuple[str, bytes, str, tuple[AddedToken, ...]]:
        return self.name, self._model, self.info.source, self._given

    def encode_slice(self, text: str, before: str) -> list[int]:
        ids: list[int] = []
        for stretch, context, id in self._stretches(text, before):
            if id is None:
                skipped = len(self._library.encode(context)) if context else 0
                ids += self._library.encode(context + stretch)[skipped:]
            else:
                ids.append(id)
        return ids

    def tokenize_slice(self, text: str, before: str) -> Tokens:
        ids, starts, ends = array("I"), array("I"), array("I")
        for id, start, end, _ in self._spans(text, before):
            ids.append(id)
            starts.append(start)
            ends.append(end)
        return Tokens(ids, starts, ends)

    def words_of_slice(self, text: str, before: str) -> list[Word]:
        """The model has no words. These start at a token that starts with a space."""
        groups: list[list[_PlacedToken]] = []
        for span in self._spans(text, before):
            if groups and self._continues(groups[-1][-1], span):
                groups[-1].append(span)
            else:
                groups.append([span])
        at = characters_before(text.encode())
        words = []
        for group in groups:
            ids = tuple(span[0] for span in group)
            spelling = b"".join(span[3] for span in group).decode()
            added = ids[0] if self._is_whole(ids[0]) else None
            words.append(Word(at[group[0][1]], at[group[-1][2]], spelling, added, ids))
        return words

    def normalised_word(self, word: Word, text: str) -> str:
        return word.spelling.replace(_MARK, " ") if self._settings.normaliser else text

    def subword_model(self) -> SubwordModel | None:
        return self._subword_model()

    def spelling(self, id: int) -> str | None:
        if id in self._added:
            return self._added[id].content
        return self._spellings[id] if 0 <= id < len(self._spellings) else None

    def read_spelling(self, spelling: str) -> bytes:
        return spelling.replace(_MARK, " ").encode()

    def piece(self, id: int) -> bytes | None:
        if (spelling := self.spelling(id)) is None:
            return None
        if id in self._added:
            return spelling.encode()
        if self._settings.piece_types.get(id) == PieceType.BYTE:
            return bytes.fromhex(spelling[3:5])
        return self.read_spelling(spelling)

    def ids(self) -> Iterable[int]:
        count = len(self._spellings)
        return [*range(count), *sorted(id for id in self._added if id >= count)]

    def decode_bytes(self, ids: Sequence[int]) -> bytes:
        """The pieces, without the space that the model puts at the start of each stretch."""
        stretches = []
        for is_added, run in groupby(ids, self._is_added):
            data = b"".join(map(self.known_piece, run))
            has_prefix = self._settings.space_prefix and not is_added
            stretches.append(data.removeprefix(b" ") if has_prefix else data)
        return b"".join(stretches)

    def pipeline(self) -> dict[str, str]:
        scores = self._library.get_score([*range(len(self._spellings))])
        return super().pipeline() | {
            "space before a text": "yes" if self._settings.space_prefix else "no",
            "extra spaces": "removed" if self._settings.squeezes_spaces else "kept",
            "scores": digest(scores),
        }

    def _stretches(self, text: str, before: str) -> Iterator[tuple[str, str, int | None]]:
        """Yield each added token with its id, and the text between them with its context."""
        for start, end, id in self._finders[self.special].split(text):
            yield text[start:end], "" if start else before, id

    def _spans(self, text: str, before: str) -> Iterator[_PlacedToken]:
        offset = 0
        for stretch, context, id in self._stretches(text, before):
            if id is None:
                yield from self._library_spans(stretch, context, offset)
            else:
                yield id, offset, offset + size(stretch), self._added[id].content.encode()
            offset += size(stretch)

    def _library_spans(self, text: str, before: str, offset: int) -> Iterator[_PlacedToken]:
        """The library's tokens, where each byte token is given its own byte."""
        data, types = (before + text).encode(), self._settings.piece_types
        found = self._library.encode(before + text, return_type="offset_mapping", return_bytes=True)
        skipped = len(self._library.encode(before)) if before else 0
        shift, covered = offset - size(before), size(before)
        for id, spelling, (start, end) in zip(
            *(found[key][skipped:] for key in ("ids", "pieces", "offsets")), strict=True
        ):
            start, end = max(start, covered), max(end, covered)
            if types.get(id) == PieceType.BYTE:
                spelling = bytes.fromhex(spelling[3:5].decode())
                if start == end and data.startswith(spelling, start):
                    end += 1  # the library gives the whole character to its last byte
            covered = end
            yield id, start + shift, end + shift, spelling

    def _continues(self, previous: _PlacedToken, span: _PlacedToken) -> bool:
        if self._is_whole(previous[0]) or self._is_whole(span[0]):
            return False
        mark = _MARK.encode()
        return previous[3].endswith(mark) or not span[3].startswith(mark)

    def _is_whole(self, id: int) -> bool:
        """Whether a token is found in the text as it stands, and is not made by the model."""
        return self.kind(id) in (TokenKind.SPECIAL, TokenKind.ADDED)

    def _is_added(self, id: int) -> bool:
        return id in self._added and self.kind(id) is not TokenKind.UNKNOWN

    def _control_tokens(self) -> Iterator[AddedToken]:
        for id, kind in self._settings.piece_types.items():
            if kind in (PieceType.CONTROL, PieceType.UNKNOWN):
                yield AddedToken(self._spellings[id], id)

    def _numbered(self, tokens: list[AddedToken]) -> dict[int, AddedToken]:
        """The tokens by id. One that has no id gets its id in the model, or the next free one."""
        numbered = {token.id: token for token in tokens if token.id is not None}
        known = {token.content for token in numbered.values()}
        for token in tokens:
            if token.content not in known:
                id = self._library.piece_to_id(token.content)
                if self._spellings[id] != token.content:
                    id = max(len(self._spellings) - 1, *numbered) + 1
                numbered[id] = token._replace(id=id)
                known.add(token.content)
        return numbered

    def _cut_rule(self) -> CutRule:
        """The safe cuts, which only a BPE model has.

        For Unigram, the library adds up rounded scores from the start of the text. So the text
        before a word can decide between two splits that have the same score.
        """
        settings = self._settings
        plain = [s for id, s in enumerate(self._spellings) if id not in self._added]
        rule = CutRule(None)
        if settings.algorithm == "BPE" and settings.marks_word_starts and _MARK in plain:
            if settings.byte_fallback and not (settings.normaliser or settings.squeezes_spaces):
                rule = cuts.between_entries(plain, _MARK)
            elif settings.normaliser in _STANDARD_TABLES and not any(map(_spans_words, plain)):
                rule = CutRule(cuts.BETWEEN_WORDS)
        return rule.sparing_added(self._added.values())


class UnigramByWord(SentencePieceEncoding):
    """A Unigram model that gets one word at a time, which gives the ids of llama.cpp.

    The library adds scores in single precision, so far into a text it can take the second best
    split. llama.cpp adds them in double precision.
    """

    def _stretches(self, text: str, before: str) -> Iterator[tuple[str, str, int | None]]:
        for stretch, context, id in super()._stretches(text, before):
            edges = [0, *(self.cuts.find(stretch) if id is None else ()), len(stretch)]
            for start, end in pairwise(edges):
                yield stretch[start:end], stretch[start - 1] if start else context, id

    def _cut_rule(self) -> CutRule:
        has_words = _MARK in self._spellings and not any(map(_spans_words, self._spellings))
        return CutRule(cuts.BETWEEN_WORDS if has_words else None).sparing_added(
            self._added.values()
        )


def _spans_words(spelling: str) -> bool:
    return _MARK in spelling.lstrip(_MARK)
