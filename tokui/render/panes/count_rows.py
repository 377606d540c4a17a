"""The rows of the Counts pane: a total for each encoding, and figures about the text itself."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from tokui.analysis.compare import ComparisonRow
from tokui.count import counted, figure
from tokui.encodings.tokens import Tally
from tokui.models.model import short_name
from tokui.models.prices import Price
from tokui.render.panes.wrapping import Row
from tokui.render.parts.columns import shortened
from tokui.render.parts.cost import money
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import bar
from tokui.text.standins import visible

_SHORTEST_NAME = 8  # cells
_SHORTEST_BAR = 3
_DROPS = "drops text"


class CountedEncoding(NamedTuple):
    """One row of the pane. `result` is the encoding's figures, or why it has none yet."""

    model: str
    name: str
    active: bool
    result: ComparisonRow | str
    price: Price | None


def count_rows(encodings: Sequence[CountedEncoding], styles: Styles, width: int) -> list[Row]:
    """For each encoding: its model and name, its total and its price. With room, its rank too."""
    results = [each.result for each in encodings if isinstance(each.result, ComparisonRow)]
    most = max((result.tokens for result in results), default=0)
    figures = [_figures(each, styles) for each in encodings]
    digits, ranks, prices = (max(len(row[n].text) for row in figures) for n in range(3))
    models = max(cell_len(visible(each.model)) for each in encodings)
    names = max(cell_len(visible(e.name)) + (models + 1 if e.model else 0) for e in encodings)
    bars = width - len("▸ ") - names - digits - ranks - prices - 6  # the gaps between them
    if bars < 0:
        models = max(cell_len(short_name(visible(each.model))) for each in encodings)
    rows: list[Row] = []
    for each, (total, rank, price) in zip(encodings, figures, strict=True):
        if isinstance(each.result, str) and each.result:
            rest = [Segment(each.result, styles.muted)]
        elif bars >= 0:
            share = 0 if isinstance(each.result, str) else each.result.tokens / (most or 1)
            filled = bar(share, bars) if most and bars >= _SHORTEST_BAR else ""
            drawn = Segment(f"  {filled:{bars}}", styles.accent if each.active else styles.muted)
            rest = [total, drawn, _last(rank, ranks), _last(price, prices)]
        else:  # there is room for one last column
            last = rank if rank.text == _DROPS or not prices else price
            drops = len(_DROPS) * any(result.drops_text for result in results)
            rest = [total, _last(last, max(prices or ranks, drops))]
        room = max(width - sum(len(segment.text) for segment in rest) - len("▸  "), _SHORTEST_NAME)
        rows.append((*_label(each, styles, models, room), *rest))
    return rows


def text_figures(characters: int, size: int, words: int, tally: Tally | None) -> list[str]:
    """The size of a text, with the most useful figure first."""
    facts = [counted(characters, "char"), counted(size, "byte"), counted(words, "word")]
    if tally and tally.tokens:
        facts.append(f"{characters / tally.tokens:.2f} chars/token")
    if tally and tally.split:
        facts.append(counted(tally.split, "split char"))
    return facts


def _label(each: CountedEncoding, styles: Styles, models: int, room: int) -> Row:
    """A row's mark and its names in `room` cells, of which the model gets up to `models`."""
    model, name = visible(each.model), visible(each.name)
    mark, style = ("▸", styles.heading) if each.active else (" ", styles.text)
    models = min(models, room - cell_len(name) - 1)
    if not model or models < min(cell_len(model), _SHORTEST_NAME):
        name = shortened(name, room, keep_end=True)
        return (Segment(f"{mark} {set_cell_size(name, room)} ", style),)
    model = model if cell_len(model) <= models else shortened(short_name(model), models)
    return (
        Segment(f"{mark} {set_cell_size(model, models)} ", style),
        Segment(set_cell_size(name, room - models), styles.muted),
    )


def _last(figure: Segment, width: int) -> Segment:
    return Segment(f" {figure.text:>{width}}", figure.style)


def _figures(each: CountedEncoding, styles: Styles) -> tuple[Segment, Segment, Segment]:
    """A row's total, rank and price. With no text, the price is that of a million tokens."""
    result = each.result
    if isinstance(result, str):
        rate = each.price.input if each.price else None
        return (
            Segment(""),
            Segment(""),
            Segment("" if rate is None else f"{money(rate)}/M", styles.muted),
        )
    price = "" if result.cost is None else money(result.cost, result.trust)
    return (
        Segment(figure(result.tokens, result.trust), styles.strong if each.active else styles.text),
        Segment(*_remark(result, styles)),
        Segment(price, styles.text if each.active else styles.muted),
    )


def _remark(result: ComparisonRow, styles: Styles) -> tuple[str, Style]:
    """An encoding's rank, or the reason why it has none."""
    if result.drops_text:
        return _DROPS, styles.warning if result.tally.lossy else styles.muted
    if result.encoding.trust.label or result.ratio is None:
        return result.encoding.trust.label, styles.muted
    ratio = f"{result.ratio:.{2 if result.ratio < 99 else 0}f}×"
    return ratio, styles.good if result.fewest else styles.muted
