"""How a prompt will be used, and what that costs."""

from dataclasses import dataclass

from tokui.errors import InputError
from tokui.models.prices import Price, TokenUsage

MAX_NUMBER = 10**9  # the largest number of calls or tokens that a plan accepts


@dataclass(frozen=True, slots=True)
class Plan:
    """How a prompt will be used: how often, within what limit, and with which discounts."""

    calls: int = 1
    reserve: int = 0  # tokens kept free for the output of each call
    budget: int | None = None  # the user's own limit, which replaces the model's
    cache_hit: float = 0  # the percentage of the input that is read from the cache
    batch: bool = False

    def __post_init__(self) -> None:
        ranges = (
            ("the number of calls", self.calls, 1, MAX_NUMBER),
            ("the reserve", self.reserve, 0, MAX_NUMBER),
            ("the budget", self.budget or 0, 0, MAX_NUMBER),
            ("the percentage of cache hits", self.cache_hit, 0, 100),
        )
        for name, value, least, most in ranges:
            if not least <= value <= most:
                raise InputError(f"{name} must be between {least} and {most:,}")

    def limit(self, price: Price | None) -> int | None:
        """The most tokens that the prompt may have: the budget, or else what the model accepts."""
        if self.budget is not None:
            return self.budget
        if price is None:
            return None
        if self.is_bound_by_input_limit(price):
            return price.input_limit
        return max(price.window - self.reserve, 0) if price.window else None

    def is_bound_by_input_limit(self, price: Price | None) -> bool:
        """Whether `limit` is the model's input limit, not a budget or the rest of its window."""
        if self.budget is not None or price is None or price.input_limit is None:
            return False
        return price.window is None or price.input_limit <= price.window - self.reserve

    def cost(self, price: Price | None, tokens: int) -> float | None:
        """The dollars for the input of all the calls."""
        usage = TokenUsage(tokens, cache_read=tokens * self.cache_hit / 100)
        each = price.cost(usage, batch=self.batch) if price else None
        return None if each is None else each * self.calls

    def reserve_cost(self, price: Price | None, tokens: int) -> float | None:
        """The dollars for the output of all the calls, if each fills its reserve."""
        rate = price.rates_for(self.batch).output if price else None
        return rate.cost(self.reserve, tokens) * self.calls if rate else None

    def missing_discounts(self, price: Price | None) -> list[str]:
        """Name each discount that the plan asks for and the model does not list."""
        if price is None or price.input is None:
            return []
        missing = []
        if self.batch and price.batch_rates is None:
            missing.append("batch price")
        if self.cache_hit and price.rates_for(self.batch).cache_read is None:
            missing.append("price for cached input")
        return missing

    def missing_prices(self, price: Price | None) -> list[str]:
        """One sentence for each of the `missing_discounts`."""
        return [
            f"{price.model} has no {what}, so the standard price is used"
            for what in self.missing_discounts(price)
            if price
        ]


def parse_percent(typed: str) -> float:
    """Read a percentage, typed as `90` or `90%`."""
    try:
        return float(typed.strip().removesuffix("%"))
    except ValueError:
        raise InputError("expected a number from 0 to 100, such as 90") from None
