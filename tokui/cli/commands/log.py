"""`tokui log`: a row for each call in an agent's log."""

import click

from tokui.analysis.logs.as_json import log_as_json
from tokui.analysis.logs.report import read_log
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import json_option, offline_option, settings_for_command
from tokui.cli.shared.output import note, write, write_json
from tokui.cli.shared.progress import progress
from tokui.errors import InputError
from tokui.inputs.input import Input


@click.command("log")
@with_source
@click.option("--misses", "only_misses", is_flag=True, help="List only the cache misses.")
@click.option(
    *("-m", "--model", "-e", "--encoding", "model"),
    metavar="NAME",
    help="Use this model when the log does not name one.",
)
@offline_option
@json_option
def command(
    source: Input, only_misses: bool, model: str | None, offline: bool, as_json: bool
) -> int:
    """List the calls in an agent's log, with their tokens, cost and cache misses.

    \b
    Example:
      tokui log session.jsonl
      tokui log session.jsonl --misses

    It reads the logs of Claude Code and Codex, and JSON Lines of requests with their replies'
    usage. The figures are the ones that the provider recorded, and times are in UTC.

    To see what filled the context, run `tokui FILE` or `tokui outline FILE --call N`.
    """
    settings = settings_for_command(offline)
    with progress() as report_progress:
        report = read_log(source, settings, report_progress, model)
    calls = [call for call in report.calls if call.miss] if only_misses else report.calls
    if as_json:
        write_json(log_as_json(report, calls))
    else:
        from tokui.render.reports.log import log_lines

        write("\n".join(log_lines(report, calls)) + "\n")
    if report.is_last_line_unfinished:
        note("The last line is not complete yet, so it was left out.")
    for remark in (*report.notes, *report.errors):
        note(remark)
    return InputError.exit_code if report.errors else 0
