"""A key that the screen shows must do what it says, in every view and wherever the focus is."""

import pytest

from tests.tui.session import session
from tests.tui.texts import request
from tokui.render.parts.styles import Styles
from tokui.tui.keys.actions import ACTIONS
from tokui.tui.keys.keymap import Keymap
from tokui.tui.keys.views import VIEWS

# Each action's key is shown as a character of its own, so that it can be found on the screen.
MARKS = {action.id: chr(0x4E00 + number) for number, action in enumerate(ACTIONS)}


@pytest.fixture
def marked_keys(monkeypatch):
    labels = Keymap.labels
    monkeypatch.setattr(
        Keymap, "labels", lambda self, id, *scopes: [MARKS[id]][: len(labels(self, id, *scopes))]
    )


async def shown_actions(app):
    """The actions whose keys are on the screen, after checking that each key would run it."""
    app.app.clear_notifications()
    app.workspace.set_styles(Styles(app.workspace.styles.theme))
    await app.settle()
    screen, keymap, focus = app.screen, app.app.keymap, app.workspace.focus
    shown = {id for id, mark in MARKS.items() if mark in screen}
    for id in shown:
        actions = [keymap.find(key, focus.scopes) for key in keymap._keys[id]]
        assert keymap.actions[id] in actions, f"{id} is shown in {focus}:\n{screen}"
    return shown


@pytest.mark.usefixtures("marked_keys")
@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.id)
@pytest.mark.parametrize("text", ["", request(2) + "  \n"], ids=["empty", "request"])
async def test_every_key_that_is_shown_runs_its_action(view, text):
    async with session(text, size=(150, 40)) as app:
        await app.do("snapshot")
        await app.paste(text[-3:])
        await app.do(view.id)
        if view.id == "lab" and text:
            await app.do("lab_train")
        for pane in app.main_screen.panes:
            app.workspace.focus_pane(pane.id)
            shown = await shown_actions(app)
            assert "palette" in shown
            if pane.id == view.id:
                assert shown >= {action.id for action in view.actions[:1] if action.footer}
        await app.do("find")
        assert "close_find" in await shown_actions(app)


async def test_lab_shows_its_letters_only_when_they_would_not_be_typed():
    async with session("low lower") as app:
        await app.press("f9", "escape")
        assert "a BPE" not in app.pane("lab") and "⇧tab View" in app.screen
        await app.press("shift+tab")
        assert "a BPE" in app.pane("lab")
        await app.type("a")
        assert app.text == "low lower" and "a BPE" not in app.pane("lab")


async def test_the_banner_offers_escape_only_when_that_closes_it():
    async with session("some text") as app:
        app.workspace.announce("News.")
        await app.press("ctrl+a")
        assert "News." in app.screen and "esc close" not in app.screen
        await app.press("escape")
        assert "esc close" in app.screen
        await app.press("escape")
        assert "News." not in app.screen
