"""What can be saved, in the Outline."""

import json
import re
import sys

import pytest

from tests.tui.session import session
from tests.vocabularies import reference_ids


async def test_savings_shrinks_json_in_one_undo_step():
    text = 'Result:\n{\n  "id": 1.50,\n  "tags": [\n    "a"\n  ]\n}'
    fixed = 'Result:\n{"id":1.50,"tags":["a"]}'
    saved = len(reference_ids("o200k_base", text)) - len(reference_ids("o200k_base", fixed))
    async with session(text) as app:
        await app.press("f6")
        assert f"saves {saved}" in app.pane("outline") and '{"id":1.50' in app.pane("outline")
        await app.press("enter")
        assert app.text == fixed and f"{saved} tokens shorter" in app.notices
        await app.press("ctrl+z")
        assert app.text == text


async def test_a_fix_from_the_palette_is_of_the_present_text():
    async with session("old  ") as app:
        await app.press("f6")
        await app.press("f2", "ctrl+a")
        await app.paste("new ")
        await app.type("\x10apply all safe\r")
        assert app.text == "new"


async def test_the_view_and_the_command_give_the_same_figures(tokui, monkeypatch):
    """The fix crosses a price tier, so it saves more than the price of the tokens it removes."""
    text = json.dumps(
        [{"id": i, "name": "item", "tags": ["a", "b"]} for i in range(6200)], indent=2
    )
    monkeypatch.setitem(sys.modules, "ctok", None)  # the rough estimate is much quicker
    model = "claude-sonnet-4-5-20250929"
    result = tokui("lint", "--json", "-m", model, stdin=text).json
    before, after = result["tokens"], result["tokens"] - result["saves"]
    assert before > 200_000 > after
    assert result["dollars"] == pytest.approx((6 * before - 3 * after) / 1e6)
    async with session(text, encoding=model, pinned=(), size=(140, 30)) as app:
        await app.press("f6")
        shown = app.pane("outline")
    assert f"save ~{result['saves']:,} tokens" in shown
    assert f"~${result['dollars']:.2f} a call" in shown
    assert re.findall(r"^[ ▸▾] ([a-z-]+)  ", shown, re.M) == [r["rule"] for r in result["rules"]]


async def test_findings_are_grouped_by_rule_and_a_long_group_opens():
    text = "".join(f"Line {n}. \n" for n in range(9)) + "Pay 1,234,567 now."
    async with session(text, size=(120, 40)) as app:
        await app.press("f6")
        rows = [row.strip("▾ ").split()[0] for row in app.pane("outline").splitlines()[3:14]]
        places = [f"{line}:8" for line in range(1, 10)]
        assert rows == ["trailing-whitespace", *places, "thousands-separator"]
        await app.press("left", "down")
        assert text[slice(*app.document.selection)] == "1,234,567" and "9:8" not in app.screen
        await app.press("up", "enter")
        assert app.text == text and "9:8" in app.pane("outline")
        await app.press("down", "enter")
        assert app.text == text.replace(" \n", "\n", 1)
        await app.press("r")
        assert app.text == text.replace(" \n", "\n")


async def test_csv_is_previewed_and_left_out_of_fix_all():
    records = [{"name": f"Item {n}", "in_stock": True} for n in range(9)]
    async with session(json.dumps(records, indent=2), size=(120, 30)) as app:
        await app.press("f6", "a")
        assert json.loads(app.text) == records
        assert "suggestion" in app.pane("outline") and "Item 0,true" in app.pane("outline")
        await app.press("enter")
        assert app.text.startswith("name,in_stock\nItem 0,true\n")


async def test_a_fix_in_code_is_applied_only_when_it_is_chosen():
    code = "```\nb. \n```"
    async with session(f"A. \n{code}", size=(120, 30)) as app:
        await app.press("f6")
        assert "1 opt-in" in app.pane("outline") and "in code" in app.pane("outline")
        await app.press("r", "a")
        assert app.text == f"A.\n{code}"
        await app.press("enter")
        assert app.text == "A.\n```\nb.\n```"


async def test_the_tree_has_a_column_of_savings_and_a_key_fixes_one_row():
    text = "# One\n\nA few. \t\nMore. \t\nEnd.\n\n# Two\n\nB. \t\nC\n"
    fixed = text.replace(" \t", "", 2)
    saved = len(reference_ids("o200k_base", text)) - len(reference_ids("o200k_base", fixed))
    async with session(text, size=(80, 24)) as app:
        await app.press("f10")
        _, titles, first, *_ = app.pane("outline").splitlines()
        assert titles.endswith("can save") and first.split()[::-1][0] == str(saved)
        await app.press("f")
        assert app.text == fixed
        await app.press("w")
        assert "trailing-whitespace" in app.pane("outline").splitlines()[3]
