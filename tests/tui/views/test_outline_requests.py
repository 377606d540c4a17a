"""A request in the Outline."""

import json
import re

import pytest
from textual.widgets import Static

from tests.request_shapes import SHAPES
from tests.tui.session import session
from tests.tui.texts import request
from tests.vocabularies import HAS_CTOK


async def test_chat_finds_the_largest_of_twenty_tools():
    async with session(request(), size=(80, 24)) as app:
        await app.press("f4")
        assert "tool_13" in app.pane("outline").splitlines()[3]
        await app.press("n")
        assert "Largest tool: tool_13" in app.screen
        await app.press("escape", "down", "e")
        assert '"tool_13"' in app.text[app.document.cursor :][:90]


async def test_chat_keeps_the_last_good_result_and_points_to_the_error():
    async with session(request(2)) as app:
        await app.press("f4", "escape")
        await app.press("down", "end", "backspace")
        assert "line 3, column 3" in app.pane("outline") and "tool_1" in app.pane("outline")
        assert "last good result" in app.screen
        await app.type(",")
        assert "column" not in app.pane("outline")


async def test_chat_follows_the_cursor_through_json_lines_and_takes_a_template(tmp_path):
    lines = [{"messages": [{"role": "user", "content": word}]} for word in ("first", "second")]
    (tmp_path / "t.jinja").write_text("{{ greeting }}, {{ messages[0].content }}!")
    async with session("\n".join(map(json.dumps, lines)), encoding="smollm", size=(130, 45)) as app:
        await app.press("ctrl+end", "f4")
        assert "<|im_start|>user↵\nsecond" in app.pane("outline")
        await app.type(f"t{tmp_path}/t.jinja\rvgreeting=Ahoy\r")
        assert "Ahoy, second!" in app.pane("outline")


async def test_chat_takes_the_requests_model_until_the_user_chooses():
    async with session(request(2).replace("gpt-4o", "claude-haiku-4-5")) as app:
        await app.press("f4")
        assert "estimate" + " ±1%" * HAS_CTOK in app.screen
        assert "claude-haiku-4-5" in app.pane("status")
        await app.press("ctrl+t")
        assert "has another tokenizer" in app.pane("outline")


HELLO = SHAPES["plain chat"]
LONGER = {"model": "gpt-4", "messages": [{"role": "user", "content": "Good morning to you"}]}


@pytest.mark.parametrize("shape", ["chat completions", "anthropic", "responses", "mcp", "litellm"])
async def test_the_view_shows_what_the_command_prints(tokui, shape):
    text = json.dumps(SHAPES[shape], indent=1)
    printed = tokui("chat", "--calls", 50, "--cache-hit", 40, "--batch", stdin=text).out
    async with session(text, size=(260, 50)) as app:
        await app.press("f4", "escape")
        for action, typed in (("calls", "50\r"), ("cache_hit", "40%\r"), ("batch", "")):
            await app.do(action)
            await app.type(typed)
        await app.press("f4", "plus")
        tree = app.pane("outline")
        await app.press("n")
        notes = app.app.screen.query_one("Static:last-child", Static).content
        shown = " ".join(str(notes).split())
    head, rows, *facts = printed.split("\n\n")
    for label, tokens in re.findall(r"^(?:tool |\d+ )?(.+?) +(~?[\d,]+) +\d+%", rows, re.M):
        assert re.search(rf" {re.escape(label)} .* {tokens} +<?\d+%", tree)
    for line in re.split("\n|; ", "\n".join([head, *facts])):
        assert (
            " ".join(line.removeprefix("! ").partition("━")[0].partition("╸")[0].split()[:14])
            in shown
        )


async def test_a_list_of_requests_follows_the_cursor_and_can_be_listed_with_its_total(tokui):
    text = json.dumps([HELLO, LONGER], indent=1)
    assert tokui("chat", stdin=text).out.splitlines()[-1].split()[:3] == ["total", "19", "$0.00035"]
    async with session(text, size=(130, 30)) as app:
        await app.press("f4")
        assert "request 1" in app.screen and "request: 8 tokens" in app.pane("status")
        await app.press("r")
        assert "19 tokens in 2 requests · $0.00035" in app.pane("outline")
        assert "request: 8 tokens" in app.pane("status")
        await app.press("up", "r")
        assert "request 2" in app.screen and "Good morning" in app.pane("outline")


async def test_the_hint_about_a_last_assistant_message_names_the_key():
    messages = [*HELLO["messages"], {"role": "assistant", "content": "Hi"}]
    async with session(json.dumps(messages), size=(260, 30)) as app:
        await app.press("f4")
        assert "Press G to count it as it stands" in app.pane("outline").replace(
            "Press g", "Press G"
        )
        await app.press("g")
        assert "ends with the assistant" not in app.pane("outline")


async def test_a_trial_has_the_real_new_total_and_leaves_a_request(tokui):
    async with session(request(), size=(100, 30)) as app:
        await app.type("\x1b3\x1b[B ")
        trial = re.search(r"Trial: ~([\d,]+)", app.screen)[1]
        await app.press("a")
        assert "tool_13" not in app.text and len(json.loads(app.text)["tools"]) == 19
        assert f"request: ~{trial} tokens" in app.pane("status")
    assert tokui("chat", "-t", app.text, "--json").json["tokens"] == int(trial)


async def test_enter_shows_what_the_model_reads_and_escape_comes_back():
    async with session(request()) as app:
        await app.press("f10", "down", "space", "enter")
        assert app.workspace.focus.view == "explore" and "type tool_13 = " in app.text
        await app.press("escape")
        assert app.text == request() and not app.document.modified
        assert app.workspace.focus.pane == "outline" and "☐ tool_13" in app.screen


async def test_a_key_counts_the_json_as_it_is_written(tokui):
    async with session(request(2)) as app:
        await app.press("f10", "x")
        shown = app.pane("outline")
    assert shown.startswith(f"{int(tokui('count', '-t', app.text).out)} tokens")


async def test_explore_stays_literal_and_points_to_the_requests_figure(tokui):
    literal, read = (tokui(c, "-t", request(2), "--json").json["tokens"] for c in ("count", "chat"))
    async with session(request(2)) as app:
        await app.wait_for(lambda: f"the model reads ~{read}" in app.pane("status"))
        assert app.pane("status").startswith(f" {literal} tokens")
        await app.do("compare")
        assert f"the model reads ~{read}" in app.pane("status")
