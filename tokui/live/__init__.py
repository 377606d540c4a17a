"""The incremental index: totals and tokens that follow edits. No UI."""
