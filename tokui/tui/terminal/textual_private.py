"""The only module that uses Textual's private names. Check it whenever Textual's pin moves."""

from collections.abc import Iterable, Iterator
from threading import Event
from typing import IO, Any

from rich.color import ColorSystem
from rich.console import Console, RenderableType
from textual import events
from textual._compositor import ChopsUpdate, CompositorUpdate, LayoutUpdate
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.content import Content
from textual.dom import DOMNode
from textual.geometry import Region, Size
from textual.keys import _character_to_key as key_of_character
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tokui.tui.terminal.output import StyleCodes, row_codes

__all__ = [
    "PlacedWidget",
    "PlacingScreen",
    "QuietCrashApp",
    "XTermParser",
    "bind_first",
    "colour_system",
    "forget_rows",
    "has_binding",
    "has_waiting_messages",
    "is_notice_shown",
    "key_of_character",
    "send_codes",
    "watch_output",
    "widgets_on_terminal",
]


def bind_first(node: DOMNode, key: str, action: str) -> None:
    """Bind a key on one widget or screen, ahead of the widget that has the focus."""
    node._bindings.bind(key, action, priority=True)


def has_binding(node: DOMNode, key: str) -> bool:
    return key in node._bindings.key_to_bindings


def has_waiting_messages(app: App[Any]) -> bool:
    return bool(app._pending_message or app.message_queue_size)


def is_notice_shown(app: App[Any], message: str) -> bool:
    return any(notice.message == message for notice in app._notifications)


class PlacedWidget(Widget):
    """A widget whose size does not depend on what it shows, so Textual can repeat less work."""

    def set_frame_words(self, title: Content, subtitle: Content | None) -> None:
        """Draw only the two edges again, where `border_title` would draw the whole widget."""
        self._border_title, self._border_subtitle = title, subtitle
        (x, y), (width, height) = -self.content_offset, self.outer_size
        self.refresh(Region(x, y, width, 1), Region(x, y + height - 1, width, 1))

    def _size_updated(
        self, size: Size, virtual_size: Size, container_size: Size, layout: bool = True
    ) -> bool:
        return super()._size_updated(size, virtual_size, container_size, layout=False)


class PlacingScreen(PlacedWidget, Screen[None], inherit_bindings=False):
    """A screen whose first frame is drawn once.

    Textual would style it twice, lay it out four times and draw it thrice, while a key waits.
    """

    is_new = True  # until its first frame

    def draw(self) -> None:
        """Place the widgets, and let them paint."""
        raise NotImplementedError

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles &= not self.is_new

    def on_idle(self) -> None:
        if self.is_new and self.stack_updates and not self.app._batch_count:
            self.is_new = False
            self.draw()
            self._refresh_layout(self.app.size)
            for widget in (self, *self.children):
                widget._layout_required = widget._repaint_required = False
                widget._exchange_repaint_regions()

    def _refresh_layout(self, size: Size | None = None, scroll: bool = False) -> None:
        if not self.is_new and size != self._size:
            super()._refresh_layout(size, scroll)

    def _compositor_refresh(self) -> None:
        """Behind a dialog, draw it all. Textual would draw only the rows of the first change."""
        if self is not self.app.screen and self._compositor._dirty_regions:
            self._compositor._dirty_regions.add(self.size.region)
        super()._compositor_refresh()


class _WatchedFile:
    """The terminal, as the file of Textual's writing thread. It tells when it was flushed."""

    def __init__(self, file: IO[str]) -> None:
        self.write, self.fileno, self._flush = file.write, file.fileno, file.flush
        self.flushed = Event()

    def flush(self) -> None:
        self._flush()
        self.flushed.set()


def watch_output(driver: Any) -> Event:
    """An event that is set whenever a Unix driver's thread has written all that it was given."""
    driver._file = watched = _WatchedFile(driver._file)
    return watched.flushed


def colour_system(app: App[Any]) -> ColorSystem:
    return app.console._color_system or ColorSystem.TRUECOLOR


def widgets_on_terminal(screen: Screen[Any]) -> dict[Widget, tuple[Region, Region]]:
    """Each widget that the terminal shows now, front to back, with its region and its clip.

    It is the same object until the layout changes. It is empty while a dialog is open.
    """
    app = screen.app
    return (
        screen._compositor.visible_widgets if screen is app.screen and not app._batch_count else {}
    )


def forget_rows(widget: Widget, rows: Iterable[int]) -> None:
    """Drop Textual's copies of a widget's rows, without asking it to draw them again."""
    widget._styles_cache._dirty_lines.update(rows)


def send_codes(screen: Screen[Any], codes: str) -> None:
    """Write to the terminal as Textual does: in one synchronised update, then place the cursor."""
    screen.app._display(screen, _Codes(codes))


class _Codes(CompositorUpdate):
    """An update that is already in the terminal's codes."""

    def __init__(self, codes: str) -> None:
        self._codes = codes

    def render_segments(self, console: Console) -> str:
        return self._codes

    def __rich__(self) -> str:
        return self._codes


def _parts(update: LayoutUpdate | ChopsUpdate) -> Iterator[tuple[Strip, int, int, bool]]:
    """Each widget's part of each row: its strip, x, y, and whether it is the row's last part."""
    if isinstance(update, LayoutUpdate):
        for y, strips in enumerate(update.strips, update.region.y):
            x = update.region.x
            for strip in filter(None, strips):
                yield strip, x, y, False
                x += strip.cell_length
        return
    for y, left, right in update.spans:
        for end, (x, chop) in zip(update.chop_ends[y], update.chops[y].items(), strict=False):
            if chop is not None and x < right and end > left:
                yield chop, x, y, end >= right  # whole, since a crop can halve a wide character


class _PositioningApp(App[None], inherit_bindings=False):
    """An app that positions each widget's part of a row absolutely.

    Textual writes a whole row at once, so one character of unexpected width would move the rest.
    """

    _style_codes: StyleCodes | None = None

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(renderable, LayoutUpdate | ChopsUpdate) and not self.is_headless:
            if self._style_codes is None:
                self._style_codes = StyleCodes(colour_system(self))
            codes = []
            for strip, x, y, is_last in _parts(renderable):
                row = row_codes(list(strip), x, y, strip.cell_length, self._style_codes)
                codes.append(row.codes)
                end = x + strip.cell_length
                if row.may_overflow and is_last and end < self.size.width:
                    screen.refresh(Region(end, y, self.size.width - end, 1))
            renderable = _Codes("".join(codes))
        super()._display(screen, renderable)


class QuietCrashApp(_PositioningApp, inherit_bindings=False):
    """An app that ends with one sentence on a crash. Textual would print the user's text too."""

    def describe_crash(self, error: BaseException) -> Any:
        """Return what is printed after the app has ended."""
        raise NotImplementedError

    def _fatal_error(self) -> None:
        assert self._exception is not None
        self.panic(self.describe_crash(self._exception))
