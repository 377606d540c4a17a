"""BERT's vocab.txt: a WordPiece vocabulary with one token on each line."""

import re
from pathlib import Path

from tokui.count import assumed
from tokui.encodings.base import Encoding
from tokui.encodings.formats.model_config import read_model_config
from tokui.encodings.formats.reading import head_text, read_lines
from tokui.encodings.tokens import AddedToken
from tokui.errors import InputError

_UNKNOWN_LINE = re.compile(r"^\[UNK\]\s*$", re.MULTILINE)
_SPECIAL_TOKENS = ("unk", "cls", "sep", "pad", "mask")


def matches(path: Path, head: bytes) -> bool:
    return path.name == "vocab.txt" or bool(_UNKNOWN_LINE.search(head_text(head)))


def load(path: Path) -> Encoding:
    from tokui.encodings.adapters import tokenizers_builders as builders
    from tokui.encodings.adapters.tokenizers_encoding import TokenizersEncoding

    vocabulary = {line.rstrip(" \t"): id for id, line in enumerate(read_lines(path))}
    config = read_model_config(path.parent)
    names = {f"{role}_token": f"[{role.upper()}]" for role in _SPECIAL_TOKENS} | config.tokens
    if names["unk_token"] not in vocabulary:
        raise InputError(f"{path}: not a usable vocab.txt: it has no line {names['unk_token']}")
    ids = {role: [vocabulary[name]] for role, name in names.items() if name in vocabulary}

    is_uncased = not any(
        entry.isalpha() and entry[0].isupper() for entry in vocabulary if entry.isascii()
    )
    tokenizer = builders.word_piece(vocabulary, names["unk_token"], lower_case=is_uncased)
    config.apply(tokenizer, [AddedToken(names[role]) for role in ids])
    encoding = TokenizersEncoding(str(path), tokenizer, str(path))
    encoding = encoding.with_frame(ids.get("cls_token", ()), ids.get("sep_token", ()))
    encoding = encoding.with_roles(**ids)
    if "do_lower_case" not in config.settings:
        guess = "turns text into lower case" if is_uncased else "keeps capital letters"
        encoding = encoding.changed(
            trust=assumed(
                f"No tokenizer_config.json beside {path.name} gives do_lower_case. From the "
                f"vocabulary, it is assumed that the model {guess}."
            )
        )
    return config.describe(encoding)
