import click

from tokui.cli.shared.options import EncodingChoice, complete_names, json_option, with_encoding
from tokui.cli.shared.output import show, styles, write_json
from tokui.encodings.base import Encoding
from tokui.models.lookup import price_of
from tokui.models.prices import Price
from tokui.render.reports.vocabulary.info import info_card


@click.command("info")
@click.argument("name", required=False, shell_complete=complete_names)
@with_encoding
@json_option
def command(name: str | None, choice: EncodingChoice, as_json: bool) -> None:
    """Show an encoding's algorithm, size, special tokens and limits.

    \b
    Example:
      tokui vocab info qwen3

    For a model, it also shows the prices and the context window.
    """
    encoding = choice.load(name)
    price = price_of(encoding.model, choice.settings)
    if as_json:
        write_json(_as_json(encoding) | {"price": price and _price_as_json(price)})
    else:
        show(info_card(encoding, styles(choice.settings), price, limit=16))


def _as_json(encoding: Encoding) -> dict[str, object]:
    info = encoding.info
    return {
        "encoding": encoding.name,
        **encoding.trust.as_json(),
        "assumption": encoding.trust.assumption,
        "algorithm": info.algorithm,
        "source": info.source,
        "revision": encoding.revision,
        "base_size": info.base_size,
        "size": info.size,
        "normaliser": info.normaliser,
        "pre": info.pre,
        "special_tokens": dict(encoding.special_tokens),
        "pad_token": info.pad_token,
        "max_length": info.max_length,
        "context_length": info.context_length,
        "chat_templates": list(encoding.template.sources),
    }


def _price_as_json(price: Price) -> dict[str, object]:
    return {
        "model": price.model,
        "input": price.input,
        "output": price.output,
        "window": price.window,
        "input_limit": price.input_limit,
        "source": price.source,
        "input_tiers": price.input_tiers,
        "output_tiers": price.output_tiers,
    }
