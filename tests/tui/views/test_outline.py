import asyncio
import json
import re
import threading
from pathlib import Path

import pytest

from tests.analysis.outline.trees import PROMPT
from tests.logs import ClaudeCode
from tests.tui.session import session
from tests.vocabularies import reference_ids
from tokui.analysis.outline.sources import source_for
from tokui.inputs.input import Input
from tokui.models.plan import Plan
from tokui.tui.state.browser import Browsed

SIZE = 80, 24
OUTLINE, DOWN = "\x1b9", "\x1b[B"
WITHOUT_TESTING = PROMPT[: PROMPT.index("## Testing")] + PROMPT[PROMPT.index("# Tools") :]
ROW = re.compile(r"^[ ▸▾]*(.+?)(?:  .*?)? +([\d,]+) +<?\d+% ", re.MULTILINE)


def count(text):
    return len(reference_ids("o200k_base", text))


def line(app, label):
    return next(line for line in app.pane("outline").splitlines() if label in line)


def chosen(app):
    return app.main_screen.views["outline"][0].subject.cursor.row.node.label


async def until(app, words):
    async with asyncio.timeout(60):
        while words not in app.screen:
            await app.pilot.pause(0.01)


def browsing(path, **options):
    return session(
        None, size=SIZE, browsed=Browsed(Input(path), source_for(Input(path))), **options
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts/system.md").write_text(PROMPT)
    (tmp_path / "prompts/short.md").write_text("Be brief.")
    (tmp_path / "notes.txt").write_text("one two three")
    return tmp_path


async def test_the_view_shows_the_figures_of_the_command(tokui, load_once):
    async with session(PROMPT, size=(80, 40)) as app:
        await app.press("f10")
        shown = ROW.findall(app.pane("outline"))
    printed = ROW.findall(tokui("outline", "-t", PROMPT).out)
    assert len(shown) > 5 and [row[1] for row in shown] == [row[1] for row in printed]
    assert shown[0] == printed[0] and shown[0][0] == "How you work"


async def test_the_tree_follows_typing_and_shows_the_change():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "escape", "ctrl+end")
        assert chosen(app) == "Tools"
        await app.type("Never guess.\r\r# Tone\r\rBe kind.")
        assert f"{count(app.text)} tokens (+{count(app.text) - count(PROMPT)})" in app.screen
        assert line(app, "Tools").endswith("+3") and line(app, "Tone").endswith("+6")
        assert "+" not in line(app, "How you work") and chosen(app) == "Tone"


async def test_enter_moves_the_one_cursor_to_explore_and_escape_comes_back():
    async with session(PROMPT, size=(80, 32)) as app:
        await app.type(OUTLINE + DOWN)
        assert chosen(app) == "Testing" and app.document.cursor == 0
        assert "## Testing" in app.pane("editor")
        await app.press("enter")
        assert app.document.cursor == PROMPT.index("## Testing")
        assert app.workspace.focus.pane == "editor" and "Testing" in app.pane("pieces")
        await app.press("escape")
        assert app.workspace.focus.pane == "outline" and chosen(app) == "Testing"
        await app.press("e")
        assert (app.workspace.focus.view, app.workspace.focus.pane) == ("outline", "editor")


async def test_the_pane_shows_the_chosen_row_and_scrolls():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "down")
        pane = app.pane("outline").partition("What the model reads")[2]
        assert "# run this before you answer" in pane and "my parcel" not in pane
        await app.press(*["shift+down"] * 6)
        assert "my parcel" in app.pane("outline").partition("What the model reads")[2]


async def test_search_opens_what_hides_a_row_and_all_rows_open_and_close():
    async with session(PROMPT, size=(80, 40)) as app:
        await app.type(OUTLINE + "-")
        assert "Planning" not in app.pane("outline").partition("What the")[0]
        await app.type("/COLIS\r")
        assert chosen(app) == "example" and "▾ <examples>" in app.screen
        await app.type("/think that it did\r")
        assert chosen(app).startswith("If the plan fails")
        await app.type("/zebra\r")
        assert "no row has" in app.notices
        await app.type("-")
        assert chosen(app) == "How you work"
        await app.type("+")
        assert "▸" not in app.pane("outline")


async def test_search_goes_through_the_rows_of_another_view():
    async with session("Hello there") as app:
        await app.press("f3")
        await app.type("/cl100k\r")
        assert not app.notices and app.text == "Hello there"
        await app.type("/zebra\r")
        assert "no row has" in app.notices


async def test_the_largest_row_has_a_full_bar_and_a_trial_moves_nothing():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "down")
        before = app.pane("outline").splitlines()
        assert len(line(app, "How you work")) == 74
        await app.press("space")
        after, bars = app.pane("outline").splitlines(), before[2].index("█")
        assert [row[4:bars] for row in after[2:]] == [row[4:bars] for row in before[2:]]


async def test_left_and_right_close_and_open_and_s_sorts():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "down", "left", "left")
        assert chosen(app) == "How you work" and "▸ Testing" in app.screen
        await app.press("left", "s")
        assert "Planning" not in app.pane("outline") and chosen(app).startswith("You answer")
        await app.press("down", "right", "right")
        assert chosen(app) == "(introduction)"


async def test_a_trial_shows_the_new_total_and_price_and_is_applied_as_one_undo_step():
    plan, tokens = Plan(calls=1000, budget=70), count(WITHOUT_TESTING)
    async with session(PROMPT, size=SIZE, plan=plan, encoding="gpt-4o") as app:
        await app.press("f10", "down", "space")
        assert app.text == PROMPT and not app.document.modified
        assert f"budget 70 · {count(PROMPT) - 70} over" in app.screen
        cut = f"−{count(PROMPT) - tokens}, {1 - tokens / count(PROMPT):.0%}"
        trial = f"Trial: {tokens} tokens ({cut}) · {70 - tokens} to spare"
        assert line(app, "Trial") == f"{trial} · ${tokens * 2.5 / 1000:.2f}"
        assert "☐ Testing" in app.screen and "left out" in line(app, "<examples>")
        await app.press("end", "space", "a")
        assert app.text == WITHOUT_TESTING[WITHOUT_TESTING.index("# How") :]
        assert "Trial" not in app.screen and "−" in line(app, "How you work")
        await app.press("ctrl+z")
        assert app.text == PROMPT and "−" not in app.pane("outline")


async def test_a_trial_outlives_edits_and_can_be_cancelled():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "down", "space")
        await app.press("escape", "ctrl+home")
        await app.type("# New\r\r")
        assert f"Trial: {count('# New' + chr(10) * 2 + WITHOUT_TESTING)} tokens" in app.screen
        await app.press("shift+tab", "c", "a")
        assert "Trial" not in app.screen and "nothing is left out" in app.notices


async def test_keys_that_come_before_the_tree_act_on_it_in_order():
    async with session(PROMPT, size=SIZE) as app:
        await app.type(OUTLINE + DOWN + " a")
        assert app.text == WITHOUT_TESTING


async def test_another_encoding_keeps_the_place_and_has_no_changes():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "down", "ctrl+t")
        assert f"{len(reference_ids('cl100k_base', PROMPT))} tokens" == line(app, "tokens")
        assert chosen(app) == "Testing"


async def test_a_click_chooses_a_row_and_a_second_click_closes_it():
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10")
        for shown in ("▾ Testing", "▸ Testing"):
            await app.pilot.click("#outline", offset=(10, 4))
            await app.settle()
            assert chosen(app) == "Testing" and shown in app.screen


async def test_with_no_colour_the_chosen_row_is_reversed(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with session(PROMPT, size=SIZE) as app:
        await app.press("f10", "down")
        assert app.styled("outline", "reverse").split()[:2] == ["▾", "Testing"]


async def test_a_file_opens_from_a_folder_and_escape_comes_back_with_nothing_lost(folder):
    async with browsing(folder) as app:
        total = count(PROMPT) + 6
        assert f"{total} tokens" in app.screen and "3 files" in app.screen
        assert "Editor" not in app.screen and " 0 tokens" not in app.screen
        await app.press("down", "enter")
        assert app.text == PROMPT and app.workspace.focus.view == "explore"
        await app.type("Hello! ")
        await app.press("f10")
        assert "How you work" in app.pane("outline")
        await app.press("escape", "escape")
        assert chosen(app) == "system.md" and f"{total} tokens" in app.screen
        assert "system.md is still open" in app.screen and not app.notices
        await app.press("down", "enter")
        assert "Save first?" in app.screen
        await app.press("escape", "up", "enter")
        assert app.text == "Hello! " + PROMPT
        await app.press("ctrl+s", "escape")
        assert f"{total + 2} tokens" in app.screen


async def test_a_folder_fills_in_and_can_be_sorted_meanwhile(folder, monkeypatch):
    go_on, stream, reads = threading.Event(), Input.stream, []

    def held(file):
        if file.path.name == "system.md":
            reads.append(file)
            assert len(reads) == 1 or go_on.wait(60)
        return stream(file)

    monkeypatch.setattr(Input, "stream", held)
    for name in ("_REPORT_EVERY", "_FILL_IN_COST"):
        monkeypatch.setattr(f"tokui.tui.views.outline.path.{name}", 0)
    async with browsing(folder) as app:
        await app.pilot.press("r")
        await until(app, "So far: 6 tokens")
        assert "reading…" in app.screen
        await app.pilot.press("s")
        go_on.set()
        await app.settle()
        assert "So far" not in app.screen and chosen(app) == "notes.txt" and len(reads) == 2


async def test_the_notes_list_what_was_skipped(folder, monkeypatch):
    monkeypatch.chdir(folder)  # a long path would wrap inside a name
    for name in ("a.png", "b.png"):
        (folder / name).write_bytes(b"\x89\0\0\xff" * 9)
    async with browsing(Path()) as app:
        assert "2 files were skipped.  n for details" in app.screen
        await app.press("n")
        assert "b.png" in app.screen.replace("\n", "")


@pytest.fixture
def log():
    log = ClaudeCode()
    log.user("Fix the test.")
    log.tool("Read", {"file_path": "app.py"}, "print(1)\n" * 200, write=5000)
    log.wait(9)
    log.tool("Bash", {"command": "pytest"}, "1 failed", write=6000)
    log.reply(read=6000, write=100)
    return log


async def test_a_log_has_the_figures_of_the_command_and_keys_for_its_calls(log, tmp_path, tokui):
    path = log.save(tmp_path / "run.jsonl")
    trees = {n: tokui("outline", path, "--call", n, "--json").json["tree"] for n in (1, 2, 3)}
    async with browsing(path) as app:
        assert "run.jsonl · call 3 of 3" in app.screen and "[ ] call" in app.screen
        assert "claude" in app.pane("status") and "o200k" not in app.screen
        for keys, call in (("", 3), ("[[[", 1), ("m", 2), ("]]", 3)):
            await app.type(keys)
            assert f"call {call}" in app.screen
            for node in trees[call]["children"]:
                assert f"{node['tokens']:,}" in line(app, node["label"])
        await app.type("gg")
        assert "Grouped by file" in app.notices and "Read: app.py" in app.screen
        await app.type("e")
        assert "only for reading" in app.notices and app.workspace.is_browsing


async def test_a_log_that_grows_is_followed(log, tmp_path, monkeypatch):
    monkeypatch.setattr("tokui.tui.views.outline.path._CHECK_EVERY", 0.05)
    path = log.save(tmp_path / "run.jsonl")
    async with browsing(path) as app:
        written = len(log.text)
        log.reply(read=6100, write=896)
        with path.open("a") as file:
            file.write(log.text[written:])
        await until(app, "call 4 of 4")
        assert "7,000" in app.screen


async def test_a_datasets_row_opens_and_its_file_can_be_edited(tmp_path):
    rows = [{"text": "word " * (1 + n % 50) + f"row{n}"} for n in range(300)]
    (path := tmp_path / "data.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows))
    async with browsing(path) as app:
        assert "300 rows" in app.screen
        await app.press("s", "s", "end", "enter")
        assert app.text == rows[-1]["text"] and app.document.origin.path is None
        await app.press("escape")
        assert chosen(app) == "line 300"
        await app.press("e")
        assert app.document.origin.path == path and app.text == path.read_text()


async def test_two_keys_lead_from_a_miss_to_the_digit_that_changed():
    async with browsing(Path(__file__).parents[2] / "cases/logs/never-read.jsonl") as app:
        assert "“10:00:20” became “10:00:40”" in line(app, "miss  ") and "d diff" in app.screen
        await app.type("d")
        assert "A: call 2" in app.screen and "a changed timestamp" in app.pane("diff")
        await app.press("enter")
        assert app.text[: app.document.cursor].endswith("The time is 10:00:")
        assert app.text[app.document.cursor] == "4"
        await app.press("escape")
        assert "call 3 of 3" in app.screen
        await app.type("[[d")
        assert "no earlier request" in app.notices


async def test_a_group_shows_its_text_from_the_start(tmp_path):
    system = "Start here.\n\n# Short\nA.\n\n# Long\n" + "Many words. " * 50
    request = {"model": "gpt-4o", "messages": [{"role": "system", "content": system}]}
    usage = {"prompt_tokens": 20, "completion_tokens": 1}
    (path := tmp_path / "calls.jsonl").write_text(json.dumps(request | {"usage": usage}) + "\n")
    async with browsing(path) as app:
        assert chosen(app) == "system prompt"
        assert re.search(r"What the model reads.*\nStart here\.", app.pane("outline"))
        await app.type("-")
        assert "%" not in line(app, "counted, not billed")


async def test_a_log_opens_from_its_folder_and_escape_comes_back(log, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    log.save(folder / "run.jsonl")
    (folder / "notes.md").write_text("Short.")
    async with browsing(folder) as app:
        await app.press("enter")
        assert "run.jsonl · call 3 of 3" in app.screen and "esc back" in app.screen
        await app.press("escape")
        assert chosen(app) == "run.jsonl" and "notes.md" in app.screen
        await app.type("e")
        assert app.text == log.text
