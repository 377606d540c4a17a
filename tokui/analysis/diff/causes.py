"""Say in words how two texts differ, at their first difference."""

import unicodedata
from typing import Literal

import regex
from rapidfuzz import distance

from tokui.analysis.diff.divergence import Cause, CauseKind, Point
from tokui.analysis.diff.reordering import moved_lines, moved_values
from tokui.text.position import quoted
from tokui.text.standins import describe

# The end of a line, of a JSON string, or of a message in a rendered prompt.
_LINE_END = r"(?:\r?\n|\Z|\\[rn]|\"\s*(?:[,}\]]|\Z)|<[|｜]|</s>|<end_of_turn>| ?\[/INST\])"
_TRAILING = regex.compile(rf"([ \t]*+){_LINE_END}")
_INVISIBLE = regex.compile(r"(?![ \t\n])[\p{Cc}\p{Cf}\p{Z}\p{DI}]")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d| ?[AaPp][Mm])?"
_DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
    r"(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}|\d{4}年\d\d?月\d\d?日"
    rf"|{_MONTH} {_DAY}(?:,? \d{{4}})?|{_DAY} {_MONTH}(?: \d{{4}})?)"
)
_TIMESTAMP = regex.compile(
    rf"(?<![0-9A-Za-z])(?:{_DATE}(?:(?:[T ]|, | at ){_TIME})?|{_TIME}"
    r"|1[5-9]\d{8}(?:\d{3}|\.\d+)?)(?![0-9A-Za-z])"  # seconds or milliseconds since 1970
)
_ID = regex.compile(
    r"(?a)(?<![\w-])(?:(?=[\w-]*\d)[\w-]{8,}|[a-z]+_[A-Za-z]{16,}|\d{6,})"
    r"|(?<=(?:\b[Ii][Dd]|[_-]id|Id)\"?[:= ] ?\"?)[\w-]*\d[\w-]*"
)
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_LETTERS_BEFORE = regex.compile(r"\w{1,20}\Z")
_LETTERS_AFTER = regex.compile(r"\A\w{1,20}")
_ALIKE = 12  # characters
_WORD = regex.compile(r"[\w\p{M}]+|\X")


def cause_of(a: Point, b: Point) -> Cause:
    if not a.rest and not b.rest:
        return Cause(CauseKind.SPLIT, "the same text, split into other tokens")
    for find in (_line_end, _invisible, _normalisation, moved_values, moved_lines, _volatile):
        if cause := find(a, b):
            return cause
    return _length(a, b) or _spacing(a, b) or _wording(a, b)


def _line_end(a: Point, b: Point) -> Cause | None:
    for name, other, own, theirs in (("A", "B", a, b), ("B", "A", b, a)):
        if (own.rest[:2], theirs.rest[:1]) == ("\r\n", "\n"):
            return Cause(CauseKind.LINE_ENDS, f"CRLF line ends in {name}, LF in {other}")
        if own.rest in ("\n", "\r\n") and not theirs.rest:
            return Cause(CauseKind.FINAL_NEWLINE, f"a final newline in {name}")
    old, new = (_TRAILING.match(point.text, point.at) for point in (a, b))
    if old and new and old[1] != new[1]:
        name, extra = ("A", old[1]) if len(old[1]) > len(new[1]) else ("B", new[1])
        noun = "tab" if "\t" in extra else "space"
        what = f"a trailing {noun}" if len(extra) == 1 else f"{len(extra):,} trailing {noun}s"
        return Cause(CauseKind.TRAILING_SPACE, f"{what} in {name}")
    return None


def _invisible(a: Point, b: Point) -> Cause | None:
    for name, point in (("B", b), ("A", a)):
        if (found := _INVISIBLE.match(point.rest)) and not point.rest.startswith("\r\n"):
            return Cause(
                CauseKind.INVISIBLE, f"an invisible character in {name}: {describe(found[0])}"
            )
    return None


def _normalisation(a: Point, b: Point) -> Cause | None:
    def agree_further(form: Literal["NFC", "NFKC"]) -> bool:
        old, new, head = (
            unicodedata.normalize(form, a.head + rest) for rest in (a.rest, b.rest, "")
        )
        return distance.Prefix.similarity(old, new) > len(head) or old == new

    if agree_further("NFC"):
        composed = unicodedata.is_normalized("NFC", a.head[-1:] + a.rest[:2])
        first, second = ("A", "B") if composed else ("B", "A")
        word = quoted(unicodedata.normalize("NFC", b.touching(_WORD)))
        forms = f"composed (NFC) in {first}, decomposed in {second}"
        return Cause(CauseKind.NORMALISATION, f"Unicode normalisation: {word} is {forms}")
    if agree_further("NFKC"):
        forms = f"{describe(a.rest[0])} in A, {describe(b.rest[0])} in B"
        return Cause(CauseKind.NORMALISATION, f"Unicode normalisation (NFKC): {forms}")
    return None


def _volatile(a: Point, b: Point) -> Cause | None:
    for kind, pattern in (
        (CauseKind.TIMESTAMP, _TIMESTAMP),
        (CauseKind.ID, _ID),
        (CauseKind.NUMBER, _NUMBER),
    ):
        old, new = a.touching(pattern), b.touching(pattern)
        if old and new and old != new:
            return Cause(kind, f"a changed {kind}: {quoted(old)} became {quoted(new)}")
    return None


def _length(a: Point, b: Point) -> Cause | None:
    if not a.rest:
        return Cause(CauseKind.LONGER, f"B goes on where A ends: {quoted(b.rest)}")
    if not b.rest:
        return Cause(CauseKind.SHORTER, f"B ends where A goes on: {quoted(a.rest)}")
    return None


def _spacing(a: Point, b: Point) -> Cause | None:
    old, new = a.rest.lstrip(), b.rest.lstrip()
    if not (old[:8].startswith(new[:8]) or new[:8].startswith(old[:8])):
        return None
    gaps = [p.rest.removesuffix(rest) for p, rest in ((a, old), (b, new))]
    if gaps[0] == gaps[1]:
        return None
    shown = (quoted(gap.replace(" ", "·")) if gap else "none" for gap in gaps)
    return Cause(CauseKind.WHITESPACE, f"other whitespace: {next(shown)} in A, {next(shown)} in B")


def _wording(a: Point, b: Point) -> Cause:
    old, new = a.touching(_WORD), b.touching(_WORD)
    if old.casefold() == new.casefold():
        return Cause(CauseKind.CASE, f"letter case: {quoted(old)} became {quoted(new)}")
    old, new = _until_alike(a.rest, b.rest)
    # Curly against straight quotes, or a Cyrillic letter among Latin ones, look the same.
    if len(old) == len(new) == 1 and not (old + new).isascii():
        return Cause(CauseKind.TEXT, f"a changed character: {describe(old)} became {describe(new)}")
    if not (old and new) and not (old + new).isalnum():
        return Cause(CauseKind.TEXT, f"text only in {'A' if old else 'B'}: {quoted(old + new)}")
    begun = "".join(_LETTERS_BEFORE.findall(a.head))
    old, new = (
        begun + own + "".join(_LETTERS_AFTER.findall(point.rest[len(own) :]))
        for own, point in ((old, a), (new, b))
    )
    return Cause(CauseKind.TEXT, f"changed text: {quoted(old)} became {quoted(new)}")


def _until_alike(old: str, new: str) -> tuple[str, str]:
    """Cut both texts where they become the same again. If they never do, return them whole."""
    for at in range(len(old)):
        probe = old[at : at + _ALIKE]
        found = new.find(probe) if len(probe) == _ALIKE else len(new) - len(probe)
        if found >= 0 and new.startswith(probe, found):
            return old[:at], new[:found]
    return old, new
