"""The app against the baseline: keys, launch, a large file, memory and idling."""

import re
import time
from statistics import median, quantiles

from benchmarks.corpus import text_of
from benchmarks.stage import END, PAGE_DOWN, Stage
from tests.vocabularies import SMOLLM, T5

KB, MB = 2_000, 1_000_000
_KEYS = 20  # at each of the start, the middle and the end
_PLACES = ("start", "middle", "end")


def _typing(stage):
    times = []
    for where in _PLACES:
        stage.go_to(where)
        times += stage.type(_KEYS)
    return times


def _baseline():
    with Stage(text_of("prose", KB), baseline=True) as stage:
        stage.wait_until_idle()
        return stage.type(2 * _KEYS)


def _other_keys(stage):
    stage.go_to("middle")
    yield "Enter", stage.enter(10)
    yield "Page Down", [stage.whole_frame(PAGE_DOWN) for _ in range(15)]
    jumps = []
    for _ in range(3):
        stage.send("\x1be" * 2)  # BOS/EOS on and off, so that the end is not simply remembered
        stage.go_to("start")
        jumps.append(stage.whole_frame(END))
    yield "jump to the end", jumps


def rows():
    before = _baseline()
    measured = []  # work, times, target for the median, target for the 95th percentile
    peaks = {}
    for kind in ("prose", "code", "Chinese"):
        for label, size in (("2 KB", KB), ("1 MB", MB), ("10 MB", 10 * MB)):
            with Stage(text_of(kind, size)) as stage:
                stage.wait_until_idle()
                measured.append((f"a key in {label} of {kind}", _typing(stage), 0.5, 1))
                peaks[kind, size] = stage.figure("VmHWM") / 1024
    for work, kind, options, reference, target in (
        ("with gpt-4o's cost and gauge, 1 MB", "prose", ("-m", "gpt-4o"), "o200k_base", (0.5, 1)),
        ("in one 1 MB line", "line", (), "o200k_base", (1, None)),
        ("with t5, 1 MB", "prose", ("-e", "t5"), T5, (1, None)),
        ("with t5, in one 1 MB line", "line", ("-e", "t5"), T5, (1, None)),
        ("with smollm, 1 MB", "prose", ("-e", "smollm"), SMOLLM, (1, None)),
    ):
        with Stage(text_of(kind, MB), *options, reference=reference) as stage:
            stage.wait_until_idle()
            measured.append((f"a key {work}", _typing(stage), *target))
            measured += [(f"{key} {work}", times, 1, None) for key, times in _other_keys(stage)]
    with Stage(text_of("prose", MB)) as stage:
        stage.wait_until_idle()
        stage.send("\x1bOR")
        stage.wait_for("─ Compare")
        stage.wait_until_idle()
        measured.append(("a key in Compare, four encodings, 1 MB", stage.type(3 * _KEYS), 1, None))
    base = median(before + _baseline())

    yield "the baseline: a key in 2 KB", f"{1000 * base:.1f} ms", "", True
    for work, times, most, most_95 in measured:
        ratio, ratio_95 = median(times) / base, quantiles(times, n=20)[-1] / base
        said = f"{1000 * median(times):.1f} ms, {ratio:.2f}×" + f"; p95 {ratio_95:.2f}×" * bool(
            most_95
        )
        target = f"≤ {most}×" + f"; p95 ≤ {most_95}×" * bool(most_95)
        yield work, said, target, ratio <= most and (not most_95 or ratio_95 <= most_95)
    growth = max(peaks[kind, 10 * MB] - peaks[kind, KB] for kind in ("prose", "code", "Chinese"))
    yield "peak memory at 10 MB, above 2 KB", f"{growth:.0f} MB", "≤ 150 MB", growth <= 150
    yield from launch()
    yield from large_file()
    yield from idling()


def launch():
    times = {True: [], False: []}
    for _ in range(8):
        for baseline in times:
            with Stage(text_of("prose", KB), baseline=baseline) as stage:
                times[baseline].append(stage.timed("", stage.shows_total, stage.started))
    base, ours = (median(times[baseline][1:]) for baseline in (True, False))
    said = f"{ours:.2f} s against {base:.2f} s, {ours / base:.2f}×"
    yield "launch to the first exact count", said, "≤ 1.25×", ours <= 1.25 * base


def large_file():
    def tokens_show():
        return (
            bool(re.search(r"│ +1 \d+ \d+ \d+", stage.text)) and "pending, counting" in stage.text
        )

    with Stage(text_of("prose", 10 * MB)) as stage:
        stage.wait_for(lambda text: tokens_show())
        first = time.perf_counter() - stage.started
        stage.wait_for(lambda text: stage.shows_total())
        said = f"tokens at {first:.1f} s, total at {time.perf_counter() - stage.started:.1f} s"
        yield "opening 10 MB", said, "visible tokens first, with progress", True
        stage.wait_until_idle()
        since = time.perf_counter()
        stage.send("\x0csmollm\r")
        stage.wait_for(lambda text: tokens_show() and "smollm" in text)
        first = time.perf_counter() - since
        times = []
        for key in "жфыэюя":
            times.append(stage.timed(key, lambda key=key: key in stage.text, quiet=0.02))
        meanwhile = "pending" in stage.text
        said = f"tokens at {first:.1f} s; a key meanwhile {1000 * median(times):.0f} ms"
        yield "switching to smollm on 10 MB", said, "the same, and typing possible", meanwhile


def idling():
    with Stage(text_of("prose", KB)) as stage:
        stage.wait_until_idle()
        stage.type(2)
        time.sleep(2)
        before = stage.cpu_seconds()
        time.sleep(5)
        used = stage.cpu_seconds() - before
    yield "idle for 5 s", f"{1000 * used:.1f} ms of CPU", "none", used < 0.001
