"""What stands beside the editor, one file per view."""
