"""Read a model's prices from genai-prices, which takes about half a second to import."""

from bisect import bisect_right
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING, Any, NamedTuple

from tokui.models.prices import Rate, Rates

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

_TIER_KEYS = ("processing", "speed", "service_tier")


class PricePeriod(NamedTuple):
    """The prices that hold during one period of time."""

    standard: Rates
    by_tier: dict[str, Rates]  # such as batch, fast, flex and priority


class PriceListing(NamedTuple):
    """A model's prices at every date and hour, as plain data that can be stored.

    Prices change on some days, and some change at certain hours of each day. `periods[d][h]`
    holds from the day `days[d]` and the hour `hours[h]`. Both are in UTC, in ISO format.
    """

    source: str
    window: int | None
    days: list[str]
    hours: list[str]
    periods: list[list[PricePeriod]]

    def at(self, moment: datetime) -> PricePeriod:
        """The prices at a moment. A moment with no time zone is in UTC."""
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
        day = bisect_right(self.days, moment.date().isoformat(), lo=1) - 1
        return self.periods[day][bisect_right(self.hours, moment.time().isoformat()) - 1]


def read_listing(model: str) -> PriceListing:
    """Ask the library for the prices at the start of each period. An unknown model has none."""
    import genai_prices

    source = f"genai-prices {genai_prices.__version__}"
    days, hours = {date(2000, 1, 1)}, {time.min}
    found = _find(model)
    if found is None:
        periods = [[PricePeriod(Rates(), {})]]
        return PriceListing(source, None, _in_order(days), _in_order(hours), periods)

    provider, info = found
    conditional = info.prices if isinstance(info.prices, list) else []
    for prices in (*conditional, *(info.price_variants or ())):
        for limit in vars(prices.constraint).values() if prices.constraint else ():
            if isinstance(limit, time):
                hours.add(_in_utc(limit))
            else:
                days.add(limit)
    periods = [
        [_period(info, datetime.combine(day, hour, UTC)) for hour in sorted(hours)]
        for day in sorted(days)
    ]
    source += f", {provider.name}"
    return PriceListing(source, info.context_window, _in_order(days), _in_order(hours), periods)


def _in_order(moments: set[date] | set[time]) -> list[str]:
    return sorted(moment.isoformat() for moment in moments)


def _in_utc(hour: time) -> time:
    return datetime.combine(date(2000, 1, 2), hour, hour.tzinfo or UTC).astimezone(UTC).time()


def _find(model: str) -> "tuple[Provider, ModelInfo] | None":
    """Find the maker's own listing. An open model has many hosts, and OpenRouter is tried first."""
    from genai_prices import data_snapshot

    snapshot = data_snapshot.get_snapshot()
    if model.startswith("regional."):  # as in regional.anthropic.claude-opus-5
        bedrock, own = next(h for h in snapshot.providers if h.id == "aws"), model.partition(".")[2]
        info = bedrock.find_model(f"us.{own}") or bedrock.find_model(f"us.{own}-v1:0")
        return (bedrock, info) if info else _find(own.partition(".")[2])
    try:
        return snapshot.find_provider_model(model, None, None, None)
    except LookupError:
        first = "openrouter" if "/" in model else "openai"
        hosts = sorted(snapshot.providers, key=lambda host: host.id != first)
        return next(((host, info) for host in hosts if (info := host.find_model(model))), None)


def _period(info: "ModelInfo", moment: datetime) -> PricePeriod:
    # For a tier with no price, the library returns the standard price without saying so.
    by_tier = {
        str(variant.when[key]): _rates(info.get_prices(moment, {key: variant.when[key]}))
        for variant in info.price_variants or ()
        for key in _TIER_KEYS
        if key in variant.when and (variant.constraint is None or variant.constraint.active(moment))
    }
    return PricePeriod(_rates(info.get_prices(moment)), by_tier)


def _rates(prices: "ModelPrice") -> Rates:
    return Rates(*(_rate(getattr(prices, f"{kind}_mtok")) for kind in Rates._fields))


def _rate(price: Any) -> Rate | None:
    """Convert a listed price, which is absent, a number, or a base with tiers."""
    if hasattr(price, "tiers"):
        tiers = tuple((tier.start, float(tier.price)) for tier in price.tiers)
        return Rate(float(price.base), tiers)
    return None if price is None else Rate(float(price))
