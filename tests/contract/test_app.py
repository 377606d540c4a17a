"""Action ids and keys, and what the releases stored, in the real app."""

import base64
import codecs
import json
import os
import re
from hashlib import sha256

import pytest

from tests.contract.support import recorded
from tests.terminal import TOKUI, Terminal
from tokui.tui.keys.keymap import Keymap

CTRL_E, CTRL_Q, CTRL_R, CTRL_S = "\x05", "\x11", "\x12", "\x13"


@pytest.fixture
def configure(home):
    def write(more=""):
        (home / "config.toml").write_text(f'encoding = "bytes"\npinned = ["bytes"]\n{more}')

    write()
    return write


def write_draft(home, file, text, cursor):
    path = file and os.path.realpath(file)
    subject = sha256(os.fsencode(path)).hexdigest()[:16] if file else "scratch"
    header = {"format": 1, "path": path, "charset": "utf-8", "bom": bool(file), "cursor": cursor}
    (home / "drafts").mkdir(0o700)
    draft = home / "drafts" / f"{subject}.0123456789abcdef.draft"
    draft.write_bytes(f"{json.dumps(header)}\n{text}".encode())
    draft.chmod(0o600)


def test_every_action_id_is_accepted_in_the_keys_table(configure):
    ids = {*recorded("names")["actions"], *recorded("aec9c65/keys")}
    configure("[keys]\n" + "".join(f'{id} = ""\n' for id in [*ids, "qqqq"]))
    with Terminal(TOKUI, size=(160, 50)) as terminal:
        # The last id is no action's. Its report shows how one of the others would begin.
        terminal.wait_for("qqqq")
        (report,) = [line for line in terminal.lines if "qqqq" in line]
        opening = report.partition("qqqq")[0].lstrip()
        assert [id for id in ids if opening + id in terminal.text] == []


def test_every_action_keeps_its_default_keys():
    keymap = Keymap({})
    lost = [
        (id, key)
        for id, keys in recorded("aec9c65/keys").items()
        for key in keys.replace(",", " ").split()
        if keymap.find(key, [keymap.actions[id].scope]) is not keymap.actions[id]
    ]
    assert lost == []


def test_hidden_panes_and_a_themes_own_256_colours(home, configure):
    configure('theme = "mine"\nhidden_panes = ["bytes", "ids"]')
    (home / "themes").mkdir()
    (home / "themes/mine.toml").write_text("tokens_256 = [53, 58]")
    with Terminal(TOKUI, "-t", "hi", env={"COLORTERM": ""}) as terminal:
        terminal.wait_for(lambda text: b"48;5;58" in terminal.output and "Counts" in text)
        assert b"48;5;53" in terminal.output
        assert "Pieces" in terminal.text and not re.search("Ids|Bytes", terminal.text)


def test_a_binding_the_copy_format_and_the_users_editor(configure):
    configure('copy_format = "spaces"\n[keys]\ncopy_ids = "alt+y, ctrl+r"')
    editor = """sh -c 'printf edited > "$0"'"""
    with Terminal(TOKUI, "-t", "draft", env={"VISUAL": editor, "EDITOR": "false"}) as terminal:
        terminal.wait_for("draft")
        terminal.send(CTRL_E)
        terminal.wait_for("edited")
        terminal.send(CTRL_R)
        osc_52 = re.compile(rb"\x1b\]52;c;([\w+/=]*)[\a\x1b]")
        terminal.wait_for(lambda text: osc_52.search(terminal.output))
        assert base64.b64decode(osc_52.search(terminal.output)[1]) == b"101 100 105 116 101 100"
        terminal.send(CTRL_Q)
        assert terminal.wait_for_exit() == 0


def test_a_scratch_draft_opens_with_its_cursor(home, configure):
    write_draft(home, None, "naïve text\nsecond line", cursor=5)
    with Terminal(TOKUI) as terminal:
        terminal.wait_for("second line")
        terminal.send("X")
        terminal.wait_for("naïveX text")


def test_a_files_draft_is_offered_and_can_be_saved(home, configure, inputs):
    file = inputs / "prompt.txt"
    file.write_bytes(codecs.BOM_UTF8 + b"old\r\n")
    write_draft(home, file, "naïve\r\nunsaved\r\n", cursor=5)
    with Terminal(TOKUI, file.name) as terminal:
        terminal.wait_for(file.name)
        terminal.send("\r")  # the first answer recovers it
        terminal.wait_for("naïve")
        terminal.send("X" + CTRL_S)
        saved = codecs.BOM_UTF8 + "naïveX\r\nunsaved\r\n".encode()
        terminal.wait_for(lambda text: file.read_bytes() == saved)
