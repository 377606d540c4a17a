"""`tokui count` against a bare tiktoken script."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.corpus import text_of
from benchmarks.stage import written
from tests.terminal import TOKUI

_BARE = (
    "import sys, tiktoken; text = open(sys.argv[1], encoding='utf-8', newline='').read(); "
    "print(len(tiktoken.get_encoding('o200k_base').encode_ordinary(text)))"
)
# Through a small parent, since a child's peak starts from that of the process that forked it.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _timed(*command):
    since = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return time.perf_counter() - since, int(output)


def rows():
    for label, size, runs, most in (
        ("a small file", 2000, 11, 1.25),
        ("25 MB", 25_000_000, 5, 1.1),
    ):
        path = written(text_of("prose", size))
        pairs = [
            (_timed(TOKUI, "count", path), _timed(sys.executable, "-c", _BARE, path))
            for _ in range(runs)
        ]
        assert all(ours[1] == bare[1] for ours, bare in pairs)
        ours, bare = (median(pair[side][0] for pair in pairs) for side in (0, 1))
        said = f"{ours:.2f} s against {bare:.2f} s, {ours / bare:.2f}×"
        yield f"`count` on {label}", said, f"≤ {most}×", ours <= most * bare
    path = written(text_of("prose", 200_000_000))
    peak = _timed(sys.executable, "-c", _PEAK, TOKUI, "count", path)[1] / 1024
    yield "`count` on 200 MB: peak memory", f"{peak:.0f} MB", "≤ 200 MB", peak <= 200
