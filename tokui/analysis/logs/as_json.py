"""A log's report as the object that `log --json` prints."""

from collections.abc import Sequence
from typing import Any

from tokui.analysis.logs.misses import CacheMiss
from tokui.analysis.logs.report import LogReport, PricedCall
from tokui.models.prices import TokenUsage


def log_as_json(report: LogReport, calls: Sequence[PricedCall]) -> dict[str, Any]:
    """The totals of the whole log, and the calls that are to be listed."""
    return {
        "encoding": None,  # the figures are the provider's, and no tokenizer is used
        **report.trust.as_json(),
        "format": report.format.name,
        "dollars": report.dollars,
        **_usage_as_json(report.usage),
        "misses": len(report.misses),
        "lost_dollars": report.lost_dollars,
        "calls": [_call_as_json(call) for call in calls],
        "unknown_lines": dict(report.unknown_lines),
        "errors": [{"line": line, "message": cause} for line, cause in report.broken_lines],
        "unfinished_last_line": report.is_last_line_unfinished,
    }


def _call_as_json(call: PricedCall) -> dict[str, Any]:
    return {
        "call": call.number,
        "line": call.line,
        "time": call.time.isoformat() if call.time else None,
        "model": call.model,
        "side_chain": call.side_chain or None,
        **_usage_as_json(call.usage),
        "limit": call.limit,
        "dollars": call.dollars,
        "miss": _miss_as_json(call.miss) if call.miss else None,
    }


def _usage_as_json(usage: TokenUsage) -> dict[str, float]:
    return {
        "input_tokens": usage.input,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write + usage.cache_write_1h,
        "output_tokens": usage.output,
    }


def _miss_as_json(miss: CacheMiss) -> dict[str, Any]:
    return {
        "cause": miss.cause.value,
        "detail": miss.detail,
        "tokens": miss.tokens,
        "dollars": miss.dollars,
        **miss.trust.as_json(),
    }
