"""Following the open file on disk, new files, and what is not a regular file."""

import os

import pytest

from tests.tui.session import session


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "prompt.md"
    path.write_text("first line\nthe cursor is on this line\nlast\n")
    return path


@pytest.mark.parametrize("by_rename", [False, True])
async def test_a_changed_file_is_loaded_and_the_cursor_keeps_its_place(file, by_rename):
    new = "a new top\nfirst line\nthe cursor is on this line\nlast!\n"
    async with session(path=file) as app:
        app.document.move(app.text.index("is on"))
        written = file.with_suffix(".tmp") if by_rename else file
        written.write_text(new)
        written.replace(file)
        await app.wait_for(lambda: app.text == new)
        assert app.document.cursor == new.index("is on") and not app.document.modified
        await app.type("x\x13")
        assert "xis on" in file.read_text()


async def test_unsaved_edits_are_never_replaced_unasked(file):
    async with session(path=file) as app:
        await app.type("mine ")
        mine = app.text
        file.write_text("theirs")
        await app.wait_for(lambda: "changed on disk" in app.screen)
        await app.press("alt+r", "enter")
        assert app.text == mine
        await app.type("\x1brl")
        assert app.text == "theirs" and "changed on disk" not in app.screen
        await app.press("ctrl+z")
        assert app.text == mine and app.document.modified


async def test_a_new_file_is_made_by_the_first_save(tmp_path):
    path = tmp_path / "new.md"
    async with session() as app:
        await app.type(f"\x10new file\r{path}\r")
        assert app.document.name == "new.md" and not path.exists()
        await app.type("hello\x13")
    assert path.read_text() == "hello"


async def test_a_named_pipe_is_never_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    async with session("text") as app:
        for action in ("save", "write_ids"):
            await app.do(action)
            await app.type(f"{pipe}\r")
            assert "not a regular file" in app.notices
            app.app.clear_notifications()


async def test_a_deleted_file_is_noticed_and_its_text_is_not_dropped(file):
    async with session(path=file) as app:
        file.unlink()
        await app.wait_for(lambda: "was deleted" in app.screen)
        await app.press("ctrl+q")
        assert "no longer on disk" in app.screen
        await app.type("s")
    assert file.read_text().startswith("first line")


async def test_a_file_that_can_no_longer_be_read_has_a_banner_until_it_can(file):
    async with session(path=file) as app:
        file.write_bytes(b"caf\xe9 au lait")
        await app.wait_for(lambda: app.workspace.banner or app.notices)
        app.app.clear_notifications()
        await app.press("ctrl+t", "right")
        assert "this is the old text" in app.screen and "0xe9" in app.workspace.banner
        file.write_text("mended")
        await app.wait_for(lambda: app.text == "mended")
        assert not app.workspace.banner
