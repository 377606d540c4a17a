"""Training on 5 MB, against the bare library on the same text with the same settings."""

import statistics
import sysconfig
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tokui.analysis.training.train import ALGORITHMS, train
from tokui.encodings.trainer import untrained

_BYTES = 5_000_000
_SIZE = 8000
_RUNS = {"bpe": 2, "wordpiece": 2, "unigram": 1}  # Unigram takes twenty times as long
_RATIO = 1.5
_STALL = 0.1  # seconds


def rows() -> list[tuple[str, str, str, bool]]:
    text = _corpus()
    found = []
    stalls = []
    for algorithm, name in ALGORITHMS.items():
        bare, ours = [], []
        for _ in range(_RUNS[algorithm]):  # in turns, so that both meet the same noise
            bare.append(_timed(partial(_bare, text, algorithm))[0])
            seconds, stall = _timed(partial(train, [text], algorithm, _SIZE))
            ours.append(seconds)
            stalls.append(stall)
        mine, theirs = statistics.median(ours), statistics.median(bare)
        measured = f"{mine / theirs:.2f}× ({mine:.2f} s against {theirs:.2f} s)"
        found.append((f"train {name} on 5 MB", measured, f"≤ {_RATIO}×", mine <= _RATIO * theirs))
    worst = max(stalls)
    work = "longest stall of another thread while training"
    return [*found, (work, f"{worst * 1000:.0f} ms", f"≤ {_STALL * 1000:.0f} ms", worst <= _STALL)]


def _corpus() -> str:
    """Python's own library: real code and prose that every machine has."""
    data = bytearray()
    for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py"), key=_shallow_first):
        data += path.read_bytes()
        if len(data) >= _BYTES:
            break
    return data[:_BYTES].decode("utf-8", "ignore")


def _shallow_first(path: Path) -> tuple[int, Path]:
    return len(path.parts), path


def _bare(text: str, algorithm: str) -> None:
    tokenizer, trainer = untrained(algorithm, _SIZE)
    tokenizer.train_from_iterator(text.splitlines(keepends=True), trainer)
    tokenizer.to_str()


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    """How long the work takes in a thread, and the longest that this one is kept waiting."""
    with ThreadPoolExecutor(1) as pool:
        start = last = time.perf_counter()
        stall = 0.0
        future = pool.submit(work)
        while not future.done():
            time.sleep(0.005)
            now = time.perf_counter()
            stall, last = max(stall, now - last), now
        future.result()
    return last - start, stall
