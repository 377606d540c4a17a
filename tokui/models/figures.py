"""Read the figures that depend on the model: limits, framing, image sizes and cache rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tokui.settings import read_toml


class ToolPreamble(NamedTuple):
    """The tokens of the instructions that Anthropic adds to a request with tools."""

    auto: int  # tool_choice is auto or none
    forced: int  # tool_choice is any, or names a tool


class MessageFraming(NamedTuple):
    """The tokens that OpenAI adds for each message, for each name, and to start the reply."""

    message: int
    name: int
    reply: int


class FittedImageRule(NamedTuple):
    """Anthropic's image rule: one token per patch, after shrinking the image to fit two limits."""

    patch: int  # pixels on a side
    max_side: int
    max_tokens: int


class TiledImageRule(NamedTuple):
    """OpenAI's older image rule: a base number of tokens, and more for each tile."""

    base: int
    tile: int
    tile_side: int = 512
    max_side: int = 2048
    short_side: int = 768


class PatchedImageRule(NamedTuple):
    """OpenAI's newer image rule: the number of patches, within a budget, times a multiplier."""

    multiplier: float
    budget: int  # the most patches, at high detail
    patch: int = 32


class LevelImageRule(NamedTuple):
    """Gemini's image rule: a fixed number of tokens for each resolution level."""

    default: int
    levels: Mapping[str, int]


class PdfPageRule(NamedTuple):
    """The range of tokens that one page of a PDF costs."""

    least: int
    most: int
    with_image: bool = False  # an image of the page is charged as well
    with_text: bool = False  # the text of the page is charged as well


class CacheRules(NamedTuple):
    """How a provider's prompt cache decides what it can reuse."""

    automatic: bool  # False if it caches only up to a breakpoint that the request sets
    # For a changed setting, the first section that is lost: tools, system, messages or none.
    loses: Mapping[str, str]
    step: int = 1  # the cached length is a multiple of this
    explicit_breakpoints: bool = False  # an automatic cache that works with breakpoints
    max_breakpoints: int | None = None
    look_back_blocks: int | None = None  # how many blocks a breakpoint checks, its own included
    lifetimes: Mapping[str, int] = {}  # seconds, by the name that a request uses


@dataclass(frozen=True, slots=True)
class ModelFigures:
    """What is known about one model. A figure that is None is unknown."""

    input_limit: int | None = None  # given only where it is less than the context window
    least_cached: int | None = None  # a shorter prefix is not cached
    cache: CacheRules | None = None
    drops_earlier_thinking: bool = False  # a new user turn removes the thinking before it
    tool_preamble: ToolPreamble | None = None
    framing: MessageFraming | None = None
    image: FittedImageRule | TiledImageRule | PatchedImageRule | LevelImageRule | None = None
    pdf_page: PdfPageRule | None = None


# For each table in the file, the field that it fills and the record that reads it.
_TABLES: dict[str, tuple[str, Callable[..., object]]] = {
    "cache": ("cache", CacheRules),
    "tool_preamble": ("tool_preamble", ToolPreamble),
    "framing": ("framing", MessageFraming),
    "image_fitted": ("image", FittedImageRule),
    "image_tiles": ("image", TiledImageRule),
    "image_patches": ("image", PatchedImageRule),
    "image_levels": ("image", LevelImageRule),
    "pdf_page": ("pdf_page", PdfPageRule),
}


@lru_cache(maxsize=256)
def figures_of(name: str) -> ModelFigures:
    """The figures for a model's base name. Other code asks `Model.figures`."""
    merged: dict[str, Any] = {}
    for entry in _file()["models"]:
        if not _matches(name, entry["names"]) or _matches(name, entry.get("except", [])):
            continue
        for key, value in entry.items():
            merged[key] = merged.get(key, {}) | value if key in _TABLES else value
    found: dict[str, Any] = {}
    for key, value in merged.items():
        if key in _TABLES:
            target, record = _TABLES[key]
            found[target] = record(**value)
        elif key not in ("names", "except"):
            found[key] = value
    return ModelFigures(**found)


def _matches(name: str, patterns: list[str]) -> bool:
    # Comparing the fixed start first avoids compiling most of the patterns.
    return any(
        name.startswith(pattern.partition("*")[0].partition("[")[0]) and fnmatchcase(name, pattern)
        for pattern in patterns
    )


@cache
def _file() -> dict[str, Any]:
    return read_toml(Path(__file__).with_suffix(".toml"))
