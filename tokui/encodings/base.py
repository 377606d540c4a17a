"""The interface of every tokenizer. An adapter implements the abstract methods."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any, Self, TypedDict, Unpack

from tokui.count import EXACT, Trust
from tokui.encodings.chat_template import ChatTemplate, own_templates
from tokui.encodings.cuts import CutRule
from tokui.encodings.subword_models import SubwordModel
from tokui.encodings.tokens import Tally, TokenKind, Tokens, joined
from tokui.encodings.words import Word
from tokui.errors import InputError
from tokui.models.model import Model
from tokui.text.utf8 import size, utf8, well_formed

_PART = 1 << 15  # characters for one call to a library, which takes 100 times that in memory
LONGEST_PART = 32 << 20  # characters that are held while looking for a safe cut
_SPACED_WORD = re.compile(r"\s*\S+|\s+")


@dataclass(frozen=True, slots=True)
class Info:
    """The facts about an encoding that `vocab info` shows."""

    algorithm: str
    source: str
    base_size: int = 0
    size: int = 0  # with special and added tokens
    normaliser: str = "none"
    byte_fallback: bool = False  # an unknown character becomes one token for each of its bytes
    pre: str | None = None  # the name of a GGUF file's pre-tokenizer; None for other files
    pad_token: str | None = None
    max_length: int | None = None  # the longest input in tokens, by the tokenizer's config
    context_length: int | None = None  # the model's window in tokens, by the model's own files

    @property
    def token_limit(self) -> int | None:
        """The most tokens that the model takes, if its files say."""
        return self.max_length or self.context_length


def digest(items: Iterable[object]) -> str:
    """A long list as its length and a checksum, for `Encoding.pipeline`."""
    lines = list(map(repr, items))
    checksum = sha256("\n".join(lines).encode()).hexdigest()
    return f"{len(lines):,} (checksum {checksum[:12]})"


class _Fields(TypedDict, total=False):
    name: str
    info: Info
    template: ChatTemplate
    trust: Trust
    model: Model | None
    revision: str | None
    fallback: str
    special: bool
    bos_eos: bool
    is_for_edits: bool
    _frame: tuple[Sequence[int], Sequence[int]]
    _part_length: int
    _remembered: dict[tuple[str, str, bool], list[int]]


class Encoding(ABC):
    """A tokenizer with its two switches. It never changes, so threads can share it.

    The `*_part` methods take the text between two safe cuts, with the character before it, and
    add no BOS or EOS. The others take a whole text.
    """

    has_ids = True  # false for an estimate
    trust = EXACT
    revision: str | None = None  # the Hub commit or branch that its files came from
    template = ChatTemplate()  # as its files have it; `chat_template` completes it
    may_drop_text = False  # whether some text can become an unknown token, or no token
    has_pre_tokenizer = False  # whether the text is split into words before the model sees it
    special = False  # read special-token strings as special tokens
    bos_eos = False  # add what the tokenizer adds around a text
    model: Model | None = None  # the model that it was chosen by
    fallback: str | None = None  # why `auto` gave this one, with the cure
    continuation = b""  # WordPiece's mark on a piece that continues a word
    is_for_edits = False  # its texts are short, and none should wait for a vocabulary to load
    longest_slice = 8 << 20  # the most bytes that its library may get in one call
    _part_length = _PART
    _remembered: dict[tuple[str, str, bool], list[int]] | None = None

    def __init__(self, name: str, info: Info, cuts: CutRule) -> None:
        self.name = name
        self.info = info
        self.cuts = cuts
        self.special_tokens: Mapping[str, int] = {}
        self._kinds: Mapping[int, TokenKind] = {}
        self._frame: tuple[Sequence[int], Sequence[int]] = ((), ())

    @abstractmethod
    def encode_part(self, text: str, before: str = "") -> list[int]: ...

    @abstractmethod
    def tokenize_part(self, text: str, before: str = "") -> Tokens: ...

    @abstractmethod
    def piece(self, id: int) -> bytes | None:
        """An id's bytes, without byte alphabet or space marks; None if there is no such id."""

    @abstractmethod
    def ids(self) -> Iterable[int]:
        """Every id of the vocabulary, in order. They can have gaps."""

    def helped_by(self, run: Callable[..., Any] | None) -> Self:
        """A copy that may leave long work to `run(function, *arguments)`.

        That calls the function in another process, with that process's copy of this encoding.
        """
        return self

    def prepare_for_threads(self) -> None:  # noqa: B027
        """Call this before other threads share the work on much text. It only saves time."""

    def spelling(self, id: int) -> str | None:
        """An id as the vocabulary writes it, such as `Ġworld` or `▁world`; None if unknown."""
        piece = self.piece(id)
        return None if piece is None else piece.decode("utf-8", "backslashreplace")

    def read_spelling(self, spelling: str) -> bytes:
        """The bytes that a word's spelling stands for, without byte alphabet or space marks."""
        return spelling.encode()

    def normalise(self, text: str) -> str:
        return text

    def words(self, text: str, before: str = "") -> list[Word]:
        """The words that the subword model gets from a text between two safe cuts."""
        return [Word(*match.span(), match[0]) for match in _SPACED_WORD.finditer(well_formed(text))]

    def normalised_word(self, word: Word, text: str) -> str:
        """A word's source `text` after normalisation."""
        return self.normalise(well_formed(text))

    def word_ids(self, spelling: str) -> list[int]:
        """The library's own ids for one word."""
        return self.encode_part(spelling)

    def subword_model(self) -> SubwordModel | None:
        """The model that splits a word, or None if there are no steps to show."""
        return None

    def chat_template(self, own: str | None = None) -> ChatTemplate:
        """The model's chat template, or the user's `own` text with the model's special tokens."""
        opening, closing = self._frame
        around = {"bos_token": opening[:1], "eos_token": closing[-1:]}
        tokens = {
            name: self.known_piece(ids[0]).decode(errors="replace")
            for name, ids in around.items()
            if ids
        }
        return replace(
            self.template,
            sources=self.template.sources if own is None else own_templates(own),
            tokens={**tokens, **self.template.tokens},
            assumption=self.template.assumption if own is None else None,
            window=self.info.token_limit,
        )

    def pipeline(self) -> dict[str, str]:
        """Each setting that decides the ids, by name, as text that two encodings can compare."""
        opening, closing = ([self.spelling(id) or "" for id in ids] for ids in self._frame)
        return {
            "algorithm": self.info.algorithm,
            "normaliser": self.info.normaliser,
            "BOS": " ".join(opening) or "none",
            "EOS": " ".join(closing) or "none",
        }

    def changed(self, **fields: Unpack[_Fields]) -> Self:
        """The same vocabulary with other facts about it."""
        other = copy.copy(self)
        vars(other).update(fields)
        return other

    def with_frame(self, opening: Sequence[int], closing: Sequence[int]) -> Self:
        """The same vocabulary with these ids around a whole text."""
        return self.changed(_frame=(tuple(opening), tuple(closing)))

    def with_roles(self, **roles: Sequence[int]) -> Self:
        """The same vocabulary with tokens by role, as in `bos_token=[1]`. [] means no token."""
        named = {role: self.spelling(ids[0]) or "" for role, ids in roles.items() if ids}
        return self.changed(
            template=replace(self.template, tokens={**self.template.tokens, **named}),
            info=replace(self.info, pad_token=named.get("pad_token", self.info.pad_token)),
        )

    def __copy__(self) -> Self:
        """A copy that shares the vocabulary. Without this, `copy` would use the way of pickling."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        return other

    def __getstate__(self) -> dict[str, object]:
        """The fields without the cached ones, so that use does not change a pickle or its hash."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def configured(self, *, special: bool | None = None, bos_eos: bool | None = None) -> Self:
        """The same vocabulary with other switches."""
        return self.changed(
            special=self.special if special is None else special,
            bos_eos=self.bos_eos if bos_eos is None else bos_eos,
        )

    def remembering(self, part_length: int) -> Self:
        """A copy that keeps each part's ids, for one job that reads a text several times."""
        return self.changed(_part_length=part_length, _remembered={})

    @property
    def frame(self) -> tuple[Sequence[int], Sequence[int]]:
        """The ids that go before and after a whole text."""
        return self._frame if self.bos_eos else ((), ())

    @property
    def frame_size(self) -> int:
        return sum(map(len, self.frame))

    def kind(self, id: int) -> TokenKind:
        return self._kinds.get(id, TokenKind.TEXT)

    def parts(
        self, pieces: Iterable[str], longest: int = LONGEST_PART
    ) -> Iterator[tuple[str, str]]:
        """Regroup a stream of text at safe cuts. Each part comes with the character before it."""
        return self.cuts.parts(pieces, self._part_length, longest=longest)

    def encode(self, text: str) -> list[int]:
        self.require_ids()
        ids = list(self.frame[0])
        for part, before in self.parts([text]):
            ids += self.encode_part(part, before)
        ids += self.frame[1]
        return ids

    def count(self, text: str) -> int:
        return self.count_stream([text], longest=len(text))

    def count_stream(self, pieces: Iterable[str], longest: int = LONGEST_PART) -> int:
        """Count a text of any size, holding at most `longest` characters of it."""
        parts = self.parts(pieces, longest)
        return self.frame_size + sum(self.count_part(*part) for part in parts)

    def count_part(self, text: str, before: str = "") -> int:
        return len(self.recall_part(text, before))

    def recall_part(self, text: str, before: str = "") -> Sequence[int]:
        """`encode_part`, which a `remembering` copy does only once for each part."""
        if self._remembered is None:
            return self.encode_part(text, before)
        key = text, before, self.special
        if key not in self._remembered:
            self._remembered[key] = self.encode_part(text, before)
        return self._remembered[key]

    def tokenize(self, text: str) -> Tokens:
        self.require_ids()
        opening, closing = ((Tokens(ids, [0] * len(ids), [0] * len(ids)), 0) for ids in self.frame)
        parts = ((self.tokenize_part(*part), size(part[0])) for part in self.parts([text]))
        return joined(chain([opening], parts, [closing]))

    def count_many(self, texts: Sequence[str]) -> list[int]:
        """`count` for each text. An adapter may pass them all to its library in one call."""
        return list(map(self.count, texts))

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        """`encode` for each text. An adapter may pass them all to its library in one call."""
        return list(map(self.encode, texts))

    def tokenize_many(self, texts: Sequence[str]) -> list[Tokens]:
        """`tokenize` for each text. An adapter may pass them all to its library in one call."""
        return list(map(self.tokenize, texts))

    def tally(self, text: str) -> Tally:
        total = Tally(tokens=self.frame_size)
        for part in self.parts([text]):
            total = total.plus(self.tally_part(*part))
        return total

    def tally_part(self, text: str, before: str = "") -> Tally:
        return self.tally_tokens(text, self.tokenize_part(text, before))

    def tally_tokens(self, text: str, tokens: Tokens) -> Tally:
        data = utf8(well_formed(text))
        lost, lost_whitespace = tokens.losses(data)
        return Tally(
            len(tokens),
            0 if text.isascii() else len(tokens.split_characters(data)),
            sum(map(tokens.ids.count, self.unknown_ids)),
            lost,
            len(self.find_special_strings(text)),
            lost_whitespace,
        )

    def decode(self, ids: Sequence[int]) -> str:
        return self.decode_bytes(ids).decode("utf-8", "replace")

    def decode_bytes(self, ids: Sequence[int]) -> bytes:
        self.require_ids()
        return b"".join(map(self.known_piece, ids))

    def known_piece(self, id: int) -> bytes:
        piece = self.piece(id)
        if piece is None:
            raise InputError(f"{id} is not an id of {self.name}")
        return piece

    def find_special_strings(self, text: str) -> list[re.Match[str]]:
        return list(self._special_pattern.finditer(text)) if self.special_tokens else []

    def require_ids(self) -> None:
        if not self.has_ids:
            raise InputError(
                f"{self.name} is an estimate and has no ids", cure="choose another encoding"
            )

    @cached_property
    def unknown_ids(self) -> list[int]:
        return [id for id, kind in self._kinds.items() if kind is TokenKind.UNKNOWN]

    @cached_property
    def _special_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self.special_tokens, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)))
