"""The one reader of models' names, for `-m`, requests and logs alike."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tokui.models.figures import ModelFigures

ALIASES = {
    "claude": "claude-sonnet-5",
    "sonnet": "claude-sonnet-5",
    "opus": "claude-opus-5",
    "haiku": "claude-haiku-4-5",
    "gemini": "gemini-3.5-flash",
}
# Lists show these first: for each maker, those whose tokenizer is known, and then the newest.
# None has a date to be shut down in its SDK.
LEADING_MODELS = (
    *("gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna", "gpt-6.3-astra", "gpt-6.2-sol"),
    *("claude-sonnet-5", "claude-opus-5", "claude-haiku-4-5", "claude-sonnet-5-6"),
    *("claude-opus-5-6", "claude-haiku-5-5"),
    *("gemini-3.5-flash", "gemini-3.1-pro-preview", "gemini-3.8-flash"),
)
# For each of OpenAI's encodings, the newest model that uses it.
EXAMPLE_MODELS = {
    "o200k_base": LEADING_MODELS[0],
    "o200k_harmony": "gpt-oss-120b",
    "cl100k_base": "text-embedding-3-large",
    "r50k_base": "gpt2",
}
_OTHER_MODELS = (
    *("gpt-5", "gpt-5-mini", "gpt-4.1", "gpt-4o", "gpt-4o-mini"),
    *("claude-sonnet-5-5", "claude-opus-5-5", "claude-fable-5"),
    *("claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6", "claude-sonnet-4-6"),
    *("claude-opus-4-5", "claude-sonnet-4-5"),
    *("gemini-3.1-flash-lite", "gemini-3-pro-preview", "gemini-3-flash-preview", "gemini-2.5-pro"),
    *("gemini-2.5-flash", "gemini-2.5-flash-lite", "gemini-2.0-flash", "gemini-2.0-flash-lite"),
)
# A name such as OWNER/gpt-4o is a repository on the Hub, unless it starts with one of these.
_GATEWAYS = """
    aihubmix anthropic azure azure_ai bedrock bedrock_mantle chatgpt databricks deepinfra gemini
    github_copilot gmi google gradient_ai heroku hostinger_router litellm_proxy models oci openai
    opencode_go openrouter perplexity perplexity_orchestrator projects publishers replicate
    snowflake vercel_ai_gateway vertex_ai
"""
_SPELLING = (
    r"(?:(?P<path>.*)/)?"  # gateways, regions, and the start of an ARN
    r"(?:(?!ft:)[\w-]+:(?=[a-z]))?"  # as in openai:gpt-5
    r"(?:(?P<region>[a-z-]+\.)?(?:anthropic|openai|google|ai)\.|(?:anthropic|openai|databricks)-)?"
    r"(?P<name>ft:.*|[\w.-]+?)"
    r"(?P<bedrock>-v\d+(?::\w+)*)?"
    r"(?:@(?P<date>\d{8})|@\w+)?"  # Vertex's date
    r"(?::(?P<tag>[\w-]+)|\[\w+\])?"  # a gateway's variant, or a window's size
)
_LIKE_OPENAI = (
    r"(?:gpt-(?:[6-9]|1\d|4\.\d)(?:\.\d+)?|gpt-(?!neo|oss)[a-z]{3,}|o[1-9]|chatgpt|codex|computer-use)"
    r"(?:-[a-z0-9.]+)*"
)
_OLD_BEDROCK_NAMES = {
    "claude-v1": "claude-v1",
    "claude-v2": "claude-2.0",
    "claude-v2:1": "claude-2.1",
    "claude-instant-v1": "claude-instant-1.2",
}
_LONGEST_NAME = 300


class Provider(StrEnum):
    """A maker of models whose way of counting tokui knows."""

    ANTHROPIC = "anthropic"
    OPENAI = "openai"
    GOOGLE = "google"


class Model(NamedTuple):
    """A model. One that tokui does not know, or one from the Hub, has only its name."""

    name: str  # as its maker spells it, with any date
    provider: Provider | None = None
    tokenizer: str | None = None  # tiktoken's encoding, ctok's version, gemma3 or gemma4
    version: tuple[int, int] | None = None  # Sonnet 4.5 is (4, 5), and gpt-5 is (5, 0)
    assumption: str | None = None  # set if the tokenizer is a guess
    is_regional: bool = False  # it is called in one region of Bedrock, which costs more

    def __str__(self) -> str:
        return self.name

    @property
    def base_name(self) -> str:
        """The name with no date and no fine-tuning: `ft:gpt-4o-2024-08-06:a::b` gives `gpt-4o`."""
        name = self.name.removeprefix("ft:").partition(":")[0]
        return re.sub(r"(-\d{8}|-\d{4}-\d\d-\d\d|-latest)$", "", name)

    @property
    def api_name(self) -> str:
        """The name to send to the maker's API. Anthropic's wants an ending on some older names."""
        if re.fullmatch(r"claude-3(-\d)?-[a-z]+", self.name):
            return f"{self.name}-latest"
        return f"{self.name}-0" if re.fullmatch(r"claude-[a-z]+-4", self.name) else self.name

    @property
    def figures(self) -> "ModelFigures":
        """Its limits, framing and cache rules. Its prices come from `price_of`."""
        return _figures(self)


@lru_cache(maxsize=256)
def _figures(model: Model) -> "ModelFigures":
    from tokui.models.figures import figures_of

    return figures_of(model.base_name, model.name) if model.provider else figures_of("")


@lru_cache(maxsize=1024)
def read_model(spelling: str | None) -> Model:
    """Read a name as its maker, a gateway or a cloud spells it.

    `us.anthropic.claude-sonnet-4-5-20250929-v1:0` and `anthropic/claude-sonnet-4.5` are both
    Sonnet 4.5.
    """
    spelling = (spelling or "").strip()[:_LONGEST_NAME]
    found = re.fullmatch(_SPELLING, spelling.lower(), re.ASCII)
    if found is None:
        return Model(spelling)
    name = ALIASES.get(found["name"], found["name"])
    if name.startswith("claude-"):
        name = _OLD_BEDROCK_NAMES.get(found["name"] + (found["bedrock"] or ""), name)
        model: Model | None = _claude(f"{name}-{found['date']}" if found["date"] else name)
    else:
        # Some gateways write 2.5 as 2-5.
        name = re.sub(r"^(gemini-\d|gpt-[5-9])-(\d)\b", r"\1.\2", name)
        if name == "gpt-oss" and found["tag"]:  # as Ollama spells it
            name += "-" + found["tag"].partition("-")[0]
        model = _gemini(name) if name.startswith("gemini-") else _openai(name)
    is_regional = found["region"] not in (None, "global.", "system.")
    return model._replace(is_regional=is_regional) if model else Model(spelling)


def is_through_gateway(spelling: str) -> bool:
    """Whether a name with a slash starts with a gateway, and so is no repository or path."""
    first = spelling.strip().lower().partition("/")[0]
    return ":" in first or first in _GATEWAYS.split()


def listed_models() -> list[str]:
    """The names that lists show. Many more are understood."""
    from tiktoken import model

    return list(dict.fromkeys([*LEADING_MODELS, *_OTHER_MODELS, *model.MODEL_TO_ENCODING]))


def _version(name: str) -> tuple[int, int] | None:
    numbers = re.search(r"-(\d{1,2})(?:[.-](\d{1,2}))?(?=o?-|o?$)", name)
    return (int(numbers[1]), int(numbers[2] or 0)) if numbers else None


def _claude(name: str) -> Model:
    """ctok's author measured four families, from Claude 3 to Claude 5."""
    if name not in _OLD_BEDROCK_NAMES.values():  # only these had dots in the API
        name = re.sub(
            r"^claude-([4-9](?:-\d\d?)?)-([a-z]+)\b", r"claude-\2-\1", name.replace(".", "-")
        )
    version = _version(name.replace("-v", "-"))
    if version and version < (3, 0):
        return Model(name, Provider.ANTHROPIC, None, version)
    tokenizer = "4.8" if not version or version > (4, 7) else "4.7" if version == (4, 7) else "3.0"
    if version and version <= (5, 0) and re.search(r"-(opus|sonnet|haiku|fable)\b", name):
        return Model(name, Provider.ANTHROPIC, tokenizer, version)
    why = f"ctok does not know {name}, so it is assumed to have the tokenizer of Claude {tokenizer}"
    return Model(name, Provider.ANTHROPIC, tokenizer, version, why)


def _gemini(name: str) -> Model:
    """Google's SDK says which Gemma tokenizer counts for each model from 2.0 to 3.5."""
    version = (
        _version(name.removesuffix("-latest")) if re.match(r"gemini-(live-)?\d", name) else None
    )
    gemma = 3 if version and version < (3, 1) else 4
    if version and (2, 0) <= version <= (3, 5):
        return Model(name, Provider.GOOGLE, f"gemma{gemma}", version)
    why = (
        f"Google's SDK names no tokenizer for {name}, so it is assumed to use "
        f"the tokenizer of Gemma {gemma}"
    )
    return Model(name, Provider.GOOGLE, f"gemma{gemma}", version, why)


def _openai(name: str) -> Model | None:
    import tiktoken

    # A fine-tuned model is ft:BASE:OWNER::ID. tiktoken's own rule takes ft:gpt-4.1 for gpt-4.
    base = name.split(":")[1] if name.startswith("ft:") else name
    version = _version(base.replace("gpt-35", "gpt-3.5")) if re.match(r"gpt-\d", base) else None
    try:
        return Model(name, Provider.OPENAI, tiktoken.encoding_name_for_model(base), version)
    except KeyError:
        if not re.fullmatch(_LIKE_OPENAI, base):
            return None
        why = f"tiktoken does not know {name}, so it is assumed to use o200k_base"
        return Model(name, Provider.OPENAI, "o200k_base", version, why)


def short_name(model: str) -> str:
    """A name for a narrow column."""
    return "embedding-3" if model.startswith("text-embedding-3") else model
