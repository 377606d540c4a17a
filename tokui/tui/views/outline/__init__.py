"""The Outline view."""
