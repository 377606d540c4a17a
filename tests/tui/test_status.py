"""The status line."""

import json
import re

from tests.tui.session import session
from tokui.models.plan import Plan
from tokui.render.parts.cost import money


async def test_a_model_brings_its_cost_and_gauge(home):
    (home / "config.toml").write_text('[prices."gpt-4o"]\ninput = 1000\noutput = 1\nwindow = 100')
    async with session("a " * 9 + "a", encoding="gpt-4o", size=(120, 30)) as app:
        assert re.search(r"gpt-4o \(o200k_base\) · \$0.010 · .* 10% of 100", app.pane("status"))
        for action, typed in (("calls", "2k"), ("reserve", "50"), ("budget", "many")):
            await app.do(action)
            await app.type(typed + "\r")
        assert re.search(r"\$20.00 for 2,000 calls · .* 20% of 50", app.pane("status"))
        assert "not a whole number" in app.notices


async def test_the_input_limit_shows_and_the_cursors_place_stays_at_80_columns():
    async with session("a " * 5000, encoding="gpt-5", size=(80, 24)) as app:
        line = app.pane("status")
        assert re.fullmatch(
            r" 5,001 tokens · gpt-5 · \S+ · 1% of 272k input limit +Ln 1, Col 1", line
        )
        await app.paste("a " * 295_000)
        assert "28,001 over the input limit of 272k" in app.pane("status")


async def test_in_the_chat_view_it_prices_the_request_as_the_command_does(tokui):
    messages = [{"role": "user", "content": f"Question {number}"} for number in range(300)]
    text = json.dumps({"model": "gpt-4o", "messages": messages}, indent=4)
    counted = tokui("chat", "-t", text, "--json").json
    async with session(text, encoding="gpt-4o", size=(80, 24)) as app:
        as_text = app.pane("status")
        await app.do("chat")
        assert f"request: {counted['tokens']:,} tokens" in app.pane("status")
        assert (
            money(counted["cost"]) in app.pane("status") and money(counted["cost"]) not in as_text
        )
        await app.do("explore")
        assert app.pane("status") == as_text


async def test_it_names_a_discount_or_says_that_there_is_none():
    plan = Plan(cache_hit=90)
    async with session("hello", encoding="gpt-4o", plan=plan, size=(120, 24)) as app:
        assert "with 90% read from the cache" in app.pane("status")
    async with session("hello", encoding="gpt-4-32k", plan=plan, size=(120, 24)) as app:
        assert "no price for cached input" in app.pane("status")
