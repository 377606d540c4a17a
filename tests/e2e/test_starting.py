"""Starting the real program on unusual inputs: pipes, new files and damaged settings."""

import subprocess
from pathlib import Path

import pytest

from tests.terminal import TOKUI, Terminal, children

DEEP = 2000


def test_text_from_a_pipe_is_scratch_text_and_save_asks_for_a_name(tmp_path):
    with Terminal("bash", "-c", f'exec "{TOKUI}" <(echo old)', cwd=tmp_path) as terminal:
        terminal.wait_for("1 old")
        terminal.send("new \x13")
        terminal.wait_for("Save as")
        terminal.send("kept.txt\r")
        terminal.wait_for("Saved kept.txt")
    assert (tmp_path / "kept.txt").read_text() == "new old\n"


def test_a_name_that_does_not_exist_starts_that_file(tmp_path):
    with Terminal(TOKUI, "NEW.md", cwd=tmp_path) as terminal:
        terminal.wait_for("0 tokens")
        terminal.send("hello\x13\x11")
        assert terminal.wait_for_exit() == 0
    assert (tmp_path / "NEW.md").read_text() == "hello"


def test_the_app_starts_with_a_damaged_config_theme_and_drafts(home):
    (home / "config.toml").write_text("pinned = " + "[" * DEEP + "]" * DEEP)
    for folder in ("themes", "drafts"):
        (home / folder).mkdir()
    (home / "themes/deep.toml").write_text("a" + ".a" * DEEP + " = 1")
    header = '{"format": 1, "path": null, "charset": "utf-8", "bom": false, "cursor": 1e999}'
    (home / "drafts/scratch.1.draft").write_text(header + "\ntext")
    (home / "drafts/scratch.2.draft").write_text("[" * 100 * DEEP + "\ntext")
    with Terminal(TOKUI, "--theme", "deep", size=(200, 50)) as terminal:
        terminal.wait_for(lambda text: "0 tokens" in text and "nested" in text)
        terminal.send("\x11")
        assert terminal.wait_for_exit() == 0
    assert len(list((home / "drafts").glob("*.draft"))) == 2 and not (home / "errors.log").exists()


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full"])
def test_a_message_never_ends_up_in_the_result(redirect):
    command = f'"{TOKUI}" lint -e bytes --fix {redirect}'
    result = subprocess.run(["sh", "-c", command], input=b"text  \t\n", stdout=subprocess.PIPE)
    assert (result.returncode, result.stdout) == (0, b"text\n")


@pytest.mark.parametrize(("answer", "replaced"), [("n", False), ("y", True)])
def test_train_asks_in_a_terminal_before_it_replaces_a_file(tmp_path, answer, replaced):
    (tmp_path / "mine.json").write_text("mine")
    with Terminal(TOKUI, "train", "-t", "low lower", "-o", "mine.json", cwd=tmp_path) as terminal:
        terminal.wait_for("Replace it?")
        terminal.send(f"{answer}\r")
        assert terminal.wait_for_exit() == (0 if replaced else 2)
    assert ((tmp_path / "mine.json").read_text() != "mine") == replaced


def test_the_first_frame_is_drawn_once_and_a_title_follows_the_edits(home, tmp_path):
    (home / "config.toml").write_text('pinned = ["o200k_base", "bytes"]')
    (tmp_path / "a.md").write_text("word " * 246)
    with Terminal(TOKUI, "a.md", cwd=tmp_path, size=(160, 45)) as terminal:
        terminal.wait_for(lambda screen: screen.count("1,230") > 2)  # the helper has answered
        assert terminal.output.count(b" Pieces ") == 1
        terminal.send("x")
        terminal.wait_for("─ Editor · a.md • ─")
        terminal.send("\x1a")
        terminal.wait_for("─ Editor · a.md ─")


def test_the_first_launch_ever_builds_the_index_and_leaves_no_process(home):
    (home / "indexes").unlink()
    (home / "config.toml").write_text('pinned = ["o200k_base"]')
    with Terminal(TOKUI, "-t", "Hello, world!") as terminal:
        terminal.wait_for(" 4 tokens")
        assert len([*(home / "indexes").iterdir()]) == 1
        for id in children(terminal.process.pid):
            assert "zombie" not in Path(f"/proc/{id}/status").read_text()
