"""Training a tokenizer on the user's text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tokui.atomic import write_atomically
from tokui.encodings.adapters.tokenizers_encoding import TokenizersEncoding
from tokui.encodings.trainer import run_trainer
from tokui.errors import InputError, reason
from tokui.progress import Progress, current_cancel

ALGORITHMS = {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"}
LARGEST = 1_000_000


class TooSmallError(InputError):
    """The vocabulary would have no room for the text's own alphabet."""

    def __init__(self, algorithm: str, size: int, least: int) -> None:
        needs = "all 256 bytes" if algorithm == "bpe" else "every character of this text"
        super().__init__(
            f"a vocabulary of {size:,} is too small: {ALGORITHMS[algorithm]} starts from "
            f"{needs}, so the least possible size is {least:,}"
        )
        self.least = least


@dataclass(frozen=True, slots=True)
class Trained:
    """A trained tokenizer, with the texts that it was trained on."""

    algorithm: str
    asked: int
    least: int  # the smallest size that this algorithm can have on this text
    encoding: TokenizersEncoding
    data: bytes = field(repr=False)  # the tokenizer.json
    texts: tuple[str, ...] = field(repr=False)

    @property
    def size(self) -> int:
        return self.encoding.info.size

    @property
    def shortfall(self) -> str | None:
        """What to tell the user if the text ran out of pieces before the size asked for."""
        if self.size >= self.asked:
            return None
        return (
            f"This text gives {self.size:,} entries, not the {self.asked:,} asked for: "
            "a larger vocabulary needs more text."
        )

    def save(self, path: Path) -> Path:
        """Write the tokenizer.json at `path`, or in it if it is a folder. Returns where."""
        try:
            path = path / "tokenizer.json" if path.is_dir() else path
            write_atomically(path, [self.data])
        except OSError as error:
            raise InputError(f"{path} was not saved: {reason(error)}") from error
        return path


def train(
    texts: Sequence[str],
    algorithm: str,
    vocab_size: int,
    progress: Progress | None = None,
) -> Trained:
    """Train a tokenizer. If the work is cancelled, raise `CancelledError`."""
    if vocab_size > LARGEST:
        raise InputError(f"a vocabulary of {vocab_size:,} is too large: the most is {LARGEST:,}")
    if all(not text or text.isspace() for text in texts):
        raise InputError("there is nothing to train on: the text is empty, or only whitespace")
    report, size = progress or (lambda *_: None), max(vocab_size, 0)
    least, data = run_trainer(texts, algorithm, size, report, current_cancel())
    if data is None:
        raise TooSmallError(algorithm, vocab_size, least)
    encoding = TokenizersEncoding(f"lab-{algorithm}", data, "trained in the lab")
    encoding = encoding.changed(name=f"{encoding.name}-{encoding.info.size}")
    return Trained(algorithm, vocab_size, least, encoding, data, tuple(texts))
