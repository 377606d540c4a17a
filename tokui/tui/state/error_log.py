"""A private file that records unexpected errors, with none of the user's text."""

import os
import time
import traceback
from pathlib import Path

from tokui.errors import reason
from tokui.live.helper_process import HelperError

_LARGEST = 1 << 20  # bytes; past this, the file starts again


class ErrorLog:
    """Writes where an error happened. Its message is left out, since it may quote the text."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "errors.log"
        self.errors: list[BaseException] = []

    def record(self, error: BaseException) -> str:
        """Write the traceback, and return a sentence for the user."""
        self.errors.append(error)
        said = f"tokui met an unexpected error ({type(error).__name__})."
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            is_full = self.path.exists() and self.path.stat().st_size > _LARGEST
            with open(self.path, "wb" if is_full else "ab", opener=_private) as file:
                file.write(_describe(error).encode("utf-8", "replace"))
        except OSError as failure:
            return f"{said} The details could not be written to {self.path}: {reason(failure)}."
        return f"{said} The details, without your text, are in {self.path}"


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def _describe(error: BaseException) -> str:
    lines = [time.strftime("%Y-%m-%d %H:%M:%S\n")]
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    for link in reversed(chain):
        lines += ["Traceback (most recent call last):\n", *traceback.format_tb(link.__traceback__)]
        lines.append(f"{type(link).__module__}.{type(link).__qualname__}\n\n")
        if isinstance(link, HelperError):
            lines.append(f"In the helper process:\n{link}\n\n")
    return "".join(lines)
