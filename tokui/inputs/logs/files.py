"""Give any log as UTF-8 JSON Lines, in which a line can be read again."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from io import IncrementalNewlineDecoder
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, cast

from tokui.chat.formats.registry import is_request, listed_requests
from tokui.errors import InputError
from tokui.inputs.raw import RawInput
from tokui.inputs.records import MARK_BAD_BYTES
from tokui.inputs.rows import RowReader, Syntax, without_fence
from tokui.progress import stop_if_cancelled
from tokui.text.io.files import MAX_BYTES

_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_LONE_CR = re.compile(rb"\r[^\n]")
_LOOKED_AT = 1 << 20  # bytes


def json_lines_of(log: RawInput, opened: ExitStack, *, is_recording: bool = False) -> BinaryIO:
    """Most logs are JSON Lines already. Any other is converted into a file that has no name."""
    pieces: Iterator[str]
    if is_recording:
        from tokui.inputs.logs.recordings import recorded_lines

        pieces = _as_lines(recorded_lines(log.read()))
    else:
        rows = RowReader(log)
        rows.peek(1)
        if rows.syntax is not Syntax.JSON_LINES:
            pieces = _as_lines(_requests_of(rows))
        elif rows.is_fenced:
            pieces = iter([without_fence(log.read())])
        else:
            is_changed = log.charset or log.size is None or log.is_compressed
            stored = opened.enter_context(log.stored(last_time=True))
            if not is_changed:
                start = stored.read(_LOOKED_AT)
                stored.seek(0)
                if not (start.startswith(_UTF16) or _LONE_CR.search(start)):
                    return stored
            line_ends = IncrementalNewlineDecoder(None, translate=True)
            pieces = map(line_ends.decode, log.decoded(stored, errors=MARK_BAD_BYTES))
    copy = opened.enter_context(SpooledTemporaryFile(MAX_BYTES))  # noqa: SIM115
    for piece in pieces:
        stop_if_cancelled()
        copy.write(piece.encode(errors="surrogatepass"))
    return cast(BinaryIO, copy)


def _requests_of(rows: RowReader) -> Iterator[Any]:
    """The rows of JSON, CSV or Parquet. A list of messages or of tools is one request."""
    values = (value for _, value in chain.from_iterable(rows.batches()))
    start = [*islice(values, 2)]
    if is_request(start) and listed_requests(start) == [start]:
        return iter([[*start, *values]])
    return chain(listed_requests(start[0]) if len(start) == 1 else start, values)


def _as_lines(values: Iterator[Any]) -> Iterator[str]:
    for value in values:
        try:
            yield json.dumps(value, default=_as_text) + "\n"
        except (TypeError, ValueError):
            yield "not JSON\n"


def _as_text(value: object) -> str:
    """YAML and Parquet have values that JSON lacks, such as dates."""
    if isinstance(value, InputError):
        raise ValueError(value)
    return str(value)
