"""The list of names that `vocab list`, the picker and the shell's completion show.

Making the list reads folders only. It opens no vocabulary, and makes no request.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain

from tokui.encodings.formats.registry import vocabulary_files_in
from tokui.encodings.names import BUILT_IN, Family, Target, is_on_this_machine, resolve
from tokui.encodings.store.download import store_folder
from tokui.encodings.store.hub import cached_sources, stored_sources
from tokui.encodings.store.model_folders import lm_studio_models
from tokui.encodings.store.ollama import has_tokenizer, ollama_models
from tokui.encodings.store.rank_specs import SPECS
from tokui.encodings.store.repositories import has_local_copy
from tokui.errors import InputError
from tokui.models.model import LEADING_MODELS, listed_models
from tokui.models.short_names import is_gated, short_names
from tokui.settings import Settings

_ENCODINGS = {
    "o200k_base": "the encoding of gpt-4o, gpt-4.1 and gpt-5",
    "o200k_harmony": "the encoding of gpt-oss",
    "cl100k_base": "the encoding of gpt-4 and gpt-3.5",
    "p50k_base": "the encoding of Codex and text-davinci",
    "p50k_edit": "the encoding of OpenAI's old edit models",
    "r50k_base": "the encoding of GPT-2 and GPT-3",
    "gpt2": "the encoding of GPT-2 and GPT-3",
    "qwen.tiktoken": "the encoding of the first Qwen models",
    "llama3.tiktoken": "Llama 3's encoding, with no chat template",
    "llama4.tiktoken": "Llama 4's encoding, with no chat template",
}
_SAME_MODELS = {
    "gpt2": "r50k_base",
    "gpt-2": "r50k_base",
    "gpt-3.5": "gpt-3.5-turbo",
    "gpt-35-turbo": "gpt-3.5-turbo",
}


class ListingGroup(StrEnum):
    """The sections of the list, in the order in which they are shown."""

    MODEL = "model"  # a current model behind an API
    INSTALLED = "installed"  # the user's own: from Ollama, LM Studio, the Hub or the config
    OPEN_MODEL = "open model"  # a short name
    ENCODING = "encoding"
    BUILT_IN = "built in"
    OTHER_MODEL = "other model"  # an older or less common model behind an API

    @property
    def is_model(self) -> bool:
        return self not in (ListingGroup.ENCODING, ListingGroup.BUILT_IN)


@dataclass(frozen=True, slots=True)
class Listing:
    """One name in the list."""

    name: str
    detail: str  # a few words on what it is
    local: bool  # usable with no download
    group: ListingGroup
    gated: bool = False  # the download needs a login
    same_as: str | None = None  # another name in the list that means the same

    @property
    def description(self) -> str:
        """The detail, with a warning if using the name would need a login first."""
        return f"needs a login: {self.detail}" if self.gated and not self.local else self.detail


def catalogue(settings: Settings, *, models: bool = True) -> list[Listing]:
    """List every name, section by section. With `models`, the models behind APIs are included."""
    listings: dict[str, Listing] = {}
    sections = [_declared(settings), _open_models(settings), _installed(settings)]
    sections += [_encodings(settings), _api_models(settings) if models else iter(())]
    for listing in chain(*sections):
        listings.setdefault(listing.name, listing)
    order = list(ListingGroup)
    return sorted(listings.values(), key=lambda listing: order.index(listing.group))


def describe_name(name: str, settings: Settings) -> Listing | None:
    """Make a listing for a name that the list may lack. Returns None if the name means nothing."""
    try:
        target = resolve(name, settings)
    except InputError:
        return None
    if target.model and target.family is not Family.HUB:
        group, own_name = (
            ListingGroup.OTHER_MODEL,
            _SAME_MODELS.get(target.model.name, target.model.name),
        )
    else:
        group, own_name = ListingGroup.INSTALLED, _short_name_of(target.key) or target.key
    local, same_as = is_on_this_machine(target, settings), None if own_name == name else own_name
    return Listing(name, _detail(target), local, group, is_gated(name), same_as)


def _detail(target: Target) -> str:
    assumed = ", assumed" if target.model and target.model.assumption else ""
    match target.family:
        case Family.RANKS if target.model:
            return f"OpenAI, {target.key}{assumed}"
        case Family.RANKS:
            return _ENCODINGS.get(target.key, "an encoding")
        case Family.CLAUDE:
            return f"Anthropic, an estimate{assumed}"
        case Family.GEMINI if target.model and target.model.tokenizer:
            return f"Google, Gemma {target.model.tokenizer[-1]}'s tokenizer{assumed}"
        case Family.HUB:
            return "a repository on the Hub"
        case Family.PATH:
            return "a file or folder"
        case Family.BUILT_IN:
            return BUILT_IN[target.key]
    return f"from {target.family}"


def _api_models(settings: Settings) -> Iterator[Listing]:
    for name in listed_models():
        if name not in SPECS and (listing := describe_name(name, settings)):
            group = ListingGroup.MODEL if name in LEADING_MODELS else ListingGroup.OTHER_MODEL
            yield replace(listing, group=group)


def _encodings(settings: Settings) -> Iterator[Listing]:
    for name in SPECS:
        target = Target(Family.RANKS, name)
        local, same_as = is_on_this_machine(target, settings), _SAME_MODELS.get(name)
        yield Listing(name, _detail(target), local, ListingGroup.ENCODING, same_as=same_as)
    for name, detail in BUILT_IN.items():
        yield Listing(name, detail, True, ListingGroup.BUILT_IN)


def _open_models(settings: Settings) -> Iterator[Listing]:
    for name, repository in short_names().items():
        local = is_on_this_machine(Target(Family.HUB, repository), settings)
        first = _short_name_of(repository)
        same_as = None if first == name else first
        yield Listing(name, repository, local, ListingGroup.OPEN_MODEL, is_gated(name), same_as)


def _declared(settings: Settings) -> Iterator[Listing]:
    for name, declared in settings.encodings.items():
        yield Listing(name, str(declared.path), True, ListingGroup.INSTALLED)


def _installed(settings: Settings) -> Iterator[Listing]:
    ollama = ollama_models()
    stored = stored_sources(store_folder(settings))
    details = dict.fromkeys(ollama, "from Ollama")
    details |= {name: f"from LM Studio, {path.name}" for name, path in lm_studio_models().items()}
    details |= {
        str(s): "in the Hub's cache" for s in cached_sources() if has_local_copy(s, settings)
    }
    details |= {str(s): "from the Hub" for s, folder in stored if vocabulary_files_in(folder)}
    for name, detail in details.items():
        local = name not in ollama or has_tokenizer(ollama[name])
        yield Listing(name, detail, local, ListingGroup.INSTALLED, same_as=_short_name_of(name))


def _short_name_of(repository: str) -> str | None:
    return next((name for name, own in short_names().items() if own == repository), None)
