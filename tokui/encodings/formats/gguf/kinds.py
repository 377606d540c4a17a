"""An encoding for each kind of tokenizer that a GGUF file can hold (`tokenizer.ggml.model`)."""

import math
from collections.abc import Callable
from typing import Any

from tokui.count import assumed
from tokui.encodings.adapters.added_tokens import add_to_tokenizer
from tokui.encodings.adapters.sentencepiece_file import PieceType, write_bpe_model
from tokui.encodings.base import Encoding
from tokui.encodings.formats.gguf.metadata import Metadata
from tokui.encodings.formats.gguf.splittings import PRE_TOKENIZERS
from tokui.encodings.formats.gguf.vocabulary import KEY, GgufVocabulary
from tokui.errors import InputError

_BYTE_TOKENS = {f"<0x{byte:02X}>" for byte in range(256)}
_LARGEST_SCORE = 1e38
# llama.cpp has no limit, but the library's time grows with the cube of a word's length.
_LONGEST_WORD_PIECE_WORD = 512


def byte_level(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.tokenizers_builders import byte_level_bpe

    name = _corrected_pre(metadata, vocabulary)
    if name == "gemma4":
        return gemma4(metadata, vocabulary)
    if (pre := PRE_TOKENIZERS.get(name or "default")) is None:
        raise InputError(
            f"{metadata.path}: tokui does not know the pre-tokenizer {name[:80]!r}, and a guess "
            "would give wrong counts",
            cure="use the model's tokenizer.json",
        )
    merges = vocabulary.merges()
    tokenizer = byte_level_bpe(vocabulary.ids, merges, pre.splitting, whole_words=pre.whole_words)
    del merges
    encoding = _with_added_tokens(tokenizer, metadata, vocabulary)
    encoding = _framed(encoding, metadata, vocabulary, adds_bos=pre.adds_bos, bos=11, eos=11)
    if not name:
        encoding = encoding.changed(
            trust=assumed(
                "This GGUF file does not say how to split a text into words, so llama.cpp's "
                "default is assumed. The model may have been trained with another way."
            )
        )
    return encoding


def sentencepiece(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.sentencepiece_encoding import SentencePieceEncoding

    tokens = vocabulary.tokens
    byte_fallback = vocabulary.ids.keys() >= _BYTE_TOKENS
    typed_unknown = [id for id, kind in enumerate(vocabulary.types) if kind == PieceType.UNKNOWN]
    (unknown,) = typed_unknown[:1] or vocabulary.id_of("unknown", 0)

    def piece(id: int, score: float) -> tuple[str, float, PieceType]:
        """llama.cpp merges into any token, so each is normal unless the library needs its type."""
        kind = PieceType.BYTE if byte_fallback and tokens[id] in _BYTE_TOKENS else PieceType.NORMAL
        score = 0.0 if math.isnan(score) else max(-_LARGEST_SCORE, min(score, _LARGEST_SCORE))
        text = f"[EMPTY_{id}]" if "\0" in tokens[id] else tokens[id]  # the library refuses a NUL
        return text, float(score), PieceType.UNKNOWN if id == unknown else kind

    model = write_bpe_model(
        map(piece, range(len(tokens)), metadata.numbers(KEY + "scores", len(tokens), 0)),
        space_prefix=metadata.get(KEY + "add_space_prefix", bool, True),
        byte_fallback=byte_fallback,
    )
    source = str(metadata.path)
    encoding = SentencePieceEncoding(source, model, source, list(vocabulary.added_tokens()))
    return _framed(encoding, metadata, vocabulary, adds_bos=True, bos=1, eos=2)


def gemma4(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.tokenizers_builders import unsplit_bpe

    # llama.cpp splits at each run of line ends, which is the same as never merging across one.
    merges = [
        (a, b) for a, b in vocabulary.merges() if "\n" not in a + b or not (a + b).strip("\n")
    ]
    tokenizer = unsplit_bpe(vocabulary.ids, merges)
    del merges
    encoding = _with_added_tokens(tokenizer, metadata, vocabulary)
    encoding = _framed(encoding, metadata, vocabulary, adds_bos=True)
    # Some files say that there is no BOS, and llama.cpp adds it anyway.
    return encoding.with_frame(vocabulary.id_of("bos"), encoding.configured(bos_eos=True).frame[1])


def word_piece(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters import tokenizers_builders as builders

    added = {token.id for token in vocabulary.added_tokens()}
    # The file marks a piece that starts a word, where WordPiece marks one that continues it.
    entries = [
        token if id in added else token[1:] if token[1:] and token[0] == "▁" else f"##{token}"
        for id, token in enumerate(vocabulary.tokens)
    ]
    (unknown,) = vocabulary.id_of("unknown", 100) or [0]
    tokenizer = builders.word_piece(
        {entry: id for id, entry in enumerate(entries)},
        entries[unknown],
        lower_case=False,
        longest_word=_LONGEST_WORD_PIECE_WORD,
    )
    if metadata.get(KEY + "normalizer.lowercase", bool, True):
        tokenizer.normalizer = builders.llama_cpp_bert_normalizer()
    encoding = _with_added_tokens(tokenizer, metadata, vocabulary)
    # "seperator" is how the format spells it.
    return encoding.with_frame(vocabulary.id_of("bos", 101), vocabulary.id_of("seperator", 102))


KINDS: dict[str, Callable[[Metadata, GgufVocabulary], Encoding]] = {
    "gpt2": byte_level,
    "llama": sentencepiece,
    "gemma4": gemma4,
    "bert": word_piece,
}


def corrected_kind(metadata: Metadata) -> str:
    """The kind of tokenizer. Ollama's files of Gemma 4 wrongly say "llama"."""
    kind = metadata.get(KEY + "model", str, "")
    is_gemma4 = metadata.get("general.architecture", str, "") == "gemma4"
    return "gemma4" if kind == "llama" and is_gemma4 else kind


def _corrected_pre(metadata: Metadata, vocabulary: GgufVocabulary) -> str:
    """The pre-tokenizer's name. Ollama's files of gpt-oss and of Llama 3 can have a wrong one."""
    name = metadata.get(KEY + "pre", str, "")
    if metadata.get("general.architecture", str, "") == "gptoss":
        return "gpt-4o"
    if name in ("", "default") and vocabulary.ids.get("<|eot_id|>") == 128009:
        return "llama-bpe"
    return name


def _with_added_tokens(tokenizer: Any, metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.tokenizers_encoding import TokenizersEncoding

    add_to_tokenizer(tokenizer, vocabulary.added_tokens())
    return TokenizersEncoding(str(metadata.path), tokenizer, str(metadata.path))


def _framed(
    encoding: Encoding,
    metadata: Metadata,
    vocabulary: GgufVocabulary,
    *,
    adds_bos: bool,
    bos: int | None = None,
    eos: int | None = None,
) -> Encoding:
    """Add BOS and EOS. The keyword arguments are llama.cpp's defaults for this kind."""
    opening, closing = vocabulary.id_of("bos", bos), vocabulary.id_of("eos", eos)
    encoding = encoding.with_roles(bos_token=opening, eos_token=closing)
    return encoding.with_frame(
        opening if metadata.get(KEY + "add_bos_token", bool, adds_bos) else (),
        closing if metadata.get(KEY + "add_eos_token", bool, False) else (),
    )
