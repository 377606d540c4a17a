"""Counts many texts on several cores."""

from collections.abc import Iterable, Iterator

from tokui.encodings.base import Encoding
from tokui.inputs.records import BATCH_CHARACTERS
from tokui.threads import map_in_threads


def count_texts(texts: Iterable[str], encoding: Encoding) -> list[int]:
    """Return the count of each text."""
    batches = map_in_threads(encoding.count_many, _batched(texts), encoding.prepare_for_threads)
    return [count for batch in batches for count in batch]


def _batched(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch
