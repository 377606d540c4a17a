"""Draws a conversation's tokens, each marked as trained or masked."""

from collections.abc import Iterator
from itertools import groupby, islice

from rich.console import Group
from rich.text import Text

from tokui.analysis.datasets.labels import MASKED, Labels
from tokui.count import counted, figure
from tokui.encodings.base import Encoding
from tokui.render.parts.chips import Chip, chip_text, chips, inked
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import left_out
from tokui.text.standins import visible
from tokui.text.utf8 import utf8, well_formed

_MARGIN = len("trained ┃ ")


def labels_report(labels: Labels, encoding: Encoding, styles: Styles, width: int) -> Group:
    """The totals, how the mask was made, and every token."""
    rows = label_rows(labels, encoding, styles, width)
    return Group(*labels_headline(labels, encoding, styles), Text(), *rows)


def labels_headline(labels: Labels, encoding: Encoding, styles: Styles) -> list[Text]:
    total, trained = len(labels.tokens), labels.trained_tokens
    share = f" ({trained / total:.0%})" if total else ""
    totals = Text.assemble(
        (counted(total, "token"), styles.heading),
        f" · {figure(trained)} trained{share} · {figure(total - trained)} masked",
        (f" · {visible(encoding.name)}", styles.muted),
    )
    warnings = [Text(f"! {warning}", styles.warning) for warning in labels.warnings]
    if labels.max_length and total > labels.max_length:
        totals.append(f" · truncation cuts {figure(total - labels.max_length)}", styles.warning)
    source = labels.rendered.source
    return [totals, *([Text(source.explanation, styles.muted)] if source else []), *warnings]


def label_rows(
    labels: Labels, encoding: Encoding, styles: Styles, width: int, limit: int | None = None
) -> Iterator[Text]:
    """The first `limit` tokens. A row holds only trained or only masked ones, and says which."""
    data = utf8(well_formed(labels.rendered.text))
    drawn = (chip for chip in chips(encoding, data, labels.tokens) if chip.id is not None)
    kept = labels.max_length or len(labels.tokens)
    marks = ((index >= kept, label != MASKED) for index, label in enumerate(labels.labels))
    marked = islice(zip(drawn, marks, strict=True), limit)
    was_cut = False
    for (is_cut, trained), run in groupby(marked, key=lambda pair: pair[1]):
        if is_cut and not was_cut:
            line = f"── truncation at {counted(kept, 'token')}: the rest is cut "
            yield Text(line.ljust(width, "─"), styles.warning, no_wrap=True)
        was_cut = is_cut
        word, rule = ("trained", " ┃ ") if trained else ("masked", " ┆ ")
        style = styles.good + styles.strong if trained else styles.muted
        if is_cut and trained:
            word, style = "lost", styles.warning
        for row in _wrapped([chip for chip, _ in run], trained, styles, max(width - _MARGIN, 8)):
            yield Text.assemble((word.rjust(_MARGIN - len(rule)) + rule, style), row, no_wrap=True)
            word = ""
    if limit is not None:
        yield from left_out(len(labels.tokens) - limit, "more token", styles)


def _wrapped(run: list[Chip], trained: bool, styles: Styles, width: int) -> Iterator[Text]:
    """Rows of chips. Trained tokens have their colours, and masked ones are faint."""
    row, number = Text(), 0
    for chip in run:
        piece = chip_text(chip, number, styles) if trained else inked(chip.parts, styles.dropped)
        piece.truncate(width, overflow="ellipsis")
        if number and row.cell_len + 1 + piece.cell_len > width:
            yield row
            row = Text()
        elif number:
            row.append(styles.separator or " ", styles.muted)
        row.append_text(piece)
        number += 1
        if any(faint and "↵" in shown for shown, faint in chip.parts):
            yield row
            row, number = Text(), 0
    if number:
        yield row
