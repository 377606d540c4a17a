"""Open anything that a user names, and say what it is: a text, requests, a log or a dataset."""
