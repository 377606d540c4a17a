"""What the app's actions do, grouped by subject."""

from typing import TYPE_CHECKING

from tokui.encodings.base import Encoding
from tokui.errors import InputError

if TYPE_CHECKING:
    from tokui.tui.app import TokuiApp


class Commands:
    def __init__(self, tokui: "TokuiApp") -> None:
        self.tokui = tokui
        self.workspace = tokui.workspace

    @property
    def encoding(self) -> Encoding:
        """The active encoding, for an action that cannot do without it."""
        entry = self.workspace.roster.active
        if entry.index is None:
            raise InputError(entry.error or f"{entry.name} is still loading")
        return entry.index.encoding
