import contextlib
import json

import pytest

from tests.recorder.provider import serving
from tokui.recorder.log_file import LogFile
from tokui.recorder.relay import Relay
from tokui.recorder.upstreams import find_upstreams, variables_for


@pytest.fixture(autouse=True)
def provider(home, monkeypatch, tmp_path):
    """Every SDK's address is the mock's, so that no test can reach a real provider."""
    monkeypatch.chdir(tmp_path)
    with serving() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def recording(monkeypatch):
    """Record in this process. After the block, `log.read` holds the lines."""

    @contextlib.contextmanager
    def record(send=True):
        with contextlib.closing(LogFile(None, print)) as log, monkeypatch.context() as patch:
            relay = Relay(find_upstreams(), log.add, send=send)
            with relay.running() as addresses:
                for name, value in variables_for(addresses).items():
                    patch.setenv(name, value)
                log.addresses, log.others = addresses, relay.others
                yield log
        log.text = log.path.read_text() if log.path.exists() else ""
        log.read = [json.loads(line) for line in log.text.splitlines()]

    return record
