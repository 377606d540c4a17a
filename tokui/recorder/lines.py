"""Turn a call into a line of the log, without its secrets. docs/logs.md has the format."""

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from tokui.errors import InputError
from tokui.inputs.logs.reader import MAX_LINE_BYTES
from tokui.inputs.replies import decoded_body, read_reply

_SECRET = re.compile(
    r"authorization|authentication|auth_?config|credentials?|password|secret"
    r"|(api|access)_?key|(access|auth|bearer|refresh|session)_?token|headers$",
    re.IGNORECASE,
)
# The model reads what is under these keys. A tool's parameter may well be named "password".
_PROMPT = re.compile(
    r"messages|input|contents|system(_?instruction)?|variables|function(s|_?declarations)?"
    r"|\w*schema|input_examples",
    re.IGNORECASE,
)
_AFTER_THE_SCHEME = re.compile(r"(?<=://)(?:[^/?#]*@)?([^/?#]*).*", re.DOTALL)
_SHORTEST_KEY = 16  # a local server's key can be a common word


@dataclass
class Body:
    """A body as it was on the wire."""

    encoding: str = ""
    data: bytearray = field(default_factory=bytearray)


@dataclass
class RelayedCall:
    """What the relay has seen of one call to a model."""

    request: Body
    model: str | None  # from the path, where Gemini has it
    keys: list[str]  # the API keys that came with it
    was_sent: bool
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: int | None = None
    reply: Body = field(default_factory=Body)
    has_ended: bool = False  # the whole reply came
    failure: str = ""  # why the connection to the provider failed


def line_of(call: RelayedCall) -> tuple[bytes, list[str]]:
    """Return a call's line, and what the user should be told about the call."""
    problems: list[str] = []
    line = {
        "tokui_record": 1,
        "timestamp": call.time.isoformat(timespec="milliseconds"),
        "request": None,
        "response": _response(call, problems) if call.was_sent else {},
        "status": call.status,
        **({} if call.was_sent else {"sent": False}),
    }
    try:
        text = json.dumps(line | {"request": _request(call)})
        if len(text) >= MAX_LINE_BYTES:
            raise InputError(f"the body is larger than {MAX_LINE_BYTES >> 20} MiB")
    except (ValueError, RecursionError) as error:
        cause = error.cause if isinstance(error, InputError) else "the body is not a JSON object"
        problems.append(f"The log lacks a call's request: {cause}")
        text = json.dumps(line)
    for key in call.keys:
        if len(key) >= _SHORTEST_KEY:
            text = text.replace(json.dumps(key)[1:-1], "[removed]")
    return f"{text}\n".encode(), problems


def _request(call: RelayedCall) -> dict[str, Any]:
    request = json.loads(decoded_body(bytes(call.request.data), call.request.encoding))
    if not isinstance(request, dict):
        raise ValueError
    _remove_secrets(request)
    if isinstance(items := request.get("input"), list):  # an item of Responses can add tools
        _remove_secrets([item.get("tools") for item in items if isinstance(item, dict)])
    return {"model": call.model} | request if call.model else request


def _response(call: RelayedCall, problems: list[str]) -> dict[str, Any]:
    if call.status and call.status >= 300:
        problems.append(f"A call was answered with status {call.status}")
        return {"error": True}
    try:
        reply = read_reply(bytes(call.reply.data), call.reply.encoding)
    except InputError as error:
        if call.has_ended:
            problems.append(f"The log lacks a call's usage: {error.cause}")
            return {"unreadable": True}
        reply = {}
    if call.failure and ("usage" not in reply or "incomplete" in reply):
        problems.append(f"The connection to the provider failed: {call.failure}")
        return reply | ({"incomplete": True} if call.status else {"error": True})
    if "error" in reply:
        problems.append("A reply ended with an error")
    elif "incomplete" in reply or not (call.has_ended or "usage" in reply):
        problems.append("A call was stopped before its final usage came")
        reply["incomplete"] = True
    elif "usage" not in reply:
        problems.append(
            "A reply had no usage. A stream of Chat Completions has it only with "
            'stream_options={"include_usage": True}'
        )
    return reply


def _remove_secrets(value: Any) -> None:
    """Remove the credentials in a request's settings, such as those of an MCP server."""
    if isinstance(value, list):
        for item in value:
            _remove_secrets(item)
    elif isinstance(value, dict) and value.get("type") != "function":
        for key, inner in list(value.items()):
            if _SECRET.search(key):
                del value[key]
            elif isinstance(inner, str) and key.lower().endswith("url"):
                value[key] = _AFTER_THE_SCHEME.sub(r"\1", inner)  # a path can be a secret too
            elif not _PROMPT.fullmatch(key):
                _remove_secrets(inner)
