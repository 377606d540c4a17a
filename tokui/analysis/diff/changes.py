"""Find which tokens were removed and added.

A longest common subsequence is quadratic, so it is computed only for short stretches. Long ones
are first divided at a run of tokens that both sides have, or else in the middle.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import distance

from tokui.progress import stop_if_cancelled

_DIRECTLY = 4096**2  # the product of two lengths that are compared as they are
_PROBE_LENGTHS = (32, 6)
_PROBE_PLACES = (8, 6, 10, 4, 12, 2, 14, 1, 15)  # sixteenths, from the middle outwards


class TokenChange(NamedTuple):
    """A's tokens from `a_start` to `a_end` were replaced by B's from `b_start` to `b_end`."""

    a_start: int
    a_end: int
    b_start: int
    b_end: int


def token_changes(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[TokenChange]:
    """The changes in order. The first starts where the shared prefix ends."""
    # With a character for each token, all the searching is done by str and rapidfuzz.
    letters = {token: chr(number % 0x110000) for number, token in enumerate({*a, *b})}
    spelled = ("".join(map(letters.__getitem__, side)) for side in (a, b))
    changes = []
    a_done = b_done = 0
    for a_start, b_start, size in _shared(next(spelled), next(spelled), 0, 0):
        if size:
            if (a_done, b_done) != (a_start, b_start):
                changes.append(TokenChange(a_done, a_start, b_done, b_start))
            a_done, b_done = a_start + size, b_start + size
    if (a_done, b_done) != (len(a), len(b)):
        changes.append(TokenChange(a_done, len(a), b_done, len(b)))
    return changes


def _shared(a: str, b: str, a_at: int, b_at: int) -> Iterator[tuple[int, int, int]]:
    """The runs that both have: where each starts in A and in B, and its size."""
    stop_if_cancelled()
    head = distance.Prefix.similarity(a, b)
    yield a_at, b_at, head
    a, b, a_at, b_at = a[head:], b[head:], a_at + head, b_at + head
    tail = distance.Postfix.similarity(a, b)
    a, b = a[: len(a) - tail], b[: len(b) - tail]
    if len(a) * len(b) <= _DIRECTLY:
        for block in distance.Indel.editops(a, b).as_matching_blocks():
            yield a_at + block.a, b_at + block.b, block.size
    else:
        a_cut, b_cut = _anchor(a, b) if len(a) <= len(b) else _anchor(b, a)[::-1]
        yield from _shared(a[:a_cut], b[:b_cut], a_at, b_at)
        yield from _shared(a[a_cut:], b[b_cut:], a_at + a_cut, b_at + b_cut)
    yield a_at + len(a), b_at + len(b), tail


def _anchor(short: str, long: str) -> tuple[int, int]:
    """Find a place in each text that is likely the same. The best is a run that each has once."""
    repeated = None
    for length in _PROBE_LENGTHS:
        for sixteenths in _PROBE_PLACES:
            at = len(short) * sixteenths // 16
            probe = short[at : at + length]
            found = long.find(probe)
            if found < 0 or not at:
                continue
            if long.find(probe, found + 1) < 0 and short.count(probe) == 1:
                return at, found
            repeated = repeated or (at, _nearest(probe, long, at * len(long) // len(short)))
    return repeated or (len(short) // 2, len(long) // 2)


def _nearest(probe: str, text: str, to: int) -> int:
    found = text.find(probe, to), text.rfind(probe, 0, to + len(probe))
    return min((at for at in found if at >= 0), key=lambda at: abs(at - to))
