"""What holds for every family of tokenizer, and for the shapes that a tokenizer.json can have."""

import json
import random
from functools import reduce

import pytest
from tokenizers import (
    Regex,
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from tests.commands import assert_refused
from tests.live.test_live_index import check_edits
from tests.texts import random_text
from tests.vocabularies import HUB, T5, encoding, reference_ids, reference_tokenizer
from tokui.encodings import patterns
from tokui.encodings.tokens import Tally
from tokui.errors import InputError

CORPUS = ["the token ization of the  tokens, I'll say\n\n    1234 // 你好"] * 20
TEXTS = ["", " ", *(random_text(random.Random(seed), seed % 40) for seed in range(120))]
LOSSLESS = ("o200k_base", "r50k_base", "qwen.tiktoken", "llama3.tiktoken", "bytes", "characters")


def llama2(*, legacy):
    """BPE over the whole text, with a token for each byte. Newer files mark spaces another way."""
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    specials = ["<unk>", "<s>", "</s>"]
    first = specials + [f"<0x{byte:02X}>" for byte in range(256)]
    trainer = trainers.BpeTrainer(vocab_size=330, special_tokens=first, show_progress=False)
    learner.train_from_iterator(CORPUS, trainer)
    model = json.loads(learner.to_str())["model"]
    vocab = model["vocab"] | {"▁▁": len(model["vocab"])}
    merges = [*map(tuple, model["merges"]), ("▁", "▁")]
    tokenizer = Tokenizer(models.BPE(vocab, merges, unk_token="<unk>", byte_fallback=True))
    tokenizer.add_special_tokens(specials)
    if legacy:
        marks = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.normalizer = normalizers.Sequence(marks)
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", None, [("<s>", 1)])
    steps = decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()
    tokenizer.decoder = decoders.Sequence([*steps, decoders.Strip(" ", 1)])
    return tokenizer


def byte_level(pre_tokenizer, normalizer=None):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    trainer = trainers.BpeTrainer(
        vocab_size=320,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        special_tokens=["<|endoftext|>"],
        show_progress=False,
    )
    tokenizer.train_from_iterator(CORPUS, trainer)
    tokenizer.add_tokens(["<mask>"])
    return tokenizer


def split_then_bytes(*splitting, behavior="isolated", invert=False):
    last = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    splits = [pre_tokenizers.Split(Regex(pattern), behavior, invert) for pattern in splitting]
    return pre_tokenizers.Sequence([*splits, last])


def gemma():
    tokenizer = llama2(legacy=True)
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_previous")
    return tokenizer


def newer_t5():
    tokenizer = Tokenizer.from_str(reference_tokenizer(T5).to_str())
    steps = [normalizers.Strip(left=False), normalizers.Replace(Regex(" {2,}"), "▁")]
    tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, *steps])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


SHAPES = {
    "llama2": lambda: llama2(legacy=True),
    "llama2-metaspace": lambda: llama2(legacy=False),
    "prefix-space": lambda: byte_level(pre_tokenizers.ByteLevel(add_prefix_space=True)),
    "qwen": lambda: byte_level(split_then_bytes(patterns.QWEN), normalizers.NFC()),
    "deepseek-v3": lambda: byte_level(split_then_bytes(*patterns.DEEPSEEK_V3)),
    "phi-4": lambda: byte_level(split_then_bytes(patterns.O200K, behavior="removed", invert=True)),
    "gemma": gemma,
    "newer-t5": newer_t5,
    "unknown-pattern": lambda: byte_level(split_then_bytes(r"[\s\S]{1,7}")),
    "unknown-normaliser": lambda: byte_level(
        pre_tokenizers.ByteLevel(add_prefix_space=False),
        normalizers.Sequence([normalizers.Strip(), normalizers.Replace("a ", "b")]),
    ),
}


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    for shape, build in SHAPES.items():
        build().save(str(folder / f"{shape}.json"))
    return {shape: str(folder / f"{shape}.json") for shape in SHAPES}


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("name", [*LOSSLESS, *HUB, *SHAPES])
def test_every_byte_is_in_a_span_or_dropped(paths, name, special):
    chosen = encoding(paths.get(name, name)).configured(special=special)
    for text in TEXTS:
        data, tokens = text.encode(), chosen.tokenize(text)
        spans = list(zip(tokens.starts, tokens.ends, strict=True))
        assert list(tokens.ids) == chosen.encode(text)
        assert all(0 <= start <= end <= len(data) for start, end in spans)
        assert list(tokens.starts) == sorted(tokens.starts)
        covered = {byte for span in spans for byte in range(*span)}
        dropped = {byte for span in tokens.dropped(len(data)) for byte in range(*span)}
        assert covered == set(range(len(data))) - dropped
        assert chosen.tally(text) == chosen.tally_tokens(text, tokens)
        if name in LOSSLESS or (name in SHAPES and name not in ("unknown-normaliser", "newer-t5")):
            assert not dropped, text


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("shape", list(SHAPES)[:-2])
def test_after_any_edits_the_ids_are_the_librarys(paths, shape, special):
    assert encoding(paths[shape]).cuts.pattern
    check_edits(paths[shape], special)


@pytest.mark.parametrize("name", [T5, "newer-t5"])
@pytest.mark.parametrize("start", ["\x1b", "\x01\x7f", "</s>\x1b", "a \x1b"])
def test_a_control_character_that_is_removed_does_not_move_the_later_spans(paths, name, start):
    text = f"{start}well hello world"
    tokens = encoding(paths.get(name, name)).configured(special=True).tokenize(text)
    spans = zip(tokens.starts[-2:], tokens.ends[-2:], strict=True)
    assert [text[start:end] for start, end in spans] == [" hello", " world"]


@pytest.mark.parametrize("shape", list(SHAPES)[:-2])
def test_the_tallies_of_parts_add_up(paths, shape):
    chosen, rng = encoding(paths[shape]), random.Random(shape)
    for text in (random_text(rng, 12) for _ in range(300)):
        parts = (chosen.tally_part(*part) for part in chosen.cuts.parts([text], 1))
        assert reduce(Tally.plus, parts, Tally()) == chosen.tally_part(text), text


@pytest.mark.parametrize("shape", SHAPES)
def test_every_safe_cut_keeps_the_ids(paths, shape):
    chosen = encoding(paths[shape]).configured(special=True)
    for text in TEXTS:
        ids = [id for part in chosen.cuts.parts([text], 1) for id in chosen.encode_part(*part)]
        assert ids == reference_ids(paths[shape], text, special=True), text


@pytest.mark.parametrize("shape", ["unknown-pattern", "unknown-normaliser"])
def test_an_unknown_shape_is_encoded_whole(paths, shape):
    chosen, text = encoding(paths[shape]), "a token " * 5000
    assert chosen.cuts.pattern is None
    assert chosen.encode(text) == reference_ids(paths[shape], text)
    with pytest.raises(InputError, match="over 1,000 characters with no place"):
        chosen.count_stream([text], longest=1000)


@pytest.mark.parametrize("shape", ["llama2", "llama2-metaspace"])
def test_byte_fallback_gives_each_byte_its_own_span(tokui, paths, shape):
    result = tokui("inspect", "-e", paths[shape], "--json", "--bos-eos", "-t", "the 🦩").json
    tokens = result["tokens"]
    assert [token["bytes"] for token in tokens] == ["", "74 68 65", "20", "f0", "9f", "a6", "a9"]
    assert (tokens[0]["kind"], result["counts"]["split_characters"]) == ("special", 1)
    assert tokui("decode", "-e", paths[shape], *(t["id"] for t in tokens[1:])).out == "the 🦩"
    assert "BPE with byte fallback" in tokui("vocab", "info", paths[shape]).out


def test_a_prefix_space_has_no_bytes_of_its_own(paths):
    tokens = encoding(paths["prefix-space"]).tokenize("the the")
    assert list(zip(tokens.starts, tokens.ends, strict=True)) == [(0, 3), (3, 7)]


def test_added_tokens_are_read_with_or_without_special(tokui, paths):
    tokens = tokui("inspect", "-e", paths["qwen"], "--json", "-t", "<mask>").json["tokens"]
    assert [token["kind"] for token in tokens] == ["added"]


def test_baked_in_truncation_and_padding_are_off(tokui, tmp_path):
    tokenizer = SHAPES["qwen"]()
    expected = [tokenizer.encode(text).ids for text in ("a", "the token " * 30)]
    tokenizer.enable_truncation(16)
    tokenizer.enable_padding(length=16)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    for text, ids in zip(("a", "the token " * 30), expected, strict=True):
        assert tokui("encode", "-e", tmp_path, "--bos-eos", "--json", "-t", text).json["ids"] == ids


@pytest.mark.parametrize("content", ["", "{}", '{"model": 3}', "[1]", '{"model": {"vocab"'])
def test_a_broken_tokenizer_json_gets_one_line(tokui, tmp_path, content):
    (tmp_path / "tokenizer.json").write_text(content)
    assert_refused(tokui("count", "-e", tmp_path, "-t", "a"), 2, "not a usable tokenizer.json")


@pytest.mark.parametrize("name", [*LOSSLESS, T5, "heuristic"])
def test_a_lone_surrogate_counts_as_a_replacement_character(name):
    assert encoding(name).tally("a\ud800 \udcff") == encoding(name).tally("a\ufffd \ufffd")


@pytest.mark.parametrize(
    ("text", "tokens"), [("", 0), (" \n", 0), ("abcd", 1), ("abcde", 2), ("ab12345, é!", 6)]
)
def test_the_heuristics_rule(text, tokens):
    assert encoding("heuristic").tally(text) == Tally(tokens)


def test_the_yardsticks():
    assert encoding("bytes").encode("é!") == [0xC3, 0xA9, 0x21]
    assert encoding("characters").encode("é!") == [0xE9, 0x21]
    assert encoding("bytes").tally("é!") == Tally(3, split=1)


@pytest.mark.parametrize("switches", [{}, {"special": True}, {"bos_eos": True}])
@pytest.mark.parametrize("name", ["o200k_base", "qwen.tiktoken", "llama3.tiktoken", *HUB[:4]])
def test_a_batch_gives_what_each_text_gives(name, switches):
    chosen = encoding(name).configured(**switches)
    for texts in (TEXTS, [text for text in TEXTS if "<|" not in text], ["a", "\u0338\ud800"], []):
        assert chosen.count_many(texts) == list(map(chosen.count, texts))
        assert chosen.tokenize_many(texts) == list(map(chosen.tokenize, texts))
