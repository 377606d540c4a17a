"""`tokui count` against a bare tiktoken script, and the memory of `count` and `inspect`."""

import re
import sys
from statistics import median

from benchmarks.corpus import text_of
from benchmarks.processes import peak_megabytes, timed
from benchmarks.stage import written
from tests.terminal import TOKUI
from tests.vocabularies import HOME

_READ = "import sys; text = open(sys.argv[1], encoding='utf-8', newline='').read(); "
_BARE = (
    _READ + "import tiktoken; print(len(tiktoken.get_encoding('o200k_base').encode_ordinary(text)))"
)
_GIGATOKEN = (
    _READ
    + "import gigatoken; print(len(gigatoken.Tokenizer.from_tiktoken(sys.argv[2]).encode(text)))"
)


def _medians(runs, *commands):
    """Run the commands by turns, after one round that warms the caches."""
    rounds = [[timed(*command) for command in commands] for _ in range(runs + 1)][1:]
    assert all(int(row[0][1]) == int(row[1][1]) for row in rounds)
    return [median(seconds for seconds, _ in column) for column in zip(*rounds, strict=True)]


def _row(work, ours, bare, most):
    return (
        work,
        f"{ours:.2f} s against {bare:.2f} s, {ours / bare:.2f}×",
        f"≤ {most}×",
        ours <= most * bare,
    )


def rows():
    path = written(text_of("prose", 2000))
    count, script = (TOKUI, "count", path), (sys.executable, "-c", _BARE, path)
    ours, bare, priced = _medians(11, count, script, (*count, "-m", "gpt-4o"))
    yield _row("`count` on 2 KB", ours, bare, 0.45)
    yield _row("`count -m gpt-4o` on 2 KB", priced, bare, 0.7)
    written(text_of("prose", 25_000_000))
    peer = sys.executable, "-c", _GIGATOKEN, path, HOME / "vocab/o200k_base.tiktoken"
    ours, bare, fastest = _medians(5, count, script, peer)
    yield _row("`count` on 25 MB", ours, bare, 0.7)
    said = f"{fastest:.2f} s, {fastest / bare:.2f}×"
    yield "gigatoken on the same 25 MB (its ids are not always tiktoken's)", said, "", True
    (spaces, _), (prose, _) = (
        timed(TOKUI, "lint", written(text))
        for text in ("x" + " " * 1_000_000 + "\n", text_of("prose", 1_000_000))
    )
    yield _row("`lint` on a million trailing spaces, against 1 MB of prose", spaces, prose, 3)
    no_cut = re.sub(r"[^一-龥]", "", text_of("Chinese", 30_000_000))[:9_000_000]
    for work, text, options, most in (
        ("`count` on 200 MB", text_of("prose", 200_000_000), ["count"], 200),
        ("`count` on 27 MB of Chinese with no punctuation", no_cut, ["count"], 200),
        ("`inspect --json` on 5 MB", text_of("prose", 5_000_000), ["inspect", "--json"], 300),
        ("`inspect --json` on 20 MB", text_of("prose", 20_000_000), ["inspect", "--json"], 300),
    ):
        peak = peak_megabytes(TOKUI, *options, written(text))
        yield f"{work}: peak memory", f"{peak:.0f} MB", f"≤ {most} MB", peak <= most
