"""The one table of actions. It feeds the keys, the palette, the footer and the help."""

from tokui.tui.keys.views import VIEW_ACTIONS, VIEWS, Action

_MOVES = {
    "left": ("left", "left"),
    "right": ("right", "right"),
    "up": ("up", "up"),
    "down": ("down", "down"),
    "word_left": ("a word left", "ctrl+left, alt+left"),
    "word_right": ("a word right", "ctrl+right, alt+right"),
    "line_start": ("to the start of the row, then of the line", "home"),
    "line_end": ("to the end of the row, then of the line", "end"),
    "page_up": ("a page up", "pageup"),
    "page_down": ("a page down", "pagedown"),
    "start": ("to the start", "ctrl+home"),
    "end": ("to the end", "ctrl+end"),
}
_ERASURES = {
    "left": ("the character before", "backspace, shift+backspace"),
    "right": ("the character after", "delete"),
    "word_left": ("the word before", "ctrl+w, ctrl+backspace, alt+backspace"),
    "word_right": ("the word after", "ctrl+delete"),
}


def _shifted(keys: str) -> str:
    return ", ".join(f"shift+{key}" for key in keys.split(", "))


ACTIONS = (
    Action("next_encoding", "Next pinned encoding", "ctrl+t", "Next model", synonyms="switch"),
    Action(
        "encodings",
        "Choose a model or an encoding",
        "ctrl+l",
        "Models",
        synonyms="tokenizer pin switch change claude gpt gemini llama",
    ),
    Action("copy_ids", "Copy ids to the clipboard", "ctrl+g", "Copy ids", synonyms="tokens"),
    Action("next_view", "Next view", "ctrl+n", synonyms="tab"),
    Action("next_pane", "Next pane", "shift+tab, tab", "Pane", synonyms="focus panel"),
    Action("palette", "Commands", "ctrl+p, escape+colon", "Commands", synonyms="palette menu"),
    Action(
        "help",
        "Help on this pane, and the reasons for its labels",
        "f1, escape+question_mark, ctrl+underscore, ctrl+slash",
        "Help",
        synonyms="keys shortcuts manual why caveat estimate",
    ),
    Action("quit", "Quit", "ctrl+q", "Quit", synonyms="exit close leave"),
    *(
        Action(
            view.id,
            f"{view.title} view: {view.purpose}",
            view.keys,
            call=("view", view.id),
            synonyms=view.synonyms,
        )
        for view in VIEWS
    ),
    Action(
        "chat",
        "Outline: count the text as a chat request",
        "f4, alt+3",
        call=("view", "outline", "chat"),
        synonyms="messages tools conversation api mcp",
    ),
    Action(
        "savings",
        "Outline: make the text shorter, as `tokui lint` does",
        "f6, alt+5",
        call=("view", "outline", "savings"),
        synonyms="savings shrink reduce compress duplicate csv",
    ),
    Action("tokenizer", "Tokenizer: how it works", call=("view", "explain")),
    Action("previous_view", "Previous view", "alt+p", synonyms="back tab"),
    Action("zoom", "Zoom this pane", "alt+z", synonyms="maximise maximize full screen"),
    *(
        Action(
            f"toggle_{pane}",
            f"Hide or show the {pane.title()} pane",
            call=("toggle_pane", pane),
            synonyms="layout close panel",
        )
        for pane in ("pieces", "ids", "bytes", "counts")
    ),
    Action("hide_pane", "Hide this pane", "alt+h", synonyms="layout close panel"),
    Action("show_panes", "Show all panes", synonyms="layout reset unhide panels"),
    Action("back", "Go back to the editor, or close the banner", "escape"),
    Action("special", "Turn special tokens on or off", "alt+s", synonyms="control"),
    Action("bos_eos", "Turn BOS and EOS on or off", "alt+e", synonyms="start end tokens"),
    Action(
        "info",
        "Show facts about this encoding",
        "alt+i",
        synonyms="info model price cost context window",
    ),
    Action("default_encoding", "Make this encoding the default", synonyms="model"),
    Action("budget", "Set a token budget", synonyms="limit maximum context window"),
    Action("reserve", "Reserve tokens for the reply", synonyms="output"),
    Action("calls", "Set the number of calls to price", synonyms="cost money dollars requests"),
    Action(
        "cache_hit",
        "Set how much of the input is read from the cache",
        synonyms="cost money price discount hit percent",
    ),
    Action("batch", "Turn batch prices on or off", synonyms="cost money discount"),
    Action("go_to_limit", "Go to where the budget runs out", synonyms="limit overflow"),
    Action(
        "ask_claude",
        "Ask the provider's API for the count",
        synonyms="remote anthropic claude openai gemini",
    ),
    Action(
        "snapshot",
        "Take a snapshot of the text, to compare with later",
        "ctrl+d",
        synonyms="diff baseline",
    ),
    Action("samples", "Next sample", "ctrl+k", synonyms="samples example demo tour"),
    Action("choose_sample", "Choose a sample", synonyms="samples example demo tour"),
    Action("copy_json", "Copy ids as a JSON list", call=("copy_ids", "json")),
    Action("copy_spaces", "Copy ids with spaces between them", call=("copy_ids", "spaces")),
    Action("copy_lines", "Copy ids, one on each line", call=("copy_ids", "lines")),
    Action("copy_pieces", "Copy pieces", call=("copy_ids", "pieces"), synonyms="tokens strings"),
    Action("copy_format", "Choose the copy format"),
    Action(
        "export_html",
        "Export the coloured tokens as HTML",
        call=("export", "html"),
        synonyms="share web page",
    ),
    Action(
        "export_svg",
        "Export the coloured tokens as SVG",
        call=("export", "svg"),
        synonyms="share picture image screenshot",
    ),
    Action(
        "export_csv",
        "Export the token table as CSV",
        call=("export", "csv"),
        synonyms="share spreadsheet excel",
    ),
    Action("write_ids", "Write ids to a file", synonyms="export share"),
    Action("theme", "Change the theme", synonyms="colours colors dark light appearance"),
    Action(
        "config",
        "Settings: show the config file and the keys",
        synonyms="preferences options shortcuts bindings",
    ),
    Action("import_ranks", "Import a vocabulary file", synonyms="offline tiktoken"),
    Action("open", "Open a file", "ctrl+o", synonyms="load"),
    Action("save", "Save", "ctrl+s", synonyms="write"),
    Action("save_as", "Save as", "alt+w, ctrl+shift+s", synonyms="rename"),
    Action("save_as_utf8", "Save as UTF-8", synonyms="charset"),
    Action("new_file", "New file", synonyms="create"),
    Action("new", "New text, without a file", synonyms="scratch clear empty"),
    Action("reload", "Load the file from disk again", "alt+r", synonyms="reload revert refresh"),
    Action("drafts", "Recover or delete a draft", synonyms="restore autosave history"),
    Action(
        "external_editor",
        "Edit in $VISUAL or $EDITOR",
        "ctrl+e",
        synonyms="external vim nano emacs",
    ),
    Action("find", "Find", "ctrl+f", synonyms="search"),
    Action("replace", "Replace", "ctrl+r", synonyms="find search substitute"),
    Action("go_to_line", "Go to a line", "alt+g", synonyms="goto jump number"),
    Action("undo", "Undo", "ctrl+z"),
    Action("redo", "Redo", "ctrl+y, ctrl+shift+z"),
    Action("select_all", "Select all", "ctrl+a"),
    Action("cut", "Cut", "ctrl+x"),
    Action("copy", "Copy the selected text", "ctrl+c"),
    Action("paste", "Paste", "ctrl+v"),
    Action("find_next", "Find the next match", "enter, down, ctrl+f", "Next", "find"),
    Action(
        "find_switch",
        "Type the replacement, or go back to the query",
        "ctrl+r, tab",
        "Replace…",
        "find",
    ),
    Action("close_find", "Close the find bar", "escape", "Close", "find"),
    Action("find_previous", "Find the previous match", "up, shift+enter", "Previous", "find"),
    Action("replace_one", "Replace this match", "enter", "Replace", "replace"),
    Action("replace_all", "Replace all matches", "ctrl+r", "Replace all", "replace"),
    Action("replace_skip", "Skip this match", "down", "Skip", "replace", ("find_next",)),
    Action("replace_back", "Go back to the query", "tab", "Query", "replace", ("find_switch",)),
    *VIEW_ACTIONS,
    Action("search", "Search the rows of this view", "slash", scope="list", synonyms="find"),
    Action("newline", "Start a new line", "enter, ctrl+j, shift+enter", scope="editor"),
    Action("tab", "Type a tab, or indent the selected lines", "tab", scope="editor"),
    Action("indent", "Indent the line", scope="editor"),
    Action("unindent", "Unindent the line", "ctrl+u", scope="editor", synonyms="outdent dedent"),
    Action("delete_line", "Delete the line", "alt+k", scope="editor", synonyms="remove"),
    Action("duplicate_line", "Duplicate the line", "alt+d, alt+shift+down", scope="editor"),
    Action("move_line_up", "Move the line up", "alt+up", "", "editor", ("move_line", -1)),
    Action("move_line_down", "Move the line down", "alt+down", "", "editor", ("move_line", 1)),
    *(
        Action(f"erase_{way}", f"Erase {what}", keys, scope="editor", call=("erase", way))
        for way, (what, keys) in _ERASURES.items()
    ),
    *(
        Action(f"move_{way}", f"Move {where}", keys, scope="cursor", call=("move", way, False))
        for way, (where, keys) in _MOVES.items()
    ),
    *(
        Action(
            f"select_{way}", f"Select {where}", _shifted(keys), "", "cursor", ("move", way, True)
        )
        for way, (where, keys) in _MOVES.items()
    ),
)
