"""The app while it starts, while it loads in the background, and while it does nothing."""

import shutil
import sys
import time
from functools import partial
from itertools import repeat
from pathlib import Path

from benchmarks.corpus import text_of
from benchmarks.rows import CHECKOUTS, by_turns, on_page, ratio_row
from benchmarks.stage import KB, MB, SIZE, Stage, baseline_key, folder
from tests.terminal import Terminal

_NEW_KEYS = "жфыэюяцчшщъьбгдзийлп"  # in no corpus
# Seconds from each key to the next, in three launches. Loading takes a second or two.
_PAUSES = ([0.1] * 20, [0.3, 0.1, 0.5, 0.2, 0.7, 0.1, 0.4], [0.7, 0.6, 0.1, 0.4, 0.2, 0.3])


def rows():
    yield from _launches()
    work = "the slowest key while the pinned encodings load"
    slowest = [max(_first_keys(each, pauses) for pauses in _PAUSES) for each in CHECKOUTS]
    yield on_page(ratio_row(work, slowest, baseline_key(), 0.5))
    work = "the slowest key while a newly chosen `tokenizer.json` loads"
    yield on_page(ratio_row(work, [*map(_choosing, CHECKOUTS)], baseline_key()))
    yield _idling()


def _launch(derived=(), **options):
    for name in derived:
        shutil.rmtree(folder() / name, ignore_errors=True)
    with Stage(text_of("prose", KB), **options) as stage:
        return stage.first_count()


def _empty_launch():
    with Terminal(sys.executable, Path(__file__).with_name("empty_app.py"), size=SIZE) as terminal:
        output = b""
        while b"ready" not in output:
            output += terminal.receive(1)
            assert time.perf_counter() - terminal.started < 60, "the empty app never drew"
        return time.perf_counter() - terminal.started


def _launches():
    baseline = partial(_launch, baseline=True)
    firsts = (partial(_launch, ("indexes", "prices"), checkout=each) for each in CHECKOUTS)
    first_base, *first = by_turns(3, baseline, *firsts)
    for checkout in CHECKOUTS:  # the derived files are made again
        with Stage(text_of("prose", KB), checkout=checkout) as stage:
            stage.wait_until_idle()
    usual = (partial(_launch, checkout=each) for each in CHECKOUTS)
    base, empty, *ours = by_turns(7, baseline, _empty_launch, *usual)
    yield on_page(ratio_row("launch to the first exact count", ours, base, 0.5))
    yield on_page(ratio_row("launch of an empty Textual app", [empty], base))
    yield on_page(ratio_row("the first launch ever, which builds an index", first, first_base, 1))


def _first_keys(checkout, pauses):
    with Stage(text_of("prose", KB), checkout=checkout) as stage:
        stage.first_count()
        return max(stage.type_with_pauses(_NEW_KEYS, pauses))


def _choosing(checkout):
    with Stage(text_of("prose", MB), checkout=checkout) as stage:
        stage.wait_until_idle()
        stage.send("\x0csmollm")
        stage.wait_for("SmolLM")
        stage.send("\r")
        stage.output_until("oading")
        return max(stage.type_with_pauses(_NEW_KEYS, repeat(0.1), with_total=False))


def _idling():
    with Stage(text_of("prose", KB)) as stage:
        stage.wait_until_idle()
        stage.type(2)
        time.sleep(2)
        before = stage.cpu_seconds()
        time.sleep(3)
        used = stage.cpu_seconds() - before
    return "idle for 3 s", f"{1000 * used:.1f} ms of CPU", "near zero: ≤ 0.1%", used <= 0.003
