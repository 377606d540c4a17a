"""Put a request together from its messages, its tools and the other keys of its body."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from tokui.chat.formats.common.fields import Fields, each_object
from tokui.chat.formats.common.messages import read_message, read_system, with_result_names
from tokui.chat.formats.common.settings import (
    read_choice,
    read_reply_schema,
    read_reserve,
    read_settings,
)
from tokui.chat.formats.common.tools import read_tools
from tokui.chat.request import Api, Message, Request, Tool
from tokui.text.json_positions import JsonLocation


def read_messages_body(value: Any, location: JsonLocation, api: Api) -> Request:
    """A body with `messages`, a bare list of messages, or one message."""
    if isinstance(value, dict) and ("messages" in value or "role" not in value):
        body = Fields(value, location)
        messages = read_system(body, "system", "instructions")
        messages += read_messages(body.objects("messages", what="the messages"))
        options = [inner] if (inner := body.inner("extra_body")) else []  # as the SDKs take it
        return finish_request(body, api, messages, read_tools(body), *options)
    if isinstance(value, list):
        items = each_object(value, location, "the messages")
    else:
        items = [Fields(value, location)]
    written = {"messages": [item.value for item in items]}
    return Request(
        with_result_names(read_messages(items)), api=api, location=location, written=written
    )


def read_messages(items: Iterable[Fields]) -> list[Message]:
    return [m for number, item in enumerate(items, 1) for m in read_message(item, number)]


def finish_request(
    body: Fields,
    api: Api,
    messages: Iterable[Message],
    tools: Iterable[Tool],
    *options: Fields,
) -> Request:
    """The request, with the settings and the unread keys of its body.

    `options` are inner objects of the body that hold more settings.
    """
    request = Request(
        with_result_names(messages),
        tuple(tools),
        api=api,
        location=body.location,
        written=body.value,
    )
    settings = []
    for fields in (body, *options):
        model, reserve, choice = (
            fields.string("model", "modelId"),
            read_reserve(fields),
            read_choice(fields.value),
        )
        request.model = request.model or model or None
        request.reserve = request.reserve if reserve is None else reserve
        if request.tool_choice is None:
            request.tool_choice, request.forced = choice
        request.cache = fields.cache_mark() or request.cache
        settings += read_settings(fields)
    request.settings = tuple(sorted(settings, key=attrgetter("name")))
    request.reply_schema = read_reply_schema(settings)
    request.unread = body.unread()
    return request
