"""Find the strings in source code and settings, and fill their variables. No code is run."""
