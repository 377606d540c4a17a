"""Claude Code's log. Each line names its parent, so the lines form a tree of conversations."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from tokui.inputs.logs.calls import (
    COMPACTED,
    LACKING,
    History,
    LinePlace,
    LogFormat,
    LoggedCall,
    ReadLine,
    Source,
    steps_of,
)
from tokui.inputs.logs.claude_requests import RequestLines, as_messages, source_of
from tokui.inputs.logs.usage import (
    JsonObject,
    Usage,
    added,
    object_at,
    objects_at,
    read_diagnosis,
    read_time,
    read_usage,
    text_at,
)
from tokui.models.model import read_model
from tokui.models.prices import TokenUsage

_MESSAGES = ("user", "assistant")
_NOT_SENT = (
    *("summary", "file-history-snapshot", "system", "queue-operation", "progress", "attachment"),
    *("api-request-route", "atis-latch", "tools-used", "last-prompt", "mode", "permission-mode"),
    *("custom-title", "ai-title", "tag", "agent-name", "agent-color", "agent-setting", "pr-link"),
    *("attribution-snapshot", "file-history-delta", "worktree-state"),
)
_PLACEHOLDER = "the log has a placeholder for output_tokens, so the real output was larger"
_MOST_CHARACTERS = 12  # for each token of a reply, if its figure is real


@dataclass(slots=True, eq=False, repr=False)
class _Step:
    """A user's message, or one reply with the results of its tool calls."""

    history: History  # up to the end of this step
    side_chain: int
    call: LoggedCall | None = None  # the latest call up to here
    is_reply: bool = False
    was_compacted: bool = False  # the history starts at a summary


class ClaudeCodeLog(LogFormat):
    """One call is several lines, one for each block of the reply. They share a `message.id`."""

    name = "claude-code"
    title = "Claude Code"

    def __init__(self) -> None:
        super().__init__()
        self._steps: dict[str, _Step] = {}  # by the uuid of each of their lines
        self._replies: dict[str, _Step] = {}  # by message id
        self._last_steps: dict[str | None, _Step] = {}  # by agent; None is the main one
        self._last_calls: dict[int, LoggedCall] = {}  # by side chain
        self._side_chains = 0
        self._requests = RequestLines()
        self._own_totals: dict[str, dict[str, Usage]] = {}  # by the start of each run, and model
        self._totalled_at: datetime | None = None
        self._last_stamp: object = None

    @staticmethod
    def matches(line: JsonObject) -> bool:
        kind = line.get("type")
        if kind in _MESSAGES:
            marks = ("uuid", "parentUuid", "isSidechain", "sessionId")
            message = object_at(line, "message")
            return "usage" in message or ("content" in message and any(map(line.get, marks)))
        is_summary = kind == "summary" and "leafUuid" in line
        return is_summary or kind in ("file-history-snapshot", "api-request-route")

    def add(self, line: JsonObject, place: LinePlace) -> None:
        kind, uuid = line.get("type"), text_at(line, "uuid")
        message = object_at(line, "message") if kind in _MESSAGES else {}
        if kind == "cost-state":
            self._add_own_total(line)
        elif not (message or kind in _NOT_SENT or self._requests.add(line, place)):
            self.add_unknown(kind)
        if not (message or uuid):
            return
        agent = (text_at(line, "agentId") or "") if line.get("isSidechain") else None
        if uuid in self._steps:  # a resumed session writes some lines again
            self._last_steps[agent] = self._steps[uuid]
            return

        parent = self._parent(line, agent)
        if message and kind == "assistant":
            step = self._add_reply(line, message, place, parent, agent)
        elif line.get("subtype") == "compact_boundary":
            last = self._steps.get(text_at(line, "logicalParentUuid") or "")
            last = last or self._last_steps.get(agent)
            chain = last.side_chain if last else self._new_chain(agent)
            step = _Step(History(None, []), chain, was_compacted=True)
        else:
            step = parent or _Step(History(None, []), self._new_chain(agent))
            if message:
                step = self._add_user_message(line, message, place, step)
            elif line.get("rendered"):
                step.history.lines.append(place)
        self._last_steps[agent] = step
        if not place[2]:
            self._last_stamp = line.get("timestamp") or self._last_stamp
        if uuid:
            self._steps[uuid] = step

    def body(self, call: LoggedCall, read: ReadLine) -> JsonObject:
        steps = steps_of(call.history)
        if call.request_line and (whole := self._requests.body(call.request_line, steps, read)):
            return whole
        messages = [each for lines in steps for each in as_messages(map(read, lines))]
        return {"model": call.model, "messages": messages, LACKING: "system, tools"}

    def sources(self, call: LoggedCall, read: ReadLine) -> list[Source]:
        lines = (read(place) for lines in steps_of(call.history) for place in lines)
        return [source for line in lines for source in source_of(line)]

    def only_adds(self, call: LoggedCall, earlier: LoggedCall, read: ReadLine) -> bool:
        if call.request_line and earlier.request_line:
            return self._requests.only_adds(
                read(call.request_line), read(earlier.request_line), read
            )
        return True  # the log would not show a change

    def unlisted_usage(self) -> dict[str, TokenUsage]:
        own, listed = defaultdict(list), defaultdict(list)
        for totals in self._own_totals.values():
            for model, usage in totals.items():
                own[read_model(model).base_name].append(usage.total)
        for call in self.calls if own else ():
            is_later = call.time and self._totalled_at and call.time > self._totalled_at
            if call.usage and not is_later:
                for name, tokens in call.usage.steps or [(None, call.usage.total)]:
                    listed[read_model(name or call.model).base_name].append(tokens)
        rests = {model: _beyond(added(own[model]), added(listed[model])) for model in own}
        return {model: rest for model, rest in rests.items() if any(rest)}

    def _add_own_total(self, line: JsonObject) -> None:
        by_model = object_at(line, "modelUsage")
        usages = {model: read_usage(object_at(by_model, model)) for model in by_model}
        self._own_totals[str(line.get("startTime"))] = {m: u for m, u in usages.items() if u}
        self._totalled_at = read_time(self._last_stamp)

    def _parent(self, line: JsonObject, agent: str | None) -> _Step | None:
        """The step that a line follows. If the log lacks its parent, that is the agent's last."""
        if line.get("parentUuid", "") is None:
            is_answer = line.get("type") == "assistant"
            is_answer = is_answer or _is_tool_result(object_at(line, "message"))
            if agent is not None or not is_answer:  # an answer cannot start a conversation
                return None
        parent = self._steps.get(text_at(line, "parentUuid") or "") or self._last_steps.get(agent)
        if parent and bool(parent.side_chain) != (agent is not None):
            return self._last_steps.get(None) if agent is None else None
        return parent

    def _new_chain(self, agent: str | None) -> int:
        if agent is None:
            return 0
        self._side_chains += 1
        return self._side_chains

    @staticmethod
    def _add_user_message(
        line: JsonObject, message: JsonObject, place: LinePlace, parent: _Step
    ) -> _Step:
        if line.get("isCompactSummary"):
            return _Step(History(None, [place]), parent.side_chain, was_compacted=True)
        # The results of parallel tool calls have different parents, and all of them are sent.
        if parent.is_reply and _is_tool_result(message):
            parent.history.lines.append(place)
            return parent
        history = History(parent.history, [place])
        return _Step(history, parent.side_chain, parent.call, was_compacted=parent.was_compacted)

    def _add_reply(
        self,
        line: JsonObject,
        message: JsonObject,
        place: LinePlace,
        parent: _Step | None,
        agent: str | None,
    ) -> _Step:
        usage = _usage_of(message)
        for block in objects_at(message, "content"):
            self.called_tools.add(text_at(block, "name"))
        reply_id = text_at(message, "id") or text_at(line, "requestId")
        if reply_id and (step := self._replies.get(reply_id)):
            step.history.lines.append(place)
            # The first lines of a reply can be written before its output is complete.
            if usage and step.call and (old := step.call.usage):
                is_later = usage.total.output, len(usage.doubts)
                if message.get("stop_reason") or is_later >= (old.total.output, len(old.doubts)):
                    step.call.usage = usage
            return step

        parent = parent or _Step(History(None, []), self._new_chain(agent))
        history = History(parent.history, [place])
        step = _Step(history, parent.side_chain, parent.call, True, parent.was_compacted)
        if usage is None:
            self.add_unknown("assistant without usage")
        elif any(usage.total) or usage.doubts:  # the agent's own error messages have a usage of 0
            time = read_time(line.get("timestamp"))
            call = LoggedCall(place, text_at(message, "model"), time, usage, parent.history)
            call.request_line = self._requests.place_of(text_at(line, "requestRef"))
            call.diagnosis = read_diagnosis(message)
            self._link(call, parent)
            step.call = call
            if reply_id:
                self._replies[reply_id] = step
        return step

    def _link(self, call: LoggedCall, parent: _Step) -> None:
        """Record a call, with the call whose cache entry it could read."""
        last = self._last_calls.get(parent.side_chain)
        call.side_chain, call.previous = parent.side_chain, parent.call or last
        if parent.call is None and parent.was_compacted:
            call.rewrite = COMPACTED
        elif parent.call is not last:
            call.rewrite = "messages were removed"
        self._last_calls[parent.side_chain] = call
        self.calls.append(call)


def _usage_of(message: JsonObject) -> Usage | None:
    """Older versions log the output as it was when the stream began, which is a few tokens."""
    usage = read_usage(object_at(message, "usage"))
    if usage and message.get("stop_reason", "") is None:
        blocks = objects_at(message, "content")
        texts = (str(b.get("text") or b.get("thinking") or b.get("input") or "") for b in blocks)
        if sum(map(len, texts)) > _MOST_CHARACTERS * (usage.total.output + 1):
            usage.doubts += (_PLACEHOLDER,)
    return usage


def _beyond(own: TokenUsage, listed: TokenUsage) -> TokenUsage:
    """What the agent's total has more. It does not say how long the written entries live."""
    read, written = own.cache_read - listed.cache_read, own.written - listed.written
    fresh = max(own.input - listed.input - read - written, 0)
    read, written, output = max(read, 0), max(written, 0), max(own.output - listed.output, 0)
    for_an_hour = written if listed.cache_write_1h > listed.cache_write else 0
    return TokenUsage(fresh + read + written, output, read, written - for_an_hour, for_an_hour)


def _is_tool_result(message: JsonObject) -> bool:
    content = message.get("content")
    first = content[0] if isinstance(content, list) and content else None
    return isinstance(first, dict) and first.get("type") == "tool_result"
