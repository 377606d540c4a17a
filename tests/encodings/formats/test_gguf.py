"""GGUF files, against llama.cpp."""

import json
import random
import struct
import subprocess
import sys
import tracemalloc
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from tests import gguf_files
from tests.commands import assert_refused
from tests.encodings.formats.conftest import GGUF_FIELDS
from tests.gguf_files import CONTROL, NORMAL, USER_DEFINED, write_gguf
from tests.llama_cpp import reference
from tests.llama_cpp.reference import assert_llama_cpp_gives
from tests.vocabularies import SMOLLM, encoding
from tokui.encodings.byte_alphabet import spell
from tokui.encodings.formats.gguf import vocabulary
from tokui.encodings.formats.gguf.splittings import PRE_TOKENIZERS, UNCHECKED, UNSPLIT
from tokui.encodings.formats.registry import load_path
from tokui.errors import InputError

pytestmark = pytest.mark.slow
# The stored ids depend on these, so they are apart from the fragments of the other tests.
FRAGMENTS = json.loads(Path(reference.__file__).with_name("fragments.json").read_bytes())
HINDI = "भारत एक विशाल देश है, जहाँ कई भाषाएँ बोली जाती हैं। "


def awkward_text(fragments=1500):
    return "".join(random.Random(1).choices(FRAGMENTS, k=fragments)) + " unreachable"


@cache
def sensitive_fields():
    """A vocabulary that merges any two characters of the text, so a wrong split changes the ids."""
    characters = [character.encode() for character in awkward_text(3000)[:-12]]
    merges = sorted({(c[:n], c[n : n + 1]) for c in characters for n in range(1, len(c))})
    merges += dict.fromkeys(pairwise(characters))
    pieces = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *(a + b for a, b in merges)])
    special = ["<mask>", "<s>", "</s>"]
    return {
        "model": "gpt2",
        "pre": "gpt-2",
        "tokens": [*map(spell, pieces), "Ġunreachable", *special],
        "token_type": [NORMAL] * (len(pieces) + 1) + [CONTROL] * len(special),
        "merges": [f"{spell(a)} {spell(b)}" for a, b in merges],
        "bos_token_id": len(pieces) + 1,
    }


def with_tokens(fields, types):
    """The fields with more tokens, given as a dictionary from each token to its type."""
    new = {token: kind for token, kind in types.items() if token not in fields["tokens"]}
    more = {"tokens": new, "token_type": new.values(), "scores": [0.0] * len(new)}
    return fields | {key: [*fields[key], *more[key]] for key in more if key in fields}


def assert_as_llama_cpp(path, text, switches=(False, True)):
    loaded = load_path(path)
    for on in switches:
        ours = loaded.configured(special=on, bos_eos=on).encode(text)
        assert_llama_cpp_gives(ours, path, text, special=on, bos_eos=on)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.gguf"


@pytest.mark.parametrize("kind", GGUF_FIELDS)
def test_a_real_vocabulary_of_each_kind(file_of, kind):
    text = awkward_text() + "".join(
        " " * n + f"def f{n}(x): return x * {7**n}\n" for n in range(40)
    )
    if kind == "gguf-bert":  # llama.cpp reads this character as the start of a word
        text = text.replace("▁", "")
    for on in (False, True):
        ours = encoding(file_of(kind)).configured(special=on, bos_eos=on).encode(text)
        assert_llama_cpp_gives(ours, file_of(kind), text, special=on, bos_eos=on)


def test_unigram_takes_the_best_split_far_into_a_text(file_of):
    words = [token.replace("▁", " ") for token in gguf_files.t5_fields()["tokens"][3:]]
    text = "".join(random.Random(2).choices(words, k=20_000))
    assert_llama_cpp_gives(encoding(file_of("gguf-t5")).encode(text), file_of("gguf-t5"), text)


def test_hindi_under_gpt_oss_has_the_ids_of_o200k(path):
    write_gguf(path, **gguf_files.rank_fields("o200k_base", "gpt-4o"))
    ids = load_path(path).encode(HINDI * 3)
    assert ids == encoding("o200k_base").encode(HINDI * 3)
    assert_llama_cpp_gives(ids, path, HINDI * 3)


@pytest.mark.parametrize(
    "keys", [{"normalizer.lowercase": False}, {"normalizer.strip_accents": False}], ids=str
)
def test_the_options_of_the_bert_kind(path, keys):
    write_gguf(path, **gguf_files.bert_fields() | keys)
    assert_as_llama_cpp(path, awkward_text().replace("▁", ""), [True])


@pytest.mark.parametrize("pre", UNSPLIT)
def test_each_name_for_bpe_over_whole_lines(path, pre):
    write_gguf(path, **gguf_files.gemma4_fields() | {"model": "gpt2", "pre": pre})
    assert_as_llama_cpp(path, awkward_text(), [True])


def test_smollm(path):
    """Its vocabulary lacks the byte 4. Both drop it, but only tokui could merge across the gap."""
    write_gguf(path, **gguf_files.gpt2_fields(SMOLLM, "smollm"))
    assert_as_llama_cpp(path, awkward_text().replace("\x04", "1\x041"))


@pytest.mark.parametrize("pre", PRE_TOKENIZERS)
def test_each_pre_tokenizer(path, pre):
    write_gguf(path, **sensitive_fields() | {"pre": pre})
    assert load_path(path).trust.exact == (pre not in UNCHECKED)
    if pre not in UNCHECKED:
        assert_as_llama_cpp(path, awkward_text(3000), [True])


def test_a_missing_pre_tokenizer_is_the_default_with_a_warning(tokui, path):
    write_gguf(path, **sensitive_fields() | {"pre": None})
    assert_as_llama_cpp(path, awkward_text(), [False])
    assert "default is assumed" in tokui("count", "-e", path, "-t", "a").err


@pytest.mark.parametrize(
    "keys",
    [
        {"name": "Phi-3 mini"},
        {"add_space_prefix": False},
        {"add_bos_token": False},
        {"add_eos_token": True},
    ],
    ids=str,
)
def test_the_options_of_the_llama_kind(path, keys):
    types = {"<|endoftext|>": CONTROL, "<|im_start|>": CONTROL, "[bold]": USER_DEFINED}
    write_gguf(path, **with_tokens(gguf_files.llama_fields(), types) | keys)
    assert_as_llama_cpp(path, awkward_text() + "<|im_start|> \n a<s> b[bold]\t\xa0c")


def test_the_types_that_llama_cpp_corrects(path):
    """llama.cpp corrects only one token for each role of fill-in-the-middle."""
    left_out = ("fim", "PRE", "SUF", "MID", "PAD", "code_", "fix|>", "middle", "repo", "REPO")
    names = [name for name in vocabulary._ALWAYS_SPECIAL if not any(s in name for s in left_out)]
    names = [*sorted(names), "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_pad|>", "<|repo_name|>"]
    types = dict.fromkeys(names, USER_DEFINED) | dict.fromkeys(vocabulary._NEVER_SPECIAL, CONTROL)
    assert_as_llama_cpp(write_gguf(path, **with_tokens(sensitive_fields(), types)), "a".join(types))


@pytest.mark.parametrize(
    ("architecture", "written", "right"),
    [
        ("gptoss", "default", "gpt-4o"),
        ("mistral3", "default", "tekken"),
        ("mistral3", "llama-bpe", "llama-bpe"),
        ("glmocr", "llama-bpe", "chatglm-bpe"),
        ("glm4moelite", "default", "glm4"),
        ("lfm2", "default", "lfm2"),
    ],
)
def test_ollama_corrects_the_pre_tokenizer(path, tmp_path, architecture, written, right):
    write_gguf(path, **sensitive_fields() | {"pre": written}, architecture=architecture)
    ids = load_path(path).configured(special=True, bos_eos=True).encode(awkward_text(3000))
    corrected = write_gguf(tmp_path / "right.gguf", **sensitive_fields() | {"pre": right})
    assert_llama_cpp_gives(ids, corrected, awkward_text(3000), special=True, bos_eos=True)


def test_ollamas_gemma_4_has_the_wrong_kind(path, file_of):
    write_gguf(path, **gguf_files.gemma4_fields() | {"model": "llama"}, architecture="gemma4")
    right = encoding(file_of("gguf-gemma4"))
    assert load_path(path).encode(awkward_text()) == right.encode(awkward_text())


def test_ollamas_llama_3_with_5_gb_of_weights_loads_in_500_mb(path):
    """Its file has no pre-tokenizer. This is also the largest real vocabulary of these tests."""
    write_gguf(path, **gguf_files.rank_fields("llama3.tiktoken", None), weights=5 << 30)
    code = (
        "import sys, tokui; print(tokui.load(sys.argv[1], special=True).encode(sys.argv[2]));"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    text = awkward_text().replace("\0", "").replace("ſ", "") + "<|eot_id|>"
    result = subprocess.run(
        [sys.executable, "-c", code, path, text], capture_output=True, check=True
    )
    ids, kibibytes = map(json.loads, result.stdout.splitlines())
    assert ids == encoding("llama3.tiktoken").configured(special=True).encode(text)
    assert kibibytes < 500_000_000 / 1024


def test_it_brings_its_template_and_context_length(tokui, path):
    template = "{{ bos_token }}{% for m in messages %}{{ m.content }}{{ eos_token }}{% endfor %}"
    fields = gguf_files.llama_fields() | {"padding_token_id": 0}
    write_gguf(path, **fields, template=template, context_length=1234)
    report = tokui("chat", "-e", path, "--json", "-t", "hi").json
    ids = load_path(path).configured(special=True).encode("<s>hi</s>")
    assert_llama_cpp_gives(ids, path, "<s>hi</s>", special=True)
    assert report["tokens"] == len(ids)
    assert report["window"] == 1234
    assert load_path(path).info.pad_token == "<unk>"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"pre": "made-up"}, "pre-tokenizer 'made-up'"),
        ({"model": "rwkv"}, "kind 'rwkv'"),
        ({"model": None}, "has no tokenizer"),
        ({"merges": None}, "no merges"),
        ({"tokens": None}, "0 tokens"),
        ({"tokens": [1, 2]}, "tokens has the wrong type"),
        ({"token_type": [1]}, "1 values"),
        ({"add_bos_token": "yes"}, "add_bos_token has the wrong type"),
    ],
    ids=str,
)
def test_a_file_that_cannot_be_read_exactly_is_refused(tokui, path, keys, words):
    write_gguf(path, **sensitive_fields() | keys)
    assert_refused(tokui("count", "-e", path, "-t", "a"), 2, words)


def test_an_empty_or_repeated_token_keeps_the_other_ids(path):
    tokens = ["a", "", "b", "ab", "ab"]
    write_gguf(path, model="gpt2", pre="gpt-2", tokens=tokens, merges=["a b", "x y"])
    loaded = load_path(path)
    assert (loaded.encode("abb"), list(loaded.ids())) == ([4, 2], [0, 1, 2, 3, 4])


KEY = struct.pack("<Q", 1) + b"k"


@pytest.mark.parametrize("size", [0, 5 << 30])
@pytest.mark.parametrize(
    "body",
    [
        struct.pack("<IQQ", 1, 0, 1),
        struct.pack(">IQQ", 3, 0, 1),
        struct.pack("<IQQ", 3, 0, 2**63),
        struct.pack("<IQQQ", 3, 0, 1, 2**32),
        struct.pack("<IQQ", 3, 0, 1) + KEY + struct.pack("<IQ", 8, 2**31),
        struct.pack("<IQQ", 3, 0, 1) + KEY + struct.pack("<IIQ", 9, 8, 2**28),
        struct.pack("<IQQ", 3, 0, 1) + KEY + struct.pack("<IIQ", 9, 6, 2**29),
        struct.pack("<IQQ", 3, 0, 1) + KEY + struct.pack("<IIQ", 9, 9, 1),
        struct.pack("<IQQ", 3, 0, 1) + KEY + struct.pack("<I", 77),
    ],
    ids=range(9),
)
def test_a_lying_header_takes_no_memory(path, body, size):
    with path.open("wb") as file:
        file.truncate(file.write(b"GGUF" + body) + size)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="GGUF file"):
            load_path(path)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["gpt2", "llama", "bert", "gemma4", "t5"])
def test_a_damaged_file_loads_or_gets_a_clear_error(path, kind, capfd):
    tokens = ["<unk>", "<s>", "</s>", "▁", "a", "b", "▁a", "ab", "<0x0A>", "Ġ"]
    keys = {"token_type": [2, 3, 3, 1, 1, 1, 1, 4, 6, 1], "scores": [-1.0] * 10, "bos_token_id": 1}
    write_gguf(path, model=kind, pre="qwen2", tokens=tokens, merges=["a b", "▁ a"], **keys)
    good, generator, outcomes = path.read_bytes(), random.Random(kind), set()
    for _ in range(500):
        data = bytearray(good[: generator.choice([None, None, generator.randrange(5, len(good))])])
        for _ in range(generator.randint(0, 3)):
            data[generator.randrange(4, len(data))] = generator.choice(b"\0\1\2\3\4\6\10\11a\xff")
        path.write_bytes(data)
        try:
            loaded = load_path(path).configured(special=True, bos_eos=True)
            loaded.decode(loaded.tokenize("a ab<s>\né").ids)
            outcomes.add("loaded")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
    assert capfd.readouterr().err == ""
