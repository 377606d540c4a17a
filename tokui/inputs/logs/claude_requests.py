"""Build a request again from the lines of Claude Code's log, and say where its texts are from.

An `api-request` line lists its messages by their hashes: the first `keep` of the request `base`,
and then its `tail`. A message is an `api-request-blob`, or else lines of the conversation.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from tokui.inputs.logs.calls import (
    INSTRUCTION_FILES,
    REMINDERS,
    SKILLS,
    LinePlace,
    ReadLine,
    Source,
    listed_sources,
    mcp_group,
)
from tokui.inputs.logs.usage import JsonObject, object_at, objects_at, text_at, texts_at, tokens_at
from tokui.text.utf8 import utf8

_NAME_KEYS = {"api-request": "id", "api-request-shape": "shapeHash", "api-request-blob": "hash"}
_SORTED = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))
_REMINDER_TAG = re.compile(r"\A\s*<system-reminder>\s*|\s*</system-reminder>\s*\Z")


class RequestLines:
    """Finds the lines that a request is made of. It hashes a message only when that is needed."""

    def __init__(self) -> None:
        self._places: dict[str | None, LinePlace] = {}  # of requests, shapes and blobs, by name
        self._hashes: dict[tuple[LinePlace, ...], list[str]] = {}  # of the messages of each step

    def add(self, line: JsonObject, place: LinePlace) -> bool:
        """Note a line. Return false if it is not a part of a request."""
        key = _NAME_KEYS.get(text_at(line, "type") or "")
        if key and (name := text_at(line, key)):
            self._places[name] = place
        return key is not None

    def place_of(self, name: str | None) -> LinePlace | None:
        return self._places.get(name)

    def body(
        self, at: LinePlace, steps: list[list[LinePlace]], read: ReadLine
    ) -> JsonObject | None:
        """The request as it was sent, or None if the log lacks a part of it."""
        line, known = read(at), dict[str, JsonObject]()
        for places in map(tuple, steps):
            messages = as_messages(map(read, places))
            if places not in self._hashes:
                hashes = (hashlib.sha256(utf8(_SORTED.encode(each))) for each in messages)
                self._hashes[places] = [each.hexdigest() for each in hashes]
            known.update(zip(self._hashes[places], messages, strict=False))
        try:
            shape = read(self._places[text_at(line, "shapeHash")])["shape"]
            body: JsonObject = object_at(line, "params") | shape
            body["messages"] = [
                read(self._places[name])["message"] if name in self._places else known[name]
                for name in self._listed_hashes(line, read)
            ]
            for mark in objects_at(line, "cacheControl"):
                _mark(body, mark["path"], mark["value"])
        except (LookupError, TypeError, ValueError):
            return None
        body.pop("betas", None)  # the SDK sends them as a header
        return body

    def only_adds(self, new: JsonObject, old: JsonObject, read: ReadLine) -> bool:
        try:
            was, now = self._listed_hashes(old, read), self._listed_hashes(new, read)
        except (LookupError, ValueError):
            return False
        is_alike = all(new.get(key) == old.get(key) for key in ("shapeHash", "params"))
        return is_alike and now[: len(was)] == was

    def _listed_hashes(self, line: JsonObject, read: ReadLine) -> list[str]:
        chain = [line]
        while tokens_at(chain[-1], "keep"):
            if len(chain) > len(self._places):
                raise ValueError("the requests name each other in a circle")
            chain.append(read(self._places[text_at(chain[-1], "base")]))
        hashes: list[str] = []
        for request in reversed(chain):
            hashes[tokens_at(request, "keep") :] = texts_at(request, "tail")
        return hashes


def _mark(holder: Any, path: list[Any], mark: object) -> None:
    """Put a cache breakpoint at a path. The holder's parts are copied, as they may be shared."""
    for key in path:
        inner = holder[key]
        holder[key] = [{"type": "text", "text": inner}] if type(inner) is str else inner
        holder[key] = holder = dict(inner) if type(inner) is dict else list(holder[key])
    holder["cache_control"] = mark


def as_messages(lines: Iterable[JsonObject]) -> list[JsonObject]:
    """The messages of one step. Its reply's blocks are one message, and so are the results."""
    said, reminders = [], []
    for line in lines:
        content = object_at(line, "message").get("content") or []
        blocks = content if type(content) is list else [{"type": "text", "text": content}]
        said += [(line.get("type"), block) for block in blocks]
        role = text_at(line, "renderedRole") or "user"
        reminders += [{"role": role, "content": text} for text in _rendered(line)]
    said.sort(key=lambda pair: pair[0] != "assistant")  # a result can be logged before a later call
    runs = groupby(said, key=lambda pair: pair[0])
    return [{"role": role, "content": [b for _, b in run]} for role, run in runs] + reminders


def source_of(line: JsonObject) -> Iterator[Source]:
    """The texts that an `attachment` line adds to a request."""
    about = object_at(line, "attachment")
    kind = text_at(about, "type") or ""
    for text in _rendered(line):
        text, group, label = _REMINDER_TAG.sub("", text), REMINDERS, kind.removesuffix("_delta")
        inside: list[Source] = []
        if kind == "instructions":
            group, label = INSTRUCTION_FILES, "(heading)"
            for file in objects_at(about, "files"):
                inside.append(Source(group, str(file.get("path")), str(file.get("content"))))
        elif kind == "nested_memory":
            group, label = INSTRUCTION_FILES, str(about.get("path"))
        elif kind == "skill_listing":
            group, label, inside = SKILLS, "(heading)", listed_sources(SKILLS, text)
        elif kind == "mcp_instructions_delta":
            blocks = zip(
                texts_at(about, "addedNames"), texts_at(about, "addedBlocks"), strict=False
            )
            inside = [Source(f"MCP server {name}", "instructions", own) for name, own in blocks]
        elif kind == "deferred_tools_delta":
            names = texts_at(about, "addedLines")
            inside = [Source(server, name, name) for name in names if (server := mcp_group(name))]
        yield Source(group, label.replace("_", " ") if group == REMINDERS else label, text, inside)


def _rendered(line: JsonObject) -> list[str]:
    return [text for part in objects_at(line, "rendered") if (text := text_at(part, "content"))]
