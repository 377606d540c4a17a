"""The base of the views: a pane of rows that scroll, where the user may choose a row."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from rich.console import RenderableType
from rich.segment import Segment
from rich.text import Text
from textual import events

from tokui.errors import InputError, TokuiError
from tokui.render.panes.wrapping import Row
from tokui.text.standins import visible
from tokui.tui.host import Host
from tokui.tui.widgets.base import Pane, rows, scrollbar

_FAR = 1 << 30


class ScrollingView(Pane):
    """A view made of rows that scroll."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.top = self.chosen = 0
        self._choices = self._height = self._list_y = 0
        # The rows of the last painting. Those of its head have the numbers below 0.
        self._searched: tuple[range, Callable[[int], Row]] = range(0), lambda number: ()
        self._match: int | None = None  # the row that a search found, if it cannot be chosen
        self._drawn: dict[str, tuple[object, list[Row]]] = {}

    def chose(self) -> None:
        """Called when the user has chosen another row."""

    def drawn(
        self, name: str, key: object, width: int, draw: Callable[[], Iterable[RenderableType]]
    ) -> list[Row]:
        """Rows that are laid out again only when `key`, the width or the theme changes."""
        state = key, width, self.workspace.styles
        if name not in self._drawn or self._drawn[name][0] != state:
            self._drawn[name] = state, rows(draw(), width)
        return self._drawn[name][1]

    def trouble(self, error: TokuiError | None, width: int) -> list[Row]:
        """The rows of an error's message, or none."""
        return (
            rows([Text(visible(str(error)), self.workspace.styles.error)], width) if error else []
        )

    def scrolled(
        self, head: Sequence[Row], lines: Sequence[Row], width: int, height: int, choices: int = 0
    ) -> list[Row]:
        """`head`, and under it the `lines` that are in sight. The first `choices` can be chosen."""
        return self.listed(head, len(lines), lines.__getitem__, width, height, choices)

    def listed(
        self,
        head: Sequence[Row],
        count: int,
        line: Callable[[int], Row],
        width: int,
        height: int,
        choices: int = 0,
    ) -> list[Row]:
        """`head`, and under it those of `count` lines that are in sight. Only they are drawn.

        The last column is for the scrollbar. A line that can be chosen starts with a mark.
        """
        styles, head = self.workspace.styles, head[: max(height - 2, 1)]
        self._choices, self._list_y, self._height = choices, len(head), max(height - len(head), 1)
        numbers = range(-len(head), count)
        self._match = self._match if numbers == self._searched[0] else None
        self._searched = numbers, lambda number: head[number] if number < 0 else line(number)
        self.top = max(min(self.top, count - self._height), 0)
        self.chosen = max(min(self.chosen, choices - 1), 0)
        stop = min(self.top + self._height, count)
        thumb = scrollbar(self.top / (count or 1), stop / count if count else 1, self._height)
        painted = [self._marked(row, number) for number, row in enumerate(head, -len(head))]
        for y, number in enumerate(range(self.top, stop)):
            segments = list(self._marked(line(number), number))
            if number < choices:
                chosen, style = (
                    number == self.chosen,
                    styles.heading if self.focused_now else styles.muted,
                )
                segments.insert(0, Segment("▸ " if chosen else "  ", style))
                if chosen and self.focused_now:
                    mark = styles.strong if styles.colour else styles.chosen
                    segments = list(Segment.apply_style(segments, mark))
            fitted = Segment.adjust_line_length(segments, width - 1)
            painted.append((*fitted, Segment("▐" if y in thumb else " ", styles.rule)))
        return painted

    def move_cursor(self, way: str, select: bool) -> bool:
        steps = {"down": 1, "page_down": self._height - 1, "end": _FAR, "line_end": _FAR}
        steps |= {"up": -1, "page_up": 1 - self._height, "start": -_FAR, "line_start": -_FAR}
        step = steps.get(way, 0)
        target = max(min(self.chosen + step, self._choices - 1), 0)
        if target == self.chosen or self.top >= self._choices:
            self.top = max(self.top + step, 0)
        else:
            self.chosen = target
            self.top = min(max(self.top, target - self._height + 1), target)
            self.chose()
        return True

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if (
            at is not None
            and at.y >= self._list_y
            and self.top + at.y - self._list_y < self._choices
        ):
            self.chosen = self.top + at.y - self._list_y
            self.chose()
        self.workspace.changed()

    def search(self, query: str) -> None:
        numbers, line = self._searched
        last = self.chosen if self._match is None and self._choices else self._match
        after = 0 if last is None else last + 1 - numbers.start
        for number in chain(numbers[after:], numbers[:after]):
            if query.lower() in "".join(segment.text for segment in line(number)).lower():
                self.top = max(min(max(self.top, number - self._height + 1), number), 0)
                self._match = number
                if 0 <= number < self._choices:
                    self.chosen, self._match = number, None
                    self.chose()
                return
        raise InputError(f"no row has “{query}”")

    def _marked(self, row: Row, number: int) -> Row:
        style = self.workspace.styles.chosen
        return tuple(Segment.apply_style(row, post_style=style)) if number == self._match else row

    def scroll(self, rows: int, y: int) -> None:
        """Follow the mouse's wheel, at a row of the pane."""
        self.top += rows

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll(3, event.y)
        self.workspace.changed()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll(-3, event.y)
        self.workspace.changed()
