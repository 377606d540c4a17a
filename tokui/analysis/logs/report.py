"""A log's calls with their prices and cache misses. The command and the Outline both show this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import NamedTuple

from tokui.analysis.logs.misses import CacheMiss, find_miss
from tokui.count import Trust, estimate
from tokui.inputs.input import Input
from tokui.inputs.logs.base import LogFormat
from tokui.inputs.logs.calls import History, LoggedCall
from tokui.inputs.logs.reader import LogReader, json_lines_of
from tokui.models.lookup import price_of
from tokui.models.model import read_model
from tokui.models.plan import Plan
from tokui.models.prices import Price, TokenUsage, total_cost
from tokui.progress import Progress, stop_if_cancelled
from tokui.settings import Settings

_NAMED = 5  # how many unknown kinds or broken lines are named in a message
_PRICE_PERIOD = 900  # seconds; no listed price changes inside a quarter of an hour


class PricedCall(NamedTuple):
    """One call to a model, with its cost."""

    number: int  # from 1
    line: int
    time: datetime | None
    model: str | None
    side_chain: int  # from 1; 0 is the main conversation
    usage: TokenUsage
    dollars: float | None
    miss: CacheMiss | None
    limit: int | None  # the most input that the model accepts
    history: History | None


@dataclass(frozen=True)
class LogReport:
    """All the calls in a log, and what could not be read."""

    format: type[LogFormat]
    calls: Sequence[PricedCall]
    unknown_lines: Mapping[str, int]  # how many lines of each kind
    broken_lines: Sequence[tuple[int, str]]  # a line's number, and what is wrong with it
    is_last_line_unfinished: bool

    @property
    def trust(self) -> Trust:
        """Not exact if a line was skipped, because that line may have held a call."""
        return estimate("a line was skipped" if self.unknown_lines or self.broken_lines else None)

    @cached_property
    def dollars(self) -> float | None:
        return total_cost(call.dollars for call in self.calls)

    @cached_property
    def usage(self) -> TokenUsage:
        """The sum over all the calls."""
        columns = zip(TokenUsage(0), *(call.usage for call in self.calls), strict=True)
        return TokenUsage(*map(sum, columns))

    @cached_property
    def misses(self) -> list[CacheMiss]:
        return [call.miss for call in self.calls if call.miss]

    @property
    def lost_dollars(self) -> float | None:
        return total_cost(miss.dollars for miss in self.misses)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.unknown_lines:
            kinds = [f"{kind} ×{count:,}" for kind, count in self.unknown_lines.items()]
            more = f", and {len(kinds) - _NAMED:,} more" if len(kinds) > _NAMED else ""
            notes.append(f"Skipped lines of unknown kinds: {', '.join(kinds[:_NAMED])}{more}.")
        unpriced = {call.model for call in self.calls if call.dollars is None}
        if None in unpriced:
            notes.append("Some calls name no model, so they have no price. Name it with -m.")
        if models := sorted(model for model in unpriced if model):
            notes.append(f"No price is known for {', '.join(models[:_NAMED])}.")
        return notes

    @property
    def errors(self) -> list[str]:
        errors = [f"line {n:,} was skipped: {cause}" for n, cause in self.broken_lines[:_NAMED]]
        if len(self.broken_lines) > _NAMED:
            errors.append(f"{len(self.broken_lines):,} lines in all could not be read")
        return errors


def read_log(
    log: Input, settings: Settings, progress: Progress, default_model: str | None = None
) -> LogReport:
    """Read a whole log, and price its calls."""
    reader = LogReader(log.name)
    with json_lines_of(log) as stream:
        format = reader.read(stream, progress, log.size)
    return report_of(reader, format, settings, default_model)


def report_of(
    reader: LogReader, format: LogFormat, settings: Settings, default_model: str | None = None
) -> LogReport:
    """Price the calls that have been read so far, each at the prices of its own time."""

    @cache
    def terms(model: str | None, period: float | None) -> tuple[Price | None, int | None]:
        when = None if period is None else datetime.fromtimestamp(period * _PRICE_PERIOD, UTC)
        price = price_of(read_model(model) if model else None, settings, when)
        return price, Plan().limit(price)

    def priced(number: int, call: LoggedCall) -> PricedCall:
        stop_if_cancelled()
        call.model = call.model or default_model
        price, limit = terms(call.model, call.time and call.time.timestamp() // _PRICE_PERIOD)
        dollars, miss = price.cost(call.usage) if price else None, find_miss(call, price)
        place = number, call.line, call.time, call.model, call.side_chain
        return PricedCall(*place, call.usage, dollars, miss, call.window or limit, call.history)

    calls = [priced(number, call) for number, call in enumerate(format.calls, 1)]
    unknown = dict(format.unknown.most_common())
    return LogReport(
        type(format), calls, unknown, sorted(reader.errors), reader.is_last_line_unfinished
    )
