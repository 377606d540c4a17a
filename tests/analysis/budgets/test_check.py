"""`tokui check`, in real git repositories."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path
from random import Random

import pyarrow
import pytest
from markdown_it import MarkdownIt
from pyarrow import parquet

from tests.analysis.logs.test_whole_logs import with_sub_agent
from tests.commands import assert_refused
from tests.vocabularies import reference_ids

PROMPT = "# Rules\n\n## Tone\n\nBe kind.\n\n## Tools\n\nUse them well.\n"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.chdir(tmp_path)
    git("init", "-q")


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def commit():
    git("add", "-A")
    git("commit", "-qm", "change")


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)


def budget(file="tokui.toml", table="budget", **keys):
    keys = {"paths": ["prompts/**/*.md"], "encoding": "bytes"} | keys
    put(file, f"[[{table}]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items()))


def rows(result, *keys):
    return [tuple(file[key] for key in keys) for file in result.json["files"]]


def test_each_file_is_held_to_the_limit(tokui, load_once):
    tokens = len(reference_ids("o200k_base", PROMPT))
    budget(encoding="o200k_base", max_tokens=tokens)
    put("prompts/a.md", PROMPT)
    put("prompts/notes.txt", PROMPT * 9)
    result = tokui("check", "--format", "json")
    assert (result.code, result.json["ok"], result.json["exact"]) == (0, True, True)
    assert rows(result, "path", "tokens", "before", "limit", "ok") == [
        ("prompts/a.md", tokens, None, tokens, True)
    ]
    put("prompts/deep/b.md", PROMPT + "More")
    result = tokui("check", "--json")
    assert (result.code, result.json["ok"], rows(result, "ok")) == (1, False, [(True,), (False,)])
    assert "prompts/deep/b.md is 1 token over its limit." in tokui("check").out


@pytest.mark.parametrize("limit", ["5%", "5.9 %", 5, "5"])
def test_growth_may_reach_its_limit_and_not_pass_it(tokui, limit):
    budget(max_growth=limit)
    put("prompts/a.md", "x" * 100)
    commit()
    for size, code in ((90, 0), (105, 0), (106, 1)):
        put("prompts/a.md", "x" * size)
        result = tokui("check", "--against", "HEAD", "--json")
        assert (result.code, rows(result, "tokens", "before")) == (code, [(size, 100)])
    assert_refused(tokui("check"), 2, "nothing was checked", "--against")
    budget(max_growth=limit, max_tokens=200)
    unchecked = tokui("check")
    assert unchecked.code == 0
    assert "max_growth was not checked" in unchecked.err


def test_the_sections_that_grew_are_named(tokui):
    budget(max_growth="5%")
    put("prompts/a.md", PROMPT)
    commit()
    put("prompts/a.md", PROMPT.replace("kind", "kind and brief") + "## New\n")
    commit()
    (file,) = tokui("check", "--against", "HEAD~1", "--json").json["files"]
    growth = [
        (section["path"], section["tokens"] - section["before"]) for section in file["sections"]
    ]
    assert growth == [(["Rules", "Tone"], 10), (["Rules", "New"], 7)]
    assert "+10  Rules › Tone" in tokui("check", "--against", "HEAD~1").out


def test_a_new_file_has_only_its_limit_even_before_the_first_commit(tokui):
    budget(max_growth=0, max_tokens=100)
    put("prompts/a.md", PROMPT)
    assert rows(tokui("check", "--against", "HEAD", "--json"), "before", "ok") == [(None, True)]
    commit()
    put("prompts/b.md", PROMPT * 9)
    result = tokui("check", "--against", "HEAD", "--json")
    assert rows(result, "before", "ok") == [(len(PROMPT), True), (None, False)]


def test_the_budgets_are_found_above_and_paths_start_there(tokui, monkeypatch):
    budget("app/pyproject.toml", "tool.tokui.budget", max_growth=0)
    put("app/prompts/é a.md", PROMPT)
    put("app/prompts/pyproject.toml", "[tool.other]\n")
    Path("app/prompts/link.md").symlink_to("é a.md")
    commit()
    monkeypatch.chdir("app/prompts")
    assert rows(tokui("check", "--against", "HEAD", "--json"), "path", "before") == [
        ("prompts/link.md", len(PROMPT)),
        ("prompts/é a.md", len(PROMPT)),
    ]


@pytest.mark.parametrize(
    ("keys", "found"),
    [
        ({"paths": "*.md"}, ["top.md"]),
        ({"paths": ["./p/*.md", "p/a.md"]}, ["p/a.md"]),
        ({"paths": ["p"]}, ["p/a.md", "p/q/b.md"]),
        ({"paths": ["**/*.md"], "exclude": ["q/"]}, ["p/a.md", "top.md"]),
        ({"paths": ["p/ignored.md", "build/*.md"]}, ["build/made.md", "p/ignored.md"]),
    ],
)
def test_patterns(tokui, keys, found):
    for name in ("top.md", "p/a.md", "p/q/b.md", "p/ignored.md", "build/made.md"):
        put(name, "text")
    put("p/logo.png", b"\x89PNG" + bytes(100))
    put(".gitignore", "ignored.md\nbuild/\n")
    budget(max_tokens=9, **keys)
    assert [path for (path,) in rows(tokui("check", "--json"), "path")] == found


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"paths": ["prompts/*.md", "promts/*.md"]}, "promts/*.md matches no file"),
        ({"paths": ["prompts/*.png"]}, "matches only binary files"),
        ({"paths": []}, "has no paths"),
        ({"paths": [1]}, "paths must be a list of patterns"),
        ({"max_token": 5}, "did you mean max_tokens"),
        ({"max_tokens": "4k"}, "max_tokens must be a whole number"),
        ({"max_total": -1}, "max_total must be a whole number"),
        ({"allow_estimate": "false"}, "allow_estimate must be true or false"),
        ({"max_tokens": True}, "max_tokens must be a whole number"),
        ({"max_growth": 0.05}, "max_growth must be a percentage"),
        ({"max_growth": "-5%"}, "max_growth must be a percentage"),
        ({"encoding": "heuristic"}, "--allow-estimate"),
    ],
)
def test_a_mistake_is_an_error_and_not_a_pass(tokui, keys, words):
    put("prompts/a.md", PROMPT)
    put("prompts/a.png", b"\x89PNG" + bytes(100))
    budget(**{"max_tokens": 1000} | keys)
    assert_refused(tokui("check"), 2, words)


def test_missing_budgets_and_revisions_are_errors(tokui):
    put("prompts/a.md", PROMPT)
    assert_refused(tokui("check"), 2, "there is no tokui.toml")
    put("tokui.toml", "[budget]\n")
    assert_refused(tokui("check"), 2, "[[budget]]")
    budget()
    assert_refused(tokui("check"), 2, "has no limit")
    budget(max_growth=1)
    commit()
    for revision in ("nowhere", "--output=made", "HEAD:prompts", "0" * 40, ""):
        assert_refused(tokui("check", f"--against={revision}"), 2, "revision")
    Path(".git").rename("moved")
    assert_refused(tokui("check", "--against", "HEAD"), 2, "needs a git repository")


def test_a_file_that_cannot_be_read_fails_the_check(tokui):
    budget(max_tokens=1000)
    put("prompts/a.md", PROMPT)
    put("prompts/b.md", "café".encode("cp1252"))
    result = tokui("check", "--json")
    assert (result.code, json.loads(result.out)["ok"]) == (2, False)
    assert "b.md" in result.err
    assert tokui("check", "--charset", "cp1252").code == 0


def test_an_estimate_is_allowed_on_request_and_is_labelled(tokui):
    budget(encoding="heuristic", max_growth=0)
    put("prompts/a.md", PROMPT)
    commit()
    put("prompts/a.md", PROMPT + "More.")
    result = tokui("check", "--allow-estimate", "--against", "HEAD")
    assert result.code == 1
    assert "grew by ~2 tokens" in result.out
    budget(encoding="heuristic", max_tokens=99, allow_estimate=True)
    assert tokui("check", "--json").json["exact"] is False
    assert tokui("check", "-e", "bytes", "--json").json["encoding"] == "bytes"


@pytest.mark.parametrize(
    ("setting", "attributes", "code"), [("true", "", 0), ("false", "* text", 0), ("false", "", 1)]
)
def test_line_ends_that_git_converts_are_not_growth(tokui, setting, attributes, code):
    budget(max_growth=0)
    git("config", "core.autocrlf", setting)
    put(".gitattributes", attributes)
    put("prompts/a.md", PROMPT)
    commit()
    put("prompts/a.md", PROMPT.replace("\n", "\r\n"))
    assert tokui("check", "--against", "HEAD").code == code


def test_names_stay_text_in_markdown_and_in_the_table(tokui):
    names = ["[a](b)*c*|d.md", "`x`` <img src=x>.md", "@team #1 www.example.com.md", "a\\|b.md"]
    heading = "a|b @team www.example.com"
    budget(paths=["*.md"], max_growth=0)
    for name in [*names, "new\nline\x1b[2J.md"]:
        put(name, "# One\n")
    commit()
    put(names[0], f"# One\n# {heading}\n")
    result = tokui("check", "--against", "HEAD", "--format", "markdown")
    blocks = MarkdownIt("commonmark").enable("table").parse(result.out)
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {
        "text",
        "code_inline",
        "strong_open",
        "strong_close",
    }
    code = {token.content for token in inline if token.type == "code_inline"}
    assert code >= {*names, heading, "new↵line␛[2J.md"}
    table = tokui("check", "--against", "HEAD").out
    assert "\x1b" not in table
    assert all(name in table for name in names)


def test_the_examples_in_the_help_and_the_manual_work(tokui, load_once):
    manual = (Path(__file__).parents[3] / "docs/budgets.md").read_text("utf-8")
    examples = [
        manual.partition("```toml\n")[2].partition("```")[0],
        "[[budget]]" + tokui("check", "--help").out.partition("[[budget]]")[2].partition("\n\n")[0],
    ]
    put("prompts/a.md", PROMPT)
    for example in examples:
        put("tokui.toml", example)
        assert rows(tokui("check", "--json"), "limit", "ok") == [(4000, True)]


def test_a_linked_folder_is_searched_or_else_named(tokui, tmp_path_factory):
    budget(max_tokens=1000)
    put("prompts/a.md", PROMPT)
    put("elsewhere/b.md", PROMPT)
    Path("prompts/more").symlink_to("../elsewhere")
    Path("elsewhere/circle").symlink_to("../prompts")
    Path("prompts/outside").symlink_to(tmp_path_factory.mktemp("outside"))
    result = tokui("check", "--json")
    assert rows(result, "path") == [("prompts/a.md",), ("prompts/more/b.md",)]
    assert all(
        f"{name}: skipped, a link to a folder" in result.err for name in ("circle", "outside")
    )


def prose(seed, words=200):
    vocabulary = [f"{word}{n}" for word in PROMPT.split() for n in range(9)]
    return " ".join(Random(seed).choices(vocabulary, k=words)) + "\n"


@pytest.mark.parametrize("how", ["git mv", "mv", "add", "commit", "link"])
@pytest.mark.parametrize("words", [100, 2000])
def test_a_rename_is_followed(tokui, how, words):
    budget(max_growth="5%")
    for name in ("a", "deleted", "kept"):
        put(f"prompts/{name}.md", prose(name))
    put("prompts/part.md", prose("a")[:40])
    commit()
    git("rm", "-q", "prompts/deleted.md", "prompts/part.md")
    if how == "git mv":
        git("mv", "prompts/a.md", "prompts/b.md")
    Path("prompts/a.md").unlink(missing_ok=True)
    put("prompts/b.md", prose("a").replace("kind.1", "nice") + prose("more", words))
    put("prompts/new.md", prose("new"))
    if how == "link":
        Path("prompts/a.md").symlink_to("b.md")
    elif how == "add":
        git("add", "-A")
    elif how == "commit":
        commit()
    command = ("check", "--against", "HEAD~1" if how == "commit" else "HEAD")
    result = tokui(*command, "--json")
    assert result.code == 1
    assert rows(result, "path", "renamed_from", "before", "ok")[-3:] == [
        ("prompts/b.md", "prompts/a.md", len(prose("a")), False),
        ("prompts/kept.md", None, len(prose("kept")), True),
        ("prompts/new.md", None, None, True),
    ]


def test_after_git_mv_even_a_whole_new_text_is_compared(tokui):
    budget(max_growth="5%")
    put("prompts/a.md", "x" * 100)
    commit()
    git("mv", "prompts/a.md", "prompts/b.md")
    put("prompts/b.md", "y" * 150)
    result = tokui("check", "--against", "HEAD")
    assert result.code == 1 and "FAIL  prompts/a.md → prompts/b.md" in result.out


def test_what_was_not_checked_is_not_called_ok(tokui):
    budget(max_growth=0)
    put("prompts/a.md", "café".encode("cp1252"))
    assert_refused(tokui("check", "--against", "HEAD", "--charset", "cp1252"), 2, "file is new")
    commit()
    put("prompts/b.md", PROMPT)
    result = tokui("check", "--against", "HEAD", "--charset", "cp1252")
    assert result.code == 0 and "1 file of 2 had no limit to check" in result.out
    put("prompts/a.md", "café and more")
    result = tokui("check", "--against", "HEAD")
    assert result.code == 2 and "a.md: its growth is not known" in result.err


def test_a_total_counts_a_linked_file_once_and_failures_come_first(tokui):
    put("AGENTS.md", "a" * 30)
    put("skills/x/SKILL.md", "b" * 50)
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    Path("more").symlink_to("skills")
    paths = ["*.md", "skills", "more/**/*.md"]
    budget(paths=paths, max_total=80)
    result = tokui("check", "--json")
    (total,) = result.json["totals"]
    assert (result.code, total["tokens"], total["limit"], total["ok"]) == (0, 80, 80, True)
    assert (total["paths"], total["files"]) == (paths, ["skills/x/SKILL.md", "AGENTS.md"])
    budget(paths=paths, max_total=79)
    assert (tokui("check").code, tokui("check", "--json").json["ok"]) == (1, False)
    budget(paths=paths, max_total=79, max_tokens=49)
    for form in ("table", "markdown"):
        report = tokui("check", "--format", form, "--against", "HEAD").out
        assert re.findall(r"\b(?:FAIL|ok)\b", report) == ["FAIL"] * 3 + ["ok"] * 2
        assert "is 1 token over its limit" in report and "A total is over budget." in report


def test_requests_that_grow_into_a_dataset_have_their_earlier_figure(tokui):
    asked = [{"role": "user", "content": "Hi"}]
    request = json.dumps({"model": "gpt-4o", "messages": asked}) + "\n"
    row = json.dumps({"messages": [*asked, {"role": "assistant", "content": "Hello"}]}) + "\n"
    budget(paths=["a.jsonl"], encoding="gpt-4o", max_growth=0)
    put("a.jsonl", request * 3)
    before = tokui("chat", "a.jsonl", "--json").json["tokens"]
    commit()
    put("a.jsonl", request * 3 + row * 6)
    result = tokui("check", "--against", "HEAD", "--json")
    assert (result.code, rows(result, "before")) == (1, [(before,)])


def test_a_compressed_or_parquet_dataset_is_checked_against_a_commit_too(tokui):
    budget(paths=["a.*"], max_tokens=5)
    put("a.jsonl.gz", gzip.compress(b'{"text": "abc"}\n' * 2))
    parquet.write_table(pyarrow.table({"text": ["abcd"] * 2}), "a.parquet")
    commit()
    put("a.jsonl.gz", gzip.compress(b'{"text": "abc"}\n' * 3))
    result = tokui("check", "--against", "HEAD", "--json")
    assert (result.code, rows(result, "tokens", "before")) == (1, [(9, 6), (8, None)])
    assert "a.parquet: its growth is not known" in result.err


def test_the_growth_of_a_log_with_sub_agents_is_not_guessed(tokui, tmp_path):
    path = with_sub_agent(tmp_path)[2]
    budget(paths=[path.name], max_growth=0, allow_estimate=True)
    commit()
    result = tokui("check", "--against", "HEAD")
    assert result.code == 2 and "sub-agents" in result.err and "unknown" in result.out
