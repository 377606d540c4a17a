import json
import shlex
import tomllib
from hashlib import sha256
from pathlib import Path

HERE = Path(__file__).parent


def recorded(name):
    return tomllib.loads((HERE / "recorded" / f"{name}.toml").read_text("utf-8"))


def every_release(name):
    """A table's entries in all releases. Those that aec9c65 added have its name before theirs."""
    added = recorded(f"aec9c65/{name}")
    return recorded(name) | {f"aec9c65:{key}": entry for key, entry in added.items()}


def run(tokui, line, stdin=b""):
    return tokui(*shlex.split(line), stdin=stdin)


def tiny_tokenizer(hello_id=1):
    """A tokenizer.json that knows two words."""
    vocab = {"[UNK]": 0, "hello": hello_id, "world": 2}
    model = {"type": "WordPiece", "vocab": vocab, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    stages = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"])
    stages |= {"added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"}}
    return json.dumps({"version": "1.0", **stages, "model": model})


def store_repository(home, repository, files):
    """Lay a Hub repository out as the releases do. None is a file that the Hub did not have."""
    folder = home / "vocab" / "hub" / repository
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        if text is None:
            (folder / f"{name}.absent").write_bytes(b"")
        else:
            (folder / name).write_bytes(text.encode())
            (folder / f"{name}.sha256").write_text(sha256(text.encode()).hexdigest())
