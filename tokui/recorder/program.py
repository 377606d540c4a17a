"""Run the user's program so that it gets its signals, and ends, as it would without tokui."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

_NAMES = ("INT", "TERM", "HUP", "QUIT", "USR1", "USR2")


def run_program(command: Sequence[str], variables: Mapping[str, str]) -> int:
    """Return the program's exit code, or the negative number of the signal that ended it."""
    witness = _Witness()
    try:
        program = subprocess.Popen(command, env={**os.environ, **variables}, close_fds=False)

        def pass_on(number: int, frame: object) -> None:
            if not witness.got_the_signal():
                program.send_signal(number)

        with _serving(pass_on):
            witness.renew()  # a shell cannot catch a signal that was ignored when it started
            return program.wait()
    finally:
        witness.close()


def wait_for_signal(when_ready: Callable[[], None]) -> None:
    """Wait for Ctrl+C, or for another signal that asks tokui to end."""
    with contextlib.suppress(KeyboardInterrupt), _serving(signal.default_int_handler):
        when_ready()
        while True:
            time.sleep(3600)


def end_like(code: int) -> int:
    """Return the exit code. If a signal ended the program, end tokui by the same signal."""
    if code >= 0 or sys.platform == "win32":
        return code
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would replace the program's core file
    with contextlib.suppress(OSError):  # SIGKILL has no handler
        signal.signal(-code, signal.SIG_DFL)
    os.kill(os.getpid(), -code)
    return 128 - code


@contextlib.contextmanager
def _serving(handler: Callable[..., object]) -> Iterator[None]:
    """Handle the signals and allow many connections, too late for the program to inherit that."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # each call takes two
        with contextlib.suppress(ValueError, OSError):
            wanted = max(soft, 10_240 if hard < 0 else min(hard, 10_240))
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    numbers = [number for name in _NAMES if (number := getattr(signal, f"SIG{name}", None))]
    before = {number: signal.signal(number, handler) for number in numbers}
    for number, earlier in before.items():
        if earlier is signal.SIG_IGN and number.name == "SIGHUP":  # under nohup
            signal.signal(number, earlier)
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


class _Witness:
    """An idle process beside the program, which ends at any signal.

    Ctrl+C goes to the whole process group, and `kill` only to tokui. The program must get each
    signal once, so tokui passes on only those that the witness did not get.
    """

    def __init__(self) -> None:
        self._process = self._start()

    def got_the_signal(self) -> bool:
        if self._process:  # on Windows, the console tells every process
            try:
                self._process.wait(0.2)
            except subprocess.TimeoutExpired:
                return False
            self.renew()
        return True

    def renew(self) -> None:
        old, self._process = self._process, self._start()
        if old:
            old.communicate()

    def close(self) -> None:
        if self._process:
            self._process.communicate()

    @staticmethod
    def _start() -> "subprocess.Popen[bytes] | None":
        script = f"trap exit {' '.join(_NAMES)}; read line"
        if sys.platform == "win32":
            return None
        return subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE)
