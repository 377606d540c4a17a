"""Draw the differences between two tokenizers."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from tokui.analysis.vocabulary.differences import (
    EntryChange,
    LineChange,
    TextComparison,
    TokenizerDifferences,
    TokenizerSettingChange,
)
from tokui.analysis.vocabulary.pasted_ids import first_difference
from tokui.analysis.vocabulary.probes import Difference
from tokui.count import counted
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import labelled, left_out, spaced, table
from tokui.render.parts.vocabulary_chips import entries_row, ids_text, piece_chip
from tokui.text.standins import visible

_CHARACTERS_BEFORE, _CHARACTERS_SHOWN = 30, 140  # of a long setting, around its first difference
_IDS_BEFORE, _IDS_SHOWN = 2, 10  # of a line, around its first difference
_HEADLINES = {
    "plain": "Different ids for",
    "not NFC": "Same ids, except for text that is not NFC, such as",
    "special": "Same ids for plain text, but not for special tokens, such as",
}


def render_differences(found: TokenizerDifferences, styles: Styles, limit: int) -> Group:
    """Draw up to `limit` entries of each kind."""
    names = labelled(styles, [("A", _name(found.a, styles)), ("B", _name(found.b, styles))])
    notes = [Text(visible(note), styles.muted) for note in found.notes]
    blocks: list[RenderableType] = [
        Group(*_verdict(found, styles)),
        Group(names, *_changes(found), *notes),
    ]
    for title, entries in (
        ("Added in B", found.added),
        ("Removed in B", found.removed),
        ("Renumbered", found.renumbered),
    ):
        if entries:
            blocks.append(_entries(title, entries, styles, limit))
    if found.settings:
        rows = [(visible(change.name), _setting(change, styles)) for change in found.settings]
        blocks.append(Group(Text("Changed settings", styles.heading), labelled(styles, rows)))
    blocks += [Group(*_text(text, found, styles)) for text in found.texts]
    return spaced(blocks)


def _name(encoding: Encoding, styles: Styles) -> Text:
    pre = f", pre {encoding.info.pre}" if encoding.info.pre else ""
    facts = visible(f"  {encoding.info.size:,} entries{pre}")
    return Text.assemble(visible(encoding.name), (facts, styles.muted))


def _verdict(found: TokenizerDifferences, styles: Styles) -> Iterator[RenderableType]:
    if (difference := found.difference) is None:
        rest = " The entries and the settings are the same too." if found.same else ""
        yield Text(f"Same ids for every text that was tried.{rest}", styles.good)
        return
    text = visible(difference.text).replace(" ", "·")
    yield Text.assemble(
        (f"{_HEADLINES[difference.scope]} “{text}”", styles.strong),
        f": {visible(difference.cause)}.",
    )
    yield _line(difference, found, styles)


def _changes(found: TokenizerDifferences) -> Iterator[Text]:
    if found.added or found.removed or found.renumbered:
        entries = f"{len(found.added):,} added, {len(found.removed):,} removed"
        yield Text(f"Entries: {entries}, {len(found.renumbered):,} renumbered.")


def _entries(title: str, entries: Sequence[EntryChange], styles: Styles, limit: int) -> Group:
    grid = table(styles, ">id in A", ">id in B", "piece")
    for entry in entries[:limit]:
        ids = (Text("–" if id is None else str(id)) for id in (entry.a_id, entry.b_id))
        grid.add_row(*ids, piece_chip(entry.piece, 0, styles, TokenKind.TEXT))
    return Group(
        Text(title, styles.heading), grid, *left_out(len(entries) - limit, "other", styles)
    )


def _setting(change: TokenizerSettingChange, styles: Styles) -> RenderableType:
    """Draw both values. Of long ones, such as templates, draw the part where they first differ."""
    values = change.a or "", change.b or ""
    is_long = max(map(len, values)) > _CHARACTERS_SHOWN
    start = max((first_difference(*values) or 0) - _CHARACTERS_BEFORE, 0) if is_long else 0
    end = start + _CHARACTERS_SHOWN
    rows = []
    for side, value in zip("AB", values, strict=True):
        shown = ("…" if start else "") + value[start:end] + ("…" if len(value) > end else "")
        rows.append((side, Text(visible(shown)) if value else Text("not set", styles.muted)))
    return labelled(styles, rows)


def _text(
    text: TextComparison, found: TokenizerDifferences, styles: Styles
) -> Iterator[RenderableType]:
    counts = f"{counted(text.a_tokens, 'token')} in A, {text.b_tokens:,} in B"
    detail = counts if text.lines else f"the same {counted(text.a_tokens, 'id')} in both"
    yield Text.assemble((visible(text.path), styles.heading), (f"  {detail}", styles.muted))
    if text.lines:
        rows = [(f"line {line.line:,}", _line(line, found, styles)) for line in text.lines]
        yield labelled(styles, rows)


def _line(
    line: LineChange | Difference, found: TokenizerDifferences, styles: Styles
) -> RenderableType:
    start = max((first_difference(line.a_ids, line.b_ids) or 0) - _IDS_BEFORE, 0)
    rows = []
    for side, encoding, ids in (("A", found.a, line.a_ids), ("B", found.b, line.b_ids)):
        near = ids[start : start + _IDS_SHOWN]
        before = Text("… " if start else "", styles.muted)
        after = Text(" …" if len(ids) > start + _IDS_SHOWN else "", styles.muted)
        pieces = Text.assemble(before, entries_row(encoding, near, styles), after)
        rows.append((side, Group(pieces, Text.assemble(before, ids_text(near, styles), after))))
    return labelled(styles, rows)
