"""Compare two requests as the provider sees them, and trace the difference back to the JSON."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import distance

from tokui.analysis.diff.block_causes import block_cause
from tokui.analysis.diff.blocks import PromptBlock, blocks_in_prompt, matching_blocks, prompt_blocks
from tokui.analysis.diff.cache import RequestPair, cache_reuse
from tokui.analysis.diff.divergence import Cause, CauseKind
from tokui.analysis.diff.result import Diff, Form, compare_sides
from tokui.analysis.diff.setting_changes import ChangedSetting, implied_changes, setting_changes
from tokui.analysis.diff.sides import Side
from tokui.chat.report import UNPUBLISHED, ChatReport, Mark, Method
from tokui.chat.request import BlockKind
from tokui.count import EXACT
from tokui.encodings.base import Encoding
from tokui.text.embedded import json_string
from tokui.text.position import Place

_NAMED = 10  # changed settings that a note names
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s"]')


class CountedRequest(NamedTuple):
    """One side of a comparison of requests."""

    source: str
    report: ChatReport
    sent: list[PromptBlock]  # all its blocks
    blocks: list[PromptBlock]  # those that are in the prompt

    @classmethod
    def of(cls, source: str, report: ChatReport) -> "CountedRequest":
        sent = prompt_blocks(report)
        return cls(source, report, sent, blocks_in_prompt(sent))


class _Difference(NamedTuple):
    cause: Cause
    a_position: int
    b_position: int
    within: str = ""


def compare_requests(a: CountedRequest, b: CountedRequest, encoding: Encoding) -> Diff:
    old, new = a.report, b.report
    found = compare_sides(Form.REQUEST, _side(old, encoding), _side(new, encoding))
    found = replace(found, a_tokens=old.tokens, b_tokens=new.tokens)
    settings = setting_changes(old.request, new.request)
    one_model = old.request.model == new.request.model
    matching = matching_blocks(a.blocks, b.blocks)
    inside = _tokens_shared_inside(a.blocks, b.blocks, matching, encoding)
    shared = _shared_by_blocks(a, b, matching, inside)
    if found.adds_up and not _is_unseen(a, b, matching):
        shared = found.shared
    elif found.adds_up:
        shared = min(shared, found.shared)
    changed = [change.name for change in settings] + implied_changes(old.request, new.request)
    pair = RequestPair(old.request, new.request, a.blocks, b.blocks, matching, inside, changed)

    first = _first_difference(a, b, matching, settings)
    notes = [*old.warnings, *new.warnings]
    notes += [f"Not counted: {what}." for what in old.uncounted + new.uncounted]
    if others := [c.name for c in settings if first is None or c.cause != first.cause]:
        more = f", and {len(others) - _NAMED:,} more" if len(others) > _NAMED else ""
        notes.insert(0, f"Also changed: {', '.join(others[:_NAMED])}{more}.")
    if not one_model:
        notes.append(f"Both are counted in {encoding.name}.")
    if first is None and a.source != b.source:
        notes.append("The two are written differently, but in nothing that reaches the model.")
    return replace(
        found,
        trust=old.trust & new.trust & (EXACT if found.adds_up else UNPUBLISHED),
        shared=shared if one_model else 0,
        cause=first.cause if first else None,
        a_place=Place.of(a.source, first.a_position) if first else None,
        b_place=Place.of(b.source, first.b_position) if first else None,
        within=first.within if first else "",
        model=new.model,
        cache=cache_reuse(new.model, shared, new.tokens, pair),
        price=new.price if one_model else None,
        notes=tuple(dict.fromkeys(notes)),
    )


def _side(report: ChatReport, encoding: Encoding) -> Side:
    if report.method is Method.TEMPLATE:
        return Side.of_text(report.prompt, encoding.configured(special=True, bos_eos=False))
    side = Side(encoding)
    for text, mark in report.reading:
        if mark is Mark.TEXT:
            side.add_text(text)
        elif mark is not Mark.BREAKPOINT:
            side.add_framing(text)
    return side.finished()


def _is_unseen(a: CountedRequest, b: CountedRequest, index: int) -> bool:
    """Whether the first differing blocks differ in something that their tokens do not show."""
    if index in (len(a.blocks), len(b.blocks)):
        return False
    old, new = a.blocks[index], b.blocks[index]
    contents = [block.content for block in (old, new) if block.content]
    if b.report.method is Method.TEMPLATE:  # its output is all that the model reads, except media
        return any(content.media for content in contents)
    if any(content.kind not in (BlockKind.TEXT, BlockKind.CALL) for content in contents):
        return True
    return old.header != new.header or len({content.text for content in contents}) < 2


def _tokens_shared_inside(
    a: Sequence[PromptBlock], b: Sequence[PromptBlock], index: int, encoding: Encoding
) -> int:
    """About how many tokens are the same at the start of the first differing blocks."""
    if index in (len(a), len(b)) or a[index].header != b[index].header:
        return 0
    old, new = a[index].content, b[index].content
    if not (old and new and old.kind is new.kind is BlockKind.TEXT) or old.text == new.text:
        return 0
    tokens = encoding.count(old.text[: distance.Prefix.similarity(old.text, new.text)])
    return min(tokens, *(block.end - block.start for block in (a[index], b[index])))


def _shared_by_blocks(a: CountedRequest, b: CountedRequest, matching: int, inside: int) -> int:
    """Estimate the tokens before the first difference."""
    most = min(a.report.tokens, b.report.tokens)
    if matching in (len(a.blocks), len(b.blocks)):
        return most
    start = min(a.blocks[matching].start, b.blocks[matching].start)
    return min(start + inside, most)


def _first_difference(
    a: CountedRequest, b: CountedRequest, matching: int, settings: Sequence[ChangedSetting]
) -> _Difference | None:
    """A changed block comes first. Added or removed turns are normal, so they come last."""
    if matching < min(len(a.blocks), len(b.blocks)):
        return _in_blocks(a, a.blocks, b, b.blocks, matching)
    if settings:
        change = settings[0]
        return _Difference(change.cause, change.a_location.position, change.b_location.position)
    if len(a.blocks) != len(b.blocks):
        return _in_blocks(a, a.blocks, b, b.blocks, matching)
    if (index := matching_blocks(a.sent, b.sent)) < max(len(a.sent), len(b.sent)):
        return _in_blocks(a, a.sent, b, b.sent, index)
    cause = Cause(CauseKind.BREAKPOINTS, "only the cache breakpoints differ")
    for old, new in zip(a.sent, b.sent, strict=True):
        if old.mark != new.mark:
            return _Difference(cause, old.position, new.position, new.title)
    old_request, new_request = a.report.request, b.report.request
    if old_request.cache != new_request.cache:
        return _Difference(cause, old_request.position, new_request.position)
    return None


def _in_blocks(
    a: CountedRequest,
    a_blocks: Sequence[PromptBlock],
    b: CountedRequest,
    b_blocks: Sequence[PromptBlock],
    index: int,
) -> _Difference:
    cause = block_cause(a_blocks, b_blocks, index)
    within = (b_blocks if index < len(b_blocks) else a_blocks)[index].title
    if index in (len(a_blocks), len(b_blocks)):
        positions = _start_or_end(a, a_blocks, index), _start_or_end(b, b_blocks, index)
    elif a.report.request.is_plain_text or b.report.request.is_plain_text:
        positions = (distance.Prefix.similarity(a.source, b.source),) * 2
    else:
        old, new = a_blocks[index], b_blocks[index]
        same_header = old.header == new.header
        a_at, b_at = (x.position if same_header else x.part.position for x in (old, new))
        positions = first_json_difference(a.source, a_at, b.source, b_at)
    return _Difference(cause, *positions, within)


def _start_or_end(side: CountedRequest, blocks: Sequence[PromptBlock], index: int) -> int:
    """Where the block at `index` starts, or where the last one ends if there is none."""
    if index < len(blocks):
        block = blocks[index]
        return block.part.position if block.opens_message else block.position
    return blocks[-1].part.location.span[1] if blocks else side.report.request.position


def first_json_difference(a: str, a_at: int, b: str, b_at: int) -> tuple[int, int]:
    """Compare the two values that start at these positions. If they are equal, return those."""
    depth = 0
    for old, new in zip(_JSON_TOKEN.finditer(a, a_at), _JSON_TOKEN.finditer(b, b_at), strict=False):
        if old[0] != new[0] and not (old[0][0] == new[0][0] == '"'):
            return old.start(), new.start()
        if old[0] != new[0]:
            was, now = json_string(a, old.start()), json_string(b, new.start())
            if was.value != now.value:
                shared = distance.Prefix.similarity(was.value, now.value)
                return was.position(shared), now.position(shared)
        if old[0] in ("{", "["):
            depth += 1
        elif old[0] in ("}", "]"):
            depth -= 1
        if depth <= 0:
            break
    return a_at, b_at
