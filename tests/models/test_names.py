"""One reader of models' names, for `-m`, requests and logs."""

import json

import pytest

import tokui as python
from tests.vocabularies import OFFLINE, encoding
from tokui.encodings.names import Family, resolve
from tokui.models.lookup import price_of
from tokui.models.model import read_model


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("opus", "claude-opus-5"),
        ("sonnet", "claude-sonnet-5"),
        ("haiku", "claude-haiku-4-5"),
        ("openai:gpt-5", "gpt-5"),
        ("us.openai.gpt-5.6-sol", "gpt-5.6-sol"),
        ("google/gemini-2.5-flash:free", "gemini-2.5-flash"),
        ("azure_ai/gpt-5.4", "gpt-5.4"),
        ("azure/eu/gpt-5.1", "gpt-5.1"),
        ("github_copilot/gpt-5", "gpt-5"),
        ("databricks/databricks-gemini-2-5-pro", "gemini-2.5-pro"),
        ("vertex_ai/claude-opus-4-6@default", "claude-opus-4-6"),
        (" GPT-4o ", "gpt-4o"),
    ],
)
def test_a_gateways_spelling_leads_to_the_model(spelling, name):
    assert read_model(spelling).name == resolve(spelling, OFFLINE).model.name == name


@pytest.mark.parametrize(
    "name", ["gemma4", "qwen3.5", "qwen3.6", "llama3.3", "glm", "deepseek-chat", "gpt-oss:20b"]
)
def test_a_short_name_leads_to_the_hub(name):
    assert resolve(name, OFFLINE).family is Family.HUB


def test_a_repository_that_is_named_after_a_model_stays_a_repository():
    assert resolve("Xenova/gpt-4o", OFFLINE).family is Family.HUB


def test_one_region_of_bedrock_costs_a_tenth_more():
    us, everywhere = (
        price_of(read_model(f"{region}.anthropic.claude-sonnet-4-5-20250929-v1:0"), OFFLINE)
        for region in ("us", "global")
    )
    assert us.input == pytest.approx(everywhere.input * 1.1)


def test_a_model_newer_than_its_library_is_assumed_everywhere(tokui):
    assert python.load("gpt-6").exact is False
    counted = tokui("count", "-m", "gpt-6", "-t", "hello world", "--json").json
    assert (counted["exact"], counted["trust"]) == (False, "assumed")
    for command in ("outline", "inspect", "lint"):
        assert "~2 tokens" in tokui(command, "-m", "gpt-6", "-t", "hello world").out, command
    request = json.dumps({"model": "gpt-6", "messages": [{"role": "user", "content": "Hi"}]})
    assert tokui("chat", "-t", request, "--json").json["exact"] is False


def test_choosing_a_model_does_not_change_the_encoding_that_it_shares():
    plain = encoding("o200k_base")
    assert encoding("gpt-6").model.name == "gpt-6"
    assert (plain.model, plain.trust.exact) == (None, True)
