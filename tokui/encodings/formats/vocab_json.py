"""vocab.json with merges.txt beside it: byte-level BPE as GPT-2 and RoBERTa were published."""

import os
import re
from pathlib import Path
from typing import Any

from tokui.count import assumed
from tokui.encodings import patterns
from tokui.encodings.base import Encoding
from tokui.encodings.byte_alphabet import BYTE_OF
from tokui.encodings.formats.model_config import read_model_config
from tokui.encodings.formats.reading import head_text, read_json, read_lines
from tokui.encodings.tokens import AddedToken
from tokui.errors import InputError

_ENTRY = r'\s*"(?:[^"\\]|\\.)*"\s*:\s*\d+\s*,'
_FIRST_ENTRIES = re.compile(rf"\s*\{{(?:{_ENTRY}){{8}}")
_MERGES_HEADER = "#version"
_PARTNERS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}
_ROBERTA_TOKENS = ("<s>", "<pad>", "</s>", "<unk>", "<mask>")
# transformers' classes that are known to split as GPT-2 does. GPT2Tokenizer is not among them:
# models that split in other ways, such as SmolLM2, name it too.
_SPLIT_AS_GPT2 = ("RobertaTokenizer", "BartTokenizer", "LongformerTokenizer")


def matches(path: Path, head: bytes) -> bool:
    text = head_text(head)
    return bool(_FIRST_ENTRIES.match(text)) or text.startswith(_MERGES_HEADER)


def load(path: Path) -> Encoding:
    from tokenizers import normalizers

    from tokui.encodings.adapters import tokenizers_builders as builders
    from tokui.encodings.adapters.tokenizers_encoding import TokenizersEncoding

    vocabulary_path, merges_path = _both_paths(path)
    vocabulary, config = _vocabulary(vocabulary_path), read_model_config(path.parent)
    merges = _merges(merges_path, vocabulary)
    kind = str(config.settings.get("tokenizer_class")).removesuffix("Fast")
    is_qwen = kind == "Qwen2Tokenizer"
    splitting = patterns.QWEN if is_qwen else patterns.GPT2
    tokenizer = builders.byte_level_bpe(vocabulary, merges, (splitting,))
    if is_qwen:
        tokenizer.normalizer = normalizers.NFC()
    is_roberta = all(name in vocabulary for name in _ROBERTA_TOKENS)
    usual = _ROBERTA_TOKENS if is_roberta else ("<|endoftext|>",)
    defaults = [AddedToken(name, lstrip=name == "<mask>") for name in usual if name in vocabulary]
    config.apply(tokenizer, defaults)

    encoding = config.describe(TokenizersEncoding(str(path), tokenizer, str(vocabulary_path)))
    if is_roberta:
        encoding = encoding.with_frame([vocabulary["<s>"]], [vocabulary["</s>"]])
    else:
        encoding = encoding.with_frame(*(config.added_id(end, tokenizer) for end in ("bos", "eos")))
    if not is_qwen and kind not in _SPLIT_AS_GPT2:
        encoding = encoding.changed(
            trust=assumed(
                f"{vocabulary_path.name} and {merges_path.name} do not say how to split a text "
                "into words, so GPT-2's way is assumed. "
                "Use the model's tokenizer.json if it has one."
            )
        )
    return encoding


def _both_paths(path: Path) -> tuple[Path, Path]:
    """The vocabulary and the merges, from the path of either one."""
    for vocabulary, merges in _PARTNERS.items():
        if path.name.endswith(merges):
            return path.with_name(path.name.removesuffix(merges) + vocabulary), path
        if path.name.endswith(vocabulary):
            return path, path.with_name(path.name.removesuffix(vocabulary) + merges)
    return path, path.with_name("merges.txt")


def _vocabulary(path: Path) -> dict[str, int]:
    vocabulary: Any = read_json(path)
    ids = list(vocabulary.values()) if isinstance(vocabulary, dict) else [None]
    if not all(type(id) is int and 0 <= id < 2**24 for id in ids) or len(set(ids)) < len(ids):
        raise InputError(f"{path}: not a usable vocab.json: each token needs an id of its own")
    is_byte_level = sum(character in vocabulary for character in BYTE_OF) > 200
    if not is_byte_level or "a</w>" in vocabulary:
        raise InputError(
            f"{path}: not a byte-level vocabulary like GPT-2's, so tokui cannot tell how to use it",
            cure="use the model's tokenizer.json",
        )
    return dict(vocabulary)


def _merges(path: Path, vocabulary: dict[str, int]) -> list[tuple[str, str]]:
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"{path} is missing", cure="put it beside the vocabulary")
    merges = []
    for number, line in enumerate(read_lines(path), 1):
        match line.split():
            case [left, right] if {left, right, left + right} <= vocabulary.keys():
                merges.append((left, right))
            case fields if fields and not line.startswith(_MERGES_HEADER):
                raise InputError(f"{path}: line {number} is not a pair from the vocabulary")
    return merges
