"""One real file of each kind, written once for all the tests of this folder."""

import pytest

from tests import gguf_files
from tests.gguf_files import hub_bytes, mistral_file, write_gguf
from tests.vocabularies import BERT, GPT2, T5

HUB_FILES = {
    "unigram": (T5, "spiece.model"),
    "vocab.json": (GPT2, "vocab.json", "merges.txt"),
    "vocab.txt": (BERT, "vocab.txt"),
}
GGUF_FIELDS = {
    "gguf-gpt2": gguf_files.gpt2_fields,
    "gguf-llama": gguf_files.llama_fields,
    "gguf-bert": gguf_files.bert_fields,
    "gguf-t5": gguf_files.t5_fields,
    "gguf-gemma4": gguf_files.gemma4_fields,
}
PACKAGED = {"bpe": "mistral_instruct_tokenizer_241114.model.v7", "tekken": "tekken_240718.json"}
KINDS = (*HUB_FILES, *GGUF_FIELDS, *PACKAGED)


def copy_from_hub(folder, repository, *names):
    for name in names:
        (folder / name).write_bytes(hub_bytes(repository, name))
    return folder / names[0]


@pytest.fixture(scope="session")
def file_of(tmp_path_factory):
    """A function from one of `KINDS` to the path of such a file."""
    paths = {kind: mistral_file(name) for kind, name in PACKAGED.items()}

    def find(kind):
        if kind not in paths:
            folder = tmp_path_factory.mktemp("kind")
            if kind in HUB_FILES:
                paths[kind] = copy_from_hub(folder, *HUB_FILES[kind])
            else:
                paths[kind] = write_gguf(folder / "model.gguf", **GGUF_FIELDS[kind]())
        return str(paths[kind])

    return find
