"""Going from a row of the Outline to its pieces, ids and bytes, and back."""

from collections.abc import Callable
from pathlib import Path

from tokui.analysis.outline.tree import Excerpt
from tokui.text.editing.document import Document
from tokui.tui.commands import Commands
from tokui.tui.commands.files import FileCommands
from tokui.tui.host import Host
from tokui.tui.main_screen import MainScreen
from tokui.tui.state.browser import Browsed

_GUESSED = (
    "This layout is worked out from bills. Its markers may be split as plain text here, so trust "
    "the count in the Outline."
)


class BrowseCommands(Commands):
    """Opens what the user chose in the Outline. The text stays open when the user goes back."""

    def __init__(self, host: Host, main_screen: MainScreen, files: FileCommands) -> None:
        super().__init__(host)
        self._screen, self._files = main_screen, files
        self._turned_special_on = False
        browser = self.workspace.browser
        browser.open, browser.enter, browser.come_back = self._open, self._enter, self._come_back

    async def start(self, browsed: Browsed) -> None:
        self.workspace.browser.start(browsed)
        self.workspace.browser.hide(self.workspace.document)
        await self._screen.show_view("outline")

    def _come_back(self) -> None:
        workspace, browser = self.workspace, self.workspace.browser
        if browser.entered is not workspace.document:
            browser.hide(workspace.document)
            self._show_outline()
        elif workspace.parked and browser.excerpt_in(workspace.document):
            self._files.leave_sample(self._show_outline)
        else:
            self._show_outline()

    def _show_outline(self) -> None:
        workspace = self.workspace
        workspace.browser.set_entered(None)
        if self._turned_special_on:
            workspace.encodings.set_switches(special=False)
            self._turned_special_on = False
        workspace.announce(None)
        self._screen.app.clear_notifications()
        workspace.show_view("outline", "outline")

    def _enter(self, excerpt: Excerpt | None) -> None:
        """Show the document in Explore, or set it aside and show what the model reads of it."""
        workspace = self.workspace
        if excerpt:
            self._show_excerpt(excerpt, workspace.park_document)
            if not excerpt.has_guessed_markers:
                workspace.announce("This is what the model reads. It is only for reading.")
        else:
            self.host.notify_info(f"{self.host.keymap.label('back')} goes back to the Outline.")
        workspace.browser.set_entered(workspace.document)
        workspace.show_view("explore", "editor")

    def _open(self, target: Excerpt | Path, view: str) -> None:
        if isinstance(target, Excerpt):

            def show() -> None:
                self._show_excerpt(target, self.workspace.replace_document)
                self._show_document()
                if view != "explore":
                    self.host.perform_later(view)

            self._files.leave(show)
        elif target.absolute() == self.workspace.document.origin.path:
            self._show_document()
        else:
            self._files.open(target, self._show_document)

    def _show_excerpt(self, excerpt: Excerpt, show: Callable[[Document], None]) -> None:
        """It is only for reading, so that a stray key never makes it the user's scratch text."""
        show(document := Document(excerpt.text, title=excerpt.name, is_read_only=True))
        self.workspace.browser.set_excerpt(document, excerpt)
        if excerpt.has_guessed_markers:
            self.workspace.announce(_GUESSED)
        if excerpt.special and not self.workspace.encodings.special:
            self.workspace.encodings.set_switches(special=True)
            self._turned_special_on = True

    def _show_document(self) -> None:
        browser = self.workspace.browser
        browser.reveal()
        self.workspace.show_view("explore", "editor")
        if browser.browsed:
            self.host.notify_info(
                f"{self.host.keymap.label('back')} goes back to {browser.browsed.name}."
            )
