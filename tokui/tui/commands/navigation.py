"""Moving between views and panes."""

from tokui.settings import remember
from tokui.tui.commands import Commands
from tokui.tui.commands.files import FileCommands
from tokui.tui.dialogs.basic import Prompt
from tokui.tui.host import Host
from tokui.tui.keys.views import VIEWS
from tokui.tui.main_screen import MainScreen


class NavigationCommands(Commands):
    """Changing the view and the focus, and moving in the pane that has the focus."""

    def __init__(self, host: Host, main_screen: MainScreen, files: FileCommands) -> None:
        super().__init__(host)
        self._screen, self._files = main_screen, files
        self._query = ""

    async def action_view(self, id: str, mode: str = "") -> None:
        await self._screen.show_view(id, mode)

    async def action_next_view(self) -> None:
        await self._step_view(1)

    async def action_previous_view(self) -> None:
        await self._step_view(-1)

    async def action_toggle_pane(self, pane: str) -> None:
        if self.workspace.focus.view != "explore":
            await self.action_view("explore")
        self.workspace.toggle_pane(pane)
        self._remember_panes()

    async def action_hide_pane(self) -> None:
        pane, palette = self._screen.pane, self.host.keymap.label("palette")
        if pane not in self._screen.views["explore"]:
            key = self.host.keymap.label("next_pane")
            self.host.notify_info(
                f"This pane cannot be hidden. In Explore, {key} chooses another.", 5
            )
            return
        self.host.notify_info(f"{pane.about[0]} is hidden. To undo: {palette}, Show all panes.", 5)
        await self.action_toggle_pane(pane.id or "")

    def action_show_panes(self) -> None:
        for pane in self.workspace.hidden_panes:
            self.workspace.toggle_pane(pane)
        self._remember_panes()

    def action_next_pane(self) -> None:
        ids = [pane.id or "" for pane in self._screen.panes]
        self.workspace.focus_pane(ids[(ids.index(self.workspace.focus.pane) + 1) % len(ids)])

    def action_find(self) -> None:
        self._screen.find_bar.begin()

    def action_replace(self) -> None:
        self._screen.find_bar.begin(to_replace=True)

    def action_search(self) -> None:
        def search(query: str) -> None:
            self._query = query
            self._screen.pane.search(query)

        about = "Goes to the next row that has these letters. Accept them again for the one after."
        self.host.show_dialog(Prompt("Search", about, self._query), search)

    def action_zoom(self) -> None:
        self.workspace.zoom(not self.workspace.focus.zoomed)

    def action_move(self, way: str, select: bool) -> None:
        if not self._screen.pane.move_cursor(way, select):
            self._screen.editor.move_cursor(way, select)

    def action_back(self) -> None:
        """Go back one step: leave a zoom, then a pane, a selection, a sample or a banner."""
        workspace, document = self.workspace, self.workspace.document
        if workspace.focus.zoomed:
            workspace.zoom(False)
        elif workspace.is_browsing:
            workspace.browser.go_out()
            workspace.announce(None)
        elif workspace.focus.pane != "editor":
            workspace.focus_pane("editor")
        elif document.selection:
            document.move(document.cursor)
        elif workspace.browser.entered is document:
            workspace.browser.come_back()
        elif workspace.parked:
            self._files.leave_sample()
        elif workspace.browser.browsed:
            workspace.browser.come_back()
        else:
            workspace.announce(None)

    async def _step_view(self, step: int) -> None:
        ids = [view.id for view in VIEWS]
        await self.action_view(ids[(ids.index(self.workspace.focus.view) + step) % len(ids)])

    def _remember_panes(self) -> None:
        remember(self.workspace.settings, "hidden_panes", sorted(self.workspace.hidden_panes))
