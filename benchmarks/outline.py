"""The Outline: a key on 1 MB of Markdown, and a folder of 5,000 files."""

import json
import time
from statistics import median

from benchmarks.corpus import text_of, tool
from benchmarks.processes import timed
from benchmarks.rows import by_turns, ratio_row
from benchmarks.stage import SIZE, Stage, baseline_key, folder, written
from tests.terminal import TOKUI, Terminal

_OUTLINE, _NEXT_PANE, _DOWN = "\x1b9", "\x1b[Z", "\x1b[B"
_INTO_THE_UPDATE = 0.2  # seconds more after a key, so that the next one meets the tree's update


def rows(size=1_000_000, files=5000, keys=8, runs=3):
    yield from _keys(size, keys)
    yield from _many_tools()
    yield from _folder(files, runs)


def _markdown(size):
    """Prose with a heading before every fourth paragraph, on three levels, and some code."""
    blocks = []
    for number, paragraph in enumerate(text_of("prose", size).split("\n\n")):
        if number % 4 == 0:
            level = 1 if number % 200 == 0 else 2 if number % 20 == 0 else 3
            blocks.append(f"{'#' * level} Part {number // 4}")
        if number % 10 == 9:
            blocks.append(f"```python\n# example {number}\nprint({number})\n```")
        blocks.append(paragraph)
    return "\n\n".join(blocks)


def _keys(size, keys):
    base = baseline_key()
    with Stage(_markdown(size)) as stage:
        stage.wait_until_idle()
        stage.go_to("middle")
        opening = stage.timed(_OUTLINE, lambda: "█" in stage.text)
        moves = [stage.whole_frame(_DOWN) for _ in range(keys)]
        stage.send(_NEXT_PANE)
        stage.wait_until_idle()
        typed = stage.type(keys)
        for where in ("start", "end"):
            stage.go_to(where)
            typed += stage.type(keys)
        slowly, updates = [], []
        for _ in range(keys // 2):
            time.sleep(_INTO_THE_UPDATE)
            slowly += stage.type(2)[:1]
        for _ in range(3):
            stage.wait_until_idle()
            since = time.perf_counter()
            stage.type(2)
            updates.append(stage.timed("", lambda: "updating…" not in stage.text, since))
    label = f"{size / 1e6:g} MB of Markdown"
    for work, times in (
        (f"a key with Outline open, {label}", typed),
        ("the same, while the tree is made again", slowly),
        ("Down in that Outline", moves),
    ):
        ratio = median(times) / base
        yield work, f"{1000 * median(times):.1f} ms, {ratio:.2f}×", "≤ 1×", ratio <= 1
    said = f"{opening:.2f} s; {median(updates):.2f} s after typing"
    yield f"the tree of {label}: first, and again", said, "", True


def _many_tools(count=5000):
    request = {"model": "gpt-4o", "messages": [], "tools": [*map(tool, range(count))]}
    path = written(json.dumps(request, indent=2), "request.json")
    for flags in ((), ("--json",)):
        commands = [(TOKUI, name, path, *flags) for name in ("chat", "outline")]
        chat, outline = by_turns(5, *(lambda each=each: timed(*each)[0] for each in commands))
        work = f"`{' '.join(('outline', *flags))}` on {count:,} tools, against `chat`"
        yield ratio_row(work, [outline], chat, 1.5)._replace(on_page=not flags)


def _folder(files, runs):
    top = _repository(files)
    counts, commands, firsts, totals = [], [], [], []
    for _ in range(runs):
        seconds, output = timed(TOKUI, "count", top)
        counts.append(seconds)
        total = int(output.splitlines()[-1].split()[0])
        commands.append(timed(TOKUI, "outline", top, "--depth", "1")[0])
        first, complete = _app_times(top, total)
        firsts.append(first)
        totals.append(complete)
    count, first = median(counts), median(firsts)
    yield (
        f"a folder of {files:,} files: launch to first rows",
        f"{first:.2f} s",
        "≤ 1 s",
        first <= 1,
    )
    for work, times in (("its total in the app", totals), ("its total from `outline`", commands)):
        ratio = median(times) / count
        said = f"{median(times):.2f} s against {count:.2f} s for `count`, {ratio:.2f}×"
        yield work, said, "≤ 1.2×", ratio <= 1.2


def _repository(files):
    """Files of 1 to 9 KB of Python's own source, on three levels of folders."""
    top, code = folder() / "repository", text_of("code", 400_000)
    for number in range(files):
        path = top / f"package{number % 12}" / f"part{number % 250}" / f"file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        start = number * 7919 % 390_000
        path.write_text(code[start : start + 1000 * (1 + number % 9)], "utf-8")
    return top


def _app_times(top, total):
    """Seconds from the launch to the first rows, and to the total, read from the raw output."""
    first, output = None, b""
    with Terminal(TOKUI, top, size=SIZE) as terminal:
        while f"{total:,} tokens".encode() not in output:
            output += terminal.receive(1)
            seconds = time.perf_counter() - terminal.started
            assert seconds < 120, "the total never came"
            if first is None and b"package0/" in output:
                first = seconds
    return first, seconds
