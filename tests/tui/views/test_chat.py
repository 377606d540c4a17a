"""The Chat view."""

import json

import pytest

from tests.request_shapes import SHAPES
from tests.tui.session import session
from tests.tui.texts import request


async def test_chat_finds_the_largest_of_twenty_tools():
    async with session(request(), size=(80, 24)) as app:
        await app.press("f4")
        assert "Largest tool: tool_13" in app.pane("chat")
        await app.type("s\r")
        assert '"tool_13"' in app.text[app.document.cursor :][:90]


async def test_chat_keeps_the_last_good_result_and_points_to_the_error():
    async with session(request(2)) as app:
        await app.press("f4", "escape")
        await app.press("down", "end", "backspace")
        assert "line 3, column 3" in app.pane("chat") and "tool_1" in app.pane("chat")
        assert "last good result" in app.screen
        await app.type(",")
        assert "column" not in app.pane("chat")


async def test_chat_follows_the_cursor_through_json_lines_and_takes_a_template(tmp_path):
    lines = [{"messages": [{"role": "user", "content": word}]} for word in ("first", "second")]
    (tmp_path / "t.jinja").write_text("{{ greeting }}, {{ messages[0].content }}!")
    async with session("\n".join(map(json.dumps, lines)), encoding="smollm", size=(130, 30)) as app:
        await app.press("ctrl+end", "f4")
        assert "<|im_start|>user↵\nsecond" in app.pane("chat")
        await app.type(f"t{tmp_path}/t.jinja\rvgreeting=Ahoy\r")
        assert "Ahoy, second!" in app.pane("chat")


async def test_chat_takes_the_requests_model_until_the_user_chooses():
    async with session(request(2).replace("gpt-4o", "claude-haiku-4-5")) as app:
        await app.press("f4")
        assert "estimate ±1% · claude-haiku-4-5" in app.pane("chat")
        await app.press("ctrl+t", "enter")
        assert "has another tokenizer" in app.pane("chat")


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
        shown = " ".join(app.pane("chat").split())
    for line in printed.splitlines():
        assert " ".join(line.partition("━")[0].partition("╸")[0].split()[:14]) in shown


async def test_a_list_of_requests_follows_the_cursor_and_can_be_listed_with_its_total(tokui):
    text = json.dumps([HELLO, LONGER], indent=1)
    assert tokui("chat", stdin=text).out.splitlines()[-1].split()[:3] == ["total", "19", "$0.00035"]
    async with session(text, size=(130, 30)) as app:
        await app.press("f4")
        assert "request 1" in app.screen and "8 tokens" in app.pane("chat")
        await app.press("r")
        assert "19 tokens in 2 requests · $0.00035" in app.pane("chat")
        assert "request: 8 tokens" in app.pane("status")
        await app.press("down", "enter")
        assert "request 2" in app.screen and "Good morning" in app.pane("chat")


async def test_the_hint_about_a_last_assistant_message_names_the_key():
    messages = [*HELLO["messages"], {"role": "assistant", "content": "Hi"}]
    async with session(json.dumps(messages), size=(260, 30)) as app:
        await app.press("f4")
        assert "Press G to count it as it stands" in app.pane("chat").replace("Press g", "Press G")
        await app.press("g")
        assert "ends with the assistant" not in app.pane("chat")
