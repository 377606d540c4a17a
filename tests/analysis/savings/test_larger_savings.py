"""Passages that appear twice, lists that are shorter as CSV, and `lint` on several files."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.commands import assert_refused
from tests.vocabularies import encoding, reference_ids
from tokui.analysis.savings import OPT_IN, Rule, find_savings

SECTION = "".join(f"- Step {n}: check item {n * 7}.\n" for n in range(71))
PARAGRAPH = " ".join(f"Sentence number {n} says something new." for n in range(8))
CHINESE = "".join(f"第{n}条规则要求助手在回答之前先仔细阅读用户提供的全部材料。" for n in range(8))
RECORDS = [{"id": n, "name": f"Item, {n}", "tags": ["a"], "note": None} for n in range(20)]


def found(text, rule):
    return find_savings(text, encoding("o200k_base")).of_rule(rule)


def fixed(text, also=OPT_IN):
    savings = find_savings(text, encoding("bytes"))
    return savings.fixed(savings.safe(also))[0]


def count(text):
    return len(reference_ids("o200k_base", text))


def test_a_section_pasted_twice_is_found_and_removed_only_on_request(tokui, load_once):
    once = f"# A\n{SECTION}\n# B\n"
    text = once + SECTION
    (finding,) = found(text, Rule.REPEATED)
    assert (finding.message, finding.line) == ("repeats lines 2–72", 75)
    assert (finding.saves, finding.safe) == (count(text) - count(once), False)
    options = ("lint", "-e", "o200k_base", "--fix")
    assert tokui(*options, stdin=text).out == text
    assert tokui(*options, "--also", "repeated-passage", stdin=text).out == once


@pytest.mark.parametrize(
    ("text", "once"),
    [
        (SECTION * 5, SECTION),
        (f"{PARAGRAPH} Middle. {PARAGRAPH} End.", f"{PARAGRAPH} Middle. End."),
        (f"{PARAGRAPH}\nMiddle. {PARAGRAPH}\nEnd.", f"{PARAGRAPH}\nMiddle.\nEnd."),
        (f"{PARAGRAPH}\nMiddle.\n{PARAGRAPH} End.", f"{PARAGRAPH}\nMiddle.\nEnd."),
        (f"{SECTION}Middle\n\n{SECTION}  End", f"{SECTION}Middle\n\n  End"),
        (f"{CHINESE}中间。{CHINESE}完。", f"{CHINESE}中间。完。"),
        (f"{SECTION}A\n{SECTION}B".replace("\n", "\r\n"), f"{SECTION}A\nB"),
        (f"{SECTION}A\n{SECTION}B".replace("p ", "p\xa0"), f"{SECTION}A\nB"),
    ],
)
def test_only_the_later_copies_are_removed(text, once):
    assert fixed(text) == once


def test_short_repeats_are_ignored_and_json_is_never_cut():
    assert found("".join(f"Example {n}\nAnswer in JSON.\n" for n in range(50)), Rule.REPEATED) == []
    text = json.dumps({"system": f"A\n{SECTION}B\n{SECTION}C"})
    (finding,) = found(text, Rule.REPEATED)
    assert not finding.fixable and finding.costs > 500


REQUEST = {"messages": [{"role": "system", "content": SECTION}, {"role": "user", "content": "Hi"}]}
BLOCK = "".join(f"  {line}\n" for line in SECTION.splitlines())


@pytest.mark.parametrize(
    ("name", "text", "repeats"),
    [
        ("a.jsonl", f"{json.dumps(REQUEST)}\n" * 3, 0),
        ("a.json", json.dumps([REQUEST] * 3), 0),
        ("a.json", json.dumps({"first": SECTION, "second": SECTION}), 0),
        ("a.json", json.dumps({"messages": REQUEST["messages"] * 2}), 1),
        ("a.py", f'A = """\n{SECTION}"""\nB = """\n{SECTION}"""\n', 0),
        ("a.py", f'A = """\n{SECTION}Again\n{SECTION}"""\n', 1),
        ("a.yaml", f"a: |\n{BLOCK}b: |\n{BLOCK}", 0),
        ("a.yaml", f"a: |\n{BLOCK}\n{BLOCK}b: 1", 1),
        ("a.csv", f"id,prompt\n1,A. {PARAGRAPH}\n2,B. {PARAGRAPH}\n", 0),
    ],
    ids=range(9),
)
def test_a_repeat_never_crosses_into_another_prompt(tokui, tmp_path, name, text, repeats):
    (tmp_path / name).write_text(text)
    for source in (tmp_path / name, "-"):
        findings = tokui("lint", "-e", "bytes", "--json", source, stdin=text).json["findings"]
        assert [f["rule"] for f in findings].count("repeated-passage") == repeats


@settings(max_examples=60)
@given(st.lists(st.sampled_from([SECTION, PARAGRAPH + "\n", "One\n", "\n", "Two\n"]), max_size=9))
def test_removing_repeats_loses_no_line(parts):
    text = "".join(parts)
    assert set(fixed(text).split("\n")) - {""} == set(text.split("\n")) - {""}
    assert fixed(text).count("Step 35:") == min(parts.count(SECTION), 1)


def test_a_list_of_records_is_suggested_as_csv_and_never_fixed(tokui, load_once):
    text = f"Stock:\n{json.dumps(RECORDS, indent=2)}\nEnd."
    (finding,) = found(text, Rule.CSV)
    rows = list(csv.reader(io.StringIO(finding.replacement)))
    assert rows == [list(RECORDS[0])] + [[str(n), f"Item, {n}", '["a"]', ""] for n in range(20)]
    assert finding.saves == count(text) - count(f"Stock:\n{finding.replacement}\nEnd.")
    assert json.loads(fixed(text, set(Rule)).split("\n")[1]) == RECORDS
    shown = tokui("lint", "-e", "o200k_base", stdin=text).out
    assert "20 records as CSV (suggestion)" in shown and "+  id,name,tags,note\n" in shown
    assert tokui("lint", "--fix", "--also", "json-as-csv", stdin=text).code == 2


def test_a_list_inside_an_object_becomes_a_string_and_numbers_keep_their_spelling():
    items = ",".join(f'{{"price":1.50,"serial":{"9" * n}}}' for n in range(1, 9))
    text = f'{{"data":{{"items":[{items}]}}}}'
    (finding,) = found(text, Rule.CSV)
    changed = json.loads(text[: finding.start] + finding.replacement + text[finding.end :])
    assert changed["data"]["items"].startswith("price,serial\n1.50,9\n1.50,99\n")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS[:4]),
        json.dumps([*RECORDS, 1]),
        json.dumps([{f"key{n}": n} for n in range(20)]),
        json.dumps([{"role": "user", "content": "Hi"}] * 20),
        json.dumps({"tools": RECORDS}),
        json.dumps([{"a": f"{n} {PARAGRAPH}"} for n in range(6)]),
        "[" + ",".join(['{"name":1,"name":2}'] * 9) + "]",
        '[{"a":' * 20_000 + "1" + "}]" * 20_000,
    ],
    ids=range(8),
)
def test_other_lists_are_not_suggested(text):
    assert find_savings(text, encoding("bytes")).of_rule(Rule.CSV) == []


def test_a_folder(tokui, tmp_path):
    texts = {"a.md": "One \n", "sub/b.json": '{\n "a": 1\n}', "clean.md": "Fine.", "x.log": "a \n"}
    (tmp_path / "sub").mkdir()
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "logo.png").write_bytes(b"\x89PNG" + bytes(100))
    command = ("lint", "-e", "bytes", "--exclude", "*.log")
    result = tokui(*command, tmp_path, "--json").json
    assert (result["saves"], len(result["files"]), len(result["skipped"])) == (5, 3, 1)
    for file in result["files"]:
        alone = tokui(*command, file.pop("path"), "--json").json
        assert alone == file | {"encoding": "bytes", "exact": True, "trust": "exact"}
    table = tokui(*command, tmp_path).out
    assert table.index("b.json") < table.index("a.md") and "clean.md" not in table
    assert "a.md:1:4" in tokui(*command, tmp_path, "--all").out
    checked = tokui(*command, tmp_path / "a.md", tmp_path / "clean.md", "--check")
    assert checked.code == 1 and "a.md: fixes save 1 of 5" in checked.err
    assert tokui(*command, tmp_path / "a.md", tmp_path / "missing.md").code == 2
    assert_refused(tokui(*command, tmp_path, "--fix"), 2, "--fix prints one text")
