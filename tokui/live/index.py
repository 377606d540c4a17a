"""The live index, which encodes again only the text around each edit."""

import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from typing import TypeVar, cast

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tally, TokenKind, Tokens
from tokui.live.blocks import (
    AT_ONCE,
    CHARACTERS,
    FAILED,
    PENDING,
    TOKENS,
    Block,
    Detail,
    detail_each,
    measure_each,
    measure_long,
    overlapping,
)
from tokui.live.helper import HelperEncoding, LateError
from tokui.live.helper_process import EncodingFacts
from tokui.text.editing.buffer import Buffer, Change
from tokui.text.editing.prefix_sums import PrefixSumList
from tokui.text.utf8 import size

T = TypeVar("T")
_NEAR_EDIT = 64  # characters in a block that is likely to be edited again
_JOB = 1 << 16  # the least characters of a job
_JOB_SECONDS = 0.1  # each finished job draws the screen again, so jobs should not be too short
_DETAILS_KEPT = 256


@dataclass(frozen=True, slots=True)
class IndexJob:
    """Work for another thread. It holds a snapshot, and never touches the index."""

    index: "LiveIndex"
    block: Block
    pieces: list[str]
    before: str

    def run(self) -> list[Block]:
        """Measure blocks for a short time, in the helper process if the index has one."""
        encoding, helper = self.index.encoding, self.index.helper
        run = partial(helper.run, encoding.special) if helper else None
        blocks: list[Block] = []
        done, deadline = 0, time.monotonic() + _JOB_SECONDS
        for part in encoding.cuts.parts(self.pieces, _JOB, self.before):
            blocks += run(measure_long, *part) if run else measure_long(encoding, *part)
            done += len(part[0])
            if done < self.block.length and time.monotonic() > deadline:
                return [*blocks, Block.pending(self.block.length - done)]
        return blocks


class LiveIndex:
    """Keeps one encoding's tokens of a buffer exact while it is edited.

    Positions count characters. The spans of tokens count bytes from the text's start.

    An answer that depends on a block which is still pending is None, never a guess. Jobs run in
    `helper`, if there is one. So does all other work if `encoding` has only facts, and an answer
    is then also None while the helper is late.
    """

    def __init__(
        self, buffer: Buffer, encoding: Encoding, helper: HelperEncoding | None = None
    ) -> None:
        self.buffer, self.encoding, self.helper = buffer, encoding, helper
        self._blocks = PrefixSumList([Block.pending(len(buffer))])
        self._detailed: deque[Block] = deque()
        self._last_edit: tuple[int, int] | None = None  # the range that `settle_edit` encodes
        if not isinstance(encoding, EncodingFacts):
            self.settle(0, min(len(buffer), AT_ONCE))

    @property
    def total(self) -> Tally | None:
        if self._blocks.totals[PENDING] or self._blocks.totals[FAILED]:
            return None
        tokens, *others = self._blocks.totals[TOKENS:]
        return Tally(tokens + self.encoding.frame_size, *others)

    @property
    def pending(self) -> int:
        """How many characters are not counted yet."""
        return self._blocks.totals[PENDING]

    @property
    def progress(self) -> float:
        return 1 - self.pending / max(len(self.buffer), 1)

    @property
    def error(self) -> str | None:
        """Why the library could not encode some of the text."""
        failed = self._blocks.totals[FAILED]
        return self._blocks[self._blocks.find(FAILED, 0)].error if failed else None

    def apply(self, change: Change) -> tuple[int, int]:
        """Follow an edit, and return the range whose tokens may have changed."""
        changed = self.mark_edit(change)
        self.settle_edit()
        return changed

    def mark_edit(self, change: Change) -> tuple[int, int]:
        """The first half of `apply`: mark the text around an edit as pending.

        An edit can undo a cut that it touches, so the characters on both sides are taken in.
        """
        first = self._blocks.find(CHARACTERS, max(change.start - 1, 0))
        stop = self._blocks.find(CHARACTERS, change.old_end) + 1
        start, end = self._start(first), self._start(stop) + change.growth
        self._blocks.splice(first, stop, [Block.pending(end - start)])
        near = (start, end) if end - start <= 2 * AT_ONCE else (change.start, change.start)
        self._last_edit = near if len(change.inserted) <= AT_ONCE else None
        return start, end

    def settle_edit(self) -> None:
        """The second half of `apply`: encode the text around the last edit, if that is short."""
        if near := self._last_edit:
            self._last_edit = None
            self.settle(*near)

    def settle(self, start: int, end: int) -> None:
        """Encode what is pending in a short range now, as far as cuts lie near enough."""
        if not self.pending:
            return
        with suppress(LateError):  # a job measures what is left
            for number in reversed(self._numbers(start, end)):
                if self._blocks[number].weights[PENDING]:
                    self._carve(number, start, end)

    def next_job(self) -> IndexJob | None:
        if not self.pending:
            return None
        number = self._blocks.find(PENDING, 0)
        start, end = self._start(number), self._start(number + 1)
        return IndexJob(
            self, self._blocks[number], self.buffer.snapshot(start, end), self._before(start)
        )

    def finish(self, job: IndexJob, blocks: list[Block]) -> None:
        """Take a job's result, unless its block has been edited or carved since."""
        passed = 0
        while passed < self.pending:
            number = self._blocks.find(PENDING, passed)
            if self._blocks[number] is job.block:
                self._blocks.splice(number, number + 1, blocks)
                return
            passed += self._blocks[number].length

    def tokens(self, start: int, end: int) -> Tokens | None:
        """The tokens that touch a short range, without BOS and EOS."""
        self.settle(start, end)
        numbers = self._numbers(start, end)
        if not self._all_known(numbers.start, numbers.stop):
            return None
        try:
            details = self._details(numbers) if start < end else []
        except LateError:
            return None
        ids: list[int] = []
        starts: list[int] = []
        ends: list[int] = []
        for number, (tokens, _) in enumerate(details, numbers.start):
            offset = self.buffer.byte_offset(self._start(number))
            within = slice(None)
            if number in (numbers[0], numbers[-1]):
                within = overlapping(tokens, *self._bytes_within(number, start, end))
            ids += tokens.ids[within]
            starts += map(offset.__add__, tokens.starts[within])
            ends += map(offset.__add__, tokens.ends[within])
        return Tokens(ids, starts, ends)

    def tally(self, start: int, end: int) -> Tally | None:
        """The counts of the tokens that touch a range of any length."""
        for edge in (start, end):
            self.settle(edge - 1, edge + 1)
        numbers = self._numbers(start, end)
        if not self._all_known(numbers.start, numbers.stop):
            return None
        total = self._sum(numbers.start + 1, max(numbers.stop - 1, numbers.start + 1))
        try:
            edges = [self._tally_within(n, start, end) for n in {numbers[0], numbers[-1]}]
        except LateError:
            return None
        return reduce(Tally.plus, edges, total)

    def between_cuts(self, position: int) -> tuple[int, int]:
        """A range between safe cuts that holds a position and the characters beside it."""
        self.settle(position - 1, position + 1)
        numbers = self._numbers(position - 1, position + 1)
        return self._start(numbers.start), self._start(numbers.stop)

    def position_after(self, count: int) -> int | None:
        """Where the first `count` tokens, BOS and EOS included, run out. None if they do not."""
        count = max(count - self.encoding.frame_size, 0)
        number = self._blocks.find(TOKENS, count)
        if count >= self._blocks.totals[TOKENS] or not self._all_known(0, number + 1):
            return None
        start, within = self._start(number), count - self._blocks.before(number, TOKENS)
        byte = self._details([number])[0].tokens.starts[within]
        return self.buffer.position_of_byte(self.buffer.byte_offset(start) + byte)

    def ids_later(self, start: int, end: int) -> Callable[[], list[int]]:
        """Return a function, safe in any thread, that gives a range's ids as the text is now."""
        numbers = self._numbers(start, end)
        opening = self._start(numbers.start)
        pieces = self.buffer.snapshot(opening, self._start(numbers.stop))
        encoding, before = self.encoding, self._before(opening)
        first, last = (
            self.buffer.byte_offset(edge) - self.buffer.byte_offset(opening)
            for edge in (start, end)
        )

        def ids() -> Iterator[int]:
            offset = 0
            for text, context in encoding.cuts.parts(pieces, _JOB, before):
                if first <= offset and offset + size(text) <= last:
                    yield from encoding.encode_part(text, context)
                elif offset < last and first < offset + size(text):
                    tokens = encoding.tokenize_part(text, context)
                    yield from tokens.ids[overlapping(tokens, first - offset, last - offset)]
                offset += size(text)

        return lambda: list(ids())

    def _carve(self, number: int, start: int, end: int) -> None:
        """Split a pending block at the cuts around a range, and measure the short parts."""
        opening, closing = self._start(number), self._start(number + 1)
        low, high = max(opening, start - AT_ONCE), min(closing, end + AT_ONCE)
        window = self.buffer.slice(low, high)
        edges = [opening]
        wanted = max(start - low - _NEAR_EDIT, 1) if low > opening else _NEAR_EDIT
        while low + wanted < high and (edges[-1] <= end or closing - edges[-1] <= AT_ONCE):
            if (cut := next(self.encoding.cuts.find(window, wanted), None)) is None:
                break
            edges.append(low + cut)
            wanted = cut + _NEAR_EDIT
        if low > opening and (len(edges) == 1 or edges[1] > start):
            behind = list(self.encoding.cuts.find(window[: max(start - low + 1, 0)]))
            edges[1:1] = [low + cut for cut in behind[-1:]]
        ranges = list(zip(edges, [*edges[1:], closing], strict=True))
        short = [(self.buffer.slice(a, b), self._before(a)) for a, b in ranges if b - a <= AT_ONCE]
        measured = iter(self._at_once(measure_each, short) if short else ())
        blocks = [next(measured) if b - a <= AT_ONCE else Block.pending(b - a) for a, b in ranges]
        if len(blocks) > 1 or not blocks[0].weights[PENDING]:  # else its job stays good
            self._blocks.splice(number, number + 1, blocks)

    def _at_once(self, function: Callable[..., T], *arguments: object) -> T:
        if self.helper and isinstance(self.encoding, EncodingFacts):
            return cast(T, self.helper.run_soon(self.encoding.special, function, *arguments))
        return function(self.encoding, *arguments)

    def _details(self, numbers: Sequence[int]) -> list[Detail]:
        """The tokens of some blocks. Those that are not remembered are worked out together."""
        blocks = [self._blocks[number] for number in numbers]
        missing = {b: self._start(n) for n, b in zip(numbers, blocks, strict=True) if not b.detail}
        parts = [(self.buffer.slice(a, a + b.length), self._before(a)) for b, a in missing.items()]
        found = self._at_once(detail_each, parts) if parts else []
        for block, detail in zip(missing, found, strict=True):
            block.detail = detail
        details = [block.detail for block in blocks if block.detail]
        self._detailed += missing
        while len(self._detailed) > _DETAILS_KEPT:
            self._detailed.popleft().detail = None
        return details

    def _tally_within(self, number: int, start: int, end: int) -> Tally:
        if start <= self._start(number) and self._start(number + 1) <= end:
            return self._sum(number, number + 1)
        tokens, split = self._details([number])[0]
        first, last = self._bytes_within(number, start, end)
        ids = tokens.ids[overlapping(tokens, first, last)]
        splits = (len(split) if last is None else bisect_left(split, last)) - bisect_left(
            split, first
        )
        if not self._sum(number, number + 1).unknown:
            return Tally(len(ids), splits)
        return Tally(len(ids), splits, [*map(self.encoding.kind, ids)].count(TokenKind.UNKNOWN))

    def _bytes_within(self, number: int, start: int, end: int) -> tuple[int, int | None]:
        """A range in bytes from a block's start. None stands for the block's end."""
        offset = self.buffer.byte_offset(self._start(number))
        last = None if end >= self._start(number + 1) else self.buffer.byte_offset(end) - offset
        return self.buffer.byte_offset(start) - offset, last

    def _numbers(self, start: int, end: int) -> range:
        first = self._blocks.find(CHARACTERS, max(start, 0))
        return range(first, self._blocks.find(CHARACTERS, max(end - 1, start, 0)) + 1)

    def _all_known(self, first: int, stop: int) -> bool:
        before, totals = self._blocks.before, self._blocks.totals
        return all(before(first, m) == before(stop, m) for m in (PENDING, FAILED) if totals[m])

    def _sum(self, first: int, stop: int) -> Tally:
        before, measures = self._blocks.before, range(TOKENS, TOKENS + len(Tally._fields))
        return Tally(*(before(stop, measure) - before(first, measure) for measure in measures))

    def _start(self, number: int) -> int:
        return self._blocks.before(number, CHARACTERS)

    def _before(self, position: int) -> str:
        return self.buffer.slice(position - 1, position)
