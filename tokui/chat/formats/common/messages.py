"""Read a message with a `role` and a `content`. Gateways mix OpenAI's and Anthropic's forms."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from tokui.chat.formats.common.blocks import media_block, read_call, read_content
from tokui.chat.formats.common.fields import Fields, dicts_in, names
from tokui.chat.request import RESULT_ROLES, BlockKind, ContentBlock, Media, Message
from tokui.text.json_positions import JsonLocation

ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "document")
_NOT_IN_PROMPT = names("id status annotations")  # the API adds these to its own replies
_FLAGS = names("is_error phase toolset_name")
_THINKING = ("reasoning_content", "reasoning", "thinking")


def read_message(item: Fields, number: int) -> list[Message]:
    """A message. One that holds Anthropic's tool results becomes one message for each."""
    role = read_role(item)
    content, location = item.take("content")
    if len(item.value) == 2 and isinstance(content, str):  # most messages, so it is kept fast
        text = (ContentBlock(BlockKind.TEXT, location, content),)
        written = None if role == "function" else item.value
        return [Message(role, item.location, number, text, written=written)]

    kinds = [block.get("type") for block in dicts_in(content)]
    if "tool_result" in kinds:
        messages = _split_results(role, content, location, item, number)
    else:
        blocks = tuple(read_content(content, location, item))
        messages = [Message(role, item.location, number, blocks)]
        is_foreign = role == "function" or any(kind in ANTHROPIC_BLOCKS for kind in kinds)
        messages[0].written = None if is_foreign or item.key("function_call") else item.value
    last = messages[-1]
    last.blocks = (*_thinking(item), *last.blocks, *_after_content(item))
    last.name = item.string("name") or None
    last.answers = item.string("tool_call_id") or last.answers
    last.trained = item.number("weight") != 0
    if item.value.get("type") == "message":
        item.string("type")
    finish(last, item)
    return messages


def read_role(item: Fields) -> str:
    if not (role := item.string("role")):
        raise item.location.error('a message needs a "role", as a string')
    return role


def read_system(body: Fields, *keys: str) -> list[Message]:
    """The system prompts that stand beside the list of messages."""
    messages = []
    for key in keys:
        content, location = body.take(key)
        if content is not None:
            blocks = read_content(content, location, Fields({}, location))
            messages.append(Message("system", location, 0, tuple(blocks)))
    return messages


def finish(message: Message, item: Fields) -> Message:
    """Give a message the flags, the cache breakpoint and the unread keys of its JSON object."""
    item.ignore(_NOT_IN_PROMPT)
    message.flags += item.flags(_FLAGS)
    message.cache = item.cache_mark() or message.cache
    message.unread += item.unread()
    return message


def with_result_names(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Give each result the name of the tool whose call it answers."""
    called: dict[str | None, str] = {}
    found = tuple(messages)
    for message in found:
        if message.role in RESULT_ROLES and message.name is None:
            message.name = called.get(message.answers)
        for block in message.blocks:
            if block.call:
                called[block.call.id] = block.call.name
    return found


def _split_results(
    role: str, content: list[Any], location: JsonLocation, item: Fields, number: int
) -> list[Message]:
    def is_result(index: int) -> bool:
        return isinstance(content[index], dict) and content[index].get("type") == "tool_result"

    messages = []
    for results, indexes in groupby(range(len(content)), is_result):
        if results:
            messages += [_result(Fields(content[i], location.child(i)), number) for i in indexes]
        else:
            blocks = [b for i in indexes for b in read_content(content[i], location.child(i), item)]
            messages.append(Message(role, item.location, number, tuple(blocks)))
    return messages


def _result(block: Fields, number: int) -> Message:
    block.string("type")
    content = tuple(read_content(*block.take("content"), block))
    answers = block.string("tool_use_id")
    return finish(Message("tool", block.location, number, content, answers=answers), block)


def _thinking(item: Fields) -> list[ContentBlock]:
    key = item.key(*_THINKING)
    if key is None or not (text := item.string(key)):
        return []
    item.ignore([other for other in _THINKING if item.value.get(other) == text])
    return [ContentBlock(BlockKind.THINKING, item.location.child(key), text, label="thinking")]


def _after_content(item: Fields) -> list[ContentBlock]:
    """What OpenAI's messages hold beside their content: a refusal, a sound and calls."""
    blocks = []
    if refusal := item.string("refusal"):
        blocks.append(ContentBlock(BlockKind.TEXT, item.location.child("refusal"), refusal))
    if audio := item.inner("audio"):
        blocks.append(media_block(Media("audio", file_id=audio.string("id") or ""), audio.location))
    calls = item.objects("tool_calls")
    older, location = item.mapping("function_call")
    for call in [*calls, Fields(older, location)] if older else calls:
        block = read_call(call, item)
        block.cache = call.cache_mark()
        block.unread = call.unread()
        blocks.append(block)
    return blocks
