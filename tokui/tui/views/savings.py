"""The Savings view: the findings of `tokui lint`, grouped by rule, with fixes to apply."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from tokui.analysis.savings import Finding, Rule, RuleTotal, Savings, find_savings, ranked
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.render.panes.wrapping import Row
from tokui.render.reports import savings as render
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import Work
from tokui.tui.state.workers import Job
from tokui.tui.views.analysis_view import AnalysisView
from tokui.tui.widgets.base import row

_SHOWN_AT_FIRST = 3  # findings of each rule
_TALL = 20  # rows; in a lower pane, the preview does not wrap
_SMALLEST_LIST = 4  # rows that the preview leaves for the list


class _Found(NamedTuple):
    """The result of one analysis."""

    savings: Savings
    by_rule: dict[Rule, list[Finding]]  # each list is ranked


class _ListRow(NamedTuple):
    """A row of the list: a rule's heading, a finding, or the row that says how many more it has."""

    finding: Finding  # for the other two kinds of row, the finding that comes next
    heading: RuleTotal | None = None
    hidden: int = 0


_FixesOf = Callable[[Savings, Finding], list[Finding]]  # given the chosen finding


class SavingsView(AnalysisView[_Found]):
    """Lists what can be removed from the text, and applies the fixes."""

    TITLE = "Savings"
    HELP = (
        "Lists changes that save tokens, such as removing the indentation of JSON. The findings "
        "are grouped by rule, and each saving is measured by encoding the changed text. Choose a "
        "finding to see its fix before you apply it. Each fix is one undo step. “Fix all” leaves "
        "out what is marked opt-in or suggestion, because it can change the meaning. A "
        "finding marked “costs” has no safe fix."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._opened: set[Rule] = set()  # the rules that show all their findings
        self._rows: list[_ListRow] = []

    def ask(self, encoding: Encoding) -> None:
        self.job.want((self.workspace.revision, encoding), lambda: self._work(encoding), self.pause)

    def answered(self, result: _Found) -> None:
        self._rows = []
        for total in result.savings.totals:
            findings = result.by_rule[total.rule]
            is_whole = total.rule in self._opened or len(findings) <= _SHOWN_AT_FIRST + 1
            shown = findings if is_whole else findings[:_SHOWN_AT_FIRST]
            self._rows += [_ListRow(findings[0], total), *map(_ListRow, shown)]
            if hidden := len(findings) - len(shown):
                self._rows.append(_ListRow(findings[len(shown)], hidden=hidden))
        self.chosen = max(min(self.chosen, len(self._rows) - 1), 0)
        self._leave_heading()

    def content(self, encoding: Encoding, width: int, height: int) -> Sequence[Row]:
        styles, plan = self.workspace.styles, self.workspace.plan
        self.caption(footnote=self.staleness)
        if not len(self.workspace.document.buffer):
            return self.message("Type or open a text to see how to make it shorter.", width)
        if self.job.result is None or self.job.error:
            return self.trouble(self.job.error, width) or self.message("Working…", width)
        found = self.job.result.savings
        saved = found.dollars_saved(self.workspace.encodings.active.price, plan)
        dollars = render.money_saved(saved, plan, found.trust)
        head = self.drawn(
            "head",
            (found, dollars),
            width,
            lambda: [render.headline([found], styles, dollars), Text()],
        )
        if not self._rows:
            return head
        chosen, short = self._rows[self.chosen].finding, height < _TALL
        preview = self.drawn(
            "preview",
            (found, chosen, short),
            width,
            lambda: [Text(), render.preview(found, chosen, styles, short=short)],
        )
        count = len(self._rows)
        preview = preview[: max(height - len(head) - min(count, _SMALLEST_LIST), 0)]

        def line(number: int) -> Row:
            text = self._text_of(self._rows[number])
            text.truncate(width - 3, overflow="ellipsis")
            return row(text)

        return [*self.listed(head, count, line, width, height - len(preview), count), *preview]

    def move_cursor(self, way: str, select: bool) -> bool:
        """Move as any list does, but pass over a heading."""
        neighbour = self.chosen + {"up": -1, "down": 1}.get(way, 0)
        if 0 < neighbour < len(self._rows) and self._rows[neighbour].heading:
            self.chosen = neighbour
        return super().move_cursor(way, select)

    def chose(self) -> None:
        self._leave_heading()
        if self._rows and not (self.job.pending or self.job.error):
            finding = self._rows[self.chosen].finding
            self.workspace.document.select(finding.end, finding.start)

    def action_savings_fix(self) -> None:
        """Apply the chosen fix. On the row that ends a short list, show the rest of the list."""
        if self.job.result and self._rows and (last := self._rows[self.chosen]).hidden:
            self._opened.add(last.finding.rule)
            self.answered(self.job.result)
            self.chose()
        else:
            self._fix(lambda found, chosen: [chosen])

    def action_savings_fix_rule(self) -> None:
        self._fix(lambda found, chosen: found.like(chosen))

    def action_savings_fix_all(self) -> None:
        self._fix(lambda found, chosen: found.safe())

    def action_savings_go(self) -> None:
        self.chose()
        self.workspace.focus_pane("editor")

    def _leave_heading(self) -> None:
        if self._rows and self._rows[self.chosen].heading:
            self.chosen += 1

    def _text_of(self, listed: _ListRow) -> Text:
        styles = self.workspace.styles
        if listed.heading:
            return render.rule_row(listed.heading, styles)
        if listed.hidden:
            key = self.key_hint("savings_fix") if listed is self._rows[self.chosen] else ""
            hint = key and f" ({key} shows them)"
            return Text(f"  … and {listed.hidden:,} more{hint}", styles.muted)
        return Text.assemble("  ", render.finding_row(listed.finding, styles), no_wrap=True)

    def _fix(self, fixes_of: _FixesOf) -> None:
        self.with_answer(lambda answer: self._apply(answer.savings, fixes_of))

    def _apply(self, found: Savings, fixes_of: _FixesOf) -> None:
        wanted = fixes_of(found, self._rows[self.chosen].finding) if self._rows else []
        fixes = [finding for finding in wanted if finding.fixable]
        if not fixes:
            raise InputError("there is no safe fix to apply")
        revision = self.workspace.revision

        def apply(result: tuple[str, int]) -> None:
            if revision != self.workspace.revision:
                self.host.notify_error("the text has changed, so the fix was not applied")
                return
            self.workspace.document.rewrite(result[0])
            saved = counted(result[1], "token", found.trust)
            undo = self.host.keymap.label("undo")
            self.host.notify_info(f"The text is {saved} shorter. {undo} undoes that.", 5)

        self.workspace.workers.start(lambda job: found.fixed(fixes), apply)

    def _work(self, encoding: Encoding) -> Work[_Found]:
        text, name = self.workspace.text_later(), self.workspace.document.name

        def work(job: Job) -> _Found:
            found = find_savings(text(), encoding, name=name)
            return _Found(found, {t.rule: ranked(found.of_rule(t.rule)) for t in found.totals})

        return work
