"""The rows of `tokui log`: usage, prices, cache misses, and lines that cannot be read."""

import json

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.commands import assert_refused
from tests.logs import SONNET, ClaudeCode, Codex
from tokui.inputs.logs import reader

TOKEN_KEYS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")


@pytest.fixture
def calls(tokui):
    def read(log):
        text = "".join(json.dumps(line) + "\n" for line in log) if type(log) is list else log.text
        result = tokui("log", "--json", stdin=text)
        assert result.code == 0, result.err
        return result.json["calls"]

    return read


def figures(calls):
    return [tuple(call[key] for key in TOKEN_KEYS) for call in calls]


def causes(calls):
    return [call["miss"] and call["miss"]["cause"] for call in calls]


def session():
    log = ClaudeCode()
    log.user("Fix the bug.")
    log.tool("Read", {"file_path": "/app/a.py"}, "print('é')\n", write=20_000)
    log.tool("Bash", {"command": "ls"}, "a.py\n", read=20_000, write=500)
    return log


def test_a_call_of_several_lines_is_one_row_at_the_listed_price(tokui, calls):
    log = session()
    assert figures(calls(log)) == [(20_004, 0, 20_000, 50), (20_504, 20_000, 500, 50)]
    result = tokui("log", "--json", stdin=log.text).json
    assert (result["format"], result["exact"], result["encoding"]) == ("claude-code", True, None)
    for call in result["calls"]:
        usage = Usage(**{key: call[key] for key in TOKEN_KEYS})
        assert call["dollars"] == pytest.approx(float(calc_price(usage, SONNET).total_price))
    assert result["dollars"] == pytest.approx(sum(call["dollars"] for call in result["calls"]))


def test_the_last_line_of_a_call_has_its_whole_output(calls):
    log = session()
    first = log.lines[2]["message"]
    first["usage"] = first["usage"] | {"output_tokens": 1}
    assert calls(log)[0]["output_tokens"] == 50


def test_repeated_lines_and_the_agents_own_messages_are_not_calls(calls):
    log = session()
    log.lines += log.lines
    log.reply("API Error", fresh=0, output=0, model="<synthetic>")
    assert len(calls(log)) == 2


@pytest.mark.parametrize(
    ("event", "model", "cause"),
    [
        (lambda log: log.wait(6), SONNET, "expired"),
        (lambda log: log.wait(4), SONNET, "unknown"),
        (lambda log: log.wait(6), "claude-opus-4-5", "model-changed"),
        (lambda log: log.compact("So far: nothing."), SONNET, "history-rewritten"),
        (lambda log: log.tips.update({None: log.lines[1]["uuid"]}), SONNET, "history-rewritten"),
    ],
)
def test_the_cause_of_a_miss(calls, event, model, cause):
    log = session()
    event(log)
    log.user("Go on.")
    log.reply(write=21_000, model=model)
    assert causes(calls(log)) == [None, None, cause]


def test_a_miss_costs_the_difference_between_writing_and_reading(calls):
    log = session()
    log.reply(read=15_000, write=6000)
    miss = calls(log)[-1]["miss"]
    assert (miss["tokens"], miss["dollars"]) == (5500, pytest.approx(5500 * (3.75 - 0.3) / 1e6))


@pytest.mark.parametrize(("minutes", "cause"), [(30, "unknown"), (61, "expired")])
def test_an_entry_for_an_hour_lives_longer_and_costs_more(calls, minutes, cause):
    log = ClaudeCode()
    log.reply(write=10_000, hour=True)
    log.reply(read=10_000)
    log.wait(minutes)
    log.reply(write=10_000, hour=True)
    miss = calls(log)[-1]["miss"]
    assert (miss["cause"], miss["dollars"]) == (cause, pytest.approx(10_000 * (6 - 0.3) / 1e6))


def test_going_back_is_no_miss_if_the_earlier_entry_is_read(calls):
    log = session()
    earlier = log.tips[None]
    log.tool("Bash", {"command": "cat big"}, "text", read=20_500, write=30_000)
    log.tips[None] = earlier
    log.reply(read=20_500, write=9000)
    assert causes(calls(log)) == [None] * 4


def test_each_side_chain_has_its_own_context(calls):
    log = session()
    for side in "ab":
        log.user("Search.", side)
    for read, write in ((0, 5000), (5000, 100)):
        for side in "ab":
            log.reply(read=read, write=write, side=side, model="claude-haiku-4-5")
    log.reply(read=20_500, write=300)
    log.reply(write=5200, side="a", model="claude-haiku-4-5")
    rows = calls(log)
    assert [call["side_chain"] for call in rows] == [None, None, 1, 2, 1, 2, None, 1]
    assert causes(rows) == [None] * 7 + ["unknown"]


def test_codex(tokui):
    log = Codex()
    log.user("Fix the bug.")
    log.add("event_msg", type="token_count", info=None)
    log.shell("ls", "a.py", 10_000)
    log.lines.append(log.lines[-4])  # the same usage again
    log.shell("ls", "a.py", 12_000, cached=9856)
    log.wait(20)
    log.shell("ls", "a.py", 13_000)
    log.user("Go on.", model="gpt-5-codex")
    log.shell("ls", "a.py", 14_000)
    log.add("compacted", message="So far: nothing.")
    log.shell("ls", "a.py", 6000, cached=3072)
    result = tokui("log", "--json", stdin=log.text).json
    rows = result["calls"]
    assert (result["format"], result["exact"]) == ("codex", True)
    assert figures(rows)[:2] == [(10_000, 0, 0, 50), (12_000, 9856, 0, 50)]
    assert causes(rows) == [None, None, "expired", "model-changed", "history-rewritten"]
    assert rows[1]["dollars"] == pytest.approx((2144 * 1.25 + 9856 * 0.125 + 50 * 10) / 1e6)
    assert rows[2]["miss"]["dollars"] == pytest.approx(11_904 * (1.25 - 0.125) / 1e6)
    assert (rows[0]["model"], rows[0]["limit"]) == ("gpt-5", 272_000)


HELLO = [{"role": "user", "content": "Hello"}]
ANTHROPIC = {
    "input_tokens": 100,
    "cache_read_input_tokens": 2000,
    "cache_creation_input_tokens": 900,
    "output_tokens": 7,
}
CHAT = {
    "prompt_tokens": 3000,
    "completion_tokens": 7,
    "prompt_tokens_details": {"cached_tokens": 2000, "cache_write_tokens": 900},
}
RESPONSES = {
    "input_tokens": 3000,
    "output_tokens": 7,
    "input_tokens_details": {"cached_tokens": 2000, "cache_write_tokens": 900},
}


@pytest.mark.parametrize(
    "line",
    [
        {"model": "m", "messages": HELLO, "usage": ANTHROPIC},
        {"model": "m", "messages": HELLO, "response": {"usage": CHAT}},
        {"request": {"input": "Hello"}, "response": {"model": "m", "usage": RESPONSES}},
        {"body": {"model": "m", "messages": HELLO}, "response": {"body": {"usage": CHAT}}},
        {"model": "m", "messages": HELLO, **CHAT},
    ],
)
def test_every_providers_usage_gives_the_whole_input(calls, line):
    rows = calls([line])
    assert figures(rows) == [(3000, 2000, 900, 7)]
    assert (rows[0]["model"], rows[0]["dollars"]) == ("m", None)


def test_geminis_thoughts_are_output_and_a_missing_model_can_be_named(tokui):
    usage = {"promptTokenCount": 3000, "cachedContentTokenCount": 2000}
    usage |= {"candidatesTokenCount": 7, "thoughtsTokenCount": 30}
    line = json.dumps({"contents": [{"parts": [{"text": "Hi"}]}], "usageMetadata": usage})
    assert "Name it with -m" in tokui("log", stdin=line).err
    result = tokui("log", "--json", "-m", "gemini-2.5-pro", stdin=line).json
    assert figures(result["calls"]) == [(3000, 2000, 0, 37)]
    assert result["dollars"] > 0


def request(texts, tokens, cached, minute=0, system="Be brief. " * 500):
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]
    usage = {"prompt_tokens": tokens, "prompt_tokens_details": {"cached_tokens": cached}}
    messages.insert(0, {"role": "system", "content": system})
    return {
        "model": "gpt-4o",
        "messages": messages,
        "usage": usage,
        "created": 1.76e9 + minute * 60,
    }


def test_mixed_conversations_are_told_apart(calls):
    lines = [
        request("a", 9000, 0),
        request("x", 2000, 1024),
        request("abc", 9500, 8960),
        request("xyz", 2500, 0, minute=9),
        request("aBcde", 9900, 1024),
        request("xyzvw", 2900, 0, minute=9, system="Other."),
        request("q", 5000, 0, system="Unrelated."),
    ]
    rows = calls(lines)
    rewritten = ["history-rewritten"] * 2
    assert causes(rows) == [None, None, None, "expired", *rewritten, None]
    assert [row["miss"]["against"] for row in rows[3:6]] == [2, 3, 4]
    assert rows[4]["miss"]["where"] == "message 3, assistant, at “▸B”"
    assert rows[5]["miss"]["where"] == "message 1, system, at “▸Other.”"


def test_separate_questions_miss_only_the_start_that_they_share(calls):
    lines = [request(f"ab{question}", 6000, cached) for question, cached in enumerate((0, 2048, 0))]
    rows = calls(lines)
    assert causes(rows) == [None, None, "unknown"]
    assert (rows[2]["miss"]["tokens"], rows[2]["miss"]["exact"]) == (2048, False)


def test_a_request_follows_the_reply_that_it_names(calls):
    def line(number, previous):
        reply = {"id": f"resp_{number}", "usage": {"input_tokens": 1280 * number}}
        asked = {"model": "gpt-5", "input": f"Question {number}", "previous_response_id": previous}
        return {"request": asked, "response": reply}

    rows = calls([line(1, None), line(2, "resp_0"), line(3, "resp_1")])
    assert [call["miss"] and call["miss"]["tokens"] for call in rows] == [None, None, 1280]


def test_a_breakpoint_that_moves_is_no_rewrite(calls):
    marked = [{"type": "text", "text": "Hello", "cache_control": {"type": "ephemeral"}}]
    line = {"model": SONNET, "usage": {"input_tokens": 3, "cache_creation_input_tokens": 5000}}
    first = line | {"messages": [{"role": "user", "content": marked}], "ts": "2025-10-01 09:00"}
    second = line | {"messages": HELLO * 3, "ts": "2025-10-01T11:10:00+02:00"}
    assert causes(calls([first, second])) == [None, "expired"]


def test_unknown_lines_are_counted_and_named_and_keep_the_chain(tokui):
    log = session()
    log.add("hologram")
    log.add("hologram")
    log.reply(read=20_500, write=10)
    result = tokui("log", "--json", stdin=log.text)
    assert (result.code, result.json["exact"]) == (0, False)
    assert result.json["unknown_lines"] == {"hologram": 2}
    assert "hologram ×2" in result.err
    assert causes(result.json["calls"]) == [None] * 3


def test_only_a_last_line_may_be_half_written(tokui):
    text = session().text
    half = text.encode()[: text.encode().index("é".encode()) + 1]
    result = tokui("log", "--json", stdin=half)
    assert (result.code, result.json["exact"], len(result.json["calls"])) == (0, True, 1)
    result = tokui("log", "--json", stdin='{"type": "us\n' + text + "[" * 100_000 + "\n")
    assert (result.code, len(json.loads(result.out)["calls"])) == (2, 2)
    assert "line 1 was skipped" in result.err
    assert "line 10 was skipped" in result.err


@pytest.mark.parametrize("value", ["12", -1, 1.5, 10**400, True, []])
def test_a_wrong_figure_is_named(tokui, value):
    log = session()
    log.reply(output=value)
    result = tokui("log", stdin=log.text)
    assert result.code == 2
    assert "line 9 was skipped: output_tokens is not a number of tokens" in result.err


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_log_as_windows_saves_it(tokui, charset):
    text = session().text
    saved = text.replace("\n", "\r\n\r\n").rstrip().encode(charset)
    options = ("--charset", charset) if charset == "cp1252" else ()
    assert tokui("log", *options, stdin=saved) == tokui("log", stdin=text)


@pytest.mark.parametrize("text", ["", "Hello\n", '{"a": 1}\n'])
def test_what_is_not_a_log_is_refused(tokui, text):
    assert_refused(tokui("log", stdin=text), 2, "is not a log")


def test_an_endless_line_is_refused(tokui, monkeypatch):
    monkeypatch.setattr(reader, "MAX_LINE_BYTES", 1 << 20)
    assert_refused(tokui("log", stdin=b"{" * (2 << 20)), 2, "line 1 is over the limit of 1 MiB")


def test_the_table(tokui):
    log = session()
    log.wait(12)
    log.reply(write=21_000)
    log.reply(write=100, side="a", model="\x1b[2J[bold]")
    lines = tokui("log", "--no-count", stdin=log.text).out.splitlines()
    assert lines[3].split() == ["3", "09:12", "21,004", "0", "21,000", "50", "$0.080", "sonnet-4-5"]
    assert "$0.071 lost: the entry expired after 12 minutes unused" in lines[4]
    assert lines[5].endswith("␛[2J[bold] (side 1)")
    only_misses = tokui("log", "--misses", stdin=log.text).out.splitlines()
    assert [line.split()[0] for line in only_misses[:4]] == ["call", "3", "✕", "total"]


def damaged(value, random):
    """The value, with one of its parts replaced by something of another type."""
    if isinstance(value, dict | list) and value and random.random() < 0.8:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[key] = damaged(value[key], random)
        return value
    return random.choice([None, [], {}, [[]], "", "x", 1e300, -1, True, {"type": []}])


def sample_lines():
    codex = Codex()
    codex.user("Hi")
    codex.shell("cat a", "text", 5000)
    codex.add("compacted", message="So far")
    codex.shell("cat a", "text", 5000)
    return [session().lines, codex.lines, [request("a", 3000, 0), request("abc", 3000, 0)]]


@settings(max_examples=150)
@given(lines=st.sampled_from(sample_lines()), random=st.randoms(use_true_random=True))
def test_no_damage_gives_a_traceback(tokui, lines, random):
    lines = [damaged(line, random) if random.random() < 0.4 else line for line in lines]
    assert tokui("log", stdin="\n".join(map(json.dumps, lines))).code in (0, 2)


def test_a_predicted_miss_has_the_size_that_tokui_counts(tokui):
    def request(hour):
        messages = [{"role": "system", "content": f"现在是{hour}点。" + "图书馆明天开门。" * 300}]
        return json.dumps({"model": "gpt-4o", "messages": messages}) + "\n"

    _, call = tokui("log", "--json", stdin=request(9) + request(8)).json["calls"]
    assert call["miss"]["tokens"] == pytest.approx(call["counted_tokens"], rel=0.02)
