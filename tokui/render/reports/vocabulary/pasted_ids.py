"""Draw pasted ids as text and as pieces, with their labels or log probabilities under them."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from rich.console import Group, RenderableType
from rich.text import Text

from tokui.analysis.ids import IGNORED_LABEL
from tokui.analysis.vocabulary.pasted_ids import IdRow, PastedIds
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.chips import plain_lines
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import left_out, spaced, table
from tokui.render.parts.vocabulary_chips import chip_row, entry_chip, ids_text
from tokui.text.standins import visible

SHOWN_TOKENS = 2000

_BYTES_FOR_EACH_TOKEN = 8  # how much text is shown, for each token of the limit
_FEWEST_IN_A_ROW = 40  # tokens
_AFTER_DIFFERENCE = 6  # ids
_NAME_WIDTH = 8


def render_pasted_ids(
    pasted: PastedIds, styles: Styles, width: int, limit: int = SHOWN_TOKENS
) -> Group:
    """Draw about `limit` tokens in all."""
    rows = [*pasted.rows, *pasted.targets]
    if not any(row.ids for row in rows):
        return Group(Text("Paste ids, as in [1, 2, 3] or tensor([[1, 2, 3]]).", styles.muted))
    notes = [Text(visible(note), styles.warning) for note in pasted.notes]
    blocks: list[RenderableType] = [Group(*notes)] if notes else []
    if len(rows) == 1:
        return spaced([*blocks, *_only_row(rows[0], styles, width, limit)])
    shown = rows[: max(limit // _FEWEST_IN_A_ROW, 2)]
    each = max(limit // len(shown), 1)
    for number, row in enumerate(shown, 1):
        title = Text.assemble((f"Row {number}", styles.heading), "  ", _summary(row, styles))
        text = _text(row, styles, each * _BYTES_FOR_EACH_TOKEN)
        columns = _columns(row, styles, width, each)
        blocks.append(Group(title, *_changed_ids(row, styles), text, *columns))
    return spaced([*blocks, *left_out(len(rows) - len(shown), "more row", styles)])


def _only_row(row: IdRow, styles: Styles, width: int, limit: int) -> Iterator[RenderableType]:
    verdict = list(_changed_ids(row, styles))
    if row.text and not verdict:
        verdict = [Text("Encoding this text again gives the same ids.", styles.good)]
    yield Group(_summary(row, styles), *verdict)
    yield Group(Text("Text", styles.heading), _text(row, styles, limit * _BYTES_FOR_EACH_TOKEN))
    if row.labels or row.logprobs:
        yield Group(Text("Pieces", styles.heading), *_columns(row, styles, width, limit))
    else:
        yield Group(Text("Pieces", styles.heading), _pieces(row.encoding, row.ids, styles, limit))
        yield Group(Text("Ids, as given", styles.heading), ids_text(row.ids, styles, limit))


def _summary(row: IdRow, styles: Styles) -> Text:
    facts = [row.name] if row.name else []
    facts.append(f"{counted(len(row.ids), 'id')} in {visible(row.encoding.name)}")
    if row.unknown:
        facts.append(f"{len(row.unknown):,} unknown")
    if row.ignored:
        facts.append(f"{counted(row.ignored, 'ignored label')} (-100)")
    if row.labels:
        masked = row.labels.count(IGNORED_LABEL)
        facts += [f"{len(row.labels) - masked:,} trained", f"{masked:,} masked"]
    return Text(" · ".join(facts), styles.muted)


def _changed_ids(row: IdRow, styles: Styles) -> Iterator[RenderableType]:
    """Warn if the row's text would be encoded to other ids, and show where."""
    if (at := row.first_difference) is None:
        return
    yield Text(
        f"Encoding this text again gives different ids: {len(row.again):,} in place of these "
        f"{len(row.ids):,}. The first difference is at position {at + 1:,}.",
        styles.warning,
    )
    grid = table(styles, "", "")
    for name, ids in (("given", row.ids), ("again", row.again)):
        near = ids[at : at + _AFTER_DIFFERENCE]
        pieces = _pieces(row.encoding, near, styles, _AFTER_DIFFERENCE)
        grid.add_row(Text(name, styles.muted), Group(pieces, ids_text(near, styles)))
    yield grid


def _columns(row: IdRow, styles: Styles, width: int, limit: int) -> Iterator[Text]:
    """Draw a column for each token: its piece above its id and label. Long rows wrap."""
    names = ["piece", "id"]
    if row.labels:
        names.append("label")
    if row.logprobs:
        names += ["logprob", "chance"]
    lines: list[Text] = []
    for index in range(min(len(row.ids), limit)):
        cells = _cells(row, index, styles)
        size = min(max(cell.cell_len for cell in cells), max(width - _NAME_WIDTH - 1, 1))
        if lines and lines[0].cell_len + 1 + size > width:
            yield from (*lines, Text())
            lines = []
        lines = lines or [
            Text.assemble((name.ljust(_NAME_WIDTH - 1), styles.muted)) for name in names
        ]
        for line, cell in zip(lines, cells, strict=True):
            cell.truncate(size, overflow="ellipsis")
            line.append(" ").append_text(cell).append(" " * (size - cell.cell_len))
    yield from lines
    yield from left_out(len(row.ids) - limit, "more token", styles)


def _cells(row: IdRow, index: int, styles: Styles) -> list[Text]:
    id = row.ids[index]
    known = row.encoding.piece(id) is not None
    cells = [entry_chip(row.encoding, id, index, styles) if known else _no_id(id, 1, styles)]
    cells.append(Text(str(id)))
    if row.labels:
        label = row.labels[index]
        style = {id: styles.good, IGNORED_LABEL: styles.muted}.get(label, styles.warning)
        cells.append(Text(str(label), style))
    if row.logprobs:
        if (logprob := row.logprobs[index]) is None:
            cells += [Text("–", styles.muted), Text("–", styles.muted)]
        else:
            cells += [Text(f"{logprob:.2f}"), Text(f"{math.exp(min(logprob, 0)):.0%}")]
    return cells


def _pieces(encoding: Encoding, ids: Sequence[int], styles: Styles, limit: int) -> Text:
    drawn: list[Text] = []
    shown = 0
    for id, group in groupby(ids):
        if len(drawn) >= limit:
            break
        known = encoding.piece(id) is not None
        count = len(list(islice(group, limit - len(drawn) if known else None)))
        numbers = range(len(drawn), len(drawn) + count)
        if known:
            drawn += [entry_chip(encoding, id, number, styles) for number in numbers]
        else:
            drawn.append(_no_id(id, count, styles))
        shown += count
    return chip_row(drawn, styles, len(ids) - shown)


def _text(row: IdRow, styles: Styles, room: int) -> Text:
    text = Text(overflow="fold")
    for stretch, group in groupby(row.stretches):
        if len(text) >= room:
            return text.append(" …", styles.muted)
        if isinstance(stretch, int):
            text.append_text(_no_id(stretch, len(list(group)), styles))
            continue
        shown = stretch[: room - len(text)]
        text.append_text(plain_lines(shown.decode("utf-8", "surrogateescape"), styles))
        if shown != stretch:
            return text.append(" …", styles.muted)
    return text


def _no_id(number: int, count: int, styles: Styles) -> Text:
    times = f" ×{count:,}" if count > 1 else ""
    if number == IGNORED_LABEL:
        return Text.assemble((f"‹ignored {number}{times}›", styles.muted))
    return Text.assemble((f"‹unknown {number}{times}›", styles.token(0, TokenKind.UNKNOWN).text))
