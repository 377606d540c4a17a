"""The views. Each but the explorer is a module of this folder, with a pane named as its title."""

from typing import NamedTuple


class View(NamedTuple):
    id: str
    title: str
    purpose: str
    takes_focus: bool = False  # else the focus stays in the editor, to type and watch
    actions: tuple[tuple[str, str, str, str], ...] = ()  # id, title, keys, footer


VIEWS = (
    View("explore", "Explore", "pieces, ids, bytes and counts"),
    View("compare", "Compare", "the pinned encodings side by side"),
    View("chat", "Chat", "what each message and tool of a request costs"),
    View("diff", "Diff", "what changed since a snapshot, and what a cache keeps"),
    View("savings", "Savings", "what to cut (lint)", True),
    View("explain", "Explain", "the merges that made a word's tokens"),
    View("vocabulary", "Vocabulary", "search it, read ids, build a logit_bias", True),
    View("lab", "Lab", "train a tokenizer", True),
)
