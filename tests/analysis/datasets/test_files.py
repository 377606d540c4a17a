"""Each kind of file gives the same rows, however it was saved, and a bad row costs only itself."""

import csv
import gzip
import io
import json
import sys

import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from tests.analysis.datasets.examples import PAIRS, analyse, chat, dataset, errors, json_lines
from tests.commands import assert_refused
from tests.texts import texts
from tokui.inputs import json_array, records
from tokui.inputs.records import LONG_LINE, line_batches

ROWS = [{"prompt": prompt, "completion": reply} for prompt, reply in PAIRS]
SIZES = [len((prompt + reply).encode()) for prompt, reply in PAIRS]
LINES = json_lines(ROWS)


def table(rows=PAIRS, header=("prompt", "completion"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


def as_parquet(rows, **options):
    out = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), out, **options)
    return out.getvalue()


def saved(tmp_path, content):
    path = tmp_path / "no suffix"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


FILES = {
    "JSON Lines": LINES,
    "no last newline": LINES.rstrip(),
    "CRLF and BOM": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": LINES.replace("\n", "\r"),
    "UTF-16": LINES.encode("utf-16"),
    "joined files with BOMs": b"".join(json_lines([row]).encode("utf-8-sig") for row in ROWS),
    "gzip": gzip.compress(LINES.encode(), mtime=0),
    "gzip in members": b"".join(gzip.compress(json_lines([row]).encode(), mtime=0) for row in ROWS),
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "array with odd numbers": json.dumps([row | {"id": 10**30, "p": 0.5} for row in ROWS]),
    "gzipped array": gzip.compress(json.dumps(ROWS).encode(), mtime=0),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "CSV": table(),
    "semicolons and BOM": table(delimiter=";").encode("utf-8-sig"),
    "tabs in UTF-16": table(delimiter="\t").encode("utf-16"),
    "letter case": table(header=(" Prompt", "COMPLETION ")),
    "typed with spaces": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "declared delimiter": "sep=;\r\n" + table(delimiter=";"),
    "title and empty rows": "Export, May\r\n\r\n" + table() + ",\r\n\r\n",
    "index column": table([(n, *pair) for n, pair in enumerate(PAIRS)], ("", *ROWS[0])),
    "Parquet": as_parquet(ROWS, row_group_size=2),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_kind_of_file_gives_the_same_rows_and_reads_one_back(tmp_path, content):
    rows = dataset(saved(tmp_path, content), "bytes")
    report = rows.analyse()
    assert (list(report.row_lengths), errors(report)) == (SIZES, {})
    assert [rows.row_text(report.place(i))[0] for i in range(3)] == list(map("".join, PAIRS))


@settings(max_examples=60)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_csv_keeps_every_character_of_a_cell(pairs, delimiter):
    pairs = [
        [f"<{text}>".encode(errors="replace").decode().replace("\0", "") for text in pair]
        for pair in pairs
    ]
    report = analyse(table(pairs, delimiter=delimiter), "characters")
    assert list(report.row_lengths) == [len(prompt + reply) for prompt, reply in pairs]


def test_a_long_cell_and_a_single_column_with_commas():
    report = analyse(f'Text\none, two; three\n"{"a" * 600_000}"\n', "bytes")
    assert list(report.row_lengths) == [15, 600_000]


def test_parquet_structs_lose_the_nulls_that_fill_them_out(tmp_path):
    rows = [{"messages": chat("a", "b")}, {"messages": chat("c", "d")}]
    rows[0]["messages"][0]["name"] = "ada"
    template = "{{ messages | tojson }}"
    from_parquet = analyse(saved(tmp_path, as_parquet(rows)), "bytes", template)
    assert from_parquet.row_lengths == analyse(rows, "bytes", template).row_lengths


@given(st.lists(st.text("a\r\n\u2028", max_size=5), max_size=6))
def test_lines_do_not_depend_on_where_the_pieces_end(pieces):
    lines = [line for batch in line_batches(pieces) for line in batch]
    expected = io.StringIO("".join(pieces), newline="").readlines()
    assert lines in (expected, expected[:-1] if expected[-1:] == ["\r"] else expected)


def test_bad_lines_are_reported_with_their_line_and_the_rest_are_counted(tmp_path):
    good = b'{"text": "one"}'
    cut_inside_a_character = '{"text": "你'.encode()[:-1]
    lines = [b'xt": "starts late"}', good, b"", cut_inside_a_character, b'{"text": "caf\xe9"}']
    lines += [b"{'text': 1}", b'{"text": 5}', b'{"other": "x"}', b"[" * 100_000, b"null", good]
    lines += [good] * 8
    report = analyse(saved(tmp_path, b"\n".join(lines)), "bytes")
    found = errors(report)
    assert (report.rows, report.tokens, list(found)) == (10, 30, [1, 4, 5, 6, 7, 8, 9, 10])
    assert "ends before" in found[4] and "--charset" in found[5] and "column 2" in found[6]
    assert "must be text" in found[7] and '"other"' in found[8]


def test_a_bad_csv_row_is_reported_with_its_line():
    content = 'prompt,completion\n"a\nb",c\nd,e,f\n"g"h,i\nj,k\ncut o\n"l,m\nn,o\n'
    report = analyse(content, "bytes")
    found = errors(report)
    assert (report.rows, list(found)) == (2, [2, 3, 5, 6])
    assert found[2] == "line 4: the header has 2 cells, but this row has 3"
    assert "lines 8 to 9" in found[6]


def test_a_charset_can_be_named(tokui, tmp_path):
    path = saved(tmp_path, "text\nplain\ncafé\n".encode("windows-1252"))
    assert tokui("dataset", path, "-e", "bytes", "--json").json["errors"][0]["row"] == 2
    named = tokui("dataset", path, "-e", "bytes", "--json", "--charset", "windows-1252").json
    assert (named["tokens"], named["errors"]) == (10, [])


def test_an_array_that_is_cut_off_keeps_the_rows_before():
    report = analyse(json.dumps(ROWS)[:-20], "bytes")
    assert report.rows == 2 and "rest of the file was not read" in errors(report)[3]


def test_a_mistake_in_an_array_is_reported_with_its_line():
    lines = json.dumps(ROWS, indent=1).splitlines()
    lines[6] = lines[6].removesuffix(",")
    assert errors(analyse("\n".join(lines), "bytes"))[2].startswith("line 8: this is not valid")


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_nesting_ends_an_array_at_once_and_brackets_in_strings_do_not(opening):
    rows = [{"text": '[{\\"' * 100_000 + "\\"}, {"text": "[" * 300}]
    report = analyse(json.dumps(rows)[:-1] + "," + opening * 300_000, "bytes")
    assert report.rows == 2 and "nested more than 200 levels" in errors(report)[3]


@pytest.mark.parametrize("half", ["\ud83d", "\ude80", "\ud83d\ud83d", "\\\ud83d\\u0041"])
def test_half_of_a_surrogate_pair_is_read_alike_in_an_array_and_on_a_line(half):
    rows = [{"text": f"a{half}b"}, {"text": "🚀"}]
    lines = "\n".join(map(json.dumps, rows))
    assert analyse(json.dumps(rows), "bytes").row_lengths == analyse(lines, "bytes").row_lengths


def test_a_gzip_file_that_is_cut_off_keeps_the_rows_before(tmp_path):
    packed = gzip.compress(json_lines({"text": f"row {n}"} for n in range(3000)).encode(), mtime=0)
    report = analyse(saved(tmp_path, packed[: len(packed) // 2]), "bytes")
    assert 1000 < report.rows < 3000 and "cut off" in report.errors.details[-1]


def test_a_row_over_the_limit_is_a_bad_row_and_is_not_held(monkeypatch):
    for module in (records, json_array):
        monkeypatch.setattr(module, "LONGEST_ROW", 590_000)
    assert [*filter(None, line_batches(["a" * 200_000] * 3 + ["\nb"]))] == [[LONG_LINE], ["b"]]
    rows = [{"text": "a"}, {"text": "b" * 1_900_000}, {"text": "c"}]
    for content, counted in ((rows, 2), (json.dumps(rows), 1)):
        report = analyse(content, "bytes")
        assert report.rows == counted and "longer than the limit" in errors(report)[2]


def test_a_file_larger_than_the_editors_limit_is_streamed(tmp_path):
    line = json_lines([{"text": "a", "other": "x" * 100_000}])
    rows = dataset(saved(tmp_path, line * 360 + json_lines([{"text": "last"}])), "bytes")
    steps = []
    report = rows.analyse(lambda what, done, total: steps.append(done / total))
    assert report.rows == 361 and rows.row_text(report.place(360))[:2] == ("last", False)
    assert len(steps) > 100 and steps == sorted(steps) and steps[-1] == 1


def test_a_pipe_may_be_gzipped(tokui):
    assert tokui("dataset", "-e", "bytes", "--json", stdin=FILES["gzip"]).json["rows"] == 3


def test_the_parquet_extra_is_named_when_it_is_missing(tokui, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = tokui("dataset", "-e", "bytes", saved(tmp_path, FILES["Parquet"]))
    assert_refused(result, 3, "parquet extra")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "has no rows"),
        ("[]", "has no rows"),
        ("prompt,completion\n", "has no rows"),
        ("[" * 100_000, "nested more than"),
        ("messages\n\"[{'role': 'user', 'content': 'a'}]\"\n", "single quotes"),
        ("prompt,completion\n\"[{'role': 'user', 'content': 'a'}]\",b\n", "single quotes"),
        ("{oops\n", "no row could be read"),
        ('{"text": null}\n', "no row could be counted"),
        (b"PK\x03\x04 a workbook", "save the sheet as CSV"),
        (b"\x89PNG\0\0\0\0\0", "binary"),
        (FILES["Parquet"][:-30], "damaged or cut off"),
        (b"\x1f\x8b not gzip", "damaged or cut off"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_with_nothing_to_count_is_refused(tokui, tmp_path, content, words):
    assert_refused(tokui("dataset", "-e", "bytes", saved(tmp_path, content)), 2, words)
