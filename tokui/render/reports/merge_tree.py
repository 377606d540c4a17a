"""A merge tree: the bytes along the top, then a row for each merge, down to the tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from rich.style import Style
from rich.text import Text

from tokui.analysis.explain.algorithms import Merge, MergeNode, MergeTree
from tokui.encodings.base import Encoding
from tokui.render.parts.styles import Styles
from tokui.render.parts.vocabulary_chips import plain_piece

_RANK = 7  # cells, as in 199,997
_LEAST_LABEL = 4
CURRENT_STEP = Style(meta={"current_step": True})  # changes no colour; a view finds the row by it


def merge_tree_lines(
    encoding: Encoding, tree: MergeTree, step: int | None, styles: Styles, width: int
) -> list[Text]:
    """The tree after `step` merges. One too wide is drawn in bands of whole tokens."""
    drawing = _Drawing(encoding, tree, step, styles, width)
    lines: list[Text] = []
    for start, end in drawing.bands():
        lines += [Text(), *drawing.band(start, end)]
    return lines[1:]


@dataclass(frozen=True, slots=True)
class _Drawing:
    encoding: Encoding
    tree: MergeTree
    step: int | None
    styles: Styles
    width: int

    def bands(self) -> Iterator[tuple[int, int]]:
        start = 0
        tokens = self.tree.after()
        for token in tokens:
            label = max(self._label(t.id).cell_len for t in tokens if start <= t.start < token.end)
            if token.start > start and self._room(start, token.end, 1) < label:
                yield start, token.start
                start = token.start
        if tokens:
            yield start, tokens[-1].end

    def band(self, start: int, end: int) -> Iterator[Text]:
        merges = [(n, m) for n, m in enumerate(self.tree.steps, 1) if start <= m.start < end]
        pair = max((self._pair(merge).cell_len for _, merge in merges), default=0)
        roomiest_first = (3, pair), (2, pair), (1, 0), (0, 0)
        gaps = [gap for gap, label in roomiest_first if self._room(start, end, gap) >= label]
        done = [(n, merge) for n, merge in merges if self.step is None or n <= self.step]
        if not gaps:  # one token, too long to draw: its merges are still listed
            room = self.width - self._fixed
            yield from (self._caption(n, m, min(pair, room), pair <= room) for n, m in done)
            return
        gap = gaps[0]
        leaves = [self._leaf(id) for id in self.tree.leaves[start:end]]
        edges = list(accumulate((leaf.cell_len + gap for leaf in leaves), initial=0))
        size = edges[-1] - gap
        room = self._room(start, end, gap)
        label = min(pair, room) if room >= _LEAST_LABEL else 0
        heading = "rank".rjust(self._fixed + label) if merges else ""
        yield Text(" " * gap).join(leaves).append(heading, self.styles.muted)
        stems = dict(zip(range(start, end), edges, strict=False))  # first leaf → column
        for number, merge in done:
            row = self._join(stems, merge, size, number == self.step)
            yield row + self._caption(number, merge, label, pair <= room)
        row = Text()
        for number, node in enumerate(self.tree.after(self.step)):
            if start <= node.start < end:
                left, right = edges[node.start - start], edges[node.end - start] - gap
                row.pad_right(left - row.cell_len)
                row.append_text(self._foot(node, number, right - left, stems[node.start] - left))
        yield row

    @property
    def _fixed(self) -> int:
        """The cells of a caption without its label."""
        return len(str(len(self.tree.steps))) + _RANK + 5

    def _room(self, start: int, end: int, gap: int) -> int:
        """The cells left for labels beside these leaves."""
        leaves = sum(self._leaf(id).cell_len + gap for id in self.tree.leaves[start:end]) - gap
        return self.width - leaves - self._fixed

    def _join(self, stems: dict[int, int], merge: Merge, size: int, current: bool) -> Text:
        """A merge's row of lines. `stems` is brought up to date."""
        joined = sorted(stems.pop(leaf) for leaf in range(merge.start, merge.end) if leaf in stems)
        left, right = joined[0], joined[-1]
        cells = ["│" if column in stems.values() else " " for column in range(size)]
        cells[left : right + 1] = ["┴" if c in joined else "─" for c in range(left, right + 1)]
        cells[left], cells[right] = "╰", "╯"
        stems[merge.start] = middle = (left + right) // 2
        cells[middle] = {"╰": "├", "┴": "┼", "─": "┬"}[cells[middle]]
        return Text.assemble(
            ("".join(cells[:left]), self.styles.muted),
            ("".join(cells[left : right + 1]), self.styles.heading if current else ""),
            ("".join(cells[right + 1 :]), self.styles.muted),
        )

    def _caption(self, number: int, merge: Merge, width: int, as_pair: bool) -> Text:
        styles, current = self.styles, number == self.step
        label = self._pair(merge) if as_pair else self._label(merge.id)
        label = label if width else Text()
        label.truncate(width, overflow="ellipsis", pad=True)
        rank = "whole" if merge.rank is None else f"{merge.rank:,}"
        count = f"{'▸' if current else ''}{number}".rjust(self._fixed - _RANK - 3)
        caption = Text.assemble((count, styles.muted), "  ", label, rank.rjust(_RANK + 1))
        if current:
            caption.stylize(styles.heading)
            caption.stylize(CURRENT_STEP)
        return caption

    def _foot(self, node: MergeNode, number: int, width: int, stem: int) -> Text:
        """A piece as a block as wide as its leaves, with its label under its stem."""
        ids = self.tree.leaves[node.start : node.end]
        label = self._label(node.id).plain
        if Text(label).cell_len > width:
            label = "".join(self._leaf(id).plain for id in ids)
        spare = width - Text(label).cell_len
        left = min(max(stem - (width - spare - 1) // 2, 0), spare)
        ink = self.styles.token(number, self.encoding.kind(node.id))
        style = ink.text if self.styles.colour else Style(underline=True, bold=number % 2 == 0)
        return Text.assemble((" " * left + label + " " * (spare - left), style))

    def _pair(self, merge: Merge) -> Text:
        return Text.assemble((" + ", self.styles.muted)).join(map(self._label, merge.parts))

    def _label(self, id: int) -> Text:
        piece = self.encoding.known_piece(id)
        if piece.decode("utf-8", "ignore").strip() or _is_text(piece):
            return plain_piece(piece, self.styles)
        bare = piece.lstrip(b" ")  # part of a character: hex is shorter without its brackets
        return Text.assemble(
            ("·" * (len(piece) - len(bare)) + f"‹{bare.hex()}›", self.styles.muted)
        )

    def _leaf(self, id: int) -> Text:
        piece = self.encoding.known_piece(id)
        if len(piece) == 1 and not piece.isascii():
            return Text.assemble((piece.hex(), self.styles.muted))
        return plain_piece(piece or b" ", self.styles)


def _is_text(piece: bytes) -> bool:
    return piece.decode("utf-8", "ignore").encode() == piece
