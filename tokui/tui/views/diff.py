"""The Diff view: a snapshot or a file, compared with the text in the editor."""

from collections.abc import Sequence
from pathlib import Path

from tokui.analysis.diff import Diff, Form, diff
from tokui.chat.report import ChatOptions
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.render.panes.wrapping import Row
from tokui.render.reports.diff import report
from tokui.tui.dialogs.paths import ask_path
from tokui.tui.host import Host
from tokui.tui.state.debounced_job import Work
from tokui.tui.state.workspace import Snapshot
from tokui.tui.views.analysis_view import AnalysisView

_CHANGES = 40  # how many changes are listed at first, and how many more on each request
_FORMS = (None, *Form)


class DiffView(AnalysisView[Diff]):
    """Shows what `tokui diff` prints, with the snapshot as A and the editor's text as B."""

    TITLE = "Diff"
    HELP = (
        "Find out why a prompt cache missed. Open the old prompt and take a snapshot. Then edit "
        "it, or open or paste the new prompt. You can also compare with a file. A is the snapshot "
        "or the file, and B is the text in the editor. You see the first difference and its "
        "cause, how many tokens the cache can reuse, and what that costs. Removed text is red "
        "and added text is green. Two requests are compared as the provider sees them."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._form: Form | None = None
        self._template: str | None = None
        self._listed = _CHANGES

    def ask(self, encoding: Encoding) -> None:
        if snapshot := self.workspace.snapshot:
            options = ChatOptions(self._template, plan=self.workspace.plan)
            key = self.workspace.revision, snapshot, encoding, options, self._form
            self.job.want(key, lambda: self._work(snapshot, encoding, options), self.pause)

    def answered(self, result: Diff) -> None:
        if result.request:
            self.workspace.follow_model(result.request)

    def content(self, encoding: Encoding, width: int, height: int) -> Sequence[Row]:
        snapshot = self.workspace.snapshot
        if snapshot is None:
            self.caption()
            take, file = map(self.key_hint, ("snapshot", "diff_file"))
            first = f"Press {take} to take" if take else "Take"
            other = f"press {file}" if file else "choose “Diff: compare with a file” in the palette"
            return self.message(
                f"{first} a snapshot of the text. Then edit the text, or open or paste another. "
                "This view shows what changed, and how much a prompt cache can reuse.\n\n"
                f"To compare with a file, {other}.",
                width,
            )
        self.caption(f"A: {snapshot.name} · B: the editor", self.staleness)
        if (found := self.job.result) is None or self.job.error:
            return self.trouble(self.job.error, width) or self.message("Working…", width)
        styles, limit = self.workspace.styles, self._listed
        lines = self.drawn(
            "all",
            (found, limit),
            width - 1,
            lambda: [report(found, styles, limit, all_notes=limit > _CHANGES)],
        )
        return self.scrolled((), lines, width, height)

    def action_diff_go(self) -> None:
        def go(found: Diff) -> None:
            if found.b_place is None:
                raise InputError("there is no difference to go to")
            self.workspace.document.move(found.b_place.position)
            self.workspace.focus_pane("editor")

        self.with_answer(go)

    def action_diff_file(self) -> None:
        def use(path: Path) -> None:
            text = self.workspace.read_file(path)[0]
            self.workspace.set_snapshot(Snapshot(path.name, lambda: text))

        ask_path(self.host, "Compare with", use)

    def action_diff_more(self) -> None:
        self._listed += _CHANGES

    def action_diff_form(self) -> None:
        self._form = _FORMS[(_FORMS.index(self._form) + 1) % len(_FORMS)]
        how = f"as {self._form}" if self._form else "in the form that fits both"
        self.host.notify_info(f"A and B are read {how}.")

    def action_diff_template(self) -> None:
        def use(path: Path) -> None:
            self._template = self.workspace.read_file(path)[0]

        ask_path(self.host, "Chat template", use)

    def action_diff_own_template(self) -> None:
        self._template = None

    def _work(self, snapshot: Snapshot, encoding: Encoding, options: ChatOptions) -> Work[Diff]:
        text, settings, form = self.workspace.text_later(), self.workspace.settings, self._form
        return lambda job: diff(
            snapshot.text(), text(), lambda _: encoding, settings, form, options
        )
