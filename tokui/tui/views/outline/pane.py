"""The pane under the tree: what the model reads for the chosen row, its fix, or its labels."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import RenderableType
from rich.segment import Segment
from rich.text import Text

from tokui.analysis.outline.tree import Excerpt
from tokui.errors import InputError
from tokui.inputs.input import Input
from tokui.render.panes.wrapping import Row
from tokui.render.parts.chips import plain_lines
from tokui.render.parts.styles import Styles
from tokui.text.standins import visible
from tokui.tui.state.debounced_job import DebouncedJob
from tokui.tui.state.workspace import Workspace
from tokui.tui.widgets.base import rows

READS, LABELS, FIX = "What the model reads", "Training labels", "Fix"
_LABELLED = 4000  # the most tokens that are shown with their labels
_FIRST_ROWS = 40  # rows that are laid out before the user scrolls
_PAUSE = 0.03  # seconds, so that a held key passes over a file's rows without reading them


class Page(NamedTuple):
    """What the pane shows for one row."""

    title: str
    content: Sequence[RenderableType]


class DetailPane:
    """Reads and lays out its page in the background, so that moving in the tree never waits."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.job: DebouncedJob[tuple[str, list[Row]]] = DebouncedJob(workspace.workers)
        self.top = self.width = 0
        self._about: object = None

    def show(self, about: object, version: object, page: Callable[[int, int], Page]) -> None:
        """`page` gets the width and the most characters. Scrolling restarts if `about` changes."""
        self.top, self._about = self.top if about == self._about else 0, about
        width, length = self.width, _FIRST_ROWS << (self.top // 8).bit_length()

        def work(job: object) -> tuple[str, list[Row]]:
            title, content = page(width, length * width)
            return title, rows(content, width)

        if width:
            question = about, version, width, length, self._workspace.styles
            self.job.want(question, lambda: work, _PAUSE * self._workspace.is_browsing)

    def lines(self, width: int, height: int, scroll_key: str) -> list[Row]:
        """The rule with the title, and the rows under it."""
        styles = self._workspace.styles
        title, lines = self.job.result or (READS, [])
        if self.job.error:
            lines = rows([Text(visible(str(self.job.error)), styles.muted)], width)
        self.top = max(min(self.top, len(lines) - height + 1), 0)
        more = f" {scroll_key} more ─" if scroll_key and len(lines) >= self.top + height else ""
        rule = (
            Segment("─ ", styles.rule),
            Segment(title, styles.heading),
            Segment(" " + "─" * (width - len(title) - len(more) - 3), styles.rule),
            Segment(more, styles.muted),
        )
        return [rule, *lines[self.top : self.top + height - 1]]


def reading_page(target: Excerpt | Path | None, styles: Styles, length: int) -> Page:
    if isinstance(target, Path):
        target = Excerpt("", next(Input(target).stream(), ""))
    if target and target.report and target.report.reading:
        from tokui.render.reports.chat.request import reading

        return Page(READS, [reading(target.report, styles, length, noted=False)])
    if not (target and target.text):
        return Page(READS, [Text("This row has no text of its own.", styles.muted)])
    return Page(READS, [plain_lines(target.text[:length].strip("\r\n"), styles, marked=False)])


def labels_page(target: Excerpt | Path | None, styles: Styles, width: int) -> Page:
    from tokui.render.reports.chat.labels import label_rows, labels_headline

    if not (isinstance(target, Excerpt) and target.labels):
        raise InputError("Only a conversation has training labels.")
    labels, encoding = target.labels()
    totals, *notes = labels_headline(labels, encoding, styles)
    return Page(LABELS, [totals, *label_rows(labels, encoding, styles, width, _LABELLED), *notes])
