"""Actions, keys, help and copying."""

import json
import os
import re

import pytest

from tests.tui.session import session
from tests.tui.texts import TEXT
from tests.vocabularies import reference_ids
from tokui.tui.keys.actions import ACTIONS
from tokui.tui.keys.keymap import HandlerTable, Keymap

# These need something that a fresh session lacks, such as a budget, and then say so.
MAY_REFUSE = {"go_to_limit", "ask_claude", "chat_model", "chat_ask", "reload"}
MAY_REFUSE |= {"savings_fix", "savings_fix_rule", "savings_fix_all", "outline_fix"}
MAY_REFUSE |= {f"outline_{key}" for key in ("apply", "group", "miss", "edit", "reload", "notes")}
MAY_REFUSE |= {"outline_previous_call", "outline_next_call", "outline_diff", "outline_as_text"}


@pytest.mark.parametrize(
    ("action", "copied"),
    [
        ("copy_ids", "[36080, 480]"),
        ("copy_spaces", "36080 480"),
        ("copy_lines", "36080\n480"),
        ("copy_pieces", '["Ship", " it"]'),
    ],
)
async def test_with_no_clipboard_the_selections_ids_go_to_the_terminal(action, copied):
    async with session(TEXT) as app:
        await app.press("ctrl+shift+right", "ctrl+shift+right")
        await app.do(action)
        assert app.app.clipboard == copied
        assert "OSC 52" in app.notices and "Copied" not in app.notices


async def test_ids_and_exports_are_written_to_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with session("<b>=1") as app:
        for action in ("write_ids", "export_html", "export_svg", "export_csv"):
            await app.do(action)
            await app.press("enter")
    assert json.loads((tmp_path / "ids.json").read_text()) == reference_ids("o200k_base", "<b>=1")
    assert "&lt;b" in (tmp_path / "tokens.html").read_text()
    assert "&lt;b" in (tmp_path / "tokens.svg").read_text()
    assert (tmp_path / "tokens.csv").read_text().startswith("id,piece")


async def test_every_action_runs_from_the_palette(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    called, find = [], HandlerTable.__getitem__
    monkeypatch.setattr(HandlerTable, "__getitem__", lambda t, id: called.append(id) or find(t, id))
    async with session("some text  \n") as app:
        for action in ACTIONS:
            if action.id not in ("quit", "external_editor"):  # those two need a terminal
                await app.do(action.id)
                ran = "replace" if action.scope == "replace" else action.id  # it asks for the text
                assert app.app.error_log.errors == [] and ran in called, action.id
                refused = [n.message for n in app.app._notifications if n.severity == "error"]
                assert not refused or action.id in MAY_REFUSE, (action.id, refused)
                app.app.clear_notifications()
                while app.app.screen is not app.main_screen:
                    await app.press("escape")
        await app.type("\x1b1\x10select all\rtyped ahead")
        assert app.text == "typed ahead"


async def test_keys_are_changed_in_the_config_and_mistakes_are_named(home):
    (home / "config.toml").write_text(
        'theme = "nope"\n[keys]\ncopy_ids = "Ctrl+K"\nquit = "f10"\nundoo = "f11"\nsave = "s"'
    )
    async with session(TEXT) as app:
        assert all(word in app.notices for word in ("keys.undoo", "keys.save", "theme"))
        await app.type("\x11\x07")
        assert not app.app._exit and not app.app.clipboard
        await app.type("\x0b")
        assert json.loads(app.app.clipboard) == app.ids and "^k Copy ids" in app.screen


def test_no_two_actions_of_a_scope_share_a_key():
    keymap = Keymap({action.id: action.keys for action in ACTIONS})
    assert keymap.problems == []
    for action in ACTIONS:
        assert keymap.labels(action.id) == keymap.labels(action.id, [action.scope]), action


async def test_the_footer_and_the_help_follow_the_focus():
    async with session(TEXT) as app:
        await app.press("shift+tab", "f1")
        assert "Help · Pieces" in app.screen
        await app.press("escape", "f6")
        assert "enter Fix" in app.pane("footer")


async def test_escape_then_a_sign_opens_the_palette_or_the_help():
    async with session() as app:
        await app.press("escape")
        await app.type(":")
        assert "Type to search" in app.screen
        await app.press("escape")
        await app.type(":?")  # that Esc only closed the palette
        assert app.text == ":?"
        await app.press("escape")
        await app.type("?")
        assert "Help · Editor" in app.screen and app.text == ":?"


def test_no_key_is_listed_that_a_terminal_sends_as_another():
    keymap = Keymap({})
    listed = [label for action in ACTIONS for label in keymap.labels(action.id)]
    assert not [
        label for label in listed if re.fullmatch(r"\^⇧[a-z]|[\^⇧](enter|backspace)", label)
    ]
    assert keymap.labels("save_as") == ["alt+w"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("share", "as HTML"), ("export", "as SVG"), ("model", "Choose a model"), ("price", "calls")],
)
async def test_the_palette_finds_an_action_by_a_synonym(typed, found):
    async with session() as app:
        await app.type(f"\x10{typed}")
        assert found in app.screen and "Undo" not in app.screen


@pytest.mark.parametrize(("option", "named"), [("external", True), ("on", False)])
async def test_under_tmux_the_notice_names_what_blocks_a_copy(tmp_path, monkeypatch, option, named):
    (tmp_path / "tmux").write_text(f"#!/bin/sh\necho {option}\n")
    (tmp_path / "tmux").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TMUX", "a test")
    async with session(TEXT) as app:
        await app.press("ctrl+g")
        assert "OSC 52" in app.notices and ("set-clipboard" in app.notices) == named
