"""GGUF files written from real vocabularies.

    write_gguf(path, **gpt2_fields(), template="...", context_length=8192, weights=5 << 30)

Each `*_fields` function returns the keyword arguments of one vocabulary.
"""

import json
import os
from importlib.metadata import distribution
from pathlib import Path

from tests.vocabularies import BERT, GPT2, T5, encoding, hub_path
from tokui.encodings.byte_alphabet import spell

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)


def mistral_file(name="tokenizer.model.v1"):
    """A real SentencePiece model or tekken.json, from Mistral's own package."""
    return Path(distribution("mistral-common").locate_file(f"mistral_common/data/{name}"))


def hub_bytes(repository, name):
    """A file of one of the tests' Hub repositories."""
    return hub_path(repository, name).read_bytes()


def write_gguf(
    path,
    *,
    architecture="llama",
    name="test",
    context_length=4096,
    template=None,
    weights=0,
    **keys,
):
    """Write a file whose `keys` go under `tokenizer.ggml.`. `weights` adds a hole of that size."""
    import gguf

    writer = gguf.GGUFWriter(path, architecture)
    writer.add_name(name)
    writer.add_context_length(context_length)
    if template:
        writer.add_chat_template(template)
    add = {str: writer.add_string, bool: writer.add_bool, int: writer.add_uint32}
    for key, value in keys.items():
        if value is not None:
            add.get(type(value), writer.add_array)(f"tokenizer.ggml.{key}", value)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    os.truncate(path, Path(path).stat().st_size + weights)
    return path


def gpt2_fields(repository=GPT2, pre="gpt-2"):
    """The byte-level vocabulary of a Hub repository."""
    content = json.loads(hub_bytes(repository, "tokenizer.json"))
    vocabulary, merges = content["model"]["vocab"], content["model"]["merges"]
    special = [token["id"] for token in content["added_tokens"] if token["special"]]
    return {
        "model": "gpt2",
        "pre": pre,
        "tokens": sorted(vocabulary, key=vocabulary.get),
        "token_type": [CONTROL if id in special else NORMAL for id in range(len(vocabulary))],
        "merges": [merge if isinstance(merge, str) else " ".join(merge) for merge in merges],
        "bos_token_id": special[0],
        "eos_token_id": special[0],
    }


def rank_fields(name="llama3.tiktoken", pre="llama-bpe"):
    """A rank file's vocabulary. Its merges are each split of an entry into two entries."""
    source = encoding(name)
    special = {id: text for text, id in source.special_tokens.items()}
    pieces = {source.piece(id): id for id in source.ids() if id not in special}
    spellings = {id: spell(piece) for piece, id in pieces.items()} | special
    ids = range(max(spellings) + 1)
    splits = ((p[:cut], p[cut:]) for p in pieces for cut in range(1, len(p)))
    return {
        "model": "gpt2",
        "pre": pre,
        "tokens": [spellings.get(id, f"[PAD{id}]") for id in ids],
        "token_type": [CONTROL if id in special else NORMAL for id in ids],
        "merges": [f"{spell(a)} {spell(b)}" for a, b in splits if a in pieces and b in pieces],
        "bos_token_id": min(special),
        "eos_token_id": min(special) + 1,
    }


def llama_fields(data=None):
    """The vocabulary of a SentencePiece model, which is Mistral's by default."""
    model = _proto(data or mistral_file().read_bytes())
    return {
        "model": "llama",
        "tokens": [piece.piece for piece in model.pieces],
        "scores": [piece.score for piece in model.pieces],
        "token_type": [piece.type for piece in model.pieces],
        "bos_token_id": 1,
        "eos_token_id": 2,
    }


def gemma4_fields():
    """Mistral's vocabulary in the shape of Gemma 4's, which lists its merges."""
    fields = llama_fields()
    tokens = [*fields["tokens"], "\n", "\n\n", "a\n"]
    known = set(tokens)
    splits = ((token[:cut], token[cut:]) for token in tokens for cut in range(1, len(token)))
    return fields | {
        "model": "gemma4",
        "tokens": tokens,
        "scores": None,
        "token_type": [*fields["token_type"], NORMAL, NORMAL, NORMAL],
        "merges": [f"{a} {b}" for a, b in splits if a in known and b in known],
    }


def bert_fields():
    vocabulary = json.loads(hub_bytes(BERT, "tokenizer.json"))["model"]["vocab"]
    special = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
    entries = sorted(vocabulary, key=vocabulary.get)
    return {
        "model": "bert",
        "tokens": [e if e in special else e[2:] if e[:2] == "##" else f"▁{e}" for e in entries],
        "token_type": [CONTROL if entry in special else NORMAL for entry in entries],
    }


def t5_fields():
    fields = llama_fields(hub_bytes(T5, "spiece.model"))
    table = _proto(hub_bytes(T5, "spiece.model")).normalizer_spec.precompiled_charsmap
    return fields | {
        "model": "t5",
        "precompiled_charsmap": table,
        "add_space_prefix": True,
        "remove_extra_whitespaces": True,
        "bos_token_id": None,
        "eos_token_id": 1,
    }


def _proto(data):
    from sentencepiece import sentencepiece_model_pb2

    return sentencepiece_model_pb2.ModelProto.FromString(data)
