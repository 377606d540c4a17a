"""`tokui record`: run a program, and write its calls to models as a log."""

import contextlib
import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tokui.cli.shared.options import settings_for_command
from tokui.cli.shared.output import note, write
from tokui.count import counted
from tokui.errors import TokuiError, reason

if TYPE_CHECKING:
    from tokui.recorder.log_file import LogFile

_AGENTS_LOGS = {"claude": "~/.claude/projects", "codex": "~/.codex/sessions"}
_LISTED = 10
_WHY_NO_CALL = (
    "No call to a model came, so there is no log. The likely reasons:",
    "- The program sets its own address, such as base_url, in its code.",
    "- It uses Bedrock, Vertex AI, Azure, or a library that ignores the SDKs' variables.",
    "- It runs in a container or under sudo, where the variables do not reach it.",
)


@click.command("record", context_settings={"allow_interspersed_args": False})
@click.option(
    *("-o", "--output"),
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The log, which must be a new file. [default: calls.jsonl, calls-2.jsonl, ...]",
)
@click.option("--no-send", is_flag=True, help="Send nothing: answer each request with an error.")
@click.argument("program", metavar="[-- COMMAND...]", nargs=-1, type=click.UNPROCESSED)
def command(output: Path | None, no_send: bool, program: tuple[str, ...]) -> int:
    """Run a program, and write its calls to models as a log.

    \b
    Example:
      tokui record -- python app.py
      tokui calls.jsonl

    It points the SDKs of Anthropic, OpenAI and Gemini at a relay on this machine. The log holds
    your prompts, and no key. The exit code is the program's.

    With no command, it prints the variables to set, and records until Ctrl+C.
    """
    from tokui.recorder.log_file import LogFile
    from tokui.recorder.program import end_like, run_program, wait_for_signal
    from tokui.recorder.relay import Relay
    from tokui.recorder.upstreams import find_upstreams, refuse_hidden_addresses, variables_for

    if not no_send:
        refuse_hidden_addresses(program)
    upstreams, code = find_upstreams(), 0
    with contextlib.closing(LogFile(output, note)) as log:
        relay = Relay(upstreams, log.add, send=not no_send)
        with relay.running() as addresses:
            variables = variables_for(addresses)
            if program:
                note(f"Recording to {log.path}.")
                try:
                    code = run_program(program, variables)
                except OSError as error:
                    note(f"cannot run {program[0]}: {reason(error)}")
                    return 127 if isinstance(error, FileNotFoundError) else 126  # as in a shell
            else:
                note(f"Recording to {log.path} until Ctrl+C. Set these where your program runs:")
                lines = [f"export {name}={shlex.quote(to)}\n" for name, to in variables.items()]
                wait_for_signal(lambda: write("".join(lines)))
    _summarize(log, relay.others, no_send)
    if program and (folder := _AGENTS_LOGS.get(Path(program[0]).stem)):
        note(
            f"{Path(program[0]).stem} sends other requests through a relay, or goes round it. "
            f"Its own logs in {folder} are the better source: open one with `tokui log FILE`."
        )
    return end_like(code)


def _summarize(log: "LogFile", others: Counter[str], no_send: bool) -> None:
    name = shlex.quote(str(log.path))
    if log.lines and not no_send:
        try:
            _print_calls(log.path)
        except (TokuiError, OSError) as error:  # the exit code must stay the program's
            note(str(error))
    for problem, times in log.problems.items():
        note(f"{problem} ({times:,} calls)." if times > 1 else f"{problem}.")
    if others:
        paths = ", ".join(path for path, _ in others.most_common(3)) + ", ..." * (len(others) > 3)
        fate = "Refused" if no_send else "Relayed"
        note(f"{fate}, and not recorded: {counted(others.total(), 'other request')} ({paths}).")
    if log.lines and no_send:
        note(f"Recorded {counted(log.lines, 'request')}, and sent none. Next: tokui {name}")
    elif log.lines:
        note(f"Recorded {counted(log.lines, 'call')}. Next: tokui {name}")
    if not log.calls:
        note(*_WHY_NO_CALL)


def _print_calls(path: Path) -> None:
    """Print what `tokui log` prints, with only the last calls, on standard error."""
    from tokui.analysis.logs.report import read_log
    from tokui.inputs.input import Input
    from tokui.render.reports.log import log_lines

    report = read_log(Input(path), settings_for_command(False), lambda *_: None)
    if report.calls and sys.stderr:
        print("", *log_lines(report, report.calls[-_LISTED:]), sep="\n", file=sys.stderr)
    note(*report.notes, *report.errors)
