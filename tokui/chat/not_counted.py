"""Name what a request holds and its count leaves out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tokui.chat.request import Message, Request, Tool, UnreadField

_ONE_SCHEMA = ("items", "additionalProperties")
_NAMED_SCHEMAS = ("properties", "$defs", "definitions")
_SCHEMA_LISTS = ("anyOf", "oneOf", "allOf", "items")
_STRUCTURE = ("type", "required", "$ref", "$schema")


class NotCounted:
    """A list of what was not counted. A name that comes up in many places is listed once."""

    def __init__(self) -> None:
        self._places: dict[str, Counter[str]] = {}

    def add(self, what: str, place: str = "") -> None:
        self._places.setdefault(what, Counter())[place] += 1

    def add_keys(self, fields: Iterable[UnreadField], place: str = "") -> None:
        for field in fields:
            self.add(f"key {field.name}", place)

    def add_unread(
        self, request: Request, is_counted: Callable[[UnreadField], bool] | None = None
    ) -> None:
        """The unknown keys of the tools and messages, except those for which `is_counted` holds."""
        parts: list[Tool | Message] = [tool for tool in request.tools if not tool.deferred]
        parts += [tool for m in request.messages for block in m.blocks for tool in block.tools]
        for part in (*parts, *request.messages):
            fields = part.unread
            for block in part.blocks if isinstance(part, Message) else ():
                fields += block.unread
            if fields:
                self.add_keys([f for f in fields if not (is_counted and is_counted(f))], part.title)

    def add_request(self, request: Request, *counted_settings: str) -> None:
        """The request's own unknown keys, and what its settings add to the prompt."""
        for setting in request.settings:
            if setting.adds and setting.name not in counted_settings:
                self.add(setting.adds)
        self.add_keys(request.unread)

    def names(self) -> tuple[str, ...]:
        return tuple([_describe(what, places) for what, places in self._places.items()])


def schema_keywords(schema: Any) -> Iterator[tuple[str, Any]]:
    """Each keyword of a JSON Schema and its value, except those that only give the structure."""
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if key in _NAMED_SCHEMAS and isinstance(value, dict):
            for name, inner in value.items():
                is_schema = isinstance(inner, dict | bool)
                yield from schema_keywords(inner) if is_schema else [(name, inner)]
        elif key in _ONE_SCHEMA and isinstance(value, dict | bool):
            yield from schema_keywords(value)
        elif key in _SCHEMA_LISTS and isinstance(value, list):
            for inner in value:
                yield from schema_keywords(inner) if isinstance(inner, dict) else [(key, inner)]
        elif key not in _STRUCTURE or isinstance(value, dict):
            yield key, value


def _describe(what: str, places: Counter[str]) -> str:
    first, *others = places
    if not first and not others:
        return what
    times = f" ×{places.total()}" if places.total() > 1 else ""
    more = f" and {len(others):,} more" if others else ""
    return f"{what}{times} in {first or 'the request'}{more}"
