"""One line about one token: its piece, its id and its bytes."""

from rich.text import Text

from tokui.count import counted
from tokui.encodings.tokens import TokenKind
from tokui.render.panes.passages import Passages, Spot
from tokui.render.parts.chips import chip_text
from tokui.render.parts.styles import Styles
from tokui.text.utf8 import role, utf8


def token_details(passages: Passages, spot: Spot, styles: Styles, width: int) -> Text:
    """The token at `spot`, in at most `width` cells. Its bytes are those of the text it covers."""
    passage = passages.at(spot.home)[1]
    chips = passage.chips or []
    if spot.number >= len(chips):
        return Text()
    chip = chips[spot.number]
    label = chip_text(chip, sum(other.id is not None for other in chips[: spot.number]), styles)
    label.truncate(max(width // 3, 1), overflow="ellipsis")
    line = Text.assemble(" ", label, "  ")
    if passage.costs and passages.index:
        cost = counted(passage.costs[spot.number], "token", passages.index.encoding.trust)
        line.append(cost, styles.heading)
    elif chip.id is None:
        line.append("dropped by the tokenizer", styles.warning)
    else:
        line.append("id ", styles.muted).append(str(chip.id), styles.heading)
        line.append("" if chip.kind is TokenKind.TEXT else f" ({chip.kind.value})", styles.muted)
    data = utf8(passages.buffer.slice(spot.home, spot.end))[chip.start : chip.end]
    if data:
        line.append(f"  {counted(len(data), 'byte')}:", styles.muted)
    else:
        line.append("  added by the tokenizer, not in the text", styles.muted)
    for byte in data[: width // 3]:
        line.append(f" {byte:02x}", styles.bytes[role(byte)])
    line.truncate(width, overflow="ellipsis")
    return line
