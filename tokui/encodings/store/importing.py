"""Copy vocabularies into the store, for a machine with no network."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tokui.encodings.formats.model_config import CONFIG_FILES
from tokui.encodings.formats.reading import read_bytes
from tokui.encodings.formats.registry import vocabulary_files_in
from tokui.encodings.store.download import keep
from tokui.encodings.store.hub import (
    COMMIT_FILE,
    CorruptFileError,
    keep_files,
    read_stored,
    stored_sources,
)
from tokui.encodings.store.known_files import GEMMA_3, known_ranks, read_vocabulary, recognise
from tokui.encodings.store.rank_specs import CHECKSUMS, SPECS
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled
from tokui.settings import Settings


def import_vocabularies(path: Path, settings: Settings) -> list[tuple[str, ...]]:
    """Store a known file, or the known files in a folder, or all of a copy of another store.

    Returns, for each vocabulary, the names that now load it.
    """
    if path.is_dir():
        imported = list(_import_repositories(path, settings))
        for file in sorted(filter(Path.is_file, path.iterdir())):
            stop_if_cancelled()
            with contextlib.suppress(InputError):  # the folder may hold other things too
                imported += _import_file(file, settings)
    else:
        imported = list(_import_file(path, settings))
    if not imported:
        raise InputError(
            f"{path}: no file that tokui knows has this checksum ({', '.join(CHECKSUMS)}, gemini)",
            cure="other tokenizer files need no import: give -e the path, "
            "or declare a rank file in the config",
        )
    return imported


def _import_file(path: Path, settings: Settings) -> Iterator[tuple[str, ...]]:
    if file := recognise(data := read_vocabulary(path)):
        keep(known_ranks(file).stored_path(settings), data)
        yield tuple(name for name, spec in SPECS.items() if spec.file == file)
    elif GEMMA_3.matches(data := read_bytes(path)):
        keep(GEMMA_3.stored_path(settings), data)
        yield ("gemini-2.5-pro",)


def _import_repositories(store: Path, settings: Settings) -> Iterator[tuple[str, ...]]:
    for source, folder in stored_sources(store):
        if vocabulary := vocabulary_files_in(folder):
            try:
                files = read_stored(folder, (*vocabulary, *CONFIG_FILES, COMMIT_FILE))
            except CorruptFileError as error:
                raise InputError(error.cause) from error
            keep_files(source.folder(settings), files)
            yield (str(source),)
