from threading import Event

import pytest

from tokui.analysis.many_files import count_files, find_files, measure_files
from tokui.inputs.input import Input
from tokui.progress import CancelledError, cancelled_by


@pytest.fixture
def batch(tmp_path):
    for name, content in {"a": b"x", "b": b"\0" * 9, "c": "é".encode(), "d": b"\xff"}.items():
        (tmp_path / name).write_bytes(content)
    return find_files([Input(tmp_path)])


def test_results_can_be_read_as_they_come(batch):
    seen = []

    def progress(name, done, total):
        seen.append((name[-1], done, total, [value for _, value in batch.results]))

    measure_files(batch, Input.read, progress)
    assert seen[:3] == [("a", 1, 13, ["x"]), ("b", 10, 13, ["x"]), ("c", 12, 13, ["x", "é"])]
    assert [what for _, what in batch.skipped] == ["binary file"] and len(batch.errors) == 1


def test_counting_stops_when_it_is_cancelled(batch):
    cancel = Event()

    def progress(name, done, total):
        if batch.results:
            cancel.set()

    with cancelled_by(cancel), pytest.raises(CancelledError):
        count_files(batch, lambda source: lambda pieces: len("".join(pieces)), progress)
    assert [tokens for _, tokens in batch.results] == [1]


def test_a_link_to_an_ignored_file_is_not_sent(tmp_path):
    for name, text in ((".gitignore", ".env\n"), (".env", "secret"), ("a.md", "text")):
        (tmp_path / name).write_text(text)
    (tmp_path / "to-secret").symlink_to(".env")
    (tmp_path / "to-text").symlink_to("a.md")
    batch = find_files([Input(tmp_path)], stay_inside=True)
    assert {source.path.name for source in batch.sources} == {".gitignore", "a.md", "to-text"}
    assert [name for name, _ in batch.skipped] == [str(tmp_path / "to-secret")]
