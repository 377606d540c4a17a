"""Compare two tokenizers: their entries, their settings, and the ids that they give to texts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from tokui.analysis.vocabulary.pasted_ids import first_difference
from tokui.analysis.vocabulary.probes import Difference, find_difference
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.text.utf8 import utf8

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Converters fill a vocabulary with these, up to the size of the model's matrix.
_PADDING = re.compile(rb"(##)?\[(PAD|EMPTY_)[0-9]+\]")
_IDS_AROUND = 8  # kept from a difference that only the whole text shows


class EntryChange(NamedTuple):
    """An entry's id in each vocabulary. It has none in a vocabulary that lacks it."""

    piece: bytes
    a_id: int | None
    b_id: int | None


class TokenizerSettingChange(NamedTuple):
    """A setting's value in each tokenizer. It is None in a tokenizer that has no such setting."""

    name: str
    a: str | None
    b: str | None


class LineChange(NamedTuple):
    """A line of a text to which the two tokenizers give different ids."""

    path: str
    line: int  # from 1
    text: str
    a_ids: Sequence[int]
    b_ids: Sequence[int]


class TextComparison(NamedTuple):
    """The counts of one text, and the first of its lines that the tokenizers encode differently."""

    path: str
    a_tokens: int
    b_tokens: int
    lines: Sequence[LineChange]


@dataclass(frozen=True, slots=True)
class TokenizerDifferences:
    """What changed from tokenizer A to tokenizer B."""

    a: Encoding
    b: Encoding
    added: Sequence[EntryChange]
    removed: Sequence[EntryChange]
    renumbered: Sequence[EntryChange]
    settings: Sequence[TokenizerSettingChange]
    texts: Sequence[TextComparison]
    difference: Difference | None  # a short text that gets different ids

    @property
    def same_ids(self) -> bool:
        """Whether plain text gets the same ids, as far as the probes and the texts show."""
        return self.difference is None or self.difference.scope == "special"

    @property
    def same(self) -> bool:
        changed = self.added or self.removed or self.renumbered or self.settings
        return not (changed or self.difference)

    @property
    def notes(self) -> list[str]:
        """What limits the comparison."""
        problems = dict.fromkeys(filter(None, (self.a.template.problem, self.b.template.problem)))
        notes = [f"Some settings could not be compared: {problem}." for problem in problems]
        if not _same_kind(self.a, self.b):
            notes.append("These are different kinds of file, so only the ids compare their steps.")
        return notes


def compare_tokenizers(
    a: Encoding, b: Encoding, texts: Iterable[tuple[str, str]] = (), most_lines: int = 10
) -> TokenizerDifferences:
    """Compare two tokenizers, also on `texts`: pairs of a path and its text."""
    a.require_ids()
    b.require_ids()
    pieces, texts = (_ids_by_piece(a), _ids_by_piece(b)), list(texts)
    entries = list(_paired_entries(*pieces))
    compared = [_compare_text(a, b, path, text, most_lines) for path, text in texts]
    differing = [text for (_, text), c in zip(texts, compared, strict=True) if c.lines]
    difference = find_difference(a, b, pieces, differing)
    return TokenizerDifferences(
        a,
        b,
        added=sorted((e for e in entries if e.a_id is None), key=lambda e: e.b_id or 0),
        removed=[e for e in entries if e.b_id is None],
        renumbered=[e for e in entries if e.a_id is not None and e.b_id is not None],
        settings=list(_changed_settings(a, b, difference)),
        texts=compared,
        difference=difference,
    )


def _paired_entries(
    a_ids: dict[bytes, list[int]], b_ids: dict[bytes, list[int]]
) -> Iterator[EntryChange]:
    """Pair entries by their bytes, and yield those whose id changed.

    Two entries can have the same bytes, as `A` and the byte token `<0x41>` do.
    """
    for piece in a_ids | b_ids:
        old, new = a_ids.get(piece, []), b_ids.get(piece, [])
        if old != new:
            for pair in zip_longest(sorted({*old} - {*new}), sorted({*new} - {*old})):
                yield EntryChange(piece, *pair)


def _ids_by_piece(encoding: Encoding) -> dict[bytes, list[int]]:
    ids = defaultdict(list)
    for id in encoding.ids():
        ids[encoding.known_piece(id)].append(id)
    return {piece: own for piece, own in ids.items() if not _PADDING.fullmatch(piece)}


def _same_kind(a: Encoding, b: Encoding) -> bool:
    return type(a) is type(b) and (a.info.pre is None) == (b.info.pre is None)


def _changed_settings(
    a: Encoding, b: Encoding, difference: Difference | None
) -> Iterator[TokenizerSettingChange]:
    """Yield the settings that differ.

    Two kinds of file spell the same step differently, and one may have no place for a setting.
    Then a step is listed only if it causes a difference, and another setting only if both have it.
    """
    a_steps, b_steps = a.pipeline(), b.pipeline()
    old, new = a_steps | _settings(a), b_steps | _settings(b)
    names = list(old | new)
    if not _same_kind(a, b):
        steps = (a_steps | b_steps).keys() - {"BOS", "EOS", difference and difference.step}
        comparable = (old.keys() & new.keys()) - steps
        names = [name for name in names if name in comparable or name.startswith("chat template")]
    for name in names:
        if old.get(name) != new.get(name):
            yield TokenizerSettingChange(name, old.get(name), new.get(name))
    only_a, only_b = _special_only_in(a, b), _special_only_in(b, a)
    if only_a or only_b:
        yield TokenizerSettingChange("special tokens", only_a, only_b)


def _settings(encoding: Encoding) -> dict[str, str]:
    info, template = encoding.info, encoding.chat_template()
    settings = dict(template.tokens)
    if info.pad_token:
        settings["pad_token"] = info.pad_token
    if info.token_limit:
        settings["maximum length"] = str(info.token_limit)
    for name, source in template.sources.items():
        settings["chat template" if name == "default" else f"chat template ({name})"] = source
    return settings


def _special_only_in(encoding: Encoding, other: Encoding) -> str | None:
    """List the special tokens that the other tokenizer has at the same id, but as ordinary text."""
    changed = [
        text
        for text, id in encoding.special_tokens.items()
        if other.piece(id) == utf8(text) and other.kind(id) in (TokenKind.TEXT, TokenKind.ADDED)
    ]
    return " ".join(changed) or None


def _compare_text(a: Encoding, b: Encoding, path: str, text: str, most: int) -> TextComparison:
    a_ids, b_ids = a.encode(text), b.encode(text)
    if (at := first_difference(a_ids, b_ids)) is None:
        return TextComparison(path, len(a_ids), len(b_ids), ())
    lines = list(islice(_changed_lines(a, b, path, text), most))
    if not lines:  # only the whole text differs, as when a token joins two line ends
        tokens, data = a.tokenize(text), utf8(text)
        number = data.count(b"\n", 0, tokens.starts[at] if at < len(tokens) else len(data) - 1)
        near = slice(at, at + _IDS_AROUND)
        line = next(islice(_LINE.finditer(text), number, None))[0]
        lines = [LineChange(path, number + 1, line, a_ids[near], b_ids[near])]
    return TextComparison(path, len(a_ids), len(b_ids), lines)


def _changed_lines(a: Encoding, b: Encoding, path: str, text: str) -> Iterator[LineChange]:
    for number, line in enumerate(_LINE.finditer(text), 1):
        if (a_ids := a.encode(line[0])) != (b_ids := b.encode(line[0])):
            yield LineChange(path, number, line[0], a_ids, b_ids)
