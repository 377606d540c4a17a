"""Read a log into calls. `reader.py` is the way in, and each format has its own module."""
