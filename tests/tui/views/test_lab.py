"""The Lab view."""

from pathlib import Path

from tests.tui.session import session
from tests.tui.texts import CLASSIC
from tests.vocabularies import reference_tokenizer


async def test_the_lab_trains_steps_and_hands_over_an_encoding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with session(CLASSIC, size=(130, 60)) as app:
        await app.press("f9")
        await app.type("s9\r\r")
        assert "too small" in app.pane("lab")
        await app.type("s265\r\r")
        assert "e + s" in app.pane("lab") and "Unseen words" in app.pane("lab")
        await app.press("right")
        assert "Merge 2 of 9  est" in app.pane("lab")
        await app.type("u\r")
        assert (
            app.ids
            == reference_tokenizer(str(Path("tokenizer.json").resolve())).encode(CLASSIC).ids
        )


async def test_the_lab_can_be_cancelled_and_refuses_an_empty_text():
    async with session() as app:
        await app.press("f9", "enter")
        assert "nothing to train on" in app.pane("lab")
        await app.paste(CLASSIC)
        await app.press("f9", "enter", "escape")
        assert "cancelled" in app.pane("lab")


async def test_on_a_small_screen_the_comparison_is_brought_into_sight():
    async with session(CLASSIC, size=(80, 24)) as app:
        await app.press("f9", "s", "ctrl+a")
        await app.type("265\r\r")
        assert " 265 entries" in app.pane("lab") and "Unigram" not in app.pane("lab")
        await app.press("c")
        assert "Unigram" in app.pane("lab")
