"""The source that outlines each kind of input."""

from tokui.analysis.datasets.outline import DatasetSource
from tokui.analysis.logs.source import LogSource
from tokui.analysis.outline.folder import FolderSource
from tokui.analysis.outline.source import OutlineSource
from tokui.inputs.input import Input, Kind

SOURCES: dict[Kind, type[OutlineSource]] = {
    Kind.FOLDER: FolderSource,
    Kind.LOG: LogSource,
    Kind.DATASET: DatasetSource,
}


def source_for(opened: Input) -> type[OutlineSource] | None:
    """The source that reads an input, or None if it is outlined as the text that it is."""
    return SOURCES.get(opened.kind)
