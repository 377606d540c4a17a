"""tokui: a token explorer for the terminal.

`load`, the `Encoding` it returns and the errors are the public interface. Submodules are internal.
"""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tokui.errors import InputError, TokuiError, UnavailableError

if TYPE_CHECKING:
    from tokui.encodings import base

__all__ = ["Encoding", "InputError", "TokuiError", "UnavailableError", "load"]


class Encoding:
    """A tokenizer, as `load` returns it."""

    def __init__(self, adapter: "base.Encoding") -> None:
        self._adapter = adapter
        self.name = adapter.name
        self.exact = adapter.exact

    def encode(self, text: str) -> list[int]:
        """The ids of `text`. An estimate has none, and raises `InputError`."""
        return self._adapter.encode(text)

    def decode(self, ids: Iterable[int]) -> str:
        """The text of `ids`. Bytes that make no whole character become U+FFFD."""
        return self._adapter.decode(list(ids))

    def count(self, text: str) -> int:
        return self._adapter.count(text)

    def __repr__(self) -> str:
        return f"<tokui.Encoding {self.name}>"


def load(name: str = "auto", *, special: bool = False, bos_eos: bool = False) -> Encoding:
    """The encoding that `tokui -e NAME` would use. `auto` warns when it falls back."""
    from tokui.encodings.loader import load_encoding
    from tokui.settings import load_settings

    adapter = load_encoding(name, load_settings())
    if adapter.fallback:
        warnings.warn(adapter.fallback, stacklevel=2)
    return Encoding(adapter.configured(special=special, bos_eos=bos_eos))
