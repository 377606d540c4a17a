"""Asking a provider for a count, from the app."""

from tests.tui.session import session


async def test_claude_is_asked_only_after_a_yes_and_the_answer_goes_stale(api):
    async with session(encoding="claude", size=(140, 30)) as app:
        await app.type("private")
        await app.do("ask_claude")
        assert "will be sent to 127.0.0.1" in app.screen
        await app.press("escape")
        assert api.seen == [] and app.pane("status").startswith(" ~")
        await app.do("ask_claude")
        await app.press("enter")
        assert "API: 421 with framing" in app.pane("status") and "private" in app.pane("ids")
        await app.type("!")
        assert "out of date" in app.pane("status") and "421" not in app.pane("status")
        await app.press("f4")
        await app.type("a\r")
        assert "421 tokens" in app.pane("outline")
        assert [body["messages"][0]["content"] for *_, body in api.seen] == ["private", "private!"]


async def test_a_request_goes_to_the_provider_of_its_own_model(api):
    async with session('{"model": "gpt-4o", "input": "Hi"}', size=(140, 30)) as app:
        await app.press("f4")
        await app.press("a")
        assert "Send the text to OpenAI?" in app.screen and api.seen == []
        await app.press("enter")
        assert "421 tokens · o200k_base · OpenAI's API" in app.pane("outline")
        assert [seen.path for seen in api.seen] == ["/v1/responses/input_tokens"]
