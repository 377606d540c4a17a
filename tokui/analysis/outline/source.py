"""The interface between the Outline and an input on disk, such as a folder or a log."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from tokui.analysis.outline.tree import BY_POSITION, BY_TOKENS, Excerpt, Node, Outline
from tokui.encodings.base import Encoding
from tokui.inputs.input import Input
from tokui.progress import Progress
from tokui.settings import Settings


@dataclass(frozen=True, slots=True)
class SourceOptions:
    """How a source reads its input. When one of these changes, a new source is made."""

    encoding: Encoding
    settings: Settings
    encoding_was_chosen: bool = False  # if not, a source may prefer the model that its input names
    exclude: tuple[str, ...] = ()  # patterns as in .gitignore
    budget: int | None = None


@dataclass(frozen=True, slots=True)
class Arrangement:
    """How the user wants the tree. None means the source's first order or grouping."""

    order: str | None = None
    grouping: str | None = None
    call: int | None = None  # from 0; None is the source's choice, such as the last call


class OutlineSource(ABC):
    """Reads one kind of input, and makes outlines of it.

    `read` and `outline` run in a worker thread, and never in two threads at once. `open` and
    `has_changed` may run at the same time as they do.
    """

    orders: ClassVar[tuple[str, ...]] = (BY_TOKENS, BY_POSITION)  # shown as "sorted by ..."
    groupings: ClassVar[tuple[str, ...]] = ()  # shown as "grouped by ..."
    fills_in: ClassVar[bool] = False  # `outline` may be called from inside `read`'s `progress`
    follows: ClassVar[bool] = False  # the input can grow, so `has_changed` is worth asking
    opens_files: ClassVar[bool] = False  # `open` gives files, which the user may then change

    def __init__(self, opened: Input, options: SourceOptions) -> None:
        self.input, self.options = opened, options

    @abstractmethod
    def read(self, progress: Progress) -> None:
        """Read the input. It is called again whenever `has_changed` is true."""

    @abstractmethod
    def outline(self, arrangement: Arrangement) -> Outline:
        """The tree of what has been read so far, sorted. It must not change afterwards."""

    def open(self, node: Node) -> Excerpt | Path | None:
        """What the pane and Enter show for a node that has no `excerpt` of its own."""
        return None

    def has_changed(self) -> bool:
        """Whether there is more to read. If the source `follows`, the app asks every second."""
        return False
