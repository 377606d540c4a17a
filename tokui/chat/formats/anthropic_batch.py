"""The body of Anthropic's Message Batches API: `requests`, each with its `params`."""

from typing import Any

from tokui.chat.formats.common.fields import Fields, dicts_in
from tokui.chat.request import UnreadField
from tokui.text.json_positions import JsonLocation


def items(value: Any) -> list[Any]:
    requests = value.get("requests") if isinstance(value, dict) else None
    return requests if requests and dicts_in(requests) else []


def locate(value: Any, location: JsonLocation) -> tuple[JsonLocation, tuple[UnreadField, ...]]:
    batch = Fields(value, location)
    return batch.take("requests")[1], batch.unread()
