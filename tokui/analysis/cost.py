"""What a number of tokens costs, and how many fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from tokui.encodings.names import short_names
from tokui.settings import PriceOverride, Settings

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

Tiers = tuple[tuple[int, float], ...]  # past this many input tokens, the rate of all of them


@dataclass(frozen=True, slots=True)
class Price:
    """Dollars per million tokens, and the context window. None is unknown, and never zero."""

    model: str
    input: float | None
    output: float | None
    window: int | None
    source: str
    input_tiers: Tiers = ()
    output_tiers: Tiers = ()

    @property
    def listed(self) -> bool:
        """False for a Hub repository that nobody sells, whose price is not worth a mention."""
        return "/" not in self.model or self.input is not None or self.window is not None

    def input_cost(self, tokens: int) -> float | None:
        return _cost(tokens, self.input, self.input_tiers, tokens)

    def output_cost(self, tokens: int, prompt: int) -> float | None:
        """The length of the prompt sets the tier of the output too."""
        return _cost(tokens, self.output, self.output_tiers, prompt)


@dataclass(frozen=True, slots=True)
class Plan:
    """How a text will be used."""

    calls: int = 1
    reserve: int = 0  # tokens kept for the output of each call
    budget: int | None = None

    def limit(self, price: Price | None) -> int | None:
        """The tokens that the text may have: one's own budget, else the window less the reserve."""
        if self.budget is not None:
            return self.budget
        return max(price.window - self.reserve, 0) if price and price.window else None

    def cost(self, price: Price | None, tokens: int) -> float | None:
        """The input of all the calls."""
        return self._of_all(price.input_cost(tokens) if price else None)

    def reserve_cost(self, price: Price | None, tokens: int) -> float | None:
        """The output of all the calls, if each fills its reserve."""
        return self._of_all(price.output_cost(self.reserve, tokens) if price else None)

    def _of_all(self, each: float | None) -> float | None:
        return None if each is None else each * self.calls


def price_of(model: str | None, settings: Settings) -> Price | None:
    """A model's figures: the config's, over genai-prices'. The first call takes half a second."""
    if model is None:
        return None
    own = _override(model, settings)
    if None not in (own.input, own.output, own.window):
        return Price(model, own.input, own.output, own.window, settings.config_file.name)
    price = listed = _listed(model)
    if own.input is not None:
        price = replace(price, input=own.input, input_tiers=())
    if own.output is not None:
        price = replace(price, output=own.output, output_tiers=())
    if own == PriceOverride():
        return price
    source = f"{settings.config_file.name} over {listed.source}"
    return replace(price, window=own.window or listed.window, source=source)


def total_cost(costs: Iterable[float | None]) -> float | None:
    """A sum, which is unknown if any part of it is."""
    total = 0.0
    for cost in costs:
        if cost is None:
            return None
        total += cost
    return total


def _cost(tokens: int, rate: float | None, tiers: Tiers, prompt: int) -> float | None:
    for start, higher in tiers:
        if prompt > start:
            rate = higher
    return None if rate is None else tokens * rate / 1e6


def _override(model: str, settings: Settings) -> PriceOverride:
    for name, own in settings.prices.items():
        if model.lower() in (name.lower(), short_names().get(name.lower(), "").lower()):
            return own
    return PriceOverride()


@cache
def _listed(model: str) -> Price:
    import genai_prices

    source = f"genai-prices {genai_prices.__version__}"
    found = _find(model.lower())
    if found is None:
        return Price(model, None, None, None, source)
    provider, info = found
    prices = vars(info.get_prices(datetime.now(UTC)))
    input, input_tiers = _rate(prices.get("input_mtok"))
    output, output_tiers = _rate(prices.get("output_mtok"))
    source += f", {provider.name}"
    return Price(model, input, output, info.context_window, source, input_tiers, output_tiers)


def _find(model: str) -> "tuple[Provider, ModelInfo] | None":
    """The maker's own listing. An open model has many hosts, of which OpenRouter is asked first."""
    from genai_prices.data_snapshot import get_snapshot

    snapshot = get_snapshot()
    try:
        return snapshot.find_provider_model(model, None, None, None)
    except LookupError:
        first = "openrouter" if "/" in model else "openai"
        hosts = sorted(snapshot.providers, key=lambda host: host.id != first)
        return next(((host, info) for host in hosts if (info := host.find_model(model))), None)


def _rate(price: Any) -> tuple[float | None, Tiers]:
    """A listed price, which is absent, a number, or a base with tiers."""
    if hasattr(price, "tiers"):
        return float(price.base), tuple((tier.start, float(tier.price)) for tier in price.tiers)
    return None if price is None else float(price), ()
