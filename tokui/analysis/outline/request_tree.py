"""The tree of a counted request. Its tools and messages have the sizes that `chat` gives them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import Any

from tokui.analysis.outline.markdown import MarkdownScanner
from tokui.analysis.outline.measure import TokenLocator, measure, syntax
from tokui.analysis.outline.prose import ProseReader, first_words, move_into
from tokui.analysis.outline.tree import SYNTAX, Excerpt, Limits, Node, branch, walk
from tokui.analysis.requests import CountedRequests, find_string
from tokui.chat.report import ChatReport, Mark, Method, Part, PartKind, Segment
from tokui.chat.request import NOWHERE, ContentBlock, Message, Request, Tool, spaced
from tokui.count import estimate
from tokui.encodings.base import Encoding
from tokui.text.embedded import json_string
from tokui.text.json_positions import JsonLocation, Member

REQUEST, GROUP, TOOL, PARAMETER, BLOCK = "request", "group", "tool", "parameter", "block"
BREAKPOINT = "◆"
_SHARED_OUT = estimate("a tool's tokens are shared out among its description and its parameters")


def request_rows(report: ChatReport, encoding: Encoding) -> list[Node]:
    """The top rows of a request's tree, in the order of the prompt. They add up to its total."""
    return RequestTrees(lambda request: encoding).rows(report, Limits())


class RequestTrees:
    """Makes the trees of a text's requests, and encodes only what changed since the last time."""

    def __init__(
        self, encoding_for: Callable[[Request], Encoding], *, with_places: bool = True
    ) -> None:
        """Finding each row's place in the JSON takes as long as all the rest."""
        self._with_places = with_places
        self._encoding_for, self._scanner = encoding_for, MarkdownScanner()
        self._counters: dict[Encoding, tuple[TokenLocator, Callable[[str], int]]] = {}

    def divide(self, root: Node, counted: CountedRequests, limits: Limits) -> None:
        """Give the root the rows of its only request, or a row for each request."""
        if len(counted.reports) == 1:
            root.children = self.rows(counted.reports[0], limits)
        else:
            root.children = [self._request(report, limits) for report in counted.reports]
        root.tokens, root.trust = counted.count.tokens, counted.count.trust
        self._scanner.memo.finish_pass()
        for locator, _ in self._counters.values():
            locator.memo.finish_pass()

    def rows(self, report: ChatReport, limits: Limits) -> list[Node]:
        encoding = self._encoding_for(report.request)
        if encoding not in self._counters:
            count = lru_cache(maxsize=1 << 15)(encoding.configured(bos_eos=False).count)
            self._counters[encoding] = TokenLocator(encoding), count
        tools = *self._counters[encoding], self._scanner
        rows = _RequestTree(report, *tools, limits, self._with_places).rows()
        for number, node in enumerate(walk(Node("", 0, rows))):
            node.key = number
        return rows

    def _request(self, report: ChatReport, limits: Limits) -> Node:
        request = report.request
        node = Node(request.title, report.tokens, kind=REQUEST, trust=report.trust, target=report)
        node.hint = request.model or ""
        node.mark = "does not fit" if report.fits is False else ""
        node.excerpt = partial(_reading, report, request.title, None)
        _place(node, request.location)
        node.cut = node.cut or node.span  # a line of JSON Lines
        if limits.allow_node():
            node.children = self.rows(report, limits)
        return node


class _RequestTree:
    """Makes the nodes of one request."""

    def __init__(
        self,
        report: ChatReport,
        locator: TokenLocator,
        count: Callable[[str], int],
        scanner: MarkdownScanner,
        limits: Limits,
        with_places: bool,
    ) -> None:
        self._report, self._locator, self._count = report, locator, count
        self._scanner, self._limits, self._with_places = scanner, limits, with_places
        self._trust = report.parts_trust
        self._tool_trust = self._trust if self._trust.caveats else self._trust & _SHARED_OUT

    def _located(self, location: JsonLocation) -> JsonLocation:
        """Where to look for a row's place. Without a source text, nothing is searched."""
        return location if self._with_places else NOWHERE

    def rows(self) -> list[Node]:
        report = self._report
        nodes = [self._part(part) for part in report.parts]
        for point in report.breakpoints:
            nodes[point.part].mark = BREAKPOINT + " too short" * report.is_too_short(point)
        starts = sorted(node.start for node in nodes if node.cut)
        groups: dict[object, list[Node]] = {}
        for node in nodes:
            after = bisect_right(starts, node.start)
            if after < len(starts) and starts[after] < node.end:
                node.cut = None  # it holds tool results, which have rows of their own
            is_grouped = node.target.kind in (PartKind.TOOL, PartKind.MESSAGE)
            groups.setdefault(node.target.kind if is_grouped else node, []).append(node)
        return [
            self._group(f"{kind}s", inside) if isinstance(kind, PartKind) else inside[0]
            for kind, inside in groups.items()
            if inside[0].tokens or inside[0].kind != SYNTAX
        ]

    def _group(self, label: str, nodes: list[Node]) -> Node:
        group = branch(label, nodes, kind=GROUP, hint=f"×{len(nodes):,}" * (len(nodes) > 1))
        group.span = min(node.start for node in nodes), max(node.end for node in nodes)
        group.mark = BREAKPOINT if any(BREAKPOINT in node.mark for node in nodes) else ""
        group.excerpt = partial(_reading, self._report, label, [node.target for node in nodes])
        return group

    def _part(self, part: Part) -> Node:
        report, subject = self._report, part.subject
        node = Node(part.label, part.tokens, kind=part.kind.value, trust=self._trust, target=part)
        node.excerpt = partial(_reading, report, part.label, [part])
        if part is report.parts[-1]:  # it is spread over the whole prompt
            node.kind, node.excerpt = SYNTAX, partial(_reading, report, "the prompt", None)
        elif part.location.path != report.request.location.path or subject:
            _place(node, self._located(part.location))
        node.hint, node.mark = first_words(part.excerpt), "deferred" * part.deferred
        if part.tokens and subject and self._limits.allow_node():
            if isinstance(subject, Tool):
                _fit(node, self._in_tool(subject), "(name and syntax)")
            else:
                _fit(node, self._in_message(part, subject), "(syntax)")
        return node

    def _in_tool(self, tool: Tool) -> list[Node]:
        location = self._located(tool.schema_location)
        nodes = self._parameters(tool.parameters, location, 2)
        if text := tool.description:
            node = Node("description", self._count(text), kind="key", trust=self._tool_trust)
            node.hint, node.excerpt = first_words(text), partial(Excerpt, tool.name, text)
            beside = JsonLocation(location.source, (*location.path[:-1], "description"))
            member = find_string(beside, text) if beside.member else None
            if member := member or find_string(self._located(tool.location), text):
                _place_member(node, member)
            _fit(node, self._prose(text, tool.location, member), "(syntax)")
            nodes.insert(0, node)
        return nodes

    def _parameters(self, schema: Any, location: JsonLocation, depth: int) -> list[Node]:
        """A node for each property of an object, or of a list's items."""
        if isinstance(schema, dict) and "items" in schema:
            schema, location = schema["items"], location.child("items")
        properties = schema.get("properties") if isinstance(schema, dict) else None
        if not (isinstance(properties, dict) and self._limits.allow_depth(depth)):
            return []
        nodes = []
        for name, inner in properties.items():
            text, at = spaced({name: inner})[1:-1], location.child("properties", name)
            node = Node(name or '""', self._count(text), kind=PARAMETER, trust=self._tool_trust)
            about = inner.get("description") if isinstance(inner, dict) else None
            node.hint, node.excerpt = first_words(str(about or "")), partial(Excerpt, name, text)
            node.target = location.child("required")
            _place(node, at)
            if isinstance(inner, dict) and ("properties" in inner or "items" in inner):
                _fit(node, self._parameters(inner, at, depth + 1), "(name and syntax)")
            nodes.append(node)
        self._limits.nodes_left -= len(nodes)
        return nodes

    def _in_message(self, part: Part, message: Message) -> Sequence[Node]:
        sizes = part.blocks or [self._count(block.text) for block in message.blocks]
        nodes, read = [], part.text
        for block, tokens in zip(message.blocks, sizes, strict=False):
            node = Node(_block_label(block), tokens, kind=BLOCK, trust=self._trust)
            node.hint = first_words(block.call.text if block.call else block.text)
            node.excerpt = partial(Excerpt, node.label, block.text) if block.text else None
            _place(node, location := self._located(block.location))
            if not block.call and block.text.strip() in read:
                member = None if block.hidden else find_string(location, block.text)
                _fit(node, self._prose(block.text, location, member), "(syntax)")
            if block.location.path == message.location.path:
                node.cut = None
            nodes.append(node)
        return nodes[0].children if len(nodes) == 1 else nodes

    def _prose(self, text: str, location: JsonLocation, member: Member | None) -> Sequence[Node]:
        """The sections of a text, which is written at `member` if that is known."""
        if "\n" not in text and "</" not in text:
            return ()
        top = Node("", 0, span=(0, len(text)))
        top.children = ProseReader(text, self._scanner.scan(text), self._limits).nodes(3)
        if len(top.children) == 1 and not top.children[0].children:
            return ()
        measure(top, self._locator.locate(text))
        for node in walk(top):
            node.trust = self._trust
            node.excerpt = partial(_stretch, node.label, text, node.span) if node.cut else None
            if member is None and not self._report.request.is_plain_text:
                node.span, node.cut = (0, 0), None
        if member and location.source:
            move_into(top.children, json_string(location.source.text, member.start))
        return top.children


def _fit(node: Node, children: Sequence[Node], rest: str) -> None:
    """Give a node children that were counted by themselves, and make them add up to it."""
    node.children = children
    left = node.tokens - sum([child.tokens for child in children])
    if children and left > 0:
        node.children = [*children, syntax(rest, left, node.start)]
        node.children[-1].trust, node.children[-1].excerpt = children[-1].trust, node.excerpt
    elif left < 0:
        _scale(node)


def _scale(node: Node) -> None:
    ends = [*accumulate((child.tokens for child in node.children), initial=0)]
    edges = pairwise(round(end * node.tokens / (ends[-1] or 1)) for end in ends)
    for child, (start, end) in zip(node.children, edges, strict=True):
        has_changed, child.tokens = child.tokens != end - start, end - start
        if has_changed and child.children:
            _scale(child)


def _place(node: Node, location: JsonLocation) -> None:
    if member := location.member:
        _place_member(node, member)
    elif location.source:
        node.span = location.span


def _place_member(node: Node, member: Member) -> None:
    node.span, node.cut, node.is_member = (member.first, member.end), member.cut, True


def _block_label(block: ContentBlock) -> str:
    if block.call:
        return f"call {block.call.name}"
    return block.media.kind if block.media else block.label or block.kind.value


def _stretch(name: str, text: str, span: tuple[int, int]) -> Excerpt:
    return Excerpt(name, text[span[0] : span[1]])


def _reading(report: ChatReport, name: str, parts: Sequence[Part] | None) -> Excerpt:
    """What the model reads for some parts, or for the whole request."""
    reading = report.reading
    if parts is not None:
        ended = ((*part.reading, Segment("\n" * (not part.text.endswith("\n")))) for part in parts)
        reading = tuple(segment for each in ended for segment in each)[:-1]
    text = "".join([text for text, mark in reading if mark in (Mark.TEXT, Mark.SPECIAL)])
    is_real = report.method is Method.TEMPLATE
    is_guessed = not is_real and any(segment.mark is Mark.SPECIAL for segment in reading)
    shown = replace(report, reading=reading)
    return Excerpt(name, text, is_real or is_guessed, shown, has_guessed_markers=is_guessed)
