"""`--keep` copies the good rows as they are written, and `--rows` gives each row's figures."""

import gzip
import json

import pytest
from pyarrow import parquet

from tests.analysis.datasets.examples import analyse, chat, json_lines, planted_faults
from tests.analysis.datasets.test_files import FILES, SIZES, as_parquet, saved
from tests.commands import assert_refused
from tests.vocabularies import SMOLLM
from tokui.inputs import copying


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_kind_of_file_keeps_the_rows_that_fit(tmp_path, content):
    kept, limit = tmp_path / "kept", max(SIZES) - 1
    report = analyse(saved(tmp_path, content), "bytes", max_length=limit, keep=kept)
    again = analyse(kept, "bytes")
    assert list(again.row_lengths) == [size for size in SIZES if size <= limit]
    assert (report.kept, again.files[0].syntax) == (2, report.files[0].syntax)


@pytest.mark.parametrize(
    ("before", "bad", "after"),
    [
        ('{ "text":"caf\\u00e9",  "n": 1.50}\r\n', '{"text": ""}\r\n\r\n{cut\r\n', '{"text":"é"}'),
        ('Title\r\nid;text\r\n"1";"a\nb"\r\n', "2;\r\n3\r\n", "4;=c\r\n"),
        ('[\n  {"text": "a",\n   "n": 1e2},\n', '  {"text": "a"},\n', '  {"text": "b"}\n]\n'),
    ],
)
def test_kept_rows_are_unchanged(tokui, tmp_path, before, bad, after):
    data = (before + bad + after).encode()
    for name, unpack in (("kept", bytes), ("kept.gz", gzip.decompress)):
        result = tokui("dataset", "-e", "bytes", "--keep", tmp_path / name, stdin=data)
        assert unpack((tmp_path / name).read_bytes()).decode() == before + after
        assert result.code == 0 and "wrote 2 of" in result.err
        assert tokui("dataset", "-e", "bytes", "--check", tmp_path / name).code == 0


def test_parquet_keeps_its_schema_and_its_other_columns(tmp_path):
    rows = [{"text": f"{n % 2000}", "id": n, "raw": b"\xff"} for n in range(3000)]
    source, kept = saved(tmp_path, as_parquet(rows, row_group_size=700)), tmp_path / "kept.parquet"
    analyse(source, "bytes", keep=kept)
    assert parquet.read_table(kept).equals(parquet.read_table(source).slice(0, 2000))


def test_the_input_is_never_overwritten(tokui, tmp_path):
    source = saved(tmp_path, content := json_lines([{"text": "a"}] * 2))
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for target in (source, tmp_path / "soft", tmp_path / "hard"):
        assert_refused(tokui("dataset", "-e", "bytes", source, "--keep", target), 2, "is the input")
    for arguments, words in [((source, "--keep", "x"), "one file"), (("--keep", "a/b"), "folder")]:
        assert_refused(tokui("dataset", "-e", "bytes", source, *arguments), 2, words)
    assert source.read_text() == content


def test_a_copy_that_is_cut_off_leaves_the_old_file(tmp_path, monkeypatch):
    def cut_off(*_):
        yield "a row\n"
        raise KeyboardInterrupt

    monkeypatch.setattr(copying, "_texts", cut_off)
    (kept := tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        analyse([{"text": "a"}], "bytes", keep=kept)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_rows_add_up_to_the_totals(tokui):
    pair = {"prompt": chat("Why?"), "chosen": "No.", "rejected": "It is so."}
    arguments = "dataset", "-e", SMOLLM, "--max-length", 512, "-t"
    text = planted_faults() + json_lines([pair])
    whole = tokui(*arguments, text, "--json").json
    rows = [*map(json.loads, tokui(*arguments, text, "--rows").out.splitlines())]
    assert [row["row"] for row in rows] == [*range(1, 14)]
    assert all(sum(row[key] for row in rows) == whole[key] for key in ("tokens", "trained_tokens"))
    assert "not valid JSON" in rows[2]["error"] and rows[7]["fits"] is False
    assert rows[4]["problems"] == [{"rule": "no-assistant-turn", "detail": None}]
    assert rows[12]["length"] < rows[12]["tokens"]


def test_the_template_is_not_written_over(tokui, tmp_path):
    (template := tmp_path / "mine.jinja").write_text("{{ messages }}")
    row = '{"messages": [{"role": "user", "content": "Hi"}]}'
    result = tokui("dataset", "-t", row, "--template", template, "--keep", template)
    assert (result.code, template.read_text()) == (2, "{{ messages }}")
    assert "is the template" in result.err
