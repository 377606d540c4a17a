"""A dataset's conversations as chat requests."""

from collections.abc import Iterator

from tokui.chat.formats.registry import read_value
from tokui.chat.request import Request
from tokui.errors import InputError
from tokui.inputs.datasets import Conversation, find_shape, header_test
from tokui.inputs.input import Input
from tokui.inputs.rows import RowReader, Syntax


def as_request(chat: Conversation) -> Request:
    return read_value({"messages": chat.messages, **chat.others})


def row_requests(text: str, line: int | None) -> list[Request]:
    """The conversations in a text of dataset rows, such as ShareGPT's or Alpaca's, if it has any.

    Of a chosen and a rejected side, this is the chosen one. A `line` of JSON Lines picks one row.
    """
    reader = RowReader(Input(text=text), header_test(()))
    try:
        records = [record for batch in reader.batches() for record in batch]
        rows = [value for _, value in records if not isinstance(value, InputError)]
        shape = find_shape(rows, (), as_chat=True)
    except InputError:
        return []

    def requests() -> Iterator[Request]:
        has_lines = reader.syntax is Syntax.JSON_LINES
        for number, value in records:
            if has_lines and line not in (None, number):
                continue
            try:
                if isinstance(value, InputError):
                    raise value
                example = shape.read(value)[0]
                if not isinstance(example, Conversation):
                    raise InputError("it is plain text, so all of it is trained")
                request = as_request(example)
            except InputError as error:
                raise InputError(f"row {number}: {error.cause}", cure=error.cure) from error
            if len(records) > 1:
                request.line, request.item = (number, None) if has_lines else (None, number)
            yield request

    return [] if reader.syntax is Syntax.CSV else [*requests()]
