"""Tokenizers of the `tokenizers` library, built for files that have only a vocabulary."""

from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from tokui.encodings import patterns

Merges = list[tuple[str, str]]


def byte_level_bpe(
    vocabulary: dict[str, int],
    merges: Merges,
    splitting: patterns.Splitting,
    *,
    whole_words: bool = False,
) -> Any:
    """With `whole_words`, a word that is an entry becomes that token before any merge is tried."""
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, ignore_merges=whole_words))
    is_gpt2 = splitting == (patterns.GPT2,)
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=is_gpt2)
    splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in splitting]
    tokenizer.pre_tokenizer = to_bytes if is_gpt2 else pre_tokenizers.Sequence([*splits, to_bytes])
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def unsplit_bpe(vocabulary: dict[str, int], merges: Merges) -> Any:
    """BPE over the characters of a whole text, with ▁ for a space and byte fallback, as Gemma's."""
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer


def word_piece(
    vocabulary: dict[str, int], unknown: str, *, lower_case: bool, longest_word: int = 100
) -> Any:
    model = models.WordPiece(vocabulary, unk_token=unknown, max_input_chars_per_word=longest_word)
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lower_case)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer


def llama_cpp_bert_normalizer(*, lower_case: bool, strip_accents: bool) -> Any:
    """llama.cpp's version of BERT's normaliser.

    To strip accents, it keeps only the first character of a decomposition, and removes all marks.
    A control character protects a Korean letter that was no part of a syllable, and BERT's step
    then removes that character.
    """
    stripping = [
        normalizers.Replace(Regex(patterns.CPP_BERT_BEFORE_JAMO), "\x01"),
        normalizers.NFD(),
        normalizers.Replace(Regex(patterns.CPP_BERT_MARK), ""),
    ]
    return normalizers.Sequence(
        [
            normalizers.Replace(Regex(patterns.CPP_BERT_SPACE), " "),
            *(stripping if strip_accents else []),
            *([normalizers.Replace(Regex(patterns.CPP_BERT_DOTTED_I), "i")] if lower_case else []),
            normalizers.BertNormalizer(lowercase=lower_case, strip_accents=False),
        ]
    )
