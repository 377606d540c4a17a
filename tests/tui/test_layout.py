"""Where the panes are, hiding them, and moving between views."""

from itertools import combinations

import pytest
from textual.geometry import Region

from tests.tui.session import session
from tests.tui.texts import SHIP
from tokui.settings import load_settings
from tokui.tui import pane_layout
from tokui.tui.keys.views import VIEWS

SMALL = ("pieces", "ids", "bytes", "counts")
PINNED = ("o200k_base", "cl100k_base", "r50k_base", "bytes")


def sizes(app):
    return {pane.id: pane.content_size for pane in app.main_screen.panes if pane.display}


@pytest.mark.parametrize("size", [(76, 16), (80, 21), (100, 27), (200, 57)])
@pytest.mark.parametrize("encodings", [1, 4, 12])
def test_any_choice_of_panes_fills_the_screen_without_overlap(size, encodings):
    body = Region(0, 1, *size)
    for shown in (panes for count in range(5) for panes in combinations(SMALL, count)):
        for focused in ("editor", *shown):
            regions = pane_layout.explorer(body, shown, encodings, focused)
            assert set(regions) == {"editor", *shown}
            assert sum(region.area for region in regions.values()) == body.area
            assert all(r.height > 2 and body.contains_region(r) for r in regions.values())
            assert not any(a.overlaps(b) for a, b in combinations(regions.values(), 2))


async def test_at_80_by_24_the_editor_and_the_pieces_have_most_of_the_rows():
    async with session(SHIP, size=(80, 24), pinned=PINNED) as app:
        assert (sizes(app)["editor"].height, sizes(app)["pieces"].height) == (12, 9)
        assert all(name in app.pane("counts") for name in (*PINNED, "24 chars"))
        assert all(f" {view.tab} " in app.pane("tabs") + " " for view in VIEWS)
        assert "0·1010011" not in app.screen
        await app.press(*["shift+tab"] * 3)  # Bytes grows while it has the focus
        assert "0·1010011" in app.screen


async def test_a_hidden_pane_gives_up_its_room_and_stays_hidden():
    async with session(SHIP, size=(80, 24)) as app:
        await app.press("shift+tab", "shift+tab", "alt+h")
        assert "Ids is hidden" in app.notices and app.workspace.focus.pane == "editor"
        await app.do("toggle_counts")
        assert "─ Ids" not in app.screen and sizes(app)["editor"].height == 19
        await app.press("shift+tab", "shift+tab")
        assert app.workspace.focus.pane == "bytes"
    assert load_settings().hidden_panes == ("counts", "ids")
    async with session(SHIP, size=(80, 24)) as app:
        assert set(sizes(app)) == {"editor", "pieces", "bytes"}
        await app.do("show_panes")
        assert set(sizes(app)) == {"editor", *SMALL} and "36080" in app.pane("ids")
    assert load_settings().hidden_panes == ()


@pytest.mark.parametrize("size", [(80, 24), (50, 14)])
async def test_with_every_pane_hidden_the_editor_fills_the_screen(size):
    async with session(SHIP, size=size, hidden_panes=SMALL) as app:
        await app.press("shift+tab", "alt+h")
        assert sizes(app) == {"editor": (size[0] - 2, size[1] - 5)}
        await app.press("f3")
        assert set(sizes(app)) == {"editor", "compare"}
        await app.do("toggle_counts")
        assert set(sizes(app)) == {"editor", "counts"}


async def test_previous_view_undoes_next_view():
    async with session(SHIP) as app:
        await app.press("ctrl+n", "ctrl+n", "alt+p")
        assert app.workspace.focus.view == VIEWS[1].id
        await app.press("alt+p", "alt+p")
        assert app.workspace.focus.view == VIEWS[-1].id


async def test_the_editors_frame_has_the_files_name_and_its_unsaved_mark(tmp_path):
    path = tmp_path / "a-very-long-name-for-a-system-prompt.md"
    path.write_text("hi")
    async with session(path=path, size=(80, 24)) as app:
        await app.type("x")
        assert "─ Editor · a-very-long-name-for-a-… • ─" in app.screen


async def test_a_views_key_moves_into_it_and_escape_leaves_it_on_the_screen():
    async with session(SHIP, size=(80, 24)) as app:
        assert app.pane("tabs").split()[1:6] == [
            "Explore",
            "Outline",
            "Compare",
            "Diff",
            "Tokenizer",
        ]
        for number in range(3, 11):
            await app.press(f"f{number}", "z")
            view = app.workspace.focus.view
            assert app.workspace.focus.pane == view and app.text == SHIP
            assert " esc " in app.pane("footer")
            await app.press("escape")
            assert (app.workspace.focus.view, app.workspace.focus.pane) == (view, "editor")


async def test_the_tokenizer_tab_has_three_pages_that_a_click_chooses():
    async with session(SHIP, size=(80, 24), view="tokenizer") as app:
        assert "Tokenizer › Explain Vocabulary Lab" in app.pane("tabs")
        assert app.workspace.focus.pane == "explain"
        await app.pilot.click(offset=(app.pane("tabs").index("Lab"), 0))
        await app.settle()
        assert app.workspace.focus.pane == "lab"
