"""Fetching from the Hub: the files beside a vocabulary, revisions, refusals and older stores."""

import json
import shutil

import pytest
from sentencepiece import SentencePieceProcessor

from tests.commands import assert_refused
from tests.contract.support import store_repository, tiny_tokenizer
from tests.encodings.store.servers import on_hub, stored
from tests.gguf_files import mistral_file
from tests.vocabularies import ROBERTA, hub_path
from tokui.encodings.byte_alphabet import BYTE_OF
from tokui.encodings.formats.model_config import CONFIG_FILES
from tokui.encodings.loader import load_encoding
from tokui.encodings.store.hub import HubSource
from tokui.settings import load_settings

NAME, COMMIT = "owner/name", "0123abcd" * 5
ENCODE = ("encode", "-t", "hello world", "-e")
TINY = tiny_tokenizer().encode()
CONFIG = json.dumps({"pad_token": "world", "model_max_length": 77}).encode()


def refusal(status, **headers):
    return lambda handler: handler.send(b"", status=status, **headers)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("a/b", ("a/b", "main", "")),
        ("a/b@v1.2", ("a/b", "v1.2", "")),
        ("a/b/text/tokenizer_2", ("a/b", "main", "text/tokenizer_2")),
        ("a/b/sub@v1", ("a/b", "v1", "sub")),
        ("a/b@v1/sub", ("a/b", "v1", "sub")),
        ("a/b@refs/pr/7", ("a/b", "refs/pr/7", "")),
        ("a/b@refs/pr/7/sub", ("a/b", "refs/pr/7", "sub")),
        ("a/b/sub@team/branch", ("a/b", "team/branch", "sub")),
    ],
)
def test_an_address_is_read_and_written_back(name, parts):
    source, settings = HubSource.parse(name), load_settings()
    assert source == HubSource(*parts) == HubSource.parse(str(source))
    inside = source.folder(settings).relative_to(settings.data_dir / "vocab/hub")
    assert HubSource.of_stored(inside) == source


@pytest.mark.parametrize("name", ["a", "a/b@", "a/b/../c", "a/b@../c", "a/b//c", "a--b/c", "a/b?c"])
def test_a_wrong_address_is_refused(name):
    assert HubSource.parse(name) is None


def test_revisions_and_subfolders_are_stored_apart(tokui, server):
    places = {
        NAME: on_hub(NAME),
        f"{NAME}@v2": on_hub(NAME, revision="v2"),
        f"{NAME}@refs/pr/3": on_hub(NAME, revision="refs%2Fpr%2F3"),
        f"{NAME}/text": on_hub(NAME, "text/tokenizer.json"),
        f"{NAME}/text@v2": on_hub(NAME, "text/tokenizer.json", "v2"),
    }
    for id, path in enumerate(places.values(), 3):
        server.replies[path] = tiny_tokenizer(id).encode()
    for flags in ((), ("--offline",)):
        ids = [tokui(*ENCODE, name, *flags).out for name in places]
        assert ids == [f"{id} 2\n" for id in range(3, 8)]
    listed = {row["name"] for row in tokui("vocab", "list", "--json").json["encodings"]}
    assert listed >= set(places)


def test_the_files_beside_the_vocabulary_and_the_commit_are_kept(server):
    server.replies[on_hub(NAME)] = refusal(302, Location="/blob", X_Repo_Commit=COMMIT)
    server.replies["/blob"] = TINY
    server.replies[on_hub(NAME, "tokenizer_config.json")] = CONFIG
    server.replies[on_hub(NAME, "additional_chat_templates/tool_use.jinja")] = b"tools"
    for offline in (False, True):
        loaded = load_encoding(NAME, load_settings(offline=offline))
        assert (loaded.info.pad_token, loaded.info.max_length) == ("world", 77)
        assert (loaded.revision, loaded.template.sources) == (COMMIT, {"tool_use": "tools"})
        assert loaded.info.source == f"huggingface.co/{NAME}"


@pytest.mark.parametrize(
    ("filename", "wrong"),
    [
        ("tokenizer.json", b'{"model": "nope"}'),
        ("tokenizer_config.json", b"<html>Sign in</html>"),
        ("tokenizer_config.json", 500),
    ],
)
def test_a_download_that_does_not_load_is_not_stored(tokui, server, home, filename, wrong):
    good = {on_hub(NAME): TINY, on_hub(NAME, "tokenizer_config.json"): CONFIG}
    server.replies = good | {on_hub(NAME, filename): wrong}
    result = tokui(*ENCODE, NAME)
    assert_refused(result, 3, NAME)
    assert stored(home) == [] and "tokui-" not in result.err
    server.replies = good
    assert tokui(*ENCODE, NAME).out == "1 2\n"


def test_a_broken_file_that_an_older_release_stored_is_replaced(tokui, server, home):
    store_repository(home, NAME, {"tokenizer.json": '{"model": "nope"}'})
    assert_refused(tokui(*ENCODE, NAME, "--offline"), 3, "corrupt")
    server.replies[on_hub(NAME)] = TINY
    assert tokui(*ENCODE, NAME).out == "1 2\n"


def test_only_vocab_fetch_completes_a_stored_repository(tokui, server, home):
    store_repository(home, NAME, {"tokenizer.json": TINY.decode(), "chat_template.jinja": None})
    server.replies[on_hub(NAME, "tokenizer_config.json")] = CONFIG
    server.replies[on_hub(NAME, "chat_template.jinja")] = b"template"
    for flags in (("--offline",), ()):
        assert tokui(*ENCODE, NAME, *flags) == (0, b"1 2\n", "") and server.seen == []
    assert f"tokui vocab fetch {NAME}" in load_encoding(NAME, load_settings()).template.problem
    assert tokui("vocab", "fetch", NAME).code == 0
    loaded = load_encoding(NAME, load_settings())
    assert (loaded.info.max_length, list(loaded.template.sources.values())) == (77, ["template"])
    assert len(server.seen) == len(CONFIG_FILES)


@pytest.mark.parametrize("reply", [503, b"<html>Sign in</html>"])
def test_a_stored_repository_stays_usable_if_completing_it_fails(tokui, server, home, reply):
    store_repository(home, NAME, {"tokenizer.json": TINY.decode()})
    server.replies[on_hub(NAME, "tokenizer_config.json")] = reply
    assert "tokenizer_config.json" in tokui("vocab", "fetch", NAME).err
    assert tokui(*ENCODE, NAME) == (0, b"1 2\n", "")
    server.replies[on_hub(NAME, "tokenizer_config.json")] = CONFIG
    assert tokui("vocab", "fetch", NAME).err == ""
    assert load_encoding(NAME, load_settings(offline=True)).info.max_length == 77


@pytest.mark.parametrize("switch", ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
def test_the_libraries_offline_switches_are_honoured(tokui, server, monkeypatch, switch):
    monkeypatch.setenv(switch, "1")
    assert_refused(tokui(*ENCODE, NAME), 3, switch)
    assert server.seen == []


def test_the_hubs_own_reason_is_shown(tokui, server):
    server.replies[on_hub(NAME)] = refusal(401, X_Error_Message="User Access Token is expired")
    assert_refused(tokui(*ENCODE, NAME), 3, "Token is expired", "hf auth login")
    server.replies[on_hub(NAME)] = refusal(429, X_Error_Message="Quota of 3000", Retry_After="42")
    assert_refused(tokui(*ENCODE, NAME), 3, "429: Quota of 3000", "in 42 seconds")
    server.replies[on_hub(NAME, revision="v9")] = refusal(
        404, X_Error_Code="RevisionNotFound", X_Error_Message="Invalid rev id: v9"
    )
    assert_refused(tokui(*ENCODE, f"{NAME}@v9"), 3, "Invalid rev id")
    assert len(server.seen) == 3


def test_no_token_is_sent_if_the_user_forbids_it(tokui, server, monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "true")
    server.replies[on_hub(NAME)] = 401
    assert_refused(tokui(*ENCODE, NAME), 3, "unset HF_HUB_DISABLE_IMPLICIT_TOKEN")
    assert server.seen == [(on_hub(NAME), None)]


@pytest.mark.parametrize("name", ["llama3", "gemma", "mistral"])
def test_a_gated_short_name_says_so_before_any_request(tokui, server, monkeypatch, name):
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.delenv("HF_ENDPOINT")  # the loopback proxy would see a request
    assert_refused(tokui(*ENCODE, name), 3, "is gated", "accept its terms")
    assert_refused(tokui(*ENCODE, name, "--offline"), 3, "is gated", "offline")
    assert server.seen == []
    gated = {
        row["name"]: row["gated"] for row in tokui("vocab", "list", "--json").json["encodings"]
    }
    assert (gated[name], gated["qwen3"]) == (True, False)
    assert "needs a login: meta-llama/" in tokui("vocab", "list").out


def test_a_store_with_revisions_is_imported_whole(tokui, server, home, tmp_path):
    name = f"{NAME}/text@v2"
    server.replies[on_hub(NAME, "text/tokenizer.json", "v2")] = TINY
    server.replies[on_hub(NAME, "text/additional_chat_templates/tool_use.jinja", "v2")] = b"tools"
    assert tokui("vocab", "fetch", name).code == 0
    before = stored(home)
    shutil.move(home / "vocab", tmp_path / "copy")
    assert tokui("vocab", "import", tmp_path / "copy").out == f"Imported {name}\n"
    assert stored(home) == before


def test_a_repository_with_only_another_kind_of_file(tokui, server, home):
    pieces = mistral_file().read_bytes()
    letters = BYTE_OF | {"ll": 256}
    repositories = {
        "a/wordpiece": {"vocab.txt": b"[UNK]\n[CLS]\n[SEP]\nhello\nworld\n"},
        "a/bpe": {
            "vocab.json": json.dumps(letters).encode(),
            "merges.txt": b"#version: 0.2\nl l\n",
        },
        "a/pieces": {"tokenizer.model": pieces, "vocab.json": b'{"no merges beside it": 0}'},
    }
    expected = [[3, 4], [*b"he", 256, *b"o world"]]
    expected.append(SentencePieceProcessor(model_proto=pieces).encode("hello world"))
    for name, files in repositories.items():
        server.replies |= {on_hub(name, filename): data for filename, data in files.items()}
    for flags in (("--json",), ("--json", "--offline")):
        assert [tokui(*ENCODE, name, *flags).json["ids"] for name in repositories] == expected
    assert not (home / "vocab/hub/a/pieces/vocab.json").exists()


def test_the_config_on_the_hub_changes_the_ids_as_in_transformers(tokui, server):
    server.replies[on_hub(NAME)] = hub_path(ROBERTA, "tokenizer.json").read_bytes()
    server.replies[on_hub(NAME, "tokenizer_config.json")] = b'{"add_prefix_space": true}'
    for _ in ("fetched", "stored"):
        assert tokui("encode", "-e", NAME, "-t", "Hello world").out == "20920 232\n"


def test_the_revision_is_the_commit_if_a_mirror_names_it(server):
    server.replies = {on_hub(NAME): TINY, on_hub(NAME, revision="v2"): TINY}
    assert load_encoding(f"{NAME}@v2", load_settings()).revision == "v2"
    server.head = {"X_Repo_Commit": COMMIT}
    assert load_encoding(NAME, load_settings()).revision == COMMIT


def test_a_mirror_may_answer_403_for_a_file_that_it_lacks(tokui, server, home):
    server.replies = {on_hub(NAME): TINY} | {on_hub(NAME, name): 403 for name in CONFIG_FILES}
    assert tokui(*ENCODE, NAME) == (0, b"1 2\n", "")
    assert not list(home.rglob("*.absent"))
    server.replies[on_hub(NAME, "tokenizer_config.json")] = CONFIG
    assert tokui("vocab", "fetch", NAME).code == 0
    assert load_encoding(NAME, load_settings()).info.max_length == 77
