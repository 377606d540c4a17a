"""The steps of a `tokenizers` tokenizer, and the safe cuts that follow from them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from tokui.encodings import cuts, patterns
from tokui.encodings.cuts import CutRule
from tokui.encodings.tokens import AddedToken

Component = dict[str, Any]
_SPACE_MARK = "▁"
_MODEL_OPTIONS = {
    "BPE": (
        *("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix"),
        *("fuse_unk", "byte_fallback", "ignore_merges"),
    ),
    "WordPiece": ("unk_token", "continuing_subword_prefix", "max_input_chars_per_word"),
    "WordLevel": ("unk_token",),
}
_ADDED_TOKEN_FLAGS = ("lstrip", "rstrip", "single_word", "normalized")
_UNICODE_FORMS = {"NFC", "NFD", "NFKC", "NFKD"}


@dataclass(frozen=True, slots=True)
class Shape:
    """What tokui needs to know of a tokenizer, without its vocabulary."""

    model: Component
    normalizers: list[Component]
    pre_tokenizers: list[Component]
    added: list[AddedToken]
    decoders: list[Component]

    @classmethod
    def of(cls, tokenizer: Any) -> "Shape":
        added = sorted(tokenizer.get_added_tokens_decoder().items())
        return cls(
            _model_options(tokenizer.model),
            _steps(tokenizer.normalizer, "normalizers"),
            _steps(tokenizer.pre_tokenizer, "pretokenizers"),
            [AddedToken(id=id, **token.__getstate__()) for id, token in added],
            _steps(tokenizer.decoder, "decoders"),
        )

    @property
    def byte_level(self) -> bool:
        return "ByteLevel" in _types(self.normalizers + self.pre_tokenizers)

    @property
    def byte_fallback(self) -> bool:
        return bool(self.model.get("byte_fallback"))

    @property
    def space_mark(self) -> str | None:
        """The character that this vocabulary writes for a space, if it has one."""
        for step in self.pre_tokenizers:
            if step["type"] == "Metaspace":
                return str(step["replacement"])
        return _SPACE_MARK if any(map(_marks_spaces, self.normalizers)) else None

    @property
    def splits_words(self) -> bool:
        """Whether the pre-tokenizer splits a text into words."""
        return not all(map(self._splits_nothing, self.pre_tokenizers))

    @property
    def needs_context(self) -> bool:
        """Whether the start of a text is encoded differently from its middle."""
        return (
            "Prepend" in _types(self.normalizers)
            or any(s["type"] == "ByteLevel" and s["add_prefix_space"] for s in self.pre_tokenizers)
            or any(s.get("prepend_scheme") == "first" for s in self.pre_tokenizers)
            or self._is_unsplit_bpe
        )

    @property
    def can_cut_long_words(self) -> bool:
        """Whether this is plain byte-level BPE, as `LongWordCutter` needs."""
        return self.byte_level and self._is_plain_bpe and not self.needs_context

    @property
    def algorithm(self) -> str:
        if self.byte_level:
            return f"byte-level {self.model['type']}"
        name = ("SentencePiece " if self.space_mark else "") + str(self.model["type"])
        return f"{name} with byte fallback" if self.byte_fallback else name

    @property
    def normaliser(self) -> str:
        if any(map(_is_llama_cpps, self.normalizers)):
            return f"llama.cpp's version of {_describe(self.normalizers[-1])}"
        return ", ".join(map(_describe, self.normalizers)) or "none"

    def description(self) -> dict[str, str]:
        """Each step with its options, for comparing two tokenizers."""
        flagged = [
            f"{token.content} ({', '.join(flags)})"
            for token in self.added
            if (flags := [flag for flag in _ADDED_TOKEN_FLAGS if getattr(token, flag)])
        ]
        return {
            "normaliser": _with_options(self.normalizers),
            "pre-tokenizer": self._pre_tokenizer(),
            "model": _with_options([self.model]),
            "decoder": _with_options(self.decoders),
            "added-token options": ", ".join(flagged) or "none",
        }

    def _pre_tokenizer(self) -> str:
        """Its patterns, if it has only those, since a file can spell them in several ways."""
        if self._splitting and not self.needs_context:
            return ", then ".join(self._splitting)
        return _with_options(self.pre_tokenizers)

    def cut_rule(self, vocabulary: Callable[[], Iterable[str]]) -> CutRule:
        rule = self._family_rule(vocabulary)
        # A token that is matched after normalisation could be spelled in ways that we cannot list.
        rewrites = set(_types(self.normalizers)) - {"NFC"} and not self._is_unsplit_bpe
        if rewrites and any(token.normalized for token in self.added):
            return CutRule(None)
        return rule.sparing_added(self.added)

    def _family_rule(self, vocabulary: Callable[[], Iterable[str]]) -> CutRule:
        normalizers, steps = set(_types(self.normalizers)), _types(self.pre_tokenizers)
        if normalizers <= {"NFC"} and self._splitting:
            return patterns.cut_rule(self._splitting)
        if all(map(_is_berts, self.normalizers)) and steps == ["BertPreTokenizer"]:
            rule = f"{cuts.BEFORE_WHITESPACE}|{cuts.AFTER_WORD}"
            if any(step.get("handle_chinese_chars") for step in self.normalizers):
                rule += f"|{cuts.BETWEEN_CHINESE}"
            return CutRule(rule)
        if normalizers <= {"Precompiled", "Lowercase", *_UNICODE_FORMS} and steps in (
            ["WhitespaceSplit", "Metaspace"],
            ["WhitespaceSplit"],
            ["Whitespace"],
        ):
            return CutRule(cuts.BEFORE_WHITESPACE)
        if self._is_unsplit_bpe and self.space_mark:
            return cuts.between_entries(vocabulary(), self.space_mark)
        if normalizers <= _UNICODE_FORMS and steps == ["Metaspace"]:
            return CutRule(cuts.BEFORE_SPACE if self.splits_words else None)
        if all(map(_keeps_word_starts, self.normalizers)) and steps == ["Metaspace"]:
            return CutRule(cuts.BETWEEN_WORDS if self.splits_words else None)
        return CutRule(None)

    @property
    def _splitting(self) -> patterns.Splitting:
        """The patterns of a byte-level pre-tokenizer. Empty if it has a step of another kind."""
        if _types(self.pre_tokenizers)[-1:] != ["ByteLevel"]:
            return ()
        *steps, last = self.pre_tokenizers
        if last["add_prefix_space"] and _types(steps) not in ([], ["Digits"]):
            return ()
        found = []
        for step in steps:
            match step:
                case {"type": "Digits", "individual_digits": individual}:
                    found.append(r"\p{N}" if individual else r"\p{N}+")
                case {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}:
                    found.append(pattern)
                case {"pattern": {"Regex": patterns.O200K | patterns.LLAMA3 as pattern}} if (
                    step["behavior"] == "Removed" and step["invert"]
                ):
                    found.append(pattern)  # it matches all of a text, so nothing is removed
                case _:
                    return ()
        return (*found, patterns.GPT2) if last["use_regex"] else tuple(found)

    @property
    def _is_plain_bpe(self) -> bool:
        marks = ("continuing_subword_prefix", "end_of_word_suffix")
        return self.model["type"] == "BPE" and not any(map(self.model.get, marks))

    @property
    def _is_unsplit_bpe(self) -> bool:
        """Llama 2's shape: BPE over the whole text, in which no character is unknown."""
        return (
            self._is_plain_bpe
            and self.byte_fallback
            and not self.model["ignore_merges"]
            and all(step["type"] == "Prepend" or _marks_spaces(step) for step in self.normalizers)
            and not self.splits_words
        )

    def _splits_nothing(self, step: Component) -> bool:
        if step["type"] == "Metaspace":
            return not step["split"]
        # Gemma's files split at spaces, after the normaliser has replaced every space.
        return step.get("pattern") == {"String": " "} and any(map(_marks_spaces, self.normalizers))


def _model_options(model: Any) -> Component:
    """A model's type and options, without its vocabulary."""
    kind = type(model).__name__
    if kind != "Unigram":
        return {"type": kind} | {name: getattr(model, name) for name in _MODEL_OPTIONS[kind]}
    state = model.__getstate__()  # this model has no attributes, and its JSON has one list
    options: Component = json.loads(state[: state.index(b"[") + 1] + state[state.rindex(b"]") :])
    return options


def _steps(component: Any, key: str) -> list[Component]:
    return [] if component is None else _flatten(json.loads(component.__getstate__()), key)


def _flatten(step: Component, key: str) -> list[Component]:
    return [s for inner in step[key] for s in _flatten(inner, key)] if key in step else [step]


def _types(steps: list[Component]) -> list[str]:
    return [step["type"] for step in steps]


def _keeps_word_starts(step: Component) -> bool:
    """Whether a step is one of those in the newer files of T5, XLM-R and their relatives."""
    match step:
        case {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " " | "▁"}:
            return True
        case {"type": "Strip", "strip_left": False}:
            return True
    return step["type"] in ("Precompiled", "Lowercase", *_UNICODE_FORMS)


def _is_berts(step: Component) -> bool:
    return step["type"] in ("BertNormalizer", "NFD") or _is_llama_cpps(step)


def _is_llama_cpps(step: Component) -> bool:
    """Whether a step is one of those that llama.cpp adds to BERT's normaliser."""
    return step.get("pattern", {}).get("Regex") in (
        patterns.CPP_BERT_SPACE,
        patterns.CPP_BERT_BEFORE_JAMO,
        patterns.CPP_BERT_MARK,
        patterns.CPP_BERT_DOTTED_I,
    )


def _marks_spaces(step: Component) -> bool:
    return step.get("pattern") == {"String": " "} and step.get("content") == _SPACE_MARK


def _with_options(steps: list[Component]) -> str:
    """Steps as `ByteLevel(use_regex=true)`. An option that is off or empty is left out."""
    described = []
    for step in steps:
        options = []
        for key, value in sorted(step.items()):
            if key == "precompiled_charsmap":
                options.append(f"table={sha256(str(value).encode()).hexdigest()[:12]}")
            elif value and key not in ("type", "trim_offsets"):
                options.append(f"{key}={json.dumps(value, ensure_ascii=False)}")
        described.append(f"{step['type']}({', '.join(options)})" if options else step["type"])
    return ", ".join(described) or "none"


def _describe(step: Component) -> str:
    if step["type"] == "BertNormalizer":
        return "BERT's" + (", lower case" if step.get("lowercase") else "")
    return "SentencePiece's table" if step["type"] == "Precompiled" else str(step["type"])
