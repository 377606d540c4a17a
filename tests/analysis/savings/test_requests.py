"""`lint`, `check` and `count` on requests: the figures are those of what the model reads."""

import json
from pathlib import Path

import pytest

from tests.logs import ClaudeCode

RULE = "".join(f"Rule {n} says that the customer number {n} is always right. " for n in range(5))
RESULT = json.dumps({"rows": [{"a": 1}, {"b": "é"}]}, indent=4) + "  \n"
TOOL = {"name": "find", "description": "Finds it. \nQuickly. \n", "parameters": {}}
CALL = {"id": "1", "type": "function", "function": {"name": "find", "arguments": "{}"}}
REQUEST = {
    "model": "gpt-4",
    "user": "not read  \n\n\n\n",
    "tools": [{"type": "function", "function": TOOL}],
    "messages": [
        {"role": "system", "content": f'Say "hi" 🚀.\t \nBe\u200b kind.\t \n{RULE.rstrip()}\nEnd.'},
        {"role": "user", "content": [{"type": "text", "text": f"Look.\n{RULE}\nThanks."}]},
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "1", "content": RESULT},
    ],
}


@pytest.mark.parametrize("form", [{}, {"indent": 4, "ensure_ascii": False}])
@pytest.mark.parametrize("also", [(), ("--also", "json-in-string", "--also", "repeated-passage")])
def test_a_fix_leaves_a_request_with_the_promised_size(tokui, form, also):
    text = json.dumps(REQUEST, **form)
    found = tokui("lint", "-t", text, "--fix", *also, "--json").json
    before, after = (tokui("chat", "-t", t, "--json").json for t in (text, found["text"]))
    assert (found["encoding"], found["tokens"]) == ("cl100k_base", before["tokens"])
    assert found["fixed_tokens"] == after["tokens"] < before["tokens"]
    fixed = json.loads(found["text"])
    system, user, _, result = (message.get("content") for message in fixed["messages"])
    assert system == f'Say "hi" 🚀.\nBe kind.\n{RULE.rstrip()}\nEnd.'
    assert fixed["tools"][0]["function"]["description"] == "Finds it.\nQuickly.\n"
    assert fixed["user"] == REQUEST["user"] and found["text"].count("\n") == text.count("\n")
    assert (result == RESULT) == ("Rule 1" in user[0]["text"]) == (not also)
    assert json.loads(result) == json.loads(RESULT)


def test_indenting_a_request_is_a_finding_only_as_text(tokui):
    text = json.dumps({"messages": [{"role": "user", "content": "Hi"}]}, indent=4)
    assert tokui("lint", "-t", text, "--json").json["findings"] == []
    literal = tokui("lint", "-t", text, "--as-text", "--json").json
    assert literal["tokens"] == int(tokui("count", "-t", text).out) and literal["saves"]


def test_a_log_has_findings_by_call_and_is_not_fixed(tokui, tmp_path):
    log = ClaudeCode()
    for words in ("Hello.", "Two\u200b words."):
        log.user(words)
        log.reply(write=3000)
    path = log.save(tmp_path / "run.jsonl")
    assert [finding["line"] for finding in tokui("lint", path, "--json").json["findings"]] == [2]
    assert "cannot change a log" in tokui("lint", path, "--fix").err


def test_a_budget_counts_what_the_model_reads_unless_it_says_as_text(tokui, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.json").write_text(json.dumps(REQUEST, indent=4))
    budget = '[[budget]]\npaths = ["r.json"]\nmax_tokens = 9999\n'
    Path("tokui.toml").write_text(f"{budget}{budget}as_text = true\n")
    sizes = [file["tokens"] for file in tokui("check", "--json").json["files"]]
    counted = tokui("count", "r.json")
    assert sizes == [tokui("chat", "r.json", "--json").json["tokens"], int(counted.out)]
    assert f"reads ~{sizes[0]} tokens" in counted.err
    assert tokui("outline", "r.json", "--as-text", "--json").json["tokens"] == sizes[1]


def test_a_budget_does_not_pass_a_part_that_was_not_counted(tokui, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = {"type": "file", "file": {"file_id": "f"}}
    Path("r.json").write_text(json.dumps({"messages": [{"role": "user", "content": [file]}]}))
    Path("tokui.toml").write_text('[[budget]]\npaths = ["r.json"]\nmax_tokens = 99\n')
    refused = tokui("check")
    assert refused.code == 2 and "not counted" in refused.err
    assert tokui("check", "--allow-estimate").code == 0
