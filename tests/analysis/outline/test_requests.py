import json
from pathlib import Path

import pytest

from tests.analysis.outline.trees import PROMPT, assert_adds_up, find, labels, names, outline
from tests.request_shapes import SHAPES
from tests.vocabularies import reference_ids
from tokui.analysis.outline.tree import walk
from tokui.analysis.outline.trial import text_without
from tokui.inputs.requests import read_requests

SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": "The city."},
        "description": {"type": "object", "properties": {"short": {"type": "boolean"}}},
    },
}
PARAMETERS = ["city", ("description", ["type", ("properties", [("short", ["type"])])])]
FUNCTION = {"name": "weather", "description": "The weather.", "parameters": SCHEMA}
CALL = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
OPENAI = {
    "tools": [{"type": "function", "function": FUNCTION}],
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "content": "Let me look.", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "1", "content": "Sunny."},
    ],
}
USE = {"type": "tool_use", "id": "1", "name": "weather", "input": {"city": "Oslo"}}
RESULT = {"type": "tool_result", "tool_use_id": "1", "content": "Sunny."}
ANTHROPIC = {
    "system": PROMPT,
    "tools": [{"name": "weather", "input_schema": SCHEMA}],
    "messages": [
        {"role": "assistant", "content": [{"type": "text", "text": "Let me look."}, USE]},
        {"role": "user", "content": [RESULT]},
    ],
}
GEMINI = {
    "tools": [{"functionDeclarations": [FUNCTION]}],
    "contents": [{"role": "user", "parts": [{"text": "One."}, {"text": "Two."}]}],
}


def test_openais_tools_go_down_to_parameters_and_messages_to_blocks():
    tree = outline(json.dumps(OPENAI, indent=2))
    assert tree.kind == "request" and "raw JSON" in tree.notes[0]
    assert names(tree.root) == [
        ("tools", [("weather", ["description", ("parameters", PARAMETERS)])]),
        ("messages", ["system", ("assistant", ["text", "call weather"]), "result weather"]),
    ]


def test_anthropics_system_prompt_has_its_headings():
    assert names(outline(json.dumps(ANTHROPIC)).root) == [
        ("system", names(outline(PROMPT).root)),
        ("tools", [("weather", [("input_schema", PARAMETERS)])]),
        ("messages", [("assistant", ["text", "call weather"]), ("user", ["result weather"])]),
    ]


def test_geminis_functions_and_parts():
    tree = outline(json.dumps(GEMINI))
    assert find(tree, "weather").kind == "tool"
    assert [block.hint for block in find(tree, "user").children[:2]] == ["One.", "Two."]


def test_an_mcp_list_is_one_tool_with_its_schema():
    tree = outline(Path(__file__).with_name("mcp-tools-list.json").read_text())
    assert [node.label for node in walk(tree.root) if node.kind == "tool"] == ["find_order"]
    assert names(find(tree, "find_order")) == [
        "description",
        ("inputSchema", ["number", "required"]),
    ]


@pytest.mark.parametrize(
    "request_", [ANTHROPIC, OPENAI["tools"], OPENAI["messages"], *SHAPES.values()]
)
@pytest.mark.parametrize("lines", [1, 2])
def test_a_request_adds_up_and_stays_json_without_any_one_part(request_, lines):
    text = (json.dumps(request_) + "\n") * lines
    tree = outline(text)
    assert tree.kind == "request" and tree.tokens == len(reference_ids("o200k_base", text))
    assert_adds_up(tree.root)
    for node in walk(tree.root):
        if node.cut:
            shorter = text_without(text, [node])
            assert len(shorter) < len(text) and all(
                json.loads(x) is not None for x in shorter.splitlines()
            )


def test_leaving_out_a_tool_leaves_a_request_with_the_others():
    tools = [{"name": name, "input_schema": SCHEMA} for name in "abc"]
    text = json.dumps(ANTHROPIC | {"tools": tools}, indent=2)
    shorter = text_without(text, [find(outline(text), "c")])
    assert shorter == json.dumps(ANTHROPIC | {"tools": tools[:2]}, indent=2)
    assert [tool.name for tool in read_requests(shorter)[0].tools] == ["a", "b"]


def test_a_request_with_a_mistake_goes_by_its_keys():
    tree = outline('{"messages": [{"role": "user", "content": "hi"}], "tools": [{"function": {}}]}')
    assert tree.kind == "json" and 'a tool needs a "name"' in tree.notes[0]
    assert labels(tree.root)[:2] == ["messages", "tools"]


def test_a_secret_is_not_shown():
    tree = outline('{"url": "here", "authorization_token": "abc", "api_key": "abc"}')
    assert [node.hint for node in tree.root.children[:3]] == ["here", "", ""]
