"""The file that calls are recorded in. Nothing that goes wrong here can reach a call."""

import contextlib
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from tokui.errors import InputError, reason
from tokui.recorder import append
from tokui.recorder.lines import RelayedCall, line_of


class LogFile:
    """A new file that only its owner can read. It is removed again if it stays empty."""

    def __init__(self, path: Path | None, warn: Callable[[str], None]) -> None:
        """With no path, the name is calls.jsonl, or the first free one of calls-2.jsonl and on."""
        self.path, descriptor = _create(path)
        self.calls = self.lines = 0
        self.problems: Counter[str] = Counter()
        self._warn = warn
        self._thread = ThreadPoolExecutor(1)
        self._writer = subprocess.Popen(
            [sys.executable, "-I", "-S", append.__file__],
            stdin=subprocess.PIPE,
            stdout=descriptor,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        os.close(descriptor)

    def add(self, call: RelayedCall) -> None:
        """Record a call in the background."""
        self.calls += 1
        self._thread.submit(self._write, call)

    def close(self) -> None:
        self._thread.shutdown()
        self._writer.communicate()
        with contextlib.suppress(OSError):
            if not self.path.stat().st_size:
                self.path.unlink()

    def _write(self, call: RelayedCall) -> None:
        assert self._writer.stdin and self._writer.stderr
        try:
            line, problems = line_of(call)
            self.problems.update(problems)
            self._writer.stdin.write(line)
            self._writer.stdin.flush()
            if failure := int(self._writer.stderr.readline()):
                raise OSError(failure, os.strerror(failure))
            self.lines += 1
        except Exception as error:  # in this thread, it would otherwise be lost
            cause = reason(error) if isinstance(error, OSError) else type(error).__name__
            problem = f"A call could not be written to {self.path}: {cause}"
            if problem not in self.problems:
                self._warn(f"{problem}. The program goes on.")
            self.problems[problem] += 1


def _create(wanted: Path | None) -> tuple[Path, int]:
    numbers = count(2)
    path = wanted or Path("calls.jsonl")
    while True:
        try:
            return path, os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
        except FileExistsError:
            if wanted:
                raise InputError(f"{path} already exists", cure="name a new file") from None
            path = Path(f"calls-{next(numbers)}.jsonl")
