"""An encoding for each kind of tokenizer that a GGUF file can hold (`tokenizer.ggml.model`)."""

import math
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from tokui.count import assumed
from tokui.encodings.adapters.added_tokens import add_to_tokenizer
from tokui.encodings.adapters.sentencepiece_file import PieceType, write_model
from tokui.encodings.base import Encoding
from tokui.encodings.formats.gguf.metadata import Metadata
from tokui.encodings.formats.gguf.splittings import PRE_TOKENIZERS, UNCHECKED, UNSPLIT
from tokui.encodings.formats.gguf.vocabulary import KEY, GgufVocabulary
from tokui.errors import InputError

_BYTE_TOKENS = {f"<0x{byte:02X}>" for byte in range(256)}
_LARGEST_SCORE = 1e38
# Rounded to these steps, a word's scores add up exactly, so equal splits tie as in llama.cpp.
_SCORE_STEPS = 1 << 13
_PRE_BY_ARCHITECTURE = {
    "gptoss": "gpt-4o",
    "glmocr": "chatglm-bpe",
    "glm4moelite": "glm4",
    "lfm2": "lfm2",
}
# llama.cpp has no limit, but the library's time grows with the cube of a word's length.
_LONGEST_WORD_PIECE_WORD = 512


def byte_level(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.tokenizers_builders import byte_level_bpe

    name = _corrected_pre(metadata, vocabulary)
    if name in UNSPLIT:
        return unsplit(metadata, vocabulary, name)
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
        guess = (
            "This GGUF file does not say how to split a text into words, so llama.cpp's default "
            "is assumed. The model may have been trained with another way"
        )
    elif name in UNCHECKED:
        guess = f"llama.cpp does not know the pre-tokenizer {name}, so its pattern is assumed"
    else:
        guess = None
    return encoding.changed(trust=assumed(guess), info=replace(encoding.info, pre=name or None))


def sentencepiece(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.sentencepiece_encoding import SentencePieceEncoding

    byte_fallback = vocabulary.ids.keys() >= _BYTE_TOKENS
    typed_unknown = [id for id, kind in enumerate(vocabulary.types) if kind == PieceType.UNKNOWN]
    (unknown,) = typed_unknown[:1] or vocabulary.id_of("unknown", 0)
    # llama.cpp merges into any token, so each is normal unless the library needs its type.
    types = [
        PieceType.BYTE if byte_fallback and token in _BYTE_TOKENS else PieceType.NORMAL
        for token in vocabulary.tokens
    ]
    model = write_model(
        _pieces(metadata, vocabulary, types, unknown),
        space_prefix=metadata.get(KEY + "add_space_prefix", bool, True),
        byte_fallback=byte_fallback,
    )
    source = str(metadata.path)
    encoding = SentencePieceEncoding(source, model, source, list(vocabulary.added_tokens()))
    return _framed(encoding, metadata, vocabulary, adds_bos=True, bos=1, eos=2)


def unigram(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters.sentencepiece_encoding import UnigramByWord

    (unknown,) = vocabulary.id_of("unknown", 2) or [0]
    plain = (PieceType.NORMAL, PieceType.UNUSED)
    types = [PieceType.NORMAL if kind in plain else PieceType.CONTROL for kind in vocabulary.types]
    squeeze = metadata.get(KEY + "remove_extra_whitespaces", bool, False)
    pieces = _pieces(metadata, vocabulary, types, unknown)
    model = write_model(
        ((text, round(score * _SCORE_STEPS) / _SCORE_STEPS, kind) for text, score, kind in pieces),
        unigram=True,
        squeeze_spaces=squeeze,
        space_prefix=squeeze or metadata.get(KEY + "add_space_prefix", bool, False),
        table=metadata.get(KEY + "precompiled_charsmap", array, array("B")).tobytes(),
    )
    source = str(metadata.path)
    encoding = UnigramByWord(source, model, source, list(vocabulary.added_tokens()))
    if metadata.get(KEY + "normalizer.nfc", bool, False):
        why = "This GGUF file asks for NFC, and the text is assumed to be in that form already"
        encoding = encoding.changed(trust=assumed(why))
    return _framed(encoding, metadata, vocabulary, adds_bos=False, adds_eos=True, eos=1)


def unsplit(metadata: Metadata, vocabulary: GgufVocabulary, name: str = "gemma4") -> Encoding:
    from tokui.encodings.adapters.tokenizers_builders import unsplit_bpe

    if metadata.get(KEY + "metaspace.prepend_scheme", str, "never") != "never":
        raise InputError(
            f"{metadata.path}: tokui does not read the setting metaspace.prepend_scheme",
            cure="use the model's tokenizer.json",
        )
    # llama.cpp splits at each run of line ends, which is the same as never merging across one.
    merges = [
        (a, b) for a, b in vocabulary.merges() if "\n" not in a + b or not (a + b).strip("\n")
    ]
    tokenizer = unsplit_bpe(vocabulary.ids, merges)
    del merges
    encoding = _with_added_tokens(tokenizer, metadata, vocabulary)
    encoding = _framed(encoding, metadata, vocabulary, adds_bos=False)
    opening, closing = encoding.configured(bos_eos=True).frame
    encoding = encoding.with_frame(vocabulary.id_of("bos") if UNSPLIT[name] else opening, closing)
    return encoding.changed(info=replace(encoding.info, pre=name))


def word_piece(metadata: Metadata, vocabulary: GgufVocabulary) -> Encoding:
    from tokui.encodings.adapters import tokenizers_builders as builders

    added = {token.id for token in vocabulary.added_tokens()}
    added |= {id for id, token in enumerate(vocabulary.tokens) if token.startswith("[unused")}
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
    lower_case = metadata.get(KEY + "normalizer.lowercase", bool, True)
    tokenizer.normalizer = builders.llama_cpp_bert_normalizer(
        lower_case=lower_case,
        strip_accents=metadata.get(KEY + "normalizer.strip_accents", bool, lower_case),
    )
    encoding = _with_added_tokens(tokenizer, metadata, vocabulary)
    # "seperator" is how the format spells it.
    return encoding.with_frame(vocabulary.id_of("bos", 101), vocabulary.id_of("seperator", 102))


KINDS: dict[str, Callable[[Metadata, GgufVocabulary], Encoding]] = {
    "gpt2": byte_level,
    "llama": sentencepiece,
    "gemma4": unsplit,
    "t5": unigram,
    "bert": word_piece,
}


def corrected_kind(metadata: Metadata) -> str:
    """The kind of tokenizer. Ollama's files of Gemma 4 wrongly say "llama"."""
    kind = metadata.get(KEY + "model", str, "")
    is_gemma4 = metadata.get("general.architecture", str, "") == "gemma4"
    return "gemma4" if kind == "llama" and is_gemma4 else kind


def _corrected_pre(metadata: Metadata, vocabulary: GgufVocabulary) -> str:
    """The pre-tokenizer's name, with the corrections that Ollama makes to its own files."""
    name = metadata.get(KEY + "pre", str, "")
    architecture = metadata.get("general.architecture", str, "")
    if name in ("", "default"):
        if architecture == "mistral3":
            return "tekken"
        if vocabulary.ids.get("<|eot_id|>") == 128009:
            return "llama-bpe"
    return _PRE_BY_ARCHITECTURE.get(architecture, name)


def _pieces(
    metadata: Metadata, vocabulary: GgufVocabulary, types: list[PieceType], unknown: int
) -> Iterator[tuple[str, float, PieceType]]:
    """The pieces of a SentencePiece model. The library refuses a NUL, and a score such as NaN."""
    scores = metadata.numbers(KEY + "scores", len(types), 0)
    for id, (token, score) in enumerate(zip(vocabulary.tokens, scores, strict=True)):
        score = 0.0 if math.isnan(score) else max(-_LARGEST_SCORE, min(score, _LARGEST_SCORE))
        text = f"[EMPTY_{id}]" if "\0" in token else token
        yield text, float(score), PieceType.UNKNOWN if id == unknown else types[id]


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
    adds_eos: bool = False,
    bos: int | None = None,
    eos: int | None = None,
) -> Encoding:
    """Add BOS and EOS. The keyword arguments are llama.cpp's defaults for this kind."""
    opening, closing = vocabulary.id_of("bos", bos), vocabulary.id_of("eos", eos)
    encoding = encoding.with_roles(bos_token=opening, eos_token=closing)
    return encoding.with_frame(
        opening if metadata.get(KEY + "add_bos_token", bool, adds_bos) else (),
        closing if metadata.get(KEY + "add_eos_token", bool, adds_eos) else (),
    )
