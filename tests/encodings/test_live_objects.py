"""Encodings made from live tokenizer objects, and pickles in another process."""

import os
import pickle
import random
import subprocess
import sys

import pytest
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, pre_tokenizers

from tests.gguf_files import hub_bytes, mistral_file
from tests.texts import random_text
from tests.vocabularies import ROBERTA, SMOLLM, encoding, reference_ids, reference_tiktoken
from tokui.encodings.adapters.live_objects import wrap
from tokui.errors import InputError

pytestmark = pytest.mark.slow
TEXTS = [random_text(random.Random(seed), 20) for seed in range(50)]


def test_a_tiktoken_object():
    ours = wrap(reference_tiktoken("r50k_base")).configured(special=True)
    assert list(map(ours.encode, TEXTS)) == [reference_ids("r50k_base", t, True) for t in TEXTS]


def test_a_sentencepiece_object():
    live = SentencePieceProcessor(model_file=str(mistral_file()))
    assert list(map(wrap(live).encode, TEXTS)) == live.encode(TEXTS)


def test_a_tokenizers_object_is_not_changed():
    live = Tokenizer.from_buffer(hub_bytes(ROBERTA, "tokenizer.json"))
    live.enable_truncation(4)
    before, ours = live.to_str(), wrap(live).configured(special=True, bos_eos=True)
    assert list(map(ours.encode, TEXTS)) == [reference_ids(ROBERTA, t, True, True) for t in TEXTS]
    assert (live.to_str(), live.encode_special_tokens) == (before, False)


def test_a_transformers_object_brings_its_changes_and_its_template(tmp_path):
    from transformers import AutoTokenizer

    for name in ("tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).write_bytes(hub_bytes(SMOLLM, name))
    live = AutoTokenizer.from_pretrained(tmp_path)
    live.add_tokens(["<note>"])
    before, ours = live.backend_tokenizer.to_str(), wrap(live).configured(special=True)
    for text in (*TEXTS, "Steps:\n\n1. Mix<note>"):
        assert ours.encode(text) == live.encode(text)
    assert live.backend_tokenizer.to_str() == before
    template = ours.chat_template()
    assert (template.source(tools=False), template.window) == (live.chat_template, 8192)
    assert (template.tokens["eos_token"], ours.info.pad_token) == (live.eos_token, live.pad_token)


def test_other_objects_are_refused():
    live = Tokenizer.from_buffer(hub_bytes(ROBERTA, "tokenizer.json"))
    live.pre_tokenizer = pre_tokenizers.PreTokenizer.custom(object())
    with pytest.raises(InputError, match="written in Python"):
        wrap(live)
    with pytest.raises(InputError, match="type int"):
        wrap(5)


def test_pickles_work_with_no_store_and_have_one_hash(tmp_path):
    names = ("r50k_base", SMOLLM, str(mistral_file()), "bytes", "heuristic", "claude")
    encodings = [encoding(name).configured(bos_eos=True) for name in names]
    code = (
        "import pickle, sys; encodings, text = pickle.load(sys.stdin.buffer);"
        "from datasets.fingerprint import Hasher;"
        "pickle.dump([(e.count(text), Hasher.hash(e)) for e in encodings], sys.stdout.buffer)"
    )
    from datasets.fingerprint import Hasher

    expected = [(chosen.count(TEXTS[0]), Hasher.hash(chosen)) for chosen in encodings]
    result = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps((encodings, TEXTS[0])),
        env=os.environ | {"TOKUI_HOME": str(tmp_path), "PYTHONHASHSEED": "7"},
        capture_output=True,
        check=True,
    )
    assert pickle.loads(result.stdout) == expected
    assert len({hash for _, hash in expected}) == len(names)
