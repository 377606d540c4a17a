"""Codex's log: the items of one conversation, with a line that gives each call's usage."""

import re
from datetime import datetime, timedelta

from tokui.inputs.logs.calls import (
    COMPACTED,
    INSTRUCTION_FILES,
    LACKING,
    REMINDERS,
    SKILLS,
    History,
    LinePlace,
    LogFormat,
    LoggedCall,
    ReadLine,
    Source,
    listed_sources,
    mcp_group,
    steps_of,
)
from tokui.inputs.logs.usage import (
    JsonObject,
    Usage,
    object_at,
    objects_at,
    read_time,
    read_usage,
    text_at,
    texts_at,
    tokens_at,
)

_KINDS = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_MODEL_ITEMS = (
    *("reasoning", "function_call", "custom_tool_call", "local_shell_call", "web_search_call"),
    *("tool_search_call", "image_generation_call", "compaction"),
)
_OTHER_ITEMS = (
    *("message", "additional_tools", "function_call_output", "custom_tool_call_output"),
    *("local_shell_call_output", "tool_search_output"),
)
_METADATA = "internal_chat_message_metadata_passthrough"  # it is not sent
_OWN_PROMPT = "model.base_instructions"
_VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})")
_SECOND = timedelta(seconds=1)


class CodexLog(LogFormat):
    """A call is a `token_usage_record`, or else a `token_count` event.

    Its input is the items before its reply.
    """

    name = "codex"
    title = "Codex"

    def __init__(self) -> None:
        super().__init__()
        self._model: str | None = None
        self._tier: object = None
        self._window = 0
        self._session: LinePlace | None = None
        self._turn: LinePlace | None = None
        self._history: History | None = None
        self._reply: History | None = None  # the first item of a reply that has no usage yet
        self._reply_follows_usage = False  # the items that come next belong to the last call
        self._usage_can_follow_results = False
        self._total: object = None
        self._is_recorded = False  # the next `token_count` repeats a `token_usage_record`
        self._forked_at: datetime | None = None  # set while the parent's lines are replayed
        self._rewrite = ""
        self._compactions: set[LoggedCall] = set()

    @staticmethod
    def matches(line: JsonObject) -> bool:
        return line.get("type") in _KINDS and isinstance(line.get("payload"), dict)

    def add(self, line: JsonObject, place: LinePlace) -> None:
        kind, payload = line.get("type"), object_at(line, "payload")
        if kind == "response_item":
            self._add_item(payload, place)
        elif kind == "event_msg":
            self._add_event(line, payload, place)
        elif kind == "token_usage_record":
            self._add_call(line, read_usage(object_at(payload, "usage"), self._tier), place)
            self._is_recorded, self._reply_follows_usage = True, False
        elif kind == "turn_context":
            self._model, self._turn = text_at(payload, "model") or self._model, place
        elif kind == "compacted":
            self._history, self._reply, self._rewrite = History(None, [place]), None, COMPACTED
            if self.calls and payload.get("compaction_response_id"):
                self._compactions.add(self.calls[-1])
        elif kind == "session_meta":
            self._add_session(payload, place)
        elif kind != "world_state":
            self.add_unknown(kind)

    def body(self, call: LoggedCall, read: ReadLine) -> JsonObject:
        items = self._items(call, read)
        sent = [{key: item[key] for key in item if key != _METADATA} for item in items]
        body: JsonObject = {"model": call.model, "input": sent}
        session = object_at(read(self._session), "payload") if self._session else {}
        instructions = text_at(object_at(session, "base_instructions"), "text")
        if instructions and not any(_OWN_PROMPT in _kinds_of(item) for item in items):
            body["instructions"] = instructions
        if effort := _effort(call, read):
            body["reasoning"] = {"effort": effort}
        if not any(item.get("type") == "additional_tools" for item in items):
            body[LACKING] = "the parent's history" if session.get("history_base") else "tools"
        elif call in self._compactions:
            body[LACKING] = "the request for a summary"
        return body

    def only_adds(self, call: LoggedCall, earlier: LoggedCall, read: ReadLine) -> bool:
        return not call.rewrite and _effort(call, read) == _effort(earlier, read)

    def sources(self, call: LoggedCall, read: ReadLine) -> list[Source]:
        found = []
        for item in self._items(call, read):
            for kind, block in zip(_kinds_of(item), objects_at(item, "content"), strict=False):
                text, name = text_at(block, "text") or "", kind.partition(".")[0]
                if name == "agents_md":
                    found.append(Source(INSTRUCTION_FILES, "AGENTS.md", text))
                elif "skills" in name:
                    found.append(Source(SKILLS, "(heading)", text, listed_sources(SKILLS, text)))
                elif item.get("role") != "assistant" and name != "user" and kind != _OWN_PROMPT:
                    listed = [(mcp_group(each.label), each) for each in listed_sources("", text)]
                    servers = [Source(mcp, "instructions", one.text) for mcp, one in listed if mcp]
                    found.append(Source(REMINDERS, re.sub("[._]", " ", kind), text, servers))
        return found

    @staticmethod
    def _items(call: LoggedCall, read: ReadLine) -> list[JsonObject]:
        items = []
        for line in (read(place) for lines in steps_of(call.history) for place in lines):
            payload = object_at(line, "payload")
            if line.get("type") == "compacted":
                summary = {"role": "user", "content": text_at(payload, "message") or ""}
                items += objects_at(payload, "replacement_history") or [summary]
            else:
                items.append(payload)
        return items

    def _add_session(self, session: JsonObject, place: LinePlace) -> None:
        if self._session is None:  # a fork can go on with a copy of its parent's first line
            self._session = place
            version = _VERSION.match(text_at(session, "cli_version") or "0.0")
            numbers = tuple(map(int, version.groups())) if version else ()
            self._usage_can_follow_results = numbers > (0, 40)
            if session.get("forked_from_id") and not session.get("history_base"):
                self._forked_at = read_time(session.get("timestamp"))

    def _add_event(self, line: JsonObject, event: JsonObject, place: LinePlace) -> None:
        """Most events are only for the screen. What the model reads of them is also an item."""
        kind = event.get("type")
        if kind == "token_count":
            info = object_at(event, "info")
            self._window = tokens_at(info, "model_context_window") or self._window
            total, last = info.get("total_token_usage"), self.calls[-1] if self.calls else None
            usage = read_usage(object_at(info, "last_token_usage"), self._tier)
            is_repeated = last and usage == last.usage and total == self._total
            if last and (self._is_recorded or is_repeated):  # an event is often written twice
                last.window = self._window or None
            else:
                self._add_call(line, usage, place)
            if info:
                self._total, self._is_recorded = total, False
        elif kind == "thread_settings_applied":
            self._tier = object_at(event, "thread_settings").get("service_tier")
        elif kind == "task_started":
            self._window = tokens_at(event, "model_context_window") or self._window
            started = read_time(event.get("started_at"))
            if self._forked_at and started and started + _SECOND > self._forked_at:
                self._forked_at = None
        elif "usage" in event:
            self.add_unknown("event_msg", kind)

    def _add_item(self, item: JsonObject, place: LinePlace) -> None:
        kind = item.get("type")
        if kind not in _OTHER_ITEMS and kind not in _MODEL_ITEMS:
            self.add_unknown("response_item", kind)
            return
        self._history = History(self._history, [place])
        if kind in _MODEL_ITEMS or item.get("role") == "assistant":
            self.called_tools.add(text_at(item, "name"))
            if not (self._reply or self._reply_follows_usage):
                self._reply = self._history
        elif kind == "message" or not self._usage_can_follow_results:
            self._reply, self._reply_follows_usage = None, False

    def _add_call(self, line: JsonObject, usage: Usage | None, place: LinePlace) -> None:
        if usage is None or not (any(usage.total) or usage.doubts):
            return  # the event only reports rate limits
        time, last = read_time(line.get("timestamp")), self.calls[-1] if self.calls else None
        history = self._reply.earlier if self._reply else self._history
        call = LoggedCall(place, self._model, time, usage, history, last, self._rewrite, self._turn)
        call.window = self._window or None
        # A fork copies its parent's lines at once, and the parent paid for those calls.
        if not (self._forked_at and time and time - self._forked_at < 2 * _SECOND):
            self.calls.append(call)
        self._reply_follows_usage = self._reply is None
        self._reply, self._rewrite = None, ""


def _effort(call: LoggedCall, read: ReadLine) -> str | None:
    return call.request_line and text_at(object_at(read(call.request_line), "payload"), "effort")


def _kinds_of(item: JsonObject) -> list[str]:
    """Where each block of a message is from, such as `agents_md.instructions`."""
    return texts_at(object_at(item, _METADATA), "content_item_kinds")
