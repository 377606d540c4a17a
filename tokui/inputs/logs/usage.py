"""Read what all logs have: a provider's usage, a time, and values that may have any type."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

from tokui.errors import InputError
from tokui.models.prices import TokenUsage

JsonObject = dict[str, Any]

_MAX_TOKENS = 10**12
_LAST_SECOND = 10**11  # a larger time since 1970 is in milliseconds
_EMPTY: JsonObject = {}
_USUAL_TIERS = (None, "", "standard", "default", "auto")

# For each key that gives the input: the keys of the output, of cache reads and of cache writes.
# A key can be in the usage itself, or in the object with its details.
_OPENAI_CACHE = (
    ("cached_tokens", "cached_input_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens"),
    ("cache_write_tokens", "cache_write_input_tokens", "cache_creation_input_tokens"),
)
_KEYS: dict[str, tuple[tuple[str, ...], ...]] = {
    "prompt_tokens": (("completion_tokens",), *_OPENAI_CACHE),
    "input_tokens": (("output_tokens",), *_OPENAI_CACHE),
    "promptTokenCount": (
        ("candidatesTokenCount", "thoughtsTokenCount"),
        ("cachedContentTokenCount",),
        (),
    ),
    "prompt_token_count": (
        ("candidates_token_count", "thoughts_token_count"),
        ("cached_content_token_count",),
        (),
    ),
    "inputTokens": (
        ("outputTokens",),
        ("cacheReadInputTokens",),
        ("cacheWriteInputTokens", "cacheCreationInputTokens"),
    ),
}
_DETAILS = ("prompt_tokens_details", "input_tokens_details", "cache_creation")
_TOOL_INPUT = ("toolUsePromptTokenCount", "tool_use_prompt_token_count")
# These are sums or parts of the figures above, and have the same price.
_INCLUDED = """
    total_tokens totalTokens totalTokenCount total_token_count reasoning_tokens thinking_tokens
    reasoning_output_tokens text_tokens image_tokens prompt_cache_miss_tokens ttl_30m_tokens
    accepted_prediction_tokens rejected_prediction_tokens ephemeral_5m_input_tokens
    ephemeral_1h_input_tokens cacheReadInputTokenCount cacheWriteInputTokenCount
    cache_creation_tokens
"""
_KNOWN = frozenset(
    [*_KEYS, *_TOOL_INPUT, *_INCLUDED.split()]
    + [key for columns in _KEYS.values() for keys in columns for key in keys]
)
_PLAIN = _KNOWN.difference(_TOOL_INPUT).union(_DETAILS, ["completion_tokens_details"])


@dataclass(slots=True)
class Usage:
    """What a call was billed for. The input always includes the part that was cached."""

    total: TokenUsage
    first: TokenUsage  # of the request itself, where the provider went through several steps
    last: TokenUsage  # of the context that those steps ended with
    steps: tuple[tuple[str | None, TokenUsage], ...] = ()  # each with its own model, if it has one
    tier: str | None = None  # the speed or the service tier, unless it is the usual one
    doubts: tuple[str, ...] = ()  # why the figures may not be the whole bill


def read_usage(usage: JsonObject, tier: object = None) -> Usage | None:
    """Read any provider's usage. `tier` is the service tier that is named beside it."""
    for key in _KEYS:
        if key in usage:
            break
    else:
        return None
    first = last = total = _figures(usage, key)
    doubts = () if _KNOWN.issuperset(usage) else _unknown_keys(usage)
    for name in (key, _KEYS[key][0][0]) if None in usage.values() else ():
        if usage.get(name, 0) is None and (name == key or "tokens" in key):
            doubts += (f"a usage has no figure for {name}",)
    if not (tier or doubts) and _PLAIN.issuperset(usage):
        return Usage(total, total, total)
    steps: list[tuple[str | None, TokenUsage]] = []
    if usage.get("iterations"):
        turns = []
        for step in objects_at(usage, "iterations"):
            steps.append((text_at(step, "model"), _figures(step, key)))
            if (kind := step.get("type")) not in ("compaction", "advisor_message"):
                turns.append(steps[-1][1])
                doubts += () if kind == "message" else (f"a usage has a step “{kind!s:.40}”",)
        steps += [] if turns else [(None, total)]
        first, last = (turns[0], turns[-1]) if turns else (total, total)
        total = added(tokens for _, tokens in steps)
    elif key != "input_tokens" and (by_tools := _first_figure(usage, _TOOL_INPUT)):
        total = total._replace(input=total.input + by_tools)
    for named in (usage.get("speed"), usage.get("service_tier"), tier):
        if named not in _USUAL_TIERS:
            return Usage(total, first, last, tuple(steps), str(named)[:40].lower(), doubts)
    return Usage(total, first, last, tuple(steps), None, doubts)


def _figures(usage: JsonObject, key: str) -> TokenUsage:
    outputs, reads, writes = _KEYS[key]
    whole, output, is_apart = tokens_at(usage, key), 0, key == "inputTokens"
    for name in outputs:
        output += tokens_at(usage, name)
    if len(usage) == 2 + ("total_tokens" in usage) and output:  # it says nothing of a cache
        return TokenUsage(whole, output, 0, 0, 0)
    if key == "input_tokens":  # Anthropic's leaves out the cached part, and OpenAI's does not
        is_apart = "input_tokens_details" not in usage and "cached_input_tokens" not in usage
    for name in _DETAILS:
        if name in usage:
            usage = usage | object_at(usage, name)
    read, written = _first_figure(usage, reads), _first_figure(usage, writes)
    if not is_apart:
        return TokenUsage(whole, output, read, written, 0)
    for_an_hour = tokens_at(usage, "ephemeral_1h_input_tokens")
    written = written or for_an_hour + tokens_at(usage, "ephemeral_5m_input_tokens")
    for_an_hour = min(for_an_hour, written)
    return TokenUsage(whole + read + written, output, read, written - for_an_hour, for_an_hour)


def _first_figure(usage: JsonObject, keys: tuple[str, ...]) -> int:
    for key in keys:
        if key in usage and (tokens := tokens_at(usage, key)):
            return tokens
    return 0


def _unknown_keys(usage: JsonObject, above: str = "") -> tuple[str, ...]:
    found: tuple[str, ...] = ()
    for key in usage:
        if key in _KNOWN or not (value := usage[key]):
            continue
        if type(value) is dict:
            if any(value.values()) and not _KNOWN.issuperset(value):
                found += _unknown_keys(value, f"{above}{key}.")
        elif type(value) in (int, float) and ("token" in (above + key).lower() or "search" in key):
            found += (f"a usage has “{(above + key)[:80]}”, which tokui does not price",)
    return found


def added(usages: Iterable[TokenUsage]) -> TokenUsage:
    listed = list(usages)
    return TokenUsage(*(sum(map(itemgetter(n), listed)) for n in range(len(TokenUsage._fields))))


def object_at(parent: JsonObject, key: str) -> JsonObject:
    """The object under a key, or an empty one if something else is there."""
    value = parent.get(key)
    return value if type(value) is dict else _EMPTY


def objects_at(parent: JsonObject, key: str) -> list[JsonObject]:
    """The objects in the list under a key."""
    value = parent.get(key)
    return [item for item in value if type(item) is dict] if type(value) is list else []


def texts_at(parent: JsonObject, key: str) -> list[str]:
    """The strings in the list under a key."""
    value = parent.get(key)
    return [item for item in value if type(item) is str] if type(value) is list else []


def text_at(parent: JsonObject, key: str) -> str | None:
    """The string under a key, or None if something else is there."""
    value = parent.get(key)
    return value if type(value) is str else None


def tokens_at(parent: JsonObject, key: str) -> int:
    """The number of tokens under a key. A key that is missing or null gives 0."""
    value = parent.get(key)
    if type(value) is int and 0 <= value <= _MAX_TOKENS:
        return value
    if value is None or (type(value) is float and 0 <= value <= _MAX_TOKENS and not value % 1):
        return int(value or 0)
    raise InputError(f"{key} is not a number of tokens")


def read_diagnosis(reply: JsonObject) -> tuple[str, int] | None:
    """The reason that a reply gives for its own cache miss, and the tokens that it missed."""
    if anthropic := object_at(object_at(reply, "diagnostics"), "cache_miss_reason"):
        reason, tokens = text_at(anthropic, "type"), anthropic.get("cache_missed_input_tokens")
    else:
        openai = object_at(reply, "prompt_cache_diagnostics")
        reason, tokens = text_at(openai, "reason"), openai.get("cache_missed_tokens")
    is_figure = type(tokens) is int and 0 <= tokens <= _MAX_TOKENS
    return (reason[:40], tokens or 0) if reason and is_figure else None


def read_time(value: object) -> datetime | None:
    """Read a time in ISO format, or in seconds or milliseconds since 1970. The default is UTC."""
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000 if value > _LAST_SECOND else value, UTC)
    except (ValueError, OverflowError, OSError):
        pass
    return None
