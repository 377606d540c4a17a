"""Draw several chat requests: a row for each, and their total."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from tokui.analysis.outline.tree import Outline
from tokui.chat.report import INCOMPLETE, ChatReport
from tokui.count import EXACT, Trust, counted, figure, lowest, signed
from tokui.models.prices import total_cost
from tokui.render.parts.cost import money
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import table
from tokui.render.reports.chat.request import over_limit, plan_words
from tokui.text.standins import visible


def requests_table(reports: Sequence[ChatReport], styles: Styles, *, is_whole: bool) -> Table:
    """The command's table. Its last row is the total, which is exact only if no line was bad."""
    first = ">line" if reports[0].request.line else ">request"
    grid = table(styles, first, ">tokens", ">cost", "encoding", "")
    for report in reports:
        grid.add_row(*_cells(report, styles))
    tokens, cost, trust = _totals(reports)
    trust &= EXACT if is_whole else INCOMPLETE
    notes = filter(None, [trust.label, plan_words(reports)])
    grid.add_row(
        Text("total"),
        Text(figure(tokens, trust)),
        Text(money(cost, trust)),
        Text(counted(len(reports), "request")),
        Text(", ".join(notes)),
        style=styles.strong,
    )
    return grid


def outline_header(outline: Outline, styles: Styles, width: int) -> list[Text]:
    """The total and the cost of one request or several, for the top of their tree."""
    reports = outline.report.reports
    (tokens, cost, _), trust, first = _totals(reports), outline.trust, reports[0]
    line = Text.assemble((counted(tokens, "token", trust), styles.strong))
    if change := outline.root.change:
        line.append(f" ({signed(change)})", styles.muted)
    if len(reports) > 1:
        line.append(f" in {counted(len(reports), 'request')}")
    elif first.provider:
        line.append(f" · {first.provider}'s API")
    if cost is not None:
        plan = plan_words(reports)
        line.append(f" · {money(cost, trust)}" + (f" ({plan})" if plan else ""))
    if over := sum(report.fits is False for report in reports):
        words = f"too long: {counted(over, 'request')}" if len(reports) > 1 else over_limit(first)
        line.append(" · ").append(words, styles.error)
    elif len(reports) == 1 and first.free is not None:
        line.append(f" · {figure(first.free, trust)} to spare", styles.muted)
    return [line]


def distinct_remarks(reports: Sequence[ChatReport], hint: str = "") -> list[str]:
    """Each warning once, after the first request that it is about.

    `hint` is the warning for a request that opens a second reply.
    """
    places: dict[str, str] = {}
    for report in reports:
        hints = [hint] if hint and report.opens_second_reply else []
        for text in (*report.warnings, *hints, *(f"Not counted: {it}." for it in report.uncounted)):
            places.setdefault(text, report.request.title)
    return [f"{place}: {text}" if place else text for text, place in places.items()]


def _cells(report: ChatReport, styles: Styles) -> list[Text]:
    notes = ["does not fit"] if report.fits is False else []
    notes += filter(None, [report.trust.label])
    notes += [f"{report.provider}'s API"] if report.provider else []
    numbers = filter(None, (report.request.line, report.request.item))
    return [
        Text(":".join(map(str, numbers)) or "1", styles.muted),
        Text(figure(report.tokens, report.trust)),
        Text(money(report.cost, report.trust)),
        Text(visible(report.encoding)),
        Text(", ".join(notes), styles.warning),
    ]


def _totals(reports: Sequence[ChatReport]) -> tuple[int, float | None, Trust]:
    """The tokens, the dollars, and whether all the counts are exact."""
    cost = total_cost(report.cost for report in reports)
    return sum(report.tokens for report in reports), cost, lowest(r.trust for r in reports)
