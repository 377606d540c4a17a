"""The palette and the help."""

from collections.abc import Callable, Iterable
from functools import partial

from rich.table import Table
from rich.text import Text

from tokui.render.parts.tables import table
from tokui.text.standins import visible
from tokui.tui.commands import Commands
from tokui.tui.dialogs.basic import InfoDialog, Picker, PickerItem, matching
from tokui.tui.host import Host
from tokui.tui.keys.views import Action
from tokui.tui.main_screen import MainScreen
from tokui.tui.widgets.base import caveats_of

_PALETTE_WIDTH = 70


class HelpCommands(Commands):
    """The palette, the help and the page of settings."""

    def __init__(
        self, host: Host, main_screen: MainScreen, perform: Callable[[str], object]
    ) -> None:
        super().__init__(host)
        self._screen, self._perform = main_screen, perform

    def action_palette(self) -> None:
        keymap = self.host.keymap

        def choice(action: Action) -> PickerItem:
            key = "".join(keymap.labels(action.id)[:1]).rjust(_PALETTE_WIDTH - len(action.title))
            words = f"{action.title} {action.synonyms}"
            return PickerItem(action.id, Text(f" {action.title}{key}"), words)

        choices = partial(matching, [*map(choice, keymap.actions.values())])
        self.host.show_dialog(Picker("Commands", choices), self._perform)

    def action_config(self) -> None:
        styles, keymap = self.workspace.styles, self.host.keymap
        path = visible(str(self.workspace.settings.config_file))
        about = (
            f"Settings, prices and keys are in {path}, "
            'which is read at the start. To change a key:\n\n[keys]\ncopy_ids = "ctrl+r"'
        )
        ids = table(styles, "id", "key", "action")
        ids.columns[0].no_wrap = True
        for id, action in keymap.actions.items():
            key = Text("".join(keymap.labels(id)[:1]), styles.accent)
            ids.add_row(Text(id), key, Text(action.title, styles.muted))
        self.host.show_dialog(InfoDialog("Settings", Text(about), ids))

    def action_help(self) -> None:
        screen, styles, actions = self._screen, self.workspace.styles, self.host.keymap.actions
        pane, view = screen.pane, self.workspace.focus.view
        page: list[Text | Table] = [Text(pane.about[1])]
        others = [other for other in screen.panes if other is not pane and view != "explore"]
        if pane is screen.editor and others:  # the view is why the user is here
            page = [
                Text.assemble((f"{p.TITLE}: ", styles.heading), p.HELP) for p in (*others, pane)
            ]
        encoding = None if self.workspace.is_browsing else self.workspace.encoding
        caveats = [
            *(each.caveats for each in screen.panes),
            caveats_of(encoding.trust) if encoding else {},
        ]
        page[:0] = [
            Text.assemble((f"{visible(label)}: ", styles.warning), visible(why))
            for label, why in dict.fromkeys(pair for each in caveats for pair in each.items())
        ]
        sections = {view: f"In {view.title()}", "app": "Everywhere"}
        if pane is screen.editor:
            sections[view] += f", after {self.host.keymap.label('next_pane')}"
            sections["editor"] = "In the editor"
        if view == "outline":
            extra = {"chat": "In a request", "savings": "In the list of what can be saved"}
            sections = {view: sections[view], **extra, **sections}
        for scope, title in sections.items():
            own = [action for action in actions.values() if action.scope == scope]
            own += [actions["search"]] * (scope == view != "explore")
            if own:
                page.append(self._keys(title, own, unbound=scope not in ("app", "editor")))
        key, palette_key = self.host.keymap.label("next_pane"), self.host.keymap.label("palette")
        page.append(
            Text(
                "The arrows, Home, End and the Page keys move the cursor. Add Ctrl to move by "
                "word or to the ends of the text, and Shift to select. "
                f"{key} goes to the next pane. {palette_key} lists every action.",
                styles.muted,
            )
        )
        self.host.show_dialog(InfoDialog(f"Help · {pane.about[0]}", *page))

    def _keys(self, heading: str, actions: Iterable[Action], *, unbound: bool) -> Table:
        styles = self.workspace.styles
        grid = table(styles, heading, "")
        grid.columns[0].no_wrap = True
        for action in actions:
            keys = self.host.keymap.labels(action.id)[:2]
            if keys or unbound:
                title = action.title.rpartition(": ")[2] if unbound else action.title
                grid.add_row(Text(", ".join(keys) or "palette", styles.accent), Text(title))
        return grid
