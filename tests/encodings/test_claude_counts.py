"""Claude with no network: its names, its counts against ctok's, and the path without ctok.

ctok needs Python 3.12. On 3.11 the same tests check the rough estimate that takes its place.
"""

import sys
from random import Random

import pytest

from tests.commands import assert_refused
from tests.texts import FRAGMENTS
from tests.vocabularies import HAS_CTOK, OFFLINE, encoding
from tokui.encodings.formats.claude import MESSAGE_FRAMES
from tokui.encodings.formats.estimate import Estimate
from tokui.encodings.loader import load_encoding
from tokui.encodings.names import Family, resolve
from tokui.live.index import LiveIndex
from tokui.models.model import listed_models, read_model
from tokui.text.editing.buffer import Buffer

VERSIONS = {"claude-opus-4-5": "3.0", "claude-opus-4-7": "4.7", "claude-sonnet-5": "5.0"}
FRAMES = {"3.0": 7, "4.7": 11, "5.0": 6}
HARD = [
    *FRAGMENTS,
    *"aab   \n\n'’“²½Ⅳ٣ำํา⚖〇々（）—İẞ\u0958\u1112\u1161\u11ab\ue000\ufdd0\ud800",
    "NASA",
]
each_version = pytest.mark.parametrize("model", VERSIONS)


def whole_count(text, model):
    """The count of a text in one piece, with no cut and nothing remembered."""
    if not HAS_CTOK:
        return Estimate(finer=True).count_part(text)
    import ctok

    return ctok.token_count(text, VERSIONS[model]) - FRAMES[VERSIONS[model]]


def hard_text(random, most=12):
    return "".join(random.choices(HARD, k=random.randint(1, most)))


@pytest.mark.parametrize(
    ("spelling", "api_name", "family", "version"),
    [
        ("claude", "claude-sonnet-5", "sonnet", (5, 0)),
        ("Claude-Opus-4-7", "claude-opus-4-7", "opus", (4, 7)),
        ("claude-opus-4-5-20251101", "claude-opus-4-5-20251101", "opus", (4, 5)),
        ("claude-sonnet-4-20250514", "claude-sonnet-4-20250514", "sonnet", (4, 0)),
        ("claude-3-5-haiku-20241022", "claude-3-5-haiku-20241022", "haiku", (3, 5)),
        ("claude-opus-4-10", "claude-opus-4-10", "opus", (4, 10)),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5", "sonnet", (4, 5)),
        ("anthropic/claude-sonnet-4", "claude-sonnet-4-0", "sonnet", (4, 0)),
        ("anthropic/claude-3.7-sonnet:thinking", "claude-3-7-sonnet-latest", "sonnet", (3, 7)),
        ("openrouter/anthropic/claude-opus-4.6", "claude-opus-4-6", "opus", (4, 6)),
        ("anthropic:claude-opus-5", "claude-opus-5", "opus", (5, 0)),
        ("claude-4.5-sonnet", "claude-sonnet-4-5", "sonnet", (4, 5)),
        ("claude-opus-4-6[1m]", "claude-opus-4-6", "opus", (4, 6)),
        ("anthropic.claude-opus-4-6-v1", "claude-opus-4-6", "opus", (4, 6)),
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", "claude-opus-4-5-20251101", "opus", (4, 5)),
        ("bedrock/global.anthropic.claude-opus-4-7", "claude-opus-4-7", "opus", (4, 7)),
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-opus-4-8-v1:0",
            *("claude-opus-4-8", "opus", (4, 8)),
        ),
        ("vertex_ai/claude-haiku-4-5@20251001", "claude-haiku-4-5-20251001", "haiku", (4, 5)),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet-20241022", "sonnet", (3, 5)),
        ("claude-2.1", "claude-2.1", None, (2, 1)),
        ("anthropic.claude-v2:1", "claude-2.1", None, (2, 1)),
        ("anthropic.claude-instant-v1", "claude-instant-1.2", "instant", (1, 2)),
        ("claude-mythos-preview", "claude-mythos-preview", "mythos", None),
    ],
)
def test_spellings(spelling, api_name, family, version):
    model = read_model(spelling)
    assert (model.api_name, model.version) == (api_name, version) and (family or "") in model.name
    assert resolve(spelling, OFFLINE).model == model
    assert read_model(model.name) == model._replace(is_regional=False)


@pytest.mark.parametrize("name", ["someone/claude-tokenizer", "claudette/a", "gpt-4o"])
def test_other_names_are_not_claude(name):
    assert resolve(name, OFFLINE).family is not Family.CLAUDE


def test_claude_stands_for_a_model_that_the_sdk_and_ctok_know():
    from typing import get_args

    from anthropic.types import Model

    default = read_model("claude")
    assert default.name in get_args(get_args(Model)[0]) and default.name in listed_models()
    assert default.assumption is None


@pytest.mark.parametrize(
    ("name", "tokenizer", "frame", "assumed"),
    [
        ("claude-3-haiku-20240307", "3.0", 7, False),
        ("claude-sonnet-4-6", "3.0", 7, False),
        ("claude-opus-4-7", "4.7", 11, False),
        ("claude-opus-4-8", "4.8", 6, False),
        ("claude-fable-5", "4.8", 6, False),
        ("claude-sonnet-5-5", "4.8", 6, True),
        ("claude-opus-12", "4.8", 6, True),
        ("claude-mythos-preview", "4.8", 6, True),
    ],
)
def test_the_version_chooses_the_tokenizer(name, tokenizer, frame, assumed):
    model, loaded = read_model(name), encoding(name)
    assert (model.tokenizer, bool(model.assumption)) == (tokenizer, assumed)
    assert MESSAGE_FRAMES[tokenizer] == frame
    label = ("unofficial" if HAS_CTOK else "estimate") + ", assumed" * assumed
    assert (loaded.trust.exact, loaded.trust.label) == (False, label)


@each_version
def test_counts_word_by_word_equal_the_count_of_the_whole(model):
    random, claude = Random(model), encoding(model)
    for _ in range(1200):
        text = hard_text(random)
        expected = whole_count(text, model)
        assert claude.count(text) == len(claude.tokenize_part(text)) == expected, ascii(text)
        for cut in claude.cuts.find(text):
            halves = claude.count_part(text[:cut]) + claude.count_part(text[cut:], text[cut - 1])
            assert halves == expected, (ascii(text), cut)
    assert claude.count("") == 0


@each_version
def test_a_cut_between_two_lower_case_words_is_safe(model):
    random = Random(model)
    for _ in range(300):
        a, b = hard_text(random) + " some", "words " + hard_text(random)
        assert whole_count(f"{a} {b}", model) == whole_count(a, model) + whole_count(b, model)
        assert len(a) in encoding(model).cuts.find(f"{a} {b}")


@each_version
def test_a_cut_at_a_line_end_is_safe(model):
    """tokui cuts just before the line end, where the first part need not know that more follows."""
    random, claude = Random(model), encoding(model)
    for _ in range(300):
        a, b = hard_text(random) + "x\n", random.choice("a1{é文") + hard_text(random)
        parts = [whole_count(text, model) for text in (a + "a", "a\n" + b, "a\na")]
        assert whole_count(a + b, model) == parts[0] + parts[1] - parts[2]
        assert len(a) - 1 in claude.cuts.find(a + b)


@each_version
def test_the_live_count_follows_edits(model):
    random = Random(model)
    buffer = Buffer("".join(hard_text(random, 30) for _ in range(40)).replace("\ud800", ""))
    index = LiveIndex(buffer, encoding(model))
    for _ in range(40):
        start = random.randrange(len(buffer))
        end = min(start + random.randrange(3), len(buffer))
        index.apply(buffer.replace(start, end, random.choice(FRAGMENTS)))
        assert index.total.tokens == whole_count(buffer.slice(0, len(buffer)), model)


def test_compare_shows_both_tokenizers(tokui):
    text = "Tokenizers split unfamiliar vocabulary differently.\n"
    found = tokui("compare", "-e", "claude-opus-4-5", "-e", "claude-opus-4-7", "-t", text, "--json")
    old, new = found.json["rows"]
    assert (old["exact"], new["exact"]) == (False, False)
    assert [old["tokens"], new["tokens"]] == [whole_count(text, m) for m in list(VERSIONS)[:2]]
    assert (old["tokens"] < new["tokens"]) == HAS_CTOK


@pytest.mark.parametrize(
    "command", [("encode", "-t", "hi"), ("decode", "1"), ("explain", "-t", "hi")]
)
def test_claude_has_no_ids(tokui, command):
    assert_refused(tokui(*command, "-m", "claude"), 2, "no ids")


def test_without_ctok_the_estimate_says_how_to_get_a_better_count(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctok", None)
    rough = load_encoding("claude-opus-4-7", OFFLINE)
    assert (rough.name, rough.trust.label) == ("claude-opus-4-7", "estimate")
    assert rough.count("hello world") == 4 and "Python 3.12" in rough.trust.caveat


def test_a_model_from_before_claude_3_gets_the_estimate():
    old = load_encoding("claude-2.1", OFFLINE)
    assert old.trust.label == "estimate" and "Python" not in old.trust.caveat


def test_a_huge_text_with_no_cut_is_refused_at_once(tokui):
    result = tokui("count", "-m", "claude", stdin="a" * 400_000)
    if HAS_CTOK:
        assert result.code == 2 and "200,000 characters" in result.err
    else:
        assert result.out == "100000\n"


def test_long_runs_of_combining_marks_are_counted_as_ctok_counts_them():
    rng, claude = Random(5), encoding("claude-sonnet-5")
    marks = "\u0301\u0316\u0327\u0344\u05b0\u093e\u0bc6\u0bbe\u0e38\u0e48\u0e4d\u0f73\ufe0f"
    for base in "aé가ாก ":
        text = base + "".join(rng.choices(rng.sample(marks, rng.randint(2, 13)), k=300)) + "b"
        assert claude.count(text) == whole_count(text, "claude-sonnet-5")
