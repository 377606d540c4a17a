"""`tokui log`: a row for each call in a log, or for each of several logs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tokui.analysis.logs.as_json import log_as_json, totals_as_json
from tokui.analysis.logs.report import LogReport, PricedCall, read_log
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import (
    MOST,
    EncodingChoice,
    WholeNumber,
    json_option,
    offline_option,
    settings_for_command,
)
from tokui.cli.shared.output import note, write, write_json
from tokui.cli.shared.progress import progress
from tokui.count import Count
from tokui.errors import InputError, TokuiError
from tokui.inputs.input import Input, Kind
from tokui.inputs.logs.calls import sub_agents_folder
from tokui.inputs.logs.reader import Log
from tokui.render.reports.log import log_lines, logs_lines
from tokui.settings import Settings

if TYPE_CHECKING:
    from tokui.analysis.requests import RequestMeter

_LOG_SUFFIXES = {".jsonl", ".ndjson", ".json", ".har", ".yaml", ".yml", ".log"}


@click.command("log")
@with_sources
@click.option("--misses", "only_misses", is_flag=True, help="List only the cache misses.")
@click.option(
    "--request", "number", type=WholeNumber(1, MOST), metavar="N", help="Print call N's request."
)
@click.option(
    "--count/--no-count",
    default=None,
    help="Show tokui's own count beside each bill. [default: in a log of up to 200 calls and 2 "
    "million tokens, and for calls with no bill]",
)
@click.option(
    *("-m", "--model", "-e", "--encoding", "model"),
    metavar="NAME",
    help="Price calls that name no model as this one, and make tokui's own counts with it.",
)
@offline_option
@json_option
def command(
    sources: list[Input],
    only_misses: bool,
    number: int | None,
    count: bool | None,
    model: str | None,
    offline: bool,
    as_json: bool,
) -> int:
    """List the calls in a log, with their tokens, cost and cache misses.

    \b
    Example:
      tokui log session.jsonl --misses
      tokui log session.jsonl --request 3 > request.json

    It reads the logs of Claude Code, Codex and `tokui record`, VCR cassettes, HAR files, and any
    file of requests. Several logs, or a folder, give a row for each log. Times are in UTC.

    To see what filled the context, run `tokui FILE` or `tokui outline FILE --call N`.
    """
    settings = settings_for_command(offline)
    if len(sources) > 1 or (sources[0].path and sources[0].path.is_dir()):
        if number:
            raise click.UsageError("--request needs one log.")
        return _list_logs(sources, settings, model, only_misses, as_json)
    if number:
        log = Log(sources[0]).read()
        write(json.dumps(log.body(log.numbered(number)), ensure_ascii=False, indent=2) + "\n")
        return 0
    meter = cache(partial(_meter, settings, model))
    with progress() as report_progress:
        report = read_log(
            sources[0], settings, report_progress, model, lambda each: meter().report(each).tokens
        )
    calls = [call for call in report.calls if call.miss] if only_misses else report.calls
    to_count = calls if count or report.is_small else [call for call in calls if not call.usage]
    counts = _own_counts(report, to_count, meter()) if to_count and count is not False else {}
    if as_json:
        write_json(log_as_json(report, calls, counts))
    else:
        write("\n".join(log_lines(report, calls, counts)) + "\n")
    if report.log.is_last_line_unfinished:
        note("The last line is not complete yet, so it was left out.")
    note(*report.notes, *report.errors)
    return InputError.exit_code if report.errors else 0


def _meter(settings: Settings, model: str | None) -> "RequestMeter":
    from tokui.cli.shared.chat_options import request_meter

    return request_meter(EncodingChoice(settings, (model,) if model else (), False, False))


def _own_counts(
    report: LogReport, calls: Sequence[PricedCall], meter: "RequestMeter"
) -> dict[int, Count]:
    """What `chat` says of each call. One that cannot be counted still has its bill."""
    counts: dict[int, Count] = {}
    with suppress(TokuiError):
        for call in calls:
            with suppress(InputError):
                counts[call.number] = meter.report(report.log.request(call.logged)).count
    return counts


def _list_logs(
    sources: list[Input], settings: Settings, model: str | None, only_misses: bool, as_json: bool
) -> int:
    reports, errors = [], []
    with progress() as report_progress:
        for source in chain.from_iterable(map(_logs_in, sources)):
            try:
                reports.append(read_log(source, settings, report_progress, model))
            except InputError as error:
                errors.append(str(error))
            else:
                errors += [f"{source.name}: {error}" for error in reports[-1].errors]
    if not (reports or errors):
        raise InputError(f"{sources[0].name} holds no log")
    reports = [report for report in reports if report.misses or not only_misses]
    if as_json:
        rows = [
            {"path": r.log.input.name, "calls": len(r.calls)} | totals_as_json(r) for r in reports
        ]
        write_json({"logs": rows, "errors": errors})
    else:
        write("\n".join(logs_lines(reports)) + "\n")
    note(*errors)
    return InputError.exit_code if errors else 0


def _logs_in(source: Input) -> Iterator[Input]:
    """The source itself, or the logs in a folder. A sub-agent is a part of its parent's log."""
    if not (source.path and source.path.is_dir()):
        yield source
        return
    files = [Input(path, charset=source.charset) for path in sorted(source.path.rglob("*"))]
    files = [file for file in files if file.suffixes & _LOG_SUFFIXES and file.size]
    owned = {sub_agents_folder(Path(file.name)) for file in files}
    yield from (f for f in files if owned.isdisjoint(Path(f.name).parents) and f.kind is Kind.LOG)
