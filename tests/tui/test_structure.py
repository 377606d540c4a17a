"""The rules that keep the app untangled: handlers, state, painting, jobs and the error log."""

import ast
import re
import stat
import threading
from pathlib import Path

import pytest

import tokui.tui
from tests.tui.session import session
from tokui.progress import stop_if_cancelled
from tokui.tui.keys.keymap import HandlerTable
from tokui.tui.keys.views import VIEWS, Action
from tokui.tui.state.debounced_job import DebouncedJob
from tokui.tui.state.workers import Workers

FOLDER = Path(tokui.tui.__file__).parent
SOURCES = {path.relative_to(FOLDER): path.read_text("utf-8") for path in FOLDER.rglob("*.py")}


class Saver:
    def action_save(self):
        return "saved"


def test_the_table_finds_one_handler_and_fails_on_a_gap_or_a_double():
    table = HandlerTable([Action("save", ""), Action("sort", "", scope="chat")])
    for owners in ([], [Saver(), Saver()]):
        with pytest.raises(LookupError, match="save"):
            table.add("app", owners)
    table.add("app", [Saver()])
    assert table["save"]() == "saved"
    table.require_all(added_later=["chat"])
    with pytest.raises(LookupError, match="sort"):
        table.require_all(added_later=[])


def test_only_the_workspace_assigns_its_fields():
    for path, source in SOURCES.items():
        stores = (
            ast.unparse(node)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        )
        assert [name for name in stores if re.search(r"\bworkspace\.", name)] == [], path


def test_one_module_holds_the_private_names_of_textual():
    private = re.compile(r"textual[\w.]*\._|from textual.* import .*\b_|\._(bindings|compositor)\b")
    users = [path.name for path, source in SOURCES.items() if private.search(source)]
    assert users == ["textual_private.py"]


async def test_painting_starts_no_work_and_changes_no_state(monkeypatch):
    request = '{"model": "gpt-4", "messages": [{"role": "user", "content": "hi"}]}'
    async with session(request) as app:
        await app.do("snapshot")
        for view in VIEWS:
            await app.do(view.id)
            app.document.move(len(app.text))
            app.document.insert(" ")
            state = app.workspace.focus, app.workspace.encodings.active
            with monkeypatch.context() as patch:
                patch.setattr(Workers, "start", lambda *_: pytest.fail("a job was started"))
                patch.setattr(DebouncedJob, "want", lambda *_: pytest.fail("a job was asked for"))
                for pane in app.main_screen.panes:
                    assert pane.paint(60, 20)
            assert (app.workspace.focus, app.workspace.encodings.active) == state


async def test_a_stale_job_is_cancelled_so_that_the_fresh_one_runs():
    started, never = threading.Event(), threading.Event()

    def stale(job):
        started.set()
        for _ in range(6000):
            never.wait(0.01)
            stop_if_cancelled()
        pytest.fail("the stale job ran to its end")

    async with session() as app:
        job = DebouncedJob(app.workspace.workers)
        job.want(1, lambda: stale)
        assert started.wait(30)
        job.want(2, lambda: lambda _: "fresh")
        await app.settle()
        assert (job.result, job.error) == ("fresh", None)


@pytest.mark.parametrize("in_thread", [True, False])
async def test_an_unexpected_error_is_logged_without_the_text(home, in_thread):
    async with session("my " + "secret") as app:

        def fail(*_):
            raise KeyError(app.text)

        workers = app.workspace.workers
        workers.start(fail) if in_thread else workers.post(fail)
        await app.settle()
        log = home / "errors.log"
        assert str(log) in app.notices and "secret" not in app.notices
        assert "in fail" in log.read_text() and "KeyError" in log.read_text()
        assert "secret" not in log.read_text() and stat.S_IMODE(log.stat().st_mode) == 0o600
        assert app.app.is_running
        app.app.error_log.errors.clear()
