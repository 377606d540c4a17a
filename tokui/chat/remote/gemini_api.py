"""Google's route for counting, `models/NAME:countTokens` of the Gemini API."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from tokui.chat.remote.base import TOOL_CHOICES, Outgoing, RemoteCounter, post_json
from tokui.chat.request import (
    RESULT_ROLES,
    Api,
    BlockKind,
    Json,
    Message,
    Request,
    Tool,
)
from tokui.models.model import Provider, read_model
from tokui.settings import Settings
from tokui.text.key_names import camel_case

_FIELDS = ("contents", "systemInstruction", "tools", "toolConfig", "cachedContent")
_GENERATION = (
    *("thinking_config", "media_resolution", "response_mime_type", "response_modalities"),
    *("response_schema", "response_json_schema"),
)
_MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY", "function": "ANY"}


class GeminiCounter(RemoteCounter):
    """Counts for Gemini. A request in another shape is translated."""

    provider = "Google"
    models = "a Gemini model"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")  # in the order of Google's SDK
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    default_url = "https://generativelanguage.googleapis.com"

    def handles(self, model: str) -> bool:
        return read_model(model).provider is Provider.GOOGLE

    def outgoing(self, request: Request, model: str) -> Outgoing:
        sent = Outgoing({"model": f"models/{read_model(model).name}"})
        if request.api is Api.GEMINI:
            sent.body |= _as_written(request.written)
            sent.as_written = True
        else:
            _translate(request, sent)
        generation = {
            camel_case(n): v for n in _GENERATION if (v := request.setting(n)) is not None
        }
        sent.body |= {"generationConfig": generation} if generation else {}
        choices = TOOL_CHOICES if "toolConfig" in sent.body else ()
        held = ("cached_content",) if sent.as_written else ()
        sent.add_settings(request, (), *_GENERATION, *choices, *held)
        return sent

    def send(self, body: Json, settings: Settings) -> object:
        path = f"/v1beta/models/{quote(body['model'].removeprefix('models/'), safe='')}:countTokens"
        # The short form takes only the contents.
        is_short = body.keys() == {"model", "contents"}
        wrapped = {"contents": body["contents"]} if is_short else {"generateContentRequest": body}
        reply = post_json(self, path, wrapped, {"x-goog-api-key": self.key}, settings)
        return reply.get("totalTokens")


def _as_written(written: Mapping[str, Any]) -> Json:
    """The fields that the route takes, with the SDKs' short forms written out in full."""
    fields = {camel_case(key): value for key, value in written.items()}
    for key in ("generationConfig", "config"):
        if isinstance(fields.get(key), dict):
            fields = {camel_case(name): value for name, value in fields[key].items()} | fields
    body = {key: fields[key] for key in _FIELDS if fields.get(key) is not None}
    body["contents"] = _contents(body.get("contents", []))
    if "systemInstruction" in body:
        turns = _contents(body["systemInstruction"])
        others = {key: value for turn in turns for key, value in turn.items() if key != "role"}
        body["systemInstruction"] = others | {"parts": [p for turn in turns for p in turn["parts"]]}
    return body


def _contents(value: Any) -> list[Json]:
    contents: list[Json] = []
    loose: list[Any] | None = None  # parts that stand outside any turn make one turn together
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and {"parts", "role"} & item.keys():
            contents.append(item | {"parts": _parts(item.get("parts") or [])})
            loose = None
            continue
        if loose is None:
            loose = []
            contents.append({"role": "user", "parts": loose})
        loose += _parts(item)
    return contents


def _parts(value: Any) -> list[Any]:
    parts = value if isinstance(value, list) else [value]
    return [{"text": part} if isinstance(part, str) else part for part in parts]


def _translate(request: Request, sent: Outgoing) -> None:
    opening = request.opening_system_messages
    if system := [part for m in request.messages[:opening] for part in _message_parts(m, sent)]:
        sent.body["systemInstruction"] = {"parts": system}
    sent.body["contents"] = [
        {"role": "model" if message.role == "assistant" else "user", "parts": parts}
        for message in request.messages[opening:]
        if (parts := list(_message_parts(message, sent)))
    ]
    if functions := [_declaration(tool, sent) for tool in request.tools if tool.is_function]:
        sent.body["tools"] = [{"functionDeclarations": functions}]
    sent.left_out += [(f"{t.kind} tool {t.name}", "") for t in request.tools if not t.is_function]
    if mode := _MODES.get(request.tool_choice or ""):
        allowed = {"allowedFunctionNames": [request.forced]} if request.forced else {}
        sent.body["toolConfig"] = {"functionCallingConfig": {"mode": mode, **allowed}}


def _message_parts(message: Message, sent: Outgoing) -> Iterator[Json]:
    is_result = message.role in RESULT_ROLES
    if is_result:
        response = {"output": "\n".join(message.texts)}
        yield {"functionResponse": {"name": message.name or "tool", "response": response}}
    elif message.name:
        sent.left_out.append(("key name", message.title))
    for block in message.blocks:
        if block.kind is BlockKind.TEXT:
            yield from () if is_result else [{"text": block.text}]
        elif block.call:
            yield {"functionCall": {"name": block.call.name, "args": block.call.as_object}}
        elif block.media and block.media.data and block.media.mime:
            yield {"inlineData": {"mimeType": block.media.mime, "data": block.media.data}}
        else:
            sent.left_out.append((block.label, message.title))


def _declaration(tool: Tool, sent: Outgoing) -> Json:
    if tool.option("input_examples") is not None:
        sent.left_out.append(("key input_examples", tool.title))
    declaration: Json = {"name": tool.name, "description": tool.description}
    return declaration | ({"parametersJsonSchema": tool.parameters} if tool.parameters else {})
