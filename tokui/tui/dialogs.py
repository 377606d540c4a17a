"""Dialogs: a list to pick from, a line to fill in, a question, and a page to read."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.fuzzy import Matcher
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import OptionList, Static

from tokui.text.standins import visible
from tokui.tui.widgets.field import Field


class Choice(NamedTuple):
    value: str
    label: Text


class Dialog(ModalScreen[str | None]):
    """It is dismissed with what the user chose, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", priority=True),
        Binding("enter", "accept", priority=True),
    ]

    def __init__(self, title: str, hint: str, *body: Widget) -> None:
        super().__init__()
        self.ready = asyncio.Event()  # keys typed ahead wait for this
        self._frame, self._body = Vertical(*body), body
        self._frame.border_title = Content(visible(title))
        self._frame.border_subtitle = Content(hint)

    def compose(self) -> ComposeResult:
        yield self._frame

    def on_mount(self) -> None:
        self.set_focus(next(widget for widget in self._body if widget.can_focus))
        self.ready.set()

    def action_close(self) -> None:
        self.dismiss(None)

    def action_accept(self) -> None:
        self.dismiss(None)


class Sheet(Dialog):
    def __init__(self, title: str, *page: RenderableType) -> None:
        super().__init__(title, "↑↓ scroll · esc close", VerticalScroll(*map(Static, page)))


class Prompt(Dialog):
    def __init__(self, title: str, about: str, value: str = "") -> None:
        self.field = Field(value)
        super().__init__(title, "enter accept · esc cancel", _paragraph(about), self.field)

    def on_mount(self) -> None:
        self.field.select_all()

    def action_accept(self) -> None:
        self.dismiss(self.field.value)


class Question(Dialog):
    """Each answer is also given by its first letter. Enter gives the first."""

    def __init__(self, title: str, about: str, *answers: str) -> None:
        self._answers = answers
        labels = (
            Text.assemble(" ", (answer[0], "bold underline"), answer[1:]) for answer in answers
        )
        self._list = OptionList(*labels)
        super().__init__(title, "enter choose · esc cancel", _paragraph(about), self._list)
        for number, answer in enumerate(answers):
            self._bindings.bind(answer[0].lower(), f"answer({number})", priority=True)
        for key in ("up", "down"):
            self._bindings.bind(key, f"focused.cursor_{key}", priority=True)

    def action_answer(self, number: int) -> None:
        self.dismiss(self._answers[number])

    def action_accept(self) -> None:
        self.action_answer(self._list.highlighted or 0)

    def on_option_list_option_selected(self) -> None:
        self.action_accept()


class Picker(Dialog):
    """A list that `choices` makes anew for what is typed. `on_tab` may return a new text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "tab", priority=True),
        Binding("up", "step('cursor_up')", priority=True),
        Binding("down", "step('cursor_down')", priority=True),
        Binding("pageup", "step('page_up')", priority=True),
        Binding("pagedown", "step('page_down')", priority=True),
    ]

    def __init__(
        self,
        title: str,
        choices: Callable[[str], Sequence[Choice]],
        *,
        placeholder: str = "Type to search",
        value: str = "",
        hint: str = "",
        on_tab: Callable[[str], str | None] = lambda value: None,
        on_highlight: Callable[[str], None] = lambda value: None,
    ) -> None:
        self.field, self._list = Field(value, placeholder), OptionList()
        self._list.can_focus = False
        self._source, self._on_tab, self._on_highlight = choices, on_tab, on_highlight
        self._choices: Sequence[Choice] = ()
        self._listed: str | None = None
        hints = filter(None, ("enter choose", hint, "esc cancel"))
        super().__init__(title, " · ".join(hints), self.field, self._list)

    def on_mount(self) -> None:
        self.field.fill(self.field.value)
        if not self.field.value.endswith(os.sep):  # a folder is typed on from; a name is typed over
            self.field.select_all()
        self._current()

    def on_input_changed(self) -> None:
        self._current()

    def on_option_list_option_selected(self) -> None:
        self.action_accept()

    def on_option_list_option_highlighted(self) -> None:
        if self.is_active and (value := self._current()) is not None:
            self._on_highlight(value)

    def action_step(self, step: str) -> None:
        self._current()
        getattr(self._list, f"action_{step}")()

    def action_tab(self) -> None:
        if (value := self._current()) is not None:
            if (text := self._on_tab(value)) is not None:
                self.field.fill(text)
            self._relist(value if text is None else None)

    def action_accept(self) -> None:
        if (value := self._current()) is not None:
            self.dismiss(value)

    def _current(self) -> str | None:
        """The highlighted value, in a list that has caught up with the typing."""
        if self._listed != self.field.value:
            self._relist(None)
        return self._choices[self._list.highlighted or 0].value if self._choices else None

    def _relist(self, keep: str | None) -> None:
        self._listed = self.field.value
        self._choices = self._source(self._listed)
        self._list.set_options([choice.label for choice in self._choices])
        values = [choice.value for choice in self._choices]
        self._list.highlighted = values.index(keep) if keep in values else 0


def matching(choices: Iterable[Choice], query: str, *, by_value: bool = False) -> list[Choice]:
    """The choices that fit a query loosely, best first."""
    if not (query := query.strip().lower()):
        return list(choices)
    matcher = Matcher(query[:40])

    def score(choice: Choice) -> tuple[bool, bool, float]:
        text = (choice.value if by_value else choice.label.plain).strip().lower()
        return text == query, text.startswith(query), matcher.match(text)

    scored = [(score(choice), choice) for choice in choices]
    return [c for s, c in sorted(scored, key=lambda pair: pair[0], reverse=True) if any(s)]


def _paragraph(text: str) -> Static:
    return Static(Content("\n".join(map(visible, text.split("\n")))))
