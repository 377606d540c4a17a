"""A save keeps who may read the file, and the clipboard never ends the app."""

import os
import struct

import pytest

from tokui.errors import InputError
from tokui.text.io import clipboard
from tokui.text.io.files import read_file, save_file

ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
NOBODY = 0xFFFFFFFF
# Linux's form of: user::rw- user:1234:r-- group::--- mask::r-- other::---
ACL = struct.pack("<I", 2) + b"".join(
    struct.pack("<HHI", *entry)
    for entry in [(1, 6, NOBODY), (2, 4, 1234), (4, 0, NOBODY), (16, 4, NOBODY), (32, 0, NOBODY)]
)


def saved_again(path):
    save_file(["new"], read_file(path)[1])
    assert path.read_text() == "new"


def test_a_save_keeps_the_acl_and_extended_attributes(tmp_path):
    path = tmp_path / "prompt.txt"
    path.write_text("old")
    os.setxattr(path, ACCESS, ACL)
    os.setxattr(path, "user.origin", b"mine")
    os.utime(path, (1000, 1000))
    saved_again(path)
    assert (os.getxattr(path, ACCESS), os.getxattr(path, "user.origin")) == (ACL, b"mine")
    assert path.stat().st_mtime > 1000


def test_a_save_does_not_add_the_folders_default_acl(tmp_path):
    path = tmp_path / "prompt.txt"
    path.write_text("old")
    os.setxattr(tmp_path, DEFAULT, ACL)
    saved_again(path)
    assert ACCESS not in os.listxattr(path)


@pytest.fixture
def linked(tmp_path):
    (path := tmp_path / "prompt.txt").write_text("the old text")
    os.link(path, tmp_path / "other.txt")
    return path


def texts_beside(path):
    return sorted(each.read_text() for each in path.parent.iterdir() if each.is_file())


def test_a_save_reaches_every_hard_link(linked):
    saved_again(linked)
    assert texts_beside(linked) == ["new", "new"] and linked.stat().st_nlink == 2


@pytest.mark.parametrize(
    ("failures", "left"),
    [
        ([OSError("disk full")], ["the old text", "the old text"]),
        ([OSError("disk full")] * 2, ["new", "the old text", "the old text"]),
        ([SystemExit()], ["new", "new", "new"]),
    ],
)
def test_a_save_through_a_link_that_is_cut_off_leaves_a_whole_text(
    linked, monkeypatch, failures, left
):
    pending = list(failures)

    def fsync(descriptor):
        if pending and os.fstat(descriptor).st_nlink == 2:
            raise pending.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((InputError, SystemExit)) as failure:
        saved_again(linked)
    assert texts_beside(linked) == left
    assert ("the whole text is in" in str(failure.value)) == (len(failures) == 2)


@pytest.mark.parametrize("name", ["copy", "paste"])
def test_a_bare_exception_from_the_clipboard_means_that_there_is_none(monkeypatch, name):
    def fail(*_):
        raise Exception("as under WSL")

    monkeypatch.setattr(f"pyperclip.{name}", fail)
    assert not (clipboard.copy_locally("text") if name == "copy" else clipboard.paste_locally())
