"""Streams of bytes: a pipe that can be read again from its start, and compressed files."""

import io
import re
import sys
from importlib import import_module
from types import ModuleType
from typing import BinaryIO, cast

from tokui.errors import InputError

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_UNPACKERS = {
    rb"\x1f\x8b": "gzip",
    rb"\(\xb5/\xfd": ZSTD,
    rb"\xfd7zXZ": "lzma",
    rb"BZh\d1AY": "bz2",
}
_MAGIC_BYTES = 8
_KEPT_IN_MEMORY = 1 << 26  # bytes; more go to a temporary file that has no name


class DamagedFileError(InputError):
    """A compressed file is damaged or cut off. All that came before that place was read."""


class Pipe(io.RawIOBase):
    """A stream that can be read only once. It keeps what it gives, so that it can start again."""

    def __init__(self, stream: BinaryIO) -> None:
        from tempfile import SpooledTemporaryFile

        self._stream = stream
        self._kept = SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115 (see `close`)
        self._position, self._keeps = 0, True

    def restarted(self, *, keep: bool) -> "Pipe":
        self._position, self._keeps = 0, keep
        return self

    def read(self, size: int = -1) -> bytes:
        self._kept.seek(self._position)
        data = self._kept.read(size)
        more = self._stream.read(size - len(data))
        if self._keeps or self._position < _MAGIC_BYTES:
            self._kept.write(more)
        self._position += len(data) + len(more)
        return data + more

    def seek(self, position: int, whence: int = 0) -> int:
        """Go back to a place in what was kept. The first bytes are always kept."""
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        self._kept.close()


def first_bytes(stream: BinaryIO) -> bytes:
    """The bytes that show a file's type. The stream is at its start afterwards."""
    start = stream.read(_MAGIC_BYTES)
    stream.seek(0)
    return start


def unpacker_for(stream: BinaryIO) -> ModuleType | None:
    start = first_bytes(stream)
    return next(
        (import_module(m) for magic, m in _UNPACKERS.items() if re.match(magic, start)), None
    )


def unpacked(stream: BinaryIO, name: str) -> BinaryIO:
    """What a stream holds, whether it is compressed or not."""
    unpacker = unpacker_for(stream)
    return cast(BinaryIO, _Unpacked(unpacker.open(stream), name)) if unpacker else stream


class _Unpacked:
    """Gives all the bytes before any damage, and raises an error only at the read after that."""

    def __init__(self, stream: io.BufferedIOBase, name: str) -> None:
        self._stream, self._name, self._is_damaged = stream, name, False

    def read(self, size: int) -> bytes:
        data = bytearray()
        try:
            while not self._is_damaged and (more := self._stream.read1(size - len(data))):
                data += more
        except Exception:  # each library has errors of its own, with no common base
            self._is_damaged = True
        if self._is_damaged and not data:
            raise DamagedFileError(f"{self._name}: the compressed file is damaged or cut off")
        return bytes(data)
