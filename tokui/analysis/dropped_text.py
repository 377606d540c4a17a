"""Finds the text that a tokenizer drops while it is counted, at little cost if there is none."""

from collections.abc import Iterable
from functools import cache, reduce

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tally


class DropWatcher:
    """Counts texts, and keeps what their tokens leave out. Lost whitespace is not reported."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._losses: list[Tally] = []
        self._is_dropped = cache(lambda character: encoding.tally_part(character).lost > 0)

    def count_stream(self, pieces: Iterable[str]) -> int:
        encoding = self._encoding
        if not encoding.may_drop_text:
            return encoding.count_stream(pieces)
        total = encoding.frame_size
        for part, before in encoding.parts(pieces):
            ids = encoding.encode_part(part, before)
            total += len(ids)
            if any(map(self._is_dropped, set(part))):
                self._losses.append(encoding.tally_part(part, before))
            elif unknown := sum(map(ids.count, encoding.unknown_ids)):
                self._losses.append(Tally(unknown=unknown))
        return total

    def warnings(self) -> list[str]:
        tally = reduce(Tally.plus, self._losses, Tally())
        if not tally.lossy:
            return []
        losses = tally._replace(lost_whitespace=0).describe_losses()
        return [
            f"{self._encoding.name} drops text ({losses}), so the model will not see all of it."
        ]


def drop_warnings(text: str, encoding: Encoding) -> list[str]:
    """Say so if an encoding drops a part of a text."""
    watcher = DropWatcher(encoding)
    if encoding.may_drop_text:
        watcher.count_stream([text])
    return watcher.warnings()
