"""Find changes that make a text shorter, and measure how many tokens each one saves."""

from tokui.analysis.savings.findings import (
    NO_FIX,
    OPT_IN,
    SUGGESTIONS,
    Finding,
    Rule,
    RuleTotal,
    ranked,
)
from tokui.analysis.savings.report import Preview, Savings, combined_totals, find_savings

__all__ = [
    "NO_FIX",
    "OPT_IN",
    "SUGGESTIONS",
    "Finding",
    "Preview",
    "Rule",
    "RuleTotal",
    "Savings",
    "combined_totals",
    "find_savings",
    "ranked",
]
