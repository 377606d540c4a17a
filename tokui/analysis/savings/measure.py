"""Measure how an edit changes the count of a whole text, by encoding only the text near it."""

from functools import lru_cache

from tokui.count import Trust, estimate
from tokui.encodings.base import Encoding

_NEAR = 48  # characters that are always searched for a cut, and are encoded if there is none
_REACHES = (12, _NEAR, 512, 1 << 14)
_ALLOWANCE = 1 << 19


class SavingsMeter:
    """Measures what an edit saves, by encoding the text between the safe cuts around it.

    Searching for a distant cut is slow, and a text can have thousands of edits and no cut. So all
    searching beyond `_NEAR` shares one allowance. A result that found no cut is not exact.
    """

    def __init__(self, text: str, encoding: Encoding, tokens: int) -> None:
        self._text, self._cuts = text, encoding.cuts
        self._tokens = tokens - encoding.frame_size  # of the whole text
        self._count = lru_cache(maxsize=4096)(encoding.count_part)
        self._allowance = _ALLOWANCE + len(text)

    def saving(self, start: int, end: int, replacement: str) -> tuple[int, Trust]:
        """The tokens that the edit saves, and whether that figure is exact."""
        text = self._text
        left, right = self._cut_before(start), self._cut_after(end)
        trust = estimate("there is no safe cut nearby" if left is None or right is None else None)
        if left is None or right is None:
            left, right, before = max(start - _NEAR, 0), end + _NEAR, ""
        else:
            before = text[max(left - 1, 0) : left]
        head, tail = text[left:start], text[end:right]
        self._allowance -= max(len(head) + len(tail) - 2 * _NEAR, 0)
        if trust.exact and right - left > len(text) / 2:  # the rest is quicker to count
            rest = (text[:left], ""), (text[right:], text[right - 1 : right])
            old = self._tokens - sum(self._count(*part) for part in rest if part[0])
        else:
            old = self._count(text[left:right], before)
        return old - self._count(head + replacement + tail, before), trust

    def _cut_before(self, start: int) -> int | None:
        for reach in self._reaches():
            low = max(start - reach, 0)
            cut = max(self._cuts.find(self._text[low:start]), default=0)
            if cut or not low:
                return low + cut
        return self._give_up()

    def _cut_after(self, end: int) -> int | None:
        for reach in self._reaches():
            window = self._text[end : end + reach]
            if cut := next(self._cuts.find(window), 0):
                return end + cut
            if len(window) < reach:
                return len(self._text)
        return self._give_up()

    def _reaches(self) -> tuple[int, ...]:
        return _REACHES if self._allowance > 0 else _REACHES[:2]

    def _give_up(self) -> int | None:
        self._allowance -= _REACHES[-1]
        return None
