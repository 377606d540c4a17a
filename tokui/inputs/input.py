"""Open what the user named: a file, a part of one, a pipe or a string.

`count` imports this at every start, so each reader is imported only when it is needed.
"""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tokui.errors import InputError
from tokui.inputs.raw import Kind as Kind
from tokui.inputs.raw import RawInput
from tokui.inputs.streams import first_bytes

if TYPE_CHECKING:
    from tokui.inputs.requests import Requests


class Input(RawInput):
    """An input that knows what it holds."""

    @cached_property
    def kind(self) -> Kind:
        """What it holds, judged from its start. Ask before `stream`, which uses up a pipe."""
        from tokui.inputs.kinds import kind_of

        return kind_of(self)

    @property
    def starts_as_json(self) -> bool:
        """A look at the first bytes, which spares a plain text the readers that `kind` imports."""
        with suppress(InputError), self.stored() as stream:
            return first_bytes(stream).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")
        return False

    def requests(self) -> "Requests":
        """Its requests, a log's calls or a dataset's rows. Plain text is one user message."""
        from tokui.inputs.requests import requests_in

        return requests_in(self, self.kind)

    def part(self, name: str) -> "Input":
        """The part that `FILE:NAME` means. The error for a wrong name lists the right ones."""
        from tokui.inputs.parts import text_of_part

        return Input(text=text_of_part(self, self.kind, name), title=f"{self.name}:{name}")


def open_input(name: str, charset: str | None = None) -> Input:
    """Open what a user typed: a path, `-` for standard input, or `FILE:NAME` for a part."""
    if name == "-":
        return Input(charset=charset)
    file = name
    while not os.path.lexists(name) and (file := file.rpartition(":")[0]):
        if os.path.isfile(file):  # noqa: PTH113 (it never raises)
            return Input(Path(file), charset=charset).part(name[len(file) + 1 :])
    return Input(Path(name), charset=charset)
