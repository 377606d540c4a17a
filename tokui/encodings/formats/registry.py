"""The kinds of tokenizer file, and the one function that loads any file or folder."""

import os
from pathlib import Path
from typing import Protocol

from tokui.encodings.base import Encoding
from tokui.encodings.formats import (
    gguf,
    rank_file,
    sentencepiece_model,
    tekken,
    tokenizer_json,
    vocab_json,
    vocab_txt,
)
from tokui.encodings.formats.reading import UnknownFormatError, read_bytes, read_head
from tokui.errors import InputError


class TokenizerFormat(Protocol):
    """A kind of tokenizer file: a module with these two functions."""

    def matches(self, path: Path, head: bytes) -> bool:
        """Whether the file is of this kind. `head` is its first 64 KiB, after gunzip."""

    def load(self, path: Path) -> Encoding:
        """The file's encoding. Import the tokenizer library here, not at the top of the module."""


# The first format that matches a file loads it.
FORMATS: tuple[TokenizerFormat, ...] = (
    gguf,
    sentencepiece_model,
    tekken,
    vocab_json,
    rank_file,
    vocab_txt,
    tokenizer_json,
)

# The names that a model's folder gives to its vocabulary, best first. Each entry lists the files
# that are needed together.
VOCABULARY_FILES = (
    ("tokenizer.json",),
    ("tekken.json",),
    ("vocab.json", "merges.txt"),
    ("tokenizer.model",),
    ("spiece.model",),
    ("sentencepiece.bpe.model",),
    ("vocab.txt",),
)
_OTHER_NAMES = ("*.model", "tokenizer.model.v*", "*.gguf")


def load_path(path: Path, name: str | None = None) -> Encoding:
    """Load a tokenizer file of any kind, told by its content, or the one in a model's folder.

    The encoding gets `name`, or else the path as its name.
    """
    name = name or str(path)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on too long a name
        path = _vocabulary_in(path)
    is_pipe = os.path.exists(path) and not path.is_file()  # noqa: PTH110
    return (_load_pipe(path) if is_pipe else _load_file(path)).changed(name=name)


def vocabulary_files_in(folder: Path) -> tuple[str, ...]:
    """Return the names of the files that make up the folder's best vocabulary. None is opened."""
    for names in VOCABULARY_FILES:
        if all(os.path.isfile(folder / name) for name in names):  # noqa: PTH113
            return names
    return ()


def _vocabulary_in(folder: Path) -> Path:
    """The file that holds the vocabulary in a model's folder."""
    if names := vocabulary_files_in(folder):
        return folder / names[0]
    for pattern in _OTHER_NAMES:
        match sorted(folder.glob(pattern)):
            case [only]:
                return only
            case [first, second, *_]:
                raise InputError(
                    f"{folder} has several tokenizer files, such as {first.name} and "
                    f"{second.name}; give the path of one"
                )
    wanted = ", ".join(" with ".join(names) for names in VOCABULARY_FILES)
    raise InputError(f"{folder} has no tokenizer file; tokui looks for {wanted} or a GGUF file")


def _load_file(path: Path) -> Encoding:
    head = read_head(path)
    for candidate in FORMATS:
        if candidate.matches(path, head):
            return candidate.load(path)
    raise UnknownFormatError(
        f"{path}: not a tokenizer file that tokui reads (tokenizer.json, GGUF, SentencePiece, "
        "tekken.json, vocab.json, vocab.txt or a rank file)"
    )


def _load_pipe(path: Path) -> Encoding:
    """A pipe can be read only once, so its content goes into a file first."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(read_bytes(path))
        return _load_file(copy)
