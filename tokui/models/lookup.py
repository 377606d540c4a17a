"""Find a model's prices and limits, from the user's config and from genai-prices."""

from typing import TYPE_CHECKING

from tokui.models.model import Model
from tokui.models.prices import Price, Rate, Rates
from tokui.models.short_names import short_names
from tokui.settings import PriceOverride, Settings

if TYPE_CHECKING:
    from datetime import datetime


def price_of(
    model: Model | None, settings: Settings, when: "datetime | None" = None, tier: str | None = None
) -> Price | None:
    """A model's prices at a moment, by default now. The config overrides them one by one.

    A speed or service `tier` is used if it has a listed price.
    The first call ever for a model takes about half a second.
    """
    if model is None:
        return None
    # Imported only now, so that a count with no model does not wait for them.
    from datetime import UTC, datetime

    from tokui.models.stored_listings import stored_listing

    own = _override(model.name, settings)
    prefix = f"regional.{model.provider}." if model.is_regional else ""
    listing = stored_listing(prefix + model.name.lower(), settings.data_dir / "prices")
    standard, by_tier = listing.at(when or datetime.now(UTC))
    tier = tier if tier in by_tier else None
    rates, batch = by_tier[tier] if tier else standard, by_tier.get("batch")
    source = listing.source
    if None not in (own.input, own.output, own.window):
        source = settings.config_file.name
    elif own != PriceOverride():
        source = f"{settings.config_file.name} over {source}"
    if own.input is not None or own.output is not None:
        batch = _overridden(batch, standard, own) if batch else None
        rates = _overridden(rates, standard, own)
    # A window that the user sets is the only limit.
    input_limit = None if own.window else model.figures.input_limit
    window = own.window or listing.window or model.figures.window
    return Price(model.name, rates, window, source, batch, input_limit, tier)


def _override(model: str, settings: Settings) -> PriceOverride:
    for name, own in settings.prices.items():
        if model.lower() in (name.lower(), short_names().get(name.lower(), "").lower()):
            return own
    return PriceOverride()


def _overridden(rates: Rates, standard: Rates, own: PriceOverride) -> Rates:
    """Apply the user's prices. The cache and batch prices keep their listed proportions."""

    def scaled(rate: Rate | None, listed: Rate | None, wanted: float | None) -> Rate | None:
        if wanted is None:
            return rate
        if rate is listed:
            return Rate(wanted)
        return Rate(wanted * rate.base / listed.base) if rate and listed and listed.base else None

    cached = (rates.cache_read, rates.cache_write, rates.cache_write_1h)
    return Rates(
        scaled(rates.input, standard.input, own.input),
        scaled(rates.output, standard.output, own.output),
        *(rate and scaled(rate, standard.input, own.input) for rate in cached),
    )
