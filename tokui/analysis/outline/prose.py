"""Divide a text by its Markdown headings, its XML-style tags and its paragraphs."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from tokui.analysis.outline.markdown import Landmark
from tokui.analysis.outline.tags import Element, find_elements
from tokui.analysis.outline.tree import HEADING, PARAGRAPH, TAG, THE_REST, Limits, Node, Span, walk
from tokui.text.embedded import Embedded

_LABEL_LENGTH = 80
_LONG_PARAGRAPH = 2000  # characters, above which a paragraph is divided into its lines
_FILLED = re.compile(r"[^\s\ufeff]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r")
_LIST_ITEM = re.compile(r"^(?:[-*+•]|\d{1,4}[.)]) ", re.MULTILINE)
_LINE = re.compile(r"^[^\S\n]*+\S", re.MULTILINE)
# A short line after a blank one, with a blank line or a list after it. It does not end a sentence.
_TITLE = re.compile(
    r"(?:\A\ufeff?|\n[ \t]*+\r?\n)((?:\*\*)?(?:\d{1,2}\. )?[^\W\d_][^\r\n<>{}=|;]{1,58}+)\r?"
    r"(?=\n(?P<alone>[ \t]*+\r?\n|(?:[-*•]|\d[.)]) )?)"
)
_TITLE_WORDS = 8
_PLAIN_TITLE = 7  # the level of the highest plain title, which is under any Markdown heading
# What follows a tag on the next line and is about it, such as "Description: ...".
_ABOUT_TAG = re.compile(r"[ \t]*+\r?\n(?=\w++:)")

_Mark = Landmark | Element | None  # what starts a block; None for a paragraph


def first_words(text: str, start: int = 0, end: int | None = None) -> str:
    """The start of a text on one line, as a label."""
    stop = start + 4 * _LABEL_LENGTH
    words = " ".join(text[start : stop if end is None else min(stop, end)].split())
    return words if len(words) <= _LABEL_LENGTH else words[: _LABEL_LENGTH - 1] + "…"


def move_into(nodes: Sequence[Node], string: Embedded) -> None:
    """Move the places of a string's nodes to where the string is written."""
    moved = string.position
    for top in nodes:
        for node in walk(top):
            node.span = moved(node.start), moved(node.end)
            node.cut = node.cut and (moved(node.cut[0]), moved(node.cut[1]))


class ProseReader:
    """Makes the nodes of one text. They have their places, but no token counts yet.

    A heading's section runs to the next heading of its level, or to the end of the tag around it.
    """

    def __init__(self, text: str, landmarks: Sequence[Landmark] | None, limits: Limits) -> None:
        """With no `landmarks`, the text is source code, and has no titles."""
        self._text, self._limits = text, limits
        headings = sum(1 for landmark in landmarks or () if landmark.level)
        landmarks = [] if landmarks is None else _with_titles(text, landmarks, headings)
        edges = [0, *(edge for landmark in landmarks for edge in landmark[:2]), len(text)]
        elements = find_elements(text, zip(edges[::2], edges[1::2], strict=True))
        self._marks: list[Landmark | Element] = [*landmarks, *elements]
        self._marks.sort(key=attrgetter("start"))
        self._starts = [mark.start for mark in self._marks]
        self.kind = "markdown" if headings else "tags" if elements else "text"

    def nodes(self, depth: int = 0) -> list[Node]:
        """The nodes at the top of the text, for a parent at `depth`."""
        return _group_paragraphs(self._region(0, len(self._text), depth))

    def _region(self, start: int, end: int, depth: int) -> list[Node]:
        """The children of the whole text, or of one element."""
        blocks: list[tuple[int, _Mark]] = []
        for block in self._blocks(start, end):
            if not self._limits.allow_node():
                blocks.append((block[0], Landmark(block[0], end, THE_REST)))
                break
            blocks.append(block)
        edges = [self._line_start(position, start) for position, _ in blocks] + [end]
        spans = zip(pairwise(edges), (mark for _, mark in blocks), strict=True)
        return self._nest(list(spans), depth)

    def _blocks(self, start: int, end: int) -> Iterator[tuple[int, _Mark]]:
        """Where each heading, element and paragraph starts, without those inside the elements."""
        while True:
            index = bisect_left(self._starts, start)
            mark = self._marks[index] if index < len(self._marks) else None
            stop = min(mark.start, end) if mark else end
            while filled := _FILLED.search(self._text, start, stop):
                yield filled.start(), None
                blank = _BLANK_LINE.search(self._text, filled.start(), stop)
                start = blank.end() if blank else stop
            if mark is None or mark.start >= end:
                return
            yield mark.start, mark
            start = mark.end

    def _nest(self, blocks: Sequence[tuple[Span, _Mark]], depth: int) -> list[Node]:
        """Put the blocks that follow a heading under it."""
        nodes, index = [], 0
        while index < len(blocks):
            span, mark = blocks[index]
            index += 1
            if isinstance(mark, Element):
                nodes.append(self._element(span, mark, depth + 1))
                if index < len(blocks) and not blocks[index][1] and self._has_text_under(mark):
                    _add_text(nodes[-1], self._paragraph(blocks[index][0], depth + 1))
                    index += 1
            elif mark is None:
                nodes.append(self._paragraph(span, depth + 1))
            elif not mark.level:
                nodes.append(_part(mark.label, PARAGRAPH, span))
            else:
                first = index
                while index < len(blocks) and not _ends_section(blocks[index][1], mark.level):
                    index += 1
                section = (span[0], blocks[index - 1][0][1])
                nodes.append(self._section(section, mark, blocks[first:index], depth + 1))
        return nodes

    def _has_text_under(self, element: Element) -> bool:
        """Whether the paragraph after an element describes it, as in a list of commands."""
        following = self._text[element.end : element.end + 3].strip(" \r")
        is_empty = element.content[0] == element.end and following[:1] == "\n" != following[1:2]
        return is_empty or bool(_ABOUT_TAG.match(self._text, element.end))

    def _section(
        self,
        span: Span,
        heading: Landmark,
        blocks: Sequence[tuple[Span, _Mark]],
        depth: int,
    ) -> Node:
        node = _part(heading.label or "(no title)", HEADING, span)
        if blocks and self._limits.allow_depth(depth):
            node.children = _tidy(self._nest(blocks, depth), heading_start=span[0])
        return node

    def _element(self, span: Span, element: Element, depth: int) -> Node:
        node = _part(element.name, TAG, span)
        start, end = element.content
        if self._limits.allow_depth(depth):
            node.children = _tidy(self._region(start, self._line_start(end, start), depth))
        node.hint = first_words(element.attributes)
        if not (node.hint or node.children):
            node.hint = first_words(self._text, start, end)
        return node

    def _paragraph(self, span: Span, depth: int) -> Node:
        """A paragraph. A list is divided into its items, and a very long one into its lines."""
        node = _part(first_words(self._text, *span), PARAGRAPH, span)
        starts = [match.start() for match in _LIST_ITEM.finditer(self._text, *span)]
        if len(starts) < 2 and span[1] - span[0] > _LONG_PARAGRAPH:
            starts = [match.start() for match in _LINE.finditer(self._text, *span)]
        if 1 < len(starts) < self._limits.nodes_left and self._limits.allow_depth(depth):
            self._limits.nodes_left -= len(starts)
            lines = pairwise(sorted({*starts, *span}))
            node.children = [_part(first_words(self._text, *at), PARAGRAPH, at) for at in lines]
            if span[0] == starts[0]:  # no line introduces the others
                node.label, node.hint = f"({len(node.children):,} items)", node.children[0].label
        return node

    def _line_start(self, position: int, lowest: int) -> int:
        """The start of the position's line, if only indentation comes before the position."""
        start = position
        while start > lowest and self._text[start - 1] in " \t":
            start -= 1
        return start if start == 0 or self._text[start - 1] in "\r\n" else position


def _with_titles(text: str, landmarks: Sequence[Landmark], headings: int) -> Sequence[Landmark]:
    """Add the short lines that stand alone, if the text is divided by them and not by headings."""
    found, starts = [], [landmark.start for landmark in landmarks]
    for match in _TITLE.finditer(text):
        line, start = match[1].rstrip(), match.start(1)
        title = line.strip("*: ")
        is_loud = title.isupper() or (line.startswith("**") and "**" not in title)
        is_title = not (title[0].islower() or title[-1] in ".,!?…\"'”。！？" or ": " in title)
        before = bisect_right(starts, start) - 1
        is_free = before < 0 or landmarks[before].end <= start
        stands_alone = is_loud or (match["alone"] and not line.endswith(":"))
        if is_title and is_free and stands_alone and len(title.split()) <= _TITLE_WORDS:
            found.append(Landmark(start, match.end(), title, _PLAIN_TITLE + (not title.isupper())))
    # In a poem or a list of names, such lines have no text between them.
    ends = [*(title.start for title in found[1:]), len(text)]
    filled = sum(1 for t, end in zip(found, ends, strict=False) if _FILLED.search(text, t.end, end))
    if filled < 2 or len(found) <= headings or 2 * filled <= len(found):
        return landmarks
    times = Counter(title.label for title in found)  # one that comes back is under the others
    return sorted([*landmarks, *(t._replace(level=t.level + (times[t.label] > 1)) for t in found)])


def _add_text(element: Node, paragraph: Node) -> None:
    """Make a paragraph a part of the element before it."""
    element.span = element.cut = element.start, paragraph.end
    element.hint = paragraph.hint or paragraph.label
    if element.children or paragraph.children:
        element.children = [*element.children, *(paragraph.children or [paragraph])]


def _group_paragraphs(nodes: Sequence[Node]) -> list[Node]:
    """Beside headings or tags, each run of paragraphs becomes one node, so the names stand out."""
    if all(node.kind == PARAGRAPH for node in nodes):
        return list(nodes)
    grouped: list[Node] = []
    for is_paragraph, neighbours in groupby(nodes, lambda node: node.kind == PARAGRAPH):
        run = list(neighbours)
        if is_paragraph and len(run) > 1:
            span = run[0].start, run[-1].end
            grouped.append(_part(f"({len(run):,} paragraphs)", PARAGRAPH, span))
            grouped[-1].children, grouped[-1].hint = run, run[0].hint or run[0].label
        else:
            grouped += run
    return grouped


def _tidy(children: list[Node], heading_start: int | None = None) -> Sequence[Node]:
    """The children of a section or an element. A single paragraph needs no row of its own."""
    if len(children) == 1 and children[0].kind == PARAGRAPH:
        return children[0].children
    children = _group_paragraphs(children)
    has_sections = any(child.kind == HEADING for child in children)
    if heading_start is not None and has_sections and children[0].kind == PARAGRAPH:
        # The introduction is counted with the heading's line, but is left out without it.
        children[0].label, children[0].span = "(introduction)", (heading_start, children[0].end)
    return children


def _ends_section(mark: _Mark, level: int) -> bool:
    return isinstance(mark, Landmark) and 0 < mark.level <= level


def _part(label: str, kind: str, span: Span) -> Node:
    return Node(label, 0, kind=kind, span=span, cut=span)
