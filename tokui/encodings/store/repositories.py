"""Load a Hub repository's tokenizer: from the store, or else by fetching its files."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from tokui.encodings.base import Encoding
from tokui.encodings.formats.model_config import CONFIG_FILES
from tokui.encodings.formats.registry import VOCABULARY_FILES, load_path, vocabulary_files_in
from tokui.encodings.store.download import DownloadError
from tokui.encodings.store.hub import (
    COMMIT_FILE,
    CorruptFileError,
    HubSource,
    RepositoryFiles,
    cached_folder,
    keep_files,
    read_stored,
)
from tokui.encodings.store.hub_client import HubClient, explain_failure
from tokui.encodings.store.model_folders import gguf_in, load_files
from tokui.errors import InputError, UnavailableError
from tokui.progress import Progress
from tokui.settings import Settings

_NEEDED_FOR_CHAT = ("tokenizer_config.json", "chat_template.jinja")


def has_local_copy(source: HubSource, settings: Settings) -> bool:
    """Whether the store or huggingface_hub's cache has the source's vocabulary."""
    if vocabulary_files_in(source.folder(settings)):
        return True
    cached = cached_folder(source)
    return cached is not None and bool(vocabulary_files_in(cached) or gguf_in(cached))


def complete_stored(source: HubSource, settings: Settings, progress: Progress | None) -> str | None:
    """Ask the Hub for the files that a stored repository lacks. Return the cause of a failure."""
    folder, client = source.folder(settings), HubClient(source, settings, progress)
    if not (vocabulary := vocabulary_files_in(folder)):
        return None
    try:
        files = read_stored(folder, (*vocabulary, *CONFIG_FILES))
        client.has_downloaded = True  # so a 403 concerns one file
        added = _fetch_config_files(client, [n for n in CONFIG_FILES if files.get(n) is None])
        if any(added.values()):
            load_files(files | added)  # a file that breaks the tokenizer is not stored
        keep_files(folder, added)
    except (InputError, UnavailableError) as error:
        return error.cause
    return client.failure.cause if client.failure else None


def load_repository(source: HubSource, settings: Settings, progress: Progress | None) -> Encoding:
    """Load a repository's tokenizer. If the store has it, the network is not used."""
    client = HubClient(source, settings, progress)
    folder, cached = source.folder(settings), cached_folder(source)
    state = "is not on this machine"
    if vocabulary := vocabulary_files_in(folder):
        try:
            files = read_stored(folder, (*vocabulary, *CONFIG_FILES, COMMIT_FILE))
            return _described(load_path(folder / vocabulary[0]), files, source)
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
    return _described(encoding, files, source)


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


def _fetch_config_files(client: HubClient, names: Sequence[str]) -> dict[str, bytes | None]:
    """Fetch the files that lie beside a vocabulary. One that fails is left out."""
    files = {}
    for name in names:
        with contextlib.suppress(DownloadError):
            files[name] = client.fetch(name)
    return files


def _described(encoding: Encoding, files: RepositoryFiles, source: HubSource) -> Encoding:
    """Give an encoding its source and revision, and say why a chat template may be missing."""
    info = replace(encoding.info, source=f"huggingface.co/{source}")
    commit = files.get(COMMIT_FILE)
    revision = commit.decode(errors="replace") if commit else source.revision
    encoding = encoding.changed(info=info, revision=revision)
    missing = [name for name in _NEEDED_FOR_CHAT if name not in files]
    is_enough = encoding.template.sources and _NEEDED_FOR_CHAT[0] in files
    if missing and not is_enough:
        problem = f"{missing[0]} is not on this machine; `tokui vocab fetch {source}` asks for it"
        return encoding.changed(template=replace(encoding.template, problem=problem))
    return encoding
