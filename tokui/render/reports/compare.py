"""The table of one text under several encodings, and the matrix of several texts."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.style import Style
from rich.text import Text

from tokui.analysis.compare import ComparedText, ComparisonRow
from tokui.count import figure, marked
from tokui.models.prices import Price
from tokui.render.parts.columns import Column, column_rows, short_names, shortened, spare
from tokui.render.parts.cost import money, share
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import bar, left_out, to_markdown
from tokui.text.standins import visible

Figures = dict[str, Callable[[ComparisonRow], str]]  # each column's heading, and its cell for a row
_BAR = range(8, 25)  # the widths at which bars are drawn


def compare_table(
    rows: Sequence[ComparisonRow],
    styles: Styles,
    width: int,
    *,
    notes: bool = True,
    caveats: bool = True,
    wrap: bool = True,
) -> list[Text]:
    """Rows of at most `width` cells, with notes under them.

    Columns that do not fit go below the others. Without `wrap`, they are left out. Without
    `caveats`, a row has only its short label, and no sentence that explains it.
    """
    if not rows:
        return []

    names = Column("encoding", [*map(Text, _names(rows, width // 2))], right=False)
    columns = [
        Column(header, [Text(cell(row), styles.text if index else styles.strong) for row in rows])
        for index, (header, cell) in enumerate(_figures(rows).items())
    ]
    digits = max(len(_ratio(row)) for row in rows)
    columns[1] = Column("ratio", [_rank(row, digits, styles) for row in rows], right=False)
    if (room := min(spare([names, *columns], width), _BAR[-1])) in _BAR:
        most = max(row.tokens for row in rows) or 1
        bars = [Text(bar(row.tokens / most, room), _style(row, styles)) for row in rows]
        columns.insert(1, Column("", bars, right=False))
    below = _notes(_remarks(rows, caveats), styles, width) if notes else []
    return [*column_rows(names, columns, styles, width, wrap=wrap), *below]


def compare_matrix(
    samples: Sequence[ComparedText],
    totals: Sequence[ComparisonRow],
    styles: Styles,
    width: int,
    more: int = 0,
) -> list[Text]:
    """Tokens of each text under each encoding, then the totals. `more` texts are not listed."""
    footer = _footer(totals, {"chars/token": _density})
    columns = [
        Column(
            name + "  ",
            [
                *(_marked(sample.rows[index], styles) for sample in samples),
                Text(),
                _marked(total, styles),
                *(Text(cell(total) + "  ") for cell in footer.values()),
            ],
        )
        for index, (total, name) in enumerate(
            zip(totals, _names(totals, width // 2 - 4), strict=True)
        )
    ]
    labels = _labels(samples, columns, width)
    labels += left_out(more, "smaller file", styles) or [Text()]
    labels.append(Text("total", styles.strong))
    labels += [Text(label, styles.muted) for label in footer]
    key = "* fewest tokens" + (", ! drops text" if any(r.drops_text for r in totals) else "")
    return [
        *column_rows(Column("tokens in", labels, right=False), columns, styles, width),
        *_notes([key, *_remarks(totals)], styles, width),
    ]


def parallel_matrix(
    samples: Sequence[ComparedText], totals: Sequence[ComparisonRow], styles: Styles, width: int
) -> list[Text]:
    """Each text's tokens as a multiple of the first text's, under each encoding."""
    columns = []
    for index, name in enumerate(_names(totals, width // 2)):
        rows = [sample.rows[index] for sample in samples]
        digits = max(len(_premium(row)) for row in rows)
        cells = [
            Text.assemble(
                (f"{_tokens(row)}  ", styles.muted),
                (_premium(row).rjust(digits), styles.warning if row.tally.lossy else styles.strong),
            )
            for row in rows
        ]
        columns.append(Column(name, cells))
    labels = _labels(samples, columns, width)
    key = "Each text has its tokens, and those as a multiple of the first text's."
    losses = [
        f"{name} drops text, so some multiples are missing."
        for row, name in zip(totals, _names(totals), strict=True)
        if row.tally.lossy
    ]
    return [
        *column_rows(Column("", labels, right=False), columns, styles, width),
        *_notes(
            [key, *losses, *(f"{r.trust.caveat}." for r in totals if r.trust.caveat)], styles, width
        ),
    ]


def markdown_table(rows: Sequence[ComparisonRow]) -> str:
    """The figures of `compare_table`, as Markdown."""
    figures = _figures(rows)
    header = ["encoding", *(header.replace("/\n", "/").replace("\n", " ") for header in figures)]
    body = [[row.name, *(cell(row) for cell in figures.values()), _verdict(row)] for row in rows]
    return to_markdown([[*header, "note"], *body])


def markdown_matrix(samples: Sequence[ComparedText], totals: Sequence[ComparisonRow]) -> str:
    """The figures of `compare_matrix`, as Markdown."""

    def cell(row: ComparisonRow) -> str:
        remark = "drops text" if row.drops_text else row.encoding.trust.label
        remark = ", ".join(filter(None, [_premium(row) if row.premium else "", remark]))
        return f"{_tokens(row)} ({remark})" if remark else _tokens(row)

    footer = _footer(
        totals, {"per 100 chars": lambda row: _decimal(row.tokens_per_100_characters, row, 1)}
    )
    return to_markdown(
        [
            ["tokens in", *(row.name for row in totals)],
            *(
                [sample.name, *map(cell, sample.rows)]
                for sample in (*samples, ComparedText("total", [*totals]))
            ),
            *([label, *map(figure_of, totals)] for label, figure_of in footer.items()),
        ]
    )


def _figures(rows: Sequence[ComparisonRow]) -> Figures:
    figures: Figures = {"tokens": _tokens, "ratio": _ratio}
    if _priced(rows):
        figures["input\ncost"] = _cost
    if any(row.limit is not None for row in rows):
        figures["of the\nlimit"] = _fill
    figures["chars/\ntoken"] = _density
    if any(row.encoding.has_ids and row.tally.split for row in rows):
        figures["split\nchars"] = lambda row: _known(row.tally.split, row)
    if any(row.tally.unknown for row in rows):
        figures["unknown\ntokens"] = lambda row: _known(row.tally.unknown, row)
    return figures


def _footer(totals: Sequence[ComparisonRow], density: Figures) -> Figures:
    figures: Figures = {"ratio": _ratio, **density}
    return figures | {"input cost": _cost} if _priced(totals) else figures


def _priced(rows: Sequence[ComparisonRow]) -> list[Price]:
    """The prices of the rows that are models with a price list."""
    return [row.price for row in rows if row.price and row.price.listed]


def _names(rows: Sequence[ComparisonRow], width: int = 200) -> list[str]:
    names = short_names([row.name for row in rows])
    return [shortened(visible(name), width, keep_end=True) for name in names]


def _labels(samples: Sequence[ComparedText], columns: Sequence[Column], width: int) -> list[Text]:
    """The name of each text: the end of a file's path, or the start of a line."""
    room = min(max(spare(columns, width), width // 3), 48)
    files = iter(short_names([sample.name for sample in samples if sample.is_file]))
    return [
        Text(
            shortened(visible(next(files) if s.is_file else s.name[:200]), room, keep_end=s.is_file)
        )
        for s in samples
    ]


def _style(row: ComparisonRow, styles: Styles) -> Style:
    if row.drops_text:
        return styles.warning
    return styles.good if row.fewest else styles.muted


def _verdict(row: ComparisonRow) -> str:
    rank = "drops text" if row.drops_text else "fewest" if row.fewest else ""
    return ", ".join(filter(None, (rank, row.encoding.trust.label)))


def _rank(row: ComparisonRow, digits: int, styles: Styles) -> Text:
    """The ratio with the remark after it, or the remark in its place."""
    ratio = "" if row.drops_text else f"{_ratio(row):>{digits}} "
    rank = Text.assemble(ratio, (_verdict(row), _style(row, styles)))
    rank.rstrip()
    return rank


def _marked(row: ComparisonRow, styles: Styles) -> Text:
    mark = "!" if row.drops_text else "*" if row.fewest else " "
    return Text(f"{_tokens(row)} {mark}", styles.text if mark == " " else _style(row, styles))


def _tokens(row: ComparisonRow) -> str:
    return figure(row.tokens, row.trust)


def _known(number: int, row: ComparisonRow) -> str:
    return figure(number) if row.encoding.has_ids else "–"


def _premium(row: ComparisonRow) -> str:
    return "–" if row.premium is None else f"{_decimal(row.premium, row, 1)}×"


def _density(row: ComparisonRow) -> str:
    return _decimal(row.characters_per_token, row)


def _decimal(value: float | None, row: ComparisonRow, places: int = 2) -> str:
    return "–" if value is None else marked(f"{value:,.{places}f}", row.trust)


def _ratio(row: ComparisonRow) -> str:
    """A ratio is a rank, and tokens that leave out text would get a better one than is fair."""
    return "–" if row.ratio is None or row.drops_text else f"{_decimal(row.ratio, row)}×"


def _cost(row: ComparisonRow) -> str:
    return money(row.cost, row.trust) if row.price and row.price.listed else "–"


def _fill(row: ComparisonRow) -> str:
    return "–" if row.limit is None else share(row.tokens, row.limit, row.trust)


def _notes(notes: Iterable[str], styles: Styles, width: int) -> list[Text]:
    notes = dict.fromkeys(notes)
    lines = [line for note in notes for line in textwrap.wrap(visible(note), max(width, 1))]
    return [Text(line, styles.muted) for line in ([""] if lines else []) + lines]


def _remarks(rows: Sequence[ComparisonRow], caveats: bool = True) -> Iterator[str]:
    named = list(zip(rows, _names(rows), strict=True))
    for row, name in named if caveats else ():
        if row.drops_text:
            yield f"{name} drops text ({row.tally.describe_losses()}), so it is not ranked."
        if not row.encoding.has_ids:
            yield f"{row.trust.caveat}. It is an estimate, so it is not ranked."
    if models := [f"{n} uses {r.encoding.name}" for r, n in named if r.encoding.name not in r.name]:
        yield ", ".join(models) + "."
    if sources := dict.fromkeys(price.source for price in _priced(rows)):
        yield f"Prices: {'; '.join(sources)}."
