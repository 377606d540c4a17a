import json
import random
import re
from functools import cache

import pytest
from hypothesis import given, settings
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from tests import vocabularies
from tests.drawing import PLAIN, drawn
from tests.texts import random_text, texts
from tests.vocabularies import BERT, GPT2, HUB, SMOLLM, T5, encoding, reference_ids
from tokui.analysis.explain.algorithms import total
from tokui.analysis.explain.trace import LONGEST_TRACED, MOST_LEAVES, explain, explain_all
from tokui.encodings.adapters.tokenizers_encoding import TokenizersEncoding
from tokui.render.reports.explain import render_trace

pytestmark = pytest.mark.slow
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
SHAPES = ("llama2", "metaspace", "suffix", "prefix_space", "ignore_merges", "unigram_bytes")


@cache
def small(shape):
    """The tokenizer.json of a small tokenizer, in a shape that no stored one has."""
    source = random.Random(1)
    corpus = [random_text(source, 12).replace("🦩", "").replace("Ж", "") for _ in range(300)]
    options = {"vocab_size": 400, "show_progress": False, "special_tokens": ["<unk>", "<s>"]}
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True))
    trainer = trainers.BpeTrainer(**options)
    if shape == "llama2":
        steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.normalizer = normalizers.Sequence(steps)
    elif shape == "metaspace":
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    elif shape == "suffix":
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        marks = {"end_of_word_suffix": "</w>", "continuing_subword_prefix": "##"}
        trainer = trainers.BpeTrainer(**options, **marks)
    elif shape == "unigram_bytes":
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(unk_token="<unk>", **options)
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=shape == "prefix_space")
    tokenizer.train_from_iterator(corpus, trainer)
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    if shape in ("llama2", "metaspace"):
        model["vocab"] |= {entry: id for id, entry in enumerate(BYTES, len(model["vocab"]))}
    elif shape == "unigram_bytes":
        model["vocab"] += [[entry, 0.0] for entry in BYTES]
    elif shape == "ignore_merges":
        model["merges"], model["ignore_merges"] = model["merges"][:40], True
    model["byte_fallback"] = shape in ("llama2", "metaspace", "unigram_bytes")
    return json.dumps(spec)


@cache
def small_pair(shape):
    return TokenizersEncoding(shape, small(shape).encode(), shape), Tokenizer.from_str(small(shape))


def traced_ids(tokenizer, text):
    traces = list(explain_all(tokenizer, text))
    for trace in traces:  # the ids are those that the replay reached, not the library's
        assert trace.how.ids == trace.ids if trace.how else len(trace.ids) == 1
    return [id for trace in traces for id in trace.ids]


@pytest.mark.parametrize("name", ["o200k_base", "cl100k_base", "r50k_base", *HUB])
def test_every_trace_ends_in_the_real_ids(name):
    source = random.Random(name)
    for special in (False, True):
        tokenizer = encoding(name).configured(special=special)
        for text in (random_text(source, 15) for _ in range(40)):
            assert traced_ids(tokenizer, text) == reference_ids(name, text, special), text


@pytest.mark.parametrize("name", ["qwen.tiktoken", "llama3.tiktoken"])
@settings(max_examples=40)
@given(text=texts)
def test_traces_of_other_rank_files_end_in_tiktokens_ids(name, text):
    tokenizer = encoding(name).configured(special=True)
    assert traced_ids(tokenizer, text) == tokenizer.encode(text)


@pytest.mark.parametrize("shape", SHAPES)
def test_traces_of_other_shapes_end_in_the_real_ids(shape):
    ours, reference = small_pair(shape)
    source = random.Random(shape)
    for special in (False, True):
        reference.encode_special_tokens = not special
        for text in (random_text(source, 15) for _ in range(40)):
            expected = reference.encode(text).ids
            assert traced_ids(ours.configured(special=special), text) == expected, text


@pytest.mark.parametrize("shape", ["llama2", "metaspace", "prefix_space"])
def test_a_stretch_from_the_middle_gets_no_space_in_front(shape):
    ours, _ = small_pair(shape)
    text = random_text(random.Random(2), 120)
    parts = list(ours.cuts.parts([text], 6))
    assert len(parts) > 5
    for part, before in parts:
        trace = explain(ours, part, 0, before)
        assert list(trace.ids) == ours.encode_part(part, before)[: len(trace.ids)]


@pytest.mark.parametrize(
    ("name", "text", "offset", "word"),
    [
        ("o200k_base", "one two three", 5, " two"),
        ("o200k_base", "one two three", 3, " two"),
        ("o200k_base", "one two three", 99, " three"),
        ("qwen.tiktoken", "e\u0301e\u0301e\u0301 a b", 7, " a"),
        (GPT2, "你好 🚀 two", 3, " 🚀"),
        (BERT, "one   Twö", 4, "Twö"),
        (T5, "ﬁﬁﬁ two three", 6, "two"),
        ("characters", "one two", 5, " two"),
    ],
)
def test_the_word_under_the_cursor(name, text, offset, word):
    trace = explain(encoding(name), text, offset)
    assert trace.text == text[trace.start : trace.end] == word


def test_hub_and_tiktoken_make_the_same_merges():
    hub, ranks = (explain(encoding(n), " tokenization", 0).how for n in (GPT2, "r50k_base"))
    assert [step.id for step in hub.steps] == [step.id for step in ranks.steps]
    assert [step.rank + 256 for step in hub.steps] == [step.rank for step in ranks.steps]


def test_a_whole_word_that_no_merge_reaches():
    trace = explain(encoding("llama3.tiktoken"), " việc", 0)
    assert len(trace.ids) == 1
    assert trace.how.steps[-1].rank is None
    assert "No merge leads to it" in drawn(render_trace(trace, None, PLAIN, 120), 120)


def test_missing_bytes_unknowns_and_specials_are_told():
    assert "dropped" in explain(encoding(SMOLLM), "\x04", 0).notes[0]
    assert "unknown token" in explain(encoding(T5), "🦩", 0).notes[0]
    assert "does not split" in explain(encoding(BERT), "a" * 101, 0).notes[0]
    special = explain(encoding("o200k_base").configured(special=True), "a<|endoftext|>", 4)
    assert special.ids == (199999,)
    assert explain(encoding(BERT), "  ", 0) is None


def test_the_next_best_split_is_second_of_all_splits():
    path = vocabularies.hub_path(T5, "tokenizer.json")
    scores = dict(json.loads(path.read_bytes())["model"]["vocab"])

    def totals(rest):
        starts = [n for n in range(1, len(rest) + 1) if rest[:n] in scores]
        return [scores[rest[:n]] + t for n in starts for t in totals(rest[n:])] if rest else [0]

    how = explain(encoding(T5), "unbelievably", 0).how
    expected = sorted(totals("▁unbelievably"), reverse=True)[:2]
    assert [total(how.steps), total(how.next_best)] == pytest.approx(expected)


def test_a_long_word_is_bounded():
    text = "".join(random.Random(3).choices("abcdefgh", k=1000))
    trace = explain(encoding("o200k_base"), text, 500)
    assert list(trace.ids) == reference_ids("o200k_base", text)
    assert len(trace.how.leaves) <= MOST_LEAVES
    assert encoding("o200k_base").decode(trace.how.ids) in text[450:550]
    assert "A long word" in trace.notes[0]
    longer = explain(encoding(GPT2), "a" * (LONGEST_TRACED + 1), 0)
    assert longer.how is None
    assert list(longer.ids) == reference_ids(GPT2, "a" * (LONGEST_TRACED + 1))


def test_the_tree_after_a_step():
    trace = explain(encoding("r50k_base"), "there", 0)
    lines = [line.rstrip() for line in drawn(render_trace(trace, 2, PLAIN, 60), 60).splitlines()]
    start = lines.index("Merges  step 2 of 4")
    assert [line[:17].rstrip() for line in lines[start + 1 : start + 5]] == [
        "t   h   e   r   e",
        "│   ╰─┬─╯   │   │",
        "│     │     ╰─┬─╯",
        "t     he      re",
    ]
    assert lines[start + 3].split()[-5:] == ["▸2", "r", "+", "e", "260"]


@pytest.mark.parametrize("width", [38, 78])
@pytest.mark.parametrize("name", ["o200k_base", GPT2, T5, BERT, "bytes"])
def test_drawings_fit_and_keep_every_rank(name, width):
    text = " internationalization 🦩你好 [/bold]\x1b[9m\0\ud800" + " " * 70 + "=" * 64 + "\r\n"
    for trace in explain_all(encoding(name), text, cropped=True):
        out = drawn(render_trace(trace, None, PLAIN, width), width)
        if hasattr(trace.how, "leaves") and trace.how.steps:
            rows = re.findall(r"(?m)^[ │╰╯─┬├]*(\d+) .* ([\d,]+)$", out[out.index("Merges") :])
            ranks = {(str(n), f"{step.rank:,}") for n, step in enumerate(trace.how.steps, 1)}
            assert ranks <= set(rows)  # so no row was wrapped


def test_the_command_lists_words_steps_and_ids(tokui):
    words = tokui("explain", "-t", "Hello tokenization", "--json").json["words"]
    assert [word["text"] for word in words] == ["Hello", " tokenization"]
    assert words[1]["ids"] == reference_ids("o200k_base", " tokenization")
    assert words[1]["steps"][0] == {
        "pair": [" ", "t"],
        "rank": 260,
        "at": 0,
        "id": 260,
        "piece": " t",
    }
    neighbours = {n["text"]: n["ids"] for n in words[0]["neighbours"]}
    assert set(neighbours) == {"Hello", " Hello", "hello", " hello", "HELLO", " HELLO"}
    assert all(ids == reference_ids("o200k_base", text) for text, ids in neighbours.items())


def test_the_command_at_its_limits(tokui):
    assert "--limit 0" in tokui("explain", "-t", "a b c", "--limit", 2).err
    assert "no word" in tokui("explain", "-t", "").err
    result = tokui("explain", "-t", "a", "-e", "heuristic")
    assert (result.code, "is an estimate" in result.err) == (2, True)


def test_only_the_first_word_is_shown_with_the_space_that_a_normaliser_adds():
    traces = explain_all(small_pair("llama2")[0], "the token")
    assert [(t.text, t.normalised) for t in traces] == [("the", "▁the"), (" token", "▁token")]
