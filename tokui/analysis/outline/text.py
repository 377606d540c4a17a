"""The outline of a text: Markdown, tags, JSON, a chat request or plain paragraphs."""

from collections.abc import Callable
from itertools import count
from pathlib import PurePath
from threading import Lock

from tokui.analysis.outline.growth import match_nodes
from tokui.analysis.outline.json_tree import read_json
from tokui.analysis.outline.markdown import MarkdownScanner
from tokui.analysis.outline.measure import TokenLocator, measure, syntax
from tokui.analysis.outline.prompts import PromptTrees
from tokui.analysis.outline.prose import ProseReader
from tokui.analysis.outline.request_tree import REQUEST, RequestTrees
from tokui.analysis.outline.tree import PROMPTS, Limits, Node, Outline, walk
from tokui.analysis.requests import CountedRequests, RequestMeter
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.embedded.languages import CODE, language_of
from tokui.inputs.embedded.variables import Values
from tokui.text.json_positions import JsonError

# In these files a line that starts with # is a comment, so they are not read as Markdown.
_CODE_SUFFIXES = {
    *(".bash", ".c", ".cfg", ".cmake", ".conf", ".cpp", ".env", ".ex", ".h", ".ini", ".jl", ".mk"),
    *(".nix", ".php", ".pl", ".ps1", ".py", ".pyi", ".r", ".rb", ".sh", ".tf", ".toml", ".yaml"),
    *(".yml", ".zsh"),
}


def outline_text(
    text: str,
    encoding: Encoding,
    name: str = "",
    meter: RequestMeter | None = None,
    values: Values | None = None,
) -> Outline:
    """The outline of a text, in the order of the text. `name` is its file's name.

    With a `meter`, a request is counted as the model reads it. Without one, it is only JSON.
    With `values` for their variables, even none, so are the strings in source code.
    """
    return TextOutliner(encoding, name, meter, values).outline(text)


def outline_requests(
    counted: CountedRequests, trees: RequestTrees, name: str, length: int = 0
) -> Outline:
    """The outline of requests that are counted already. `length` is that of their text."""
    root, limits = Node(PurePath(name).name, 0, kind="text", span=(0, length)), Limits()
    trees.divide(root, counted, limits)
    for number, node in enumerate(root.children if len(counted.reports) > 1 else ()):
        node.key = number
    errors = [str(error) for error in counted.errors]
    return Outline(
        REQUEST, root, counted.encoding, root.trust, "", limits.notes, errors, report=counted
    )


class TextOutliner:
    """Makes the outlines of one text's versions, and repeats only the work that an edit undid."""

    def __init__(
        self,
        encoding: Encoding,
        name: str = "",
        meter: RequestMeter | None = None,
        values: Values | None = None,
    ) -> None:
        self.encoding, self.name, self.meter, self.values = encoding, name, meter, values
        self._scanner, self._locator = MarkdownScanner(), TokenLocator(encoding)
        self._trees = RequestTrees(meter.encoding_for if meter else lambda request: encoding)
        self._prompts = None
        if values is not None and (language := language_of(name)) in CODE:
            self._prompts = PromptTrees(language, values, self._tree_of_prompt, self._tokens)

    def outline(self, text: str, *, strict: bool = False) -> Outline:
        """A request or code with a mistake is divided as any other text, unless `strict` is on."""
        mistake = None
        try:
            if self.meter and (counted := self.meter.of_text(text)):
                return outline_requests(counted, self._trees, self.name, len(text))
        except JsonError as error:
            if strict:
                raise
            mistake = error
        root, limits = Node(PurePath(self.name).name, 0, kind="text", span=(0, len(text))), Limits()
        try:
            root.children = self._prompts.rows(text, limits) if self._prompts else ()
        except InputError as error:
            if strict:
                raise
            limits.note(f"This is shown as it is written, not by its strings ({error}).")
        if root.children:
            kind, root.tokens = PROMPTS, sum(row.tokens for row in root.children)
        else:
            kind = self._divide(root, text, limits)
            measure(root, self._locator.locate(text))
        if mistake and kind == "json":
            limits.note(f"This is shown by its keys, not as a request ({mistake}).")
        if frame := self.encoding.frame_size:
            rows = root.children or [syntax("(the text)", root.tokens, 0)]
            root.children = [syntax("(BOS and EOS)", frame, 0), *rows]
            root.tokens += frame
        trust = self.encoding.trust
        for number, node in enumerate(walk(root)):
            node.key, node.trust = number, trust
        self._scanner.memo.finish_pass()
        self._locator.memo.finish_pass()
        if self._prompts:
            self._prompts.memo.finish_pass()
        return Outline(kind, root, self.encoding.name, trust, notes=limits.notes)

    def count(self, text: str, *, as_request: bool) -> int:
        """The tokens of a text. This is quick if the text is like the last one outlined."""
        if as_request and self.meter:
            counted = self.meter.of_text(text) if text.strip() else None
            return counted.count.tokens if counted else 0
        try:
            rows = self._prompts.rows(text, Limits()) if self._prompts else []
        except InputError:
            rows = []
        return (sum(row.tokens for row in rows) or self._tokens(text)) + self.encoding.frame_size

    def _tokens(self, text: str) -> int:
        return self._locator.locate(text).total

    def _tree_of_prompt(self, text: str) -> Node:
        root = Node("", 0, span=(0, len(text)))
        root.children = ProseReader(text, self._scanner.scan(text), Limits()).nodes(1)
        measure(root, self._locator.locate(text))
        return root

    def _divide(self, root: Node, text: str, limits: Limits) -> str:
        """Give the root its nodes, and return the kind of text."""
        if read_json(root, text, self._scanner, limits):
            return "json"
        is_code = PurePath(self.name).suffix.lower() in _CODE_SUFFIXES
        reader = ProseReader(text, None if is_code else self._scanner.scan(text), limits)
        root.children = reader.nodes()
        return reader.kind


class EditedText:
    """Outlines each version of a text. A node keeps its key, and knows its change in tokens.

    `original` gives the text as it was opened. If that is empty, as when a prompt was pasted
    into a new text, changes are counted from the first version that is outlined.
    """

    def __init__(self, original: Callable[[], str], name: str) -> None:
        self._original, self._name = original, name
        self._outliner: TextOutliner | None = None
        self._first_text: str | None = None
        self._opened: Outline | None = None
        # One tree for each form, since JSON is often invalid for a few keys.
        self._previous: dict[str, Node] = {}
        self._kind = ""  # of the last outline
        self._keys = count()
        self._lock = Lock()

    def outline(
        self,
        text: str,
        encoding: Encoding,
        meter: RequestMeter | None = None,
        values: Values | None = None,
    ) -> Outline:
        """Raises `InputError` if an edit broke a request or code, so that the last tree stays."""
        with self._lock:
            if self._first_text is None:
                self._first_text = text
            outliner, how = self._outliner, (encoding, meter, values)
            if outliner is None or (outliner.encoding, outliner.meter, outliner.values) != how:
                outliner = self._outliner = TextOutliner(encoding, self._name, meter, values)
                self._opened = None
            is_strict = self._kind in (REQUEST, PROMPTS) or bool(meter and meter.wraps_text)
            outline = outliner.outline(text, strict=is_strict)
            if self._opened is None:
                first = self._original() or self._first_text
                self._opened = outline if first == text else outliner.outline(first)
            opened, self._kind = self._opened, outline.kind
        root, form = outline.root, _form(outline)
        previous = match_nodes(self._previous[form], root) if form in self._previous else {}
        for node in walk(root):
            node.key = previous[node].key if node in previous else next(self._keys)
        if opened is not outline and opened.root.end and form == _form(opened):
            _set_changes(root, match_nodes(opened.root, root))
        self._previous[form] = root
        return outline

    def count(self, text: str) -> int:
        """The tokens of a text that is much like the last version, counted as that was."""
        with self._lock:
            assert self._outliner
            return self._outliner.count(text, as_request=self._kind == REQUEST)


def _set_changes(node: Node, opened: dict[Node, Node]) -> None:
    before = opened.get(node)
    node.change = node.tokens - (before.tokens if before else 0)
    # If the node had no children, it is not known which of them are new.
    if before is None or before.children:
        for child in node.children:
            _set_changes(child, opened)


def _form(outline: Outline) -> str:
    return outline.kind if outline.kind in ("json", REQUEST, PROMPTS) else "prose"
