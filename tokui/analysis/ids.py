"""Read and write lists of ids in the forms that people copy and paste."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from tokui.encodings.base import Encoding
from tokui.errors import InputError

IGNORED_LABEL = -100  # the label that a trainer's loss ignores
LABELS_FIELD = "labels"
ID_FIELD_NAMES = "input_ids|ids|prompt_token_ids|token_ids|output_token_ids|output_ids"

_FIELD = re.compile(
    rf"""\b({ID_FIELD_NAMES}|{LABELS_FIELD})["']?\s*+[:=]\s*+"""
    r"(?:<tf\.Tensor:[^<>]{0,80}?numpy=)?(?:[\w.]{1,40}\((?:'\w', )?)?(?=[\[(])"
)
_BRACKET = re.compile(r"[\[\]()]")
_WRAPPING = re.compile(
    r"\b(?:dtype|device|shape)\s*+=\s*+(?:\([\d, ]*+\)|[^,)\s]+)"  # how arrays describe themselves
    r"|(?<![\w.])[A-Za-z_][\w.]*+\("
    r"|<tf\.Tensor:|\bnumpy=|(?<=\))>"
    r"|[(),;，]"
)
_SQUARE_BRACKET = re.compile(r"([\[\]])")
_ID = re.compile(r"-?[0-9]{1,18}")


def parse_ids(text: str) -> list[int]:
    """Read all the ids of a text as one sequence. Labels are left out."""
    lists = [written for name, written in id_fields(text) if name != LABELS_FIELD] or [text]
    return [id for written in lists for row in parse_id_rows(written) for id in row]


def id_fields(text: str) -> Iterator[tuple[str, str]]:
    """Find the named lists in JSON or in a printed object. Yields each name and its list."""
    end = 0
    while field := _FIELD.search(text, end):
        depth = 0
        for bracket in _BRACKET.finditer(text, field.end()):
            depth += 1 if bracket[0] in "[(" else -1
            if depth == 0:
                end = bracket.end()
                break
        else:
            raise InputError(f"the list of {field[1]} is cut off", cure="paste all of it")
        yield field[1], text[field.end() : end]


def parse_id_rows(text: str) -> list[list[int]]:
    """Read `[1, 2]`, `1 2` or `tensor([[1, 2]])`. Each list inside another list is a row.

    Ids that are merely on several lines are one row.
    """
    rows: list[list[int]] = []
    row: list[int] = []
    depth, previous = 0, ""
    for part in filter(None, map(str.strip, _SQUARE_BRACKET.split(_WRAPPING.sub(" ", text)))):
        if part in ("[", "]"):
            is_inner = depth >= (1 if part == "[" else 2)
            if is_inner and (row or previous + part == "[]"):
                rows.append(row)
                row = []
            depth = depth + 1 if part == "[" else max(depth - 1, 0)
        else:
            row += _numbers(part.split())
        previous = part
    return [*rows, row] if row or not rows else rows


def _numbers(words: list[str]) -> list[int]:
    wrong = next(filterfalse(_ID.fullmatch, words), None)
    if wrong == "...":
        raise InputError(
            "the list was shortened with “...”", cure="print all of it, as with .tolist()"
        )
    if wrong:
        raise InputError(
            f"“{wrong[:40]}” is not an id", cure="ids are whole numbers, as in [1, 2, 3]"
        )
    return list(map(int, words))


def format_ids(ids: Sequence[int], form: str, encoding: Encoding) -> str:
    """Write ids in one of the copy formats."""
    if form == "pieces":
        return json.dumps([piece_string(encoding, id) for id in ids], ensure_ascii=False)
    if form == "json":
        return json.dumps(list(ids))
    return ("\n" if form == "lines" else " ").join(map(str, ids))


def piece_string(encoding: Encoding, id: int) -> str:
    r"""Write a piece for JSON or the clipboard. Part of a character is written as in \xf0."""
    return encoding.known_piece(id).decode("utf-8", "backslashreplace")
