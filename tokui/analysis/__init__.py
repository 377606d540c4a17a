"""Functions from text and encodings to results."""
