"""SentencePiece models, such as `tokenizer.model` and `spiece.model`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from tokui.count import assumed
from tokui.encodings.base import Encoding
from tokui.encodings.formats.model_config import ModelConfig, read_model_config
from tokui.encodings.formats.reading import read_bytes
from tokui.encodings.tokens import AddedToken

# A protocol buffer whose first field is a piece: a length, the piece's text, and then its score.
_FIRST_PIECE = re.compile(rb"\n[\x08-\x7f]\n[\x01-\x7f].{1,127}?\x15", re.DOTALL)


def matches(path: Path, head: bytes) -> bool:
    return bool(_FIRST_PIECE.match(head))


def load(path: Path) -> Encoding:
    config = read_model_config(path.parent)
    has_better_file = os.path.isfile(path.with_name("tokenizer.json"))  # noqa: PTH113
    # XLM-R and its relatives use this name, and their ids are one higher than the file's.
    if has_better_file or path.name == "sentencepiece.bpe.model":
        encoding = build(read_bytes(path), str(path), config)
        return encoding.changed(
            trust=assumed(
                f"These are the ids of {path.name} itself. Some models number their tokens "
                "differently, so use the model's tokenizer.json if you can."
            )
        )
    return build(read_bytes(path), str(path), config, _in_order(config.added_tokens()))


def build(
    model: bytes, source: str, config: ModelConfig, added: Sequence[AddedToken] = ()
) -> Encoding:
    from tokui.encodings.adapters.sentencepiece_encoding import SentencePieceEncoding

    encoding = SentencePieceEncoding(source, model, source, added)
    opening, closing = encoding.configured(bos_eos=True).frame
    encoding = encoding.with_roles(bos_token=opening, eos_token=closing)
    encoding = encoding.with_frame(
        opening if config.settings.get("add_bos_token", True) else (),
        closing if config.settings.get("add_eos_token", True) else (),
    )
    return config.describe(encoding)


def _in_order(added: list[AddedToken]) -> list[AddedToken]:
    """The tokens in the order of their ids. T5 numbers its extra ids from the last to the first."""
    extra = [token for token in added if token.content.startswith("<extra_id_")]
    return [*reversed(extra), *(token for token in added if token not in extra)]
