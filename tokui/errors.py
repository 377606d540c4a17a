"""The expected failures. Each message is one line with the cause and, if there is one, the cure."""


class TokuiError(Exception):
    """A failure that the user is told of in words, never with a traceback.

    `cause` says what went wrong, and `cure` what the user can do about it. Code that needs one of
    them reads the field. It never searches the message.
    """

    exit_code = 2

    def __init__(self, cause: str = "", *, cure: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        message = super().__str__()
        return f"{message}; {self.cure}" if self.cure else message


class CheckFailedError(TokuiError):
    """The command ran, and its check did not pass."""

    exit_code = 1


class InputError(TokuiError, ValueError):
    """Bad usage or bad input."""

    def at(self, place: str) -> "InputError":
        """The same error with its place in front, such as a file's name or "row 3"."""
        return InputError(f"{place}: {self.cause}", cure=self.cure)


class UnavailableError(TokuiError):
    """An encoding or a service is not available."""

    exit_code = 3


def reason(error: OSError) -> str:
    """Return the system's words for a failure, without Python's errno and quoting."""
    return (error.strerror or str(error)).lower()
