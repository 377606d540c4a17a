"""Readers for the shapes that a request can have."""
