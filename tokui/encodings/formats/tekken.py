"""Mistral's tekken.json: ranks, a pattern and special tokens in one file."""

import re
from pathlib import Path
from typing import Any

from tokui.encodings.base import Encoding
from tokui.encodings.formats.model_config import read_model_config
from tokui.encodings.formats.reading import head_text, read_json
from tokui.encodings.store.rank_specs import RankSpec
from tokui.errors import InputError

_OWN_KEY = re.compile(r'"(token_bytes|default_num_special_tokens|is_control)"\s*:\s*["\dtf]')
_MOST_SPECIAL_TOKENS = 100_000
# The special tokens of the older files, which do not list them.
_DEFAULT_SPECIAL_TOKENS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]"),
    *("[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),
    "[TOOL_CONTENT]",
)


def matches(path: Path, head: bytes) -> bool:
    text = head_text(head)
    return text.lstrip().startswith("{") and bool(_OWN_KEY.search(text))


def load(path: Path) -> Encoding:
    from tokui.encodings.adapters.tiktoken_encoding import RankEncoding

    content = read_json(path)
    try:
        spec, ranks = _read(content)
    except (KeyError, TypeError, ValueError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not a usable tekken.json: {problem}") from error
    del content  # it takes ten times the memory of the ranks
    encoding = RankEncoding(str(path), spec, ranks, str(path))
    if "<pad>" in spec.special_tokens:
        encoding = encoding.with_roles(pad_token=[spec.special_tokens["<pad>"]])
    return read_model_config(path.parent).describe(encoding)


def _read(content: Any) -> tuple[RankSpec, bytes]:
    """The file as a rank file. The special tokens come first, so each rank moves up."""
    config = content["config"]
    first, size = config["default_num_special_tokens"], config["default_vocab_size"]
    if not 0 <= first <= min(size, _MOST_SPECIAL_TOKENS):
        raise ValueError(f"it cannot have {first} special tokens")
    names = dict(enumerate(_DEFAULT_SPECIAL_TOKENS))
    if content.get("special_tokens") is not None:
        names = {token["rank"]: str(token["token_str"]) for token in content["special_tokens"]}
    special = {names.get(id, f"<SPECIAL_{id}>"): id for id in range(first)}
    bos, eos = ((special[name],) if name in special else () for name in ("<s>", "</s>"))
    entries = content["vocab"][: size - first]
    ranks = "".join(f"{entry['token_bytes']} {entry['rank'] + first}\n" for entry in entries)
    return RankSpec("tekken", config["pattern"] + "", special, frame=(bos, eos)), ranks.encode()
