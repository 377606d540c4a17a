"""Draw an outline: its header, and its rows with their sizes, shares and bars."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import lru_cache
from importlib import import_module

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from tokui.analysis.outline.rows import TreeRow, TreeRows
from tokui.analysis.outline.tree import FILE, FOLDER, HEADING, TAG, UNNAMED, Node, Outline, walk
from tokui.count import Trust, counted, figure, signed
from tokui.models.plan import Plan
from tokui.models.prices import Price, total_cost
from tokui.render.panes.wrapping import Row
from tokui.render.parts.columns import shortened
from tokui.render.parts.cost import money
from tokui.render.parts.styles import Styles
from tokui.text.standins import visible
from tokui.text.widths import first_cells, padded

Header = Callable[[Outline, Styles, int], list[Text]]

# For a kind of outline that has its own header rows: the module with its `outline_header`.
_HEADER_MODULES: dict[str, str] = {
    "log": "tokui.render.reports.log",
    "dataset": "tokui.render.reports.dataset",
    "request": "tokui.render.reports.chat.request_list",
}

_EIGHTHS = " ▏▎▍▌▋▊▉"
_SHORTEST_LABEL, _LONGEST_LABEL = 24, 64
_MEASURED_ROWS = 300  # the first rows decide the widths and the scale
_LEFT_OUT = "left out"
_LONGEST_NAME = 300  # characters of a label that are looked at
_LONGEST_BAR = 40
_MARK_WIDTH = 12
_SHARE_WIDTH = len(" 100%")


def header_rows(
    outline: Outline, styles: Styles, width: int, plan: Plan, price: Price | None
) -> list[Text]:
    """The rows above the tree: those of a log, a dataset or a request, or else the total."""
    if outline.kind in _HEADER_MODULES:
        header: Header = import_module(_HEADER_MODULES[outline.kind]).outline_header
        return header(outline, styles, width)
    prompts = [outline.tokens]
    if (
        outline.kind == FOLDER and price
    ):  # each file is priced as a prompt of its own, as in `count`
        prompts = [node.tokens for node in walk(outline.root) if not node.children]
    return [total_line(prompts, outline.trust, styles, plan, price)]


def total_line(
    prompts: Sequence[int],
    trust: Trust,
    styles: Styles,
    plan: Plan,
    price: Price | None,
    change: int = 0,
) -> Text:
    """For example `5,064 tokens (−622) · budget 3,545 · 1,519 over · $0.013`."""
    tokens = sum(prompts)
    parts = [_total(tokens, change, trust, styles)]
    limit = plan.limit(price)
    if limit is not None and (plan.budget is not None or tokens > limit):
        parts.append(Text(f"{'limit' if plan.budget is None else 'budget'} {limit:,}"))
        parts.append(_fit(tokens, limit, trust, styles))
    if (dollars := total_cost(plan.cost(price, size) for size in prompts)) is not None:
        calls = f" for {plan.calls:,} calls" if plan.calls > 1 else ""
        parts.append(Text(money(dollars, trust) + calls))
    return Text(" · ").join(parts)


def trial_line(
    tokens: int, outline: Outline, styles: Styles, plan: Plan, price: Price | None
) -> Text:
    """For example `Trial: 4,374 tokens (−690, 14%) · 829 over · $0.011`."""
    trust = outline.trust
    change, parts = tokens - outline.tokens, [_total(tokens, 0, trust, styles)]
    parts[0].append(f" ({signed(change)}, {_percent(abs(change), outline.tokens)})", styles.muted)
    limit = plan.limit(price)
    if limit is not None and (plan.budget is not None or outline.tokens > limit):
        parts.append(_fit(tokens, limit, trust, styles))
    if (dollars := plan.cost(price, tokens)) is not None:
        parts.append(Text(money(dollars, trust)))
    return Text.assemble(("Trial: ", styles.heading), Text(" · ").join(parts))


class TreeLayout:
    """The columns of a tree at one width. They stay where they are while the tree scrolls."""

    def __init__(
        self,
        rows: TreeRows,
        outline: Outline,
        styles: Styles,
        width: int,
        saves: Callable[[Node], tuple[int, bool]] | None = None,
    ) -> None:
        """`saves` gives what the fixes in a node save, and whether those fixes are safe."""
        self._outline, self._styles, self._saves = outline, styles, saves
        sample = [rows[n] for n in range(min(len(rows), _MEASURED_ROWS))]
        self._scale = outline.bar_scale or max([1, *(n.tokens for n in outline.root.children)])
        # A call's count can be over its bill. The difference is a row below zero, with no share.
        top = outline.root.children if outline.calls else [outline.root]
        self._whole = sum(max(node.tokens, 0) for node in top)
        self._tokens = len(figure(outline.bar_scale or self._whole)) + len(" ~")
        self._share = 0 if outline.bar_scale else _SHARE_WIDTH
        self._saving = len("  can save") if saves else 0
        tails = [cell_len(_tail(row.node)) for row in sample]
        self._has_changes = any(row.node.change for row in sample)
        least = len("change") if self._has_changes else _MARK_WIDTH if outline.calls else 0
        tail = min(max(*tails, least, 0), width // 3)
        self._tail = tail + 2 if tail else 0
        room = width - self._tokens - self._share - self._saving - self._tail - 1
        names = [2 * len(row.ancestors) + 2 + cell_len(_name(row.node)) for row in sample]
        with_hints = (
            name + (len(row.node.hint) + 2 if row.node.hint else 0)
            for name, row in zip(names, sample, strict=True)
        )
        wanted = max(*names, min(max(with_hints, default=0), room * 2 // 3), _SHORTEST_LABEL)
        self._label = max(min(wanted, room - max(len(_LEFT_OUT), room // 4)), 4)
        self._bar = max(min(room - self._label, _LONGEST_BAR), 0)
        self._label = max(min(room - self._bar, _LONGEST_LABEL), self._label)

    def titles(self, start: Text) -> Text:
        """A line that ends with the names of the columns that need one, if there is room."""
        words = "can save".rjust(self._saving) * bool(self._saves)
        words += "change".rjust(self._tail) * self._has_changes
        gap = self._label + self._tokens + self._share + 1 + self._bar - start.cell_len
        return start + Text(" " * gap + words, self._styles.muted) if words and gap >= 0 else start

    def line(
        self, row: TreeRow, left_out: Collection[Hashable] = (), chosen: Style | None = None
    ) -> Row:
        """`left_out` holds the identities of nodes, and `chosen` is the chosen row's style."""
        node, styles = row.node, self._styles
        is_out = bool(left_out) and any(identity in left_out for identity in row.path)
        is_muted = is_out or (node.kind in UNNAMED and self._outline.kind != "text")
        is_picked = node.identity in left_out
        sign = "☐" if is_picked else "▾" if row.is_open else "▸" if node.children else " "
        lead = " " * min(2 * len(row.ancestors), self._label // 2) + f"{sign} "
        room = self._label - len(lead)
        name = _fitted(_name(node), room, _is_path(node))
        room -= cell_len(name)
        hint = "  " + _fitted(visible(node.hint), room - 2) if node.hint and room > 7 else ""
        share = _percent(node.tokens, self._whole) if self._share and node.tokens >= 0 else ""
        line = [
            Segment(lead, styles.muted),
            Segment(name, styles.muted if is_muted else styles.text),
            Segment(hint + " " * (room - cell_len(hint)), styles.muted),
            Segment(
                figure(node.tokens, node.trust).rjust(self._tokens),
                styles.muted if is_out else None,
            ),
            Segment(share.rjust(self._share), styles.muted),
        ]
        if chosen:  # not the bar, which reverse video would turn into a gap
            line = list(Segment.apply_style(line, post_style=chosen))
        bar = _LEFT_OUT if is_out else _bar(node.tokens / self._scale, self._bar)
        line.append(Segment(f" {bar:<{self._bar}}", styles.muted if is_muted else styles.accent))
        if self._saves:
            saves, is_safe = self._saves(node)
            words = figure(saves, self._outline.trust) if saves else ""
            words = f"({words})" if saves and not is_safe else words
            line.append(
                Segment(words.rjust(self._saving), styles.good if is_safe else styles.muted)
            )
        if self._tail and (tail := shortened(_tail(node), self._tail - 2)):
            style = styles.good if node.change < 0 and not node.mark else styles.warning
            line.append(Segment(" " * (self._tail - cell_len(tail)) + tail, style))
        return tuple(line)


def _tail(node: Node) -> str:
    return " ".join(filter(None, [signed(node.change) if node.change else "", visible(node.mark)]))


def _name(node: Node) -> str:
    name = visible(node.label[:_LONGEST_NAME])
    return f"<{name}>" if node.kind == TAG else f"{name}/" if node.kind == FOLDER else name


def _is_path(node: Node) -> bool:
    return node.kind == FILE or ("/" in node.label and node.kind not in (*UNNAMED, HEADING))


def _fitted(name: str, width: int, is_path: bool = False) -> str:
    """A path or a file's name is cut in the middle, since its end says the most."""
    if name.isascii() and len(name) <= width:
        return name
    start = first_cells(name, width // 3) if is_path and cell_len(name) > width else ""
    return padded(start + shortened(name, width - cell_len(start), keep_end=is_path))


def _total(tokens: int, change: int, trust: Trust, styles: Styles) -> Text:
    total = Text.assemble((counted(tokens, "token", trust), styles.strong))
    return total.append(f" ({signed(change)})", styles.muted) if change else total


def _fit(tokens: int, limit: int, trust: Trust, styles: Styles) -> Text:
    if tokens > limit:
        return Text(f"{figure(tokens - limit, trust)} over", styles.error)
    return Text(f"{figure(limit - tokens, trust)} to spare", styles.good)


@lru_cache(maxsize=1024)
def _percent(tokens: int, total: int) -> str:
    """Only nothing is 0%, and only everything is 100%."""
    percent = round(100 * tokens / (total or 1))
    return (
        "<1%" if tokens and not percent else f"{percent if tokens == total else min(percent, 99)}%"
    )


@lru_cache(maxsize=1024)
def _bar(share: float, width: int) -> str:
    """A bar filled to an eighth of a cell. Any share above zero shows."""
    eighths = max(round(min(share, 1) * width * 8), 1) if share > 0 and width else 0
    return "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()
