"""The expected failures. Each message is one line with the cause and, if there is one, the cure."""


class TokuiError(Exception):
    """A failure that the user is told of in words, never with a traceback."""

    exit_code = 2


class CheckFailedError(TokuiError):
    """The command worked, and the answer is no."""

    exit_code = 1


class InputError(TokuiError, ValueError):
    """Bad usage or bad input."""


class UnavailableError(TokuiError):
    """An encoding or a service cannot be had."""

    exit_code = 3


def reason(error: OSError) -> str:
    """The system's words for a failure, without Python's errno and quoting."""
    return (error.strerror or str(error)).lower()
