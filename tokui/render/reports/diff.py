"""Draw a diff: the first difference and its cause, what the cache reuses, and the changes."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from tokui.analysis.diff import CacheCosts, Diff, Form
from tokui.count import Trust, counted, figure
from tokui.render.parts.cost import money, share
from tokui.render.parts.styles import Styles
from tokui.render.parts.tables import labelled, left_out
from tokui.render.reports.diff_changes import change_list, token_with_id
from tokui.text.position import Place
from tokui.text.standins import visible

_GAUGE = 20
_NOTES = 5
_FORMS = {Form.TEXT: "text", Form.REQUEST: "requests, as the model reads them", Form.IDS: "ids"}


def report(diff: Diff, styles: Styles, limit: int | None = 20, *, all_notes: bool = False) -> Group:
    """`limit` is how many changes are listed. None lists all of them."""
    rows: list[RenderableType] = [labelled(styles, _facts(diff, styles))]
    notes = (*diff.cache.warnings, *diff.notes)
    shown = notes if all_notes else notes[:_NOTES]
    rows += [Text(visible(note), styles.warning) for note in shown]
    rows += left_out(len(notes) - len(shown), "more note", styles)
    if diff.changes:
        rows += [Text(), change_list(diff, styles, limit)]
    return Group(*rows)


def _facts(diff: Diff, styles: Styles) -> Iterator[tuple[str, Text]]:
    trust, muted = diff.trust, styles.muted
    if diff.cause is None:
        yield "Same", Text(f"no difference in {counted(diff.shared, 'token', trust)}", styles.good)
    else:
        yield "Cause", Text(visible(diff.cause.words), styles.warning + styles.strong)
        if diff.a_place and diff.b_place:
            yield "At", _at(diff, diff.a_place, diff.b_place, styles)
        yield "Prefix", _prefix(diff, styles)
    if diff.form is Form.REQUEST or (diff.price and diff.price.listed):
        yield "Cache", _cache(diff, styles)
    if diff.cache.advice:
        yield "Advice", Text(visible(diff.cache.advice))
    yield from _costs(diff, styles)
    if diff.cause:
        if diff.a.encoding.has_ids and diff.changes and diff.changes[0].b_start == diff.shared:
            old, new = (token_with_id(side, diff.shared, styles) for side in (diff.a, diff.b))
            number = (f"token {figure(diff.shared + 1, trust)}: ", muted)
            yield "First", Text.assemble(number, old, (" → ", muted), new)
        yield "Tokens", _counts(diff, styles)
    encoding = diff.a.encoding
    label = "" if trust.exact else f", {trust.label}"
    if diff.plan.batch and diff.price and diff.price.batch_rates:
        label += " · batch prices"
    yield "Read as", Text(f"{_FORMS[diff.form]} · {visible(encoding.name)}{label}", muted)


def _at(diff: Diff, old: Place, new: Place, styles: Styles) -> Text:
    elsewhere = f" of B ({old.line}:{old.column} of A)" if old[:2] != new[:2] else ""
    within = f" · {visible(diff.within)}" if diff.within else ""
    place = f"line {new.line:,}, column {new.column:,}"
    return Text.assemble(place, (elsewhere + within, styles.muted))


def _prefix(diff: Diff, styles: Styles) -> Text:
    """The bar is green for what the cache reuses, and yellow for what is shared but not reused."""
    reusable = diff.shared if diff.cache.reusable is None else diff.cache.reusable
    reused, shared = (_GAUGE * n // max(diff.b_tokens, 1) for n in (reusable, diff.shared))
    shared = max(shared, reused)
    return Text.assemble(
        (counted(diff.shared, "token", diff.trust), styles.strong),
        (f" shared{_share_of_b(diff.shared, diff)}  ", styles.muted),
        ("━" * reused, styles.good),
        ("╍" * (shared - reused), styles.warning),
        ("─" * (_GAUGE - shared), styles.rule),
    )


def _cache(diff: Diff, styles: Styles) -> Text:
    reusable, reason = diff.cache.reusable, visible(diff.cache.reason)
    if reusable is None:
        return Text(f"unknown: {reason}", styles.muted)
    if reusable:
        most = "" if diff.cache.is_promised else "up to "
        amount = most + counted(reusable, "token", diff.trust), styles.good + styles.strong
        words = f" reusable{_share_of_b(reusable, diff)}"
    else:
        amount, words = ("nothing", styles.error + styles.strong), " is reusable"
    return Text.assemble(amount, words, (f": {reason}" if reason else "", styles.muted))


def _share_of_b(tokens: int, diff: Diff) -> str:
    return f", {share(min(tokens, diff.b_tokens), diff.b_tokens)} of B" if diff.b_tokens else ""


def _costs(diff: Diff, styles: Styles) -> Iterator[tuple[str, Text]]:
    calls = diff.plan.calls
    with_cache = diff.cache_costs if diff.cache.cacheable else None
    if with_cache:
        yield "B costs", _cache_costs(with_cache, diff.trust, styles)
        if calls > 1:
            yield f"{calls:,} calls", _cache_costs(with_cache.times(calls), diff.trust, styles)
    if costs := diff.costs:
        if diff.differs:
            yield "Uncached", _change_of_cost(*costs, diff.trust, styles)
        if calls > 1 and not with_cache:
            all_calls = _change_of_cost(costs[0] * calls, costs[1] * calls, diff.trust, styles)
            yield f"{calls:,} calls", all_calls


def _cache_costs(costs: CacheCosts, trust: Trust, styles: Styles) -> Text:
    expected, hit, miss = (money(dollars, trust) for dollars in costs)
    cases = f" ({hit} with a full hit, {miss} with a miss)"
    return Text.assemble((expected, styles.strong), (cases, styles.muted))


def _change_of_cost(old: float, new: float, trust: Trust, styles: Styles) -> Text:
    change = f" ({_sign(new - old)}{money(abs(new - old))})"
    return Text.assemble(f"{money(old, trust)} → {money(new, trust)}", (change, styles.muted))


def _counts(diff: Diff, styles: Styles) -> Text:
    change = diff.b_tokens - diff.a_tokens
    both = " → ".join(figure(count, diff.trust) for count in (diff.a_tokens, diff.b_tokens))
    changes = f" · {counted(len(diff.changes), 'change')}"
    if diff.adds_up:
        changes += f": −{diff.removed:,} +{diff.added:,}"
    return Text.assemble(
        f"{both} ({_sign(change)}{abs(change):,})", (changes if diff.changes else "", styles.muted)
    )


def _sign(change: float) -> str:
    return "+" if change > 0 else "−" if change < 0 else "±"
