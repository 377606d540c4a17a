"""The views. Each but the explorer is a module of this folder, with a pane named as its title."""

from typing import NamedTuple


class View(NamedTuple):
    id: str
    title: str
    purpose: str
    actions: tuple[tuple[str, str, str, str], ...] = ()  # id, title, keys, footer


_CHAT = (
    ("chat_go", "Chat: go to the part, or to the error, in the text", "enter", "Go to"),
    ("chat_sort", "Chat: sort the parts by cost, or as sent", "s", "Sort"),
    ("chat_model", "Chat: use the request's own model", "m", "Its model"),
    ("chat_ask", "Chat: ask Anthropic's API for this request's count", "a", ""),
    ("chat_template", "Chat: use a template file", "t", ""),
    ("chat_own_template", "Chat: use the model's own template", "", ""),
    ("chat_arguments", "Chat: set template arguments", "v", ""),
    ("chat_generation_prompt", "Chat: generation prompt on or off", "g", ""),
)
_DIFF = (
    ("diff_go", "Diff: go to the first difference", "enter", "Go to it"),
    ("diff_file", "Diff: against a file", "f", "Against a file"),
)
_SAVINGS = (
    ("savings_fix", "Savings: apply this fix", "enter", "Fix"),
    ("savings_fix_rule", "Savings: apply every fix of this kind", "r", "Fix this kind"),
    ("savings_fix_all", "Savings: apply all safe fixes", "a", "Fix all"),
    ("savings_go", "Savings: go to the finding", "g", "Go to"),
)
_EXPLAIN = (
    ("explain_back", "Explain: a step back", "left", "Back"),
    ("explain_forward", "Explain: a step forward", "right", "Step"),
    ("explain_previous", "Explain: the previous word", "p", "Previous"),
    ("explain_next", "Explain: the next word", "n", "Next word"),
)
_VOCABULARY = (
    ("vocabulary_insert", "Vocabulary: insert it in the editor", "enter", "Insert"),
    ("vocabulary_copy", "Vocabulary: copy the id, the text or the bias", "ctrl+g", "Copy"),
    ("vocabulary_bias", "Vocabulary: build a logit_bias", "ctrl+b", "Bias"),
)
_LAB = (
    ("lab_train", "Lab: train", "enter", "Train"),
    ("lab_forward", "Lab: the next merge", "right", "Step"),
    ("lab_back", "Lab: the previous merge", "left", ""),
    ("lab_leap_forward", "Lab: fifty merges on", "shift+right", ""),
    ("lab_leap_back", "Lab: fifty merges back", "shift+left", ""),
    ("lab_use", "Lab: save the tokenizer and use it", "u", "Save and use"),
    ("lab_compare", "Lab: compare the algorithms", "c", ""),
    ("lab_algorithm", "Lab: next algorithm", "a", ""),
    ("lab_size", "Lab: set the vocabulary size", "s", ""),
    ("lab_file", "Lab: add a file to train on", "f", ""),
    ("lab_editor", "Lab: train on the editor's text, not on files", "e", ""),
    ("lab_sentence", "Lab: set the test sentence", "t", ""),
    ("lab_cancel", "Lab: cancel the training", "escape", ""),
)
VIEWS = (
    View("explore", "Explore", "pieces, ids, bytes and counts"),
    View("compare", "Compare", "counts, prices and boundaries side by side"),
    View("chat", "Chat", "what each message and tool of a request costs", _CHAT),
    View("diff", "Diff", "why a prompt cache missed", _DIFF),
    View("savings", "Savings", "lint; shrink JSON and other waste", _SAVINGS),
    View("explain", "Explain", "the merges that made a word's tokens", _EXPLAIN),
    View("vocabulary", "Vocabulary", "search it, read ids, build a logit_bias", _VOCABULARY),
    View("lab", "Lab", "train a tokenizer", _LAB),
)
