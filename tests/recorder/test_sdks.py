"""The three official SDKs behave the same with the relay as without it."""

import io
import json
from threading import Thread

import anthropic
import openai
import pytest
from google import genai
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.recorder.wire import KEPT, TEXT

KEY = "sk-test-0123456789abcdef"
MESSAGES = [{"role": "user", "content": TEXT}]
ERRORS = (anthropic.APIError, openai.APIError, genai.errors.APIError)


def ask(api, stream, retries=0):
    if api == "gemini":
        client = genai.Client(api_key=KEY)
        send = client.models.generate_content_stream if stream else client.models.generate_content
        reply = send(model="gemini-2.5-flash", contents=TEXT)
    elif api == "anthropic":
        client = anthropic.Anthropic(api_key=KEY, max_retries=retries)
        reply = client.beta.messages.create(
            model="claude-test", max_tokens=9, messages=MESSAGES, stream=stream
        )
    else:
        client = openai.OpenAI(api_key=KEY, max_retries=retries)
        if api == "chat":
            reply = client.chat.completions.create(model="gpt-4o", messages=MESSAGES, stream=stream)
        else:
            reply = client.responses.create(model="gpt-4o", input=MESSAGES, stream=stream)
    with client:
        return [part.model_dump(warnings=False) for part in (reply if stream else [reply])]


@pytest.mark.parametrize("api", KEPT)
@pytest.mark.parametrize("stream", [False, True])
def test_both_sides_see_the_same_and_the_call_is_logged(api, stream, provider, recording, tokui):
    direct = ask(api, stream)
    with recording() as log:
        assert ask(api, stream) == direct
    plain, relayed = (
        (seen.path, seen.body, sorted(pair for pair in seen.headers if pair[0] != "connection"))
        for seen in provider.seen
    )
    assert relayed == plain
    (line,) = log.read
    model = {"model": "gemini-2.5-flash"} if api == "gemini" else {}
    assert line["request"] == json.loads(provider.seen[0].body) | model
    assert (line["response"], line["status"]) == (KEPT[api], 200)
    assert KEY not in log.text and not log.problems
    report = tokui("log", log.path, "--json").json
    assert (report["input_tokens"], report["output_tokens"]) == (2000, 7)


@pytest.mark.parametrize("api", KEPT)
def test_a_refusal_is_the_same_error(api, provider, recording):
    body = json.dumps({"error": {"code": 429, "message": f"Slow down, {KEY}"}}).encode()
    provider.answer = lambda handler: handler.whole(body, 429)
    with pytest.raises(ERRORS) as direct:
        ask(api, True)
    with recording() as log, pytest.raises(direct.type) as relayed:
        ask(api, True)
    own_path = "/" + log.addresses["anthropic"].split("/", 3)[3]  # which this SDK's message quotes
    assert str(relayed.value).replace(own_path, "") == str(direct.value)
    assert [(line["status"], line["response"]) for line in log.read] == [(429, {"error": True})]


def test_a_provider_that_hangs_up_is_a_connection_error(provider, recording):
    provider.answer = lambda handler: setattr(handler, "close_connection", True)
    with recording() as log, pytest.raises(openai.APIConnectionError):
        ask("chat", False)
    assert [(line["status"], line["response"]) for line in log.read] == [(None, {"error": True})]
    assert len(provider.seen) == 1 and "connection to the provider failed" in str(log.problems)


@pytest.mark.parametrize("api", KEPT)
def test_no_send_records_once_and_sends_nothing(api, provider, recording):
    with recording(send=False) as log, pytest.raises(ERRORS, match="--no-send"):
        ask(api, True, retries=2)
    assert provider.seen == []
    assert [(line["sent"], line["status"]) for line in log.read] == [(False, None)]


def test_gemini_can_upload_a_file(provider, recording):
    headers = {"X_Goog_Upload_URL": f"{provider.url}/upload?id=1", "X_Goog_Upload_Status": "final"}
    provider.answer = lambda handler: handler.whole(b'{"file": {"name": "files/a"}}', **headers)
    with recording(), genai.Client(api_key=KEY) as client:
        file = client.files.upload(file=io.BytesIO(b"text"), config={"mime_type": "text/plain"})
    assert file.name == "files/a"
    assert (provider.seen[1].path, provider.seen[1].body) == ("/upload?id=1", b"text")


def test_a_websocket_is_relayed_and_named(monkeypatch, recording):
    def echo(socket):
        socket.send(socket.recv())
        socket.send(socket.request.headers["Authorization"])
        socket.close(4001, "done")

    with serve(echo, "127.0.0.1", 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        port = server.socket.getsockname()[1]
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        with recording() as log, openai.OpenAI(api_key=KEY).realtime.connect(model="m") as socket:
            socket.send({"type": "response.create"})
            assert socket.recv().type == "response.create"
            assert socket.recv_bytes() == f"Bearer {KEY}".encode()
            with pytest.raises(ConnectionClosed, match=r"4001.*done"):
                socket.recv()
    assert log.others == {"/realtime": 1}
