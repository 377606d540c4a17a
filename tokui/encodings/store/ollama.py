"""The models that Ollama has on this machine. tokui reads its files, and never asks its server."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tokui.encodings.base import Encoding
from tokui.encodings.formats.model_config import CONFIG_FILES
from tokui.encodings.formats.reading import read_bytes, read_json
from tokui.encodings.formats.registry import load_path
from tokui.encodings.store.model_folders import load_files
from tokui.errors import InputError, UnavailableError
from tokui.settings import did_you_mean

PREFIX = "ollama:"

_SERVICE_FOLDER = "/usr/share/ollama/.ollama/models"
_LAYOUTS = ("manifests-v2", "manifests")  # the newer one first
_OWN_HOSTS = ("ollama.com", "registry.ollama.ai")
_GGUF_LAYER = "application/vnd.ollama.image.model"
_TOKENIZER = "tokenizer.json"
_DIGEST = re.compile(r"sha256[:-]([0-9a-fA-F]{64})")


def ollama_models() -> dict[str, Path]:
    """Return each model's name, as `ollama:NAME[:TAG]`, with the path of its manifest."""
    models: dict[str, Path] = {}
    for root in _roots():
        for layout in _LAYOUTS:
            for manifest in _files_in(root / layout):
                *path, tag = manifest.parts[-4:]
                models.setdefault(_shortest(f"{'/'.join(path)}:{tag}"), manifest)
    return models


def find_manifest(name: str) -> Path | None:
    """Find a model by any form of its name, in any letter case."""
    wanted = _shortest(name[len(PREFIX) :].strip().lower())
    return next((path for known, path in ollama_models().items() if known.lower() == wanted), None)


def has_tokenizer(manifest: Path) -> bool:
    """Whether a model's tokenizer is on this machine. That of a model in the cloud is not."""
    root = manifest.parents[4]
    try:
        return any(
            (layer.get("mediaType") == _GGUF_LAYER or layer.get("name") == _TOKENIZER)
            and _blob(layer, root).is_file()
            for layer in _layers(read_json(manifest), root)
        )
    except (InputError, OSError):
        return False


def load_ollama(name: str) -> Encoding:
    encoding = _load(name)
    why = "Ollama may write the prompt with a template of its own; the model file's is assumed"
    return encoding.changed(template=replace(encoding.template, assumption=why))


def _load(name: str) -> Encoding:
    manifest = find_manifest(name)
    if manifest is None:
        folders = " or ".join(map(str, _roots()))
        near = did_you_mean(name, ollama_models())
        raise UnavailableError(
            f"{name} is not among the Ollama models in {folders}{near}",
            cure="get it with `ollama pull`, or set OLLAMA_MODELS to the folder that has it",
        )
    root = manifest.parents[4]
    layers = list(_layers(read_json(manifest), root))
    for layer in layers:
        if layer.get("mediaType") == _GGUF_LAYER and _blob(layer, root).is_file():
            return load_path(_blob(layer, root))
    # A model for Apple's MLX has no GGUF file. It has the files of a Hub repository.
    blobs = {
        filename: _blob(layer, root)
        for filename in (_TOKENIZER, *CONFIG_FILES)
        for layer in layers
        if layer.get("name") == filename
    }
    if _TOKENIZER not in blobs:
        raise UnavailableError(
            f"{name} has no tokenizer on this machine: it runs in Ollama's cloud, "
            "or its download is not complete"
        )
    encoding = load_files({filename: read_bytes(path) for filename, path in blobs.items()})
    return encoding.changed(info=replace(encoding.info, source=str(blobs[_TOKENIZER])))


def _roots() -> list[Path]:
    own = os.environ.get("OLLAMA_MODELS")
    folders = [own] if own else ["~/.ollama/models", _SERVICE_FOLDER]
    return [Path(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.glob("*/*/*/[!.]*") if path.is_file())
    except OSError:  # the folder of the system's service may be closed to this user
        return []


def _shortest(name: str) -> str:
    """Leave out the parts of a name that have their default: the host, `library` and `latest`."""
    for default in (*_OWN_HOSTS, "library"):
        name = name.removeprefix(f"{default}/")
    return PREFIX + name.removesuffix(":latest")


def _layers(manifest: Any, root: Path) -> Iterator[dict[str, Any]]:
    """Yield a manifest's layers. A list of manifests holds its members, or names their blobs."""
    yield from _objects(manifest, "layers")
    for child in _objects(manifest, "manifests"):
        if "layers" in child:
            yield from _objects(child, "layers")
        elif _blob(child, root).is_file():
            yield from _objects(read_json(_blob(child, root)), "layers")


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    items = parent.get(key) if isinstance(parent, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _blob(entry: dict[str, Any], root: Path) -> Path:
    digest = _DIGEST.fullmatch(str(entry.get("digest")))
    if digest is None:
        raise InputError(f"an Ollama manifest in {root} is corrupt: a digest is not a SHA-256")
    return root / "blobs" / f"sha256-{digest[1]}"
