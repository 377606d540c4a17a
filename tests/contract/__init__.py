"""What the releases promise to programs and users. Later releases pass these unchanged.

The tests use only public names, ask for "at least these", and read no message's wording and no
estimate's value. `recorded/` holds what 33fb5b1 accepts and prints, and `recorded/aec9c65/` what
that release added. Add to them, but a line that has to change or go is a broken promise.
"""
