"""A log as a source of the Outline. The app imports this at every launch, so it imports little."""

from tokui.analysis.outline.source import Arrangement, OutlineSource, SourceOptions
from tokui.analysis.outline.tree import Outline
from tokui.inputs.input import Input
from tokui.progress import Progress
from tokui.text.io.files import Origin, stamp_on_disk


class LogSource(OutlineSource):
    """Shows what the context held at one call, and follows the log as it grows."""

    groupings = ("tool", "source", "file", "turn")
    fills_in = follows = True

    def __init__(self, opened: Input, options: SourceOptions) -> None:
        from tokui.analysis.logs.followed import FollowedLog

        super().__init__(opened, options)
        self._followed = FollowedLog(opened, options)
        self._stamps_when_read = self._stamps()

    def read(self, progress: Progress) -> None:
        self._stamps_when_read = self._stamps()
        self._followed.read(progress)

    def outline(self, arrangement: Arrangement) -> Outline:
        return self._followed.outline(arrangement)

    def has_changed(self) -> bool:
        stamps = self._stamps()
        return stamps[0] is not None and stamps != self._stamps_when_read

    def _stamps(self) -> list[tuple[int, ...] | None]:
        files = (self.input, *self._followed.log.sub_agents())
        return [stamp_on_disk(Origin(file.path)) for file in files]
