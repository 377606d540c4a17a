"""Describe a tool call from its arguments: a label, its file, and the lines that it reads."""

import math
import posixpath
import re
import shlex
from typing import Any, NamedTuple

from tokui.analysis.outline.prose import first_words
from tokui.chat.request import Call

_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "filename", "file")
_COMMAND_KEYS = ("command", "cmd")
_LABEL_KEYS = ("pattern", "query", "url", "description")
_READING_TOOL = re.compile(r"(?i)(^|_)(read|view|cat|open|get)(_?(text_)?file(_contents?)?)?$")
_SED_LINES = re.compile(r"(\d{1,9}),(\d{1,9})p")
_LONGEST_COMMAND = 500  # characters; a longer command is not a plain reading of a file


class FileRead(NamedTuple):
    """The lines of a file that a tool call reads."""

    path: str
    first: float = 1
    last: float = math.inf

    def repeats(self, earlier: "FileRead") -> bool:
        """Whether it reads lines that were read before. One shared line at an edge is allowed."""
        overlaps = self.first < earlier.last and earlier.first < self.last
        return self.path == earlier.path and (overlaps or self == earlier)


class ToolCallSummary(NamedTuple):
    """What a tool call does, as far as its arguments show."""

    label: str
    path: str | None = None  # the file or folder that it works on
    read: FileRead | None = None


def summarise_call(call: Call) -> ToolCallSummary:
    arguments = call.parsed
    if not isinstance(arguments, dict):
        return ToolCallSummary(first_words(call.text) or call.name)
    path = _first_text(arguments, _PATH_KEYS)
    if path is None and (command := _command(arguments)):
        read = _read_by_command(command, _first_text(arguments, ("workdir", "cwd")) or "")
        return ToolCallSummary(first_words(command), read.path if read else None, read)
    subject = _first_text(arguments, _LABEL_KEYS)
    if subject or path is None:
        return ToolCallSummary(first_words(subject or call.text) or call.name)
    is_read = _READING_TOOL.search(call.name) or arguments.get("command") == "view"
    path = posixpath.normpath(path)
    return ToolCallSummary(path, path, _read_by_tool(path, arguments) if is_read else None)


def _first_text(arguments: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    values = (arguments.get(key) for key in keys)
    return next((value for value in values if value and isinstance(value, str)), None)


def _command(arguments: dict[str, Any]) -> str | None:
    """A shell command, without the `bash -lc` that an agent puts around it."""
    words = arguments.get("command")
    if not isinstance(words, list):
        return _first_text(arguments, _COMMAND_KEYS)
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return str(words[2])
    return shlex.join(map(str, words))


def _read_by_tool(path: str, arguments: dict[str, Any]) -> FileRead:
    match arguments:
        case {"view_range": [int(first), int(last)]}:
            return FileRead(path, first, math.inf if last < 0 else last)
        case {"offset": int(first), "limit": int(count)}:
            return FileRead(path, first, first + count - 1)
        case {"offset": int(first)}:
            return FileRead(path, first)
        case {"limit": int(count)}:
            return FileRead(path, 1, count)
    return FileRead(path)


def _read_by_command(command: str, folder: str) -> FileRead | None:
    """The reading that a command does, if it is a plain `cat`, `nl`, `head` or `sed -n`."""
    try:
        words = shlex.split(command) if len(command) <= _LONGEST_COMMAND else []
    except ValueError:
        return None
    if words[:1] == ["cd"] and words[2:3] == ["&&"]:
        folder, words = posixpath.join(folder, words[1]), words[3:]
    match words:
        case ["cat" | "nl", path] | ["cat" | "nl", "-n" | "-ba", path]:
            lines = None
        case ["sed", "-n", script, path] | ["nl", "-ba", path, "|", "sed", "-n", script]:
            if not (lines := _SED_LINES.fullmatch(script)):
                return None
        case ["head", "-n", count, path]:
            if not (lines := _SED_LINES.fullmatch(f"1,{count}p")):
                return None
        case _:
            return None
    path = posixpath.normpath(posixpath.join(folder, path))
    return FileRead(path, int(lines[1]), int(lines[2])) if lines else FileRead(path)
