"""A dataset as a source of the Outline: its rows, sorted by length or by problem."""

from threading import Event
from typing import TYPE_CHECKING

from tokui.analysis.outline.source import Arrangement, Excerpt, OutlineSource
from tokui.analysis.outline.tree import BY_POSITION, Node, Outline
from tokui.progress import Progress, cancelled_by

if TYPE_CHECKING:
    from tokui.analysis.datasets.row_list import RowList

BY_PROBLEM = "problem"
BY_LENGTH = "length"


class DatasetSource(OutlineSource):
    """Reads a dataset for the Outline. The file is never changed."""

    orders = (BY_LENGTH, BY_PROBLEM, BY_POSITION)
    fills_in = True
    fields: tuple[str, ...] = ()
    template: str | None = None
    _rows: "RowList"

    @classmethod
    def reading(cls, fields: tuple[str, ...], template: str | None) -> type["DatasetSource"]:
        """This source, with the user's `--field` and `--template`."""
        return type(cls.__name__, (cls,), {"fields": fields, "template": template})

    def read(self, progress: Progress, cancel: Event | None) -> None:
        from tokui.analysis.datasets.row_list import RowList

        self._rows = RowList(self.input, self.options, self.fields, self.template)
        with cancelled_by(cancel or Event()):
            self._rows.read(progress)

    def outline(self, arrangement: Arrangement) -> Outline:
        order = arrangement.order
        return self._rows.outline(by_problem=order == BY_PROBLEM, by_position=order == BY_POSITION)

    def open(self, node: Node) -> Excerpt | None:
        return None if node.target is None else self._rows.excerpt(node.target)
