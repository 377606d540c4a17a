"""A model's prices, and the cost of the tokens of one call."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Rate(NamedTuple):
    """The price of one kind of token, in dollars per million."""

    base: float
    # Each tier is a number of input tokens and a rate. A longer input pays it for every token.
    tiers: tuple[tuple[int, float], ...] = ()

    def cost(self, tokens: float, input_tokens: float) -> float:
        """The dollars for `tokens`, in a call whose whole input is `input_tokens` long."""
        rate = self.base
        for start, higher in self.tiers:
            if input_tokens > start:
                rate = higher
        return tokens * rate / 1e6


class TokenUsage(NamedTuple):
    """The tokens of one call.

    `input` is the whole input, and the three cache fields are separate parts of it.
    `cache_write` is what was written with the default lifetime.
    """

    input: float
    output: float = 0
    cache_read: float = 0
    cache_write: float = 0
    cache_write_1h: float = 0

    @property
    def written(self) -> float:
        return self.cache_write + self.cache_write_1h


class Rates(NamedTuple):
    """The price of each kind of token. None means that no price is listed."""

    input: Rate | None = None
    output: Rate | None = None
    cache_read: Rate | None = None
    cache_write: Rate | None = None
    cache_write_1h: Rate | None = None

    def cost(self, usage: TokenUsage) -> float | None:
        """The dollars for one call. A cached token with no listed price costs as plain input."""
        whole, output, read, written, for_an_hour = usage
        if self.input is None or (output and self.output is None):
            return None
        write = self.cache_write or self.input
        dollars = self.input.cost(max(whole - read - written - for_an_hour, 0), whole)
        if read:
            dollars += (self.cache_read or self.input).cost(read, whole)
        if written:
            dollars += write.cost(written, whole)
        if for_an_hour:
            dollars += (self.cache_write_1h or write).cost(for_an_hour, whole)
        return dollars + self.output.cost(output, whole) if self.output else dollars


@dataclass(frozen=True, slots=True)
class Price:
    """A model's prices and limits. An unknown figure is None, and never zero."""

    model: str
    rates: Rates
    window: int | None  # the input and the output together
    source: str
    batch_rates: Rates | None = None
    input_limit: int | None = None  # given only where it is less than the window
    tier: str | None = None  # the speed or service tier that `rates` are for, if not the usual

    @property
    def input(self) -> float | None:
        """Dollars per million input tokens, in the lowest tier."""
        return self.rates.input.base if self.rates.input else None

    @property
    def output(self) -> float | None:
        """Dollars per million output tokens, in the lowest tier."""
        return self.rates.output.base if self.rates.output else None

    @property
    def input_tiers(self) -> tuple[tuple[int, float], ...]:
        return self.rates.input.tiers if self.rates.input else ()

    @property
    def output_tiers(self) -> tuple[tuple[int, float], ...]:
        return self.rates.output.tiers if self.rates.output else ()

    @property
    def listed(self) -> bool:
        """False for a Hub repository that nobody sells, so that its price need not be shown."""
        return "/" not in self.model or self.input is not None or self.window is not None

    def rates_for(self, batch: bool) -> Rates:
        """The batch prices if they are wanted and listed, or else the standard prices."""
        return self.batch_rates if batch and self.batch_rates else self.rates

    def cost(self, usage: TokenUsage, *, batch: bool = False) -> float | None:
        """The dollars for one call."""
        return self.rates_for(batch).cost(usage)


def total_cost(costs: Iterable[float | None]) -> float | None:
    """Add up costs. The sum is unknown if any of them is unknown."""
    total = 0.0
    for cost in costs:
        if cost is None:
            return None
        total += cost
    return total
