"""`tokui dataset`: measure a fine-tuning dataset."""

from pathlib import Path

import click

from tokui.analysis.datasets.reading import Dataset, DatasetOptions
from tokui.analysis.datasets.report import DatasetReport, dataset_data, rows_data
from tokui.chat.report import ChatOptions
from tokui.chat.templates.rendering import template_arguments
from tokui.cli.shared.chat_options import read_template, request_encodings
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import MOST, EncodingChoice, WholeNumber, json_option, with_encoding
from tokui.cli.shared.output import note, show, styles, width, write_json
from tokui.cli.shared.progress import progress
from tokui.count import counted
from tokui.errors import CheckFailedError, InputError
from tokui.inputs.input import Input


@click.command("dataset")
@with_sources
@with_encoding
@click.option(
    *("--field", "fields"),
    metavar="NAME",
    multiple=True,
    help="The field to count. Give it twice for a prompt and its reply.",
)
@click.option(
    "--max-length",
    metavar="N",
    type=WholeNumber(1, MOST),
    help="The length at which your trainer truncates a row.",
)
@click.option("--check", is_flag=True, help="Exit with 1 if any row is bad or has a problem.")
@click.option(
    "--rows",
    "by_row",
    is_flag=True,
    help="Print a line of JSON for each row, with its figures and its problems.",
)
@click.option(
    "--keep",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the rows that have no problem and fit to FILE, unchanged. It is replaced.",
)
@click.option("--all", "every", is_flag=True, help="List every row that has a problem.")
@click.option(
    "--longest",
    metavar="N",
    type=WholeNumber(0, 10_000),
    default=5,
    show_default=True,
    help="How many of the longest rows to list.",
)
@click.option(
    "--as-chat", is_flag=True, help="Put a text prompt and its reply through the chat template."
)
@click.option("--template", type=click.Path(path_type=Path), help="A Jinja chat template to use.")
@click.option(
    *("--arg", "arguments"),
    metavar="NAME=VALUE",
    multiple=True,
    help="A variable for the template. VALUE is JSON or text.",
)
@json_option
def command(
    sources: list[Input],
    choice: EncodingChoice,
    fields: tuple[str, ...],
    max_length: int | None,
    check: bool,
    by_row: bool,
    keep: Path | None,
    every: bool,
    longest: int,
    as_chat: bool,
    template: Path | None,
    arguments: tuple[str, ...],
    as_json: bool,
) -> None:
    """Measure a fine-tuning dataset, and find its problems.

    \b
    Example:
      tokui dataset train.jsonl -e smollm --max-length 2048
      tokui dataset train.jsonl -e smollm --keep clean.jsonl

    Reads JSON Lines (gzipped too), a JSON array, CSV and Parquet, of any size. A row may be
    messages, ShareGPT, Alpaca, a prompt and a completion, chosen and rejected, text, or any
    request that `tokui chat` reads. A conversation goes through the model's chat template,
    as it does in training.
    """
    if len(fields) > 2:
        raise click.UsageError("Give --field once, or twice for a prompt and its reply.")
    if str(keep) == "-":
        raise click.UsageError("--keep needs the name of a file.")
    if keep and template and Input(template).is_at(keep):
        raise InputError(f"{keep} is the template", cure="give --keep the name of a new file")
    chat = ChatOptions(template=read_template(template), arguments=template_arguments(arguments))
    options = DatasetOptions(fields, max_length, as_chat, chat, longest, by_row or bool(keep), keep)
    dataset = Dataset(sources, choice.load(), choice.settings, options, request_encodings(choice))
    with progress() as report_progress:
        report = dataset.analyse(report_progress)
    if by_row:
        for row in rows_data(report):
            write_json(row)
    elif as_json:
        write_json(dataset_data(report))
    else:
        from tokui.render.reports.dataset import dataset_summary

        show(dataset_summary(report, styles(choice.settings), width(piped=100), every=every))
    if report.kept is not None:
        note(f"wrote {report.kept:,} of {counted(len(report.row_numbers), 'row')} to {keep}")
    if check and (report.problems or report.errors):
        raise CheckFailedError(_verdict(report))


def _verdict(report: DatasetReport) -> str:
    return f"the check failed. Problems: {report.problem_count:,}. Bad rows: {len(report.errors):,}"
