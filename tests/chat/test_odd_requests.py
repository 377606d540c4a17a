"""Requests whose model cannot be loaded, or that have no messages of their own."""

import json

import pytest

HI = [{"role": "user", "content": "hi"}]


def test_a_model_whose_tokenizer_is_missing_keeps_its_price_and_is_not_exact(tokui):
    request = json.dumps({"model": "gemini-2.5-flash", "messages": HI})
    result = tokui("chat", "--json", "--check", "-t", request)
    assert (result.code, result.json["exact"]) == (0, False)
    assert result.json["cost"] > 0 and result.json["window"] > 1_000_000
    assert tokui("diff", "--json", "-t", request, "-t", request).json["exact"] is False


@pytest.mark.parametrize("key", ["previous_response_id", "conversation"])
def test_a_responses_request_with_no_input_names_the_earlier_turns(tokui, key):
    request = json.dumps({"model": "gpt-5", "instructions": "Be brief", key: "id"})
    result = tokui("chat", "--json", "-t", request).json
    assert not result["exact"] and "earlier turns" in str(result["not_counted"])


def test_recorded_usage_beside_a_request_is_not_part_of_it(tokui):
    request = json.dumps({"model": "gpt-4o", "messages": HI, "usage": {"prompt_tokens": 8}})
    result = tokui("chat", "--json", "-t", request).json
    assert (result["tokens"], result["exact"]) == (8, True)


def test_two_spellings_of_one_model_are_the_same_request(tokui):
    names = "claude-sonnet-4-5", "anthropic/claude-sonnet-4.5"
    a, b = (json.dumps({"model": name, "messages": HI}) for name in names)
    assert tokui("diff", "-t", a, "-t", b).code == 0
