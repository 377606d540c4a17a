"""Training labels: which tokens of a conversation are trained, and which are masked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from functools import cache, partial
from typing import Any, NamedTuple

from tokui.analysis.datasets.many_texts import WordCache
from tokui.analysis.ids import IGNORED_LABEL
from tokui.chat.formats.common.turns import is_plain_turn
from tokui.chat.report import ChatOptions
from tokui.chat.request import Message, Request
from tokui.chat.templates.attribution import TextKind, TextPlace, find_places
from tokui.chat.templates.rendering import Rendering, render_request, template_variables
from tokui.chat.templates.replies import ReplyFinder, reply_finder
from tokui.chat.templates.report import TemplateLoss, not_in_prompt, template_losses
from tokui.chat.templates.sandbox import (
    TemplateError,
    TemplateOutput,
    TemplateStoppedError,
    render_outputs,
)
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import Tokens
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled
from tokui.text.utf8 import size

_MOST_STOPS = 3  # a template that passes its limits on more rows than this ends the run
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
    source: MaskSource | None = None  # None for a text that no template printed
    trains_end_token: bool = True  # or has no reply that is trained
    has_empty_reply: bool = False  # the template printed nothing of a reply
    losses: Sequence[TemplateLoss] = ()
    uncounted: Sequence[str] = ()
    no_mask: str = ""  # why nothing is marked as trained, if a mask could not be shown to be right
    note: str = ""


class Labels(NamedTuple):
    """The tokens of a conversation, each of them either trained or masked."""

    rendered: TrainingText
    tokens: Tokens
    trained: Sequence[range]  # indexes of tokens; the ranges are in order and do not overlap
    max_length: int | None = None  # truncation cuts the tokens after these

    @property
    def ids(self) -> list[int]:
        return list(self.tokens.ids)

    @property
    def labels(self) -> list[int]:
        """For each token, its id if it is trained, and otherwise -100."""
        labels = [IGNORED_LABEL] * len(self.tokens)
        for run in self.trained:
            labels[run.start : run.stop] = self.tokens.ids[run.start : run.stop]
        return labels

    @property
    def trained_tokens(self) -> int:
        return sum(map(len, self.trained))

    @property
    def warnings(self) -> list[str]:
        if self.rendered.no_mask:
            return [f"No mask is given, because {self.rendered.no_mask}."]
        if not self.trained and self.rendered.source:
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
            "mask": self.rendered.source and self.rendered.source.value,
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
        self._given, self.encoding = encoding, encoding.configured(special=True)
        self._count = self.encoding.configured(bos_eos=False).count
        self._words = WordCache(self.encoding)
        self._options = replace(options, generation_prompt=False)
        self._shared = template_variables(Request(()), self.template, self._options)
        self._stops = 0

    def render(self, request: Request) -> TrainingText:
        """Render any request, as `tokui chat` does with no generation prompt."""
        rendering = render_request(request, self.template, self._options)
        if rendering.prompt != rendering.whole:
            raise InputError("labels need finished replies", cure="remove continue_final_message")
        output: TemplateOutput | TemplateError = TemplateOutput(rendering.prompt, ())
        if _has_tags(rendering.source):
            (output,) = render_outputs(rendering.source, [rendering.variables])
        if isinstance(output, TemplateError):
            raise output
        return self._by_markers(request, rendering, output)

    def render_many(self, requests: Sequence[Request]) -> Iterator[TrainingText | InputError]:
        """Render the plain conversations in one job, and the others one by one."""
        plain = {i: [m.written for m in r.messages] for i, r in enumerate(requests) if _is_plain(r)}
        together = {}
        if plain:
            source = self.template.source(tools=False)
            finder = reply_finder(source, self._shared, self._given)
            with suppress(TemplateStoppedError):  # one by one, the row at fault is found
                variables = [{"messages": messages} for messages in plain.values()]
                outputs = render_outputs(source, variables, self._shared)
                together = dict(zip(plain, outputs, strict=True))
        for index, request in enumerate(requests):
            output = together.get(index)
            if not isinstance(output, TemplateOutput):
                yield self._or_error(partial(self.render, request))
            elif places := finder.plain_places(request.messages, output.text):
                yield _marked(source, output, request.messages, places, finder)
            else:
                own = self._shared | {"messages": plain[index]}
                turns = [[message] for message in request.messages]
                rendering = Rendering(source, own, turns, output.text, output.text)
                yield self._or_error(partial(self._by_markers, request, rendering, output))

    def label(self, texts: Sequence[TrainingText]) -> list[Labels]:
        tokenizer = self._words if len(texts) > 1 else self.encoding
        tokens = tokenizer.tokenize_many([rendered.text for rendered in texts])
        opening = len(self.encoding.frame[0])
        return [
            Labels(rendered, own, _trained_runs(rendered, own, opening))
            for rendered, own in zip(texts, tokens, strict=True)
        ]

    def _or_error(self, render: Callable[[], TrainingText]) -> TrainingText | InputError:
        stop_if_cancelled()
        try:
            return render()
        except InputError as error:
            self._stops += isinstance(error, TemplateStoppedError)
            if self._stops > _MOST_STOPS:
                raise
            return error

    def _by_markers(
        self, request: Request, rendering: Rendering, output: TemplateOutput
    ) -> TrainingText:
        found, source = find_places(rendering), rendering.source
        if found:
            finder = reply_finder(source, rendering.variables, self._given)
            speakers = [turn[-1] for turn in rendering.turns]
            marked = _marked(source, output, speakers, found.places, finder)
        else:
            why = "tokui cannot tell where the template prints each message"
            marked = TrainingText(output.text, (), _mask_source(source), no_mask=why)
        losses = template_losses(request, rendering, found, self._count)
        return marked._replace(losses=losses, uncounted=not_in_prompt(request, output.text))


def label_request(request: Request, encoding: Encoding, options: ChatOptions) -> Labels:
    """Mark each token of a request as trained or masked. No generation prompt is added."""
    if request.is_plain_text and request.messages[0].texts[0].lstrip().startswith(("{", "[{")):
        raise InputError(
            "this JSON is not a chat request, so it has no labels",
            cure="write it as a list of messages; `tokui chat --labels` also reads a dataset's row",
        )
    labeller = Labeller(encoding, options)
    if (rendered := labeller.render(request)).no_mask:
        raise InputError(f"no mask is given, because {rendered.no_mask}")
    return labeller.label([rendered])[0]


def _is_plain(request: Request) -> bool:
    has_more = request.settings or request.unread or request.tools or "tools" in request.written
    return not has_more and all(is_plain_turn(message.written) for message in request.messages)


def _marked(
    source: str,
    output: TemplateOutput,
    speakers: Sequence[Message],
    places: Sequence[TextPlace],
    finder: ReplyFinder,
) -> TrainingText:
    """Choose the trained parts of a prompt. `speakers` has a message for each of its turns."""
    text, mask = output.text, _mask_source(source)
    found = [*finder.find(text, places)]
    replies: list[Sequence[int]] = [r[:2] for r in found if speakers[r.places[0].turn].trained]
    if mask is MaskSource.TAGS:
        skipped = [reply for reply in found if not speakers[reply.places[0].turn].trained]
        replies = [
            (start, end)
            for start, end in output.generated
            if not any(start < reply.end and reply.start < end for reply in skipped)
        ]
        for place in (p for p in places if not p.message or p.message.role != "assistant"):
            if any(max(start, place.start) < min(end, place.end) for start, end in replies):
                whose = place.message.title if place.message else "a tool's description"
                return TrainingText(text, (), mask, no_mask=f"the template's tags train {whose}")
    said = {
        place.turn
        for reply in found
        for place in reply.places
        if place.kind is not TextKind.REASONING and text[place.start : place.end].strip()
    }
    is_empty = len(said) < sum(message.role == "assistant" for message in speakers)
    ends = not replies or finder.has_end_token(text[replies[-1][0] : replies[-1][1]])
    return TrainingText(text, replies, mask, ends, is_empty, note=finder.note)


def _mask_source(source: str) -> MaskSource:
    return MaskSource.TAGS if _has_tags(source) else MaskSource.TURNS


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
