"""The keys of every JSON output, at every depth, and their types."""

import json
from collections import defaultdict

import pytest

from tests.contract.support import every_release, run

CASES = every_release("json")
TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "list",
    dict: "object",
    type(None): "null",
}
# The user's own figures, so that a model's leaving the price list changes nothing here.
PRICES = """
[prices]
gpt-4 = { input = 30.5, output = 60.5, window = 8192 }
claude-sonnet-4-5 = { input = 3.5, output = 15.5, window = 200000 }
"""


def fields(value, path=""):
    """The path and type of everything within a value: `files[].path`, `string`."""
    if isinstance(value, dict):
        children = [(f"{path}.{key}" if path else key, child) for key, child in value.items()]
    else:
        children = [(f"{path}[]", child) for child in value] if isinstance(value, list) else []
    for place, child in children:
        yield place, TYPES[type(child)]
        yield from fields(child, place)


def shape(value):
    found = defaultdict(set)
    for path, kind in fields(value):
        found[path].add(kind)
    return found


def holds(promised, path, found):
    if path not in found:
        return path.endswith("[]")  # a list of plain values, such as warnings, may be empty
    types = found[path] - {"null"}
    allowed = {"number", "integer"} if promised == "number" else {promised}
    return promised == "any" or (bool(types) and types <= allowed)


@pytest.mark.parametrize("name", CASES)
def test_output_has_at_least_the_released_fields(tokui, home, request, name):
    case = CASES[name]
    if case.get("new_home"):
        request.getfixturevalue("new_home")
    if case.get("priced"):
        (home / "config.toml").write_text(PRICES)
    result = run(tokui, case["command"])
    assert result.code == case.get("exit", 0), result.err
    found = shape(json.loads(result.data))
    broken = {
        path: f"was {promised}, is {found.get(path, 'missing')}"
        for path, promised in case["fields"].items()
        if not holds(promised, path, found)
    }
    assert broken == {}


@pytest.mark.parametrize("command", ["inspect", "compare"])
def test_format_json_is_the_json_flag(tokui, command):
    line = f"{command} -e bytes a.txt"
    assert run(tokui, f"{line} --format json").json == run(tokui, f"{line} --json").json


def test_an_unknown_figure_is_null(tokui):
    count = run(tokui, "count -e bytes a.txt --json").json
    assert (count["model"], count["cost"]) == (None, None)
    assert run(tokui, "compare -e bytes a.txt --json").json["rows"][0]["cost"] is None


def test_offsets_count_characters_but_in_inspect_bytes_and_in_diff_tokens(tokui):
    def span(item):
        return item["start"], item["end"]

    assert span(run(tokui, "inspect -e characters -t éa --json").json["tokens"][1]) == (2, 3)
    assert span(run(tokui, "split 2 -e bytes -t éa --json").json["chunks"][1]) == (1, 2)
    assert span(run(tokui, "explain -e r50k_base -t 'é a' --json").json["words"][1]) == (1, 3)
    diff = run(tokui, "diff -e r50k_base -t 'one two' -t 'one six' --json").json
    assert span(diff["changes"][0]["added"]) == (1, 2)
    assert (diff["common_prefix_tokens"], diff["b_place"]["line"]) == (1, 1)


def test_words_that_scripts_branch_on(tokui):
    chat = run(tokui, "chat openai.json --json").json
    assert (chat["method"], chat["dearest_tool"]) == ("openai", "weather")
    assert {part["kind"] for part in chat["parts"]} >= {"framing", "message", "system", "tool"}
    assert run(tokui, "chat -e smollm -t hi --json").json["method"] == "template"
    assert run(tokui, "chat requests.jsonl --json").json["parts"][0]["kind"] == "request"
    lint = run(tokui, "lint -e bytes untidy.txt --json").json
    assert {"indented-json", "blank-lines"} <= {finding["rule"] for finding in lint["findings"]}
    diff = run(tokui, "diff -e bytes -t '2025-01-02 10:00' -t '2025-01-02 10:07' --json").json
    assert (diff["as"], diff["cause_kind"]) == ("text", "timestamp")
    inspect = run(tokui, "inspect -e r50k_base --special -t 'a<|endoftext|>' --json").json
    assert [token["kind"] for token in inspect["tokens"]] == ["text", "special"]


def test_a_log_gives_the_recorded_usage_and_its_miss(tokui):
    log = run(tokui, "log calls.jsonl --json").json
    assert (log["input_tokens"], log["output_tokens"], log["misses"]) == (18400, 140, 1)
    assert [(call["call"], call["line"]) for call in log["calls"]] == [(1, 1), (2, 2)]
    assert (log["calls"][0]["miss"], log["calls"][1]["miss"]["cause"]) == (None, "expired")


def test_an_outline_of_a_text_has_its_sections(tokui):
    outline = run(tokui, "outline -e bytes sections.md --sort position --json").json
    nodes = [(n["kind"], n["label"], n["start"], n["tokens"]) for n in outline["tree"]["children"]]
    assert nodes == [("heading", "Tone", 0, 17), ("heading", "Tools", 17, 22)]
    for name, kind in {"folder": "folder", "calls.jsonl": "log", "rows.jsonl": "dataset"}.items():
        assert run(tokui, f"outline -e bytes {name} --json").json["kind"] == kind


def test_a_dataset_gives_its_totals_and_names_its_problems(tokui):
    found = run(tokui, "dataset train.csv -e smollm --max-length 40 --json").json
    totals = [found[key] for key in ("rows", "tokens", "trained_tokens", "over", "cut_tokens")]
    assert totals == [4, 154, 17, 1, 5] and found["exact"] is False
    assert (found["mask"], found["percentiles"]["50"]) == ("assistant-turns", 37)
    assert ("duplicate", 4) in [(problem["rule"], problem["row"]) for problem in found["problems"]]
    assert [error["row"] for error in found["errors"]] == [5]
