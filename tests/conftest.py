"""Every test runs offline, in a TOKUI_HOME of its own that holds real vocabularies."""

import gc
import io
import json
import os
import socket
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests import vocabularies
from tests.provider_servers import api  # noqa: F401
from tokui.cli.main import run
from tokui.encodings import loader
from tokui.encodings.names import Family

_PREFIXES = ("TOKUI_", "ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "SSH_", "HF_", "HUGGING")
_LOADED = {}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Fill the store. If a vocabulary cannot be fetched, only the tests that need it fail."""
    if not hasattr(session.config, "workerinput"):
        for error in vocabularies.prepare():
            print(f"A vocabulary of the tests is missing: {error}", file=sys.stderr)


def pytest_collection_finish():
    """Keep the collector from walking the imported libraries again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def stored_vocabularies_load_once(monkeypatch):
    """Tests share each vocabulary of the shared store. One with its own store loads afresh."""
    load = loader._load

    def load_once(name, target, settings, progress):
        is_shared = (settings.data_dir / "vocab").resolve() == vocabularies.STORE.resolve()
        if not (is_shared and settings.offline and target.family in (Family.RANKS, Family.HUB)):
            return load(name, target, settings, progress)
        if (name, target.key) not in _LOADED:
            encoding = load(name, target, settings, progress)
            if target.key not in vocabularies.ALL:
                return encoding
            _LOADED[name, target.key] = encoding
        return _LOADED[name, target.key]

    monkeypatch.setattr(loader, "_load", load_once)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """The test's TOKUI_HOME. Its `vocab` is a link to the shared store: do not write there."""
    folder = Path(tempfile.mkdtemp(dir=homes))
    for shared in ("vocab", "indexes"):
        (vocabularies.HOME / shared).mkdir(parents=True, exist_ok=True)
        (folder / shared).symlink_to(vocabularies.HOME / shared)
    for name in list(os.environ):
        if name.startswith(_PREFIXES) or name in vocabularies.UNSET:
            monkeypatch.delenv(name)
    monkeypatch.setenv("TOKUI_HOME", str(folder))
    monkeypatch.setenv("TOKUI_OFFLINE", "1")
    monkeypatch.setenv("COLORTERM", "truecolor")
    for name in ("TOKUI_VOCAB_URL", "HF_ENDPOINT"):  # for a test that turns offline off
        monkeypatch.setenv(name, "none:")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(folder / "tiktoken"))
    monkeypatch.setenv("HF_HOME", str(folder / "hub"))
    monkeypatch.setenv("OLLAMA_MODELS", str(folder / "ollama"))
    monkeypatch.setenv("HOME", str(folder / "user"))
    return folder


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fails a test that tries to reach another host, before it does."""
    look_up, strays = socket.getaddrinfo, []

    def guarded(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            strays.append(host)
            raise OSError(f"tests may not reach {host}")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert strays == []


@pytest.fixture
def empty_home(home):
    """A TOKUI_HOME with no vocabulary, as on a first run."""
    (home / "vocab").unlink()
    return home


@pytest.fixture
def load_once(monkeypatch):
    """Let commands also share the tokenizer files that `vocabularies.encoding` has loaded."""
    monkeypatch.setattr(
        "tokui.cli.shared.options.load_encoding", lambda name, *_: vocabularies.encoding(name)
    )


class Result(NamedTuple):
    code: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        assert self.code in (0, 1), self.err
        return json.loads(self.data)


@pytest.fixture
def tokui(capsysbinary, monkeypatch):
    """Run a command line in this process: `tokui("count", "-t", "hi", stdin=b"")`."""

    def call(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        code = run([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Result(code, out, err.decode())

    return call
