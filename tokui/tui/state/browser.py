"""The folder, log or dataset that the Outline shows in place of the document."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tokui.analysis.outline.source import OutlineSource
from tokui.analysis.outline.tree import Excerpt, Node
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

    def __init__(self, as_text: bool = False, values: Mapping[str, str] | None = None) -> None:
        self.browsed: Browsed | None = None
        self.outer: Browsed | None = None  # the folder from which the browsed log was opened
        self.visits = 0  # how often the browsed tree has been brought back
        self.encoding = ""  # the name of the one that counted it
        self.as_text = as_text  # the user asked for the file's own tokens
        self.values = values or {}  # for the variables of the prompts in source code
        self.prompts: Sequence[Node] = ()  # the rows of such a file's Outline, for the status line
        self.entered: Document | None = None  # Esc goes from this document back to its Outline
        self._excerpt: tuple[Document, Excerpt] | None = None  # the last one that was opened
        self._hidden_document: Document | None = None
        # The ways from the tree to a text and back. The commands set them.
        self.open: Callable[[Excerpt | Path, str], None] = lambda target, view: None
        self.enter: Callable[[Excerpt | None], None] = lambda excerpt: None
        self.come_back: Callable[[], None] = lambda: None

    def start(self, browsed: Browsed) -> None:
        self.outer, self.browsed = self.browsed, browsed

    def go_out(self) -> None:
        if self.outer:
            self.outer, self.browsed = None, self.outer

    def hide(self, document: Document) -> None:
        """Show the browsed tree in the Outline, until another document is opened."""
        self._hidden_document = document
        self.visits += 1

    def reveal(self) -> None:
        """Show the open document in the Outline."""
        self._hidden_document = None

    def set_encoding(self, name: str) -> None:
        self.encoding = name

    def set_prompts(self, rows: Sequence[Node]) -> None:
        self.prompts = rows

    def set_entered(self, document: Document | None) -> None:
        self.entered = document

    def set_excerpt(self, document: Document, excerpt: Excerpt) -> None:
        self._excerpt = document, excerpt

    def excerpt_in(self, document: Document) -> Excerpt | None:
        return self._excerpt[1] if self._excerpt and self._excerpt[0] is document else None

    def hides(self, document: Document) -> bool:
        return document is self._hidden_document
