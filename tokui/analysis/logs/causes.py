"""Say why a call missed the cache and where, and what the whole log shows about its cache."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from tokui.analysis.logs.misses import (
    CHARACTERS_PER_TOKEN,
    MissFinder,
    figures_of,
    least_cached,
)
from tokui.inputs.logs.calls import COMPACTED, LoggedCall, is_whole
from tokui.models.model import read_model

_SHORTEST_LIFETIME = 300  # seconds; it is assumed where a provider promises none
_HOUR = 3600
_CALLS_SEARCHED = 100  # back from a miss for the call that wrote the entry, or for a shared start
_TEXT_REASONS = ("system", "tools", "messages", "input", "context")


class MissCause(StrEnum):
    """Why a call missed the cache, as far as the log shows."""

    EXPIRED = "expired"
    MODEL_CHANGED = "model-changed"
    HISTORY_REWRITTEN = "history-rewritten"
    SETTINGS_CHANGED = "settings-changed"
    UNKNOWN = "unknown"


class Explanation(NamedTuple):
    """The cause of a miss. It may quote the log, so it is not safe to print as it is."""

    cause: MissCause
    detail: str
    where: str | None = None  # the part of the request, and its text around the first difference


def explain(finder: MissFinder, call: LoggedCall, earlier: LoggedCall | None) -> Explanation:
    """The provider's own reason decides the cause, if the reply has one."""
    found = _from_the_log(finder, call, earlier) if earlier else None
    if call.diagnosis is None:
        return found or Explanation(MissCause.UNKNOWN, "the cause is unknown")
    reason = call.diagnosis[0]
    cause = MissCause.HISTORY_REWRITTEN if reason.startswith(_TEXT_REASONS) else None
    cause = MissCause.MODEL_CHANGED if reason == "model_changed" else cause
    words = f"the provider says “{reason.replace('_', ' ')}”"
    if found and found.where:
        words, where = f"{words}; {found.detail}", found.where
    else:
        where = None
    return Explanation(cause or MissCause.SETTINGS_CHANGED, words, where)


def _from_the_log(finder: MissFinder, call: LoggedCall, earlier: LoggedCall) -> Explanation:
    was, now = (read_model(each.model).base_name for each in (earlier, call))
    if was and now and was != now:
        return Explanation(MissCause.MODEL_CHANGED, f"the model changed from {was}", "the model")
    rewritten = Explanation(MissCause.HISTORY_REWRITTEN, f"history rewritten: {call.rewrite}")
    if call.rewrite == COMPACTED:
        return rewritten._replace(where="the messages")
    change, lifetime = None, _lifetime(earlier)
    if not finder.log.only_adds(call, earlier):
        from tokui.analysis.logs.prompts import asked_lifetime, first_change

        old, new = finder.prompt(earlier), finder.prompt(call)
        lifetime = (old and asked_lifetime(old)) or lifetime
        if old and new and is_whole(old.request) and is_whole(new.request):
            change = first_change(old, new, goes_on=call.previous is not None)
    idle = (call.time - earlier.time).total_seconds() if call.time and earlier.time else None
    has_expired = idle is not None and idle > lifetime
    if change and not (has_expired and change.is_late):
        cause = MissCause.SETTINGS_CHANGED if change.is_setting else MissCause.HISTORY_REWRITTEN
        return Explanation(cause, change.words, change.where)
    if call.rewrite and not change:
        return rewritten
    if idle and has_expired:
        return Explanation(MissCause.EXPIRED, f"the entry expired after {_duration(idle)} unused")
    if idle is not None and abs(idle) < 1 and not call.previous:
        return Explanation(MissCause.UNKNOWN, "both calls were sent before the entry was written")
    words, new = "the cause is unknown", finder.prompt(call)
    if new and is_whole(new.request):
        words += ": nothing that was cached has changed"
    elif new and new.request.messages and new.request.messages[-1].role == "user":
        words += "; it is the first call after a user's message"
    return Explanation(MissCause.UNKNOWN, words)


def _lifetime(call: LoggedCall) -> int:
    """The seconds that a call's cache entry lives. The latest call that wrote to it decides."""
    writer = call
    for _ in range(_CALLS_SEARCHED):
        if writer.previous is None or (writer.usage and writer.usage.total.written):
            break
        writer = writer.previous
    if writer.usage and writer.usage.total.cache_write_1h and not writer.usage.total.cache_write:
        return _HOUR
    rules = figures_of(call.model).cache
    return min(rules.lifetimes.values() if rules else (), default=_SHORTEST_LIFETIME)


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 120:
        return f"{minutes} minutes"
    return f"{round(minutes / 60)} hours" if minutes < 48 * 60 else f"{round(minutes / 1440)} days"


def never_read(missed: Sequence[tuple[int, int | None, LoggedCall]]) -> Iterator[str]:
    """Find an entry that was written again and again. Each item is a miss's two calls' numbers."""
    runs: dict[int | None, tuple[int, int]] = {}  # by the last call: the writes, and the first call
    for number, against, call in missed:
        if against and call.usage and call.usage.first.written and not call.usage.first.cache_read:
            writes, first = runs.pop(against, (1, against))
            runs[number] = writes + 1, first
    last, (writes, first) = max(runs.items(), key=lambda run: run[1][0], default=(0, (0, 0)))
    if writes > 2:
        yield (f"An entry was written {writes:,} times and never read (calls {first} to {last}).")


def no_breakpoint(finder: MissFinder, calls: Sequence[LoggedCall]) -> Iterator[str]:
    """Find a long start that two calls share, in a cache that stores only up to a breakpoint."""
    unread = ((n, call) for n, call in enumerate(calls, 1) if _could_have_read(call))
    latest: dict[str | None, tuple[int, LoggedCall]] = {}
    for number, call in islice(unread, _CALLS_SEARCHED):
        first, earlier = latest.get(call.model, (0, None))
        latest[call.model] = number, call
        if earlier and (old := finder.prompt(earlier)) and (new := finder.prompt(call)):
            from tokui.analysis.logs.prompts import start_without_breakpoint

            size = old.size(len(old.blocks)) / CHARACTERS_PER_TOKEN
            size = earlier.usage.first.input if earlier.usage else size
            tokens = (
                round(size * start_without_breakpoint(old, new)) if is_whole(old.request) else 0
            )
            if tokens >= least_cached(call):
                yield (
                    f"Calls {first} and {number} start with the same ~{tokens:,} tokens, which "
                    "have no cache breakpoint. Put one at the end of that start."
                )
                return


def _could_have_read(call: LoggedCall) -> bool:
    if call.history or (
        call.usage and (call.usage.first.cache_read or call.usage.first.input < 512)
    ):
        return False
    rules = figures_of(call.model).cache
    return rules is not None and (rules.explicit_breakpoints or not rules.automatic)
