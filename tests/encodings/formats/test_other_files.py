"""SentencePiece models, tekken.json, vocab.json and vocab.txt, against their own libraries."""

import io
import json
import random
from pathlib import Path

import pytest
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from tests.commands import assert_refused
from tests.encodings.formats.conftest import HUB_FILES, copy_from_hub
from tests.gguf_files import mistral_file
from tests.texts import random_text
from tests.vocabularies import BERT, GPT2, ROBERTA, T5, encoding, reference_ids, reference_tokenizer
from tokui.analysis.explain.trace import explain_all
from tokui.encodings.formats.registry import load_path
from tokui.errors import InputError

pytestmark = pytest.mark.slow
TEXTS = ["", " ", *(random_text(random.Random(seed), seed % 40) for seed in range(200))]


def assert_as_sentencepiece(ours, path, texts=TEXTS):
    theirs, finest = SentencePieceProcessor(model_file=str(path)), ours.remembering(1)
    for text in texts:
        assert finest.encode(text) == theirs.encode(text), text


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_a_real_sentencepiece_model(file_of, kind):
    assert_as_sentencepiece(encoding(file_of(kind)), file_of(kind))


def test_unigram_ties_are_decided_as_in_the_whole_text(file_of):
    """The splits 0|00 and 00|0 have one score, so the rounding of the running total chooses."""
    generator = random.Random(1)
    words = [generator.choice("0.-=x!") * generator.randint(1, 12) + "a" for _ in range(20_000)]
    ours, text = encoding(file_of("unigram")), " ".join(words)
    assert_as_sentencepiece(ours, file_of("unigram"), [text])
    traces = list(explain_all(ours, text[:30_000]))
    assert [id for trace in traces for id in trace.ids] == ours.encode(text[:30_000])
    assert any("Rounding decides." in note for trace in traces for note in trace.notes)


@pytest.mark.parametrize(
    "options",
    [
        {"model_type": "bpe"},
        {"model_type": "bpe", "byte_fallback": True, "user_defined_symbols": "<mask>,\n,▁▁"},
        {"model_type": "bpe", "normalization_rule_name": "identity", "add_dummy_prefix": False},
        {"model_type": "bpe", "split_by_whitespace": False},
        {"model_type": "bpe", "treat_whitespace_as_suffix": True},
        {"model_type": "unigram", "byte_fallback": True},
        {"model_type": "char"},
        {"model_type": "word"},
    ],
    ids=range(8),
)
def test_sentencepiece_models_with_other_settings(tmp_path, options):
    model, lines = io.BytesIO(), (text.replace("🦩", "").replace("\0", "") for text in TEXTS)
    options = {"vocab_size": 500, "hard_vocab_limit": False, "minloglevel": 2, **options}
    SentencePieceTrainer.train(sentence_iterator=lines, model_writer=model, **options)
    (path := tmp_path / "own.model").write_bytes(model.getvalue())
    ours = load_path(path)
    assert_as_sentencepiece(ours, path)
    for text in TEXTS[:60]:
        assert [id for trace in explain_all(ours, text) for id in trace.ids] == ours.encode(text)
        assert max(ours.tokenize(text).ends, default=0) <= len(text.encode())


def test_sentencepiece_reads_control_tokens_only_with_special(file_of):
    ours, theirs = encoding(file_of("bpe")), SentencePieceProcessor(model_file=file_of("bpe"))
    assert ours.encode("[INST]hi") == theirs.encode("[INST]hi")
    framed = ours.configured(special=True, bos_eos=True)
    assert framed.encode("[INST]hi") == [1, theirs.piece_to_id("[INST]"), *theirs.encode("hi"), 2]


def test_a_sentencepiece_folder_has_the_tokens_of_its_config(tmp_path):
    copy_from_hub(tmp_path, T5, "spiece.model", "tokenizer_config.json")
    text = "a <extra_id_0> b <extra_id_99>"
    ours = load_path(tmp_path).configured(special=True, bos_eos=True)
    assert ours.encode(text) == reference_ids(T5, text, special=True, bos_eos=True)


def test_a_folder_prefers_its_tokenizer_json(tmp_path):
    model = copy_from_hub(tmp_path, T5, "spiece.model", "tokenizer.json")
    assert load_path(tmp_path).info.source.endswith("tokenizer.json")
    assert "tokenizer.json" in load_path(model).trust.assumption


@pytest.mark.parametrize("name", ["tekken_240718.json", "tekken_240911.json"])
def test_tekken_is_mistrals(name):
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    ours, theirs = encoding(str(mistral_file(name))), Tekkenizer.from_file(mistral_file(name))
    for text in TEXTS:
        assert ours.configured(bos_eos=True).encode(text) == theirs.encode(text, bos=True, eos=True)
    assert ours.special_tokens == {theirs.id_to_piece(id): id for id in range(1000)}
    assert ours.info.size == theirs.n_words


def test_a_tekken_file_can_list_its_special_tokens(tokui, tmp_path):
    from base64 import b64encode

    vocab = [{"rank": n, "token_bytes": b64encode(bytes([n])).decode()} for n in range(256)]
    config = {"pattern": r"\S+|\s+", "default_vocab_size": 258, "default_num_special_tokens": 2}
    content = {
        "config": config,
        "vocab": vocab,
        "special_tokens": [{"rank": 0, "token_str": "<go>"}],
    }
    (path := tmp_path / "tekken.json").write_text(json.dumps(content))
    assert tokui("encode", "-e", tmp_path, "--special", "-t", "<go>a<SPECIAL_1>").out == "0 99 1\n"
    path.write_text(json.dumps({"config": config}))
    assert_refused(tokui("count", "-e", path, "-t", "a"), 2, "it has no 'vocab'")


@pytest.mark.parametrize(("kind", "repository"), [("vocab.json", GPT2), ("vocab.txt", BERT)])
def test_bare_vocabularies_give_the_ids_of_the_models_tokenizer_json(file_of, kind, repository):
    for on in (False, True):
        ours = encoding(file_of(kind)).configured(special=on, bos_eos=on)
        for text in TEXTS:
            assert ours.encode(text) == reference_ids(repository, text, on, on), text


def test_robertas_vocab_json(tmp_path):
    reference_tokenizer(ROBERTA).model.save(str(tmp_path))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "RobertaTokenizer"}')
    ours = load_path(tmp_path / "merges.txt").configured(special=True, bos_eos=True)
    assert ours.trust.assumption is None
    for text in TEXTS:
        assert ours.encode(text) == reference_ids(ROBERTA, text, True, True), text


@pytest.mark.parametrize(("kind", "words"), [("vocab.json", "GPT-2's way"), ("vocab.txt", "lower")])
def test_what_was_assumed_is_said(tokui, load_once, file_of, kind, words):
    assert words in tokui("count", "-e", file_of(kind), "-t", "a").err


def test_do_lower_case_is_read_or_told_from_the_vocabulary(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\nhi\nHi\n")
    assert load_path(tmp_path).encode("Hi") == [2]
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    assert (load_path(tmp_path).encode("Hi"), load_path(tmp_path).trust.assumption) == ([1], None)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.rstrip().encode("utf-16"),
        lambda text: (text + "\n\n").encode(),
    ],
    ids=["crlf", "utf-16", "blank-lines"],
)
@pytest.mark.parametrize("kind", ["vocab.json", "vocab.txt"])
def test_files_as_an_editor_saves_them(file_of, tmp_path, kind, save):
    for name in HUB_FILES[kind][1:]:
        (tmp_path / name).write_bytes(save(Path(file_of(kind)).with_name(name).read_text("utf-8")))
    ours, clean = load_path(tmp_path), encoding(file_of(kind))
    assert (ours.encode(TEXTS[39]), ours.info.size) == (clean.encode(TEXTS[39]), clean.info.size)


def test_broken_bare_vocabularies_get_one_line(tokui, tmp_path):
    def count(path):
        return tokui("count", "-e", path, "-t", "a")

    vocabulary = copy_from_hub(tmp_path, GPT2, "vocab.json")
    assert_refused(count(vocabulary), 2, "merges.txt is missing")
    (tmp_path / "merges.txt").write_text("#version: 0.2\nh e\nnot-in-it e\n")
    assert_refused(count(vocabulary), 2, "line 3")
    vocabulary.write_text(json.dumps({f"{letter}</w>": n for n, letter in enumerate("abcdefghij")}))
    assert_refused(count(vocabulary), 2, "not a byte-level vocabulary")
    (tmp_path / "vocab.txt").write_text("some\nwords\n")
    assert_refused(count(tmp_path / "vocab.txt"), 2, "no line [UNK]")


@pytest.mark.parametrize("algorithm", ["bpe", "unigram"])
def test_a_damaged_sentencepiece_model_loads_or_gets_a_clear_error(tmp_path, algorithm):
    model, path, generator = io.BytesIO(), tmp_path / "own.model", random.Random(algorithm)
    options = {"vocab_size": 20, "hard_vocab_limit": False, "normalization_rule_name": "identity"}
    SentencePieceTrainer.train(
        sentence_iterator=iter(["the cat sat"] * 9),
        model_writer=model,
        model_type=algorithm,
        minloglevel=2,
        **options,
    )
    outcomes = set()
    for _ in range(1000):
        data = bytearray(model.getvalue())
        for _ in range(generator.randint(1, 3)):
            data[generator.randrange(len(data))] = generator.choice(b"\0\1\2\3\4\5\6\x18a\xff")
        path.write_bytes(data)
        try:
            loaded = load_path(path).configured(special=True, bos_eos=True)
            loaded.decode(loaded.tokenize("the cat <s>é").ids)
            list(explain_all(loaded, "the cat <s>é"))
            outcomes.add("loaded")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
