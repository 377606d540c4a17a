"""The encoding that the app starts with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tokui.encodings.base import Encoding
from tokui.encodings.loader import AUTO, load_encoding
from tokui.encodings.names import Family, is_local, resolve
from tokui.errors import TokuiError
from tokui.settings import Settings

_LAST_CHOSEN = "last-model"  # a file in the data folder, which holds one name


def first_encoding(settings: Settings) -> str:
    """The name that the app starts with: the one that is set, or else the one last chosen."""
    if settings.encoding == "auto" and not settings.encoding_is_set:
        with suppress(TokuiError, OSError, ValueError):
            name = (settings.data_dir / _LAST_CHOSEN).read_text("utf-8").strip()
            return name if is_local(name, settings) else "auto"
    return settings.encoding


def remember_choice(name: str, settings: Settings) -> None:
    with suppress(TokuiError, OSError, ValueError):  # the next start then uses the default
        if name != "auto" and resolve(name, settings).family is Family.PATH:
            name = str(Path(name).expanduser().absolute())
        settings.data_dir.mkdir(parents=True, exist_ok=True)
        (settings.data_dir / _LAST_CHOSEN).write_text(f"{name}\n", "utf-8")


def stored_encoding(settings: Settings, only: Family | None = None) -> Encoding | None:
    """Load the first encoding if it needs no download, so that the first frame has a count."""
    name = first_encoding(settings)
    name = AUTO[0] if name == "auto" else name
    with suppress(TokuiError):
        if only in (None, resolve(name, settings).family):
            return load_encoding(name, replace(settings, offline=True))
    return None


@contextmanager
def first_index_meanwhile(settings: Settings) -> Iterator[None]:
    """At the first launch ever, another process builds the index while this one imports the app."""
    child = None
    if hasattr(os, "fork") and not os.path.lexists(settings.data_dir / "indexes"):
        with suppress(OSError):
            child = os.fork()
    if child == 0:
        try:
            stored_encoding(settings, only=Family.RANKS)
        finally:
            os._exit(0)
    yield
    if child:
        os.waitpid(child, 0)
