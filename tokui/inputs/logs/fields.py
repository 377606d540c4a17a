"""Read the fields that all logs have: a provider's usage, a time and a name."""

from datetime import UTC, datetime
from typing import Any

from tokui.errors import InputError
from tokui.models.prices import TokenUsage

JsonObject = dict[str, Any]

_MAX_TOKENS = 10**12
_LAST_SECOND = 10**11  # a larger time since 1970 is in milliseconds
_EMPTY: JsonObject = {}


def object_at(parent: JsonObject, key: str) -> JsonObject:
    """The object under a key, or an empty one if something else is there."""
    value = parent.get(key)
    return value if isinstance(value, dict) else _EMPTY


def text_at(parent: JsonObject, key: str) -> str | None:
    """The string under a key, or None if something else is there."""
    value = parent.get(key)
    return value if isinstance(value, str) else None


def tokens_at(parent: JsonObject, key: str) -> int:
    """The number of tokens under a key. A key that is missing or null gives 0."""
    value = parent.get(key)
    if value is None:
        return 0
    if type(value) in (int, float) and 0 <= value <= _MAX_TOKENS and value == int(value):
        return int(value)
    raise InputError(f"{key} is not a number of tokens")


def read_usage(usage: JsonObject) -> TokenUsage | None:
    """Read any provider's usage object. The result's input always includes the cached part."""
    if "prompt_tokens" in usage:  # Chat Completions. A gateway may add Anthropic's keys to it.
        details = object_at(usage, "prompt_tokens_details")
        return TokenUsage(
            tokens_at(usage, "prompt_tokens"),
            tokens_at(usage, "completion_tokens"),
            tokens_at(details, "cached_tokens") or tokens_at(usage, "cache_read_input_tokens"),
            tokens_at(details, "cache_write_tokens")
            or tokens_at(usage, "cache_creation_input_tokens"),
        )
    if "input_tokens_details" in usage or "cached_input_tokens" in usage:  # Responses, or Codex
        details = object_at(usage, "input_tokens_details")
        return TokenUsage(
            tokens_at(usage, "input_tokens"),
            tokens_at(usage, "output_tokens"),
            tokens_at(details, "cached_tokens") or tokens_at(usage, "cached_input_tokens"),
            tokens_at(details, "cache_write_tokens"),
        )
    if "input_tokens" in usage:
        return _anthropic_usage(usage)
    for prompt, reply, thoughts, cached in _GEMINI_KEYS:
        if prompt in usage:
            output = tokens_at(usage, reply) + tokens_at(usage, thoughts)
            return TokenUsage(tokens_at(usage, prompt), output, tokens_at(usage, cached))
    return None


_GEMINI_KEYS = (
    ("promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount", "cachedContentTokenCount"),
    (
        "prompt_token_count",
        "candidates_token_count",
        "thoughts_token_count",
        "cached_content_token_count",
    ),
)


def _anthropic_usage(usage: JsonObject) -> TokenUsage:
    """Anthropic's `input_tokens` leaves out what was read from the cache or written to it."""
    read = tokens_at(usage, "cache_read_input_tokens")
    by_lifetime = object_at(usage, "cache_creation")
    for_an_hour = tokens_at(by_lifetime, "ephemeral_1h_input_tokens")
    written = tokens_at(usage, "cache_creation_input_tokens") or (
        for_an_hour + tokens_at(by_lifetime, "ephemeral_5m_input_tokens")
    )
    for_an_hour = min(for_an_hour, written)
    whole = tokens_at(usage, "input_tokens") + read + written
    output = tokens_at(usage, "output_tokens")
    return TokenUsage(whole, output, read, written - for_an_hour, for_an_hour)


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
