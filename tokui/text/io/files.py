"""Reading and saving text files, byte for byte."""

import codecs
import contextlib
import os
import stat
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import webencodings

from tokui.atomic import write_atomically
from tokui.errors import InputError, reason

MAX_BYTES = 32 << 20
_READ = 1 << 18
_SNIFF = 8192
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class BinaryFileError(InputError):
    """The input is not text."""


class ChangedOnDiskError(InputError):
    """Saving would overwrite what another program wrote."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a text came from, and how to write it back the same way."""

    path: Path | None = None
    charset: str = "utf-8"
    bom: bool = False
    stamp: tuple[int, ...] | None = None  # the file as last seen; None if there was none

    @property
    def signature(self) -> str:
        return self.charset.upper() + (" BOM" if self.bom else "")


class Reader:
    """Reads the text of a stream in pieces. A byte-order mark is not part of the text."""

    def __init__(
        self,
        stream: BinaryIO,
        name: str,
        charset: str | None,
        limit: int | None = None,
        *,
        errors: str = "strict",
    ) -> None:
        self._stream, self._name, self._charset, self._limit = stream, name, charset, limit
        self._errors = errors
        self.origin = Origin()
        self.bytes_read = 0

    def __iter__(self) -> Iterator[str]:
        decoder = webencodings.IncrementalDecoder(_codec(self._charset or "utf-8"), self._errors)
        data = head = self._read()
        if head.startswith(b"%PDF-") and self._charset != "utf-8":  # a PDF may have no NUL
            raise BinaryFileError(f"{self._name}: a binary file (PDF)")
        while True:
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise self._undecodable(error, head) from None
            if data is head and self._looks_binary(text[:_SNIFF]):
                raise self._binary()
            yield text
            if not data:
                break
            data = self._read()
        self.origin = Origin(charset=decoder.encoding.name, bom=head.startswith(_BOMS))

    def _read(self) -> bytes:
        try:
            data = self._stream.read(_READ)
        except OSError as error:
            raise InputError(f"{self._name}: {reason(error)}") from error
        self.bytes_read += len(data)
        if self._limit is not None and self.bytes_read > self._limit:
            raise too_large(self._name)
        return data

    def _looks_binary(self, head: str) -> bool:
        """Whether there are too many NULs. A legacy charset reads any bytes, so it allows fewer."""
        allowed = 1 if self._charset else max(1, len(head) // 20)
        return self._charset != "utf-8" and head.count("\0") > allowed

    def _binary(self) -> InputError:
        return BinaryFileError(
            f"{self._name}: a binary file "
            "(UTF-16 with no byte-order mark needs --charset; UTF-32 is not read)"
        )

    def _undecodable(self, error: UnicodeError, head: bytes) -> InputError:
        if not self._charset and b"\0" in head[:_SNIFF] and not head.startswith(_BOMS):
            return self._binary()
        if not isinstance(error, UnicodeDecodeError):
            return InputError(f"{self._name}: {error}")
        offset = self.bytes_read - len(error.object) + error.start
        return InputError(
            f"{self._name}: byte 0x{error.object[error.start]:02x} at offset {offset} is not "
            f"{self._charset or error.encoding.upper()}",
            cure="name the file's charset, as in --charset windows-1252, gbk, big5 or shift_jis",
        )


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: over the limit of {MAX_BYTES >> 20} MiB",
        cure="`tokui count` and `tokui dataset` read any size",
    )


def open_binary(path: Path) -> BinaryIO:
    try:
        return path.open("rb", buffering=1 << 16)
    except OSError as error:
        raise InputError(f"{path}: {reason(error)}") from error
    except ValueError as error:
        raise InputError(f"{path}: not a file name") from error


def read_stream(stream: BinaryIO, name: str, charset: str | None = None) -> tuple[str, Origin]:
    reader = Reader(stream, name, charset, MAX_BYTES)
    return "".join(reader), reader.origin


def read_file(path: Path, charset: str | None = None) -> tuple[str, Origin]:
    with open_binary(path) as stream:
        status = os.fstat(stream.fileno())
        if status.st_size > MAX_BYTES:
            raise too_large(str(path))
        text, origin = read_stream(stream, str(path), charset)
    if not stat.S_ISREG(status.st_mode):  # what came from a pipe cannot be saved back to it
        return text, origin
    return text, replace(origin, path=path.absolute(), stamp=_stamp(status))


def new_file(path: Path, charset: str | None = None) -> Origin:
    """Return the origin of a file that does not exist yet. The first save creates it."""
    if not os.path.isdir(path.parent):  # noqa: PTH112 (it never raises)
        raise InputError(f"{path}: there is no folder {path.parent}")
    return Origin(path.absolute(), _codec(charset or "utf-8").name)


def require_regular_file(path: Path) -> None:
    """Refuse a pipe or a device, since reading or writing one can wait forever."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (they never raise)
        what = "is a directory" if path.is_dir() else "is not a regular file"
        raise InputError(f"{path} {what}", cure="choose another name")


def stamp_on_disk(origin: Origin) -> tuple[int, ...] | None:
    """Return what identifies the file's present content, or None if there is no file."""
    try:
        return _stamp(origin.path.stat()) if origin.path else None
    except (OSError, ValueError):
        return None


def changed_on_disk(origin: Origin) -> bool:
    """Whether a file stands at the origin's path that is not the one last read or written."""
    return stamp_on_disk(origin) not in (None, origin.stamp)


def is_deleted(origin: Origin) -> bool:
    """Whether the file that a text was read from, or saved to, is gone."""
    return origin.stamp is not None and stamp_on_disk(origin) is None


def save_file(pieces: Iterable[str], origin: Origin, *, overwrite: bool = False) -> Origin:
    """Write a text to its origin. On any failure the file is as it was."""
    path = origin.path
    assert path is not None
    require_regular_file(path)
    if not overwrite and changed_on_disk(origin):
        raise ChangedOnDiskError(f"{path} {'changed on disk' if origin.stamp else 'exists'}")
    try:
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & _WRITABLE):
            raise PermissionError("it is read-only; save under another name")
        is_legacy = not origin.charset.startswith("utf") and origin.stamp and path.exists()
        encode = _spelled_as_before if is_legacy else _encoded
        write_atomically(path, encode(pieces, origin), keep_links=True)
        return replace(origin, stamp=_stamp(path.stat()))
    except OSError as error:
        raise InputError(f"{path} was not saved: {reason(error)}") from error
    except UnicodeEncodeError as error:
        code = ord(error.object[error.start])
        cure = "choose “Save as UTF-8” in the palette"
        if 0xD800 <= code <= 0xDFFF:
            cure = "it is half of a surrogate pair, so delete it"
        raise InputError(
            f"{path} was not saved: {origin.charset} has no U+{code:04X}; {cure}"
        ) from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path}: not a file name") from error


_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def _encoded(pieces: Iterable[str], origin: Origin) -> Iterator[bytes]:
    # A pasted byte that was not UTF-8 goes back out as that byte.
    errors = "surrogateescape" if origin.charset == "utf-8" else "strict"
    encoder = webencodings.IncrementalEncoder(_codec(origin.charset), errors)
    yield encoder.encode("\ufeff" if origin.bom else "")
    yield from map(encoder.encode, pieces)
    yield encoder.encode("", True)


def _spelled_as_before(pieces: Iterable[str], origin: Origin) -> Iterator[bytes]:
    """Encode a text with the bytes that its file has: a charset can spell a character in two ways.

    A line that was not edited keeps its bytes. An edited line gets the file's unusual spellings.
    """
    assert origin.path is not None
    text, codec = "".join(pieces), _codec(origin.charset).codec_info
    plain = b"".join(_encoded([text], origin))
    lines: dict[str, deque[bytes]] = defaultdict(deque)
    unusual: dict[str, bytes] = {}

    def spell(line: str) -> bytes:
        if lines.get(line):
            return lines[line].popleft()
        return b"".join(unusual.get(character) or codec.encode(character)[0] for character in line)

    with contextlib.suppress(UnicodeError):  # the file no longer has this charset
        for data in origin.path.read_bytes().split(b"\n"):
            lines[line := codec.decode(data)[0]].append(data)
            decoder, start = codec.incrementaldecoder(), 0
            for end in range(1, len(data) + 1) if codec.encode(line)[0] != data else ():
                if character := decoder.decode(data[end - 1 : end]):
                    if data[start:end] != codec.encode(character)[0]:
                        unusual[character] = data[start:end]
                    start = end
        if unusual and codec.decode(kept := b"\n".join(map(spell, text.split("\n"))))[0] == text:
            return iter([kept])
    return iter([plain])


def _codec(charset: str) -> webencodings.Encoding:
    """Find a charset by its web label or its Python name, since people type both."""
    try:
        if found := webencodings.lookup(charset.lower().removesuffix("-sig")):
            return found
        "a".encode(charset)  # refuses codecs that are not charsets, such as hex
        return webencodings.Encoding(charset, codecs.lookup(charset))
    except (LookupError, ValueError):
        raise InputError(f"unknown charset {charset}; try windows-1252, shift_jis or gbk") from None


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_mtime_ns, status.st_size, status.st_ino
