"""The app: it wires the parts together, and runs each key's action as the key arrives."""

import asyncio
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.driver import Driver
from textual.screen import ModalScreen, Screen

from tokui.encodings.base import Encoding
from tokui.errors import TokuiError, reason
from tokui.models.plan import Plan
from tokui.render.parts.themes import Theme, chosen_theme
from tokui.settings import Settings
from tokui.text.editing.document import Document
from tokui.text.standins import visible
from tokui.tui.commands.browse import BrowseCommands
from tokui.tui.commands.budget import BudgetCommands
from tokui.tui.commands.edit import EditCommands
from tokui.tui.commands.encodings import EncodingCommands
from tokui.tui.commands.export import ExportCommands
from tokui.tui.commands.files import FileCommands
from tokui.tui.commands.help import HelpCommands
from tokui.tui.commands.navigation import NavigationCommands
from tokui.tui.commands.reload import FileWatcher, ReloadCommands
from tokui.tui.commands.samples import SampleCommands
from tokui.tui.commands.themes import ThemeCommands
from tokui.tui.dialogs.basic import Dialog
from tokui.tui.keys.keymap import HandlerTable, Keymap
from tokui.tui.keys.views import VIEW_OF_SCOPE
from tokui.tui.main_screen import MainScreen
from tokui.tui.state.browser import Browsed, Browser
from tokui.tui.state.error_log import ErrorLog
from tokui.tui.state.workers import Step, Timer, Workers
from tokui.tui.state.workspace import Workspace
from tokui.tui.terminal.textual_private import QuietCrashApp, has_waiting_messages, is_notice_shown
from tokui.tui.terminal.textual_theme import apply_theme
from tokui.tui.terminal.unmarked_paste import UnmarkedPaste
from tokui.tui.widgets.field import Field

_FIND_BAR = ("find", "replace")  # its scopes
_TYPED_AHEAD = 0.02  # seconds for keys typed during the launch, before the pinned encodings load
_SLOW_LOAD = 1.5  # seconds after which the pinned encodings stop waiting for the active one


@dataclass(frozen=True, slots=True)
class Launch:
    """What the command line asked for. With no document, the last scratch text is reopened."""

    settings: Settings
    document: Document | None = None
    charset: str | None = None
    special: bool = False
    bos_eos: bool = False
    plan: Plan = field(default_factory=Plan)
    browsed: Browsed | None = None  # a folder, a log or a dataset to show in the Outline
    view: str | None = None  # the id of the action that shows the first view
    as_text: bool = False  # the Outline counts a request as it is written
    values: dict[str, str] | None = None  # from --var


class TokuiApp(QuietCrashApp, inherit_bindings=False):
    """Builds the parts, and serves them as their `Host`."""

    TITLE = "tokui"
    ALLOW_SELECT = False  # Textual's own selecting of text; the panes have theirs
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # Textual's drops keys typed ahead, and draws pasted codes

    def __init__(
        self,
        launch: Launch,
        driver: type[Driver] | None = None,
        encoding: Encoding | None = None,
        when_ready: Step = lambda: None,
    ) -> None:
        # Textual's other way with NO_COLOR turns the terminal's own colours black on black.
        super().__init__(driver, ansi_color=True if "NO_COLOR" in os.environ else None)
        settings = launch.settings
        self._reopens, self._encoding = launch.document is None, encoding
        self._browsed, self._first_view = launch.browsed, launch.view
        self._when_ready = when_ready  # called after the first frame
        self.animation_level = "none"
        self._draw_asked = self._after_escape = False
        self.keymap = Keymap(settings.keys)
        self.error_log = ErrorLog(settings.data_dir)
        self._problems = [*settings.problems, *self.keymap.problems]
        theme = chosen_theme(settings, self._problems.append)
        workers = Workers(
            partial(self.call_later, self._attempt),
            self._after,
            self._ask_to_draw,
            self.notify_error,
            self.error_log,
        )
        self.workspace = Workspace(
            settings,
            launch.document or Document(),
            apply_theme(self, theme),
            workers,
            self._ask_to_draw,
            launch.charset,
            Browser(launch.as_text, launch.values),
        )
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_as: str | None = self.theme
        self.workspace.set_plan(launch.plan)
        self.workspace.encodings.set_switches(special=launch.special, bos_eos=launch.bos_eos)
        self.handlers = HandlerTable(self.keymap.actions.values())
        self._files, self._reload = FileCommands(self, self.exit), ReloadCommands(self)
        self._watcher = FileWatcher(
            lambda: self.workspace.document, partial(workers.post, self._reload.follow_file)
        )

    def get_default_screen(self) -> Screen[None]:
        self.main_screen = screen = MainScreen(self, self.handlers)
        navigation = NavigationCommands(self, screen, self._files)
        commands = (
            *(self._files, self._files.drafts, navigation, EditCommands(self, self.suspend)),
            *(EncodingCommands(self), ExportCommands(self), BudgetCommands(self)),
            *(HelpCommands(self, screen, self.perform), SampleCommands(self, self._files)),
            self._reload,
            ThemeCommands(self, self._change_theme),
        )
        self.handlers.add("app", commands)
        self.handlers.add("cursor", [navigation])
        self.handlers.add("list", [navigation])
        self.handlers.add("editor", [screen.editor])
        for scope in _FIND_BAR:
            self.handlers.add(scope, [screen.find_bar])
        self.handlers.require_all(added_later=VIEW_OF_SCOPE)
        return screen

    async def on_mount(self) -> None:
        browse = BrowseCommands(self, self.main_screen, self._files)
        if self._browsed:
            await browse.start(self._browsed)
        elif self._reopens:
            self._files.drafts.reopen_scratch()
        else:
            self._files.after_open()
        self.workspace.encodings.start(self._encoding)
        self._encoding = None  # from here on, the workspace keeps it or frees it
        if self._first_view:
            await self.perform(self._first_view)
        if not self._browsed:
            self.set_timer(_SLOW_LOAD, self.workspace.encodings.after_first_count)
        for problem in self._problems:
            self.notify_error(problem)
        self._watcher.start()
        self._ask_to_draw()

    def on_ready(self) -> None:
        self._when_ready()

    def on_unmount(self) -> None:
        self._watcher.stop()
        self.workspace.encodings.helper.stop()

    def on_unmarked_paste(self, message: UnmarkedPaste) -> None:
        self.main_screen.editor.keeps_indentation = not message.starts

    async def on_event(self, event: events.Event) -> None:
        """Handle keys here, and not in the widgets' queues, so that their order is kept."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.app_focus = True
            if isinstance(self.screen, Dialog):
                await self.screen.ready.wait()
            draws_now = not (self._draw_asked or has_waiting_messages(self))
            self._draw_asked |= draws_now
            is_taken = await self._attempt(partial(self._take, event)) is not False
            if draws_now:
                self._draw()
            if is_taken:
                return
        if isinstance(event, events.MouseDown):
            self._after_escape = False
            if self.screen is self.main_screen and not event.is_forwarded:
                self.main_screen.focus_at(event.screen_offset)
        await super().on_event(event)

    async def perform(self, id: str) -> None:
        """Run an action as the palette does: wherever the focus is."""
        await self._attempt(partial(self._perform, id))

    def perform_later(self, id: str) -> None:
        async def perform() -> None:
            if self.screen is self.main_screen:  # a double click must not open two dialogs
                await self.perform(id)

        self.call_later(perform)

    def show_dialog(
        self,
        dialog: ModalScreen[str | None],
        then: Callable[[str], object] = lambda answer: None,
        cancelled: Callable[[], object] = lambda: None,
    ) -> None:
        async def answered(answer: str | None) -> None:
            await self._attempt(cancelled if answer is None else partial(then, answer))

        self.push_screen(dialog, answered)

    def notify_info(self, message: str, seconds: float = 3) -> None:
        self.clear_notifications()
        self.notify(visible(message), markup=False, timeout=seconds)

    def notify_error(self, message: str) -> None:
        if not is_notice_shown(self, visible(message)):
            self.notify(visible(message), severity="error", markup=False, timeout=8)

    def refresh_css(self, animate: bool = True) -> None:
        """Skip the second parse of the CSS that Textual starts when the first theme is set."""
        already_styled, self._styled_as = self._styled_as == self.theme, None
        if not already_styled:
            super().refresh_css(animate)

    def describe_crash(self, error: BaseException) -> Text:
        return Text(visible(self.error_log.record(error)))

    async def _perform(self, id: str) -> None:
        scope, workspace = self.keymap.actions[id].scope, self.workspace
        if scope not in workspace.focus.scopes:
            if scope == "replace":  # there is no replacement yet, so ask for one
                id = "replace"
            elif scope == "find":
                self.handlers["find"]()
            elif scope in ("editor", "cursor"):
                workspace.focus_pane("editor")
            elif scope == "list":
                view = workspace.focus.view
                await self.main_screen.show_view("outline" if view == "explore" else view)
            else:
                await self.main_screen.show_view(VIEW_OF_SCOPE[scope], scope)
        if VIEW_OF_SCOPE.get(scope) == workspace.focus.view:
            self.main_screen.draw()  # a view's action works on what earlier keys have put there
        workspace.look_at(None)
        workspace.hover_over(None)
        if inspect.iscoroutine(result := self.handlers[id]()):
            await result

    async def _attempt(self, step: Callable[[], Any]) -> Any:
        """Do something for the user, and then draw. A failure becomes a notice."""
        try:
            result = step()
            return await result if inspect.iscoroutine(result) else result
        except TokuiError as error:
            self.notify_error(str(error))
        except OSError as error:
            self.notify_error(f"{error.filename or 'the system'}: {reason(error)}")
        except (KeyboardInterrupt, SystemExit, asyncio.CancelledError):
            raise
        except BaseException as error:  # a library's panic too
            self.notify_error(self.error_log.record(error))
        finally:
            self._ask_to_draw()

    def _after(self, seconds: float, step: Step) -> Timer:
        return self.set_timer(seconds, partial(self._attempt, step))

    def _change_theme(self, theme: Theme) -> None:
        if theme != self.workspace.styles.theme:
            self.workspace.set_styles(apply_theme(self, theme))

    async def _take(self, event: events.Key | events.Paste) -> bool:
        """Run a key's action, or type it. Return False to leave it to a dialog or a field."""
        self.main_screen.set_focus()
        screen, focused, focus = self.main_screen, self.focused, self.workspace.focus
        typed = event.text if isinstance(event, events.Paste) else _typed(event)
        key = event.key if isinstance(event, events.Key) else ""
        action = self.keymap.find(key, focus.scopes)
        after_escape, self._after_escape = self._after_escape, False
        # Esc and a key that follows it quickly arrive as Alt with that key.
        follows_escape = after_escape or (key.startswith("alt+") and not action)
        second = follows_escape and self.keymap.find(f"escape+{key.removeprefix('alt+')}", ["app"])
        if second and self.screen is screen:
            action, typed = second, ""
        if isinstance(focused, Field):
            if typed:
                focused.write(typed)
                return True
            if focused.handles(key) and not (action and action.scope in _FIND_BAR):
                return False
        if self.screen is not screen:
            if not (action and action.id == "quit"):
                return False
            while self.screen is not screen:
                self.pop_screen()
        if action:
            self._after_escape = key == "escape"
            await self.perform(action.id)
        elif typed and (not key or focus.view == "explore" or focus.pane == "editor"):
            self.workspace.focus_pane("editor")
            (screen.editor.write if key else self.workspace.document.paste)(typed)
        return True

    def _ask_to_draw(self) -> None:
        if not self._draw_asked:  # one drawing for all the keys that are already waiting
            self._draw_asked = self.call_later(self._draw)

    def _draw(self) -> None:
        self._draw_asked = False
        if not (self.is_running and self.main_screen.is_attached):
            return
        if self.main_screen.is_new:
            self.main_screen.check_idle()  # it draws its first frame when it has nothing else to do
            return
        self.main_screen.draw()
        workspace, encodings = self.workspace, self.workspace.encodings
        if workspace.index and not (encodings.first_count_shown or workspace.is_browsing):
            self.set_timer(_TYPED_AHEAD, encodings.after_first_count)


def _typed(event: events.Key) -> str:
    """Return what a key types. Unlike `is_printable`, this accepts NBSP, joiners and new emoji."""
    character = event.character or ""
    modified = set(event.key.split("+")[:-1]) - {"shift", ""}
    return "" if modified or character < " " or character == "\x7f" else character
