"""The lab's results: what was trained, its merges one by one, its curve and its algorithms."""

from bisect import bisect_right

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tokui.analysis.training.experiment import AlgorithmComparison, Curve
from tokui.analysis.training.merge_history import MergeHistory
from tokui.analysis.training.train import ALGORITHMS, Trained
from tokui.count import counted
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.chips import chip_text, chips
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import labelled, table
from tokui.render.parts.vocabulary_chips import chip_row, piece_chip, plain_piece
from tokui.text.standins import visible
from tokui.text.utf8 import utf8

_BLOCKS = " ▁▂▃▄▅▆▇█"


def render_trained(trained: Trained, styles: Styles) -> Text:
    characters = counted(sum(map(len, trained.texts)), "character")
    return Text.assemble(
        (ALGORITHMS[trained.algorithm], styles.heading),
        f"  {trained.size:,} entries from {characters}",
        (f"\n{trained.shortfall}" if trained.shortfall else "", styles.warning),
    )


def render_merges(
    history: MergeHistory, first: int, last: int, styles: Styles, current: int | None = None
) -> Table:
    """The merges numbered `first` to `last`, from 1, with the text's tokens after each."""
    grid = table(styles, ">", "pair", ">count", ">tokens")
    plus = Text.assemble((" + ", styles.muted))
    for number, merge in enumerate(history.steps[first - 1 : last], first):
        pair = (history.encoding.known_piece(id) for id in (merge.left, merge.right))
        marked = number == current
        grid.add_row(
            Text(f"▸{number:,}") if marked else Text(f" {number:,}", styles.muted),
            plus.join(plain_piece(piece, styles, 32) for piece in pair),
            Text(f"{merge.count:,}"),
            Text(f"{merge.tokens:,}"),
            style=styles.heading if marked else None,
        )
    return grid


def render_step(history: MergeHistory, step: int, styles: Styles, *, rows: int = 5) -> Group:
    """The last `rows` merges up to `step`, and the start of the text as it is cut by then."""
    encoding, steps = history.encoding, history.steps
    step = min(max(step, 0), len(steps))
    title = Text.assemble((f"Merge {step:,} of {len(steps):,}", styles.heading), "  ")
    parts: list[RenderableType] = [title]
    if step:
        title.append_text(plain_piece(encoding.known_piece(steps[step - 1].id), styles, 64))
        parts.append(render_merges(history, max(step - rows + 1, 1), step, styles, step))
    else:
        title.append(f"{counted(history.bytes, 'token')}, one for each byte", styles.muted)
    drawn = []
    for number, chip in enumerate(chips(encoding, utf8(history.excerpt), history.cut(step))):
        drawn.append(chip_text(chip, number, styles))
        drawn[-1].stylize(styles.focus if step and chip.id == steps[step - 1].id else "")
    text = chip_row(drawn, styles)
    text.append(" …" if len(utf8(history.excerpt)) < history.bytes else "", styles.muted)
    return Group(*parts, Text(), text)


def render_curve(curve: Curve, styles: Styles, width: int, height: int = 8) -> Group:
    """Tokens against size, as columns from zero. Between measured points the line is straight."""
    (least, most), (size, fewest) = curve.points[0], curve.points[-1]
    top = max(tokens for _, tokens in curve.points)
    margin = len(f"{top:,}")
    columns = max(min(width - margin - 2, 72), 2)
    sizes = (least + (size - least) * column / (columns - 1) for column in range(columns))
    eighths = [round(_tokens_at(curve, at) / top * height * 8) for at in sizes]
    lines = [Text("Tokens against vocabulary size", styles.heading)]
    for row in range(height, 0, -1):
        tick = f"{round(top * row / height):,}" if row in (height, height // 2) else ""
        cells = "".join(_BLOCKS[min(max(e - (row - 1) * 8, 0), 8)] for e in eighths)
        axis = f"{tick:>{margin}} {'┤' if tick else '│'}"
        lines.append(Text.assemble((axis, styles.muted), (cells, styles.accent)))
    ends = f"{least:,}".ljust(columns // 2) + f"{size:,}".rjust(columns - columns // 2)
    return Group(
        *lines,
        Text(f"{0:>{margin}} ╰{'─' * columns}\n{'':{margin + 2}}{ends}", styles.muted),
        Text(
            f"{ALGORITHMS[curve.algorithm]} splits its training text into {counted(most, 'token')} "
            f"with {least:,} entries, and into {fewest:,} with {size:,}.",
            styles.muted,
        ),
    )


def render_comparison(comparison: AlgorithmComparison, styles: Styles) -> Group:
    unseen = visible(", ".join(comparison.unseen))
    figures = table(styles, "", ">entries", ">tokens", ">unknown")
    figures.columns[0].no_wrap = True
    cuts = []
    for reading in comparison.readings:
        figures.add_row(
            Text(reading.name),
            Text(f"{reading.size:,}"),
            Text(f"{len(reading.pieces):,}"),
            Text(f"{reading.unknown:,}", styles.warning if reading.unknown else styles.muted),
        )
        drawn = []
        for number, (piece, kind) in enumerate(reading.pieces):
            shown = "⟨".encode() + piece + "⟩".encode() if kind is TokenKind.UNKNOWN else piece
            drawn.append(piece_chip(shown, number, styles, kind))
        cuts.append((reading.name, chip_row(drawn, styles)))
    return Group(
        Text("Unseen words", styles.heading),
        Text(
            f"Not in the training text: {unseen}"
            if unseen
            else "The training text has every word.",
            styles.muted,
        ),
        *(Text(), figures, Text(), labelled(styles, cuts), Text()),
        Text("Text in ⟨ ⟩ becomes the unknown token, and is lost.", styles.muted),
    )


def _tokens_at(curve: Curve, size: float) -> float:
    index = bisect_right(curve.points, size, key=lambda point: point[0])
    if index >= len(curve.points):
        return curve.points[-1][1]
    (low, before), (high, after) = curve.points[index - 1 : index + 1]
    return before + (after - before) * (size - low) / (high - low)
