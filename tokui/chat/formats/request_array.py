"""A JSON array of requests."""

from typing import Any

from tokui.chat.request import UnreadField
from tokui.text.json_positions import JsonLocation


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def locate(value: Any, location: JsonLocation) -> tuple[JsonLocation, tuple[UnreadField, ...]]:
    return location, ()
