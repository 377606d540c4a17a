"""Claude: the estimate, cache breakpoints, and the real SDK against a loopback server."""

import json
import sys

import pytest

from tests.chats import ANTHROPIC, OPENAI, report
from tests.vocabularies import HAS_CTOK, encoding
from tokui.chat.report import Mark
from tokui.encodings.formats.estimate import Estimate

MODEL = "claude-sonnet-4-5"
CACHED = {"cache_control": {"type": "ephemeral"}}
pytestmark = pytest.mark.usefixtures("api")


def remote(tokui, request, *flags):
    text = request if isinstance(request, str) else json.dumps(request)
    return tokui("chat", "-m", MODEL, "--remote", *flags, "-t", text)


def test_without_remote_it_is_an_estimate_and_nothing_is_sent(tokui, api):
    out = tokui("chat", "-t", json.dumps(ANTHROPIC | {"model": MODEL})).out
    assert out.startswith("~") and f"estimate{' ±1%' * HAS_CTOK} · {MODEL}" in out
    assert api.seen == []
    assert all(mark is not Mark.SPECIAL for _, mark in report(ANTHROPIC, MODEL).reading)


def test_the_request_is_sent_as_written_and_the_answer_is_labelled(tokui, api):
    request = ANTHROPIC | {"thinking": {"type": "enabled", "budget_tokens": 1024}}
    result = remote(tokui, request | {"max_tokens": 9, "metadata": {"user_id": "private"}})
    assert api.seen == [("/v1/messages/count_tokens", "test-key", request | {"model": MODEL})]
    assert f"will be sent to Anthropic's API at 127.0.0.1:{api.server_port}" in result.err
    assert result.out.startswith(f"421 tokens · {MODEL} · Anthropic's API, framing included")


def test_the_parts_add_up_to_the_answer(tokui):
    result = remote(tokui, ANTHROPIC, "--json").json
    assert (result["tokens"], result["exact"], result["method"]) == (421, True, "api")
    assert sum(part["tokens"] for part in result["parts"]) == 421


def test_plain_text_and_openais_shape_are_translated(tokui, api):
    remote(tokui, "Hi \udcff")
    remote(tokui, OPENAI)
    plain, translated = (body for _, _, body in api.seen)
    assert plain == {"model": MODEL, "messages": [{"role": "user", "content": "Hi \ufffd"}]}
    assert (translated["system"], translated["tools"]) == (ANTHROPIC["system"], ANTHROPIC["tools"])
    assert translated["messages"][1] == ANTHROPIC["messages"][1]
    assert translated["messages"][2]["content"][0]["tool_use_id"] == "c1"


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        (401, 3, "refused the key"),
        (429, 3, "rate"),
        (529, 3, "overloaded"),
        (404, 3, "answered 404: its␛words"),
        (400, 2, "refused the request (400): its␛words"),
        (200, 3, "no count"),
        (None, 3, "timed out after 0.2 s"),
    ],
)
def test_a_failure_is_one_line_after_one_attempt(tokui, api, home, status, code, words):
    if status is None:
        (home / "config.toml").write_text("timeout = 0.2")
    api.status, api.reply = status, {"type": "error", "error": {"message": "its\x1bwords"}}
    result = remote(tokui, "Hi")
    _, message = result.err.splitlines()
    assert (result.code, result.out, words in message, len(api.seen)) == (code, "", True, 1)


@pytest.mark.parametrize("lack", ["ANTHROPIC_API_KEY", "offline", "[claude] extra"])
def test_nothing_is_sent_or_announced_with_no_key_network_or_sdk(tokui, api, monkeypatch, lack):
    if lack == "ANTHROPIC_API_KEY":
        monkeypatch.delenv(lack)
    elif lack == "offline":
        monkeypatch.setenv("TOKUI_OFFLINE", "1")
    else:
        monkeypatch.setitem(sys.modules, "anthropic", None)
    result = remote(tokui, "Hi")
    (message,) = result.err.splitlines()
    assert (result.code, lack in message, api.seen) == (3, True, [])


def test_only_claude_is_asked_for(tokui, api):
    result = tokui("chat", "-e", "bytes", "--remote", "-t", "Hi")
    assert (result.code, "not a Claude model" in result.err, api.seen) == (2, True, [])


def test_a_breakpoint_caches_tools_then_system_then_messages():
    system = [{"type": "text", "text": "Fixed rules."} | CACHED, {"type": "text", "text": "Today"}]
    request = ANTHROPIC | CACHED | {"system": system, "tools": [ANTHROPIC["tools"][0] | CACHED]}
    counted = report(request, MODEL)
    tool = counted.parts[0].tokens + counted.parts[1].tokens + 1  # the instructions, and the tool
    fixed = encoding(MODEL).count("Fixed rules.")
    content = counted.tokens - 3  # all but the start of the reply
    assert [point[:2] for point in counted.breakpoints] == [
        (1, tool),
        (2, pytest.approx(tool + 1 + fixed, abs=0 if HAS_CTOK else 1)),  # a guess rounds up
        (5, content),
    ]
    assert "Fixed rules.\n[cache breakpoint]\n\nToday" in counted.prompt


@pytest.mark.parametrize("number", [4, 5])
def test_more_than_four_breakpoints_are_flagged(tokui, number):
    messages = [{"role": "user", "content": [{"type": "text", "text": "Hi"} | CACHED]}] * number
    out = tokui("chat", "-m", MODEL, "-t", json.dumps(messages)).out
    assert out.count("Cache breakpoint") == number
    assert out.count("but 1,024 are needed") == number
    assert ("at most 4" in out) == (number > 4)


def test_the_estimate_counts_each_chinese_character():
    assert Estimate(finer=True).count("图书馆明天开门 library") == 7 + 2
    assert encoding("heuristic").count("图书馆明天开门 library") == 2 + 2


def test_the_estimate_charges_for_layout(tokui, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctok", None)
    indented = json.dumps({"a": [1, 2]}, indent=2)
    assert tokui("lint", "-m", f"anthropic/{MODEL}", "--json", "-t", indented).json["saves"] == 5
