"""What a reader sees as one character."""

from collections.abc import Iterator
from itertools import accumulate

import regex

_JOINS = regex.compile(r"[^\p{GCB=Other}\p{GCB=LF}\p{GCB=Control}]")


def graphemes(text: str) -> Iterator[str]:
    if not ("\r\n" in text if text.isascii() else _JOINS.search(text)):
        return iter(text)
    # wcwidth, because regex's \X takes quadratic time on a run of flags.
    from wcwidth import iter_graphemes

    return iter_graphemes(text)


def boundaries(text: str) -> list[int]:
    """The offsets at which graphemes start, and the end of the text."""
    return list(accumulate(map(len, graphemes(text)), initial=0))
