import json
import os
import re

import pytest

from tests.analysis.outline.trees import PROMPT
from tests.commands import assert_refused
from tests.logs import Codex
from tests.vocabularies import reference_ids
from tokui.analysis.outline.tree import MAX_DEPTH

pytestmark = pytest.mark.usefixtures("load_once")


def labels(node):
    return [child["label"] for child in node["children"]]


def nodes(node):
    yield node
    for child in node["children"]:
        yield from nodes(child)


@pytest.fixture
def repository(tmp_path):
    files = {
        ".gitignore": "*.log\n",
        "README.md": "# Shop\n",
        "debug.log": "ignored " * 500,
        "src/app.py": "print('hello')\n" * 10,
        "src/data/words.txt": "many words " * 300,
        "tests/test_app.py": "assert True\n" * 30,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0\0\0\xff" * 9)
    return tmp_path


def test_json_holds_a_tree_that_adds_up(tokui):
    result = tokui("outline", "-e", "o200k_base", "--json", stdin=PROMPT).json
    assert (result["kind"], result["encoding"], result["exact"]) == ("markdown", "o200k_base", True)
    assert result["tokens"] == result["tree"]["tokens"] == len(reference_ids("o200k_base", PROMPT))
    assert labels(result["tree"])[:2] == ["How you work", "Tools"]
    for node in nodes(result["tree"]):
        assert not node["children"] or node["tokens"] == sum(c["tokens"] for c in node["children"])
    examples = next(node for node in nodes(result["tree"]) if node["label"] == "examples")
    assert PROMPT[examples["start"] :].startswith("<examples>")


def test_depth_and_sort(tokui):
    tree = tokui("outline", "-t", PROMPT, "--json", "--depth", 1, "--sort", "position").json["tree"]
    assert labels(tree) == ["You answer questions about orders.", "How you work", "Tools"]
    assert len(list(nodes(tree))) == 4
    shallow, deep = (tokui("outline", "-t", PROMPT, *more).out for more in (["--depth", 2], []))
    assert "▸ Testing" in shallow and "<examples>" not in shallow and "▾ <examples>" in deep


def test_sections_with_one_title_are_each_shown_to_the_depth(tokui):
    out = tokui("outline", "-t", "# A\n## B\n### one\n# A\n## C\n### two\n", "--depth", 3).out
    assert "one" in out and "two" in out


def test_an_estimate_is_labelled(tokui):
    out = tokui("outline", "-t", PROMPT, "-e", "heuristic").out
    assert "heuristic, estimate" in out and all("~" in line for line in out.splitlines()[3:])


def test_labels_stay_text(tokui):
    out = tokui("outline", "-t", "# [red]a\x1b[2Jb\n\n# \u202ec\n").out
    assert "[red]a␛[2Jb" in out and "\x1b" not in out and "\u202e" not in out


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_nothing(tokui, tmp_path, charset):
    (path := tmp_path / "prompt.md").write_bytes(PROMPT.encode(charset))
    saved, clean = (tokui("outline", *given, "--json").json for given in ([path], ["-t", PROMPT]))
    assert saved["tree"]["children"] == clean["tree"]["children"]


def test_a_folder_has_the_files_and_the_total_of_count(tokui, repository):
    result, counted = (tokui(name, repository, "--json").json for name in ("outline", "count"))
    assert (result["kind"], result["tokens"]) == ("folder", counted["tokens"])
    assert labels(result["tree"]) == ["src", "tests", ".gitignore", "README.md"]
    files = {
        node["label"]: node["tokens"] for node in nodes(result["tree"]) if not node["children"]
    }
    assert files == {os.path.basename(file["path"]): file["tokens"] for file in counted["files"]}  # noqa: PTH119
    assert "logo.png" in result["notes"][0]


def test_a_folder_has_the_price_that_count_gives(tokui, repository, home):
    (home / "config.toml").write_text("[prices.gpt-4o]\ninput = 1000\n")
    dollars = tokui("count", repository, "-m", "gpt-4o", "--json").json["cost"]["input"]
    assert f"· ${dollars:.2f}" in tokui("outline", repository, "-m", "gpt-4o").out


def test_a_long_file_name_keeps_its_end(tokui, tmp_path):
    (tmp_path / f"report-{'x' * 100}-final.md").write_text("hi")
    assert re.search(r"report-x+…x+-final.md +1 100%", tokui("outline", tmp_path).out)


def test_exclude_leaves_files_out(tokui, repository):
    tree = tokui("outline", repository, "--exclude", "data/", "--exclude", ".*", "--json").json[
        "tree"
    ]
    assert labels(tree) == ["tests", "src", "README.md"]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_shown(tokui, repository):
    (repository / "old.txt").write_bytes(b"caf\xe9 au lait")
    result = tokui("outline", repository)
    assert result.code == 2 and "old.txt" in result.err and "src/" in result.out


def test_folders_past_the_depth_limit_are_shown_flat(tokui, tmp_path):
    (deep := tmp_path.joinpath(*"d" * (MAX_DEPTH + 1))).mkdir(parents=True)
    (deep / "f.txt").write_text("hi")
    *_, leaf = nodes(tokui("outline", tmp_path, "--json").json["tree"])
    assert (leaf["label"], leaf["tokens"]) == ("d/d/f.txt", 1)


def test_empty_inputs_have_no_rows(tokui, tmp_path):
    for given in ([tmp_path], ["-t", ""]):
        assert tokui("outline", *given, "--json").json["tree"]["children"] == []
        assert tokui("outline", *given).out.splitlines()[-1] == "0 tokens"


def test_a_log_says_how_it_was_read(tokui, tmp_path):
    log = Codex()
    log.user("List the files.")
    log.shell("ls", "a.txt", 900)
    path = log.save(tmp_path / "run.jsonl")
    assert "read as a log; --as-text" in tokui("outline", path).err
    assert "read as a log" in tokui("outline", stdin=log.text).err
    plain = tokui("outline", path, "--as-text", "--json")
    assert plain.json["tokens"] == len(reference_ids("o200k_base", log.text)) and not plain.err


def test_bad_input_is_refused(tokui, tmp_path):
    assert_refused(tokui("outline", tmp_path / "none.md"), 2, "none.md", "no such file")
    assert_refused(tokui("outline", "-t", "hi", "--call", 2), 2, "no call 2")


def test_json_past_the_limit_of_the_reader_is_shown_flat(tokui):
    result = tokui("outline", "--json", stdin="[" * 100_000 + "]" * 100_000)
    assert json.loads(result.out)["kind"] == "text" and "levels deep" in result.err
