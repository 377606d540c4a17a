"""The strings of a YAML file, or of the front matter of a Markdown file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from yaml import MappingNode, Node, ScalarNode
from yaml.scanner import Scanner

from tokui.inputs.yaml_text import yaml_nodes
from tokui.progress import stop_if_cancelled
from tokui.text.embedded import Embedded, unescaped

_FRONT_MATTER = re.compile(r"(?ms)---[ \t]*\r?\n.*?^(?=(?:---|\.\.\.)[ \t]*\r?$)")
# An anchor and a tag, and then an opening quote or the first line of a block.
_OPENING = re.compile(r"""(?:[&!]\S*(?:\s|#.*)+)*(?:["']|[|>][^\r\n]*(?:\r\n?|\n)?)?""")
_ESCAPES = {
    '"': re.compile(r"\r\n?|\\(?:x..|u.{4}|U.{8}|(?:\r\n?|\n)[ \t]*|.)"),
    "'": re.compile(r"\r\n?|''"),
}
_LINE_END = re.compile(r"\r\n?")
_NOT_TEXT = re.compile(r"tag:yaml.org,2002:(?:null|bool|int|float)")


def strings(text: str) -> Iterator[Embedded]:
    """In a file of several documents, a name starts with the document's number, from 0."""
    documents = [node for node in yaml_nodes(text) if node.value]
    pending = [(f"{n}." * (len(documents) > 1), node) for n, node in enumerate(documents)][::-1]
    scalar = cache(lambda node: _scalar(text, node))  # an alias gives the same node again
    while pending:
        stop_if_cancelled()
        path, node = pending.pop()
        if not isinstance(node, ScalarNode):
            pending += ((f"{path}{key}.", value) for key, value in reversed(_members(node).items()))
        elif not _NOT_TEXT.match(node.tag):
            yield replace(scalar(node), name=path[:-1])


def front_matter(text: str) -> Iterator[Embedded]:
    found = _FRONT_MATTER.match(text)
    return strings(found[0] if found else "")


def _members(node: Node) -> dict[object, Node]:
    """The items of a list, or the members of a mapping with those that `<<` merges into it."""
    if not isinstance(node, MappingNode):
        return {} if isinstance(node, ScalarNode) else dict(enumerate(node.value))
    members: dict[object, Node] = {}
    for key, value in node.value:
        if key.tag == "tag:yaml.org,2002:merge":
            for merged in [value] if isinstance(value, MappingNode) else _members(value).values():
                members = _members(merged) | members
        elif isinstance(key, ScalarNode):
            members[key.value] = value
    return members


def _scalar(text: str, node: ScalarNode) -> Embedded:
    """The library gives the value. The escapes are read here only for their places."""
    span = start, end = node.start_mark.index, node.end_mark.index
    start = opening.end() if (opening := _OPENING.match(text, start, end)) else start
    escapes = _ESCAPES.get(node.style or "", _LINE_END)
    string = unescaped(text, start, end - (node.style in _ESCAPES), escapes, _decoded)
    return replace(string.respaced(node.value), span=span)


def _decoded(escape: str) -> str:
    if escape[0] != "\\":
        return "'" if escape == "''" else "\n"
    if escape[1] in Scanner.ESCAPE_CODES:
        return chr(int(escape[2:], 16))
    return Scanner.ESCAPE_REPLACEMENTS.get(escape[1], "")
