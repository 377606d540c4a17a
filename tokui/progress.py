"""How long work reports its progress, and how it is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from tokui.errors import TokuiError

Progress = Callable[[str, int, int | None], None]  # what is being done, how much, and of how much

_current_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)


class CancelledError(TokuiError):
    """The work was stopped, by the user or because its result is no longer needed."""

    def __init__(self) -> None:
        super().__init__("the work was cancelled")


@contextmanager
def cancelled_by(cancel: Event) -> Iterator[None]:
    """Make `stop_if_cancelled` watch this event, in all the code that runs inside the block."""
    token = _current_cancel.set(cancel)
    try:
        yield
    finally:
        _current_cancel.reset(token)


def current_cancel() -> Event:
    """Return the event that cancels the present work, for code that waits on another process."""
    return _current_cancel.get() or Event()


def stop_if_cancelled() -> None:
    """Raise `CancelledError` if the work was cancelled. Every long loop calls this.

    Encoding a text calls it between parts, so a loop that encodes needs no call of its own.
    """
    if (cancel := _current_cancel.get()) and cancel.is_set():
        raise CancelledError
