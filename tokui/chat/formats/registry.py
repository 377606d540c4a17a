"""The request formats that tokui reads. To add one, write its module and list it here."""

from collections.abc import Iterator
from typing import Any, Protocol

from tokui.chat.formats import (
    anthropic,
    chat_completions,
    converse,
    gemini,
    interactions,
    litellm,
    mcp,
    opentelemetry,
    responses,
    training_rows,
)
from tokui.chat.formats.common.fields import Fields, names
from tokui.chat.request import NOWHERE, Request
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled
from tokui.text.json_positions import JsonLocation


class RequestFormat(Protocol):
    """A module that reads one shape of request."""

    NAME: str

    def matches(self, value: Any) -> bool:
        """Whether a parsed JSON value is meant to have this shape. It never raises."""

    def read(self, value: Any, location: JsonLocation) -> Request:
        """The request in a value that matches. It raises `location.error` for a mistake."""


# The first that matches reads the value, so the most general shape is last.
FORMATS: tuple[RequestFormat, ...] = (
    training_rows,
    litellm,
    opentelemetry,
    converse,
    interactions,
    gemini,
    responses,
    mcp,
    anthropic,
    chat_completions,
)

# Batch files and logs hold a request under one of these keys, beside facts about the call.
WRAPPERS = (
    *("body", "params", "request", "request_body"),
    *("generateContentRequest", "generate_content_request"),
)
_BESIDE = names("""
    custom_id key id method url headers metadata timestamp response response_body status usage
    tokui_record sent
""")
_ITEMS_TO_DECIDE = 200  # if none of these first items of a list fits a format, it is other data


def is_request(value: Any) -> bool:
    """Whether a parsed JSON value is one request."""
    if isinstance(value, list):
        value = value[:_ITEMS_TO_DECIDE]
    return _format_of(value) is not None or _wrapper_of(value) is not None


def holds_requests(value: Any) -> bool:
    """Whether a parsed JSON value is one request or a list of them."""
    return bool(_items_of(value)) or is_request(value)


def listed_requests(value: Any) -> list[Any]:
    """The JSON of each request in a value that holds requests."""
    return _items_of(value) or [value]


def read_value(value: Any, location: JsonLocation = NOWHERE) -> Request:
    """The one request in a parsed JSON value. Raises `InputError` if it is none."""
    if shape := _format_of(value):
        request = shape.read(value, location)
        request.format = shape.NAME if request.is_plain_text else request.format
        return request
    if (key := _wrapper_of(value)) is None:
        raise location.error('not a request: it has no "messages"')
    wrapper = Fields(value, location)
    request = read_value(*wrapper.take(key))
    wrapper.ignore(_BESIDE)
    request.model = request.model or wrapper.string("model", "modelId")
    wrapper.string("model", "modelId")
    request.unread += wrapper.unread()
    request.location = location
    return request


def read_values(value: Any, location: JsonLocation = NOWHERE) -> Iterator[Request | InputError]:
    """Each request in a parsed JSON value, or the error in it."""
    if not (items := _items_of(value)):
        yield _request_or_error(value, location)
        return
    batch = Fields(value, location) if isinstance(value, dict) else None
    listed, unread = (batch.take("requests")[1], batch.unread()) if batch else (location, ())
    for index, item in enumerate(items):
        stop_if_cancelled()
        request = _request_or_error(item, listed.child(index))
        if isinstance(request, Request):
            request.item = index + 1
            request.unread += unread
        yield request


def _request_or_error(value: Any, location: JsonLocation) -> Request | InputError:
    try:
        return read_value(value, location)
    except InputError as error:
        return error


def _format_of(value: Any) -> RequestFormat | None:
    return next((shape for shape in FORMATS if shape.matches(value)), None)


def _wrapper_of(value: Any) -> str | None:
    if not isinstance(value, dict):
        return None
    return next((key for key in WRAPPERS if key in value and is_request(value[key])), None)


def _items_of(value: Any) -> list[Any]:
    """The requests of a JSON list, or of the body of Anthropic's Message Batches API."""

    def is_whole_request(item: Any) -> bool:
        # One message, or a group of tools, is a request only when it stands alone.
        is_part = isinstance(item, dict) and ("role" in item or "type" in item)
        return not is_part and is_request(item)

    items = value.get("requests") if isinstance(value, dict) else value
    if not (isinstance(items, list) and any(map(is_whole_request, items[:_ITEMS_TO_DECIDE]))):
        return []
    return [] if isinstance(value, dict) and is_request(value) else items
