"""Two texts, requests or id lists: what a cache can reuse, and why no more."""

from tokui.analysis.diff.changes import Change
from tokui.analysis.diff.comparison import Diff, Form, Place, diff
from tokui.analysis.diff.points import Cause, Kind
from tokui.analysis.diff.requests import lone_request
from tokui.analysis.diff.sides import Side

__all__ = ["Cause", "Change", "Diff", "Form", "Kind", "Place", "Side", "diff", "lone_request"]
