"""The lines around the panes: the views' tabs, the banner and the footer."""

from collections.abc import Sequence
from itertools import accumulate, cycle

from rich.style import Style
from rich.text import Text
from textual import events

from tokui.render.panes.token_details import token_details
from tokui.render.panes.wrapping import Row
from tokui.render.parts.columns import shortened
from tokui.text.editing.document import Document
from tokui.text.standins import visible
from tokui.tui.keys.views import VIEWS
from tokui.tui.state.workspace import Workspace
from tokui.tui.widgets.base import Rows, row, rows, working_key

_LONGEST_NAME = 24  # cells, so that the dot after it shows in a narrow editor
_ALWAYS = ("palette", "help", "quit")  # these stay longest in a narrow footer
Button = tuple[str | None, Text]  # the id of an action, and its label


def document_title(workspace: Workspace) -> str:
    """The name of the text, with a dot if its file has changes that are not saved."""
    document = workspace.document
    is_sample = workspace.parked and not workspace.browser.excerpt_in(document)
    name = "sample" if is_sample and not document.origin.path else document.name
    return shortened(visible(name), _LONGEST_NAME) + unsaved_mark(document)


def unsaved_mark(document: Document) -> str:
    return " •" if document.origin.path and document.modified else ""


class _Buttons(Rows):
    """A line of labels, each of which runs an action when clicked."""

    _buttons: Sequence[Button] = ()
    _painted: object = None

    def state(self) -> object:
        """All that the labels depend on."""
        raise NotImplementedError

    def buttons(self, width: int) -> list[Button]:
        raise NotImplementedError

    def paint(self, width: int, height: int) -> Sequence[Row]:
        if (state := (width, self.workspace.styles, self.state())) == self._painted and self.shown:
            return self.shown
        self._painted, self._buttons = state, self.buttons(width)
        return [row(Text().join(label for _, label in self._buttons))]

    def on_click(self, event: events.Click) -> None:
        edges = accumulate(label.cell_len for _, label in self._buttons)
        hit = (id for (id, _), edge in zip(self._buttons, edges, strict=True) if event.x < edge)
        if id := next(hit, None):
            self.host.perform_later(id)


class Tabs(_Buttons):
    """The top line: the tabs, and the pages of the present one."""

    ON_SURFACE = True

    def state(self) -> object:
        return self.workspace.focus.view, self.workspace.focus.scopes

    def buttons(self, width: int) -> list[Button]:
        styles = self.workspace.styles
        current = next(view for view in VIEWS if view.id == self.workspace.focus.view)
        chosen = styles.heading + Style(underline=True)
        firsts = {view.tab: next(v for v in VIEWS if v.tab == view.tab) for view in VIEWS}
        pages = [view for view in VIEWS if view.page_of == current.tab]

        def button(id: str, title: str, is_chosen: bool, gap: str = " ") -> Button:
            return id, Text.assemble(" ", (title, chosen if is_chosen else styles.muted), gap)

        tabs = [button(view.id, tab, tab == current.tab) for tab, view in firsts.items()]
        hint: Button = "next_view", Text(f" {working_key(self.host, 'next_view')}", styles.accent)
        brand: Button = "palette", Text(" tokui ", styles.heading)
        if pages:
            tabs.append((None, Text("›", styles.muted)))
            tabs += [button(page.id, page.title, page is current, "") for page in pages]
        for line in ([brand, *tabs, hint], [*tabs, hint]):
            if sum(label.cell_len for _, label in line) < width:
                return line
        return [brand, button("next_view", current.title, True), hint]


class Footer(_Buttons):
    """The bottom line: the keys that work now, or the token that the mouse is over."""

    def state(self) -> object:
        workspace = self.workspace
        hover = workspace.hover and (workspace.hover, workspace.passages)
        return workspace.focus, workspace.is_browsing, hover

    def buttons(self, width: int) -> list[Button]:
        styles, keymap, focus = self.workspace.styles, self.host.keymap, self.workspace.focus
        if spot := self.workspace.hover:
            return [(None, token_details(self.workspace.passages, spot, styles, width))]

        def label(key: str, word: str) -> Text:
            return Text.assemble(" ", (key, styles.heading), (f" {word} ", styles.muted))

        labels = {
            action.id: label(key, action.footer)
            for scope in focus.scopes
            for action in keymap.actions.values()
            if action.scope == scope
            and action.footer
            and (key := working_key(self.host, action.id))
        }
        first = list(_ALWAYS)
        if self.workspace.is_browsing:  # there is no text, and no other pane
            labels = {
                id: text for id, text in labels.items() if id not in ("copy_ids", "next_pane")
            }
        elif focus.view != "explore" and not focus.finding:
            id, word = ("next_pane", "View") if focus.pane == "editor" else ("back", "Editor")
            labels.pop("next_pane", None)
            if not focus.zoomed and (key := working_key(self.host, id)):
                labels = {id: label(key, word)} | labels
                first.append(id)
        kept = set()
        for id in dict.fromkeys([*(id for id in first if id in labels), *labels]):
            if (width := width - labels[id].cell_len) >= -1:
                kept.add(id)
        return [button for button in labels.items() if button[0] in kept]


class Banner(Rows):
    """A message under the tabs that stays until the user closes it."""

    _painted: object = None

    def lines(self, width: int) -> list[Row]:
        """The banner's rows, which the main screen also needs for its layout."""
        if not self.workspace.banner:
            return []
        styles = self.workspace.styles
        runs = visible(self.workspace.banner).split("`")  # commands and keys stand in backquotes
        text = Text.assemble(*zip(runs, cycle([styles.text, styles.accent])))
        way_out = "back to your text" if self.workspace.parked else "close"
        hint = Text.assemble((self.host.keymap.label("back"), styles.accent), f" {way_out}")
        if not self._closes_with_key:
            hint = Text("\xa0" * hint.cell_len)  # its room is kept, so that the panes do not move
        together = rows([Text("  ").join([text, hint])], width - 2)
        lines = rows([text], width - 2)
        lines = together if len(together) == len(lines) else [*lines, row(hint)]
        return [(*row(Text("▎", styles.accent)), *line) for line in lines]

    @property
    def _closes_with_key(self) -> bool:
        """Whether Esc would close it now. The key has other uses, which come first."""
        workspace, focus = self.workspace, self.workspace.focus
        if focus.zoomed or focus.finding or workspace.is_browsing:
            return workspace.is_browsing and not focus.zoomed
        returns = workspace.browser.browsed and not workspace.parked
        return focus.pane == "editor" and not (workspace.document.selection or returns)

    def paint(self, width: int, height: int) -> Sequence[Row]:
        state = width, self.workspace.styles, self.workspace.banner, self._closes_with_key
        fresh, self._painted = state != self._painted or not self.shown, state
        return self.lines(width) if fresh else self.shown

    def on_click(self) -> None:
        self.workspace.announce(None)
