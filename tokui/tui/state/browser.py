"""The folder, log or dataset that the Outline shows in place of the document."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tokui.analysis.outline.source import Excerpt, OutlineSource
from tokui.inputs.input import Input
from tokui.text.editing.document import Document


class Browsed(NamedTuple):
    """An input, and the kind of source that reads it."""

    input: Input
    source: type[OutlineSource]

    @property
    def name(self) -> str:
        path = self.input.path
        return (path and path.resolve().name) or self.input.name


class Browser:
    """Knows what is browsed, and whether the Outline shows that or the open document."""

    def __init__(self) -> None:
        self.browsed: Browsed | None = None
        self.visits = 0  # how often the browsed tree has been brought back
        self._hidden_document: Document | None = None
        # The ways from the tree to a text and back. The commands set them.
        self.open: Callable[[Excerpt | Path], None] = lambda target: None
        self.come_back: Callable[[], None] = lambda: None

    def start(self, browsed: Browsed) -> None:
        self.browsed = browsed

    def hide(self, document: Document) -> None:
        """Show the browsed tree in the Outline, until another document is opened."""
        self._hidden_document = document
        self.visits += 1

    def reveal(self) -> None:
        """Show the open document in the Outline."""
        self._hidden_document = None

    def hides(self, document: Document) -> bool:
        return document is self._hidden_document
