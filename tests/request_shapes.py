"""A full request in every shape, and a way to plant an unknown key in each place of one."""

import base64
import copy
import io
import json

from PIL import Image

NEW_KEY = "planted_key"
LONG_TEXT = "A long text that the provider may show to the model. " * 40
# These keys are known not to reach the model, so neither does anything inside them.
NOT_IN_PROMPT = ("metadata", "stream_options", "_meta")


def image_data(width, height, kind="PNG"):
    file = io.BytesIO()
    Image.new("L", (width, height)).save(file, kind)
    return base64.b64encode(file.getvalue()).decode()


PNG = image_data(64, 64)
_MARK = {"type": "ephemeral", "ttl": "1h"}
_SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": "Where"},
        "days": {"type": "array", "items": {"$ref": "#/$defs/Day"}},
        "unit": {"anyOf": [{"enum": ["C", "F"]}, {"type": "null"}]},
    },
    "required": ["city"],
    "$defs": {"Day": {"type": "object", "properties": {"date": {"type": "string"}}}},
}
_FUNCTION = {"name": "weather", "description": "The forecast", "parameters": _SCHEMA}

_CHAT = {
    "model": "gpt-4o",
    "messages": [
        {"role": "system", "content": "Be brief."},
        {
            "role": "user",
            "name": "ana",
            "content": [
                {"type": "text", "text": "Weather here?"},
                {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}},
            ],
        },
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [
                {
                    "id": "c1",
                    "type": "function",
                    "function": {"name": "weather", "arguments": '{"city":"Oslo"}'},
                }
            ],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "3 degrees"},
    ],
    "tools": [{"type": "function", "function": _FUNCTION}],
    "tool_choice": {"type": "function", "function": {"name": "weather"}},
    "response_format": {"type": "json_object"},
    "temperature": 0.2,
    "metadata": {"run": "7"},
    "stream_options": {"include_usage": True},
}
_ANTHROPIC = {
    "model": "claude-opus-4-8",
    "max_tokens": 2000,
    "thinking": {"type": "enabled", "budget_tokens": 1024},
    "output_config": {"effort": "low"},
    "system": [{"type": "text", "text": "Be brief.", "cache_control": _MARK}],
    "tools": [{"name": "weather", "description": "The forecast", "input_schema": _SCHEMA}],
    "tool_choice": {"type": "auto"},
    "messages": [
        {
            "role": "user",
            "content": [
                {
                    "type": "image",
                    "source": {"type": "base64", "media_type": "image/png", "data": PNG},
                },
                {
                    "type": "document",
                    "title": "Plan",
                    "source": {"type": "text", "media_type": "text/plain", "data": "Go north."},
                    "citations": {"enabled": True},
                },
                {"type": "text", "text": "Weather here?"},
            ],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "I need the forecast.", "signature": "c2ln"},
                {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "c1",
                    "content": [{"type": "text", "text": "3 degrees"}],
                    "cache_control": _MARK,
                },
                {"type": "text", "text": "And tomorrow?"},
            ],
        },
    ],
}
_RESPONSES = {
    "model": "gpt-5",
    "instructions": "Be brief.",
    "reasoning": {"effort": "low"},
    "text": {"verbosity": "low", "format": {"type": "text"}},
    "prompt_cache_key": "team",
    "input": [
        {"role": "user", "content": [{"type": "input_text", "text": "Weather here?"}]},
        {
            "type": "reasoning",
            "id": "r1",
            "summary": [{"type": "summary_text", "text": "Look it up."}],
            "encrypted_content": "c2ln",
        },
        {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "3 degrees"},
        {"type": "custom_tool_call", "call_id": "c2", "name": "sql", "input": "select 1"},
        {"type": "custom_tool_call_output", "call_id": "c2", "output": "1"},
    ],
    "tools": [
        {"type": "function", **_FUNCTION, "strict": False},
        {
            "type": "namespace",
            "name": "data",
            "description": "The warehouse",
            "tools": [{"type": "custom", "name": "sql", "description": "Run a query"}],
        },
    ],
}
_GEMINI = {
    "systemInstruction": {"parts": [{"text": "Be brief."}]},
    "contents": [
        {
            "role": "user",
            "parts": [
                {"text": "Weather here?"},
                {"inlineData": {"mimeType": "image/png", "data": PNG}},
            ],
        },
        {
            "role": "model",
            "parts": [{"functionCall": {"name": "weather", "args": {"city": "Oslo"}}}],
        },
        {
            "role": "user",
            "parts": [{"functionResponse": {"name": "weather", "response": {"degrees": 3}}}],
        },
    ],
    "tools": [
        {
            "functionDeclarations": [
                {"name": "weather", "description": "The forecast", "parametersJsonSchema": _SCHEMA}
            ]
        }
    ],
    "toolConfig": {"functionCallingConfig": {"mode": "AUTO"}},
    "generationConfig": {"maxOutputTokens": 100, "thinkingConfig": {"thinkingBudget": 0}},
}
_MCP_TOOL = {
    "name": "weather",
    "title": "Weather",
    "description": "The forecast",
    "inputSchema": _SCHEMA,
    "annotations": {"readOnlyHint": True},
    "_meta": {"version": 2},
}
_OPENTELEMETRY = [
    {"role": "user", "parts": [{"type": "text", "content": "Weather here?"}]},
    {
        "role": "assistant",
        "parts": [
            {"type": "tool_call", "id": "c1", "name": "weather", "arguments": {"city": "Oslo"}}
        ],
    },
    {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": "c1", "response": "3 degrees"}],
    },
]
_HELLO = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]}
_CONVERSE = {
    "modelId": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "system": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}],
    "messages": [
        {"role": "user", "content": [{"text": "Weather here?"}]},
        {
            "role": "assistant",
            "content": [
                {"toolUse": {"toolUseId": "c1", "name": "weather", "input": {"city": "Oslo"}}}
            ],
        },
        {
            "role": "user",
            "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": "3 degrees"}]}}],
        },
    ],
    "toolConfig": {
        "tools": [
            {
                "toolSpec": {
                    "name": "weather",
                    "description": "The forecast",
                    "inputSchema": {"json": _SCHEMA},
                }
            },
            {"cachePoint": {"type": "default"}},
        ],
        "toolChoice": {"auto": {}},
    },
    "inferenceConfig": {"maxTokens": 100, "temperature": 0},
}
_INTERACTIONS = {
    "model": "gemini-3.5-flash",
    "system_instruction": "Be brief.",
    "input": [
        {"type": "user_input", "content": [{"type": "text", "text": "Weather here?"}]},
        {"type": "function_call", "id": "c1", "name": "weather", "arguments": {"city": "Oslo"}},
        {"type": "function_result", "call_id": "c1", "result": "3 degrees"},
    ],
    "tools": [{"type": "function", **_FUNCTION}],
    "generation_config": {"max_output_tokens": 100, "thinking_level": "low"},
}
_LOADED_TOOLS = {
    "input": [
        {"role": "user", "content": "Weather here?"},
        {
            "type": "additional_tools",
            "role": "developer",
            "tools": [{"type": "function", "strict": False, **_FUNCTION}],
        },
    ],
    "text": {"format": {"type": "json_schema", "name": "forecast", "schema": _SCHEMA}},
}
_SHAPES = {
    "converse": _CONVERSE,
    "interactions": _INTERACTIONS,
    "loaded tools": _LOADED_TOOLS,
    "plain chat": _HELLO,
    "chat completions": _CHAT,
    "older functions": _HELLO | {"functions": [_FUNCTION], "function_call": {"name": "weather"}},
    "bare messages": _CHAT["messages"],
    "vllm": _HELLO | {"model": None, "chat_template_kwargs": {"enable_thinking": False}},
    "anthropic": _ANTHROPIC,
    "responses": _RESPONSES,
    "gemini": _GEMINI,
    "mcp": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [_MCP_TOOL]}},
    "opentelemetry": _OPENTELEMETRY,
    "opentelemetry span": {
        "name": "chat gpt-4o",
        "attributes": {
            "gen_ai.request.model": "gpt-4o",
            "gen_ai.system_instructions": [{"type": "text", "content": "Be brief."}],
            "gen_ai.input.messages": _OPENTELEMETRY,
            "gen_ai.tool.definitions": [{"type": "function", **_FUNCTION}],
        },
    },
    "litellm": _HELLO
    | {"call_type": "acompletion", "prompt_tokens": 90, "startTime": 1.5}
    | {"model_parameters": {"tools": _CHAT["tools"], "temperature": 0}},
    "openai batch line": {"custom_id": "a", "method": "POST", "url": "/v1/x", "body": _HELLO},
    "anthropic batch": {"requests": [{"custom_id": "a", "params": _ANTHROPIC}]},
    "array": [_HELLO],
}
SHAPES = json.loads(json.dumps(_SHAPES))  # so that no two places share an object


def planted(request):
    """Yield the path of each object in a request, and a copy with `LONG_TEXT` planted there."""
    for path in _object_paths(request, ()):
        changed = copy.deepcopy(request)
        holder = changed
        for key in path:
            holder = holder[key]
        holder[NEW_KEY] = LONG_TEXT
        yield path, changed


def _object_paths(value, path):
    if isinstance(value, dict):
        yield path
        for key, inner in value.items():
            if key not in NOT_IN_PROMPT:
                yield from _object_paths(inner, (*path, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _object_paths(inner, (*path, index))
