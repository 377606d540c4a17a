"""Finds the assistant's replies in a rendered prompt, for a template with no `{% generation %}`.

A reply is what the model must learn to write: everything after the generation prompt, up to and
including the end token. It is found by rendering again with placeholders in place of messages.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from tokui.chat.templates.sandbox import TemplateError, render_each
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind
from tokui.progress import stop_if_cancelled

# Digits and signs are not changed by the filters for letter case and for escaping.
_PLACEHOLDER = re.compile(r"~5820461937=(\d{1,9})~")
_PLAIN_KEYS = frozenset(("role", "content", "weight"))
_NEAR = 80  # a template's own text around a reply is looked for within this many characters
_PROBE_CHARACTERS = 1 << 21  # the most that one job asks the sandbox to render

Messages = Sequence[Mapping[str, Any]]
_Span = tuple[int, int]  # the start and the end, in characters


def _placeholder(number: int) -> str:
    return f"~5820461937={number}~"


_SAMPLE_CHAT = [
    {"role": "user", "content": _placeholder(0)},
    {"role": "assistant", "content": _placeholder(1)},
]


class _Skeleton(NamedTuple):
    """A prompt without its contents: the template's own texts, and the messages between them."""

    literals: list[str]  # one more than there are messages
    messages: list[int]  # indexes


def is_plain(messages: Messages) -> bool:
    """Whether each message is a role and a text, with no blocks, tool calls or names."""
    return all(type(m.get("content")) is str and m.keys() <= _PLAIN_KEYS for m in messages)


def is_trained(message: Mapping[str, Any]) -> bool:
    return message.get("role") == "assistant" and message.get("weight") != 0


class ReplyFinder:
    """Finds replies and end tokens in the prompts of one template."""

    def __init__(self, source: str, variables: Mapping[str, Any], encoding: Encoding) -> None:
        """`variables` are those that every conversation shares. `encoding` reads special tokens."""
        self._source, self._variables, self._encoding = source, dict(variables), encoding
        self._skeleton = lru_cache(maxsize=256)(self._render_skeleton)
        closed, opened, answered = self._render(
            {"messages": _SAMPLE_CHAT[:1]},
            {"messages": _SAMPLE_CHAT[:1], "add_generation_prompt": True},
            {"messages": _SAMPLE_CHAT},
        )
        self._header = opened[Prefix.similarity(closed, opened) :]
        closing = answered.partition(_placeholder(1))[2]
        self._eos = str(variables.get("eos_token") or "")
        self._end_tokens = self._find_end_tokens(opened, closing)
        names = "|".join(map(re.escape, self._end_tokens)) or "(?!)"
        self._end_token = re.compile(names)
        # A template may write text of its own between a reply and the end token.
        own = closing[: match.start()] if (match := self._end_token.search(closing)) else ""
        eos = f"(?:(?<!{re.escape(self._eos)}){re.escape(self._eos)})?" if self._eos else ""
        self._ending = re.compile(rf"(?:{re.escape(own)}|\s*)(?:{names}){eos}")

    def find(self, messages: Messages, prompt: str, others: Mapping[str, Any]) -> list[_Span]:
        """The trained replies in a prompt. `others` are its own variables, such as the tools."""
        contents = None
        if is_plain(messages) and not others:
            contents = self._by_skeleton(messages, prompt)
        if contents is None:
            contents = [*self._by_difference(messages, prompt, others)]
        replies: list[_Span] = []
        for start, end in contents:
            done = replies[-1][1] if replies else 0
            header = prompt.rfind(self._header, max(done, start - len(self._header) - _NEAR), start)
            if self._header.strip() and header >= 0:
                start = header + len(self._header)
            replies.append((max(start, done), max(self._reply_end(prompt, end), done)))
        return replies

    def has_end_token(self, reply: str) -> bool:
        """Whether a trained text ends with a token that stops the model."""
        tail = reply[-_NEAR:].rstrip()
        return tail.endswith(self._end_tokens) or (bool(self._eos) and self._eos in tail)

    def is_empty(self, reply: str) -> bool:
        """Whether a trained text has nothing but its ending."""
        ending = self._ending.match(reply)
        return not reply[ending.end() if ending else 0 :].strip()

    def _reply_end(self, prompt: str, end: int) -> int:
        for token in self._end_token.finditer(prompt, max(end - _NEAR, 0), end + _NEAR):
            if token.start() < end < token.end():  # two end tokens can have the same last letters
                return token.end()
        ending = self._ending.match(prompt, end)
        return ending.end() if ending else end

    def _find_end_tokens(self, opened: str, closing: str) -> tuple[str, ...]:
        """The special tokens that can end a reply: all but those that start a prompt or a turn."""
        encoding = self._encoding
        added = [id for id in encoding.encode_part(closing) if encoding.kind(id) is TokenKind.ADDED]
        tokens = {*encoding.special_tokens, *(encoding.decode([id]).strip() for id in added)}
        starts = [*encoding.find_special_strings(self._header)[:1]]
        starts += [match for match in encoding.find_special_strings(opened) if not match.start()]
        tokens -= {match[0] for match in starts} - {self._eos}
        return tuple(sorted(filter(None, tokens), key=len, reverse=True))

    def _by_skeleton(self, messages: Messages, prompt: str) -> list[_Span] | None:
        """Match the prompt with the skeleton of its roles. This needs no render for most rows."""
        literals, order = self._skeleton(tuple([message["role"] for message in messages]))
        if not (order and prompt.startswith(literals[0])):
            return None
        spans, position = [], len(literals[0])
        for index, following in zip(order, literals[1:], strict=True):
            content = messages[index]["content"]
            if not prompt.startswith(content + following, position):
                content = content.strip()
                if not prompt.startswith(content + following, position):
                    return None
            if is_trained(messages[index]):
                spans.append((position, position + len(content)))
            position += len(content) + len(following)
        return spans if position == len(prompt) else None

    def _render_skeleton(self, roles: tuple[str, ...]) -> _Skeleton:
        messages = [{"role": role, "content": _placeholder(i)} for i, role in enumerate(roles)]
        parts = _PLACEHOLDER.split(self._render({"messages": messages})[0])
        order = [int(number) for number in parts[1::2]]
        return _Skeleton(parts[::2], order if max(order, default=0) < len(roles) else [])

    def _by_difference(
        self, messages: Messages, prompt: str, others: Mapping[str, Any]
    ) -> Iterator[_Span]:
        """Replace each reply by a placeholder, and see which part of the prompt changes."""
        mark = _placeholder(1)
        trained = [index for index, message in enumerate(messages) if is_trained(message)]
        step = max(_PROBE_CHARACTERS // (len(prompt) + 1), 1)
        for first in range(0, len(trained), step):
            stop_if_cancelled()
            indexes = trained[first : first + step]
            altered = ([*messages[:i], _SAMPLE_CHAT[1], *messages[i + 1 :]] for i in indexes)
            probes = self._render(*({**others, "messages": each} for each in altered))
            for index, probe in zip(indexes, probes, strict=True):
                whole = prompt
                if not probe:  # the template refused a tool's result that has lost its call
                    ends_there = [*messages[:index], _SAMPLE_CHAT[1]], messages[: index + 1]
                    probe, whole = self._render(*({**others, "messages": m} for m in ends_there))
                before, found, after = probe.partition(mark)
                if found:
                    start = Prefix.similarity(before, prompt)
                    end = len(whole) - Postfix.similarity(after, whole)
                    yield start, min(max(end, start), len(prompt))

    def _render(self, *variables: Mapping[str, Any]) -> list[str]:
        """The text for each set of variables. It is empty where the template fails."""
        texts = render_each(self._source, [{**self._variables, **own} for own in variables])
        return ["" if isinstance(text, TemplateError) else text for text in texts]
