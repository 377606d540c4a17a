"""Tell from the start of an input what it holds. The app waits for this at every launch."""

import os
import re
from contextlib import suppress

from tokui.errors import InputError
from tokui.inputs.raw import Kind, RawInput
from tokui.inputs.records import MARK_BAD_BYTES
from tokui.inputs.rows import RowReader, Syntax, is_parquet, recording_kind
from tokui.text.io.files import MAX_BYTES

LINE_SUFFIXES = {".jsonl", ".ndjson"}
# JSON may have any name. Any text can look like CSV, so that is known only by its name.
_CSV_SUFFIXES = {".csv", ".tsv"}
_JSON_START = re.compile(r"\s*+(?:(?:```|~~~).*\n\s*+)?[{\[]")


def kind_of(opened: RawInput) -> Kind:
    """An input that cannot be read is a text, so that reading it gives the usual error."""
    if opened.path and os.path.isdir(opened.path):  # noqa: PTH112 (it never raises)
        return Kind.FOLDER
    with suppress(InputError):
        if is_parquet(opened):
            return Kind.DATASET
        with opened.stored() as stream:
            start = next(opened.decoded(stream, errors=MARK_BAD_BYTES))
        if recording_kind(start):
            return Kind.LOG
        if _JSON_START.match(start) or opened.suffixes & (LINE_SUFFIXES | _CSV_SUFFIXES):
            return _kind_of_rows(opened)
    return Kind.TEXT


def is_log_without_usage(opened: RawInput, kind: Kind) -> bool:
    """Whether it is JSON Lines of several requests, or a recording that is still empty."""
    if kind is not Kind.REQUESTS:
        return opened.size == 0 and ".jsonl" in opened.suffixes
    reader = RowReader(opened)
    return len(reader.peek(2)) == 2 and reader.syntax is Syntax.JSON_LINES


def _kind_of_rows(opened: RawInput) -> Kind:
    # Imported here, so that an ordinary text does not wait for them.
    from tokui.chat.formats.registry import holds_requests
    from tokui.inputs.datasets import is_dataset, sample
    from tokui.inputs.logs.reader import format_of_line

    reader = RowReader(opened)
    values = [value for _, value in sample(reader.batches(last_time=False))]
    if reader.syntax is Syntax.CSV and not opened.suffixes & _CSV_SUFFIXES:
        return Kind.TEXT
    rows = [value for value in values if not isinstance(value, InputError)]
    # One object is more likely a request with its reply, unless the name says otherwise.
    may_be_log = len(values) > 1 or opened.suffixes & {*LINE_SUFFIXES, ".log"}
    if may_be_log and any(isinstance(row, dict) and format_of_line(row) for row in rows):
        return Kind.LOG
    # Many JSON files have records with a text. Those that the editor can open go there.
    is_large = opened.is_compressed or (opened.size or 0) > MAX_BYTES
    may_be_texts = reader.syntax is not Syntax.JSON or is_large
    if len(values) > 1 and is_dataset(rows, may_be_texts=may_be_texts):
        return Kind.DATASET
    is_one_list = reader.syntax is Syntax.JSON and holds_requests(rows)
    return Kind.REQUESTS if is_one_list or any(map(holds_requests, rows)) else Kind.TEXT
