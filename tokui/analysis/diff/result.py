"""The result of a comparison, and the comparison of two lists of tokens."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from tokui.analysis.diff.cache import CacheCosts, CacheReuse
from tokui.analysis.diff.causes import cause_of
from tokui.analysis.diff.changes import TokenChange, token_changes
from tokui.analysis.diff.divergence import Cause, Point, first_difference
from tokui.analysis.diff.sides import Side
from tokui.chat.request import Request
from tokui.count import Trust
from tokui.models.model import Model
from tokui.models.plan import Plan
from tokui.models.prices import Price
from tokui.text.position import Place


class Form(StrEnum):
    """What the two inputs are read as."""

    TEXT = "text"
    REQUEST = "request"
    IDS = "ids"


@dataclass(frozen=True, slots=True, eq=False)
class Diff:
    """How the newer prompt, B, differs from the older one, A."""

    form: Form
    trust: Trust
    a: Side
    b: Side
    a_tokens: int
    b_tokens: int
    shared: int  # how many tokens are the same at the start of both
    changes: tuple[TokenChange, ...]
    cause: Cause | None = None  # None if they are the same
    a_place: Place | None = None  # of the first difference, in the text as it was given
    b_place: Place | None = None
    within: str = ""  # the part of a request that holds the first difference
    request: Request | None = None  # B, if it is a request
    model: Model | None = None
    cache: CacheReuse = field(default_factory=lambda: CacheReuse(None))
    price: Price | None = None
    plan: Plan = field(default_factory=Plan)
    notes: tuple[str, ...] = ()

    @property
    def differs(self) -> bool:
        return self.cause is not None

    @property
    def adds_up(self) -> bool:
        """False if the totals include tokens that were not compared, such as those of an image."""
        return (len(self.a), len(self.b)) == (self.a_tokens, self.b_tokens)

    @property
    def removed(self) -> int:
        return sum(change.a_end - change.a_start for change in self.changes)

    @property
    def added(self) -> int:
        return sum(change.b_end - change.b_start for change in self.changes)

    @property
    def costs(self) -> tuple[float, float] | None:
        """The dollars for A and for B as the input of one call, with no cache."""
        once = Plan(batch=self.plan.batch)
        old, new = once.cost(self.price, self.a_tokens), once.cost(self.price, self.b_tokens)
        return None if old is None or new is None else (old, new)

    @property
    def cache_costs(self) -> CacheCosts | None:
        """The dollars for B as the input of one call, with the cache."""
        return self.cache.costs(self.b_tokens, self.price, self.plan)


def compare_sides(form: Form, a: Side, b: Side) -> Diff:
    """Find the changed tokens, and the place and cause of the first difference."""
    changes = tuple(token_changes(a.keys, b.keys))
    shared = changes[0].a_start if changes else len(a)
    trust = a.encoding.trust
    same = Diff(form, trust, a, b, len(a), len(b), shared, changes)
    if not changes and a.text == b.text:
        return same
    old, new = first_difference(a.text, b.text)
    a_start, b_start = a.start(shared), b.start(shared)
    if changes and old.at < min(a_start, b_start):  # the tokenizer ignores that difference
        old, new = first_difference(a.text, b.text, a_start, b_start)
    elif form is Form.IDS and changes and _is_same_text(a, b, changes[0]):
        old, new = Point(a.text[:a_start], a_start), Point(b.text[:b_start], b_start)
    return replace(
        same,
        cause=cause_of(old, new),
        a_place=Place.of(a.text, old.at),
        b_place=Place.of(b.text, new.at),
        notes=() if changes else (f"{a.encoding.name} reads both as the same tokens.",),
    )


def _is_same_text(a: Side, b: Side, change: TokenChange) -> bool:
    old, new = a.keys[change.a_start : change.a_end], b.keys[change.b_start : change.b_end]
    return bool(old and new) and a.spelling(*change[:2]) == b.spelling(*change[2:])
