"""Turn a VCR cassette or a HAR file into the lines that `tokui record` writes."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import unquote

from tokui.chat.formats.registry import is_request
from tokui.errors import InputError
from tokui.inputs.logs.requests import RECORDED
from tokui.inputs.logs.usage import JsonObject, object_at, objects_at, text_at
from tokui.inputs.records import parse_line
from tokui.inputs.replies import decoded_body, read_reply
from tokui.inputs.yaml_text import yaml_values
from tokui.text.json_positions import parse_json

_MODEL_CALL = re.compile(
    r"(?i)/(messages|chat/completions|responses|converse(-stream)?|invoke(-with-response-stream)?)$"
    r"|:(stream)?(generateContent|rawPredict)$"
)
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+)|/model/([^/]+)")
_BODY_KEYS = ("parsed_body", "postData", "body", "content")


def recorded_lines(text: str) -> Iterator[JsonObject]:
    """A line for each call to a model. Other HTTP calls are left out, and so is every header."""
    top = parse_json(text) if text.lstrip().startswith("{") else (yaml_values(text) or [{}])[0]
    top = top if type(top) is dict else {}
    entries = objects_at(top, "interactions") + objects_at(top, "http_interactions")
    for entry in entries + objects_at(object_at(top, "log"), "entries"):
        asked, answered = object_at(entry, "request"), object_at(entry, "response")
        path = unquote(str(asked.get("uri") or asked.get("url")).partition("?")[0])
        if str(asked.get("method")).upper() != "POST" or not _MODEL_CALL.search(path):
            continue
        request: Any = None
        with suppress(InputError):
            request = _body(asked)
            request = request if type(request) is dict else parse_line(request.strip())
        if type(request) is dict and (named := _MODEL_IN_PATH.search(path)):
            request = {"model": named[1] or named[2]} | request
        status = object_at(answered, "status").get("code") or answered.get("status")
        status = status or answered.get("status_code")
        try:
            body = _body(answered)
            reply = body if type(body) is dict else read_reply(body)
        except InputError:
            reply = {}
        if type(status) is int and status >= 400:
            reply = {"error": True}
        if is_request(request) or "usage" in reply:
            yield {
                RECORDED: 1,
                "timestamp": _time(entry, answered),
                "request": request if is_request(request) else None,
                "response": reply,
                "status": status,
            }


def _body(message: JsonObject) -> Any:
    """The text of a request or a reply, or its JSON if the recording has parsed it."""
    key = next((key for key in _BODY_KEYS if message.get(key)), "")
    body: Any = message.get(key)
    if type(body) is dict:
        if key == "parsed_body":
            return body
        is_base64 = "base64_string" in body or body.get("encoding") == "base64"
        body = body.get("string") or body.get("text") or body.get("base64_string")
        with suppress(ValueError, TypeError):
            body = base64.b64decode(body or "") if is_base64 else body
    if isinstance(body, bytes):  # HAR has the bytes as they were after unpacking
        return decoded_body(body, _header(message, "content-encoding"))
    return body if isinstance(body, str) else ""


def _header(message: JsonObject, name: str) -> str:
    """A header of a cassette, where each is a list of values."""
    headers = {str(key).lower(): value for key, value in object_at(message, "headers").items()}
    value = headers.get(name) or ""
    return str(value[0] if type(value) is list else value)


def _time(entry: JsonObject, reply: JsonObject) -> str | None:
    with suppress(ValueError, OverflowError):
        as_in_http = text_at(entry, "recorded_at") or _header(reply, "date")
        return text_at(entry, "startedDateTime") or parsedate_to_datetime(as_in_http).isoformat()
    return None
