"""`FILE:NAME` and `--var`, in the commands."""

import json
from pathlib import Path

import pytest

from tests.commands import assert_refused

FILES = {
    "p.py": 'import os\nSYSTEM = dedent(f"""\\\n    Be kind.\n    Help {user}.""")\nOTHER = "x"\n',
    "a.ts": "export const SYSTEM = `Be kind.\\nHelp ${user}.`;\n",
    "a.yaml": "plan:\n  first: |-\n    Be kind.\n    Help {{ user }}.\n",
    "c.json": '{"prompts": ["Be kind.\\nHelp {user}."]}',
    "r.json": '{"messages": [{"role": "user", "content": "Be kind.\\nHelp {{user}}."}]}',
    "SKILL.md": '---\ndescription: "Be kind.\\nHelp {user}."\n---\nBody\n',
    "plain.md": "Be kind.\nHelp {user}.",
}
NAMES = ["p.py:SYSTEM", "p.py:3", "a.ts:SYSTEM", "a.yaml:plan.first", "c.json:prompts.0"]
NAMES += ["r.json:messages.0.content", "SKILL.md:description", "plain.md"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("name", NAMES)
def test_a_prompt_is_counted_as_written_until_it_is_filled(tokui, name):
    result = tokui("count", name, "-e", "bytes", "--json").json
    assert (result["variables"], result["tokens_before_variable"]) == (["user"], 13)
    result = tokui("encode", name, "-e", "bytes", "--var", "user=Ada", "--json").json
    assert (bytes(result["ids"]), result["variables"]) == (b"Be kind.\nHelp Ada.", [])


@pytest.mark.parametrize("command", ["count", "chat", "outline", "lint", "inspect", "compare"])
def test_a_named_string_gives_what_its_text_gives(tokui, command):
    options = ("-e", "o200k_base", "--json")
    named = tokui(command, "p.py:SYSTEM", "--var", "user=Ada", *options)
    typed = tokui(command, "-t", "Be kind.\nHelp Ada.", *options)
    assert named.code == 0
    found, expected = json.loads(named.out.replace("p.py:SYSTEM", "text")), typed.json
    for key in ("variables", "tokens_before_variable"):
        found[key] = expected[key] = None
    assert found == expected


def test_the_whole_file_stays_the_whole_file(tokui):
    result = tokui("count", "p.py", "-e", "bytes", "--var", "user=Ada")
    assert result.out == f"{len(FILES['p.py'])}\n"
    assert "no placeholder to fill for user" in result.err


def test_a_request_stays_valid_when_it_is_filled(tokui):
    Path("user.txt").write_text('"Ada"\n')
    filled = tokui("chat", "r.json", "-m", "gpt-4o", "--var", "user=@user.txt", "--json").json
    typed = tokui("chat", "-t", 'Be kind.\nHelp "Ada"\n.', "-m", "gpt-4o", "--json").json
    assert filled["tokens"] == typed["tokens"]


def test_mistakes_are_named(tokui):
    assert_refused(tokui("count", "p.py:SYS"), 2, "its strings are SYSTEM, OTHER")
    assert_refused(tokui("count", "r.json:system"), 2, "messages.0.content")
    assert_refused(tokui("count", "plain.md:x"), 2, "name the whole file")
    assert_refused(tokui("count", "p.py:SYSTEM", "--var", "user=@ada"), 2, "write @@")
    assert tokui("count", "p.py:SYSTEM", "--var", "user").code == 2
    said = tokui("count", "p.py:SYSTEM", "-e", "bytes", "--var", "usr=Ada").err
    assert "usr; the variables are user" in said
    assert "counted as written: user" in said


def test_outline_fills_every_string_of_a_file(tokui):
    Path("long.py").write_text(f'P = f"{"word " * 20}{{a}}{{b}}"')
    result = tokui("outline", "long.py", "-e", "bytes", "--var", "a=1", "--json")
    assert (result.json["tree"]["children"][0]["tokens"], result.json["variables"]) == (104, ["b"])
    assert "no placeholder" not in result.err
    as_text = tokui("outline", "long.py", "-e", "bytes", "--as-text", "--json").json
    assert as_text["tokens"] == len(Path("long.py").read_text())


@pytest.mark.parametrize("name", ["plain.md", "p.py:SYSTEM"])
def test_a_filled_text_is_excluded_by_the_name_of_its_file(tokui, name):
    options = "--var", "user=Ada", "--exclude", name.partition(":")[0], "--json"
    found = tokui("count", name, "a.ts:SYSTEM", *options).json
    assert [file["path"] for file in found["files"]] == ["a.ts:SYSTEM"]
    assert [file["path"] for file in found["skipped"]] == [name]


def test_the_variables_are_those_of_the_file_that_is_not_excluded(tokui):
    Path("other.md").write_text("A much longer start, with {another} variable.")
    found = tokui("count", "other.md", "plain.md", "--exclude", "other.md", "--json").json
    alone = tokui("count", "plain.md", "--json").json
    assert found["variables"] == alone["variables"] == ["user"]
    assert found["tokens_before_variable"] == alone["tokens_before_variable"]


def test_compare_names_a_part_and_a_filled_file_by_their_files(tokui):
    given = "p.py:SYSTEM", "plain.md", "-t", "Hi {user}", "--var", "user=Ada", "-e", "o200k_base"
    samples = tokui("compare", *given, "--json").json["samples"]
    assert [sample["name"] for sample in samples] == ["p.py:SYSTEM", "plain.md", "Hi Ada"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("train", "--force", "plain.md", "--var", "user=Ada", "-o", "plain.md"), "to train on"),
        (("train", "--force", "p.py:SYSTEM", "-o", "p.py"), "to train on"),
        (("dataset", "r.json:1", "--keep", "r.json"), "is the input"),
    ],
)
def test_no_output_replaces_the_file_that_a_text_was_made_from(tokui, arguments, words):
    result = tokui(*arguments)
    assert (result.code, words in result.err) == (2, True), result.err
    assert Path(arguments[-1]).read_text() == FILES[arguments[-1]]


def test_a_folder_is_not_counted_as_if_it_were_filled(tokui):
    assert_refused(tokui("count", ".", "--var", "user=Ada"), 2, "cannot fill a folder")
