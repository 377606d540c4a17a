"""`tokui diff`."""

from pathlib import Path

import click

from tokui.analysis.diff import Diff, Form, Side, diff
from tokui.chat.report import ChatOptions
from tokui.chat.request import Request
from tokui.cli.shared.chat_options import read_template, request_encodings
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import Callback, EncodingChoice, json_option, with_encoding
from tokui.cli.shared.output import show, styles, write_json
from tokui.cli.shared.plan_options import batch_option, calls_option
from tokui.encodings.base import Encoding
from tokui.errors import CheckFailedError
from tokui.inputs.input import Input
from tokui.models.plan import Plan
from tokui.render.reports.diff import report

_LISTED = 20


def _with_two(callback: Callback) -> Callback:
    return with_sources(callback, "A B")


@click.command("diff")
@_with_two
@with_encoding
@click.option(
    "--as",
    "form",
    type=click.Choice([form.value for form in Form]),
    help="How to read A and B. [default: requests if both are, ids if both are lists like [1, 2], "
    "or else text]",
)
@click.option("--template", type=Path, metavar="FILE", help="A chat template, for requests.")
@click.option(
    "--all", "every", is_flag=True, help=f"List all changes, not only the first {_LISTED}."
)
@calls_option
@batch_option
@json_option
def command(
    sources: list[Input],
    choice: EncodingChoice,
    form: str | None,
    template: Path | None,
    every: bool,
    calls: int,
    batch: bool,
    as_json: bool,
) -> int:
    """Compare two prompts, and explain why the prompt cache misses.

    \b
    Example:
      tokui diff yesterday.json today.json --calls 1000

    A is the earlier prompt and B is the later one. They can be texts, chat requests or lists of
    ids. Each can be a file, - (standard input) or -t TEXT. With one file and one -t, the file is A.
    The exit code is 1 if they differ.
    """
    if len(sources) != 2:
        raise click.UsageError("Give two texts: as files, - or -t TEXT.")

    def encoding_for(request: Request | None) -> Encoding:
        return request_encodings(choice)(request) if request else choice.load()

    a, b = (source.read() for source in sources)
    options = ChatOptions(read_template(template), plan=Plan(calls, batch=batch))
    found = diff(a, b, encoding_for, choice.settings, Form(form) if form else None, options)
    if as_json:
        write_json(_as_json(found))
    else:
        show(report(found, styles(choice.settings), None if every else _LISTED, all_notes=every))
    return CheckFailedError.exit_code if found.differs else 0


def _as_json(found: Diff) -> dict[str, object]:
    a_cost, b_cost = found.costs or (None, None)
    costs = found.cache_costs
    return {
        "encoding": found.a.encoding.name,
        "model": found.model and found.model.name,
        **found.trust.as_json(),
        "as": found.form,
        "differ": found.differs,
        "common_prefix_tokens": found.shared,
        "reusable_tokens": found.cache.reusable,
        "a_tokens": found.a_tokens,
        "b_tokens": found.b_tokens,
        "cause": found.cause and found.cause.words,
        "cause_kind": found.cause and found.cause.kind,
        "a_place": found.a_place and found.a_place._asdict(),
        "b_place": found.b_place and found.b_place._asdict(),
        "within": found.within or None,
        "a_cost": a_cost,
        "b_cost": b_cost,
        "cache": {
            "reason": found.cache.reason or None,
            "written_tokens": None if found.cache.reusable is None else found.cache.written,
            "advice": found.cache.advice or None,
            "warnings": found.cache.warnings,
            "cost": costs and costs._asdict(),
            "calls": found.plan.calls,
            "cost_of_calls": costs and costs.times(found.plan.calls)._asdict(),
        },
        "changes": [
            {"removed": _range(found.a, *change[:2]), "added": _range(found.b, *change[2:])}
            for change in found.changes
        ],
        "notes": found.notes,
    }


def _range(side: Side, first: int, last: int) -> dict[str, object]:
    ids = [key if isinstance(key, int) else None for key in side.keys[first:last]]
    return {"start": first, "end": last, "ids": ids, "text": side.spelling(first, last)}
