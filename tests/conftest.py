"""Every test runs offline, in a TOKUI_HOME of its own that holds real vocabularies."""

import io
import json
import os
import socket
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests import vocabularies
from tests.provider_servers import api  # noqa: F401
from tokui.cli.main import run
from tokui.encodings import names

_PREFIXES = ("TOKUI_", "ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "SSH_", "HF_", "HUGGING")
_USE_THE_WHOLE_STORE = ("chat", "contract", "e2e", "encodings", "tui")
_SIGNS_OF_DIRECT_USE = {"HOME", "hub_path", "subprocess", "Terminal", "vocabularies"}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Fill the whole store for a test that reads it directly, or from another process."""
    folder = item.path.relative_to(vocabularies.TOP / "tests").parts[0]
    if folder in _USE_THE_WHOLE_STORE or _SIGNS_OF_DIRECT_USE & set(vars(item.module)):
        vocabularies.prepare()


@pytest.fixture(autouse=True)
def vocabulary_on_demand(monkeypatch):
    """Prepare a vocabulary at the moment when a test loads it."""

    def resolve(name, settings):
        vocabularies.prepare_for(name)
        return names.resolve(name, settings)

    monkeypatch.setattr("tokui.encodings.loader.resolve", resolve)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The test's TOKUI_HOME. Its `vocab` is a link to the shared store: do not write there."""
    folder = tmp_path_factory.mktemp("home")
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
    """Let commands share the suite's loaded vocabularies, since a load takes 0.4 s."""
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
