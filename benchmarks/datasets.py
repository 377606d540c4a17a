"""`tokui dataset` against a bare tiktoken loop and a transformers loop, and its memory on 1 GB.

The loops report their own time, without their imports and loading. tokui is timed in the same way.
"""

import json
import os
import random
import sys
from statistics import median

from benchmarks.corpus import text_of
from benchmarks.processes import peak_megabytes, timed
from benchmarks.rows import on_page, ratio_row
from benchmarks.stage import folder
from tests.terminal import TOKUI
from tests.vocabularies import SMOLLM, hub_path

SCALE = float(os.environ.get("TOKUI_BENCH_SCALE", "1"))  # smaller, for a quick try
_RUNS = 2
_TIMED = """
import json, sys, time
{setup}
since = time.perf_counter()
tokens = {work}
print(time.perf_counter() - since, tokens)
"""
_OURS = _TIMED.format(
    setup="""
from pathlib import Path
from tokui.analysis.datasets.reading import Dataset, DatasetOptions
from tokui.encodings.loader import load_encoding
from tokui.settings import load_settings
from tokui.inputs.input import Input
settings = load_settings()
encoding = load_encoding(sys.argv[2], settings)
encoding.configured(special=True).count("a " * 100_000)  # loads all of it
dataset = Dataset([Input(Path(sys.argv[1]))], encoding, settings, DatasetOptions())""",
    work="dataset.analyse().tokens",
)
_ROWS = "for row in map(json.loads, open(sys.argv[1], encoding='utf-8'))"
_TIKTOKEN = _TIMED.format(
    setup="import tiktoken; encode = tiktoken.get_encoding(sys.argv[2]).encode_ordinary",
    work=f"sum(len(encode(row['text'])) {_ROWS})",
)
# Not AutoTokenizer: it leaves out a step of this model's tokenizer.json, and so counts otherwise.
_TRANSFORMERS = _TIMED.format(
    setup="""
from transformers import PreTrainedTokenizerFast
config = json.load(open(sys.argv[2] + "/tokenizer_config.json"))
apply = PreTrainedTokenizerFast(
    tokenizer_file=sys.argv[2] + "/tokenizer.json", chat_template=config["chat_template"]
).apply_chat_template""",
    work=f"sum(len(apply(row['messages'])['input_ids']) {_ROWS})",
)


def _written(size, make_row):
    """A file of JSON Lines. Each row is made of random slices of prose, so few are the same."""
    prose, rng = text_of("prose", 200_000), random.Random(0)

    def some_prose(mean):
        length = 20 + int(rng.expovariate(1 / mean))
        start = rng.randrange(len(prose) - length)
        return prose[start : start + length]

    path = folder() / "dataset.jsonl"
    with path.open("w", encoding="utf-8") as file:
        left = size * SCALE
        while left > 0:
            left -= file.write(json.dumps(make_row(some_prose, rng)) + "\n")
    return path


def _plain_row(some_prose, rng):
    return {"text": some_prose(800)}


def _conversation(some_prose, rng):
    turns = [("user", 150), ("assistant", 500)] * rng.randint(1, 3)
    return {"messages": [{"role": role, "content": some_prose(mean)} for role, mean in turns]}


def _output(script, *arguments):
    return timed(sys.executable, "-c", script, *arguments)[1].split()


def _compared(work, theirs, path, name, most):
    pairs = [(_output(_OURS, path, name), _output(theirs, path, name)) for _ in range(_RUNS)]
    assert all(ours[1] == other[1] for ours, other in pairs), pairs
    ours, other = (median(float(pair[side][0]) for pair in pairs) for side in (0, 1))
    return on_page(ratio_row(work, [ours], other, most))


def rows():
    path = _written(30_000_000, _plain_row)
    work = "`dataset` on 30 MB of plain rows, against a tiktoken loop"
    yield _compared(work, _TIKTOKEN, path, "o200k_base", 1.0)

    path = _written(8_000_000, _conversation)
    model = hub_path(SMOLLM, "tokenizer.json").parent
    work = "`dataset` on 8 MB of conversations, against transformers"
    yield _compared(work, _TRANSFORMERS, path, model, 0.7)

    path = _written(1_000_000_000, _plain_row)
    peak = peak_megabytes(TOKUI, "dataset", path, "-e", "o200k_base", "--json")
    path.unlink()
    yield "`dataset` on 1 GB of JSON Lines: peak memory", f"{peak:.0f} MB", "≤ 250 MB", peak <= 250
