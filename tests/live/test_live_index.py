import random
from pathlib import Path

import pytest

from tests.texts import random_text
from tests.vocabularies import HUB, encoding, reference_ids
from tokui.live.index import LiveIndex
from tokui.text.editing.buffer import Buffer

TIKTOKEN = ("o200k_base", "o200k_harmony", "cl100k_base", "r50k_base", "p50k_edit")


def finish(index):
    while job := index.next_job():
        index.finish(job, job.run())


def live_ids(index):
    opening, closing = index.encoding.frame
    return [*opening, *index.tokens(0, len(index.buffer)).ids, *closing]


def edit(index, start, end, text):
    index.apply(index.buffer.replace(start, end, text))


def check_edits(name, special, seed=0):
    stable = Path(name).name if Path(name).is_absolute() else name  # not the temporary folder
    rng = random.Random(f"{stable}{special}{seed}")
    text = random_text(rng, 900)
    chosen = encoding(name).configured(special=special, bos_eos=special)
    index = LiveIndex(Buffer(text), chosen)
    for _ in range(120):
        start = rng.randint(0, len(text))
        end = min(start + rng.choice([0, 0, 1, 2, 40, 300]), len(text))
        new = random_text(rng, rng.choice([0, 1, 1, 2, 80]))
        text = text[:start] + new + text[end:]
        edit(index, start, end, new)
        finish(index)
        expected = reference_ids(name, text, special, bos_eos=special)
        assert live_ids(index) == expected
        assert index.total.tokens == len(expected)
    assert index.total == chosen.tally(text)


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("name", [*TIKTOKEN, *HUB])
def test_after_any_edits_the_ids_are_the_reference_librarys(name, special):
    check_edits(name, special)


def test_edits_that_are_only_marked_are_counted_later():
    rng = random.Random(3)
    index = LiveIndex(Buffer(random_text(rng, 900)), encoding("o200k_base"))
    for _ in range(100):
        edits = rng.randint(1, 3)
        for _ in range(edits):
            start = rng.randint(0, len(index.buffer) - 2)
            change = index.buffer.replace(start, start + rng.randint(0, 2), random_text(rng, 2))
            index.mark_edit(change)
        assert index.total is None
        index.settle_edit()
        if edits > 1:
            finish(index)
        assert index.total.tokens == len(reference_ids("o200k_base", index.buffer.text()))


@pytest.mark.parametrize("name", ["o200k_base", "google-t5/t5-small"])
def test_ranges_agree_with_the_whole_text(name):
    rng = random.Random(1)
    text = random_text(rng, 4000)
    index = LiveIndex(Buffer(text), encoding(name))
    finish(index)
    whole = encoding(name).tokenize(text)
    for _ in range(60):
        start, end = sorted(rng.sample(range(len(text)), 2))
        low, high = len(text[:start].encode()), len(text[:end].encode())
        spans = zip(whole.ids, whole.starts, whole.ends, strict=True)
        touching = [id for id, s, e in spans if s < high and (e > low or s >= low)]
        assert list(index.tokens(start, end).ids) == touching
        assert index.ids_later(start, end)() == touching
        assert index.tally(start, end).tokens == len(touching)
        count = rng.randrange(len(whole))
        head = text.encode()[: whole.starts[count]].decode(errors="ignore")
        assert index.position_after(count) == len(head)
    assert index.position_after(len(whole)) is None


def test_a_long_text_shows_any_range_before_its_total():
    text = "one two three. " * 20_000
    index = LiveIndex(Buffer(text), encoding("o200k_base"))
    assert index.total is None
    assert list(index.tokens(150_003, 150_013).ids) == reference_ids("o200k_base", " two three")
    assert index.total is None and index.progress < 0.1
    finish(index)
    assert index.total.tokens == len(reference_ids("o200k_base", text))


def test_text_with_no_cut_is_pending_and_a_stale_result_is_dropped():
    text = "我们继续学习" * 2000
    index = LiveIndex(Buffer(text), encoding("o200k_base"))
    stale = index.next_job()
    edit(index, 5, 5, "好")
    index.finish(stale, stale.run())
    assert index.total is None and index.tokens(0, 10) is None
    finish(index)
    assert live_ids(index) == reference_ids("o200k_base", text[:5] + "好" + text[5:])


def test_edits_between_jobs_lose_nothing():
    rng = random.Random(2)
    text = random_text(rng, 30_000) + "x" * 9000 + random_text(rng, 30_000)
    index = LiveIndex(Buffer(text), encoding("cl100k_base"))
    for _ in range(40):
        job = index.next_job()
        start = rng.randint(0, len(text))
        new = random_text(rng, rng.choice([1, 3000]))
        text = text[:start] + new + text[start + 2 :]
        edit(index, start, min(start + 2, len(index.buffer)), new)
        index.tokens(peek := rng.randrange(len(text) - 50), peek + 50)
        if job:
            index.finish(job, job.run())
    finish(index)
    assert live_ids(index) == reference_ids("cl100k_base", text)


def test_a_text_that_the_library_refuses_is_an_error_until_it_is_mended():
    index = LiveIndex(Buffer(" " * 1_000_000 + "a"), encoding("o200k_base"))
    finish(index)
    assert index.total is None and "too long a run" in index.error
    edit(index, 1, 1_000_000, "")
    assert index.error is None and index.total.tokens == 1
