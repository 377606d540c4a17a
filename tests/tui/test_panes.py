"""The panes: their layout, their one cursor and the mouse."""

import asyncio
import random
import re
from unicodedata import normalize

import pytest
from textual import events

from tests.texts import random_text
from tests.tui.session import session
from tests.tui.texts import SHIP
from tests.vocabularies import T5, encoding, reference_ids
from tokui.live.index import LiveIndex
from tokui.render.panes.passages import Passages
from tokui.text.editing.buffer import Buffer


async def test_the_screen_of_the_design():
    async with session(SHIP) as app:
        await app.press(*["right"] * 8)
        assert "Ship ·it ·🚀[1-3] 🚀[4] ·by ·Friday" in app.pane("pieces")
        assert (app.styled("pieces", "reverse"), app.styled("ids", "reverse")) == (
            "·🚀[1-3]",
            "169883",
        )
        assert "20 f0 9f 9a ┊ 80" in app.pane("bytes")
        assert "U+1F680 ROCKET, 4 bytes, in 2 pieces\n11110·000 10·011111" in app.pane("bytes")
        assert "24 chars  31 bytes  6 words" in app.pane("counts")
        await app.pilot.resize_terminal(160, 30)
        await app.settle()
        assert "1.20×" in app.pane("counts")
        editor = app.main_screen.editor
        await app.press("right")
        assert app.app.cursor_position - editor.content_region.offset == (
            editor.gutter_width + 10,
            0,
        )


async def test_the_token_panes_move_by_token():
    async with session("a🦩b\n\nc", encoding="cl100k_base") as app:
        await app.press("shift+tab", "right", "right")
        assert (app.styled("ids", "reverse"), app.document.cursor) == ("99", 1)
        await app.press("right", "right", "right", "right")
        assert app.styled("pieces", "reverse") == "c"
        await app.press("shift+left", "shift+left")
        assert app.document.selection == (6 - 4, 6)


async def test_the_mouse_points_in_any_pane():
    async with session(SHIP) as app:
        await app.pilot.click("#ids", offset=(11, 1))
        await app.settle()
        assert (app.document.cursor, app.styled("pieces", "reverse")) == (4, "·it")
        await app.pilot.hover("#editor", offset=(20, 1))
        await app.settle()
        assert app.styled("ids", "underline") == "9377"
        await app.pilot.mouse_down("#editor", offset=(4, 1))
        await app.pilot.hover("#editor", offset=(11, 1))
        await app.pilot.mouse_up("#editor", offset=(11, 1))
        assert app.document.selection == (0, 7)
        await app.pilot.double_click("#editor", offset=(20, 1))
        assert app.document.selection == (13, 19)


async def test_the_wheel_scrolls_every_pane_and_leaves_the_cursor():
    async with session("".join(f"line {n}\n" for n in range(200))) as app:
        for _ in range(10):
            app.main_screen.editor.on_mouse_scroll_down()
        await app.settle()
        assert [app.pane(name).split()[0] for name in ("editor", "pieces", "ids")] == ["31"] * 3
        await app.type("x")
        assert app.pane("editor").startswith("  1 xline 0")


async def test_switches_and_the_hint():
    async with session("a</s>", encoding=T5) as app:
        assert "special token as text" in app.screen
        await app.press("alt+s", "alt+e")
        assert app.ids == reference_ids(T5, "a</s>", special=True, bos_eos=True)
        assert "</s> </s>" in app.pane("pieces") and "BOS/EOS on" in app.pane("status")


async def test_what_is_kept_of_the_screen_is_what_a_fresh_one_shows():
    rng = random.Random(4)
    async with session(random_text(rng, 300) + "long " * 900 + random_text(rng, 300)) as app:
        for _ in range(40):
            app.document.select(at := rng.randint(0, len(app.text)), at + rng.choice([0, 0, 30]))
            await app.send(events.Paste(random_text(rng, 2)))
            kept = app.screen
            app.workspace.set_styles(app.workspace.styles)
            await app.settle()
            assert app.screen == kept


@pytest.mark.parametrize("size", [(1, 1), (12, 5), (40, 10), (70, 20)])
async def test_a_small_terminal_degrades(size):
    async with session("你好 🚀 मेरा  \n" * 9, size=size) as app:
        await app.press("ctrl+d")
        for view in range(2, 10):
            await app.press(
                f"f{view}", "down", "shift+tab", "pagedown", "shift+tab", "f1", "escape"
            )
        await app.press("f2", "ctrl+l", "escape", "ctrl+home")
        await app.type("x")
        assert app.text.startswith("x你好")
        assert size[0] < 40 or "tokens" in app.screen


@pytest.mark.parametrize(
    ("pane", "offset", "details"),
    [
        ("editor", (20, 1), " ·Friday  id 9377  7 bytes: 20 46 72 69 64 61 79"),
        ("pieces", (23, 1), " 🚀[4]  id 222  1 byte: 80"),
        ("ids", (4, 1), " Ship  id 36080  4 bytes: 53 68 69 70"),
        ("bytes", (25, 2), " ·it  id 480  3 bytes: 20 69 74"),
        ("bytes", (48, 2), " 🚀[4]  id 222  1 byte: 80"),
    ],
)
async def test_hovering_shows_the_token_and_leaves_the_cursor(pane, offset, details):
    async with session(SHIP, size=(120, 30)) as app:
        await app.pilot.hover(f"#{pane}", offset=offset)
        await app.settle()
        assert (app.pane("footer"), app.document.cursor) == (details, 0)
        await app.pilot.hover("#status")
        await app.settle()
        assert "Commands" in app.pane("footer")


async def test_hovering_names_dropped_text_and_tokens_that_are_not_in_the_text():
    async with session("a\n", encoding="bert") as app:
        await app.press("alt+e")
        said = []
        for x in (4, 12):
            await app.pilot.hover("#pieces", offset=(x, 1))
            await app.settle()
            said.append(app.pane("footer"))
        assert said == [
            " [CLS]  id 101 (special)  added by the tokenizer, not in the text",
            " ⌀↵  dropped by the tokenizer  1 byte: 0a",
        ]


@pytest.mark.parametrize(("start", "edge", "end"), [("ctrl+home", 25, 120), ("ctrl+end", 0, 0)])
async def test_dragging_past_the_edge_scrolls_until_the_button_is_released(start, edge, end):
    async with session("a\n" * 60) as app:
        await app.press(start)
        await app.type("\x1b[<0;5;6M")
        await app.type(f"\x1b[<32;5;{edge + 1}M")
        anchor = app.document.anchor
        async with asyncio.timeout(60):
            while app.document.cursor != end:
                await app.settle()
        await app.type(f"\x1b[<0;5;{edge + 1}m")
        assert app.document.selection == tuple(sorted((anchor, end)))
        await app.press("ctrl+home", "down")
        await app.pilot.pause(0.15)
        assert (app.document.cursor, app.document.selection) == (2, None)


async def test_a_click_on_the_first_cell_of_counts_chooses_that_encoding():
    async with session(SHIP) as app:
        await app.press("ctrl+t")
        await app.pilot.click("#counts", offset=(2, 1))
        await app.settle()
        assert app.workspace.encoding.name == "o200k_base"


async def test_claude_has_its_mark_its_label_and_the_cost_of_each_word():
    async with session(SHIP, encoding="claude", size=(80, 24)) as app:
        claude = app.workspace.encoding
        assert re.search(rf"claude-sonnet-5 +~{claude.count(SHIP)} +~\$", app.pane("counts"))
        assert f"─ Words · {claude.trust.label} · f1 why ─" in app.screen
        raised = re.findall("[⁰¹²³⁴-⁹]+", app.pane("pieces"))
        assert sum(int(normalize("NFKC", cost)) for cost in raised) == claude.count(SHIP)
        assert f"1 ~{claude.count(SHIP)} Ship it" in app.pane("ids") and "│" not in app.pane(
            "bytes"
        )
        assert "hip it" in app.styled("editor", "bgcolor")
        await app.pilot.hover("#editor", offset=(6, 1))
        await app.settle()
        assert f"~{claude.count('Ship')} token" in app.pane("footer") and " id " not in app.pane(
            "footer"
        )
        await app.press("f1")
        assert claude.trust.caveat[:40] in app.screen
        await app.press("escape")
        await app.press("f3")
        assert re.search(f"{claude.name} +~.*{claude.trust.label}", app.pane("compare"))
        lanes = re.findall(r"^(\S+) +│", app.pane("compare"), re.MULTILINE)
        assert lanes == ["o200k_base", "cl100k_base"]


async def test_claudes_costliest_lines_lead_to_their_place():
    text = "short\n\nthe very longest line of all these lines\na middle line\n"
    async with session(text, encoding="claude") as app:
        assert [line.split()[0] for line in app.pane("ids").splitlines()] == ["3", "4", "1"]
        await app.pilot.click("#ids", offset=(8, 1))
        await app.settle()
        assert app.document.cursor == text.index("the")
        await app.press("down")
        assert app.document.cursor == text.index("a middle")


@pytest.mark.parametrize("name", ["claude", "heuristic"])
def test_the_words_of_any_text_add_up_to_its_count(name):
    rng, counter = random.Random(1), encoding(name)
    for _ in range(60):
        parts = ["word", " ", "\n", "\r\n", ".", "你", "🚀", "12", "é", "\t", "\x01", "long " * 500]
        text = "".join(rng.choices(parts, [9] * 11 + [1], k=rng.randint(1, 25)))
        index = LiveIndex(buffer := Buffer(text), counter)
        while job := index.next_job():
            index.finish(job, job.run())
        passages, position, total = Passages(buffer, index), 0, 0
        while position < len(text):
            passage = passages.at(position)[1]
            position, total = position + len(passage.text), total + sum(passage.costs)
        assert total == counter.count(text), repr(text)
