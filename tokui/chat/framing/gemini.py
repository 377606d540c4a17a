"""Render a request as Google bills it. Each generation of Gemini has its own form for tools."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from tokui.chat.formats.common.fields import names
from tokui.chat.framing.prompt import BilledPrompt
from tokui.chat.framing.schemas import SchemaReader, required_names
from tokui.chat.report import UNPUBLISHED, ChatReport, Mark, Method, Segment
from tokui.chat.request import (
    RESULT_ROLES,
    BlockKind,
    ContentBlock,
    Json,
    Media,
    Message,
    Request,
    Tool,
    ToolKind,
    from_base64,
    spaced,
)
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.models.figures import GeminiForm, ModelFigures
from tokui.text.json_positions import parse_json

_CONTROL = Segment("<ctrl>", Mark.SPECIAL)  # one token, in place of a tag or a quotation mark
_NEXT = Segment("\n")  # between words that are billed one by one
_PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_PYTHON_TYPES |= {"null": "None"}
# The keywords that the API's own type for schemas has. It drops all others.
_DECLARED = names("""
    title description enum required nullable format pattern default example minimum maximum
    minLength maxLength minItems maxItems minProperties maxProperties
""")


def gemini_report(
    request: Request, encoding: Encoding, count: Callable[[str], int], figures: ModelFigures
) -> ChatReport:
    prompt = BilledPrompt(request, count, figures)
    _Writer(prompt).write_request()
    return prompt.report(encoding.name, Method.GEMINI, UNPUBLISHED, prompt.uncounted())


class _Writer:
    """Writes one request: the system instruction, the tools, then the contents."""

    def __init__(self, prompt: BilledPrompt) -> None:
        assert prompt.figures.gemini
        self._prompt, self._request = prompt, prompt.request
        self._rules = prompt.figures.gemini
        self._schemas = SchemaReader(prompt.not_counted)

    def write_request(self) -> None:
        request, prompt = self._request, self._prompt
        opening = request.opening_system_messages
        self._write_messages(request.messages[:opening])
        if any(tool.is_function and not tool.deferred for tool in request.tools):
            prompt.mark(0, prompt.heading("tools"))
        for tool in request.tools:
            if tool.deferred or tool.kind is ToolKind.NAMESPACE:
                prompt.add_tool(tool)
            elif tool.kind is ToolKind.BUILT_IN:
                prompt.add_built_in_tool(tool)
            else:
                prompt.start_part()
                self._write_tool(tool)
                prompt.end_tool(tool)
        reply = request.reply_schema
        if reply and self._rules.form == GeminiForm.STRINGS and reply.setting == "response_schema":
            prompt.start_part()
            self._write_strings(self._names(self._schemas.read(reply.schema, "the reply's schema")))
            prompt.end_addition("reply schema", reply.location)
        self._write_messages(request.messages[opening:])

    def _write_tool(self, tool: Tool) -> None:
        if tool.option("input_examples") is not None:
            self._prompt.not_counted.add("key input_examples", tool.title)
        schema = self._schemas.read(tool.parameters, tool.title)
        match self._rules.form:
            case GeminiForm.STRINGS:
                is_free = "json" in str(tool.schema_location.path[-1:]).lower()
                listed = () if is_free else self._names(schema)
                self._write_strings([tool.name, tool.description, *listed])
            case GeminiForm.PYTHON:
                self._prompt.cut()
                self._prompt.write(_PythonFunction(tool, schema).text)
            case _:
                members = {"description": tool.description, "parameters": _declared(schema)}
                given = {key: value for key, value in members.items() if value}
                self._write_braces("declaration", tool.name, given)

    def _write_messages(self, messages: tuple[Message, ...]) -> None:
        prompt, before = self._prompt, None
        for message in messages:
            continues = before is not None and before.number == message.number
            role = "tool result" if message.role in RESULT_ROLES else message.role
            prompt.mark(0 if continues else self._rules.content, prompt.heading(role))
            prompt.start_part()
            for block in message.blocks:
                self._write_block(block, message)
                prompt.end_block(block)
            prompt.end_message(message)
            before = message

    def _write_block(self, block: ContentBlock, message: Message) -> None:
        prompt = self._prompt
        prompt.cut()
        if block.call:
            self._write_exchange("call", block.call.name, block.call.as_object)
        elif block.kind is BlockKind.TEXT and message.role in RESULT_ROLES:
            self._write_exchange("response", message.name or "", _response(block.text))
        elif block.kind in (BlockKind.TEXT, BlockKind.THINKING):
            prompt.write(block.text)
        elif block.media and (text := _inline_text(block.media)):
            prompt.write(text)
        else:
            prompt.write_other(block, message)
        is_signed = block.hidden and block.kind is not BlockKind.OTHER
        if is_signed and not _is_placeholder(block.hidden):
            prompt.not_counted.add("encrypted thinking", message.title)

    def _write_exchange(self, word: str, name: str, values: Json) -> None:
        """Write a call or a response."""
        match self._rules.form, word:
            case GeminiForm.STRINGS, _:
                self._write_strings([name, *_strings(values)])
            case GeminiForm.PYTHON, "call":
                arguments = ", ".join([f"{key}={value!r}" for key, value in values.items()])
                self._prompt.write(f"print(default_api.{name}({arguments}))")
                self._prompt.write_token(_CONTROL)
            case GeminiForm.PYTHON, _:
                self._prompt.write(spaced({f"{name}_response": values}))
            case _:
                self._write_braces(word, name, values)

    def _write_braces(self, word: str, name: str, values: Json) -> None:
        pieces = [None, f"{word}:{name}", *_braces(values), None]
        for is_control, group in groupby(pieces, lambda piece: piece is None):
            if is_control:
                for _ in group:
                    self._prompt.write_token(_CONTROL)
            else:
                self._prompt.write("".join(filter(None, group)))

    def _write_strings(self, texts: list[str]) -> None:
        for text in filter(None, texts):
            self._prompt.cut()
            self._prompt.write(text)
            self._prompt.mark(0, _NEXT)

    def _names(self, schema: Json) -> list[str]:
        """The words of a schema that Gemini 2.0 bills."""
        words = [schema.get("description", ""), schema.get("format", "")]
        words += map(str, [*schema.get("enum", ()), *schema.get("required", ())])
        words += _strings(schema.get("propertyOrdering", []))
        words += schema.get("type", ()) if self._rules.counts_types else ()
        for name, inner in schema.get("properties", {}).items():
            words += [name, *self._names(inner)]
        for inner in filter(None, [schema.get("items"), *schema.get("anyOf", ())]):
            words += self._names(inner)
        return words


class _PythonFunction:
    """A tool as Gemini 2.5 reads it: a function with a docstring, after a class for each object."""

    def __init__(self, tool: Tool, schema: Json) -> None:
        self._classes: list[str] = []
        arguments = "".join([f"    {it},\n" for it in self._fields(schema, _camel(tool.name))])
        first, *others = tool.description.split("\n")
        about = "\n".join([first, *(f"  {line}" if line.strip() else line for line in others)])
        self.text = "".join(self._classes) + (
            f"def {tool.name}(\n{arguments}) -> dict:\n"
            f'  """{about}\n\n  Args:\n{_described(schema)}  """\n'
        )

    def _fields(self, schema: Json, owner: str) -> Iterator[str]:
        required = required_names(schema)
        for name, inner in schema.get("properties", {}).items():
            line = f"{name}: {self._type(inner, owner + _camel(name))}"
            if name not in required:
                line += f" | None = {inner.get('default')!r}"
            elif "default" in inner:
                line += f" = {inner['default']!r}"
            yield line

    def _type(self, schema: Json, name: str) -> str:
        if schema.get("enum"):
            return f"Literal[{', '.join(map(repr, schema['enum']))}]"
        if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            kept = [choice for choice in choices if choice.get("type") != ["null"]]
            return " | ".join([self._type(choice, name) for choice in kept or choices])
        kinds = schema.get("type", ())
        kinds = [kind for kind in kinds if kind != "null"] or kinds
        if "array" in kinds:
            return f"list[{self._type(schema.get('items', {}), name)}]"
        if not schema.get("properties"):
            return " | ".join([_PYTHON_TYPES.get(kind, "dict") for kind in kinds]) or "dict"
        fields = "".join([f"  {line}\n" for line in self._fields(schema, name)])
        self._classes.append(
            f"@dataclasses.dataclass(kw_only=True)\nclass {name}:\n"
            f'  """{schema.get("description", "")}\n\n  Attributes:\n{_described(schema)}  """\n'
            f"{fields}\n\n"
        )
        return name


def _camel(name: str) -> str:
    return "".join(map(str.capitalize, name.split("_")))


def _described(schema: Json) -> str:
    properties = schema.get("properties", {}).items()
    return "".join([f"    {name}: {it.get('description', '')}\n" for name, it in properties])


def _declared(schema: Json) -> Json:
    """A schema as Gemini 3 reads it."""
    kept = {k: v for k, v in schema.items() if k in _DECLARED and v not in (None, "", [])}
    if kinds := schema.get("type"):
        kept["type"] = kinds[0].upper()
        kept |= {"nullable": True} if "null" in kinds[1:] else {}
    if schema.get("properties"):
        kept["properties"] = {name: _declared(it) for name, it in schema["properties"].items()}
    if schema.get("items"):
        kept["items"] = _declared(schema["items"])
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        kept["anyOf"] = list(map(_declared, choices))
    return kept


def _braces(value: Any) -> Iterator[str | None]:
    """JSON with sorted, bare keys. None stands for the control token around each string."""
    if isinstance(value, dict):
        yield "{"
        for index, key in enumerate(sorted(value)):
            yield f",{key}:" if index else f"{key}:"
            yield from _braces(value[key])
        yield "}"
    elif isinstance(value, list):
        yield "["
        for index, item in enumerate(value):
            yield "," if index else ""
            yield from _braces(item)
        yield "]"
    else:
        yield from (None, value, None) if isinstance(value, str) else [spaced(value)]


def _strings(value: Any) -> Iterator[str]:
    """The keys and strings of some JSON. Any other value costs one token."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield key
            yield from _strings(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner)
    else:
        yield value if isinstance(value, str) else "#"


def _response(text: str) -> Json:
    """A result as the object that the API takes. Gateways wrap any other text in one."""
    try:
        value = parse_json(text)
    except InputError:
        return {"content": text}
    return value if isinstance(value, dict) else {"content": value}


def _inline_text(media: Media) -> str:
    """The text of a text file that the request holds."""
    try:
        is_text = media.mime.startswith("text/")
        return from_base64(media.data).decode() if is_text else ""
    except ValueError:
        return ""


def _is_placeholder(signature: str) -> bool:
    """Whether a signature is too short to hold thoughts, as those that skip the check are."""
    return len(signature) < 80
