"""The files beside a tokenizer.json, against transformers."""

import json
import random
from pathlib import Path

import pytest

from tests.commands import assert_refused
from tests.encodings.formats.conftest import copy_from_hub
from tests.encodings.test_families import llama2
from tests.texts import random_text
from tests.vocabularies import BERT, GPT2, ROBERTA, SMOLLM, T5
from tokui.encodings.formats.registry import load_path

pytestmark = pytest.mark.slow
CASES = Path(__file__).parents[2] / "cases" / "tokenizers"
TEXTS = [
    "Hello Wörld 你好 a<note>b <note> <pad>x<go> NOTE",
    *(random_text(random.Random(seed), 12) for seed in range(40)),
]
NOTE = {"content": "<note>", "lstrip": True, "rstrip": True, "normalized": False}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def test_added_tokens_of_the_config(tokui):
    assert (
        tokui("encode", "-e", CASES / "config-added-tokens", "-t", "a<note>b").out == "64 257 65\n"
    )


def test_special_tokens_map(tokui):
    result = tokui("chat", "-e", CASES / "special-tokens-map", "--json", "-t", "hi")
    assert result.json["tokens"] == 4


def test_robertas_prefix_space(tokui, tmp_path):
    copy_from_hub(tmp_path, ROBERTA, "tokenizer.json")
    write(tmp_path, {"tokenizer_config.json": {"add_prefix_space": True}})
    assert tokui("encode", "-e", tmp_path, "-t", "Hello world").out == "20920 232\n"


@pytest.mark.parametrize(
    ("repository", "settings", "others"),
    [
        (ROBERTA, {"tokenizer_class": "RobertaTokenizer", "add_prefix_space": True}, {}),
        (GPT2, {"add_prefix_space": True, "add_bos_token": True, "bos_token": "<|endoftext|>"}, {}),
        (BERT, {"tokenizer_class": "BertTokenizer", "do_lower_case": False}, {}),
        (BERT, {"tokenizer_class": "BertTokenizer", "strip_accents": False}, {}),
        (BERT, {"tokenizer_class": "BertTokenizer", "tokenize_chinese_chars": False}, {}),
        (BERT, {"added_tokens_decoder": {"30522": {"content": "note", "normalized": True}}}, {}),
        (GPT2, {"added_tokens_decoder": {"50257": NOTE}, "pad_token": "<pad>"}, {}),
        (
            GPT2,
            {"pad_token": "<pad>", "additional_special_tokens": ["<go>"], "bos_token": "x<"},
            {},
        ),
        (GPT2, {"extra_special_tokens": {"image_token": "<go>"}}, {}),
        (GPT2, {"pad_token": "<pad>"}, {"special_tokens_map.json": {"pad_token": NOTE}}),
        (GPT2, {"added_tokens_decoder": {}}, {"special_tokens_map.json": {"pad_token": "<pad>"}}),
        (GPT2, {"pad_token": "<pad>"}, {"added_tokens.json": {"<pad>": 50258, "<note>": 50257}}),
    ],
    ids=range(12),
)
def test_the_ids_are_those_of_transformers(tmp_path, repository, settings, others):
    from transformers import AutoTokenizer

    copy_from_hub(tmp_path, repository, "tokenizer.json")
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "model_max_length": 99, **settings}
    write(tmp_path, {"tokenizer_config.json": settings, **others})
    ours, theirs = load_path(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for text in TEXTS:
        assert ours.configured(special=True, bos_eos=True).encode(text) == theirs.encode(text), text
        plain = theirs.encode(text, add_special_tokens=False, split_special_tokens=True)
        assert ours.encode(text) == plain, text
    assert (ours.info.size, ours.info.max_length) == (len(theirs), 99)
    assert "pad_token" not in settings or ours.info.pad_token == theirs.pad_token


def test_llamas_prefix_space_can_be_turned_off(tmp_path):
    from transformers import AutoTokenizer

    llama2(legacy=False).save(str(tmp_path / "tokenizer.json"))
    with_space = load_path(tmp_path).encode("the token")
    settings = {"tokenizer_class": "LlamaTokenizer", "add_prefix_space": False}
    write(tmp_path, {"tokenizer_config.json": settings})
    theirs = AutoTokenizer.from_pretrained(tmp_path).encode("the token", add_special_tokens=False)
    assert load_path(tmp_path).encode("the token") == theirs != with_space


def test_the_file_wins_where_transformers_rebuilds_a_tokenizer(tmp_path):
    copy_from_hub(tmp_path, SMOLLM, "tokenizer.json", "tokenizer_config.json")
    assert load_path(tmp_path).count("Steps:\n\n1. Mix\n\n2. Bake") == 10


def test_the_config_does_not_change_a_file_of_another_name(tmp_path):
    path = copy_from_hub(tmp_path, ROBERTA, "tokenizer.json").rename(tmp_path / "other.json")
    write(tmp_path, {"tokenizer_config.json": {"add_prefix_space": True}})
    assert load_path(path).encode("Hello world") == [31414, 232]


def test_template_files_and_the_limit_of_sentence_transformers(tmp_path):
    copy_from_hub(tmp_path, T5, "tokenizer.json")
    files = {
        "tokenizer_config.json": {"chat_template": "old", "model_max_length": 512},
        "sentence_bert_config.json": {"max_seq_length": 256},
        "chat_template.jinja": "new",
        "additional_chat_templates/tool_use.jinja": "tools",
    }
    write(tmp_path, files)
    template = load_path(tmp_path).chat_template()
    assert (template.source(tools=False), template.source(tools=True)) == ("new", "tools")
    assert (template.window, template.tokens) == (256, {"eos_token": "</s>"})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"added_tokens_decoder": {"300": 5}}', "added_tokens_decoder"),
        ('{"added_tokens_decoder": {"x": "<a>"}}', "added_tokens_decoder"),
        ('{"pad_token": "\\ud800"}', "not valid JSON"),
    ],
    ids=range(5),
)
def test_a_broken_config_is_named(tokui, tmp_path, content, words):
    tokenizer = (CASES / "special-tokens-map" / "tokenizer.json").read_text("utf-8")
    write(tmp_path, {"tokenizer.json": tokenizer, "tokenizer_config.json": content})
    assert_refused(tokui("count", "-e", tmp_path, "-t", "a"), 2, "tokenizer_config.json", words)
