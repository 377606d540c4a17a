"""A chat request in one form, whichever API it was written for.

Two blocks, messages, tools or settings are equal when the provider sees the same thing in both.
Locations and cache breakpoints take no part in that comparison. Nothing here is changed after
it has been read.

A `written` field keeps the JSON as it was given. It is only passed on, to a chat template or to
the provider's own API, and nothing is decided by looking into it.
"""

import base64
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from tokui.errors import InputError
from tokui.text.json_positions import JsonLocation, parse_json

Json = dict[str, Any]
SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")
NOWHERE = JsonLocation()
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)
_SPACED = json.JSONEncoder(ensure_ascii=False, default=str)


def compact(value: object) -> str:
    """JSON with no spaces and no escapes for letters."""
    return _ENCODER.encode(value)


def spaced(value: object) -> str:
    """JSON with a space after each comma and colon, and no escapes for letters."""
    return _SPACED.encode(value)


class Api(StrEnum):
    """The API that a request is written for."""

    CHAT_COMPLETIONS = "Chat Completions"
    RESPONSES = "Responses"
    ANTHROPIC = "Anthropic"
    GEMINI = "Gemini"
    NONE = "none"  # a record of a call, which no API takes as it is


@dataclass(frozen=True, slots=True)
class UnreadField:
    """A key that may reach the model, but that tokui cannot count. Reports name it."""

    name: str
    value: str  # as compact JSON
    location: JsonLocation = field(default=NOWHERE, compare=False)


@dataclass(frozen=True, slots=True)
class RequestSetting:
    """An option that the provider acts on, such as `thinking`. Changing it can miss the cache."""

    name: str  # in snake case
    value: str  # as compact JSON; it can hold a secret, so never show it
    location: JsonLocation = field(default=NOWHERE, compare=False)
    adds: str = field(default="", compare=False)  # in words, what it adds that cannot be counted


@dataclass(frozen=True, slots=True)
class CacheMark:
    """A cache breakpoint: the provider stores the prompt up to here."""

    seconds: int | None = None  # how long the entry lives; None is the provider's default


@dataclass(frozen=True, slots=True)
class Call:
    """The model's call of a tool."""

    name: str
    text: str  # the arguments
    id: str | None = None
    quoted: bool = field(default=False, compare=False)  # the arguments were given as a string
    free_form: bool = field(default=False, compare=False)  # they are any text, not JSON
    stored: bool = field(default=False, compare=False)  # it has the id that OpenAI gave the item

    @property
    def parsed(self) -> Any:
        """The arguments as an object, or as text if they are not one."""
        try:
            value = parse_json(self.text or "{}")
        except InputError:
            return self.text
        return value if isinstance(value, dict) or not self.quoted else self.text

    @property
    def as_object(self) -> Json:
        """The arguments for an API that takes only an object."""
        parsed = self.parsed
        return parsed if isinstance(parsed, dict) else {"input": parsed}


@dataclass(frozen=True, slots=True)
class Media:
    """An image, a PDF, a sound, a video or another file."""

    kind: str  # "image", "PDF", "audio", "video" or "file"
    mime: str = ""
    data: str = ""  # base64, if the bytes are in the request
    url: str = ""  # never fetched
    file_id: str = ""  # of a file that the provider holds
    name: str = ""
    detail: str = ""  # the resolution that is asked for, such as "low"


def from_base64(data: str) -> bytes:
    """Read base64 in the usual or the URL-safe alphabet, with or without its padding."""
    return base64.b64decode(data.replace("-", "+").replace("_", "/") + "==")


class BlockKind(StrEnum):
    """What a block of a message holds."""

    TEXT = "text"
    THINKING = "thinking"
    CALL = "call"
    MEDIA = "media"
    OTHER = "other"  # a kind that tokui cannot count


@dataclass(slots=True, unsafe_hash=True)
class ContentBlock:
    """One piece of a message's content."""

    kind: BlockKind
    location: JsonLocation = field(compare=False)
    text: str = ""  # of TEXT and THINKING; for a CALL, its name and arguments
    call: Call | None = None
    media: Media | None = None
    label: str = ""  # the block's own type, where it is not plain text
    hidden: str = ""  # what the provider sees that is not text: a signature, or an OTHER's JSON
    unread: tuple[UnreadField, ...] = ()
    cache: CacheMark | None = field(default=None, compare=False)  # a breakpoint after this block
    tools: tuple["Tool", ...] = ()  # those that an OTHER block loads in mid-conversation


@dataclass(slots=True, unsafe_hash=True)
class Message:
    """A message. Each tool result is one too, even where the API packs several into one."""

    role: str
    location: JsonLocation = field(compare=False)
    number: int = field(default=0, compare=False)  # in the list, from 1; 0 if beside the list
    blocks: tuple[ContentBlock, ...] = ()
    name: str | None = None  # of the speaker, or of the tool that gave this result
    answers: str | None = None  # the id of the call that this is the result of
    flags: tuple[RequestSetting, ...] = ()  # such as `is_error`
    unread: tuple[UnreadField, ...] = ()
    cache: CacheMark | None = field(default=None, compare=False)  # a breakpoint at its end
    written: Json | None = field(default=None, compare=False)  # if templates can read it as it is
    trained: bool = field(default=True, compare=False)  # false for a reply that training skips

    @property
    def position(self) -> int:
        return self.location.position

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple([block.text for block in self.blocks if block.kind is BlockKind.TEXT])

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple([block.call for block in self.blocks if block.call])

    @property
    def media(self) -> tuple[Media, ...]:
        return tuple([block.media for block in self.blocks if block.media])

    @property
    def reasoning(self) -> str:
        thoughts = [block.text for block in self.blocks if block.kind is BlockKind.THINKING]
        return "\n".join(filter(None, thoughts))

    @property
    def pieces(self) -> tuple[str, ...]:
        """The texts, then each call's name and arguments."""
        return (*self.texts, *(block.text for block in self.blocks if block.call))

    @property
    def title(self) -> str:
        return f"message {self.number}" if self.number else "the system prompt"


class ToolKind(StrEnum):
    """Who defines a tool."""

    FUNCTION = "function"
    NAMESPACE = "namespace"  # a named group; its tools follow it in the list
    BUILT_IN = "built-in"  # the provider's own, such as web search


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool that the model may call."""

    name: str
    location: JsonLocation = field(compare=False)
    kind: ToolKind = ToolKind.FUNCTION
    description: str = ""
    schema: str = ""  # compact JSON: a function's parameters, or all of a built-in tool
    options: tuple[RequestSetting, ...] = ()  # such as `strict` and `input_examples`
    namespace: str | None = None
    deferred: bool = False  # not in the prompt until the model searches for it
    legacy: bool = False  # listed under OpenAI's older key, `functions`
    unread: tuple[UnreadField, ...] = ()
    cache: CacheMark | None = field(default=None, compare=False)
    parameters: Json = field(default_factory=dict, compare=False)  # the JSON Schema, parsed
    schema_location: JsonLocation = field(default=NOWHERE, compare=False)
    written: Json | None = field(default=None, compare=False)  # if templates can read it as it is
    type: str = field(default="", compare=False)  # as the API names it, such as `custom`

    @property
    def position(self) -> int:
        return self.location.position

    @property
    def title(self) -> str:
        return f"tool {self.name}"

    @property
    def full_name(self) -> str:
        return f"{self.namespace}.{self.name}" if self.namespace else self.name

    @property
    def is_function(self) -> bool:
        return self.kind is ToolKind.FUNCTION

    def option(self, name: str) -> Any:
        """The value of an option, or None if the tool does not have it."""
        return next((json.loads(o.value) for o in self.options if o.name == name), None)

    def each_parameter(self) -> Iterator[tuple[str, Any, JsonLocation]]:
        """The name, JSON Schema and location of each parameter."""
        properties = self.parameters.get("properties")
        for name, schema in properties.items() if isinstance(properties, dict) else ():
            yield name, schema, self.schema_location.child("properties", name)


@dataclass(frozen=True, slots=True)
class ReplySchema:
    """The JSON Schema that the reply must follow. It is read from one of the request's settings."""

    setting: str  # that setting's name
    schema: Json
    location: JsonLocation
    name: str = "response"
    description: str = ""


@dataclass(slots=True)
class Request:
    """Everything in one call to a model that the provider sees."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    model: str | None = None
    api: Api = Api.CHAT_COMPLETIONS
    format: str = "text"  # the name of the format that read it; "text" is plain text
    tool_choice: str | None = None  # "auto", "none", "required", or "function" with `forced`
    forced: str | None = None
    reserve: int | None = None  # the most tokens that the reply may have
    settings: tuple[RequestSetting, ...] = ()  # in order of name
    unread: tuple[UnreadField, ...] = ()  # only the request's own; its parts hold theirs
    cache: CacheMark | None = None  # a breakpoint that the provider puts on the last block
    location: JsonLocation = NOWHERE
    line: int | None = None  # only in JSON Lines
    item: int | None = None  # only in a list of requests, from 1
    warnings: tuple[str, ...] = ()
    written: Mapping[str, Any] = field(default_factory=dict)  # the body that `api` takes
    reply_schema: ReplySchema | None = None

    @classmethod
    def of_text(cls, text: str, *warnings: str) -> "Request":
        """Plain text, as one user message."""
        block = ContentBlock(BlockKind.TEXT, NOWHERE, text)
        return cls((Message("user", NOWHERE, 1, (block,)),), warnings=warnings)

    @property
    def is_plain_text(self) -> bool:
        return self.format == "text"

    @property
    def position(self) -> int:
        return self.location.position

    @property
    def title(self) -> str:
        """Which of several requests this is, such as "line 3". Empty for a single one."""
        line = f"line {self.line}" if self.line else ""
        return ", ".join(filter(None, (line, f"request {self.item}" if self.item else "")))

    @property
    def opening_system_messages(self) -> int:
        """How many system messages come before the first message of another role."""
        others = (i for i, m in enumerate(self.messages) if m.role not in SYSTEM_ROLES)
        return next(others, len(self.messages))

    @property
    def ends_with_assistant(self) -> bool:
        return bool(self.messages) and self.messages[-1].role == "assistant"

    def setting(self, name: str) -> Any:
        """The value of a setting, or None if the request does not have it."""
        return next((json.loads(s.value) for s in self.settings if s.name == name), None)
