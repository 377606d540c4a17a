"""Runs chat templates in other processes, with limits on time, memory and output.

A template is code that someone else wrote, so it never runs in tokui's own process.
"""

import atexit
import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tokui.errors import InputError, UnavailableError, reason

SECONDS = 2.0  # and one more for each megabyte of the request
CHARACTERS = 1_000_000  # and four more for each character of the request
# What each further render in the same job adds to those limits.
_SECONDS_PER_RENDER = 0.005
_CHARACTERS_PER_RENDER = 20_000


class TemplateError(InputError):
    """A template failed, or refused the request."""


class TemplateStoppedError(TemplateError):
    """A template passed its limit on time, memory or output."""


class TemplateOutput(NamedTuple):
    """The text that a template printed, and where its `{% generation %}` blocks are."""

    text: str
    generated: Sequence[Sequence[int]]  # the start and the end of each block, in characters


class _ProcessPool:
    """The processes that render: one for each thread that renders at the same time.

    A process is started at first use and then kept, so that a render takes a millisecond.
    """

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []

    def ask(self, job: str) -> bytes:
        """Send a job and return the answer. The answer is empty if the process ended itself."""
        process, answer = None, b""
        try:
            process = self._take()
            assert process.stdin and process.stdout
            process.stdin.write(job.encode() + b"\n")
            process.stdin.flush()
            answer = process.stdout.readline()
        except OSError as error:
            raise UnavailableError(f"cannot run the chat template: {reason(error)}") from error
        finally:
            if process is not None and answer.endswith(b"\n"):
                self._idle.append(process)
            elif process is not None:
                answer = b""
                _stop(process)
        return answer

    def stop(self) -> None:
        while self._idle:
            _stop(self._idle.pop())

    def forget(self) -> None:
        """Drop the processes without stopping them. After a fork, they belong to the parent."""
        self._idle = []

    def _take(self) -> "subprocess.Popen[bytes]":
        with contextlib.suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                _stop(process)
            return process
        # -P keeps the script's folder, whose modules have libraries' names, off the import path.
        command = [sys.executable, "-P", str(Path(__file__).with_name("sandbox_process.py"))]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


_POOL = _ProcessPool()
atexit.register(_POOL.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_POOL.forget)


def render_each(source: str, variables: Sequence[Mapping[str, Any]]) -> list[str | TemplateError]:
    """Render a template with each set of variables, and return each text or failure."""
    outputs = render_outputs(source, variables)
    return [output if isinstance(output, TemplateError) else output.text for output in outputs]


def render_outputs(
    source: str, variables: Sequence[Mapping[str, Any]], shared: Mapping[str, Any] | None = None
) -> list[TemplateOutput | TemplateError]:
    """Like `render_each`, with the `{% generation %}` blocks. Every render also gets `shared`.

    A template with a syntax error raises `TemplateError`, and one that passes a limit raises
    `TemplateStoppedError`.
    """
    data, shared_data = json.dumps(variables), json.dumps(shared or {})
    size, further = len(data) + len(shared_data) * len(variables), max(len(variables) - 1, 0)
    seconds = SECONDS + _SECONDS_PER_RENDER * further + size / 1e6
    longest = CHARACTERS + _CHARACTERS_PER_RENDER * further + 4 * size
    head = json.dumps({"source": source, "seconds": seconds, "longest": longest})
    job = f'{head[:-1]}, "shared": {shared_data}, "variables": {data}}}'
    answer = _answer(job, seconds, "the chat template")
    return [
        TemplateError(f"the chat template failed: {result}")
        if isinstance(result, str)
        else TemplateOutput(*result)
        for result in answer["results"]
    ]


@lru_cache(maxsize=256)
def render_prompt(source: str, *values: tuple[str, str]) -> tuple[list[str], str]:
    """The variables of a prompt, and its text under Jinja's default settings, if it has values."""
    size = len(source) + sum(len(value) for _, value in values)
    seconds, longest = SECONDS + size / 1e6, CHARACTERS + 4 * size
    job = {"source": source, "seconds": seconds, "longest": longest, "values": dict(values)}
    answer = _answer(json.dumps(job), seconds, "the Jinja template")
    if isinstance(answer["result"], str):
        raise TemplateError(f"the Jinja template failed: {answer['result']}")
    return answer["names"], answer["result"][0]


def _answer(job: str, seconds: float, name: str) -> Any:
    if not (line := _POOL.ask(job)):
        raise TemplateStoppedError(f"{name} was stopped: it ran for over {seconds:.0f} s")
    answer = json.loads(line)
    if "limit" in answer:
        raise TemplateStoppedError(f"{name} was stopped: it {answer['limit']}")
    if "mistake" in answer:
        raise TemplateError(f"{name} has a mistake {answer['mistake']}")
    return answer
