import json
from pathlib import Path

import pytest

from tests.analysis.outline.trees import PROMPT, assert_adds_up, find, labels, meter, names
from tests.analysis.outline.trees import request_outline as outline
from tests.request_shapes import SHAPES
from tests.vocabularies import SMOLLM
from tokui.analysis.outline.tree import text_without, walk
from tokui.inputs.requests import read_requests

SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": "The city."},
        "description": {"type": "object", "properties": {"short": {"type": "boolean"}}},
    },
}
PARAMETERS = ["city", ("description", ["short"])]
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
    assert tree.kind == "request"
    assert names(tree.root) == [
        "system",
        ("tools", [("weather", ["description", *PARAMETERS])]),
        ("messages", [("call weather", ["text", "call weather"]), "result weather"]),
    ]


def test_anthropics_system_prompt_has_its_headings():
    assert names(outline(json.dumps(ANTHROPIC), "claude-sonnet-4-5").root) == [
        "tool instructions",
        ("tools", [("weather", PARAMETERS)]),
        ("system", names(outline(PROMPT).root)),
        ("messages", [("call weather", ["text", "call weather"]), "result weather"]),
    ]


def test_geminis_functions_and_parts():
    tree = outline(json.dumps(GEMINI))
    assert find(tree, "weather").kind == "tool"
    assert [block.hint for block in find(tree, "user").children[:2]] == ["One.", "Two."]


def test_an_mcp_list_is_one_tool_with_its_schema():
    tree = outline(Path(__file__).with_name("mcp-tools-list.json").read_text())
    assert [node.label for node in walk(tree.root) if node.kind == "tool"] == ["find_order"]
    assert names(find(tree, "find_order")) == ["description", "number"]


@pytest.mark.parametrize(
    "request_", [ANTHROPIC, OPENAI["tools"], OPENAI["messages"], *SHAPES.values()]
)
@pytest.mark.parametrize(
    ("lines", "tokenizer"), [(1, "o200k_base"), (2, "o200k_base"), (1, "claude-sonnet-4-5")]
)
def test_a_request_adds_up_and_stays_json_without_any_one_part(request_, lines, tokenizer):
    text = (json.dumps(request_) + "\n") * lines
    tree, counted = outline(text, tokenizer), meter(tokenizer).of_text(text)
    assert tree.kind == "request" and tree.tokens == counted.count.tokens
    assert_adds_up(tree.root)
    sizes = [(node.label, node.tokens) for node in walk(tree.root) if node.kind == "tool"]
    parts = [part for report in counted.reports for part in report.parts if part.kind == "tool"]
    assert sizes == [(part.label, part.tokens) for part in parts]
    for node in walk(tree.root):
        if node.cut:
            shorter = text_without(text, [node])
            assert len(shorter) < len(text)
            assert all(json.loads(x) is not None for x in shorter.splitlines() if x)


@pytest.mark.parametrize("tokenizer", ["o200k_base", SMOLLM])
def test_indenting_and_escapes_change_no_figure(tokenizer):
    forms = json.dumps(ANTHROPIC, ensure_ascii=False), json.dumps(ANTHROPIC, indent=8)
    flat, indented = (
        [(n.label, n.tokens) for n in walk(outline(t, tokenizer).root)] for t in forms
    )
    assert (
        flat == indented
        and ("Planning", find(outline(PROMPT, tokenizer), "Planning").tokens) in flat
    )


def test_a_row_gives_what_the_model_reads():
    tree = outline(json.dumps(ANTHROPIC))
    assert find(tree, "Tools").excerpt().text == PROMPT[PROMPT.index("# Tools") :]
    assert "type weather = " in find(tree, "weather").excerpt().text
    assert find(tree, "framing").excerpt().text == tree.report.reports[0].prompt


def test_a_parameter_that_is_left_out_is_no_longer_required():
    tool = {"name": "weather", "input_schema": SCHEMA | {"required": ["description", "city"]}}
    text = json.dumps(ANTHROPIC | {"tools": [tool]})
    schema = json.loads(text_without(text, [find(outline(text), "city")]))["tools"][0]
    assert schema["input_schema"]["required"] == [*schema["input_schema"]["properties"]]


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
