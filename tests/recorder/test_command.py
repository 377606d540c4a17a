"""`tokui record` as a process: the program's streams, signals and exit code, and the file."""

import json
import os
import resource
import signal
import sys
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired, run

import pytest

from tests.commands import TOKUI
from tests.recorder.test_relay import post
from tokui.recorder import append

pytestmark = pytest.mark.slow
RECORD = (*TOKUI, "record")
PYTHON = ("--", sys.executable, "-c")
CALL = """
import json, os, sys, urllib.request
def call(text):
    body = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": text}]})
    address = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    reply = urllib.request.urlopen(address, body.encode())
    return reply.read() and reply.status
"""
COUNT_SIGNALS = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, {2, 15})
print("ready", flush=True)
while True:
    print(number := int(signal.sigwait({2, 15})), flush=True)
    if number == 15:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {15})
        signal.raise_signal(15)
"""


def test_the_program_keeps_its_streams_and_exit_code(tokui):
    Path("calls.jsonl").write_text("mine")
    script = CALL + "call('a'); sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.exit(7)"
    done = run([*RECORD, *PYTHON, script], input=b"\xff\r\n", capture_output=True)
    assert (done.returncode, done.stdout) == (7, b"\xff\r\n")
    assert tokui("log", "calls-2.jsonl", "--no-count").out in done.stderr.decode()
    assert Path("calls-2.jsonl").stat().st_mode & 0o777 == 0o600
    assert Path("calls.jsonl").read_text() == "mine"


@pytest.mark.parametrize("first", ["", "trap '' INT; "], ids=["foreground", "background"])
def test_each_signal_arrives_once_and_ends_tokui_as_it_ends_the_program(first):
    command = ["sh", "-c", first + 'exec "$@"', "sh", *RECORD, *PYTHON, COUNT_SIGNALS]
    with Popen(command, stdout=PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"ready\n"
        os.killpg(process.pid, signal.SIGINT)  # as Ctrl+C does
        assert process.stdout.readline() == b"2\n"
        with pytest.raises(TimeoutExpired):  # time for a second one to arrive
            process.wait(0.5)
        process.terminate()
        assert process.stdout.read() == b"15\n"
    assert process.returncode == -signal.SIGTERM


def test_with_no_command_it_serves_until_ctrl_c():
    with Popen([*RECORD, "--no-send"], stdout=PIPE, stderr=PIPE, text=True) as process:
        name, address = process.stdout.readline().strip().split("=")
        assert (name, post(address).status) == ("export ANTHROPIC_BASE_URL", 400)
        process.send_signal(signal.SIGINT)
        assert "Recorded 1 request, and sent none" in process.stderr.read()
    assert process.returncode == 0


def test_a_full_disk_breaks_no_call_and_no_line():
    done = run(
        [*RECORD, *PYTHON, CALL + "print(call('a'), call('b' * 2_000_000), call('c'))"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "200 200 200\n")
    assert "could not be written to calls.jsonl: file too large" in done.stderr
    lines = map(json.loads, Path("calls.jsonl").read_text().splitlines())
    assert [line["request"]["messages"][0]["content"] for line in lines] == ["a", "c"]


def test_a_line_that_a_kill_cut_is_not_written():
    done = run([sys.executable, "-I", append.__file__], input=b'{}\n{"cut', capture_output=True)
    assert done.stdout == b"{}\n"


def test_an_existing_file_or_a_bad_address_is_refused_before_the_program_runs(tokui, monkeypatch):
    Path("mine").write_text("mine")
    Path("link").symlink_to("ran")
    for name in ("mine", "link", "no/folder"):
        assert tokui("record", "-o", name, "--", "touch", "ran").code == 2
    monkeypatch.setenv("OPENAI_BASE_URL", "me:SECRET@localhost")
    result = tokui("record", "--", "touch", "ran")
    assert result.code == 2 and "OPENAI_BASE_URL" in result.err and "SECRET" not in result.err
    assert Path("mine").read_text() == "mine" and not Path("ran").exists()


@pytest.mark.parametrize(
    ("variable", "file", "text"),
    [
        ("OPENAI_BASE_URL", ".env", '\ufeffexport OPENAI_BASE_URL = "{}"\r\n'),
        ("OPENAI_BASE_URL", "app/.env", "A=1\nOPENAI_API_BASE={}"),
        ("ANTHROPIC_BASE_URL", "configs/default.json", '{{"base_url": "{}"}}'),
    ],
)
def test_calls_for_a_gateway_never_go_to_the_provider_instead(
    variable, file, text, provider, tokui, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", ".")
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(text.format(provider.url), "utf-8")
    assert tokui("record", "true", "app/main.py").code == 0
    monkeypatch.delenv(variable)
    result = tokui("record", "true", "app/main.py")
    assert result.code == 2 and file in result.err and f"set {variable}" in result.err
    assert tokui("record", "--no-send", "true", "app/main.py").code == 0


def test_no_call_gives_reasons_and_an_agent_is_sent_to_its_own_logs(tokui):
    Path("codex").write_text("#!/bin/sh\n")
    assert [tokui("record", name).code for name in ("./absent", "./codex")] == [127, 126]
    Path("codex").chmod(0o700)
    result = tokui("record", "./codex", "-o", "its-own-option")
    assert result.code == 0 and "base_url" in result.err and "~/.codex/sessions" in result.err
    assert not Path("calls.jsonl").exists()
