"""What a terminal really receives: colours at each depth, and rows that stay in their frames."""

import random
from itertools import pairwise

import pytest

from tests.terminal import TOKUI, Terminal

pytestmark = pytest.mark.slow
DEPTHS = {
    "true colour": {},
    "256 colours": {"COLORTERM": ""},
    "16 colours": {"COLORTERM": "", "TERM": "xterm"},
    "NO_COLOR": {"NO_COLOR": "1"},
}
THEMES = ("light", "high-contrast", "colour-blind", "terminal", "close", "dark")
CLOSE_COLOURS = 'tokens = ["#303440", "#303448", "#383440"]\nselection = "#343850"'
LETTERS = "abcdefghijklmn"
DOWN, SHIFT_LEFT, END, HOME = "\x1b[B", "\x1b[1;2D", "\x1b[F", "\x1b[H"


def started(home, text, env=None, size=(80, 24)):
    """The app on a text, in which every character is a token."""
    (home / "config.toml").write_text('pinned = ["characters"]\nencoding = "characters"')
    (home / "text.txt").write_text(text, "utf-8")
    terminal = Terminal(TOKUI, home / "text.txt", env=env, size=size)
    terminal.wait_for(f" {len(text)} tokens")
    return terminal


def settle(terminal):
    while data := terminal.receive(0.25):
        terminal.draw(data)


def looks(terminal, word):
    """How each cell of a word on the screen looks."""
    y, line = next((y, line) for y, line in enumerate(terminal.lines) if word in line)
    start = line.index(word)
    return [terminal.screen.buffer[y][x]._replace(data="") for x in range(start, start + len(word))]


def paper(look):
    """What sets a cell apart from its neighbour, whichever letter is in it."""
    colour = look.fg if look.reverse else look.bg
    return colour, look.reverse and colour == "default", look.underscore


def eventually(terminal, check):
    """Read the output until `check` passes, or fail with its own message."""

    def passes(text):
        try:
            check()
        except (AssertionError, StopIteration):
            return False
        return True

    try:
        terminal.wait_for(passes, 20)
    finally:
        check()


@pytest.mark.parametrize("depth", DEPTHS)
def test_tokens_the_cursor_the_selection_and_a_chosen_row_differ_in_every_theme(home, depth):
    (home / "themes").mkdir()
    (home / "themes/close.toml").write_text(CLOSE_COLOURS)

    def check_editor():
        *tokens, cursor, selected, _ = looks(terminal, LETTERS)
        assert all(paper(a) != paper(b) for a, b in pairwise(tokens))
        frame = looks(terminal, "Pieces")[0]
        assert frame.bg == looks(terminal, " Commands")[0].bg  # the footer, which we draw
        assert paper(cursor) not in map(paper, (selected, *tokens))
        assert paper(selected)[:2] not in [paper(token)[:2] for token in tokens]
        assert all(look.fg != look.bg or look.fg == "default" for look in (*tokens, selected))

    def check_rows(chosen, other):
        assert paper(looks(terminal, chosen)[1]) != paper(looks(terminal, other)[1])

    with started(home, LETTERS, DEPTHS[depth]) as terminal:
        terminal.send(END + SHIFT_LEFT * 3)
        for theme in THEMES:
            terminal.send(f"\x10change the theme\r{theme}\r")
            config = home / "config.toml"
            terminal.wait_for(lambda _, t=theme, c=config: f'"{t}"' in c.read_text())
            terminal.wait_for(lambda text: "─ Theme" not in text)
            settle(terminal)
            eventually(terminal, check_editor)
            terminal.send("\x10copy ids")
            eventually(terminal, lambda: check_rows("ids to the clipboard", "ids as a JSON"))
            terminal.send("\x1b")
            terminal.wait_for(lambda text: "─ Commands" not in text)
        terminal.send("x\x11")
        eventually(terminal, lambda: check_rows(" Save   ", " Discard"))
        settle(terminal)  # the dialog's last row can come in a later read
        assert paper(looks(terminal, "unsaved")[0]) == paper(looks(terminal, "ancel ")[0])
        assert looks(terminal, "unsaved")[0].fg == looks(terminal, "iscard")[0].fg
        assert (b"38;2;" in terminal.output) == (depth == "true colour")
        assert (b"38;5;" in terminal.output) == (depth == "256 colours")


def frame(terminal):
    """The columns in which each row of the panes has a side of a frame."""
    cells = terminal.screen.buffer
    return [[x for x in (0, 42, 43, 79) if cells[y][x].data in "│╭╮╰╯"] for y in range(1, 22)]


def test_a_disagreement_about_width_stays_inside_its_pane(home):
    """This terminal draws each part of an emoji by itself, as xterm does."""
    family = "👨‍👩‍👧‍👦"
    text = f"👍🏽 ❤️ {family} end\nकिताबों की दुकान कहाँ है?\n{'x' * 33}👍🏽\n{'👍🏽' * 30}\n"
    with started(home, text) as terminal:
        for keys in ("", "a", DOWN + "b", DOWN + END + "\x7f👍🏽", DOWN + "c", "\x10", "\x1b"):
            terminal.send(keys)
            settle(terminal)
            if keys != "\x10":
                eventually(terminal, lambda: assert_whole(terminal))
        assert " end↵" in terminal.lines[2]


def assert_whole(terminal):
    assert frame(terminal) == [[0, 42, 43, 79]] * 21, terminal.text


def test_rows_written_directly_leave_the_same_screen_as_a_full_repaint(home):
    rng = random.Random(11)
    keys = ["a", " ", "你", "\r", "\x7f", DOWN, "\x1b[A", SHIFT_LEFT, END, HOME, "\x1b[6~"]

    def cells():
        rows = terminal.screen.buffer
        seen = [rows[y][x] for y in range(24) for x in range(80)]
        return [cell if cell.data.strip() else paper(cell) for cell in seen]

    with started(home, "Some words, and 你好. " * 8 + "\nmore\n" * 20) as terminal:
        for key in rng.choices(keys, k=60):
            terminal.send(key)
            terminal.draw(terminal.receive(0.03))
        terminal.send("§")
        terminal.wait_for("§")
        settle(terminal)
        direct = cells()
        terminal.send("\x10")
        terminal.wait_for("─ Commands")
        terminal.screen.erase_in_display(2)
        terminal.send("\x1b")
        terminal.wait_for(lambda text: cells() == direct, 20)


def test_a_wide_character_is_kept_where_a_pane_used_to_end(home):
    text = "一二三四五六七八九十" * 3
    with started(home, text) as terminal:
        terminal.send("\x1bOR")  # Compare, in which the editor is wider
        terminal.wait_for("─ Compare")
        settle(terminal)
        assert text in terminal.lines[2]


def test_the_counts_go_on_behind_a_dialog(home):
    (home / "config.toml").write_text('pinned = ["o200k_base", "cl100k_base", "r50k_base"]')
    with Terminal(TOKUI, "-t", "word " * 2000, size=(240, 45)) as terminal:
        terminal.send("\x10")
        terminal.wait_for(lambda text: "─ Commands" in text and " 2,001 tokens" in text)
        terminal.wait_for(lambda text: "gpt2" in text and "ing…" not in text, 20)
