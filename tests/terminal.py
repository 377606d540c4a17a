"""A program in a real pseudo-terminal, with a model of the screen that it draws."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

TOKUI = str(Path(sys.executable).with_name("tokui"))


class Terminal:
    def __init__(self, *command, size=(100, 30), env=None, piped=None, cwd=None):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = bytearray()
        environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=slave if piped is None else subprocess.PIPE,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env=environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        if piped is not None:
            self.process.stdin.write(piped)
            self.process.stdin.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    @property
    def lines(self):
        cells = self.screen.buffer
        columns = range(self.screen.columns)
        return ["".join(cells[y][x].data for x in columns) for y in range(self.screen.lines)]

    @property
    def text(self):
        return "\n".join(self.lines)

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def send(self, keys):
        data = keys.encode() if isinstance(keys, str) else keys
        while data:
            data = data[os.write(self._master, data[:4096]) :]

    def receive(self, timeout):
        """The next output, not yet on the screen. Empty after `timeout`, or at the end."""
        try:
            ready = select.select([self._master], [], [], timeout)[0]
            return os.read(self._master, 1 << 20) if ready else b""
        except OSError:
            time.sleep(min(timeout, 0.01))
            return b""

    def draw(self, data):
        self.output += data
        self._stream.feed(data)

    def wait_for(self, wanted, timeout=60):
        """Wait until the screen holds a text, or satisfies a function of its text."""
        deadline = time.monotonic() + timeout
        while not (wanted(self.text) if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in:\n{self.text}"
            self.draw(self.receive(0.05))
            while data := self.receive(0):
                self.draw(data)

    def wait_for_exit(self):
        self.wait_for(lambda text: self.process.poll() is not None)
        return self.process.returncode


def children(id):
    """The ids of the processes that a process has started. Linux only."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(path.read_text().rpartition(")")[2].split()[1]) == id:
                found.append(int(path.parent.name))
    return found
