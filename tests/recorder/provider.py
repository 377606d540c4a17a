"""A mock of the three providers on loopback, which keeps what it was sent."""

import contextlib
import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.recorder.wire import WHOLE, chunks

_APIS = {"/messages": "anthropic", "/chat/": "chat", "/responses": "responses", "/models": "gemini"}


class Seen(NamedTuple):
    path: str
    headers: list
    body: bytes


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        headers = [(name.lower(), value) for name, value in self.headers.items()]
        self.server.seen.append(Seen(self.path, headers, body))
        if self.server.answer:
            self.server.answer(self)
            return
        api = next((api for part, api in _APIS.items() if part in self.path), "chat")
        if b'"stream":true' in body.replace(b" ", b"") or "alt=sse" in self.path:
            self.stream(chunks(api))
        else:
            self.whole(gzip.compress(json.dumps(WHOLE[api]).encode()), Content_Encoding="gzip")

    do_GET = do_POST

    def start(self, status, **headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def whole(self, body, status=200, **headers):
        self.start(status, Content_Type="application/json", Content_Length=len(body), **headers)
        self.wfile.write(body)

    def stream(self, events, after_first=lambda: None, end=True):
        self.start(200, Content_Type="text/event-stream", Transfer_Encoding="chunked")
        for number, event in enumerate([*events, b""] if end else events):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
            if not number:
                after_first()
        self.close_connection = not end


class Provider(ThreadingHTTPServer):
    request_queue_size = 1024
    answer = None  # a function that takes the handler, and replies in place of the provider

    def handle_error(self, request, client_address):
        pass


@contextlib.contextmanager
def serving():
    with Provider(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.variables = {
            "ANTHROPIC_BASE_URL": server.url,
            "OPENAI_BASE_URL": f"{server.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": server.url,
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
