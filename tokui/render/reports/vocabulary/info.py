"""Draw the facts about an encoding."""

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from tokui.encodings.base import Encoding
from tokui.encodings.chat_template import ChatTemplate
from tokui.models.prices import Price
from tokui.render.parts.cost import rate
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import labelled
from tokui.text.standins import visible, visible_bytes


def info_card(
    encoding: Encoding, styles: Styles, price: Price | None = None, limit: int = 8
) -> Table:
    """Describe an encoding, with its first `limit` special tokens."""
    facts = [*_facts(encoding, limit), *(_prices(price) if price and price.listed else ())]
    name = "encoding", Text(visible(encoding.name), styles.heading)
    return labelled(styles, [name, *((label, Text(value)) for label, value in facts)])


def _facts(encoding: Encoding, limit: int) -> Iterator[tuple[str, str]]:
    info = encoding.info
    yield "algorithm", visible(info.algorithm)
    if encoding.has_ids:
        added = info.size - info.base_size
        with_added = f"\n{info.size:,} with {added:,} added" if added else " in all"
        yield "vocabulary", f"{info.base_size:,}{with_added}"
        yield "special", _special_tokens(encoding, limit)
        before, after = (
            [visible_bytes(encoding.piece(id) or b"") for id in ids]
            for ids in encoding.configured(bos_eos=True).frame
        )
        yield "BOS/EOS", " ".join([*before, "…", *after]) if before or after else "none"
        yield "normaliser", visible(info.normaliser)
        if info.pre:
            yield "pre", visible(info.pre)
        yield "pad token", visible(info.pad_token or "none")
        if info.max_length:
            yield "max length", f"{info.max_length:,} tokens"
        if info.context_length:
            yield "context", f"{info.context_length:,} tokens"
        yield "template", _templates(encoding.template)
    yield "source", visible(info.source)
    if encoding.revision:
        yield "revision", visible(encoding.revision)
    for remark in filter(None, (encoding.trust.caveat, encoding.trust.assumption)):
        yield "note", visible(remark)


def _templates(template: ChatTemplate) -> str:
    if template.sources:
        return visible(", ".join(template.sources))
    return f"unknown: {visible(template.problem)}" if template.problem else "none"


def _special_tokens(encoding: Encoding, limit: int) -> str:
    # Placeholders come last: o200k_harmony has a thousand, and only a dozen tokens in use.
    tokens = sorted(encoding.special_tokens.items(), key=lambda t: ("reserved" in t[0], t[1]))
    lines = [f"{visible(text)} {id}" for text, id in tokens[:limit]]
    if len(tokens) > limit:
        lines.append(f"and {len(tokens) - limit:,} more")
    return "\n".join(lines) or "none"


def _prices(price: Price) -> Iterator[tuple[str, str]]:
    yield "model", visible(price.model)
    for label, base, tiers in (
        ("input", price.input, price.input_tiers),
        ("output", price.output, price.output_tiers),
    ):
        steps = [f"{rate(higher)} if the input is over {start:,} tokens" for start, higher in tiers]
        yield label, "\n".join([rate(base), *steps])
    yield "window", f"{price.window:,} tokens" if price.window else "unknown"
    if price.input_limit:
        yield "input limit", f"{price.input_limit:,} tokens"
    yield "prices", visible(price.source)
