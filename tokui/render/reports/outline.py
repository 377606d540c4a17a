"""Draw an outline: its header, and its rows with their sizes, shares and bars."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from importlib import import_module

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from tokui.analysis.outline.rows import TreeRow
from tokui.analysis.outline.tree import FILE, FOLDER, HEADING, TAG, UNNAMED, Node, Outline, walk
from tokui.count import Trust, counted, figure
from tokui.models.plan import Plan
from tokui.models.prices import Price, total_cost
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
}

_EIGHTHS = " ▏▎▍▌▋▊▉"
_LONGEST_LABEL = 64
_LONGEST_NAME = 300  # characters of a label that are looked at
_LONGEST_BAR = 40
_MARK_WIDTH = 12
_SHARE_WIDTH = len(" 100%")


def header_rows(
    outline: Outline, styles: Styles, width: int, plan: Plan, price: Price | None
) -> list[Text]:
    """The rows above the tree: a log's or a dataset's own, or else the total."""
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
    """For example `Trial: 4,374 tokens (−690) · 829 over · $0.011`."""
    trust = outline.trust
    parts = [_total(tokens, tokens - outline.tokens, trust, styles)]
    limit = plan.limit(price)
    if limit is not None and (plan.budget is not None or outline.tokens > limit):
        parts.append(_fit(tokens, limit, trust, styles))
    if (dollars := plan.cost(price, tokens)) is not None:
        parts.append(Text(money(dollars, trust)))
    return Text.assemble(("Trial: ", styles.heading), Text(" · ").join(parts))


def signed(change: int) -> str:
    return f"{'−' if change < 0 else '+'}{abs(change):,}"


def tree_lines(
    rows: Iterable[TreeRow],
    outline: Outline,
    styles: Styles,
    width: int,
    left_out: Collection[Hashable] = (),
    chosen: tuple[int, Style] | None = None,
) -> Iterator[Text]:
    """One line for each row, at most `width` cells wide.

    `left_out` holds the identities of nodes. `chosen` is the index of a row, and its style.
    """
    scale = outline.bar_scale or outline.tokens
    tokens_width = len(figure(scale)) + len(" ~")
    share_width = 0 if outline.bar_scale else _SHARE_WIDTH
    room = width - tokens_width - share_width - 1
    bar_width = max(min(room // 4, _LONGEST_BAR), 0)
    has_marks = bool(outline.calls or outline.bar_scale)
    tail_width = min(_MARK_WIDTH, width // 6) if has_marks else tokens_width
    label_width = max(min(room - bar_width - tail_width, _LONGEST_LABEL), 4)
    for index, row in enumerate(rows):
        node = row.node
        is_out = any(identity in left_out for identity in row.path)
        is_muted = is_out or (node.kind in UNNAMED and outline.kind != "text")
        line = _label(
            row, styles, label_width, is_muted=is_muted, is_picked=node.identity in left_out
        )
        line.append(
            figure(node.tokens, node.trust).rjust(tokens_width), styles.muted if is_out else None
        )
        if is_out:
            line.append("  left out", styles.muted)
        elif share_width:
            line.append(_percent(node.tokens, scale).rjust(share_width), styles.muted)
        if chosen and index == chosen[0]:
            line.stylize(chosen[1])  # not the bar, which reverse video would turn into a gap
        if not is_out:
            bar = _bar(node.tokens / (scale or 1), bar_width)
            line.append_text(
                _bar_and_tail(node, bar, bar_width + tail_width, styles, is_muted=is_muted)
            )
        line.truncate(width)
        yield line


def _bar_and_tail(node: Node, bar: str, width: int, styles: Styles, *, is_muted: bool) -> Text:
    """The bar, and at the right the node's mark or its change. A long mark shortens the bar."""
    words = visible(node.mark) or (signed(node.change) if node.change else "")
    tail = shortened(words, max(width - 4, 1))
    room = max(width - cell_len(tail) - 1, 0)
    return Text.assemble(
        " ",
        (bar[:room], styles.muted if is_muted else styles.accent),
        " " * (room - len(bar[:room]) + 1),
        (tail, styles.good if node.change < 0 and not node.mark else styles.warning),
    )


def _label(row: TreeRow, styles: Styles, width: int, *, is_muted: bool, is_picked: bool) -> Text:
    node = row.node
    sign = "☐" if is_picked else "▾" if row.is_open else "▸" if node.children else " "
    indent = " " * min(2 * len(row.ancestors), width // 2)
    name = {TAG: "<{}>", FOLDER: "{}/"}.get(node.kind, "{}").format(
        visible(node.label[:_LONGEST_NAME])
    )
    room = width - len(indent) - 2
    name = padded(_shortened_name(node, name, room))
    style = styles.muted if is_muted else styles.text
    label = Text.assemble((f"{indent}{sign} ", styles.muted), (name, style), no_wrap=True)
    if node.hint and (room := room - cell_len(name) - 2) > 5:
        label.append("  " + padded(shortened(visible(node.hint), room)), styles.muted)
    label.pad_right(max(width - label.cell_len, 0))
    return label


def _shortened_name(node: Node, name: str, width: int) -> str:
    """A path or a file's name is cut in the middle, since its end says the most."""
    is_path = node.kind == FILE or ("/" in node.label and node.kind not in (*UNNAMED, HEADING))
    if cell_len(name) <= width or not is_path:
        return shortened(name, width)
    start = first_cells(name, width // 3)
    return start + shortened(name, width - cell_len(start), keep_end=True)


def _total(tokens: int, change: int, trust: Trust, styles: Styles) -> Text:
    total = Text.assemble((counted(tokens, "token", trust), styles.strong))
    return total.append(f" ({signed(change)})", styles.muted) if change else total


def _fit(tokens: int, limit: int, trust: Trust, styles: Styles) -> Text:
    if tokens > limit:
        return Text(f"{figure(tokens - limit, trust)} over", styles.error)
    return Text(f"{figure(limit - tokens, trust)} to spare", styles.good)


def _percent(tokens: int, total: int) -> str:
    """Only nothing is 0%, and only everything is 100%."""
    percent = round(100 * tokens / (total or 1))
    return (
        "<1%" if tokens and not percent else f"{percent if tokens == total else min(percent, 99)}%"
    )


def _bar(share: float, width: int) -> str:
    """A bar filled to an eighth of a cell. Any share above zero shows."""
    eighths = max(round(min(share, 1) * width * 8), 1) if share > 0 and width else 0
    return "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()
