"""Rules about how a text is spelled: invisible characters, accents, numbers and hashes."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex

from tokui.analysis.outline.tree import Span
from tokui.analysis.savings.findings import Candidate, Rule
from tokui.analysis.savings.json_spans import STRING
from tokui.encodings.base import Encoding
from tokui.text.position import quoted
from tokui.text.standins import describe
from tokui.text.utf8 import characters_before, utf8

_PLAIN = r"[\x00-\x7f\p{Latin}\p{Cyrillic}\p{Greek}]"  # text that no joiner shapes
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"  # ZWSP divides their words
_NO_BREAK = r"[\xa0\u2000-\u200a\u202f]"
_HIDDEN = regex.compile(
    r"\U0001f3f4[\U000e0020-\U000e007e]{2,7}\U000e007f(*SKIP)(*FAIL)"  # a flag, such as Wales's
    r"|(?P<void>[\xad\u200b-\u200f\u2060\ufeff\U000e0001-\U000e007f\p{Bidi_Control}]++)"
    rf"|(?P<space>{_NO_BREAK}++)"
    r"|(?P<other>[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u2028\u2029\u2061-\u2064]++"
    r"|\p{Variation_Selector}{2,}+)"
)
_ESCAPE = re.compile(
    r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\."
)  # a surrogate pair, one \u escape, or another escape
_JOINER = regex.compile(r"[\u200c\u200d]")
_DIRECTION = regex.compile(r"\p{Bidi_Control}")
_RIGHT_TO_LEFT = regex.compile(r"(?=\p{L})[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_ALL_PLAIN = regex.compile(f"{_PLAIN}*")
_ANY_UNSPACED = regex.compile(_UNSPACED)
# Elsewhere such a space may indent a line, group a number's digits or shape Mongolian.
_BETWEEN_WORDS = regex.compile(r"(?!\d\d)[^\s\p{Mongolian}]{2}")
_MARKED = regex.compile(r"(?:\p{L}[\p{M}\u1160-\u11ff]{1,8}+)++")
_GROUPED_NUMBER = regex.compile(
    r"(?<![\w.,\[]|\w\()[1-9][0-9]{0,2}([,\xa0\u2009\u202f])[0-9]{3}(?:\1[0-9]{3})*+(?!\w|,[0-9])"
)
_RUN = regex.compile(r"[A-Za-z0-9+/_-]++(?:(?<=[A-Za-z0-9+/_-]{32})={0,2}|(*SKIP)(*FAIL))")
_HASH = regex.compile(
    r"(?i)(?<![0-9a-f])(?:(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|[0-9a-f]{32,}+)"
)
_SAMPLE = 256  # characters of a run that tell base64 from a long name
_QUOTED = 12


def invisible_characters(text: str) -> Iterator[Candidate]:
    has_right_to_left = not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))
    for match in _HIDDEN.finditer(text):
        start, end = match.span()
        run, neighbours = match[0], text[max(start - 1, 0) : start] + text[end : end + 1]
        replacement: str | None = None
        if match.lastgroup == "void":
            if (
                (_JOINER.search(run) and not _ALL_PLAIN.fullmatch(neighbours))
                or ("\u200b" in run and _ANY_UNSPACED.search(neighbours))
                or (has_right_to_left and _DIRECTION.search(run))
            ):
                continue
            replacement = ""
        elif match.lastgroup == "space" and _BETWEEN_WORDS.fullmatch(neighbours):
            replacement = " "
        more = f" and {len(run) - 1:,} more" if len(run) > 1 else ""
        yield Candidate(start, end, Rule.INVISIBLE, replacement, describe(run[0]) + more)


def decomposed_accents(text: str) -> Iterator[Candidate]:
    for match in () if text.isascii() else _MARKED.finditer(text):
        composed = unicodedata.normalize("NFC", match[0])
        if len(composed) < len(match[0]):
            message = f"decomposed {quoted(composed, _QUOTED)}"
            yield Candidate(*match.span(), Rule.DECOMPOSED, composed, message)


def thousands_separators(text: str) -> Iterator[Candidate]:
    for match in _GROUPED_NUMBER.finditer(text):
        message = f"separators in {quoted(match[0], _QUOTED)}"
        yield Candidate(*match.span(), Rule.THOUSANDS, match[0].replace(match[1], ""), message)


def hashes_and_base64(text: str) -> Iterator[Candidate]:
    for run in _RUN.finditer(text):
        hashes = [h for h in _HASH.finditer(text, *run.span()) if _is_mixed_hex(h[0][:_SAMPLE])]
        for found in hashes:
            what = "a UUID" if found["uuid"] else f"a hash or hex, {len(found[0]):,} digits"
            yield Candidate(*found.span(), Rule.HASH, None, what)
        if not hashes and _looks_random(run[0][:_SAMPLE]):
            yield Candidate(*run.span(), Rule.BASE64, None, f"base64, {len(run[0]):,} characters")


def special_strings(text: str, encoding: Encoding) -> Iterator[Candidate]:
    reading = "a special token" if encoding.special else "plain text"
    for match in encoding.find_special_strings(text):
        yield Candidate(*match.span(), Rule.SPECIAL, None, f"{match[0]} read as {reading}")


def split_characters(text: str, encoding: Encoding) -> Iterator[Candidate]:
    """Runs of characters that each take more than one token."""
    runs: list[list[int]] = []
    for at in _split_offsets(text, encoding):
        if runs and text[runs[-1][1] : at] in ("", "\u200d", "\ufe0f", "\ufe0f\u200d"):
            runs[-1][1] = at + 1
        else:
            runs.append([at, at + 1])
    for start, end in runs:
        message = f"{quoted(text[start:end], _QUOTED)} split into bytes"
        yield Candidate(start, end, Rule.SPLIT, None, message)


def _split_offsets(text: str, encoding: Encoding) -> Iterator[int]:
    if not encoding.has_ids:  # an estimate does not know where its tokens start
        return
    offset = 0
    for part, before in encoding.parts([text]):
        if not part.isascii():
            data = utf8(part)
            if split := encoding.tokenize_part(part, before).split_characters(data):
                index = characters_before(data)
                yield from (offset + index[byte] for byte in sorted(split))
        offset += len(part)


def _is_mixed_hex(sample: str) -> bool:
    return not (sample.isdigit() or sample.isalpha())


def _looks_random(sample: str) -> bool:
    """Random characters change between upper case, lower case and digits more than names do."""
    kinds = [(c.isupper(), c.islower()) for c in sample if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    return len(set(kinds)) == 3 and changes > 0.42 * len(sample)


def unicode_escapes(text: str, spans: Iterable[Span]) -> Iterator[Candidate]:
    """JSON strings that write visible characters as escapes, as Python's json does by default."""

    def unescaped(escape: re.Match[str]) -> str:
        character = json.loads(f'"{escape[0]}"') if escape[0][1] == "u" else ""
        return character if character.isprintable() and not character.isascii() else escape[0]

    for span in spans:
        for string in STRING.finditer(text, *span):
            if "\\u" in string[0] and (plain := _ESCAPE.sub(unescaped, string[0])) != string[0]:
                yield Candidate(
                    *string.span(), Rule.ESCAPES, plain, "characters written as \\u escapes"
                )
