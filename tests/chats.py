"""Chat requests that several test files share."""

import json

from tests.vocabularies import OFFLINE, encoding
from tokui.analysis.requests import RequestMeter
from tokui.chat.report import ChatOptions
from tokui.inputs.requests import read_requests

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
OPENAI = {
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Weather in Oslo?"},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [
                {"id": "c1", "function": {"name": "weather", "arguments": '{"city":"Oslo"}'}}
            ],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "3 degrees"},
    ],
    "tools": [
        {
            "type": "function",
            "function": {"name": "weather", "description": "Now", "parameters": SCHEMA},
        }
    ],
}
ANTHROPIC = {
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "Weather in Oslo?"}]},
        {
            "role": "assistant",
            "content": [
                {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}}
            ],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "3 degrees"}],
        },
    ],
    "tools": [{"name": "weather", "description": "Now", "input_schema": SCHEMA}],
}
RESPONSES = {
    "model": "gpt-4o",
    "instructions": "Be brief.",
    "input": [
        {"role": "user", "content": [{"type": "input_text", "text": "Weather in Oslo?"}]},
        {
            "type": "function_call",
            "call_id": "c1",
            "name": "weather",
            "arguments": '{"city":"Oslo"}',
        },
        {"type": "function_call_output", "call_id": "c1", "output": "3 degrees"},
    ],
    "tools": [{"type": "function", "name": "weather", "description": "Now", "parameters": SCHEMA}],
}


def analyse(text, chosen, settings, options):
    """A report for each request in a text."""
    return list(map(RequestMeter(lambda _: chosen, settings, options).report, read_requests(text)))


def report(request, name="o200k_base", **options):
    text = request if isinstance(request, str) else json.dumps(request, indent=2)
    (only,) = analyse(text, encoding(name), OFFLINE, ChatOptions(**options))
    return only


def twenty_tools(dearest=13):
    functions = [
        {"name": f"tool_{n}", "description": "Does a thing. " * (9 if n == dearest else 1)}
        | {"parameters": SCHEMA}
        for n in range(20)
    ]
    tools = [{"type": "function", "function": function} for function in functions]
    return {"messages": [{"role": "user", "content": "Hello"}], "tools": tools}
