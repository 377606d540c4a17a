"""The outline of a folder: its files' tokens, added up by subfolder."""

import time
from pathlib import Path

from tokui.analysis.many_files import FileBatch, count_files, find_files
from tokui.analysis.outline.source import Arrangement, OutlineSource, SourceOptions
from tokui.analysis.outline.tree import (
    BY_TOKENS,
    FILE,
    FOLDER,
    MAX_DEPTH,
    Node,
    Outline,
    in_order,
)
from tokui.inputs.input import Input
from tokui.progress import Progress

_CLOCK_STEP = 2  # seconds: some file systems record times no finer than this


class FolderSource(OutlineSource):
    """Counts the files that `tokui count` counts. A second read counts only those that changed."""

    fills_in = opens_files = True

    def __init__(self, folder: Input, options: SourceOptions) -> None:
        super().__init__(folder, options)
        self.path = folder.path or Path()
        self._batch: FileBatch[int] = FileBatch()
        self._read_at = 0.0

    def read(self, progress: Progress) -> None:
        started = time.time()
        batch: FileBatch[int] = find_files([self.input], self.options.exclude)
        if counted := dict(self._batch.results):
            unchanged = {f for f in batch.sources if f in counted and self._is_unchanged(f)}
            batch.results += ((file, counted[file]) for file in unchanged)
            batch.sources = [file for file in batch.sources if file not in unchanged]
        self._batch, self._read_at = batch, started
        count_files(batch, lambda _: self.options.encoding.count_stream, progress)

    def outline(self, arrangement: Arrangement) -> Outline:
        encoding, batch = self.options.encoding, self._batch
        trust = encoding.trust
        root = Node(self.path.resolve().name, 0, kind=FOLDER, trust=trust)
        children: dict[tuple[str, ...], list[Node]] = {(): []}
        root.children = children[()]
        folders: dict[tuple[str, ...], Node] = {(): root}
        skip = len(self.path.parts)
        files = [(file.path.parts[skip:], file, n) for file, n in batch.results if file.path]
        for parts, file, tokens in sorted(files, key=lambda entry: entry[0]):
            depth = min(len(parts), MAX_DEPTH) - 1
            root.tokens += tokens
            for level in range(1, depth + 1):
                if (place := parts[:level]) not in folders:
                    children[place] = []
                    folders[place] = Node(place[-1], 0, children[place], FOLDER, trust)
                    children[place[:-1]].append(folders[place])
                folders[place].tokens += tokens
            label = "/".join(parts[depth:])
            children[parts[:depth]].append(
                Node(label, tokens, kind=FILE, trust=trust, target=file.path)
            )
        notes = batch.notes()
        if len(batch.skipped) > 1:
            notes.insert(len(batch.warnings), f"{len(batch.skipped):,} files were skipped.")
        return Outline(
            "folder",
            in_order(root, arrangement.order or BY_TOKENS),
            encoding.name,
            trust,
            detail="1 file" if len(files) == 1 else f"{len(files):,} files",
            notes=notes,
            errors=tuple(batch.errors),
        )

    def open(self, node: Node) -> Path | None:
        return node.target if isinstance(node.target, Path) else None

    def _is_unchanged(self, file: Input) -> bool:
        try:
            status = Path(file.name).stat()
        except OSError:
            return False
        return max(status.st_mtime, status.st_ctime) < self._read_at - _CLOCK_STEP
