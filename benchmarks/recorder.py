"""`tokui record`: the time that it adds to a stream's first byte, and many streams at once."""

import json
import os
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from tests.commands import TOKUI
from tests.recorder.provider import serving
from tests.recorder.wire import KEPT, chunks

_STREAMS = 200
_PAIRS = 50
_SIZES = {"2 KB": 2000, "400 KB": 400_000}


def _first_byte(base, text):
    """Return the seconds from opening a connection to the first byte of the stream."""
    address = urlsplit(base)
    body = json.dumps({"stream": True, "messages": [{"role": "user", "content": text}]}).encode()
    connection, since = HTTPConnection(address.netloc, timeout=60), time.perf_counter()
    connection.request("POST", f"{address.path}/v1/messages", body)
    reply = connection.getresponse()
    reply.read(1)
    seconds = time.perf_counter() - since
    reply.read()
    connection.close()
    return seconds


def _added_milliseconds(relay, direct, size):
    added = []
    for _ in range(_PAIRS):
        time.sleep(0.02)  # the last call's line is being written
        without = _first_byte(direct, "a" * size)
        added.append(_first_byte(relay, "a" * size) - without)
    return median(added) * 1000


def rows():
    with serving() as provider, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "calls.jsonl")
        with subprocess.Popen(
            [*TOKUI, "record", "-o", path],
            env=os.environ | provider.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as recorder:
            try:
                relay = recorder.stdout.readline().strip().partition("=")[2]
                assert relay, "tokui record did not start"
                for name, size in _SIZES.items():
                    added = _added_milliseconds(relay, provider.url, size)
                    work = f"`record`: added to the first byte, for a request of {name}"
                    yield work, f"{added:.1f} ms", "≤ 5 ms", added <= 5
                all_open = threading.Barrier(_STREAMS, timeout=60)
                provider.answer = lambda handler: handler.stream(chunks("anthropic"), all_open.wait)
                texts = [f"stream {number}" for number in range(_STREAMS)]
                with ThreadPoolExecutor(_STREAMS) as pool:
                    list(pool.map(_first_byte, [relay] * _STREAMS, texts))
            finally:
                recorder.terminate()
        lines = map(json.loads, path.read_text().splitlines())
        whole = [line["request"] for line in lines if line["response"] == KEPT["anthropic"]]
        lost = len(set(texts) - {request["messages"][0]["content"] for request in whole})
        yield f"`record`: lines lost of {_STREAMS} streams at once", str(lost), "0", not lost
