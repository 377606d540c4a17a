"""The options that say how a prompt will be used, shared by every command that prices one."""

import functools
from collections.abc import Callable
from typing import Any

import click

from tokui.errors import InputError
from tokui.models.plan import Plan, parse_percent


def _checked(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    """Let `Plan` check the value, so that the commands and the app have the same limits."""
    try:
        Plan(**{str(parameter.name): value})
    except InputError as error:
        raise click.BadParameter(f"{error}.") from error
    return value


_option = functools.partial(click.option, callback=_checked, metavar="N")

calls_option = _option("--calls", default=1, help="Show the price of this many calls.")
reserve_option = _option(
    "--reserve", default=0, help="Keep this many tokens of the window free for the output."
)
cache_hit_option = _option(
    "--cache-hit",
    type=parse_percent,
    default="0",
    metavar="PERCENT",
    help="Price this percentage of the input as read from the prompt cache.",
)
batch_option = click.option("--batch", is_flag=True, help="Use the provider's batch prices.")


def with_plan(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command --calls, --reserve, --cache-hit and --batch, as one argument: `plan`."""

    @calls_option
    @reserve_option
    @cache_hit_option
    @batch_option
    @functools.wraps(callback)
    def command(calls: int, reserve: int, cache_hit: float, batch: bool, **others: Any) -> Any:
        return callback(plan=Plan(calls, reserve, cache_hit=cache_hit, batch=batch), **others)

    return command
