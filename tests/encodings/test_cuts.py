"""Safe cuts: every pattern's rule, the cuts inside long words, and the limit for the rest."""

import random
from threading import Event

import pytest
from tokenizers import Regex, pre_tokenizers

from tests.commands import assert_refused
from tests.texts import FRAGMENTS, MORE_FRAGMENTS
from tests.vocabularies import BERT, GPT2, SMOLLM, T5, encoding, reference_ids
from tokui.encodings import patterns
from tokui.encodings.adapters import library_encoding
from tokui.errors import InputError
from tokui.progress import CancelledError, cancelled_by

pytestmark = pytest.mark.slow
CHINESE = "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动龘"


def texts(count, length=12):
    generator = random.Random(count)
    return ["".join(generator.choices(FRAGMENTS + MORE_FRAGMENTS, k=length)) for _ in range(count)]


@pytest.mark.parametrize("splitting", patterns.SAFE_CUTS, ids=range(len(patterns.SAFE_CUTS)))
def test_a_cut_changes_no_word(splitting):
    """Equal words give equal ids, whatever the vocabulary."""
    steps = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(p.replace("++$", r"++\z")), "isolated") for p in splitting]
    )
    rule, tried = patterns.cut_rule(splitting), 0

    def words(text):
        return [word for word, _ in steps.pre_tokenize_str(text)]

    for text in texts(1500):
        whole = words(text)
        for cut in rule.find(text):
            assert words(text[:cut]) + words(text[cut:]) == whole, (text[:cut], text[cut:])
            tried += 1
    assert tried > 100


@pytest.mark.parametrize("name", ["o200k_base", "cl100k_base", "r50k_base", SMOLLM, BERT, T5])
def test_a_cut_changes_no_id(name):
    chosen = encoding(name)
    for text in texts(300):
        ids = [id for part in chosen.cuts.parts([text], 1) for id in chosen.encode_part(*part)]
        assert ids == reference_ids(name, text), text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("o200k_base", "🚀\n🚀"),
        ("o200k_base", "ภาษาไทย๚ภาษาไทย2"),
        ("o200k_base", "snake_case"),
        (SMOLLM, "31415"),
        (GPT2, "🚀\n🚀"),
        (BERT, CHINESE),
    ],
)
def test_text_with_no_spaces_has_cuts(name, text):
    assert list(encoding(name).cuts.find(text))


def test_the_search_skips_a_run_and_finds_the_cut_after_it():
    assert list(encoding("o200k_base").cuts.find("a" * 99 + " " * 99 + "b.")) == [99, 199]


@pytest.mark.parametrize("name", ["o200k_base", "cl100k_base", SMOLLM, GPT2])
def test_a_long_chinese_word_is_encoded_in_slices(name, monkeypatch):
    monkeypatch.setattr(library_encoding, "LONG_PART", 200)
    monkeypatch.setattr(library_encoding, "_SLICE", 7)
    chosen, generator = encoding(name), random.Random(1)
    for _ in range(25):
        first, last = generator.choices(["", "a", "A", "Def", " ", "'s", "\u0301", "한", "，"], k=2)
        text = first + "".join(generator.choices([*CHINESE, "天天中彩票", "です"], k=400)) + last
        expected = reference_ids(name, text)
        assert chosen.encode_part(text) == list(chosen.tokenize_part(text).ids) == expected
        assert chosen.count_part(text) == chosen.tally_part(text).tokens == len(expected)
        assert chosen.tokenize_part(text).ends[-1] == len(text.encode())
    limited = chosen.configured()
    limited.longest_slice = 1000
    assert limited.count(CHINESE * 100) == len(reference_ids(name, CHINESE * 100))


@pytest.mark.parametrize(("name", "mebibytes"), [("o200k_base", 16), (SMOLLM, 4)])
def test_a_longer_stretch_with_no_cut_is_refused_on_every_path(name, mebibytes):
    chosen, text = encoding(name), "a" * ((mebibytes << 20) + 1)
    for work in (chosen.count, chosen.encode, chosen.tokenize, chosen.tally, chosen.words):
        with pytest.raises(InputError, match=f"over {mebibytes} MiB in a row"):
            work(text)
    for work in (chosen.count_many, chosen.tokenize_many):
        with pytest.raises(InputError, match=f"over {mebibytes} MiB in a row"):
            work(["short", text])


@pytest.mark.parametrize("command", ["count", "encode", "inspect", "explain"])
def test_a_command_refuses_it_in_one_line(tokui, load_once, command):
    assert_refused(tokui(command, "-e", SMOLLM, stdin="a" * (5 << 20)), 2, "over 4 MiB in a row")


def test_encoding_can_be_cancelled():
    cancel = Event()
    cancel.set()
    with cancelled_by(cancel), pytest.raises(CancelledError):
        encoding("bytes").count("some text")
