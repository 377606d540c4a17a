"""OpenAI's and Gemini's names. Google's file cannot be reached, so a mirror serves a stand-in."""

import ast
import subprocess
import sys
from dataclasses import replace
from hashlib import sha1, sha256
from importlib.metadata import distribution

import pytest
import sentencepiece

from tests.commands import assert_refused
from tests.contract.support import tiny_tokenizer
from tests.encodings.store.servers import on_hub, stored
from tests.vocabularies import OFFLINE
from tokui.encodings.loader import load_encoding
from tokui.encodings.names import GEMMA_4_REPOSITORY, Family, resolve
from tokui.encodings.store.known_files import GEMMA_3
from tokui.models.model import listed_models, read_model
from tokui.settings import load_settings

TEXT = "Naïve tokenizers 你好\n"


def source_of(package, path):
    """A module's syntax tree. Importing these SDKs takes seconds."""
    return ast.parse(distribution(package).locate_file(path).read_text())


@pytest.mark.parametrize(
    ("name", "encoding", "assumed"),
    [
        ("ft:gpt-4.1-mini:org::id", "o200k_base", False),
        ("ft:gpt-4.1-2025-04-14:org:suffix:id", "o200k_base", False),
        ("ft:gpt-4-0613:org::id", "cl100k_base", False),
        ("ft:o4-mini-2025-04-16:org::id", "o200k_base", False),
        ("ft:davinci-002:org::id", "cl100k_base", False),
        ("azure/gpt-35-turbo", "cl100k_base", False),
        ("gpt-6", "o200k_base", True),
        ("openai/gpt-6.1-sol", "o200k_base", True),
        ("codex-mini-latest", "o200k_base", True),
    ],
)
def test_an_openai_name_chooses_its_encoding(name, encoding, assumed):
    target = resolve(name, OFFLINE)
    assert (target.family, target.key) == (Family.RANKS, encoding)
    assert bool(target.model.assumption) == assumed


def test_every_model_in_openais_sdk_works():
    for module in ("chat_model", "responses_model"):
        nodes = ast.walk(source_of("openai", f"openai/types/shared/{module}.py"))
        lists = [n.slice for n in nodes if isinstance(n, ast.Subscript) and n.value.id == "Literal"]
        names = [name for names in lists for name in ast.literal_eval(names)]
        assert len(names) > 10 and all(resolve(name, OFFLINE).model.name == name for name in names)


def test_an_assumed_name_is_labelled(tokui):
    result = tokui("count", "-m", "gpt-6", "-t", "hello world")
    assert result.out == "2\n" and "assumed to use o200k_base" in result.err


def test_a_guess_never_hides_a_typing_mistake_or_a_folder(tokui, tmp_path, monkeypatch):
    for name in ("gpt-40", "gpt-o4", "gpt-neox"):
        assert_refused(tokui("count", "-m", name, "-t", "a"), 2, "unknown encoding")
    monkeypatch.chdir(tmp_path)
    for name in ("gpt-6-mine", "gemini-mine", "runs"):
        (tmp_path / name).mkdir()
        assert resolve(name, OFFLINE).family is Family.PATH
    assert resolve("runs/first/mistyped", OFFLINE).family is Family.PATH
    assert resolve("openai/gpt-oss-20b", OFFLINE).family is Family.HUB
    assert resolve("smollm@v2", OFFLINE).key == "HuggingFaceTB/SmolLM2-135M-Instruct@v2"


def test_geminis_tokenizers_are_those_of_googles_sdk():
    tree = source_of("google-genai", "google/genai/_local_tokenizer_loader.py")
    strings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert {GEMMA_3.url, GEMMA_3.checksum, GEMMA_4_REPOSITORY} <= strings
    tables = [
        n.value for n in tree.body if isinstance(n, ast.Assign) and "GEMINI" in n.targets[0].id
    ]
    sdk = {name: gemma for table in tables for name, gemma in ast.literal_eval(table).items()}
    listed = [read_model(name) for name in listed_models() if "gemini" in name]
    assert {model.name for model in listed if not model.assumption} <= set(sdk)
    for name, gemma in sdk.items():
        assert (read_model(name).tokenizer, read_model(name).assumption) == (gemma, None)


@pytest.mark.parametrize(
    ("name", "model", "assumed"),
    [
        ("gemini", "gemini-3.5-flash", False),
        ("models/gemini-2.5-flash", "gemini-2.5-flash", False),
        ("google/gemini-3-pro-preview", "gemini-3-pro-preview", False),
        ("gemini/gemini-1.5-pro", "gemini-1.5-pro", True),
        ("gemini-4-pro", "gemini-4-pro", True),
        ("gemini-flash-latest", "gemini-flash-latest", True),
    ],
)
def test_geminis_spellings(name, model, assumed):
    target = resolve(name, OFFLINE)
    assert (target.family, target.model.name) == (Family.GEMINI, model)
    assert bool(target.model.assumption) == assumed


@pytest.fixture
def stand_in(monkeypatch):
    """A real SentencePiece model, whose checksum takes the place of Gemma 3's."""
    path = distribution("mistral-common").locate_file("mistral_common/data/tokenizer.model.v1")
    data = path.read_bytes()
    known = replace(GEMMA_3, checksum=sha256(data).hexdigest())
    for module in ("loader", "store.known_files", "store.importing"):
        monkeypatch.setattr(f"tokui.encodings.{module}.GEMMA_3", known)
    return data


def test_gemini_is_fetched_once_and_checked(tokui, server, home, stand_in):
    encode = ("encode", "-m", "gemini-2.5-flash", "-t", TEXT, "--json")
    server.replies[f"/{GEMMA_3.filename}"] = stand_in[:-1]
    assert_refused(tokui(*encode), 3, "wrong checksum", GEMMA_3.filename)
    assert stored(home) == []
    server.replies[f"/{GEMMA_3.filename}"] = stand_in
    expected = sentencepiece.SentencePieceProcessor(model_proto=stand_in).encode(TEXT)
    assert tokui(*encode).json["ids"] == tokui(*encode, "--offline").json["ids"] == expected
    assert stored(home) == [GEMMA_3.filename] and server.seen[-1][1] is None


def test_geminis_file_is_imported_or_taken_from_the_sdks_cache(
    tokui, empty_home, stand_in, tmp_path, monkeypatch
):
    cached = tmp_path / "vertexai_tokenizer_model" / sha1(GEMMA_3.url.encode()).hexdigest()
    cached.parent.mkdir()
    cached.write_bytes(stand_in)
    assert tokui("vocab", "import", cached).out == "Imported gemini-2.5-pro\n"
    assert tokui("count", "-m", "gemini-2.5-pro", "-t", "hi").code == 0
    (empty_home / "vocab" / GEMMA_3.filename).unlink()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert tokui("count", "-m", "gemini-2.5-pro", "-t", "hi").code == 0


def test_newer_gemini_takes_gemma_4s_vocabulary_but_not_its_template(server):
    server.replies[on_hub(GEMMA_4_REPOSITORY)] = tiny_tokenizer().encode()
    server.replies[on_hub(GEMMA_4_REPOSITORY, "chat_template.jinja")] = b"Gemma's own"
    loaded = load_encoding("gemini-3.5-flash", load_settings())
    assert (loaded.name, loaded.encode("hello world")) == ("gemini-3.5-flash", [1, 2])
    assert not loaded.template.sources


def test_an_openai_name_imports_nothing_of_the_other_kinds():
    script = (
        "import sys; from tokui.encodings.loader import load_encoding;"
        "from tokui.settings import load_settings; load_encoding('gpt-4o', load_settings());"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    unwanted = (
        "ctok",
        "claude",
        "gemini",
        "hub",
        "ollama",
        "formats.registry",
        "tomllib",
        "requests",
    )
    assert [name for name in modules if any(word in name for word in unwanted)] == []
