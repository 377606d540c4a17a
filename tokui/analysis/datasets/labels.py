"""Training labels: which tokens of a conversation are trained, and which are masked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from tokui.analysis.datasets.replies import Messages, ReplyFinder
from tokui.analysis.datasets.word_cache import WordCache
from tokui.chat.report import ChatOptions
from tokui.chat.request import Request
from tokui.chat.templates.rendering import Rendering, render_request
from tokui.chat.templates.sandbox import TemplateError, TemplateOutput, render_outputs
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.errors import InputError
from tokui.text.utf8 import size

MASKED = -100  # the label that a trainer's loss ignores
_GENERATION_TAG = re.compile(r"\{%[-+]?\s*generation\s*[-+]?%\}")


class MaskSource(StrEnum):
    """What decided which tokens are trained. The values are what `--json` prints."""

    TAGS = "generation-tags"
    TURNS = "assistant-turns"

    @property
    def explanation(self) -> str:
        if self is MaskSource.TAGS:
            return "The mask comes from the template's {% generation %} tags, as in transformers."
        return (
            "The template has no {% generation %} tags, so the mask was worked out from the "
            "assistant's turns: each reply and its end token are trained."
        )


class TrainingText(NamedTuple):
    """A conversation as its template prints it for training."""

    text: str
    replies: Sequence[Sequence[int]]  # the start and the end of each trained part, in characters
    source: MaskSource
    trains_end_token: bool
    has_empty_reply: bool  # the template printed nothing of a reply but its end token


@dataclass(frozen=True, slots=True)
class Labels:
    """The tokens of a conversation, each of them either trained or masked."""

    rendered: TrainingText
    tokens: Tokens
    trained: Sequence[range]  # indexes of tokens; the ranges are in order and do not overlap

    @property
    def ids(self) -> list[int]:
        return list(self.tokens.ids)

    @property
    def labels(self) -> list[int]:
        """For each token, its id if it is trained, and otherwise -100."""
        labels = [MASKED] * len(self.tokens)
        for run in self.trained:
            labels[run.start : run.stop] = self.tokens.ids[run.start : run.stop]
        return labels

    @property
    def trained_tokens(self) -> int:
        return sum(map(len, self.trained))

    @property
    def warnings(self) -> list[str]:
        if not self.trained:
            return ["No token is trained: the prompt has no reply from the assistant."]
        if not self.rendered.trains_end_token:
            return ["No end token is trained after the last reply, so the model will not stop."]
        return []

    def as_data(self) -> dict[str, Any]:
        """The fields that `chat --labels` adds to its JSON."""
        return {
            "ids": self.ids,
            "labels": self.labels,
            "trained_tokens": self.trained_tokens,
            "mask": self.rendered.source.value,
        }


class Labeller:
    """Renders conversations with one chat template, and labels their tokens."""

    def __init__(self, encoding: Encoding, options: ChatOptions) -> None:
        self.template = encoding.chat_template(options.template)
        if not self.template.sources:
            cause = self.template.problem or f"{encoding.name} has none"
            raise InputError(
                f"labels need a chat template, and {cause}",
                cure="choose a model that has one, or give one with --template",
            )
        encoding.require_ids()
        self.encoding = encoding.configured(special=True)
        self._words = WordCache(self.encoding)
        self._options = replace(options, generation_prompt=False)
        self._shared = {
            **self.template.tokens,
            "documents": None,
            "add_generation_prompt": False,
            **options.arguments,
            "tools": None,
        }
        self._finder = cache(lambda source: ReplyFinder(source, self._shared, self.encoding))

    def render_plain(self, conversations: Sequence[Messages]) -> list[TrainingText | TemplateError]:
        """Render many conversations in one job. Each must have only roles and texts."""
        source = self.template.source(tools=False)
        variables = [{"messages": messages} for messages in conversations]
        outputs = render_outputs(source, variables, self._shared)
        return [
            output if isinstance(output, TemplateError) else self._marked(source, output, each, {})
            for output, each in zip(outputs, conversations, strict=True)
        ]

    def render(self, request: Request) -> Rendering:
        """Render any request, as `tokui chat` does with no generation prompt."""
        return render_request(request, self.template, self._options)

    def find_replies(self, rendered: Rendering) -> TrainingText:
        source, variables = rendered.source, rendered.variables
        if rendered.prompt != rendered.whole:
            raise InputError("labels need finished replies", cure="remove continue_final_message")
        output = TemplateOutput(rendered.prompt, ())
        if _has_tags(source):
            (again,) = render_outputs(source, [variables])
            if isinstance(again, TemplateError):
                raise again
            output = again
        own = {k: v for k, v in variables.items() if k != "messages" and v != self._shared.get(k)}
        return self._marked(source, output, variables["messages"], own)

    def label(self, texts: Sequence[TrainingText]) -> list[Labels]:
        tokenizer = self._words if len(texts) > 1 else self.encoding
        tokens = tokenizer.tokenize_many([rendered.text for rendered in texts])
        opening = len(self.encoding.frame[0])
        return [
            Labels(rendered, own, _trained_runs(rendered, own, opening))
            for rendered, own in zip(texts, tokens, strict=True)
        ]

    def _marked(
        self, source: str, output: TemplateOutput, messages: Messages, others: Mapping[str, Any]
    ) -> TrainingText:
        finder = self._finder(source)
        text, replies = output
        mask = MaskSource.TAGS if _has_tags(source) else MaskSource.TURNS
        if mask is MaskSource.TURNS:
            replies = finder.find(messages, text, others)
        ends = bool(replies) and finder.has_end_token(text[replies[-1][0] : replies[-1][1]])
        is_empty = any(finder.is_empty(text[start:end]) for start, end in _joined(replies, text))
        return TrainingText(text, replies, mask, ends, is_empty)


def label_request(request: Request, encoding: Encoding, options: ChatOptions) -> Labels:
    """Mark each token of a request as trained or masked. No generation prompt is added."""
    if request.is_plain_text and request.messages[0].texts[0].lstrip().startswith(("{", "[{")):
        raise InputError(
            "this JSON is not a chat request, so it has no labels",
            cure="write it as a list of messages; `tokui chat --labels` also reads a dataset's row",
        )
    labeller = Labeller(encoding, options)
    return labeller.label([labeller.find_replies(labeller.render(request))])[0]


def _joined(replies: Sequence[Sequence[int]], text: str) -> list[list[int]]:
    """The replies, as one where a template has several generation blocks in a row."""
    joined: list[list[int]] = []
    for start, end in replies:
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1][1] = end
        else:
            joined.append([start, end])
    return joined


@cache
def _has_tags(source: str) -> bool:
    return _GENERATION_TAG.search(source) is not None


def _trained_runs(rendered: TrainingText, tokens: Tokens, opening: int) -> list[range]:
    """As in transformers, a token is trained if any part of it lies in a reply."""
    text = rendered.text
    runs: list[range] = []
    character = byte = 0
    for start, end in sorted(map(tuple, rendered.replies)):
        byte += size(text[character:start])
        character, last_byte = start, byte + size(text[start:end])
        # A token that the tokenizer adds before a word has no bytes, and belongs to that word.
        first = min(bisect_right(tokens.ends, byte), bisect_left(tokens.starts, byte))
        first = max(first, runs[-1].stop if runs else opening)
        if run := range(first, bisect_left(tokens.starts, last_byte)):
            runs.append(run)
    return runs
