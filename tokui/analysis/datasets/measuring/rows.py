"""Measures a batch of rows. Several threads may do this at the same time."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from tokui.analysis.datasets.measuring.conversations import ConversationMeasurer
from tokui.analysis.datasets.measuring.figures import (
    EXCERPT_CHARACTERS,
    Measured,
    RowChecks,
    RowMeasure,
    RowProblem,
    together_or_alone,
)
from tokui.analysis.datasets.rules import RowRule
from tokui.chat.report import ChatOptions
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.inputs.datasets import Conversation, Example, PlainExample, RowShape, ShapeName
from tokui.settings import Settings


class RowMeasurer:
    """Measures rows with one encoding."""

    def __init__(
        self, encoding: Encoding, settings: Settings, chat: ChatOptions, max_length: int | None
    ) -> None:
        self._encoding, self._checks = encoding, RowChecks(encoding, max_length)
        self.conversations = ConversationMeasurer(encoding, settings, chat, self._checks)

    def measure(self, shape: RowShape, values: Sequence[Any]) -> list[Measured]:
        """The figures of each row, or the reason why it cannot be counted."""
        rows = [_examples(shape, value) for value in values]
        examples = [example for row in rows if isinstance(row, tuple) for example in row]
        measured = self._measure_examples(examples)
        if len(examples) == len(rows) and shape.name is not ShapeName.PREFERENCE:
            return measured
        following = iter(measured)
        return [
            reduce(_both, [next(following) for _ in row]) if isinstance(row, tuple) else row
            for row in rows
        ]

    def counted_text(self, shape: RowShape, value: Any) -> tuple[str, bool]:
        """The text that gave a row its length, and whether special tokens were read in it."""
        if isinstance(value, InputError):
            raise value
        example, *others = shape.read(value)
        if others:
            sides = self._measure_examples([example, *others])
            chosen, rejected = (0 if isinstance(s, InputError) else s.length for s in sides)
            example = others[0] if rejected > chosen else example
        if isinstance(example, PlainExample):
            return example.text, self._encoding.special
        return self.conversations.prompt(example), True

    def _measure_examples(self, examples: Sequence[Example]) -> list[Measured]:
        texts = [each for each in examples if isinstance(each, PlainExample)]
        of_texts = together_or_alone(self._measure_texts, texts)
        if len(texts) == len(examples):
            return of_texts
        chats = [each for each in examples if isinstance(each, Conversation)]
        results = {PlainExample: iter(of_texts), Conversation: self.conversations.measure(chats)}
        return [next(results[type(each)]) for each in examples]

    def _measure_texts(self, examples: Sequence[PlainExample]) -> list[RowMeasure]:
        encoding, checks = self._encoding, self._checks
        counts = encoding.count_many([text for text, _ in examples])
        prompts = iter(encoding.count_many([t[:at] for t, at in examples if at is not None]))
        limit, closing = checks.max_length, len(encoding.frame[1])
        measures = []
        for (text, reply_start), count in zip(examples, counts, strict=True):
            problems: list[RowProblem] = []
            cut = 0 if limit is None else max(count - limit, 0)
            if reply_start is None:
                trained, trained_cut = count, cut
                if not text or text.isspace():
                    problems.append((RowRule.EMPTY_TEXT, ""))
            else:
                reply = range(next(prompts) - closing, count)
                trained, trained_cut = len(reply), checks.check_replies([reply], problems)
                if not text[reply_start:].strip():
                    problems.append((RowRule.EMPTY_REPLY, ""))
                elif len(reply) <= closing:
                    problems.append((RowRule.REPLY_NOT_TRAINED, ""))
            if special := encoding.find_special_strings(text):
                checks.check_bos(text, problems)
                if not encoding.special:  # with --special, the user says that they are meant
                    problems.append((RowRule.SPECIAL_TOKEN, special[0][0]))
            # Python hashes a string's stored bytes, which can be the same for two lengths.
            digest, excerpt = hash((len(text), reply_start, text)), text[:EXCERPT_CHARACTERS]
            measures.append(
                RowMeasure(count, count, trained, cut, trained_cut, problems, digest, excerpt)
            )
        return measures


def _examples(shape: RowShape, value: Any) -> tuple[Example, ...] | InputError:
    try:
        return value if isinstance(value, InputError) else shape.read(value)
    except InputError as error:
        return error


def _both(chosen: Measured, rejected: Measured) -> Measured:
    if isinstance(chosen, InputError):
        return chosen
    return rejected if isinstance(rejected, InputError) else chosen.plus(rejected)
