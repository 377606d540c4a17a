"""The app against the baseline: the time of a key, and memory."""

from statistics import median, quantiles

from benchmarks.corpus import text_of
from benchmarks.rows import CHECKOUTS, Row, on_page, ratio_row
from benchmarks.stage import END, KB, MB, PAGE_DOWN, Stage, baseline_key
from tests.vocabularies import SMOLLM, T5

_KEYS = 8  # at each of the start, the middle and the end
_LAUNCHES = 5  # by turns, for the rows that compare checkouts: the speed drifts between launches
_SIZES = {KB: "2 KB", MB: "1 MB", 10 * MB: "10 MB"}


def rows():
    yield on_page(Row("the baseline's key, in 2 KB", f"{1000 * baseline_key():.0f} ms"))
    peaks = {}
    for kind in ("prose", "code", "Chinese"):
        for size in _SIZES:
            yield from _text(kind, size, peaks)
    for size in (KB, 10 * MB):
        now, *beside = peaks["prose", size]
        said = [f"{peak:.0f} MB" for peak in (now, *beside)]
        met = now <= min(beside, default=now) + 100
        work = f"memory of all processes, with {_SIZES[size]}"
        yield on_page(Row(work, said[0], "≤ 100 MB more than beside it", met, *said[1:]))
    growth = max(peaks[kind, 10 * MB][0] - peaks[kind, KB][0] for kind, _ in peaks)
    yield "peak memory at 10 MB, above 2 KB", f"{growth:.0f} MB", "", True
    yield from _other_keys()


def _typing(stage, keys=_KEYS):
    times = []
    for where in ("start", "middle", "end"):
        stage.go_to(where)
        times += stage.type(keys)
    return times


def _text(kind, size, peaks):
    """The usual key. Prose is measured with more keys, and for each checkout."""
    is_main, work = kind == "prose", f"a key in {_SIZES[size]} of {kind}"
    is_largest = is_main and size == 10 * MB
    is_compared = is_main and not is_largest
    checkouts = CHECKOUTS if is_main else CHECKOUTS[:1]
    times, megabytes = [[] for _ in checkouts], [[] for _ in checkouts]
    busy, opened = [], []
    for number, checkout in [*enumerate(checkouts)] * (_LAUNCHES if is_compared else 1):
        with Stage(text_of(kind, size), checkout=checkout) as stage:
            if is_largest:
                opened.append(_opening(stage))
                busy.append(median(_while_counting(stage)))
            stage.wait_until_idle()
            times[number] += _typing(stage, 2 * _KEYS if is_largest else _KEYS)
            megabytes[number].append(stage.peak_megabytes())
    peaks[kind, size] = [*map(max, megabytes)]
    medians = [*map(median, times)]
    row = ratio_row(work, medians, baseline_key(), 0.15 if is_main else 0.5)
    if is_compared:
        target = f"{row.target}, and no slower than beside it"
        row = row._replace(target=target, met=row.met and medians[0] == min(medians))
    yield row._replace(on_page=is_compared)
    yield ratio_row(
        f"{work}: 95th percentile", [quantiles(t, n=20)[-1] for t in times], baseline_key(), 1
    )
    if is_largest:
        work = "a key in 10 MB, while the other encodings count"
        yield on_page(ratio_row(work, busy, baseline_key(), 0.15))
        yield on_page(Row("opening 10 MB", opened[0], "", True, *opened[1:]))


def _opening(stage):
    first = stage.output_until("counting") - stage.started
    return f"tokens at {first:.1f} s, total at {stage.first_count():.1f} s"


def _while_counting(stage):
    stage.draw(b"")
    times = stage.type(2)
    while "ing…" in stage.text and len(times) < 40:
        times += stage.type(2)
    return times


def _other_keys():
    for work, kind, options, reference, most in (
        ("with gpt-4o's cost and gauge, 1 MB", "prose", ("-m", "gpt-4o"), "o200k_base", 0.5),
        ("in one 1 MB line", "line", (), "o200k_base", 1),
        ("with t5, 1 MB", "prose", ("-e", "t5"), T5, 1),
        ("with t5, in one 1 MB line", "line", ("-e", "t5"), T5, 1),
        ("with smollm, 1 MB", "prose", ("-e", "smollm"), SMOLLM, 1),
    ):
        with Stage(text_of(kind, MB), *options, reference=reference) as stage:
            stage.wait_until_idle()
            yield ratio_row(f"a key {work}", [median(_typing(stage, 4))], baseline_key(), most)
            for key, times in _moves(stage):
                yield ratio_row(f"{key} {work}", [median(times)], baseline_key(), 1)
    with Stage(text_of("prose", MB)) as stage:
        stage.wait_until_idle()
        stage.send("\x1bOR\x1b[Z")  # Compare, and back to the editor
        stage.wait_for("─ Compare")
        stage.wait_until_idle()
        typed = median(stage.type(2 * _KEYS))
        yield ratio_row("a key in Compare, four encodings, 1 MB", [typed], baseline_key(), 1)


def _moves(stage):
    stage.go_to("middle")
    yield "Enter", stage.enter(3)
    yield "Page Down", [stage.whole_frame(PAGE_DOWN) for _ in range(3)]
    stage.go_to("start")
    stage.send("\x1be" * 2)  # BOS/EOS on and off, so that the end is not simply remembered
    stage.wait_for("counting")
    stage.wait_until_idle()
    yield "jump to the end", [stage.whole_frame(END)]
