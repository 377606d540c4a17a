"""Decide whether a call missed the prompt cache, why, and what that cost."""

from enum import StrEnum
from typing import NamedTuple

from tokui.count import EXACT, Trust, estimate
from tokui.inputs.logs.calls import LoggedCall
from tokui.models.model import read_model
from tokui.models.prices import Price, TokenUsage

# A provider often serves a little less than it stored. A loss is a miss when it is more than
# _SMALL_LOSS tokens, and also either _LARGE_SHARE of the entry or _LARGE_LOSS tokens.
_SMALL_LOSS = 256
_LARGE_SHARE = 0.1
_LARGE_LOSS = 10_000
# In seconds. OpenAI gives no fixed lifetime, so Anthropic's shorter one is assumed for it too.
_ANTHROPIC = read_model("claude").figures.cache
assert _ANTHROPIC, "the file of figures has Anthropic's cache rules"
_SHORT_LIFETIME, _LONG_LIFETIME = _ANTHROPIC.lifetimes["5m"], _ANTHROPIC.lifetimes["1h"]
_CALLS_SEARCHED = 100  # back from a miss, for the call that wrote the entry


class MissCause(StrEnum):
    """Why a call missed the cache, as far as the log shows."""

    EXPIRED = "expired"
    MODEL_CHANGED = "model-changed"
    HISTORY_REWRITTEN = "history-rewritten"
    UNKNOWN = "unknown"


class CacheMiss(NamedTuple):
    """Input that an earlier call left in the cache, and that this call paid for again."""

    cause: MissCause
    detail: str  # the cause in words
    tokens: int
    dollars: float | None  # how much more they cost than reading them from the cache
    trust: Trust


def find_miss(call: LoggedCall, price: Price | None) -> CacheMiss | None:
    """The call's miss, or None if it read all that it could expect from the cache."""
    previous, usage = call.previous, call.usage
    if previous is None:
        return None
    reusable = min(_left_in_cache(previous), usage.input)
    if call.shared_tokens is not None:
        is_cached = call.shared_tokens >= (read_model(call.model).figures.least_cached or 0)
        reusable = min(reusable, call.shared_tokens) if is_cached else 0
    lost = int(reusable - usage.cache_read)
    if lost <= _SMALL_LOSS or lost < min(reusable * _LARGE_SHARE, _LARGE_LOSS):
        return None
    paid = price.cost(usage) if price else None
    cheaper = price.cost(_read_from_cache(usage, lost)) if price else None
    dollars = None if paid is None or cheaper is None else paid - cheaper
    return CacheMiss(
        *_cause(call, previous),
        lost,
        dollars,
        EXACT if call.shared_tokens is None else estimate("the shared start is estimated"),
    )


def _left_in_cache(call: LoggedCall) -> float:
    """The tokens at the start of a call's input that were in the cache after it."""
    usage, figures = call.usage, read_model(call.model).figures
    if figures.cache and figures.cache.automatic and usage.input >= (figures.least_cached or 0):
        return usage.input - usage.input % figures.cache.step
    return usage.cache_read + usage.cache_write + usage.cache_write_1h


def _read_from_cache(usage: TokenUsage, tokens: int) -> TokenUsage:
    """The usage if `tokens` more had been read from the cache, and so had not been written."""
    for_an_hour = min(tokens, usage.cache_write_1h)
    return usage._replace(
        cache_read=usage.cache_read + tokens,
        cache_write=max(usage.cache_write - (tokens - for_an_hour), 0),
        cache_write_1h=usage.cache_write_1h - for_an_hour,
    )


def _cause(call: LoggedCall, previous: LoggedCall) -> tuple[MissCause, str]:
    if (
        call.model
        and previous.model
        and read_model(call.model).base_name != read_model(previous.model).base_name
    ):
        return (
            MissCause.MODEL_CHANGED,
            f"the model changed from {read_model(previous.model).base_name}",
        )
    if call.rewrite:
        return MissCause.HISTORY_REWRITTEN, f"history rewritten: {call.rewrite}"
    idle = (call.time - previous.time).total_seconds() if call.time and previous.time else 0
    if idle > _SHORT_LIFETIME and idle > _lifetime(previous):
        return MissCause.EXPIRED, f"the entry expired after {_duration(idle)} unused"
    return MissCause.UNKNOWN, "the cause is unknown"


def _lifetime(call: LoggedCall) -> int:
    """The seconds that a call's cache entry lives. The latest call that wrote to it decides."""
    writer = call
    for _ in range(_CALLS_SEARCHED):
        if writer.usage.cache_write or writer.usage.cache_write_1h or writer.previous is None:
            break
        writer = writer.previous
    is_long = writer.usage.cache_write_1h and not writer.usage.cache_write
    return _LONG_LIFETIME if is_long else _SHORT_LIFETIME


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 120:
        return f"{minutes} minutes"
    return f"{round(minutes / 60)} hours" if minutes < 48 * 60 else f"{round(minutes / 1440)} days"
