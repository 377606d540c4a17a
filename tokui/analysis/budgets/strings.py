"""The strings that `FILE:NAME` names in a budget, and what each was at an earlier revision."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

from tokui.inputs.embedded.variables import Values
from tokui.inputs.input import Input
from tokui.inputs.parts import strings_of
from tokui.text.embedded import Embedded
from tokui.text.io.folders.patterns import exclusions


class FileStrings:
    """The strings of one file."""

    def __init__(self, whole: Input, values: Values) -> None:
        self._name, self._values = whole.name, values
        self._in = cache(lambda text: strings_of(whole, text, values))
        self.all = self._in(whole.read())

    def matching(self, pattern: str, exclude: Sequence[str]) -> list[Embedded]:
        """The strings whose names fit. One that YAML's aliases repeat is here once."""
        pairs = (each.partition(":") for each in exclude)
        left_out = [
            name for file, _, name in pairs if name and exclusions((file,)).covers(self._name)
        ]
        found = {
            string.span: string
            for string in reversed(self.all)
            if _fits(string.name, pattern) and not any(_fits(string.name, p) for p in left_out)
        }
        return [*reversed(found.values())]

    def opened(self, string: Embedded) -> Input:
        title = f"{self._name}:{string.name}"
        return Input(text=string.value, title=title).filled(self._values, string.placeholders)

    def earlier(self, string: Embedded, text: str) -> Input | None:
        """The string in an earlier text. If it was renamed or moved, it is known by its words."""
        old = [each for each in self._in(text) if each.name == string.name]
        if not old or string.name.startswith("line "):
            names = {each.name for each in self.all if not each.name.startswith("line ")}
            words = set(string.value.split())
            gone = [
                (set(each.value.split()), each) for each in self._in(text) if each.name not in names
            ]
            alike = [pair for pair in gone if 2 * len(pair[0] & words) > len(pair[0])]
            alike.sort(key=lambda pair: (len(pair[0] ^ words), pair[1].value != string.value))
            old = [each for _, each in alike]
        return self.opened(old[0]) if old else None


def _fits(name: str, pattern: str) -> bool:
    """Only `*` is a wildcard, since a key may hold brackets or a question mark."""
    return name == f"line {pattern}" or fnmatchcase(name, re.sub(r"[?[]", r"[\g<0>]", pattern))
