"""The real helper process: its counts, its end, and the way that the text takes to it."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.terminal import TOKUI, Terminal, children
from tests.tui.session import session
from tests.vocabularies import T5, reference_ids
from tokui.encodings.adapters.rank_library import RankLibrary
from tokui.live.helper import MOST_DEATHS, Helper
from tokui.live.helper_process import HelperError

pytestmark = pytest.mark.slow
TEXT = "The helper counts this naïve text. 你好，世界！\n" * 3
PINNED = ("o200k_base", "r50k_base", T5)


def open_files(id):
    with suppress(FileNotFoundError):  # one was closed meanwhile
        return {str(fd.readlink()).partition(":")[0] for fd in Path(f"/proc/{id}/fd").iterdir()}


def helper_id():
    (id,) = (id for id in children(os.getpid()) if b"helper_process" in proc(id, "cmdline"))
    return id


def proc(id, name):
    try:
        return Path(f"/proc/{id}/{name}").read_bytes()
    except OSError:
        return b""


def totals(app):
    slots = app.workspace.encodings.slots
    return {slot.name: slot.index.total.tokens for slot in slots if slot.index and slot.index.total}


def right(app):
    return {name: len(reference_ids(name, app.text)) for name in PINNED}


async def test_the_helper_has_the_other_encodings_and_the_long_texts(monkeypatch):
    monkeypatch.setattr(RankLibrary, "for_text", lambda *_: pytest.fail("it may build the whole"))
    async with session(TEXT * 500, pinned=PINNED, real_helper=True) as app:
        monkeypatch.setattr(app.workspace.encoding._library, "built", None)  # tests share it
        assert [slot.is_in_app for slot in app.workspace.encodings.slots] == [True, False, False]
        await app.type("Grüße <|endoftext|> ")
        await app.wait_for(lambda: len(totals(app)) == 3)
        assert totals(app) == right(app)
        assert app.workspace.encoding.encode(app.text) == reference_ids("o200k_base", app.text)
        app.document.select(0, 5)
        t5 = app.workspace.encodings.slots[2].index
        await app.wait_for(lambda: app.workspace.tally(t5))
        assert app.workspace.tally(t5).tokens == len(reference_ids(T5, "Grüße"))
        for name in PINNED[1:]:
            await app.press("ctrl+t", "end", "x")
            assert app.workspace.encoding.name == name
            assert app.workspace.index.total.tokens == right(app)[name]


async def test_a_helper_that_stops_or_dies_costs_no_text_and_shows_no_wrong_count():
    async with session(TEXT, pinned=PINNED, real_helper=True) as app:
        for death in range(1, MOST_DEATHS + 1):
            os.kill(id := helper_id(), signal.SIGSTOP)
            await app.pilot.press("x", "space")  # not `app.press`, which waits for the helper
            assert totals(app) == {"o200k_base": right(app)["o200k_base"]}
            assert "counting…" in app.pane("counts")
            os.kill(id, signal.SIGKILL)
            await app.wait_for(lambda death=death: app.workspace.encodings.helper.deaths == death)
            await app.wait_for(lambda death=death: death == MOST_DEATHS or len(totals(app)) == 3)
            assert death == MOST_DEATHS or totals(app) == right(app)
        assert app.pane("counts").count("not available") == 2
        await app.paste(TEXT * 500)  # the app now counts by itself
        assert app.text == "x " * MOST_DEATHS + TEXT * 501
        assert totals(app) == {"o200k_base": right(app)["o200k_base"]}


@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_the_helper_gets_the_text_only_through_a_pipe_and_ends_with_the_app(ending, home, tmp_path):
    (home / "config.toml").write_text('pinned = ["o200k_base", "bytes"]\ndrafts = false')
    (tmp_path / "pickle.py").write_text("raise SystemExit")  # the user's folder is not imported
    text = "my-secret " * 123
    with Terminal(TOKUI, "-t", text, cwd=tmp_path, env={"TMPDIR": str(tmp_path)}) as terminal:
        terminal.wait_for(lambda screen: "bytes" in screen and screen.count("1,230") > 2)
        (id,) = children(terminal.process.pid)
        assert b"secret" not in proc(id, "cmdline") + proc(id, "environ")
        deadline = time.monotonic() + 30
        while (opened := open_files(id)) != {"pipe", "/dev/null"}:  # it may still be importing
            assert time.monotonic() < deadline, opened
            time.sleep(0.01)
        assert [path.name for path in tmp_path.iterdir()] == ["pickle.py"]
        terminal.send("\x11") if ending == "quit" else terminal.process.kill()
        terminal.wait_for_exit()
        deadline = time.monotonic() + 30
        while proc(id, "cmdline"):
            assert time.monotonic() < deadline, "the helper outlived the app"
            time.sleep(0.01)


def test_an_unexpected_error_comes_back_without_the_text():
    helper = Helper(lambda: None, lambda: None)
    error = helper.submit(int, "my-secret").exception()
    assert isinstance(error, HelperError) and "ValueError" in str(error)
    assert "secret" not in str(error)
    assert helper.submit(print, "a library talks").result() is None
    assert helper.submit(int, "7").result() == 7
    helper.stop()
