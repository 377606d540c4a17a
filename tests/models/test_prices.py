import math
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from random import Random

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot

from tests.commands import assert_refused
from tests.vocabularies import OFFLINE
from tokui.errors import InputError
from tokui.models import stored_listings
from tokui.models.lookup import price_of
from tokui.models.model import read_model
from tokui.models.plan import Plan
from tokui.models.prices import Price, Rate, Rates, TokenUsage
from tokui.render.parts.cost import gauge, money
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import shipped_theme
from tokui.settings import PriceOverride


@pytest.mark.parametrize("model", ["gpt-4o", "claude-sonnet-4-5", "gemini-2.5-pro"])
@pytest.mark.parametrize("tokens", [1, 200_000, 200_001])
def test_costs_are_the_librarys_tiers_included(model, tokens):
    theirs = genai_prices.calc_price(
        genai_prices.Usage(input_tokens=tokens, output_tokens=9), model
    )
    ours = price_of(read_model(model), OFFLINE)
    assert ours.cost(TokenUsage(tokens)) == pytest.approx(float(theirs.input_price))
    assert Plan(reserve=9).reserve_cost(ours, tokens) == pytest.approx(float(theirs.output_price))
    assert ours.window == (
        theirs.model.context_window or 1_048_576
    )  # the library has none for Gemini 2.5 Pro
    assert genai_prices.__version__ in ours.source


def test_an_unknown_price_is_never_zero():
    assert price_of(None, OFFLINE) is None
    price = price_of(read_model("nobody/sells-this"), OFFLINE)
    assert (price.input, price.window, price.cost(TokenUsage(0)), Plan().cost(price, 5)) == (
        None,
    ) * 4


def test_an_open_model_names_the_host_whose_price_it_is():
    assert "OpenRouter" in price_of(read_model("Qwen/Qwen3-8B"), OFFLINE).source


def test_the_config_overrides_figure_by_figure():
    own = {"Claude-Sonnet-4-5": PriceOverride(input=1.0), "t5": PriceOverride(0.0, 0.0, 512)}
    settings = replace(OFFLINE, prices=own)
    price, listed = (
        price_of(read_model("claude-sonnet-4-5"), settings),
        price_of(read_model("claude-sonnet-4-5"), OFFLINE),
    )
    assert (price.cost(TokenUsage(1_000_000)), price.output) == (1, listed.output)
    assert price.source.startswith("config.toml over genai-prices")
    assert price_of(read_model("google-t5/t5-small"), settings).cost(TokenUsage(9)) == 0


def test_the_config_can_price_an_encoding_that_is_no_model(tokui, home):
    (home / "config.toml").write_text("[prices.bytes]\ninput = 1e6\noutput = 0\nwindow = 4")
    assert "$3.00 for the input, 75% of" in tokui("count", "-e", "bytes", "-t", "abc").err


def test_a_plans_limit_and_cost():
    price = Price("m", Rates(Rate(2.0), Rate(10.0)), 1000, "")
    assert [Plan(reserve=n).limit(price) for n in (0, 300, 2000)] == [1000, 700, 0]
    assert (Plan(reserve=300, budget=50).limit(price), Plan().limit(None)) == (50, None)
    assert Plan(calls=3).cost(price, 500_000) == 3


def test_money_stays_readable():
    amounts = (None, 0, 2.5e-6, 0.00996, 0.012, 0.5, 1234.5)
    shown = ["unknown", "$0", "$0.0000025", "$0.010", "$0.012", "$0.50", "$1,234.50"]
    assert list(map(money, amounts)) == shown


@pytest.mark.parametrize(
    ("tokens", "limit", "shown"),
    [
        (0, 128_000, "──── 0% of 128k"),
        (1, 1_000_000, "━─── <1% of 1M"),
        (8191, 8192, "━━━─ 99% of 8,192"),
        (8192, 8192, "━━━━ 100% of 8,192"),
        (1500, 100, "━━━━ 1,400 over the limit of 100"),
        (0, 0, "━━━━ 0% of 0"),
    ],
)
def test_the_gauge(tokens, limit, shown):
    assert gauge(tokens, limit, Styles(shipped_theme("dark")), 4).plain == shown


def test_an_encodings_own_price_is_found_in_any_case(tokui, home):
    (home / "config.toml").write_text("[prices.bytes]\ninput = 2\noutput = 3\nwindow = 9")
    assert tokui("count", "-e", "BYTES", "-t", "hello", "--json").json["cost"]["input"] == 1e-5


def at_home(home):
    return replace(OFFLINE, data_dir=home)


def test_any_usage_at_any_time_costs_what_the_library_says(home):
    chance, compared = Random(0), 0
    makers = [p for p in get_snapshot().providers if p.id in ("anthropic", "openai", "deepseek")]
    for model in (model.id for maker in makers for model in maker.models):
        if not model.startswith(("claude", "gpt-4", "gpt-5", "deepseek")):
            continue
        for _ in range(6):
            zone = timezone(timedelta(hours=chance.randint(-11, 11)))
            when = datetime(2025, 1, 1, tzinfo=zone) + timedelta(minutes=chance.randrange(10**6))
            plain, output, read, write, hour = (chance.randrange(90_000) for _ in range(5))
            usage = TokenUsage(plain + read + write + hour, output, read, write, hour)
            batch = chance.random() < 0.5
            stored_listings.stored_listing.cache_clear()  # so that it is read back from its file
            ours = price_of(read_model(model), at_home(home), when).cost(usage, batch=batch)
            if ours is None:
                continue
            theirs = genai_prices.calc_price(
                genai_prices.Usage(
                    input_tokens=usage.input,
                    output_tokens=output,
                    cache_read_tokens=read,
                    cache_write_tokens=write + hour,
                    cache_write_1h_tokens=hour,
                ),
                model,
                genai_request_timestamp=when,
                price_context={"processing": "batch"} if batch else None,
            )
            expected = float(theirs.input_price + theirs.output_price)
            assert ours == pytest.approx(expected), (model, when)
            compared += 1
    assert compared > 300


def test_a_stored_price_follows_the_date_and_the_hour(home):
    def prices(model, moments):
        return {price_of(read_model(model), at_home(home), moment).input for moment in moments}

    day = datetime(2025, 6, 1, tzinfo=UTC)
    assert len(prices("deepseek-chat", [day + timedelta(hours=h) for h in range(24)])) == 2
    change = datetime(2025, 6, 10, tzinfo=UTC)
    assert prices("o3", [change - timedelta(seconds=1)]) == {10} and prices("o3", [change]) == {2}


def test_stored_prices_are_made_again_when_damaged_or_outdated(home, monkeypatch):
    asked, read = [], stored_listings.read_listing
    monkeypatch.setattr(stored_listings, "read_listing", lambda m: asked.append(m) or read(m))

    def times_asked():
        stored_listings.stored_listing.cache_clear()
        assert price_of(read_model("gpt-4o"), at_home(home)).input == 2.5
        return len(asked)

    assert (times_asked(), times_asked()) == (1, 1)
    (file,) = (home / "prices").iterdir()
    whole = file.read_bytes()
    for number, damaged in enumerate([b"", whole[:-9], whole.replace(b"[2.5", b"[9.5")], 2):
        file.write_bytes(damaged)
        assert (times_asked(), times_asked(), file.read_bytes()) == (number, number, whole)
    monkeypatch.setattr(stored_listings, "_library_version", lambda: ["a newer one"])
    assert (times_asked(), times_asked()) == (5, 5)


def test_prices_work_where_nothing_can_be_stored(home):
    (home / "prices").write_text("a file, so no folder can be made here")
    assert price_of(read_model("gpt-4o"), at_home(home)).input == 2.5


def test_a_second_count_does_not_import_the_price_library(tokui):
    tokui("count", "-m", "gpt-4o", "-t", "hi")
    command = [sys.executable, "-Ximporttime", "-m", "tokui", "count", "-m", "gpt-4o", "-t", "a"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "for the input" in said
    assert not any(f" {name}\n" in said for name in ("genai_prices", "pydantic", "rich.text"))


def test_the_users_price_keeps_the_listed_discounts():
    settings = replace(OFFLINE, prices={"claude-opus-5": PriceOverride(input=1.0)})
    price = price_of(read_model("claude-opus-5"), settings, datetime(2026, 11, 1))
    assert [rate.base for rate in price.rates] == pytest.approx([1, 25, 0.1, 1.25, 2])
    assert price.batch_rates.input.base == 0.5


def test_cache_hits_and_batches_use_listed_prices_or_say_there_are_none(tokui, load_once):
    def run(model, *flags):
        return tokui("count", "-m", model, "-t", " a" * 1000, "--calls", 1000, *flags)

    rates = price_of(read_model("gpt-5"), OFFLINE).rates
    cost = run("gpt-5", "--cache-hit", "80%", "--json").json["cost"]
    assert cost["input"] == pytest.approx(0.2 * rates.input.base + 0.8 * rates.cache_read.base)
    assert "with 80% read from the cache" in run("gpt-5", "--cache-hit", 80).err
    plain = run("gpt-4-32k", "--json").json["cost"]["input"]
    result = run("gpt-4-32k", "--cache-hit", 80, "--batch", "--json")
    assert result.json["cost"]["input"] == pytest.approx(plain)
    assert "no batch price" in result.err and "no price for cached input" in result.err
    assert "from the cache" not in run("gpt-4-32k", "--cache-hit", 80).err
    price = Price("m", Rates(Rate(2.0), Rate(8.0)), None, "", Rates(Rate(1.0), Rate(4.0)))
    plan = Plan(reserve=10**6, batch=True)
    assert (plan.cost(price, 10**6), plan.reserve_cost(price, 5)) == (1, 4)


def test_gpt_5_refuses_input_that_fits_its_window(tokui, load_once):
    result = tokui("count", "-m", "gpt-5", "-t", " a" * 300_000)
    assert result.out == "300000\n" and "28,000 over the input limit" in result.err
    price = price_of(read_model("gpt-5"), OFFLINE)
    assert [Plan(reserve=n).limit(price) for n in (0, 128_000, 150_000)] == [272e3, 272e3, 250e3]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("calls", 10**400),
        ("calls", 0),
        ("reserve", -1),
        ("reserve", 10**400),
        ("cache_hit", 101),
        ("cache_hit", math.nan),
    ],
    ids=lambda value: str(value)[:9],
)
def test_absurd_numbers_are_refused(tokui, name, value):
    with pytest.raises(InputError, match="must be between"):
        Plan(**{name: value})
    flag = "--" + name.replace("_", "-")
    assert_refused(tokui("count", "-t", "a", flag, value), 2, flag, "must be between")
