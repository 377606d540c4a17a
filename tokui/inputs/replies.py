"""Read a provider's reply as it was on the wire, and keep what a log needs of it."""

import json
import re
import zlib
from importlib import import_module
from typing import Any

from tokui.errors import InputError
from tokui.inputs.streams import ZSTD

LARGEST_BODY = 256 * 2**20
_USAGE_KEYS = ("usage", "usageMetadata")
_KEPT = {
    **{key: key for key in ("id", "model", "service_tier", "diagnostics")},
    "prompt_cache_diagnostics": "prompt_cache_diagnostics",
    "responseId": "id",
    "modelVersion": "model",
}


def read_reply(body: bytes | str, content_encoding: str = "") -> dict[str, Any]:
    """Return a reply's `id`, `model`, `usage`, `service_tier` and cache diagnostics, if it has any.

    The body is JSON, or the server-sent events of Anthropic, Chat Completions, Responses or Gemini.
    `usage` keeps the provider's own keys. `incomplete` is true for a stream that ended before its
    final usage, and `error` is true for a reply that reports one. Any other body is an InputError.
    """
    reply: dict[str, Any] = {}
    is_provisional = has_ended = False
    for event in _events(body if isinstance(body, str) else decoded_body(body, content_encoding)):
        inner = (event.get("message"), event.get("response"), event)
        part = next(part for part in inner if isinstance(part, dict))
        reply |= {name: part[key] for key, name in _KEPT.items() if part.get(key)}
        for key in _USAGE_KEYS:  # Anthropic's last event has only the figures that changed
            if isinstance(usage := part.get(key), dict) and usage:
                known = {name: value for name, value in usage.items() if value is not None}
                reply["usage"] = reply.get("usage", {}) | known
        if part.get("error") or event.get("type") == "error":
            reply["error"] = True
        candidates = event["candidates"] if isinstance(event.get("candidates"), list) else []
        is_provisional |= event.get("type") == "message_start" or bool(candidates)
        has_ended |= event.get("type") == "message_delta"
        has_ended |= any(isinstance(one, dict) and "finishReason" in one for one in candidates)
    return reply | {"incomplete": True} if is_provisional and not has_ended else reply


def decoded_body(body: bytes, content_encoding: str = "") -> str:
    """Return the text of a request's or a reply's body. A body that was cut gives what it has.

    gzip and zstd are known by their first bytes, because a recording can keep the header of a
    body that it has already unpacked. Only `br` and `deflate` need the Content-Encoding.
    """
    import brotli

    zstd = import_module(ZSTD)
    encoding, unpacked = content_encoding.strip().lower(), bytearray()
    try:
        if encoding == "br":
            body = brotli.Decompressor().process(body, output_buffer_limit=LARGEST_BODY + 1)
        is_zstd = body.startswith(b"\x28\xb5\x2f\xfd")
        if is_zstd or body.startswith(b"\x1f\x8b") or encoding == "deflate":
            while body and len(unpacked) <= LARGEST_BODY:  # a stream can be many frames
                frame = zstd.ZstdDecompressor() if is_zstd else zlib.decompressobj(32 + 15)
                unpacked += frame.decompress(body, LARGEST_BODY + 1 - len(unpacked))
                body = frame.unused_data
            body = bytes(unpacked)
    except (zlib.error, zstd.ZstdError, brotli.error) as error:
        raise InputError("the body's compression is damaged") from error
    if len(body) > LARGEST_BODY:
        raise InputError(f"the body is larger than {LARGEST_BODY >> 20} MiB")
    return body.decode("utf-8-sig", "surrogateescape")


def _events(text: str) -> list[dict[str, Any]]:
    """The objects in a body. Gemini's stream is a JSON list when it is not server-sent events."""
    try:
        if re.match(r"\s*[\[{]", text):
            value = json.loads(text)
            values = value if isinstance(value, list) else [value]
        elif re.match(r"\s*(data|event|id|retry|):", text):
            values = []
            blocks = re.sub("\r\n?", "\n", text).split("\n\n")
            for number, block in enumerate(blocks, 1):
                data = "\n".join(re.findall("^data:(.*)", block, re.MULTILINE)).strip()
                try:
                    values += [json.loads(data)] if data not in ("", "[DONE]") else []
                except ValueError:
                    if number < len(blocks):  # a stream that was cut can end inside an event
                        raise
        else:
            raise ValueError
    except (ValueError, RecursionError) as error:
        raise InputError("the body is neither JSON nor events that hold JSON") from error
    return [value for value in values if isinstance(value, dict)]
