"""Read the figures that depend on the model: limits, framing, image sizes and cache rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tokui.settings import read_toml


class ToolPreamble(NamedTuple):
    """The tokens of the instructions that Anthropic adds to a request with tools."""

    auto: int  # tool_choice is auto or none
    forced: int  # tool_choice is any, or names a tool


class OpenAiFraming(NamedTuple):
    """The tokens that OpenAI adds to the text that `chat/framing/openai.py` writes."""

    is_exact: bool  # for plain messages
    message: int  # beside its role, which is one token
    reply: int
    assistant: int  # more for each earlier message of the assistant
    name_replaces_role: bool
    tools: int  # once, if there are functions
    cuts_before_tools: bool  # the first tool shares no token with the text before it
    own_message: int  # for the message that holds the tools and the reply's schema
    schema: int
    schema_with_tools: int
    call: int
    stored_call: int  # in place of `call`, for an item that has the id that the API gave it
    rewrites_arguments: bool  # a call's arguments lose their spaces
    result_has_namespace: bool
    no_tool: int  # tool_choice is none
    added_tools: int  # for each item that loads tools in mid-conversation
    legacy_call: int  # in place of `call`, under the older key `functions`
    legacy_forced: int
    # In the file, `false` stands for None.
    system_heading: str | None  # opens a system message that the tools join; None if they never do
    parallel_calls: int | None  # None if each is written as a single call
    forced: int | None  # beside the tool's name; None if the reply's header names nothing
    schema_name: int | None  # beside the schema's name, in each header of the assistant


class ClaudeFraming(NamedTuple):
    """The tokens that Anthropic adds to the text that `chat/framing/claude.py` writes."""

    turn: int  # for each change of role
    system_turn: int  # for a system message in mid-conversation
    opening_assistant: int  # the API puts a user's turn before it
    text_after_results: int
    calls: int  # for each turn that has calls
    first_calls: int  # more for the first such turn, if it has no text and was not forced
    text_before_calls: int
    call: int
    parameter: int
    error: int  # for a result that is an error
    named_tool: int  # tool_choice names a tool
    no_parallel_calls: int
    deferred_tools: int  # once, if there are any
    tool_reference: int
    tool_addition: int
    schema: int  # the instructions for the reply's schema
    thinking: int  # the instructions for thinking with a budget
    adaptive_thinking: int
    thinking_block: int
    document: int  # around a document of plain text


class GeminiForm(StrEnum):
    """How Gemini's tools, calls and results are written."""

    STRINGS = "strings"  # only their names and texts are billed
    PYTHON = "python"
    DECLARATIONS = "declarations"


class GeminiFraming(NamedTuple):
    """How Google bills what `chat/framing/gemini.py` writes."""

    form: str  # a GeminiForm
    content: int  # for each turn, and for the system instruction
    counts_types: bool = False  # in the form `strings`, the name of each type is billed too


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
    max_side: int = 2048
    original: tuple[int, int] | None = None  # the budget and the longest side at original detail
    is_original_by_default: bool = False


class CroppedImageRule(NamedTuple):
    """Gemini 2.0's image rule: the whole image, and crops of a large one, at one price each."""

    tokens: int
    small_side: int = 384  # an image that is no larger is not cropped
    crop_sides: tuple[int, int] = (256, 768)  # the least and the most


class LevelImageRule(NamedTuple):
    """Gemini's image rule: a fixed number of tokens for each resolution level."""

    default: int
    levels: Mapping[str, int]
    is_grid: bool = False  # the number is a budget for a grid of whole patches


ImageRule = FittedImageRule | TiledImageRule | PatchedImageRule | CroppedImageRule | LevelImageRule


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

    window: int | None = None  # given only where genai-prices has none
    input_limit: int | None = None  # given only where it is less than the context window
    least_cached: int | None = None  # a shorter prefix is not cached
    cache: CacheRules | None = None
    drops_earlier_thinking: bool = False  # a new user turn removes the thinking before it
    tool_preamble: ToolPreamble | None = None
    family: str | None = None  # models that are billed by the same rules
    is_recorded: bool = False  # there are bills of it, or of a later model of its family
    openai: OpenAiFraming | None = None  # in Chat Completions
    openai_responses: OpenAiFraming | None = None  # the file gives only what differs from `openai`
    claude: ClaudeFraming | None = None
    gemini: GeminiFraming | None = None
    built_in_tools: Mapping[str, int] = field(default_factory=dict)  # tokens, by the tool's type
    image: ImageRule | None = None
    image_frame: int = 0  # the tokens around each image
    pdf_page: PdfPageRule | None = None


def _openai_framing(**values: Any) -> OpenAiFraming:
    optional = ("system_heading", "parallel_calls", "forced", "schema_name")
    values.update({key: None for key in optional if values[key] is False})
    return OpenAiFraming(**values)


# For each table in the file, the field that it fills and the record that reads it.
_TABLES: dict[str, tuple[str, Callable[..., object]]] = {
    "cache": ("cache", CacheRules),
    "tool_preamble": ("tool_preamble", ToolPreamble),
    "openai": ("openai", _openai_framing),
    "openai_responses": ("openai_responses", _openai_framing),
    "claude": ("claude", ClaudeFraming),
    "gemini": ("gemini", GeminiFraming),
    "built_in_tools": ("built_in_tools", dict),
    "image_crops": ("image", CroppedImageRule),
    "image_fitted": ("image", FittedImageRule),
    "image_tiles": ("image", TiledImageRule),
    "image_patches": ("image", PatchedImageRule),
    "image_levels": ("image", LevelImageRule),
    "pdf_page": ("pdf_page", PdfPageRule),
}


@lru_cache(maxsize=256)
def figures_of(name: str, dated_name: str = "") -> ModelFigures:
    """The figures for a model's base name. Other code asks `Model.figures`."""
    merged: dict[str, Any] = {}
    for entry in _file()["models"]:
        is_named = dated_name in entry["names"] or _matches(name, entry["names"])
        if not is_named or _matches(name, entry.get("except", [])):
            continue
        for key, value in entry.items():
            merged[key] = merged.get(key, {}) | value if key in _TABLES else value
    if "openai" in merged:
        merged["openai_responses"] = merged["openai"] | merged["openai_responses"]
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
