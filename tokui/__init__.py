"""tokui: a token explorer for the terminal.

The public interface is `load`, the `Encoding` that it returns, that encoding's results and the
errors. The submodules are internal. Everything else is imported when it is first used.
"""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tokui.errors import InputError, TokuiError, UnavailableError
from tokui.results import ChatCount, Token, TokenList

if TYPE_CHECKING:
    from tokui.chat.request import Request
    from tokui.encodings import base

__all__ = [
    "ChatCount",
    "Encoding",
    "InputError",
    "Token",
    "TokenList",
    "TokuiError",
    "UnavailableError",
    "load",
]

_Chat = Mapping[str, Any] | Sequence[Mapping[str, Any]] | str


class Encoding:
    """A tokenizer, as `load` returns it. Threads can share it, and it can be pickled."""

    def __init__(self, adapter: "base.Encoding") -> None:
        self._adapter = adapter
        self.name = adapter.name
        self.exact = adapter.trust.exact
        self.trust = adapter.trust.level

    def encode(self, text: str) -> list[int]:
        """Return the ids of `text`. An estimate has no ids, and raises `InputError`."""
        return self._adapter.encode(_checked(text))

    def decode(self, ids: Iterable[int]) -> str:
        """Return the text of `ids`. Bytes that do not form a whole character become U+FFFD."""
        return self._adapter.decode(list(ids))

    def tokenize(self, text: str) -> TokenList:
        """Return the tokens of `text`, each with its id, its piece and its place in the text."""
        return TokenList(text, self._adapter.tokenize(_checked(text)), self._adapter)

    def count(self, text: str) -> int:
        """Return the number of tokens in `text`."""
        return self._adapter.count(_checked(text))

    def count_many(self, texts: Iterable[str]) -> list[int]:
        """Return the number of tokens in each text. This uses several cores."""
        from tokui.analysis.datasets.many_texts import count_texts

        if isinstance(texts, str):
            raise InputError("count_many takes a list of texts", cure="use count for one text")
        return count_texts(map(_checked, texts), self._adapter)

    def count_chat(
        self,
        request: _Chat,
        *,
        generation_prompt: bool = True,
        template: str | None = None,
        **arguments: Any,
    ) -> ChatCount:
        """Count a chat request, as `tokui chat` does.

        `request` is a list of messages, or a whole request in any form that `tokui chat` reads.
        `template` is the text of a Jinja chat template, and `arguments` are variables for it.
        """
        from tokui.chat.counting import analyse_request
        from tokui.chat.report import ChatOptions
        from tokui.settings import load_settings

        options = ChatOptions(template, _as_json(arguments), generation_prompt)
        report = analyse_request(_request(request), self._adapter, load_settings(), options)
        parts = [(part.label, part.tokens) for part in report.parts]
        left_out = [f"Not counted: {what}." for what in report.uncounted]
        return ChatCount(report.tokens, report.trust.exact, parts, [*report.warnings, *left_out])

    def label_chat(
        self, request: _Chat, *, template: str | None = None, **arguments: Any
    ) -> dict[str, list[int]]:
        """Return a conversation's `input_ids` and `labels`, as `tokui chat --labels` gives them."""
        from tokui.analysis.datasets.labels import label_request
        from tokui.chat.report import ChatOptions

        options = ChatOptions(template, _as_json(arguments))
        labels = label_request(_request(request), self._adapter, options)
        for warning in labels.warnings:
            warnings.warn(warning, stacklevel=2)
        return {"input_ids": labels.ids, "labels": labels.labels}

    def __repr__(self) -> str:
        return f"<tokui.Encoding {self.name}>"


def load(name: object = "auto", *, special: bool = False, bos_eos: bool = False) -> Encoding:
    """Return the encoding that `tokui -e NAME` would use.

    `name` may also be a path, or a live tiktoken, tokenizers or transformers object, which is never
    changed. There is a warning if `auto` falls back, or if the tokenizer had to be assumed.
    """
    if isinstance(name, str | os.PathLike):
        from pathlib import Path

        from tokui.encodings.loader import load_encoding
        from tokui.settings import load_settings

        # A path is always a file, even if it has the name of a model.
        wanted = name if isinstance(name, str) else str(Path(name).expanduser().absolute())
        adapter = load_encoding(wanted, load_settings())
    else:
        from tokui.encodings.adapters.live_objects import wrap

        adapter = wrap(name)
    for warning in filter(None, (adapter.fallback, adapter.trust.assumption)):
        warnings.warn(warning, stacklevel=2)
    return Encoding(adapter.configured(special=special, bos_eos=bos_eos))


def __getattr__(name: str) -> str:
    """Give `__version__` when it is asked for, because finding it takes time."""
    if name != "__version__":
        raise AttributeError(f"module 'tokui' has no attribute {name!r}")
    from importlib.metadata import version

    return version("tokui")


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a text must be a str, not {type(text).__name__}")
    return text


def _request(request: _Chat) -> "Request":
    from tokui.chat.formats.registry import read_value
    from tokui.inputs.input import Input
    from tokui.inputs.requests import only_request

    if not isinstance(request, str):
        return read_value(_as_json(request))
    return only_request(Input(text=request).requests(), "the text", "give one at a time")


def _as_json(value: object) -> Any:
    """Copy a value as plain JSON. It may hold the message objects of the providers' SDKs."""
    import json

    def plain(other: Any) -> object:
        if hasattr(other, "model_dump"):
            return other.model_dump(mode="json", exclude_none=True)
        if hasattr(other, "tolist"):  # pandas gives a list of messages as a NumPy array
            return other.tolist()
        if isinstance(other, Mapping):
            return dict(other)
        raise InputError(f"a request can hold only JSON values, not {type(other).__name__}")

    return json.loads(json.dumps(value, default=plain))
