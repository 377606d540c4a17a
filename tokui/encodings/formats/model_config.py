"""The files that transformers keeps beside a vocabulary: settings, special tokens and templates."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tokui.encodings.adapters.added_tokens import add_to_tokenizer
from tokui.encodings.base import Encoding
from tokui.encodings.chat_template import ChatTemplate, listed_templates, named_tokens
from tokui.encodings.formats.reading import read_json, read_text
from tokui.encodings.tokens import AddedToken
from tokui.errors import InputError

_SETTINGS = "tokenizer_config.json"
_SPECIAL_TOKENS = "special_tokens_map.json"
_ADDED_TOKENS = "added_tokens.json"
_SENTENCE_SETTINGS = "sentence_bert_config.json"
_TEMPLATES = {
    "default": "chat_template.jinja",
    "tool_use": "additional_chat_templates/tool_use.jinja",
}
# Every file that is read beside a vocabulary. Each is optional.
CONFIG_FILES = (_SETTINGS, _SPECIAL_TOKENS, _ADDED_TOKENS, _SENTENCE_SETTINGS, *_TEMPLATES.values())

_NO_LIMIT = 10**9  # transformers writes 1e30 for a model with no known limit
_OPTIONS = ("special", "lstrip", "rstrip", "single_word", "normalized")
_USUAL_ROLES = tuple(f"{r}_token" for r in ("bos", "eos", "unk", "sep", "pad", "cls", "mask"))
_USUAL_PADS = ("[PAD]", "<pad>")
_BERT_OPTIONS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
# transformers takes a tokenizer.json of these classes as it is, apart from the added tokens.
_PLAIN_CLASSES = ("PreTrainedTokenizerFast", "TokenizersBackend")


@dataclass(frozen=True, slots=True)
class ModelConfig:
    """What the files beside a vocabulary say."""

    settings: Mapping[str, Any] = field(default_factory=dict)  # with special_tokens_map.json
    templates: Mapping[str, str] = field(default_factory=dict)
    numbered_tokens: Sequence[AddedToken] = ()  # the added tokens that have an id

    @property
    def tokens(self) -> dict[str, str]:
        """The special tokens that have a role, such as `bos_token`."""
        return named_tokens(self.settings)

    def added_tokens(self) -> list[AddedToken]:
        """The tokens that have an id in the files, in order, and then the other special tokens."""
        named = {token.content: token for token in self._special_tokens()}
        numbered = [
            token._replace(special=token.special or token.content in named)
            for token in self.numbered_tokens
        ]
        contents = {token.content for token in numbered}
        return numbered + [token for content, token in named.items() if content not in contents]

    def apply(self, tokenizer: Any, defaults: Iterable[AddedToken] = ()) -> None:
        """Change a `tokenizers.Tokenizer` as transformers would. `defaults` are added first."""
        add_to_tokenizer(tokenizer, defaults)
        if self.settings.get("tokenizer_class") not in _PLAIN_CLASSES:
            self._apply_options(tokenizer)
        present = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
        # Only added_tokens_decoder changes the options of a token that is already there.
        overrides = "added_tokens_decoder" in self.settings
        add_to_tokenizer(
            tokenizer,
            (
                token
                for token in self.added_tokens()
                if token.content not in present or (overrides and token.id is not None)
            ),
        )

    def added_id(self, end: str, tokenizer: Any) -> list[int]:
        """The id that the settings ask to add at one `end` of a text, "bos" or "eos", if any."""
        content = self.tokens.get(f"{end}_token") if self.settings.get(f"add_{end}_token") else None
        id = None if content is None else tokenizer.token_to_id(content)
        return [] if id is None else [id]

    def describe(self, encoding: Encoding) -> Encoding:
        """The encoding with its chat template, pad token and maximum length."""
        tokens = {**encoding.template.tokens, **self.tokens}
        # Older configs name no pad token, and leave it to the default of the tokenizer's class.
        usual = next((token for token in _USUAL_PADS if token in encoding.special_tokens), None)
        default = None if "pad_token" in self.settings else usual
        length = self.settings.get("model_max_length")
        info = replace(
            encoding.info,
            pad_token=tokens.get("pad_token", encoding.info.pad_token or default),
            max_length=length if type(length) is int and 0 < length < _NO_LIMIT else None,
        )
        return encoding.changed(info=info, template=ChatTemplate(self.templates, tokens))

    def _apply_options(self, tokenizer: Any) -> None:
        pre_tokenizer, normalizer = tokenizer.pre_tokenizer, tokenizer.normalizer
        prefix_space = self.settings.get("add_prefix_space")
        if type(pre_tokenizer).__name__ == "ByteLevel" and isinstance(prefix_space, bool):
            pre_tokenizer.add_prefix_space = prefix_space
        is_llama = str(self.settings.get("tokenizer_class")).startswith("LlamaTokenizer")
        if type(pre_tokenizer).__name__ == "Metaspace" and is_llama and prefix_space is False:
            pre_tokenizer.prepend_scheme = "never"
        if type(normalizer).__name__ == "BertNormalizer":
            for key, attribute in _BERT_OPTIONS.items():
                if isinstance(value := self.settings.get(key), bool):
                    setattr(normalizer, attribute, value)

    def _special_tokens(self) -> Iterator[AddedToken]:
        """The special tokens in the order in which transformers adds them."""
        roles = dict.fromkeys(role for role in (*_USUAL_ROLES, *self.tokens) if role in self.tokens)
        values = [self.settings.get(role) or self.tokens[role] for role in roles]
        for key in ("extra_special_tokens", "additional_special_tokens"):
            if isinstance(listed := self.settings.get(key), list):
                values += listed
        for value in values:
            if token := _added_token(value, special=True):
                yield token._replace(special=True)


def read_model_config(folder: Path) -> ModelConfig:
    settings = _read_object(folder / _SETTINGS)
    if "added_tokens_decoder" in settings:  # transformers then ignores the two older files
        listed = settings["added_tokens_decoder"]
        pairs = listed.items() if isinstance(listed, dict) else [(None, None)]
        numbered = _numbered(pairs, f"{folder / _SETTINGS}: added_tokens_decoder")
    else:
        settings |= _read_object(folder / _SPECIAL_TOKENS)
        special = ModelConfig(settings).added_tokens()
        numbered = _numbered(
            (
                (id, {"content": content, "special": any(t.content == content for t in special)})
                for content, id in _read_object(folder / _ADDED_TOKENS).items()
            ),
            str(folder / _ADDED_TOKENS),
        )
    if length := _read_object(folder / _SENTENCE_SETTINGS).get("max_seq_length"):
        settings["model_max_length"] = length  # sentence-transformers cuts each text there
    templates = {
        name: read_text(folder / filename)
        for name, filename in _TEMPLATES.items()
        if os.path.isfile(folder / filename)  # noqa: PTH113
    }
    if "default" not in templates:
        templates = listed_templates(settings) | templates
    return ModelConfig(settings, templates, numbered)


def _numbered(pairs: Iterable[tuple[object, object]], where: str) -> list[AddedToken]:
    """The tokens of pairs of an id and a token, in order of id."""
    tokens = {}
    for id, value in pairs:
        token = _added_token(value, special=False)
        if token is None or not re.fullmatch("[0-9]{1,8}", str(id)):
            raise InputError(f"{where} has an entry that is not a token with its id")
        tokens[int(str(id))] = token
    return [token._replace(id=id) for id, token in sorted(tokens.items())]


def _added_token(value: object, *, special: bool) -> AddedToken | None:
    """A token as the files write it: its text, or an object with its text and options."""
    match value:
        case str(content) if content:
            return AddedToken(content, special=special)
        case {"content": str(content), **rest} if content:
            special = bool(rest.get("special", special))
            options = {"normalized": not special, **rest, "special": special}
            return AddedToken(content, None, *(bool(options.get(name)) for name in _OPTIONS))
    return None


def _read_object(path: Path) -> dict[str, Any]:
    content = read_json(path) if os.path.isfile(path) else {}  # noqa: PTH113
    return content if isinstance(content, dict) else {}
