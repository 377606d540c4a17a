"""The outline of source code or YAML: a row for each long string, and one for the rest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from tokui.analysis.outline.measure import Memo, syntax
from tokui.analysis.outline.prose import first_words
from tokui.analysis.outline.tree import PROMPT, Excerpt, Limits, Node, Span
from tokui.errors import InputError
from tokui.inputs.embedded.languages import LONG, language_of, strings_in
from tokui.inputs.embedded.variables import FilledPrompt, Values, filled
from tokui.text.embedded import Embedded, Placeholder

_NOTE = "Strings are counted as the model reads them, and the rest as it is written."
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\([^()]*\)")


class PromptTrees:
    """Makes the rows for each version of one file. A string that did not change is not read again.

    `divide` gives the tree of a text, with its tokens, and `count` gives only the tokens.
    """

    def __init__(
        self,
        language: str,
        values: Values,
        divide: Callable[[str], Node],
        count: Callable[[str], int],
    ) -> None:
        self._language, self._values, self._divide, self._count = language, values, divide, count
        self.memo = Memo(self._read)

    def rows(self, text: str, limits: Limits) -> list[Node]:
        """No rows if the file has no long string. A syntax error raises `InputError`."""
        rows, spans, position = [], [], 0
        for string in strings_in(text, self._language, self._values):
            # An alias in YAML names a string again.
            if len(string.value) < LONG or string.span[0] < position or not limits.allow_node():
                continue
            prompt, tree, failure = self.memo((string.value, tuple(string.placeholders)))
            if failure:
                limits.note(f"{string.name} is counted as written, because {failure}.")
            row = _placed(tree, string, prompt, text)
            rows.append(replace(row, label=string.name, span=string.span, target=prompt))
            spans += [string.span, *string.additions]
            position = string.span[1]
        if not rows:
            return []
        limits.notes.insert(0, _NOTE)
        if any(row.mark for row in rows):
            limits.note(
                "“N before {x}” is the tokens before the first variable, for a cache to reuse."
            )
        edges = [0, *chain(*sorted(spans)), len(text)]
        code = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        rows.append(syntax("(the rest of the file)", self._count(code), 0))
        rows[-1].excerpt = lambda: Excerpt("the rest of the file", code)
        return rows

    def _read(self, string: tuple[str, Sequence[Placeholder]]) -> tuple[FilledPrompt, Node, str]:
        try:
            prompt, failure = filled(string[0], self._values, string[1]), ""
        except InputError as error:
            prompt, failure = FilledPrompt(string[0]), str(error)
        tree = self._divide(prompt.text)
        if len(tree.children) == 1:  # it would only repeat the string's own row
            tree.children = tree.children[0].children
        tree.kind, tree.hint, tree.cut = PROMPT, first_words(prompt.text), tree.span
        if prompt.fixed is not None:
            tree.mark = f"{self._count(prompt.fixed):,} before {{{prompt.variables[0]}}}"
        return prompt, tree, failure


def require_valid(text: str, name: str) -> None:
    """Refuse a trial that cuts through the code between the parts of a string."""
    try:
        strings_in(text, language_of(name) or "", {})
    except InputError as error:
        raise InputError(f"that cannot be left out: the rest would be {error.cause}") from None


def _placed(node: Node, string: Embedded, prompt: FilledPrompt, text: str) -> Node:
    """A copy of a string's node, with its places in the file. Filled text has no place there."""
    start, end = node.span
    placed = replace(node, span=(string.span[0], string.span[0]), cut=None)
    placed.children = [_placed(child, string, prompt, text) for child in node.children]
    if end > start:
        placed.excerpt = lambda: Excerpt(string.name, prompt.text[start:end])
    if prompt.text == string.value and len(prompt.unfilled) == len(prompt.variables):
        placed.span = string.position(start), string.position(end)
        if node.cut and not string.additions:  # there is code between its parts
            placed.cut = _whole_lines(text, *map(string.position, node.cut))
    if prompt.unfilled and not (node.mark or node.children):
        written = " ".join(_PLACEHOLDER.findall(prompt.text, start, end))
        names = (n for n in prompt.unfilled if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", written))
        placed.mark = " ".join(f"{{{name}}}" for name in names)
    return placed


def _whole_lines(text: str, start: int, end: int) -> Span:
    """A cut from the start of one line's text to that of another takes its own indentation."""
    first, last = (text.rfind("\n", 0, position) + 1 for position in (start, end))
    return (start, end) if text[first:start].strip() or text[last:end].strip() else (first, last)
