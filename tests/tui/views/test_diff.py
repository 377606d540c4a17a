"""The Diff view."""

import json
import re

import pytest

from tests.tui.session import session
from tests.vocabularies import reference_ids
from tokui.models.plan import Plan


async def test_diff_finds_one_trailing_space_in_fifty_thousand_tokens(tmp_path):
    lines = [f"Rule {n}: answer briefly, and cite the source." for n in range(4500)]
    old = "\n".join(lines)
    (tmp_path / "new.txt").write_text(old.replace(lines[3000], lines[3000] + " "))
    assert len(reference_ids("o200k_base", old)) > 50_000
    async with session(old, size=(80, 24)) as app:
        await app.press("f5")
        assert "to take a snapshot" in app.pane("diff")
        await app.type(f"\x04\x0f{tmp_path}/new.txt\r")
        assert "a trailing space" in app.pane("diff") and "line 3,001" in app.pane("diff")
        await app.press("enter", "delete")
        assert "no difference" in app.pane("diff")


def words(text):
    return " ".join(re.sub(r"\[-|-\]|\{\+|\+\}|[│━╍─]", " ", text).split())


def question(model, text, **more):
    return json.dumps({"model": model, "messages": [{"role": "user", "content": text}], **more})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (question("gpt-4", "Привет, как дела?"), question("gpt-4", "Привет, как твои дела?")),
        (
            question("claude-opus-5", "word " * 900 + "one", cache_control={"type": "ephemeral"}),
            question("claude-opus-5", "word " * 900 + "two", cache_control={"type": "ephemeral"}),
        ),
    ],
    ids=["gpt-4", "claude"],
)
async def test_the_view_shows_what_the_command_prints(tokui, old, new):
    printed = tokui("diff", "-t", old, "-t", new, "--calls", 500).out
    async with session(old, size=(240, 60), plan=Plan(calls=500)) as app:
        await app.press("f5", "ctrl+d")
        await app.do("select_all")
        await app.paste(new)
        shown = words(app.pane("diff"))
        assert "500 calls" in shown
        assert words(printed.partition("\n\n")[0]) in shown


async def test_changes_are_red_and_green_and_the_column_is_the_status_lines():
    async with session("first line\n你好\tthe brown fox jumps", size=(80, 24)) as app:
        await app.press("f5", "ctrl+d")
        await app.do("select_all")
        await app.paste("first line\n你好\tthe bright fox jumps")
        styles, rows = app.workspace.styles, app.main_screen.query_one("#diff").shown
        for ink, changed in ((styles.removed, "·brown"), (styles.inserted, "·bright")):
            coloured = [
                s.text for row in rows for s in row if s.style and s.style.color == ink.text.color
            ]
            assert changed in "".join(coloured)
        assert "fox jumps" in app.pane("diff")
        await app.press("shift+tab", "enter")
        assert "Ln 2, Col 10" in app.pane("status")
        assert "line 2, column 10" in app.pane("diff") and "2:10" in app.pane("diff")


async def test_the_form_can_be_chosen_and_more_changes_listed():
    old = "".join(f"line {number} stays as it was before\n" for number in range(50))
    async with session(old, size=(100, 200)) as app:
        await app.press("f5", "ctrl+d")
        await app.do("select_all")
        await app.paste(old.replace("line", "row"))
        await app.press("shift+tab", "ctrl+end")
        assert "10 more changes" in app.pane("diff")
        await app.type("m")
        assert "more changes" not in app.pane("diff")
        await app.type("rrr")
        assert "is not an id" in app.pane("diff")
