import os
import pickle
import random
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from threading import Event

import pytest
from tokenizers import Tokenizer, pre_tokenizers

from tests.drawing import PLAIN, drawn
from tests.texts import random_text
from tokui.analysis.training.experiment import (
    compare_algorithms,
    size_curve,
    train_other_algorithms,
)
from tokui.analysis.training.merge_history import merge_history
from tokui.analysis.training.train import ALGORITHMS, TooSmallError, train
from tokui.progress import CancelledError, cancelled_by
from tokui.render.reports.training import render_comparison, render_curve, render_step

CLASSIC = " ".join(["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3)
MIXED = random_text(random.Random(1), 3000)


@pytest.fixture(scope="module")
def classic():
    return train([CLASSIC], "bpe", 300)


def test_the_classic_example(classic):
    history = merge_history(classic)
    assert history.steps[0].count == 9
    assert classic.encoding.piece(history.steps[1].id) == b"est"
    assert [classic.encoding.piece(id) for id in history.cut(2).ids[-4:]] == [
        b"w",
        b"i",
        b"d",
        b"est",
    ]
    assert list(history.cut(len(history.steps)).ids) == classic.encoding.encode(CLASSIC)
    assert "n│e│w│est" in drawn(render_step(history, 2, PLAIN), 200)
    assert f"gives {classic.size} entries, not the 300" in classic.shortfall


def test_each_merge_is_the_commonest_pair_of_its_step():
    trained = train([MIXED], "bpe", 330)
    split = pre_tokenizers.ByteLevel(add_prefix_space=False).pre_tokenize_str(MIXED)
    reference = Tokenizer.from_str(trained.data.decode())
    words = [" ".join(f"<{reference.token_to_id(c)}>" for c in word) for word, _ in split]
    for step in merge_history(trained).steps:
        pairs = Counter(pair for word in words for pair in pairwise(word.split()))
        pair = f"<{step.left}>", f"<{step.right}>"
        assert step.count == pairs[pair] == max(pairs.values())
        words = [word.replace(" ".join(pair), f"<{step.id}>") for word in words]
    assert (step.size, step.tokens) == (330, len(reference.encode(MIXED).ids))


def test_a_trained_bpe_spells_any_later_text(classic):
    assert classic.encoding.decode(classic.encoding.encode(MIXED)) == MIXED


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_least_size_is_told_and_possible(algorithm):
    with pytest.raises(TooSmallError, match="least possible size") as error:
        train([MIXED], algorithm, 5)
    assert train([MIXED], algorithm, error.value.least).size == error.value.least


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_command_writes_an_encoding(tokui, tmp_path, algorithm):
    path = tmp_path / "tokenizer.json"
    options = ("--algorithm", algorithm, "--vocab-size", 280, "-o", path, "--json")
    result = tokui("train", *options, stdin=CLASSIC).json
    reference = Tokenizer.from_file(str(path))
    assert result["vocab_size"] == reference.get_vocab_size()
    ids = tokui("encode", "-e", path, "-t", "lowest", "--json").json["ids"]
    assert ids == reference.encode("lowest").ids


def test_the_command_refuses_without_harm(tokui, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text(CLASSIC)
    for arguments, message in [
        (("-t", " \n", "-o", path), "nothing to train on"),
        (("-t", "a", "--vocab-size", -1, "-o", path), "least possible size is 256"),
        (("-t", "a", "--vocab-size", 10**30), "too large"),
        ((path, "-o", path), "a text to train on"),
        ((path, "-o", tmp_path / "no" / "t.json"), "no folder"),
    ]:
        result = tokui("train", *arguments, "--force")
        assert (result.code, message in result.err) == (2, True), result.err
    assert path.read_text() == CLASSIC


def test_files_and_texts_train_alike(tokui, classic, tmp_path):
    (tmp_path / "a.txt").write_text(CLASSIC, "utf-16")
    tokui("train", tmp_path / "a.txt", "--vocab-size", 300, "-o", tmp_path / "t.json")
    assert (tmp_path / "t.json").read_bytes() == classic.data


def test_cancelling_ends_the_child_and_prints_nothing(monkeypatch, capfd):
    children, start, cancel = [], subprocess.Popen, Event()

    def watched(*arguments, **options):
        children.append(start(*arguments, **options))
        return children[-1]

    monkeypatch.setattr(subprocess, "Popen", watched)
    monkeypatch.setattr(sys, "stdin", None)
    with cancelled_by(cancel), pytest.raises(CancelledError):
        train([MIXED * 50], "unigram", 500, lambda *_: cancel.set())
    assert children[0].returncode not in (None, 0)
    assert capfd.readouterr() == ("", "")


def test_the_child_ends_when_its_parent_is_gone():
    command = [sys.executable, "-m", "tokui.encodings.trainer"]
    job = pickle.dumps(([os.urandom(1 << 20).hex(" ", 5)], "unigram", 5000))
    child = subprocess.run(command, input=job, capture_output=True, check=False)
    assert (child.returncode, child.stderr) == (1, b"")
    assert b'"least"' not in child.stdout


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
def test_the_curve_falls_to_the_real_count(algorithm):
    trained = train([CLASSIC], algorithm, 300)
    curve = size_curve(trained)
    assert curve.points[0][0] == trained.least
    assert curve.points[0][1] > curve.points[-1][1] == trained.encoding.count(CLASSIC)
    assert drawn(render_curve(curve, PLAIN, 38), 38).splitlines()[9].endswith("─" * 30)


def test_the_extremes_show_the_trade_off(classic):
    result = compare_algorithms(train_other_algorithms(classic), "low lowest [/\x1b")
    rows = {reading.name: reading for reading in result.readings}
    assert list(rows) == ["characters", "BPE", "WordPiece", "Unigram", "words"]
    assert result.unseen == ("lowest", "[", "/", "\x1b")
    assert [rows[name].unknown for name in ("characters", "BPE", "words")] == [3, 0, 4]
    assert "⟨lowest⟩" in drawn(render_comparison(result, PLAIN), 38)


def test_a_text_that_is_one_huge_word_is_trained_in_slices():
    history = merge_history(train(["a" * 300_000], "bpe", 260))
    assert [history.encoding.piece(step.id) for step in history.steps[:2]] == [b"aa", b"aaaa"]
    assert history.steps[0].tokens == 150_000
