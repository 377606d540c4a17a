"""Running commands in tests: quickly in this process, or for real in another."""

import subprocess
import sys

from tests.vocabularies import encoding

TOKUI = (sys.executable, "-m", "tokui")


def load_once(monkeypatch):
    """Let commands share the suite's loaded vocabularies, since a load takes 0.4 s."""
    monkeypatch.setattr("tokui.cli.options.load_encoding", lambda name, *_: encoding(name))


def spawn(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*TOKUI, *map(str, arguments)], **pipes | options)


def assert_refused(result, code, *words):
    """One line on standard error that holds the words, and no result."""
    assert (result.code, result.out, result.err.count("\n")) == (code, "", 1), result
    assert all(word in result.err for word in words), result.err
