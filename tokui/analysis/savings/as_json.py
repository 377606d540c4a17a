"""Savings as the object that `lint --json` prints."""

from collections.abc import Iterable
from typing import Any

from tokui.analysis.savings.findings import Finding, RuleTotal
from tokui.analysis.savings.report import Savings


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
