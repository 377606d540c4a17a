"""Load an encoding by its name. Each library is imported only when a name needs it."""

import os
from dataclasses import replace
from pathlib import Path

from tokui.count import assumed
from tokui.encodings.base import Encoding
from tokui.encodings.chat_template import ChatTemplate
from tokui.encodings.names import GEMMA_4_REPOSITORY, Family, Target, resolve
from tokui.encodings.store.known_files import GEMMA_3, MissingFileError, obtain, rank_file
from tokui.encodings.store.rank_specs import SPECS
from tokui.errors import InputError, UnavailableError
from tokui.models.model import Model, read_model
from tokui.models.short_names import is_gated
from tokui.progress import Progress
from tokui.settings import Settings

AUTO = ("o200k_base", "cl100k_base", "r50k_base", "heuristic")


def load_encoding(name: str, settings: Settings, progress: Progress | None = None) -> Encoding:
    """Load an encoding, and download its vocabulary if that is needed.

    Only `auto` falls back to another encoding. Any other name gives that encoding or an error.
    """
    if name == "auto":
        return _load_auto(settings, progress)
    target = resolve(name, settings)
    encoding = _load(name, target, settings, progress)
    is_priced = name.lower() in map(str.lower, settings.prices)
    model = target.model or (Model(name) if is_priced else None)
    trust = encoding.trust & assumed(model.assumption if model else None)
    return encoding.changed(model=model, trust=trust)


def fetch_encoding(name: str, settings: Settings, progress: Progress | None = None) -> Encoding:
    """Load an encoding, and ask again for any of its files that an earlier load could not get."""
    from tokui.encodings.store.hub import HubSource
    from tokui.encodings.store.repositories import complete_stored

    name = AUTO[0] if name == "auto" else name
    target = resolve(name, settings)
    source = HubSource.parse(target.key) if target.family is Family.HUB else None
    failure = complete_stored(source, settings, progress) if source else None
    encoding = load_encoding(name, settings, progress)
    if failure and encoding.template.problem:
        problem = f"{encoding.template.problem}, but {failure}"
        return encoding.changed(template=replace(encoding.template, problem=problem))
    return encoding


def _load_auto(settings: Settings, progress: Progress | None) -> Encoding:
    reasons = []
    for name in AUTO:
        try:
            encoding = load_encoding(name, settings, progress)
            break
        except UnavailableError as error:
            reasons.append(error.reason if isinstance(error, MissingFileError) else error.cause)
    if not reasons:
        return encoding
    using = name if encoding.has_ids else f"{name}, an estimate,"
    return encoding.changed(
        fallback=f"Using {using} because {AUTO[0]} is missing ({reasons[0]}). To add it, run "
        f"`tokui vocab fetch {AUTO[0]}` when online, or `tokui vocab import FILE`."
    )


def _load(name: str, target: Target, settings: Settings, progress: Progress | None) -> Encoding:
    match target.family:
        case Family.RANKS:
            from tokui.encodings.adapters.tiktoken_encoding import RankEncoding

            spec = SPECS[target.key]
            data, path = rank_file(spec.file, settings, progress)
            indexes = settings.data_dir / "indexes"
            return RankEncoding(target.key, spec, data, str(path), index_folder=indexes)
        case Family.DECLARED:
            from tokui.encodings.formats.rank_file import load_declared

            return load_declared(name, settings.encodings[name])
        case Family.CLAUDE:
            from tokui.encodings.formats.claude import load_claude

            return load_claude(read_model(target.key))
        case Family.GEMINI:
            return _load_gemini(target.key, settings, progress).changed(name=target.key)
        case Family.HUB:
            try:
                return _load_repository(name, target.key, settings, progress).changed(name=name)
            except UnavailableError as error:
                ranks = target.model.tokenizer if target.model else None
                if ranks not in SPECS:
                    raise
                # gpt-oss has the same ids from a rank file, which has no chat template.
                encoding = _load(name, Target(Family.RANKS, ranks), settings, progress)
                return encoding.changed(template=ChatTemplate(problem=error.cause))
        case Family.OLLAMA:
            from tokui.encodings.store.ollama import load_ollama

            return load_ollama(target.key).changed(name=name)
        case Family.LM_STUDIO:
            from tokui.encodings.store.model_folders import lm_studio_path

            return _load_path(name, lm_studio_path(target.key), settings)
        case Family.PATH:
            return _load_path(name, Path(os.path.expanduser(name)), settings)  # noqa: PTH111
        case Family.BUILT_IN if target.key == "heuristic":
            from tokui.encodings.formats.estimate import Estimate

            return Estimate()
    from tokui.encodings.formats.baselines import Bytes, Characters

    return Bytes() if target.key == "bytes" else Characters()


def _load_path(name: str, path: Path, settings: Settings) -> Encoding:
    from tokui.encodings.formats.rank_file import load_declared
    from tokui.encodings.formats.reading import UnknownFormatError
    from tokui.encodings.formats.registry import load_path

    try:
        return load_path(path, name)
    except UnknownFormatError as error:
        for declared in settings.encodings.values():
            if declared.path.resolve() == path.resolve():
                return load_declared(name, declared)
        raise InputError(
            error.cause,
            cure="to use a rank file of your own, give its path and pattern under "
            f"[encodings.NAME] in {settings.config_file}",
        ) from error


def _load_repository(
    name: str, address: str, settings: Settings, progress: Progress | None
) -> Encoding:
    from tokui.encodings.store.hub import HubSource
    from tokui.encodings.store.hub_client import can_ask_for_gated, how_to_get_access
    from tokui.encodings.store.repositories import has_local_copy, load_repository

    source = HubSource.parse(address)
    assert source, "resolve() gives only addresses that it has read"
    if is_gated(name) and not has_local_copy(source, settings) and not can_ask_for_gated(settings):
        offline = ", and tokui is offline" if settings.offline else ""
        raise UnavailableError(
            f"{name} ({source}) is gated: the Hub serves it only after a login{offline}",
            cure=how_to_get_access(source),
        )
    return load_repository(source, settings, progress)


def _load_gemini(model: str, settings: Settings, progress: Progress | None) -> Encoding:
    from tokui.encodings.store.model_folders import load_files

    if read_model(model).tokenizer == "gemma4":
        encoding = _load_repository(model, GEMMA_4_REPOSITORY, settings, progress)
        # Gemini shares Gemma's vocabulary, but not its chat template or its window.
        return encoding.changed(
            template=ChatTemplate(), info=replace(encoding.info, max_length=None)
        )
    data, path = obtain(GEMMA_3, settings, progress)
    encoding = load_files({GEMMA_3.filename: data})  # by itself: files beside it are not Gemini's
    return encoding.changed(info=replace(encoding.info, source=str(path)))
