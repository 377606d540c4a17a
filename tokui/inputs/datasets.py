"""Read any input as a dataset: find its rows, the shape that they have, and what each one holds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from typing import Any

from tokui.chat.formats import training_rows
from tokui.chat.formats.common.turns import is_plain_turn
from tokui.chat.formats.registry import is_request, listed_requests, read_value
from tokui.chat.formats.training_rows import (
    MEDIA,
    Example,
    PlainExample,
    RowShape,
    ShapeName,
    TrainingRow,
    listed_fields,
    may_be_trained,
    quoted_name,
    shape_of,
    shape_of_value,
)
from tokui.chat.request import Request, UnreadField
from tokui.errors import InputError
from tokui.inputs.raw import Kind, RawInput
from tokui.inputs.records import Batches, Record
from tokui.inputs.rows import RowReader, Syntax
from tokui.text.json_positions import MAX_DEPTH, parse_json

SAMPLE_ROWS = 200  # a file's shape is the one that most of its first rows have
_SAMPLE_BATCHES = 4
_CALLS_IN_A_BATCH = 8  # each holds all of its context
_CHAT_SHAPES = (ShapeName.MESSAGES, ShapeName.SHAREGPT, ShapeName.PREFERENCE, ShapeName.REQUEST)

# A row's example, or its chosen and its rejected one, and the columns that they leave out.
RowContent = tuple[tuple[Example, ...], Sequence[UnreadField]]


def sample(batches: Batches) -> list[Record]:
    """The first rows."""
    records: list[Record] = []
    with closing(batches):
        for batch in islice(filter(None, batches), _SAMPLE_BATCHES):
            records += batch[: SAMPLE_ROWS - len(records)]
            if len(records) == SAMPLE_ROWS:
                break
    return records


def find_shape(rows: Sequence[Any], fields: Sequence[str]) -> RowShape:
    """The shape that most of these rows have. `fields` are those that the user named."""
    keys = [*dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row)]
    found = Counter(_named_shape(row, tuple(fields)) if fields else _own_shape(row) for row in rows)
    shape = next((shape for shape, _ in found.most_common() if shape), None)
    # A table with no header has sentences for names, and one of its cells may say "text".
    has_no_names = not fields and any(" " in key and key.endswith((".", "?")) for key in keys)
    if shape and not (has_no_names and shape.name is ShapeName.TEXT):
        return shape
    has = f"The rows have {listed_fields(keys)}"
    if fields:
        raise InputError(f"no row has {' and '.join(map(quoted_name, fields))}. {has}")
    raise InputError(
        f"it is not clear which field to count. {has}",
        cure="name one with --field NAME, or a prompt and its reply with two --field options",
    )


class DatasetFile:
    """One input, read as rows. The requests in a file and the calls of a log are rows too."""

    def __init__(self, file: RawInput, kind: Kind, fields: Sequence[str], as_chat: bool) -> None:
        """Reads the first rows. `fields` are those that the user named."""
        self.file, self.fields = file, tuple(fields)
        self.is_log = kind is Kind.LOG and not fields
        self._is_one_value = False
        self.columns: dict[str, None] = {}  # those that were seen so far
        reader = self.reader()
        records = sample(self.batches(reader, last_time=False))
        self.syntax = reader.syntax
        if kind is Kind.REQUESTS and not fields and _is_one_value(records, self.syntax):
            self._is_one_value = True
            records = sample(self.batches(reader, last_time=False))
        if not records:
            raise InputError(f"{file.name} has no rows")
        rows = [value for _, value in records if not isinstance(value, InputError)]
        if not rows:
            number, error = records[0]
            raise InputError(f"{file.name}: no row could be read. Row {number}: {error}")
        try:
            self.shape = RowShape(ShapeName.REQUEST) if self.is_log else find_shape(rows, fields)
        except InputError as error:
            raise error.at(file.name) from error
        self.has_pairs = self.shape.name in (ShapeName.COMPLETION, ShapeName.PREFERENCE)
        self.as_chat = as_chat or self.needs_chat(rows)
        self._first_rows = rows

    def first_request(self) -> Request | None:
        """The first row that can be read, if it is a conversation."""
        for row in self._first_rows:
            with suppress(InputError):
                example = self.read(row)[0][0]
                return example if isinstance(example, Request) else None
        return None

    @property
    def row_noun(self) -> str:
        return "call" if self.is_log else "line" if self.syntax is Syntax.JSON_LINES else "row"

    @property
    def has_own_rows(self) -> bool:
        """Whether each row is written in the file by itself, so that it can be copied."""
        return not (self.is_log or self._is_one_value)

    @property
    def read_fields(self) -> list[str]:
        """The fields that every row needs, and the optional ones that this file has."""
        chat, given = training_rows.CHAT_COLUMNS, training_rows.GIVEN
        optional = {
            ShapeName.TEXT: (),
            ShapeName.ALPACA: (*given, "history", *chat),
            ShapeName.PREFERENCE: (*training_rows.PROMPTS, *given, *chat),
        }.get(self.shape.name, chat)
        own = {key.strip().lower(): key for key in self.columns}
        return [*dict.fromkeys([*self.shape.fields, *(own[n] for n in optional if n in own)])]

    def reader(self, *, as_written: bool = False) -> RowReader:
        return RowReader(self.file, self.fields, as_written=as_written)

    def batches(self, reader: RowReader, first: int = 1, *, last_time: bool = True) -> Batches:
        """The rows. Those before row `first` may be missing."""
        if self.is_log:
            yield from _batched(_calls(self.file, first))
        elif self._is_one_value:
            values = [value for _, value in chain(*reader.batches(last_time=last_time))]
            for error in (value for value in values if isinstance(value, InputError)):
                raise error.at(self.file.name)
            yield from _batched(enumerate(listed_requests(values if values[1:] else values[0]), 1))
        else:
            yield from reader.batches(first, last_time=last_time)

    def needs_chat(self, rows: Iterable[Any]) -> bool:
        """Whether these pairs have a column that has a place only in a conversation."""
        return self.has_pairs and TrainingRow(columns_of(rows)).has_any(training_rows.CHAT_COLUMNS)

    def read(self, value: Any) -> RowContent:
        return read_row(value, self.shape, is_named=bool(self.fields), as_chat=self.as_chat)


def read_row(value: Any, shape: RowShape, *, is_named: bool, as_chat: bool) -> RowContent:
    """What a row of a file with this shape holds. A bad row raises `InputError`.

    With `is_named`, the user chose the fields, so other columns of text are not reported.
    """
    if type(value) is dict and len(value) == 1 and len(shape.fields) == 1:  # most rows: kept fast
        only = value.get(shape.fields[0])
        if shape.name is ShapeName.TEXT and type(only) is str:
            return (PlainExample(only),), ()
        if (
            shape.name is ShapeName.MESSAGES
            and type(only) is list
            and all(map(is_plain_turn, only))
        ):
            return TrainingRow(value).examples(shape, as_chat), ()
    if isinstance(value, InputError):
        raise value
    if shape.name is not ShapeName.TEXT:
        _require_shallow(value)
    if shape.name in _CHAT_SHAPES and not is_named:  # each of these rows may have its own shape
        if training_rows.matches(value):
            shape = shape_of(value) or shape
        elif shape.name is ShapeName.REQUEST or is_request(value):
            return _of_request(read_value(value), shape)
    row = TrainingRow(value)
    examples = row.examples(shape, as_chat)
    return examples, [f for f in row.unread(examples) if not is_named or f.name in MEDIA]


def is_dataset(rows: list[Any], *, may_be_texts: bool) -> bool:
    """Whether most rows have a known shape. Requests that wait for a reply are no dataset."""
    try:
        shape = find_shape(rows, ())
    except InputError:
        return False
    if (shape.name is ShapeName.TEXT and not may_be_texts) or is_request(rows):
        return False
    examples = []
    for row in rows:
        with suppress(InputError):
            examples.append(read_row(row, shape, is_named=False, as_chat=False)[0][0])
    answered = sum(isinstance(e, PlainExample) or e.ends_with_assistant for e in examples)
    fewest = len(rows) // 2 if shape.name is ShapeName.REQUEST else 0
    return 2 * len(examples) >= len(rows) and answered > fewest


def _of_request(request: Request, shape: RowShape) -> RowContent:
    if not request.messages and shape.name is not ShapeName.REQUEST:
        raise InputError("the conversation has no messages")
    if request.model or shape.name is ShapeName.REQUEST:
        return (request,), ()
    columns, request.unread = request.unread, ()  # no API reads this row's unknown keys
    unread = [f for f in columns if may_be_trained(f.name, parse_json(f.value), [request])]
    return (request,), unread


def columns_of(rows: Iterable[Any]) -> dict[str, None]:
    return dict.fromkeys(chain.from_iterable(row for row in rows if type(row) is dict))


def _own_shape(row: Any) -> RowShape | None:
    shape = shape_of(row)
    is_other = not shape or shape.name is ShapeName.TEXT
    return RowShape(ShapeName.REQUEST) if is_other and is_request(row) else shape


def _named_shape(row: Any, fields: tuple[str, ...]) -> RowShape | None:
    try:
        cells = [*map(TrainingRow(row).cell, fields)]
    except InputError:
        return None
    spelled = tuple(".".join(map(str, location.path)) for _, location in cells)
    return RowShape(ShapeName.COMPLETION if cells[1:] else shape_of_value(cells[0][0]), spelled)


def _is_one_value(records: list[Record], syntax: Syntax) -> bool:
    """Whether the rows are the messages of one request, or one object that lists requests."""
    values = [value for _, value in records]
    if len(values) == 1 and listed_requests(values[0]) != values:
        return True
    return syntax is Syntax.JSON and is_request(values) and listed_requests(values) == [values]


def _calls(file: RawInput, first: int) -> Iterator[Record]:
    """The request of each call of a log, and after them its broken lines."""
    from tokui.inputs.logs.reader import Log

    log = Log(file).read()
    yield from enumerate(map(log.body_or_error, log.calls[first - 1 :]), first)
    yield from enumerate(log.line_errors(), len(log.calls) + 1)


def _batched(records: Iterable[Record]) -> Batches:
    following = iter(records)
    while batch := [*islice(following, _CALLS_IN_A_BATCH)]:
        yield batch


def _require_shallow(value: Any) -> None:
    """Refuse what `tokui chat` would refuse. The code that reads a request uses recursion."""
    values = [value]
    for _ in range(MAX_DEPTH):
        nested = [value for value in values if isinstance(value, dict | list)]
        if not nested:
            return
        values = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise InputError(f"the JSON is nested more than {MAX_DEPTH} levels deep")
