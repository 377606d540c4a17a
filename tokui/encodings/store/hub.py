"""A Hub repository: its address, its files in the store, and its files in huggingface_hub's cache.

In the store, `FILE.sha256` is beside each file. An empty `FILE.absent` notes that the repository
lacks it. The cache is only read, and without importing huggingface_hub, which takes longer than a
whole count.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote

from tokui.encodings.store.download import keep, store_folder
from tokui.errors import UnavailableError
from tokui.settings import Settings

COMMIT_FILE = "commit.txt"
RepositoryFiles = Mapping[str, bytes | None]  # by name; None for a file that the repository lacks

_WORD = r"\w(?:[\w.-]{0,94}\w)?"
_FOLDERS = rf"{_WORD}(?:/{_WORD}){{0,7}}"
_SPELLINGS = (
    rf"(?P<repository>{_WORD}/{_WORD})@(?P<revision>refs/\w+/\w+|{_WORD})/(?P<folder>{_FOLDERS})",
    rf"(?P<repository>{_WORD}/{_WORD})(?:/(?P<folder>{_FOLDERS}))?(?:@(?P<revision>{_FOLDERS}))?",
)


@dataclass(frozen=True, slots=True)
class HubSource:
    """A Hub repository at one revision, or a subfolder of it."""

    repository: str
    revision: str = "main"
    subfolder: str = ""

    @classmethod
    def parse(cls, name: str) -> "HubSource | None":
        """Read OWNER/NAME[/SUBFOLDER][@REVISION] or OWNER/NAME@REVISION/SUBFOLDER."""
        is_reference = re.search(r"@refs/\w+/\w+\Z", name)  # refs/pr/1 is not refs with a subfolder
        for spelling in _SPELLINGS[1:] if is_reference else _SPELLINGS:
            if found := re.fullmatch(spelling, name, re.ASCII):
                repository = found["repository"]
                if "--" in repository or ".." in name or repository.endswith(".git"):
                    return None
                return cls(repository, found["revision"] or "main", found["folder"] or "")
        return None

    @classmethod
    def of_stored(cls, relative: Path) -> "HubSource":
        """Return the source of a folder, given its path inside the store's `hub` folder."""
        owner, name, *folders = relative.parts
        name, _, revision = name.partition("@")
        return cls(f"{owner}/{name}", unquote(revision) or "main", "/".join(folders))

    def __str__(self) -> str:
        path = "/".join(filter(None, (self.repository, self.subfolder)))
        if self.revision == "main":
            return path
        return f"{path}@{self.revision}"

    def folder(self, settings: Settings) -> Path:
        """Return its folder in the store."""
        suffix = "" if self.revision == "main" else f"@{quote(self.revision, safe='')}"
        return store_folder(settings) / "hub" / (self.repository + suffix) / self.subfolder


class CorruptFileError(UnavailableError):
    """A stored file does not match its checksum."""


def stored_sources(store: Path) -> Iterator[tuple[HubSource, Path]]:
    """Yield each source that has a folder in a store, with that folder."""
    root = store / "hub"
    for folder in sorted({path.parent for path in root.glob("*/*/**/*.sha256")}):
        yield HubSource.of_stored(folder.relative_to(root)), folder


def read_stored(folder: Path, filenames: tuple[str, ...]) -> dict[str, bytes | None]:
    """Read and check those of the named files that the store knows about."""
    files: dict[str, bytes | None] = {}
    for name in filenames:
        if os.path.lexists(folder / name):
            files[name] = _checked(folder / name)
        elif os.path.lexists(folder / f"{name}.absent"):
            files[name] = None
    return files


def keep_files(folder: Path, files: RepositoryFiles) -> None:
    """Store files, the first of them last: once the vocabulary is there, all the rest are."""
    for name, data in reversed(list(files.items())):
        if data is None:
            keep(folder / f"{name}.absent", b"")
            (folder / name).unlink(missing_ok=True)
        else:
            keep(folder / f"{name}.sha256", sha256(data).hexdigest().encode())
            keep(folder / name, data)


def _checked(path: Path) -> bytes:
    try:
        data, checksum = path.read_bytes(), Path(f"{path}.sha256").read_bytes().strip()
    except OSError as error:
        raise CorruptFileError(f"{path} is corrupt (it or its checksum cannot be read)") from error
    if sha256(data).hexdigest().encode() != checksum:
        raise CorruptFileError(f"{path} is corrupt (its checksum is wrong)")
    return data


def cached_sources() -> Iterator[HubSource]:
    for folder in sorted(_cache_folder().glob("models--*--*")):
        if source := HubSource.parse(folder.name.removeprefix("models--").replace("--", "/")):
            yield source


def cached_commit(source: HubSource) -> str | None:
    """Return the commit that the cache holds for a source's revision."""
    folder = _repository_folder(source)
    try:
        commit = (folder / "refs" / source.revision).read_text("ascii").strip()
    except (OSError, ValueError):
        commit = source.revision
    is_there = commit.isalnum() and os.path.isdir(folder / "snapshots" / commit)  # noqa: PTH112
    return commit if is_there else None


def cached_folder(source: HubSource) -> Path | None:
    """Return the folder that holds the cached files of a source."""
    commit = cached_commit(source)
    return _repository_folder(source) / "snapshots" / commit / source.subfolder if commit else None


def is_known_absent(source: HubSource, filename: str) -> bool:
    """Whether the cache has noted that the repository does not have a file."""
    commit = cached_commit(source)
    notes = _repository_folder(source) / ".no_exist"
    return commit is not None and os.path.lexists(notes / commit / source.subfolder / filename)


def _repository_folder(source: HubSource) -> Path:
    return _cache_folder() / f"models--{source.repository.replace('/', '--')}"


def _cache_folder() -> Path:
    variables = os.environ
    home = (
        variables.get("HF_HOME") or f"{variables.get('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    )
    folder = (
        variables.get("HF_HUB_CACHE") or variables.get("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    )
    return Path(os.path.expandvars(os.path.expanduser(folder)))  # noqa: PTH111
