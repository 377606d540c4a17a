"""The short names of well-known open models, which short_names.toml lists."""

from functools import cache
from pathlib import Path
from typing import Any

from tokui.models.model import Model
from tokui.settings import read_toml


def short_names() -> dict[str, str]:
    """Return each short name with its repository."""
    repositories: dict[str, str] = _file()["repositories"]
    return repositories


def short_model(name: str) -> Model:
    """The model whose prices a short name gets."""
    return Model(name if name in _file()["sold_under_this_name"] else short_names()[name])


def is_gated(name: str) -> bool:
    """Whether a short name's repository needs a login."""
    return name.strip().lower().partition("@")[0] in _file()["gated"]


@cache
def _file() -> dict[str, Any]:
    return read_toml(Path(__file__).with_suffix(".toml"))
