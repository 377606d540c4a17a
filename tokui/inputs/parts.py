"""`FILE:NAME`: one call of a log, one request or row of several, or one string in a file."""

import json
from collections.abc import Iterator
from itertools import chain

from tokui.chat.formats.registry import listed_requests
from tokui.errors import InputError
from tokui.inputs.datasets import header_test
from tokui.inputs.logs.reader import Log
from tokui.inputs.raw import Kind, RawInput
from tokui.inputs.records import Record
from tokui.inputs.rows import RowReader, Syntax
from tokui.text.position import quoted


def text_of_part(whole: RawInput, kind: Kind, name: str) -> str:
    """The text of the part with this name."""
    if kind is Kind.TEXT:
        raise InputError(f"{whole.name} has no part {quoted(name)}", cure="name the whole file")
    return _numbered(whole, kind, name)


def _numbered(whole: RawInput, kind: Kind, name: str) -> str:
    """The JSON of a call, a request or a row."""
    noun = {Kind.LOG: "call", Kind.DATASET: "row"}.get(kind, "request")
    wanted = int(name) if name.isascii() and name.isdigit() and len(name) < 20 else 0
    first = last = 0
    for number, value in numbered_records(whole, kind, wanted):
        if number == wanted and isinstance(value, InputError):
            raise InputError(f"{whole.name}:{name}: {value.cause}", cure=value.cure)
        if number == wanted:
            return json.dumps(value, ensure_ascii=False)
        first, last = first or number, number
    cure = f"its {noun}s have the numbers {first:,} to {last:,}" if last else None
    raise InputError(f"{whole.name} has no {noun} {quoted(name)}", cure=cure)


def numbered_records(whole: RawInput, kind: Kind, wanted: int | None = None) -> Iterator[Record]:
    """In JSON Lines, a request's or a row's number is its line."""
    if kind is Kind.LOG:
        log = Log(whole).read()
        return ((n, log.body(call) if n == wanted else None) for n, call in enumerate(log.calls, 1))
    reader = RowReader(whole, header_test(()))
    records = chain.from_iterable(reader.batches())
    if kind is Kind.DATASET:
        return records
    found = [*records]
    if reader.syntax is Syntax.JSON_LINES and len(found) > 1:
        return iter(found)
    value = found[0][1] if len(found) == 1 else [value for _, value in found]
    return enumerate(listed_requests(value), 1)
