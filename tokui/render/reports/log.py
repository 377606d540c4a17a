"""Draw a log: the table of its calls, and the chart above its outline."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING

from tokui.analysis.logs.causes import Explanation
from tokui.analysis.logs.report import CacheMiss, LogReport, PricedCall
from tokui.count import Count, counted, figure, lowest
from tokui.models.model import read_model
from tokui.models.prices import TokenUsage
from tokui.render.parts.cost import money, share
from tokui.text.standins import visible

if TYPE_CHECKING:
    from rich.text import Text

    from tokui.analysis.logs.followed import ShownCall
    from tokui.analysis.outline.tree import Outline
    from tokui.render.parts.styles import Styles

_LEVELS = "▁▂▃▄▅▆▇█"
_HIT, _MISS = "·", "✕"
_LABEL_WIDTH = len("context  ")
_CLOCK = [f"{number:02}" for number in range(60)]
_FIGURES = ("input", "cache read", "cache write", "output", "cost")


def log_lines(
    report: LogReport, calls: Sequence[PricedCall], counts: Mapping[int, Count] | None = None
) -> Iterator[str]:
    """A row for each of the calls, and the totals of the whole log.

    These are plain strings, because a log can have more rows than rich draws in a second.
    """
    rows: list[tuple[str, ...]] = [("call", "time", *_FIGURES, "model")]
    rows += [
        (str(call.number), _clock(call), *_figures(call.usage, call.dollars), _speaker(call))
        for call in calls
    ]
    rows += [
        ("+", "", *_figures(row.usage, row.dollars), _name(row.model)) for row in report.unlisted
    ]
    total = _figures(report.usage if report.billed else None, report.dollars)
    rows.append(("total", "", *total[:-1], money(report.dollars, report.trust), ""))
    if counts:
        own = [counts.get(call.number) for call in calls]
        column = ["counted", *(figure(each.tokens, each.trust) if each else "" for each in own)]
        column += [""] * (len(rows) - len(column))
        rows = [(*row[:2], cell, *row[2:]) for row, cell in zip(rows, column, strict=True)]
        rows[0] = tuple(title.replace("cache write", "written") for title in rows[0])  # for room
    lines = _aligned(rows)
    indent = len(lines[0]) - len(lines[0].lstrip()) + len("call")
    if calls:
        yield lines[0]
        for call, line in zip(calls, lines[1:], strict=False):
            yield line
            if call.miss:
                why = report.explain(call)
                yield f"{_MISS:>{indent}}  cache miss, {_lost(call.miss)}: {visible(why.detail)}"
                if why.where:
                    yield f"{'':{indent}}  {_place_in_words(call.miss, why)}"
        yield from lines[len(calls) + 1 :]
        yield ""
    yield f"{report.log.format.title}: {counted(len(report.calls), 'call')} · {_cache(report)}"
    if report.unlisted:
        yield "The row + is in the agent's own total and in no line, as a compaction is."
    largest = max(report.calls, key=lambda call: call.context, default=None)
    if largest and largest.context:
        yield f"The largest input is at call {largest.number}: {_fill(largest)} tokens."
    yield from report.advice


def logs_lines(reports: Sequence[LogReport]) -> list[str]:
    """A row for each of several logs."""
    rows = [("last call", "calls", "input", "read", "misses", "lost", "cost", "log")]
    for report in reports:
        times = [call.logged.time for call in report.calls if call.logged.time]
        usage, lost = report.usage, report.lost_dollars
        rows.append(
            (
                f"{max(times):%Y-%m-%d %H:%M}" if times else "",
                *(f"{len(report.calls):,}", f"{usage.input:,}", _read_share(usage)),
                *(f"{len(report.misses):,}", money(lost) if lost else ""),
                *(money(report.dollars, report.trust), visible(report.log.input.name)),
            )
        )
    return _aligned(rows)


def _aligned(rows: Sequence[tuple[str, ...]]) -> list[str]:
    """Each column but the last is aligned at the right."""
    widths = [max(map(len, set(map(itemgetter(n), rows)))) for n in range(len(rows[0]))]
    pattern = "".join(f"%{width}s  " for width in widths[:-1]) + "%s"
    return [*map(str.rstrip, map(pattern.__mod__, rows))]


def outline_header(outline: "Outline", styles: "Styles", width: int) -> "list[Text]":
    """How the context grew, which calls missed the cache, and the chosen call with its miss."""
    from rich.text import Text

    shown: ShownCall | None = outline.report
    if shown is None:
        return [Text("no calls yet", styles.muted)]
    report, call = shown.report, shown.call
    in_all = report.dollars and f"{money(report.dollars, report.trust)} in all"
    fill = Text(_fill(call) if call.context else "no bill", styles.strong)
    fill.append(f" · {in_all}" if in_all else "", styles.text)
    misses = Text(_cache(report), styles.warning if report.misses else styles.muted)
    # The chart keeps its width while the user moves between calls with shorter figures.
    largest = max(report.calls, key=lambda other: other.context)
    beside = max(fill.cell_len + len(_fill(largest)) - len(_fill(call)), misses.cell_len)
    growth, hits = Text(), Text()
    cells = min(max(width - _LABEL_WIDTH - beside - 2, 8), len(report.calls))
    for cell in range(cells):  # each stands for one call, or for several in a row
        start, end = (edge * len(report.calls) // cells for edge in (cell, cell + 1))
        group, is_chosen = report.calls[start:end], start <= outline.call < end
        level = max(each.context for each in group) * len(_LEVELS) // (largest.context or 1)
        style = styles.muted if all(each.side_chain for each in group) else styles.accent
        growth.append(_LEVELS[min(level, len(_LEVELS) - 1)], styles.text if is_chosen else style)
        has_miss = any(each.miss for each in group)
        style = styles.error if has_miss else styles.muted
        hits.append(_MISS if has_miss else _HIT, style + styles.cursor if is_chosen else style)
    rows = [
        ("context", Text.assemble(growth, "  ", fill)),
        ("cache", Text.assemble(hits, "  ", misses)),
        (f"call {call.number}", Text(" · ".join(_facts(shown)))),
    ]
    if call.miss and (why := shown.explanation):
        words = f"{visible(why.detail)} · {_lost(call.miss)}"
        rows.append(("miss", Text(words, styles.warning)))
        rows += [("", Text(_place_in_words(call.miss, why)))] if why.where else []
    lines = [
        Text.assemble((f"{name:<{_LABEL_WIDTH - 1}} ", styles.muted), row) for name, row in rows
    ]
    for line in lines:
        line.truncate(width, overflow="ellipsis")
    return lines


def _facts(shown: "ShownCall") -> Iterator[str]:
    call, own = shown.call, shown.counted
    yield from [f"billed {call.context:,}"] if call.usage else []
    yield from [f"counted {figure(own.tokens, own.trust)}"] if own else []
    yield from [f"{_read_share(call.usage)} read"] if call.usage else []
    yield from [money(call.dollars)] if call.dollars else []
    yield _speaker(call)


def _lost(miss: CacheMiss) -> str:
    lost = counted(miss.tokens, "token", miss.trust)
    return f"{lost if miss.dollars is None else money(miss.dollars, miss.trust)} lost"


def _place_in_words(miss: CacheMiss, why: Explanation) -> str:
    side = " (A)" if re.search(r"\b[AB]\b", why.detail) else ""  # as `diff` names the two calls
    return f"against call {miss.against}{side}, in {visible(why.where or '')}"


def _cache(report: LogReport) -> str:
    count, dollars = len(report.misses), report.lost_dollars
    words = ["no cache misses" if not count else "1 miss" if count == 1 else f"{count:,} misses"]
    if count and dollars is not None:
        words.append(f"{money(dollars, lowest(miss.trust for miss in report.misses))} lost")
    return " · ".join(words + [f"hit rate {_read_share(report.usage)}"] * bool(report.usage.input))


def _read_share(usage: TokenUsage) -> str:
    return share(int(min(usage.cache_read, usage.input)), int(usage.input))


def _fill(call: PricedCall) -> str:
    return f"{call.context:,}" + (f" of {call.limit:,}" if call.limit else "")


@lru_cache(maxsize=4096)  # short calls often have the same figures
def _figures(usage: TokenUsage | None, dollars: float | None) -> tuple[str, ...]:
    if usage is None:
        return ("",) * len(_FIGURES)
    whole, output, read, written, for_an_hour = usage
    written += for_an_hour
    cached = f"{read:,}" if read else "0", f"{written:,}" if written else "0"
    return f"{whole:,}", *cached, f"{output:,}", money(dollars)


def _clock(call: PricedCall) -> str:
    """The time in UTC."""
    return _CLOCK[time.hour] + ":" + _CLOCK[time.minute] if (time := call.logged.time) else ""


def _speaker(call: PricedCall) -> str:
    remark = f"side {call.side_chain}" if call.side_chain else call.logged.failure
    remark = remark or (call.logged.usage and call.logged.usage.tier) or ""
    name = _name(call.logged.model)
    return f"{name} ({visible(remark)})" if remark else name


@cache
def _name(model: str | None) -> str:
    return visible(read_model(model[:80]).base_name.removeprefix("claude-")) if model else "unknown"
