"""What an input is, its parts, and its bad lines."""

import gzip
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.commands import assert_refused
from tests.test_agreement import INPUTS, TURNS, lines
from tokui.inputs.input import Input, Kind, open_input
from tokui.inputs.json_array import json_items
from tokui.text.embedded import json_string

HELLO = {"model": "gpt-4o", "messages": TURNS[:1]}
VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Be brief.", Kind.TEXT),
        ('{"name": "tokui"}', Kind.TEXT),
        ('{"messages": [', Kind.TEXT),
        (json.dumps(TURNS), Kind.REQUESTS),
        (lines(HELLO, HELLO), Kind.REQUESTS),
        (INPUTS["mcp"].text, Kind.REQUESTS),
        (INPUTS["Codex"].text, Kind.LOG),
        (INPUTS["ShareGPT"].text, Kind.DATASET),
    ],
    ids=range(8),
)
def test_a_pipe_can_be_read_whole_after_its_kind_is_known(monkeypatch, text, kind):
    for data in (text.encode(), gzip.compress(text.encode())):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        pipe = open_input("-")
        assert (pipe.kind, "".join(pipe.stream())) == (kind, text)
    assert Input(text=text).kind is kind


def test_a_bad_line_is_reported_and_the_others_are_counted(tokui):
    text = lines(HELLO) + '{"messages": [\n' + lines({"messages": 3}, HELLO)
    result = tokui("chat", "-t", text, "--json")
    found, clean = json.loads(result.out), tokui("chat", "-t", lines(HELLO, HELLO), "--json").json
    assert (result.code, found["tokens"], found["exact"]) == (2, clean["tokens"], False)
    assert "line 2" in result.err and "line 3" in result.err and len(found["errors"]) == 2


def test_a_wrong_part_lists_the_right_ones_and_a_whole_name_wins(tokui, tmp_path):
    path = tmp_path / "calls.jsonl"
    path.write_text(lines(HELLO, HELLO | {"model": "gpt-5"}))
    assert json.loads(open_input(f"{path}:2").read())["model"] == "gpt-5"
    assert tokui("diff", f"{path}:1", f"{path}:2").code == 1
    assert_refused(tokui("chat", f"{path}:3"), 2, "numbers 1 to 2")
    (tmp_path / "calls.jsonl:2").write_text("a file")
    assert open_input(f"{path}:2").read() == "a file"


def test_a_compressed_file_that_is_cut_off_is_never_counted_as_whole(tokui, tmp_path):
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"words " * 9000)[:-20])
    assert_refused(tokui("count", path), 2, "cut off")
    assert tokui("count", tmp_path, "--json").json["skipped"][0]["reason"] == "binary file"


@given(st.lists(VALUES, max_size=5), st.integers(1, 9), st.sampled_from([None, 2]))
def test_an_array_gives_its_items_wherever_it_is_cut_into_pieces(values, size, indent):
    text = json.dumps(values, indent=indent)
    pieces = (text[at : at + size] for at in range(0, len(text), size))
    assert [record for batch in json_items(pieces) for record in batch] == [*enumerate(values, 1)]


@given(st.text(), st.booleans())
def test_each_character_of_a_json_string_leads_back_to_its_spelling(value, escaped):
    text = "  " + json.dumps(value, ensure_ascii=escaped)
    string = json_string(text, 2)
    spelled = [text[string.position(i) : string.position(i + 1)] for i in range(len(value))]
    assert [json.loads(f'"{each}"') for each in spelled] == list(value)
