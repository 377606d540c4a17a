"""Starting the real programs on a text, and timing what they draw."""

import atexit
import os
import shutil
import sys
import tempfile
import time
from functools import cache
from hashlib import sha1
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import median

from benchmarks.corpus import MIDDLE, text_of
from benchmarks.rows import CHECKOUTS
from tests import vocabularies
from tests.terminal import TOKUI, Terminal, children
from tokui.encodings.store.rank_specs import PUBLISHER

SIZE = 160, 45
START, END, PAGE_DOWN = "\x1b[1;5H", "\x1b[1;5F", "\x1b[6~"
KB, MB = 2_000, 1_000_000
# In no corpus. Real words, so that most keys need vocabulary entries that none before did.
_TYPED = "съешь§ещё§этих§мягких§французских§булок§да§выпей§же§чаю§"
_QUIET = 0.05  # seconds of silence that end a key's output
_PINNED = 'pinned = ["o200k_base", "cl100k_base", "r50k_base", "claude"]\n'
_WINDOW = 4000


@cache
def folder() -> Path:
    """A scratch folder, with this process's environment pointed at the real vocabularies."""
    path = Path(tempfile.mkdtemp(prefix="tokui-bench-"))
    atexit.register(shutil.rmtree, path)
    key = sha1(f"{PUBLISHER}/o200k_base.tiktoken".encode()).hexdigest()
    shutil.copy(vocabularies.HOME / "vocab" / "o200k_base.tiktoken", path / key)
    (path / "vocab").symlink_to(vocabularies.HOME / "vocab")
    (path / "config.toml").write_text(_PINNED)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    os.environ |= {"TOKUI_HOME": str(path), "TOKUI_OFFLINE": "1", "TIKTOKEN_CACHE_DIR": str(path)}
    return path


def program(checkout=CHECKOUTS[0]):
    """The command that runs a checkout's code."""
    return "env", f"PYTHONPATH={checkout}", TOKUI


@cache
def baseline_key():
    """The seconds of the baseline's usual key."""
    with Stage(text_of("prose", KB), baseline=True) as stage:
        stage.wait_until_idle()
        return median(stage.type(40))


def written(text: str, name="text.txt") -> Path:
    shutil.rmtree(folder() / "drafts", ignore_errors=True)
    (folder() / "last-model").unlink(missing_ok=True)
    path = folder() / name
    path.write_text(text, "utf-8")
    return path


class Stage(Terminal):
    """tokui, or the baseline, with a plain model of its text for the exact totals."""

    _unparsed = b""

    def __init__(
        self,
        text,
        *options,
        baseline=False,
        reference="o200k_base",
        checkout=CHECKOUTS[0],
        name="text.txt",
    ):
        self._reference, self.model, self.cursor = reference, text, 0
        self.total = self._count(text)
        self._baseline, self._keys = baseline, cycle(_TYPED)
        command = [sys.executable, Path(__file__).with_name("baseline.py")]
        command = command if baseline else program(checkout)
        super().__init__(*command, written(text, name), *options, size=SIZE)

    def output_until(self, *wanted):
        """Wait for raw output that holds some texts, and return when it came. Nothing is parsed."""
        output, deadline = b"", time.perf_counter() + 120
        while not all(text.encode() in output for text in wanted):
            assert time.perf_counter() < deadline, f"never saw {wanted}"
            output += self.receive(1)
        self._unparsed += output
        return time.perf_counter()

    def first_count(self):
        """Seconds from the launch to the exact total."""
        return self.output_until(f"{self.total:,} tokens") - self.started

    def type_with_pauses(self, keys, pauses, *, with_total=True):
        """Like `type`, at a given pace. Each key must be a character that is not on the screen."""
        times = []
        for key, pause in zip(keys, pauses, strict=False):
            before = self.total
            self.insert(key)
            total = [f"{self.total:,} tokens"] * (with_total and self.total != before)
            since = time.perf_counter()
            self.send(key)
            times.append(self.output_until(key, *total) - since)
            while (left := since + pause - time.perf_counter()) > 0:
                self._unparsed += self.receive(left)
        return times

    def draw(self, data):
        unparsed, self._unparsed = self._unparsed, b""
        super().draw(unparsed + data)

    def shows_total(self):
        return f" {self.total:,} tokens" in self.text

    def wait_until_idle(self):
        while True:
            self.wait_for(lambda text: self.shows_total() and "ing…" not in text, 300)
            if not (data := self.receive(0.15)):
                return
            self.draw(data)

    def timed(self, keys, done, since=None, quiet=_QUIET):
        """Seconds until the output made `done` true. It is timed as it comes, and parsed after."""
        since = since or time.perf_counter()
        self.send(keys)
        elapsed = None
        while elapsed is None:
            assert time.perf_counter() - since < 120, f"no answer to {keys!r}:\n{self.text}"
            chunks = []
            while data := self.receive(quiet):
                chunks.append((time.perf_counter(), data))
            for at, data in chunks:
                self.draw(data)
                if elapsed is None and done():
                    elapsed = at - since
        return elapsed

    def go_to(self, where):
        if where == "middle":
            self.send(f"\x06{MIDDLE}")
            self.wait_for("selection")
            self.send("\x1b")
            self.wait_for("^t Next")
        self.send({"start": START, "middle": "\x1b[D", "end": END}[where])
        self.cursor = {"start": 0, "middle": self.model.index(MIDDLE), "end": len(self.model)}[
            where
        ]
        self.wait_until_idle()

    def type(self, count):
        """Seconds from each key until both it and the new exact total are on the screen."""
        times = []
        for key in islice(self._keys, count):
            self.insert(key)
            seen = self._in_editor(key)
            times.append(
                self.timed(key, lambda k=key, s=seen: self._in_editor(k) > s and self.shows_total())
            )
        return times

    def enter(self, count):
        times = []
        for _ in range(count):
            self.insert("\n")
            line = f"Ln {self.model.count(chr(10), 0, self.cursor) + 1},"
            times.append(
                self.timed("\r", lambda line=line: line in self.text and self.shows_total())
            )
        return times

    def whole_frame(self, keys):
        """Seconds from a key until the last byte of what it redraws."""
        before = self.lines
        since = last = time.perf_counter()
        self.send(keys)
        while self.lines == before or not self.shows_total():
            chunks = [self.receive(30)]
            assert chunks[0], f"no answer to {keys!r}:\n{self.text}"
            while chunks[-1]:
                last = time.perf_counter()
                chunks.append(self.receive(_QUIET))
            self.draw(b"".join(chunks))
        return last - since

    def peak_megabytes(self):
        """The sum of the peaks of the app's processes. Linux only."""
        statuses = (Path(f"/proc/{id}/status").read_text() for id in self._processes())
        return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024

    def cpu_seconds(self):
        tasks = (
            t for id in self._processes() for t in Path(f"/proc/{id}/task").glob("*/schedstat")
        )
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def _processes(self):
        return self.process.pid, *children(self.process.pid)

    def insert(self, text):
        """Only a window is encoded again: its far edges split the same way before and after."""
        head, tail = self.model[: self.cursor], self.model[self.cursor :]
        before, after = head[-_WINDOW:], tail[:_WINDOW]
        self.total += self._count(before + text + after) - self._count(before + after)
        self.model, self.cursor = head + text + tail, self.cursor + len(text)

    def _count(self, text):
        return len(vocabularies.reference_ids(self._reference, text))

    def _in_editor(self, key):
        if self._baseline:
            return self.text.count(key)
        framed = takewhile(lambda line: line[0] != "╰", self.lines[2:])
        return sum(line.split("│")[1].count(key) for line in framed)
