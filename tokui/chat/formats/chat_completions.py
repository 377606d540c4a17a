"""OpenAI's Chat Completions, which vLLM, Ollama and most gateways take too."""

from typing import Any

from tokui.chat.formats.common.body import read_messages_body
from tokui.chat.formats.common.fields import dicts_in
from tokui.chat.request import Api, Request
from tokui.text.json_positions import JsonLocation

NAME = "chat-completions"


def matches(value: Any) -> bool:
    if not isinstance(value, dict):
        return any("role" in item for item in dicts_in(value))
    return (
        "messages" in value
        or ("role" in value and "content" in value)
        or any(isinstance(value.get(key), list) for key in ("tools", "functions"))
    )


def read(value: Any, location: JsonLocation) -> Request:
    return read_messages_body(value, location, Api.CHAT_COMPLETIONS)
