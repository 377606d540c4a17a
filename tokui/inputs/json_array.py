"""Rows from a JSON array, or from indented objects that follow each other."""

import json
import re
from collections.abc import Iterable
from typing import Any

from tokui.errors import InputError
from tokui.inputs.records import (
    BAD_BYTES,
    LONGEST_ROW,
    Batches,
    Record,
    at_least,
    bad_bytes_error,
    long_row_error,
)
from tokui.text.json_positions import DECODER, MAX_DEPTH, is_unfinished, value_start

_BETWEEN_ARRAYS = re.compile(r"(?:[\s\ufeff]++|\[\s*+\])*+")
_AFTER_ITEM = re.compile(r"\s*+([,\]]?)")


def json_items(pieces: Iterable[str], as_written: bool = False) -> Batches:
    """A row for each item of an array, or else for each value at the top of the file.

    After a syntax error there is no way to tell where the next row starts, so reading ends there.
    """
    pieces = iter(pieces)
    text, number, line, in_array = "", 1, 1, False
    while True:
        more = at_least(len(text) + 1, pieces)  # a long row is tried again at twice the length
        text, at = text + more, 0
        batch: list[Record] = []
        try:
            while True:
                value, at, in_array = _next_item(text, at, in_array, as_written)
                batch.append((number, value))
                number += 1
        except (ValueError, RecursionError) as error:
            failure = error
        yield batch
        if not (more or in_array) and _BETWEEN_ARRAYS.fullmatch(text, at):
            return
        if not more or len(text) - at > LONGEST_ROW or isinstance(failure, RecursionError):
            line += text.count("\n", 0, getattr(failure, "pos", at))
            cause = f"line {line:,}: {_cause(failure, text, is_too_long=bool(more))}"
            yield [(number, InputError(f"{cause}, so the rest of the file was not read"))]
            return
        text, line = text[at:], line + text.count("\n", 0, at)


def _next_item(text: str, at: int, in_array: bool, as_written: bool) -> tuple[Any, int, bool]:
    """A value, the position after it and its comma, and whether that is inside an array."""
    if not in_array and (gap := _BETWEEN_ARRAYS.match(text, at)):
        in_array = text.startswith("[", gap.end())
        at = gap.end() + in_array
    value, end = DECODER.raw_decode(text, value_start(text, at))
    if as_written:
        value = text[at:end].lstrip("\r\n")
    elif end - at > LONGEST_ROW:
        value = long_row_error()
    elif text.find(BAD_BYTES, at, end) >= 0:
        value = bad_bytes_error()
    if in_array and (after := _AFTER_ITEM.match(text, end)):
        if not after[1]:
            raise json.JSONDecodeError("a comma is missing", text, after.end())
        return value, after.end(), after[1] == ","
    return value, end, False


def _cause(failure: Exception, text: str, *, is_too_long: bool) -> str:
    if isinstance(failure, RecursionError):
        return f"the JSON is nested more than {MAX_DEPTH} levels deep"
    if not isinstance(failure, json.JSONDecodeError):
        return "a number in the row is too long"
    if not is_unfinished(text, failure.pos):
        return "this is not valid JSON (look for a comma, a quote or a bracket that is wrong)"
    return long_row_error().cause if is_too_long else "the file ends before the JSON is complete"
