"""Rendering a request with a model's chat template."""
