"""How a tokui process tunes Python, and how it ends. Importing the package changes none of this."""

import atexit
import contextlib
import gc
import os
import sys
from typing import NoReturn


def tune_for_commands() -> None:
    """Collect garbage seldom, since importing and loading make many objects and no garbage."""
    gc.set_threshold(500_000, 100)


def tune_for_launch() -> None:
    """Collect no garbage until `tune_for_keys`."""
    gc.disable()


def tune_for_keys() -> None:
    """Keep every pause short, in the app and in its helper process."""
    gc.freeze()  # what is loaded by now is never looked through again
    gc.set_threshold(20_000, 20, 100)  # a keystroke makes thousands of short-lived tuples
    gc.enable()
    sys.setswitchinterval(0.001)  # how long one thread may keep another waiting


def end(code: int) -> NoReturn:
    """Leave at once. An orderly exit would wait for threads, and free each vocabulary entry."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError, AttributeError):  # it may be closed
            stream.flush()
    os._exit(code)
