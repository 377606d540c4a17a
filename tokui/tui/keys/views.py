"""The views, in the order of their tabs, each with its own actions."""

from dataclasses import dataclass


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


VIEWS = (
    View("explore", "Explore", "pieces, ids, bytes and counts", "f2, alt+1"),
    View(
        "outline",
        "Outline",
        "where the tokens go, section by section",
        "f10, alt+9",
        "outline.view:OutlineView",
        (
            Action("outline_go", "Outline: go to this part, or open this file or row", "enter"),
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
            Action("outline_edit", "Outline: edit the dataset's file as a text", "e"),
            Action("outline_reload", "Outline: read the folder, log or dataset again", "r"),
            Action("outline_notes", "Outline: list what was skipped or not understood", "n"),
        ),
        synonyms="tree sections headings breakdown largest sizes",
    ),
    View(
        "chat",
        "Chat",
        "the tokens of each message and tool in a request",
        "f4, alt+3",
        "chat:ChatView",
        (
            Action(
                "chat_go", "Chat: go to this part, or to the error, in the text", "enter", "Go to"
            ),
            Action("chat_sort", "Chat: sort by size, or in the order sent", "s", "Sort"),
            Action("chat_model", "Chat: use the request's own model", "m", "Request's model"),
            Action(
                "chat_all",
                "Chat: list all the requests, or show one",
                "r",
                synonyms="batch total json lines",
            ),
            Action(
                "chat_labels",
                "Chat: show or hide the training labels",
                "l",
                "Labels",
                synonyms="mask loss fine-tuning training",
            ),
            Action(
                "chat_ask",
                "Chat: ask the provider's API for this request's count",
                "a",
                synonyms="remote anthropic claude openai gemini",
            ),
            Action("chat_template", "Chat: use a template file", "t", synonyms="jinja"),
            Action("chat_own_template", "Chat: use the model's own template"),
            Action("chat_arguments", "Chat: set template arguments", "v", synonyms="variables"),
            Action("chat_generation_prompt", "Chat: turn the generation prompt on or off", "g"),
        ),
        synonyms="request messages tools conversation api mcp",
        page_of="Outline",
    ),
    View(
        "savings",
        "Savings",
        "make the text shorter, as `tokui lint` does",
        "f6, alt+5",
        "savings:SavingsView",
        (
            Action("savings_fix", "Savings: apply this fix", "enter", "Fix"),
            Action(
                "savings_fix_rule", "Savings: apply every fix of this rule", "r", "Fix this rule"
            ),
            Action("savings_fix_all", "Savings: apply all safe fixes", "a", "Fix all"),
            Action("savings_go", "Savings: go to the finding", "g", "Go to"),
        ),
        synonyms="lint shrink reduce compress duplicate csv",
        page_of="Outline",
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
