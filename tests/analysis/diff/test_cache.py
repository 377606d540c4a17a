"""What the providers' caches reuse, and what that costs."""

import copy
import json

import pytest

from tests.drawing import PLAIN, drawn
from tests.vocabularies import OFFLINE, SMOLLM, encoding
from tokui.analysis.diff import diff
from tokui.models.lookup import price_of
from tokui.models.model import read_model
from tokui.render.reports.diff import report

MARK = {"cache_control": {"type": "ephemeral"}}
HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
LONG = "Follow this rule with care. " * 300
IMAGE = {"type": "image", "source": {"type": "url", "url": "https://example.invalid/a.png"}}


def compare(a, b):
    found = diff(json.dumps(a), json.dumps(b), lambda request: encoding(request.model), OFFLINE)
    assert (found.cache.reusable or 0) <= found.shared <= min(found.a_tokens, found.b_tokens)
    return found


def text(words, **more):
    return {"type": "text", "text": words, **more}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def claude(*messages, model="claude-opus-4-8", **more):
    return {"model": model, "messages": list(messages) or [user(text("Hi"))], **more}


def marked_three_times():
    tool = {"name": "find", "description": LONG, "input_schema": {"type": "object"}, **MARK}
    return claude(user(text(LONG, **MARK)), tools=[tool], system=[text(LONG, **MARK)])


def prefixes(tokui, request):
    points = tokui("chat", "-t", json.dumps(request), "--json").json["breakpoints"]
    return [point["prefix"] for point in points]


def test_a_marked_block_whose_last_word_changes_reuses_nothing():
    a, b = (claude(system=[text(LONG + word, **MARK)]) for word in ("today", "tomorrow"))
    found = compare(a, b)
    assert found.shared > 0.98 * found.b_tokens and found.cache.reusable == 0
    assert "before A's breakpoint at the system prompt" in found.cache.reason
    assert found.cache.advice.startswith("Split the system prompt")
    assert "nothing is reusable" in drawn(report(found, PLAIN), 78)
    a, b = (claude(system=[text(LONG, **MARK), text(word)]) for word in ("today", "tomorrow"))
    followed = compare(a, b)
    assert followed.cache.reusable == encoding("claude-opus-4-8").count(LONG)
    assert not followed.cache.advice


def test_a_long_conversation_is_reused_with_its_framing():
    turns = [{"role": role, "content": "Go on."} for role in ("user", "assistant") * 300]
    found = compare(claude(*turns[:-3], **MARK), claude(*turns[:-1], **MARK))
    assert found.a_tokens - 20 < found.cache.reusable <= found.a_tokens


def test_both_requests_need_a_breakpoint():
    marked, plain = claude(system=[text(LONG, **MARK)]), claude(system=[text(LONG)])
    for a, b, name in ((plain, marked, "A"), (marked, plain, "B")):
        found = compare(a, b)
        assert (found.cause.kind, found.cache.reusable) == ("breakpoints", 0)
        assert found.cache.reason == f"{name} has no cache breakpoint"
    other = claude(user(text("Bye")), system=[text(LONG)])
    assert "A breakpoint at the system prompt" in compare(plain, other).cache.advice
    assert compare(marked, marked).cache.reusable > 1024 and not compare(marked, marked).differs


@pytest.mark.parametrize(
    ("model", "is_cached"),
    [("claude-opus-5", True), ("claude-sonnet-4-5", True), ("claude-haiku-4-5", False)],
)
def test_a_short_prefix_is_not_cached(model, is_cached):
    request = claude(system=[text(LONG, **MARK)], model=model)
    cache = compare(request, request).cache
    assert bool(cache.reusable) == is_cached == (not cache.warnings)
    assert is_cached or ("too short" in cache.warnings[0] and "4,096" in cache.warnings[0])


@pytest.mark.parametrize(("added", "is_found"), [(1, True), (19, True), (20, False)])
def test_a_breakpoint_looks_back_twenty_blocks(added, is_found):
    a = claude(user(text(LONG)), **MARK)
    b = claude(user(text(LONG), *(text(f"note {n}") for n in range(added))), **MARK)
    cache = compare(a, b).cache
    assert bool(cache.reusable) == is_found
    assert is_found or "within 20 blocks" in cache.reason


def test_a_tool_result_is_one_block_and_five_breakpoints_are_refused():
    result = {"type": "tool_result", "tool_use_id": "1", "content": [text("x")] * 30}
    assert compare(
        claude(user(text(LONG)), **MARK), claude(user(text(LONG)), user(result), **MARK)
    ).cache.reusable
    five = claude(user(*[text(LONG, **MARK)] * 5))
    assert "refuses" in compare(five, five).cache.reason


@pytest.mark.parametrize(
    ("change", "breakpoints_kept"),
    [
        (lambda b: b.update(temperature=0.2, max_tokens=5, tool_choice={"type": "auto"}), 3),
        (lambda b: b["tools"].append({"name": "x", "input_schema": {}, "defer_loading": True}), 3),
        (lambda b: b.update(tool_choice={"type": "any"}), 2),
        (lambda b: b.update(thinking={"type": "adaptive"}), 2),
        (lambda b: b.update(output_config={"effort": "low"}), 2),
        (lambda b: b["messages"].append(user(IMAGE)), 2),
        (lambda b: b.update(speed="fast"), 1),
        (lambda b: b["tools"].append({"type": "web_search_20250305", "name": "web_search"}), 1),
        (
            lambda b: b["messages"].append(
                user(
                    {
                        "type": "document",
                        "source": {"type": "text", "media_type": "text/plain", "data": "x"},
                        "citations": {"enabled": True},
                    }
                )
            ),
            1,
        ),
        (lambda b: b["tools"].append({"name": "pay", "input_schema": {}}), 0),
        (lambda b: b["tools"].append({"type": "bash_20250124", "name": "bash"}), 0),
        (lambda b: b.update(model="claude-opus-4-7"), 0),
        (lambda b: b.update(new_option="on"), 0),
    ],
)
def test_what_each_change_loses_with_claude(tokui, load_once, change, breakpoints_kept):
    a = marked_three_times()
    b = copy.deepcopy(a)
    change(b)
    assert compare(a, b).cache.reusable == [0, *prefixes(tokui, a)][breakpoints_kept]


def test_an_unknown_setting_is_only_assumed_to_lose_the_cache():
    found = compare(marked_three_times(), marked_three_times() | {"new_option": "a secret"})
    assert "is assumed to lose" in found.cache.reason and "new_option" in found.cause.words
    assert "a secret" not in drawn(report(found, PLAIN), 200)


@pytest.mark.parametrize(
    ("model", "is_kept"), [("claude-opus-4-8", True), ("claude-sonnet-4-5", False)]
)
def test_a_new_question_loses_the_turn_whose_thinking_is_dropped(model, is_kept):
    thinking = {"type": "thinking", "thinking": "Look it up.", "signature": "c2ln"}
    call = {"type": "tool_use", "id": "1", "name": "find", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "found"}
    turns = [user(text(LONG)), {"role": "assistant", "content": [thinking, call]}, user(result)]
    later = [{"role": "assistant", "content": "Here."}, user(text("Thanks"))]
    found = compare(
        claude(*turns, model=model, **MARK), claude(*turns, *later, model=model, **MARK)
    )
    assert bool(found.cache.reusable) == is_kept
    assert found.cause.kind == ("longer" if is_kept else "thinking")


def openai(system, question="Hi", model="gpt-4o", **more):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    return {"model": model, "messages": messages, **more}


@pytest.mark.parametrize(
    ("words", "reusable"), [(1016, 0), (1017, 1024), (1144, 1024), (1145, 1152)]
)
def test_openai_caches_from_1024_tokens_in_steps_of_128(words, reusable):
    found = compare(openai(" a" * words), openai(" a" * words, "Bye"))
    assert (found.shared, found.cache.reusable, found.trust.exact) == (words + 7, reusable, True)


@pytest.mark.parametrize(
    ("more", "is_lost"),
    [
        ({"prompt_cache_key": "b"}, True),
        ({"reasoning_effort": "low"}, True),
        ({"tools": [{"type": "function", "function": {"name": "find"}}]}, True),
        ({"prompt_cache_retention": "24h"}, False),
    ],
)
def test_what_each_change_loses_with_openai(more, is_lost):
    found = compare(openai(LONG), openai(LONG, **more))
    assert found.differs and (found.cache.reusable == 0) == is_lost


def test_newer_openai_models_cache_at_breakpoints():
    def request(mark, question, **more):
        return openai([text(LONG, **mark)], question, "gpt-5.6", **more)

    explicit = {"prompt_cache_breakpoint": {"mode": "explicit"}}
    missed = compare(request({}, "Hi"), request({}, "Bye")).cache
    assert missed.reusable == 0 and "A breakpoint at message 1 in both" in missed.advice
    hit = compare(request(explicit, "Hi"), request(explicit, "Bye")).cache
    assert hit.reusable == encoding("gpt-4o").count(LONG) + 4  # with the message's frame
    assert compare(request({}, "Hi"), request({}, "Hi")).cache.reusable > hit.reusable
    off = request({}, "Hi", prompt_cache_options={"mode": "explicit"})
    assert compare(off, off).cache.reusable == 0


def test_a_cache_whose_rules_are_not_known_is_unknown():
    def of_texts(name):
        return diff(LONG + "a", LONG + "b", lambda _: encoding(name), OFFLINE).cache.reusable

    assert [of_texts(name) for name in ("o200k_base", SMOLLM, "claude-opus-5")] == [None] * 3
    assert (of_texts("gpt-4"), of_texts("gpt-4o")) == (0, 1792)
    newer = claude(system=[text("Short.", **MARK)], model="claude-opus-9")
    assert "is not known" in compare(newer, newer).cache.warnings[0]


def test_the_money_for_a_hit_a_miss_and_many_calls(tokui, load_once):
    def request(word):
        return claude(user(text(LONG + word, **MARK), text("Hi")), system=[text(LONG, **HOUR)])

    arguments = ("diff", "-t", json.dumps(request("a")), "-t", json.dumps(request("b")))
    found = tokui(*arguments, "--calls", 1000, "--json").json
    hourly, marked = prefixes(tokui, request("b"))
    rest, rate = (
        found["b_tokens"] - marked,
        price_of(read_model("claude-opus-4-8"), OFFLINE).input / 1e6,
    )
    expected = {
        "expected": (0.1 * hourly + 1.25 * (marked - hourly) + rest) * rate,
        "hit": (0.1 * marked + rest) * rate,
        "miss": (2 * hourly + 1.25 * (marked - hourly) + rest) * rate,
    }
    assert (found["reusable_tokens"], found["cache"]["written_tokens"]) == (hourly, marked - hourly)
    assert found["cache"]["cost"] == pytest.approx(expected)
    assert found["cache"]["cost_of_calls"]["miss"] == pytest.approx(1000 * expected["miss"])
    halved = tokui(*arguments, "--batch", "--json").json["cache"]["cost"]
    assert halved["miss"] == pytest.approx(expected["miss"] / 2)
    printed = tokui(*arguments, "--calls", 1000).out
    assert "1,000 calls" in printed and printed.count("with a miss") == 2


def test_openais_cache_serves_only_up_to_what_is_reusable(tokui):
    def shown(request):
        return tokui("diff", *("-t", json.dumps(request)) * 2).out

    assert "up to 1,792 tokens reusable" in shown(openai(LONG, "Hi", "gpt-4o"))
    promised = shown(claude(system=[text(LONG, **MARK)]))
    assert "tokens reusable" in promised and "up to" not in promised
