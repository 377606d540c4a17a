"""A log as a source of the Outline. The app imports this at every launch, so it imports little."""

from threading import Event

from tokui.analysis.outline.source import Arrangement, Excerpt, OutlineSource, SourceOptions
from tokui.analysis.outline.tree import Node, Outline
from tokui.inputs.input import Input
from tokui.progress import Progress
from tokui.text.io.files import Origin, stamp_on_disk


class LogSource(OutlineSource):
    """Shows what the context held at one call, and follows the log as it grows."""

    groupings = ("tool", "file", "turn")
    fills_in = follows = True

    def __init__(self, opened: Input, options: SourceOptions) -> None:
        from tokui.analysis.logs.followed import FollowedLog

        super().__init__(opened, options)
        self._log = FollowedLog(opened, options)
        self._stamp_when_read = self._stamp()

    def read(self, progress: Progress, cancel: Event | None) -> None:
        self._stamp_when_read = self._stamp()
        self._log.read(progress)

    def outline(self, arrangement: Arrangement) -> Outline:
        return self._log.outline(arrangement)

    def open(self, node: Node) -> Excerpt | None:
        item = node.target
        return item and Excerpt(f"{item.group}: {item.label}", "\n".join(item.texts))

    def has_changed(self) -> bool:
        return self._stamp() not in (self._stamp_when_read, None)

    def _stamp(self) -> tuple[int, ...] | None:
        return stamp_on_disk(Origin(self.input.path))
