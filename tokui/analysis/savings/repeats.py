"""The rule that finds a passage which appears twice."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from tokui.analysis.outline.tree import Span
from tokui.analysis.savings.findings import Candidate, Rule
from tokui.progress import stop_if_cancelled

MIN_LENGTH = 200  # characters, without the whitespace between sentences
_RARE_LENGTH = 40  # a shorter sentence is looked up together with those after it
_SHORT_RUN = 6  # the fewest such sentences that can make a passage
# A sentence ends at a line end, at a line end in a JSON string, or at a full stop.
_SENTENCE_END = re.compile(r"\n|\\n|(?<=[^\d\s][.!?؟।])\s|(?<=[。！？])")
_NOT_BLANK = re.compile(r"\S")


def repeated_passages(
    text: str,
    prompts: Iterable[Span],
    data: Sequence[Span],
    line_of: Callable[[int], int] | None = None,
) -> Iterator[Candidate]:
    """Each later copy of a passage within one prompt. A fix must not cut `data`, the JSON.

    `line_of` gives the line to name for a position, if the text was taken out of another.
    """
    line_starts: list[int] = []
    each = (list(_sentence_spans(text, *p)) for p in prompts if p[1] - p[0] >= 2 * MIN_LENGTH)
    runs = ((spans, run) for spans in each for run in _repeats([text[a:b] for a, b in spans]))
    for spans, (original, first, count) in runs:
        line_starts = line_starts or [0, *(match.end() for match in re.finditer("\n", text))]
        line_of = line_of or partial(bisect_right, line_starts)
        top, bottom = line_of(spans[original][0]), line_of(spans[original + count - 1][0])
        message = f"repeats lines {top}–{bottom}" if top < bottom else f"repeats text on line {top}"
        start, end = _span_to_delete(text, spans, first, first + count - 1)
        if _is_inside(start, data) or _is_inside(end, data):
            yield Candidate(start, end, Rule.REPEATED, None, f"{message}, in JSON data")
        else:
            yield Candidate(start, end, Rule.REPEATED, "", message)


def _sentence_spans(text: str, start: int, stop: int) -> Iterator[Span]:
    """The sentences, without the whitespace around them. A line that has no full stop is one."""
    ends = map(re.Match.span, _SENTENCE_END.finditer(text, start, stop))
    for end, next_start in (*ends, (stop, 0)):
        piece = text[start:end]
        if stripped := piece.strip():
            first = end - len(piece.lstrip())
            yield first, first + len(stripped)
        start = next_start


def _repeats(sentences: list[str]) -> Iterator[tuple[int, int, int]]:
    """Runs that appeared before: where the original starts, where the copy starts, its length."""
    seen: dict[str, tuple[int, int]] = {}  # the first and the latest place of each key
    index = free_from = 0
    while index < len(sentences):
        stop_if_cancelled()
        key = sentences[index]
        if len(key) < _RARE_LENGTH:
            key = "\n".join(sentences[index : index + _SHORT_RUN])
            if len(key) < _RARE_LENGTH:  # such as a column of digits, which repeats by chance
                index += 1
                continue
        places = seen.get(key)
        seen[key] = places[0] if places else index, index
        if places:
            runs = (_extended(sentences, place, index, free_from) for place in places)
            original, first, count = max(runs, key=lambda run: run[2])
            if sum(map(len, sentences[first : first + count])) >= MIN_LENGTH:
                yield original, first, count
                index = free_from = first + count
                continue
        index += 1


def _extended(sentences: list[str], original: int, copy: int, low: int) -> tuple[int, int, int]:
    """The longest run through two equal places. It starts at `low` or later, and never overlaps."""
    distance, end = copy - original, copy
    high = min(len(sentences), copy + distance)
    while end < high and sentences[end] == sentences[end - distance]:
        end += 1
    low = max(low, distance, end - distance)
    while copy > low and sentences[copy - 1] == sentences[copy - 1 - distance]:
        copy -= 1
    return copy - distance, copy, end - copy


def _span_to_delete(text: str, spans: Sequence[Span], first: int, last: int) -> Span:
    """The sentences with the whitespace on one side, so that the lines around them stay apart."""
    previous_end, start, end = spans[first - 1][1], spans[first][0], spans[last][1]
    next_start = following.start() if (following := _NOT_BLANK.search(text, end)) else len(text)
    breaks_before = text.count("\n", previous_end, start)
    breaks_after = text.count("\n", end, next_start)
    if breaks_before and breaks_after:  # whole lines; the wider of the two gaps stays
        find = text.rindex if breaks_before >= breaks_after else text.index
        return text.rindex("\n", previous_end, start) + 1, find("\n", end, next_start) + 1
    return (start, next_start) if breaks_before else (previous_end, end)


def _is_inside(position: int, spans: Sequence[Span]) -> bool:
    index = bisect_right(spans, (position, 0))
    return index > 0 and position < spans[index - 1][1]
