"""Two texts, requests or id lists: what a cache can reuse, and why no more."""

from tokui.analysis.diff.comparison import Diff, Form, diff
from tokui.analysis.diff.requests import lone_request
from tokui.analysis.diff.sides import Side

__all__ = ["Diff", "Form", "Side", "diff", "lone_request"]
