"""Draw a chat request: a bar for each part, its limits, and what the model reads."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from tokui.chat.report import UNPUBLISHED, ChatReport, Mark, Method, Part, PartKind
from tokui.count import counted, figure
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.chips import inked, plain_lines
from tokui.render.parts.cost import gauge, money
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import bar
from tokui.text.standins import parts, visible

LARGEST = "◀"
BREAKPOINT = "◆"
_LABEL = 32  # cells, at most
_BAR = 20
_LISTED = 6  # the most breakpoints, and things not counted, that are shown
_METHODS = {
    Method.OPENAI: "OpenAI's framing",
    Method.TEMPLATE: "chat template",
}


def parts_table(
    report: ChatReport, styles: Styles, width: int, limit: int = 1000, hint: str = ""
) -> Group:
    """The total, a bar per part, the window, and the warnings."""
    shown = shown_parts(report, limit)
    rows = part_rows(report, shown, styles, width)
    if hidden := len(report.parts) - len(shown):
        rest = report.tokens - sum(report.parts[index].tokens for index in shown)
        left_out = f"{counted(hidden, 'smaller part')}: {counted(rest, 'token', report.trust)}"
        rows.append(Text(left_out, styles.muted))
    below = [*window_lines(report, styles), *remarks(report, styles, hint)]
    return Group(headline(report, styles), Text(), *rows, *([Text(), *below] if below else []))


def headline(report: ChatReport, styles: Styles) -> Text:
    """The total, how it was counted, and its cost."""
    facts = [*filter(None, [report.trust.label])]
    facts.append(visible(report.encoding))
    if report.provider:
        facts.append(f"{report.provider}'s API, framing included")
    elif report.method in _METHODS:
        facts.append(_METHODS[report.method])
    if report.cost is not None:
        plan = plan_words([report])
        facts.append(money(report.cost, report.trust) + (f" ({plan})" if plan else ""))
    total = counted(report.tokens, "token", report.trust)
    return Text.assemble((total, styles.heading), (" · ".join(["", *facts]), styles.muted))


def plan_words(reports: Sequence[ChatReport]) -> str:
    """What a cost is for, such as "1,000 calls, 90% cached". Only listed discounts are named."""
    plan, prices = reports[0].plan, [report.price for report in reports if report.price]
    words = [counted(plan.calls, "call")] if plan.calls > 1 else []
    if plan.cache_hit and any(price.rates_for(plan.batch).cache_read for price in prices):
        words.append(f"{plan.cache_hit:g}% cached")
    if plan.batch and any(price.batch_rates for price in prices):
        words.append("batch")
    return ", ".join(words)


def over_limit(report: ChatReport) -> str:
    """By how much a request that does not fit is too long."""
    over = counted(-(report.free or 0), "token", report.trust)
    if report.is_bound_by_input_limit:
        return f"{over} over the input limit of {report.input_limit:,}"
    reserve = f", with {report.reserve:,} reserved for output" if report.reserve else ""
    return f"{over} over the window of {report.window:,}{reserve}"


def shown_parts(report: ChatReport, limit: int) -> list[int]:
    """The indexes of the `limit` largest parts, in the request's order."""
    return sorted(sorted(range(len(report.parts)), key=lambda i: -report.parts[i].tokens)[:limit])


def part_rows(report: ChatReport, shown: Sequence[int], styles: Styles, width: int) -> list[Text]:
    """One line of at most `width` cells for each of the `shown` parts."""
    chosen = [report.parts[index] for index in shown]
    largest, cached = report.largest_tool, {point.part for point in report.breakpoints}
    trust = report.parts_trust
    labels = [_label(part, styles) for part in chosen]
    figures = [figure(part.tokens, trust) for part in chosen]
    most, total = max((part.tokens for part in chosen), default=0) or 1, report.tokens or 1

    figure_width = max(map(len, figures), default=0)
    room = width - figure_width - len(" 100%") - 6  # gaps, and the columns of marks
    label_width = min(max((label.cell_len for label in labels), default=0), _LABEL, room - 4)
    bar_width = min(room - label_width, _BAR)
    rows = []
    for index, part, label, tokens in zip(shown, chosen, labels, figures, strict=True):
        label.truncate(max(label_width, 1), overflow="ellipsis", pad=True)
        colour = {PartKind.TOOL: styles.good, PartKind.FRAMING: styles.muted}.get(part.kind)
        row = Text.assemble(
            label,
            (f"  {tokens:>{figure_width}}", styles.strong if part is largest else styles.text),
            (f" {min(max(part.tokens / total, 0), 1):>4.0%} ", styles.muted),
            (bar(max(part.tokens, 0) / most, bar_width), colour or styles.accent),
            (f" {LARGEST}" if part is largest else "  ", styles.warning),
            (BREAKPOINT if index in cached else " ", styles.accent),
            no_wrap=True,
        )
        about = f"(deferred) {part.excerpt}" if part.deferred else part.excerpt
        if (spare := width - row.cell_len - 1) >= 12 and about:
            excerpt = Text(visible(" ".join(about.split())[: spare + 1]), styles.muted)
            excerpt.truncate(spare, overflow="ellipsis")
            row.append(" ").append_text(excerpt)
        rows.append(row)
    return rows


def window_lines(report: ChatReport, styles: Styles) -> list[Text]:
    """How full the context window is, or the input limit if that is reached first."""
    reserve = f"{report.reserve:,} reserved for output" if report.reserve else ""
    if report.free is None:
        return [Text(f"{reserve} · window unknown", styles.muted)] if reserve else []
    if report.is_bound_by_input_limit:
        name, used, size = "Input limit ", report.tokens, report.input_limit
    else:
        name, used, size = "Window ", report.tokens + report.reserve, report.window
    if report.free < 0:
        verdict = Text("does not fit", styles.error)
    else:
        verdict = Text(f"{figure(report.free, report.trust)} free", styles.muted)
    return [
        Text.assemble((name, styles.muted), gauge(used, size or 0, styles, 12, report.trust)),
        Text.assemble((reserve and f"{reserve} · ", styles.muted), verdict),
    ]


def remarks(report: ChatReport, styles: Styles, hint: str = "") -> list[Text]:
    """The largest tool, the cache breakpoints, what is not counted, and the warnings.

    `hint` is shown if a second reply is opened. It names the option or key that prevents that.
    """
    lines = []
    trust = report.parts_trust
    if largest := report.largest_tool:
        tools = [part.tokens for part in report.parts if part.kind is PartKind.TOOL]
        lines.append(
            Text.assemble(
                (f"{LARGEST} ", styles.warning),
                "Largest tool: ",
                (visible(largest.label[:80]), styles.strong),
                f", {figure(largest.tokens, trust)} of the {figure(sum(tools), trust)} tokens",
                f" in {len(tools):,} tools",
            )
        )
    if deferred := sum(part.deferred for part in report.parts):
        words = f"Deferred: {counted(deferred, 'tool')}, with no cost until the model loads one."
        lines.append(Text(words, styles.muted))
    for number, point in enumerate(report.breakpoints[:_LISTED], 1):
        where = _label(report.parts[point.part], styles).plain.strip()
        words = (
            f"Cache breakpoint {number} at {where}: {counted(point.prefix, 'token', UNPUBLISHED)}"
        )
        short = f", but {report.least_cached:,} are needed" if report.is_too_short(point) else ""
        lines.append(
            Text.assemble((f"{BREAKPOINT} ", styles.accent), words, (short, styles.warning))
        )
    if report.uncounted:
        more = len(report.uncounted) - _LISTED
        listed = "; ".join(visible(entry[:100]) for entry in report.uncounted[:_LISTED])
        rest = f"; and {more:,} more" if more > 0 else ""
        lines.append(Text(f"Not counted: {listed}{rest}", styles.warning))
    warnings = [*report.warnings, *([hint] if hint and report.opens_second_reply else [])]
    return lines + [Text(f"! {visible(text[:500])}", styles.warning) for text in warnings]


def reading(report: ChatReport, styles: Styles, limit: int = 20_000, *, noted: bool = True) -> Text:
    """The first `limit` characters that the model reads, with special tokens marked."""
    text = Text(overflow="fold")
    if noted and report.reading_note:
        text.append(f"{report.reading_note}\n", styles.muted)
    left = limit
    for shown, mark in report.reading:
        if left <= 0:
            break
        shown, left = shown[:left], left - len(shown)
        if mark in (Mark.HEADING, Mark.BREAKPOINT):
            text.append("\n" if text and not text.plain.endswith("\n") else "")
            text.append(visible(shown.strip("\n")) + "\n", styles.heading)
        elif mark is Mark.SPECIAL:
            ink = styles.token(0, TokenKind.SPECIAL)
            text.append_text(inked(parts(shown), ink if styles.colour else ink.over(styles.focus)))
            if report.method is Method.OPENAI and shown == "<|im_end|>":
                text.append("\n")
        else:
            # A template's line ends are part of the prompt, so they are marked.
            text.append_text(plain_lines(shown, styles, marked=report.method is Method.TEMPLATE))
    text.rstrip()
    if (more := sum(len(segment.text) for segment in report.reading) - limit) > 0:
        text.append(f"\n… {counted(more, 'more character')}", styles.muted)
    return text


def _label(part: Part, styles: Styles) -> Text:
    lead = "tool" if part.kind is PartKind.TOOL else str(part.number or "")
    name = visible(part.label[:80])
    return Text.assemble((lead and f"{lead} ", styles.muted), name)
