"""OpenAI's route for counting, `responses/input_tokens`. It takes only the Responses shape."""

import os
from collections.abc import Iterator

from tokui.chat.remote.base import TOOL_CHOICES, Outgoing, RemoteCounter, post_json
from tokui.chat.request import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    Api,
    BlockKind,
    Json,
    Media,
    Message,
    Request,
    Tool,
)
from tokui.models.model import read_model
from tokui.settings import Settings

_AS_WRITTEN = ("instructions", "input", "tools", "tool_choice")
_FIELDS = (
    *("conversation", "previous_response_id", "parallel_tool_calls", "personality", "reasoning"),
    *("text", "truncation"),
)
_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_OTHER_API = (
    "OpenAI counts only requests for its Responses API, so this one was translated. "
    "Chat Completions may count it a little differently."
)


class OpenAICounter(RemoteCounter):
    """Counts for OpenAI's models. A request in another shape is translated."""

    provider = "OpenAI"
    models = "an OpenAI model"
    key_variables = ("OPENAI_API_KEY",)
    url_variable = "OPENAI_BASE_URL"
    default_url = "https://api.openai.com/v1"

    def handles(self, model: str) -> bool:
        return read_model(model).tokenizer in ("o200k_base", "cl100k_base")

    def outgoing(self, request: Request, model: str) -> Outgoing:
        # A fine-tuned model counts as its base model does.
        sent = Outgoing({"model": read_model(model).name.removeprefix("ft:").partition(":")[0]})
        if request.api is Api.RESPONSES:
            written = request.written
            sent.body |= {key: written[key] for key in _AS_WRITTEN if written.get(key) is not None}
            sent.as_written = True
            sent.add_settings(request, _FIELDS, "tool_choice")
            return sent
        sent.body["input"] = list(_items(request, sent))
        for tool in request.tools:
            if tool.is_function:
                sent.body.setdefault("tools", []).append(_tool(tool, sent))
            else:
                sent.left_out.append((f"{tool.kind} tool {tool.name}", ""))
        translated = _translate_settings(request, sent.body)
        sent.add_settings(request, ("parallel_tool_calls",), *translated)
        if request.api is Api.CHAT_COMPLETIONS and not request.is_plain_text:
            sent.caveat = _OTHER_API
        return sent

    def send(self, body: Json, settings: Settings) -> object:
        headers = {name: os.environ[v] for name, v in _HEADERS.items() if os.environ.get(v)}
        headers["Authorization"] = f"Bearer {self.key}"
        return post_json(self, "/responses/input_tokens", body, headers, settings).get(
            "input_tokens"
        )


def _translate_settings(request: Request, body: Json) -> list[str]:
    """Write the settings of Chat Completions as Responses has them. Return their old names."""
    translated = ["reasoning_effort", "verbosity"]
    if request.forced:
        body["tool_choice"] = {"type": "function", "name": request.forced}
    elif request.tool_choice in ("auto", "none", "required"):
        body["tool_choice"] = request.tool_choice
    if "tool_choice" in body:
        translated += TOOL_CHOICES
    if effort := request.setting("reasoning_effort"):
        body["reasoning"] = {"effort": effort}
    if verbosity := request.setting("verbosity"):
        body["text"] = {"verbosity": verbosity}
    match request.setting("response_format"):
        case {"type": "json_schema", "json_schema": dict(schema)}:
            form = {"type": "json_schema", **schema}
        case {"type": "text" | "json_object" as kind}:
            form = {"type": kind}
        case _:
            return translated
    body.setdefault("text", {})["format"] = form
    return [*translated, "response_format"]


def _items(request: Request, sent: Outgoing) -> Iterator[Json]:
    last_id = "call_0"  # the older function calls have no ids
    for message in request.messages:
        content = _content(message, sent)
        if message.role in RESULT_ROLES:
            id = message.answers or last_id
            yield {"type": "function_call_output", "call_id": id, "output": content}
            continue
        if message.name:
            sent.left_out.append(("key name", message.title))
        if content or not message.calls:
            is_known = message.role in ("assistant", *SYSTEM_ROLES)
            yield {"role": message.role if is_known else "user", "content": content}
        for call in message.calls:
            last_id = call.id or f"call_{message.number}"
            kind, key = (
                ("custom_tool_call", "input") if call.free_form else ("function_call", "arguments")
            )
            yield {"type": kind, "call_id": last_id, "name": call.name, key: call.text}


def _content(message: Message, sent: Outgoing) -> str | list[Json]:
    blocks: list[Json] = []
    for block in message.blocks:
        media = _media(block.media) if block.media and message.role != "assistant" else None
        if block.kind is BlockKind.TEXT:
            blocks.append({"type": "input_text", "text": block.text})
        elif media:
            blocks.append(media)
        elif not block.call:
            sent.left_out.append((block.label, message.title))
    # An assistant's message cannot hold input blocks, so its texts are joined.
    if message.role == "assistant" or (len(blocks) <= 1 and len(message.texts) == len(blocks)):
        return "".join(message.texts)
    return blocks


def _media(media: Media) -> Json | None:
    inline = media.data and f"data:{media.mime or 'application/pdf'};base64,{media.data}"
    if media.kind == "image" and (inline or media.url):
        detail = media.detail if media.detail in ("low", "high", "original") else "auto"
        return {"type": "input_image", "image_url": inline or media.url, "detail": detail}
    if media.kind in ("PDF", "file") and inline:
        return {"type": "input_file", "filename": media.name or "file.pdf", "file_data": inline}
    if media.kind in ("PDF", "file") and media.url:
        return {"type": "input_file", "file_url": media.url}
    return None


def _tool(tool: Tool, sent: Outgoing) -> Json:
    if tool.option("input_examples") is not None:
        sent.left_out.append(("key input_examples", tool.title))
    function: Json = {"type": "function", "name": tool.name, "strict": bool(tool.option("strict"))}
    function |= {"description": tool.description} if tool.description else {}
    function |= {"defer_loading": True} if tool.deferred else {}
    return function | {"parameters": tool.parameters or None}
