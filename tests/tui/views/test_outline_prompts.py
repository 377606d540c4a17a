"""The prompts of a source file in the Outline."""

from tests.analysis.outline.test_prompts import PROMPT, SOURCES
from tests.tui.session import session

SIZE = len(PROMPT.encode())


def opened(tmp_path, text=SOURCES["a.py"]):
    (tmp_path / "a.py").write_text(text)
    return session(path=tmp_path / "a.py", encoding="bytes", view="outline")


async def test_the_tree_follows_typing_and_outlasts_a_syntax_error(tmp_path):
    async with opened(tmp_path) as app:
        assert "as the model reads them" in app.pane("outline")
        await app.press("escape")
        assert "P:" not in app.pane("status")
        await app.press("down", "down", "end")
        await app.type("s")
        assert f"P: {SIZE + 1}" in app.pane("status") and "Roles" in app.pane("outline")
        await app.press("ctrl+home")
        await app.type(")")
        assert "not valid Python at line 1" in app.pane("outline")
        assert "Roles" in app.pane("outline")


async def test_enter_shows_the_prompt_and_the_file_stays_as_it_is(tmp_path):
    async with opened(tmp_path) as app:
        await app.press("enter")
        assert app.text == PROMPT
        await app.type("x")
        assert app.text == PROMPT and "only for reading" in app.notices
        await app.press("escape")
        assert app.text == SOURCES["a.py"]


async def test_a_trial_never_breaks_the_file(tmp_path):
    text = f"P = (\"# One\\n{'word ' * 20}\\n\\n\"\n  '# Two\\nmore\\n\\n# Three\\nend')\n"
    async with opened(tmp_path, text) as app:
        await app.press("down", "space")
        assert "cannot be left out" in app.notices
        await app.press("down", "down", "space", "a")
        assert app.text == text.replace("# Three\\nend", "")
