"""Write chat reports as the JSON that `tokui chat --json` prints."""

from collections.abc import Sequence

from tokui.chat.report import ChatReport
from tokui.chat.request import Json
from tokui.count import Count
from tokui.models.prices import total_cost

SECOND_REPLY = "The conversation ends with the assistant, and a new reply is opened after it."
SECOND_REPLY_HINT = f"{SECOND_REPLY} Use --no-generation-prompt to count it as it stands."


def as_data(reports: Sequence[ChatReport], *, prompts: bool = False) -> Json:
    """The fields of one request. For several: their total, and each one's under `requests`."""
    results = [_one(report) | ({"prompt": report.prompt} if prompts else {}) for report in reports]
    if len(results) == 1:
        return results[0]
    total = sum((report.count for report in reports), Count())
    fits = {report.fits for report in reports}
    return {
        "encoding": ", ".join(dict.fromkeys(report.encoding for report in reports)),
        **total.as_json(),
        "error": total.trust.error,
        "cost": total_cost(report.cost for report in reports),
        "calls": reports[0].plan.calls,
        "fits": False if False in fits else None if None in fits else True,
        "parts": list(map(_as_part, reports)),
        "requests": results,
    }


def _as_part(report: ChatReport) -> Json:
    label, position = report.request.title, report.request.position
    return {"kind": "request", "label": label, "tokens": report.tokens, "position": position}


def _one(report: ChatReport) -> Json:
    largest = report.largest_tool
    return {
        "encoding": report.encoding,
        **report.trust.as_json(),
        "assumption": report.trust.assumption,
        "error": report.trust.error,
        "method": report.method.value,
        "format": report.request.format,
        "line": report.request.line,
        "item": report.request.item,
        "tokens": report.tokens,
        "parts": [
            {
                "kind": part.kind.value,
                "label": part.label,
                "number": part.number or None,
                "tokens": part.tokens,
                "position": part.position,
                "deferred": part.deferred,
            }
            for part in report.parts
        ],
        "dearest_tool": largest.label if largest else None,
        "cost": report.cost,
        "calls": report.plan.calls,
        "reserve": report.reserve,
        "window": report.window,
        "input_limit": report.input_limit,
        "free": report.free,
        "fits": report.fits,
        "breakpoints": [
            {
                "part": point.part,
                "prefix": point.prefix,
                "seconds": point.seconds,
                "too_short": report.is_too_short(point),
            }
            for point in report.breakpoints
        ],
        "not_counted": list(report.uncounted),
        "warnings": [*report.warnings, *([SECOND_REPLY_HINT] if report.opens_second_reply else [])],
    }
