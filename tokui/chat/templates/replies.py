"""Find the assistant's replies in a rendered prompt, for a template with no `{% generation %}`.

A reply is what the model must learn to write: everything after the generation prompt, up to and
including the end token. It grows from the places of the assistant's own texts, and never into the
place of any other text. The template's headers and end tokens are learned from sample chats.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import ref

from tokui.chat.request import Json, Message
from tokui.chat.templates.attribution import TAG, TextKind, TextPlace
from tokui.chat.templates.sandbox import TemplateError, render_each
from tokui.encodings.base import Encoding
from tokui.encodings.tokens import TokenKind

# Digits and signs are not changed by the filters for letter case and for escaping.
_PLACEHOLDER = re.compile(r"~5820461937=(\d{1,9})~")
_ANY_TEXT = "~5820461937=0~"
_LAST_TEXT = "~5820461937=1~"
_FOREIGN_END = "The template ends a reply with {}, which is no token of {}. Is it another model's?"
_CALL_ID = "abcdef123"  # some templates want exactly nine characters
_SCHEMA = {"type": "object", "properties": {"a": {"type": "string", "description": "A."}}}
_TOOL = {"name": "f", "description": "F.", "parameters": _SCHEMA | {"required": ["a"]}}


class ReplySpan(NamedTuple):
    """A stretch of the prompt that the assistant writes, in characters."""

    start: int
    end: int
    places: Sequence[TextPlace]  # of its own texts


class _Opening(NamedTuple):
    """What a template prints between a user's message, or a tool's result, and the reply."""

    headers: list[str]  # the generation prompt, and then ever shorter starts of it
    closing: str  # the end of that message, from its last tag on


def _said(role: str, text: str = _ANY_TEXT) -> Json:
    return {"role": role, "content": text}


def _called(text: str) -> Json:
    call = {"id": _CALL_ID, "type": "function", "function": {"name": "f", "arguments": {"a": text}}}
    return _said("assistant", "") | {"tool_calls": [call]}


class ReplyFinder:
    """Finds replies and end tokens in the prompts of one template."""

    def __init__(self, source: str, variables: Mapping[str, Any], encoding: Encoding) -> None:
        """`variables` are those that every conversation shares. `encoding` reads special tokens."""
        self._source = source
        self._variables = {**variables, "add_generation_prompt": False, "tools": None}
        self._skeleton = lru_cache(maxsize=256)(self._render_skeleton)
        asked = [_said("user", _LAST_TEXT)]
        answered = [_said("user"), _said("assistant", _LAST_TEXT)]
        result = _said("tool", _LAST_TEXT) | {"tool_call_id": _CALL_ID, "name": "f"}
        used = [_said("user"), _called(_ANY_TEXT), result]
        prompted = {"add_generation_prompt": True}
        tools = {"tools": [{"type": "function", "function": _TOOL}]}
        if not self._render({"messages": asked})[0]:  # some templates fail if there are no tools
            self._variables |= tools
        prompts = self._render(
            *({"messages": asked}, {"messages": asked} | prompted),
            *({"messages": used} | tools, {"messages": used} | tools | prompted),
            *({"messages": answered}, {"messages": [*answered, _said("user"), _said("assistant")]}),
            {"messages": [_said("user"), _called(_LAST_TEXT)]} | tools,
        )
        closed, opened, used_closed, used_opened, last, middle, call = tails = [
            prompt.rpartition(_LAST_TEXT)[2] if _LAST_TEXT in prompt else "" for prompt in prompts
        ]
        added = {id for tail in tails for id in encoding.encode_part(tail)}
        added = {id for id in added if encoding.kind(id) is TokenKind.ADDED}
        known = {*encoding.special_tokens, *(encoding.decode([i]).strip() for i in added)}
        own = [token for token in known if token and token in "".join(prompts)]
        self._tag = re.compile("|".join([*_longest_first(own), TAG.pattern]))
        if opened == closed:  # with no generation prompt, the header is what precedes a reply
            between = prompts[4].rpartition(_ANY_TEXT)[2].partition(_LAST_TEXT)[0].rstrip(" ")
            opened = between if between.startswith(closed) else opened
        self._after_user = self._opening(closed, opened)
        self._after_result = self._opening(used_closed, used_opened)

        eos = str(variables.get("eos_token") or "")
        starts = self._tag.findall("".join(self._after_user.headers[:1]))[:1]
        first = prompts[0].partition(_LAST_TEXT)[0].lstrip()
        for text in (first, first.removeprefix(str(variables.get("bos_token")))):
            starts += [found[0]] if (found := self._tag.match(text)) else []
        self._start = re.compile("|".join(_longest_first({*starts} - {eos})) or "(?!)")
        # The last reply may end with another token than those before it, or with one more.
        ends, earlier = self._own_tags(last), self._own_tags(middle.partition(_ANY_TEXT)[0])
        shared = [own for own, other in zip(ends, earlier, strict=False) if own == other]
        earlier = [tag for tag in earlier[:1] if ends or tag not in first]  # not a user's header
        ends = [*ends[-1:], *(shared[-1:] or earlier)]
        is_foreign = ends and known.isdisjoint(ends)
        self.note = _FOREIGN_END.format(ends[0], encoding.name) if is_foreign else ""
        self._ends = tuple(filter(None, {*ends, *self._own_tags(call)[-1:], eos}))
        self._ending = re.compile(f"(?:{'|'.join(_longest_first(self._ends)) or '(?!)'})+")

    def find(self, prompt: str, places: Sequence[TextPlace]) -> Iterator[ReplySpan]:
        """The replies. One message has several if a tool's result is printed in its middle."""
        done, first, role = 0, 0, "user"
        for index, place in enumerate(places):
            following = places[index + 1] if index + 1 < len(places) else None
            if place.message is None or place.message.role != "assistant":
                done, first = max(done, place.end), index + 1
                role = place.message.role if place.message else role
            elif not following or following.turn != place.turn:
                start = self._reply_start(prompt, done, places[first].start, role)
                end = self._reply_end(prompt, place, following.start if following else len(prompt))
                yield ReplySpan(start, end, places[first : index + 1])
                done, first, role = end, index + 1, "user"

    def plain_places(self, messages: Sequence[Message], prompt: str) -> list[TextPlace] | None:
        """The places of messages that are only a role and a text. Most rows need no new render.

        None if the prompt is not the template's own texts for these roles, with each content once.
        """
        literals = self._skeleton(tuple([message.role for message in messages]))
        if not (literals and prompt.startswith(literals[0])):
            return None
        places, position = [], len(literals[0])
        for turn, (message, following) in enumerate(zip(messages, literals[1:], strict=True)):
            content = message.blocks[0].text
            if not prompt.startswith(content + following, position):
                content = content.strip()
                if not prompt.startswith(content + following, position):
                    return None
            places.append(TextPlace(position, position + len(content), turn, message))
            position += len(content) + len(following)
        return places if position == len(prompt) else None

    def has_end_token(self, reply: str) -> bool:
        """Whether a trained text ends with a token that stops the model."""
        return reply.rstrip().endswith(self._ends)

    def _reply_start(self, prompt: str, least: int, start: int, role: str) -> int:
        openings = (self._after_result, self._after_user) if role == "tool" else (self._after_user,)
        for header in (header for opening in openings for header in opening.headers):
            if (at := prompt.rfind(header, least, start)) >= 0:
                return at + len(header)
        for closing in (opening.closing for opening in openings if opening.closing):
            if (at := prompt.rfind(closing, least, start)) >= 0:
                return at + len(closing)
        return start

    def _reply_end(self, prompt: str, last: TextPlace, most: int) -> int:
        opening = self._start.search(prompt, last.end, most)
        stop = opening.start() if opening else most
        is_in_call = last.kind in (TextKind.CALL, TextKind.ARGUMENT)  # more arguments may follow
        if ending := self._ending.search(prompt, last.end, most if is_in_call else stop):
            return ending.end()
        if is_in_call and (opening or most == len(prompt)):
            return last.end + len(prompt[last.end : stop].rstrip())
        return last.end

    def _opening(self, closed: str, opened: str) -> _Opening:
        edges = {0, len(opened), *(e for tag in self._tag.finditer(opened) for e in tag.span())}
        start = max(edge for edge in edges if closed.startswith(opened[:edge]))
        start = len(closed) if opened.startswith(closed) else start
        edges |= {space.end() for space in re.finditer(r"\s", opened)}
        headers = [opened[start:edge] for edge in sorted(edges, reverse=True)]
        last_tag = max((tag.start() for tag in self._tag.finditer(closed)), default=0)
        return _Opening([*filter(str.strip, headers)], closed[last_tag:])

    def _own_tags(self, closing: str) -> list[str]:
        """The tags after a reply, up to the one that starts another turn."""
        return self._tag.findall(self._start.split(closing)[0])

    def _render_skeleton(self, roles: tuple[str, ...]) -> list[str]:
        """The template's own texts around messages with these roles, if it keeps their order."""
        messages = [_said(role, f"~5820461937={index}~") for index, role in enumerate(roles)]
        parts = _PLACEHOLDER.split(self._render({"messages": messages})[0])
        return parts[::2] if [*map(int, parts[1::2])] == [*range(len(roles))] else []

    def _render(self, *variables: Mapping[str, Any]) -> list[str]:
        """The text for each set of variables. It is empty where the template fails."""
        texts = render_each(self._source, [{**self._variables, **own} for own in variables])
        return ["" if isinstance(text, TemplateError) else text for text in texts]


def _longest_first(tokens: Iterable[str]) -> list[str]:
    return [re.escape(token) for token in sorted(tokens, key=len, reverse=True)]


def reply_finder(source: str, variables: Mapping[str, Any], encoding: Encoding) -> ReplyFinder:
    """The finder for a template and those of its variables that are one word, number or switch."""
    simple = {
        name: value
        for name, value in variables.items()
        if not isinstance(value, dict | list) and name not in ("tools", "add_generation_prompt")
    }
    return _kept_finder(source, tuple(sorted(simple.items())), ref(encoding))


@lru_cache(maxsize=8)
def _kept_finder(
    source: str, variables: tuple[tuple[str, Any], ...], encoding: Callable[[], Any]
) -> ReplyFinder:
    """The cache has only a weak reference to the `encoding`, so that its memory can be freed."""
    return ReplyFinder(source, dict(variables), encoding().configured(special=True, bos_eos=False))
