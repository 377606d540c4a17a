"""A list of weighted items with running totals that stay cheap to search and to change."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Generic, Protocol, TypeVar

_PAGE = 96


class Weighted(Protocol):
    @property
    def weights(self) -> tuple[int, ...]: ...


T = TypeVar("T", bound=Weighted)


class _Page(Generic[T]):
    __slots__ = ("_running", "items", "totals")

    def __init__(self, items: list[T]) -> None:
        self.items = items
        self.totals = tuple(map(sum, zip(*(item.weights for item in items), strict=True)))
        self._running: dict[int, list[int]] = {}

    def running(self, measure: int) -> list[int]:
        if measure not in self._running:
            weights = [item.weights[measure] for item in self.items]
            self._running[measure] = list(accumulate(weights, initial=0))
        return self._running[measure]


class Ledger(Generic[T]):
    """Items in pages: a change sums one page again, and then the pages' totals.

    A measure is a position in each item's `weights`. A ledger always holds at least one item.
    """

    def __init__(self, items: Sequence[T]) -> None:
        self._pages: list[_Page[T]] = []
        self._running: dict[int, list[int]] = {}
        self._counts = [0]
        self._repage(0, 0, list(items))

    def __len__(self) -> int:
        return self._counts[-1]

    def __getitem__(self, index: int) -> T:
        page, offset = self._place(index)
        return self._pages[page].items[offset]

    def items_from(self, index: int) -> Iterator[T]:
        page, offset = self._place(index)
        yield from self._pages[page].items[offset:]
        for later in range(page + 1, len(self._pages)):
            yield from self._pages[later].items

    def total(self, measure: int) -> int:
        return self._page_totals(measure)[-1]

    def before(self, index: int, measure: int) -> int:
        """The sum of a measure over the items before `index`."""
        page, offset = self._place(index)
        return self._page_totals(measure)[page] + self._pages[page].running(measure)[offset]

    def find(self, measure: int, value: int) -> int:
        """The index of the item in which a measure passes `value`, or else of the last."""
        totals = self._page_totals(measure)
        if value >= totals[-1]:
            return len(self) - 1
        page = bisect_right(totals, value) - 1
        within = bisect_right(self._pages[page].running(measure), value - totals[page]) - 1
        return self._counts[page] + within

    def splice(self, start: int, stop: int, items: Sequence[T]) -> None:
        first, head = self._place(start)
        last, tail = self._place(stop)
        kept = chain(self._pages[first].items[:head], items, self._pages[last].items[tail:])
        self._repage(first, last + 1, list(kept))

    def _place(self, index: int) -> tuple[int, int]:
        page = min(bisect_right(self._counts, index), len(self._pages)) - 1
        return page, index - self._counts[page]

    def _page_totals(self, measure: int) -> list[int]:
        if measure not in self._running:
            totals = [page.totals[measure] for page in self._pages]
            self._running[measure] = list(accumulate(totals, initial=0))
        return self._running[measure]

    def _repage(self, start: int, stop: int, items: list[T]) -> None:
        size = _PAGE if len(items) > 2 * _PAGE else 2 * _PAGE
        self._pages[start:stop] = [_Page(items[i : i + size]) for i in range(0, len(items), size)]
        self._counts = list(accumulate([len(page.items) for page in self._pages], initial=0))
        self._running.clear()
