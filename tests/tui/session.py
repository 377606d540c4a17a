"""The app run headless, with what a user can do to it and see of it."""

import asyncio
import pickle
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace
from unittest import mock

from textual import events

from tokui.errors import TokuiError
from tokui.live.helper import Helper
from tokui.models.plan import Plan
from tokui.settings import load_settings
from tokui.text.editing.document import Document
from tokui.text.io.files import read_file
from tokui.tui.app import Launch, TokuiApp
from tokui.tui.terminal.driver import InputReader


def _call_here(helper, function, *arguments, progress=None):
    """Do the helper's work in this process, so that no test loads a vocabulary again."""
    future = Future()
    try:
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        future.set_result(pickle.loads(pickle.dumps(function(*arguments))))
    except TokuiError as error:
        future.set_exception(error)
    return future


class Session:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot
        self.workspace, self.main_screen = app.workspace, app.main_screen

    @property
    def document(self):
        return self.workspace.document

    @property
    def text(self):
        return self.document.buffer.text()

    @property
    def ids(self):
        opening, closing = self.workspace.encoding.frame
        return [*opening, *self.workspace.index.tokens(0, len(self.document.buffer)).ids, *closing]

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips)

    @property
    def notices(self):
        return "\n".join(notice.message for notice in self.app._notifications)

    def pane(self, name):
        rows = self.main_screen.query_one(f"#{name}").shown
        return "\n".join("".join(s.text for s in row).rstrip(" ▐") for row in rows).rstrip()

    def styled(self, name, attribute):
        """The text of a pane that is drawn with an attribute, such as reverse."""
        rows = self.main_screen.query_one(f"#{name}").shown
        return "".join(s.text for row in rows for s in row if getattr(s.style, attribute, None))

    async def settle(self):
        """Wait until no work is left, in the app or behind it."""
        async with asyncio.timeout(120):
            quiet = 0
            while quiet < 2 and self.app.is_running and not self.app._exit:
                await self.pilot.pause(0.002)
                workspace = self.app.workspace
                busy = workspace.workers.running or not self.app._message_queue.empty()
                if workspace.index and not workspace.is_browsing:
                    busy = busy or not workspace.encodings.first_count_shown
                busy = busy or any(
                    hasattr(p, "job") and p.job.pending for p in self.main_screen.panes
                )
                busy = busy or any(getattr(p, "is_busy", False) for p in self.main_screen.panes)
                quiet = 0 if busy else quiet + 1

    async def wait_for(self, is_true):
        """Wait for something that the app does by itself, such as a reload."""
        async with asyncio.timeout(60):
            while not is_true():
                await self.pilot.pause(0.02)
        await self.settle()

    async def send(self, *messages):
        for message in messages:
            self.app.post_message(message)
        await self.settle()

    async def press(self, *keys):
        await self.send(*(events.Key(key, None) for key in keys))

    async def type(self, text):
        """As a terminal would send it, all at once."""
        await self.send(*InputReader().feed(text.encode("utf-8", "surrogateescape")))

    async def paste(self, text):
        await self.send(events.Paste(text))

    async def do(self, action):
        self.app.call_later(self.app.perform, action)
        await self.settle()


@asynccontextmanager
async def session(
    text="",
    *,
    path=None,
    size=(100, 30),
    plan=None,
    special=False,
    browsed=None,
    real_helper=False,
    view=None,
    **settings,
):
    """With `text=None` the app starts as plain `tokui` does."""
    settings = replace(load_settings(), **{"pinned": ("o200k_base", "cl100k_base")} | settings)
    document = Document(*read_file(path)) if path else None if text is None else Document(text)
    app = TokuiApp(
        Launch(settings, document, special=special, plan=plan or Plan(), browsed=browsed, view=view)
    )
    with mock.patch.object(Helper, "submit", Helper.submit if real_helper else _call_here):
        try:
            async with app.run_test(size=size, notifications=True) as pilot:
                running = Session(app, pilot)
                await running.settle()
                app.workspace.encodings.after_first_count()
                await running.settle()
                yield running
        finally:
            app.workspace.autosaver.close()
    if app.error_log.errors:
        raise app.error_log.errors[0]
