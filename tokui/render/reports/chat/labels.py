"""Draws a conversation's tokens, each marked as trained or masked."""

from collections.abc import Iterator
from itertools import groupby, islice

from rich.console import Group
from rich.style import Style
from rich.text import Text

from tokui.analysis.datasets.labels import Labels
from tokui.analysis.ids import IGNORED_LABEL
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
    """Rows of tokens. A row holds only trained or only masked ones, and says which.

    With a `limit`, only that many are drawn: the first ones, and those where truncation falls.
    """
    data, total = utf8(well_formed(labels.rendered.text)), len(labels.tokens)
    kept, most = min(labels.max_length or total, total), total if limit is None else limit
    shown = [range(min(most, total))]
    if kept < total:
        yield _map(labels, kept, styles, width)
    if most * 3 // 4 < kept < total and most < total:
        shown = [range(most // 2), range(kept - most // 4, min(kept + most // 4, total))]
    drawn = (chip for chip in chips(encoding, data, labels.tokens) if chip.id is not None)
    marks = ((index >= kept, label != IGNORED_LABEL) for index, label in enumerate(labels.labels))
    marked, done, was_cut = zip(drawn, marks, strict=True), 0, False
    for part in shown:
        yield from left_out(part.start - done, "token", styles)
        own, done = islice(marked, part.start - done, part.stop - done), part.stop
        for (is_cut, trained), run in groupby(own, key=lambda pair: pair[1]):
            if is_cut and not was_cut:
                line = f"── truncation at {counted(kept, 'token')} "
                yield Text(line.ljust(width, "─"), styles.warning, no_wrap=True)
            was_cut = is_cut
            word, rule = ("lost" if is_cut else "trained", " ┃ ") if trained else ("masked", " ┆ ")
            style = _style(trained, is_cut, styles)
            for row in _wrapped([c for c, _ in run], trained, styles, max(width - _MARGIN, 8)):
                margin = word.rjust(_MARGIN - len(rule)) + rule
                yield Text.assemble((margin, style), row, no_wrap=True)
                word = ""
    yield from left_out(total - done, "more token", styles)


def _style(trained: bool, is_cut: bool, styles: Styles) -> Style:
    if not trained:
        return styles.muted
    return styles.warning if is_cut else styles.good + styles.strong


def _map(labels: Labels, kept: int, styles: Styles, width: int) -> Text:
    """The whole row on one line: where it is trained, and where truncation falls."""
    total, cut = len(labels.tokens), f"┃{figure(kept)} "
    cells, line, was_cut = max(width - len(cut), 1), Text(no_wrap=True), False
    for cell in range(cells):
        start = cell * total // cells
        end = max((cell + 1) * total // cells, start + 1)
        if (is_cut := end > kept) and not was_cut:
            line.append(cut, styles.warning)
        trained, was_cut = any(r.start < end and start < r.stop for r in labels.trained), is_cut
        line.append("━" if trained else "┈", _style(trained, is_cut, styles))
    return line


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
