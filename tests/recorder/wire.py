"""Replies as each provider sends them. Each has 2,000 tokens of input and 7 of output."""

import json

CLAUDE_USAGE = {"input_tokens": 10, "cache_creation_input_tokens": 1990, "output_tokens": 7}
CHAT_USAGE = {"prompt_tokens": 2000, "completion_tokens": 7, "total_tokens": 2007}
RESPONSES_USAGE = {
    "input_tokens": 2000,
    "input_tokens_details": {"cached_tokens": 0},
    "output_tokens": 7,
}
GEMINI_USAGE = {"promptTokenCount": 2000, "candidatesTokenCount": 7}
TEXT = "Grüße\u2028 世界"

_claude = {"id": "msg_1", "model": "claude-sonnet-4-5", "usage": CLAUDE_USAGE}
_claude |= {"diagnostics": {"cache_miss_reason": {"type": "system_changed"}}}
_chat = {"id": "chat_1", "model": "gpt-4o", "usage": CHAT_USAGE, "service_tier": "flex"}
_responses = {"id": "resp_1", "model": "gpt-4o", "usage": RESPONSES_USAGE}
_responses |= {"prompt_cache_diagnostics": {"type": "cache_miss"}}
KEPT = {
    "anthropic": _claude,
    "chat": _chat,
    "responses": _responses,
    "gemini": {"id": "gem_1", "model": "gemini-2.5-flash", "usage": GEMINI_USAGE},
}

_message = _claude | {"type": "message", "role": "assistant"}
_output = [{"type": "message", "content": [{"type": "output_text", "text": TEXT}]}]
_gemini = {"responseId": "gem_1", "modelVersion": "gemini-2.5-flash"}
_content = {"content": {"role": "model", "parts": [{"text": TEXT}]}}
WHOLE = {
    "anthropic": _message | {"content": [{"type": "text", "text": TEXT}]},
    "chat": _chat | {"choices": [{"index": 0, "message": {"role": "assistant", "content": TEXT}}]},
    "responses": _responses | {"output": _output, "error": None},
    "gemini": _gemini
    | {"candidates": [_content | {"finishReason": "STOP"}], "usageMetadata": GEMINI_USAGE},
}
EVENTS = {
    "anthropic": [
        {
            "type": "message_start",
            "message": _message | {"content": [], "usage": CLAUDE_USAGE | {"output_tokens": 1}},
        },
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": TEXT}},
        {"type": "message_delta", "delta": {}, "usage": {"input_tokens": None, "output_tokens": 7}},
        {"type": "message_stop"},
    ],
    "chat": [
        _chat | {"usage": None, "choices": [{"index": 0, "delta": {"content": TEXT}}]},
        _chat | {"choices": []},
    ],
    "responses": [
        {"type": "response.created", "response": {"id": "resp_1", "usage": None}},
        {"type": "response.output_text.delta", "delta": TEXT},
        {"type": "response.completed", "response": WHOLE["responses"]},
    ],
    "gemini": [
        _gemini | {"candidates": [_content], "usageMetadata": {"promptTokenCount": 2000}},
        WHOLE["gemini"],
    ],
}


def chunks(api):
    """A stream, event by event."""
    end = "\r\n\r\n" if api == "gemini" else "\n\n"
    events = [
        (f"event: {event['type']}\n" if "type" in event else "")
        + f"data: {json.dumps(event, ensure_ascii=False)}{end}"
        for event in EVENTS[api]
    ]
    return [event.encode() for event in events + ["data: [DONE]\n\n"] * (api == "chat")]
