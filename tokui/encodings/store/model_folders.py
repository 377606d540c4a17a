"""What a model's folder holds, and where LM Studio keeps such folders."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tokui.encodings.base import Encoding
from tokui.encodings.formats.registry import load_path, vocabulary_files_in
from tokui.errors import InputError, UnavailableError
from tokui.settings import did_you_mean


def gguf_in(folder: Path) -> Path | None:
    """Return one GGUF file with the tokenizer of the model in a folder.

    All the sizes of a model have the same tokenizer. Of a model in several parts, the first part
    has it. An `mmproj` file reads images, and has none.
    """
    files = [*sorted(folder.glob("*.gguf")), *sorted(folder.glob("*/*.gguf"))]
    return next((path for path in files if "mmproj" not in path.name and path.is_file()), None)


def load_files(files: Mapping[str, bytes | None]) -> Encoding:
    """Load the first file as the vocabulary, with the others beside it, in a temporary folder."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="tokui-") as folder:
        for name, data in files.items():
            if data is not None:
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(data)
        try:
            return load_path(Path(folder, next(iter(files))))
        except InputError as error:  # the temporary folder means nothing to the user
            raise InputError(error.cause.replace(folder + os.sep, ""), cure=error.cure) from error


_HOMES = ("~/.lmstudio", "~/.cache/lm-studio")  # the second is older versions'


def _lm_studio_folders() -> Iterator[Path]:
    """The folder that was chosen in LM Studio's settings, and then its default folder."""
    for home in (Path(os.path.expanduser(name)) for name in _HOMES):  # noqa: PTH111
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            match json.loads((home / "settings.json").read_bytes()):
                case {"downloadsFolder": str(chosen)} if chosen and "\0" not in chosen:
                    yield Path(chosen).expanduser()
        yield home / "models"


def lm_studio_models() -> dict[str, Path]:
    """Return each model's name, as `lmstudio:PUBLISHER/MODEL`, with its tokenizer's file."""
    models: dict[str, Path] = {}
    for root in _lm_studio_folders():
        for folder in sorted(root.glob("*/*/")):
            names = vocabulary_files_in(folder)
            if path := gguf_in(folder) or (folder / names[0] if names else None):
                models.setdefault(f"lmstudio:{folder.parent.name}/{folder.name}", path)
    return models


def find_lm_studio_model(name: str) -> Path | None:
    """Find a model by its name, in any letter case."""
    models = lm_studio_models().items()
    return next((path for known, path in models if known.lower() == name.lower()), None)


def lm_studio_path(name: str) -> Path:
    if path := find_lm_studio_model(name):
        return path
    near = did_you_mean(name, lm_studio_models())
    raise UnavailableError(
        f"{name} is not among the LM Studio models in {next(_lm_studio_folders())}{near}",
        cure="if you keep them in another folder, give -e the path of the model's file",
    )
