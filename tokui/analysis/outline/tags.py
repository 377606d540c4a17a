"""Find pairs of XML-style tags in a text that does not have to be valid XML."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tokui.analysis.outline.tree import Span

_NAME = r"[^\W\d][\w.:-]{0,100}+"
TAG_LINE = re.compile(rf"^[ \t]*+</?{_NAME}(?: [^<>\n]*+)?>[ \t]*$", re.MULTILINE)
_TAG_OR_CODE = re.compile(rf"<(/?)({_NAME})(\s[^<>]{{0,1000}}+)?/?>|`[^`\n]{{1,200}}+`")
_LONE_TAG = re.compile(r"(?<![^\r\n])<[^<>]++>[ \t]*+(?![^\r\n])")
_INLINE_HTML = {
    *("a", "b", "br", "code", "em", "hr", "i", "img", "kbd", "span", "strong", "sub", "sup", "u")
}


class Element(NamedTuple):
    """An opening tag, its closing tag and the text between them."""

    start: int
    end: int
    name: str
    attributes: str
    content: Span


def find_elements(text: str, stretches: Iterable[Span]) -> list[Element]:
    """The elements whose tags lie in the stretches, in order. They nest, and never overlap.

    A tag without a partner is text, as in "Answer in <result> tags". So is a tag in backticks.
    """
    elements = []
    unclosed: list[re.Match[str]] = []
    names: Counter[str] = Counter()
    for stretch in stretches:
        for tag in _TAG_OR_CODE.finditer(text, *stretch):
            name = tag[2]
            if name is None:
                continue
            if tag[0].endswith("/>"):  # it has no partner, and counts only alone on its line
                if _LONE_TAG.match(text, tag.start()) and name not in _INLINE_HTML:
                    attributes, end = (tag[3] or "").removesuffix("/").strip(), tag.end()
                    elements.append(Element(tag.start(), end, name, attributes, (end, end)))
                continue
            if not tag[1]:
                unclosed.append(tag)
                names[name] += 1
                continue
            while names[name]:
                opening = unclosed.pop()
                names[opening[2]] -= 1
                if opening[2] == name:
                    if _is_structure(text, opening, tag):
                        attributes, content = opening[3] or "", (opening.end(), tag.start())
                        elements.append(
                            Element(opening.start(), tag.end(), name, attributes.strip(), content)
                        )
                    break
    return sorted(elements)


def _is_structure(text: str, opening: re.Match[str], closing: re.Match[str]) -> bool:
    """False for an empty pair, or HTML such as <b>, in the middle of a sentence."""
    before = text[max(opening.start() - 80, 0) : opening.start()].rstrip(" \t")
    in_sentence = before[-1:] not in ("", "\n", "\r", ">")
    return not (in_sentence and (opening[2] in _INLINE_HTML or opening.end() == closing.start()))
