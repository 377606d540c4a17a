"""Models: the one reader of their names, with their figures and prices."""
