"""The samples: short texts, each with a note whose figures come from the encoding in use."""

from dataclasses import dataclass
from pathlib import Path

from tokui.count import figure
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.settings import read_toml
from tokui.text.utf8 import size

_USUAL_SPECIALS = ("<|endoftext|>", "<|end_of_text|>", "</s>", "[SEP]")


@dataclass(frozen=True, slots=True)
class Sample:
    """A short text that shows one thing about tokens."""

    title: str
    parts: tuple[str, ...]
    between: str
    template: str

    @property
    def text(self) -> str:
        return self.between.join(self.parts)

    def notice(self, encoding: Encoding) -> str:
        """Return the note. Each part is counted by itself, as plain text with no BOS or EOS."""
        plain = encoding.configured(special=False, bos_eos=False)
        line = self.template.format(*(_Figures(plain, part) for part in self.parts))
        unknown = plain.tally(self.text).unknown
        remarks = [encoding.name if encoding.has_ids else f"{encoding.name}, an estimate"]
        remarks += [f"{unknown} unknown, so text is lost"] if unknown else []
        return f"{line.removesuffix('.')} ({'; '.join(remarks)})."


def samples(encoding: Encoding | None = None) -> list[Sample]:
    """Return the samples. The one on special tokens uses a special token of `encoding`."""
    special = _special_string(encoding)
    return [
        Sample(
            sample["title"],
            tuple(special if part == "$special" else part for part in sample["parts"]),
            sample.get("between", "\n"),
            sample["notice"],
        )
        for sample in read_toml(Path(__file__).with_suffix(".toml"))["sample"]
    ]


def _special_string(encoding: Encoding | None) -> str:
    tokens = encoding.special_tokens.items() if encoding else ()
    own = [text for text, id in tokens if encoding and encoding.kind(id) is TokenKind.SPECIAL]
    return next((text for text in (*_USUAL_SPECIALS, *own) if text in own), _USUAL_SPECIALS[0])


@dataclass(frozen=True, slots=True)
class _Figures:
    """The figures of one part of a sample, which its note can quote."""

    encoding: Encoding
    text: str

    def __str__(self) -> str:
        return f"{self.tokens} token{'' if self.tokens.lstrip('~') == '1' else 's'}"

    @property
    def tokens(self) -> str:
        return self._count(self.encoding)

    @property
    def as_special(self) -> str:
        return self._count(self.encoding.configured(special=True))

    @property
    def characters(self) -> int:
        return len(self.text)

    @property
    def bytes(self) -> int:
        return size(self.text)

    def _count(self, encoding: Encoding) -> str:
        return figure(encoding.count(self.text), encoding.trust)
