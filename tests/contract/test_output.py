"""Bare output that scripts read, and exit codes."""

import csv
import json
from xml.etree import ElementTree

import pytest

from tests.contract.support import run

BARE = {
    "count -e r50k_base a.txt": "3\n",
    "count -m gpt-4 a.txt --calls 2": "3\n",
    "count -e bytes latin.txt --charset latin-1": "5\n",
    "encode -e r50k_base -t 'hello world'": "31373 995\n",
    "encode -e r50k_base -t 'hello world' --format spaces": "31373 995\n",
    "encode -e r50k_base -t 'hello world' --format json": "[31373, 995]\n",
    "encode -e r50k_base -t 'hello world' --format lines": "31373\n995\n",
    "encode -e r50k_base -t 'hello world' --format pieces": '["hello", " world"]\n',
    "encode -e r50k_base -t '<|endoftext|>' --special": "50256\n",
    "count -e r50k_base -t '<|endoftext|>'": "7\n",
    "encode -e bert -t hello": "7592\n",
    "encode -e bert -t hello --bos-eos": "101 7592 102\n",
    "decode -e bytes 104 105": "hi",
    "decode -e bytes '[104, 105]'": "hi",
    "decode -e bytes 'tensor([[104, 105]])'": "hi",
    "decode -e bytes -t '104\n105'": "hi",
    "truncate 2 -e r50k_base a.txt": "one two",
    "lint -e bytes --fix -t '{\n  \"price\": 1.50\n}\n'": '{"price":1.50}\n',
    "chat -e bytes --template template.jinja --render -t hi": "hi>",
    "chat -e bytes --template template.jinja --render -t hi --no-generation-prompt": "hi",
    "chat -e bytes --template template.jinja --render -t hi --arg tail=!": "hi!>",
    "chat -e bytes --template template.jinja --render requests.jsonl --line 2": "two>",
    "vocab bias -e cl100k_base delve": '{"82845": -100}\n',
}
EXIT_CODES = {
    "count -e bytes b.txt --max-tokens 4 --max-total 4": 0,
    "diff -e bytes a.txt a.txt": 0,
    "lint -e bytes untidy.txt": 0,
    "lint -e bytes a.txt --check": 0,
    "count -e bytes b.txt --max-tokens 3": 1,
    "count -e bytes b.txt a.txt --max-total 16": 1,
    "diff -e bytes a.txt b.txt": 1,
    "lint -e bytes untidy.txt --check": 1,
    "count --no-such-flag": 2,
    "count -e bytes missing.txt": 2,
    "count -e bytes latin.txt": 2,
    "count -e no-such-encoding a.txt": 2,
    "count -e heuristic a.txt --max-tokens 100": 2,
    "truncate 2 -e heuristic a.txt": 2,
    "split 2 -e heuristic a.txt": 2,
    "split 1 -e bytes -t é": 2,
    "encode -e heuristic a.txt": 2,
    "encode -e bytes a.txt --format no-such-format": 2,
    "decode -e bytes 999": 2,
    "diff -e bytes a.txt": 2,
    "chat -e bytes requests.jsonl --line 9": 2,
    "vocab no-such-command": 2,
    "vocab import a.txt": 2,
    "count -e o200k_base a.txt": 3,
    "count -e owner/name a.txt": 3,
    "count a.txt --max-tokens 100": 3,
    "count -m claude-sonnet-4-5 a.txt --remote": 3,
    "vocab fetch r50k_base": 3,
    # Since aec9c65:
    "count -e heuristic a.txt --max-tokens 100 --allow-estimate": 0,
    "truncate 2 -e heuristic a.txt --allow-estimate": 0,
    "count -e bytes project/prompts --exclude old.md --max-total 39": 0,
    "count -e bytes project/prompts --max-total 39": 1,
    "chat -e bytes --template template.jinja -t hi --check --window 3": 0,
    "chat -e bytes --template template.jinja -t hi --check --window 2": 1,
    "chat -e bytes --template template.jinja -t hi --check": 3,
    "dataset -e bytes rows.jsonl --check": 0,
    "dataset -e bytes train.csv": 0,
    "dataset -e bytes train.csv --check": 1,
    "dataset -e bytes missing.jsonl": 2,
    "log calls.jsonl --misses": 0,
    "log missing.jsonl": 2,
    "outline -e bytes missing.txt": 2,
    "vocab diff bytes bytes": 0,
}


@pytest.mark.parametrize("line", BARE)
def test_bare_output(tokui, line):
    result = run(tokui, line)
    assert (result.code, result.out) == (0, BARE[line]), result.err


@pytest.mark.parametrize("line", EXIT_CODES)
def test_exit_code_offline_with_an_empty_store(tokui, new_home, line):
    result = run(tokui, line)
    assert result.code == EXIT_CODES[line], result.err
    if result.code > 1 and "--check" not in line:
        assert result.err and not result.out


@pytest.mark.parametrize("line", ["count -e bytes", "count -e bytes -"])
def test_standard_input(tokui, line):
    assert run(tokui, line, stdin=b"a\r\nb").out == "4\n"


@pytest.mark.parametrize("flags", ["-e heuristic", "-m claude-sonnet-4-5", ""])
def test_an_estimate_is_a_bare_number_with_its_label_on_standard_error(tokui, new_home, flags):
    result = run(tokui, f"count a.txt {flags}")
    assert result.code == 0 and result.out.strip().isdecimal() and result.err
    assert run(tokui, f"count a.txt {flags} --json").json["exact"] is False


def test_several_files_give_rows_as_wc_does_even_if_one_is_missing(tokui):
    result = run(tokui, "count -e bytes a.txt missing.txt b.txt")
    rows = [line.split()[:2] for line in result.out.splitlines()]
    assert (result.code, rows) == (2, [["13", "a.txt"], ["4", "b.txt"], ["17", "total"]])


def test_split_prints_json_lines(tokui):
    result = run(tokui, "split 3 --overlap 1 -e r50k_base -t 'one two three four five'")
    first, second = map(json.loads, result.out.splitlines())
    both = {"tokens": 3, "encoding": "r50k_base"}
    assert first.items() >= (both | {"text": "one two three", "start": 0, "end": 13}).items()
    assert second.items() >= (both | {"text": " three four five", "start": 7, "end": 23}).items()


@pytest.mark.parametrize(
    ("command", "header", "cells"),
    [
        ("inspect", "id,piece,source,start,end,bytes,kind,encoding", {"id": "104", "bytes": "68"}),
        (
            "compare",
            "sample,encoding,model,exact,tokens,characters,bytes,tokens_per_100_characters,"
            "characters_per_token,bytes_per_token,split_characters,unknown_tokens,lossy,ratio,"
            "best,cost,limit,price_source",
            {"sample": "hi", "exact": "true", "tokens": "2", "cost": ""},
        ),
    ],
)
def test_csv_columns_keep_their_places(tokui, command, header, cells):
    lines = run(tokui, f"{command} -e bytes -t hi --format csv").out.splitlines()
    assert f"{lines[0]},".startswith(f"{header},")
    assert next(csv.DictReader(lines)).items() >= cells.items()


def test_exports_are_of_their_format(tokui):
    svg = run(tokui, "inspect -e bytes -t hi --format svg").out
    assert ElementTree.fromstring(svg).tag == "{http://www.w3.org/2000/svg}svg"
    assert "<html" in run(tokui, "inspect -e bytes -t hi --format html").out
    assert "| --- |" in run(tokui, "compare -e bytes --lines a.txt --format markdown").out


def test_lint_leaves_the_file_alone(tokui, inputs):
    before = (inputs / "untidy.txt").read_bytes()
    assert run(tokui, "lint -e bytes --fix untidy.txt").data != before
    assert (inputs / "untidy.txt").read_bytes() == before


def test_train_overwrites_its_output_with_force_with_a_tokenizer(tokui, inputs):
    (inputs / "mine.json").write_text("old")
    assert run(tokui, "train corpus.txt --vocab-size 260 -o mine.json --force").code == 0
    assert run(tokui, "vocab info mine.json --json").json["size"] == 260
