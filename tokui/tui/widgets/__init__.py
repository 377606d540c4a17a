"""The panes, bars and dialogs."""
