"""Anthropic's route for counting, `messages/count_tokens`, through its SDK."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

from tokui.chat.remote.base import TOOL_CHOICES, Outgoing, RemoteCounter
from tokui.chat.request import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    Api,
    BlockKind,
    ContentBlock,
    Json,
    Media,
    Message,
    Request,
    Tool,
    compact,
)
from tokui.errors import UnavailableError
from tokui.models.model import Provider, read_model
from tokui.settings import Settings
from tokui.text.utf8 import well_formed

_FIELDS = ("thinking", "output_config", "speed")
_BETA_FIELDS = (
    *("betas", "mcp_servers", "context_management", "compaction", "resumption", "billing_policy"),
)
_AS_WRITTEN = ("system", "messages", "tools", "tool_choice", "cache_control")
_CHOICES = {"auto": "auto", "none": "none", "required": "any", "function": "tool"}
_TOOL_OPTIONS = ("strict", "input_examples", "allowed_callers")


class AnthropicCounter(RemoteCounter):
    """Counts for Claude. A request in another shape is translated."""

    provider = "Anthropic"
    models = "a Claude model"
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    url_variable = "ANTHROPIC_BASE_URL"
    default_url = "https://api.anthropic.com"

    def handles(self, model: str) -> bool:
        return read_model(model).provider is Provider.ANTHROPIC

    def require(self, settings: Settings) -> None:
        if not settings.offline and find_spec("anthropic") is None:
            raise UnavailableError(
                "Anthropic's API needs its SDK", cure="install tokui with its [claude] extra"
            )
        super().require(settings)

    def outgoing(self, request: Request, model: str) -> Outgoing:
        sent = Outgoing({"model": read_model(model).api_name})
        if request.api is Api.ANTHROPIC and "instructions" not in request.written:
            written = request.written
            sent.body |= {key: written[key] for key in _AS_WRITTEN if written.get(key) is not None}
            sent.as_written = True
        else:
            _translate(request, sent)
        sent.body.setdefault("messages", [])
        choices = TOOL_CHOICES if "tool_choice" in sent.body else ()
        sent.add_settings(request, (*_FIELDS, *_BETA_FIELDS), "anthropic_beta", *choices)
        if betas := request.setting("anthropic_beta"):  # Bedrock's name
            sent.body.setdefault("betas", betas)
        return sent

    def send(self, body: Json, settings: Settings) -> object:
        import anthropic

        fields = json.loads(well_formed(compact(body)))
        is_beta = any(key in fields for key in _BETA_FIELDS)
        named = fields.pop("betas", [])
        betas = list(map(str, named if isinstance(named, list) else [named]))
        try:
            with anthropic.Anthropic(
                base_url=self.url,
                timeout=settings.timeout,
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
            ) as client:
                count: Callable[..., object] = client.messages.count_tokens
                if is_beta:
                    count = partial(client.beta.messages.count_tokens, betas=betas)
                reply = count(
                    model=fields.pop("model"), messages=fields.pop("messages"), extra_body=fields
                )
        except anthropic.APITimeoutError as error:
            raise self.timed_out(settings) from error
        except anthropic.APIConnectionError as error:
            raise self.unreachable() from error
        except anthropic.APIStatusError as error:
            raise self.refusal(error.status_code, error.body, error.response.headers) from error
        except Exception as error:  # a bad address, key or reply: each library has its own class
            raise self.malformed(error) from error
        return getattr(reply, "input_tokens", None)


def _translate(request: Request, sent: Outgoing) -> None:
    opening = request.opening_system_messages
    if system := [block for m in request.messages[:opening] for block in _blocks(m, sent)]:
        sent.body["system"] = system
    sent.body["messages"] = list(_turns(request.messages[opening:], sent))
    for tool in request.tools:
        if tool.is_function:
            sent.body.setdefault("tools", []).append(_tool(tool))
        else:
            sent.left_out.append((f"{tool.kind} tool {tool.name}", ""))
    if kind := _CHOICES.get(request.tool_choice or ""):
        named = {"name": request.forced} if request.forced else {}
        sent.body["tool_choice"] = {"type": kind, **named}


def _turns(messages: tuple[Message, ...], sent: Outgoing) -> Iterator[Json]:
    last_id = "call_0"  # OpenAI's older function calls have no ids
    for message in messages:
        blocks = list(_blocks(message, sent))
        for block in blocks:
            last_id = block["id"] if block["type"] == "tool_use" else last_id
        role = "assistant" if message.role == "assistant" else "user"
        if message.role in RESULT_ROLES:
            id = message.answers or last_id
            blocks = [{"type": "tool_result", "tool_use_id": id, "content": blocks}]
        elif message.role in SYSTEM_ROLES:
            role = "system"
        if message.name and message.role not in RESULT_ROLES:
            sent.left_out.append(("key name", message.title))
        is_text = len(blocks) == 1 and blocks[0]["type"] == "text"
        if blocks:
            yield {"role": role, "content": blocks[0]["text"] if is_text else blocks}


def _blocks(message: Message, sent: Outgoing) -> Iterator[Json]:
    for block in message.blocks:
        if translated := _block(block, message):
            yield translated
        elif block.kind is not BlockKind.TEXT:
            sent.left_out.append((block.label, message.title))


def _block(block: ContentBlock, message: Message) -> Json | None:
    if block.kind is BlockKind.TEXT and block.text:
        return {"type": "text", "text": block.text}
    if call := block.call:
        id = call.id or f"call_{message.number}"
        return {"type": "tool_use", "id": id, "name": call.name, "input": call.as_object}
    return _media(block.media) if block.media else None


def _media(media: Media) -> Json | None:
    kind = {"image": "image", "PDF": "document"}.get(media.kind)
    if kind and media.data:
        mime = media.mime or "application/pdf"
        return {"type": kind, "source": {"type": "base64", "media_type": mime, "data": media.data}}
    if kind and media.url.startswith("https://"):
        return {"type": kind, "source": {"type": "url", "url": media.url}}
    return None


def _tool(tool: Tool) -> Json:
    sent: Json = {"name": tool.name} | (
        {"description": tool.description} if tool.description else {}
    )
    sent["input_schema"] = tool.parameters or {"type": "object"}
    sent |= {o.name: json.loads(o.value) for o in tool.options if o.name in _TOOL_OPTIONS}
    return sent | ({"defer_loading": True} if tool.deferred else {})
