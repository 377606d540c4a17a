"""Lists the chat models in the installed SDKs and genai-prices for which tokui lacks a figure."""

import re
from typing import get_args

from anthropic.types import Model as ClaudeModel
from genai_prices.data_snapshot import get_snapshot
from google.genai.interactions import Model as GeminiModel
from openai.types import ChatModel

from tests.vocabularies import OFFLINE
from tokui.models.lookup import price_of
from tokui.models.model import Model, Provider, read_model

_TEXT_ONLY = re.compile(r"gpt-3|gpt-4(-0|-1|-32k|$)|o[13]-mini|o1-preview|claude-(2|v1)")
_NOT_FOR_CHAT = re.compile(r"embed|tts|transcribe|image|live|realtime|audio|moderat|instruct|oss|:")
_CHAT = re.compile(r"claude-|gemini-|gpt-|chatgpt-|o\d")


def listed_models() -> list[Model]:
    makers = [maker for maker in get_snapshot().providers if maker.id in list(Provider)]
    names = [model.id for maker in makers for model in maker.models]
    names += [name for kind in (ClaudeModel, ChatModel, GeminiModel) for name in _literals(kind)]
    found = {read_model(n).base_name for n in names if _CHAT.match(n)}
    return [read_model(name) for name in sorted(found) if not _NOT_FOR_CHAT.search(name)]


def missing(model: Model) -> list[str]:
    """What tokui does not know of a model, or only assumes."""
    figures, price = model.figures, price_of(model, OFFLINE)
    known = {
        "tokenizer": model.tokenizer and not model.assumption,
        "bills": figures.is_recorded,
        "price": price.rates.input,
        "window": price.window,
        "image rule": figures.image or _TEXT_ONLY.match(model.name),
        "least cached length": figures.least_cached or not figures.cache,
        "tool instructions": figures.tool_preamble or model.provider is not Provider.ANTHROPIC,
    }
    return [name for name, figure in known.items() if not figure]


def _literals(kind):
    if isinstance(kind, str):
        return [kind]
    inner = get_args(getattr(kind, "__value__", kind))
    return [name for each in inner for name in _literals(each)]


if __name__ == "__main__":
    print("| model | what tokui lacks |\n| --- | --- |")
    for model in listed_models():
        if lacks := missing(model):
            print(f"| {model.name} | {', '.join(lacks)} |")
