"""Draws a dataset's report: for the command, and as the header of the Outline view."""

from collections.abc import Iterator
from itertools import islice

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tokui.analysis.datasets.lengths import PERCENTILES, LengthBin
from tokui.analysis.datasets.report import DatasetReport, RowRule
from tokui.analysis.outline.tree import Outline
from tokui.chat.report import Method
from tokui.count import counted, figure
from tokui.inputs.rows import Syntax
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import bar, left_out, spaced, table
from tokui.text.standins import visible

_KINDS = {
    Syntax.JSON_LINES: "JSON Lines",
    Syntax.JSON: "JSON",
    Syntax.CSV: "CSV",
    Syntax.PARQUET: "Parquet",
}
_METHODS = {
    None: "counted as plain text",
    Method.TEMPLATE: "counted with the chat template",
    Method.OPENAI: "counted with OpenAI's framing",
    Method.CLAUDE: "counted with Claude's framing",
    Method.GEMINI: "counted with Gemini's framing",
}
_BINS = 10
_BAR = 30
_LISTED = 5  # rows of each problem, unless all are asked for
_HEIGHTS = " ▁▂▃▄▅▆▇█"
_CHART_ROWS = 3
_WIDEST_COLUMN = 4
_FINDING_ROWS = 3


def dataset_summary(report: DatasetReport, styles: Styles, width: int, *, every: bool) -> Group:
    """The whole report. With `every`, all rows with a problem are listed, not only the first."""
    most = None if every else _LISTED
    blocks: list[RenderableType] = [
        Group(_totals(report, styles), *_how_read(report, styles)),
        Group(_histogram(report, styles, width), _percentiles(report, styles)),
    ]
    if report.max_length is not None:
        blocks.append(_truncation(report, styles))
    if report.longest:
        blocks.append(Group(Text("Longest rows", styles.heading), _longest(report, styles, width)))
    if report.problems:
        rules = (_problem(report, rule, styles, most) for rule in report.problems)
        blocks.append(Group(Text("Problems", styles.heading), *rules))
    if report.errors:
        blocks.append(_bad_rows(report, styles, most))
    if not report.problems and not report.errors:
        blocks.append(Text("No problems found.", styles.good))
    notes = [report.mask.explanation] if report.mask else []
    if most and any(len(rows) > most for rows in (*report.problems.values(), report.errors)):
        notes.append("Add --all to list every row that has a problem.")
    if lines := [Text(visible(note), styles.muted) for note in (*report.notes, *notes)]:
        blocks.append(Group(*lines))
    return spaced(blocks)


def outline_header(outline: Outline, styles: Styles, width: int) -> list[Text]:
    """The totals, a chart of the lengths and the number of problems, each row at most `width`."""
    report: DatasetReport = outline.report
    rows = [_totals(report, styles), *_chart(report, styles, width)]
    rows += _findings(report, styles, width)
    for row in rows:
        row.truncate(width, overflow="ellipsis")
    return rows


def _totals(report: DatasetReport, styles: Styles) -> Text:
    trained = f"{figure(report.trained_tokens, report.totals_trust)} trained"
    share = f" ({report.trained_tokens / report.tokens:.0%})" if report.tokens else ""
    return Text.assemble(
        (counted(report.rows, "row"), styles.heading),
        f" · {counted(report.tokens, 'token', report.totals_trust)} · {trained}{share}",
        (f" · {visible(report.encoding)}", styles.muted),
    )


def _how_read(report: DatasetReport, styles: Styles) -> Iterator[Text]:
    ways = {}
    for source in report.files:
        fields = ", ".join(f'"{name}"' for name in source.read_fields)
        ways[f"{_KINDS[source.syntax]}, read as {source.shape.name.words}"] = fields
    method = _METHODS[report.method]
    words = [f"{way} ({fields})" if fields else way for way, fields in ways.items()]
    yield Text(visible(f"{'; '.join(words)} · {method}"), styles.muted)


def _is_over(each: LengthBin, report: DatasetReport) -> bool:
    return report.max_length is not None and each.low > report.max_length


def _histogram(report: DatasetReport, styles: Styles, width: int) -> Table:
    bins = report.lengths.histogram(_BINS)
    most = max(each.rows for each in bins)
    digits = len(figure(bins[-1].high))
    grid = table(styles, ">tokens", ">rows", "")
    for each in bins:
        lengths = f"{each.low:,} – {each.high:>{digits},}" if each.low < each.high else None
        colour = styles.warning if _is_over(each, report) else styles.accent
        grid.add_row(
            Text(lengths or figure(each.high)),
            Text(figure(each.rows), styles.text if each.rows else styles.muted),
            Text(bar(each.rows / most, max(min(_BAR, width - 36), 4)), colour),
        )
    return grid


def _percentiles(report: DatasetReport, styles: Styles) -> Text:
    lengths = report.lengths
    figures = {"min": lengths.min, **{f"p{n}": lengths.percentile(n) for n in PERCENTILES}}
    return Text(" · ", styles.muted).join(
        Text.assemble((f"{name} ", styles.muted), figure(length, report.trust))
        for name, length in (figures | {"max": lengths.max}).items()
    )


def _truncation(report: DatasetReport, styles: Styles) -> Text:
    limit = counted(report.max_length or 0, "token")
    if not report.over:
        return Text(f"No row is over {limit}.", styles.good)
    rows = "1 row is" if report.over == 1 else f"{report.over:,} rows are"
    return Text(
        f"{rows} over {limit}. Truncation would cut "
        f"{counted(report.cut_tokens, 'token', report.trust)}, "
        f"{figure(report.cut_trained_tokens, report.trust)} of them trained.",
        styles.warning,
    )


def _longest(report: DatasetReport, styles: Styles, width: int) -> Table:
    names = [Text(visible(report.row_name(row.row_index))) for row in report.longest]
    room = width - max(name.cell_len for name in names) - len(figure(report.lengths.max)) - 5
    grid = table(styles, "", ">", "")
    for name, row in zip(names, report.longest, strict=True):
        excerpt = Text(visible(" ".join(row.excerpt.split())), styles.muted)
        excerpt.truncate(max(room, 1), overflow="ellipsis")
        grid.add_row(name, Text(figure(row.tokens, report.trust)), excerpt)
    return grid


def _problem(report: DatasetReport, rule: RowRule, styles: Styles, most: int | None) -> Group:
    rows = report.problems[rule]
    every_row = len(rows) == report.rows > 1
    amount = f"all {report.rows:,} rows" if every_row else counted(len(rows), "row")
    amount += f", {counted(sum(rows.figures), 'token')}" if rule.has_tokens else ""
    places, is_wordy = [], rule in (RowRule.DROPPED, RowRule.NO_MASK)
    for index in islice(rows.indexes, most):
        detail = report.detail(index, rule)
        form = "{}: {}" if is_wordy else "{} ({})"
        places.append(
            form.format(report.row_name(index), detail) if detail else report.row_name(index)
        )
    more = f" and {len(rows) - len(places):,} more" if len(rows) > len(places) else ""
    listed = Text(("\n" if most is None or is_wordy else ", ").join(map(visible, places)) + more)
    title = rule.summary[0].upper() + rule.summary[1:]
    return Group(
        Text.assemble((title, styles.warning), f": {amount}"),
        Padding(Group(listed, Text(rule.advice, styles.muted)), (0, 0, 0, 2), expand=False),
    )


def _bad_rows(report: DatasetReport, styles: Styles, most: int | None) -> Group:
    errors = report.errors
    lines = [
        Text.assemble((visible(report.row_name(index)), styles.error), f": {visible(message)}")
        for index, message in islice(zip(errors.indexes, errors.details, strict=True), most)
    ]
    heading = Text("Bad rows, which are not counted", styles.heading)
    return Group(heading, *lines, *left_out(len(errors) - len(lines), "more row", styles))


def _chart(report: DatasetReport, styles: Styles, width: int) -> Iterator[Text]:
    """The histogram as upright columns, with the percentiles at its side and an axis under it."""
    lengths = report.lengths
    side = [
        f"{name:<7}{figure(length, report.trust):>{len(figure(lengths.max, report.trust)) + 1}}"
        for name, length in (
            ("median", lengths.percentile(50)),
            ("p90", lengths.percentile(90)),
            ("p99", lengths.percentile(99)),
            ("longest", lengths.max),
        )
    ]
    room = max(min(width - len(side[0]) - 3, 80), 8)
    bins = lengths.histogram(room // 2)
    column = max(min(room // len(bins), _WIDEST_COLUMN), 1)
    most, steps = max(each.rows for each in bins) or 1, len(_HEIGHTS) - 1
    heights = [-(-each.rows * _CHART_ROWS * steps // most) for each in bins]
    for level, words in zip(reversed(range(_CHART_ROWS)), side, strict=False):
        row = Text.assemble((words + "   ", styles.muted))
        for each, height in zip(bins, heights, strict=True):
            block = _HEIGHTS[min(max(height - level * steps, 0), steps)]
            colour = styles.warning if _is_over(each, report) else styles.accent
            row.append((block * max(column - 1, 1)).ljust(column), colour)
        yield row
    yield Text(f"{side[-1]}   {_axis(bins, column)}", styles.muted)


def _axis(bins: list[LengthBin], column: int) -> str:
    """The length at which some of the columns start. The last column's is always shown."""
    last = f"{bins[-1].low:,}+"
    last_at = (len(bins) - 1) * column
    axis = ""
    for index, each in enumerate(bins[:-1]):
        label, at = figure(each.low), index * column
        if (not axis or at >= len(axis) + 3) and at + len(label) < last_at:
            axis = axis.ljust(at) + label
    return axis.ljust(last_at) + last


def _findings(report: DatasetReport, styles: Styles, width: int) -> list[Text]:
    """The number of bad rows and of each problem, the most frequent problem first."""
    found = [Text(counted(len(report.errors), "bad row"), styles.error)] if report.errors else []
    if report.over:
        found.append(Text(f"{report.over:,} over {report.max_length:,}", styles.warning))
    for rule, rows in sorted(report.problems.items(), key=lambda pair: -len(pair[1])):
        found.append(Text(f"{rule.summary} ×{len(rows):,}", styles.warning))
    lines: list[Text] = []
    for item in found or [Text("No problems found", styles.good)]:
        is_full = not lines or lines[-1].cell_len + len(" · ") + item.cell_len > width
        if is_full and len(lines) < _FINDING_ROWS:
            lines.append(Text.assemble(item))
        else:
            lines[-1].append(" · ", styles.muted).append_text(item)
    return lines
