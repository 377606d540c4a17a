"""The patterns that split a text into words, and the cuts that are safe for each.

A splitting is a tuple of patterns. Each one splits the words that the one before it made.
"""

from tokui.encodings import cuts

Splitting = tuple[str, ...]

_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_DIGIT, _THREE_DIGITS = r"\p{N}", r"\p{N}{1,3}"
_SIGNS = r" ?[^\s\p{L}\p{N}]+"


def _by_case(upper: str, lower: str, suffix: str, number: str) -> str:
    """o200k's kind of pattern, in which a capital letter starts a new word."""
    return (
        f"{_LEAD}{upper}*{lower}+{suffix}|{_LEAD}{upper}+{lower}*{suffix}|{number}"
        rf"|{_SIGNS}[\r\n/]*|{_SPACES}"
    )


_CASES = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_ASCII_CASES = r"[\p{L}\p{M}&&[^a-z]]", r"[\p{L}\p{M}&&[^A-Z]]"
_ASCII_SUFFIX = "(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])"

R50K = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
O200K = _by_case(*_CASES, f"{_SUFFIX}?", _THREE_DIGITS)
TEKKEN = _by_case(*_CASES, "", _DIGIT)
QWEN = _SUFFIX + "|" + _LEAD + r"\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _SPACES
QWEN35 = _SUFFIX + "|" + _LEAD + r"[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|" + _SPACES
LLAMA3 = QWEN.replace(f"|{_DIGIT}|", f"|{_THREE_DIGITS}|")
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

DIGITS_THEN_GPT2 = (_DIGIT, GPT2)
DEEPSEEK_V3 = (
    _THREE_DIGITS,
    "[一-龥\u3040-\u309f\u30a0-\u30ff]+",
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+"
    "|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*"
    "|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
)
# As llama.cpp runs these two lists, a range never matches the whitespace that lies in it.
_DEEPSEEK_EAST_ASIAN = "[一-龥\u0800-一가-\ud7ff&&\\S]+"
DEEPSEEK_CODER = ("[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_EAST_ASIAN, _DIGIT)
_DEEPSEEK_CASED = (
    "A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af"
    "\u0370-\u0373\u0376\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1"
    "\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd"
    "\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d"
    "\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d\u1f80-\u1fb4"
    "\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec"
    "\u1ff2-\u1ff4\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128"
    "\u212a-\u212d\u212f-\u2134\u2139\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b"
    "\u2c7e-\u2ce4\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d\ua680-\ua69b\ua722-\ua76f\ua771-\ua787"
    "\ua78b-\ua78e\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a\uff41-\uff5a"
    "\U00010400-\U0001044f\U000104b0-\U000104d3\U000104d8-\U000104fb\U00010c80-\U00010cb2"
    "\U00010cc0-\U00010cf2\U000118a0-\U000118df\U0001e900-\U0001e943"
)
DEEPSEEK_LLM = (
    "[\r\n]",
    rf"\s?[{_DEEPSEEK_CASED}]+",
    "\\s?[!-/:-~！-／：-～‘-‟、。]+",
    r"\s+\z",
    _DEEPSEEK_EAST_ASIAN,
    r"\p{N}+",
)
FALCON = (r"[\p{P}$+<=>^~|`]+", GPT2, "[0-9][0-9][0-9]")
BLOOM = (r" ?[^(\s|.,!?…。，、।۔،)]+",)
VIKING = (*BLOOM, _DIGIT)

# llama.cpp's own versions. It knows capital letters and English endings only in ASCII.
CPP_DEFAULT = (r"[\p{P}$+<=>^~|]+", GPT2, r"\p{N}+", "[0-9][0-9][0-9]")
CPP_O200K = (_by_case(*_ASCII_CASES, f"{_ASCII_SUFFIX}?", _THREE_DIGITS),)
CPP_TEKKEN = (_by_case(*_ASCII_CASES, "", _DIGIT),)
CPP_LLAMA3, CPP_QWEN, CPP_QWEN35 = (
    (pattern.replace(_SUFFIX, _ASCII_SUFFIX),) for pattern in (LLAMA3, QWEN, QWEN35)
)
CPP_SEED_CODER = (CPP_QWEN[0].replace(r"]+[\r\n]*|", "]+|"),)
CPP_LAGUNA = (r"[^\n]+|\n+", *CPP_QWEN)
CPP_MINICPM5 = (_THREE_DIGITS, *CPP_LLAMA3)
CPP_UFAKZEKA = (QWEN.removeprefix(f"{_SUFFIX}|"),)
CPP_K2_HORIZON = (CPP_LLAMA3[0].replace(r"\p{L}+", r"[\p{L}\p{M}\x{200C}\x{200D}]+"),)
_SPACE_RUNS = "".join(rf"\s{{{1 << power}}}(?!\S)|" for power in range(9, 1, -1))
CPP_JAIS2 = (CPP_LLAMA3[0].replace(r"\s+(?!\S)|\s+", _SPACE_RUNS + r"\s{1,2}(?!\S)|\s"),)
CPP_EXAONE_MOE = (
    rf"{_ASCII_SUFFIX}|{_LEAD}\p{{L}}(?:[\p{{L}}\p{{M}}]++| (?=\p{{L}}))*+|{_DIGIT}"
    rf"|{_SIGNS}[\r\n/]?|{_SPACES}",
)
CPP_SPARK = (
    *DEEPSEEK_V3[:2],
    DEEPSEEK_V3[2].replace("[\r\n]*|\\s*[\r\n]+", "|[\r\n]"),
    _DIGIT,
)
CPP_CHAMELEON = (
    *("<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", "[\t\n]|    |  ", _DIGIT),
    *(r"[\p{P}!-/:-@\[-`{-~]", GPT2),
)
CPP_ZONOS3 = (r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)",)
CPP_SUPERBPE = (r"\p{N}+", "(?=(?:[0-9]{3})++(?![0-9]))")
_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ebef"
_HAN += "\U0002f800-\U0002fa1f"
CPP_KIMI = (
    rf"[{_HAN}]+|{_LEAD}[\p{{L}}&&[^{_HAN}]]+{_ASCII_SUFFIX}?|{_THREE_DIGITS}"
    rf"|{_SIGNS}[\r\n]*|{_SPACES}",
)
# In the patterns that name Unicode's cases, it reads each case as any letter.
_CASELESS_WORD = rf"{_LEAD}[\p{{L}}\p{{M}}]+{_ASCII_SUFFIX}?"
CPP_FLINT = (*DEEPSEEK_V3[:2], rf"{_CASELESS_WORD}| ?[\p{{P}}\p{{S}}]+[\r\n]*|{_SPACES}")
CPP_YOUTU = (
    "[가-힣ㄱ-ㆎ]+|[！…“”‘’—：；，\u3001-\u303f\ufe30-\ufe4f]+|[ㄅ-ㄯ]+|" + DEEPSEEK_V3[1],
    rf"{_CASELESS_WORD}|{_DIGIT}|{_SIGNS}[\r\n/]*|{_SPACES}",
)
# Digits in threes from the right. In the last two, the first group keeps the text before it.
_LATER_GROUP = r"(?<=\p{N})\p{N}{3}"
_FIRST_GROUP = r"\p{N}{1,3}(?=(?:\p{N}{3})*+(?!\p{N}))"
_THOUSANDS = rf"{_LATER_GROUP}|\P{{N}}++\z|\P{{N}}*+{_FIRST_GROUP}"
CPP_TEKKEN_NUM3 = (_by_case(*_ASCII_CASES, "", f"{_LATER_GROUP}|{_FIRST_GROUP}"),)
CPP_AYA = (_THOUSANDS, rf"{_CASELESS_WORD}|{_THREE_DIGITS}|{_SIGNS}[\r\n/]*|{_SPACES}")
CPP_AFMOE = (
    _THOUSANDS,
    "[\u4e00-\u9fff\u3400-\u4dbf\u8c48-\ufaff\u3040-\u30ff\uff65-\uff9f\u2f00-\u2fdf\u0e40-\u0eff"
    "\u1780-\u17ff\u1000-\u109f\uaa60-\uaa7f\ua9e0-\ua9ff\uac00-\ud7af\u1100-\u11ff]+",
    DEEPSEEK_V3[2],
)
# What its version of BERT's normaliser replaces. The second never matches at the start of a
# text, where an insertion makes the tokenizers library panic.
_JAMO = r"[\x{1160}-\x{11FF}]"  # the parts of a Korean syllable, after the first
CPP_BERT_SPACE = r"[\v\f\x{85}]"
CPP_BERT_DOTTED_I = "İ"  # its lower case has no mark
CPP_BERT_BEFORE_JAMO = rf"(?<=[\s\S])(?={_JAMO})"
CPP_BERT_MARK = rf"\p{{M}}|(?<=[^\x01]){_JAMO}"

_LIKE_GPT2 = f"{cuts.BYTE_LEVEL}|{cuts.BEFORE_WHITESPACE}"
_LIKE_GPT4 = f"{cuts.BYTE_LEVEL}|{cuts.LINE_START}"
_LIKE_QWEN = f"{_LIKE_GPT4}|{cuts.BETWEEN_DIGITS}"

# The tests try each of these rules on random texts.
SAFE_CUTS: dict[Splitting, str] = {
    (R50K,): _LIKE_GPT2,
    (GPT2,): _LIKE_GPT2,
    DIGITS_THEN_GPT2: f"{_LIKE_GPT2}|{cuts.BETWEEN_DIGITS}",
    (r"\p{N}+", GPT2): _LIKE_GPT2,
    FALCON: _LIKE_GPT2,
    CPP_DEFAULT: _LIKE_GPT2,
    **dict.fromkeys([(CL100K,), (O200K,), (LLAMA3,), CPP_O200K, CPP_LLAMA3], _LIKE_GPT4),
    **dict.fromkeys([(QWEN,), (QWEN35,), (TEKKEN,), CPP_QWEN, CPP_QWEN35], _LIKE_QWEN),
    **dict.fromkeys([CPP_TEKKEN, CPP_SEED_CODER, CPP_LAGUNA], _LIKE_QWEN),
    DEEPSEEK_V3: f"{cuts.AFTER_WORD}|{cuts.LETTER_DIGIT}",
    DEEPSEEK_CODER: f"{cuts.BETWEEN_WORDS}|{cuts.LINE_START}",
    DEEPSEEK_LLM: f"(?<=[A-Za-z0-9])(?= )|{cuts.LINE_START}",
    **dict.fromkeys([CPP_MINICPM5, CPP_KIMI, CPP_K2_HORIZON], _LIKE_GPT4),
    **dict.fromkeys([BLOOM, VIKING, CPP_AYA, CPP_AFMOE, CPP_TEKKEN_NUM3], cuts.BETWEEN_WORDS),
    **dict.fromkeys([CPP_FLINT, CPP_YOUTU, CPP_SPARK, CPP_JAIS2], cuts.BETWEEN_WORDS),
    **dict.fromkeys([CPP_UFAKZEKA, CPP_CHAMELEON], cuts.BETWEEN_WORDS),
    CPP_EXAONE_MOE: cuts.LINE_START,
}


def grouped(pattern: str) -> str:
    """A pattern with the same matches, which tiktoken runs 10% to 30% faster.

    Its regex library runs a group as one automaton if the group has no look-ahead and no
    possessive mark. In these patterns, the possessive marks never change a match.
    """
    if pattern not in (R50K, CL100K, O200K, TEKKEN, QWEN, LLAMA3):
        return pattern
    plain, look_ahead, rest = pattern.partition(r"|\s+(?!\S)")
    for possessive in ("++", "?+", "*+", "{1,3}+"):
        plain = plain.replace(possessive, possessive[:-1])
    return f"(?:{plain}){look_ahead}{rest}"


def cut_rule(splitting: Splitting) -> cuts.CutRule:
    """The safe cuts of a splitting. One that is not in the table has none."""
    if splitting not in SAFE_CUTS:
        return cuts.CutRule(None)
    pattern = f"{SAFE_CUTS[splitting]}|{cuts.SKIP_RUNS}"
    cuts_digits = SAFE_CUTS[splitting].endswith(cuts.BETWEEN_DIGITS)
    return cuts.CutRule(pattern if cuts_digits else f"{pattern}|{cuts.SKIP_DIGITS}")
