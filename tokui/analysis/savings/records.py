"""Look inside JSON: for lists that would be shorter as CSV, and for the prompts that it holds."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from tokui.analysis.outline.tree import Span
from tokui.analysis.savings.findings import Candidate, Rule
from tokui.analysis.savings.json_spans import compact
from tokui.analysis.savings.repeats import MIN_LENGTH
from tokui.progress import stop_if_cancelled
from tokui.text.json_positions import members

MIN_RECORDS = 5
_MIN_FILLED = 0.8  # the share of the table's cells that the records must have
_MAX_LENGTH = 0.8  # CSV is suggested only if it is this much shorter than JSON with no spaces
_MAX_DEPTH = 3  # how many objects a list can be inside
_REQUEST_KEYS = ("messages", "tools", "content", "contents", "input", "parts")  # an API needs JSON
_PROMPT_KEYS = ("messages", "contents", "input", "conversations")


def lists_of_records(text: str, spans: Iterable[Span]) -> Iterator[Candidate]:
    """Lists that would be shorter as CSV. Inside an object, the CSV becomes a JSON string."""
    for span in spans:
        try:
            yield from _search(text, span, 0)
        except (RecursionError, ValueError):  # nested too deeply, or a number is too long
            continue


def prompts(text: str, span: Span, depth: int = 0) -> list[Span]:
    """The prompts in a JSON value: each request or list of messages, and each other string."""
    start = span[0]
    if text[start] not in "[{" or span[1] - start < 2 * MIN_LENGTH:
        return [span]
    try:
        if text[start] == "{":
            fields = _fields(text, start)
            inside = [value for _, value in fields]
            is_one = any(key in _PROMPT_KEYS and text[at] == "[" for key, (at, _) in fields)
        else:
            inside = [value for _, value in _fields(text, start)]
            first = _fields(text, inside[0][0]) if inside and text[inside[0][0]] == "{" else []
            is_one = "role" in dict(first)
    except (RecursionError, ValueError):
        return []
    if is_one:
        return [span]
    return [p for item in inside if depth < _MAX_DEPTH for p in prompts(text, item, depth + 1)]


def _search(text: str, span: Span, depth: int) -> Iterator[Candidate]:
    if text.count("{", *span) < MIN_RECORDS:
        return
    if text[span[0]] == "{" and depth < _MAX_DEPTH:
        for key, value in _fields(text, span[0]):
            if key not in _REQUEST_KEYS:
                yield from _search(text, value, depth + 1)
    elif text[span[0]] == "[" and (records := _records(text, span[0])):
        table = _as_csv(records)
        if table and len(table) <= _MAX_LENGTH * len(compact(text[span[0] : span[1]])):
            replacement = json.dumps(table, ensure_ascii=False) if depth else table
            yield Candidate(*span, Rule.CSV, replacement, f"{len(records):,} records as CSV")


def _records(text: str, start: int) -> list[dict[str, str]]:
    """The cells of each record in a list. Empty if the list holds anything else."""
    records = []
    for _, (item, _) in _fields(text, start):
        stop_if_cancelled()
        fields = _fields(text, item) if text[item] == "{" else []
        record = {key: _cell(text[first:end]) for key, (first, end) in fields}
        if not record or len(record) < len(fields) or {"role", "content"} <= record.keys():
            return []
        records.append(record)
    return records


def _as_csv(records: list[dict[str, str]]) -> str | None:
    columns = list(dict.fromkeys(key for record in records for key in record))
    filled = sum(map(len, records)) / (len(records) * len(columns))
    if len(records) < MIN_RECORDS or filled < _MIN_FILLED:
        return None
    out = io.StringIO()
    writer = csv.DictWriter(out, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue().removesuffix("\n")


def _cell(value: str) -> str:
    """A string without its quotes, nothing for null, and any other value as compact JSON."""
    if value.startswith('"'):
        return str(json.loads(value))
    return "" if value == "null" else compact(value) if value[0] in "[{" else value


def _fields(text: str, start: int) -> list[tuple[str, Span]]:
    """The keys of a well-formed object, or the indexes of a list, each with its value's place."""
    return [(str(member.key), (member.start, member.end)) for member in members(text, start)]
