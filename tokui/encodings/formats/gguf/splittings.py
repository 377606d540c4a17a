"""What each value of `tokenizer.ggml.pre` means: how llama.cpp splits a text into words."""

from typing import NamedTuple

from tokui.encodings import patterns


class PreTokenizer(NamedTuple):
    """One way of splitting, with the two defaults that llama.cpp ties to its name."""

    splitting: patterns.Splitting
    whole_words: bool = False  # a word that is an entry is taken before any merge is tried
    adds_bos: bool = False  # unless the file says otherwise


_NAMES = {
    PreTokenizer((patterns.GPT2,)): (
        "gpt-2 mpt phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum modern-bert "
        "jina-v1-en jina-v2-code roberta-bpe olmo jais exaone4 trillion granite-docling"
    ),
    PreTokenizer(patterns.CPP_LLAMA3, whole_words=True, adds_bos=True): (
        "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2 jina-v5-nano"
    ),
    PreTokenizer(patterns.CPP_LLAMA3): "dbrx smaug-bpe chatglm-bpe",
    PreTokenizer(patterns.CPP_LLAMA3, whole_words=True): "glm4 glm5",
    PreTokenizer(patterns.CPP_QWEN): (
        "qwen2 deepseek-r1-qwen kormo openpangu f2llmv2 stablelm2 megrez hunyuan grok-2 solar-open "
        "bailingmoe bailingmoe2 llada-moe domyn-edge"
    ),
    PreTokenizer(patterns.DIGITS_THEN_GPT2): (
        "starcoder mellum2 refact command-r cohere2_moe smollm codeshell exaone minerva-7b"
    ),
    PreTokenizer(patterns.CPP_O200K): "gpt-4o llama4 kanana2 minimax-m2 talkie",
    PreTokenizer(patterns.CPP_O200K, whole_words=True): "inkling2 granite-embed-multi-97m",
    PreTokenizer(patterns.CPP_TEKKEN, whole_words=True, adds_bos=True): "tekken pixtral",
    PreTokenizer(patterns.CPP_TEKKEN_NUM3, whole_words=True, adds_bos=True): "tekken-num3",
    PreTokenizer(patterns.CPP_QWEN35): "qwen35",
    PreTokenizer(patterns.CPP_SEED_CODER): "seed-coder",
    PreTokenizer(patterns.CPP_LAGUNA): "laguna",
    PreTokenizer(patterns.CPP_DEFAULT): "default",
    PreTokenizer(patterns.DEEPSEEK_V3): "deepseek-v3 hunyuan-dense joyai-llm hy_v4",
    PreTokenizer(patterns.DEEPSEEK_LLM): "deepseek-llm",
    PreTokenizer(patterns.DEEPSEEK_CODER): "deepseek-coder",
    PreTokenizer(patterns.FALCON): "falcon",
    PreTokenizer(patterns.BLOOM): "bloom poro-chat gpt3-finnish",
    PreTokenizer(patterns.VIKING): "viking",
    PreTokenizer(patterns.CPP_KIMI): "kimi-k2",
    PreTokenizer(patterns.CPP_AYA): "tiny_aya cohere2moe",
    PreTokenizer(patterns.CPP_AFMOE): "afmoe",
    PreTokenizer(patterns.CPP_EXAONE_MOE): "exaone-moe",
    PreTokenizer(patterns.CPP_MINICPM5, whole_words=True): "minicpm5",
    PreTokenizer(patterns.CPP_YOUTU, whole_words=True): "youtu",
    PreTokenizer(patterns.CPP_CHAMELEON, adds_bos=True): "chameleon",
    PreTokenizer(patterns.CPP_FLINT): "flint",
    PreTokenizer(patterns.CPP_SPARK): "spark2_5",
    PreTokenizer(patterns.CPP_JAIS2): "jais-2",
    PreTokenizer(patterns.CPP_K2_HORIZON): "k2-horizon",
    PreTokenizer(patterns.CPP_UFAKZEKA): "ufakzeka",
    PreTokenizer(patterns.CPP_SUPERBPE): "superbpe",
    PreTokenizer(patterns.CPP_ZONOS3): "zonos3",
}
PRE_TOKENIZERS = {name: pre for pre, names in _NAMES.items() for name in names.split()}
# These have BPE over the characters of whole lines. The value says whether BOS is always added.
UNSPLIT = {
    "gemma4": True,
    "granite-embed-multi-311m": True,
    "sarvam-moe": False,
    "domyn-small": False,
}
# Some files have these names, but llama.cpp does not, so their ids could not be checked.
UNCHECKED = ("cohere2_moe", "openpangu")
