"""A loopback stand-in for Anthropic's API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["X-Api-Key"] or self.headers["Authorization"].removeprefix("Bearer ")
        api.seen.append((self.path, key, body))
        if api.status is None:
            api.released.wait()
            return
        data = json.dumps(api.reply).encode()
        self.send_response(api.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def api(home, monkeypatch):
    """A stand-in for count_tokens, which is the only address that the SDK is given."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.seen, server.released = [], threading.Event()
    server.status, server.reply = 200, {"input_tokens": 421}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(home / "anthropic"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TOKUI_OFFLINE")
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
