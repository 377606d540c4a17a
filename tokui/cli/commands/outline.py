"""`tokui outline`: print where the tokens go."""

import math
import shutil
import sys
from contextlib import suppress
from dataclasses import replace

import click

from tokui.analysis.outline.rows import TreeRows, open_to_depth, open_to_fit
from tokui.analysis.outline.source import Arrangement, SourceOptions
from tokui.analysis.outline.sources import SOURCES, source_for
from tokui.analysis.outline.tree import (
    BY_POSITION,
    BY_TOKENS,
    PROMPT,
    PROMPTS,
    LazyLeaves,
    Outline,
    in_order,
    outline_as_json,
)
from tokui.cli.shared import output
from tokui.cli.shared.inputs import report_variables, with_source
from tokui.cli.shared.options import (
    MOST,
    EncodingChoice,
    WholeNumber,
    exclude_option,
    json_option,
    with_encoding,
)
from tokui.cli.shared.progress import progress
from tokui.errors import InputError
from tokui.inputs.input import Input
from tokui.models.lookup import price_of
from tokui.models.plan import Plan
from tokui.text.json_positions import JsonError

_ROWS_OF_A_DATASET = 20
_GROUPINGS = [grouping for source in SOURCES.values() for grouping in source.groupings]


@click.command("outline")
@with_source
@with_encoding
@click.option("--depth", type=WholeNumber(0, MOST), metavar="N", help="Show this many levels.")
@click.option(
    "--sort",
    "order",
    type=click.Choice([BY_TOKENS, BY_POSITION]),
    default=BY_TOKENS,
    help="Put the largest first (the default), or keep the input's order.",
)
@exclude_option
@click.option("--call", type=WholeNumber(1, MOST), metavar="N", help="In a log, show this call.")
@click.option("--group", "grouping", type=click.Choice(_GROUPINGS), help="In a log, group by this.")
@click.option(
    "--as-text", is_flag=True, help="Count a request, a log, a dataset or code as written."
)
@json_option
def command(
    source: Input,
    choice: EncodingChoice,
    depth: int | None,
    order: str,
    exclude: tuple[str, ...],
    call: int | None,
    grouping: str | None,
    as_text: bool,
    as_json: bool,
) -> int:
    """Show where the tokens go in a text, a folder, an agent's log or a dataset.

    \b
    Example:
      tokui outline prompt.md -m gpt-4o
      tokui outline . --depth 2 --exclude '*.lock'

    A text is divided by its Markdown headings, XML-style tags, JSON keys or paragraphs. A chat
    request is divided by its tools and messages, with the figures of `tokui chat`. Python,
    TypeScript, JavaScript and YAML are divided by their long strings. The parts of a section add
    up to its size.

    Without --depth, a terminal gets the levels that fit on the screen, and a pipe gets them all.
    """
    if kind := None if as_text else source_for(source, by_call=bool(call or grouping)):
        reader = kind(
            source, SourceOptions(choice.load(), choice.settings, bool(choice.names), exclude)
        )
        with progress() as report:
            reader.read(report)
        outline = reader.outline(Arrangement(order, grouping, call and call - 1))
    else:
        outline = _outline_of_text(source, choice, order, as_text, with_places=as_json)
    if call and call > outline.calls:
        raise InputError(f"there is no call {call}: {source.name} has {outline.calls:,} calls")

    if as_json:
        output.write_json(outline_as_json(outline, depth))
    else:
        _show(outline, depth, choice)
        if outline.kind in ("log", "dataset", "request"):
            output.note(f"read as a {outline.kind}; --as-text outlines the file's own text")
    remarks = [*outline.notes, *outline.errors]
    if outline.kind == "request":
        from tokui.render.reports.chat.request_list import distinct_remarks

        remarks[:0] = distinct_remarks(outline.report.reports)
    elif outline.encoding == choice.load().name and (caveat := choice.load().trust.caveat):
        remarks.insert(0, caveat)
    output.note(*remarks)
    return InputError.exit_code if outline.errors else 0


def _outline_of_text(
    source: Input, choice: EncodingChoice, order: str, as_text: bool, *, with_places: bool
) -> Outline:
    from tokui.analysis.outline.request_tree import RequestTrees
    from tokui.analysis.outline.text import outline_requests, outline_text
    from tokui.cli.shared.chat_options import request_meter

    text, meter = source.read(), None if as_text else request_meter(choice)
    counted = None
    with suppress(JsonError):  # it is then divided by its keys, with a note
        counted = meter and meter.of_text(text)
        meter = meter if counted else None
    if meter and counted:  # the default encoding is not loaded for a request that has its own
        trees = RequestTrees(meter.encoding_for, with_places=with_places)
        outline = outline_requests(counted, trees, source.name, len(text))
    else:
        values = None if as_text else source.values or {}
        outline = outline_text(text, choice.load(), source.name, meter, values)
    if outline.kind == PROMPTS or source.values:
        rows = outline.root.children
        report_variables([row.target for row in rows if row.kind == PROMPT], source.values or {})
    return replace(outline, root=in_order(outline.root, order))


def _show(outline: Outline, depth: int | None, choice: EncodingChoice) -> None:
    from rich.text import Text

    from tokui.render.parts.tables import left_out
    from tokui.render.reports.outline import TreeLayout, header_rows
    from tokui.text.standins import visible

    styles, width = output.styles(choice.settings), output.drawing_width()
    label = ", ".join(filter(None, [outline.encoding, outline.trust.label]))
    title = " · ".join(filter(None, [outline.root.label, outline.detail, label]))
    price = None if outline.report else price_of(choice.load().model, choice.settings)
    header = [Text(visible(title), styles.muted)]
    header += header_rows(outline, styles, width, Plan(), price)
    height = shutil.get_terminal_size().lines - len(header) - 3 if sys.stdout.isatty() else math.inf
    root = outline.root
    rows = TreeRows(
        root, open_to_fit(root, height) if depth is None else open_to_depth(root, depth)
    )
    count = _ROWS_OF_A_DATASET if isinstance(root.children, LazyLeaves) else len(rows)
    shown = [rows[number] for number in range(0 if depth == 0 else min(count, len(rows)))]
    layout = TreeLayout(rows, outline, styles, width)
    output.show(*header)
    if shown:
        output.show_rows([(), *map(layout.line, shown)])
        output.show(*left_out(len(rows) - len(shown), "more row", styles))
