"""Lists of ids as people copy and paste them."""

import json
import re
from collections.abc import Sequence

from tokui.encodings.base import Encoding
from tokui.errors import InputError

_FIELD = re.compile(r"""["']?\b(?:input_ids|ids)["']?\s*[:=]\s*[\w.]*\(?(\[[^A-Za-z]*\])""")
_WRAPPING = re.compile(
    r"\b(?:dtype|device|shape)\s*=\s*(?:\([\d, ]*\)|[^,)\s]+)"  # how arrays describe themselves
    r"|\b[A-Za-z_][\w.]*\("
    r"|<tf\.Tensor:|\bnumpy=|(?<=\))>"
    r"|[\[\](),;，]"
)
_ID = re.compile(r"-?[0-9]{1,18}")


def parse_ids(text: str) -> list[int]:
    """Read `[1, 2]`, `1 2`, `tensor([[1, 2]])`, or the ids of a tokenizer's printed result."""
    field = _FIELD.search(text)
    words = _WRAPPING.sub(" ", field[1] if field else text).split()
    for word in words:
        if word == "...":
            raise InputError("the list was shortened with “...”; print it whole, as with .tolist()")
        if not _ID.fullmatch(word):
            raise InputError(f"“{word[:40]}” is not an id; ids are whole numbers, as in [1, 2, 3]")
    return list(map(int, words))


def format_ids(ids: Sequence[int], form: str, encoding: Encoding) -> str:
    """Ids in one of the copy formats."""
    if form == "pieces":
        return json.dumps([piece_string(encoding, id) for id in ids], ensure_ascii=False)
    if form == "json":
        return json.dumps(list(ids))
    return ("\n" if form == "lines" else " ").join(map(str, ids))


def piece_string(encoding: Encoding, id: int) -> str:
    r"""A piece for JSON and the clipboard. Bytes that make no character are written as \xf0."""
    return encoding.known_piece(id).decode("utf-8", "backslashreplace")
