"""What the app's actions do, grouped by subject."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokui.tui.app import TokuiApp


class Commands:
    def __init__(self, tokui: "TokuiApp") -> None:
        self.tokui = tokui
        self.workspace = tokui.workspace
