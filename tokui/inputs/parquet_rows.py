"""Rows from Parquet, through pyarrow."""

import json
import zlib
from collections.abc import Callable
from typing import Any, BinaryIO

from tokui.errors import InputError, UnavailableError
from tokui.inputs.records import BATCH_CHARACTERS, Batches, parse_line

_JSON_TYPE = "extension<arrow.json>"
_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20  # without a buffer, pyarrow reads a whole row group into memory


def parquet_rows(stream: BinaryIO, name: str, first: int, done: Callable[[float], None]) -> Batches:
    """The rows from about row `first` on. `done` is told the share of the file that was read."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError as error:
        raise UnavailableError(
            f"{name} is a Parquet file, and reading it needs an extra package",
            cure="run `pip install pyarrow`, or install tokui with its parquet extra",
        ) from error

    failures = pyarrow.ArrowException, OSError, ValueError, OverflowError
    try:
        file = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    except failures as error:
        raise InputError(f"{name}: this Parquet file is damaged or cut off: {error}") from error
    end = 1
    for group in range(file.num_row_groups):
        number, end = end, end + file.metadata.row_group(group).num_rows
        if end <= first:
            continue
        try:
            for table in file.iter_batches(_BATCH_ROWS, [group], use_threads=False):
                step = max(len(table) * BATCH_CHARACTERS // max(table.nbytes, 1), 1)
                for start in range(0, len(table), step):
                    rows = table.slice(start, step)
                    done((number + len(rows) - 1) / file.metadata.num_rows)
                    if number + len(rows) > first:
                        yield [*enumerate(_plain(rows), number)]
                    number += len(rows)
        except failures as error:
            cause = f"rows {number:,} to {end - 1:,} cannot be read: {str(error)[:200]}"
            yield [(number, InputError(cause))]


def _plain(table: Any) -> list[Any]:
    """The rows as JSON values. Parquet stores a field that an object lacks as null."""

    def present(members: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in members.items() if value is not None}

    def as_text(value: object) -> object:
        if not isinstance(value, bytes):
            return str(value)
        try:
            return value.decode()
        except UnicodeDecodeError:
            return {"checksum": zlib.crc32(value)}  # an image or a sound

    rows = table.to_pylist()
    parsed = json.loads(json.dumps(rows, default=as_text), object_hook=present)
    for column in table.schema:
        for row in parsed if _JSON_TYPE in str(column.type) else ():
            row[column.name] = _with_json_read(row.get(column.name), column.type)
    # At the top of a row, a null is kept: it is an empty cell, and the column is still there.
    return [dict.fromkeys(row) | members for row, members in zip(rows, parsed, strict=True)]


def _with_json_read(value: Any, kind: Any) -> Any:
    """A value in which each text of Arrow's JSON type is replaced by what it holds."""
    if isinstance(value, str) and str(kind) == _JSON_TYPE:
        return value if isinstance(inner := parse_line(value.strip()), InputError) else inner
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return [_with_json_read(item, kind.value_type) for item in value]
    if isinstance(value, dict) and kind.num_fields:
        return {key: _with_json_read(item, kind.field(key).type) for key, item in value.items()}
    return value
