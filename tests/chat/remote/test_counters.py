"""The three counting routes, against a loopback server that checks the SDKs' types."""

import json
import re

import pytest

from tests.request_shapes import NEW_KEY, SHAPES, planted
from tokui.chat.formats.registry import read_values
from tokui.chat.remote import registry

MODELS = {"claude-opus-4-8": "Anthropic", "gpt-5": "OpenAI", "gemini-2.5-pro": "Google"}
HELLO = SHAPES["plain chat"]
RATE_LIMITED = 429, {"error": {"message": "slow down"}}
pytestmark = pytest.mark.usefixtures("api")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds of each wait, which takes no time here."""
    seconds = []
    monkeypatch.setattr(registry, "_wait", seconds.append)
    return seconds


def remote(tokui, *requests):
    return tokui("chat", "--remote", "--json", stdin="\n".join(map(json.dumps, requests)))


@pytest.mark.parametrize("model", MODELS)
def test_every_shape_is_sent_in_the_types_of_the_sdk(tokui, api, model):
    api.checks_types = True
    shapes = [shape for name, shape in SHAPES.items() if name not in ("array", "anthropic batch")]
    text = "\n".join(json.dumps({"body": shape, "model": model}) for shape in shapes)
    text = re.sub(r'model": "(gpt|claude)[^"]*"', f'model": "{model}"', text)
    result = tokui("chat", "--remote", "--json", stdin=text)
    assert result.code == 0, result.err
    assert [each["tokens"] for each in result.json["requests"]] == [421] * len(shapes)
    assert {seen.key for seen in api.seen} == {"test-key"}
    assert f"will be sent to {MODELS[model]}'s API at 127.0.0.1:{api.server_port}" in result.err


@pytest.mark.parametrize("counter", registry.COUNTERS, ids=MODELS.values())
@pytest.mark.parametrize("shape", SHAPES)
def test_a_planted_key_is_sent_or_named(counter, shape):
    for path, value in planted(SHAPES[shape]):
        (request,) = read_values(value)
        sent = counter.outgoing(request, "name")
        parts = [
            *request.tools,
            *request.messages,
            *(b for m in request.messages for b in m.blocks),
        ]
        unread = [] if sent.as_written else [part.unread for part in parts]
        is_in_named_part = any(key in str(sent.left_out) for key in map(str, path[:1]))
        is_in_named_part |= "tools" in path[2:] and "additional_tools" in str(sent.left_out)
        assert NEW_KEY in str((sent.body, sent.left_out, unread)) or is_in_named_part, path


def test_anthropic_gets_every_field_that_its_route_takes(tokui, api):
    api.checks_types = True
    servers = [{"type": "url", "name": "a", "url": "https://example.com/mcp"}]
    taken = {"speed": "fast", "mcp_servers": servers, "context_management": {"edits": []}}
    request = {key: value for key, value in SHAPES["anthropic"].items() if key != "max_tokens"}
    result = remote(tokui, request | taken | {"betas": ["one", "two"], "temperature": 1})
    assert api.seen == [("/v1/messages/count_tokens", "test-key", request | taken)]
    assert api.headers[0]["anthropic-beta"].split(",")[:2] == ["one", "two"]
    assert (result.json["exact"], result.json["not_counted"]) == (True, [])


@pytest.mark.parametrize("model", MODELS)
def test_a_field_that_the_route_does_not_take_is_named_and_not_sent(tokui, api, model):
    result = remote(tokui, HELLO | {"model": model, "container": "secret", "new": "secret"}).json
    assert (result["exact"], result["not_counted"]) == (False, ["key container", "key new"])
    assert "secret" not in str(api.seen)


@pytest.mark.parametrize("model", MODELS)
def test_a_tool_choice_that_cannot_be_translated_is_named(tokui, model):
    request = SHAPES["older functions"] | {"model": model, "function_call": "other"}
    assert remote(tokui, request).json["not_counted"] == ["key function_call"]


def test_ctrl_c_keeps_the_counts_so_far(tokui, api, monkeypatch):
    def interrupt(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(registry, "_wait", interrupt)
    api.script = [(200, None, {}), (*RATE_LIMITED, {})]
    result = remote(tokui, HELLO, HELLO)
    assert (result.code, json.loads(result.out)["requests"][0]["tokens"]) == (130, 421)


def test_responses_goes_as_written_and_chat_completions_is_translated(tokui, api):
    request = SHAPES["responses"] | {"previous_response_id": "r0", "truncation": "auto"}
    assert remote(tokui, request | {"store": False}).json["exact"]
    del request["prompt_cache_key"]
    assert api.seen == [("/v1/responses/input_tokens", "test-key", request)]
    form = {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}
    result = remote(tokui, HELLO | {"reasoning_effort": "low", "response_format": form}).json
    assert api.seen[1].body == {
        "model": "gpt-4o",
        "input": HELLO["messages"],
        "reasoning": {"effort": "low"},
        "text": {"format": {"type": "json_schema", "name": "a", "schema": {}}},
    }
    assert not result["exact"] and "was translated" in result["warnings"][0]


def test_gemini_gets_the_long_form_only_when_it_needs_it(tokui, api):
    request = SHAPES["gemini"]
    assert remote(tokui, {"model": "gemini-2.5-pro", "contents": "Hi"}).json["exact"]
    assert remote(tokui, request).json["exact"]
    short, long = api.seen
    assert short.path == "/v1beta/models/gemini-2.5-pro:countTokens"
    assert short.body == {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}
    settings = {"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}}}
    assert long.body["generateContentRequest"] == request | settings | {
        "model": "models/gemini-3.5-flash"
    }


def test_the_model_is_spelled_as_its_api_wants(tokui, api):
    spellings = ("anthropic/claude-sonnet-4.5", "openai/gpt-4o", "ft:gpt-4o:Acme::Id")
    remote(tokui, *(HELLO | {"model": model} for model in spellings))
    assert [seen.body["model"] for seen in api.seen] == [
        "claude-sonnet-4-5",
        "gpt-4o",
        "gpt-4o",
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_429_on_a_later_line_waits_and_tries_again(tokui, api, waits, model):
    delay = {"error": {"details": [{"retryDelay": "7s"}]}}
    api.script = [(200, None, {}), (*RATE_LIMITED, {"Retry-After": "3"}), (*RATE_LIMITED, {})]
    api.script += [(429, delay, {})]
    result = remote(tokui, *[HELLO | {"model": model}] * 3)
    assert (result.code, result.json["tokens"], waits) == (0, 3 * 421, [3, 2, 7])
    assert result.err.count("will be sent") == 1 and "trying again in 3 s" in result.err


@pytest.mark.parametrize(
    ("failure", "code", "tries"),
    [
        ((*RATE_LIMITED, {}), 3, 1 + registry.RETRIES),
        ((*RATE_LIMITED, {"Retry-After": "86400"}), 3, 1),
        ((400, {}, {}), 2, 1),
    ],
)
def test_the_counts_so_far_are_printed_when_a_later_line_fails(tokui, api, failure, code, tries):
    api.script = [(200, None, {}), *[failure] * 20]
    result = remote(tokui, HELLO, HELLO, HELLO)
    counts = [(each["tokens"], each["method"]) for each in json.loads(result.out)["requests"]]
    assert counts == [(421, "api"), (8, "openai"), (8, "openai")]
    assert (result.code, len(api.seen)) == (code, 1 + tries) and "from line 2 on" in result.err


def test_nothing_is_sent_if_any_line_cannot_be_counted(tokui, api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    result = remote(tokui, HELLO, HELLO | {"model": "claude"})
    assert (result.code, api.seen, "will be sent" in result.err) == (3, [], False)


@pytest.mark.parametrize("model", MODELS)
def test_a_redirect_is_not_followed(tokui, api, model):
    api.script = [(307, {}, {"Location": f"http://127.0.0.1:{api.server_port}/elsewhere"})]
    result = remote(tokui, HELLO | {"model": model})
    assert (result.code, len(api.seen), "answered 307" in result.err) == (3, 1, True)


@pytest.mark.parametrize("model", ["gpt-5", "gemini-2.5-pro"])
@pytest.mark.parametrize(
    ("status", "reply", "code", "words"),
    [
        (401, {}, 3, "_API_KEY"),
        (429, {}, 3, "rate"),
        (400, {"error": {"message": "bad test-key"}}, 2, "refused the request (400): bad …"),
        (200, [], 3, "no count"),
        (200, {"input_tokens": "9", "totalTokens": -1}, 3, "no count"),
        (None, {}, 3, "timed out after 0.2 s"),
    ],
)
def test_a_failure_is_one_line(tokui, api, home, model, status, reply, code, words):
    (home / "config.toml").write_text("" if status else "timeout = 0.2")
    api.status, api.reply = status, reply
    result = remote(tokui, HELLO | {"model": model})
    assert (result.code, result.out, len(api.seen)) == (code, "", 1)
    assert words in result.err.splitlines()[-1]


def test_the_recipient_is_named_without_a_password(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://me:secret@127.0.0.1:9/v1?x=https://other")
    assert registry.COUNTERS[1].recipient == "127.0.0.1:9"
