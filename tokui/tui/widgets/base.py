"""The base of everything that tokui draws: a widget that is a list of rows."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.filter import LineFilter
from textual.geometry import Offset, Region
from textual.strip import Strip

from tokui.count import Trust
from tokui.render.panes.wrapping import Row
from tokui.text.standins import visible
from tokui.text.widths import padded
from tokui.tui.host import Host
from tokui.tui.terminal.textual_private import PlacedWidget
from tokui.tui.widgets.field import Field

Caveats = Mapping[str, str]  # each short label, with the sentences that explain it
_CONSOLE = Console(width=200, height=50, markup=False, emoji=False, highlight=False)


def row(text: Text) -> Row:
    """One line of styled text as a row. Spans that do not overlap skip Rich's slower way."""
    plain, at = text.plain, 0
    if plain and not text.spans and isinstance(text.style, Style):
        return (Segment(plain, text.style),)
    segments = []
    for start, end, style in text.spans:
        if start < at or text.style or not isinstance(style, Style):
            break
        segments += [Segment(plain[at:start]), Segment(plain[start:end], style)]
        at = end
    else:
        if not text.style:
            return tuple(s for s in (*segments, Segment(plain[at:])) if s.text)
    based = Segment.apply_style(
        text.render(_CONSOLE), None if text.spans else _CONSOLE.get_style(text.style)
    )
    return tuple(segment for segment in based if segment.text)


def rows(renderables: Iterable[RenderableType], width: int) -> list[Row]:
    """Anything that Rich can draw, wrapped to a width. Safe in any thread."""
    options = _CONSOLE.options.update(width=max(width, 1))
    segments = (segment for item in renderables for segment in _CONSOLE.render(item, options))
    return [tuple(s for s in line if s.text) for line in Segment.split_lines(segments)]


class Rows(PlacedWidget):
    """A widget that paints itself as a list of rows."""

    ALLOW_SELECT = False
    ON_SURFACE: ClassVar[bool] = False

    def __init__(self, host: Host) -> None:
        super().__init__(id=type(self).__name__.lower().removesuffix("pane").removesuffix("view"))
        self.host = host
        self.workspace = host.workspace
        self.shown: Sequence[Row] = ()
        self.auto_links = False
        self.corner = Offset()  # of its content, on the screen
        self.inside = Region()  # the region of its content, on the screen
        self._region: Region | None = None  # the same with its frame

    def catch_up(self) -> None:
        """Start any work that the present state calls for. This runs before each painting."""

    def paint(self, width: int, height: int) -> Sequence[Row]:
        """Return the rows. Painting only reads the workspace, and starts no work."""
        raise NotImplementedError

    def draw(self, region: Region) -> list[int]:
        """Paint for the region that the main screen gives. Returns the rows that changed."""
        if region != self._region:  # `gutter` is slow, and it is fixed once the CSS is applied
            self.inside = region.shrink(self.gutter)
            self.corner, self._region = self.inside.offset, region if self.is_mounted else None
        width, height = self.inside.size
        old, self.shown = self.shown, self.paint(width, height) if width > 0 and height > 0 else ()
        if old is self.shown:
            return []
        pairs = zip_longest(old[:height], self.shown[:height])
        return [y for y, (before, now) in enumerate(pairs) if before != now]

    @property
    def base_style(self) -> Style:
        """The colours of whatever has none of its own."""
        return self.workspace.styles.bar if self.ON_SURFACE else self.workspace.styles.base

    def fitted_row(self, y: int, width: int) -> Sequence[Segment]:
        """A row of the last painting, cut or filled to a width."""
        segments = self.shown[y] if y < len(self.shown) else ()
        if width == self.inside.width and self.is_full_width(y):
            return segments
        return Segment.adjust_line_length(list(segments), width)

    def render_line(self, y: int) -> Strip:
        base, width = self.base_style, self.content_size.width
        based = [
            s if s.style and s.style.bgcolor else Segment(s.text, base + s.style)
            for s in self.fitted_row(y, width)
        ]
        return Strip(based, width)

    def is_full_width(self, y: int) -> bool:
        """Whether a row is known to fill the width, and so need not be measured."""
        return False

    def get_line_filters(self) -> Sequence[LineFilter]:
        return () if self.workspace.styles.colour else super().get_line_filters()


class Pane(Rows):
    """A framed part of the screen that can take the focus."""

    TITLE: ClassVar[str]
    HELP: ClassVar[str]
    field: Field | None = None  # it takes the keys while the pane has the focus
    helpers: Sequence[object] = ()  # they have the handlers of some of its actions

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._captions = "", ""
        self.caption()

    def caption(self, detail: str = "", footnote: str = "", caveats: Caveats | None = None) -> None:
        """Set the words on the frame.

        The frame has only the label of each caveat. Its sentence is at the top of the help.
        """
        self.caveats = caveats or {}
        why = f"{key} why" if caveats and (key := self.key_hint("help")) else ""
        captions = " · ".join(filter(None, (self.about[0], detail, *self.caveats, why))), footnote
        if captions != self._captions:
            self._captions = captions
            title = Content(padded(visible(captions[0])))
            self.set_frame_words(title, Content(visible(footnote)) if footnote else None)

    @property
    def about(self) -> tuple[str, str]:
        """Its title and its help, as they are now."""
        return self.TITLE, self.HELP

    @property
    def focused_now(self) -> bool:
        """Unlike `has_focus`, this does not wait for a message to arrive."""
        return self.workspace.focus.pane == self.id

    def enter(self, mode: str) -> None:
        """The user chose this view."""

    def search(self, query: str) -> None:
        """Go to the next row that has these letters."""

    def move_cursor(self, way: str, select: bool) -> bool:
        """Handle a key that moves. Return False to leave it to the editor."""
        return False

    def key_hint(self, id: str) -> str:
        """The key of an action, if pressing it now would run that action, and otherwise nothing.

        Use it for every key that a pane shows: with the focus in the editor, a letter is typed.
        """
        return working_key(self.host, id)

    def message(self, text: str, width: int) -> list[Row]:
        """Plain words in the muted colour, wrapped to a width."""
        return rows(
            [Text(visible(line), self.workspace.styles.muted) for line in text.split("\n")], width
        )


def caveats_of(trust: Trust) -> Caveats:
    """The caveat of a figure that is not exact."""
    return {} if trust.exact else {trust.label: f"{'. '.join(trust.why)}."}


def working_key(host: Host, id: str) -> str:
    """The label of a key that runs an action with the focus where it is now, or nothing."""
    scopes = host.workspace.focus.scopes
    in_reach = host.keymap.actions[id].scope in scopes
    return next(iter(host.keymap.labels(id, scopes)), "") if in_reach else ""


def scrollbar(start: float, end: float, height: int) -> range:
    """The rows of a scrollbar's thumb, given where the view starts and ends in the whole."""
    if start <= 0 and end >= 1:
        return range(0)
    length = max(round((end - start) * height), 1)
    top = height - length if end >= 1 else min(int(start * height), height - length)
    return range(top, top + length)
