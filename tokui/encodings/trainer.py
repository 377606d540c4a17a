"""Training, in a child process: the library cannot be interrupted, but a process can be ended.

The child reads one pickled job, and answers in lines of JSON. Run as a module, this is the child.
"""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tokui.encodings import cuts
from tokui.errors import InputError
from tokui.progress import Progress, stop_if_cancelled
from tokui.text.utf8 import well_formed

_PART = 1 << 11  # characters handed to the library at once
_PREFIX, _SPACE_MARK = "##", "▁"


class Outcome(NamedTuple):
    """The result of training a tokenizer."""

    least: int  # the smallest vocabulary that can spell the text
    data: bytes | None  # the tokenizer.json; None if the size asked for is below the least


def run_trainer(
    texts: Sequence[str], algorithm: str, size: int, progress: Progress, cancel: threading.Event
) -> Outcome:
    # -P keeps a `tokenizers.py` in the user's folder from being imported.
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
    assert child.stdin and child.stdout
    threading.Thread(target=_end_when_cancelled, args=(child, cancel), daemon=True).start()
    last = b""
    try:
        with contextlib.suppress(OSError):  # the child has ended, and its output says why
            pickle.dump((list(texts), algorithm, size), child.stdin)
            child.stdin.flush()
        for line in child.stdout:
            if cancel.is_set():
                break
            if line.startswith(b'{"stage"'):
                report = json.loads(line)
                progress(report["stage"], report["current"], report["total"])
            elif line.startswith(b'{"least"') and line.endswith(b"\n"):
                answer = json.loads(line)
                return Outcome(answer["least"], answer["data"] and answer["data"].encode())
            else:
                last = line.strip() or last
    finally:
        child.kill()
        child.wait()
        child.stdout.close()
        with contextlib.suppress(OSError):
            child.stdin.close()
    stop_if_cancelled()
    cause = last.decode("utf-8", "replace")[:200] or "it was ended, perhaps for want of memory"
    raise InputError(f"the tokenizers library could not train on this text: {cause}")


def _end_when_cancelled(child: "subprocess.Popen[bytes]", cancel: threading.Event) -> None:
    while child.returncode is None:
        if cancel.wait(0.05):
            child.kill()
            return


def untrained(algorithm: str, size: int, *, report: bool = False) -> tuple[Any, Any]:
    """A tokenizer and its trainer, in the shapes of GPT-2, BERT and T5, with no normaliser."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    options: dict[str, Any] = {"vocab_size": size, "show_progress": False}
    if algorithm == "bpe":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        options |= {"progress_format": "json"} if report else {}
        every_byte = pre_tokenizers.ByteLevel.alphabet()  # so that no later text is unknown
        return tokenizer, trainers.BpeTrainer(initial_alphabet=every_byte, **options)
    if algorithm == "wordpiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.decoder = decoders.WordPiece()
        return tokenizer, trainers.WordPieceTrainer(special_tokens=["[UNK]"], **options)
    tokenizer = Tokenizer(models.Unigram())
    steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer, trainers.UnigramTrainer(
        special_tokens=["<unk>"], unk_token="<unk>", **options
    )


def _train(texts: list[str], algorithm: str, size: int) -> tuple[int, str | None]:
    least = 256
    if algorithm == "unigram":
        alphabet = set(_SPACE_MARK).union(*texts)
        # One for the unknown token, and one without which the library ignores the size.
        least = sum(not c.isspace() or "\x1c" <= c <= "\x1f" for c in alphabet) + 2
    if algorithm != "wordpiece" and size < least:
        return least, None
    tokenizer, trainer = untrained(algorithm, size, report=True)
    tokenizer.train_from_iterator(_reported_parts(texts, algorithm), trainer)
    if algorithm == "wordpiece":  # it needs each character, and again with a mark where not first
        least = 1 + sum(len(entry.removeprefix(_PREFIX)) == 1 for entry in tokenizer.get_vocab())
    return least, None if size < least else tokenizer.to_str()


def training_parts(texts: Sequence[str], algorithm: str) -> Iterator[str]:
    """The texts between safe cuts. A run with none is sliced: training is quadratic in a word."""
    rule = cuts.CutRule(cuts.BYTE_LEVEL if algorithm == "bpe" else cuts.BEFORE_WHITESPACE)
    for text in texts:
        for part, _ in rule.parts([text], _PART):
            for start in range(0, len(part), 2 * _PART):
                yield well_formed(part[start : start + 2 * _PART])


def _reported_parts(texts: list[str], algorithm: str) -> Iterator[str]:
    total, done = sum(map(len, texts)), 0
    for part in training_parts(texts, algorithm):
        if (done + len(part)) * 100 // total > done * 100 // total:
            _say(stage="Read the text", current=done + len(part), total=total)
        done += len(part)
        yield part
    _say(stage="Learn the pieces", current=0, total=None)


def _say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def _serve() -> None:
    texts, algorithm, size = pickle.load(sys.stdin.buffer)

    def end_with_parent() -> None:
        os.read(0, 1)  # returns when the parent's end of the pipe closes, however it died
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    least, data = _train(list(map(well_formed, texts)), algorithm, size)
    _say(least=least, data=data)


if __name__ == "__main__":
    _serve()
