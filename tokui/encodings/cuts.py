"""Safe cuts: places where encoding the two sides apart gives the ids of the whole.

Every rule looks at the two characters beside the cut and at nothing else, so an edit can only undo
a cut that it touches. Tempting and wrong: after a newline ("a\\n" + "\\nb"), before any newline
("a." + "\\n"), before any space ("a " + " "), after punctuation ("，" + "我们").
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tokui.errors import InputError

# Only ranges on which the Unicode tables of Python and of the tokenizer libraries agree.
_LETTER = "0-9A-Za-zÀ-ÖØ-öø-ɏΑ-Ρα-ωЀ-ҁא-תء-غف-يぁ-ゖァ-ヺ一-龥가-힣"
_PUNCTUATION = r"!\"#$%&()*+,\-./:;<=>?@\[\\\]^`{}~、。「」『』《》！（），：；？"
_NON_SPACE = r"(?<=[^\s\u180e])"

BEFORE_SPACE = _NON_SPACE + "(?= )"
BEFORE_BLANK = _NON_SPACE + r"(?=[ \t])"
BEFORE_WHITESPACE = _NON_SPACE + r"(?=[ \t\n]|\r)"
AFTER_WORD = rf"(?<=[{_LETTER}])(?=[\r\n{_PUNCTUATION}])"
LETTER_DIGIT = "(?<=[A-Za-z])(?=[0-9])|(?<=[0-9])(?=[A-Za-z])"
AFTER_NON_SPACE = _NON_SPACE + "(?=(?s:.))"
ANYWHERE = "(?s:(?<=.)(?=.))"
BYTE_LEVEL = f"{BEFORE_BLANK}|{AFTER_WORD}|{LETTER_DIGIT}"


@dataclass(frozen=True, slots=True)
class CutRule:
    pattern: str | None  # None: no cut is known to be safe
    never_between: frozenset[str] = frozenset()  # pairs of characters
    never_after: frozenset[str] = frozenset()
    never_before: frozenset[str] = frozenset()

    def sparing(self, strings: Iterable[str]) -> "CutRule":
        """This rule, without the cuts that could fall inside one of `strings`."""
        pairs = {a + b for string in strings for a, b in pairwise(string)}
        return replace(self, never_between=self.never_between | pairs)

    def find(self, text: str, start: int = 1) -> Iterator[int]:
        """The safe cuts from `start` on. The two ends of `text` are never among them."""
        if self.pattern is None:
            return
        for match in re.compile(self.pattern).finditer(text, start):
            cut = match.start()
            if not (
                text[cut - 1 : cut + 1] in self.never_between
                or text[cut - 1] in self.never_after
                or text[cut] in self.never_before
            ):
                yield cut

    def parts(
        self, pieces: Iterable[str], length: int, before: str = "", longest: int | None = None
    ) -> Iterator[tuple[str, str]]:
        """Regroup a stream of text at the first safe cut after each `length` characters.

        Yields each part with the character that precedes it.
        """
        held: list[str] = []
        count = 0
        for piece in filter(None, pieces):
            start = 1 if held else 0  # one character of overlap shows a cut between two pieces
            window = (held[-1][-1] if held else "") + piece
            while (
                cut := next(self.find(window, start + max(length - count, 0)), None)
            ) is not None:
                part = "".join(held) + window[start:cut]
                yield part, before
                held, count, start, before = [], 0, cut, part[-1]
            held.append(window[start:])
            count += len(held[-1])
            if longest is not None and count > longest:
                raise InputError(
                    f"over {longest:,} characters with no place where this encoding can safely "
                    "be cut; count the text in smaller files"
                )
        if held:
            yield "".join(held), before
