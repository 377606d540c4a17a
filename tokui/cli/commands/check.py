"""`tokui check`: hold a repository's prompts to their budgets."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import click

from tokui.analysis.budgets.check import CheckReport, FileCheck, check_budgets
from tokui.analysis.budgets.config import find_budgets
from tokui.cli.shared.inputs import charset_option
from tokui.cli.shared.options import (
    EncodingChoice,
    allow_estimate_option,
    json_option,
    with_encoding,
)
from tokui.cli.shared.output import note, show, styles, write, write_json
from tokui.encodings.base import Encoding
from tokui.errors import CheckFailedError, InputError


@click.command("check")
@click.option("--against", metavar="REV", help="Also check the growth since this git revision.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "json"]),
    default="table",
    help="The form of the output. Markdown suits a pull request.",
)
@allow_estimate_option
@click.option("--as-text", is_flag=True, help="Count a request's JSON as it is written.")
@charset_option
@with_encoding
@json_option
def command(
    against: str | None,
    form: str,
    allow_estimate: bool,
    as_text: bool,
    charset: str | None,
    choice: EncodingChoice,
    as_json: bool,
) -> int:
    """Check that the prompts in a repository are within their budgets.

    \b
    Example:
      tokui check
      tokui check --against origin/main --format markdown

    The budgets are in tokui.toml, in this folder or above it. In pyproject.toml, they start with
    [[tool.tokui.budget]].

    \b
      [[budget]]
      paths = ["prompts/**/*.md"]
      encoding = "gpt-4o"
      max_tokens = 4000    # for each file
      max_total = 20000    # for all of them together
      max_growth = "5%"    # or a number of tokens; used with --against

    A path such as "agent.py:*_PROMPT" names strings in a file. vars = { name = "Ada" } fills their
    placeholders, as --var does.

    A request or a log has the figure of `tokui chat`, and a dataset that of `tokui dataset`. Each
    has its own model, unless an encoding is named. With as_text = true, a budget counts the file
    as it is written.

    The exit code is 1 if a limit is passed, and 2 if something could not be checked or there was
    nothing to check. -e replaces the encoding of every budget.
    """

    @cache
    def load(name: str | None, is_allowed: bool) -> Encoding:
        name = None if choice.names else name
        return choice.load_for_budget(name, allow_estimate=is_allowed)

    if against == "":
        raise click.UsageError("--against needs a git revision, such as HEAD or origin/main.")
    config = find_budgets(Path.cwd())
    switches = {"allow_estimate": allow_estimate, "as_text": as_text}
    turned_on: dict[str, Any] = {name: True for name, is_on in switches.items() if is_on}
    config = replace(config, budgets=tuple(replace(each, **turned_on) for each in config.budgets))
    report = check_budgets(
        config, load, replace(choice.settings, encoding=choice.name), against, charset
    )
    if as_json or form == "json":
        write_json(_as_json(report))
    else:
        from tokui.render.reports.check import check_markdown, check_table

        if form == "markdown":
            write(check_markdown(report))
        else:
            show(check_table(report, styles(choice.settings)))
    note(*report.notes, *report.errors)
    if report.errors:
        return InputError.exit_code
    return 0 if report.ok else CheckFailedError.exit_code


def _as_json(report: CheckReport) -> dict[str, Any]:
    return {
        "encoding": report.encodings[0] if len(report.encodings) == 1 else None,
        **report.trust.as_json(),
        "ok": report.ok,
        "against": report.against,
        "files": [_file_as_json(file) for file in report.files],
        "totals": [
            {
                "paths": list(total.paths),
                "encoding": total.encoding,
                "tokens": total.tokens,
                "limit": total.limit,
                "ok": total.ok,
                "files": [file.path for file in total.files],
            }
            for total in report.totals
        ],
        "notes": report.notes,
        "errors": report.errors,
    }


def _file_as_json(file: FileCheck) -> dict[str, Any]:
    return {
        "path": file.path,
        "encoding": file.encoding,
        **file.trust.as_json(),
        "tokens": file.tokens,
        "before": file.before,
        "renamed_from": file.renamed_from,
        "limit": file.limit,
        "allowed_growth": file.allowed_growth,
        "variables": file.variables,
        "checked": file.is_checked,
        "ok": file.ok,
        "sections": [
            {"path": list(section.path), "before": section.before, "tokens": section.after}
            for section in file.sections
        ],
    }
