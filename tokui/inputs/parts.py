"""`FILE:NAME`: one call of a log, one request or row of several, or one string in a file."""

import json
import re
from collections.abc import Iterator
from itertools import chain

from tokui.chat.formats.registry import listed_requests
from tokui.errors import InputError
from tokui.inputs.embedded.languages import CODE, JSON, language_of, strings_in
from tokui.inputs.embedded.variables import Values
from tokui.inputs.logs.reader import Log
from tokui.inputs.raw import Kind, RawInput
from tokui.inputs.records import Record
from tokui.inputs.rows import RowReader, Syntax
from tokui.settings import did_you_mean
from tokui.text.embedded import Embedded
from tokui.text.position import quoted

_LISTED = 20


def named_string(whole: RawInput, name: str, values: Values) -> Embedded:
    """The string with this name. A number that is no name is the string's line."""
    text = whole.read()
    strings = strings_of(whole, text, values)
    named = [string for string in strings if string.name in (name, f"line {name}")]
    if not named and name.isdecimal() and len(name) < 10 and language_of(whole.name) in CODE:
        lines = [0, *(end.end() for end in re.finditer(r"\n|\Z", text))][int(name) - 1 :]
        named = [s for s in strings if lines[1:] and s.span[0] < lines[1] and lines[0] < s.span[1]]
    if not named:
        raise no_such_string(whole.name, name, strings)
    return max(named, key=lambda string: len(string.value))


def strings_of(whole: RawInput, text: str, values: Values) -> list[Embedded]:
    """The strings in a version of a file. A file of no known language may be JSON."""
    language = language_of(whole.name) or (JSON if text.lstrip()[:1] in ("{", "[") else None)
    try:
        return strings_in(text, language, values) if language else []
    except InputError as error:
        raise error.at(whole.name) from error


def no_such_string(file: str, name: str, strings: list[Embedded]) -> InputError:
    names = [string.name for string in sorted(strings, key=lambda string: -len(string.value))]
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    cure = f"its strings are {', '.join(names[:_LISTED])}{more}" if names else "name the whole file"
    near = did_you_mean(name, names) if more else ""
    return InputError(f"{file} has no part {quoted(name)}{near}", cure=cure)


def numbered_part(whole: RawInput, kind: Kind, name: str) -> str:
    """The JSON of a call, a request or a row."""
    noun = {Kind.LOG: "call", Kind.DATASET: "row"}.get(kind, "request")
    wanted = int(name) if name.isascii() and name.isdigit() and len(name) < 20 else 0
    first = last = 0
    for number, value in numbered_records(whole, kind, wanted):
        if number == wanted and isinstance(value, InputError):
            raise value.at(f"{whole.name}:{name}")
        if number == wanted:
            return json.dumps(value, ensure_ascii=False)
        first, last = first or number, number
    cure = f"its {noun}s have the numbers {first:,} to {last:,}" if last else None
    raise InputError(f"{whole.name} has no {noun} {quoted(name)}", cure=cure)


def numbered_records(whole: RawInput, kind: Kind, wanted: int | None = None) -> Iterator[Record]:
    """In JSON Lines, a number is a line. Of a log, only the `wanted` call is built, or all."""
    if kind is Kind.LOG:
        log = Log(whole).read()
        calls = enumerate(log.calls, 1)
        return ((n, log.body_or_error(call) if wanted in (n, None) else None) for n, call in calls)
    reader = RowReader(whole)
    records = chain.from_iterable(reader.batches())
    if kind is Kind.DATASET:
        return records
    found = [*records]
    if reader.syntax is Syntax.JSON_LINES and len(found) > 1:
        return iter(found)
    value = found[0][1] if len(found) == 1 else [value for _, value in found]
    return enumerate(listed_requests(value), 1)
