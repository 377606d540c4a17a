"""The source that outlines each kind of input."""

from tokui.analysis.datasets.outline import DatasetSource
from tokui.analysis.logs.source import LogSource
from tokui.analysis.outline.folder import FolderSource
from tokui.analysis.outline.source import OutlineSource
from tokui.inputs.input import Input, Kind
from tokui.inputs.kinds import is_log_without_usage

SOURCES: dict[Kind, type[OutlineSource]] = {
    Kind.FOLDER: FolderSource,
    Kind.LOG: LogSource,
    Kind.DATASET: DatasetSource,
}


def source_for(opened: Input, *, by_call: bool = False) -> type[OutlineSource] | None:
    """The source that reads an input, or None if it is outlined as the text that it is.

    With `by_call`, several requests are shown one at a time, as the calls of a log.
    """
    if by_call and is_log_without_usage(opened, opened.kind):
        return LogSource
    return SOURCES.get(opened.kind)
