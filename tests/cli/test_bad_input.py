"""Absurd numbers, damaged settings, and what only Windows needs."""

import os
import subprocess
import sys

import pytest

from tokui.settings import load_settings
from tokui.tui.commands import edit

HUGE = "9" * 401


@pytest.mark.parametrize(
    "config",
    [
        f"[prices.gpt-4o]\ninput = {HUGE}",
        f"[prices.gpt-4o]\nwindow = {HUGE}",
        f"timeout = {'9' * 5000}",
        "pinned = " + "[" * 2000 + "]" * 2000,
        "[prices" + ".a" * 2000 + "]\ninput = 1",
    ],
    ids=["price", "window", "digits", "deep list", "deep table"],
)
def test_an_absurd_config_is_named_and_passed_over(tokui, home, config):
    (home / "config.toml").write_text(config)
    assert len(load_settings().problems) == 1
    result = tokui("count", "-e", "bytes", "-t", "hi")
    assert (result.code, result.out) == (0, "2\n") and "config.toml" in result.err


@pytest.mark.parametrize("command", ["app", "count", "compare"])
def test_an_absurd_number_of_calls_is_refused(tokui, command):
    result = tokui(command, "--calls", HUGE, "-t", "hi")
    assert result.code == 2 and "--calls" in result.err


@pytest.mark.parametrize("command", ["inspect", "explain"])
def test_a_huge_limit_gives_no_traceback(tokui, command):
    result = tokui(command, "-e", "bytes", "--limit", "9" * 20, "-t", "hi")
    assert result.code == 0 or (result.code == 2 and "--limit" in result.err)


def test_a_bare_word_is_taken_for_a_mistyped_command(tokui):
    result = tokui("cuont")
    assert result.code == 2 and "did you mean count" in result.err and "./cuont" in result.err


def test_train_in_a_script_replaces_a_file_only_with_force(tokui, tmp_path):
    (path := tmp_path / "tokenizer.json").write_text("mine")
    for output in (path, tmp_path):
        result = tokui("train", "-t", "low lower", "-o", output)
        assert result.code == 2 and "--force" in result.err and path.read_text() == "mine"
    assert tokui("train", "-t", "low lower", "-o", path, "--force").code == 0
    assert path.read_text() != "mine"


def test_arguments_are_utf8_in_a_forced_ascii_locale(tmp_path):
    (tmp_path / "é.txt").write_bytes(b"abc")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "tokui", "count", "-e", "bytes", tmp_path / "é.txt", "-t", "é"]
    output = subprocess.check_output(command, env=os.environ | locale).decode()
    assert output.split()[::2][:3] == ["3", "2", "5"] and "é.txt" in output


def test_on_windows_wildcards_are_expanded_in_paths_only(tokui, tmp_path, monkeypatch):
    monkeypatch.setattr("tokui.cli.shared.inputs._EXPANDS_WILDCARDS", True)
    monkeypatch.chdir(tmp_path)
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text("one")
    files = tokui("count", "-e", "bytes", "--json", "*.md", "-t", "*.md").json["files"]
    assert [(f["path"], f["tokens"]) for f in files] == [("a.md", 3), ("b.md", 3), ("text", 4)]


def test_on_windows_the_editors_path_keeps_its_backslashes(monkeypatch):
    monkeypatch.setattr(edit, "_WINDOWS", True)
    words = edit._words(r'"C:\Program Files\Code\code.exe" --wait C:\x')
    assert words == [r"C:\Program Files\Code\code.exe", "--wait", r"C:\x"]


@pytest.mark.parametrize(("argument", "hinted"), [("some words", True), ("my prompt.md", False)])
def test_words_in_place_of_a_file_get_a_hint(tokui, argument, hinted):
    result = tokui("count", argument)
    assert result.code == 2 and "no such file" in result.err and ("-t" in result.err) == hinted
