"""A log's report as the object that `log --json` prints."""

from collections.abc import Mapping, Sequence
from typing import Any

from tokui.analysis.logs.report import LogReport, PricedCall
from tokui.count import Count
from tokui.models.prices import TokenUsage


def totals_as_json(report: LogReport) -> dict[str, Any]:
    return {
        "encoding": None,  # the figures are the provider's
        **report.trust.as_json(),
        "format": report.log.format.name,
        "dollars": report.dollars,
        **_usage_as_json(report.usage),
        "hit_rate": report.hit_rate,
        "misses": len(report.misses),
        "lost_dollars": report.lost_dollars,
        "notes": report.notes,
    }


def log_as_json(
    report: LogReport, calls: Sequence[PricedCall], counts: Mapping[int, Count]
) -> dict[str, Any]:
    """The totals of the whole log, and the calls that are to be listed with tokui's counts."""
    return totals_as_json(report) | {
        "advice": report.advice,
        "calls": [_call_as_json(report, call, counts.get(call.number)) for call in calls],
        "unlisted": [
            {"model": row.model, **_usage_as_json(row.usage), "dollars": row.dollars}
            for row in report.unlisted
        ],
        "unknown_lines": dict(report.unknown_lines),
        "errors": [
            {"line": line, "message": cause} | ({"file": file} if file else {})
            for file, line, cause in report.broken_lines
        ],
        "unfinished_last_line": report.log.is_last_line_unfinished,
    }


def _call_as_json(report: LogReport, call: PricedCall, count: Count | None) -> dict[str, Any]:
    logged, miss = call.logged, None
    if call.miss:
        figures = {key: getattr(call.miss, key) for key in ("against", "tokens", "dollars")}
        miss = report.explain(call)._asdict() | figures | call.miss.trust.as_json()
    return {
        "call": call.number,
        "line": logged.place[0],
        "file": report.log.file_of(logged.place),
        "time": logged.time.isoformat() if logged.time else None,
        "model": logged.model,
        "side_chain": call.side_chain or None,
        "failure": logged.failure or None,
        **_usage_as_json(call.usage),
        "counted_tokens": count.tokens if count else None,
        "limit": call.limit,
        "dollars": call.dollars,
        "miss": miss,
    }


def _usage_as_json(usage: TokenUsage | None) -> dict[str, float | None]:
    return {
        "input_tokens": usage.input if usage else None,
        "cache_read_tokens": usage.cache_read if usage else None,
        "cache_write_tokens": usage.written if usage else None,
        "output_tokens": usage.output if usage else None,
    }
