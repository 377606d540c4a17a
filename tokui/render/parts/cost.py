"""Write amounts of money, and draw how much of a limit is used."""

import math
from typing import TYPE_CHECKING

from tokui.count import EXACT, Trust, figure, marked
from tokui.models.plan import Plan
from tokui.models.prices import Price

if TYPE_CHECKING:  # `count` uses this module, and must not wait for rich to be imported
    from rich.text import Text

    from tokui.render.parts.styles import Styles

_NEARLY_FULL = 0.9
_ROUNDS_UP = 10 / 9.95  # 9.95 has the digits of 10


def money(dollars: float | None, trust: Trust = EXACT) -> str:
    """Dollars and cents, or two significant digits where cents would hide the amount."""
    if dollars is None:
        return "unknown"
    if dollars == 0:
        return "$0"
    places = max(2, 1 - math.floor(math.log10(dollars * _ROUNDS_UP)))
    text = f"${dollars:,.2f}" if places == 2 else "$%.*f" % (places, dollars)  # noqa: UP031 (faster)
    return text if trust is EXACT else marked(text, trust)


def rate(dollars: float | None) -> str:
    """A listed price, with all its digits."""
    if dollars is None:
        return "unknown"
    return f"${dollars:{'.2f' if round(dollars, 2) == dollars else 'g'}} per million tokens"


def share(tokens: int, limit: int, trust: Trust = EXACT) -> str:
    """How much of a limit is used. It says 0% only for no tokens, and 100% only when it is full."""
    if tokens > limit:
        return f"{figure(tokens - limit, trust)} over"
    percent = 100 * tokens // limit if tokens else 0
    return "<1%" if tokens and not percent else marked(f"{percent}%", trust)


def gauge(
    tokens: int,
    limit: int,
    styles: "Styles",
    width: int = 8,
    trust: Trust = EXACT,
    *,
    is_input_limit: bool = False,
) -> "Text":
    """Draw `━━━───── 38% of 128k`, or `━━━━━━━━ 1,204 over the limit of 128k`."""
    from rich.text import Text

    over = tokens > limit
    style = styles.good if tokens < limit * _NEARLY_FULL else styles.warning
    filled = width if tokens >= limit else min(math.ceil(width * tokens / limit), width - 1)
    if over:
        name = f"the {'input ' if is_input_limit else ''}limit of {_short(limit)}"
    else:
        name = f"of {_short(limit)}{' input limit' if is_input_limit else ''}"
    words = f"{share(tokens, limit, trust)} {name}"
    return Text.assemble(
        ("━" * filled, styles.error if over else style),
        ("─" * (width - max(filled, 0)), styles.rule),
        " " if width else "",
        (words, styles.error if over else styles.text),
    )


def bill(
    price: Price, plan: Plan, tokens: int, cost: float | None, output: float | None, trust: Trust
) -> str:
    """One sentence with the cost of the input and the output, and how well the input fits."""
    calls = f" of {plan.calls:,} calls" if plan.calls > 1 else ""
    if cost is None:
        said = ["price unknown"]
    else:
        said = [f"{money(cost, trust)} for the input{calls}{discounts(price, plan)}"]
    if plan.reserve and output is not None:
        said.append(f"up to {money(output)} for the output")
    if (limit := plan.limit(price)) is None:
        said.append("window unknown")
    else:
        fill = share(tokens, limit, trust) + ("" if tokens > limit else " of")
        if plan.is_bound_by_input_limit(price):
            said.append(f"{fill} the input limit of {_short(limit)}")
        else:
            less = f" less {plan.reserve:,} reserved" if plan.reserve else ""
            said.append(f"{fill} the {_short(price.window or limit)} window{less}")
    return f"{price.model}: {', '.join(said)} ({price.source})"


def discounts(price: Price, plan: Plan) -> str:
    """Words to put after a cost, such as ` at batch prices`. Only listed discounts are named."""
    words = " at batch prices" if plan.batch and price.batch_rates else ""
    if plan.cache_hit and price.rates_for(plan.batch).cache_read:
        words += f" with {plan.cache_hit:g}% read from the cache"
    return words


def _short(limit: int) -> str:
    """Write a round limit as `128k` or `1M`. Any other limit is written in full."""
    for unit, suffix in ((1_000_000, "M"), (1000, "k")):
        if limit and limit % unit == 0:
            return f"{limit // unit:,}{suffix}"
    return f"{limit:,}"
