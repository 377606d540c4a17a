"""Measures conversations, with the model's chat template or else with its provider's framing."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tokui.analysis.datasets.as_requests import as_request
from tokui.analysis.datasets.labels import Labeller, Labels, MaskSource, TrainingText
from tokui.analysis.datasets.measuring.figures import (
    EXCERPT_CHARACTERS,
    Measured,
    RowChecks,
    RowMeasure,
    RowProblem,
    together_or_alone,
)
from tokui.analysis.datasets.replies import is_plain, is_trained
from tokui.analysis.datasets.rules import RowRule
from tokui.chat.counting import RequestCounter
from tokui.chat.report import INCOMPLETE, ChatOptions, ChatReport, Method, PartKind
from tokui.chat.request import Request
from tokui.chat.templates.attribution import shows_calls
from tokui.chat.templates.rendering import Rendering
from tokui.chat.templates.report import not_in_prompt
from tokui.chat.templates.sandbox import TemplateStoppedError, render_each
from tokui.count import EXACT
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.datasets import Conversation
from tokui.progress import stop_if_cancelled
from tokui.settings import Settings

_MOST_STOPS = 3  # a template that passes its limits on more rows than this ends the run
_MOST_NOTES = 8
_NO_CALLS = "The template leaves out tool calls, so the model never reads or learns them."
_NO_TOOLS = "The template leaves out the tools, so the model never reads their schemas."


class _Turn(NamedTuple):
    """What the problem rules need to know about a message."""

    role: str
    text: str  # with its reasoning and its tool calls
    is_empty: bool


class _RenderedRow(NamedTuple):
    """A conversation that went through the template."""

    text: TrainingText
    turns: list[_Turn]


class ConversationMeasurer:
    """Measures conversations. Its public fields say how all those so far were counted."""

    def __init__(
        self, encoding: Encoding, settings: Settings, options: ChatOptions, checks: RowChecks
    ) -> None:
        self._encoding, self._options, self._checks = encoding, options, checks
        self._template = encoding.chat_template(options.template)
        self._counter = RequestCounter(encoding, settings, options)
        self._stops = 0
        self.trust = EXACT
        self.notes: dict[str, None] = {}
        self.method: Method | None = None
        self.mask: MaskSource | None = None

    def measure(self, chats: Sequence[Conversation]) -> Iterator[Measured]:
        if self._template.sources:
            return self._measure_rendered(chats)
        return map(self._measure_framed, chats)

    def prompt(self, chat: Conversation) -> str:
        """What the model reads of a conversation."""
        if self._template.sources:
            return self._labeller.render(as_request(chat)).prompt
        return self._counter.count(as_request(chat)).prompt

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self._encoding, self._options)

    def _measure_rendered(self, chats: Sequence[Conversation]) -> Iterator[Measured]:
        self.method = Method.TEMPLATE
        if self._template.problem:
            self._note(f"Special tokens such as BOS are guessed: {self._template.problem}.")
        rows = [*self._render(chats)]
        texts = [row.text for row in rows if isinstance(row, _RenderedRow)]
        labelled = iter(together_or_alone(self._labeller.label, texts))
        for chat, row in zip(chats, rows, strict=True):
            if isinstance(row, InputError):
                yield row
            elif isinstance(labels := next(labelled), InputError):
                yield labels
            else:
                yield self._of_labels(chat, row.turns, labels)

    def _render(self, chats: Sequence[Conversation]) -> Iterator[_RenderedRow | InputError]:
        """Render the plain conversations in one job, and the others one by one."""
        plain = [i for i, chat in enumerate(chats) if not chat.others and is_plain(chat.messages)]
        try:
            texts = self._labeller.render_plain([chats[index].messages for index in plain])
            together = dict(zip(plain, texts, strict=True))
        except TemplateStoppedError:
            together = {}  # go one by one, to find the row that the template cannot finish
        for index, chat in enumerate(chats):
            text = together.get(index)
            if text is None:
                yield self._render_alone(chat)
            elif isinstance(text, InputError):
                yield text
            else:
                pairs = ((message["role"], message["content"]) for message in chat.messages)
                yield _RenderedRow(text, [_Turn(r, said, not said.strip()) for r, said in pairs])

    def _render_alone(self, chat: Conversation) -> _RenderedRow | InputError:
        stop_if_cancelled()
        try:
            request = as_request(chat)
            rendering = self._labeller.render(request)
            rendered = self._labeller.find_replies(rendering)
            self._note_left_out(request, rendering)
        except TemplateStoppedError as error:
            self._stops += 1
            if self._stops > _MOST_STOPS:
                raise
            return error
        except InputError as error:
            return error
        self._note_uncounted(not_in_prompt(request, rendered.text))
        self._note(*request.warnings)
        return _RenderedRow(rendered, _turns(request))

    def _of_labels(self, chat: Conversation, turns: list[_Turn], labels: Labels) -> RowMeasure:
        rendered = labels.rendered
        self.mask = rendered.source
        problems: list[RowProblem] = []
        self._checks.check_bos(rendered.text, problems)
        if rendered.has_empty_reply:
            turns = [*turns, _Turn("assistant", "", is_empty=True)]
        if not rendered.trains_end_token and any(map(is_trained, chat.messages)):
            problems.append((RowRule.END_TOKEN_NOT_TRAINED, ""))
        return self._figures(chat, turns, len(labels.tokens), labels.trained, problems)

    def _measure_framed(self, chat: Conversation) -> Measured:
        stop_if_cancelled()
        try:
            report = self._counter.count(as_request(chat))
        except InputError as error:
            return error
        self.method = report.method
        self.trust &= report.trust
        if report.method is Method.OPENAI and report.request.uses_tools:
            self._note("OpenAI does not publish how it counts tools, so those rows are estimates.")
        self._note(*report.warnings)
        self._note_uncounted(report.uncounted)
        replies = _framed_replies(report, chat)
        return self._figures(chat, _turns(report.request), report.tokens, replies, [])

    def _figures(
        self,
        chat: Conversation,
        turns: Sequence[_Turn],
        count: int,
        replies: Sequence[range],
        problems: list[RowProblem],
    ) -> RowMeasure:
        answers = [turn for turn in turns if turn.role == "assistant"]
        if not answers:
            problems.append((RowRule.NO_ASSISTANT_TURN, ""))
        elif any(turn.is_empty for turn in answers):
            problems.append((RowRule.EMPTY_REPLY, ""))
        if special := self._encoding.find_special_strings("\n".join([t.text for t in turns])):
            problems.append((RowRule.SPECIAL_TOKEN, special[0][0]))
        limit = self._checks.max_length
        return RowMeasure(
            length=count,
            tokens=count,
            trained=sum(map(len, replies)),
            cut=0 if limit is None else max(count - limit, 0),
            trained_cut=self._checks.check_replies(replies, problems),
            problems=problems,
            digest=hash(json.dumps(chat, sort_keys=True)),
            excerpt=next((t.text for t in turns if t.role == "user"), "")[:EXCERPT_CHARACTERS],
        )

    def _note_left_out(self, request: Request, rendering: Rendering) -> None:
        """Render again without the tools and without the calls, to see if they were printed."""
        has_calls = any(message.calls for message in request.messages)
        if has_calls and _NO_CALLS not in self.notes and not shows_calls(rendering):
            self._note(_NO_CALLS)
        if rendering.variables["tools"] and _NO_TOOLS not in self.notes:
            without = render_each(rendering.source, [rendering.variables | {"tools": None}])
            if without == [rendering.prompt]:
                self._note(_NO_TOOLS)

    def _note_uncounted(self, left_out: Sequence[str]) -> None:
        if left_out:
            self.trust &= INCOMPLETE
            self._note(*(f"Not counted in some rows: {what}." for what in left_out))

    def _note(self, *notes: str) -> None:
        for note in notes:
            if len(self.notes) < _MOST_NOTES:
                self.notes[note] = None


def _turns(request: Request) -> list[_Turn]:
    turns = []
    for message in request.messages:
        said = "\n".join(message.pieces).strip()
        turns.append(_Turn(message.role, f"{said}\n{message.reasoning}".rstrip(), not said))
    return turns


def _framed_replies(report: ChatReport, chat: Conversation) -> list[range]:
    """Where the replies are under a framing that has no ids. Each has one end token.

    The framing's tokens are spread evenly over the messages, as OpenAI's are.
    """
    trained = {number for number, message in enumerate(chat.messages, 1) if is_trained(message)}
    parts = [part for part in report.parts if part.kind is not PartKind.FRAMING]
    framing = report.tokens - sum(part.tokens for part in parts)
    replies, position = [], 0
    for index, part in enumerate(parts, 1):
        position += part.tokens
        if part.number in trained:
            end = position + framing * index // len(parts)
            replies.append(range(end - part.tokens - 1, end))
    return replies
