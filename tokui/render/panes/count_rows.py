"""The rows of the Counts pane: a total for each encoding, and figures about the text itself."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from tokui.analysis.compare import ComparisonRow
from tokui.count import counted, figure
from tokui.render.panes.wrapping import Row
from tokui.render.parts.columns import shortened
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import bar
from tokui.text.standins import visible

_SHORTEST_NAME = 8  # cells; the bar gives way before a name gets shorter than this
_SHORTEST_BAR = 3


class CountedEncoding(NamedTuple):
    """One row of the pane. `result` is the encoding's figures, or why it has none yet."""

    name: str
    active: bool
    result: ComparisonRow | str


class TextFigures(NamedTuple):
    """The size of a text. `split` and `tokens` are None if they are not known."""

    characters: int
    bytes: int
    words: int
    split: int | None
    tokens: int | None


def count_rows(encodings: Sequence[CountedEncoding], styles: Styles, width: int) -> list[Row]:
    """For each encoding: its name, its total, a bar, and its ratio to the fewest."""
    results = [each.result for each in encodings if isinstance(each.result, ComparisonRow)]
    most = max((result.tokens for result in results), default=0)
    digits = max((len(figure(result.tokens, result.trust)) for result in results), default=0)
    remarks = max((len(_remark(result, styles)[0]) for result in results), default=0)
    room = width - len("▸   ") - digits  # for the name, the bar and the remark
    longest = max((cell_len(visible(each.name)) for each in encodings), default=0)
    names = min(longest, max(room - max(remarks, 10), _SHORTEST_NAME))
    remarks = max(min(remarks, room - names), 1)
    bars = room - names - remarks - 1
    rows: list[Row] = []
    for name, active, result in encodings:
        label = shortened(visible(name), names, keep_end=True)
        label = f"{'▸' if active else ' '} {label}{' ' * (names - cell_len(label))} "
        if isinstance(result, str):
            style = styles.heading if active else styles.muted if result else styles.text
            rows.append((Segment(label, style), Segment(result or " ", styles.muted)))
            continue
        remark, style = _remark(result, styles)
        filled = f" {bar(result.tokens / (most or 1), bars)}" if bars >= _SHORTEST_BAR else ""
        total = figure(result.tokens, result.trust).rjust(digits)
        rows.append(
            (
                Segment(label, styles.heading if active else styles.text),
                Segment(total, styles.strong if active else styles.text),
                Segment(f"{filled} ", styles.accent if active else styles.muted),
                Segment(shortened(remark, remarks).rjust(remarks), style),
            )
        )
    return rows


def figure_rows(text: TextFigures, styles: Styles, width: int, height: int) -> list[Row]:
    """The figures of a text in at most `height` rows, with short words if the long do not fit."""
    lines: list[str] = []
    for character in ("character", "char"):
        facts = [counted(text.characters, character), counted(text.bytes, "byte")]
        facts.append(counted(text.words, "word"))
        if text.split is not None:
            long = character == "character"
            facts.append(
                counted(text.split, "split character") if long else f"{text.split:,} split"
            )
        if text.tokens:
            facts.append(f"{text.characters / text.tokens:.2f} chars/token")
        if len(lines := _packed(facts, width)) <= min(height, 2):
            break
    return [(Segment(line, styles.muted),) for line in lines[:height]]


def _remark(result: ComparisonRow, styles: Styles) -> tuple[str, Style]:
    """An encoding's rank, or the reason why it has none."""
    if result.drops_text:
        return "drops text", styles.warning if result.tally.lossy else styles.muted
    if result.encoding.trust.label or result.ratio is None:
        return result.encoding.trust.label, styles.muted
    ratio = f"{result.ratio:.{2 if result.ratio < 99 else 0}f}×"
    return ratio, styles.good if result.fewest else styles.muted


def _packed(facts: list[str], width: int) -> list[str]:
    lines = facts[:1]
    for fact in facts[1:]:
        joined = f"{lines[-1]}  {fact}"
        lines[-1:] = [joined] if len(joined) <= width else [lines[-1], fact]
    return lines
