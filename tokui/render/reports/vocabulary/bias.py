"""Draw a logit_bias: each form of a word with its tokens, the warnings, and the JSON."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from tokui.analysis.vocabulary.bias import Bias, BiasedVariant
from tokui.count import counted
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import left_out, spaced, table
from tokui.render.parts.vocabulary_chips import entries_row, ids_text, plain_piece
from tokui.text.standins import visible, visible_bytes
from tokui.text.utf8 import utf8

_WIDE = 60  # cells
_LISTED = 100  # variants, and warnings


def warnings(bias: Bias) -> Iterator[str]:
    """Yield a line for each way in which the bias may surprise its user."""
    told = set()
    for variant in bias.variants:
        name, ids = visible(variant.text, spaces=True), variant.ids
        if variant.unspellable:
            yield f"{name} cannot be spelled with this vocabulary, and is left out."
            continue
        first = visible_bytes(bias.encoding.known_piece(ids[0]))
        others = visible(", ".join(variant.shared_with))
        if len(ids) > 1:
            fate = "is left out" if variant.biased is None else f"only {first} is biased"
            shared = f"; {first} is also in {others}" if others else ""
            yield f"{name} takes {len(ids)} tokens, and {fate}{shared}."
        elif others and ids[0] not in told:
            told.add(ids[0])
            yield f"{first} is also a piece of {others}, so the bias affects those words too."


def render_bias(bias: Bias, styles: Styles, width: int) -> Group:
    wide = width >= _WIDE
    grid = table(styles, "variant", "pieces", *(["ids"] if wide else []), ">bias")
    for variant in bias.variants[:_LISTED]:
        cells = entries_row(bias.encoding, variant.ids, styles), ids_text(variant.ids, styles)
        name = plain_piece(utf8(variant.text), styles, width // 3)
        grid.add_row(name, *(cells if wide else [Group(*cells)]), _value(bias, variant, styles))
    blocks: list[RenderableType] = [
        grid,
        *left_out(len(bias.variants) - _LISTED, "more variant", styles),
    ]
    if lines := list(warnings(bias)):
        notes = table(styles, "", "")
        for line in lines[:_LISTED]:
            notes.add_row(Text("!", styles.warning), Text(line))
        if len(lines) > _LISTED:
            notes.add_row(Text(), Text(f"… {len(lines) - _LISTED:,} more", styles.muted))
        blocks.append(notes)
    detail = f"  {counted(len(bias.logit_bias), 'id')} of {visible(bias.encoding.name)}"
    title = Text.assemble(("logit_bias", styles.heading), (detail, styles.muted))
    return spaced([*blocks, Group(title, Text(bias.json))])


def _value(bias: Bias, variant: BiasedVariant, styles: Styles) -> Text:
    return Text("–", styles.muted) if variant.biased is None else Text(f"{bias.value:g}")
