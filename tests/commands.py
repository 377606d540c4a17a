"""Running commands in tests: quickly in this process, or for real in another."""

import subprocess
import sys

TOKUI = (sys.executable, "-m", "tokui")


def spawn(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*TOKUI, *map(str, arguments)], **pipes | options)


def assert_refused(result, code, *words):
    """One line on standard error that holds the words, and no result."""
    assert (result.code, result.out, result.err.count("\n")) == (code, "", 1), result
    assert all(word in result.err for word in words), result.err
