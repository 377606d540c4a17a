"""Opening, saving, quitting and drafts."""

import errno
import os
import shutil
import stat
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.tui.session import session


def drafts(home):
    return sorted((home / "drafts").glob("*.draft"))


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "prompt.txt"
    path.write_text("old")
    return path


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
async def test_a_signature_is_shown_kept_and_not_counted(file, charset):
    file.write_bytes("é\r\nb\n".encode(charset))
    async with session(path=file) as app:
        assert "BOM mixed" in app.pane("status") and "5 chars" in app.pane("counts")
        await app.type("x\x13")
    assert file.read_bytes() == "xé\r\nb\n".encode(charset)


async def test_save_as_asks_before_it_replaces(file, tmp_path):
    async with session() as app:
        await app.type(f"new\x13{file}\r")
        assert "exists" in app.screen
        await app.type(f"s{tmp_path / 'other.txt'}\r")
        assert (file.read_text(), (tmp_path / "other.txt").read_text()) == ("old", "new")


async def test_a_change_on_disk_is_noticed(file):
    async with session(path=file) as app:
        await app.type("x")
        file.write_text("theirs")
        await app.type("\x13")
        assert "changed on disk" in app.screen
        await app.press("enter")
        assert file.read_text() == "theirs"
        await app.type("\x13o")
        assert file.read_text() == "xold" and not app.document.modified


async def test_a_full_disk_leaves_file_and_text_whole(file):
    async with session(path=file) as app:
        with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
            await app.type("x\x11s")
        assert "no space left" in app.notices and app.app.is_running and not app.app._exit
        assert (file.read_text(), app.text, [*file.parent.iterdir()]) == ("old", "xold", [file])


@pytest.mark.parametrize(("answer", "content"), [("s", "xold"), ("d", "old")])
async def test_quitting_asks_first(file, home, answer, content):
    async with session(path=file) as app:
        await app.type("x\x11")
        assert "unsaved changes" in app.screen
        await app.type("c\x11" + answer)
        assert app.app._exit
    assert (file.read_text(), drafts(home)) == (content, [])


async def test_opening_asks_first_and_a_bad_file_changes_nothing(file, tmp_path):
    (tmp_path / "latin.txt").write_bytes(b"caf\xe9 noir")
    (tmp_path / "next.txt").write_text("next")
    async with session(path=file) as app:
        await app.type(f"x\x0f{tmp_path}/latin.txt\r")
        assert "offset 3" in app.notices and app.text == "xold"
        await app.type(f"\x0f{tmp_path}/ne\r")
        assert "unsaved changes" in app.screen
        await app.type("d")
        assert (app.text, app.document.cursor) == ("next", 0)


async def test_scratch_text_comes_back(home):
    async with session() as app:
        await app.paste("private \udcff\r\n")
    (draft,) = drafts(home)
    assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    async with session(None) as app:
        assert app.text == "private \udcff\r\n"
        await app.press("ctrl+a", "delete")
    assert drafts(home) == []


async def test_a_draft_of_the_first_format_opens(home):
    (home / "drafts").mkdir()
    shutil.copy(
        Path(__file__).parent.parent / "cases/format-1.draft", home / "drafts/scratch.0.draft"
    )
    async with session(None) as app:
        assert (app.text, app.document.cursor) == ("你好\r\nworld", 2)


async def test_a_broken_draft_is_reported_and_left(home):
    (home / "drafts").mkdir()
    (home / "drafts/scratch.0.draft").write_text("not a header\ntext")
    async with session(None) as app:
        assert app.text == "" and "cannot be read as a draft" in app.notices
    assert len(drafts(home)) == 1


async def test_a_files_draft_is_offered(file, home):
    async with session(path=file) as app:
        await app.type("x")
    async with session(path=file) as app:
        assert "Recover the draft?" in app.screen
        await app.press("escape")
        assert app.text == "old"
    async with session(path=file) as app:
        await app.press("enter")
        assert app.text == "xold" and app.document.modified
        await app.press("ctrl+s")
    assert (file.read_text(), drafts(home)) == ("xold", [])


async def test_an_older_draft_is_in_the_palette(home):
    async with session() as app:
        await app.type("first")
        await app.do("new")
        await app.type("second")
        await app.do("drafts")
        await app.type("first\r\r")
        assert app.text == "first"
    assert len(drafts(home)) == 2


async def test_with_drafts_off_nothing_is_written_and_opening_asks(file, home):
    async with session(drafts=False) as app:
        await app.type(f"secret\x0f{file}\r")
        assert "unsaved changes" in app.screen
    assert not (home / "drafts").exists()


async def test_a_sample_never_takes_the_users_text(file):
    async with session(path=file) as app:
        await app.type("x\x0b\x0b\x0b")
        assert "strawberry" in app.text and "3/10" in app.screen
        await app.press("escape")
        assert app.text == "xold"
        await app.press("ctrl+z")
        assert app.text == "old"
        await app.type("y\x0b\x11")
        assert "prompt.txt has unsaved changes" in app.screen


async def test_the_users_editor_makes_one_undo_step(tmp_path, monkeypatch):
    script = tmp_path / "my editor.py"
    script.write_text("import sys; open(sys.argv[1], 'ab').write(b' more\\r\\n')")
    monkeypatch.setattr("textual.app.App.suspend", mock.MagicMock())
    async with session("text") as app:
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await app.press("ctrl+e")
        assert "no-such-editor" in app.notices and app.text == "text"
        monkeypatch.setenv("VISUAL", f"{sys.executable} '{script}'")
        await app.press("ctrl+e")
        assert app.text == "text more\r\n"
        await app.press("ctrl+z")
        assert app.text == "text"


async def test_an_edited_sample_does_not_displace_the_scratch_text():
    async with session() as app:
        await app.type("mine\x0bx")
        await app.press("escape")
    async with session(None) as app:
        assert app.text == "mine"


async def test_typing_into_the_drafts_question_deletes_nothing(file, home):
    async with session(path=file) as app:
        await app.type("x")
    async with session(path=file) as app:
        await app.type("and")
    assert len(drafts(home)) == 1


async def test_a_draft_is_kept_when_the_working_folder_is_gone(file, home, monkeypatch):
    monkeypatch.chdir(file.parent)
    async with session(path=Path(file.name)) as app:
        shutil.rmtree(file.parent)
        await app.type("x")
    assert drafts(home)[0].read_bytes().endswith(b"xold")


async def test_a_save_keeps_both_spellings_of_a_character(file):
    content = b"\x87\x90 one\r\n\x81\xe0\r\n\x87\x90\r\n\x81\xe0 \x87\x90"
    file.write_bytes(content)
    async with session() as app:
        app.workspace.charset = "shift_jis"
        await app.type(f"\x0f{file}\r")
        assert app.text == "≒ one\r\n≒\r\n≒\r\n≒ ≒"
        await app.type("x\x13")
        assert file.read_bytes() == b"x" + content


async def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    async with session("kept") as app:
        await app.type(f"\x0f{tmp_path}/pipe\r")
        assert app.text == "kept" and "not a regular file" in app.notices
