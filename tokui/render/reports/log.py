"""Draw a log: the table of its calls, and the chart above its outline."""

from collections.abc import Iterator, Sequence
from functools import cache

from rich.text import Text

from tokui.analysis.logs.misses import CacheMiss
from tokui.analysis.logs.report import LogReport, PricedCall
from tokui.analysis.outline.tree import Outline
from tokui.count import counted, lowest
from tokui.models.model import read_model
from tokui.models.prices import TokenUsage
from tokui.render.parts.cost import money
from tokui.render.parts.styles import Styles
from tokui.text.standins import visible

_LEVELS = "▁▂▃▄▅▆▇█"
_HIT, _MISS = "·", "✕"
_LABEL_WIDTH = len("context  ")
_HEADINGS = ("call", "time", "input", "cache read", "cache write", "output", "cost")


def log_lines(report: LogReport, calls: Sequence[PricedCall]) -> Iterator[str]:
    """A row for each of the calls, and the totals of the whole log.

    These are plain strings, because a log can have more rows than rich draws in a second.
    """
    total = ("total", "", *_figures(report.usage), money(report.dollars))
    rows = [
        (str(call.number), _clock(call), *_figures(call.usage), money(call.dollars))
        for call in calls
    ]
    widths = [max(map(len, column)) for column in zip(_HEADINGS, total, *rows, strict=True)]
    pattern = "  ".join(f"{{:>{width}}}" for width in widths)
    if calls:
        yield pattern.format(*_HEADINGS) + "  model"
        for call, row in zip(calls, rows, strict=True):
            yield f"{pattern.format(*row)}  {_speaker(call.model, call.side_chain)}"
            if call.miss:
                yield f"{_MISS:>{widths[0]}}  {_miss_in_words(call.miss)}"
        yield pattern.format(*total)
        yield ""
    yield f"{report.format.title}: {counted(len(report.calls), 'call')} · {_misses(report)}"
    if report.calls:
        largest = max(report.calls, key=lambda call: call.usage.input)
        yield f"The largest input is at call {largest.number}: {_fill(largest)} tokens."


def outline_header(outline: Outline, styles: Styles, width: int) -> list[Text]:
    """Three rows: how the context grew, which calls missed the cache, and the chosen call."""
    report: LogReport | None = outline.report
    if report is None:
        return [Text("no calls yet", styles.muted)]
    call = report.calls[outline.call]
    fill = Text(_fill(call), styles.strong)
    fill.append(f" · {money(report.dollars)} in all" if report.dollars else "", styles.text)
    misses = Text(_misses(report), styles.warning if report.misses else styles.muted)
    # The chart keeps its width while the user moves between calls with shorter figures.
    largest = max(report.calls, key=lambda other: other.usage.input)
    beside = max(fill.cell_len + len(_fill(largest)) - len(_fill(call)), misses.cell_len)
    growth, hits = _chart(report.calls, outline.call, styles, width - _LABEL_WIDTH - beside - 2)
    rows = [
        Text.assemble(("context".ljust(_LABEL_WIDTH), styles.muted), growth, "  ", fill),
        Text.assemble(("cache".ljust(_LABEL_WIDTH), styles.muted), hits, "  ", misses),
        _chosen_call(call, styles),
    ]
    for row in rows:
        row.truncate(width, overflow="ellipsis")
    return rows


def _chart(
    calls: Sequence[PricedCall], chosen: int, styles: Styles, width: int
) -> tuple[Text, Text]:
    """The two rows of the chart. Each cell stands for one call, or for several in a row."""
    cells = min(max(width, 8), len(calls))
    most = max(call.usage.input for call in calls) or 1
    growth, hits = Text(), Text()
    for cell in range(cells):
        start, end = cell * len(calls) // cells, (cell + 1) * len(calls) // cells
        group = calls[start:end]
        level = int(max(call.usage.input for call in group) / most * len(_LEVELS))
        style = styles.muted if all(call.side_chain for call in group) else styles.accent
        is_chosen = start <= chosen < end
        growth.append(_LEVELS[min(level, len(_LEVELS) - 1)], styles.text if is_chosen else style)
        has_miss = any(call.miss for call in group)
        style = styles.error if has_miss else styles.muted
        hits.append(_MISS if has_miss else _HIT, style + styles.cursor if is_chosen else style)
    return growth, hits


def _chosen_call(call: PricedCall, styles: Styles) -> Text:
    label = (f"call {call.number} ".ljust(_LABEL_WIDTH), styles.muted)
    if call.miss:
        return Text.assemble(label, (_miss_in_words(call.miss), styles.warning))
    cached = int(100 * call.usage.cache_read / (call.usage.input or 1))
    facts = [_speaker(call.model, call.side_chain), f"{cached}% read from the cache"]
    facts += [] if call.dollars is None else [money(call.dollars)]
    return Text.assemble(label, " · ".join(facts))


def _miss_in_words(miss: CacheMiss) -> str:
    lost = counted(miss.tokens, "token", miss.trust)
    lost = lost if miss.dollars is None else money(miss.dollars, miss.trust)
    return f"cache miss, {lost} lost: {visible(miss.detail)}"


def _misses(report: LogReport) -> str:
    count, dollars = len(report.misses), report.lost_dollars
    if not count:
        return "no cache misses"
    words = "1 miss" if count == 1 else f"{count:,} misses"
    trust = lowest(miss.trust for miss in report.misses)
    return words if dollars is None else f"{words} · {money(dollars, trust)} lost"


def _fill(call: PricedCall) -> str:
    return f"{call.usage.input:,}" + (f" of {call.limit:,}" if call.limit else "")


def _figures(usage: TokenUsage) -> tuple[str, str, str, str]:
    written = usage.cache_write + usage.cache_write_1h
    return f"{usage.input:,}", f"{usage.cache_read:,}", f"{written:,}", f"{usage.output:,}"


def _clock(call: PricedCall) -> str:
    """The time in UTC."""
    return f"{call.time.hour:02}:{call.time.minute:02}" if call.time else ""


@cache
def _speaker(model: str | None, side_chain: int) -> str:
    name = visible(read_model(model[:80]).base_name.removeprefix("claude-")) if model else "unknown"
    return f"{name} (side {side_chain})" if side_chain else name
