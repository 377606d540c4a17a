"""Choose the encoding that a request asks for by its `model`."""

from collections.abc import Callable
from functools import cache

from tokui.chat.request import Api, Request
from tokui.encodings.base import Encoding
from tokui.encodings.names import Family, Target, is_local, resolve
from tokui.errors import InputError, UnavailableError
from tokui.models.model import read_model
from tokui.models.short_names import short_names
from tokui.settings import Settings


def requested_encoding(request: Request, settings: Settings) -> str | None:
    """The name to load for the request's own model, or None if tokui does not know it."""
    return encoding_of_model(requested_model(request), settings)


def requested_model(request: Request) -> str | None:
    """Gemini, Bedrock and Vertex name the model in the URL. Their requests get a default one."""
    if request.model:
        return request.model
    if request.api is Api.GEMINI:
        return "gemini"
    return "claude" if request.setting("anthropic_version") else None


def encoding_of_model(model: str | None, settings: Settings) -> str | None:
    """A request never makes tokui open a path, or download a repository that it does not know."""
    if not model:
        return None
    if (known := read_model(model)).provider:  # whatever gateway it went through
        return model if find_target(model, settings).model == known else known.name
    for name in dict.fromkeys((model, model.rpartition("/")[2])):
        target = find_target(name, settings)
        if target.family is Family.HUB:
            if target.key in short_names().values() or is_local(name, settings):
                return name
        elif target.family in (Family.RANKS, Family.DECLARED):
            return name
    return None


def find_target(name: str, settings: Settings) -> Target:
    """What a name refers to. An unknown name counts as a path."""
    try:
        return resolve(name[:200], settings)
    except InputError:
        return Target(Family.PATH, name)


def encodings_by_model(
    load: Callable[[str | None], Encoding], settings: Settings, warn: Callable[[str], None]
) -> Callable[[Request], Encoding]:
    """Return a function that gives each request the encoding of its own model.

    `load(None)` gives the encoding for a request whose model is unknown or cannot be loaded.
    Each model is looked up once.
    """

    @cache
    def by_name(name: str | None) -> Encoding:
        try:
            return load(name)
        except UnavailableError as error:
            if name is None:
                raise
            warn(f"the request's model cannot be used: {error}")
            return by_name(None)

    @cache
    def by_model(model: str | None) -> Encoding:
        return by_name(encoding_of_model(model, settings))

    return lambda request: by_model(requested_model(request))
