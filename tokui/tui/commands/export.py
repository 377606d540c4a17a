"""Copying ids, and exporting tokens to files."""

from functools import partial

from rich.text import Text

from tokui.analysis.ids import format_ids
from tokui.count import counted
from tokui.errors import InputError
from tokui.settings import remember
from tokui.tui.commands import Commands
from tokui.tui.dialogs.basic import Picker, PickerItem, matching
from tokui.tui.dialogs.copying import Copied, copy_content
from tokui.tui.dialogs.paths import ask_to_write

_FORMATS = {
    "json": "[36080, 480]",
    "spaces": "36080 480",
    "lines": "one id per line",
    "pieces": '["Ship", " it"]',
}


class ExportCommands(Commands):
    """Copying ids, and exporting tokens to files."""

    def action_copy_ids(self, form: str | None = None) -> None:
        copy_content(
            self.host,
            self._ids(form or self.workspace.copy_format),
            "“Write ids to a file” is in the palette.",
        )

    def action_write_ids(self) -> None:
        content = self._ids(self.workspace.copy_format)
        name = "ids.json" if self.workspace.copy_format in ("json", "pieces") else "ids.txt"
        ask_to_write(self.host, "Write ids to", name, lambda: f"{content()[1]}\n".encode())

    def action_copy_format(self) -> None:
        def chosen(form: str) -> None:
            self.workspace.set_copy_format(form)
            remember(self.workspace.settings, "copy_format", form)

        muted = self.workspace.styles.muted
        choices = [PickerItem(f, Text.assemble(f" {f:8}", (e, muted))) for f, e in _FORMATS.items()]
        self.host.show_dialog(Picker("Copy format", partial(matching, choices)), chosen)

    def action_export(self, form: str) -> None:
        from tokui.render.reports.export import EXPORTS

        encoding, text, styles = (
            self.workspace.require_encoding(),
            self.workspace.text_later(),
            self.workspace.styles,
        )
        encoding.require_ids()
        ask_to_write(
            self.host,
            f"Export {form.upper()} to",
            f"tokens.{form}",
            lambda: EXPORTS[form](encoding, text(), styles).encode(),
        )

    def _ids(self, form: str) -> Copied:
        encoding, index, document = (
            self.workspace.require_encoding(),
            self.workspace.index,
            self.workspace.document,
        )
        encoding.require_ids()
        if index is None or not (len(document.buffer) or encoding.frame_size):
            raise InputError("there is no text, so there are no ids")
        later = index.ids_later(*(document.selection or (0, len(document.buffer))))
        opening, closing = ((), ()) if document.selection else encoding.frame
        whose = " of the selection" if document.selection else ""

        def content() -> tuple[str, str]:
            ids = [*opening, *later(), *closing]
            what = counted(len(ids), "piece" if form == "pieces" else "id")
            return f"{what}{whose} ({encoding.name})", format_ids(ids, form, encoding)

        return content
