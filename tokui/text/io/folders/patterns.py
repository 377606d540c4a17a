"""Patterns as in .gitignore, matched in a time that cannot grow exponentially.

The usual translation to a regular expression tries every way to divide a name among the stars,
so `*a*a*a*a*a*a*a*b` hangs on a long name. Here each part between two stars takes its first
match and keeps it, in an atomic group. A later match could never help the parts after it.

pathspec is not used, because it differs from git: on `[[:digit:]]`, on `[!x]` against a slash and
on `?` against a letter of several bytes, and it raises on lines that git accepts.
"""

import codecs
import os
import re
import string
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# Git matches bytes, so the patterns and the paths are bytes too.
_TOKEN = re.compile(
    rb"\*+|\[[!^]?+\]?+(?:\[:[a-z]*:\]|\\.|[^\]\\])*+\]|\\.|.",  # stars, a class, or one character
    re.DOTALL,
)
_CLASS_ITEM = re.compile(rb"\[:([a-z]*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_VISIBLE = string.ascii_letters + string.digits + string.punctuation
_NAMED_CLASSES = {
    b"alnum": string.ascii_letters + string.digits,
    b"alpha": string.ascii_letters,
    b"blank": " \t",
    b"cntrl": "".join(map(chr, [*range(32), 127])),
    b"digit": string.digits,
    b"graph": _VISIBLE,
    b"lower": string.ascii_lowercase,
    b"print": _VISIBLE + " ",
    b"punct": string.punctuation,
    b"space": " \t\r\n",
    b"upper": string.ascii_uppercase,
    b"xdigit": string.hexdigits,
}
_NOTHING = b"(?!)"
_ANY_FOLDERS = b"**"


class _Rule(NamedTuple):
    expression: re.Pattern[bytes]  # matches a path with a slash added
    negated: bool
    only_folders: bool


class PathPatterns:
    """A list of patterns in the syntax of .gitignore. The last one that matches a path decides."""

    def __init__(self, lines: Iterable[str | bytes], *, ignore_case: bool = False) -> None:
        rules = (_rule(os.fsencode(line), ignore_case) for line in lines)
        self._rules = [rule for rule in rules if rule][::-1]

    @classmethod
    def from_file_content(cls, data: bytes, *, ignore_case: bool = False) -> "PathPatterns":
        lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
        return cls((line.removesuffix(b"\r") for line in lines), ignore_case=ignore_case)

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if this relative path matches, False if a `!` pattern does, and else None."""
        name = os.fsencode(path) + b"/"
        for expression, negated, only_folders in self._rules:
            if (is_folder or not only_folders) and expression.fullmatch(name):
                return not negated
        return None

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """Whether this relative path matches, or one of the folders that it is in."""
        if not self._rules:
            return False
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        return any(self.verdict(f, True) for f in folders) or bool(self.verdict(path, is_folder))


@lru_cache(maxsize=8)
def exclusions(patterns: tuple[str, ...]) -> PathPatterns:
    """The patterns of `--exclude`. One that starts with `./` matches only at the top."""
    return PathPatterns(line[1:] if line.startswith("./") else line for line in patterns)


def _rule(line: bytes, ignore_case: bool) -> _Rule | None:
    negated = line.startswith(b"!")
    tokens: list[bytes] = _TOKEN.findall(line.removeprefix(b"!"))
    while tokens and tokens[-1] == b" ":
        tokens.pop()
    only_folders = tokens[-1:] == [b"/"]
    if only_folders:
        tokens.pop()
    if not tokens or line.startswith(b"#"):
        return None

    segments: list[list[bytes]] = [[]]
    for token in tokens:
        if token in (b"/", b"\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    if not any(b"/" in token for token in tokens):
        segments.insert(0, [_ANY_FOLDERS])
    elif tokens[0] == b"/":
        del segments[0]
    if _is_any_folders(segments[-1]):
        segments.append([b"*"])  # `a/**` matches what is inside `a`, and not `a` itself

    runs = [b""]
    for segment in segments:
        if _is_any_folders(segment):
            runs.append(b"")
        else:
            runs[-1] += _name_expression(segment)
    expression = _joined(runs, rb"(?:[^/]*+/)*")
    return _Rule(re.compile(expression, re.I if ignore_case else 0), negated, only_folders)


def _is_any_folders(segment: list[bytes]) -> bool:
    return len(segment) == 1 and segment[0].startswith(_ANY_FOLDERS)


def _name_expression(segment: list[bytes]) -> bytes:
    """The expression for one file or folder name, and the slash after it."""
    runs = [b""]
    for token in segment:
        if token.startswith(b"*"):
            runs.append(b"")
        else:
            runs[-1] += _character_expression(token)
    return b"(?>" + _joined(runs, rb"[^/]*") + b"/)"


def _joined(runs: list[bytes], gap: bytes) -> bytes:
    """Put a gap between the runs. Each run in the middle keeps its first match."""
    if len(runs) == 1:
        return runs[0]
    first, *middle, last = runs
    return first + b"".join(b"(?>%s?%s)" % (gap, run) for run in middle) + gap + last


def _character_expression(token: bytes) -> bytes:
    if token == b"?":
        return b"[^/]"
    if token in (b"[", b"\\"):  # in git, an unfinished class or escape matches nothing
        return _NOTHING
    if not token.startswith(b"["):
        return re.escape(token[-1:])
    negated = token[1:2] in (b"!", b"^")
    members: set[int] = set()
    for item in _CLASS_ITEM.finditer(token[2:-1] if negated else token[1:-1]):
        name, first, last = item.groups()
        if name is None:
            members.update(first, range(first[0], (last or first)[0] + 1))
        elif name in _NAMED_CLASSES:
            members.update(_NAMED_CLASSES[name].encode())
        else:
            return _NOTHING
    listed = b"".join(b"\\x%02x" % member for member in sorted(members))
    return b"(?!/)[^%s]" % listed if negated else b"(?!/)[%s]" % listed
