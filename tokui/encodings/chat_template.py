"""A model's chat template, and the special tokens that it may use."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tokui.errors import InputError


@dataclass(frozen=True, slots=True)
class ChatTemplate:
    """A model's chat templates, and the special tokens that they may use."""

    sources: Mapping[str, str] = field(default_factory=dict)  # by name; empty if it has none
    tokens: Mapping[str, str] = field(default_factory=dict)  # bos_token, eos_token and the like
    problem: str | None = None  # why the model's template could not be fetched
    assumption: str | None = None  # why the model may get its prompt from another template
    window: int | None = None  # the most tokens that the model takes

    @property
    def guess(self) -> str | None:
        """What had to be guessed, so that a count with this template is only assumed."""
        if self.problem:
            return f"Special tokens such as bos_token are guessed: {self.problem}"
        return self.assumption

    def source(self, *, tools: bool) -> str:
        """The template that transformers would choose."""
        name = "tool_use" if tools and "tool_use" in self.sources else "default"
        if name not in self.sources:
            names = ", ".join(self.sources)
            raise InputError(
                f"no chat template is the default ({names})", cure="give one with --template"
            )
        return self.sources[name]


def own_templates(text: str) -> dict[str, str]:
    """The templates in a user's file, which is a template itself or a config that has one."""
    try:
        config = json.loads(text)
    except (ValueError, RecursionError):
        config = None
    return (listed_templates(config) if isinstance(config, dict) else {}) or {"default": text}


def listed_templates(config: Mapping[str, Any]) -> dict[str, str]:
    """The templates in a tokenizer_config.json, by name."""
    listed = config.get("chat_template")
    sources = {}
    for entry in listed if isinstance(listed, list) else [{"name": "default", "template": listed}]:
        match entry:
            case {"name": str(name), "template": str(source)}:
                sources[name] = source
    return sources


def named_tokens(config: Mapping[str, Any]) -> dict[str, str]:
    """The special tokens in a tokenizer_config.json, by role, such as `bos_token`."""
    extra = config.get("extra_special_tokens")
    tokens = {}
    for name, value in {**config, **(extra if isinstance(extra, dict) else {})}.items():
        match value:
            case str(text) | {"content": str(text)} if name.endswith("_token"):
                tokens[name] = text
    return tokens
