"""Config keys, environment variables and themes, as the commands show them."""

import gzip
import json
import subprocess
import sys
from base64 import b64encode
from hashlib import sha1

import pytest

from tests.contract.support import recorded, run, tiny_tokenizer
from tests.terminal import TOKUI

NAMES = recorded("names")
CONFIG = r"""
encoding = "mine"
pinned = ["bytes", "characters"]
theme = "light"
hidden_panes = ["bytes", "counts", "ids", "pieces"]
copy_format = "lines"
drafts = false
offline = true
timeout = 2.5
vocab_dir = "ranks"
vocab_url = "none:"

[keys]
copy_ids = "ctrl+r"

[prices."gpt-4"]
input = 1000000
output = 2000000
window = 1000

[encodings.mine]
path = "mine.tiktoken"
pattern = '\S+|\s+'
special_tokens = { "<|end|>" = 500 }
"""


def chosen(tokui, flags=""):
    return run(tokui, f"count a.txt --json {flags}").json["encoding"]


def test_every_config_key(tokui, home):
    ranks = (f"{b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256))
    (home / "mine.tiktoken").write_text("".join(ranks))
    (home / "config.toml").write_text(CONFIG)
    assert run(tokui, "encode -t 'a<|end|>' --special") == (0, b"97 500\n", "")
    rows = run(tokui, "compare a.txt --json").json["rows"]
    assert {row["encoding"] for row in rows} == {"bytes", "characters"}
    cost = run(tokui, "count -m gpt-4 a.txt --reserve 10 --json").json["cost"]
    assert [cost["input"], cost["reserve"], cost["window"]] == pytest.approx([3, 20, 1000])


def test_a_mistake_is_reported_by_its_key_and_the_rest_applies(tokui, home):
    (home / "config.toml").write_text('encoding = "bytes"\nno_such_key = 1')
    result = run(tokui, "count b.txt")
    assert (result.code, result.out) == (0, "4\n") and "no_such_key" in result.err


def test_a_flag_beats_the_environment_which_beats_the_file(tokui, home, monkeypatch):
    (home / "config.toml").write_text('encoding = "bytes"')
    assert chosen(tokui) == "bytes"
    monkeypatch.setenv("TOKUI_ENCODING", "characters")
    assert chosen(tokui) == "characters"
    assert chosen(tokui, "-e heuristic") == "heuristic"


@pytest.mark.parametrize("variable", ["TOKUI_COPY_FORMAT", "TOKUI_DRAFTS"])
def test_the_apps_variables_are_read(tokui, monkeypatch, variable):
    monkeypatch.setenv(variable, "nonsense")
    assert variable in run(tokui, "count -e bytes a.txt").err


@pytest.mark.parametrize("word", ["1", "true", "yes", "on", "0", "false", "no", "off"])
def test_the_words_for_a_switch(tokui, monkeypatch, word):
    monkeypatch.setenv("TOKUI_DRAFTS", word)
    assert run(tokui, "count -e bytes a.txt").err == ""


@pytest.mark.skipif(sys.platform != "linux", reason="Linux's folders")
def test_the_folders_without_tokui_home(tokui, tmp_path, monkeypatch):
    for name in ("TOKUI_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".config/tokui").mkdir(parents=True)
    (tmp_path / ".config/tokui/config.toml").write_text('encoding = "bytes"')
    assert chosen(tokui) == "bytes"
    store = run(tokui, "vocab list --json").json["store"]
    assert store == str(tmp_path / ".local/share/tokui/vocab")


@pytest.mark.parametrize("where", ["TOKUI_VOCAB_DIR", "vocab_dir", "TIKTOKEN_CACHE_DIR"])
def test_folders_of_rank_files(tokui, new_home, monkeypatch, cl100k_ranks, where):
    (folder := new_home / "ranks").mkdir()
    if where == "vocab_dir":
        (new_home / "config.toml").write_text('vocab_dir = "ranks"')
        (folder / "cl100k_base.tiktoken.gz").write_bytes(gzip.compress(cl100k_ranks, 1, mtime=0))
    else:
        monkeypatch.setenv(where, str(folder))
        url = b"https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
        name = "cl100k_base.tiktoken" if where == "TOKUI_VOCAB_DIR" else sha1(url).hexdigest()
        (folder / name).write_bytes(cl100k_ranks)
    assert run(tokui, "encode -e cl100k_base -t hello").out == "15339\n"


@pytest.mark.parametrize("where", ["TOKUI_VOCAB_URL", "vocab_url"])
def test_a_mirror(tokui, new_home, server, monkeypatch, cl100k_ranks, where):
    if where == "vocab_url":
        (new_home / "config.toml").write_text(f'vocab_url = "{server.url}"')
        monkeypatch.delenv("TOKUI_VOCAB_URL")
    server.replies["/cl100k_base.tiktoken"] = cl100k_ranks
    assert run(tokui, "vocab fetch cl100k_base").code == 0
    assert (new_home / "vocab/cl100k_base.tiktoken").read_bytes() == cl100k_ranks


@pytest.mark.parametrize("where", ["--offline", "TOKUI_OFFLINE", "offline"])
def test_offline_makes_no_request(tokui, new_home, server, monkeypatch, where):
    if where == "TOKUI_OFFLINE":
        monkeypatch.setenv(where, "1")
    if where == "offline":
        (new_home / "config.toml").write_text("offline = true")
    flag = where if where == "--offline" else ""
    assert run(tokui, f"count -e cl100k_base a.txt {flag}").code == 3
    assert server.seen == []


def test_the_hubs_variables(new_home, server):
    server.replies["/owner/name/resolve/main/tokenizer.json"] = tiny_tokenizer().encode()
    # A process of its own, since huggingface_hub reads HF_ENDPOINT when it is imported.
    command = [TOKUI, "encode", "-e", "owner/name", "-t", "hello world"]
    assert subprocess.run(command, capture_output=True).stdout == b"1 2\n"
    assert server.seen[0]["Authorization"] == "Bearer test-token"


@pytest.mark.parametrize("line", ["count -m claude-sonnet-4-5 a.txt", "chat anthropic.json"])
def test_anthropics_variables_are_used_only_with_remote(tokui, server, line):
    server.replies["/v1/messages/count_tokens"] = b'{"input_tokens": 421}'
    assert run(tokui, line).code == 0 and server.seen == []
    result = run(tokui, f"{line} --remote --json").json
    assert (result["tokens"], result["exact"]) == (421, True)
    assert {"test-key", "Bearer test-key"} & set(server.seen[0].values())


@pytest.mark.parametrize("name", NAMES["themes"])
def test_a_shipped_theme(tokui, monkeypatch, name):
    monkeypatch.setenv("TOKUI_THEME", name)
    result = run(tokui, "inspect -e bytes -t hi --format html")
    assert (result.code, result.err) == (0, "")


def test_an_unknown_theme_is_reported(tokui, monkeypatch):
    monkeypatch.setenv("TOKUI_THEME", "no-such-theme")
    assert "no-such-theme" in run(tokui, "inspect -e bytes -t hi --format html").err


def test_a_users_theme_with_every_key(tokui, home):
    theme = dict.fromkeys(NAMES["theme_colours"], "#808080")
    theme |= {"dark": True, "tokens": ["#123456", "bright_black"], "surface": "default"}
    theme |= {"tokens_256": [24, 22, 94]}
    (home / "themes").mkdir()
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in theme.items())
    (home / "themes/mine.toml").write_text("".join(lines))
    (home / "config.toml").write_text('theme = "mine"')
    result = run(tokui, "inspect -e bytes -t hi --format html")
    assert result.err == "" and "#123456" in result.out
