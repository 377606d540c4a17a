"""An index of a rank file, which finds the entries that occur in a text without reading them all.

The file holds a header, two sizes, the ranks of single bytes, a table of groups, each entry's rank,
each rank's offset, and the entries. Entries are sorted and grouped by their first two bytes. 0xff
ends each of them, since UTF-8 never holds that byte.
"""

import contextlib
import sys
import zlib
from array import array
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path

from tokui.atomic import write_atomically

_GROUPS = 1 << 16
_END = b"\xff"
_NUMBER = 4  # bytes
_TABLE = 2 * (_GROUPS + 1)  # numbers: each group's first entry, and that entry's offset


class RankIndex:
    """Looks up the ranks that a text can need, and the bytes of a rank."""

    def __init__(self, body: bytes | memoryview) -> None:
        view = memoryview(body)
        numbers = view[: len(view) - len(view) % _NUMBER].cast("I")
        self.size, self._longest = numbers[:2]  # how many entries, and the bytes of the longest
        self._single_ranks = numbers[2:258].tolist()
        self.single_bytes = {bytes([byte]): rank for byte, rank in enumerate(self._single_ranks)}
        self._table, numbers = numbers[258 : 258 + _TABLE], numbers[258 + _TABLE :]
        count = self._table[-2]
        self._ranks, self._offsets = numbers[:count], numbers[count + 1 :][: numbers[count]]
        self._entries = bytes(view[-self._table[-1] :])
        self._groups: dict[bytes, tuple[list[bytes], int]] = {}

    @classmethod
    def read(cls, path: Path, checksum: str) -> "RankIndex | None":
        """Return the index at a path, or None if it is missing, damaged or of another file."""
        try:
            data = path.read_bytes()
        except OSError:
            return None
        length = len(_header(checksum, b""))
        body = memoryview(data)[length:]
        return cls(body) if data[:length] == _header(checksum, body) else None

    @classmethod
    def build(
        cls, entries: list[bytes], ranks: "array[int]", path: Path, checksum: str
    ) -> "RankIndex":
        """Index a known rank file's two columns, and keep it at a path if that is possible."""
        # Arrays, and entries that are made anew in their order, keep the memory's reads in order.
        order = array("I", sorted(range(len(entries)), key=entries.__getitem__))
        head = [len(entries), max(map(len, entries))]
        for byte in range(256):
            head.append(
                ranks[order.pop(bisect_left(order, bytes([byte]), key=entries.__getitem__))]
            )
        joined = _END.join(map(entries.__getitem__, order)) + _END
        entries, ranks = joined.split(_END)[:-1], array("I", map(ranks.__getitem__, order))
        assert len(entries) == len(ranks), "no known file has 0xff in a longer entry"
        starts = array("I", accumulate(map((1).__add__, map(len, entries)), initial=0))
        table, first = array("I"), 0
        while first < len(entries):  # an empty group starts where the next one does
            group = entries[first][:2]
            table += array("I", [first, starts[first]]) * (
                int.from_bytes(group) + 1 - len(table) // 2
            )
            first = bisect_left(entries, group + _END, first)
        table += array("I", [first, starts[first]]) * ((_TABLE - len(table)) // 2)
        offsets = array("I", [len(joined)]) * (max(*head[2:], max(ranks)) + 1)
        for rank, start in zip(ranks, starts, strict=False):
            offsets[rank] = start
        body = b"".join(
            [array("I", head), table, ranks, array("I", [len(offsets)]), offsets, joined]
        )
        with contextlib.suppress(OSError):
            write_atomically(path, [_header(checksum, body), body])
        return cls(body)

    def ranks_in(self, data: bytes) -> dict[bytes, int]:
        """Return every entry of two or more bytes that occurs in `data`, with its rank."""
        found = {}
        for rest in {data[start : start + self._longest] for start in range(len(data) - 1)}:
            entries, first = self._groups.get(rest[:2]) or self._read_group(rest[:2])
            at = 0
            for end in range(2, len(rest) + 1):
                prefix = rest[:end]
                at = bisect_left(entries, prefix, at)
                if at == len(entries) or not entries[at].startswith(prefix):
                    break
                if entries[at] == prefix:
                    found[prefix] = self._ranks[first + at]
        return found

    def rank(self, entry: bytes, default: int) -> int:
        if len(entry) == 1:
            return self._single_ranks[entry[0]]
        entries, first = self._groups.get(entry[:2]) or self._read_group(entry[:2])
        at = bisect_left(entries, entry)
        return self._ranks[first + at] if entries[at : at + 1] == [entry] else default

    def piece(self, rank: int) -> bytes | None:
        if not 0 <= rank < len(self._offsets):
            return None
        if (start := self._offsets[rank]) < len(self._entries):
            return self._entries[start : self._entries.index(_END, start)]
        return bytes([self._single_ranks.index(rank)]) if rank in self._single_ranks else None

    def all_ranks(self) -> dict[bytes, int]:
        ranks = dict(self.single_bytes)
        for at in range(0, 2 * _GROUPS, 32):  # in slices, so that other threads get their turn
            first, start = self._table[at : at + 2]
            stop, end = self._table[at + 32 : at + 34]
            if start < end:
                entries = self._entries[start : end - 1].split(_END)
                ranks.update(zip(entries, self._ranks[first:stop], strict=True))
        return ranks

    def _read_group(self, prefix: bytes) -> tuple[list[bytes], int]:
        at = 2 * int.from_bytes(prefix)
        first, start, _, end = self._table[at : at + 4]
        entries = self._entries[start : end - 1].split(_END) if start < end else []
        self._groups[prefix] = entries, first
        return entries, first


def _header(checksum: str, body: bytes | memoryview) -> bytes:
    text = f"tokui rank index 2 {sys.byteorder} {checksum} {zlib.crc32(body):08x}"
    return text.ljust(127).encode() + b"\n"
