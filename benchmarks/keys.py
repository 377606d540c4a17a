"""The app against the baseline: the time of a key, and memory."""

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


def baseline_keys():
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
    before = baseline_keys()
    measured = []  # work, times, target for the median, target for the 95th percentile
    peaks = {}
    for kind in ("prose", "code", "Chinese"):
        for label, size in (("2 KB", KB), ("1 MB", MB), ("10 MB", 10 * MB)):
            with Stage(text_of(kind, size)) as stage:
                stage.wait_until_idle()
                most = 0.15 if kind == "prose" else 0.5
                measured.append((f"a key in {label} of {kind}", _typing(stage), most, 1))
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
        stage.send("\x1bOR\x1b[Z")  # Compare, and back to the editor
        stage.wait_for("─ Compare")
        stage.wait_until_idle()
        measured.append(("a key in Compare, four encodings, 1 MB", stage.type(3 * _KEYS), 1, None))
    base = median(before + baseline_keys())

    yield "the baseline: a key in 2 KB", f"{1000 * base:.1f} ms", "", True
    for work, times, most, most_95 in measured:
        ratio, ratio_95 = median(times) / base, quantiles(times, n=20)[-1] / base
        said, target = f"{1000 * median(times):.1f} ms, {ratio:.2f}×", f"≤ {most}×"
        if most_95:
            said, target = f"{said}; p95 {ratio_95:.2f}×", f"{target}; p95 ≤ {most_95}×"
        yield work, said, target, ratio <= most and (not most_95 or ratio_95 <= most_95)
    growth = max(peaks[kind, 10 * MB] - peaks[kind, KB] for kind in ("prose", "code", "Chinese"))
    yield "peak memory at 10 MB, above 2 KB", f"{growth:.0f} MB", "≤ 150 MB", growth <= 150
