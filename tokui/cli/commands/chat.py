"""`tokui chat`: count a chat request, part by part."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from tokui.analysis.requests import RequestMeter
from tokui.chat.api_count import remote_model, with_api_count
from tokui.chat.as_json import SECOND_REPLY_HINT, as_data
from tokui.chat.framing.openai import has_openai_framing
from tokui.chat.not_counted import NotCounted
from tokui.chat.report import INCOMPLETE, ChatOptions, ChatReport, Method
from tokui.chat.request import Request
from tokui.chat.templates.rendering import template_arguments
from tokui.cli.shared.chat_options import read_template, request_meter
from tokui.cli.shared.inputs import with_source
from tokui.cli.shared.options import EncodingChoice, WholeNumber, json_option, with_encoding
from tokui.cli.shared.output import drawing_width, note, show, styles, width, write, write_json
from tokui.cli.shared.plan_options import batch_option, cache_hit_option, calls_option
from tokui.cli.shared.remote import RemoteAsker, remote_option
from tokui.encodings.base import Encoding
from tokui.errors import CheckFailedError, InputError, TokuiError, UnavailableError
from tokui.inputs.input import Input, Kind
from tokui.models.plan import MAX_NUMBER, Plan
from tokui.render.reports.chat.request import over_limit, parts_table, reading
from tokui.render.reports.chat.request_list import distinct_remarks, requests_table
from tokui.text.json_positions import JsonError

_LISTED_ERRORS = 5


@click.command("chat")
@with_source
@with_encoding
@click.option("--template", type=click.Path(path_type=Path), help="Use this Jinja chat template.")
@click.option(
    *("--arg", "arguments"),
    metavar="NAME=VALUE",
    multiple=True,
    help="Give the template a variable. VALUE is JSON or text.",
)
@click.option(
    "--no-generation-prompt", is_flag=True, help="Do not start the assistant's reply at the end."
)
@click.option("--render", is_flag=True, help="Print only the rendered prompt.")
@click.option("--show", "shown", is_flag=True, help="Show what the model reads, above the parts.")
@click.option(
    "--labels",
    "labelled",
    is_flag=True,
    help="Mark each token as trained or masked in fine-tuning.",
)
@click.option(
    "--line",
    type=WholeNumber(1),
    metavar="N",
    help="In JSON Lines, count only the request on this line.",
)
@click.option(
    "--item",
    type=WholeNumber(1),
    metavar="N",
    help="In a JSON list of requests, count only this one. The first is 1.",
)
@click.option(
    "--reserve",
    type=WholeNumber(0, MAX_NUMBER),
    metavar="N",
    help="Keep this many tokens free for the reply. [default: the request's max_tokens]",
)
@click.option(
    "--window",
    type=WholeNumber(1, MAX_NUMBER),
    metavar="N",
    help="Use this context window. [default: the model's]",
)
@calls_option
@cache_hit_option
@batch_option
@click.option(
    "--check",
    is_flag=True,
    help="Exit with 1 if a request does not fit, and with 3 if tokui cannot tell.",
)
@click.option(
    "--allow-estimate", is_flag=True, help="With --check, judge by the part that could be counted."
)
@remote_option
@json_option
def command(
    source: Input,
    choice: EncodingChoice,
    template: Path | None,
    arguments: tuple[str, ...],
    no_generation_prompt: bool,
    render: bool,
    shown: bool,
    labelled: bool,
    line: int | None,
    item: int | None,
    reserve: int | None,
    window: int | None,
    calls: int,
    cache_hit: float,
    batch: bool,
    check: bool,
    allow_estimate: bool,
    remote: bool,
    as_json: bool,
) -> int:
    """Count a chat request, part by part.

    \b
    Example:
      tokui chat request.json
      tokui chat batch.jsonl --batch --check

    It reads the JSON of OpenAI, Anthropic and Gemini, a list of messages, MCP tools, and records
    of LiteLLM and OpenTelemetry. Several requests can be JSON Lines or a JSON list. Plain text is
    one user message. Without -e, the request's own model chooses the encoding.
    """
    if render and remote:
        raise click.UsageError("--render prints no count, so --remote cannot be used with it.")
    if labelled and (render or remote):
        raise click.UsageError("--labels cannot be used with --render or --remote.")
    requests, errors = _requests(source, line, item)
    if len(requests) > 1 and (shown or render or labelled) and not as_json:
        option = "--item" if requests[0].line == requests[-1].line else "--line"
        raise InputError(
            f"{source.name} has {len(requests):,} requests", cure=f"choose one with {option}"
        )
    options = ChatOptions(
        read_template(template),
        template_arguments(arguments),
        not (no_generation_prompt or labelled),
        reserve,
        window,
        Plan(calls, cache_hit=cache_hit, batch=batch),
    )
    meter = request_meter(choice, options)
    reports = [*map(meter.report, requests)]
    failure = _ask_each(reports, choice) if remote else None

    if labelled:
        _show_labels(reports, meter, as_json, errors)
    elif as_json:
        write_json(as_data(reports, prompts=render) | _left_out(errors))
    elif render:
        _render(reports[0], meter.encoding_for(requests[0]))
    elif len(reports) > 1:
        show(requests_table(reports, styles(choice.settings), is_whole=not errors))
        note(*distinct_remarks(reports, SECOND_REPLY_HINT))
    else:
        colours = styles(choice.settings)
        if shown:
            show(reading(reports[0], colours), "")
        show(parts_table(reports[0], colours, width(piped=100), hint=SECOND_REPLY_HINT))
    note(*errors[:_LISTED_ERRORS])
    if errors:
        raise InputError(
            f"{len(errors):,} of {len(errors) + len(reports):,} requests could not be read"
        )
    if failure:
        raise failure
    return _check(reports, allow_estimate) if check else 0


def _requests(source: Input, line: int | None, item: int | None) -> tuple[list[Request], list[str]]:
    """The chosen requests, and a message for each of the chosen that could not be read."""
    found = source.requests()
    requests = [request for request in found if isinstance(request, Request)]
    errors = [error for error in found if isinstance(error, InputError)]
    if line and not requests[0].line and source.kind is Kind.LOG:
        raise InputError(f"{source.name} has calls, not lines", cure="choose one with --item")
    if line and requests[0].line:
        errors = [error for error in errors if _is_on_line(error, line)]
    elif item and not requests[0].line:
        errors = [error for error in found[item - 1 : item] if isinstance(error, InputError)]
    on_line = [request for request in requests if line in (None, request.line or 1)]
    if chosen := [request for request in on_line if item in (None, request.item or 1)]:
        return chosen, [] if item else [str(error.at(source.name)) for error in errors]
    if errors and (line if requests[0].line else item):
        raise errors[0].at(source.name)
    if on_line:
        raise InputError(f"{source.name} has no request number {item}")
    cure = "use --item to choose from a JSON list" if item is None else None
    raise InputError(f"{source.name} has no request on line {line}", cure=cure)


def _is_on_line(error: InputError, line: int) -> bool:
    if isinstance(error, JsonError):
        return error.line == line
    return error.cause.startswith(f"line {line:,}: ")  # of a log


def _ask_each(reports: list[ChatReport], choice: EncodingChoice) -> BaseException | None:
    """Replace each report by one with the API's count.

    A failure after the first answer is returned and not raised, so that the counts so far are
    printed first.
    """
    was_chosen = choice.name != "auto"
    models = [remote_model(report, choice.settings, was_chosen=was_chosen) for report in reports]
    asker = RemoteAsker(choice.settings)
    for model in dict.fromkeys(models):  # check all of them before anything is sent
        asker.prepare(model)
    for index, (report, model) in enumerate(zip(reports, models, strict=True)):
        try:
            reports[index] = with_api_count(report, asker.count(report.request, model))
        except (TokuiError, KeyboardInterrupt) as error:
            if index == 0:
                raise
            note(
                f"the API counted {index:,} of {len(reports):,} requests; "
                f"from {report.request.title} on, the counts are tokui's own"
            )
            return error
    return None


def _check(reports: Sequence[ChatReport], allow_estimate: bool) -> int:
    over = [report for report in reports if report.fits is False]
    for report in over:
        note(f"{_place(report.request)}the request does not fit: {over_limit(report)}")
    unknown = next((report for report in reports if report.fits is None), None)
    if unknown and not over:
        raise UnavailableError(
            f"{_place(unknown.request)}the window of {unknown.model or unknown.encoding} "
            "is not known, so --check cannot tell if the request fits",
            cure="give it with --window",
        )
    doubtful = None if over else next(filter(_might_not_fit, reports), None)
    if doubtful:
        cause = "a part was not counted" if doubtful.uncounted else "the count is an estimate"
        cause = f"{_place(doubtful.request)}{cause}, so the request may still not fit"
        if not allow_estimate:
            raise UnavailableError(cause, cure="add --allow-estimate to accept that")
        note(cause)
    return CheckFailedError.exit_code if over else 0


def _might_not_fit(report: ChatReport) -> bool:
    """Whether what was not counted, or an estimate's known error, could fill the free tokens."""
    request, most = report.request, report.tokens * (report.trust.error or 0)
    if report.uncounted:
        keys = NotCounted()
        keys.add_unread(request)
        keys.add_keys(request.unread)
        if not (request.written and set(report.uncounted) <= set(keys.names())):
            return True  # such as a file or earlier turns, which can have any size
        # An unknown key's value is in the request, and a token has at least one byte.
        most += len(json.dumps(request.written))
    return most > (report.free or 0)


def _show_labels(
    reports: Sequence[ChatReport], meter: RequestMeter, as_json: bool, errors: list[str]
) -> None:
    from tokui.analysis.datasets.labels import label_request
    from tokui.render.reports.chat.labels import labels_report

    each = [label_request(r.request, meter.encoding_for(r.request), meter.options) for r in reports]
    if not as_json:
        encoding = meter.encoding_for(reports[0].request)
        show(labels_report(each[0], encoding, styles(meter.settings), drawing_width()))
        note(*distinct_remarks(reports, SECOND_REPLY_HINT))
        return
    data = as_data(reports)
    for fields, labels in zip(data.get("requests", [data]), each, strict=True):
        fields |= labels.as_data()
        fields["warnings"] += labels.warnings
    write_json(data | _left_out(errors))


def _render(report: ChatReport, encoding: Encoding) -> None:
    if report.method is Method.OPENAI and not has_openai_framing(encoding):
        raise InputError(
            f"no chat template for {encoding.name} is here", cure="give one with --template"
        )
    if report.reading_note:
        note(report.reading_note)
    note(*distinct_remarks([report], SECOND_REPLY_HINT))
    write(report.prompt)


def _left_out(errors: list[str]) -> dict[str, object]:
    return {**INCOMPLETE.as_json(), "errors": errors} if errors else {}


def _place(request: Request) -> str:
    return f"{request.title}: " if request.title else ""
