"""A row of a fine-tuning set: messages, ShareGPT, Alpaca, or a prompt with one reply or two."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from enum import StrEnum
from typing import Any, NamedTuple

from tokui.chat.formats.common.body import finish_request
from tokui.chat.formats.common.fields import Fields, dicts_in, names, texts_in
from tokui.chat.formats.common.messages import read_system
from tokui.chat.formats.common.tools import read_tools
from tokui.chat.formats.common.turns import (
    cell_text,
    first_turn,
    is_trainers_turn,
    parsed,
    read_turns,
    text_turn,
)
from tokui.chat.request import NOWHERE, Api, Json, Message, Request, UnreadField, compact
from tokui.text.json_positions import JsonLocation
from tokui.text.position import shared_start

NAME = "row"  # each request gets the name of its row's shape

CONVERSATIONS = ("messages", "conversations", "conversation")
PROMPTS = ("prompt", "question", "instruction", *CONVERSATIONS)
GIVEN = ("input", "context")  # the text that an instruction or a question is about
CHAT_COLUMNS = ("system", "tools", "functions", "documents", "chat_template_kwargs")
LABELS = ("label", "kto_tag")
MEDIA = names("image images video videos audio audios")
_SETTINGS = ("tool_choice", "parallel_tool_calls", "response_format", "reasoning_effort")
_NEVER_TEXT_IN_A_REQUEST = ("prompt", "text", "reasoning", "thinking", "prediction")
_ABOUT_THE_ROW = names("""
    id idx index uuid prompt_id source dataset split category task topic tags url license language
    lang date timestamp model meta metadata label kto_tag
""")
_TRAINING_WORDS = re.compile(
    "reason|think|thought|analysis|rationale|answer|response|output|completion|solution|chosen|"
    "rejected|prompt|question|instruction|input|context|system|history|tools|message|conversation"
)
_LISTED = 20  # fields that a message names
_PLAIN_PAIR = (
    "The prompt and its reply are counted as a conversation. "
    "`tokui dataset` joins two texts with no chat template, unless you add --as-chat."
)


class ShapeName(StrEnum):
    """The known shapes of a row. The values are what `--json` prints."""

    MESSAGES = "messages"
    SHAREGPT = "sharegpt"
    ALPACA = "alpaca"
    COMPLETION = "prompt-completion"
    PREFERENCE = "chosen-rejected"
    TEXT = "text"
    REQUEST = "requests"  # any other format, such as Gemini's

    @property
    def words(self) -> str:
        """The name that people know."""
        known = {ShapeName.SHAREGPT: "ShareGPT", ShapeName.ALPACA: "Alpaca"}
        return known.get(self) or self.value.replace("-", " and ")


# The first shape whose columns a row has is its shape. Many rows also have a `text`.
_SHAPES = (
    (ShapeName.PREFERENCE, ("chosen", "rejected")),
    (ShapeName.PREFERENCE, ("chosen_messages", "rejected_messages")),
    (ShapeName.PREFERENCE, ("preferred_output", "non_preferred_output")),
    (ShapeName.PREFERENCE, ("messages", "rejected_messages")),
    (ShapeName.PREFERENCE, ("messages", "rejected_response")),
    *((ShapeName.MESSAGES, (name,)) for name in CONVERSATIONS),
    (ShapeName.ALPACA, ("instruction", "output")),
    (ShapeName.ALPACA, ("instruction", "response")),
    (ShapeName.COMPLETION, ("prompt", "completion")),
    (ShapeName.TEXT, ("text",)),
)


class RowShape(NamedTuple):
    """A shape, and the columns that hold its texts, as the row spells them."""

    name: ShapeName
    fields: tuple[str, ...] = ()


class PlainExample(NamedTuple):
    """A text that is trained as it is, without a chat template."""

    text: str
    reply_start: int | None = None  # where the completion starts, if the text has a prompt


Example = PlainExample | Request


def matches(value: Any) -> bool:
    """Whether it is surely such a row. A request for an API, or other JSON with a text, is not."""
    if not isinstance(value, dict):
        return any(is_trainers_turn(turn) and first_turn(turn) for turn in dicts_in(value))
    if (shape := shape_of(value)) is None or shape.name is ShapeName.TEXT:
        return False
    values = [value[name] for name in shape.fields]
    if shape.fields == ("messages",):
        return _has_trainers_signs(value)
    if any(map(first_turn, values)):
        return True
    columns = TrainingRow(value)
    if shape.name is ShapeName.PREFERENCE and not columns.first(*PROMPTS, *GIVEN):
        return False
    is_text = [isinstance(each, str) for each in values]
    return len(values) == 2 and (all(is_text) or (shape.name is ShapeName.ALPACA and is_text[0]))


def read(value: Any, location: JsonLocation) -> Request:
    """The row's conversation. Of a chosen and a rejected one, this is the chosen one."""
    row, shape = TrainingRow(value, location), shape_of(value)
    assert shape
    request, *others = row.examples(shape, as_chat=True)
    assert isinstance(request, Request)
    request.unread += tuple(row.unread([request]))
    if others:
        request.unread += (row.unread_field(shape.fields[1]),)
    if isinstance(TrainingRow(value).examples(shape, row.has_any(CHAT_COLUMNS))[0], PlainExample):
        request.warnings += (_PLAIN_PAIR,)
    return request


def shape_of(row: Any) -> RowShape | None:
    """A row's shape, from the names of its columns. They may have any letter case."""
    if not isinstance(row, dict):
        return RowShape(shape_of_value(row)) if isinstance(row, str) or first_turn(row) else None
    own = {key.strip().lower(): key for key in row}
    for shape, columns in _SHAPES:
        if columns[-1] not in own or columns[0] not in own:
            continue
        fields = tuple([own[name] for name in columns])
        if shape is ShapeName.MESSAGES and shape_of_value(row[fields[0]]) is ShapeName.SHAREGPT:
            return RowShape(ShapeName.SHAREGPT, fields)
        if columns[0] != "messages" or shape is ShapeName.MESSAGES or row[fields[1]]:
            return RowShape(shape, fields)
    return None


def shape_of_value(value: Any) -> ShapeName:
    """The shape of a row in which only this value counts."""
    if (turn := first_turn(value)) is None:
        return ShapeName.TEXT
    return ShapeName.MESSAGES if "role" in turn else ShapeName.SHAREGPT


class TrainingRow:
    """Reads the columns of one row, and keeps track of those that it has read."""

    def __init__(self, value: Any, location: JsonLocation = NOWHERE) -> None:
        self._value, self._location = value, location
        self._keys = {key.strip().lower(): key for key in value} if isinstance(value, dict) else {}
        self._read: set[str] = set()

    def has_any(self, columns: Sequence[str]) -> bool:
        return not self._keys.keys().isdisjoint(columns)

    def first(self, *columns: str) -> str | None:
        """How the first of these columns that is not empty is spelled."""
        keys = (self._keys[name] for name in columns if name in self._keys)
        return next((key for key in keys if self._value[key] not in (None, "", [])), None)

    def cell(self, name: str | None) -> tuple[Any, JsonLocation]:
        """A column that must be there, and its place. Dots in the name lead into objects."""
        if name is None:
            return None, self._location
        if not isinstance(self._value, dict):
            raise self._location.error(f"the row must be an object with {quoted_name(name)}")
        key = name if name in self._value else self._keys.get(name.strip().lower())
        value, path = self._value, name.split(".") if key is None else [key]
        for step in path:
            if not isinstance(value, dict) or step not in value:
                has = listed_fields([*self._value])
                raise self._location.error(f"the row has no {quoted_name(name)}. It has {has}")
            value = value[step]
        self._read.add(path[0])
        return value, self._location.child(*path)

    def examples(self, shape: RowShape, as_chat: bool) -> tuple[Example, ...]:
        """The row's example, or its chosen and its rejected one. A bad row raises `InputError`.

        With `as_chat`, a prompt and a reply that are both text become a conversation.
        """
        cells = [*map(self.cell, shape.fields)] or [(self._value, self._location)]
        if shape.name is ShapeName.TEXT:
            if not isinstance(cells[0][0], str):
                what = quoted_name(shape.fields[0]) if shape.fields else "the row"
                raise self._location.error(f"{what} must be text")
            return (PlainExample(cells[0][0]),)
        if shape.name is ShapeName.ALPACA:
            asked = text_turn("user", self._with_given(cells[0][0]), cells[0][1])
            reply = text_turn("assistant", *cells[1])
            return (self._request(shape, [*self._history(), asked, reply]),)
        if shape.name is ShapeName.COMPLETION:
            return self._pairs(shape, cells[0], cells[1:], as_chat)
        if shape.name is ShapeName.PREFERENCE:
            return self._preference(shape, cells, as_chat)
        return (self._request(shape, read_turns(*cells[0])),)

    def unread(self, examples: Sequence[Example]) -> Iterator[UnreadField]:
        """The columns that were not read, and that hold media or may hold training text."""
        for name, key in self._keys.items():
            if key not in self._read and may_be_trained(name, self._value[key], examples):
                yield self.unread_field(key)

    def unread_field(self, key: str) -> UnreadField:
        return UnreadField(key, compact(self._value[key]), self._location.child(key))

    def _with_given(self, instruction: Any) -> str:
        texts = instruction, *(self.cell(self.first(name))[0] for name in GIVEN)
        return "\n\n".join(filter(None, map(cell_text, texts)))

    def _history(self) -> Iterator[Message]:
        history, location = self.cell(self.first("history"))
        history = parsed(history) or []
        for index, pair in enumerate(history if isinstance(history, list) else [history]):
            if not isinstance(pair, list) or len(pair) != 2:
                raise location.error('"history" must be a list of pairs: a request and its reply')
            yield text_turn("user", pair[0], location.child(index, 0))
            yield text_turn("assistant", pair[1], location.child(index, 1))

    def _preference(
        self, shape: RowShape, sides: list[tuple[Any, JsonLocation]], as_chat: bool
    ) -> tuple[Example, ...]:
        inner, location = self.cell(self.first("input"))
        if isinstance(inner, dict) and "messages" in inner:  # as OpenAI's preference rows have it
            row = TrainingRow(inner, location)
            return row._pairs(shape, row.cell("messages"), sides, as_chat)
        if shape.fields[1].lower() == "rejected_response":  # it takes the last reply's place
            chosen = read_turns(*sides[0])
            asked = max((i + 1 for i, m in enumerate(chosen) if m.role == "user"), default=0)
            return self._requests(shape, chosen[:asked], [chosen[asked:], _reply(*sides[1])])
        prompt, location = self.cell(self.first(*PROMPTS))
        if prompt is sides[0][0] and first_turn(prompt):  # the messages are the chosen side
            prompt = None
        prompt = prompt if first_turn(prompt) else self._with_given(prompt)
        return self._pairs(shape, (prompt, location), sides, as_chat)

    def _pairs(
        self,
        shape: RowShape,
        prompt: tuple[Any, JsonLocation],
        replies: list[tuple[Any, JsonLocation]],
        as_chat: bool,
    ) -> tuple[Example, ...]:
        """A prompt with each reply. As in TRL, texts are joined without a chat template.

        As in TRL too, what two sides have in common at their start is a prompt.
        """
        if first_turn(prompt[0]):
            before = read_turns(*prompt)
        elif as_chat or any(first_turn(reply) for reply, _ in replies):
            before = [text_turn("user", *prompt)] if cell_text(prompt[0]) else []
        else:
            start, texts = cell_text(prompt[0]), [cell_text(reply) for reply, _ in replies]
            same = shared_start(*texts) if texts[1:] and not start else 0
            shared = start + texts[0][:same].removesuffix(" ")
            return tuple([PlainExample(start + text, len(shared)) for text in texts])
        sides = [_reply(*reply) for reply in replies]
        if all(side and side[0].role != "assistant" for side in sides):  # they repeat the prompt
            same = min(shared_start(sides[0], sides[-1]), min(map(len, sides)) - 1)
            return self._requests(shape, sides[0][:same], [side[same:] for side in sides])
        return self._requests(shape, before, sides)

    def _requests(
        self, shape: RowShape, prompt: list[Message], replies: list[list[Message]]
    ) -> tuple[Request, ...]:
        for message in prompt:
            message.trained = False
        return tuple([self._request(shape, [*map(copy, prompt), *reply]) for reply in replies])

    def _request(self, shape: RowShape, messages: list[Message]) -> Request:
        if not messages:
            raise self._location.error("the conversation has no messages")
        for number, message in enumerate(messages, 1):
            message.number = number
        body = Fields(self._body(messages[0].role == "system"), self._location)
        messages = read_system(body, "system") + messages
        if body.value or any(message.answers for message in messages):
            request = finish_request(body, Api.CHAT_COMPLETIONS, messages, read_tools(body))
        else:  # most rows, so it is kept fast
            request = Request(tuple(messages), location=self._location)
        written = [message.written for message in messages if message.number]
        request.format, request.written = shape.name.value, body.value | {"messages": written}
        request.api = Api.CHAT_COMPLETIONS if all(written) else Api.NONE
        return request

    def _body(self, has_system: bool) -> Json:
        """The columns that a request has beside its messages."""
        body: Json = {}
        for name, key in self._keys.items():
            if name == "system" and not has_system and self._value[key]:
                body[name] = self.cell(key)[0]
            elif name != "system" and name in (*CHAT_COLUMNS, *_SETTINGS):
                value = parsed(self.cell(key)[0])
                body |= {} if value in (None, "") else {name: value}
        return body


def may_be_trained(name: str, value: Any, examples: Sequence[Example]) -> bool:
    """Whether a column holds media, or a text that the examples do not have already."""
    if name in MEDIA:
        return bool(parsed(value))
    if name in _ABOUT_THE_ROW or name.endswith("_id") or not isinstance(value, str | list | dict):
        return False
    is_likely = _TRAINING_WORDS.search(name) and not name.endswith(("_type", "_model", "_source"))
    texts = [text for text in texts_in(value) if is_likely or _is_like_prose(text)]
    counted = [text for example in examples for text in _texts(example)] if texts else []
    # A column often repeats the prompt, or holds the whole row as some template prints it.
    return any(
        not any(text in own for own in counted) and not (counted[1:] and _has_all(text, counted))
        for text in filter(None, map(str.strip, texts))
    )


def quoted_name(name: str) -> str:
    return f'"{name[:60]}"'


def listed_fields(keys: Sequence[str]) -> str:
    more = f" and {len(keys) - _LISTED:,} more" if len(keys) > _LISTED else ""
    noun = "the field" if len(keys) == 1 else "the fields"
    return f"{noun} {', '.join(map(quoted_name, keys[:_LISTED]))}{more}" if keys else "no fields"


def _has_trainers_signs(row: Json) -> bool:
    """Whether a row with `messages` has something that no API takes."""
    messages = row["messages"]
    if isinstance(messages, str):  # a cell of a table
        return messages.lstrip().startswith("[") and "model_parameters" not in row
    if any(map(is_trainers_turn, turns := dicts_in(messages))):
        return bool(first_turn(messages))
    if "model" in row:
        return False
    has_columns = any(key in MEDIA or key in _ABOUT_THE_ROW for key in row if key != "metadata")
    is_answered = bool(turns) and turns[-1].get("role") == "assistant"
    has_texts = any(isinstance(row.get(key), str) for key in _NEVER_TEXT_IN_A_REQUEST)
    has_cells = isinstance(row.get("tools"), str) or row.get("system") == ""
    return has_cells or (is_answered and (has_columns or has_texts))


def _reply(value: Any, location: JsonLocation) -> list[Message]:
    if first_turn(value):
        return read_turns(value, location)
    return [text_turn("assistant", value, location)]


def _texts(example: Example) -> list[str]:
    if isinstance(example, Request):
        return [block.text for message in example.messages for block in message.blocks]
    text, start = example
    return [text] if start is None else [text[:start], text[start:]]


def _has_all(text: str, parts: Sequence[str]) -> bool:
    return all(part.strip().partition("\n\n")[0] in text for part in parts)


def _is_like_prose(text: str) -> bool:
    return len(text.split(maxsplit=3)) > 3 or (len(text) > 12 and not text.isascii())
