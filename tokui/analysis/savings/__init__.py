"""What a text could do without, and how many tokens that saves."""

from tokui.analysis.savings.findings import OPT_IN, Finding, Rule, RuleTotal
from tokui.analysis.savings.report import Preview, Savings, find_savings

__all__ = ["OPT_IN", "Finding", "Preview", "Rule", "RuleTotal", "Savings", "find_savings"]
