"""Keys, clicks and resizes that come with no pause never end the app. FUZZ_SEEDS=N tries more."""

import os
import random
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Size

from tests.tui.session import session
from tests.tui.texts import TEXT, request
from tokui.analysis.outline.sources import source_for
from tokui.inputs.input import Input
from tokui.tui.keys.actions import ACTIONS
from tokui.tui.state.browser import Browsed
from tokui.tui.terminal.driver import InputReader

# Without the actions that leave the app, need a terminal, or send text to a provider.
LEFT_OUT = {"quit", "external_editor", "palette", "chat_ask", "lab_train"}
KEYS = [key for a in ACTIONS if a.id not in LEFT_OUT for key in a.keys.split(", ") if key]
VIEW_KEYS = [f"f{number}" for number in range(2, 11)]
FILES = [
    ("prompt.md", TEXT * 5),
    ("request.json", request(2)),
    ("empty.txt", ""),
    ("calls.jsonl", (Path(__file__).parents[1] / "cases/logs/never-read.jsonl").read_text()),
    ("train.jsonl", '{"prompt": "Hi", "completion": "Hello", "system": "Be brief."}\n' * 3),
    ("prompts.py", f"SYSTEM = {TEXT * 3!r}\n"),
]


def mouse(*reports):
    """Mouse events from (button, x, y, M or m), as a terminal reports them."""
    codes = "".join(f"\x1b[<{button};{x};{y}{end}" for button, x, y, end in reports)
    return list(InputReader().feed(codes.encode()))


def click(x, y):
    return mouse((0, x, y, "M"), (0, x, y, "m"))


def random_input(rng, steps):
    width, height = 100, 30
    for _ in range(steps):
        x, y, kind = rng.randint(1, width), rng.randint(1, max(height - 1, 1)), rng.random()
        if kind < 0.15:
            yield events.Key(rng.choice(VIEW_KEYS), None)
        elif kind < 0.5:
            yield events.Key(rng.choice([*KEYS, *["escape"] * 15]), None)
        elif kind < 0.6:
            yield from InputReader().feed(rng.choice("e 你🚀{").encode())
        elif kind < 0.8:
            yield from click(x, y)
        elif kind < 0.87:
            yield from mouse((0, x, y, "M"), (32, y, x // 3 + 1, "M"), (0, y, x // 3 + 1, "m"))
        elif kind < 0.95:
            yield from mouse((rng.choice([35, 64, 65]), x, y, "M"))
        else:
            width, height = rng.choice([(80, 24), (160, 45), (50, 14), (12, 5), (2, 2)])
            yield events.Resize(Size(width, height), Size(width, height))


async def test_a_click_just_after_a_views_key():
    async with session(TEXT, size=(160, 45)) as app:
        await app.press("f10")
        await app.press("f3")
        await app.send(events.Key("f10", None), *click(120, 10))
        assert app.app.is_running and app.workspace.focus.pane == "outline"


async def test_a_double_click_opens_one_dialog():
    async with session(TEXT) as app:
        await app.send(*click(3, 1), *click(3, 1))
        assert len(app.app.screen_stack) == 2


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", "6"))))
async def test_random_input(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    name, text = FILES[seed % len(FILES)]
    (path := tmp_path / name).write_text(text, "utf-8")
    source = source_for(Input(path))
    opened = {"browsed": Browsed(Input(path), source)} if source else {"path": path}
    encoding = rng.choice(["auto", "claude"])
    async with session(encoding=encoding, keys={"quit": ""}, **opened) as app:  # no Quit to click
        for _ in range(4):  # the screen catches up between two bursts
            await app.send(*random_input(rng, 35))
            if app.app.screen is not app.main_screen:
                await app.press("escape")
        assert app.app.error_log.errors == [] and app.app.is_running, app.app._exception
