"""One reader for each format of log. `registry.py` lists them."""
