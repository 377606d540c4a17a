"""Codex's log: the items of one conversation, with an event that gives each call's usage."""

import re

from tokui.inputs.logs.base import LogFormat
from tokui.inputs.logs.calls import History, LinePlace, LoggedCall
from tokui.inputs.logs.fields import (
    JsonObject,
    object_at,
    read_time,
    read_usage,
    text_at,
    tokens_at,
)

_KINDS = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_MODEL_ITEMS = (
    *("reasoning", "function_call", "custom_tool_call", "local_shell_call", "web_search_call"),
)
_RESULT_ITEMS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
# These events are for the screen. What the model reads of them is also in an item.
_SCREEN_EVENTS = (
    *("user_message", "agent_message", "agent_reasoning", "agent_reasoning_raw_content"),
    *("task_started", "task_complete", "turn_aborted", "context_compacted"),
)
_VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})")


class CodexLog(LogFormat):
    """A call is an event of the type `token_count`. Its input is the items before its reply."""

    name = "codex"
    title = "Codex"

    def __init__(self) -> None:
        super().__init__()
        self._model: str | None = None
        self._history: History | None = None
        self._reply: History | None = None  # the first item of a reply that has no usage yet
        self._reply_follows_usage = False  # the items that come next belong to the last call
        self._usage_can_follow_results = False
        self._total: object = None
        self._rewrite = ""

    @staticmethod
    def matches(line: JsonObject) -> bool:
        return line.get("type") in _KINDS and isinstance(line.get("payload"), dict)

    def add(self, line: JsonObject, place: LinePlace) -> None:
        kind, payload = line.get("type"), object_at(line, "payload")
        if kind == "response_item":
            self._add_item(payload, place)
        elif kind == "event_msg":
            if payload.get("type") == "token_count":
                self._add_call(line, object_at(payload, "info"), place)
            elif payload.get("type") not in _SCREEN_EVENTS:
                self.add_unknown(kind, payload.get("type"))
        elif kind == "turn_context":
            self._model = text_at(payload, "model") or self._model
        elif kind == "compacted":
            self._history, self._reply = History(None, [place]), None
            self._rewrite = "a summary replaced it"
        elif kind == "session_meta":
            version = _VERSION.match(text_at(payload, "cli_version") or "0.0")
            numbers = tuple(map(int, version.groups())) if version else ()
            self._usage_can_follow_results = numbers > (0, 40)
        else:
            self.add_unknown(kind)

    @staticmethod
    def as_request(line: JsonObject) -> JsonObject:
        payload = object_at(line, "payload")
        if line.get("type") != "compacted":
            return {"tools": [], "input": [payload]}
        summary = text_at(payload, "message") or ""
        return {"tools": [], "input": payload.get("replacement_history") or summary}

    def _add_item(self, item: JsonObject, place: LinePlace) -> None:
        kind = item.get("type")
        if kind != "message" and kind not in _MODEL_ITEMS and kind not in _RESULT_ITEMS:
            self.add_unknown("response_item", kind)
            return
        self._history = History(self._history, [place])
        if kind in _MODEL_ITEMS or item.get("role") == "assistant":
            if not (self._reply or self._reply_follows_usage):
                self._reply = self._history
        elif kind == "message" or not self._usage_can_follow_results:
            self._reply, self._reply_follows_usage = None, False

    def _add_call(self, line: JsonObject, info: JsonObject, place: LinePlace) -> None:
        usage = read_usage(object_at(info, "last_token_usage"))
        if usage is None or not (usage.input or usage.output):
            return  # the event only reports rate limits
        last = self.calls[-1] if self.calls else None
        total = info.get("total_token_usage")
        if last and usage == last.usage and total == self._total:
            return  # the same event is often written twice
        history = self._reply.earlier if self._reply else self._history
        time, window = read_time(line.get("timestamp")), tokens_at(info, "model_context_window")
        call = LoggedCall(place.number, self._model, time, usage, history, last, self._rewrite)
        call.window = window or None
        self.calls.append(call)
        self._reply_follows_usage = self._reply is None
        self._total, self._reply, self._rewrite = total, None, ""
