"""A dataset as a source of the Outline: its rows, sorted by length or by problem."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import TYPE_CHECKING

from tokui.analysis.outline.source import Arrangement, OutlineSource
from tokui.analysis.outline.tree import BY_POSITION, Excerpt, LazyLeaves, Node, Outline
from tokui.progress import Progress

if TYPE_CHECKING:  # the app imports this module at its launch
    from tokui.analysis.datasets.reading import Dataset
    from tokui.analysis.datasets.report import DatasetReport

BY_PROBLEM = "problem"
BY_LENGTH = "length"
_LONGEST = 100  # these rows are listed while the file is still being read


class DatasetSource(OutlineSource):
    """Reads a dataset for the Outline. The file is never changed."""

    orders = (BY_LENGTH, BY_PROBLEM, BY_POSITION)
    fills_in = True
    fields: tuple[str, ...] = ()
    template: str | None = None
    _dataset: "Dataset"
    _report: "DatasetReport | None" = None

    @classmethod
    def reading(cls, fields: tuple[str, ...], template: str | None) -> type["DatasetSource"]:
        """This source, with the user's `--field` and `--template`."""
        return type(cls.__name__, (cls,), {"fields": fields, "template": template})

    def read(self, progress: Progress) -> None:
        from tokui.analysis.datasets.reading import Dataset, DatasetOptions
        from tokui.analysis.requests import own_encodings
        from tokui.chat.report import ChatOptions

        given, chat = self.options, ChatOptions(template=self.template)
        own = DatasetOptions(
            self.fields, given.budget, chat=chat, longest=_LONGEST, lists_rows=True
        )
        models = own_encodings(given.encoding, given.settings, given.encoding_was_chosen, {})
        self._report = None
        self._dataset = Dataset([self.input], given.encoding, given.settings, own, models)
        self._report = self._dataset.analyse(progress)

    def outline(self, arrangement: Arrangement) -> Outline:
        report = self._report or self._dataset.so_far()
        order: Sequence[int] = range(len(report.row_numbers))
        if arrangement.order != BY_POSITION:
            order = _by_problem(report) if arrangement.order == BY_PROBLEM else _by_length(report)
        excerpts = {row.row_index: row.excerpt for row in report.longest}
        rows = LazyLeaves(len(order), lambda at: _node(report, order[at], excerpts))
        return Outline(
            "dataset",
            Node(self._name, report.tokens, rows, "dataset", report.totals_trust),
            report.encoding,
            report.totals_trust,
            detail=report.files[0].shape.name.words,
            notes=[*report.notes, *([report.mask.explanation] if report.mask else [])],
            report=report,
            bar_scale=max(report.lengths.max, 1),
        )

    def open(self, node: Node) -> Excerpt | None:
        if node.target is None:
            return None
        text, special, labels, is_guessed = self._dataset.row_text(node.target)
        return Excerpt(f"{self._name}, {node.label}", text, special, None, labels, is_guessed)

    @property
    def _name(self) -> str:
        return self.input.path.name if self.input.path else self.input.name


def _by_length(report: "DatasetReport") -> Sequence[int]:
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


def _by_problem(report: "DatasetReport") -> Sequence[int]:
    """The bad rows, then the rows of each problem, the rarest problem first, and then the rest."""
    groups = [report.errors, *sorted(report.problems.values(), key=len)]
    order, listed = array("I"), bytearray(len(report.row_numbers))
    for index in chain(*(rows.indexes for rows in groups), _by_length(report)):
        if not listed[index]:
            listed[index] = True
            order.append(index)
    return order


def _node(report: "DatasetReport", index: int, long_excerpts: dict[int, str]) -> Node:
    error, tokens = report.errors.detail(index), report.row_lengths[index]
    rules = sorted(report.rules_of(index), key=lambda rule: len(report.problems[rule]))
    marks = ["bad row"] if error else [rule.summary for rule in rules]
    if not marks and report.max_length and tokens > report.max_length:
        marks = [f"{tokens - report.max_length:,} over"]
    excerpt = report.excerpts[index] if index < len(report.excerpts) else ""
    return Node(
        report.row_name(index),
        tokens,
        kind="row",
        trust=report.trust,
        mark=", ".join(marks),
        hint=error or " ".join(long_excerpts.get(index, excerpt).split()),
        target=report.place(index),
    )
