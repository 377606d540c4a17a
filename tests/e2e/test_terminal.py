"""The installed program in a real pseudo-terminal."""

import base64
import json
import os
import re
import signal
import socket
import sys

import pytest
from textual import events

from tests.terminal import TOKUI, Terminal
from tests.vocabularies import reference_ids
from tokui.tui.terminal.driver import InputReader

pytestmark = pytest.mark.slow
PASTE = b"\x1b[200~%b\x1b[201~"


@pytest.fixture(autouse=True)
def few_pinned(home):
    (home / "config.toml").write_text('encoding = "r50k_base"\npinned = ["r50k_base", "p50k_base"]')


def drafts(home):
    return [path.read_bytes().partition(b"\n")[2] for path in home.glob("drafts/*.draft")]


def test_type_switch_copy_save_quit(tmp_path):
    path, text = tmp_path / "prompt.txt", "Ship it 🚀    你好"
    path.write_bytes(b"")
    with Terminal(TOKUI, path) as terminal:
        terminal.wait_for("0 tokens · r50k_base")
        terminal.send(text)
        terminal.wait_for(f"{len(reference_ids('r50k_base', text))} tokens · r50k_base")
        terminal.send("\x14")
        terminal.wait_for(f"{len(reference_ids('p50k_base', text))} tokens · p50k_base")
        terminal.send("\x07")
        terminal.wait_for("OSC 52")
        copied = re.search(rb"\x1b\]52;c;([^\a]*)\a", terminal.output)[1]
        assert json.loads(base64.b64decode(copied)) == reference_ids("p50k_base", text)
        terminal.send("\x13\x11")
        assert terminal.wait_for_exit() == 0
        assert b"\x1b[?1049l" in terminal.output + terminal.receive(0.1)
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("script", "environment", "said"),
    [
        ('cat > "$0.out"', {}, "Copied 1 id (r50k_base) to the clipboard"),
        ("echo NOISE; echo NOISE >&2; exit 1", {}, "OSC 52"),
        ("exec sleep 30", {}, "OSC 52"),
        ('cat > "$0.out"', {"SSH_TTY": "/dev/pts/0"}, "OSC 52"),
    ],
)
def test_a_copy_says_what_happened(tmp_path, script, environment, said):
    (tmp_path / "xclip").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "xclip").chmod(0o755)
    environment = environment | {"DISPLAY": "none", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with Terminal(TOKUI, "-t", "hello", env=environment) as terminal:
        terminal.wait_for("1 token")
        terminal.send("\x07")
        terminal.wait_for(said)
        assert b"NOISE" not in terminal.output
    copied = [path.read_text() for path in tmp_path.glob("*.out")]
    assert copied == ([str(reference_ids("r50k_base", "hello"))] if "Copied" in said else [])


def test_a_pipe_leaves_the_keyboard_alive_and_a_paste_loses_nothing(tmp_path):
    pasted = b"a\0b\x1b[9mc\xff\xfe\x1b]0;title\x07"
    with Terminal(TOKUI, piped=b"piped", size=(80, 24), cwd=tmp_path) as terminal:
        terminal.wait_for("2 tokens")
        terminal.send(PASTE % pasted + b"\x13out.txt\r")
        terminal.wait_for("Saved")
        assert "a␀b␛[9mc‹ff›‹fe›" in terminal.text and b"\x1b]0;title" not in terminal.output
    assert (tmp_path / "out.txt").read_bytes() == pasted + b"piped"


@pytest.mark.parametrize(
    ("end", "code"), [("kill", -9), ("hang up", 129), ("terminate", 143), ("quit", 0)]
)
def test_unsaved_text_survives(home, end, code):
    with Terminal(TOKUI) as terminal:
        terminal.wait_for("0 tokens")
        terminal.send("unsaved")
        terminal.wait_for(lambda text: "1 unsaved" in text and (end != "kill" or drafts(home)))
        if end == "hang up":
            terminal.hang_up()
            terminal.process.wait(30)
        elif end == "quit":
            terminal.send("\x11")
        else:
            terminal.process.send_signal(signal.SIGKILL if end == "kill" else signal.SIGTERM)
        assert (
            terminal.process.returncode if end == "hang up" else terminal.wait_for_exit()
        ) == code
    assert drafts(home) == [b"unsaved"]
    with Terminal(TOKUI) as terminal:
        terminal.wait_for("1 unsaved")


def test_the_users_editor_gets_the_terminal_and_its_work_is_kept_even_if_it_fails():
    editor = """sh -c 'echo EDITING; read line; printf %s "$line" >> "$0"; exit 3'"""
    with Terminal(TOKUI, "-t", "text", env={"EDITOR": editor}) as terminal:
        terminal.wait_for("1 token")
        terminal.send("\x05")
        terminal.wait_for("EDITING")
        terminal.send("ure\r")
        terminal.wait_for(lambda text: "1 texture" in text and "status 3" in text)
        terminal.send("s\x07\x11")
        assert terminal.wait_for_exit() == 0
        copied = re.search(rb"\x1b\]52;c;([^\a]*)\a", terminal.output + terminal.receive(0.1))[1]
        assert json.loads(base64.b64decode(copied)) == reference_ids("r50k_base", "textures")


def test_two_copies_keep_a_draft_each(home):
    with Terminal(TOKUI) as first:
        first.wait_for("0 tokens")
        first.send("one")
        first.wait_for(lambda text: drafts(home))
        with Terminal(TOKUI) as second:
            second.wait_for("0 tokens")
            for terminal in (second, first):
                terminal.send(" two\x11")
                assert terminal.wait_for_exit() == 0
    assert sorted(drafts(home)) == [b" two", b"one two"]


def test_typing_and_quitting_do_not_wait_for_a_download(empty_home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        (empty_home / "config.toml").write_text("timeout = 3000")
        environment = {"TOKUI_OFFLINE": "0", "TOKUI_VOCAB_URL": address, "HF_ENDPOINT": address}
        with Terminal(TOKUI, env=environment | {"no_proxy": "127.0.0.1"}) as terminal:
            terminal.wait_for("loading…")
            terminal.send("typed")
            terminal.wait_for("1 typed")
            terminal.send("\x11")
            assert terminal.wait_for_exit() == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["missing"], "no such file"),
        (["none/new.txt"], "no folder"),
        (["cuont", "x"], "count?"),
        (["-e", "o200"], "o200k_base"),
    ],
)
def test_bad_arguments_get_one_line_before_the_app(tokui, arguments, said):
    result = tokui(*arguments)
    assert result.code == 2 and said in result.err and result.err.count("\n") == 1


@pytest.mark.parametrize("step", [1, 2, 5, 100])
def test_input_is_read_the_same_however_it_is_divided(step):
    data = "é\x1b[A".encode() + PASTE % b"\x1b[200~\0\xe4\xbd\xa0\x1b" + b"\x1be\x1b3z\x1b"
    reader = InputReader()
    seen = [m for at in range(0, len(data), step) for m in reader.feed(data[at : at + step])]
    seen += reader.rest()
    assert [m.text if isinstance(m, events.Paste) else m.key for m in seen] == [
        *("é", "up", "\x1b[200~\0你\x1b", "alt+e", "alt+3", "z", "escape")
    ]


CRASH = """
from tokui.cli.main import main
from tokui.tui.widgets.editor import Editor

def crash(self):
    text = self.workspace.document.buffer.text()
    raise ValueError(text)

Editor.on_mouse_scroll_down = crash
main()
"""


def test_a_crash_prints_none_of_the_text(home):
    with Terminal(sys.executable, "-c", CRASH, piped=b"my zebra") as terminal:
        terminal.wait_for("zebra")
        terminal.send("\x1b[<65;5;5M")
        assert terminal.wait_for_exit() == 1
        printed = terminal.output.rpartition(b"\x1b[?1049l")[2]
    log = (home / "errors.log").read_bytes()
    assert b"unexpected error (ValueError)" in printed and b"in crash" in log
    assert b"zebra" not in printed + log
