"""Copy some rows of a dataset to a new file, each exactly as it is written."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain, count
from pathlib import Path

from tokui.atomic import write_atomically
from tokui.errors import InputError, reason
from tokui.inputs.datasets import DatasetFile
from tokui.inputs.rows import Syntax
from tokui.inputs.streams import ZSTD

_PACKERS = {".gz": "gzip", ".zst": ZSTD, ".xz": "lzma", ".bz2": "bz2"}


def copy_rows(source: DatasetFile, target: Path, is_kept: Callable[[int], bool]) -> None:
    """Write the rows whose numbers are kept. The target is written whole, or not at all.

    It has the source's syntax, and is compressed if its name says so.
    """
    if source.syntax is Syntax.PARQUET:
        chunks = _parquet_chunks(source, is_kept)
    else:
        chunks = codecs.iterencode(_texts(source, is_kept), source.file.charset or "utf-8")
        if packer := _PACKERS.get(target.suffix.lower()):
            chunks = _packed(chunks, packer)
    try:
        write_atomically(target, chunks)
    except OSError as error:
        raise InputError(f"cannot write {target}: {reason(error)}") from error


def _texts(source: DatasetFile, is_kept: Callable[[int], bool]) -> Iterator[str]:
    is_array = source.syntax is Syntax.JSON
    before = "[\n" if is_array else ""
    for number, text in chain.from_iterable(source.reader(as_written=True).batches()):
        if number == 0 or is_kept(number):  # row 0 is a table's header
            yield before + text
            before = ",\n" if is_array else ""
    if is_array:
        yield "[]\n" if before == "[\n" else "\n]\n"


def _packed(chunks: Iterable[bytes], packer: str) -> Iterator[bytes]:
    with import_module(packer).open(buffer := io.BytesIO(), "wb") as stream:
        for chunk in chunks:
            stream.write(chunk)
            yield _emptied(buffer)
    yield _emptied(buffer)


def _parquet_chunks(source: DatasetFile, is_kept: Callable[[int], bool]) -> Iterator[bytes]:
    import pyarrow
    from pyarrow import parquet

    buffer, numbers = io.BytesIO(), count(1)
    with source.file.stored() as stream:
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        with parquet.ParquetWriter(buffer, file.schema_arrow) as writer:
            try:
                for batch in file.iter_batches(1024, use_threads=False):
                    writer.write(batch.filter([is_kept(next(numbers)) for _ in range(len(batch))]))
                    yield _emptied(buffer)
            except pyarrow.ArrowException as error:
                raise InputError(f"{source.file.name}: this Parquet file is damaged") from error
    yield _emptied(buffer)


def _emptied(buffer: io.BytesIO) -> bytes:
    data = buffer.getvalue()
    buffer.seek(0)
    buffer.truncate()
    return data
