"""The settings in a SentencePiece model, and writing a model from a list of pieces.

A model is a protocol buffer. The library tells few of its settings, and reading them takes so
little code that it is not worth a dependency on protobuf.
"""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

# Field numbers: of the model, of a piece, of the trainer's settings and of the normaliser's.
_PIECE, _TRAINER, _NORMALISER = 1, 2, 3
_TEXT, _SCORE, _PIECE_TYPE = 1, 2, 3
_ALGORITHM, _SPACE_AS_SUFFIX, _BYTE_FALLBACK = 3, 24, 35
_NAME, _TABLE, _SPACE_PREFIX, _SQUEEZE_SPACES, _MARK_SPACES = 1, 2, 3, 4, 5
_ALGORITHMS = {1: "Unigram", 2: "BPE", 3: "word", 4: "character"}
_NUMBER, _EIGHT_BYTES, _BYTES, _FOUR_BYTES = 0, 1, 2, 5
_TYPE_TAG = _PIECE_TYPE << 3 | _NUMBER  # a piece without this byte is normal, as most are


class PieceType(IntEnum):
    """The types of entry in a SentencePiece model. GGUF files use the same numbers."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """What a SentencePiece model says about itself, apart from its pieces and scores."""

    algorithm: str
    normaliser: str | None  # the name of its table; None if it changes no character
    space_prefix: bool  # it puts a space before a text
    squeezes_spaces: bool  # it removes spaces at both ends, and makes each run of them one
    marks_word_starts: bool  # it writes a space as ▁, at the start of the next piece
    byte_fallback: bool
    piece_types: dict[int, int]  # by id, of the pieces that are not normal


def read_settings(model: bytes) -> ModelSettings:
    """The settings of a model that the library has already accepted."""
    parts = {_TRAINER: b"", _NORMALISER: b""}
    types, id = {}, 0
    for number, value in _fields(model):
        if isinstance(value, bytes) and number == _PIECE:
            if _TYPE_TAG in value and (kind := dict(_fields(value)).get(_PIECE_TYPE, 1)) != 1:
                types[id] = int(kind)
            id += 1
        elif isinstance(value, bytes) and number in parts:
            parts[number] += value
    trainer, normaliser = dict(_fields(parts[_TRAINER])), dict(_fields(parts[_NORMALISER]))
    given = normaliser.get(_NAME)
    name = given.decode(errors="replace") if given and isinstance(given, bytes) else "its own table"
    return ModelSettings(
        _ALGORITHMS.get(int(trainer.get(_ALGORITHM, 1)), "Unigram"),
        name if normaliser.get(_TABLE) else None,
        bool(normaliser.get(_SPACE_PREFIX, True)),
        bool(normaliser.get(_SQUEEZE_SPACES, True)),
        bool(normaliser.get(_MARK_SPACES, True) and not trainer.get(_SPACE_AS_SUFFIX)),
        bool(trainer.get(_BYTE_FALLBACK)),
        types,
    )


def write_model(
    pieces: Iterable[tuple[str, float, PieceType]],
    *,
    space_prefix: bool,
    unigram: bool = False,
    byte_fallback: bool = False,
    squeeze_spaces: bool = False,
    table: bytes = b"",
) -> bytes:
    """Write a model. By default it is like Llama 2's: BPE that changes no character or space."""
    fields = []
    for text, score, kind in pieces:
        piece = _field(_TEXT, text.encode()) + _field(_SCORE, score)
        if kind != PieceType.NORMAL:
            piece += _field(_PIECE_TYPE, kind)
        fields.append(_field(_PIECE, piece))
    trainer = _field(_ALGORITHM, 1 if unigram else 2) + _field(_BYTE_FALLBACK, byte_fallback)
    normaliser = _field(_SPACE_PREFIX, space_prefix) + _field(_SQUEEZE_SPACES, squeeze_spaces)
    normaliser += _field(_TABLE, table)
    return b"".join([*fields, _field(_TRAINER, trainer), _field(_NORMALISER, normaliser)])


def _fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    position = 0
    while position < len(message):
        tag, position = _read_number(message, position)
        if tag & 7 == _NUMBER:
            value, position = _read_number(message, position)
            yield tag >> 3, value
        elif tag & 7 == _BYTES:
            length, start = _read_number(message, position)
            position = start + length
            yield tag >> 3, message[start:position]
        else:
            position += {_EIGHT_BYTES: 8, _FOUR_BYTES: 4}.get(tag & 7, 0)


def _read_number(message: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := message[position]) >= 0x80:
        value, shift, position = value | (byte & 0x7F) << shift, shift + 7, position + 1
    return value | byte << shift, position + 1


def _field(number: int, value: bytes | int | float) -> bytes:
    if isinstance(value, bytes):
        return _number(number << 3 | _BYTES) + _number(len(value)) + value
    if isinstance(value, float):
        return _number(number << 3 | _FOUR_BYTES) + struct.pack("<f", value)
    return _number(number << 3 | _NUMBER) + _number(value)


@lru_cache(maxsize=256)
def _number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _number(value >> 7)
