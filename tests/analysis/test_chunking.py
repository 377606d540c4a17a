import json
import random
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.texts import texts
from tests.vocabularies import BERT, ROBERTA, SMOLLM, T5, encoding, reference_ids
from tokui.analysis.chunking import split, truncate
from tokui.encodings.cuts import CutRule
from tokui.text.graphemes import boundaries

NAMES = ["o200k_base", "r50k_base", T5, BERT, ROBERTA, SMOLLM]
WORDS = "Tokenization of unbelievably long words, and short ones too.\r\n"
PROSE = "Tokenization of unbelievably long words, 你好 and 👩\u200d🚀 too.\r\n"


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=60)
@given(text=texts, limit=st.integers(2, 25), bos_eos=st.booleans())
def test_truncate_keeps_the_longest_start_that_fits(name, text, limit, bos_eos):
    def count(text):
        return len(reference_ids(name, text, bos_eos=bos_eos))

    kept = truncate(text, limit, encoding(name).configured(bos_eos=bos_eos))
    assert kept.text == text[: max(end for end in boundaries(text) if count(text[:end]) <= limit)]
    assert kept.tokens == count(kept.text)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=40)
@given(text=texts, overlap=st.integers(0, 15), switch=st.booleans())
def test_chunks_fit_and_cover_the_text(name, text, overlap, switch):
    text = (text + PROSE) * 2
    chosen = encoding(name).configured(bos_eos=switch, special=switch)
    edges, done = set(boundaries(text)), 0
    for chunk in split(text, 20, chosen, overlap):
        assert chunk.text == text[chunk.start : chunk.end]
        assert {chunk.start, chunk.end} <= edges
        assert chunk.tokens == len(reference_ids(name, chunk.text, switch, switch)) <= 20
        assert chunk.start <= done < chunk.end
        assert len(reference_ids(name, text[chunk.start : done], switch)) <= overlap
        assert overlap or chunk.start == done
        done = chunk.end
    assert done == len(text)


@pytest.mark.parametrize("cuts", [True, False])
def test_splitting_encodes_in_proportion_to_the_text(cuts):
    watched = encoding("o200k_base").configured()
    watched.cuts = watched.cuts if cuts else CutRule(None)
    encode, encoded = watched.encode_part, []
    watched.encode_part = lambda text, before="": encoded.append(len(text)) or encode(text)
    text = PROSE * 1000
    assert "".join(chunk.text for chunk in split(text, 200, watched)) == text
    assert sum(encoded) < 20 * len(text)


def test_truncate_command(tokui):
    assert tokui("truncate", 2, "-t", "one two three").out == "one two"
    assert tokui("truncate", 9, stdin="one\r\n").out == "one\r\n"
    assert tokui("truncate", 0, "-t", "one").out == ""
    assert tokui("truncate", 2, "--json", "-t", "one two three").json["truncated"]
    nothing = tokui("truncate", 1, "-t", "🦩")
    assert (nothing.code, nothing.out) == (0, "")
    assert "nothing fits" in nothing.err


def test_split_command(tokui):
    lines = tokui("split", 3, "--overlap", 1, "-t", "one two three four five").out.splitlines()
    chunks = [(chunk["text"], chunk["tokens"]) for chunk in map(json.loads, lines)]
    assert chunks == [("one two three", 3), (" three four five", 3)]
    assert tokui("split", 3, "-t", "").out == ""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["split", 2, "-t", "ok\n🦩"], "line 2, column 1: one character (U+1F9A9 FLAMINGO)"),
        (["split", 2, "--overlap", 2, "-t", "a"], "must be less than"),
        (["split", 3, "--overlap", 1, "-e", BERT, "--bos-eos", "-t", "a"], "BOS and EOS"),
        (["split", 0, "-t", "a"], "at least 1"),
        (["truncate", 1, "-e", BERT, "--bos-eos", "-t", "a"], "adds 2 tokens"),
        (["truncate", 5, "-e", "heuristic", "-t", "a"], "estimate"),
    ],
)
def test_refusals(tokui, arguments, words):
    result = tokui(*arguments)
    assert (result.code, result.out) == (2, "")
    assert words in result.err


def test_a_budget_takes_no_fallback(tokui, empty_home):
    assert tokui("truncate", 5, "-t", "a").code == tokui("split", 5, "-t", "a").code == 3


def test_split_warns_that_bos_and_eos_come_on_top(tokui):
    result = tokui("split", 8, "-e", BERT, "--json", "-t", WORDS * 3)
    longest = max(len(reference_ids(BERT, c["text"], bos_eos=True)) for c in result.json["chunks"])
    assert (result.code, longest) == (0, 10)
    assert all(words in result.err for words in ("[CLS] and [SEP]", "10 tokens", "--bos-eos"))
    assert len(result.json["warnings"]) == 1
    assert "10 tokens" in tokui("truncate", 8, "-e", BERT, "-t", WORDS).err


@pytest.mark.parametrize(
    "arguments",
    [[8, "-e", BERT, "--bos-eos"], [8, "-e", "r50k_base"], [400, "-e", BERT]],
)
def test_there_is_no_warning_when_the_promise_holds(tokui, arguments):
    assert tokui("split", *arguments, "-t", WORDS * 3).err == ""


@pytest.mark.parametrize(
    ("name", "limit", "most"), [(T5, 600, "512"), ("text-embedding-3-small", 9000, "8,19")]
)
def test_split_warns_of_the_models_own_limit(tokui, name, limit, most):
    result = tokui("split", limit, "-e", name, "--bos-eos", "-t", "word " * limit)
    assert result.code == 0 and f"reads at most {most}" in result.err


@pytest.mark.parametrize("name", ["claude", "claude-opus-4-5", "heuristic"])
@settings(max_examples=15)
@given(text=texts, overlap=st.integers(0, 5))
def test_an_estimates_chunks_fit_and_cover_the_text(name, text, overlap):
    text, chosen, done = (text + PROSE) * 2, encoding(name), 0
    for chunk in split(text, 40, chosen, overlap):
        assert chunk.text == text[chunk.start : chunk.end]
        assert chunk.tokens == chosen.count(chunk.text) <= 40
        assert chunk.start <= done < chunk.end
        assert chosen.count(text[chunk.start : done]) <= overlap
        done = chunk.end
    assert done == len(text)


def test_an_estimate_fills_a_chunk_inside_a_very_long_word():
    kept = truncate("ภาษาไทยไม่มีช่องว่าง" * 100, 300, encoding("claude"))
    assert 290 <= kept.tokens <= 300


def test_an_estimate_is_used_only_when_allowed_and_is_labelled(tokui):
    arguments = "-e", "claude", "-t", "one two three four five six"
    assert "--allow-estimate" in tokui("split", 3, *arguments).err
    cut = tokui("truncate", 3, "--allow-estimate", "--json", *arguments)
    assert (cut.json["exact"], cut.json["truncated"]) == (False, True)
    assert cut.json["tokens"] == encoding("claude").count(cut.json["text"]) <= 3
    assert "estimates" in cut.err
    lines = tokui("split", 3, "--allow-estimate", *arguments).out.splitlines()
    assert {json.loads(line)["exact"] for line in lines} == {False}


SENTENCES = {
    "english": ["Dr. Smith paid $3.50 for it. ", "A wrapped\nline is one sentence! ", "Is it? "],
    "chinese": ["今天天气很好，我们去公园吧！", "他说：“好的。”", "你觉得怎么样？"],
    "hindi": ["भारत एक विशाल देश है। ", "डॉ. शर्मा कल आए थे। ", "क्या आप ठीक हैं? "],
}


@pytest.mark.parametrize("overlap", [0, 14])
@pytest.mark.parametrize("language", SENTENCES)
def test_chunks_start_and_end_with_a_sentence(language, overlap):
    sentences = random.Random(language).choices(SENTENCES[language], k=80)
    text = "".join(sentences)
    ends = {len(text[:end].rstrip()) for end in accumulate(map(len, sentences), initial=0)}
    chunks = list(split(text, 40, encoding("o200k_base"), overlap, "sentence"))
    assert all({len(text[:at].rstrip()) for at in (c.start, c.end)} <= ends for c in chunks)
    assert all(25 < chunk.tokens <= 40 for chunk in chunks[:-1])
    assert any(b.start < a.end for a, b in pairwise(chunks)) == bool(overlap)


@pytest.mark.parametrize("end", ["\n\n", "\r\n\r\n", "\n"])
def test_paragraphs_stay_whole_and_a_heading_stays_with_its_text(tokui, end):
    paragraphs = ["One two. Three four.", "# Title", "    Five six. Seven eight nine."]
    result = tokui("split", 14, "--by", "paragraph", "--json", stdin=end.join(paragraphs))
    chunks = [chunk["text"] for chunk in result.json["chunks"]]
    assert chunks == [paragraphs[0] + end, end.join(paragraphs[1:])]


def test_a_sentence_over_the_limit_is_cut_between_words():
    text = "unbelievably antidisestablishmentarian " * 20
    chunks = [chunk.text for chunk in split(text, 12, encoding("o200k_base"), by="paragraph")]
    assert [word for chunk in chunks for word in chunk.split()] == text.split()


@pytest.mark.parametrize("by", ["sentence", "paragraph"])
@settings(max_examples=60)
@given(
    parts=st.lists(texts, max_size=4), overlap=st.integers(0, 15), name=st.sampled_from(NAMES[:4])
)
def test_chunks_of_any_text_fit_and_cover_it(by, parts, overlap, name):
    text = ". A".join(parts) + PROSE
    done = 0
    for chunk in split(text, 20, encoding(name), overlap, by):
        assert chunk.text == text[chunk.start : chunk.end] and chunk.end in boundaries(text)
        assert chunk.tokens == len(reference_ids(name, chunk.text)) <= 20
        assert chunk.start <= done < chunk.end and (overlap or chunk.start == done)
        assert len(reference_ids(name, text[chunk.start : done])) <= overlap
        done = chunk.end
    assert done == len(text)


@pytest.mark.parametrize("command", [["count"], ["split", 4, "--overlap", 1]], ids=str)
@pytest.mark.parametrize(
    ("name", "text", "loss"),
    [
        ("t5", "a 你好 b c d 🚀", "2 unknown tokens"),
        ("bert", "a" * 101, "1 unknown token"),
        ("smollm", "a\x04b", "1 byte"),
        ("t5", "only\n\n  whitespace, and e\u0301", None),
        ("o200k_base", "你好\x04", None),
    ],
)
def test_dropped_text_is_reported(tokui, command, name, text, loss):
    result = tokui(*command, "-e", name, "--bos-eos", "--json", "-t", text)
    said = [warning for warning in result.json["warnings"] if "drops text" in warning]
    assert [f"({loss})" in w and w in result.err for w in said] == ([True] if loss else [])
