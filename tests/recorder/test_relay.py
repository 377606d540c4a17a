"""The relay, byte by byte, and what it keeps."""

import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, IncompleteRead
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recorder.provider import serving
from tests.recorder.wire import KEPT, chunks
from tokui.recorder import lines
from tokui.recorder.lines import Body, RelayedCall, line_of
from tokui.recorder.upstreams import variables_for

REQUEST = {"model": "claude-test", "messages": [{"role": "user", "content": "Hi"}]}
BODY = json.dumps(REQUEST).encode()
EVENTS = chunks("anthropic")


def post(base, path="/v1/messages", body=BODY, method="POST", **headers):
    address = urlsplit(base)
    connection = HTTPConnection(address.netloc, timeout=20)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, address.path + path, body, headers | {"Connection": "close"})
    return connection.getresponse()


def logged(request, keys=()):
    body = Body("", bytearray(json.dumps(request).encode()))
    return json.loads(line_of(RelayedCall(body, None, list(keys), was_sent=False))[0])["request"]


def test_packed_bodies_queries_and_headers_pass_unchanged(provider, recording):
    packed, path = gzip.compress(BODY), "/v1/messages?key=SECRET&a=%2f%41+b"
    with recording() as log:
        direct, relayed = (
            post(base, path, packed, Content_Encoding="gzip", Cookie="SECRET")
            for base in (provider.url, log.addresses["anthropic"])
        )
        assert relayed.read() == direct.read()
    assert relayed.getheaders() == [*direct.getheaders(), ("Connection", "close")]
    assert (provider.seen[1].path, provider.seen[1].body) == (path, packed)
    assert log.read[0]["request"] == REQUEST and "SECRET" not in log.text


def test_many_streams_get_their_first_event_before_any_has_ended(provider, recording):
    everyone = threading.Barrier(120 * 2, timeout=20)  # aiohttp's own limit is 100 connections
    provider.answer = lambda handler: handler.stream(EVENTS, everyone.wait)

    def call(_):
        reply = post(log.addresses["anthropic"])
        first = reply.read(len(EVENTS[0]))
        everyone.wait()
        return first + reply.read()

    with recording() as log, ThreadPoolExecutor(120) as pool:
        assert set(pool.map(call, range(120))) == {b"".join(EVENTS)}
    assert [line["response"] for line in log.read] == [KEPT["anthropic"]] * 120


def test_a_stream_that_breaks_also_breaks_for_the_program(provider, recording, tokui):
    provider.answer = lambda handler: handler.stream(EVENTS[:2], end=False)
    with recording() as log, pytest.raises(IncompleteRead) as error:
        post(log.addresses["anthropic"]).read()
    assert error.value.partial == b"".join(EVENTS[:2])
    assert log.read[0]["response"]["incomplete"]
    report = tokui("log", log.path, "--json").json
    assert (report["input_tokens"], report["exact"]) == (2000, False)


def test_when_the_program_hangs_up_the_provider_sees_it(provider, recording):
    closed = threading.Event()
    provider.answer = lambda h: h.stream(EVENTS, lambda: h.rfile.read(1) or closed.set())
    with recording() as log:
        with post(log.addresses["anthropic"]) as reply:
            reply.read(len(EVENTS[0]))
        assert closed.wait(20)
    assert log.read[0]["response"]["incomplete"] and "was stopped" in str(log.problems)


def test_only_the_secret_path_leads_anywhere(provider, recording):
    with recording() as log, recording() as other:
        base, secret, _ = log.addresses["anthropic"].rsplit("/", 2)
        assert base.startswith("http://127.0.0.1:") and len(secret) == 32
        assert secret not in other.addresses["anthropic"]
        for path in ("", "/anthropic", f"/{'0' * 32}/anthropic", f"/{secret}/other"):
            assert post(base + path).status == 404
        assert post(log.addresses["anthropic"], "@127.0.0.1/v1/messages").status == 404
    assert provider.seen == [] and not log.path.exists()


def test_a_redirect_is_left_to_the_program(provider, recording):
    with recording() as log, serving() as elsewhere:
        relay = log.addresses["anthropic"]
        for given_to, seen_as in {elsewhere.url: elsewhere.url, "/v2": f"{relay}/v2"}.items():
            provider.answer = lambda handler, to=given_to: handler.whole(b"", 307, Location=to)
            assert post(relay).getheader("Location") == seen_as
    assert elsewhere.seen == []


@pytest.mark.parametrize("send", [True, False])
def test_other_requests_are_named_and_not_recorded(send, provider, recording):
    upload = bytes(range(256)) * 10_000
    with recording(send) as log:
        replies = [post(log.addresses["openai"], "/files?a=b", upload)]
        replies += [post(log.addresses["openai"], "/files", None, "GET")]
    assert [reply.status for reply in replies] == [200 if send else 400] * 2
    assert [seen.body for seen in provider.seen] == [upload, b""] * send
    assert (log.others, log.read) == ({"/files": 2}, [])


def test_bodies_that_cannot_be_read_pass_and_are_reported(provider, recording):
    provider.answer = lambda handler: handler.whole(b"<html>")
    with recording() as log:
        assert post(log.addresses["anthropic"], body=b"\xffSECRET").read() == b"<html>"
    assert provider.seen[0].body == b"\xffSECRET"
    assert (log.read[0]["request"], log.read[0]["response"]) == (None, {"unreadable": True})
    assert len(log.problems) == 2 and "SECRET" not in log.text + str(log.problems)


def test_the_users_proxy_and_password_are_used(provider, recording, monkeypatch):
    with serving() as proxy:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.url.replace("//", "//a:b@") + "/gateway/")
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "internal")
        with recording() as log:
            post(log.addresses["anthropic"], Authorization="Bearer key").read()
    assert proxy.seen[0].path == f"{provider.url}/gateway/v1/messages"
    assert ("authorization", "Basic YTpi") in proxy.seen[0].headers
    assert variables_for({})["no_proxy"] == "internal,127.0.0.1"


def test_secrets_in_a_body_are_removed_and_the_prompt_is_whole():
    schema = {"properties": {"password": {}, "headers": {}, "url": {"default": "http://a/b"}}}
    tools = [
        {"type": "function", "parameters": schema},
        {"type": "function", "function": {"parameters": schema}},
        {"name": "fetch", "input_schema": schema},
        {"functionDeclarations": [{"parameters": schema}]},
    ]
    prompt = {"tools": tools, "messages": [{"content": [{"input": {"api_key": "kept"}}]}]}
    assert logged(prompt) == prompt
    mcp = {"type": "mcp", "authorization": "SECRET", "headers": {"X": "SECRET"}}
    mcp |= {"server_url": "https://me:SECRET@mcp.test/SECRET?key=SECRET"}
    request = {
        "mcp_servers": [{"authorization_token": "SECRET", "url": "https://mcp.test?SECRET"}],
        "tools": [mcp, {"mcpServers": [{"streamableHttpTransport": {"headers": {"X": "SECRET"}}}]}],
        "input": [{"tools": [mcp]}, {"content": "My key is SECRET-0123456789."}],
        "api_key": "SECRET",
    }
    kept = logged(request, ["SECRET-0123456789"])
    assert "SECRET" not in json.dumps(kept)
    assert kept["tools"][0] == {"type": "mcp", "server_url": "https://mcp.test"}


@given(st.text(st.characters()), st.binary())
def test_any_text_is_kept_and_any_bytes_give_one_line(text, data):
    assert logged({"system": text}) == json.loads(json.dumps({"system": text}))
    body = Body("", bytearray(data))
    line, _ = line_of(RelayedCall(body, None, [], True, status=200, reply=body, has_ended=True))
    assert len(line.decode().splitlines()) == 1 and json.loads(line)["status"] == 200


def test_a_request_too_long_for_the_reader_is_left_out(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 500)
    assert logged({"system": "a" * 500}) is None
