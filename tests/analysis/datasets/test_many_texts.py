"""Remembered words give the tokens of the whole text."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.texts import texts
from tests.vocabularies import ROBERTA, SMOLLM, T5, encoding
from tokui.analysis.datasets import many_texts
from tokui.analysis.datasets.many_texts import WordCache

WORDS = [
    "the",
    "a",
    "",
    "\n",
    "x\n",
    "<mask>",
    "<|im_end|>",
    "e\u0301",
    "\u180e",
    "\x04",
    "1",
    "你",
]
spaced = st.lists(st.sampled_from(WORDS) | texts.map(lambda text: text[:8]), max_size=12)


@cache
def shared(name, bos_eos):
    chosen = encoding(name).configured(special=True, bos_eos=bos_eos)
    return chosen, WordCache(chosen)


def columns(many):
    return [([*tokens.ids], [*tokens.starts], [*tokens.ends]) for tokens in many]


@pytest.mark.parametrize("name", [SMOLLM, ROBERTA, T5, "qwen.tiktoken", "o200k_base"])
@settings(max_examples=150)
@given(many=st.lists(spaced.map(" ".join), max_size=4), bos_eos=st.booleans())
def test_the_tokens_are_those_of_the_whole_text(name, many, bos_eos):
    chosen, words = shared(name, bos_eos)
    assert columns(words.tokenize_many(many)) == columns(map(chosen.tokenize, many))


def test_a_word_is_encoded_once_until_the_words_are_forgotten(monkeypatch):
    watched, encoded = encoding(SMOLLM).configured(), []
    encode = watched.tokenize_many
    watched.tokenize_many = lambda many: encoded.extend(many) or encode(many)
    words = WordCache(watched)
    words.tokenize_many(["I like tea too", "We like it"])
    words.tokenize_many(["You like tea now"])
    assert " ".join(encoded).count("like") == 1
    monkeypatch.setattr(many_texts, "MOST_CHARACTERS", 5)
    assert columns(words.tokenize_many(["I like tea"])) == columns([watched.tokenize("I like tea")])
    assert encoded[-1] == "I like tea"
