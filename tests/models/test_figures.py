from pathlib import Path

import pytest

from tests.vocabularies import OFFLINE
from tokui.models import figures as model_figures
from tokui.models.figures import ModelFigures
from tokui.models.lookup import price_of
from tokui.models.model import read_model
from tokui.settings import read_toml


@pytest.mark.parametrize(
    ("spelled", "plain"),
    [
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5"),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5"),
        ("claude-opus-4-5@20251101", "claude-opus-4-5"),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku"),
        ("ft:gpt-4.1-mini-2025-04-14:org::id", "gpt-4.1-mini"),
        ("openrouter/openai/GPT-5", "gpt-5"),
        ("models/gemini-3-pro-preview", "gemini-3-pro-preview"),
        ("gpt-3.5-turbo-0301", "gpt-3.5-turbo-0301"),
    ],
)
def test_any_spelling_finds_the_model(spelled, plain):
    assert read_model(spelled).base_name == plain
    assert read_model(spelled).figures == read_model(plain).figures != ModelFigures()


@pytest.mark.parametrize(
    ("model", "least_cached", "preamble", "image_tokens"),
    [
        ("claude-opus-5", 512, (286, 406), 4784),
        ("claude-opus-4-8", 1024, (290, 410), 4784),
        ("claude-opus-4-7", 2048, (675, 804), 4784),
        ("claude-opus-4-6", 4096, (497, 589), 1568),
        ("claude-opus-4-5", 4096, (496, 588), 1568),
        ("claude-sonnet-5", 1024, (354, 474), 4784),
        ("claude-sonnet-4-6", 1024, (497, 589), 1568),
        ("claude-sonnet-4-5", 1024, (496, 588), 1568),
        ("claude-haiku-4-5", 4096, (496, 588), 1568),
        ("claude-3-5-haiku", 2048, (264, 340), 1568),
    ],
)
def test_claudes_figures(model, least_cached, preamble, image_tokens):
    figures = read_model(model).figures
    assert (figures.least_cached, figures.tool_preamble) == (least_cached, preamble)
    assert (figures.image.max_tokens, figures.cache.automatic) == (image_tokens, False)


def test_a_figure_that_the_file_lacks_is_unknown():
    assert read_model(None).figures == read_model("Qwen/Qwen3-8B").figures == ModelFigures()
    newer = read_model("claude-opus-9").figures
    assert (newer.least_cached, newer.tool_preamble, newer.image) == (None, None, None)
    assert (read_model("gpt-4").figures.cache, read_model("gpt-4o").figures.input_limit) == (
        None,
        None,
    )
    assert read_toml(Path(model_figures.__file__).with_suffix(".toml"))["date"].year >= 2026


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        *(("gpt-5.6-sol", 922_000), ("gpt-6.2-sol", 922_000), ("gpt-5.2-pro", 272_000)),
        *(("gpt-5.3-codex", 272_000), ("gpt-5.4-mini", 272_000), ("gpt-5.4", None)),
        *(("gpt-5-chat-latest", 128_000), ("gpt-5.3-chat-latest", 128_000)),
    ],
)
def test_openais_input_limits(model, limit):
    assert read_model(model).figures.input_limit == limit


def test_the_newest_models_have_a_window_and_a_least_cached_length():
    for name in ("gemini-2.5-pro", "gemini-3.1-pro-preview"):
        assert price_of(read_model(name), OFFLINE).window == 1_048_576
    for name in ("claude-sonnet-5-5", "claude-fable-5", "claude-mythos-5-1"):
        assert read_model(name).figures.least_cached == 512
