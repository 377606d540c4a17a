"""tiktoken's rank files: each line has a token in base64 and its rank.

A rank file does not say how to split a text. tokui knows that for some files by their checksum,
and the user declares it for the others.
"""

import re
from pathlib import Path

from tokui.encodings.base import Encoding
from tokui.encodings.formats.reading import UnknownFormatError, head_text
from tokui.encodings.store.known_files import read_vocabulary, recognise
from tokui.encodings.store.rank_specs import SPECS, RankSpec
from tokui.settings import DeclaredRanks

_FIRST_LINE = re.compile(r"\s*[A-Za-z0-9+/]+=* \d+\s")


def matches(path: Path, head: bytes) -> bool:
    return bool(_FIRST_LINE.match(head_text(head)))


def load(path: Path) -> Encoding:
    from tokui.encodings.adapters.tiktoken_encoding import RankEncoding

    data = read_vocabulary(path)
    if file := recognise(data):
        spec = next(spec for spec in SPECS.values() if spec.file == file)
        return RankEncoding(str(path), spec, data, str(path))
    raise UnknownFormatError(f"{path}: a rank file whose checksum tokui does not know")


def load_declared(name: str, declared: DeclaredRanks) -> Encoding:
    """A rank file with the pattern and special tokens that the user's config gives."""
    from tokui.encodings.adapters.tiktoken_encoding import RankEncoding

    spec = RankSpec(name, declared.pattern, declared.special_tokens)
    encoding = RankEncoding(name, spec, read_vocabulary(declared.path), str(declared.path))
    encoding.encode_part("Ab 12,\n你 é")  # refuses most patterns that match empty text, early
    return encoding
