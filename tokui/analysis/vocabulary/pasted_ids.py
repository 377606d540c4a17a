"""Ids pasted from a log, a batch of training data or a reply, and their text.

The ids are kept exactly as given, since a model can write ids that no encoder would choose.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from tokui.analysis.ids import ID_FIELD_NAMES, IGNORED_LABEL, LABELS_FIELD, id_fields, parse_id_rows
from tokui.analysis.vocabulary.logprobs import LOGPROB_FIELD, look_up_ids, reply_tokens
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.errors import InputError

_LIST_START = re.compile(
    r"\s*+(?:[\w.]*+\(?\[[\s\[]*+(?:[\w.]++\(\[?)?-?[0-9]|-?[0-9]++[, ]+-?[0-9])"
)
_NAMED_LIST = re.compile(rf"""\b(?:{ID_FIELD_NAMES}|{LABELS_FIELD})["']?\s*+[:=]\s*+\S""")
_REPLY_FIELDS = ("token_ids", "output_token_ids", "output_ids")


@dataclass(frozen=True)
class IdRow:
    """One sequence of ids, with the label or the log probability of each if they were given."""

    encoding: Encoding
    ids: Sequence[int]
    name: str = ""  # the field that held it, such as input_ids
    labels: Sequence[int] | None = None
    logprobs: Sequence[float | None] | None = None

    @cached_property
    def stretches(self) -> tuple[bytes | int, ...]:
        """The text of each run of known ids, and each number that is no id."""
        stretches: list[bytes | int] = []
        for known, group in groupby(self.ids, lambda id: self.encoding.piece(id) is not None):
            run = list(group)
            stretches += [self.encoding.decode_bytes(run)] if known else run
        return tuple(stretches)

    @cached_property
    def again(self) -> list[int]:
        """The ids that the text gets when it is encoded again."""
        # The ids show how special strings were read, and hold their own BOS and EOS.
        kinds = set(map(self.encoding.kind, set(self.ids)))
        special = not kinds.isdisjoint((TokenKind.SPECIAL, TokenKind.UNKNOWN))
        encoder = self.encoding.configured(special=special, bos_eos=False)
        ids: list[int] = []
        for part in self.stretches:
            ids += (
                [part] if isinstance(part, int) else encoder.encode(part.decode(errors="replace"))
            )
        return ids

    @property
    def text(self) -> str:
        """The text alone. Bytes that make no whole character become U+FFFD."""
        return "".join(s.decode("utf-8", "replace") for s in self.stretches if isinstance(s, bytes))

    @property
    def ignored(self) -> int:
        """How many of the ids are -100."""
        return self.stretches.count(IGNORED_LABEL)

    @property
    def unknown(self) -> list[int]:
        return [s for s in self.stretches if isinstance(s, int) and s != IGNORED_LABEL]

    @property
    def first_difference(self) -> int | None:
        """The index of the first id that encoding the text again would not give."""
        return first_difference(self.ids, self.again)


@dataclass(frozen=True, slots=True)
class PastedIds:
    """All that was pasted, row by row."""

    encoding: Encoding
    rows: Sequence[IdRow]
    targets: Sequence[IdRow] = ()  # labels that do not line up with the ids, as in translation
    notes: Sequence[str] = ()

    @property
    def text(self) -> str:
        """The text of the rows, each on a line of its own."""
        return "\n".join(row.text for row in self.rows)


def first_difference(a: Sequence[object], b: Sequence[object]) -> int | None:
    """Return the first index at which two sequences differ, or None if they are equal."""
    pairs = enumerate(zip(a, b, strict=False))
    shorter = None if len(a) == len(b) else min(len(a), len(b))
    return next((index for index, (one, other) in pairs if one != other), shorter)


def looks_like_ids(text: str) -> bool:
    """Whether a line of the search box holds pasted ids, and not words to search for."""
    return bool(_LIST_START.match(text) or _NAMED_LIST.search(text) or LOGPROB_FIELD.search(text))


def read_pasted_ids(encoding: Encoding, pasted: str) -> PastedIds:
    """Read bare ids, the named lists of an object, or the log probabilities of a reply."""
    encoding.require_ids()
    rows: list[IdRow] = []
    targets: list[IdRow] = []
    notes: list[str] = []
    fields = list(id_fields(pasted))
    label_lists = [written for name, written in fields if name == LABELS_FIELD]
    id_lists = [(name, written) for name, written in fields if name != LABELS_FIELD]
    for name, written in id_lists:
        rows += [IdRow(encoding, ids, name) for ids in parse_id_rows(written)]
    try:
        labels = [ids for written in label_lists for ids in parse_id_rows(written)]
    except InputError as error:
        if not rows:
            raise
        labels = []
        notes.append(f"The labels are left out: {error.cause}.")
    if list(map(len, labels)) == [len(row.ids) for row in rows]:
        rows = [replace(row, labels=own) for row, own in zip(rows, labels, strict=True)]
    elif rows:
        targets = [IdRow(encoding, ids, LABELS_FIELD) for ids in labels]
    else:
        rows = [IdRow(encoding, ids, LABELS_FIELD) for ids in labels]
    if targets:
        notes.append(
            "The labels do not have the same length as the ids, so they have their own row."
        )
    notes += _add_reply(rows, pasted, encoding)
    rows = rows or [IdRow(encoding, ids) for ids in parse_id_rows(pasted)]
    return PastedIds(encoding, rows, targets, notes)


def _add_reply(rows: list[IdRow], pasted: str, encoding: Encoding) -> list[str]:
    """Add a reply's log probabilities to the rows of its ids, or as new rows. Returns any notes."""
    choices = reply_tokens(pasted)
    if not choices and LOGPROB_FIELD.search(pasted):
        if not rows:
            raise InputError("the logprobs cannot be read", cure="paste one whole reply, as JSON")
        return ["The logprobs are left out: they are not in a form that tokui reads."]
    with_ids = [number for number, row in enumerate(rows) if row.name in _REPLY_FIELDS]
    if [len(rows[number].ids) for number in with_ids] == list(map(len, choices)):
        for number, tokens in zip(with_ids, choices, strict=True):
            rows[number] = replace(rows[number], logprobs=[token.logprob for token in tokens])
        return []
    if not choices:
        return []
    every_token = [token for tokens in choices for token in tokens]
    ids = iter(look_up_ids(every_token, encoding))
    for tokens in choices:
        logprobs = [token.logprob for token in tokens]
        rows.append(IdRow(encoding, [next(ids) for _ in tokens], "logprobs", logprobs=logprobs))
    if all(token.id is not None for token in every_token):
        return []
    return [f"The reply has no ids, so its tokens were looked up in {encoding.name}."]
