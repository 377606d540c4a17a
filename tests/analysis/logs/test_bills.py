"""Bills that are easy to read wrongly, and misses that only the requests explain."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.logs.test_whole_logs import timed
from tests.logs import SONNET, ClaudeCode

CASES = Path(__file__).parents[2] / "cases"


@pytest.fixture
def log(tokui):
    def read(*lines):
        return tokui("log", "--json", "--no-count", stdin="\n".join(map(json.dumps, lines))).json

    return read


@pytest.mark.parametrize(
    ("name", "field", "right"),
    [
        ("advisor", "dollars", 0.316587),
        ("server-compaction", "dollars", 0.8725),
        ("fast-mode", "dollars", 0.3001),
        ("service-tier", "dollars", 0.1875),
        ("codex-fast", "dollars", 0.325),
        ("codex-cache-write", "cache_write_tokens", 33_500),
        ("codex-fork", "input_tokens", 48_000),
        ("codex-compaction", "input_tokens", 413_000),
        ("deepseek-cache", "cache_read_tokens", 29_952),
        ("deepseek-cache", "hit_rate", 29_952 / 60_000),
        ("gemini-tool-use", "input_tokens", 15_120),
        ("never-read", "misses", 2),
    ],
)
def test_the_right_figure(tokui, name, field, right):
    result = tokui("log", CASES / "logs" / f"{name}.jsonl", "--json", "--no-count").json
    assert (result[field], result["exact"]) == (pytest.approx(right), True)


def test_the_context_is_the_last_step_of_a_call(tokui):
    assert (
        tokui("outline", CASES / "logs/advisor-context.jsonl", "--json").json["tokens"] == 523_502
    )


@pytest.mark.parametrize(
    ("name", "reason"),
    [("null-usage", "no figure for prompt_tokens"), ("placeholder-output", "placeholder")],
)
def test_a_figure_that_is_missing_is_named(tokui, name, reason):
    result = tokui("log", CASES / "logs" / f"{name}.jsonl", "--json")
    assert (result.code, result.json["exact"], reason in result.err) == (0, False, True)


def test_nan_is_a_missing_figure(log):
    agent = ClaudeCode()
    agent.reply(output=float("nan"))
    assert "no figure for output_tokens" in log(*agent.lines)["notes"][0]


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ({"hologram_tokens": 5}, "hologram_tokens"),
        ({"prompt_tokens_details": {"audio_tokens": 5}}, "prompt_tokens_details.audio_tokens"),
        ({"server_tool_use": {"web_search_requests": 1}}, "web_search_requests"),
        ({"service_tier": "gold"}, "gold"),
        ({"hologram_tokens": 0, "cost": 0.5, "prompt_tokens_details": None}, None),
    ],
)
def test_what_is_not_priced_is_named(log, more, named):
    result = log({"model": "gpt-4o", "input": "Hi", "usage": {"prompt_tokens": 9} | more})
    assert result["exact"] == (named is None)
    assert named is None or named in result["notes"][0]


def test_an_entry_that_is_never_read(tokui):
    result = tokui("log", CASES / "logs/never-read.jsonl", "--json").json
    assert [call["miss"]["against"] for call in result["calls"][1:]] == [1, 2]
    assert result["calls"][1]["miss"]["where"].startswith(
        "the system prompt, at “The time is 10:00:▸2"
    )
    assert "written 3 times and never read" in result["advice"][0]


def test_a_long_lifetime_has_not_expired(tokui):
    result = tokui("log", CASES / "logs/long-ttl.jsonl", "--json").json
    assert result["calls"][1]["miss"]["cause"] == "unknown"


def test_log_names_the_cause_that_diff_names(tokui):
    path = CASES / "agree/reordered-keys.jsonl"
    miss = tokui("log", path, "--json").json["calls"][1]["miss"]
    found = tokui("diff", f"{path}:1", f"{path}:2", "--json").json
    assert (miss["detail"], miss["where"].partition(",")[0]) == (found["cause"], found["within"])


def test_a_changed_setting(log):
    request, reply = timed(10)
    changed = request | {"speed": "fast"}
    miss = log(request | reply, changed | reply)["calls"][1]["miss"]
    assert (miss["cause"], "speed" in miss["detail"]) == ("settings-changed", True)


@pytest.mark.parametrize(
    "said",
    [
        {
            "diagnostics": {
                "cache_miss_reason": {"type": "tools_changed", "cache_missed_input_tokens": 900}
            }
        },
        {"prompt_cache_diagnostics": {"reason": "tools_changed", "cache_missed_tokens": 900}},
    ],
)
def test_the_providers_own_reason(log, said):
    request, reply = timed(10)
    miss = log({"request": request, "response": reply | said})["calls"][0]["miss"]
    assert (miss["cause"], miss["tokens"], miss["against"]) == ("history-rewritten", 900, None)
    assert "tools changed" in miss["detail"]


def asking(question, system="Answer with care. " * 600):
    messages = [{"role": "user", "content": question}]
    return {
        "model": SONNET,
        "system": system,
        "messages": messages,
        "usage": {"input_tokens": 3000},
    }


def test_a_long_shared_start_with_no_breakpoint(log):
    [advice] = log(asking("Where?"), asking("When?"))["advice"]
    assert "Calls 1 and 2" in advice and "no cache breakpoint" in advice
    assert log(asking("Where?"), asking("When?", "Be brief. " * 900))["advice"] == []


@settings(max_examples=25)
@given(order=st.permutations([*range(20)] * 3), broken=st.integers(0, 19))
def test_among_many_conversations_only_the_broken_one_misses(log, order, broken):
    lines, turns, numbers = [], dict.fromkeys(order, 0), {}
    for who in order:
        turn = turns[who] = turns[who] + 1
        texts = [f"{who} says {n}. " * 50 for n in range(2 * turn - 1)]
        is_broken = (who, turn) == (broken, 3)
        texts[0] = "Oh. " * is_broken + texts[0]
        messages = [
            {"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)
        ]
        size = 2000 * turn + who
        read = 0 if turn == 1 or is_broken else size - 2000
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": size - read}
        request = {"model": SONNET, "messages": messages, "cache_control": {"type": "ephemeral"}}
        lines.append(request | {"usage": usage | {"input_tokens": 1}})
        numbers[who, turn] = len(lines)
    missed = [(c["call"], c["miss"]["against"]) for c in log(*lines)["calls"] if c["miss"]]
    assert missed == [(numbers[broken, 3], numbers[broken, 2])]
