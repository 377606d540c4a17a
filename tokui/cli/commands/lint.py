"""`tokui lint`: find changes that save tokens."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import click

from tokui.analysis.many_files import FileBatch, find_files, measure_files
from tokui.analysis.requests import RequestMeter
from tokui.analysis.savings import NO_FIX, SUGGESTIONS, Rule, Savings, combined_totals, find_savings
from tokui.analysis.savings.report import savings_as_json, totals_as_json
from tokui.analysis.savings.requests import as_json_lines, request_savings
from tokui.chat.report import ChatOptions
from tokui.cli.shared.chat_options import request_meter
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import EncodingChoice, exclude_option, json_option, with_encoding
from tokui.cli.shared.output import note, show, styles, write, write_json
from tokui.cli.shared.plan_options import batch_option, cache_hit_option, calls_option
from tokui.cli.shared.progress import progress
from tokui.count import counted, figure, lowest
from tokui.errors import CheckFailedError, InputError
from tokui.inputs.input import Input, Kind
from tokui.models.lookup import price_of
from tokui.models.plan import Plan
from tokui.models.prices import Price, total_cost
from tokui.render.reports.savings import files_report, money_saved, report

_LISTED = 50
_NAMED = 3  # of the things in a request that are not counted


class _Linted(NamedTuple):
    """The result for one input."""

    savings: Savings
    dollars: float | None  # what the safe fixes save
    fixed: str  # the text after the fixes, for --fix
    saved: int  # the tokens that the fixes save, with those of --also


@click.command("lint")
@with_sources
@with_encoding
@click.option("--fix", is_flag=True, help="Print the text with the safe fixes applied.")
@click.option(
    "--also",
    multiple=True,
    type=click.Choice([rule.value for rule in Rule if rule not in NO_FIX | SUGGESTIONS]),
    metavar="RULE",
    help="With --fix or --check, use the opt-in fixes of this rule too.",
)
@click.option(
    "--ignore",
    metavar="RULE",
    multiple=True,
    type=click.Choice([rule.value for rule in Rule]),
    help="Do not use this rule.",
)
@click.option("--check", is_flag=True, help="Exit with 1 if the fixes would save any tokens.")
@click.option("--all", "every", is_flag=True, help=f"List every finding, not the top {_LISTED}.")
@click.option("--as-text", is_flag=True, help="Lint a request's JSON as it is written.")
@exclude_option
@calls_option
@cache_hit_option
@batch_option
@json_option
def command(
    sources: list[Input],
    choice: EncodingChoice,
    fix: bool,
    also: tuple[str, ...],
    ignore: tuple[str, ...],
    check: bool,
    every: bool,
    as_text: bool,
    exclude: tuple[str, ...],
    calls: int,
    cache_hit: float,
    batch: bool,
    as_json: bool,
) -> int:
    """Find changes that save tokens in a text, in files or in a folder.

    \b
    Example:
      tokui lint prompts/ -m gpt-4o
      tokui lint prompt.md --fix > shorter.md

    Each saving is measured by encoding the changed text. --fix takes one text and prints it. It
    never raises the count, and never writes to the file. A fix in code, in a quotation or in a
    file that is not prose is opt-in. The exit code is 0 whatever is found, unless you add --check.

    In a request, a log or a dataset, savings are measured in what the model reads, as `tokui chat`
    counts it, and a fix changes only the texts of messages and the descriptions of tools.
    """
    if also and not (fix or check):
        raise click.UsageError("Use --also together with --fix or --check.")
    files: FileBatch[_Linted] = find_files(sources, exclude)
    if fix and files.several:
        raise click.UsageError("--fix prints one text. Give one file, a pipe or -t TEXT.")
    plan, ignored = Plan(calls, cache_hit=cache_hit, batch=batch), set(map(Rule, ignore))
    meter = request_meter(choice, ChatOptions(plan=plan))
    for_rows = replace(meter, options=replace(meter.options, generation_prompt=False))
    prices: list[Price | None] = []

    def lint(source: Input) -> _Linted:
        savings = None
        if not as_text:  # no reply follows a row for training
            own = for_rows if source.kind is Kind.DATASET else meter
            savings = _of_requests(source, own, ignored, files, fix)
        if savings is None:
            savings = find_savings(source.read(), choice.load(), ignored, source.name)
        if not as_text and source.kind is Kind.DATASET:
            files.warnings += _beside_dataset(source, savings, choice, meter)
        is_priced = not savings.prices and (as_json or not fix)
        price = price_of(choice.load().model, choice.settings) if is_priced else None
        prices.extend(savings.prices[:1] or [price])
        fixed, saved = savings.fixed(savings.safe(set(map(Rule, also))) if fix or check else ())
        dollars = savings.dollars_saved(price, plan)
        if files.several:  # the texts of a whole folder are not kept in memory
            return _Linted(replace(savings, text=""), dollars, "", saved)
        return _Linted(savings, dollars, fixed, saved)

    with progress() as report_progress:
        results = measure_files(files, lint, report_progress).results
    if check:
        files.require_results()
    dollars = total_cost(linted.dollars for _, linted in results) if any(prices) else None
    names = dict.fromkeys(linted.savings.encoding for _, linted in results) or [choice.load().name]
    trust = lowest(linted.savings.trust for _, linted in results)
    head = {"encoding": ", ".join(names), **trust.as_json()}
    limit, saved_money = None if every else _LISTED, money_saved(dollars, plan, trust)
    if as_json:
        body = _files_as_json(files, dollars) if files.several else _as_json(results[0][1], fix)
        write_json(head | body)
    elif files.several:
        named = [(source.name, linted.savings) for source, linted in results]
        show(files_report(named, styles(choice.settings), limit, saved_money))
    elif fix:
        write(results[0][1].fixed)
    else:
        show(report(results[0][1].savings, styles(choice.settings), limit, saved_money))

    failures = [result for result in results if check and result[1].saved]
    remarks = [
        *files.notes(),
        *plan.missing_prices(next(filter(None, prices), None)),
        *files.errors,
    ]
    remarks += (f"{source.name}: fixes save {_outcome(linted)}" for source, linted in failures)
    if fix and not (as_json or failures):
        remarks.append(f"saved {_outcome(results[0][1])}")
        left = (t.rule for t in results[0][1].savings.totals if t.fixable > t.safe)
        if rules := [f"--also {r}" for r in left if r not in also and r not in SUGGESTIONS]:
            remarks.append(f"fixes that can change the meaning need {' '.join(rules)}")
    note(*remarks)
    return InputError.exit_code if files.errors else CheckFailedError.exit_code if failures else 0


def _of_requests(
    source: Input, meter: RequestMeter, ignored: set[Rule], files: FileBatch[_Linted], fix: bool
) -> Savings | None:
    """The savings in what the model reads, if the input holds requests."""
    if (found := meter.of_input(source, files.warnings)) is None:
        return None
    files.errors += (f"{source.name}: {error}" for error in found.errors)
    files.warnings += (f"{source.name}: not counted: {what}" for what in found.uncounted[:_NAMED])
    if found.reports[0].request.location.source:
        return request_savings(source.read(), found, meter, ignored)
    if fix:
        raise InputError(f"--fix cannot change a {source.kind}", cure="give one request as FILE:N")
    text = as_json_lines(source)
    placed = meter.of_text(text) or found
    return request_savings(text, replace(placed, errors=found.errors), meter, ignored)


def _beside_dataset(
    source: Input, savings: Savings, choice: EncodingChoice, meter: RequestMeter
) -> Iterator[str]:
    """The rules read conversations, or else the file itself. Say so where training differs."""
    from tokui.analysis.datasets.reading import Dataset, DatasetOptions

    with suppress(InputError):  # `dataset` has the message
        options, own = DatasetOptions(), meter.encoding_for
        rows = Dataset([source], choice.load(), choice.settings, options, own).analyse()
        if rows.tokens != savings.tokens:
            how = "each row as a conversation" if savings.prices else "the file as it is written"
            size = counted(rows.tokens, "token", rows.totals_trust)
            bad = f", and finds {counted(len(rows.errors), 'bad row')}" if rows.errors else ""
            yield f"{source.name}: lint reads {how}. `tokui dataset` counts {size}{bad}"


def _outcome(linted: _Linted) -> str:
    savings = linted.savings
    total = counted(savings.tokens, "token", savings.trust)
    name = ", ".join(filter(None, (savings.encoding, savings.trust.label)))
    return f"{figure(linted.saved, savings.trust)} of {total} in {name}"


def _as_json(linted: _Linted, fix: bool) -> dict[str, Any]:
    savings, dollars, fixed, saved = linted
    after_fixes = {"text": fixed, "fixed_tokens": savings.tokens - saved} if fix else {}
    return savings_as_json(savings, dollars) | after_fixes


def _files_as_json(files: FileBatch[_Linted], dollars: float | None) -> dict[str, Any]:
    results = [linted.savings for _, linted in files.results]
    return {
        "tokens": sum(savings.tokens for savings in results),
        "saves": sum(savings.saves for savings in results),
        "dollars": dollars,
        "rules": totals_as_json(combined_totals(results)),
        "files": [
            {"path": source.name} | savings_as_json(linted.savings, linted.dollars)
            for source, linted in files.results
        ],
        **files.left_out_as_json(),
    }
