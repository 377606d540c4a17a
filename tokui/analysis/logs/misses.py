"""Find the earlier call whose cache entry a call could have read, and what it lost of it.

The bills settle most calls. A request is built and compared only where they leave a doubt.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from tokui.chat.request import Request
from tokui.count import EXACT, Trust, estimate
from tokui.errors import InputError, TokuiError
from tokui.inputs.logs.calls import LoggedCall, is_whole
from tokui.inputs.logs.reader import Log
from tokui.models.figures import ModelFigures
from tokui.models.model import read_model

if TYPE_CHECKING:
    from tokui.analysis.logs.prompts import CachedPrompt

CountRequest = Callable[[Request], int]
# A provider often serves a little less than it stored. A loss is a miss when it is more than
# _SMALL_LOSS tokens, and also either _LARGE_SHARE of the entry or _LARGE_LOSS tokens.
_SMALL_LOSS = 256
_LARGE_SHARE = 0.1
_LARGE_LOSS = 10_000
_RECENT = 8  # entries that a request is compared with, beside those whose last block it has
_NEARLY_ALL = 0.98
CHARACTERS_PER_TOKEN = 4  # for a call that has no bill
_SHARED = estimate("the shared part is estimated")
PREDICTED = estimate("the call has no bill, so its miss is predicted from its request")


class Loss(NamedTuple):
    """Input that an earlier call left in the cache, and that a call paid for again."""

    against: LoggedCall | None  # None if only the provider saw the miss
    tokens: int
    trust: Trust = EXACT


class MissFinder:
    """Give it a log's calls in order. It remembers what it compared, for a log that grows."""

    def __init__(self, log: Log, count: CountRequest | None = None) -> None:
        """`count` gives the size of a call that has no bill. Without it, that is guessed."""
        self._count = count
        self.prompt = lru_cache(maxsize=2 * _RECENT)(partial(_prompt_of, log))
        self.log, self._is_agent = log, log.format.is_agent
        self._compared: dict[LoggedCall, Loss | None] = {}
        self._recent: deque[LoggedCall] = deque(maxlen=_RECENT)  # entries, the newest first
        self._unsorted: dict[LoggedCall, None] = {}  # entries that are not yet in the next table
        self._by_last_block: dict[int, LoggedCall] = {}
        self._largest = 0.0

    def loss(self, call: LoggedCall) -> Loss | None:
        """The call's loss, or None if it read all that it could expect from the cache."""
        if call.usage and call.usage.last.input <= _SMALL_LOSS:
            return None
        if call.previous and call.usage:
            found = _loss(call, call.previous, left_in_cache(call.previous))
        elif call in self._compared:
            found = self._compared[call]
        elif call.failure.startswith("refused") or (self._is_agent and not call.request_line):
            found = None
        else:
            found = self._compared[call] = self._search(call)
        if found is None and call.diagnosis and call.diagnosis[1] > _SMALL_LOSS:
            return Loss(call.previous, call.diagnosis[1], estimate("the provider estimates it"))
        return found

    def _search(self, call: LoggedCall) -> Loss | None:
        """Look among the entries of all conversations, and then add the call's own."""
        found = None
        if call.usage is None:
            found = self._compare(call)
            self._add(call)
            return found
        usage = call.usage.first
        if min(self._largest, usage.input) - usage.cache_read > _SMALL_LOSS:
            read = (each for each in self._recent if left_in_cache(each) == usage.cache_read)
            if continued := usage.cache_read and next(read, None):
                self._remove(continued)
            else:
                found = self._compare(call)
        if (left := left_in_cache(call)) > _SMALL_LOSS:
            if self._recent and left_in_cache(self._recent[0]) == usage.cache_read:
                self._remove(self._recent[0])
            self._largest = max(self._largest, left)
            self._add(call)
        return found

    def _compare(self, call: LoggedCall) -> Loss | None:
        from tokui.analysis.logs.prompts import overlap

        for earlier in self._unsorted:
            if (old := self.prompt(earlier)) and old.cached:
                self._by_last_block[old.keys[old.cached - 1]] = earlier
        self._unsorted.clear()
        if (new := self.prompt(call)) is None or not is_whole(new.request):
            return None
        continued = [*filter(None, map(self._by_last_block.get, reversed(new.keys)))][:_RECENT]
        best, best_rank = None, (False, 0.0, False)
        for earlier in dict.fromkeys([*self._recent, *continued]):
            if not ((old := self.prompt(earlier)) and (shared := overlap(old, new)).entry):
                continue
            left = left_in_cache(earlier) if earlier.usage else shared.entry / CHARACTERS_PER_TOKEN
            tokens = left * (shared.meant or shared.readable) / shared.entry
            if (rank := (shared.meant > 0, tokens, earlier.model == call.model)) > best_rank:
                best, best_rank = (earlier, shared, left), rank
        if best is None:
            return None
        (earlier, shared, left), tokens = best, best_rank[1]
        if earlier.usage is None:
            left, tokens = (each * self._count_to_guess(earlier) for each in (left, tokens))
        is_whole_entry = shared.meant >= shared.entry * _NEARLY_ALL
        if is_whole_entry and earlier.model == call.model:
            self._remove(earlier)
        if not (is_whole_entry and earlier.usage) and tokens < least_cached(call):
            return None
        if call.usage is None:
            lost = int(tokens - left * shared.readable / shared.entry)
            return Loss(earlier, lost, PREDICTED) if _is_miss(lost, tokens) else None
        if earlier.usage is None:  # it may never have reached the provider
            return None
        if shared.meant:
            return _loss(call, earlier, *((left, EXACT) if is_whole_entry else (tokens, _SHARED)))
        if call.usage.first.cache_read:  # they only start alike, and the provider found that start
            return None
        return _loss(call, earlier, min(tokens, earlier.usage.first.cache_read or tokens), _SHARED)

    def _count_to_guess(self, call: LoggedCall) -> float:
        """How many tokens a call has for each one that is guessed from its length."""
        if self._count and (prompt := self.prompt(call)):
            with suppress(TokuiError):
                guess = prompt.size(len(prompt.blocks)) / CHARACTERS_PER_TOKEN
                return self._count(prompt.request) / guess
        return 1

    def _add(self, call: LoggedCall) -> None:
        self._recent.appendleft(call)
        self._unsorted[call] = None

    def _remove(self, call: LoggedCall) -> None:
        self._unsorted.pop(call, None)
        if call in self._recent:
            self._recent.remove(call)


def _prompt_of(log: Log, call: LoggedCall) -> "CachedPrompt | None":
    """A call's request as a cache sees it, or None if the log does not have it."""
    from tokui.analysis.logs.prompts import CachedPrompt

    last = call.usage and call.usage.last
    was_cached = bool(last and last.cache_read + last.written)
    try:
        return CachedPrompt.of(
            log.request(call), figures_of(call.model).cache, was_cached=was_cached
        )
    except InputError:
        return None


def _loss(call: LoggedCall, earlier: LoggedCall, left: float, trust: Trust = EXACT) -> Loss | None:
    assert call.usage
    reusable = min(left, call.usage.first.input)
    lost = int(reusable - call.usage.first.cache_read)
    return Loss(earlier, lost, trust) if _is_miss(lost, reusable) else None


def _is_miss(lost: int, reusable: float) -> bool:
    return lost > _SMALL_LOSS and lost >= min(reusable * _LARGE_SHARE, _LARGE_LOSS)


def left_in_cache(call: LoggedCall) -> float:
    """The tokens at the start of a call's input that were in the cache after it."""
    if call.usage is None:
        return 0
    (whole, _, read, written, for_an_hour), figures = call.usage.last, figures_of(call.model)
    rules = figures.cache
    if rules and rules.automatic and not written and whole >= (figures.least_cached or 0):
        return whole - whole % rules.step
    return read + written + for_an_hour


def least_cached(call: LoggedCall) -> int:
    return figures_of(call.model).least_cached or 1024


@lru_cache(maxsize=256)
def figures_of(model: str | None) -> ModelFigures:
    return read_model(model).figures
