"""The views, in the order of their tabs, each with its own actions."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Action:
    """Something that the user can do. `id` is its name in the config.

    Its handler is the method `action_<id>`, unless `call` gives another name and its arguments.
    """

    id: str
    title: str
    keys: str = ""
    footer: str = ""  # its label in the footer, if it is shown there
    scope: str = "app"  # app, editor, cursor (any pane), find, replace, or a view's id
    call: tuple[object, ...] = ()
    synonyms: str = ""  # other words by which the palette finds it


@dataclass(frozen=True, slots=True)
class View:
    """A tab, or one page of a tab. `id` is also its action's id and its name for `--view`."""

    id: str
    title: str
    purpose: str
    keys: str
    code: str = ""  # its class in `tui/views/`, as module:Class. It is loaded on first use
    actions: tuple[Action, ...] = ()
    synonyms: str = ""
    page_of: str = ""  # the title of its tab, if it has none of its own

    @property
    def tab(self) -> str:
        return self.page_of or self.title


# The Outline has these keys too, while it shows a request or the list of what can be saved.
_REQUEST_ACTIONS = (
    Action(
        "chat_go", "Request: explore this part, or go to the error", "enter", call=("outline_go",)
    ),
    Action("chat_sort", "Request: sort by size, or as sent", "s", call=("outline_sort",)),
    Action("chat_model", "Request: use its own model", "m"),
    Action(
        "chat_all",
        "Request: list all the requests, or open one",
        "r",
        call=("outline_open", None),
        synonyms="batch total json lines",
    ),
    Action(
        "chat_labels",
        "Request: show or hide the training labels",
        "l",
        synonyms="mask loss fine-tuning",
    ),
    Action(
        "chat_ask",
        "Request: ask the provider's API for its count",
        "a",
        synonyms="remote anthropic claude openai gemini",
    ),
    Action("chat_template", "Request: use a template file", "t", synonyms="chat jinja"),
    Action("chat_own_template", "Request: use the model's own template"),
    Action("chat_arguments", "Request: set template arguments", "v", synonyms="variables"),
    Action("chat_generation_prompt", "Request: turn the generation prompt on or off", "g"),
)
_SAVINGS_ACTIONS = (
    Action("savings_fix", "Savings: apply this fix", "enter", "Fix", call=("outline_go",)),
    Action("savings_fix_rule", "Savings: apply every fix of this rule", "r", "Fix this rule"),
    Action("savings_fix_all", "Savings: apply all safe fixes", "a", "Fix all"),
    Action("savings_go", "Savings: go to the finding", "g", "Go to", call=("outline_edit",)),
)

VIEWS = (
    View("explore", "Explore", "pieces, ids, bytes and counts", "f2, alt+1"),
    View(
        "outline",
        "Outline",
        "where the tokens go, and what can be cut",
        "f10, alt+9",
        "outline.view:OutlineView",
        (
            Action("outline_go", "Outline: show this row's pieces, ids and bytes", "enter"),
            Action("outline_leave_out", "Outline: leave this part out as a trial", "space"),
            Action("outline_apply", "Outline: delete the parts that are left out", "a"),
            Action("outline_clear", "Outline: put back the parts that are left out", "c"),
            Action("outline_sort", "Outline: sort in another way", "s"),
            Action("outline_group", "Outline: group a log in another way", "g"),
            Action(
                "outline_previous_call",
                "Outline: the previous call of a log",
                "left_square_bracket",
                call=("outline_step", -1),
            ),
            Action(
                "outline_next_call",
                "Outline: the next call of a log",
                "right_square_bracket",
                call=("outline_step", 1),
            ),
            Action("outline_miss", "Outline: the next cache miss of a log", "m"),
            Action("outline_diff", "Outline: compare a log's call with the earlier one", "d"),
            Action("outline_edit", "Outline: edit this part, or the dataset's file", "e"),
            Action("outline_reload", "Outline: read the folder, log or dataset again", "r"),
            Action("outline_notes", "Outline: list what was skipped or not understood", "n"),
            Action(
                "outline_open_all",
                "Outline: open all rows",
                "plus, asterisk",
                call=("outline_open", True),
            ),
            Action(
                "outline_close_all",
                "Outline: close all rows",
                "minus",
                call=("outline_open", False),
            ),
            Action("outline_fix", "Outline: apply the safe fixes in this row", "f"),
            Action("outline_savings", "Outline: list what can be saved, or go back", "w"),
            Action(
                "outline_as_text", "Outline: count a request or code as written, or as read", "x"
            ),
            *(replace(action, scope="chat") for action in _REQUEST_ACTIONS),
            *(replace(action, scope="savings") for action in _SAVINGS_ACTIONS),
        ),
        synonyms="tree sections headings breakdown largest sizes",
    ),
    View(
        "compare",
        "Compare",
        "counts, prices and boundaries side by side",
        "f3, alt+2",
        "compare:CompareView",
    ),
    View(
        "diff",
        "Diff",
        "why a prompt cache missed",
        "f5, alt+4",
        "diff:DiffView",
        (
            Action("diff_go", "Diff: go to the first difference", "enter", "Go to it"),
            Action("diff_file", "Diff: compare with a file", "f", "Compare with a file"),
            Action("diff_more", "Diff: list more changes and notes", "m", "More"),
            Action("diff_form", "Diff: read as text, requests or ids", "r", "Read as"),
            Action("diff_template", "Diff: use a chat template from a file"),
            Action("diff_own_template", "Diff: use the model's own chat template"),
        ),
    ),
    View(
        "explain",
        "Explain",
        "the merges that made a word's tokens",
        "f7, alt+6",
        "explain:ExplainView",
        (
            Action("explain_back", "Explain: go back one step", "left", "Back"),
            Action("explain_forward", "Explain: go forward one step", "right", "Step"),
            Action("explain_next", "Explain: go to the next word", "n", "Next word"),
            Action("explain_previous", "Explain: go to the previous word", "p", "Previous"),
        ),
        page_of="Tokenizer",
    ),
    View(
        "vocabulary",
        "Vocabulary",
        "search tokens, read pasted ids, build a logit_bias",
        "f8, alt+7",
        "vocabulary:VocabularyView",
        (
            Action(
                "vocabulary_insert",
                "Vocabulary: insert this token in the editor",
                "enter",
                "Insert",
            ),
            Action(
                "vocabulary_copy", "Vocabulary: copy the id, the text or the bias", "ctrl+g", "Copy"
            ),
            Action("vocabulary_bias", "Vocabulary: build a logit_bias", "ctrl+b", "Bias"),
        ),
        synonyms="decode detokenize ids labels logprobs lookup ban words",
        page_of="Tokenizer",
    ),
    View(
        "lab",
        "Lab",
        "train a tokenizer",
        "f9, alt+8",
        "lab:LabView",
        (
            Action("lab_train", "Lab: train", "enter", "Train"),
            Action("lab_forward", "Lab: go to the next merge", "right", "Step"),
            Action("lab_back", "Lab: go to the previous merge", "left"),
            Action("lab_leap_forward", "Lab: go forward 50 merges", "shift+right"),
            Action("lab_leap_back", "Lab: go back 50 merges", "shift+left"),
            Action("lab_use", "Lab: save the tokenizer and use it", "u", "Save and use"),
            Action("lab_compare", "Lab: compare the algorithms", "c"),
            Action("lab_algorithm", "Lab: next algorithm", "a"),
            Action("lab_size", "Lab: set the vocabulary size", "s"),
            Action("lab_file", "Lab: add a file to train on", "f"),
            Action("lab_editor", "Lab: train on the editor's text, not on files", "e"),
            Action("lab_sentence", "Lab: set the test sentence", "t"),
            Action("lab_cancel", "Lab: cancel the training, or go back", "escape", "Back"),
        ),
        page_of="Tokenizer",
    ),
)
VIEW_ACTIONS = tuple(
    replace(action, scope=view.id) if action.scope == "app" else action
    for view in VIEWS
    for action in view.actions
)
VIEW_OF_SCOPE = {view.id: view.id for view in VIEWS} | {"chat": "outline", "savings": "outline"}
