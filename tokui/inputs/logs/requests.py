"""JSON Lines of whole requests, each with or without the usage from its reply."""

from functools import lru_cache
from typing import Any, NamedTuple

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
_RARE_KEYS = (
    *("diagnostics", "prompt_cache_diagnostics", "incomplete", "error", "sent"),
    *("service_tier", "previous_response_id"),
)


class RequestLog(LogFormat):
    """Each line is one call. The request and the reply can be in the line or under its keys."""

    name = "requests"
    title = "Logged requests"
    is_agent = False

    def __init__(self) -> None:
        super().__init__()
        self._by_reply_id: dict[str, LoggedCall] = {}
        self.without_request: list[LinePlace] = []

    @staticmethod
    def matches(line: JsonObject) -> bool:
        parts = [line]
        for part in parts:
            parts += [part[key] for key in _keys_in(*part).nested if type(part[key]) is dict]
        usages = [part.get(key) for part in parts for key in _USAGE_KEYS]
        has_usage = "prompt_tokens" in line or any(type(each) is dict and each for each in usages)
        return RECORDED in line or (has_usage and any(map(_is_request, parts)))

    def add(self, line: JsonObject, place: LinePlace) -> None:
        call = LoggedCall(place, None, None, None)
        parts, rare, tier = [line], [], None
        usage = line  # LiteLLM has the figures in the line itself
        for part in parts:  # the reply is last, and names the model and the tier most exactly
            nested, model_key, usage_key, time_key, has_rare = _keys_in(*part)
            for key in nested:
                if type(part[key]) is dict:
                    parts.append(part[key])
            if model_key and type(part[model_key]) is str:
                call.model = part[model_key]
            if usage_key and type(part[usage_key]) is dict:
                usage = part[usage_key]
                if str(part.get("id")).startswith("resp"):
                    self._by_reply_id[part["id"]] = call
            if time_key and not call.time:
                call.time = read_time(part[time_key])
            if has_rare:
                rare.append(part)
                tier = part.get("service_tier") or tier
        call.usage = read_usage(usage, tier)
        if call.usage is None and RECORDED not in line and not is_request(line):
            self.add_unknown("line without a request")
            self.without_request.append(place)
            return
        for part in rare:
            _add_outcome(call, part, line.get("status"))
            if earlier := text_at(part, "previous_response_id"):  # the provider has the history
                call.previous = self._by_reply_id.get(earlier)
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


class _Keys(NamedTuple):
    """The keys of an object in a line that say something about the call."""

    nested: tuple[str, ...]  # they can hold the request or the reply
    model: str | None
    usage: str | None
    time: str | None
    has_rare: bool


@lru_cache(maxsize=256)  # most lines of a log have the same keys
def _keys_in(*keys: str) -> _Keys:
    def first(wanted: tuple[str, ...]) -> str | None:
        return next((key for key in wanted if key in keys), None)

    nested = tuple(key for key in dict.fromkeys((*WRAPPERS, *_REPLY_KEYS)) if key in keys)
    model, usage, time = map(first, (("model", "modelVersion"), _USAGE_KEYS, _TIME_KEYS))
    return _Keys(nested, model, usage, time, bool(first(_RARE_KEYS)))


def _add_outcome(call: LoggedCall, part: JsonObject, status: object) -> None:
    """Note a call that was not sent, failed or was cut, and the reason that it gives for a miss."""
    call.diagnosis = read_diagnosis(part) or call.diagnosis
    is_broken = part.get("incomplete") or part.get("error")
    if part.get("sent") is False:
        call.failure = "not sent"
    elif is_broken and call.usage:
        call.usage.doubts += ("a reply was cut off, so its usage may be too low",)
    elif is_broken and type(status) is int and status >= 400:
        call.failure = f"refused with {status}"
