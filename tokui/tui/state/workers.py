"""Background jobs. A job's result comes back as a message, so no thread touches a widget."""

import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Protocol, TypeVar

from tokui.errors import TokuiError
from tokui.progress import CancelledError, cancelled_by
from tokui.tui.state.error_log import ErrorLog

T = TypeVar("T")
Step = Callable[[], object]
_REPORT_EVERY = 0.05  # seconds


class Timer(Protocol):
    """A call that is waiting for its time."""

    def stop(self) -> None: ...


class Job:
    """One piece of background work, with its progress. It can be cancelled."""

    def __init__(self, on_progress: Step) -> None:
        self.cancelled = Event()
        self.stage = ""  # what it is doing now
        self.share: float | None = None  # how much of that is done, if known
        self._on_progress = on_progress
        self._reported = 0.0

    def cancel(self) -> None:
        """Make the work raise `CancelledError` at its next `stop_if_cancelled`."""
        self.cancelled.set()

    def report(self, stage: str, done: int, total: int | None) -> None:
        """Take the progress of the work, from its thread."""
        is_new = stage != self.stage
        self.stage, self.share = stage, done / total if total else None
        if is_new or time.monotonic() - self._reported > _REPORT_EVERY:
            self._reported = time.monotonic()
            self._on_progress()


class Workers:
    """Runs jobs in daemon threads. With Textual's workers, a stalled download blocks quitting."""

    def __init__(
        self,
        post: Callable[[Step], object],
        after: Callable[[float, Step], Timer],
        changed: Step,
        notify_error: Callable[[str], None],
        error_log: ErrorLog,
    ) -> None:
        self.post = post  # from any thread: call this on the UI thread, then draw
        self.after = after  # call this on the UI thread in so many seconds
        self.notify_error = notify_error
        self.running = 0
        self._changed, self._error_log = changed, error_log
        self._vital = 0
        self._after_vital: Step | None = None

    def after_vital(self, then: Step) -> None:
        """Call `then` once pending writes finish. A second call runs it at once."""
        if self._vital and not self._after_vital:
            self._after_vital = then
        else:
            then()

    def start(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object] = lambda result: None,
        failed: Callable[[TokuiError], object] | None = None,
        *,
        vital: bool = False,
    ) -> Job:
        """Run `work` in a thread, and then `done` or `failed` on the UI thread.

        Without `failed`, a failure becomes a notice. Quitting waits for `vital` work, such as
        writing a file.
        """
        job = Job(lambda: self.post(self._changed))

        def finish(step: Step) -> None:
            self.running -= 1
            self._vital -= int(vital)
            try:
                step()
            finally:
                if self._after_vital and not self._vital:
                    self._after_vital()

        def fail(error: TokuiError) -> None:
            self.post(lambda: finish(lambda: (failed or self._tell)(error)))

        def thread() -> None:
            try:
                with cancelled_by(job.cancelled):
                    result = work(job)
            except TokuiError as error:
                fail(error)
            except BaseException as error:  # a library's panic too: the user's text must outlive it
                fail(TokuiError(self._error_log.record(error)))
            else:
                self.post(lambda: finish(lambda: done(result)))

        self.running += 1
        self._vital += int(vital)
        Thread(target=thread, daemon=True).start()
        return job

    def _tell(self, error: TokuiError) -> None:
        if not isinstance(error, CancelledError):
            self.notify_error(str(error))
