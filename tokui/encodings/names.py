"""What a name that the user gives to `-e` refers to.

Every command resolves a name, so each kind of name imports its module only when it is tried.
"""

import os
from dataclasses import dataclass
from enum import StrEnum

from tokui.encodings.store.rank_specs import SPECS
from tokui.errors import InputError
from tokui.models.model import (
    ALIASES,
    Model,
    Provider,
    is_through_gateway,
    listed_models,
    read_model,
)
from tokui.models.short_names import short_model, short_names
from tokui.settings import Settings, did_you_mean

BUILT_IN = {
    "heuristic": "a rough estimate that needs no vocabulary",
    "bytes": "one token for each UTF-8 byte",
    "characters": "one token for each code point",
}
GEMMA_4_REPOSITORY = "google/gemma-4-E4B-it"
_FILE_SUFFIXES = (".json", ".tiktoken", ".model", ".gz", ".gguf", ".txt")


class Family(StrEnum):
    """Where an encoding comes from."""

    BUILT_IN = "built in"
    RANKS = "tiktoken"
    DECLARED = "config"
    HUB = "Hub"
    PATH = "path"
    CLAUDE = "Claude"
    GEMINI = "Gemini"
    OLLAMA = "Ollama"
    LM_STUDIO = "LM Studio"


@dataclass(frozen=True, slots=True)
class Target:
    """What a name refers to. Two names for the same thing have equal targets."""

    family: Family
    key: str  # the encoding's own name, the repository or the path
    model: Model | None = None


def resolve(name: str, settings: Settings) -> Target:
    """Find what a name refers to.

    Known names come before paths, so that a folder called `t5` changes nothing.
    """
    known = name.strip().lower()
    if name in settings.encodings:
        return Target(Family.DECLARED, name)
    if known in BUILT_IN:
        return Target(Family.BUILT_IN, known)
    is_path = os.path.lexists(os.path.expanduser(name))  # noqa: PTH111
    has_suffix = known.endswith(_FILE_SUFFIXES)
    if known in SPECS and not (is_path and has_suffix):
        return Target(Family.RANKS, known)
    if not is_path and known.startswith("ollama:"):
        return Target(Family.OLLAMA, name.strip())
    if not is_path and known.startswith("lmstudio:"):
        return Target(Family.LM_STUDIO, name.strip())
    is_like_a_model = "/" not in name or (is_through_gateway(name) and not is_path)
    model = read_model(name)
    if is_like_a_model and not has_suffix and (target := target_of(model)):
        is_guess = model.provider is not Provider.ANTHROPIC and (
            model.assumption or target.family is Family.GEMINI
        )
        if not (is_path and is_guess):
            return target
    if known in short_names():
        return Target(Family.HUB, short_names()[known], short_model(known))
    if is_path or has_suffix or name.startswith((".", "/", "~")) or _is_in_a_folder(name):
        return Target(Family.PATH, name)
    if target := _repository(name):
        return target
    near = did_you_mean(name, ["auto", *fixed_names(settings)])
    raise InputError(f"unknown encoding {name}{near}", cure="`tokui vocab list` shows the names")


def is_local(name: str, settings: Settings) -> bool:
    """Whether a name can be loaded with no download."""
    return is_on_this_machine(resolve(name, settings), settings)


def is_on_this_machine(target: Target, settings: Settings) -> bool:
    from tokui.encodings.store import known_files, model_folders, ollama, repositories
    from tokui.encodings.store.hub import HubSource

    match target.family:
        case Family.RANKS:
            return any(known_files.known_ranks(SPECS[target.key].file).local_copies(settings))
        case Family.HUB if source := HubSource.parse(target.key):
            return repositories.has_local_copy(source, settings)
        case Family.GEMINI if read_model(target.key).tokenizer == "gemma4":
            return repositories.has_local_copy(HubSource(GEMMA_4_REPOSITORY), settings)
        case Family.GEMINI:
            return any(known_files.GEMMA_3.local_copies(settings))
        case Family.OLLAMA:
            manifest = ollama.find_manifest(target.key)
            return manifest is not None and ollama.has_tokenizer(manifest)
        case Family.LM_STUDIO:
            return model_folders.find_lm_studio_model(target.key) is not None
    return True


def fixed_names(settings: Settings) -> list[str]:
    """Return the names that do not depend on which models this machine has."""

    return [*SPECS, *short_names(), *settings.encodings, *BUILT_IN, *ALIASES, *listed_models()]


def target_of(model: Model) -> Target | None:
    """Where a model's tokenizer comes from, or None if tokui does not know the model."""
    if model.provider is Provider.ANTHROPIC:
        return Target(Family.CLAUDE, model.name, model)
    if model.provider is Provider.GOOGLE:
        return Target(Family.GEMINI, model.name, model)
    if model.tokenizer == "o200k_harmony":  # the repository has the chat template too
        return Target(Family.HUB, short_names()["gpt-oss"], model)
    return Target(Family.RANKS, model.tokenizer, model) if model.tokenizer in SPECS else None


def _repository(name: str) -> Target | None:
    """Read OWNER/NAME with its subfolder and revision. A short name may have a revision too."""
    from tokui.encodings.store.hub import HubSource

    first, at, revision = name.partition("@")
    source = HubSource.parse(short_names().get(first.lower(), first) + at + revision)
    return Target(Family.HUB, str(source), Model(source.repository)) if source else None


def _is_in_a_folder(name: str) -> bool:
    """Whether a name such as out/run/final starts with a local folder, and so means a path."""
    return name.count("/") > 1 and os.path.isdir(name.partition("/")[0])  # noqa: PTH112
