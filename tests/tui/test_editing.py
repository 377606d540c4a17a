"""The editor and the panes that share its cursor."""

import random
import re

import pytest

from tests.texts import FRAGMENTS, random_text
from tests.tui.session import session
from tests.vocabularies import T5, cases, reference_ids
from tokui.models.plan import Plan
from tokui.text.graphemes import boundaries

HOSTILE = "[/ [bold]x \x1b[9m \x9b \x07 \u202e \ud800 \udc80 \0 e" + "\u0301" * 1000 + " \r \f"


async def test_every_case_gives_its_ids_in_the_app():
    async with session(size=(160, 30)) as app:
        for case in cases("tokens"):
            app.workspace.encodings.special = case["special"]
            app.workspace.choose_encoding(case["encoding"])
            app.workspace.encodings.reindex(app.document.buffer)
            app.document.rewrite(case["text"])
            await app.settle()
            shown = [word for line in app.pane("ids").split("\n") for word in line[3:].split()]
            assert [int(word) for word in shown if word.isdigit()] == case["ids"], case
            assert f"{len(case['ids'])} token" in app.pane("status")
            assert "\ufffd" not in app.screen


async def test_what_is_typed_is_kept_exactly():
    async with session() as app:
        await app.type("a\xa0b\u3000c\u200dd\t+\r👩\u200d🚀")
        assert app.text == "a\xa0b\u3000c\u200dd\t+\n👩\u200d🚀"
        await app.type("\x7f")
        assert app.text.endswith("+\n")


async def test_enter_and_a_pasted_lone_cr_take_the_documents_line_end():
    async with session("a\r\nb") as app:
        await app.press("ctrl+end", "enter")
        await app.paste("c\r")
        await app.paste("d\rd\ne\r\n")  # this terminal sends LF, so the CR is the user's
        assert app.text == "a\r\nb\r\nc\r\nd\rd\ne\r\n"
        await app.press("backspace")
        assert app.text.endswith("e") and "mixed" in app.pane("status")


async def test_moving_and_selecting():
    async with session("one two three\n你好\nfour five six") as app:
        await app.press("ctrl+right", "down")
        assert app.document.cursor == 15  # in the cell of 好
        await app.press("down")
        assert app.document.cursor == 20  # back in the column that it came from
        await app.press("home", "ctrl+shift+right", "ctrl+shift+right")
        assert app.document.selection == (17, 26)
        assert "9 chars" in app.pane("counts") and "Counts · selection" in app.screen
        await app.press("ctrl+x", "ctrl+home", "ctrl+v")
        assert app.text == "four fiveone two three\n你好\n six"
        await app.press("ctrl+z", "ctrl+z")
        assert app.text == "one two three\n你好\nfour five six"


async def test_pages_and_wrapped_rows():
    async with session("word " * 5000) as app:
        await app.press("down")
        row = app.document.cursor
        assert 35 <= row <= 50
        await app.press("pagedown", "pageup")
        assert app.document.cursor == row
        await app.press("ctrl+end", "pagedown")
        assert app.document.cursor == 25_000


async def test_find_follows_the_typing_and_wraps():
    async with session("a fox, a Fox, a fox") as app:
        await app.type("\x06fox")
        assert app.document.selection == (2, 5)
        await app.press("enter", "enter", "enter", "up")
        assert app.document.selection == (16, 19)
        await app.press("escape")
        await app.type("cat")
        assert app.text == "a fox, a Fox, a cat"


async def test_the_editor_marks_where_the_budget_runs_out():
    async with session("one two three four", plan=Plan(budget=2)) as app:
        assert app.styled("editor", "reverse") == "o "  # the cursor, and the space before "three"
        assert "2 over the limit of 2" in app.pane("status")
        await app.do("go_to_limit")
        assert app.document.cursor == 7


async def test_text_with_no_cut_is_pending_and_never_wrong():
    text = "我们继续学习" * 2000
    async with session(text) as app:
        app.main_screen.editor.write("好")
        app.main_screen.draw()
        assert "pending" in app.pane("status") and not re.search(r"\d tokens", app.pane("status"))
        await app.settle()
        assert f"{len(reference_ids('o200k_base', '好' + text)):,} tokens" in app.pane("status")


async def test_a_million_spaces_are_an_error_that_editing_mends():
    async with session(" " * 1_000_000 + "x", pinned=()) as app:
        assert "cannot encode" in app.pane("status") and "too long a run" in app.pane("pieces")
        await app.press("ctrl+a")
        await app.type("ok")
        assert "1 token" in app.pane("status")


@pytest.mark.parametrize("name", ["o200k_base", "bert", "heuristic"])
async def test_no_text_reaches_the_screen_as_a_code_in_any_view(name, tmp_path):
    path = tmp_path / "[red]\x1b[9m\u202e.txt"
    path.write_text("")
    async with session(path=path, encoding=name) as app:
        await app.press("ctrl+d")
        app.document.insert(HOSTILE)
        for key in (*(f"f{n}" for n in range(2, 10)), "enter", "f2", "ctrl+f"):
            await app.press(key)
            assert not set(app.screen) & set("\x1b\x9b\x07\u202e\ud800\udc80\0\r\f"), key
        await app.paste(HOSTILE)
        assert "\x1b" not in app.screen and "[/ [bold]x ␛[9m" in app.pane("editor")
        await app.press("escape", "ctrl+a", "ctrl+c")
        await app.press("ctrl+p", "ctrl+v")
        assert "\x1b" not in app.screen
        await app.press("escape")
        assert app.text == HOSTILE and "[red]␛[9m" in app.screen


@pytest.mark.parametrize("seed", range(3))
async def test_random_use_ends_with_the_models_text_and_the_references_ids(seed):
    rng = random.Random(seed)
    names = ("o200k_base", "r50k_base", T5, "HuggingFaceTB/SmolLM2-135M-Instruct")
    moves = ("left", "right", "up", "down", "home", "end", "pageup", "pagedown", "ctrl+end")
    typable = [f for f in FRAGMENTS if not any(c < " " or c == "\x7f" for c in f)]
    model = random_text(rng, 1500)
    past = {model}
    async with session(model, pinned=names, encoding=names[0]) as app:
        for _ in range(120):
            start, end = app.document.selection or (app.document.cursor,) * 2
            match rng.choice("ttttppmmmmsbbuzvk"):
                case "t":
                    await app.type(new := rng.choice(typable))
                    past |= {model[:start] + new[:n] + model[end:] for n in range(1, len(new))}
                    model = model[:start] + new + model[end:]
                case "p":
                    await app.paste(
                        new := random_text(rng, rng.choice([3, 400])).replace("\r", "") + "."
                    )
                    model = model[:start] + new + model[end:]
                case "b":
                    await app.press("backspace")
                    if start == end:
                        start = max((edge for edge in boundaries(model) if edge < end), default=0)
                    model = model[:start] + model[end:]
                case "u":
                    await app.press(rng.choice(["ctrl+z", "ctrl+y"]))
                    model = app.text
                    assert model in past
                case "m" | "s" as how:
                    *held, key = rng.choice(moves).split("+")
                    await app.press("+".join([*held, *["shift"] * (how == "s"), key]))
                case "z":
                    await app.pilot.resize_terminal(rng.randint(1, 200), rng.randint(1, 60))
                case "v":
                    await app.press(rng.choice(["f2", "f3", "f7", "alt+z"]))
                    if app.workspace.focus.pane != "editor":
                        await app.press("shift+tab")
                case "k":
                    await app.press("ctrl+t")
            past.add(model)
            assert app.text == model
        await app.settle()
        assert app.ids == reference_ids(app.workspace.encoding.name, model)
        for entry in app.workspace.encodings.slots:
            assert entry.index.total.tokens == len(reference_ids(entry.name, model))


async def test_tab_indents_a_selection_and_enter_keeps_the_indentation():
    async with session("a\nb") as app:
        await app.press("ctrl+a", "tab")
        assert app.text == "\ta\n\tb"
        await app.press("ctrl+end", "enter")
        await app.paste("c\rd")
        assert app.text == "\ta\n\tb\n\tc\nd"
        await app.press("ctrl+a", "ctrl+u")
        assert app.text == "a\nb\nc\nd"


async def test_lines_are_moved_duplicated_deleted_and_gone_to():
    async with session("a\nb\nc") as app:
        await app.press("alt+down", "alt+d", "alt+up", "alt+up")
        assert app.text == "a\nb\na\nc"
        await app.type("\x1bg3\r\x1bk")
        assert app.text == "a\nb\nc"
        await app.type("\x1bg2:9\r")
        assert app.document.cursor == 3


async def test_home_and_end_go_by_the_wrapped_row_first():
    async with session("word " * 100 + "\nnext") as app:
        await app.press("down", "right", "home")
        row_start = app.document.cursor
        await app.press("end")
        assert 0 < row_start < app.document.cursor < 500 and app.document.cursor < 3 * row_start
        await app.press("end")
        assert app.document.cursor == 500
        await app.press("home")
        assert 400 < app.document.cursor < 500
        await app.press("home")
        assert app.document.cursor == 0
