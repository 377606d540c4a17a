"""Run the rules, measure what they find, apply fixes, and write the result as JSON."""

import heapq
import json
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from tokui.analysis.outline.tree import Span
from tokui.analysis.savings import characters, protected, records, repeats, whitespace
from tokui.analysis.savings.findings import (
    OPT_IN,
    SUGGESTIONS,
    Candidate,
    Finding,
    Rule,
    RuleTotal,
    ranked,
)
from tokui.analysis.savings.json_spans import LAYOUT, json_spans
from tokui.analysis.savings.measure import SavingsMeter
from tokui.count import Trust, lowest
from tokui.encodings.base import Encoding
from tokui.models.plan import Plan
from tokui.models.prices import Price
from tokui.progress import stop_if_cancelled
from tokui.text.embedded import Embedded

# These findings contain others, so each fix is applied as many small deletions.
_DELETIONS = {Rule.INDENTED_JSON: LAYOUT, Rule.CRLF: whitespace.CARRIAGE_RETURNS}
_CONTEXT = 24  # characters on either side of a preview
_PREVIEWED = 120  # characters of a finding that a preview shows


class Preview(NamedTuple):
    """A finding in its line: `head + old + tail` becomes `head + new + tail`."""

    head: str
    old: str
    new: str | None
    tail: str
    shortened: bool  # only the start of a long span is here, and no tail


@dataclass(frozen=True, slots=True)
class Savings:
    """All the findings in one text."""

    text: str = field(repr=False)
    encoding: str
    trust: Trust
    tokens: int
    count: Callable[[str], int]  # gives the tokens of the text after some fixes
    findings: tuple[Finding, ...]  # in the order of the text
    totals: tuple[RuleTotal, ...] = ()  # the rules with safe fixes first, each part ranked
    saves: int = 0  # by all the safe fixes together
    prices: tuple[Price | None, ...] = ()  # of requests: that of each one's model

    def safe(self, also: Collection[Rule] = ()) -> list[Finding]:
        """The findings that have safe fixes, and all the fixes of the rules in `also`."""
        wanted = set(also) - SUGGESTIONS
        return [f for f in self.findings if f.safe or (f.fixable and f.rule in wanted)]

    def dollars_saved(self, price: Price | None, plan: Plan) -> float | None:
        """What the safe fixes save. Both sizes are priced, as they can be in different tiers."""
        if self.prices:  # with several models, it is not known whose tokens are saved
            price = self.prices[0] if all(p == self.prices[0] for p in self.prices) else None
        size = self.tokens // (len(self.prices) or 1)
        if len(self.prices) > 1:
            each = plan.cost(price, size)
            return None if each is None else each * self.saves / (size or 1)
        before, after = (plan.cost(price, n) for n in (self.tokens, self.tokens - self.saves))
        return None if before is None or after is None else before - after

    def of_rule(self, rule: Rule) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule is rule]

    def like(self, chosen: Finding) -> list[Finding]:
        """The findings of the same rule. A safe one never brings opt-in ones with it."""
        return [f for f in self.of_rule(chosen.rule) if f.safe or not chosen.safe]

    def fixed(self, findings: Iterable[Finding]) -> tuple[str, int]:
        """The text after these findings' fixes, and the tokens saved, which are never below 0."""
        fixes = sorted((f for f in findings if f.fixable), key=lambda finding: finding.start)
        # Adjacent fixes can raise the count together, though neither does alone. Then one is used.
        best = heapq.nlargest(1, fixes, key=lambda finding: finding.saves)
        for chosen in filter(None, (fixes, best)):
            edits = (_edits(self.text, [f for f in chosen if f.rule is rule]) for rule in Rule)
            result = whitespace.spliced(self.text, heapq.merge(*edits, key=lambda e: (e[0], -e[1])))
            known = len(chosen) == 1 and chosen[0].trust.exact and not chosen[0].inside
            saves = chosen[0].saves if known else self.tokens - self.count(result)
            if saves >= 0:
                return result, saves
        return self.text, 0

    def with_totals(self) -> "Savings":
        """Measure what each rule's fixes save together, and what all the safe fixes do."""
        totals = []
        saved = cache(lambda findings: self.fixed(findings)[1])
        for rule in Rule:
            if own := self.of_rule(rule):
                fixes, costs = tuple(f for f in own if f.fixable), sum(f.costs for f in own)
                trust = self.trust & lowest(f.trust for f in own if not f.fixable)
                safe = sum(f.safe for f in own)
                totals.append(
                    RuleTotal(rule, len(own), len(fixes), saved(fixes), costs, trust, safe)
                )
        return replace(self, totals=_in_order(totals), saves=saved(tuple(self.safe())))

    def preview(self, finding: Finding) -> Preview:
        text, finding = (
            (finding.inside[0].value, finding.inside[1]) if finding.inside else (self.text, finding)
        )
        start, end, new = finding.start, finding.end, finding.replacement
        head = text[max(start - _CONTEXT, 0) : start]
        head = head[head.rstrip().rfind("\n") + 1 :]
        if end - start > _PREVIEWED:
            old = text[start : start + _PREVIEWED]
            return Preview(head, old, new and new[:_PREVIEWED], "", True)
        tail = "".join(text[end : end + _CONTEXT].partition("\n")[:2])
        return Preview(head, text[start:end], new, tail, False)


def find_savings(
    text: str, encoding: Encoding, ignored: Collection[Rule] = (), name: str = ""
) -> Savings:
    """Run every rule. `name` is the name of the text's file, which tells whether it is prose."""
    tokens = encoding.count(text)
    candidates = [s for s in candidates_in(text, encoding, name) if s.rule not in ignored]
    findings = tuple(_measured(text, encoding, tokens, candidates))
    return Savings(
        text, encoding.name, encoding.trust, tokens, encoding.count, findings
    ).with_totals()


def findings_in_string(
    string: Embedded, encoding: Encoding, candidates: Iterable[Candidate]
) -> Iterator[Finding]:
    """Measure what was found in a JSON string's value, and place it where the string is written.

    The findings have no line and column yet: `with_lines` adds them.
    """
    if candidates := list(candidates):
        for found in _measured(string.value, encoding, encoding.count(string.value), candidates):
            start, end = string.position(found.start), string.position(found.end)
            new = found.replacement and _escaped(found.replacement)
            yield replace(found, start=start, end=end, replacement=new, inside=(string, found))


def with_lines(text: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The findings in the order of the text, each with its line and column there."""
    findings = sorted(findings, key=lambda finding: (finding.start, -finding.end))
    for finding, (line, column) in zip(findings, _places(text, findings), strict=True):
        yield replace(finding, line=line, column=column)


def _places(text: str, found: Sequence[Finding] | Sequence[Candidate]) -> Iterator[tuple[int, int]]:
    line, line_start, seen = 1, 0, 0
    for each in found:
        if breaks := text.count("\n", seen, each.start):
            line, line_start = line + breaks, text.rindex("\n", seen, each.start) + 1
        seen = each.start
        yield line, seen - line_start + 1


def _escaped(value: str) -> str:
    """As JSON writes it between quotes. Half a surrogate pair cannot be written as it is."""
    return json.dumps(value, ensure_ascii=False)[1:-1].encode(errors="backslashreplace").decode()


def combined_totals(results: Sequence[Savings]) -> tuple[RuleTotal, ...]:
    """Each rule's sums over several texts."""
    totals = []
    for rule in Rule:
        if own := [total for result in results for total in result.totals if total.rule is rule]:
            rows = ((t.findings, t.fixable, t.saves, t.costs, t.safe) for t in own)
            findings, fixable, saves, costs, safe = map(sum, zip(*rows, strict=True))
            trust = lowest(total.trust for total in own)
            totals.append(RuleTotal(rule, findings, fixable, saves, costs, trust, safe))
    return _in_order(totals)


def _in_order(totals: Iterable[RuleTotal]) -> tuple[RuleTotal, ...]:
    return tuple(sorted(ranked(totals), key=lambda total: not (total.safe and total.saves)))


def candidates_in(text: str, encoding: Encoding, name: str) -> Iterator[Candidate]:
    """What the rules find. A fix that could change what the text says is marked as protected."""
    data = list(json_spans(text))
    if protected.is_all_json(text, data):
        prompts: Iterable[Span] = (p for span in data for p in records.prompts(text, span))
        yield from _found(text, encoding, data, prompts)
        return
    code, is_prose = protected.code_spans(text, name)
    prompts = [(0, len(text))] if is_prose else protected.strings_and_lines(text)
    quotations = cache(lambda: protected.quotations(text))
    for found in _found(text, encoding, data, prompts):
        if found.replacement is None or found.rule in OPT_IN | SUGGESTIONS:
            where = ""
        elif touches(found, code):
            where = "in code" if is_prose else "in code or data"
        elif found.rule is Rule.INDENTED_JSON:
            where = "may be an example"
        else:
            is_character = found.rule in (Rule.INVISIBLE, Rule.DECOMPOSED)
            where = "quoted" if is_character and touches(found, quotations()) else ""
        yield (
            found._replace(message=f"{found.message}, {where}", protected=True) if where else found
        )


def _found(
    text: str, encoding: Encoding, data: Sequence[Span], prompts: Iterable[Span]
) -> Iterator[Candidate]:
    """What the rules find, except where another finding covers it or JSON's data would change."""
    blank = list(whitespace.blank_lines(text))
    numbers = [s for s in characters.thousands_separators(text) if not touches(s, data)]
    spelling = [
        *(s for s in characters.invisible_characters(text) if not touches(s, numbers)),
        *characters.decomposed_accents(text),
    ]
    spelling.sort()
    trailing = (s for s in whitespace.trailing_whitespace(text) if not touches(s, blank))

    yield from whitespace.indented_json(text, data)
    nested = list(whitespace.json_in_strings(text, data))
    yield from nested
    yield from (s for s in characters.unicode_escapes(text, data) if not touches(s, nested))
    yield from whitespace.crlf(text)
    yield from (s for s in chain(blank, trailing) if not touches(s, data))
    yield from numbers
    for candidate in spelling:
        in_data = candidate._replace(replacement=None, message=f"{candidate.message}, in JSON data")
        yield in_data if touches(candidate, data) else candidate
    yield from repeats.repeated_passages(text, prompts, data)
    yield from records.lists_of_records(text, data)
    yield from characters.hashes_and_base64(text)
    yield from characters.special_strings(text, encoding)
    split = characters.split_characters(text, encoding)
    yield from (candidate for candidate in split if not touches(candidate, spelling))


def touches(candidate: Candidate, others: Sequence[Span] | Sequence[Candidate]) -> bool:
    """Whether it overlaps one of `others`, which are in order and do not overlap."""
    index = bisect_left(others, candidate.end, key=lambda other: other[0])
    return index > 0 and others[index - 1][1] > candidate.start


def _measured(
    text: str, encoding: Encoding, tokens: int, candidates: Iterable[Candidate]
) -> Iterator[Finding]:
    meter = SavingsMeter(text, encoding, tokens)
    found = sorted(candidates, key=lambda candidate: (candidate.start, -candidate.end))
    for candidate, (line, column) in zip(found, _places(text, found), strict=True):
        stop_if_cancelled()
        start, end, rule, replacement, message, is_protected = candidate
        weight, trust = meter.saving(start, end, replacement or "")
        saves, costs = (0, max(weight, 0)) if replacement is None else (weight, 0)
        if saves > 0 or replacement is None:
            place = line, column, start, end
            trust &= encoding.trust
            safe = saves > 0 and not (is_protected or rule in OPT_IN or rule in SUGGESTIONS)
            yield Finding(rule, *place, replacement, message, saves, costs, trust, safe)


def _edits(text: str, findings: Iterable[Finding]) -> Iterator[tuple[int, int, str]]:
    for finding in findings:
        if finding.inside:
            string, inner = finding.inside
            for start, end, new in _edits(string.value, [inner]):
                yield string.position(start), string.position(end), _escaped(new)
        elif pattern := _DELETIONS.get(finding.rule):
            yield from ((*m.span(), "") for m in pattern.finditer(text, finding.start, finding.end))
        else:
            yield finding.start, finding.end, finding.replacement or ""


def savings_as_json(savings: Savings, dollars: float | None) -> dict[str, Any]:
    return {
        "tokens": savings.tokens,
        "saves": savings.saves,
        "dollars": dollars,
        "findings": [_finding_as_json(finding) for finding in savings.findings],
        "rules": totals_as_json(savings.totals),
    }


def totals_as_json(totals: Iterable[RuleTotal]) -> list[dict[str, Any]]:
    return [
        {
            "rule": total.rule.value,
            "findings": total.findings,
            "fixable": total.fixable,
            "safe": total.safe,
            "saves": total.saves,
            "costs": total.costs,
            **total.trust.as_json(),
        }
        for total in totals
    ]


def _finding_as_json(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule.value,
        "line": finding.line,
        "column": finding.column,
        "start": finding.start,
        "end": finding.end,
        "replacement": finding.replacement,
        "message": finding.message,
        "saves": finding.saves,
        "costs": finding.costs,
        **finding.trust.as_json(),
        "safe": finding.safe,
    }
