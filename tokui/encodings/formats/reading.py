"""Reading a tokenizer's files as bytes, text or JSON."""

import gzip
import io
import json
import os
import re
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import webencodings

from tokui.errors import InputError
from tokui.text.io.files import open_binary

LARGEST_FILE = 128 << 20
_HEAD = 1 << 16
_GZIP = b"\x1f\x8b"
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class UnknownFormatError(InputError):
    """A file is of no known kind, or is a rank file whose pattern tokui does not know."""


def read_bytes(path: Path) -> bytes:
    """A file's bytes, after gunzip."""
    with open_binary(path) as stream:
        data = stream.read(min(os.fstat(stream.fileno()).st_size or LARGEST_FILE, LARGEST_FILE) + 1)
    data = _unzipped(io.BytesIO(data), path, LARGEST_FILE + 1) if data.startswith(_GZIP) else data
    if len(data) > LARGEST_FILE:
        raise InputError(f"{path}: over the limit of {LARGEST_FILE >> 20} MiB for a vocabulary")
    return data


def read_head(path: Path) -> bytes:
    """A file's first 64 KiB, after gunzip."""
    with open_binary(path) as stream:
        head = stream.read(_HEAD)
        stream.seek(0)
        return _unzipped(stream, path, _HEAD) if head.startswith(_GZIP) else head


def _unzipped(stream: BinaryIO, path: Path, most: int) -> bytes:
    try:
        return gzip.GzipFile(fileobj=stream).read(most)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: a corrupt gzip file") from error


def read_text(path: Path) -> str:
    """A file's text: UTF-8, or UTF-16 with a byte-order mark. Line ends are kept."""
    try:
        return str(webencodings.decode(read_bytes(path), "utf-8", errors="strict")[0])
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def read_lines(path: Path) -> list[str]:
    """A file's lines. Only LF and CRLF end a line, since any other character can be a token."""
    return read_text(path).replace("\r\n", "\n").rstrip("\n").split("\n")


def head_text(head: bytes) -> str:
    """The start of a file as text, for telling its kind."""
    return str(webencodings.decode(head, "utf-8")[0])


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        content = json.loads(text)
        if _ESCAPED_SURROGATE.search(text):  # the libraries cannot take one that has no partner
            json.dumps(content, ensure_ascii=False).encode()
        return content
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
