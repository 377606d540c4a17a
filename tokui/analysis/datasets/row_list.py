"""A dataset's rows as the nodes of an outline."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain

from tokui.analysis.datasets.labels import MaskSource
from tokui.analysis.datasets.reading import Dataset, DatasetOptions
from tokui.analysis.datasets.report import DatasetReport, RowAddress, numbers
from tokui.analysis.outline.source import Excerpt, SourceOptions
from tokui.analysis.outline.tree import LazyLeaves, Node, Outline
from tokui.chat.report import ChatOptions
from tokui.inputs.input import Input
from tokui.progress import Progress

_LONGEST = 100  # these rows are listed while the file is still being read
_BY_TURNS = "The trained tokens were worked out from the assistant's turns."


class RowList:
    """Reads a dataset, and lists its rows in each order that the Outline offers."""

    def __init__(
        self, file: Input, options: SourceOptions, fields: tuple[str, ...], template: str | None
    ) -> None:
        chat = ChatOptions(template=template)
        own = DatasetOptions(fields, options.budget, chat=chat, longest=_LONGEST, lists_rows=True)
        self._name, self._dataset = (
            file.path.name if file.path else file.name,
            Dataset([file], options.encoding, options.settings, own),
        )
        self._report: DatasetReport | None = None

    def read(self, progress: Progress) -> None:
        self._report = self._dataset.analyse(progress)

    def outline(self, *, by_problem: bool, by_position: bool) -> Outline:
        """The rows in one of those orders, or else by length."""
        report = self._report or self._dataset.so_far()
        order: Sequence[int]
        if by_position:
            order = range(len(report.row_numbers))
        else:
            order = _by_problem(report) if by_problem else _by_length(report)
        excerpts = {row.row_index: row.excerpt for row in report.longest}
        rows = LazyLeaves(len(order), lambda at: _node(report, order[at], excerpts))
        mask = [_BY_TURNS] if report.mask is MaskSource.TURNS else []
        return Outline(
            "dataset",
            Node(self._name, report.tokens, rows, "dataset", report.totals_trust),
            report.encoding,
            report.trust,
            detail=report.files[0].shape.name.words,
            notes=[*report.notes, *mask],
            report=report,
            bar_scale=max(report.lengths.max, 1),
        )

    def excerpt(self, target: tuple[RowAddress, str]) -> Excerpt:
        """A row as the model reads it. `target` is that of the row's node."""
        address, row_name = target
        return Excerpt(f"{self._name}, {row_name}", *self._dataset.row_text(address))


def _by_length(report: DatasetReport) -> Sequence[int]:
    """The indexes, longest first. Unlike `sorted`, this needs only four bytes for a row."""
    if not report.is_complete:
        return [row.row_index for row in report.longest]
    lengths = report.row_lengths
    sizes = dict(sorted(Counter(lengths).items(), reverse=True))
    free = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    order = array("I", lengths)
    for index, length in enumerate(lengths):
        order[free[length]] = index
        free[length] += 1
    return order


def _by_problem(report: DatasetReport) -> Sequence[int]:
    """The bad rows, then the rows of each problem, the rarest problem first, and then the rest."""
    groups = [report.errors, *sorted(report.problems.values(), key=len)]
    order, listed = numbers(), bytearray(len(report.row_numbers))
    for index in chain(*(rows.indexes for rows in groups), _by_length(report)):
        if not listed[index]:
            listed[index] = True
            order.append(index)
    return order


def _node(report: DatasetReport, index: int, long_excerpts: dict[int, str]) -> Node:
    error, tokens = report.errors.detail(index), report.row_lengths[index]
    rules = sorted(report.rules_of(index), key=lambda rule: len(report.problems[rule]))
    marks = ["bad row"] if error else [rule.summary for rule in rules]
    if not marks and report.max_length and tokens > report.max_length:
        marks = [f"{tokens - report.max_length:,} over"]
    excerpt = report.excerpts[index] if index < len(report.excerpts) else ""
    name = report.row_name(index)
    return Node(
        name,
        tokens,
        kind="row",
        trust=report.trust,
        mark=", ".join(marks),
        hint=error or " ".join(long_excerpts.get(index, excerpt).split()),
        target=(report.place(index), name),
    )
