"""Counts a batch of rows, and finds the problems of each. Several threads may do this at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, TypeVar

from tokui.analysis.datasets.labels import Labeller, Labels, MaskSource, TrainingText
from tokui.analysis.datasets.report import RowRule
from tokui.chat.counting import RequestCounter
from tokui.chat.formats.training_rows import (
    LABELS,
    MEDIA,
    Example,
    PlainExample,
    TrainingRow,
    quoted_name,
)
from tokui.chat.report import INCOMPLETE, ChatOptions, ChatReport, Method
from tokui.chat.request import Message, Request, UnreadField
from tokui.chat.templates.report import doubled_bos
from tokui.count import EXACT, assumed, counted, estimate
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.datasets import DatasetFile, RowContent, columns_of
from tokui.progress import stop_if_cancelled
from tokui.settings import Settings

LABEL_BITS = 24
_EXCERPT_CHARACTERS = 60
_MOST_NOTES = 8
_MOST_COLUMNS = 1000  # that are remembered
_NO_MASK = estimate("some rows have no mask, so their trained tokens are missing")
_OTHER_MODEL = estimate("some rows are for a model with another tokenizer than the first row's")

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class RowProblem(NamedTuple):
    """A problem of one row."""

    rule: RowRule
    detail: str = ""  # such as the special token that was found
    tokens: int = 0  # how many were dropped, or are unknown


class RowMeasure(NamedTuple):
    """The figures of one row."""

    length: int  # of the longer side, if the row has a chosen and a rejected one
    tokens: int
    trained: int
    cut: int  # tokens past the maximum length
    trained_cut: int
    problems: Sequence[RowProblem]
    digest: int  # the same for rows with the same content
    excerpt: str
    label: int = 0  # a short digest of the row's label

    def plus(self, other: "RowMeasure") -> "RowMeasure":
        """The figures of a row that has two sides."""
        problems = {problem.rule: problem for problem in (*other.problems, *self.problems)}
        same = [RowProblem(RowRule.SAME_PAIR)] if self.digest == other.digest else []
        return RowMeasure(
            max(self.length, other.length),
            self.tokens + other.tokens,
            self.trained + other.trained,
            self.cut + other.cut,
            self.trained_cut + other.trained_cut,
            [*problems.values(), *same],
            hash((self.digest, other.digest)),
            self.excerpt,
        )


Measured = RowMeasure | InputError


class RowText(NamedTuple):
    """A row as the model reads it."""

    text: str
    special: bool  # whether special tokens are read in it
    labels: Callable[[], tuple[Labels, Encoding]] | None  # None if its ids are not known
    has_guessed_markers: bool = False


class RowMeasurer:
    """Measures rows with one encoding. Its public fields say how all those so far were counted."""

    def __init__(
        self,
        encoding: Encoding,
        settings: Settings,
        options: ChatOptions,
        max_length: int | None,
        encoding_for: Callable[[Request], Encoding] | None = None,
    ) -> None:
        self._encoding_for = encoding_for
        self._encoding, self._options, self._limit = encoding, options, max_length
        self._template = encoding.chat_template(options.template)
        self._bos = self._template.tokens.get("bos_token", "")
        self._counter = RequestCounter(encoding, settings, options)
        self.trust = EXACT
        self.notes: dict[str, None] = {}
        self.uncounted: dict[str, None] = {}
        self.method: Method | None = None
        self.mask: MaskSource | None = None

    def measure(self, file: DatasetFile, values: Sequence[Any]) -> list[Measured]:
        """The figures of each row, or the reason why it cannot be counted."""
        rows = [_content(file, value) for value in values]
        examples = [example for row in rows if isinstance(row, tuple) for example in row[0]]
        measured = self._measure_examples(examples)
        columns = columns_of(values)
        if len(file.columns) < _MOST_COLUMNS:
            file.columns = file.columns | columns
        if len(columns) <= 1 and all(isinstance(row, tuple) and not row[0][1:] for row in rows):
            return measured
        following, has_labels = iter(measured), TrainingRow(columns).has_any(LABELS)
        measured = []
        for value, row in zip(values, rows, strict=True):
            one = (
                reduce(_both, [next(following) for _ in row[0]]) if isinstance(row, tuple) else row
            )
            if isinstance(row, tuple) and isinstance(one, RowMeasure) and (row[1] or has_labels):
                one = self._with_columns(one, TrainingRow(value), row[1])
            measured.append(one)
        return measured

    def text(self, file: DatasetFile, value: Any) -> RowText:
        """What the model reads of a row. Of two sides, this is the longer one."""
        examples, _ = file.read(value)
        sides = self._measure_examples(examples) if examples[1:] else []
        lengths = [side.length if isinstance(side, RowMeasure) else 0 for side in sides] or [0]
        example = examples[lengths.index(max(lengths))]
        if isinstance(example, PlainExample):
            labels = partial(self._text_labels, example) if self._encoding.has_ids else None
            return RowText(example.text, self._encoding.special, labels)
        if not self._template.sources:
            return RowText(
                self._counter.count(example).prompt, True, None, has_guessed_markers=True
            )
        rendered = self._labeller.render(example)
        return RowText(rendered.text, True, partial(self._chat_labels, rendered))

    def _text_labels(self, example: PlainExample) -> tuple[Labels, Encoding]:
        tokens, (measure,) = self._encoding.tokenize(example.text), self._of_texts([example])
        trained = [run] if (run := range(len(tokens) - measure.trained, len(tokens))) else []
        return Labels(TrainingText(example.text, ()), tokens, trained, self._limit), self._encoding

    def _chat_labels(self, rendered: TrainingText) -> tuple[Labels, Encoding]:
        (labels,) = self._labeller.label([rendered])
        return labels._replace(max_length=self._limit), self._labeller.encoding

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self._encoding, self._options)

    def _with_columns(
        self, row: RowMeasure, value: TrainingRow, unread: Sequence[UnreadField]
    ) -> RowMeasure:
        """Take in the row's label, and the columns that were not counted."""
        for column in unread:
            holds = "holds media" if column.name.lower() in MEDIA else "may hold training text"
            self._note_uncounted([f"the column {quoted_name(column.name)}, which {holds}"])
        label, _ = value.cell(value.first(*LABELS))
        digest = hash((row.digest, *(c.value for c in unread))) if unread else row.digest
        return row._replace(digest=digest, label=hash(str(label).lower()) % (1 << LABEL_BITS))

    def _measure_examples(self, examples: Sequence[Example]) -> list[Measured]:
        texts = [each for each in examples if isinstance(each, PlainExample)]
        of_texts = _together_or_alone(self._of_texts, texts)
        if len(texts) == len(examples):
            return of_texts
        chats = [each for each in examples if isinstance(each, Request)]
        if (own := self._encoding_for) and {own(c).name for c in chats} - {self._encoding.name}:
            self.trust &= _OTHER_MODEL
        of_chats = self._rendered(chats) if self._template.sources else map(self._framed, chats)
        results = {PlainExample: iter(of_texts), Request: of_chats}
        return [next(results[type(each)]) for each in examples]

    def _of_texts(self, examples: Sequence[PlainExample]) -> list[RowMeasure]:
        encoding, texts = self._encoding, [text for text, _ in examples]
        ids = encoding.encode_many(texts) if encoding.unknown_ids else []
        counts = [*map(len, ids)] or encoding.count_many(texts)
        prompts = iter(encoding.count_many([t[:at] for t, at in examples if at is not None]))
        limit, closing = self._limit, len(encoding.frame[1])
        measures: list[RowMeasure] = []
        for (text, reply_start), count in zip(examples, counts, strict=True):
            problems = self._unknown(ids[len(measures)]) if ids else []
            cut = 0 if limit is None else max(count - limit, 0)
            if reply_start is None:
                trained, trained_cut = count, cut
                if not text or text.isspace():
                    problems.append(RowProblem(RowRule.EMPTY_TEXT))
            else:
                reply = range(next(prompts) - closing, count)
                trained, trained_cut = len(reply), self._trained_cut([reply], problems)
                if not text[reply_start:].strip():
                    problems.append(RowProblem(RowRule.EMPTY_REPLY))
                elif len(reply) <= closing:
                    problems.append(RowProblem(RowRule.REPLY_NOT_TRAINED))
            if special := encoding.find_special_strings(text):
                if doubled_bos(text, encoding, self._bos):
                    problems.append(RowProblem(RowRule.DOUBLED_BOS, self._bos))
                if not encoding.special:  # with --special, the user says that they are meant
                    problems.append(RowProblem(RowRule.SPECIAL_TOKEN, special[0][0]))
            # Python hashes a string's stored bytes, which can be the same for two lengths.
            digest, excerpt = hash((len(text), reply_start, text)), text[:_EXCERPT_CHARACTERS]
            measures.append(
                RowMeasure(count, count, trained, cut, trained_cut, problems, digest, excerpt)
            )
        return measures

    def _rendered(self, requests: Sequence[Request]) -> Iterator[Measured]:
        """Measure conversations with the chat template."""
        self.method = Method.TEMPLATE
        if guess := self._template.guess:
            self.trust &= assumed(guess)
            self._note(f"{guess}.")
        rows = [*self._labeller.render_many(requests)]
        texts = [row for row in rows if isinstance(row, TrainingText)]
        labelled = iter(_together_or_alone(self._labeller.label, texts))
        for request, row in zip(requests, rows, strict=True):
            labels = row if isinstance(row, InputError) else next(labelled)
            yield labels if isinstance(labels, InputError) else self._of_labels(request, labels)

    def _of_labels(self, request: Request, labels: Labels) -> RowMeasure:
        rendered, problems = labels.rendered, self._unknown(labels.tokens.ids)
        self.mask = rendered.source
        self._note(*request.warnings, *filter(None, [rendered.note]))
        self._note_uncounted(rendered.uncounted)
        if doubled_bos(rendered.text, self._encoding, self._bos):
            problems.append(RowProblem(RowRule.DOUBLED_BOS, self._bos))
        if losses := rendered.losses:
            words, tokens = "; ".join(loss.words for loss in losses), sum(x.tokens for x in losses)
            problems.append(RowProblem(RowRule.DROPPED, f"the template {words}", tokens))
        if rendered.no_mask:
            self.trust &= _NO_MASK
            problems.append(RowProblem(RowRule.NO_MASK, rendered.no_mask))
        if rendered.has_empty_reply:
            problems.append(RowProblem(RowRule.EMPTY_REPLY))
        if not rendered.trains_end_token:
            problems.append(RowProblem(RowRule.END_TOKEN_NOT_TRAINED))
        return self._of_request(request, len(labels.tokens), labels.trained, problems)

    def _framed(self, request: Request) -> Measured:
        """Measure a conversation with its provider's framing."""
        stop_if_cancelled()
        try:
            report = self._counter.count(request)
        except InputError as error:
            return error
        self.method = report.method
        self.trust &= report.trust
        self._note(*report.warnings)
        self._note_uncounted(report.uncounted)
        ids = self._encoding.encode(_said(request)) if self._encoding.unknown_ids else []
        problems = self._unknown(ids)
        # The Responses API has an item of its own for reasoning, which is no reply.
        replies = (m for m in request.messages if m.role == "assistant" and not m.reasoning)
        if any(not "".join(reply.pieces).strip() for reply in replies):
            problems.append(RowProblem(RowRule.EMPTY_REPLY))
        return self._of_request(request, report.tokens, _framed_replies(report), problems)

    def _of_request(
        self, request: Request, count: int, replies: Sequence[range], problems: list[RowProblem]
    ) -> RowMeasure:
        messages, said = request.messages, _said(request)
        if all(message.role != "assistant" for message in messages):
            problems.append(RowProblem(RowRule.NO_ASSISTANT_TURN))
        if special := self._encoding.find_special_strings(said):
            problems.append(RowProblem(RowRule.SPECIAL_TOKEN, special[0][0]))
        trained = sum(map(len, replies))
        asked = next((m.blocks[0].text for m in messages if m.role == "user" and m.blocks), "")
        return RowMeasure(
            length=count,
            tokens=count,
            trained=trained,
            cut=0 if self._limit is None else max(count - self._limit, 0),
            trained_cut=self._trained_cut(replies, problems),
            problems=problems,
            digest=hash((len(said), trained, messages, request.tools, request.settings)),
            excerpt=asked[:_EXCERPT_CHARACTERS],
        )

    def _unknown(self, ids: Sequence[int]) -> list[RowProblem]:
        number = sum(map(ids.count, self._encoding.unknown_ids))
        return (
            [RowProblem(RowRule.UNKNOWN_TOKEN, counted(number, "token"), number)] if number else []
        )

    def _trained_cut(self, replies: Sequence[range], problems: list[RowProblem]) -> int:
        """Return the number of trained tokens past the maximum length, and add that problem."""
        if (limit := self._limit) is None:
            return 0
        lost = [reply for reply in replies if reply and reply.stop > limit]
        if lost:
            rule = RowRule.REPLY_REMOVED if lost[-1].start >= limit else RowRule.REPLY_CUT
            problems.append(RowProblem(rule))
        return sum(reply.stop - max(reply.start, limit) for reply in lost)

    def _note_uncounted(self, left_out: Iterable[str]) -> None:
        for what in left_out:
            self.trust &= INCOMPLETE
            self.uncounted |= {what: None} if len(self.uncounted) < _MOST_NOTES else {}
            self._note(f"Not counted in some rows: {what}.")

    def _note(self, *notes: str) -> None:
        for note in notes:
            if len(self.notes) < _MOST_NOTES:
                self.notes[note] = None


def _content(file: DatasetFile, value: Any) -> RowContent | InputError:
    try:
        return file.read(value)
    except InputError as error:
        return error


def _both(chosen: Measured, rejected: Measured) -> Measured:
    if isinstance(chosen, InputError):
        return chosen
    return rejected if isinstance(rejected, InputError) else chosen.plus(rejected)


def _said(request: Request) -> str:
    return "\n".join([block.text for message in request.messages for block in message.blocks])


def _framed_replies(report: ChatReport) -> list[range]:
    """Where the replies are under a framing that has no ids. Each has one end token."""
    replies, position = [], 0
    for part in report.parts[:-1]:
        position += part.framing_before + part.tokens
        message = part.subject
        if isinstance(message, Message) and message.role == "assistant" and message.trained:
            replies.append(range(position - part.tokens - 1, position))
    return replies


def _together_or_alone(
    work: Callable[[Sequence[_Item]], list[_Result]], items: Sequence[_Item]
) -> list[_Result | InputError]:
    """Do the work for all items in one call. If one of them is bad, only that one fails."""
    try:
        return [*work(items)] if items else []
    except InputError as error:
        if len(items) == 1:
            return [error]
    return [result for item in items for result in _together_or_alone(work, [item])]
