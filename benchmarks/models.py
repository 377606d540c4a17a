"""Other models: a key under each of four kinds of tokenizer, and opening a large GGUF file."""

import json
import os
import sys
from functools import partial
from statistics import median

from benchmarks.corpus import text_of
from benchmarks.processes import peak_megabytes, timed
from benchmarks.stage import Stage, baseline_key, folder
from tests.gguf_files import gpt2_fields, mistral_file, rank_fields, write_gguf
from tests.terminal import TOKUI
from tests.vocabularies import SMOLLM, reference_ids
from tokui.encodings.formats.estimate import Estimate


class ModelStage(Stage):
    """The app with one model active. Its total is checked with that model's own library."""

    def __init__(self, text, name, count):
        self._count = count
        super().__init__(text, "-e", name)

    def shows_total(self):
        return any(f"{mark}{self.total:,} tokens" in self.text for mark in " ~")


def rows(size=1_000_000, keys=10, runs=3):
    yield from _keys(size, keys)
    yield from _opening(runs)


def _claude_count(text):
    if sys.version_info < (3, 12):
        return Estimate(finer=True).count(text)
    import ctok

    return ctok.token_count(text, "5.0") - ctok.token_count("", "5.0")


def _counters():
    """Each kind of tokenizer, with its name for -e and an independent way to count."""
    import sentencepiece

    gguf = write_gguf(folder() / "smollm.gguf", **gpt2_fields(SMOLLM, "smollm"))
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(mistral_file()))

    def by_library(name, text):
        return len(reference_ids(name, text))

    return {
        "Claude": ("claude-sonnet-5", _claude_count),
        "a GGUF file": (str(gguf), partial(by_library, SMOLLM)),
        "a SentencePiece model": (str(mistral_file()), lambda text: len(pieces.encode(text))),
        "gpt-4o": ("gpt-4o", partial(by_library, "o200k_base")),
    }


def _keys(size, keys):
    """All four are pinned, so each key updates four counts. Ctrl+T makes the next one active."""
    base = baseline_key()
    counters, config = _counters(), folder() / "config.toml"
    usual = config.read_text()
    config.write_text(f"pinned = {json.dumps([name for name, _ in counters.values()])}\n")
    try:
        with ModelStage(text_of("prose", size), *counters["Claude"]) as stage:
            stage.wait_until_idle()
            stage.go_to("middle")
            for number, (kind, (_, count)) in enumerate(counters.items()):
                if number:
                    stage._count, stage.total = count, count(stage.model)
                    stage.send("\x14")
                    stage.wait_until_idle()
                took = median(stage.type(keys))
                work = f"a key under {kind}, {size / 1e6:g} MB, four kinds of tokenizer pinned"
                yield work, f"{1000 * took:.1f} ms, {took / base:.2f}×", "≤ 1×", took <= base
    finally:
        config.write_text(usual)


def _opening(runs):
    """The file has Llama 3's 128,256 entries. Its weights are a hole, which takes no disk space."""
    small = write_gguf(folder() / "small.gguf", **rank_fields())
    large = folder() / "large.gguf"
    large.write_bytes(small.read_bytes())
    os.truncate(large, 5 << 30)
    commands = {path: (TOKUI, "count", "-e", path, "-t", "hello") for path in (small, large)}
    times = {small: [], large: []}
    for _ in range(runs):
        for path, command in commands.items():
            times[path].append(timed(*command)[0])
    bare, full = median(times[small]), median(times[large])
    said = f"{full:.2f} s against {bare:.2f} s, {full / bare:.2f}×"
    yield (
        "opening a 5 GB GGUF file, against one with no weights",
        said,
        "≤ 1.1×",
        full <= 1.1 * bare,
    )
    peak = peak_megabytes(*commands[large])
    yield "opening a 5 GB GGUF file: peak memory", f"{peak:.0f} MB", "≤ 500 MB", peak <= 500
