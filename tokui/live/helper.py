"""The app's side of the helper process, which loads and runs tokenizers so that no key waits.

Building a vocabulary stops every thread of a process, so it cannot be a thread's work. The two
processes share only two pipes. `helper_process.py` is the other side.
"""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from tokui.errors import UnavailableError
from tokui.live.helper_process import EncodingSource, on_encoding
from tokui.progress import Progress

MOST_DEATHS = 3  # after that the helper is not started again
_PATIENCE = 0.01  # seconds that one frame may wait for the helper
# The helper gets the app's import path, and so never imports from the user's folder.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from tokui.live.helper_process import serve; serve()"
)


class HelperEndedError(UnavailableError):
    """The helper process ended before it answered."""

    def __init__(self) -> None:
        super().__init__("the process that counts in the background has ended")


class LateError(Exception):
    """The helper has not answered within a frame. Ask again in a later one."""


class Helper:
    """Calls functions in the helper process, which starts on first use and again after it ends.

    `answered` is called when a late answer comes, and `ended` when the process ends by itself.
    Both are called from another thread.
    """

    def __init__(self, answered: Callable[[], object], ended: Callable[[], object]) -> None:
        self.deaths = 0
        self._answered, self._ended = answered, ended
        self._lock, self._numbers = Lock(), count()
        self._requests: SimpleQueue[bytes] | None = None  # None while there is no process
        self._waiting: dict[int, tuple[Future[Any], Progress | None]] = {}
        self._late: tuple[object, Future[Any]] | None = None
        self._patience = _PATIENCE

    @property
    def is_running(self) -> bool:
        return self._requests is not None

    def submit(
        self, function: Callable[..., Any], *arguments: object, progress: Progress | None = None
    ) -> Future[Any]:
        """Start a call. It never waits, even if the helper has stopped reading."""
        future: Future[Any] = Future()
        number = next(self._numbers)
        request = pickle.dumps((number, function, arguments))
        with self._lock:
            if self.deaths >= MOST_DEATHS:
                future.set_exception(HelperEndedError())
                return future
            if self._requests is None:
                self._requests = SimpleQueue()
                Thread(target=self._run_process, args=[self._requests], daemon=True).start()
            self._waiting[number] = future, progress
            self._requests.put(request)
        return future

    def call_soon(self, function: Callable[..., Any], *arguments: object) -> Any:
        """From the UI thread: make a short call, or raise `LateError` when the frame's time is up.

        The late answer is kept for the same call in a later frame.
        """
        call = function, arguments
        if self._late and not self._late[1].done():
            raise LateError
        if self._late and self._late[0] == call:
            future = self._late[1]
        else:
            future, since = self.submit(function, *arguments), time.monotonic()
            wait([future], max(self._patience, 0))
            self._patience -= time.monotonic() - since
            if not future.done():
                self._late = call, future
                future.add_done_callback(lambda _: self._answered())
                raise LateError
        if future.exception():  # the job that takes over reports it
            raise LateError
        return future.result()

    def next_frame(self) -> None:
        self._patience = _PATIENCE

    def stop(self) -> None:
        """End the process for good. It also ends by itself when the app's process does."""
        with self._lock:
            self.deaths, self._ended = MOST_DEATHS, lambda: None
            if self._requests:
                self._requests.put(b"")

    def _run_process(self, requests: SimpleQueue[bytes]) -> None:
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                self._serve(requests)
        finally:
            with self._lock:
                self.deaths += 1
                waiting, self._waiting, self._requests = self._waiting, {}, None
            self._ended()  # first, so that the app has dropped the jobs that now fail
            for future, _ in waiting.values():
                future.set_exception(HelperEndedError())

    def _serve(self, requests: SimpleQueue[bytes]) -> None:
        """Start the process, and hand out its answers until it ends."""
        with subprocess.Popen(
            [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl+C in the user's own editor is not meant for it
        ) as process:
            assert process.stdout
            Thread(target=_write_all, args=[requests, process.stdin], daemon=True).start()
            try:
                while True:
                    self._take(*pickle.load(process.stdout))
            finally:
                process.kill()
                requests.put(b"")

    def _take(self, number: int, kind: str, value: Any) -> None:
        future, progress = self._waiting[number]
        if kind != "progress":
            del self._waiting[number]
            (future.set_result if kind == "result" else future.set_exception)(value)
        elif progress:
            progress(*value)


@dataclass(frozen=True, slots=True)
class HelperEncoding:
    """Calls functions on the helper's copy of one encoding, which is their first argument."""

    helper: Helper
    source: EncodingSource

    def run(self, special: bool, function: Callable[..., Any], *arguments: object) -> Any:
        """From a worker thread: wait for the answer. If the helper ends, ask the next one."""
        while True:
            future = self.helper.submit(on_encoding, self.source, special, function, *arguments)
            ended = isinstance(future.exception(), HelperEndedError)
            if not ended or self.helper.deaths >= MOST_DEATHS:
                return future.result()

    def run_soon(self, special: bool, function: Callable[..., Any], *arguments: object) -> Any:
        return self.helper.call_soon(on_encoding, self.source, special, function, *arguments)


def _write_all(requests: SimpleQueue[bytes], pipe: Any) -> None:
    with suppress(OSError, ValueError), pipe:
        for request in iter(requests.get, b""):
            pipe.write(request)
            pipe.flush()
