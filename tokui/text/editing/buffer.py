"""The text, held exactly, in chunks so that an edit costs the same at any size."""

from dataclasses import dataclass
from typing import NamedTuple

from tokui.text.editing.prefix_sums import PrefixSumList
from tokui.text.utf8 import character_start, from_utf8, size, utf8

_CHUNK = 2048
_CHARACTERS, _BYTES, _NEWLINES, _CRLFS, _WORDS = range(5)


class _Chunk(NamedTuple):
    text: str
    weights: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Change:
    """One edit: at `start`, the text `removed` was replaced with `inserted`."""

    start: int
    removed: str
    inserted: str

    @property
    def old_end(self) -> int:
        return self.start + len(self.removed)

    @property
    def new_end(self) -> int:
        return self.start + len(self.inserted)

    @property
    def growth(self) -> int:
        return len(self.inserted) - len(self.removed)

    def shift(self, position: int) -> int:
        """Where a position from before the change lies after it."""
        if position <= self.start:
            return position
        return position + self.growth if position >= self.old_end else self.start


class Buffer:
    """Holds a text for editing. Positions count code points, and only LF ends a line."""

    def __init__(self, text: str = "") -> None:
        self._chunks = PrefixSumList(_chunked(text, ""))

    def __len__(self) -> int:
        return self._chunks.totals[_CHARACTERS]

    @property
    def size(self) -> int:
        """The number of UTF-8 bytes."""
        return self._chunks.totals[_BYTES]

    @property
    def line_count(self) -> int:
        return self._chunks.totals[_NEWLINES] + 1

    @property
    def line_ends(self) -> str:
        """Which line ends the text holds: LF, CRLF or mixed."""
        crlfs = self._chunks.totals[_CRLFS]
        if not crlfs:
            return "LF"
        return "CRLF" if crlfs == self._chunks.totals[_NEWLINES] else "mixed"

    @property
    def newline(self) -> str:
        """The line end that most lines have."""
        return "\r\n" if 2 * self._chunks.totals[_CRLFS] > self._chunks.totals[_NEWLINES] else "\n"

    def text(self) -> str:
        return self.slice(0, len(self))

    def slice(self, start: int, end: int) -> str:
        return "".join(self.snapshot(start, end))

    def snapshot(self, start: int, end: int) -> list[str]:
        """Return a range as pieces that later edits do not change. No text is copied."""
        start = max(start, 0)
        index, position = self._locate(start)
        pieces = []
        for chunk in self._chunks.items_from(index):
            if position >= end:
                break
            pieces.append(chunk.text[max(start - position, 0) : end - position])
            position += len(chunk.text)
        return pieces

    def replace(self, start: int, end: int, text: str) -> Change:
        first, offset = self._locate(start)
        last, last_offset = self._locate(end)  # holds the next character, whose weights may change
        old = self.slice(offset, last_offset + len(self._chunks[last].text))
        new = old[: start - offset] + text + old[end - offset :]
        chunks = _chunked(new, self.slice(offset - 1, offset))
        self._chunks.splice(first, last + 1, chunks if new or not first else [])
        return Change(start, old[start - offset : end - offset], text)

    def line_of(self, position: int) -> int:
        index, offset = self._locate(position)
        within = self._chunks[index].text.count("\n", 0, position - offset)
        return self._chunks.before(index, _NEWLINES) + within

    def line_start(self, line: int) -> int:
        """Where a line starts; past the last line, the end of the text."""
        if line <= 0:
            return 0
        if line >= self.line_count:
            return len(self)
        index = self._chunks.find(_NEWLINES, line - 1)
        text = self._chunks[index].text
        rest = text.split("\n", line - self._chunks.before(index, _NEWLINES))[-1]
        return self._chunks.before(index, _CHARACTERS) + len(text) - len(rest)

    def line_end(self, line: int) -> int:
        """Where a line's content ends, before its LF or CRLF."""
        end = self.line_start(line + 1)
        if line + 1 >= self.line_count:
            return end
        return end - (2 if self.slice(end - 2, end) == "\r\n" else 1)

    def byte_offset(self, position: int) -> int:
        index, offset = self._locate(position)
        within = size(self._chunks[index].text[: position - offset])
        return self._chunks.before(index, _BYTES) + within

    def position_of_byte(self, byte: int) -> int:
        """The position of the character that holds a byte."""
        index = self._chunks.find(_BYTES, byte)
        data = utf8(self._chunks[index].text)
        head = data[: character_start(data, byte - self._chunks.before(index, _BYTES))]
        return self._chunks.before(index, _CHARACTERS) + len(from_utf8(head))

    def words(self, start: int, end: int) -> int:
        """The number of runs of non-space characters in a range."""
        if start >= end:
            return 0
        straddles = start > 0 and not any(map(str.isspace, self.slice(start - 1, start + 1)))
        return self._words_before(end) - self._words_before(start) + straddles

    def _words_before(self, position: int) -> int:
        index, offset = self._locate(position)
        if position == len(self):
            return self._chunks.totals[_WORDS]
        head = self._chunks[index].text[: position - offset]
        return self._chunks.before(index, _WORDS) + _word_starts(
            head, self.slice(offset - 1, offset)
        )

    def _locate(self, position: int) -> tuple[int, int]:
        index = self._chunks.find(_CHARACTERS, position)
        return index, self._chunks.before(index, _CHARACTERS)


def _word_starts(text: str, before: str) -> int:
    continues = bool(before.strip() and text[:1].strip())
    return len(text.split()) - continues


def _chunked(text: str, before: str) -> list[_Chunk]:
    step = _CHUNK if len(text) > 2 * _CHUNK else 2 * _CHUNK
    chunks = []
    for start in range(0, len(text) or 1, step):
        piece = text[start : start + step]
        crlfs = piece.count("\r\n") + (before + piece[:1] == "\r\n")
        weights = (len(piece), size(piece), piece.count("\n"), crlfs, _word_starts(piece, before))
        chunks.append(_Chunk(piece, weights))
        before = piece[-1:]
    return chunks
