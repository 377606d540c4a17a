"""Read a JSON object key by key, so that every key that nobody read can be named."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from tokui.chat.request import (
    BlockKind,
    CacheMark,
    ContentBlock,
    Json,
    RequestSetting,
    UnreadField,
    compact,
)
from tokui.text.json_positions import JsonLocation
from tokui.text.key_names import camel_case, snake_case

_LIFETIME = re.compile(r"([0-9]{1,9})([smh])")
_SECONDS = {"s": 1, "m": 60, "h": 3600}
_EMPTY: tuple[object, ...] = (None, "", [], {})


class Fields:
    """A JSON object that keeps track of the keys that have not been read.

    A method takes a key only if its value has the expected type. Any other value stays unread.
    With `camel`, a name such as `inline_data` also finds the key `inlineData`.
    """

    __slots__ = ("_camel", "_inner", "_left", "location", "value")

    def __init__(self, value: Json, location: JsonLocation, *, camel: bool = False) -> None:
        self.value, self.location, self._camel = value, location, camel
        self._left = dict(value)
        self._inner: list[tuple[str, Fields]] = []

    def key(self, *names: str) -> str | None:
        """How the first of these names that is still unread, and not null, is spelled."""
        for name in names:
            if self._left.get(name) is not None:
                return name
            if self._camel and self._left.get(camel_case(name)) is not None:
                return camel_case(name)
        return None

    def take(self, *names: str) -> tuple[Any, JsonLocation]:
        """A value of any type and its location. The value is None if there is none."""
        key = self.key(*names)
        return (self._left.pop(key), self.location.child(key)) if key else (None, self.location)

    def string(self, *names: str) -> str | None:
        key = self.key(*names)
        return self._left.pop(key) if key and isinstance(self._left[key], str) else None

    def number(self, name: str) -> float | None:
        key = self.key(name)
        return self._left.pop(key) if key and isinstance(self._left[key], int | float) else None

    def mapping(self, *names: str) -> tuple[Json, JsonLocation]:
        """An object that is read as a whole, such as a schema. It is empty if there is none."""
        key = self.key(*names)
        return self.take(key) if key and isinstance(self._left[key], dict) else ({}, self.location)

    def inner(self, *names: str) -> "Fields | None":
        """An object inside this one. Its unread keys are named with this one's."""
        key = self.key(*names)
        if key is None or not isinstance(self._left[key], dict):
            return None
        return self.adopt(key, *self.take(key))

    def adopt(self, name: str, value: Json, location: JsonLocation) -> "Fields":
        """Make an object that was taken from this one an inner object."""
        fields = Fields(value, location, camel=self._camel)
        self._inner.append((name, fields))
        return fields

    def objects(self, *names: str, what: str | None = None) -> list["Fields"]:
        """A list of objects, each of which answers for its own unread keys."""
        value, location = self.take(*names)
        if value is None:
            return []
        return each_object(value, location, what or f'"{location.path[-1]}"', camel=self._camel)

    def ignore(self, names: Collection[str]) -> None:
        """Pass over keys that are known not to reach the model."""
        for key, _ in self.find(names):
            del self._left[key]

    def find(self, names: Collection[str]) -> list[tuple[str, str]]:
        """The spelling and the name of each unread key that is one of `names`."""
        if not self._camel:
            return [(key, key) for key in self._left if key in names]
        return [(key, snake_case(key)) for key in self._left if snake_case(key) in names]

    def flags(self, names: Collection[str]) -> tuple[RequestSetting, ...]:
        """Options that are one word, number or switch. Those that are false are left out."""
        found = []
        for key, name in sorted(self.find(names)):
            if not isinstance(self._left[key], dict | list):
                value, location = self.take(key)
                found += [RequestSetting(name, compact(value), location)] if value else []
        return tuple(found)

    def cache_mark(self) -> CacheMark | None:
        mark = self.inner("cache_control", "prompt_cache_breakpoint") if self._left else None
        if mark is None:
            return None
        for name in ("type", "mode", "scope"):
            mark.string(name)
        return CacheMark(lifetime(mark.string("ttl")))

    def unread(self) -> tuple[UnreadField, ...]:
        """The keys that are left, here and in the inner objects. Empty values hold nothing."""
        return tuple(self._unread("")) if self._left or self._inner else ()

    def _unread(self, prefix: str) -> Iterator[UnreadField]:
        for key, value in self._left.items():
            if value not in _EMPTY:
                yield UnreadField(f"{prefix}{key}", compact(value), self.location.child(key))
        for key, inner in self._inner:
            yield from inner._unread(f"{prefix}{key}.")


def each_object(
    value: Any, location: JsonLocation, what: str, *, camel: bool = False
) -> list[Fields]:
    """The items of a list that must hold only objects. `what` names the list in errors."""
    if not isinstance(value, list):
        raise location.error(f"{what} must be a list")
    items = []
    for index, item in enumerate(value):
        if not isinstance(item, dict):
            raise location.child(index).error(f"each item of {what} must be an object")
        items.append(Fields(item, location.child(index), camel=camel))
    return items


def other_block(block: Fields, label: str) -> ContentBlock:
    """A block that tokui cannot count. It is kept whole, so that any change in it is seen."""
    marks = ("cache_control", "prompt_cache_breakpoint")
    own = Fields({key: block.value[key] for key in marks if key in block.value}, block.location)
    hidden = compact({key: value for key, value in block.value.items() if key not in marks})
    cache = own.cache_mark()
    return ContentBlock(
        BlockKind.OTHER,
        block.location,
        label=label,
        hidden=hidden,
        unread=own.unread(),
        cache=cache,
    )


def dicts_in(value: Any) -> list[Json]:
    """The objects in a value that may be a list. For telling formats apart, so it never fails."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts_in(value: Any) -> Iterator[str]:
    """Every string value in some JSON, at any depth."""
    values = [value]
    for each in values:
        if isinstance(each, str):
            yield each
        elif isinstance(each, dict | list):
            values += each.values() if isinstance(each, dict) else each


def lifetime(ttl: str | None) -> int | None:
    """The seconds in a lifetime such as "5m" or "1h"."""
    match = _LIFETIME.fullmatch(ttl or "")
    return int(match[1]) * _SECONDS[match[2]] if match else None


def names(text: str) -> frozenset[str]:
    """A set of keys, written with spaces between them."""
    return frozenset(text.split())
