"""Encoding names, and a store as each release leaves it, which must open offline."""

import json

import pytest

from tests.contract.support import recorded, run, store_repository, tiny_tokenizer
from tests.vocabularies import packaged

NAMES = recorded("names")
TEMPLATE = "{% for message in messages %}{{ message.content }} {{ eos_token }}{% endfor %}"
CONFIG, JINJA = "tokenizer_config.json", "chat_template.jinja"


def listed(tokui, flags=""):
    encodings = run(tokui, f"vocab list --json {flags}").json["encodings"]
    return {encoding["name"]: encoding["local"] for encoding in encodings}


def test_the_names_are_listed(tokui):
    assert listed(tokui).keys() >= {*NAMES["encodings"], *NAMES["short_names"], "heuristic"}
    assert listed(tokui, "--models").keys() >= {*NAMES["models"], "claude-sonnet-4-5"}


@pytest.mark.parametrize(("name", "ids"), NAMES["encodings"].items())
def test_an_encoding_gives_its_ids(tokui, name, ids):
    assert tokui("encode", "-e", name, "-t", "hello    é", "--json").json["ids"] == ids


@pytest.mark.parametrize(("model", "name"), NAMES["models"].items())
def test_a_model_chooses_its_encoding(tokui, model, name):
    result = tokui("count", "-m", model, "-t", "hi", "--json").json
    assert (result["model"], result["encoding"], result["exact"]) == (model, name, True)


@pytest.mark.parametrize("name", ["claude", "claude-opus-4-5", "anthropic/claude-haiku-4-5"])
def test_claudes_names(tokui, name):
    assert tokui("count", "-m", name, "-t", "hi", "--json").json["exact"] is False


@pytest.mark.parametrize(("name", "repository"), NAMES["short_names"].items())
def test_a_short_name_finds_its_stored_repository(tokui, new_home, name, repository):
    store_repository(new_home, repository, {"tokenizer.json": tiny_tokenizer()})
    assert tokui("encode", "-e", name, "-t", "hello world").out == "1 2\n"


@pytest.mark.parametrize("path", ["./mine", "mine/tokenizer.json"])
def test_a_path(tokui, inputs, path):
    (inputs / "mine").mkdir()
    (inputs / "mine/tokenizer.json").write_text(tiny_tokenizer())
    assert tokui("encode", "-e", path, "-t", "hello world").out == "1 2\n"


def test_a_stored_rank_file(tokui, new_home, cl100k_ranks):
    (new_home / "vocab").mkdir()
    (new_home / "vocab/cl100k_base.tiktoken").write_bytes(cl100k_ranks)
    assert run(tokui, "encode -e cl100k_base -t hello") == (0, b"15339\n", "")
    assert listed(tokui).items() >= {"cl100k_base": True, "o200k_base": False}.items()
    fallback = run(tokui, "encode -t hello")
    assert fallback.out == "15339\n" and fallback.err


def test_a_rank_file_by_its_path(tokui, new_home):
    assert tokui("encode", "-e", packaged("cl100k_base"), "-t", "hello").out == "15339\n"


@pytest.mark.parametrize("others", [{}, {CONFIG: None, JINJA: None}, {CONFIG: "{}", JINJA: None}])
def test_a_stored_repository_opens(tokui, new_home, others):
    store_repository(new_home, "owner/name", {"tokenizer.json": tiny_tokenizer(), **others})
    result = run(tokui, "encode -e owner/name -t 'hello world' --json").json
    assert (result["ids"], result["exact"]) == ([1, 2], True)
    assert listed(tokui)["owner/name"] is True


@pytest.mark.parametrize(
    "others",
    [
        {CONFIG: json.dumps({"eos_token": "world", "chat_template": TEMPLATE}), JINJA: None},
        {CONFIG: json.dumps({"eos_token": "world"}), JINJA: TEMPLATE},
    ],
    ids=["in the config", "in its own file"],
)
def test_a_stored_chat_template(tokui, new_home, others):
    store_repository(new_home, "owner/name", {"tokenizer.json": tiny_tokenizer(), **others})
    assert run(tokui, "chat -e owner/name -t hello --render").out == "hello world"


def test_a_stored_file_is_checked_against_its_checksum(tokui, new_home):
    store_repository(new_home, "owner/name", {"tokenizer.json": tiny_tokenizer()})
    (new_home / "vocab/hub/owner/name/tokenizer.json").write_text(tiny_tokenizer(hello_id=3))
    assert run(tokui, "encode -e owner/name -t hello").code == 3


def test_a_copy_of_a_store_can_be_imported(tokui, new_home, inputs, cl100k_ranks):
    files = {"tokenizer.json": tiny_tokenizer(), CONFIG: "{}", JINJA: None}
    store_repository(inputs, "owner/name", files)
    (inputs / "vocab/cl100k_base.tiktoken").write_bytes(cl100k_ranks)
    imported = run(tokui, "vocab import vocab --json").json["encodings"]
    assert {encoding["name"] for encoding in imported} >= {"owner/name", "cl100k_base"}
    assert run(tokui, "encode -e owner/name -t hello").out == "1\n"
    assert run(tokui, "encode -e cl100k_base -t hello").out == "15339\n"


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("owner/name", "owner/name"),
        ("owner/name@refs/pr/1", "owner/name@refs%2Fpr%2F1"),
        ("owner/name/sub", "owner/name/sub"),
    ],
)
def test_a_repository_with_the_side_files_of_aec9c65(tokui, new_home, server, name, folder):
    absent = ("added_tokens.json", "sentence_bert_config.json", JINJA)
    files = dict.fromkeys([*absent, "additional_chat_templates/tool_use.jinja"]) | {
        "tokenizer.json": tiny_tokenizer(),
        CONFIG: json.dumps({"chat_template": TEMPLATE, "model_max_length": 512}),
        "special_tokens_map.json": json.dumps({"eos_token": "world"}),
        "commit.txt": "ab" * 20,
    }
    store_repository(new_home, folder, files)
    (new_home / "vocab/hub" / folder / "last-failure").write_bytes(b"")
    assert run(tokui, f"chat -e {name} -t hello --render").out == "hello world"
    info = run(tokui, f"vocab info {name} --json").json
    assert (info["revision"], info["max_length"], info["exact"]) == ("ab" * 20, 512, True)
    assert listed(tokui)[name] is True and server.seen == []
