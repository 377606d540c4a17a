"""Count or analyse many files and folders, and carry on past the files that cannot be read."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from tokui.errors import InputError
from tokui.inputs.input import Input
from tokui.progress import Progress, stop_if_cancelled
from tokui.text.io.files import BinaryFileError

_LISTED = 5  # skipped files that the notes name

T = TypeVar("T")
CountText = Callable[[Iterable[str]], int]  # such as `Encoding.count_stream`


@dataclass(slots=True)
class FileBatch(Generic[T]):
    """The files that some inputs stand for, and the results so far. The lists only grow."""

    sources: list[Input] = field(default_factory=list)  # with each folder replaced by its files
    has_folder: bool = False
    results: list[tuple[Input, T]] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # a name, and what it is
    errors: list[str] = field(default_factory=list)  # each starts with the file's name
    warnings: list[str] = field(default_factory=list)  # git could not be asked what is ignored

    @property
    def several(self) -> bool:
        """False for one file or text, whose error is raised and not collected."""
        return self.has_folder or len(self.sources) != 1

    def require_results(self) -> None:
        """Refuse a folder in which nothing was measured, so that a check does not pass on it."""
        if self.has_folder and not (self.results or self.errors):
            raise InputError("nothing was checked: no text file was found")

    def notes(self) -> list[str]:
        """Lines for the user about what was left out. The errors are not among them."""
        lines = [f"{name}: skipped, a {what}" for name, what in self.skipped[:_LISTED]]
        if len(self.skipped) > _LISTED:
            lines.append(f"and {len(self.skipped) - _LISTED:,} more skipped")
        return [*self.warnings, *lines]

    def left_out_as_json(self) -> dict[str, object]:
        skipped = [{"path": name, "reason": what} for name, what in self.skipped]
        return {"skipped": skipped, "errors": self.errors}


def find_files(
    inputs: Sequence[Input], exclude: Sequence[str] = (), *, stay_inside: bool = False
) -> FileBatch[T]:
    """Replace each folder by its files. `exclude` has patterns as in .gitignore.

    In a folder, a pattern starts from that folder. A file that is named is left out, too, if its
    path matches, so that `*.md --exclude README.md` works. With `stay_inside`, a link is skipped
    unless it leads to another file of the list.
    """
    batch: FileBatch[T] = FileBatch()
    for source in inputs:
        if source.path and os.path.isdir(source.path):  # noqa: PTH112 (it never raises)
            _add_folder(batch, source, exclude, stay_inside)
        elif (path := source.origin_path) and exclude and _is_excluded(path.as_posix(), exclude):
            batch.skipped.append((source.name, "file that is excluded"))
        else:
            batch.sources.append(source)
    return batch


def measure_files(
    batch: FileBatch[T], measure: Callable[[Input], T], progress: Progress | None = None
) -> FileBatch[T]:
    """Add `measure(source)` for each file to the batch, and return the batch.

    `progress` is called after each file, when its result is already in the batch.
    """
    return _measure(batch, lambda source, _: measure(source), progress)


def count_files(
    batch: FileBatch[int],
    counter_of: Callable[[Input], CountText],
    progress: Progress | None = None,
) -> FileBatch[int]:
    """Like `measure_files`, with the function that counts each file's text.

    The files are read in pieces, so they can have any size, and progress is reported within each.
    """

    def pieces(source: Input, advance: Callable[[int], None]) -> Iterator[str]:
        read = 0
        for piece in source.stream():
            stop_if_cancelled()
            advance(read)
            read += len(piece.encode(errors="replace"))
            yield piece

    return _measure(
        batch, lambda source, advance: counter_of(source)(pieces(source, advance)), progress
    )


def secret_files(batch: FileBatch[T], named: Collection[Input]) -> dict[str, str]:
    """The files from folders that must not leave this machine, each with the reason.

    A file that is binary or cannot be read is taken out of the batch here, so that no file is sent
    which was not searched.
    """
    from tokui.text.io.folders.secrets import has_secret_name, secret_in

    if batch.warnings:
        raise InputError(batch.warnings[0], cure="nothing was sent, so name the files to send")

    def why(source: Input) -> str | None:
        if source in named or source.path is None:
            return None
        if has_secret_name(source.path):
            return "it is named like a secret"
        end = ""
        for piece in source.stream():
            if key := secret_in(end := end[-100:] + piece):  # a key can lie across two pieces
                return f"it holds {key}"
        return None

    searched: FileBatch[str | None] = FileBatch(
        batch.sources, batch.has_folder, skipped=batch.skipped, errors=batch.errors
    )
    batch.sources = [source for source, _ in measure_files(searched, why).results]
    return {source.name: reason for source, reason in searched.results if reason}


def _measure(
    batch: FileBatch[T],
    measure: Callable[[Input, Callable[[int], None]], T],
    progress: Progress | None,
) -> FileBatch[T]:
    sizes = [source.size or 0 for source in batch.sources]
    total, done = sum(sizes), 0

    def report(name: str, size: int, read: int) -> None:
        if progress and total:
            progress(name, done + min(read, size), total)
        elif progress:  # the length of a pipe is not known
            progress(name, read, None)

    for source, size in zip(batch.sources, sizes, strict=True):
        stop_if_cancelled()
        advance = partial(report, source.name, size)
        try:
            batch.results.append((source, measure(source, advance)))
        except InputError as error:
            if not batch.several:
                raise
            if isinstance(error, BinaryFileError):
                batch.skipped.append((source.name, "binary file"))
            else:
                message = str(error).removeprefix(f"{source.name}: ")
                batch.errors.append(f"{source.name}: {message}")
        advance(size)
        done += size
    return batch


def _add_folder(
    batch: FileBatch[T], folder: Input, exclude: Sequence[str], stay_inside: bool
) -> None:
    from tokui.text.io.folders.listing import list_folder

    assert folder.path is not None
    listing = list_folder(folder.path, exclude)
    batch.has_folder = True
    # What a link may lead to: a file that is listed by its own name.
    listed = {os.path.realpath(p) for p in listing.files if stay_inside and not p.is_symlink()}
    for path in listing.files:
        if stay_inside and os.path.realpath(path) not in listed:
            listing.skipped[path] = "link to a file that is ignored, or out of the folder"
        else:
            batch.sources.append(Input(path, charset=folder.charset, unpacks=False))
    batch.skipped += ((str(path), what) for path, what in sorted(listing.skipped.items()))
    batch.errors += listing.errors
    batch.warnings += listing.warnings


def _is_excluded(path: str, exclude: Sequence[str]) -> bool:
    from tokui.text.io.folders.patterns import exclusions

    return exclusions(tuple(exclude)).covers(path)
