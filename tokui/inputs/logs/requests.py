"""JSON Lines of whole requests, each with the usage from its reply."""

from collections.abc import Sequence
from typing import Any

from tokui.inputs.logs.base import LogFormat
from tokui.inputs.logs.calls import History, LinePlace, LoggedCall
from tokui.inputs.logs.conversations import LoggedPrompt, RecentConversations
from tokui.inputs.logs.fields import JsonObject, object_at, read_time, read_usage, text_at
from tokui.models.prices import TokenUsage

_REQUEST_KEYS = ("request", "request_body", "body", "params")
_REPLY_KEYS = ("response", "response_body", "reply", "result", "body", "message")
_USAGE_KEYS = ("usage", "usageMetadata", "usage_metadata")
_MESSAGE_KEYS = ("messages", "input", "contents")
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
_TIME_KEYS = ("timestamp", "startTime", "start_time", "time", "ts", "created_at", "created")


class RequestLog(LogFormat):
    """Each line is one call. The request and the reply can be in the line or under its keys."""

    name = "requests"
    title = "Requests with usage"
    is_agent = False

    def __init__(self) -> None:
        super().__init__()
        self._conversations = RecentConversations()
        self._by_reply_id: dict[str, LoggedCall] = {}

    @staticmethod
    def matches(line: JsonObject) -> bool:
        if "tokui_record" in line:  # requests that were not sent are only requests
            return line.get("sent") is not False
        usages = (object_at(part, key) for part in _reply_parts(line) for key in _USAGE_KEYS)
        has_usage = "prompt_tokens" in line or any(usages)
        return has_usage and _first(_request_in(line), _MESSAGE_KEYS) is not None

    def add(self, line: JsonObject, place: LinePlace) -> None:
        if "tokui_record" in line:
            if line["tokui_record"] != 1:
                self.add_unknown("call that a newer tokui recorded")
                return
            if isinstance(status := line.get("status"), int) and status >= 300:
                return  # a call that was refused is not billed
            if (reply := object_at(line, "response")).get("incomplete") and "usage" in reply:
                self.add_unknown("end of a stream that was cut")
        request, replies = _request_in(line), _reply_parts(line)
        usage = _usage_in(replies)
        if usage is None:
            self.add_unknown("request without usage")
            return
        model = time = None
        for part in (request, *replies):  # a reply names the model most exactly
            model = text_at(part, "model") or text_at(part, "modelVersion") or model
            time = time or read_time(_first(part, _TIME_KEYS))
        call = LoggedCall(place.number, model, time, usage, History(None, [place]))
        if previous_id := text_at(request, "previous_response_id"):  # the provider has the history
            call.previous = self._by_reply_id.get(previous_id)
        else:
            self._conversations.link(_prompt_of(request, call))
        for reply in replies:
            if reply_id := text_at(reply, "id"):
                self._by_reply_id[reply_id] = call
        self.calls.append(call)

    @staticmethod
    def as_request(line: JsonObject) -> JsonObject:
        return _request_in(line)


def _prompt_of(request: JsonObject, call: LoggedCall) -> LoggedPrompt:
    messages = _first(request, _MESSAGE_KEYS)
    messages = messages if isinstance(messages, list) else [messages]
    system = _first(request, _SYSTEM_KEYS)
    first = messages[0] if messages else None
    if system is None and isinstance(first, dict) and first.get("role") in ("system", "developer"):
        system, messages = first, messages[1:]
    tools = request.get("tools") or object_at(request, "model_parameters").get("tools")
    return LoggedPrompt(tools, system, messages, call)


def _request_in(line: JsonObject) -> JsonObject:
    """The request, which is the line itself or is inside it."""
    for _ in range(2):
        if _first(line, _MESSAGE_KEYS) is not None:
            break
        line = next(filter(None, (object_at(line, key) for key in _REQUEST_KEYS)), line)
    return line


def _reply_parts(line: JsonObject, depth: int = 2) -> list[JsonObject]:
    """The line, and the objects in it that can be the reply."""
    parts = [line]
    for key in _REPLY_KEYS if depth else ():
        if key in line and (inner := object_at(line, key)):
            parts += _reply_parts(inner, depth - 1)
    return parts


def _usage_in(replies: Sequence[JsonObject]) -> TokenUsage | None:
    for reply in replies:
        for key in _USAGE_KEYS:
            if key in reply and (usage := read_usage(object_at(reply, key))):
                return usage
    return read_usage(replies[0])  # LiteLLM has the figures in the line itself


def _first(parent: JsonObject, keys: Sequence[str]) -> Any:
    for key in keys:
        if (value := parent.get(key)) is not None:
            return value
    return None
