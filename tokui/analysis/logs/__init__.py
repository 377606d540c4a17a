"""Price a log's calls, find its cache misses, and show what each call's context held."""
