"""Finding and replacing plain text. A query with a capital letter makes case matter."""

import re
from collections.abc import Sequence
from itertools import islice

from tokui.progress import stop_if_cancelled
from tokui.text.editing.buffer import Buffer
from tokui.text.io.files import MAX_BYTES, too_large
from tokui.text.utf8 import size

MOST_MATCHES = 100_000  # that are counted and marked
_WINDOW = 1 << 18
_OTHER_FORMS = {"i": "İ", "ß": "ẞ", "σ": "ς", "ς": "σ"}  # that `str.upper` does not give


def find(buffer: Buffer, query: str, position: int, *, back: bool = False) -> int | None:
    """Return the start of the next match from `position`. The search wraps around the end."""
    pattern = _pattern(query)
    starts = [*range(position, len(buffer), _WINDOW), *range(0, position, _WINDOW)]
    for start in reversed(starts) if back else starts:
        end = min(start + _WINDOW, position if start < position else len(buffer))
        found: int | None = None
        for match in pattern.finditer(buffer.slice(start, end + len(query) - 1)):
            found = start + match.start()
            if not back:
                break
        if found is not None:
            return found
    return None


def is_match(query: str, text: str) -> bool:
    return bool(_pattern(query).fullmatch(text))


def match_starts(query: str, text: str) -> Sequence[int]:
    """Return where the first `MOST_MATCHES` matches start."""
    starts = []
    for match in islice(_pattern(query).finditer(text), MOST_MATCHES):
        stop_if_cancelled()
        starts.append(match.start())
    return starts


def replace_all(query: str, replacement: str, text: str) -> tuple[str, int]:
    """Return the text with every match replaced, and the number of matches."""
    pattern = _pattern(query)
    rest, matches = pattern.subn("", text)
    if size(rest) + matches * size(replacement) > max(MAX_BYTES, size(text)):
        raise too_large("the text after this edit")
    return pattern.sub(replacement.replace("\\", "\\\\"), text), matches


def _pattern(query: str) -> re.Pattern[str]:
    """Match each letter in its own cases only. `re.IGNORECASE` takes ı for i, and ſ for s."""
    if not query.islower():
        return re.compile(re.escape(query))
    return re.compile("".join(map(_any_case, query)))


def _any_case(letter: str) -> str:
    forms = {letter, letter.upper(), letter.title(), _OTHER_FORMS.get(letter, letter)}
    return f"[{re.escape(''.join(sorted(form for form in forms if len(form) == 1)))}]"
