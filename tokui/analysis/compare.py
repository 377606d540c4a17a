"""Comparing encodings on a text: the figures for each, and which needs the fewest tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from tokui.count import Trust
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tally
from tokui.errors import InputError
from tokui.models.model import short_name
from tokui.models.plan import Plan
from tokui.models.prices import Price, total_cost
from tokui.text.utf8 import size


class TalliedEncoding(NamedTuple):
    """An encoding, with its counts of the text and its model's price."""

    encoding: Encoding
    tally: Tally
    price: Price | None = None
    example: str | None = None  # for a bare encoding, the model whose price it is


@dataclass(frozen=True, slots=True)
class ComparisonRow:
    """One encoding's figures for a text."""

    encoding: Encoding
    tally: Tally
    characters: int
    bytes: int
    ratio: float | None  # to the fewest; None when no encoding is ranked, or there is no text
    fewest: bool
    price: Price | None
    cost: float | None  # of the input of all the plan's calls
    limit: int | None
    example: str | None = None
    premium: float | None = None  # to the tokens of the first of several parallel texts

    @property
    def name(self) -> str:
        """The model's name if a model was chosen, since several models share an encoding."""
        model = self.encoding.model
        if self.example:
            return f"{short_name(self.example)} {self.encoding.name}"
        return model.name if model and "/" not in model.name else self.encoding.name

    @property
    def trust(self) -> Trust:
        return self.encoding.trust

    @property
    def drops_text(self) -> bool:
        return drops_text(self.tally)

    @property
    def tokens(self) -> int:
        return self.tally.tokens

    @property
    def tokens_per_100_characters(self) -> float | None:
        return _quotient(100 * self.tokens, self.characters)

    @property
    def characters_per_token(self) -> float | None:
        return _quotient(self.characters, self.tokens)

    @property
    def bytes_per_token(self) -> float | None:
        return _quotient(self.bytes, self.tokens)


class ComparedText(NamedTuple):
    """A file or a line, with a row for each encoding."""

    name: str
    rows: list[ComparisonRow]
    is_file: bool = False


def drops_text(tally: Tally) -> bool:
    """Whether the tokens leave out part of the text. Line ends and indentation are text too."""
    return tally.lossy or tally.lost_whitespace > 0


def compare_rows(
    entries: Sequence[TalliedEncoding], characters: int, bytes: int, plan: Plan | None = None
) -> list[ComparisonRow]:
    """A row for each entry, in order. Estimates and encodings that drop text are not ranked."""
    plan = plan or Plan()
    ranked = [
        tally.tokens if encoding.has_ids and not drops_text(tally) else None
        for encoding, tally, *_ in entries
    ]
    fewest = min(filter(None, ranked), default=0)
    return [
        ComparisonRow(
            *(encoding, tally, characters, bytes),
            ratio=_quotient(tally.tokens, fewest),
            fewest=bool(fewest) and tokens == fewest,
            price=price,
            cost=plan.cost(price, tally.tokens),
            limit=plan.limit(price),
            example=example,
        )
        for (encoding, tally, price, example), tokens in zip(entries, ranked, strict=True)
    ]


def compare_text(
    encodings: Sequence[tuple[Encoding, Price | None]], text: str, plan: Plan | None = None
) -> list[ComparisonRow]:
    """Count a text under each encoding, and compare the counts."""
    entries = [
        TalliedEncoding(encoding, encoding.tally(text), price) for encoding, price in encodings
    ]
    return compare_rows(entries, len(text), size(text), plan)


def total_rows(samples: Sequence[ComparedText]) -> list[ComparisonRow]:
    """The sums over several texts. Each text is priced as a prompt of its own."""
    columns = list(zip(*(sample.rows for sample in samples), strict=True))
    entries = [
        TalliedEncoding(
            column[0].encoding, reduce(Tally.plus, (row.tally for row in column)), column[0].price
        )
        for column in columns
    ]
    characters, bytes = sum(r.characters for r in columns[0]), sum(r.bytes for r in columns[0])
    return [
        replace(row, cost=total_cost(r.cost for r in column), limit=None)
        for row, column in zip(compare_rows(entries, characters, bytes), columns, strict=True)
    ]


def with_premiums(samples: Sequence[ComparedText]) -> list[ComparedText]:
    """Give each of several texts that say the same thing its tokens as a multiple of the first's.

    There is no figure where either text loses characters, since its count would look too good.
    """
    if len(samples) < 2:
        raise InputError(
            "--parallel needs two texts or more", cure="give several files, or --lines"
        )
    if not samples[0].rows[0].characters:
        raise InputError(f"{samples[0].name} is empty, so the others cannot be a multiple of it")

    def row_of(row: ComparisonRow, first: ComparisonRow) -> ComparisonRow:
        is_lossy = row.tally.lossy or first.tally.lossy
        return row if is_lossy else replace(row, premium=_quotient(row.tokens, first.tokens))

    return [each._replace(rows=[*map(row_of, each.rows, samples[0].rows)]) for each in samples]


def _quotient(above: int, below: int) -> float | None:
    return above / below if below else None
