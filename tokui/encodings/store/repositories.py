"""Load a Hub repository's tokenizer: from the store, or else by fetching its files."""

import contextlib
import os
import time
from dataclasses import replace
from pathlib import Path

from tokui.encodings.base import Encoding
from tokui.encodings.formats.model_config import CONFIG_FILES
from tokui.encodings.formats.registry import VOCABULARY_FILES, load_path
from tokui.encodings.store.download import DownloadError
from tokui.encodings.store.folder import keep
from tokui.encodings.store.hub import (
    COMMIT_FILE,
    CorruptFileError,
    RepositoryFiles,
    keep_files,
    read_stored,
)
from tokui.encodings.store.hub_cache import cached_folder
from tokui.encodings.store.hub_client import HubClient, explain_failure
from tokui.encodings.store.hub_source import HubSource
from tokui.encodings.store.model_folders import gguf_in, load_files, vocabulary_files_in
from tokui.errors import InputError, UnavailableError
from tokui.progress import Progress
from tokui.settings import Settings

_NEEDED_FOR_CHAT = ("tokenizer_config.json", "chat_template.jinja")
_FAILED_FILE = "last-failure"
_SECONDS_BEFORE_RETRY = 24 * 3600


def has_local_copy(source: HubSource, settings: Settings) -> bool:
    """Whether the store or huggingface_hub's cache has the source's vocabulary."""
    if vocabulary_files_in(source.folder(settings)):
        return True
    cached = cached_folder(source)
    return cached is not None and bool(vocabulary_files_in(cached) or gguf_in(cached))


def retry_missing_files(source: HubSource, settings: Settings) -> None:
    """Make the next load ask for the files that the store lacks, even if that failed today."""
    with contextlib.suppress(OSError):
        (source.folder(settings) / _FAILED_FILE).unlink()


def load_repository(source: HubSource, settings: Settings, progress: Progress | None) -> Encoding:
    client = HubClient(source, settings, progress)
    folder, cached = source.folder(settings), cached_folder(source)
    state = "is not on this machine"
    if vocabulary := vocabulary_files_in(folder):
        try:
            return _load_stored(vocabulary, client)
        except (CorruptFileError, InputError) as error:
            state = f"has a corrupt stored copy ({error.cause})"
    elif cached and not vocabulary_files_in(cached) and (gguf := gguf_in(cached)):
        return load_path(gguf)
    try:
        files = _fetch_vocabulary(client)
        must_be_complete = client.has_downloaded
        files |= _fetch_config_files(client, CONFIG_FILES)
        if client.failure and must_be_complete:
            raise client.failure
    except DownloadError as error:
        raise explain_failure(error, source, state) from error
    if client.commit:
        files[COMMIT_FILE] = client.commit.encode()
    try:
        encoding = load_files(files)
    except InputError as error:
        raise UnavailableError(
            f"{source} has a broken or unusable file, so nothing was stored: {error}"
        ) from error
    keep_files(folder, files)
    _note_failure(client)
    return _described(encoding, files, client)


def _load_stored(vocabulary: tuple[str, ...], client: HubClient) -> Encoding:
    """Load a stored vocabulary. An older store lacks some files beside it, which are added now."""
    folder = client.source.folder(client.settings)
    files = read_stored(folder, (*vocabulary, *CONFIG_FILES, COMMIT_FILE))
    with contextlib.suppress(OSError):
        if time.time() - os.path.getmtime(folder / _FAILED_FILE) < _SECONDS_BEFORE_RETRY:  # noqa: PTH204
            client.failure = DownloadError("the Hub did not answer the last time")
    missing = tuple(name for name in CONFIG_FILES if name not in files)
    added = _fetch_config_files(client, missing)
    encoding = None
    try:
        if any(added.values()):
            encoding = load_files(files | added)
        files |= added
        keep_files(folder, added)
    except InputError as error:
        client.failure = DownloadError(f"the Hub sent a broken file ({error})")
    except UnavailableError:
        pass  # a store that cannot be written to still works
    _note_failure(client)
    return _described(encoding or load_path(folder / vocabulary[0]), files, client)


def _fetch_vocabulary(client: HubClient) -> dict[str, bytes | None]:
    """Fetch the best kind of vocabulary that the repository has."""
    for names in VOCABULARY_FILES:
        files: dict[str, bytes | None] = {}
        with contextlib.suppress(DownloadError):  # the cache may still have another kind
            for name in names:
                if (data := client.fetch(name)) is None:
                    break
                files[name] = data
            else:
                return files
    if client.failure:
        raise client.failure
    raise UnavailableError(
        f"{client.source} has no tokenizer.json or other tokenizer file, or it does not exist",
        cure="if it has only GGUF files, download one and give -e its path",
    )


def _fetch_config_files(client: HubClient, names: tuple[str, ...]) -> dict[str, bytes | None]:
    """Fetch the files that lie beside a vocabulary. One that fails is left out."""
    files = {}
    for name in names:
        with contextlib.suppress(DownloadError):
            files[name] = client.fetch(name)
    return files


def _note_failure(client: HubClient) -> None:
    """Remember a failed request, so that a machine with no network does not wait at each load."""
    if client.failure and client.has_asked:
        with contextlib.suppress(UnavailableError):
            keep(Path(client.source.folder(client.settings), _FAILED_FILE), b"")


def _described(encoding: Encoding, files: RepositoryFiles, client: HubClient) -> Encoding:
    """Give an encoding its source and revision, and say why a chat template may be missing."""
    source = client.source
    info = replace(encoding.info, source=f"huggingface.co/{source}")
    commit = files.get(COMMIT_FILE)
    revision = commit.decode(errors="replace") if commit else source.revision
    encoding = encoding.changed(info=info, revision=revision)
    missing = [name for name in _NEEDED_FOR_CHAT if name not in files]
    is_enough = encoding.template.sources and _NEEDED_FOR_CHAT[0] in files
    if missing and client.failure and not is_enough:
        problem = f"{missing[0]} of {source} is not on this machine, and {client.failure.cause}"
        return encoding.changed(template=replace(encoding.template, problem=problem))
    return encoding
