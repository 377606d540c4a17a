"""The Explain view."""

from tests.tui.session import session


async def test_explain_follows_the_cursor_and_steps():
    async with session("many tokens", size=(130, 36)) as app:
        await app.press("end", "f7")
        assert app.pane("explain").startswith("·tokens") and "·TOKENS" in app.pane("explain")
        await app.press("right", "right")
        assert "step 1 of 6" in app.pane("explain")
        await app.type("p")
        assert app.pane("explain").startswith("many")


async def test_the_view_and_the_command_give_the_same_ids_and_ranks(tokui, load_once):
    (word,) = tokui("explain", "--json", "-t", " tokenization").json["words"]
    async with session(" tokenization", size=(130, 40)) as app:
        await app.press("f7")
        shown = app.pane("explain")
    assert " ".join(map(str, word["ids"])) in shown
    assert word["steps"] and all(f"{step['rank']:,}" in shown for step in word["steps"])


async def test_the_view_scrolls_to_the_marked_step_and_not_to_a_mark_in_the_text():
    async with session("▸" * 30, size=(80, 24)) as app:
        await app.press("f7")
        await app.press("right", "right")
        assert "▸1 " in app.pane("explain")
