"""Safe cuts: places where encoding the two sides separately gives the ids of the whole text.

Every rule looks only at the two characters beside the cut, so an edit can only undo a cut that it
touches. These cuts look safe but are not: after any newline ("a\\n" + "\\nb"), before any newline
("a." + "\\n"), before any space ("a " + " "), and after punctuation ("，" + "我们").
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from operator import add

from tokui.encodings.tokens import AddedToken
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled

# Only ranges on which the Unicode tables of Python and of the tokenizer libraries agree.
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΑ-Ρα-ωЀ-ҁԱ-Ֆա-ֆא-תء-غف-يअ-हক-নก-ะა-ჰぁ-ゖァ-ヺ一-龥가-힣"
_PUNCTUATION = r"!\"#$%&()*+,\-./:;<=>?@\[\\\]^_`{|}~、。「」『』《》！（），：；？“”…—«»،؟।"
_NON_SPACE = r"(?<=[^\s\u180e])"

BEFORE_SPACE = _NON_SPACE + "(?= )"
BEFORE_BLANK = _NON_SPACE + r"(?=[ \t])"
BEFORE_WHITESPACE = _NON_SPACE + r"(?=[ \t\r\n])"
AFTER_WORD = rf"(?<=[0-9{_LETTER}])(?=[ \t\r\n{_PUNCTUATION}])"
BETWEEN_WORDS = f"(?<=[0-9{_LETTER}])(?= )"
LETTER_DIGIT = f"(?<=[{_LETTER}])(?=[0-9])|(?<=[0-9])(?=[{_LETTER}])"
BETWEEN_DIGITS = "(?<=[0-9])(?=[0-9])"
BETWEEN_CHINESE = "(?<=[一-龥])(?=[一-龥])"
LINE_START = r"(?<=\n)(?=[^\s\u180e/])"
AFTER_NON_SPACE = _NON_SPACE + "(?=(?s:.))"
ANYWHERE = "(?s:(?<=.)(?=.))"
BYTE_LEVEL = f"{BEFORE_BLANK}|{AFTER_WORD}|{LETTER_DIGIT}"
# As the last choices of a pattern, these move the search quickly over a run that has no cut.
SKIP_RUNS = rf"[{_LETTER}]{{32,}}|\s{{32,}}|[^\w\s]{{32,}}"
SKIP_DIGITS = "[0-9]{32,}"


@dataclass(frozen=True, slots=True)
class CutRule:
    """Where one encoding's texts can be cut: the empty matches of a pattern, less exceptions."""

    pattern: str | None  # None: no cut is known to be safe
    never_between: frozenset[str] = frozenset()  # pairs of characters
    never_after: frozenset[str] = frozenset()
    never_before: frozenset[str] = frozenset()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the sets in order, so that a pickle has the same hash in every process."""
        sets = self.never_between, self.never_after, self.never_before
        return _unpickle_rule, (self.pattern, *map(sorted, sets))

    def sparing(self, strings: Iterable[str]) -> "CutRule":
        """This rule, without the cuts that could fall inside one of `strings`."""
        pairs: set[str] = set()
        for string in strings:
            pairs.update(map(add, string, string[1:]))
        return replace(self, never_between=self.never_between | pairs)

    def sparing_added(self, tokens: Iterable[AddedToken]) -> "CutRule":
        """This rule, without the cuts that could change how an added token is found."""
        tokens = [token for token in tokens if token.content]
        first = {token.content[0] for token in tokens if token.lstrip or token.single_word}
        return replace(
            self.sparing(token.content for token in tokens),
            never_after=self.never_after | {token.content[-1] for token in tokens},
            never_before=self.never_before | first,
        )

    def find(self, text: str, start: int = 1) -> Iterator[int]:
        """The safe cuts from `start` on. The two ends of `text` are never among them."""
        if self.pattern is None or start > len(text):  # a short text does not pay for compiling
            return
        for match in re.compile(self.pattern).finditer(text, start):
            cut = match.start()
            if not (
                match.end() > cut
                or text[cut - 1 : cut + 1] in self.never_between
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
                stop_if_cancelled()
                yield part, before
                held, count, start, before = [], 0, cut, part[-1]
            held.append(window[start:])
            count += len(held[-1])
            if longest is not None and count > longest:
                raise too_long_without_cut(f"{longest:,} characters")
        if held:
            stop_if_cancelled()
            yield "".join(held), before


def too_long_without_cut(limit: str) -> InputError:
    return InputError(
        f"over {limit} with no place where this encoding can safely be cut",
        cure="split the text into smaller files",
    )


def _unpickle_rule(pattern: str | None, *sets: list[str]) -> CutRule:
    return CutRule(pattern, *map(frozenset, sets))


def between_entries(entries: Iterable[str], mark: str) -> CutRule:
    """The rule for BPE over a whole text: cut between characters that no entry has side by side.

    `mark` is the character that the entries have in place of a space.
    """
    spaced = (entry.replace(mark, " ") for entry in entries)
    rule = CutRule(AFTER_NON_SPACE, never_after=frozenset(mark)).sparing(spaced)
    return rule.sparing(pair.replace(" ", mark) for pair in rule.never_between if " " in pair)
