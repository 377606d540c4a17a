"""The tokens of one text, with their spans and the text's counts."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from tokui.analysis.ids import piece_string
from tokui.encodings.base import LONGEST_PART, Encoding
from tokui.encodings.cuts import too_long_without_cut
from tokui.encodings.tokens import Tokens, joined
from tokui.text.graphemes import graphemes
from tokui.text.utf8 import size, utf8, well_formed


@dataclass(slots=True)
class TextCounts:
    """How large a text is, in each unit."""

    tokens: int = 0
    characters: int = 0
    graphemes: int = 0
    bytes: int = 0
    split_characters: int = 0


@dataclass(frozen=True, slots=True)
class Inspection:
    """A whole text with its tokens. An estimate has counts, but no tokens."""

    encoding: Encoding
    data: bytes
    tokens: Tokens
    counts: TextCounts


class Inspector:
    """Reads a text of any size, one part at a time. Its counts are complete at the end."""

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self.counts = TextCounts(tokens=encoding.frame_size)
        self.special_string: str | None = None  # the first one in the text
        self._dropped = array("Q")  # starts and ends, by turns
        self._last_grapheme = ""

    def parts(
        self, pieces: Iterable[str], longest: int | None = None
    ) -> Iterator[tuple[Tokens, bytes]]:
        """Yield each part's tokens and bytes. BOS and EOS are parts with no bytes.

        A part of more than `longest` bytes is refused.
        """
        opening, closing = (
            Tokens(ids, [0] * len(ids), [0] * len(ids)) for ids in self.encoding.frame
        )
        yield opening, b""
        for text, before in self.encoding.parts(pieces, longest or LONGEST_PART):
            if longest and size(text) > longest:
                raise too_long_without_cut(f"{longest:,} bytes")
            yield self._read(text, before)
        yield closing, b""

    def records(self, pieces: Iterable[str], *, raw: bool = False) -> Iterator[dict[str, object]]:
        """Yield each token as its JSON object. With `raw`, add the vocabulary's own spelling."""
        encoding, offset = self.encoding, 0
        piece = lru_cache(maxsize=1 << 16)(partial(piece_string, encoding))
        longest = encoding.longest_slice // 8  # which keeps the memory under 300 MB
        for tokens, data in self.parts(pieces, longest):
            for id, start, end in zip(tokens.ids, tokens.starts, tokens.ends, strict=True):
                record: dict[str, object] = {
                    "id": id,
                    "piece": piece(id),
                    "start": offset + start,
                    "end": offset + end,
                    "bytes": data[start:end].hex(" "),
                    "kind": encoding.kind(id),
                }
                yield record | {"spelling": encoding.spelling(id)} if raw else record
            offset += len(data)

    def dropped(self) -> Iterator[tuple[int, int]]:
        """Yield the spans of bytes that no token covers."""
        edges = iter(self._dropped)
        yield from zip(edges, edges, strict=True)

    def _read(self, text: str, before: str) -> tuple[Tokens, bytes]:
        encoding, counts, data = self.encoding, self.counts, utf8(well_formed(text))
        if encoding.has_ids:
            tokens = encoding.tokenize_part(text, before)
            counts.tokens += len(tokens)
            counts.split_characters += 0 if text.isascii() else len(tokens.split_characters(data))
            for start, end in tokens.dropped(len(data)):
                self._drop(counts.bytes + start, counts.bytes + end)
        else:
            tokens = Tokens((), (), ())
            counts.tokens += encoding.count_part(text, before)
        if not self.special_string and (found := encoding.find_special_strings(text)):
            self.special_string = found[0][0]
        self._count_graphemes(text)
        counts.characters += len(text)
        counts.bytes += len(data)
        return tokens, data

    def _drop(self, start: int, end: int) -> None:
        if self._dropped and self._dropped[-1] == start:
            self._dropped[-1] = end
        else:
            self._dropped.extend((start, end))

    def _count_graphemes(self, text: str) -> None:
        """Count again from the last grapheme, since a safe cut may lie inside one."""
        if self._last_grapheme:
            self.counts.graphemes -= 1
        for grapheme in graphemes(self._last_grapheme + text):
            self.counts.graphemes += 1
            self._last_grapheme = grapheme


def inspect(inspector: Inspector, text: str) -> Inspection:
    parts = list(inspector.parts([text]))
    tokens = joined((tokens, len(data)) for tokens, data in parts)
    data = b"".join(data for _, data in parts)
    return Inspection(inspector.encoding, data, tokens, inspector.counts)
