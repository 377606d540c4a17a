"""Finding and replacing."""

import tracemalloc

import pytest

from tests.tui.session import session
from tests.vocabularies import reference_ids
from tokui.text.editing.search import replace_all

TEXT = "a fox, a Fox,\na fox"


async def test_find_counts_and_marks_the_matches():
    async with session(TEXT) as app:
        await app.type("\x06fox\r")
        assert "2 of 3" in app.screen
        row = app.main_screen.editor.shown[0]
        paper = app.workspace.styles.match.bgcolor
        assert [s.text for s in row if s.style and s.style.bgcolor == paper] == ["fox"]
        await app.type("y")
        assert "No match" in app.screen


async def test_replace_one_at_a_time():
    async with session(TEXT) as app:
        await app.type("\x12fox\rfoxes\r")
        await app.press("down", "enter", "escape")
        assert app.text == "a foxes, a Fox,\na foxes"


async def test_replace_all_is_one_undo_step_and_shows_the_change_in_tokens():
    async with session(TEXT) as app:
        await app.type("\x06fox\tvery small dog\x12")
        new = "a very small dog, a very small dog,\na very small dog"
        before, after = (len(reference_ids("o200k_base", text)) for text in (TEXT, new))
        assert app.text == new
        assert f"3 matches. {before} → {after} tokens (+{after - before})" in app.notices
        await app.press("ctrl+z")
        assert app.text == TEXT


async def test_replace_all_asks_for_the_replacement_first():
    async with session(TEXT) as app:
        await app.type("\x06fox\x12")
        assert app.text == TEXT and "Replace with" in app.screen


async def test_a_save_typed_right_after_replace_all_saves_the_new_text(tmp_path):
    (path := tmp_path / "a.txt").write_text(TEXT)
    async with session(path=path) as app:
        await app.type("\x12fox\rdog\x12\x13\x06dog")
        assert "Saved" in app.screen and "of 3" in app.screen  # the notice leaves the bar in sight
    assert path.read_text() == "a dog, a dog,\na dog"


async def test_replace_all_past_the_limit_is_refused_before_the_text_is_made():
    text = "be " * 20_000
    async with session(text) as app:
        await app.type("\x12e\r")
        await app.paste("x" * 2000)
        tracemalloc.start()
        await app.press("ctrl+r")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert app.text == text and "over the limit" in app.notices and peak < 20 << 20


@pytest.mark.parametrize(
    ("query", "text", "replaced"),
    [
        ("sinir", "sinir sınır Sinir SİNİR", "X sınır X X"),
        ("sınır", "sinir sınır SINIR", "sinir X X"),
        ("mas", "maſ MAS", "maſ X"),
        ("οδός", "ΟΔΌΣ οδος", "X οδος"),
        ("a]^-\\", "A]^-\\", "X"),
    ],
)
def test_a_letter_matches_only_its_own_cases(query, text, replaced):
    assert replace_all(query, "X", text)[0] == replaced
