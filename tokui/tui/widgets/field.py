"""A one-line input that keeps up with fast typing, and holds no terminal codes."""

from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from tokui.text.standins import harmless
from tokui.tui.terminal.textual_private import has_binding

_LONGEST_PASTE = 1 << 16
_AS_IN_THE_EDITOR = {"ctrl+a": "select_all"}


class Field(Input):
    """A line that the user types in. The app passes typed and pasted text to `write`."""

    # With priority a binding runs as its key arrives, and so in order with typed characters.
    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True, action=_AS_IN_THE_EDITOR.get(binding.key, binding.action))
        for binding in Binding.make_bindings(Input.BINDINGS)
        if binding.key != "enter"
    ]

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(harmless(value), placeholder, select_on_focus=False)
        self.cursor_blink = False

    def handles(self, key: str) -> bool:
        return key != "enter" and has_binding(self, key)

    def write(self, text: str) -> None:
        if len(text) > _LONGEST_PASTE:
            self.notify(f"A paste here can have {_LONGEST_PASTE:,} characters.", severity="error")
            return
        lines = harmless(text.replace("\r\n", "\n").replace("\r", "\n")).strip("\n").split("\n")
        self.replace(" ".join(lines), *self.selection)

    def action_paste(self) -> None:
        self.write(self.app.clipboard)

    def fill(self, value: str) -> None:
        self.value = harmless(value)
        self.cursor_position = len(self.value)
