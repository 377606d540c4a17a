"""The models that Ollama, LM Studio and huggingface_hub keep, in folders that the tests write."""

import json
from hashlib import sha256

import gguf
import pytest

from tests.commands import assert_refused
from tests.contract.support import tiny_tokenizer
from tests.gguf_files import write_gguf
from tokui.encodings.catalogue import catalogue
from tokui.encodings.loader import load_encoding
from tokui.settings import load_settings

ENCODE = ("encode", "-t", "hello world", "-e")
MODEL_LAYER = "application/vnd.ollama.image.model"
OLD_LAYOUT, NEW_LAYOUT = "manifests/registry.ollama.ai", "manifests-v2/ollama.com"


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch, empty_home):
    """The user's home folder."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("OLLAMA_MODELS", raising=False)
    monkeypatch.setattr("tokui.encodings.store.ollama._SERVICE_FOLDER", str(tmp_path / "service"))
    return tmp_path


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


@pytest.fixture
def model(tmp_path):
    """The bytes of a GGUF file in which `hello world` is 3 4."""
    writer = gguf.GGUFWriter(tmp_path / "model", "bert")
    writer.add_tokenizer_model("bert")
    writer.add_token_list(["[UNK]", "[CLS]", "[SEP]", "▁hello", "▁world"])
    writer.add_token_types([2, 3, 3, 1, 1])
    writer.add_unk_token_id(0)
    writer.add_bos_token_id(1)
    writer.add_sep_token_id(2)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return (tmp_path / "model").read_bytes()


def layer(root, content, **fields):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    write(root / "blobs" / f"sha256-{sha256(data).hexdigest()}", data)
    return {"digest": f"sha256:{sha256(data).hexdigest()}", **fields}


def pull(root, place, model):
    layers = [layer(root, b"a licence", mediaType="x"), layer(root, model, mediaType=MODEL_LAYER)]
    write(root / place, {"layers": layers})


def listed(tokui):
    return {row["name"]: row for row in tokui("vocab", "list", "--json").json["encodings"]}


@pytest.mark.parametrize(
    ("place", "shown", "others"),
    [
        (f"{OLD_LAYOUT}/library/tiny/latest", "tiny", ["Tiny:LATEST", "library/tiny"]),
        (f"{NEW_LAYOUT}/library/tiny/1b", "tiny:1b", ["registry.ollama.ai/library/tiny:1b"]),
        (f"{OLD_LAYOUT}/someone/tiny/Q4_K_M", "someone/tiny:Q4_K_M", ["someone/tiny:q4_k_m"]),
        ("manifests/hf.co/someone/Tiny-GGUF/latest", "hf.co/someone/Tiny-GGUF", []),
    ],
)
def test_ollamas_names(tokui, user, model, place, shown, others):
    pull(user / ".ollama/models", place, model)
    assert listed(tokui)[f"ollama:{shown}"]["local"]
    for name in (shown, *others):
        assert tokui(*ENCODE, f"ollama:{name}") == (0, b"3 4\n", "")


def test_a_chat_is_assumed_because_ollama_may_have_its_own_template(tokui, user, tmp_path):
    template = "{% for m in messages %}{{ m.content }}{% endfor %}"
    fields = {"model": "gpt2", "pre": "gpt-2", "tokens": ["a", "aa"], "merges": ["a a"]}
    path = write_gguf(tmp_path / "model.gguf", template=template, **fields)
    pull(user / ".ollama/models", f"{OLD_LAYOUT}/library/tiny/latest", path.read_bytes())
    (tmp_path / "own.jinja").write_text(template)

    def trust(*arguments):
        return tokui(*arguments, "-t", "aaa", "--json").json["trust"]

    assert trust("chat", "-e", "ollama:tiny") == "assumed"
    assert trust("chat", "-e", "ollama:tiny", "--template", tmp_path / "own.jinja") == "exact"
    assert trust("chat", "-e", path) == trust("count", "-e", "ollama:tiny") == "exact"


def test_ollamas_folders(tokui, user, model, monkeypatch):
    pull(user / "service", f"{OLD_LAYOUT}/library/shared/latest", model)
    pull(user / "elsewhere", f"{OLD_LAYOUT}/library/moved/latest", model)
    assert tokui(*ENCODE, "ollama:shared").out == "3 4\n"
    assert_refused(tokui(*ENCODE, "ollama:shard"), 3, "mean ollama:shared", "OLLAMA_MODELS")
    monkeypatch.setenv("OLLAMA_MODELS", str(user / "elsewhere"))
    assert [name for name in listed(tokui) if "ollama" in name] == ["ollama:moved"]


def test_the_newer_manifest_wins_and_lists_are_followed(tokui, user, model):
    root = user / ".ollama/models"
    manifest = {"layers": [layer(root, model, mediaType=MODEL_LAYER)]}
    not_pulled = {"digest": "sha256:" + "0" * 64}
    pull(root, f"{OLD_LAYOUT}/library/tiny/latest", tiny_tokenizer().encode())
    for member in (manifest, layer(root, manifest)):
        write(root / NEW_LAYOUT / "library/tiny/latest", {"manifests": [not_pulled, member]})
        assert tokui(*ENCODE, "ollama:tiny").out == "3 4\n"


def test_an_mlx_model_brings_its_config(user):
    root = user / ".ollama/models"
    files = {
        "tokenizer_config.json": {"pad_token": "world"},
        "tokenizer.json": tiny_tokenizer().encode(),
    }
    layers = [layer(root, content, name=name) for name, content in files.items()]
    write(root / OLD_LAYOUT / "library/tiny/mlx", {"layers": layers})
    loaded = load_encoding("ollama:tiny:mlx", load_settings())
    assert (loaded.name, loaded.info.pad_token) == ("ollama:tiny:mlx", "world")
    assert loaded.encode("hello world") == [1, 2]


@pytest.mark.parametrize(
    ("manifest", "code", "words"),
    [
        ({"layers": [{"mediaType": MODEL_LAYER, "digest": "sha256:../../model"}]}, 2, "SHA-256"),
        ({"layers": [{"mediaType": MODEL_LAYER, "digest": "sha256:" + "0" * 64}]}, 3, "complete"),
        ({"layers": None}, 3, "cloud"),
        ([[]], 3, "no tokenizer"),
        (b'{"layers": [', 2, "not valid JSON"),
    ],
)
def test_a_bad_manifest_gets_one_line(tokui, user, manifest, code, words):
    write(user / ".ollama/models" / OLD_LAYOUT / "library/tiny/latest", manifest)
    assert_refused(tokui(*ENCODE, "ollama:tiny"), code, words)


def test_lm_studio(tokui, user, model):
    root = user / ".lmstudio/models/Someone"
    write(root / "Tiny-GGUF/mmproj-tiny.gguf", b"GGUF")
    for size in ("Q4", "Q8"):
        write(root / f"Tiny-GGUF/tiny-{size}.gguf", model)
    write(root / "Tiny-MLX/tokenizer.json", tiny_tokenizer().encode())
    write(root / "Empty/README.md", b"")
    names = [name for name in listed(tokui) if name.startswith("lmstudio:")]
    assert names == ["lmstudio:Someone/Tiny-GGUF", "lmstudio:Someone/Tiny-MLX"]
    assert [tokui(*ENCODE, name.lower()).out for name in names] == ["3 4\n", "1 2\n"]
    assert_refused(tokui(*ENCODE, "lmstudio:Someone/Empty"), 3, "not among")


def test_lm_studios_own_choice_of_folder(tokui, user, model):
    write(user / "disk/Someone/Tiny/tiny.gguf", model)
    for settings in (b"{", [], {"downloadsFolder": 1}):
        write(user / ".lmstudio/settings.json", settings)
        assert_refused(tokui(*ENCODE, "lmstudio:Someone/Tiny"), 3, "not among")
    write(user / ".lmstudio/settings.json", {"downloadsFolder": str(user / "disk")})
    assert tokui(*ENCODE, "lmstudio:Someone/Tiny").out == "3 4\n"


def test_the_hubs_cache(tokui, home, model):
    for repository, filename, content in (
        ("a--json", "tokenizer.json", tiny_tokenizer().encode()),
        ("Qwen--Qwen3-8B", "tokenizer.json", tiny_tokenizer().encode()),
        ("a--quantised", "Q4/tiny.gguf", model),
        ("a--pictures", "config.json", {}),
    ):
        folder = home / "hub/hub" / f"models--{repository}"
        write(folder / "refs/main", b"abc123")
        write(folder / "snapshots/abc123" / filename, content)
    rows = listed(tokui)
    assert [name for name in rows if name.startswith("a/")] == ["a/json", "a/quantised"]
    assert rows["qwen3"]["local"] and rows["Qwen/Qwen3-8B"]["same_as"] == "qwen3"
    assert tokui("vocab", "list").out.count("Qwen/Qwen3-8B") == 1
    for name, ids in (("a/json", "1 2\n"), ("a/json@abc123", "1 2\n"), ("a/quantised", "3 4\n")):
        assert tokui(*ENCODE, name) == (0, ids.encode(), "")
    assert load_encoding("a/json", load_settings()).revision == "abc123"


def test_listing_opens_no_model(user):
    write(user / ".ollama/models" / OLD_LAYOUT / "library/tiny/latest", b"not a manifest")
    write(user / ".lmstudio/models/a/b/c.gguf", b"not a model")
    assert {"ollama:tiny", "lmstudio:a/b"} <= {row.name for row in catalogue(load_settings())}
    assert not next(row for row in catalogue(load_settings()) if row.name == "ollama:tiny").local
