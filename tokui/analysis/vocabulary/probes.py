"""Looks for a short text to which two tokenizers give different ids, and finds the cause."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple
from unicodedata import is_normalized, normalize

from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.errors import InputError

Scope = Literal["plain", "not NFC", "special"]  # the kinds of text, the most usual first

_PLAIN = (
    "The quick fox, it's said, JUMPED; we'll see. I'M sure that THEY'RE camelCaseHTTPServer's.",
    "1 12 123 1234 12345 1234567890 3.14159 1,000,000 v2 x86_64 2024-01-31 ٣٤٥ ½",
    "".join(f"{' ' * n}a{' ' * n}{n}" for n in (1, 2, 3, 4, 8, 17)) + " \t\tb\t\u00a0c\u3000d  ",
    "a\nb\n\nc \n\n\n  d\r\n\r\ne.\nf.\n\n1. g\n\n2. h:\n/i\n",
    'def f(x):\n    return {"a": [x**2, -1]}  # ...\n\t</div> http://a.b/c?d=e&f $5 `g` a+=b|~c',
    "Größe été mañana İstanbul Tiếng Việt “quoted” — … Привет, мир! Ελληνικά",
    "你好，世界。今天是2024年。日本語のテキストです。한국어 문장입니다.",
    "भारत एक विशाल देश है। ভাষা தமிழ் ภาษาไทยง่าย مرحبا بالعالم، שלום",
    "🚀 👩\u200d🚀 ❤️ 🇩🇪 ﬁ ① Ａｂ ™ \u200b\ufeff",
)
_NOT_NFC = "cafe\u0301 Vie\u0323\u0302t \u1112\u1161\u11ab \u304b\u3099 \u212b"
_BATCH = 500  # entries in one text
_JOINED = 20  # texts of entries with nothing between them, which try the order of the merges


class Difference(NamedTuple):
    """A text that gets different ids. No more usual kind of text than `scope` was seen to."""

    text: str
    a_ids: Sequence[int]
    b_ids: Sequence[int]
    scope: Scope
    step: str  # the step that causes it, by its name in `Encoding.pipeline`, if it has one
    cause: str


def find_difference(
    a: Encoding, b: Encoding, pieces: tuple[Iterable[bytes], Iterable[bytes]], own: Sequence[str]
) -> Difference | None:
    """Try probes on two tokenizers with these `pieces`. `own` are the user's texts that differ."""
    known = set(pieces[0]), set(pieces[1])
    plain = a.configured(special=False), b.configured(special=False)
    special = a.configured(special=True), b.configured(special=True)
    entries = known[0] | known[1]
    special_pieces = _pieces_of(a, b, TokenKind.SPECIAL) | _pieces_of(a, b, TokenKind.UNKNOWN)
    added = _in_context(_pieces_of(a, b, TokenKind.ADDED) & entries - special_pieces)

    def trials() -> Iterator[tuple[Scope, Sequence[str]]]:
        yield "plain", [*_PLAIN, *added, *(t for t in own if is_normalized("NFC", t))]
        yield from (
            ("plain", [text]) for text in _entry_texts(entries - special_pieces, a.continuation)
        )
        yield "not NFC", [_NOT_NFC, *own]
        yield "special", [*_in_context(special_pieces & entries), *own]

    for scope, texts in trials():
        pair = special if scope == "special" else plain
        found = (_shrunk(text, *pair) for text in texts if _differs(text, *pair))
        # The first few are enough, where thousands of added tokens differ.
        if shrunk := [*islice(found, 20)]:
            text = min(shrunk, key=len)
            ids = _ids(pair[0], text), _ids(pair[1], text)
            return Difference(text, *ids, scope, *_cause(text, pair, known))
    return None


def _pieces_of(a: Encoding, b: Encoding, kind: TokenKind) -> set[bytes]:
    return {e.known_piece(id) for e in (a, b) for id in e.ids() if e.kind(id) is kind}


def _in_context(pieces: set[bytes]) -> list[str]:
    """Each token with whitespace and with a letter beside it."""
    return [f"a {t} b{t}\n" for t in sorted(piece.decode(errors="replace") for piece in pieces)]


def _entry_texts(pieces: set[bytes], continuation: bytes) -> Iterator[str]:
    """Texts that hold every entry, the shortest entries first."""
    entries = {piece.removeprefix(continuation).decode(errors="ignore") for piece in pieces}
    ordered = sorted(sorted(entries), key=len)
    for start in range(0, len(ordered), _BATCH):
        yield normalize("NFC", "\n".join(ordered[start : start + _BATCH]))
    generator = random.Random(0)
    words = [entry for entry in ordered if entry.strip().isalnum()] or [""]
    for _ in range(_JOINED):
        yield normalize("NFC", "".join(generator.choices(words, k=_BATCH)))


def _ids(encoding: Encoding, text: str) -> list[int]:
    try:
        return encoding.encode(text)
    except InputError:  # a small vocabulary with no unknown token refuses some texts
        return []


def _differs(text: str, a: Encoding, b: Encoding) -> bool:
    return _ids(a, text) != _ids(b, text)


def _shrunk(text: str, a: Encoding, b: Encoding) -> str:
    """Remove ever smaller parts of a text, for as long as its ids still differ."""
    size = len(text) // 2
    while size:
        before, start = text, 0
        while start < len(text):
            if _differs(shorter := text[:start] + text[start + size :], a, b):
                text = shorter
            else:
                start += size
        size = min(size, len(text) // 2) if size == 1 and text != before else size // 2
    return text


def _cause(text: str, pair: Sequence[Encoding], known: Sequence[set[bytes]]) -> tuple[str, str]:
    """The step that makes the ids differ, and the end of a sentence that says so."""
    ids = [_ids(encoding, text) for encoding in pair]
    pieces = [[*map(e.known_piece, own)] for e, own in zip(pair, ids, strict=True)]
    if pieces[0] == pieces[1]:
        return "", "the same pieces have other ids"
    whole = [
        {e.known_piece(id) for id in own if e.kind(id) in (TokenKind.ADDED, TokenKind.SPECIAL)}
        for e, own in zip(pair, ids, strict=True)
    ]
    for side, name in enumerate("AB"):
        if only := whole[side] - whole[1 - side]:
            return "", f"only {name} reads {_quoted(min(only))} as an added token"
    for side, name in enumerate("AB"):
        if only := set(pieces[side]) - known[1 - side]:
            return "", f"only {name} has the entry {_quoted(min(only))}"
    read = [
        b"".join(piece.removeprefix(e.continuation) for piece in own)
        for e, own in zip(pair, pieces, strict=True)
    ]
    if read[0] != read[1] and read[0].replace(b" ", b"") == read[1].replace(b" ", b""):
        return "pre-tokenizer", "they add or remove different spaces"
    if read[0] != read[1]:
        return "normaliser", "the normalisers change the text differently"
    words = [[text[word.start : word.end] for word in e.words(text)] for e in pair]
    if words[0] != words[1]:
        return "pre-tokenizer", "the pre-tokenizers split the text into different words"
    return "merges", "the same word is split by different merges or scores"


def _quoted(piece: bytes) -> str:
    return f"“{piece.decode(errors='backslashreplace').replace(' ', '·')}”"
