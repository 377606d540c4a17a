"""The Compare view."""

from tests.tui.session import session


async def test_compare_is_live_and_flags_loss():
    async with session("hi ", pinned=("o200k_base", "t5")) as app:
        await app.press("f3", "escape", "end")
        assert "drops text" not in app.pane("compare")
        await app.type("🚀")
        assert "drops text" in app.pane("compare") and "✗🚀" in app.pane("compare")


async def test_the_view_and_the_command_give_the_same_table(tokui):
    text, names = "def f():\n    return '你好 🚀'\n", ("gpt-4o", "t5", "r50k_base")
    printed = tokui("compare", "-t", text, *(f"-e{name}" for name in names)).out.splitlines()
    async with session(text, encoding="gpt-4o", pinned=names, size=(300, 40)) as app:
        await app.press("f3")
        shown = app.pane("compare").splitlines()

    def figures(lines):
        return [line.replace("━", "").replace("╸", "").split() for line in lines[:5]]

    assert figures(shown) == figures(printed) and "fewest" in shown[2]
