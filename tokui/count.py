"""A number of tokens, how far it can be trusted, and how it is printed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce


@dataclass(frozen=True, slots=True)
class Trust:
    """How far a figure can be trusted, and why. With no caveat and no assumption, it is exact.

    `a & b` is the trust of a figure that is made from both: the lower one, with all the reasons.
    """

    caveats: tuple[str, ...] = ()  # each says why the figure is an estimate
    assumptions: tuple[str, ...] = ()  # each says what tokui had to guess, such as a tokenizer
    word: str = "estimate"  # the label of an estimate
    error: float | None = None  # how far such estimates were from real bills; 0.02 is ±2%

    @property
    def exact(self) -> bool:
        return not (self.caveats or self.assumptions)

    @property
    def level(self) -> str:
        return "estimate" if self.caveats else "assumed" if self.assumptions else "exact"

    @property
    def label(self) -> str:
        """The few words that go beside the figure. An exact figure has none."""
        spread = "" if self.error is None else f" ±{self.error:.0%}"
        words = [self.word + spread] if self.caveats else []
        return ", ".join([*words, "assumed"] if self.assumptions else words)

    @property
    def why(self) -> tuple[str, ...]:
        """The sentences that explain the label. They have no full stop."""
        return *self.caveats, *self.assumptions

    @property
    def caveat(self) -> str | None:
        return ". ".join(self.caveats) or None

    @property
    def assumption(self) -> str | None:
        return ". ".join(self.assumptions) or None

    def as_json(self) -> dict[str, object]:
        return {"exact": self.exact, "trust": self.level}

    def __and__(self, other: "Trust") -> "Trust":
        if self.exact or other.exact or self == other:
            return other if self.exact else self
        estimates = [trust for trust in (self, other) if trust.caveats]
        words, errors = {t.word for t in estimates}, [t.error for t in estimates]
        return Trust(
            tuple(dict.fromkeys(self.caveats + other.caveats)),
            tuple(dict.fromkeys(self.assumptions + other.assumptions)),
            words.pop() if len(words) == 1 else EXACT.word,
            None if None in errors else max((e for e in errors if e is not None), default=None),
        )


EXACT = Trust()


def estimate(why: str | None, word: str = EXACT.word, error: float | None = None) -> Trust:
    """The trust of an estimate. With no reason, the figure is exact."""
    return Trust((why,), (), word, error) if why else EXACT


def assumed(why: str | None) -> Trust:
    """The trust of a figure that is right if a guess is. With no reason, the figure is exact."""
    return Trust(assumptions=(why,)) if why else EXACT


def lowest(trusts: Iterable[Trust]) -> Trust:
    return reduce(Trust.__and__, dict.fromkeys(trusts), EXACT)


@dataclass(frozen=True, slots=True)
class Count:
    """A number of tokens with its trust. A sum keeps the lowest trust."""

    tokens: int = 0
    trust: Trust = EXACT

    def __add__(self, other: "Count") -> "Count":
        return Count(self.tokens + other.tokens, self.trust & other.trust)

    def __str__(self) -> str:
        return counted(self.tokens, "token", self.trust)

    def as_json(self) -> dict[str, object]:
        return {**self.trust.as_json(), "tokens": self.tokens}


def marked(text: str, trust: Trust) -> str:
    """Put ~ before a figure that is not exact. Every printed figure gets its mark here."""
    return text if trust.exact else f"~{text}"


def figure(number: int, trust: Trust = EXACT) -> str:
    return marked(f"{number:,}" if number >= 0 else f"−{-number:,}", trust)


def signed(change: int) -> str:
    return f"{'−' if change < 0 else '+'}{abs(change):,}"


def counted(number: int, noun: str, trust: Trust = EXACT) -> str:
    """A number with its noun: "1 token", "~2 tokens"."""
    return f"{figure(number, trust)} {noun}{'' if number == 1 else 's'}"
