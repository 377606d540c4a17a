"""Rows from Parquet, through pyarrow."""

import json
from collections.abc import Callable
from typing import Any, BinaryIO

from tokui.errors import InputError, UnavailableError
from tokui.inputs.records import BATCH_CHARACTERS, Batches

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
            cure="install it with `pip install 'tokui[parquet]'`",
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
                        yield [*enumerate(_plain(rows.to_pylist()), number)]
                    number += len(rows)
        except failures as error:
            cause = f"rows {number:,} to {end - 1:,} cannot be read: {str(error)[:200]}"
            yield [(number, InputError(cause))]


def _plain(rows: list[Any]) -> Any:
    """The rows as JSON values. Parquet stores a field that an object lacks as null."""

    def present(members: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in members.items() if value is not None}

    def as_text(value: object) -> str | None:
        if not isinstance(value, bytes):
            return str(value)
        try:
            return value.decode()
        except UnicodeDecodeError:
            return None  # an image or a sound

    parsed = json.loads(json.dumps(rows, default=as_text), object_hook=present)
    # At the top of a row, a null is kept: it is an empty cell, and the column is still there.
    return [dict.fromkeys(row) | members for row, members in zip(rows, parsed, strict=True)]
