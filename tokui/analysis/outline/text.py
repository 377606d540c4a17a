"""The outline of a text: Markdown, tags, JSON, a chat request or plain paragraphs."""

from pathlib import PurePath

from tokui.analysis.outline.json_tree import read_json
from tokui.analysis.outline.limits import Limits
from tokui.analysis.outline.markdown import MarkdownScanner
from tokui.analysis.outline.measure import TokenLocator, TokenPositions
from tokui.analysis.outline.prose import ProseReader
from tokui.analysis.outline.request_tree import MESSAGE, TOOL, name_request_parts
from tokui.analysis.outline.tree import (
    HEADING,
    PARAGRAPH,
    SYNTAX,
    TAG,
    Node,
    Outline,
    walk,
)
from tokui.encodings.base import Encoding

# In these files a line that starts with # is a comment, so they are not read as Markdown.
_CODE_SUFFIXES = {
    *(".bash", ".c", ".cfg", ".cmake", ".conf", ".cpp", ".env", ".ex", ".h", ".ini", ".jl", ".mk"),
    *(".nix", ".php", ".pl", ".ps1", ".py", ".pyi", ".r", ".rb", ".sh", ".tf", ".toml", ".yaml"),
    *(".yml", ".zsh"),
}
_SYNTAX_LABELS = {
    HEADING: "(heading)",
    PARAGRAPH: "(heading)",  # an introduction holds its section's heading
    TAG: "(tags)",
    TOOL: "(name and syntax)",
    MESSAGE: "(role and syntax)",
}


def outline_text(text: str, encoding: Encoding, name: str = "") -> Outline:
    """The outline of a text, in the order of the text. `name` is its file's name."""
    return TextOutliner(encoding, name).outline(text)


class TextOutliner:
    """Makes the outlines of one text's versions, and repeats only the work that an edit undid."""

    def __init__(self, encoding: Encoding, name: str = "") -> None:
        self.encoding, self.name = encoding, name
        self._scanner, self._locator = MarkdownScanner(), TokenLocator(encoding)

    def outline(self, text: str) -> Outline:
        root, limits = Node(PurePath(self.name).name, 0, kind="text", span=(0, len(text))), Limits()
        kind = self._divide(root, text, limits)
        _measure(root, self._locator.locate(text), self.encoding.frame_size)
        trust = self.encoding.trust
        for number, node in enumerate(walk(root)):
            node.key, node.trust = number, trust
        self._scanner.memo.finish_pass()
        self._locator.memo.finish_pass()
        return Outline(kind, root, self.encoding.name, trust, notes=limits.notes)

    def count(self, text: str) -> int:
        """The tokens of a text. This is quick if the text is like the last one outlined."""
        return self._locator.locate(text).total + self.encoding.frame_size

    def _divide(self, root: Node, text: str, limits: Limits) -> str:
        """Give the root its nodes, and return the kind of text."""
        if read_json(root, text, self._scanner, limits):
            return "request" if name_request_parts(root, text, limits) else "json"
        is_code = PurePath(self.name).suffix.lower() in _CODE_SUFFIXES
        reader = ProseReader(text, [] if is_code else self._scanner.scan(text), limits)
        root.children = reader.nodes()
        return reader.kind


def _measure(root: Node, positions: TokenPositions, frame_size: int) -> None:
    """Set every node's tokens. What a node holds beside its children becomes one more child."""
    for node in reversed(list(walk(root))):
        node.tokens = positions.before(node.end) - positions.before(node.start)
        if node.children and (rest := node.tokens - sum(c.tokens for c in node.children)):
            syntax, is_json = _syntax(_syntax_label(node), rest, node.start), node.target
            node.children = [*node.children, syntax] if is_json else [syntax, *node.children]
    if frame_size:
        text = root.children or [_syntax("(the text)", root.tokens, 0)]
        root.children = [_syntax("(BOS and EOS)", frame_size, 0), *text]
        root.tokens += frame_size


def _syntax_label(node: Node) -> str:
    other = "(JSON syntax)" if node.target else "(white space)"
    return _SYNTAX_LABELS.get(node.kind, other)


def _syntax(label: str, tokens: int, position: int) -> Node:
    return Node(label, tokens, kind=SYNTAX, span=(position, position))
