"""`tokui compare`: the same texts under several encodings."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import click
from rich.text import Text

from tokui.analysis.compare import (
    ComparedText,
    ComparisonRow,
    compare_text,
    total_rows,
    with_premiums,
)
from tokui.analysis.many_files import FileBatch, find_files, measure_files
from tokui.cli.shared.inputs import with_sources
from tokui.cli.shared.options import EncodingChoice, exclude_option, json_option, with_encoding
from tokui.cli.shared.output import note, show, styles, width, write, write_json
from tokui.cli.shared.plan_options import with_plan
from tokui.cli.shared.progress import progress
from tokui.encodings.base import Encoding
from tokui.errors import InputError, TokuiError, UnavailableError
from tokui.inputs.input import Input
from tokui.models.lookup import price_of
from tokui.models.plan import Plan
from tokui.render.parts.tables import to_csv
from tokui.render.reports.aligned_tokens import stacked_opening
from tokui.render.reports.compare import (
    compare_matrix,
    compare_table,
    markdown_matrix,
    markdown_table,
    parallel_matrix,
)

_FORMATS = ("table", "json", "csv", "markdown")
_LARGEST_FILES = 20  # the files of a folder that the table lists; the other formats list all


@click.command("compare")
@with_sources
@with_encoding
@click.option("--lines", is_flag=True, help="Compare each line as a text of its own.")
@click.option(
    "--parallel",
    is_flag=True,
    help="The files or lines say the same thing. Show each as a multiple of the first.",
)
@exclude_option
@click.option(
    "--format", "form", type=click.Choice(_FORMATS), default="table", help="The form of the output."
)
@with_plan
@json_option
def command(
    sources: list[Input],
    choice: EncodingChoice,
    lines: bool,
    parallel: bool,
    exclude: tuple[str, ...],
    form: str,
    plan: Plan,
    as_json: bool,
) -> int:
    """Compare how many tokens several encodings need for the same text.

    \b
    Example:
      tokui compare prompt.md -m gpt-4o -m claude
      tokui compare prompts/ -e o200k_base -e cl100k_base
      tokui compare --parallel en.txt hi.txt -e qwen3 -e llama4

    Give -e or -m once for each encoding. With none, the pinned encodings are compared. Several
    files, a folder or --lines give a table with a row for each text.
    """
    batch: FileBatch[list[ComparedText]] = find_files(sources, exclude)
    encodings = list(map(choice.load, dict.fromkeys(choice.names))) or _pinned(choice)
    priced = [(encoding, price_of(encoding.model, choice.settings)) for encoding in encodings]
    last_text = ""  # a pipe can be read only once, and one text is also drawn below its table

    def compared(source: Input) -> list[ComparedText]:
        nonlocal last_text
        last_text = source.read()
        is_file = source.origin_path is not None and not lines
        return [
            ComparedText(name, compare_text(priced, text, plan), is_file)
            for name, text in _texts(source, last_text, lines)
        ]

    samples = []
    with progress() as report:
        if batch.has_folder:  # a file in it that cannot be read does not stop the others
            measure_files(batch, compared, report)
            samples = [sample for _, found in batch.results for sample in found]
            if not parallel:
                samples.sort(key=lambda sample: -sample.rows[0].tokens)
        else:
            for done, source in enumerate(batch.sources):
                report(source.name, done, len(batch.sources))
                samples += compared(source)
    missing = [sentence for _, price in priced for sentence in plan.missing_prices(price)]
    note(*batch.notes(), *batch.errors, *missing)
    if not samples:
        raise InputError(f"there is no {'line' if lines else 'text file'} to compare")
    if parallel:
        samples = with_premiums(samples)
    is_matrix = lines or batch.several
    rows = total_rows(samples) if is_matrix else samples[0].rows

    if as_json or form == "json":
        write_json(_as_json(rows, samples if is_matrix else None, batch))
    elif form == "csv":
        records = [{"sample": each.name} | _record(row) for each in samples for row in each.rows]
        if not parallel:
            records = [{k: v for k, v in record.items() if k != "premium"} for record in records]
        write(to_csv([list(records[0]), *(list(record.values()) for record in records)]))
    elif form == "markdown":
        write(markdown_matrix(samples, rows) if is_matrix else markdown_table(rows))
    elif parallel:
        show(*parallel_matrix(samples, rows, styles(choice.settings), width()))
    elif is_matrix:
        listed = samples[:_LARGEST_FILES] if batch.has_folder and not lines else samples
        more = len(samples) - len(listed)
        show(*compare_matrix(listed, rows, styles(choice.settings), width(), more))
    else:
        colours = styles(choice.settings)
        stack = stacked_opening(encodings, last_text, colours, width())
        show(*compare_table(rows, colours, width()), *([Text(), *stack] if stack else []))
    return InputError.exit_code if batch.errors else 0


def _texts(source: Input, text: str, lines: bool) -> Iterator[tuple[str, str]]:
    """Each text to compare, with its name. A line, or a text given with -t, is its own name."""
    if lines:
        yield from ((line, line) for line in re.split(r"\r\n|\r|\n", text) if line.strip())
    else:
        yield source.name if source.text is None or source.origin_path else text, text


def _as_json(
    rows: Sequence[ComparisonRow], samples: Sequence[ComparedText] | None, batch: FileBatch[Any]
) -> dict[str, Any]:
    result: dict[str, Any] = {"rows": list(map(_record, rows))}
    if samples is not None:
        result["samples"] = [{"name": s.name, "rows": list(map(_record, s.rows))} for s in samples]
    return result | batch.left_out_as_json() if batch.has_folder else result


def _pinned(choice: EncodingChoice) -> Sequence[Encoding]:
    encodings = []
    for name in choice.settings.pinned:
        try:
            encodings.append(choice.load(name))
        except TokuiError as error:
            note(f"{name} is left out: {error}")
    if not encodings:
        raise UnavailableError("no pinned encoding is available", cure="name others with -e")
    return encodings


def _record(row: ComparisonRow) -> dict[str, Any]:
    return {
        "encoding": row.encoding.name,
        "model": row.encoding.model and row.encoding.model.name,
        "exact": row.trust.exact,
        "tokens": row.tokens,
        "characters": row.characters,
        "bytes": row.bytes,
        "tokens_per_100_characters": _rounded(row.tokens_per_100_characters),
        "characters_per_token": _rounded(row.characters_per_token),
        "bytes_per_token": _rounded(row.bytes_per_token),
        "split_characters": row.tally.split if row.encoding.has_ids else None,
        "unknown_tokens": row.tally.unknown if row.encoding.has_ids else None,
        "lossy": row.tally.lossy,
        "ratio": _rounded(row.ratio),
        "best": row.fewest,
        "cost": _rounded(row.cost, 12),
        "limit": row.limit,
        "price_source": row.price and row.price.source,
        "drops_text": row.drops_text,
        "label": row.encoding.trust.label or None,
        "assumption": row.encoding.trust.assumption,
        "trust": row.trust.level,  # a new field goes last, so that CSV columns keep their places
        "premium": _rounded(row.premium),
    }


def _rounded(value: float | None, places: int = 4) -> float | None:
    return None if value is None else round(value, places)
