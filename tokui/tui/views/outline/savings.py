"""What can be saved in the document: a column of its tree, or a tree of its own by rule."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate

from rich.text import Text

from tokui.analysis.outline.tree import Node, Outline
from tokui.analysis.savings import SUGGESTIONS, Finding, Savings, find_savings
from tokui.analysis.savings.requests import request_savings
from tokui.chat.report import ChatReport
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError
from tokui.render.reports import savings as render
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import DebouncedJob
from tokui.tui.views.outline.document import DocumentSubject, OutlinedText
from tokui.tui.views.outline.subject import Hint, Subject

_PAUSE = 0.15  # seconds without typing, before the rules are run again


class Found:
    """The savings in one version of the document, ready to be looked up by place."""

    def __init__(self, version: OutlinedText, name: str) -> None:
        requests, self.version = version.outline.report, version
        if requests and version.meter and not requests.reports[0].request.is_plain_text:
            self.savings = request_savings(version.text, requests, version.meter)
        else:
            self.savings = find_savings(version.text, version.encoding, name=name)
        self.outline = render.savings_outline(self.savings)
        self._fixes = [f for f in self.savings.findings if f.fixable and f.rule not in SUGGESTIONS]
        self.has_fixes = bool(self._fixes)
        self._starts = [fix.start for fix in self._fixes]
        self._all = [*accumulate((fix.saves for fix in self._fixes), initial=0)]
        self._safe = [*accumulate((fix.saves * fix.safe for fix in self._fixes), initial=0)]

    def fixes_in(self, node: Node) -> list[Finding]:
        return self._fixes[slice(*(bisect_left(self._starts, edge) for edge in node.span))]

    def saves_in(self, node: Node) -> tuple[int, bool]:
        """What a node's safe fixes save, and True. If it has none, what the others save."""
        first, last = (bisect_left(self._starts, edge) for edge in node.span)
        safe = self._safe[last] - self._safe[first]
        return safe or self._all[last] - self._all[first], bool(safe)


class SavingsSubject(Subject):
    """Finds the savings after each new outline of the document, and applies their fixes."""

    def __init__(self, host: Host, on_outline: Callable[[], None], parts: DocumentSubject) -> None:
        super().__init__(host, on_outline)
        self.parts = parts
        self._job: DebouncedJob[Found] = DebouncedJob(self.workspace.workers, self._take)

    @property
    def name(self) -> str:
        return f"{self.parts.name} · what can be saved"

    @property
    def found(self) -> Found | None:
        """The newest savings. Their places are those of the tree only if `is_current`."""
        return self._job.result

    @property
    def is_current(self) -> bool:
        return self.parts.is_current and not self._job.pending

    @property
    def error(self) -> TokuiError | None:
        return self.parts.error or (None if self._job.pending else self._job.error)

    def catch_up(self, encoding: Encoding) -> None:
        parts = self.parts
        parts.catch_up(encoding)
        # In a long text the rules would take time from typing, so they wait for the focus.
        is_wanted = parts.is_short or self.workspace.focus.pane != "editor" or self.is_shown
        if is_wanted and parts.is_current and (version := parts.version):
            name, is_typing = parts.name, self.workspace.focus.pane == "editor"
            self._job.want(
                version.outline, lambda: lambda job: Found(version, name), _PAUSE * is_typing
            )

    @property
    def is_shown(self) -> bool:
        return "savings" in self.workspace.focus.layers

    @property
    def report(self) -> ChatReport | None:
        return self.parts.report

    def header(self, outline: Outline, width: int) -> Sequence[Text]:
        savings, workspace = outline.report, self.workspace
        saved = savings.dollars_saved(workspace.encodings.active.price, workspace.plan)
        dollars = render.money_saved(saved, workspace.plan, savings.trust)
        return [*render.headline([savings], workspace.styles, dollars).split()]

    def activity(self) -> str:
        return "" if self.is_current or self.parts.is_short else "updating…"

    def hints(self) -> list[Hint]:
        return [("outline_savings", "back to the parts"), ("search", "search")]

    def go(self) -> None:
        """Apply the chosen fix, or open a rule's list of findings."""
        if (row := self.cursor.row) and row.node.children:
            self.cursor.go_in()
            self.moved()
        else:
            self.fix(lambda savings, chosen: [chosen])

    def edit(self) -> None:
        self.moved()
        self.workspace.focus_pane("editor")

    def sort(self) -> str:
        return "what each fix saves"

    def moved(self) -> None:
        if self.is_current and not self.error and (row := self.cursor.row):
            self.workspace.document.select(row.node.target.end, row.node.target.start)

    def fix(self, fixes_of: Callable[[Savings, Finding], list[Finding]]) -> None:
        """Apply fixes as one undo step. `fixes_of` gets the chosen finding."""
        found, row, revision = self.found, self.cursor.row, self.workspace.revision
        wanted = fixes_of(found.savings, row.node.target) if found and row else []
        if not (found and (fixes := [finding for finding in wanted if finding.fixable])):
            raise InputError("there is no safe fix to apply")
        savings = found.savings

        def apply(result: tuple[str, int]) -> None:
            if revision != self.workspace.revision:
                self.host.notify_error("the text has changed, so the fix was not applied")
                return
            self.workspace.document.rewrite(result[0])
            saved, undo = counted(result[1], "token", savings.trust), self.host.keymap.label("undo")
            self.host.notify_info(f"The text is {saved} shorter. {undo} undoes that.", 5)

        self.workspace.workers.start(lambda job: savings.fixed(fixes), apply)

    def _take(self, found: Found) -> None:
        self.outline = found.outline
        self.cursor.show(found.outline.root, max(self.room, self.parts.room))
        self._on_outline()
