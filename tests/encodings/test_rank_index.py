"""The index of a rank file gives tiktoken's ids, and is only ever derived data."""

import random
import sys

import pytest
import regex
import tiktoken

from tests import vocabularies
from tests.texts import FRAGMENTS, MORE_FRAGMENTS, random_text
from tests.vocabularies import HOME
from tokui.encodings import patterns
from tokui.encodings.adapters import rank_words
from tokui.encodings.adapters.tiktoken_encoding import RankEncoding
from tokui.encodings.store.rank_specs import SPECS
from tokui.text.utf8 import well_formed

pytestmark = pytest.mark.slow
NAMES = ["o200k_base", "o200k_harmony", "cl100k_base", "p50k_edit", "r50k_base", "qwen.tiktoken"]


def load(name, folder):
    data = (HOME / "vocab" / f"{SPECS[name].file}.tiktoken").read_bytes()
    return RankEncoding(name, SPECS[name], data, name, folder)


def any_script(rng):
    """Runs of neighbouring code points from anywhere in Unicode."""
    starts = (rng.randrange(rng.choice([0x800, 0xD000, sys.maxunicode - 80])) for _ in range(4))
    runs = ([start + rng.randrange(80) for _ in range(rng.randint(1, 8))] for start in starts)
    return "".join(chr(code) for run in runs for code in run if not 0xD800 <= code <= 0xDFFF)


@pytest.mark.parametrize("name", NAMES)
def test_the_needed_ranks_alone_give_the_ids_of_the_whole_file(name, home):
    whole, rng = load(name, None), random.Random(name)
    pieces = [whole.piece(id).decode(errors="ignore") for id in rng.sample(whole.ids(), 2000)]
    for number in range(24):
        fresh = load(name, home / "indexes").configured(special=number % 2 == 0)
        fresh._library.whole = lambda: pytest.fail("the whole file was loaded")
        words = [random_text(rng, 20), *(any_script(rng) for _ in range(20))]
        words += [*rng.sample(pieces, 80), rng.choice(list(whole.special_tokens))]
        text = "".join(rng.sample(words, len(words)))
        if name == "qwen.tiktoken":  # which test_rank_files holds against its maker's
            wanted = whole.configured(special=fresh.special).encode(text)
        else:
            wanted = vocabularies.reference_ids(name, text, special=fresh.special)
        assert fresh.encode(text) == wanted and fresh.count(text) == len(wanted)
        assert fresh.decode(wanted) == whole.decode(wanted) and fresh.info == whole.info


@pytest.mark.parametrize("name", NAMES)
def test_edits_get_the_ids_of_the_whole_file_with_no_tiktoken_object(name, home):
    whole, rng = load(name, None), random.Random(name)
    encode_words = load(name, home / "indexes")._library.encode_words
    pieces = [whole.piece(id).decode(errors="ignore") for id in rng.sample(whole.ids(), 3000)]
    fragments = [*FRAGMENTS, *MORE_FRAGMENTS, *" \n\r\t'" * 8, *map(chr, range(128)), "'ſ", "'LL"]
    texts = [
        whole.normalise(well_formed("".join(rng.choices(source, k=rng.randint(1, 7)))))
        for source in (fragments, pieces, fragments + pieces[:300], "ab -")
        for _ in range(1500)
    ]
    found = {text: ids for text in texts if (ids := encode_words(text)) is not None}
    assert len(found) > 0.7 * len(set(texts))
    assert found == {text: whole.encode(text) for text in found}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["o200k_base", "cl100k_base"])
def test_a_settled_character_has_the_same_class_in_both_libraries(name):
    """Only whole words have a rank here, so a word that tiktoken ends elsewhere shows."""
    characters = map(chr, [*range(0xD800), *range(0xF900, 0x20000)])
    settled = [c for c in characters if rank_words._has_a_settled_class(c)]
    text = "".join(f"a{c}a A{c}A{c}{c}!{c}1 {c}'{c}\n" for c in settled)
    words = [word.encode() for word in regex.findall(SPECS[name].pattern, text)]
    ranks = {entry: n for n, entry in enumerate({*words, *(bytes([b]) for b in range(256))})}
    library = tiktoken.Encoding(
        name, pat_str=SPECS[name].pattern, mergeable_ranks=ranks, special_tokens={}
    )
    assert len(settled) > 50_000 and library.encode_ordinary(text) == [*map(ranks.get, words)]


@pytest.mark.parametrize("name", NAMES)
def test_the_index_holds_the_ranks_of_the_whole_file(name, home):
    load(name, home / "indexes")
    indexed, whole = load(name, home / "indexes"), load(name, None)
    assert indexed.ranks == whole.ranks
    ids = range(-1, whole.ids()[-1] + 2)
    assert [*map(indexed.piece, ids)] == [*map(whole.piece, ids)]


@pytest.mark.parametrize("name", ["R50K", "CL100K", "O200K", "TEKKEN", "QWEN", "LLAMA3"])
def test_a_grouped_pattern_finds_the_same_words(name):
    """Every run of bytes has a rank here, so each word is one token and each boundary shows."""
    pattern, rng = getattr(patterns, name), random.Random(name)
    assert patterns.grouped(pattern) != pattern
    fragments = [*FRAGMENTS, *MORE_FRAGMENTS, *" \n\r\t'" * 8]
    texts = ["".join(rng.choices(fragments, k=rng.randint(1, 7))) for _ in range(5000)]
    texts += [any_script(rng)[:10] for _ in range(500)]
    runs = {bytes([byte]) for byte in range(256)}
    for data in map(str.encode, texts):
        runs |= {data[start:end] for end in range(len(data) + 1) for start in range(end)}
    ranks = {run: rank for rank, run in enumerate(runs)}
    plain, grouped = (
        tiktoken.Encoding(name, pat_str=each, mergeable_ranks=ranks, special_tokens={})
        for each in (pattern, patterns.grouped(pattern))
    )
    for text in texts:
        assert grouped.encode(text) == plain.encode(text), text


def test_many_or_long_texts_go_on_to_the_whole_file(home):
    encoding, rng = load("r50k_base", home / "indexes"), random.Random(1)
    for text in [*(any_script(rng) for _ in range(20)), "word 你好 " * 100_000]:
        assert encoding.count(text) == len(vocabularies.reference_ids("r50k_base", text))
    assert load("r50k_base", home / "indexes").piece(50_000) == b" grids"


@pytest.mark.parametrize("damage", [b"", b"junk", "cut", "flip", "other"])
def test_a_damaged_index_is_built_again(tmp_path, damage):
    load("r50k_base", tmp_path)
    (path,) = tmp_path.iterdir()
    good = path.read_bytes()
    if damage == "other":
        load("p50k_base", tmp_path / "other")
        damage = next((tmp_path / "other").iterdir()).read_bytes()
    flipped = good[:-5000] + bytes([good[-5000] ^ 1]) + good[-4999:]
    path.write_bytes({"cut": good[:-1], "flip": flipped}.get(damage, damage))
    assert load("r50k_base", tmp_path).encode("hello world") == [31373, 995]
    assert path.read_bytes() == good


def test_a_home_that_cannot_be_written_works_without_an_index(tmp_path):
    (tmp_path / "file").touch()
    assert load("r50k_base", tmp_path / "file" / "indexes").encode("hello world") == [31373, 995]


@pytest.mark.parametrize("special", [False, True])
def test_counting_in_threads_gives_tiktokens_count(home, monkeypatch, special):
    monkeypatch.setattr("tokui.encodings.adapters.tiktoken_encoding._WORTH_THREADS", 1000)
    rng = random.Random(2)
    text = random_text(rng, 150_000) + "你好" * 70_000 + random_text(rng, 50_000)
    encoding = load("r50k_base", home / "indexes").configured(special=special)
    assert encoding.count(text) == len(vocabularies.reference_ids("r50k_base", text, special))
