"""What the Outline's keys do."""

from rich.text import Text

from tokui.errors import InputError
from tokui.text.standins import visible
from tokui.tui.dialogs.basic import InfoDialog
from tokui.tui.views.outline.chooser import SubjectChooser
from tokui.tui.views.outline.path import PathSubject


class OutlineActions:
    """Most actions wait for the tree to be up to date, and keep their order."""

    def __init__(self, chooser: SubjectChooser) -> None:
        self.host, self._chooser = chooser.host, chooser
        self._when_current = chooser.when_current

    def action_outline_go(self) -> None:
        if self._chooser.shown.error and self._chooser.shown.is_current:
            self._chooser.shown.edit()
        else:
            self._when_current(self._chooser.shown.go)

    def action_outline_edit(self) -> None:
        if self._chooser.shown.error or isinstance(self._chooser.shown, PathSubject):
            self._chooser.shown.edit()
        else:
            self._when_current(self._chooser.shown.edit)

    def action_outline_leave_out(self) -> None:
        self._when_current(self._chooser.parts().leave_out)

    def action_outline_apply(self) -> None:
        self._when_current(self._chooser.parts().apply_trial)

    def action_outline_clear(self) -> None:
        self._when_current(self._chooser.parts().clear_trial)

    def action_outline_as_text(self) -> None:
        parts = self._chooser.parts()
        parts.as_text = not parts.as_text
        how = "as it is written" if parts.as_text else "as the model reads it"
        self.host.notify_info(f"A request or a prompt in code is counted {how}.")

    def action_outline_sort(self) -> None:
        self._when_current(lambda: self._rearranged(f"Sorted by {self._chooser.shown.sort()}."))

    def action_outline_open(self, is_open: bool | None) -> None:
        """Open or close every row. With None, close them if any is open, or else open one."""
        self._when_current(lambda: self._chooser.shown.cursor.open_all(is_open))

    def action_outline_group(self) -> None:
        subject = self._chooser.of_path()
        self._when_current(lambda: self._rearranged(f"Grouped by {subject.group()}."))

    def action_outline_step(self, step: int) -> None:
        self._chooser.of_path().step_call(step)

    def action_outline_miss(self) -> None:
        self._when_current(self._chooser.of_path().next_miss)

    def action_outline_diff(self) -> None:
        self._when_current(self._chooser.of_path().diff)

    def action_outline_reload(self) -> None:
        self._chooser.of_path().reload()

    def action_outline_notes(self) -> None:
        subject, outline = self._chooser.shown, self._chooser.shown.outline
        notes = [*subject.warnings(outline), *outline.notes] if outline else []
        if not (lines := [*subject.details(), *(Text(visible(note)) for note in notes)]):
            raise InputError("nothing was skipped")
        self.host.show_dialog(InfoDialog("Notes", Text("\n").join(lines)))

    def action_outline_savings(self) -> None:
        self._chooser.of_document()
        self._chooser.enter("" if self._chooser.mode == "savings" else "savings")

    def action_outline_fix(self) -> None:
        parts, savings = self._chooser.parts(), self._chooser.savings

        def fix() -> None:
            chosen, found = parts.cursor.row, savings.found
            fixes = found.fixes_in(chosen.node) if chosen and found else []
            savings.fix(lambda *_: [fix for fix in fixes if fix.safe])

        self._when_current(fix, savings)

    def action_savings_fix_rule(self) -> None:
        savings = self._chooser.of_document()
        self._when_current(lambda: savings.fix(lambda found, chosen: found.like(chosen)))

    def action_savings_fix_all(self) -> None:
        savings = self._chooser.of_document()
        self._when_current(lambda: savings.fix(lambda found, chosen: found.safe()))

    def _rearranged(self, message: str) -> None:
        self._chooser.shown.cursor.go_to_top()
        self.host.notify_info(message, 1.5)
