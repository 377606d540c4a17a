"""`count`: one input, several, folders, the gate and the cost."""

import json
import os
import random
import subprocess
import tracemalloc
from pathlib import Path

import pytest

from tests.commands import assert_refused
from tests.texts import random_text
from tests.vocabularies import T5, encoding, reference_ids
from tokui.cli.shared.remote import RemoteAsker
from tokui.encodings.loader import load_encoding
from tokui.inputs.input import Input

pytestmark = pytest.mark.usefixtures("load_once")


@pytest.fixture(autouse=True)
def in_own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_one_input_gives_the_bare_number_however_it_comes(tokui):
    make({"a": "hello world\n", "wide": "hello world\n".encode("utf-16")})
    for way in (["a"], ["wide"], ["-"], [], ["-t", "hello world\n"]):
        assert tokui("count", *way, stdin="hello world\n") == (0, b"3\n", "")
    assert tokui("count", "-t", "").out == "0\n"
    assert tokui("count", "a", "-e", "bert", "--bos-eos").out == "4\n"


@pytest.mark.parametrize("name", ["o200k_base", T5])
def test_a_stream_of_many_reads_counts_as_the_whole(tokui, name, monkeypatch):
    monkeypatch.setattr("tokui.text.io.files._READ", 4099)
    text = "a" + random_text(random.Random(0), 30_000)
    make({"a": text})
    assert tokui("count", "a", "-e", name).out == f"{len(reference_ids(name, text))}\n"


def test_memory_does_not_grow_with_the_file():
    make({"a": "word " * 1_000_000})
    chosen = encoding("bytes")
    tracemalloc.start()
    tokens = chosen.count_stream(Input(Path("a")).stream())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tokens == 5_000_000 and peak < 2_500_000


def test_bad_input_gets_one_line(tokui):
    make({"binary": bytes(64), "legacy": b"caf\xe9 noir", "spaces": " " * 1_000_000})
    assert_refused(tokui("count", "absent"), 2, "absent: no such file")
    assert_refused(tokui("count", "binary"), 2, "binary")
    assert_refused(tokui("count", "legacy"), 2, "offset 3", "--charset")
    assert_refused(tokui("count", "spaces"), 2, "too long a run")
    assert tokui("count", "legacy", "--charset", "latin1", "-e", "characters").out == "9\n"


def test_an_estimate_is_labelled(tokui):
    for name in ("heuristic", "claude"):
        result = tokui("count", "-e", name, "-t", "hello world")
        tokens = encoding(name).count("hello world")
        assert result.out == f"{tokens}\n" and f"~{tokens} is an estimate" in result.err
    result = tokui("count", "-e", "heuristic", "-t", "a", "-t", "b")
    assert result.out.endswith("~2  total (heuristic, estimate)\n")


def test_several_files_keep_their_order(tokui):
    make({"a": "x", "b\x1b": "y" * 10})
    result = tokui("count", "-e", "bytes", "a", "b\x1b")
    assert result.out == " 1  a\n10  b␛\n11  total (bytes)\n"
    result = tokui("count", "-e", "bytes", "a", "b\x1b", "--json").json
    assert (result["encoding"], result["exact"], result["tokens"]) == ("bytes", True, 11)
    assert result["files"] == [{"path": "a", "tokens": 1}, {"path": "b\x1b", "tokens": 10}]


def test_a_folder_is_sorted_by_size_and_nothing_stops_it(tokui):
    make({"d/a": "x", "d/sub/b": "xxx", "d/image": bytes(64), "d/legacy": b"\xe9 ", "d/c": "xx"})
    Path("d/broken").symlink_to("nowhere")
    Path("d/loop").symlink_to(".")
    os.mkfifo("d/pipe")
    result = tokui("count", "-e", "bytes", "d")
    assert (result.code, result.out) == (2, "3  d/sub/b\n2  d/c\n1  d/a\n6  total (bytes)\n")
    for words in ("d/image: skipped, a binary", "d/legacy: byte 0xe9", "d/broken: no such file"):
        assert words in result.err
    assert "d/pipe: skipped" in result.err and "d/loop: skipped" in result.err


def test_skipping_is_no_failure_and_an_empty_folder_counts_nothing(tokui):
    make({f"d/{n}.bin": bytes(64) for n in range(8)})
    result = tokui("count", "d", "--json")
    assert (result.code, result.json["tokens"], len(result.json["skipped"])) == (0, 0, 8)
    assert "and 3 more skipped" in result.err


def test_exclude_leaves_out_files_in_folders_and_named_ones(tokui):
    make({"d/a.md": "x", "d/b.lock": "xx", "c.lock": "xxxx"})
    result = tokui("count", "-e", "bytes", "d", "c.lock", "--exclude", "*.lock")
    assert result.out == "1  d/a.md\n1  total (bytes)\n" and "c.lock: skipped" in result.err


def test_a_limit_takes_an_estimate_only_when_allowed(tokui):
    command = ("count", "-e", "heuristic", "-t", "hello world", "--max-tokens")
    assert_refused(tokui(*command, 9), 2, "--allow-estimate")
    assert tokui(*command, 9, "--allow-estimate").code == 0
    result = tokui(*command, 1, "--allow-estimate")
    assert result.code == 1 and "~3 over 1" in result.err


def test_the_gate_is_per_file(tokui):
    make({"a": "xxx", "b": "xxxxx"})
    gate = ("count", "-e", "bytes", "a", "b")
    assert tokui(*gate, "--max-tokens", 5).code == 0
    result = tokui(*gate, "--max-tokens", 4, "--json")
    assert (result.code, result.json["over"]) == (1, ["b"])
    assert result.err == "tokui: b: 5 bytes tokens, 1 over 4\n"
    assert (tokui(*gate, "--max-total", 8).code, tokui(*gate, "--max-total", 7).code) == (0, 1)
    assert tokui(*gate, "absent", "--max-tokens", 4).code == 2
    assert tokui("count", "-e", "bytes", "a", "--max-tokens", 0)[:2] == (1, b"3\n")
    assert_refused(tokui("count", "a", "-e", "heuristic", "--max-tokens", 9), 2, "estimate")


@pytest.mark.parametrize("gate", [("count", "--max-total", 9), ("lint", "--check")])
def test_a_gate_does_not_pass_on_a_folder_with_no_text(tokui, gate):
    make({"d/logo.png": b"\x89PNG" + bytes(100)})
    assert_refused(tokui(*gate, "d", "-e", "bytes"), 2, "nothing was checked")
    assert tokui(gate[0], "d", "-e", "bytes").code == 0


def test_a_model_adds_its_cost_beside_the_bare_number(tokui, home):
    (home / "config.toml").write_text("[prices.gpt-4o]\ninput = 2\noutput = 10\nwindow = 1000")
    command = ("count", "-m", "gpt-4o", "-t", " a" * 100, "--calls", 1000, "--reserve", 600)
    assert tokui(*command) == (
        0,
        b"100\n",
        "tokui: gpt-4o: $0.20 for the input of 1,000 calls, up to $6.00 for the output, "
        "25% of the 1k window less 600 reserved (config.toml)\n",
    )
    cost = tokui(*command, "--json").json["cost"]
    assert [cost[key] for key in ("input", "reserve", "limit")] == pytest.approx([0.2, 6, 400])
    assert "50 over the 1k window" in tokui(*command, "--reserve", 950).err


def test_an_unknown_price_is_unknown(tokui):
    assert tokui("count", "-e", "t5", "-t", "a").err == ""
    assert "price unknown" in tokui("count", "-e", "t5", "-t", "a", "--calls", 2).err
    assert tokui("count", "-e", "t5", "-t", "a", "--json").json["cost"]["input"] is None
    assert "need a model" in tokui("count", "-t", "a", "--calls", 2).err


def test_remote_sends_the_text_only_when_asked_and_labels_the_answer(tokui, api):
    local = tokui("count", "-m", "claude-opus-4-5", "-t", "hi")
    assert local.out == f"{encoding('claude-opus-4-5').count('hi')}\n" and not api.seen
    result = tokui("count", "-m", "claude-opus-4-5", "-t", "hi", "--remote", "--max-tokens", 420)
    sent = [body for _, _, body in api.seen]
    assert sent == [{"model": "claude-opus-4-5", "messages": [{"role": "user", "content": "hi"}]}]
    assert result[:2] == (1, b"421\n") and "estimate" not in result.err
    assert "will be sent" in result.err and "framing" in result.err


def test_googles_key_is_chosen_as_its_sdk_does(tokui, api, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "first")
    api.status = 401
    result = tokui("count", "-t", "hi", "-m", "gemini-2.5-pro", "--remote")
    assert api.headers[0]["x-goog-api-key"] == "first" and "check GOOGLE_API_KEY" in result.err


def test_remote_needs_a_providers_model_and_the_network(tokui):
    assert_refused(tokui("count", "-t", "hi", "--remote"), 2, "not a Claude model")
    for model in ("claude", "gpt-4o", "gemini-2.5-pro"):
        assert_refused(tokui("count", "-t", "hi", "-m", model, "--remote"), 3, "offline")


def test_remote_sends_no_ignored_file_and_nothing_from_outside(tokui, api, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    make({"git/ignore": ".env\n", "d/.env": "secret", "d/a": "public", "d/empty": "", "key": "key"})
    Path("d/link").symlink_to("../key")
    subprocess.run(["git", "init", "-q", "d"], check=True)
    result = tokui("count", "d", "-m", "claude", "--remote")
    assert [body["messages"][0]["content"] for _, _, body in api.seen] == ["public"]
    assert result.code == 0 and "d/link: skipped" in result.err
    monkeypatch.setenv("PATH", "")
    assert_refused(tokui("count", "d", "-m", "claude", "--remote"), 2, "nothing was sent")
    assert len(api.seen) == 1


KEY = "-----BEGIN " + "OPENSSH PRIVATE KEY-----\nabc\n"
SECRETS = {
    **dict.fromkeys([".env", ".env.local", "prod.env", ".ssh/id_rsa", ".ssh/work", ".netrc"], "s"),
    **dict.fromkeys(["a/Server.PEM", "a/client_secret_1.json", ".aws/config", "x.tfvars"], "s"),
    "notes.md": "word " * 815 + KEY,  # across two reads
    "account.json": json.dumps({"key": KEY}),
    "wide.txt": KEY.encode("utf-16"),
    "run.sh": "export KEY=sk-" + "ant-api03-" + "x" * 40,
}


def sent(api):
    return [body["messages"][0]["content"] for _, _, body in api.seen]


def test_remote_keeps_a_folders_secrets_here_and_labels_the_total(tokui, api, monkeypatch):
    monkeypatch.setattr("tokui.text.io.files._READ", 4096)
    plain = {"d/secretary.md": "one", "d/tokens.py": "two", "d/environment.md": "three"}
    make({f"d/{name}": text for name, text in SECRETS.items()} | plain)
    Path("d/link.md").symlink_to(".env")
    command = ("count", "-m", "claude", "--remote")
    result = tokui(*command, "d", "--json")
    assert sorted(sent(api)) == sorted(plain.values())
    kept = {file["path"] for file in result.json["not_sent"]}
    assert kept == {f"d/{name}" for name in [*SECRETS, "link.md"]}
    assert all(f"{name}: not sent" in result.err for name in kept)
    local = tokui("count", "-m", "claude", "--json", *kept).json["tokens"]
    assert (result.code, result.json["exact"], result.json["tokens"]) == (0, False, 3 * 421 + local)
    rows = tokui(*command, "d").out
    assert " 421  d/tokens.py" in rows and "~1  d/.env\n" in rows and f"~{1263 + local}  t" in rows

    api.seen.clear()
    assert_refused(tokui(*command, "d", "--max-total", 9999), 2, "--allow-estimate")
    monkeypatch.chdir("d/.ssh")
    assert tokui(*command, ".").code == 0 and sent(api) == []
    assert tokui(*command, "id_rsa").out == "421\n" and sent(api) == ["s"]


def test_a_secret_is_estimated_if_the_models_vocabulary_is_not_here(tokui, api, monkeypatch):
    monkeypatch.setattr("tokui.cli.shared.options.load_encoding", load_encoding)
    make({"d/.env": "s", "d/a": "a"})
    result = tokui("count", "d", "-m", "gemini-2.5-pro", "--remote")
    assert result.code == 0 and len(api.seen) == 1 and "machine with heuristic" in result.err


@pytest.mark.parametrize(("answer", "code", "texts"), [("y", 0, ["a"]), ("", 2, [])])
def test_in_a_terminal_a_folder_is_sent_only_after_a_yes(
    tokui, api, monkeypatch, answer, code, texts
):
    monkeypatch.setattr("tokui.cli.shared.remote.can_ask", lambda: True)
    make({"d/.env": "s", "d/a.md": "a", "d/logo.png": b"\x89PNG" + bytes(100)})
    result = tokui("count", "d", "-m", "claude", "--remote", stdin=answer + "\n")
    assert (result.code, sent(api)) == (code, texts)
    assert "To be sent:\n  d/a.md\nNot sent" in result.err
    assert "Send 1 file to Anthropic's API at 127.0.0.1" in result.err


def test_a_pdf_with_no_nul_is_a_binary_file(tokui):
    make(
        {"d/a.md": "a", "d/b.pdf": b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", "d/c.pdf": "%PDF-1.1\n1 0 obj"}
    )
    for flags in ((), ("--charset", "cp1252")):
        result = tokui("count", "d", "-e", "bytes", "--json", *flags)
        assert (result.code, result.json["tokens"], len(result.json["skipped"])) == (0, 1, 2)
    assert tokui("count", "d/c.pdf", "-e", "bytes", "--charset", "utf-8").out == "16\n"


def test_a_failure_of_the_api_loses_no_finished_count(tokui, api, monkeypatch):
    count_text = RemoteAsker.count_text

    def then_fail(*arguments):
        tokens = count_text(*arguments)
        api.status = 500
        return tokens

    monkeypatch.setattr(RemoteAsker, "count_text", then_fail)
    make({"a": "x", "b": "y", "c": "z"})
    result = tokui("count", "a", "b", "c", "-m", "claude", "--remote")
    assert (result.code, result.out.splitlines()[0]) == (3, "421  a")
    assert "the files after a were not counted" in result.err
