"""Running the app as a process: its terminal, its signals and its end."""

import asyncio
import signal
import sys
from typing import NoReturn

from textual.driver import Driver

from tokui.inputs.input import Kind
from tokui.process import end, tune_for_keys
from tokui.tui.app import Launch, TokuiApp
from tokui.tui.state.first_encoding import stored_encoding

_UNIX = sys.platform != "win32"


def run(launch: Launch) -> NoReturn:
    encoding = stored_encoding(launch.settings)
    if encoding and launch.browsed and launch.browsed.input.kind is not Kind.LOG:
        encoding.prepare_for_threads()  # the first rows need it, and no key can wait for it yet
    app = TokuiApp(launch, _driver(), encoding, when_ready=tune_for_keys)
    del encoding  # the workspace keeps it or frees it
    try:
        asyncio.run(_serve(app))
    finally:
        app.workspace.autosaver.close()
    end(app.return_code or 0)


async def _serve(app: TokuiApp) -> None:
    def hung_up() -> None:
        app.workspace.autosaver.close()
        end(128 + signal.SIGHUP)  # there is no terminal left to restore

    if _UNIX:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, hung_up)
        loop.add_signal_handler(signal.SIGTERM, app.exit, None, 128 + signal.SIGTERM)
    await app.run_async()


def _driver() -> type[Driver] | None:
    if not _UNIX:
        return None
    from tokui.tui.terminal.driver import ExactDriver

    return ExactDriver
