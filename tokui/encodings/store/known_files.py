"""The vocabulary files that tokui knows by checksum: OpenAI's rank files, Gemma 3's, and others.

A file is looked for on this machine first, and downloaded only if no copy has the right checksum.
"""

import codecs
import contextlib
import json
import os
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from hashlib import sha1, sha256
from pathlib import Path

from tokui.encodings.formats.reading import read_bytes
from tokui.encodings.store.download import DownloadError, download, keep, store_folder
from tokui.encodings.store.rank_specs import CHECKSUMS, PUBLISHED, PUBLISHER
from tokui.errors import InputError, UnavailableError
from tokui.progress import Progress
from tokui.settings import Settings

_GPT2_REPOSITORY = "openai-community/gpt2"
_REBUILDABLE = ("r50k_base", "p50k_base")


@dataclass(frozen=True, slots=True)
class KnownFile:
    """A vocabulary file whose SHA-256 is known."""

    name: str  # as messages call it
    filename: str  # in the store and on a mirror
    checksum: str
    url: str | None  # its publisher's address
    library_cache: Callable[[], str]  # the folder in which its publisher's library keeps it
    read: Callable[[Path], bytes] = read_bytes

    def matches(self, data: bytes) -> bool:
        return sha256(data).hexdigest() == self.checksum

    def stored_path(self, settings: Settings) -> Path:
        return store_folder(settings) / self.filename

    def local_copies(self, settings: Settings) -> Iterator[Path]:
        """Yield the files on this machine that have this one's name. They are not checked."""
        return filter(os.path.isfile, self._places(settings))

    def _places(self, settings: Settings) -> Iterator[Path]:
        yield self.stored_path(settings)
        if folder := settings.vocab_dir:
            yield from (folder / self.filename, folder / f"{self.filename}.gz")
        if self.url and (cache := self.library_cache()):
            yield Path(cache, sha1(self.url.encode(), usedforsecurity=False).hexdigest())


class MissingFileError(UnavailableError):
    """A known file is not on this machine, and could not be downloaded."""

    def __init__(
        self, file: KnownFile, corrupt: Path | None, failure: DownloadError | None
    ) -> None:
        reasons = [f"{corrupt} is corrupt (its checksum is wrong)"] if corrupt else []
        reasons += [failure.cause] if failure else []
        self.reason = ", and ".join(reasons)  # what went wrong, beyond the file being absent
        causes = reasons if corrupt else ["it is not on this machine", *reasons]
        super().__init__(
            f"{file.name} is unavailable: {', and '.join(causes)}",
            cure=f"copy {file.filename} here and run `tokui vocab import PATH`, "
            "or set TOKUI_VOCAB_URL to a mirror",
        )


def in_temporary_folder(name: str) -> str:
    import tempfile

    return str(Path(tempfile.gettempdir(), name))


GEMMA_3 = KnownFile(
    "Gemini's vocabulary",
    "gemma3_cleaned_262144_v2.spiece.model",
    "1299c11d7cf632ef3b4e11937501358ada021bbdf7c47638d13c0ee982f2e79c",
    "https://raw.githubusercontent.com/google/gemma_pytorch/"
    "014acb7ac4563a5f77c76d7ff98f31b568c16508/tokenizer/gemma3_cleaned_262144_v2.spiece.model",
    lambda: in_temporary_folder("vertexai_tokenizer_model"),
)


def obtain(
    file: KnownFile,
    settings: Settings,
    progress: Progress | None,
    rebuild: Callable[[], bytes] | None = None,
) -> tuple[bytes, Path]:
    """Return a known file's bytes and its path. `rebuild` is tried if the download fails."""
    stored, corrupt = file.stored_path(settings), None
    for path in file.local_copies(settings):
        with contextlib.suppress(InputError):
            if file.matches(data := file.read(path)):
                if path != stored and path.parent != settings.vocab_dir:
                    with contextlib.suppress(UnavailableError):
                        keep(stored, data)  # the library's cache is in a folder that gets emptied
                return data, path
        corrupt = path
    url = f"{settings.vocab_url.rstrip('/')}/{file.filename}" if settings.vocab_url else file.url
    if url is None:
        raise MissingFileError(file, corrupt, None)
    try:
        data = download(url, file.name, settings, progress).data
        if not file.matches(data):
            raise DownloadError("the download has the wrong checksum")
    except DownloadError as error:
        if rebuild is None or not file.matches(data := rebuild()):
            raise MissingFileError(file, corrupt, error) from error
    keep(stored, data)
    return data, stored


def known_ranks(file: str) -> KnownFile:
    """Describe the rank file with this key in `CHECKSUMS`."""
    filename = f"{file}.tiktoken"
    url = f"{PUBLISHER}/{filename}" if file in PUBLISHED else None
    return KnownFile(file, filename, CHECKSUMS[file], url, _tiktoken_cache, read_vocabulary)


def rank_file(file: str, settings: Settings, progress: Progress | None) -> tuple[bytes, Path]:
    """Return a known rank file's bytes and its path. It is downloaded if it is not here."""
    rebuild = partial(_rebuild, file, settings, progress) if file in _REBUILDABLE else None
    return obtain(known_ranks(file), settings, progress, rebuild)


def recognise(data: bytes) -> str | None:
    """Return the name of the known rank file that has these bytes."""
    checksum = sha256(data).hexdigest()
    return next((file for file, known in CHECKSUMS.items() if known == checksum), None)


def read_vocabulary(path: Path) -> bytes:
    """Read a rank file, without the byte-order mark and CRLF that Windows tools may have added."""
    data = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data  # the test is far quicker


def _tiktoken_cache() -> str:
    default = os.environ.get("DATA_GYM_CACHE_DIR", in_temporary_folder("data-gym-cache"))
    return os.environ.get("TIKTOKEN_CACHE_DIR", default)


def _rebuild(file: str, settings: Settings, progress: Progress | None) -> bytes:
    """Build r50k_base from GPT-2's vocab.json; p50k_base adds runs of 2 to 25 spaces.

    Returns no bytes if that file is not available or not usable.
    """
    from tokui.encodings.byte_alphabet import unspell
    from tokui.encodings.store.hub import HubSource
    from tokui.encodings.store.hub_client import HubClient

    client = HubClient(HubSource(_GPT2_REPOSITORY), settings, progress)
    try:
        vocabulary = json.loads(client.fetch("vocab.json") or b"")
        ranks = {unspell(spelling): id for spelling, id in dict(vocabulary).items() if id != 50256}
    except (DownloadError, ValueError, TypeError, RecursionError):
        return b""
    if file == "p50k_base":
        ranks |= {b" " * length: 50255 + length for length in range(2, 26)}
    return "".join(f"{b64encode(piece).decode()} {id}\n" for piece, id in ranks.items()).encode()
