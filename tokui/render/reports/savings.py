"""Draw savings: the headline, the totals for each rule, the findings and the preview of a fix."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from tokui.analysis.outline.tree import Node, Outline
from tokui.analysis.savings import (
    SUGGESTIONS,
    Finding,
    Rule,
    RuleTotal,
    Savings,
    combined_totals,
    ranked,
)
from tokui.count import Trust, counted, figure, lowest
from tokui.models.plan import Plan
from tokui.render.parts.chips import inked
from tokui.render.parts.cost import money
from tokui.render.parts.styles import Ink, Styles
from tokui.render.parts.tables import left_out, spaced, table
from tokui.text.standins import parts, visible

_CSV_ROWS = 3  # in a preview, with the header
_CSV_WIDTH = 200  # characters of each row
_PREVIEWED_SUGGESTIONS = 3


def money_saved(dollars: float | None, plan: Plan, trust: Trust) -> str:
    """For example `$0.86 a call`. It is empty if the price is not known."""
    if dollars is None:
        return ""
    return money(dollars, trust) + (" a call" if plan.calls == 1 else f" in {plan.calls:,} calls")


def headline(results: Sequence[Savings], styles: Styles, dollars: str) -> Text:
    """What the safe fixes save together, in one text or in several."""
    tokens, saves = sum(each.tokens for each in results), sum(each.saves for each in results)
    trust, names = lowest(each.trust for each in results), [each.encoding for each in results]
    name = visible(", ".join(filter(None, dict.fromkeys([*names, trust.label]))))
    if not saves:
        has_findings = any(each.findings for each in results)
        verdict = "No safe fix saves a token" if has_findings else "Nothing to save"
        size = " · ".join(["", counted(tokens, "token", trust), *filter(None, [name])])
        return Text.assemble((verdict, styles.strong), (size, styles.muted))
    change = f"{figure(tokens, trust)} → {figure(tokens - saves, trust)}"
    return Text.assemble(
        ("Safe fixes save ", styles.strong),
        (counted(saves, "token", trust), styles.good + styles.strong),
        f" ({saves / tokens:.1%})\n",
        (" · ".join(filter(None, (change, name, dollars))), styles.muted),
    )


def savings_outline(savings: Savings) -> Outline:
    """The findings as a tree, by rule. A node's tokens are what it saves, or what it costs."""

    def node(found: Finding | RuleTotal, label: str, finding: Finding) -> Node:
        mark = _caution(found).strip(" ()") if found.fixable else "no fix"
        tokens = found.saves + found.costs
        return Node(label, tokens, kind="finding", trust=found.trust, mark=mark, target=finding)

    rules = []
    for total in savings.totals:
        findings = ranked(savings.of_rule(total.rule))
        leaves = [node(each, f"{each.line}:{each.column}", each) for each in findings]
        for number, leaf in enumerate(leaves):
            leaf.hint, leaf.key = leaf.target.message, number
        rules.append(rule := node(total, total.rule.value, findings[0]))
        rule.children = leaves if len(leaves) > 1 else ()
        rule.hint = f"×{len(leaves):,}" if rule.children else f"{leaves[0].label} {leaves[0].hint}"
    root = Node("", sum(rule.tokens for rule in rules), rules, "savings")
    scale = max([1, *(rule.tokens for rule in rules)])
    return Outline(
        "savings", root, savings.encoding, savings.trust, report=savings, bar_scale=scale
    )


def fixes_line(fixes: Sequence[Finding], styles: Styles, fix_key: str, list_key: str) -> Text:
    """For example `f fixes crlf, blank-lines ×2 · w lists all fixes`."""
    safe = [fix for fix in fixes if fix.safe]
    rules = Counter(fix.rule.value for fix in safe or fixes).most_common()
    names = ", ".join(rule + f" ×{times:,}" * (times > 1) for rule, times in rules)
    lead = "Opt-in fixes:" if not safe else f"{fix_key} fixes" if fix_key else "Safe fixes:"
    return Text.assemble(
        (f"{lead} {names}", styles.good if safe else styles.warning),
        (list_key and f" · {list_key} lists all fixes", styles.muted),
        no_wrap=True,
        overflow="ellipsis",
    )


def preview(savings: Savings, finding: Finding, styles: Styles, *, short: bool = False) -> Table:
    """The finding in its line, before and after its fix. If `short`, each takes only one row."""
    shown = savings.preview(finding)

    def line(middle: str, style: Style) -> Text:
        marked = style + Style(underline=True)
        return Text.assemble(
            inked(parts(shown.head, spaces=True), styles.dropped),
            inked(parts(middle, spaces=True), Ink(marked, marked)),
            inked(parts("…" if shown.shortened else shown.tail, spaces=True), styles.dropped),
            no_wrap=short,
            overflow="ellipsis" if short else None,
        )

    grid = table(styles, ">", "")
    if shown.new is None:
        grid.add_row(Text(), line(shown.old, styles.warning))
    elif finding.rule is Rule.CSV:
        for row in _csv_rows(finding):
            grid.add_row(Text("+", styles.good), Text(row, no_wrap=True, overflow="ellipsis"))
    else:
        grid.add_row(Text("−", styles.error), line(shown.old, styles.error))
        if shown.new or not shown.shortened:
            grid.add_row(Text("+", styles.good), line(shown.new, styles.good))
    remark = "" if finding.trust.exact else ", estimate"
    remark += "" if finding.fixable else " · no safe fix"
    remark += " · can change the meaning" if finding.fixable and not finding.safe else ""
    source = f" in {visible(savings.encoding)}{remark}"
    grid.add_row(Text(), Text.assemble(_tokens_of(finding, styles), (source, styles.muted)))
    return grid


def report(savings: Savings, styles: Styles, limit: int | None = 50, dollars: str = "") -> Group:
    """The report on one text. `limit` is the most findings to list."""
    summary = headline([savings], styles, dollars)
    if not savings.findings:
        return Group(summary)
    findings = _findings_table([("", savings)], styles, limit)
    totals = _totals_table(savings.totals, styles)
    return spaced([findings, *_suggestions(savings, styles), totals, summary])


def files_report(
    files: Sequence[tuple[str, Savings]],
    styles: Styles,
    limit: int | None,
    dollars: str,
) -> Group:
    """The report on several files. It lists the files, and with no `limit` each finding too."""
    results = [savings for _, savings in files]
    summary = headline(results, styles, dollars)
    summary.append(f" · {counted(len(files), 'file')}", styles.muted)
    found = sorted((file for file in files if file[1].findings), key=lambda file: -file[1].saves)
    if not found:
        return Group(summary)
    grid = table(styles, "file", ">tokens", ">safe fixes save", ">findings", "main rule")
    for name, savings in found[:limit]:
        counts = (figure(count, savings.trust) for count in (savings.tokens, savings.saves))
        cells = visible(name), *counts, figure(len(savings.findings)), savings.totals[0].rule.value
        grid.add_row(*map(Text, cells))
    listed = Group(grid, *left_out(len(found) - grid.row_count, "more file", styles))
    each_finding = [_findings_table(files, styles, None)] if limit is None else []
    return spaced([*each_finding, listed, _totals_table(combined_totals(results), styles), summary])


def _findings_table(
    files: Sequence[tuple[str, Savings]], styles: Styles, limit: int | None
) -> Group:
    """The findings in the order of the text. If a file has over `limit`, the largest are kept."""
    grid = table(styles, "place" if files[0][0] else ">line:col", ">tokens", "finding")
    hidden, has_estimate = 0, False
    for name, savings in files:
        listed = ranked(savings.findings)[:limit]
        hidden += len(savings.findings) - len(listed)
        has_estimate |= savings.trust.exact and not all(finding.trust.exact for finding in listed)
        for finding in sorted(listed, key=lambda finding: finding.start):
            place = Text.assemble(name and f"{visible(name)}:", _place(finding, styles))
            message = Text.assemble(visible(finding.message), (_caution(finding), styles.muted))
            grid.add_row(place, _tokens_of(finding, styles), message)
    notes = left_out(hidden, "smaller finding", styles)
    if has_estimate:
        notes.append(Text("~ marks an estimate that was made from the text nearby", styles.muted))
    return Group(grid, *notes)


def _suggestions(savings: Savings, styles: Styles) -> Iterator[RenderableType]:
    suggested = ranked(finding for finding in savings.findings if finding.rule in SUGGESTIONS)
    for finding in suggested[:_PREVIEWED_SUGGESTIONS]:
        title = Text(f"Suggestion for line {finding.line}: {finding.message}.", styles.strong)
        title.append(" --fix does not apply it.", styles.muted + Style(bold=False))
        yield Group(title, preview(savings, finding, styles))


def _csv_rows(finding: Finding) -> list[str]:
    text = (finding.inside[1] if finding.inside else finding).replacement or ""
    if "\n" not in text:  # inside a JSON object, the CSV is one string
        text = json.loads(text)
    rows = [visible(row[:_CSV_WIDTH]) for row in text.split("\n", _CSV_ROWS)[:_CSV_ROWS]]
    return [*rows, "…"]


def _totals_table(totals: Iterable[RuleTotal], styles: Styles) -> Table:
    grid = table(styles, "rule", ">found", ">tokens")
    for total in totals:
        grid.add_row(
            Text.assemble(total.rule.value, (_caution(total), styles.muted)),
            Text(figure(total.findings)),
            Text("\n").join(_total_tokens(total, styles)),
        )
    return grid


def _total_tokens(total: RuleTotal, styles: Styles) -> Iterator[Text]:
    if total.fixable:
        yield _tokens("saves", total.saves, total.trust, styles.good, styles)
    if total.fixable < total.findings:
        yield _tokens("costs", total.costs, total.trust, styles.warning, styles)


def _tokens_of(finding: Finding, styles: Styles) -> Text:
    if finding.fixable:
        return _tokens("saves", finding.saves, finding.trust, styles.good, styles)
    return _tokens("costs", finding.costs, finding.trust, styles.warning, styles)


def _tokens(verb: str, tokens: int, trust: Trust, style: Style, styles: Styles) -> Text:
    return Text.assemble((f"{verb} {figure(tokens, trust)}", style if tokens else styles.muted))


def _place(finding: Finding, styles: Styles) -> Text:
    return Text.assemble((f"{finding.line}:{finding.column}", styles.muted))


def _caution(found: Finding | RuleTotal) -> str:
    opt_in = found.fixable - found.safe
    if found.rule in SUGGESTIONS or not opt_in:
        return " (suggestion)" if opt_in else ""
    return f" ({opt_in:,} opt-in)" if found.safe else " (opt-in)"
