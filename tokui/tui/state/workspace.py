"""All that the app knows. Widgets read it, and it changes only through its methods."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tally
from tokui.errors import InputError
from tokui.live.index import LiveIndex
from tokui.models.plan import Plan
from tokui.render.panes.passages import Passages, Spot
from tokui.render.parts.styles import Styles
from tokui.settings import Settings
from tokui.text.editing.buffer import Change
from tokui.text.editing.document import Document
from tokui.text.editing.motion import grapheme_end, grapheme_start
from tokui.text.io.files import Origin, read_file, require_regular_file
from tokui.tui.state.autosave import Autosaver
from tokui.tui.state.browser import Browser
from tokui.tui.state.encodings import EncodingManager
from tokui.tui.state.first_encoding import remember_choice
from tokui.tui.state.search import Search
from tokui.tui.state.workers import Workers

if TYPE_CHECKING:
    from tokui.chat.report import ChatReport
    from tokui.chat.request import Request


@dataclass(frozen=True, slots=True)
class Focus:
    """The view on the screen, and the pane that has the focus."""

    view: str = "explore"
    pane: str = "editor"  # a view's pane has the id of the view
    finding: bool = False  # the find bar is open, and takes the keys
    replacing: bool = False  # the find bar holds the replacement, and not the query
    zoomed: bool = False
    layers: tuple[str, ...] = ("outline",)  # the scopes of the Outline, which follow what it shows

    @property
    def scopes(self) -> tuple[str, ...]:
        """The groups of actions whose keys work now, the most specific first."""
        if self.finding:
            return ("replace", "find", "app") if self.replacing else ("find", "app")
        own = self.layers if self.pane == "outline" else (self.pane,)
        return *own, *["list"] * (self.pane == self.view), "cursor", "app"


@dataclass(frozen=True, slots=True)
class RemoteCount:
    """What a provider's API answered, and for which text."""

    tokens: int
    encoding: str
    text: tuple[Document, int]  # as `Workspace.revision` was


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A text to diff against."""

    name: str
    text: Callable[[], str]


class Workspace:
    """The document, the encodings, the focus and the rest of the app's state."""

    def __init__(
        self,
        settings: Settings,
        document: Document,
        styles: Styles,
        workers: Workers,
        changed: Callable[[], None],
        charset: str | None = None,
        browser: Browser | None = None,
    ) -> None:
        self.settings, self.styles, self.workers = settings, styles, workers
        self.changed = changed  # asks for the screen to be drawn again
        self.edited: list[Callable[[Change], None]] = []
        self.focus = Focus()
        self.browser = browser or Browser()
        self.hidden_panes = frozenset(settings.hidden_panes)
        self.search = Search(workers)
        self.charset = charset  # for the files that are opened
        self.autosaver = Autosaver(settings, workers)
        self.encoding_was_chosen = settings.encoding != "auto"  # by the user, not by a request
        self._chosen: str | None = None  # it is remembered once it has loaded
        self._followed: str | None = None  # the model of the last request that was shown
        self.document = document
        self.parked: Document | None = None  # the user's text, while a sample is shown
        self.encodings = EncodingManager(
            settings, document.buffer, workers, self._news, self.announce
        )
        self.plan = Plan()
        self.copy_format = settings.copy_format
        self._banner: str | Callable[[], str] | None = None
        self.hover: Spot | None = None
        self.looking_at: int | None = None  # where the user scrolled to, away from the cursor
        self.snapshot: Snapshot | None = None
        self.request_report: ChatReport | None = None  # the Outline's, for the status line
        self.remote: RemoteCount | None = None
        self._passages = Passages(document.buffer, None)
        self._pointed: tuple[tuple[int, int], Spot, Spot] | None = None
        document.on_change = self._on_change

    @property
    def index(self) -> LiveIndex | None:
        return self.encodings.active.index

    @property
    def encoding(self) -> Encoding | None:
        return self.index.encoding if self.index else None

    @property
    def is_browsing(self) -> bool:
        """Whether the tree of a folder, a log or a dataset fills the screen."""
        return self.focus.pane == "outline" and self.browser.hides(self.document)

    @property
    def revision(self) -> tuple[Document, int]:
        return self.document, self.document.version

    @property
    def passages(self) -> Passages:
        if (
            self._passages.index is not self.index
            or self._passages.buffer is not self.document.buffer
        ):
            self._passages = Passages(self.document.buffer, self.index)
            self._pointed = self.hover = None
        return self._passages

    @property
    def spot(self) -> Spot | None:
        """The chip under the cursor. If several share a character, it is the one pointed at."""
        passages, document = self.passages, self.document
        if self._pointed and self._pointed[0] == (document.anchor, document.cursor):
            return self._pointed[2]
        return passages.spot_at(document.cursor)

    @property
    def banner(self) -> str | None:
        return self._banner() if callable(self._banner) else self._banner

    @property
    def limit(self) -> int | None:
        """How many tokens the text may have."""
        return self.plan.limit(self.encodings.active.price)

    def require_encoding(self) -> Encoding:
        """Return the active encoding, or raise an error that says why there is none."""
        slot = self.encodings.active
        if slot.index is None:
            raise InputError(slot.error or f"{slot.name} is still loading")
        return slot.index.encoding

    def point(self, spot: Spot, *, select: bool = False) -> None:
        """Put the cursor on a chip, or select from the chip first pointed at to this one."""
        document, buffer = self.document, self.document.buffer
        if self._pointed and self._pointed[0] == (document.anchor, document.cursor):
            first = self._pointed[1]
        else:
            first = self.passages.spot_at(document.anchor) or spot
        if not select:
            document.move(grapheme_start(buffer, spot.start))
        elif spot >= first:
            document.select(grapheme_start(buffer, first.start), grapheme_end(buffer, spot.end))
        else:
            document.select(grapheme_end(buffer, first.end), grapheme_start(buffer, spot.start))
        self._pointed = (document.anchor, document.cursor), first if select else spot, spot

    def tally(self, index: LiveIndex) -> Tally | None:
        """Return an encoding's counts of the selection, or else of the whole text."""
        selection = self.document.selection
        return index.tally(*selection) if selection else index.total

    def text_later(self) -> Callable[[], str]:
        """Return a function, safe in any thread, that gives the whole text as it is now."""
        pieces = self.document.buffer.snapshot(0, len(self.document.buffer))
        return lambda: "".join(pieces)

    def read_file(self, path: Path) -> tuple[str, Origin]:
        require_regular_file(path)
        return read_file(path, self.charset)

    def show_view(self, view: str, pane: str) -> None:
        self._set_focus(Focus(view, pane, layers=self.focus.layers))

    def toggle_pane(self, pane: str) -> None:
        """Hide one of the explorer's panes, or show it again."""
        self.hidden_panes ^= {pane}
        if self.focus.pane in self.hidden_panes:
            self.focus_pane("editor")

    def focus_pane(self, pane: str, *, finding: bool = False, replacing: bool = False) -> None:
        self._set_focus(replace(self.focus, pane=pane, finding=finding, replacing=replacing))

    def set_layers(self, layers: tuple[str, ...]) -> None:
        if layers != self.focus.layers:
            self.focus = replace(self.focus, layers=layers)
            self.changed()

    def zoom(self, zoomed: bool) -> None:
        self._set_focus(replace(self.focus, zoomed=zoomed))

    def choose_encoding(self, name: str) -> None:
        """Switch to an encoding that the user named."""
        self.encoding_was_chosen, self._chosen = True, name
        if isinstance(self._banner, str):  # it was about the last encoding
            self.announce(None)
        self.encodings.choose(name, self.workers.notify_error)

    def suggest_encoding(self, name: str) -> None:
        """Switch to the encoding that the text names, unless the user has chosen one."""
        if not self.encoding_was_chosen:
            self.encodings.choose(name, self.workers.notify_error)

    def follow_model(self, request: "Request") -> None:
        """Until the user chooses an encoding, each new request's model chooses it, as in `chat`."""
        from tokui.chat.model_choice import requested_encoding

        name = requested_encoding(request, self.settings)
        if name and name not in (self._followed, self.encoding and str(self.encoding.model)):
            self.suggest_encoding(name)
        self._followed = name

    def set_plan(self, plan: Plan) -> None:
        self.plan = plan

    def set_copy_format(self, form: str) -> None:
        self.copy_format = form

    def set_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def set_remote_count(self, count: RemoteCount) -> None:
        self.remote = count

    def set_request_report(self, report: "ChatReport | None") -> None:
        self.request_report = report

    def hover_over(self, spot: Spot | None) -> None:
        if spot != self.hover:
            self.hover = spot
            self.changed()

    def look_at(self, position: int | None) -> None:
        """Scroll every pane to a position, or with None back to the cursor."""
        self.looking_at = position
        self.changed()

    def park_document(self, other: Document) -> None:
        """Set the user's document aside, untouched, and show another."""
        self.parked = self.document
        self.show_document(other)

    def restore_document(self) -> None:
        """Bring back the document that was set aside."""
        parked, self.parked = self.parked or Document(), None
        self.announce(None)
        self.replace_document(parked)
        if parked in self.autosaver.drafts:
            self.autosaver.touch(parked)  # the next start reopens the newest draft: not a sample

    def replace_document(self, document: Document) -> None:
        """Show another document, and leave the draft of this one for later."""
        self.autosaver.release(self.document)
        self.show_document(document)

    def show_document(self, document: Document) -> None:
        self.document = document
        self.looking_at = None
        document.on_change = self._on_change
        self.encodings.reindex(document.buffer)

    def set_styles(self, styles: Styles) -> None:
        self.styles = styles
        self._passages = Passages(self.document.buffer, self.index)
        self.changed()

    def announce(self, message: str | Callable[[], str] | None) -> None:
        self._banner = message
        self.changed()

    def _set_focus(self, focus: Focus) -> None:
        if focus != self.focus:
            self.focus = focus
            self.changed()

    def _on_change(self, change: Change) -> None:
        self.autosaver.touch(self.document)
        self.passages.follow(change, *self.encodings.apply(change))
        self._pointed = self.hover = self.looking_at = None
        for listener in self.edited:
            listener(change)
        self.changed()

    def _news(self) -> None:
        if self._chosen and self._chosen in (self.encodings.active.name, "auto") and self.index:
            remember_choice(self._chosen, self.settings)
            self._chosen = None
        self._passages.forget_unknown()
        self.changed()
