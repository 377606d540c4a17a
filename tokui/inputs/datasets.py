"""The shapes that a dataset's rows can have, and how each becomes a text or a conversation."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from tokui.errors import InputError
from tokui.text.json_positions import MAX_DEPTH

_Object = dict[str, Any]

_CONVERSATIONS = ("messages", "conversations", "conversation")
_PROMPTS = ("prompt", "question", "instruction", *_CONVERSATIONS)
_REQUEST_FIELDS = ("system", "tools", "functions", "documents", "chat_template_kwargs")
_SHAREGPT_ROLES = {"human": "user", "observation": "tool", "function_response": "tool"}
_SHAREGPT_ROLES |= dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "model"), "assistant")
_SHAREGPT_ROLES |= {"function_call": "assistant"}
_SHAREGPT_TEXTS = ("value", "text", "content")
_GIVEN = ("input", "context")  # the text that an instruction or a question is about
_PYTHON_TURNS = re.compile(r"\s*\[\{'(?:role|content|from|value)': ")
_LISTED_FIELDS = 20


class PlainExample(NamedTuple):
    """A text that is trained as it is, without a chat template."""

    text: str
    reply_start: int | None = None  # where the completion starts, if the text has a prompt


class Conversation(NamedTuple):
    """Messages that go through the chat template. One with `"weight": 0` is not trained."""

    messages: list[_Object]
    others: _Object  # the tools, and the row's other fields that a template reads


Example = PlainExample | Conversation


class ShapeName(StrEnum):
    """The known shapes of a row. The values are what `--json` prints."""

    MESSAGES = "messages"
    SHAREGPT = "sharegpt"
    ALPACA = "alpaca"
    COMPLETION = "prompt-completion"
    PREFERENCE = "chosen-rejected"
    TEXT = "text"

    @property
    def words(self) -> str:
        """The name that people know."""
        names = {ShapeName.SHAREGPT: "ShareGPT", ShapeName.ALPACA: "Alpaca"}
        return names.get(self) or self.value.replace("-", " and ")


@dataclass(frozen=True, slots=True)
class RowShape:
    """How to read the rows of one file."""

    name: ShapeName
    fields: tuple[str, ...]  # that every row needs, as the file spells them
    spellings: Mapping[str, str]  # the file's own spelling of each lower-case field name
    as_chat: bool = False  # read a prompt and a reply that are both text as a conversation

    @property
    def read_fields(self) -> list[str]:
        """The fields that every row needs, and the optional ones that this file has."""
        optional = {
            ShapeName.TEXT: (),
            ShapeName.ALPACA: (*_GIVEN, "history", *_REQUEST_FIELDS),
            ShapeName.PREFERENCE: (*_PROMPTS, *_GIVEN, *_REQUEST_FIELDS),
        }.get(self.name, _REQUEST_FIELDS)
        return [
            *self.fields,
            *(self.spellings[name] for name in optional if name in self.spellings),
        ]

    def read(self, row: Any) -> tuple[Example, ...]:
        """A row's example, or its chosen and its rejected one. A bad row raises `InputError`."""
        if self.name is ShapeName.TEXT:
            text = _field(row, self.fields[0]) if self.fields else row
            if not isinstance(text, str):
                what = _quoted(self.fields[0]) if self.fields else "the row"
                raise InputError(f"{what} must be text")
            return (PlainExample(text),)
        values = [_field(row, name) for name in self.fields] or [row]
        if self.name is ShapeName.ALPACA:
            return (self._conversation(row, self._alpaca(row, *values)),)
        if self.name is ShapeName.COMPLETION:
            return (self._pair(row, *values),)
        if self.name is ShapeName.PREFERENCE:
            prompt = next(filter(None, (self._optional(row, name) for name in _PROMPTS)), "")
            prompt = prompt if _is_turns(prompt) else self._with_given(row, prompt)
            return tuple(self._pair(row, prompt, reply) for reply in values)
        return (self._conversation(row, _messages(values[0])),)

    def _optional(self, row: Any, name: str) -> Any:
        return row.get(self.spellings.get(name, name)) if isinstance(row, dict) else None

    def _conversation(self, row: Any, messages: list[_Object]) -> Conversation:
        if not messages:
            raise InputError("the conversation has no messages")
        others = {name: value for name in _REQUEST_FIELDS if (value := self._optional(row, name))}
        system = others.pop("system", None)
        if system and messages[0]["role"] != "system":
            messages = [{"role": "system", "content": system}, *messages]
        parsed = {name: _parsed(value) for name, value in others.items()}
        _require_shallow([*parsed.values(), *(v for m in messages for v in m.values())])
        return Conversation(messages, {name: value for name, value in parsed.items() if value})

    def _with_given(self, row: Any, instruction: Any) -> str:
        texts = instruction, *(self._optional(row, name) for name in _GIVEN)
        return "\n\n".join(filter(None, map(_cell_text, texts)))

    def _alpaca(self, row: Any, instruction: Any, output: Any) -> list[_Object]:
        request = self._with_given(row, instruction)
        history = _parsed(self._optional(row, "history")) or []
        if not isinstance(history, list) or any(
            not isinstance(turn, list) or len(turn) != 2 for turn in history
        ):
            raise InputError('"history" must be a list of pairs: a request and its reply')
        return [
            {"role": role, "content": _cell_text(content)}
            for turn in [*history, (request, output)]
            for role, content in zip(("user", "assistant"), turn, strict=True)
        ]

    def _pair(self, row: Any, prompt: Any, reply: Any) -> Example:
        """A prompt and its reply. As in TRL, two texts are joined without a chat template."""
        has_prompt_turns, has_reply_turns = _is_turns(prompt), _is_turns(reply)
        is_chat = self.as_chat or any(self._optional(row, name) for name in _REQUEST_FIELDS)
        if not (has_prompt_turns or has_reply_turns or is_chat):
            start = _cell_text(prompt)
            return PlainExample(start + _cell_text(reply), len(start))
        before = _messages(prompt) if has_prompt_turns else _turn("user", prompt)
        after = _messages(reply) if has_reply_turns else _turn("assistant", reply)
        if after and after[0]["role"] != "assistant":  # the reply repeats the prompt
            before, after = after[:-1], after[-1:]
        untrained = [m | {"weight": 0} if m["role"] == "assistant" else m for m in before]
        return self._conversation(row, untrained + after)


def find_shape(rows: Sequence[Any], fields: Sequence[str], as_chat: bool = False) -> RowShape:
    """The shape that most of these rows have. `fields` are those that the user named."""
    keys = [*dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row)]
    spellings = {key.strip().lower(): key for key in reversed(keys)}
    named = tuple(name if name in keys else spellings.get(name.lower(), name) for name in fields)
    # A system prompt or a tool has a place only in a conversation.
    as_chat = as_chat or any(name in spellings for name in _REQUEST_FIELDS)
    found = Counter(_named_shape(row, named) if named else _own_shape(row) for row in rows)
    for shape, _ in found.most_common():
        if shape:
            return RowShape(*shape, spellings, as_chat)
    has = f"The rows have {_listed(keys)}" if keys else "The rows have no fields"
    if fields:
        raise InputError(f"no row has {' and '.join(map(_quoted, fields))}. {has}")
    raise InputError(
        f"it is not clear which field to count. {has}",
        cure="name one with --field NAME, or a prompt and its reply with two --field options",
    )


def header_test(fields: Sequence[str]) -> Callable[[Sequence[str]], bool]:
    """A function that tells whether the cells of a CSV row name columns that can be read."""

    def is_header(cells: Sequence[str]) -> bool:
        if fields:
            return {name.lower() for name in fields} <= {cell.lower() for cell in cells}
        return _own_shape(dict.fromkeys(cells, "")) is not None

    return is_header


def _own_shape(row: Any) -> tuple[ShapeName, tuple[str, ...]] | None:
    """A row's shape and fields. Many rows also have a `text`, so that comes last."""
    if not isinstance(row, dict):
        return (_shape_of(row), ()) if isinstance(row, str) or _is_turns(row) else None
    own = {key.strip().lower(): key for key in reversed(row)}
    if "chosen" in own and "rejected" in own:
        return ShapeName.PREFERENCE, (own["chosen"], own["rejected"])
    for name in _CONVERSATIONS:
        if name in own:
            shape = _shape_of(row[own[name]])
            return ShapeName.MESSAGES if shape is ShapeName.TEXT else shape, (own[name],)
    for shape, names in (
        (ShapeName.ALPACA, ("instruction", "output")),
        (ShapeName.ALPACA, ("instruction", "response")),
        (ShapeName.COMPLETION, ("prompt", "completion")),
        (ShapeName.TEXT, ("text",)),
    ):
        if all(name in own for name in names):
            return shape, tuple(own[name] for name in names)
    return None


def _named_shape(row: Any, fields: tuple[str, ...]) -> tuple[ShapeName, tuple[str, ...]] | None:
    try:
        values = [_field(row, name) for name in fields]
    except InputError:
        return None
    return _shape_of(values[0]) if len(values) == 1 else ShapeName.COMPLETION, fields


def _shape_of(value: Any) -> ShapeName:
    if not _is_turns(value):
        return ShapeName.TEXT
    turns = _parsed(value)
    first = turns[0] if isinstance(turns, list) else turns
    return ShapeName.MESSAGES if "role" in first else ShapeName.SHAREGPT


def _field(row: Any, name: str) -> Any:
    """A row's field. Dots in the name lead into nested objects."""
    if not isinstance(row, dict):
        raise InputError(f"the row must be an object with {_quoted(name)}")
    if name in row:
        return row[name]
    value = row
    for key in name.split("."):
        if not isinstance(value, dict) or key not in value:
            has = _listed(row) if row else "no fields"
            raise InputError(f"the row has no {_quoted(name)}. It has {has}")
        value = value[key]
    return value


def _parsed(value: Any) -> Any:
    """A value, or the list or object that it holds as JSON, as a cell of a table does."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _is_turns(value: Any) -> bool:
    """Whether a value is a message, or a list of them."""
    turns = _parsed(value) if isinstance(value, str) and value.lstrip()[:1] == "[" else value
    match turns[0] if isinstance(turns, list) and turns else turns:
        case {"role": _, "content": _} | {"role": _, "tool_calls": _}:
            return True
        case {"from": _, **others}:
            return any(key in others for key in _SHAREGPT_TEXTS)
    return False


def _messages(value: Any) -> list[_Object]:
    turns = _parsed(value)
    turns = [turns] if isinstance(turns, dict) else turns
    if not isinstance(turns, list):
        _refuse_python_turns(turns)
        raise InputError("the messages must be a list, or a JSON list written as text")
    return [_message(turn, number) for number, turn in enumerate(turns, 1)]


def _message(turn: Any, number: int) -> _Object:
    if isinstance(turn, dict):
        if isinstance(turn.get("role"), str):
            return {key: value for key, value in turn.items() if value is not None}
        if isinstance(sender := turn.get("from"), str):
            role = _SHAREGPT_ROLES.get(sender.lower(), sender.lower())
            key = next((key for key in _SHAREGPT_TEXTS if turn.get(key) is not None), "value")
            others = {k: v for k, v in turn.items() if k not in ("from", key) and v is not None}
            return {**others, "role": role, "content": _cell_text(turn.get(key))}
    raise InputError(f'message {number} must be an object with a "role", or with "from"')


def _require_shallow(values: list[Any]) -> None:
    """Refuse what `tokui chat` would refuse. The code that reads a request uses recursion."""
    for _ in range(MAX_DEPTH):
        nested = [value for value in values if isinstance(value, dict | list)]
        if not nested:
            return
        values = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise InputError(f"the JSON is nested more than {MAX_DEPTH} levels deep")


def _turn(role: str, content: Any) -> list[_Object]:
    text = _cell_text(content)
    return [{"role": role, "content": text}] if text or role == "assistant" else []


def _cell_text(value: Any) -> str:
    """A prompt or a reply as text. A number is its digits, and null is empty."""
    if isinstance(value, dict | list):
        raise InputError("a prompt or a reply must be text or messages, not other JSON")
    if value is None:
        return ""
    _refuse_python_turns(value)
    return value if isinstance(value, str) else json.dumps(value)


def _refuse_python_turns(value: Any) -> None:
    if isinstance(value, str) and _PYTHON_TURNS.match(value):
        raise InputError(
            "the messages are written with single quotes, as Python prints them, which is not JSON",
            cure="save the column with json.dumps, or save the table as JSON Lines",
        )


def _quoted(name: str) -> str:
    return f'"{name[:60]}"'


def _listed(keys: Iterable[str]) -> str:
    names = [*keys]
    more = f" and {len(names) - _LISTED_FIELDS:,} more" if len(names) > _LISTED_FIELDS else ""
    noun = "the field" if len(names) == 1 else "the fields"
    return f"{noun} {', '.join(map(_quoted, names[:_LISTED_FIELDS]))}{more}"
