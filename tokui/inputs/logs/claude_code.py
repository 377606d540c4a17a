"""Claude Code's log. Each line names its parent, so the lines form a tree of conversations."""

from dataclasses import dataclass

from tokui.inputs.logs.base import LogFormat
from tokui.inputs.logs.calls import History, LinePlace, LoggedCall
from tokui.inputs.logs.fields import JsonObject, object_at, read_time, read_usage, text_at

_MESSAGES = ("user", "assistant")
_NOT_SENT = ("summary", "file-history-snapshot", "system", "queue-operation", "progress")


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

    @staticmethod
    def matches(line: JsonObject) -> bool:
        kind = line.get("type")
        if kind in _MESSAGES:
            marks = ("uuid", "parentUuid", "isSidechain", "sessionId")
            message = object_at(line, "message")
            return "usage" in message or ("content" in message and any(map(line.get, marks)))
        return kind == "file-history-snapshot" or (kind == "summary" and "leafUuid" in line)

    def add(self, line: JsonObject, place: LinePlace) -> None:
        kind, uuid = line.get("type"), text_at(line, "uuid")
        agent = (text_at(line, "agentId") or "") if line.get("isSidechain") else None
        message = object_at(line, "message") if kind in _MESSAGES else {}
        if not message and kind not in _NOT_SENT:
            self.add_unknown(kind)
        if not (message or uuid):
            return
        if uuid in self._steps:  # a resumed session writes some lines again
            self._last_steps[agent] = self._steps[uuid]
            return

        parent = self._parent(line, agent)
        if message and kind == "assistant":
            step = self._add_reply(line, message, place, parent, agent)
        elif line.get("subtype") == "compact_boundary":
            last = self._steps.get(text_at(line, "logicalParentUuid") or "")
            last = last or self._last_steps.get(agent)
            step = self._start(last.side_chain if last else self._new_chain(agent))
            step.was_compacted = True
        else:
            step = parent or self._start(self._new_chain(agent))
            if message:
                step = self._add_user_message(line, message, place, step)
        self._last_steps[agent] = step
        if uuid:
            self._steps[uuid] = step

    @staticmethod
    def as_request(line: JsonObject) -> JsonObject:
        content = object_at(line, "message").get("content") or ""
        return {"messages": [{"role": line.get("type"), "content": content}]}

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
    def _start(side_chain: int) -> _Step:
        return _Step(History(None, []), side_chain)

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
        usage = read_usage(object_at(message, "usage"))
        reply_id = text_at(message, "id") or text_at(line, "requestId")
        if reply_id and (step := self._replies.get(reply_id)):
            step.history.lines.append(place)
            # The first lines of a reply can be written before its output is complete.
            if usage and step.call and usage.output >= step.call.usage.output:
                step.call.usage = usage
            return step

        parent = parent or self._start(self._new_chain(agent))
        history = History(parent.history, [place])
        step = _Step(history, parent.side_chain, parent.call, True, parent.was_compacted)
        if usage is None:
            self.add_unknown("assistant without usage")
        elif usage.input or usage.output:  # the agent's own error messages have a usage of zero
            time = read_time(line.get("timestamp"))
            call = LoggedCall(place.number, text_at(message, "model"), time, usage, parent.history)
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
            call.rewrite = "a summary replaced it"
        elif parent.call is not last:
            call.rewrite = "messages were removed"
        self._last_calls[parent.side_chain] = call
        self.calls.append(call)


def _is_tool_result(message: JsonObject) -> bool:
    content = message.get("content")
    first = content[0] if isinstance(content, list) and content else None
    return isinstance(first, dict) and first.get("type") == "tool_result"
