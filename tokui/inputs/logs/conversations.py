"""In a log of requests, find the earlier call whose cache entry each request could read."""

from collections import deque
from typing import Any, NamedTuple

from tokui.inputs.logs.calls import LoggedCall

_REMEMBERED = 16  # how many recent conversations a request is compared with
_BREAKPOINT_KEYS = frozenset(("cache_control", "prompt_cache_breakpoint"))


class LoggedPrompt(NamedTuple):
    """The parts of a request that a cache compares, as parsed JSON, and the call that sent them."""

    tools: Any
    system: Any
    messages: list[Any]
    call: LoggedCall


class _Conversation(NamedTuple):
    latest: LoggedPrompt
    first_text: str  # of its first message
    last_text: str


class RecentConversations:
    """The latest request of each recent conversation. Their lines can be mixed in the log."""

    def __init__(self) -> None:
        self._recent: deque[_Conversation] = deque(maxlen=_REMEMBERED)  # the newest first

    def link(self, prompt: LoggedPrompt) -> None:
        """Set the `previous`, `rewrite` and `shared_tokens` of the prompt's call."""
        call, messages = prompt.call, prompt.messages or [None]
        new = _Conversation(prompt, _text_of(messages[0]), _text_of(messages[-1]))
        if found := self._continued(new):
            index, call.rewrite = found
            call.previous = self._recent[index].latest.call
            del self._recent[index]
        elif earlier := self._with_same_start(new):
            call.previous, call.shared_tokens = earlier.call, _shared_tokens(earlier, prompt)
        self._recent.appendleft(new)

    def _continued(self, new: _Conversation) -> tuple[int, str] | None:
        """The index of the conversation that a request continues, and how it rewrites it."""
        prompt, rewritten = new.latest, None
        texts: set[str] = set()
        was_first_tried = False
        for index, (earlier, first_text, last_text) in enumerate(self._recent):
            # Comparing texts first avoids most of the full comparisons.
            if first_text == new.first_text and not was_first_tried:
                was_first_tried = True
            elif last_text not in (texts := texts or set(map(_text_of, prompt.messages))):
                continue
            shared = _shared_messages(earlier, prompt)
            left = len(earlier.messages) - shared
            change = _changed_start(earlier, prompt)
            if not (left or change):
                return index, ""
            # A request that differs only in its last message is another question, not a rewrite.
            if rewritten is None and (
                not left
                or (shared and left > 1)
                or any(_same(earlier.messages[-1], other) for other in prompt.messages[shared:])
            ):
                rewritten = index, change or "an old message changed"
        return rewritten

    def _with_same_start(self, new: _Conversation) -> LoggedPrompt | None:
        """A separate conversation with the same tools and system prompt."""
        alike = [old for old in self._recent if old.first_text == new.first_text]
        earlier = (old.latest for old in (*alike, *self._recent))
        return next((old for old in earlier if not _changed_start(old, new.latest)), None)


def _changed_start(earlier: LoggedPrompt, prompt: LoggedPrompt) -> str:
    if not _same(earlier.tools, prompt.tools):
        return "the tools changed"
    return "" if _same(earlier.system, prompt.system) else "a new system prompt"


def _shared_tokens(earlier: LoggedPrompt, prompt: LoggedPrompt) -> int:
    """About how many tokens two separate conversations share at their start."""
    if prompt.call.usage.cache_read:  # the provider found the shared start
        return int(prompt.call.usage.cache_read)
    if earlier.call.shared_tokens and earlier.call.usage.cache_read:
        return int(earlier.call.usage.cache_read)
    shared = _shared_messages(earlier, prompt)
    start = _length(prompt.tools) + _length(prompt.system) + _length(prompt.messages[:shared])
    return int(prompt.call.usage.input * start / (start + _length(prompt.messages[shared:]) + 1))


def _shared_messages(earlier: LoggedPrompt, prompt: LoggedPrompt) -> int:
    old, new = earlier.messages, prompt.messages
    if new[: len(old)] == old:
        return len(old)
    pairs = enumerate(zip(old, new, strict=False))
    different = (index for index, (a, b) in pairs if a != b and not _same(a, b))
    return next(different, min(len(old), len(new)))


def _same(a: Any, b: Any) -> bool:
    """Whether two parts of requests are equal, apart from where their cache breakpoints are."""
    if a == b:
        return True
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_same(a.get(key), b.get(key)) for key in (a.keys() | b) - _BREAKPOINT_KEYS)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, list) and isinstance(b, str):  # a text becomes a block to get a breakpoint
        return _same(a, [{"type": "text", "text": b}])
    return isinstance(a, str) and isinstance(b, list) and _same(b, a)


def _text_of(value: Any) -> str:
    """A message's first text. Equal messages have equal texts, and most others do not."""
    while value and not isinstance(value, str):
        if isinstance(value, dict):
            get = value.get
            value = get("content") or get("text") or get("parts") or get("output")
        else:
            value = value[0] if isinstance(value, list) else ""
    return value or ""


def _length(value: Any) -> int:
    """The characters in a value's strings."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return sum(map(_length, value.values()))
    return sum(map(_length, value)) if isinstance(value, list) else 0
