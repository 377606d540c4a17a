"""Finding one's way: the palette and the help."""

from collections.abc import Iterable
from functools import partial

from rich.table import Table
from rich.text import Text
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from tokui.render.tables import table
from tokui.tui.actions import Action
from tokui.tui.commands import Commands
from tokui.tui.dialogs import Sheet

_PALETTE_WIDTH = 70


class Guiding(Commands):
    def action_palette(self) -> None:
        tokui = self.tokui

        def label(title: Content, action: Action) -> Content:
            keys = "".join(tokui.keymap.labels(action.id)[:1])
            return Content.assemble(title, (keys.rjust(_PALETTE_WIDTH - len(title)), "dim"))

        class Actions(Provider):
            async def discover(self) -> Hits:
                for action in tokui.keymap.actions.values():
                    run = partial(tokui.perform, action.id)
                    yield DiscoveryHit(label(Content(action.title), action), run, action.title)

            async def search(self, query: str) -> Hits:
                matcher = self.matcher(query)
                for action in tokui.keymap.actions.values():
                    if score := matcher.match(action.title):
                        # Of titles that match equally, the shortest is the one that was meant.
                        score += 1 / len(action.title)
                        shown = label(matcher.highlight(action.title), action)
                        yield Hit(score, shown, partial(tokui.perform, action.id), action.title)

        tokui.push_screen(CommandPalette([Actions], placeholder="Search every action"))

    def action_help(self) -> None:
        desk, palette, actions = self.tokui.desk, self.workspace.palette, self.tokui.keymap.actions
        pane = desk.pane
        page: list[Text | Table] = [Text(pane.HELP)]
        others = [other for other in desk.panes if other is not pane and desk.view != "explore"]
        if pane is desk.editor and others:  # the view is why the user is here
            page = [
                Text.assemble((f"{p.TITLE}: ", palette.heading), p.HELP) for p in (*others, pane)
            ]
        for title, scope in ((f"In {desk.view.title()}", desk.view), ("Everywhere", "app")):
            own = [action for action in actions.values() if action.scope == scope]
            if own:
                page.append(self._keys(title, own, unbound=scope != "app"))
        key, palette_key = self.tokui.keymap.label("next_pane"), self.tokui.keymap.label("palette")
        page.append(
            Text(
                f"Arrows, Home, End and the Page keys move; with Ctrl by word or to the ends, with "
                f"Shift selecting. {key} goes to the next pane. {palette_key} lists every action.",
                palette.muted,
            )
        )
        self.tokui.ask(Sheet(f"Help · {pane.TITLE}", *page))

    def _keys(self, heading: str, actions: Iterable[Action], *, unbound: bool) -> Table:
        palette = self.workspace.palette
        grid = table(palette, heading, "")
        grid.columns[0].no_wrap = True
        for action in actions:
            keys = self.tokui.keymap.labels(action.id)[:2]
            if keys or unbound:
                title = action.title.removeprefix(f"{action.scope.title()}: ")
                grid.add_row(Text(", ".join(keys) or "palette", palette.accent), Text(title))
        return grid
