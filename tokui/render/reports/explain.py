"""A word's trace: normalisation, the split, the model's steps, the tokens and the neighbours."""

import math
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from tokui.analysis.explain.algorithms import BestSplits, LongestMatches, MergeTree, Scored, total
from tokui.analysis.explain.trace import Trace
from tokui.count import counted
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import labelled, spaced, table
from tokui.render.parts.vocabulary_chips import entries_row, entry_chip, ids_text, plain_piece
from tokui.render.reports.merge_tree import CURRENT_STEP, merge_tree_lines
from tokui.text.standins import visible
from tokui.text.utf8 import utf8

_LIMIT = 40  # scores listed
_SIDE_BY_SIDE = 60  # cells


def render_trace(
    trace: Trace, step: int | None, styles: Styles, width: int, *, neighbours: bool = True
) -> Group:
    """Draw a trace up to `step`, and mark that step. With None, draw all of it."""
    step = None if step is None else min(max(step, 0), trace.step_count)
    blocks: list[RenderableType] = [_stages(trace, styles, width)]
    match trace.how:
        case MergeTree(steps=steps) as tree if steps:
            lines = merge_tree_lines(trace.encoding, tree, step, styles, width)
            title = _title("Merges", "lowest rank first", step, len(steps), styles)
            blocks.append(Group(title, *lines))
        case LongestMatches(steps=matches) as how:
            title = _title("Longest matches", "from the left", step, len(matches), styles)
            blocks.append(Group(title, _matches(trace, how, step, styles, width)))
        case BestSplits() as splits:
            title = _title("Scores", "the highest total wins", None, 0, styles)
            blocks.append(Group(title, *_splits(trace, splits, styles, width)))
    if trace.notes:
        blocks.append(Text("\n".join(trace.notes), styles.muted))
    if neighbours and trace.neighbours:
        blocks.append(Group(Text("Neighbours", styles.heading), _neighbours(trace, styles, width)))
    return spaced(blocks)


def shows_current_step(row: Iterable[Segment]) -> bool:
    """Whether a drawn row is the one of the step that `render_trace` marked."""
    return any(segment.style and "current_step" in segment.style.meta for segment in row)


def _title(name: str, rule: str, step: int | None, steps: int, styles: Styles) -> Text:
    detail = rule if step is None else f"step {step} of {steps}"
    return Text.assemble((name, styles.heading), (f"  {detail}", styles.muted))


def _stages(trace: Trace, styles: Styles, width: int) -> Group:
    encoding, ids = trace.encoding, trace.ids
    normaliser = visible(encoding.info.normaliser)
    if trace.normalised == trace.text:
        normal = Text("no normaliser" if normaliser == "none" else "unchanged", styles.muted)
    else:
        normal = plain_piece(utf8(trace.normalised), styles, width)
        normal.append(f"  {normaliser}", styles.muted)
    words = [plain_piece(word, styles, 24) for word in trace.split]
    for index, word in enumerate(words):
        word.stylize(styles.focus if index == trace.index else styles.muted)
    stages = (
        ("normalised", normal),
        ("split", Text.assemble((" │ ", styles.muted)).join(words)),
        ("tokens", entries_row(encoding, ids, styles)),
        ("ids", ids_text(ids, styles)),
    )
    word = plain_piece(utf8(trace.text), styles, width)
    word.stylize(styles.strong)
    summary = f"  {counted(len(ids), 'token')} in {visible(encoding.name)}"
    if word.cell_len + len(summary) > width:
        summary = "\n" + summary.lstrip()
    return Group(word.append(summary, styles.muted), labelled(styles, stages))


def _matches(
    trace: Trace, how: LongestMatches, step: int | None, styles: Styles, width: int
) -> Table:
    grid = table(styles, ">", "left", ">tries", "match")
    for number, match in enumerate(how.steps[:step], 1):
        rest = plain_piece(trace.encoding.read_spelling(match.rest), styles, width // 3)
        found = Text("none", styles.warning)
        if match.id is not None:
            found = entry_chip(trace.encoding, match.id, number - 1, styles)
        count = Text(f" {number}", styles.muted)
        if number == step:
            count = Text(f"▸{number}", styles.heading)
            count.stylize(CURRENT_STEP)
        grid.add_row(count, rest, Text(f"{match.tries}"), found)
    return grid


def _splits(trace: Trace, how: BestSplits, styles: Styles, width: int) -> Iterator[Table | Text]:
    chosen = _scores(trace, "chosen", how.steps, styles)
    if not how.next_best:
        yield from (chosen, Text("There is no other way to split it.", styles.muted))
        return
    other = _scores(trace, "next best", how.next_best, styles)
    if width < _SIDE_BY_SIDE:
        yield from (chosen, Text(), other)
    else:
        both = Table.grid(padding=(0, 6))
        both.add_row(chosen, other)
        yield both
    lead = total(how.steps) - total(how.next_best)
    odds = f", so it is {math.exp(lead):,.1f} times as likely" if lead < 20 else ""
    yield Text(f"The chosen split leads by {lead:.2f}{odds}.", styles.muted)


def _scores(trace: Trace, name: str, split: tuple[Scored, ...], styles: Styles) -> Table:
    grid = table(styles, name, ">score")
    for number, piece in enumerate(split[:_LIMIT]):
        drawn = entries_row(trace.encoding, piece.ids, styles, first=number)
        grid.add_row(drawn, Text(f"{piece.score:.2f}"))
    if rest := split[_LIMIT:]:
        grid.add_row(Text(f"… {len(rest):,} more", styles.muted), Text(f"{total(rest):.2f}"))
    grid.add_row(Text("total", styles.muted), Text(f"{total(split):.2f}", styles.strong))
    return grid


def _neighbours(trace: Trace, styles: Styles, width: int) -> Table:
    wide = width >= _SIDE_BY_SIDE
    grid = table(styles, "", *((">tokens", "pieces", "ids") if wide else (">", "")))
    for neighbour in trace.neighbours:
        text = plain_piece(utf8(neighbour.text), styles, width // 3)
        count = Text(str(len(neighbour.ids)))
        for cell in (text, count) if neighbour.text == trace.text else ():
            cell.stylize(styles.heading)
        cells = (
            entries_row(trace.encoding, neighbour.ids, styles),
            ids_text(neighbour.ids, styles),
        )
        cells[1].stylize(styles.muted)
        grid.add_row(text, count, *(cells if wide else [Group(*cells)]))
    return grid
