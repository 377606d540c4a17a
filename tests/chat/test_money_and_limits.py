"""The cost of a request, and whether it fits."""

import json

import pytest

from tests.commands import assert_refused
from tokui.chat import model_choice


def request(words, model="gpt-4o", **more):
    return json.dumps(
        {"model": model, "messages": [{"role": "user", "content": " a" * words}]} | more
    )


def test_calls_cache_hits_and_batches_change_the_cost(tokui):
    def cost(*flags):
        return tokui("chat", "--json", *flags, stdin=request(993)).json["cost"]

    assert cost() == pytest.approx(1000 * 2.5e-6)
    assert cost("--calls", 100) == pytest.approx(0.25)
    assert cost("--cache-hit", "80%") == pytest.approx(200 * 2.5e-6 + 800 * 1.25e-6)
    assert cost("--batch") == pytest.approx(cost() / 2)
    out = tokui("chat", "--calls", 1000, "--cache-hit", 80, stdin=request(993)).out
    assert "$1.50 (1,000 calls, 80% cached)" in out


def test_a_discount_that_the_model_lacks_is_said(tokui):
    result = tokui("chat", "--json", "--cache-hit", 50, stdin=request(993, "gpt-4")).json
    assert "has no price for cached input" in result["warnings"][0]
    assert result["cost"] == pytest.approx(0.03)
    assert "50% cached" not in tokui("chat", "--cache-hit", 50, stdin=request(9, "gpt-4")).out


def test_the_input_limit_is_reached_before_the_window(tokui):
    text = request(300_000 - 6, "gpt-5")
    result = tokui("chat", "--check", stdin=text)
    assert result.code == 1 and "Input limit" in result.out and "does not fit" in result.out
    assert "28,000 tokens over the input limit of 272,000" in result.err
    result = tokui("chat", "--json", stdin=text)
    limits = [result.json[key] for key in ("window", "input_limit", "free", "fits")]
    assert (result.code, limits) == (0, [400_000, 272_000, -28_000, False])


def test_a_large_reserve_is_reached_before_the_input_limit(tokui):
    result = tokui("chat", "--json", "--reserve", 399_000, stdin=request(994, "gpt-5")).json
    assert (result["free"], result["fits"]) == (0, True)


def test_check_names_each_line_that_does_not_fit(tokui):
    text = "\n".join([request(3), request(3, max_tokens=11), request(13)])
    result = tokui("chat", "--check", "--window", 20, "--json", stdin=text)
    assert (result.code, result.json["fits"]) == (1, False)
    assert result.err.splitlines() == [
        "tokui: line 2: the request does not fit: 1 token over the window of 20, "
        "with 11 reserved for output"
    ]
    assert tokui("chat", "--check", "--window", 21, stdin=text).code == 0


WORDS = "word " * 2000


@pytest.mark.parametrize(
    ("extra", "window", "code"),
    [
        ({"new_field": WORDS}, 100, 3),
        ({"new_field": WORDS}, 100_000, 0),
        ({"messages": [{"role": "user", "content": [{"type": "new", "new": WORDS}]}]}, 100, 3),
        ({"messages": [{"role": "user", "content": "Hi", "new": WORDS}]}, 100, 3),
        ({"previous_response_id": "id"}, 100_000, 3),
        ({"new_field": WORDS}, 5, 1),
    ],
    ids=range(6),
)
def test_check_does_not_pass_if_what_was_not_counted_might_decide(tokui, extra, window, code):
    text = json.dumps(json.loads(request(3)) | extra)
    if "previous_response_id" in extra:
        text = json.dumps({"model": "gpt-5", "input": "Hi"} | extra)
    result = tokui("chat", "--check", "--window", window, stdin=text)
    assert result.code == code and ("--allow-estimate" in result.err) == (code == 3)
    allowed = tokui("chat", "--check", "--window", window, "--allow-estimate", stdin=text)
    assert allowed.code == code % 3 and ("a part was not counted" in allowed.err) == (code == 3)
    assert tokui("chat", "--check", stdin=request(3)).err == ""


def test_check_does_not_pass_when_the_window_is_unknown(tokui):
    result = tokui("chat", "--check", "-e", "bytes", "-t", "Hi")
    assert result.code == 3 and "--window" in result.err


@pytest.mark.parametrize("option", ["--calls", "--reserve", "--window", "--cache-hit"])
def test_an_absurd_number_is_refused(tokui, option):
    assert_refused(tokui("chat", option, "9" * 401, "-t", "Hi"), 2, option)


@pytest.mark.parametrize("model", [None, "gpt-4o", "my-own-model"])
def test_the_model_of_json_lines_is_looked_up_once_and_not_for_each_line(tokui, monkeypatch, model):
    def lookups(lines):
        names = []
        with monkeypatch.context() as patch:
            resolve = model_choice.resolve
            patch.setattr(model_choice, "resolve", lambda *a: names.append(a) or resolve(*a))
            assert tokui("chat", stdin=f"{request(1, model)}\n" * lines).code == 0
        return len(names)

    assert lookups(50) == lookups(2)
