"""The bytes and the text of an input. The readers in this folder take it from here."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, cast

from tokui.inputs.streams import Pipe, unpacked, unpacker_for
from tokui.text.io.files import MAX_BYTES, Reader, open_binary, too_large
from tokui.text.utf8 import utf8

STANDARD_INPUT = "standard input"


class Kind(StrEnum):
    """What an input holds."""

    TEXT = "text"  # anything else, such as a prompt, source code or other JSON
    REQUESTS = "requests"  # one chat request, or several that have no usage
    LOG = "log"
    DATASET = "dataset"
    FOLDER = "folder"


@dataclass(frozen=True)
class RawInput:
    """One input. With neither a path nor a text, it is standard input.

    Nothing is read until it is needed. A compressed file is read as what it holds.
    """

    path: Path | None = None
    text: str | None = None
    charset: str | None = None
    title: str | None = None  # the name of a text that is a part of a file
    unpacks: bool = True  # false for a file that was found in a folder, where it is a binary file
    origin: "RawInput | None" = None  # what the text was made from, if it is a part or was filled

    @property
    def name(self) -> str:
        return self.title or str(self.path or (STANDARD_INPUT if self.text is None else "text"))

    @property
    def origin_path(self) -> Path | None:
        """Its path, or that of the file which its text was made from."""
        return self.origin.origin_path if self.origin else self.path

    @property
    def suffixes(self) -> set[str]:
        return {suffix.lower() for suffix in self.path.suffixes} if self.path else set()

    @property
    def size(self) -> int | None:
        """The bytes on disk. None for anything but a regular file."""
        is_file = self.path and os.path.isfile(self.path)  # noqa: PTH113 (it never raises)
        return self.path.stat().st_size if self.path and is_file else None

    @property
    def is_compressed(self) -> bool:
        with self.stored() as stream:
            return self.unpacks and unpacker_for(stream) is not None

    def is_at(self, path: Path) -> bool:
        """Whether it comes from that file, also by a link or a redirection of standard input."""
        if self.origin:
            return self.origin.is_at(path)
        try:
            own = self.path or sys.stdin.fileno()
            return self.text is None and os.path.samestat(os.stat(own), path.stat())  # noqa: PTH116
        except (OSError, ValueError, AttributeError):
            return False

    def read(self) -> str:
        """The whole text, up to the size limit."""
        if self.text is not None:
            return self.text
        if (self.size or 0) > MAX_BYTES:
            raise too_large(self.name)
        with self.stored() as stream:
            return "".join(self.decoded(stream, MAX_BYTES))

    def stream(self) -> Iterator[str]:
        """The text in pieces, at any size."""
        with self.stored(last_time=True) as stream:
            yield from self.decoded(stream)

    def stored(self, *, last_time: bool = False) -> AbstractContextManager[BinaryIO]:
        """The bytes as they are stored. A pipe keeps what it gives, until the `last_time`."""
        if self.text is not None:
            return io.BytesIO(utf8(self.text))
        if self.path and self.size is not None:
            return open_binary(self.path)
        return nullcontext(cast(BinaryIO, self._pipe.restarted(keep=not last_time)))

    def decoded(
        self, stored: BinaryIO, limit: int | None = None, errors: str = "strict"
    ) -> Iterator[str]:
        """The text of the `stored` bytes, in pieces."""
        if self.text is not None:
            return iter([self.text])
        data = unpacked(stored, self.name) if self.unpacks else stored
        return iter(Reader(data, self.name, self.charset, limit, errors=errors))

    @cached_property
    def _pipe(self) -> Pipe:
        return Pipe(open_binary(self.path) if self.path else sys.stdin.buffer)
