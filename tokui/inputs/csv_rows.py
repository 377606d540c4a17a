"""Rows from CSV, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from tokui.errors import InputError
from tokui.inputs.records import (
    BAD_BYTES,
    BATCH_CHARACTERS,
    LONG_LINE,
    LONGEST_ROW,
    Batches,
    Record,
    bad_bytes_error,
    line_batches,
    long_row_error,
)

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # for a file with one column, whose commas a spreadsheet may not quote
_DECLARED = re.compile(r"sep=([,;\t|])\s*[\r\n]", re.IGNORECASE)  # Excel's first line
_TITLE_ROWS = 10  # the header is looked for in this many rows
_HEADER_CHARACTERS = 1 << 16
_NAME = re.compile(r"[\w :()/#-]{0,40}(?:\.\w+)*")


class _CsvLayout(NamedTuple):
    """How a CSV file is written."""

    delimiter: str
    is_spaced: bool  # a space follows each delimiter, as when people type the file
    header_row: int  # from 0, blank rows included


def csv_rows(head: str, pieces: Iterable[str], fields: Sequence[str], as_written: bool) -> Batches:
    """A row for each record under the header. `head` is the start of the text in `pieces`."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    delimiter, is_spaced, header_row = _layout(head[:_HEADER_CHARACTERS], fields)
    lines = chain.from_iterable(line_batches(pieces))
    taken: list[str] = []  # the lines of the current row, if they are wanted
    rows = _cells(_noted(lines, taken) if as_written else lines, delimiter, is_spaced)
    header = next(islice(rows, header_row, None), (1, []))[1]
    if isinstance(header, InputError):
        raise header
    while header and not header[-1].strip():  # a spreadsheet may add empty columns
        header.pop()
    names = _unique([name.strip() for name in header])
    batch: list[Record] = [(0, "".join(taken))] if as_written else []
    taken.clear()
    number = size = 0
    for line, cells in rows:
        if isinstance(cells, InputError) or any(map(str.strip, cells)):
            number += 1
            batch.append((number, "".join(taken) or _row(names, cells, line)))
            size += 0 if isinstance(cells, InputError) else sum(map(len, cells)) + 20
        taken.clear()
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _noted(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _cells(
    lines: Iterator[str], delimiter: str, is_spaced: bool = False
) -> Iterator[tuple[int, list[str] | InputError]]:
    """The cells of each record, with the line on which it starts."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last = reader.line_num
            place = f"line {line:,}" if last <= line else f"lines {line:,} to {last:,}"
            yield line, InputError(f"{place}: not valid CSV ({error})", cure="check the quotes")


def _row(names: list[str], cells: list[str] | InputError, line: int) -> Any:
    if isinstance(cells, InputError):
        return cells
    place = f"line {line:,}: "
    if any(BAD_BYTES in cell for cell in cells):
        return bad_bytes_error(place)
    if any(LONG_LINE.strip() in cell for cell in cells):
        return long_row_error(place)
    if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
        return InputError(
            f"{place}the header has {len(names)} cells, but this row has {len(cells)}"
        )
    return dict(zip(names, cells, strict=False))


def _unique(names: list[str]) -> list[str]:
    """The names of the columns. A name that came before gets its column's number."""
    first = {name: index for index, name in reversed([*enumerate(names)])}
    return [name if first[name] == i else f"{name} ({i + 1})" for i, name in enumerate(names)]


def _layout(head: str, fields: Sequence[str]) -> _CsvLayout:
    """Find the delimiter and the header. A title may stand above the header."""
    declared = _DECLARED.match(head)
    candidates = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        records = islice(_cells(io.StringIO(head, newline=""), delimiter), _TITLE_ROWS + 1)
        rows = [cells if isinstance(cells, list) else [] for _, cells in records]
        if declared:
            rows[0] = []
        for index, cells in enumerate(rows[:_TITLE_ROWS]):
            if any(cells) and (not any(map(any, rows[:index])) or _is_under_title(rows, index)):
                rank = _names_fields(cells, fields), -index, len(cells)
                is_spaced = len(cells) > 1 and all(cell[:1] == " " for cell in cells[1:])
                own = delimiter if len(cells) > 1 else _NO_DELIMITER
                candidates.append((rank, _CsvLayout(own, is_spaced, index)))
    return max(candidates, key=lambda pair: pair[0])[1] if candidates else _CsvLayout(",", False, 0)


def _is_under_title(rows: list[list[str]], index: int) -> bool:
    """Whether a row may be a header, because the rows above it cannot be a part of the table."""
    cells, below = rows[index], next(filter(any, rows[index + 1 :]), rows[index])
    above = [*filter(any, rows[:index])]
    if len(below) < len(cells) or not all(_NAME.fullmatch(cell.strip(' "')) for cell in cells):
        return False
    is_set_apart = len(above) == 1 and not any(rows[index - 1])
    return is_set_apart or all(
        len(row) < len(cells) or (len(row) > 1 and not any(row[1:])) for row in above
    )


def _names_fields(cells: list[str], fields: Sequence[str]) -> bool:
    """Whether the cells name the user's `fields`, or else the columns of a known shape."""
    from tokui.chat.formats.training_rows import shape_of

    columns = {cell.strip(' "').lower(): "" for cell in cells}
    if fields:
        return all(name.lower() in columns for name in fields)
    return shape_of(columns) is not None
