"""Open what the user named: a file, a part of one, a pipe or a string.

`count` imports this at every start, so each reader is imported only when it is needed.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tokui.errors import InputError
from tokui.inputs.raw import Kind as Kind
from tokui.inputs.raw import RawInput
from tokui.inputs.streams import first_bytes

if TYPE_CHECKING:
    from tokui.inputs.embedded.variables import FilledPrompt, Values
    from tokui.inputs.requests import Requests
    from tokui.text.embedded import Placeholder

_ROW_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")


@dataclass(frozen=True)
class Input(RawInput):
    """An input that knows what it holds."""

    prompt: "FilledPrompt | None" = None  # of a string in a file, and of a text that was filled
    values: "Values | None" = None  # of source code, for the variables of its strings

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

    def part(self, name: str, values: "Values | None" = None) -> "Input":
        """The part that `FILE:NAME` means. The error for a wrong name lists the right ones."""
        from tokui.inputs.parts import named_string, numbered_part

        title = f"{self.name}:{name}"
        is_one_value = self.kind is not Kind.LOG and self.suffixes.isdisjoint(_ROW_SUFFIXES)
        if self.kind is Kind.TEXT or (is_one_value and not name.isdigit()):
            string = named_string(self, name, values or {})
            part = Input(text=string.value, title=title, origin=self)
            return part.filled(values or {}, string.placeholders)
        return Input(text=numbered_part(self, self.kind, name), title=title, origin=self)

    def filled(self, values: "Values", own: "Sequence[Placeholder]" = ()) -> "Input":
        """The text with its placeholders filled. Source code stays as it is, since it is no prompt.

        `own` are the placeholders of the string's language, which its reader has filled.
        """
        from tokui.inputs.embedded.languages import CODE, filled_json, language_of
        from tokui.inputs.embedded.variables import filled

        if self.prompt or self.kind not in (Kind.TEXT, Kind.REQUESTS):
            return self
        if language_of(self.name) in CODE:
            return replace(self, values=values)
        text = self.read()
        try:
            is_json = self.kind is Kind.REQUESTS and not own
            prompt = filled_json(text, values) if is_json else filled(text, values, own)
        except InputError as error:
            raise error.at(self.name) from error
        return Input(text=prompt.text, title=self.name, origin=self, prompt=prompt)


def open_input(name: str, charset: str | None = None, values: "Values | None" = None) -> Input:
    """Open what a user typed: a path, `-` for standard input, or `FILE:NAME` for a part.

    `values` are for the variables of a string. `Input.filled` gives them to any other text.
    """
    if name == "-":
        return Input(charset=charset)
    file = name
    while not os.path.lexists(name) and (file := file.rpartition(":")[0]):
        if os.path.isfile(file):  # noqa: PTH113 (it never raises)
            return Input(Path(file), charset=charset).part(name[len(file) + 1 :], values)
    return Input(Path(name), charset=charset)


def value_of(given: str, folder: Path) -> str:
    """A variable's value: the text itself, or what `@FILE` names. `@@` is one `@`."""
    if given.startswith("@@") or not given.startswith("@"):
        return given.removeprefix("@")
    try:
        return open_input(os.path.join(folder, os.path.expanduser(given[1:]))).read()  # noqa: PTH111, PTH118
    except InputError as error:
        raise InputError(error.cause, cure="for a value that starts with @, write @@") from error
