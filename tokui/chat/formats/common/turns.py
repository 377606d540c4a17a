"""Read the messages of a dataset's row, as TRL, LLaMA-Factory, ms-swift and axolotl write them."""

import json
import re
from typing import Any

from tokui.chat.formats.common.fields import Fields, dicts_in
from tokui.chat.formats.common.messages import read_message
from tokui.chat.request import BlockKind, ContentBlock, Json, Message
from tokui.errors import InputError
from tokui.text.json_positions import JsonLocation, parse_json

_SHAREGPT_ROLES = {
    "human": "user",
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "model", "function_call"), "assistant"),
    **dict.fromkeys(("observation", "function_response"), "tool"),
}
_SHAREGPT_TEXTS = ("value", "text", "content")
_LOSS_FLAGS = ("loss", "loss_weight", "train", "training")  # each works like OpenAI's `weight`
_PYTHON_TURNS = re.compile(r"\s*\[\{'(?:role|content|from|value)': ")
_CALL_TEXT = re.compile(r"(\s*<think>.*?</think>\s*+)?(.*)", re.DOTALL)


def parsed(value: Any) -> Any:
    """A value, or the list or object that it holds as JSON, as a cell of a table does."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return parse_json(value)
        except InputError:
            pass
    return value


def first_turn(value: Any) -> Json | None:
    """The first message of a value that is a message or a list of them."""
    turns = parsed(value) if isinstance(value, str) and value.lstrip()[:1] == "[" else value
    turn = turns[0] if isinstance(turns, list) and turns else turns
    if not isinstance(turn, dict):
        return None
    if "role" in turn:
        return turn if "content" in turn or "tool_calls" in turn else None
    return turn if "from" in turn and any(key in turn for key in _SHAREGPT_TEXTS) else None


def is_plain_turn(turn: Any) -> bool:
    """Whether a message is only a role and a text, as most are."""
    return (
        type(turn) is dict
        and len(turn) == 2
        and type(turn.get("content")) is str
        and turn.get("role") in ("user", "assistant", "system")
    )


def is_trainers_turn(turn: Json) -> bool:
    """Whether a message is written in a way that only trainers take."""
    if "role" not in turn:
        return "from" in turn
    blocks = dicts_in(turn.get("content"))
    return any(flag in turn for flag in _LOSS_FLAGS) or any(map(_is_value_block, blocks))


def text_turn(role: str, content: Any, location: JsonLocation) -> Message:
    """A message whose text is one value of the row."""
    text = cell_text(content)
    block = ContentBlock(BlockKind.TEXT, location, text)
    return Message(role, location, 1, (block,), written={"role": role, "content": text})


def read_turns(value: Any, location: JsonLocation) -> list[Message]:
    """One message, a list of them, or such a list written as text."""
    turns = parsed(value)
    if isinstance(turns, dict):
        return _read_turn(turns, location, 1)
    if not isinstance(turns, list):
        _refuse_python_turns(turns)
        raise location.error("the messages must be a list, or a JSON list written as text")
    return [m for i, turn in enumerate(turns) for m in _read_turn(turn, location.child(i), i + 1)]


def cell_text(value: Any) -> str:
    """A prompt or a reply as text. A number is its digits, and null is empty."""
    if isinstance(value, dict | list):
        raise InputError("a prompt or a reply must be text or messages, not other JSON")
    if value is None:
        return ""
    _refuse_python_turns(value)
    return value if isinstance(value, str) else json.dumps(value)


def _read_turn(turn: Any, location: JsonLocation, number: int) -> list[Message]:
    if is_plain_turn(turn):
        text = (ContentBlock(BlockKind.TEXT, location.child("content"), turn["content"]),)
        return [Message(turn["role"], location, number, text, written=turn)]
    if not isinstance(turn := parsed(turn), dict) or not (turn.get("role") or turn.get("from")):
        raise location.error(f'message {number} must be an object with a "role", or with "from"')
    members = {key: value for key, value in turn.items() if value is not None}
    key = "content"
    if "role" not in members:
        key = next((key for key in _SHAREGPT_TEXTS if key in members), "value")
        sender, said = str(members.pop("from")).lower(), cell_text(members.pop(key, None))
        members = {"role": _SHAREGPT_ROLES.get(sender, sender), "content": said, **members}
        if sender == "function_call" and (parts := _CALL_TEXT.fullmatch(said)):
            calls = _calls(parts[2])
            members |= {"content": parts[1] or "", "tool_calls": calls} if calls else {}
    elif any(map(_is_value_block, dicts_in(members.get("content")))):
        members |= _of_value_blocks(members["content"])
    for flag in _LOSS_FLAGS:
        if isinstance(members.get(flag), int | float):
            members["weight"] = members.pop(flag)
    messages = read_message(Fields(members, location), number)
    for block in messages[-1].blocks if key != "content" else ():
        block.location = location.child(key)
    return messages


def _is_value_block(block: Any) -> bool:
    return isinstance(block, dict) and block.keys() == {"type", "value"}


def _of_value_blocks(blocks: list[Any]) -> Json:
    """The members of a message whose blocks each have a type and a value, as in LLaMA-Factory."""
    members: Json = {}
    content = []
    for block in blocks:
        match block:
            case {"type": "text", "value": str(text)}:
                content.append({"type": "text", "text": text})
            case {"type": "reasoning", "value": str(text)}:
                members["reasoning_content"] = members.get("reasoning_content", "") + text
            case {"type": "tool_call", "value": value} if calls := _calls(value):
                members["tool_calls"] = members.get("tool_calls", []) + calls
            case _:
                content.append(block)
    if all(isinstance(block, dict) and block.keys() == {"type", "text"} for block in content):
        return members | {"content": "".join(cell_text(block["text"]) for block in content)}
    return members | {"content": content}


def _calls(value: Any) -> list[Json]:
    """The calls in a text such as `{"name": ..., "arguments": ...}`. Empty for any other text."""
    found = parsed(value)
    calls = found if isinstance(found, list) else [found]
    if all(isinstance(call, dict) and isinstance(call.get("name"), str) for call in calls):
        return [{"type": "function", "function": call} for call in calls]
    return []


def _refuse_python_turns(value: Any) -> None:
    if isinstance(value, str) and _PYTHON_TURNS.match(value):
        raise InputError(
            "the messages are written with single quotes, as Python prints them, which is not JSON",
            cure="save the column with json.dumps, or save the table as JSON Lines",
        )
