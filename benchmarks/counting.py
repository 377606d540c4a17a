"""`tokui count` against a bare tiktoken script, hard texts, and the memory of commands."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from benchmarks.corpus import text_of
from benchmarks.processes import peak_megabytes, timed
from benchmarks.rows import CHECKOUTS, Row, by_turns, on_page, ratio_row
from benchmarks.stage import folder, program, written
from tests.vocabularies import HOME

_READ = "import sys; text = open(sys.argv[1], encoding='utf-8', newline='').read(); "
_BARE = (
    _READ + "import tiktoken; print(len(tiktoken.get_encoding('o200k_base').encode_ordinary(text)))"
)
_GIGATOKEN = (
    _READ
    + "import gigatoken; print(len(gigatoken.Tokenizer.from_tiktoken(sys.argv[2]).encode(text)))"
)


def rows():
    yield from _against_tiktoken()
    yield from _hard_texts()
    yield from _memory()


def _medians(runs, *commands):
    return by_turns(runs, *(partial(lambda command: timed(*command)[0], c) for c in commands))


def _against_tiktoken():
    path = written(text_of("prose", 2000))
    counts = [(*program(checkout), "count", path) for checkout in CHECKOUTS]
    script, priced = (sys.executable, "-c", _BARE, path), (*counts[0], "-m", "gpt-4o")
    assert len({int(timed(*command)[1]) for command in (script, priced, *counts)}) == 1
    bare, priced, *ours = _medians(5, script, priced, *counts)
    yield on_page(ratio_row("`count` on 2 KB, against a bare tiktoken script", ours, bare, 0.45))
    yield ratio_row("`count -m gpt-4o` on 2 KB", [priced], bare, 0.7)
    written(text_of("prose", 25_000_000))
    assert int(timed(*script)[1]) == int(timed(*counts[0])[1])
    peer = sys.executable, "-c", _GIGATOKEN, path, HOME / "vocab/o200k_base.tiktoken"
    bare, fastest, *ours = _medians(3, script, peer, *counts)
    yield on_page(ratio_row("`count` on 25 MB, against the same script", ours, bare, 0.4))
    yield ratio_row("gigatoken on those 25 MB (its ids are not always tiktoken's)", [fastest], bare)


def _hard_texts():
    """Each against prose of the same size."""
    for work, options, text in (
        (
            "Claude on 200 KB of combining marks",
            ("count", "-e", "claude"),
            "a" + "\u0301\u0316" * 50_000,
        ),
        ("`lint` on a million trailing spaces", ("lint",), "x" + " " * 1_000_000 + "\n"),
    ):
        path = written(text_of("prose", len(text.encode())))
        (prose,) = _medians(3, (*program(), *options, path))
        written(text)
        yield ratio_row(
            f"{work}, against prose", _medians(3, (*program(), *options, path)), prose, 3
        )


def _memory():
    chinese = re.sub(r"[^一-龥]", "", text_of("Chinese", 30_000_000))[:9_000_000]
    signs = "".join(Random(0).choices("\x01\x02\x03~^", k=2 << 20))  # one token for each byte
    cases = (
        ("`count` on 200 MB", text_of("prose", 200_000_000), 200),
        ("`count` on 27 MB of Chinese with no punctuation", chinese, 200),
        ("`inspect --json` on 5 MB", text_of("prose", 5_000_000), 300),
        ("`inspect --json` on 20 MB", text_of("prose", 20_000_000), 300),
        ("`inspect --json` on the longest text with no safe cut that it takes", signs, 300),
    )

    def measure(number):
        work, text, _ = cases[number]
        (path := folder() / f"memory-{number}.txt").write_text(text, "utf-8")
        return peak_megabytes(*program(), *work.split("`")[1].split(), path)

    with ThreadPoolExecutor(2) as pool:  # memory needs no quiet machine
        peaks = list(pool.map(measure, range(len(cases))))
    for (work, _, most), peak in zip(cases, peaks, strict=True):
        row = Row(f"{work}: peak memory", f"{peak:.0f} MB", f"≤ {most} MB", peak <= most)
        yield row._replace(on_page="200 MB" in work)
