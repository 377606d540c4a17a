"""The main screen: which panes show, where, and which has the focus."""

from pkgutil import resolve_name

from textual.app import ComposeResult
from textual.geometry import Offset, Region
from textual.widget import Widget

from tokui.tui import pane_layout
from tokui.tui.host import Host
from tokui.tui.keys.keymap import HandlerTable
from tokui.tui.keys.views import VIEW_OF_SCOPE, VIEWS
from tokui.tui.terminal.textual_private import PlacingScreen
from tokui.tui.widgets.bars import Banner, Footer, Tabs, document_title
from tokui.tui.widgets.base import Pane, Rows
from tokui.tui.widgets.bytes_pane import BytesPane
from tokui.tui.widgets.counts_pane import CountsPane
from tokui.tui.widgets.editor import Editor
from tokui.tui.widgets.find import FindBar, FindLabel
from tokui.tui.widgets.row_writer import RowWriter
from tokui.tui.widgets.status import Status
from tokui.tui.widgets.token_panes import IdsPane, PiecesPane


class MainScreen(PlacingScreen, inherit_bindings=False):
    """Places and draws the widgets. Only the workspace says which has the focus."""

    AUTO_FOCUS = ""

    def __init__(self, host: Host, handlers: HandlerTable) -> None:
        super().__init__()
        self.host, self.workspace, self._handlers = host, host.workspace, handlers
        self.editor = Editor(host)
        self.find_bar = FindBar(host)
        self._find_label = FindLabel(host, self.find_bar)
        self.tabs, self.banner = Tabs(host), Banner(host)
        self.status, self.footer = Status(host), Footer(host)
        self.views: dict[str, list[Pane]] = {
            "explore": [PiecesPane(host), IdsPane(host), BytesPane(host), CountsPane(host)]
        }
        self._second = self.views["explore"][0]  # beside the editor when there is room for only one
        self._arranged: object = None
        self._placed: dict[Widget, Region] = {}
        self._writer = RowWriter(self)

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self.banner, self.editor, *self.views["explore"])
        yield from (self._find_label, self.find_bar, self.status, self.footer)

    @property
    def panes(self) -> list[Pane]:
        """The editor and the panes of the present view, without those that the user has hidden."""
        view, hidden = self.views[self.workspace.focus.view], self.workspace.hidden_panes
        return [self.editor, *(pane for pane in view if pane.id not in hidden)]

    @property
    def pane(self) -> Pane:
        """The pane that has the focus."""
        return next(pane for pane in self.panes if pane.id == self.workspace.focus.pane)

    def on_resize(self) -> None:
        self.workspace.changed()

    def set_focus(
        self,
        widget: Widget | None = None,
        scroll_visible: bool = True,
        from_app_focus: bool = False,
    ) -> None:
        """Give Textual's focus to the field that takes the keys, whatever Textual asks for."""
        field = self.find_bar if self.workspace.focus.finding else self.pane.field
        if field is not self.focused:
            super().set_focus(field, scroll_visible=False)

    def focus_at(self, cell: Offset) -> None:
        """Move the focus to the pane under a click. Keys before it may have moved the panes."""
        self._arrange()
        for pane in self.panes:
            if pane in self._placed and self._placed[pane].contains_point(cell):
                self.workspace.focus_pane(pane.id or "")

    def draw(self) -> None:
        """Let the widgets in sight start their work, and then paint them."""
        self._arrange()
        shown = {widget: at for widget, at in self._placed.items() if isinstance(widget, Rows)}
        for widget in shown:
            widget.catch_up()
        self.editor.caption(document_title(self.workspace))
        # The typed character and the new total come first. The other encodings come last, since
        # the helper process may be slow to answer.
        for early in ((self.editor, self.status), self.views["explore"][:3]):
            self._paint({widget: shown.pop(widget) for widget in early if widget in shown})
        self.workspace.encodings.catch_up()
        self._paint(shown)

    async def show_view(self, id: str, mode: str = "") -> None:
        """Show a view, and move into it. `mode` is the scope of the keys that the user wants."""
        if id not in self.views:  # loaded on first use, to keep the launch short
            code = next(view.code for view in VIEWS if view.id == id)
            pane = resolve_name(f"tokui.tui.views.{code}")(self.host)
            for scope in (scope for scope, view in VIEW_OF_SCOPE.items() if view == id):
                self._handlers.add(scope, [pane, *pane.helpers])
            pane.display = False
            await self.mount(pane)
            self.views[id] = [pane]
        self.app.clear_notifications()
        self.workspace.show_view(id, "editor" if id == "explore" else id)
        self.pane.enter(mode)

    def _paint(self, widgets: dict[Rows, Region]) -> None:
        self._writer.write([(widget, at, widget.draw(at)) for widget, at in widgets.items()])

    def _arrange(self) -> None:
        pane, focus = self.pane, self.workspace.focus
        encodings = len(self.workspace.encodings.slots)
        shown = self.workspace.hidden_panes, self.workspace.is_browsing
        state = self.size, focus, encodings, self.workspace.banner, shown
        if state == self._arranged:
            return
        self._arranged = state
        self._second = self._second if pane is self.editor else pane
        width, height = self.size
        banner = min(len(self.banner.lines(width)), height // 4)
        above = {self.tabs: int(height > 5), self.banner: banner}
        self.set_class(focus.finding, "finding")
        below = {self.find_bar: int(focus.finding), self.status: 1, self.footer: int(height > 6)}
        body = Region(0, sum(above.values()), width, 0)
        body = body._replace(height=max(height - body.y - sum(below.values()), 0))
        placed: dict[Widget, Region] = {}
        for bars, y in ((above, 0), (below, body.bottom)):
            for bar, rows in bars.items():
                placed[bar], y = Region(0, y, width, rows), y + rows
        placed[self._find_label], placed[self.find_bar] = placed[self.find_bar].split_vertical(
            min(FindLabel.WIDTH, width // 2)
        )
        placed |= self._pane_regions(body, encodings)
        self._placed = {widget: region for widget, region in placed.items() if region.area}
        for widget in (*placed, self.editor, *(p for view in self.views.values() for p in view)):
            widget.display = widget in self._placed or widget is pane
            widget.set_class(widget is pane, "current")
            region = placed.get(widget, body)
            widget.styles.offset = region.offset
            widget.styles.width, widget.styles.height = region.size
        self.set_focus()

    def _pane_regions(self, body: Region, encodings: int) -> dict[Widget, Region]:
        focus, panes = self.workspace.focus, {pane.id or "": pane for pane in self.panes}
        # The Outline has a pane for the text. On a small screen it needs the editor's room.
        is_alone = focus.pane == "outline" and pane_layout.is_small(body)
        if not (focus.zoomed or self.workspace.is_browsing or is_alone) and len(panes) > 1:
            if focus.view == "explore" and (
                regions := pane_layout.explorer(body, panes, encodings, focus.pane)
            ):
                return {panes[id]: region for id, region in regions.items()}
            second = self._second if self._second in self.panes else self.panes[1]
            if pair := pane_layout.pair(body):
                return dict(zip((self.editor, second), pair, strict=True))
        return {self.pane: body}
