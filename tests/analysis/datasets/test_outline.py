"""A dataset as a source of the Outline."""

import gzip
import json

import pytest

from tests.analysis.datasets.examples import NO_END_TOKEN, chat, json_lines, planted_faults
from tests.analysis.datasets.test_files import FILES
from tests.drawing import PLAIN, drawn
from tests.vocabularies import OFFLINE, SMOLLM, encoding, reference_ids
from tokui.analysis.datasets.outline import DatasetSource
from tokui.analysis.outline.source import Arrangement, SourceOptions
from tokui.errors import InputError
from tokui.inputs.input import Input, Kind
from tokui.render.reports.chat.labels import label_rows
from tokui.render.reports.dataset import outline_header

REQUEST = {"model": "gpt-4o", "messages": chat("Hello")}
ROW = {"messages": chat("Hello", "Hi")}


def matches(tmp_path, name, content):
    data = content.encode() if isinstance(content, str) else content
    (tmp_path / name).write_bytes(data)
    return Input(tmp_path / name).kind is Kind.DATASET


def read(tmp_path, content, name=SMOLLM, budget=None):
    (path := tmp_path / "train.jsonl").write_text(content)
    source = DatasetSource(Input(path), SourceOptions(encoding(name), OFFLINE, budget=budget))
    source.read(lambda *_: None)
    return source


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_kind_of_dataset_is_recognised(tmp_path, content):
    assert matches(tmp_path, "train.csv", content)


def test_faults_do_not_hide_a_dataset(tmp_path):
    assert matches(tmp_path, "train", planted_faults())
    assert matches(tmp_path, "train.jsonl", planted_faults()[10:])
    assert matches(tmp_path, "train", json_lines([{"text": "a" * 3_000_000}, {"text": "b"}]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", "text\nis the first word here\nand more\n"),
        ("people.csv", "name,age\nAda,36\nBo,4\n"),
        ("one.json", json.dumps(ROW)),
        ("one.json", json.dumps(ROW, indent=2)),
        ("one.json", json.dumps({"text": "a" * 3_000_000})),
        ("messages.json", json.dumps(ROW["messages"])),
        ("blocks.json", json.dumps([{"type": "text", "text": "a"}] * 2)),
        ("requests.jsonl", json_lines([REQUEST] * 3)),
        ("records.json", json.dumps([{"id": 1, "text": "a"}] * 2)),
        ("deep.json", "[" * 100_000),
        ("words.json", '["a", "b", "c"]'),
        ("log.jsonl", json_lines([{"level": 1}] * 3 + [{"text": "a"}])),
        ("prompt.md", "[INST] Hello\n{name}\n"),
        ("notes.gz", gzip.compress(b"hello\nthere\n", mtime=0)),
        ("empty.csv", ""),
        ("picture.csv", b"\x89PNG\0\0\0\0"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_other_files_open_as_text(tmp_path, name, content):
    assert not matches(tmp_path, name, content)


def test_rows_are_sorted_by_length_problem_or_position(tmp_path):
    source = read(tmp_path, planted_faults(), budget=512)

    def rows(order):
        return [(n.label, n.mark) for n in source.outline(Arrangement(order)).root.children]

    assert rows(None)[0] == rows("tokens")[0] == ("line 8", "truncation cuts a reply")
    assert rows("problem")[:3] == [
        ("line 3", "bad row"),
        ("line 5", "no assistant turn"),
        ("line 8", "truncation cuts a reply"),
    ]
    assert [label for label, _ in rows("position")] == [f"line {n}" for n in range(1, 13)]
    assert sorted(rows("problem")) == sorted(rows("length")) == sorted(rows("position"))
    lengths = [node.tokens for node in source.outline(Arrangement()).root.children]
    assert lengths == sorted(lengths, reverse=True)


def test_the_outline_has_the_commands_figures(tokui, load_once, tmp_path):
    outline = read(tmp_path, planted_faults()).outline(Arrangement())
    printed = tokui("dataset", tmp_path / "train.jsonl", "-e", SMOLLM, "--json").json
    assert outline.tokens == printed["tokens"] == sum(n.tokens for n in outline.root.children)
    longest = [(f"line {row['row']}", row["tokens"]) for row in printed["longest"]]
    assert [(node.label, node.tokens) for node in outline.root.children[:5]] == longest


def test_a_row_opens_as_the_text_that_was_counted(tmp_path):
    source = read(tmp_path, planted_faults())
    rows = source.outline(Arrangement("position")).root.children
    excerpt = source.open(rows[7])
    assert excerpt.name == "train.jsonl, line 8" and excerpt.special
    assert len(reference_ids(SMOLLM, excerpt.text, special=True)) == rows[7].tokens
    with pytest.raises(InputError, match="not valid JSON"):
        source.open(rows[2])
    (tmp_path / "train.jsonl").write_text("")
    with pytest.raises(InputError, match="has changed"):
        source.open(rows[7])


@pytest.mark.parametrize("width", [20, 40, 76, 160])
def test_the_header_fits_and_names_each_problem(tmp_path, width):
    outline = read(tmp_path, planted_faults(), budget=512).outline(Arrangement())
    rows = outline_header(outline, PLAIN, width)
    assert len(rows) <= 8 and all(row.cell_len <= width for row in rows)
    text = "".join(drawn(row, width) for row in rows)
    if width >= 76:
        assert all(w in text for w in ("11 rows", "█", "1 bad row", "no assistant turn", "1 over"))


def test_the_outline_fills_in_and_an_earlier_one_does_not_change(tmp_path):
    rows = [{"text": "" if n % 7 == 0 else "a" * n, "other": "x" * 9000} for n in range(200)]
    (path := tmp_path / "train.jsonl").write_text(json_lines(rows))
    source, seen = DatasetSource(Input(path), SourceOptions(encoding("bytes"), OFFLINE)), []

    def figures(outline):
        return outline.report.rows, outline.report.problem_count, outline.root.children[0].tokens

    def look(*_):
        outline = source.outline(Arrangement())
        seen.append((outline, figures(outline), source.open(outline.root.children[0]).text))

    source.read(look)
    assert len(seen) > 3 and 0 < seen[0][1][0] < seen[-1][1][0] == 200
    assert all(figures(outline) == then and len(text) == then[2] for outline, then, text in seen)


def test_the_users_field_and_template_are_used(tmp_path):
    (path := tmp_path / "train.jsonl").write_text(json_lines([{"turns": chat("a", "b")}] * 2))
    kind = DatasetSource.reading(("turns",), NO_END_TOKEN)
    source = kind(Input(path), SourceOptions(encoding(SMOLLM), OFFLINE))
    source.read(lambda *_: None)
    assert source.outline(Arrangement()).root.children[0].mark == "end token never trained"


@pytest.mark.parametrize("limit", [None, 200])
def test_a_row_shows_its_mask_and_where_truncation_falls(tmp_path, limit):
    source = read(tmp_path, planted_faults(), budget=512)
    node = source.outline(Arrangement()).root.children[0]
    labels, used = source.open(node).labels()
    assert len(labels.ids) == node.tokens and labels.trained_tokens == 9002
    overview, *rows = (row.plain for row in label_rows(labels, used, PLAIN, 60, limit))
    assert overview.startswith("━━━┃512 ━") and len(overview) == 60
    cut = next(at for at, row in enumerate(rows) if "truncation at 512 tokens" in row)
    assert rows[0].startswith(" masked") and rows[cut + 1].startswith("   lost ┃ ·word")
    assert len(rows) < 60 if limit else len(rows) > 900


def test_a_plain_pair_has_a_mask_too(tmp_path):
    source = read(tmp_path, json_lines([{"prompt": "ab", "completion": "c"}] * 2), "bytes")
    labels, _ = source.open(source.outline(Arrangement()).root.children[0]).labels()
    assert labels.labels == [-100, -100, ord("c")]
