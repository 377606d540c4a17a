"""Find where the texts of a request are in its rendered prompt, and what the template left out.

The template is rendered again with a marker on both sides of each text. Without the markers, that
must be the real prompt. So the places hold also when a template moves or rewrites a message.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from rapidfuzz import distance

from tokui.chat.request import RESULT_ROLES, Json, Message, compact
from tokui.chat.templates.rendering import REASONING_KEYS, Rendering
from tokui.chat.templates.sandbox import render_each

# What a template's own tokens look like, such as <|im_end|> and [/INST].
TAG = re.compile(r"<[^<>\s]{1,40}>|\[/?[A-Z][A-Z_ ]{1,30}\]")
# The marker has only digits and signs, so filters that change case or escape text leave it alone.
_NONCE = "~7309158264"
_MARKER = re.compile(rf"{_NONCE}([()])(\d{{1,9}})~")
_THINKING = re.compile(r"</[\w:]*think\w*>|\[/THINK\]")
_MOST_CHANGES = 400  # characters by which the markers may change the prompt, as by keeping spaces
_GREETING = [{"role": "user", "content": "Hello"}]
_NO_PARAMETERS = {"type": "object", "properties": {}, "required": []}
_STUB = {
    "type": "function",
    "function": {"name": "stub", "description": "A stub.", "parameters": _NO_PARAMETERS},
}


class TextKind(StrEnum):
    """What a text of a request is."""

    CONTENT = "content"
    REASONING = "reasoning"
    CALL = "call"  # the name of the tool
    ARGUMENT = "argument"  # a text among a call's arguments
    TOOL = "tool"  # a tool's description


class TextPlace(NamedTuple):
    """Where one text of a request is in the prompt, in characters."""

    start: int
    end: int
    turn: int  # an index into the template's messages; -1 for a tool
    message: Message | None
    kind: TextKind = TextKind.CONTENT
    number: int = 0  # an index into the message's calls, or into the tools


class Placement(NamedTuple):
    """Where a request's texts are in its prompt."""

    places: list[TextPlace]  # in order
    missing: list[tuple[TextPlace, str]]  # each text that is not there, or the part that is not


class _Marks:
    """Puts markers around the texts of a template's variables."""

    def __init__(self, rendering: Rendering, blanks: Collection[int]) -> None:
        """`blanks` are the turns whose content is marked although it is empty."""
        self.texts: list[tuple[TextPlace, str, str, str]] = []  # with what stands before and after
        self._tags = _tags_in(rendering.source)
        variables = rendering.variables
        pairs = enumerate(zip(variables["messages"], rendering.turns, strict=True))
        messages = [self._message(i, written, [*own], i in blanks) for i, (written, own) in pairs]
        tools = variables["tools"] and [self._tool(*pair) for pair in enumerate(variables["tools"])]
        self.variables = variables | {"messages": messages, "tools": tools}

    def _message(self, turn: int, written: Json, own: list[Message], is_blank: bool) -> Json:
        speaker = next((message for message in own if message.texts), own[0])
        place, marked = TextPlace(0, 0, turn, speaker), dict(written)
        if is_blank:
            marked["content"] = self._wrapped(place, "") + _text_of(written.get("content"))
        elif "content" in written:
            marked["content"] = self._value(place, written["content"])
        if thinker := next((message for message in own if message.reasoning), None):
            thought = TextPlace(0, 0, turn, thinker, TextKind.REASONING)
            keys = [key for key in REASONING_KEYS if key in written]
            marked |= dict.fromkeys(keys, self._value(thought, written[keys[0]])) if keys else {}
        calls = [(message, i) for message in own for i in range(len(message.calls))]
        if calls and "tool_calls" in written:
            marked["tool_calls"] = [
                self._call(TextPlace(0, 0, turn, message, TextKind.CALL, number), call)
                for (message, number), call in zip(calls, written["tool_calls"], strict=False)
            ]
        return marked

    def _call(self, place: TextPlace, call: Json) -> Json:
        named = self._named(place, call, "name")
        return self._named(place._replace(kind=TextKind.ARGUMENT), named, "arguments")

    def _tool(self, number: int, tool: Json) -> Json:
        return self._named(TextPlace(0, 0, -1, None, TextKind.TOOL, number), tool, "description")

    def _named(self, place: TextPlace, value: Json, key: str) -> Json:
        for kind in ("function", "custom"):
            if isinstance(value.get(kind), dict):
                return value | {kind: self._named(place, value[kind], key)}
        return value | {key: self._value(place, value[key])} if key in value else value

    def _value(self, place: TextPlace, value: Any) -> Any:
        match value:
            case "{}" if place.kind is TextKind.ARGUMENT:
                return value
            case str():
                return self._text(place, value)
            case list():
                return [self._value(place, item) for item in value]
            case {"type": _} if place.kind is TextKind.CONTENT:  # a block
                return self._named(place, value, "text")
            case dict():
                return {key: self._value(place, item) for key, item in value.items()}
        return value

    def _text(self, place: TextPlace, text: str) -> str:
        """Spaces at the ends, and tags such as </think>, stay outside: templates cut there."""
        parts = self._tags.split(text)
        thinking = _THINKING.search(text) if parts[1:] else None
        if not any(map(str.strip, parts[::2])):  # it has only tags
            parts = [text]
        marked = [i for i in range(0, len(parts), 2) if parts[i].strip()]
        ends, done = [*accumulate(map(len, parts))], 0
        for index in marked:
            core, start = parts[index].strip(), ends[index] - len(parts[index].lstrip())
            is_thought = thinking and start < thinking.start()
            own = place._replace(kind=TextKind.REASONING) if is_thought else place
            before, done = text[done:start], start + len(core)
            wrapped = self._wrapped(own, core, before, text[done:] if index == marked[-1] else "")
            parts[index] = parts[index].replace(core, wrapped, 1)
        return "".join(parts)

    def _wrapped(self, place: TextPlace, core: str, before: str = "", after: str = "") -> str:
        self.texts.append((place, core, before, after))
        return f"{_NONCE}({len(self.texts) - 1}~{core}{_NONCE}){len(self.texts) - 1}~"


def find_places(rendering: Rendering) -> Placement | None:
    """Where each text is. None if that cannot be shown, as when the markers change the prompt."""
    if (found := _probe(rendering, ())) is None:
        return None
    placed = {place.turn for place in found.places}
    blanks = {
        turn
        for turn, own in enumerate(rendering.turns)
        if turn not in placed and not any(text.strip() for m in own for text in m.texts)
    }
    return (blanks and _probe(rendering, blanks)) or found


def _probe(rendering: Rendering, blanks: Collection[int]) -> Placement | None:
    marks, prompt = _Marks(rendering, blanks), rendering.whole
    (probe,) = render_each(rendering.source, [marks.variables])
    if not isinstance(probe, str) or _NONCE in prompt:
        return None
    # Stretches of text alternate with markers: a stretch, a bracket, a number, a stretch...
    found = _MARKER.split(probe)
    if (moved := _alignment("".join(found[::3]), prompt, bool(blanks))) is None:
        return None
    places, printed, position = [], dict[int, str](), 0
    for at in range(1, len(found), 3):
        before, bracket, number, after = found[at - 1 : at + 3]
        position += len(before)
        place, core, head, tail = marks.texts[int(number)]
        if bracket == "(" and found[at + 3 : at + 5] == [")", number]:
            start, end, lost = position, position + len(after), ""
        elif bracket == "(":  # its end was cut
            kept = distance.Prefix.similarity(after, core)
            start, end, lost = position, position + kept, core[kept:]
        elif found[max(at - 3, 0) : at - 1] != ["(", number]:  # its start was cut
            kept = distance.Postfix.similarity(before, core)
            start, end, lost = position - kept, position, core[: len(core) - kept]
        else:
            continue
        printed[int(number)] = min(printed.get(int(number), lost), lost, key=len)
        start, end = moved(start), moved(end)
        start -= len(head) if prompt.endswith(head, 0, start) else 0
        end += len(tail) if prompt.startswith(tail, end) else 0
        places.append(place._replace(start=start, end=end))
    missing = [
        (place, lost)
        for number, (place, core, _, _) in enumerate(marks.texts)
        if (lost := printed.get(number, core)).strip()
    ]
    return Placement([*_joined(_without_repeated_names(places))], missing)


def _alignment(probe: str, prompt: str, may_have_more: bool) -> Callable[[int], int] | None:
    """A function from positions in the probe to those in the prompt, if they are nearly the same.

    They may differ only in spaces, since other text could be anyone's. The probe `may_have_more`
    if it has an empty text that is marked, since a template may skip only an empty one.
    """
    if probe == prompt:
        return int
    if distance.Indel.distance(probe, prompt, score_cutoff=_MOST_CHANGES) > _MOST_CHANGES:
        return None
    edits = distance.Indel.editops(probe, prompt)
    added = [prompt[edit.dest_pos] for edit in edits if edit.tag == "insert"]
    removed = [probe[edit.src_pos] for edit in edits if edit.tag == "delete" and not may_have_more]
    if "".join(added + removed).strip():
        return None
    steps = [(edit.src_pos, 1 if edit.tag == "insert" else -1) for edit in edits]
    return lambda position: position + sum(step for at, step in steps if at < position)


def _without_repeated_names(places: list[TextPlace]) -> Iterator[TextPlace]:
    """Keep one place for each call's name. Templates print it above results too."""
    results = {p.turn: p.start for p in places if p.message and p.message.role in RESULT_ROLES}
    names: dict[tuple[int, int], TextPlace] = {}
    for place in (place for place in places if place.kind is TextKind.CALL):
        known = names.setdefault(key := (id(place.message), place.number), place)
        if known.start < results.get(place.turn - 1, 0):  # it stands above an earlier result
            names[key] = place
    kept = set(map(id, names.values()))
    return (place for place in places if place.kind is not TextKind.CALL or id(place) in kept)


def _joined(places: Iterable[TextPlace]) -> Iterator[TextPlace]:
    """Join the parts of one text that touch."""
    for _, group in groupby(places, key=lambda p: (p.turn, id(p.message), p.kind, p.number)):
        last, *others = group
        for place in others:
            if place.start > last.end:
                yield last
            last = place if place.start > last.end else last._replace(end=max(place.end, last.end))
        yield last


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else ""


@lru_cache(maxsize=8)
def _tags_in(source: str) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, {*TAG.findall(source)})) or '(?!)'})")


def tool_texts(rendering: Rendering, count: Callable[[str], int]) -> list[tuple[int, str]]:
    """The tokens and the text that each tool adds to a short request that has a tool already."""
    if not (tools := rendering.variables["tools"]):
        return []
    short = rendering.variables | {"messages": _GREETING, "documents": None}
    lists = [[_STUB], *([_STUB, tool] for tool in tools)]
    base, *longer = render_each(rendering.source, [short | {"tools": each} for each in lists])
    without, found = count(base) if isinstance(base, str) else 0, []
    for tool, text in zip(tools, longer, strict=True):
        if isinstance(text, str) and isinstance(base, str):
            start = distance.Prefix.similarity(base, text)
            found.append((max(count(text) - without, 0), text[start:][: len(text) - len(base)]))
        else:
            found.append((count(compact(tool)), compact(tool)))
    return found
