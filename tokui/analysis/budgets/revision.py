"""Read files as they were at a git revision, also under an earlier name.

tokui finds renames itself. `git diff` can run a repository's filters, does not see a file that is
not staged, and loses a file that has more than doubled.
"""

import io
import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tokui.errors import InputError
from tokui.inputs.streams import unpacked
from tokui.text.io.files import MAX_BYTES, read_stream, too_large
from tokui.text.io.folders.git import repository_root, run_git

# An earlier file is recognised by samples of its text. At least half must be in the new file.
_SAMPLES, _SAMPLE_LENGTH, _SHORTEST = 48, 16, 8


class EarlierFile(NamedTuple):
    """A file's text at the revision, and its path there if that was another."""

    text: str
    renamed_from: Path | None


class Revision:
    """One commit of the repository that a folder is in."""

    def __init__(self, folder: Path, name: str) -> None:
        top = repository_root(folder)
        if top is None:
            raise InputError(f"--against needs a git repository, and {folder} is not in one")
        self.name, self._top = name, top
        self._blobs: dict[str, tuple[str, int]] = {}  # by path: the file's id and its size
        self._samples: dict[str, tuple[list[str], int]] = {}  # by id: samples, and the length
        if tree := self._find_tree():
            for entry in os.fsdecode(run_git(top, "ls-tree", "-rlz", tree)).split("\0")[:-1]:
                facts, _, path = entry.partition("\t")
                mode, _, blob, size = facts.split()
                if mode.startswith("100"):  # not a link or a submodule
                    self._blobs[path] = blob, int(size) if size.isdigit() else 0

    def earlier(self, path: Path, current: str, charset: str | None = None) -> EarlierFile | None:
        """The file as it was, or None if it is new. `current` is its text now."""
        path = path.resolve()
        if repository_root(path.parent) != self._top:
            raise InputError(f"it is not part of this repository, so {self.name} does not have it")
        relative = path.relative_to(self._top).as_posix()
        old = relative if relative in self._blobs else self._old_name(relative, current, charset)
        if old is None:
            return None
        blob, size = self._blobs[old]
        name = f"its version at {self.name}"
        if size > MAX_BYTES:
            raise too_large(name)
        data = run_git(self._top, "cat-file", "blob", blob)
        text = read_stream(unpacked(io.BytesIO(data), name), name, charset)[0]
        if "\r\n" in current and "\r\n" not in text and self._converts_line_ends(relative):
            text = text.replace("\n", "\r\n")
        return EarlierFile(text, None if old == relative else self._top / old)

    @cached_property
    def _gone(self) -> list[str]:
        """The revision's files that are no longer on disk, or have been replaced by a link."""
        paths = ((name, self._top / name) for name in self._blobs)
        return [name for name, path in paths if os.path.islink(path) or not os.path.isfile(path)]  # noqa: PTH113, PTH114

    def _old_name(self, path: str, current: str, charset: str | None) -> str | None:
        """The file that is gone and that this one was made from, if there is one."""
        if not self._gone:
            return None
        # After `git mv`, the index has the old content under the new name.
        staged = run_git(self._top, "ls-files", "-s", "--", f":(literal){path}").split()[1:2]
        if moved := [old for old in self._gone if [self._blobs[old][0].encode()] == staged]:
            return moved[0]
        largest = min(8 * len(current), MAX_BYTES)  # twice the text, at 4 bytes for a character
        small = [old for old in self._gone if self._blobs[old][1] <= largest]
        same_name = [old for old in small if old.rpartition("/")[2] == path.rpartition("/")[2]]
        current = current.replace("\r", "")
        for names in (same_name, small):
            self._sample({self._blobs[old][0] for old in names} - self._samples.keys(), charset)
            scores = ((self._likeness(self._blobs[old][0], current), old) for old in names)
            score, best = max(scores, default=(0.0, ""))
            if score:
                return best
        return None

    def _sample(self, blobs: set[str], charset: str | None) -> None:
        """Read these files with one run of git, and keep samples of each."""
        request = "".join(f"{blob}\n" for blob in blobs).encode()
        reply = io.BytesIO(request and run_git(self._top, "cat-file", "--batch", input=request))
        while header := reply.readline().decode().split():
            data = reply.read(int(header[2]) + 1)[:-1] if header[1] == "blob" else b""
            try:
                text = read_stream(io.BytesIO(data), "", charset)[0].replace("\r", "").strip()
            except InputError:
                text = ""
            step = max(len(text) // _SAMPLES, 1)
            starts = range(0, max(len(text) - _SAMPLE_LENGTH, 0) + 1, step)
            samples = [text[at : at + _SAMPLE_LENGTH] for at in starts if len(text) >= _SHORTEST]
            self._samples[header[0]] = samples, len(text)

    def _likeness(self, blob: str, current: str) -> float:
        """The share of the old text that was kept, times its share of the new one. 0 if little."""
        samples, length = self._samples[blob]
        kept = sum(sample in current for sample in samples) / (len(samples) or 1)
        return kept * min(kept * length / len(current), 1) if kept >= 0.5 else 0

    def _find_tree(self) -> str | None:
        """The id of the revision's files. Before a repository's first commit, HEAD has none."""
        found = self._verified(self.name)
        if found is None and self.name == "HEAD":
            return None
        if found is None or (tree := self._verified(found + "^{commit}")) is None:
            raise InputError(
                f"git does not know the revision {self.name}",
                cure="in a shallow clone, fetch that revision first",
            )
        return tree

    def _verified(self, name: str) -> str | None:
        options = ("--verify", "--quiet", "--end-of-options")
        found = run_git(self._top, "rev-parse", *options, name, accept=(0, 1))
        return found.decode(errors="replace").strip() or None

    def _converts_line_ends(self, path: str) -> bool:
        """Whether git stores this file with LF when it has CRLF on disk, as it does on Windows."""
        row = run_git(
            self._top, "ls-files", "--eol", "--cached", "--others", "--", f":(literal){path}"
        )
        attribute = row.partition(b"\t")[0].partition(b"attr/")[2].strip()
        if attribute:
            return attribute != b"-text"
        setting = run_git(self._top, "config", "core.autocrlf", accept=(0, 1))
        return setting.strip().lower() in (b"true", b"input")
