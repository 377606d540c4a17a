"""The vocabulary store, against a loopback server that stands for the mirror, Hub and proxy."""

import gzip
import threading
from hashlib import sha1

import pytest

import tokui as api
from tests.commands import assert_refused, spawn
from tests.encodings.store.servers import on_hub, stalled, stored
from tests.vocabularies import BERT, GPT2, HOME, T5, hub_path, packaged
from tokui.encodings.formats.model_config import CONFIG_FILES
from tokui.encodings.loader import load_encoding
from tokui.encodings.store.rank_specs import PUBLISHER
from tokui.settings import load_settings

R50K = "/r50k_base.tiktoken"
COUNT = ("count", "-t", "hello world")


def ranks(file):
    return (HOME / "vocab" / f"{file}.tiktoken").read_bytes()


def test_a_rank_file_is_fetched_once(tokui, server, home):
    server.replies[R50K] = ranks("r50k_base")
    assert tokui(*COUNT, "-e", "r50k_base") == (0, b"2\n", "")
    assert tokui(*COUNT, "-e", "gpt2") == (0, b"2\n", "")
    assert server.seen == [(R50K, None)] and stored(home) == ["r50k_base.tiktoken"]


def test_a_hub_file_is_fetched_once_with_the_users_token(tokui, server):
    server.replies[on_hub(BERT)] = hub_path(BERT, "tokenizer.json").read_bytes()
    assert tokui(*COUNT, "-e", "bert").out == tokui(*COUNT, "-e", BERT).out == "2\n"
    files = ("tokenizer.json", *CONFIG_FILES)
    assert server.seen == [(on_hub(BERT, name), "Bearer hf_test") for name in files]


def test_progress_is_reported_to_the_end(server):
    server.replies[R50K] = data = ranks("r50k_base")
    reports = []
    load_encoding("r50k_base", load_settings(), lambda *report: reports.append(report))
    assert len(reports) > 2 and reports[-1] == ("r50k_base", len(data), len(data))


@pytest.mark.parametrize(
    ("name", "path", "wrong", "absent"),
    [
        ("cl100k_base", "/cl100k_base.tiktoken", "wrong checksum", "404"),
        ("t5", on_hub(T5), "broken", "has no tokenizer.json"),
    ],
)
def test_a_bad_reply_gets_one_line_and_leaves_no_file(
    tokui, server, home, name, path, wrong, absent
):
    (home / "config.toml").write_text("timeout = 0.3")
    for reply, words in [
        (stalled, "timed out"),
        (lambda handler: server.over.wait(10), "timed out"),
        (lambda handler: handler.send(b"IQ== 0\n", length=1000), "cut short"),
        (lambda handler: handler.send(b"IQ== 0\n" * 20_000, length=1 << 40), "128 MiB"),
        (lambda handler: None, "cannot be reached"),
        (b"<html>Sign in to the network</html>", wrong),
        (404, absent),
        (500, "500"),
    ]:
        server.replies[path] = reply
        assert_refused(tokui(*COUNT, "-e", name), 3, words)
        assert stored(home) == []


@pytest.mark.parametrize("status", [401, 403])
def test_a_gated_repository_says_how_to_log_in(tokui, server, status):
    server.replies[on_hub("google/gemma-3-4b-it")] = status
    assert_refused(tokui(*COUNT, "-e", "gemma"), 3, "gated", "hf auth login", "HF_TOKEN")


def test_the_proxy_settings_are_honoured(tokui, server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name)
    server.replies[server.url + R50K] = ranks("r50k_base")  # only a proxy is asked for a whole URL
    assert tokui(*COUNT, "-e", "r50k_base").out == "2\n"


@pytest.mark.parametrize("name", ["r50k_base", "t5", "auto"])
def test_offline_makes_no_request(tokui, server, name):
    assert "offline" in tokui(*COUNT, "-e", name, "--offline").err
    assert server.seen == []


def test_two_copies_fetch_at_once(server, home):
    both = threading.Barrier(2, timeout=30)
    server.replies[R50K] = lambda handler: (both.wait(), handler.send(ranks("r50k_base")))
    copies = [spawn(*COUNT, "-e", "r50k_base") for _ in range(2)]
    assert [copy.communicate() for copy in copies] == [(b"2\n", b"")] * 2
    assert stored(home) == ["r50k_base.tiktoken"]


@pytest.mark.parametrize("file", ["r50k_base", "p50k_base"])
def test_gpt2s_ranks_are_rebuilt_from_the_hub(tokui, server, home, file):
    server.replies[on_hub(GPT2, "vocab.json")] = hub_path(GPT2, "vocab.json").read_bytes()
    assert tokui("vocab", "fetch", file).code == 0
    assert (home / "vocab" / f"{file}.tiktoken").read_bytes() == ranks(file)


@pytest.mark.parametrize("content", [b'{"a": 1}', b'{"\\ud800": []}', b"[]"])
def test_a_wrong_vocab_json_rebuilds_nothing(tokui, server, home, content):
    server.replies[on_hub(GPT2, "vocab.json")] = content
    assert_refused(tokui(*COUNT, "-e", "r50k_base"), 3, "404")
    assert stored(home) == []


def test_tiktokens_cache_is_used_and_copied(tokui, server, home):
    (home / "tiktoken").mkdir()
    key = sha1((PUBLISHER + R50K).encode()).hexdigest()
    (home / "tiktoken" / key).write_bytes(ranks("r50k_base"))
    assert tokui(*COUNT, "-e", "r50k_base").out == "2\n"
    assert server.seen == [] and stored(home) == ["r50k_base.tiktoken"]


def test_the_users_folder_comes_before_any_download(tokui, server, tmp_path, monkeypatch):
    (tmp_path / "r50k_base.tiktoken").write_bytes(ranks("r50k_base"))
    monkeypatch.setenv("TOKUI_VOCAB_DIR", str(tmp_path))
    assert tokui(*COUNT, "-e", "r50k_base").out == "2\n" and server.seen == []


def test_a_corrupt_stored_file_is_named_and_then_replaced(tokui, server, home):
    server.replies[R50K] = ranks("r50k_base")
    server.replies[on_hub(BERT)] = hub_path(BERT, "tokenizer.json").read_bytes()
    assert tokui("vocab", "fetch", "r50k_base", "bert").code == 0
    for name, pattern in (("r50k_base", "*.tiktoken"), ("bert", "tokenizer.json")):
        next(home.rglob(pattern)).write_bytes(b"{}")
        assert_refused(tokui(*COUNT, "-e", name, "--offline"), 3, "corrupt")
        assert tokui(*COUNT, "-e", name) == (0, b"2\n", "")


def test_fetch_carries_on_past_a_failure(tokui, server):
    server.replies[R50K] = ranks("r50k_base")
    result = tokui("vocab", "fetch")
    assert (result.code, result.err.count("\n")) == (3, 2)
    assert "r50k_base is here" in result.out
    listed = tokui("vocab", "list", "--json").json["encodings"]
    here = {listing["name"] for listing in listed if listing["local"]}
    assert here == {"r50k_base", "gpt2", "heuristic", "bytes", "characters"}


def test_fetch_brings_the_chat_template_and_no_other_file(tokui, server):
    server.replies[on_hub(BERT)] = hub_path(BERT, "tokenizer.json").read_bytes()
    assert tokui("vocab", "fetch", "bert").err == ""
    asked = [path.partition("/main/")[2] for path, _ in server.seen]
    assert asked == ["tokenizer.json", *CONFIG_FILES] and "chat_template.jinja" in asked


@pytest.mark.parametrize(
    "saved",
    [
        bytes,
        lambda data: gzip.compress(data, 1, mtime=0),
        lambda data: data.replace(b"\n", b"\r\n"),
    ],
)
def test_import_goes_by_checksum(tokui, empty_home, tmp_path, saved):
    (tmp_path / "download.bin").write_bytes(saved(ranks("r50k_base")))
    (tmp_path / "notes.txt").write_text("no ranks here")
    assert tokui("vocab", "import", tmp_path).out == "Imported r50k_base, gpt2\n"
    assert (empty_home / "vocab" / "r50k_base.tiktoken").read_bytes() == ranks("r50k_base")
    assert_refused(tokui("vocab", "import", tmp_path / "notes.txt"), 2, "checksum")
    assert_refused(tokui("vocab", "import", tmp_path / "absent"), 2, "no such file")


def test_import_and_fetch_print_json(tokui, empty_home):
    imported = tokui("vocab", "import", HOME / "vocab" / R50K[1:], "--json").json["encodings"]
    assert [entry["name"] for entry in imported] == ["r50k_base", "gpt2"]
    fetched = tokui("vocab", "fetch", "gpt2", "--json").json["encodings"]
    assert fetched == [{"name": "gpt2", "source": str(empty_home / "vocab" / R50K[1:])}]


def test_auto_takes_the_next_that_can_be_had_and_says_so(tokui, empty_home):
    result = tokui(*COUNT, "--json")
    assert (result.json["encoding"], result.json["exact"]) == ("heuristic", False)
    for name, path in (("r50k_base", HOME / "vocab" / R50K[1:]), ("cl100k_base", None)):
        tokui("vocab", "import", path or packaged(name))
        result = tokui(*COUNT, "--json")
        assert (result.json["encoding"], result.err.count("\n")) == (name, 1)
        assert "offline" in result.err and "tokui vocab fetch o200k_base" in result.err


def test_a_name_is_never_replaced_and_a_budget_takes_no_fallback(tokui, empty_home):
    tokui("vocab", "import", HOME / "vocab" / R50K[1:])
    assert_refused(tokui(*COUNT, "-e", "o200k_base"), 3, "vocab import")
    assert_refused(tokui(*COUNT, "-m", "gpt-4o"), 3, "o200k_base")
    assert_refused(tokui(*COUNT, "--max-tokens", 9), 3, "cannot use a fallback")
    with pytest.raises(api.UnavailableError):
        api.load("o200k_base")
    with pytest.warns(UserWarning, match="Using r50k_base"):
        assert api.load().name == "r50k_base"


def test_compare_leaves_out_a_pinned_encoding_that_cannot_be_had(tokui, empty_home):
    (empty_home / "config.toml").write_text('pinned = ["o200k_base", "gpt-4", "r50k_base", "t5"]')
    assert tokui("compare", "-t", "hi").code == 3
    tokui("vocab", "import", HOME / "vocab" / R50K[1:])
    result = tokui("compare", "-t", "hi", "--json")
    assert [row["encoding"] for row in result.json["rows"]] == ["r50k_base"]
    assert (result.code, result.err.count("is left out")) == (0, 3)
    assert tokui("compare", "-t", "hi", "-e", "r50k_base", "-e", "t5").code == 3


def test_a_copy_of_another_store_is_imported_whole(tokui, empty_home):
    assert T5 in tokui("vocab", "import", HOME / "vocab").out
    assert [tokui("count", "-e", name, "-t", "a b").code for name in ("t5", "gpt-4o")] == [0, 0]
