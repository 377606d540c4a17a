"""An index of a rank file, which finds the entries that occur in a text without reading them all.

The file holds a header, some sizes, a table of groups, each entry's rank, each rank's offset, and
the entries. Entries are sorted and grouped by their first two bytes. 0xff ends each of them, since
UTF-8 never holds that byte.
"""

import contextlib
import sys
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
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
    def build(cls, ranks: Mapping[bytes, int], path: Path, checksum: str) -> "RankIndex | None":
        """Make the index of some ranks, and keep it at a path if that is possible."""
        groups = defaultdict(list)
        for entry in ranks:
            groups[entry[:2]].append(entry)
        entries: list[bytes] = []
        table, offsets = array("I"), array("I", [2**32 - 1]) * (max(ranks.values()) + 1)
        offset = 0
        for number in range(_GROUPS):
            table.extend((len(entries), offset))
            for entry in sorted(groups.get(number.to_bytes(2), ())):
                offsets[ranks[entry]] = offset
                offset += len(entry) + 1
                entries.append(entry)
        table.extend((len(entries), offset))
        joined = _END.join(entries) + _END
        if joined.count(_END) != len(entries):  # no known file has such an entry
            return None
        head = [len(ranks), max(map(len, entries)), *(ranks[bytes([byte])] for byte in range(256))]
        sorted_ranks = array("I", [*map(ranks.__getitem__, entries), len(offsets)])
        body = b"".join([array("I", head), table, sorted_ranks, offsets, joined])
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
