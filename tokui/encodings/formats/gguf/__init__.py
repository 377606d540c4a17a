"""GGUF, the model files of llama.cpp, Ollama and LM Studio. The ids are llama.cpp's."""

from dataclasses import replace
from pathlib import Path

from tokui.encodings.base import Encoding
from tokui.encodings.formats.gguf.kinds import KINDS, corrected_kind
from tokui.encodings.formats.gguf.metadata import MAGIC, read_metadata
from tokui.encodings.formats.gguf.vocabulary import GgufVocabulary
from tokui.errors import InputError

_TEMPLATES = {"default": "tokenizer.chat_template", "tool_use": "tokenizer.chat_template.tool_use"}


def matches(path: Path, head: bytes) -> bool:
    return head.startswith(MAGIC)


def load(path: Path) -> Encoding:
    metadata = read_metadata(path)
    kind = corrected_kind(metadata)
    if kind in ("", "none", "no_vocab"):
        raise InputError(
            f"{path}: this GGUF file has no tokenizer",
            cure="give the model's main file, or the first part of a model in several parts",
        )
    if kind not in KINDS:
        raise InputError(
            f"{path}: tokui does not read the tokenizer kind {kind[:80]!r} "
            f"(it reads {', '.join(KINDS)})",
            cure="use the model's tokenizer.json",
        )
    vocabulary = GgufVocabulary(metadata)
    encoding = KINDS[kind](metadata, vocabulary)
    encoding = encoding.with_roles(
        pad_token=vocabulary.id_of("padding"), unk_token=vocabulary.id_of("unknown")
    )

    templates = {name: metadata.get(key, str, "") for name, key in _TEMPLATES.items()}
    sources = {name: source for name, source in templates.items() if source}
    architecture = metadata.get("general.architecture", str, "")
    length = metadata.get(f"{architecture}.context_length", int, 0)
    pre = encoding.info.pre or "default"
    info = replace(encoding.info, pre=pre, context_length=length if length > 0 else None)
    return encoding.changed(info=info, template=replace(encoding.template, sources=sources))
