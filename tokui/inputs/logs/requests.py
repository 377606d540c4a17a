"""JSON Lines of whole requests, each with or without the usage from its reply."""

from typing import Any

from tokui.chat.formats.registry import WRAPPERS, is_request
from tokui.inputs.logs.calls import LinePlace, LogFormat, LoggedCall, ReadLine
from tokui.inputs.logs.usage import JsonObject, read_diagnosis, read_time, read_usage, text_at

RECORDED = "tokui_record"  # the key that marks a line of `tokui record`
_REPLY_KEYS = ("response", "response_body", "reply", "result", "body", "message")
_USAGE_KEYS = ("usage", "usageMetadata", "usage_metadata")
_TIME_KEYS = ("timestamp", "startTime", "start_time", "time", "ts", "created_at", "created")
_ABOUT_THE_CALL = {
    *(*_REPLY_KEYS, *_USAGE_KEYS, *_TIME_KEYS, "status", "modelVersion"),
    *("prompt_tokens", "prompt_tokens_details", "completion_tokens", "total_tokens"),
}
_NESTED = frozenset((*WRAPPERS, *_REPLY_KEYS))
_RARE = frozenset(("diagnostics", "prompt_cache_diagnostics", "incomplete", "error", "sent"))


class RequestLog(LogFormat):
    """Each line is one call. The request and the reply can be in the line or under its keys."""

    name = "requests"
    title = "Requests with usage"
    is_agent = False

    def __init__(self) -> None:
        super().__init__()
        self._by_reply_id: dict[str, LoggedCall] = {}

    @staticmethod
    def matches(line: JsonObject) -> bool:
        parts = _objects_in(line)
        usages = [part.get(key) for part in parts for key in _USAGE_KEYS]
        has_usage = "prompt_tokens" in line or any(type(each) is dict and each for each in usages)
        return RECORDED in line or (has_usage and any(map(_is_request, parts)))

    def add(self, line: JsonObject, place: LinePlace) -> None:
        parts = [line] if _NESTED.isdisjoint(line) else _objects_in(line)
        call = LoggedCall(place, None, None, None)
        usage, tier = line, None  # LiteLLM has the figures in the line itself
        for part in parts:  # the reply is last, and names the model and the tier most exactly
            if type(model := part.get("model") or part.get("modelVersion")) is str:
                call.model = model
            tier = part.get("service_tier") or tier
            for key in _USAGE_KEYS:
                if key in part and type(part[key]) is dict:
                    usage = part[key]
            for key in () if call.time else _TIME_KEYS:
                if key in part:
                    call.time = read_time(part[key])
                    break
            if "previous_response_id" in part:  # the provider holds the history
                call.previous = self._by_reply_id.get(text_at(part, "previous_response_id") or "")
            if "id" in part and str(part["id"]).startswith("resp"):
                self._by_reply_id[part["id"]] = call
        call.usage = read_usage(usage, tier)
        if call.usage is None and RECORDED not in line and not is_request(line):
            self.add_unknown("line without a request")
            return
        for part in parts:
            if not _RARE.isdisjoint(part):
                _add_outcome(call, part, line.get("status"))
        self.calls.append(call)

    def body(self, call: LoggedCall, read: ReadLine) -> Any:
        line = read(call.place)
        value: Any = line
        while type(value) is dict and (key := _wrapper(value)):
            value = value[key]
        if value is line:
            own = {key: line[key] for key in line if key not in _ABOUT_THE_CALL}
            value = None if RECORDED in line else own if _is_request(own) else line
        return {"model": call.model} | value if call.model and type(value) is dict else value


def _is_request(value: Any) -> bool:
    """In a log, a request's model may be named only by its reply."""
    return is_request({"model": ""} | value if type(value) is dict else value)


def _wrapper(value: JsonObject) -> str | None:
    return next((key for key in WRAPPERS if key in value and _is_request(value[key])), None)


def _objects_in(line: JsonObject, depth: int = 2) -> list[JsonObject]:
    """The line, and the objects in it that can be the request or the reply."""
    parts = [line]
    for key in (*WRAPPERS, *_REPLY_KEYS):
        if key in line and type(inner := line[key]) is dict:
            is_last = depth == 1 or _NESTED.isdisjoint(inner)
            parts += [inner] if is_last else _objects_in(inner, depth - 1)
    return parts


def _add_outcome(call: LoggedCall, part: JsonObject, status: object) -> None:
    """Note a call that was not sent, failed or was cut, and the reason that it gives for a miss."""
    call.diagnosis = read_diagnosis(part) or call.diagnosis
    is_broken = part.get("incomplete") or part.get("error")
    if part.get("sent") is False:
        call.failure = "not sent"
    elif is_broken and call.usage:
        doubt = "a reply was cut off, so its usage may be too low"
        call.usage = call.usage._replace(doubts=(*call.usage.doubts, doubt))
    elif is_broken and type(status) is int and status >= 400:
        call.failure = f"refused with {status}"
