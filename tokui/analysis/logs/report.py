"""A log's calls with their prices and cache misses. The command and the Outline both show this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import NamedTuple

from tokui.analysis.logs.causes import Explanation, explain, never_read, no_breakpoint
from tokui.analysis.logs.misses import CountRequest, Loss, MissFinder
from tokui.count import Trust
from tokui.inputs.input import Input
from tokui.inputs.logs.calls import LoggedCall
from tokui.inputs.logs.reader import Log
from tokui.inputs.logs.usage import added
from tokui.models.lookup import price_of
from tokui.models.model import read_model
from tokui.models.plan import Plan
from tokui.models.prices import Price, TokenUsage, total_cost
from tokui.progress import Progress, stop_if_cancelled
from tokui.settings import Settings

_NAMED = 5  # how many unknown kinds or broken lines are named in a message
_PRICE_PERIOD = 900  # seconds; no listed price changes inside a quarter of an hour
_SMALL_INPUT = 100_000  # tokens; a sum of calls is priced as calls of this size, in the lowest tier
_FEW_CALLS, _FEW_TOKENS = 200, 2_000_000


class CacheMiss(NamedTuple):
    """Input that an earlier call left in the cache, and that this call paid for again."""

    against: int | None  # the earlier call's number
    tokens: int
    dollars: float | None  # how much more they cost than reading them from the cache
    trust: Trust


@dataclass(slots=True)
class PricedCall:
    """One call to a model, with its cost."""

    number: int  # from 1
    logged: LoggedCall
    usage: TokenUsage | None
    dollars: float | None
    miss: CacheMiss | None
    limit: int | None  # the most input that the model accepts
    side_chain: int  # from 1; 0 is the main conversation

    @property
    def context(self) -> int:
        """The billed size of its context. It is 0 if the call has no bill."""
        return int(self.logged.usage.last.input) if self.logged.usage else 0


class UnlistedUsage(NamedTuple):
    """What the agent's own total has for a model and no line shows, such as a compaction."""

    model: str
    usage: TokenUsage
    dollars: float | None


@dataclass(frozen=True)
class LogReport:
    """All the calls in a log, and what could not be read."""

    log: Log
    finder: MissFinder
    calls: Sequence[PricedCall]
    unlisted: Sequence[UnlistedUsage]
    doubts: Sequence[str]  # why the figures may not be the whole bill
    unknown_lines: Mapping[str, int]  # how many lines of each kind
    broken_lines: Sequence[tuple[str | None, int, str]]  # a sub-agent's file, a line, and its fault

    @property
    def trust(self) -> Trust:
        """Not exact if a line was skipped, because that line may have held a call."""
        skipped = ["a line was skipped"] if self.unknown_lines or self.broken_lines else []
        return Trust((*skipped, *self.doubts))

    @cached_property
    def billed(self) -> list[PricedCall | UnlistedUsage]:
        return [*(call for call in self.calls if call.usage), *self.unlisted]

    @cached_property
    def dollars(self) -> float | None:
        rows = self.billed or self.calls
        return total_cost([row.dollars for row in rows])

    @cached_property
    def usage(self) -> TokenUsage:
        """The sum over the whole log."""
        return added([row.usage for row in self.billed if row.usage])

    @property
    def hit_rate(self) -> float | None:
        """The share of all the input that was read from the cache."""
        return self.usage.cache_read / self.usage.input if self.usage.input else None

    @cached_property
    def misses(self) -> list[CacheMiss]:
        return [call.miss for call in self.calls if call.miss]

    @property
    def lost_dollars(self) -> float | None:
        return total_cost(miss.dollars for miss in self.misses)

    @property
    def is_small(self) -> bool:
        """Whether all its requests can be built and counted in a moment."""
        return len(self.calls) <= _FEW_CALLS and self.usage.input <= _FEW_TOKENS

    def explain(self, call: PricedCall) -> Explanation:
        """Why a call missed the cache. This reads two requests from the log."""
        against = call.miss and call.miss.against
        return explain(
            self.finder, call.logged, self.calls[against - 1].logged if against else None
        )

    @cached_property
    def advice(self) -> list[str]:
        """What is wrong with the caching of the whole log. This may read requests from it."""
        missed = [(each.number, each.miss.against, each.logged) for each in self.calls if each.miss]
        logged = [call.logged for call in self.calls]
        return [*never_read(missed), *no_breakpoint(self.finder, logged)]

    @property
    def notes(self) -> list[str]:
        notes = [f"Not exact: {doubt}." for doubt in self.doubts[:_NAMED]]
        if self.unknown_lines:
            kinds = [f"{kind} ×{count:,}" for kind, count in self.unknown_lines.items()]
            more = f", and {len(kinds) - _NAMED:,} more" if len(kinds) > _NAMED else ""
            notes.append(f"Skipped lines of unknown kinds: {', '.join(kinds[:_NAMED])}{more}.")
        unpriced = {call.logged.model for call in self.calls if call.dollars is None and call.usage}
        if None in unpriced:
            notes.append("Some calls name no model, so they have no price. Name it with -m.")
        if models := sorted(model for model in unpriced if model):
            notes.append(f"No price is known for {', '.join(models[:_NAMED])}.")
        return notes

    @property
    def errors(self) -> list[str]:
        errors = [
            f"line {number:,}{f' of {file}' if file else ''} was skipped: {cause}"
            for file, number, cause in self.broken_lines[:_NAMED]
        ]
        if len(self.broken_lines) > _NAMED:
            errors.append(f"{len(self.broken_lines):,} lines in all could not be read")
        return errors


def read_log(
    opened: Input,
    settings: Settings,
    progress: Progress,
    default_model: str | None = None,
    count: CountRequest | None = None,
) -> LogReport:
    """Read a whole log, and price its calls."""
    log = Log(opened).read(progress)
    return report_of(log, MissFinder(log, count), settings, default_model)


def report_of(
    log: Log, finder: MissFinder, settings: Settings, default_model: str | None = None
) -> LogReport:
    """Price the calls that have been read so far, each at the prices of its own time."""
    doubts: dict[str, None] = {}

    @cache
    def terms(
        model: str | None, period: float | None, tier: str | None
    ) -> tuple[Price | None, int | None]:
        stop_if_cancelled()
        when = None if period is None else datetime.fromtimestamp(period * _PRICE_PERIOD, UTC)
        price = price_of(read_model(model) if model else None, settings, when, tier)
        if price and price.input and price.tier != tier:
            doubts[f"no price is listed for the tier “{tier}”, so the usual one is used"] = None
        return price, Plan().limit(price)

    calls: list[PricedCall] = []
    numbers: dict[LoggedCall | None, int] = {}
    chains, period = {0: 0}, None
    for number, call in enumerate(log.calls, 1):
        numbers[call], usage = number, call.usage
        call.model = call.model or default_model
        period, tier = call.time and call.time.timestamp() // _PRICE_PERIOD, usage and usage.tier
        price, limit = terms(call.model, period, tier)
        if usage is None:
            dollars = 0.0 if call.failure else None
            doubts |= {} if call.failure else {"some calls have no usage": None}
        elif usage.steps:
            prices = [
                (terms(name or call.model, period, tier)[0], own) for name, own in usage.steps
            ]
            dollars = total_cost(each.cost(own) if each else None for each, own in prices)
        else:
            dollars = price.rates.cost(usage.total) if price else None
        if usage and usage.doubts:
            doubts |= dict.fromkeys(usage.doubts)
        loss, miss = finder.loss(call), None
        if loss:
            lost = _lost_dollars(call, loss, price)
            miss = CacheMiss(numbers.get(loss.against), loss.tokens, lost, loss.trust)
        chain = call.side_chain and chains.setdefault(call.side_chain, len(chains))
        total = usage.total if usage else None
        calls.append(PricedCall(number, call, total, dollars, miss, call.window or limit, chain))
    unlisted = [
        UnlistedUsage(model, tokens, _cost_of_sum(tokens, terms(model, period, None)[0]))
        for model, tokens in log.format.unlisted_usage().items()
    ]
    broken = [(log.file_of(place), place[0], cause) for place, cause in sorted(log.errors)]
    unknown = dict(log.format.unknown.most_common())
    return LogReport(log, finder, calls, unlisted, [*doubts], unknown, broken)


def _cost_of_sum(usage: TokenUsage, price: Price | None) -> float | None:
    calls = usage.input // _SMALL_INPUT + 1
    each = price.cost(TokenUsage(*(tokens / calls for tokens in usage))) if price else None
    return each and each * calls


def _lost_dollars(call: LoggedCall, loss: Loss, price: Price | None) -> float | None:
    """What the call cost, less its cost if it had read the lost tokens and not written them."""
    if call.usage is None or price is None:
        return None
    usage = call.usage.first
    for_an_hour = min(loss.tokens, usage.cache_write_1h)
    with_hit = usage._replace(
        cache_read=usage.cache_read + loss.tokens,
        cache_write=max(usage.cache_write - (loss.tokens - for_an_hour), 0),
        cache_write_1h=usage.cache_write_1h - for_an_hour,
    )
    paid, cheaper = price.cost(usage), price.cost(with_hit)
    return None if paid is None or cheaper is None else paid - cheaper
