"""Each shape of request, with the inputs that an earlier release got wrong."""

import json
from pathlib import Path

import pytest

from tests.chats import ANTHROPIC, OPENAI, SCHEMA, analyse, report
from tests.commands import assert_refused
from tests.request_shapes import SHAPES
from tests.vocabularies import OFFLINE, SMOLLM, encoding
from tokui.chat.formats.registry import read_value
from tokui.chat.model_choice import requested_encoding
from tokui.chat.report import ChatOptions, PartKind
from tokui.inputs.requests import read_requests
from tokui.models.model import read_model

CASES = Path(__file__).parents[1] / "cases/requests"
HELLO = SHAPES["plain chat"]


def case(name):
    return (CASES / name).read_text()


def rows(counted):
    return [(part.kind, part.label) for part in counted.parts[:-1]]


def conversation(request):
    return [(m.role, m.name, m.pieces) for m in request.messages]


@pytest.mark.parametrize(
    ("shape", "format"),
    [
        *(("plain chat", "chat-completions"), ("openai batch line", "chat-completions")),
        *(("anthropic", "anthropic"), ("anthropic batch", "anthropic"), ("gemini", "gemini")),
        *(("responses", "responses"), ("mcp", "mcp-tools"), ("litellm", "litellm")),
        *(("converse", "bedrock-converse"), ("interactions", "gemini-interactions")),
        *(("opentelemetry", "opentelemetry"), ("opentelemetry span", "opentelemetry")),
    ],
)
def test_each_shape_is_told_from_the_others(shape, format):
    assert report(SHAPES[shape]).request.format == format


@pytest.mark.parametrize("name", ["o200k_base", "claude"])
def test_an_mcp_schema_counts_as_under_any_other_key(name):
    text = case("mcp-input-schema.json")
    counted = report(text, name)
    assert counted.tokens == report(text.replace("inputSchema", "input_schema"), name).tokens
    assert name == "claude" or counted.tokens == 81


def test_mcp_tools_are_read_from_the_reply_the_result_or_the_bare_list():
    reply = json.loads(case("mcp-tools-list.json"))
    whole, *others = (report(v) for v in (reply, reply["result"], reply["result"]["tools"]))
    assert rows(whole) == [("tool", "find_order")] and "two-letter prefix" in whole.prompt
    assert [other.tokens for other in others] == [whole.tokens] * 2 and whole.uncounted == ()


def test_gemini_has_a_system_prompt_and_a_message():
    request = json.loads(case("gemini.json"))
    assert rows(report(request)) == [("system", "system"), ("message", "user")]
    bare = report(request["contents"])
    assert (bare.parts[0].tokens, bare.trust.exact) == (1, False) and "for Gemini" in bare.warnings[
        0
    ]


def test_gemini_is_the_same_in_snake_case_and_in_the_form_of_its_sdk():
    text = json.dumps(SHAPES["gemini"])
    for camel in ("systemInstruction", "inlineData", "mimeType", "functionCall", "toolConfig"):
        text = text.replace(
            f'"{camel}"', json.dumps("".join(f"_{c.lower()}" if c.isupper() else c for c in camel))
        )
    rest, snake = read_value(SHAPES["gemini"]), read_value(json.loads(text))
    assert (snake.messages, snake.tools, snake.reserve) == (rest.messages, rest.tools, 100)
    assert [m.role for m in rest.messages] == ["system", "user", "assistant", "tool"]
    sdk = {"model": "models/gemini-2.5-pro", "contents": "Hello"}
    short = read_value(sdk | {"config": {"system_instruction": "Be brief."}})
    assert short.messages == read_requests(case("gemini.json"))[0].messages
    assert (short.model, short.unread) == ("gemini-2.5-pro", ())


def test_a_gemini_model_gets_an_estimate_with_its_images():
    stand_in = encoding("bytes").changed(model=read_model("gemini-3-pro-preview"))
    (counted,) = analyse(json.dumps(SHAPES["gemini"]), stand_in, OFFLINE, ChatOptions())
    assert (counted.method, counted.trust.exact, counted.uncounted) == ("gemini", False, ())
    system, tool, question, *_, framing = counted.parts
    assert (system.tokens, tool.label, framing.tokens) == (len("Be brief."), "weather", 4)
    assert question.blocks == (len("Weather here?"), 1089)
    assert requested_encoding(counted.request, OFFLINE) == "gemini"


def test_opentelemetry_messages_are_the_conversation_that_they_record():
    span = json.loads(json.dumps(SHAPES["opentelemetry span"]))
    expected = json.loads(json.dumps(OPENAI).replace("in Oslo", "here"))
    assert conversation(read_value(span)) == conversation(read_value(expected))
    as_strings = {
        key: json.dumps(v) if isinstance(v, list) else v for key, v in span["attributes"].items()
    }
    assert report(as_strings).tokens == report(span).tokens
    assert rows(report(as_strings))[1] == ("tool", "weather")


@pytest.mark.parametrize("shape", ["converse", "interactions"])
def test_converse_and_interactions_hold_the_same_conversation_and_name_their_model(shape):
    request, span = read_value(SHAPES[shape]), read_value(SHAPES["opentelemetry span"])
    assert conversation(request) == conversation(span)
    assert (request.tools[0].parameters, request.reserve) == (span.tools[0].parameters, 100)
    assert read_model(requested_encoding(request, OFFLINE)).version in ((4, 5), (3, 5))


def test_converse_has_its_cache_points_and_its_forced_tool():
    request = json.loads(json.dumps(SHAPES["converse"]))
    request["toolConfig"]["toolChoice"] = {"tool": {"name": "weather"}}
    counted = report(request, "claude-sonnet-4-5")
    assert [counted.parts[point.part].label for point in counted.breakpoints] == [
        "weather",
        "system",
    ]
    assert (counted.request.forced, counted.uncounted) == ("weather", ())


def test_gemini_takes_its_tools_as_one_object():
    request = SHAPES["gemini"]
    assert read_value(request | {"tools": request["tools"][0]}).tools == read_value(request).tools


def test_litellms_tools_are_counted(tokui):
    result = tokui("chat", "--json", CASES / "litellm.jsonl").json
    assert not result["exact"]
    for request in result["requests"]:
        assert (request["parts"][0]["label"], request["not_counted"]) == ("find_order", [])
        assert request["tokens"] > 30


def test_anthropics_batch_holds_requests():
    counted = report(case("anthropic-batch.json"), "claude")
    assert (conversation(counted.request), counted.reserve) == ([("user", None, ("Hello",))], 10)


def test_a_json_list_of_requests_gives_a_result_each(tokui):
    text = json.dumps([HELLO, OPENAI, {"params": ANTHROPIC}], indent=1)
    result = tokui("chat", "--json", stdin=text).json
    alone = [report(request).tokens for request in (HELLO, OPENAI, ANTHROPIC)]
    assert [(part["label"], part["tokens"]) for part in result["parts"]] == [
        (f"request {number}", tokens) for number, tokens in enumerate(alone, 1)
    ]
    assert tokui("chat", "--json", "--item", 2, stdin=text).json["tokens"] == alone[1]
    assert [r.item for r in read_requests(text)] == [1, 2, 3]
    assert_refused(tokui("chat", "--show", stdin=text), 2, "--item")
    assert_refused(tokui("chat", "--item", 4, stdin=text), 2, "no request number 4")


def test_a_chosen_request_that_is_broken_is_named_with_its_mistake(tokui):
    requests = [HELLO, {"messages": [{}]}, HELLO]
    lines, listed = "\n".join(map(json.dumps, requests)), json.dumps(requests)
    assert_refused(tokui("chat", "--line", 2, stdin=lines), 2, "line 2", 'needs a "role"')
    assert_refused(tokui("chat", "--item", 2, stdin=listed), 2, 'needs a "role"')
    assert tokui("chat", "--line", 3, stdin=lines).code == 0
    assert tokui("chat", "--item", 3, stdin=listed).code == 0
    for text in (listed, f"{listed}\n{listed}"):
        result = tokui("chat", "--line", 1, stdin=text)
        assert (result.code, "1 of 3 requests could not be read" in result.err) == (2, True)


def test_an_item_of_a_list_that_is_no_request_is_an_error():
    for text in (f'[{json.dumps(HELLO)},\n{{"a": 1}}]', f'{json.dumps(HELLO)}\n{{"a": 1}}'):
        request, error = read_requests(text)
        assert request.model == HELLO["model"] and "line 2, column 1: not a request" in str(error)


@pytest.mark.parametrize(
    "fenced",
    [
        "```json\n{}\n```",
        "\ufeff\r\n````\r\n{}\r\n````\r\n\r\n",
        "~~~ jsonl\n{}\n  ~~~\n",
        "```\n{}",
    ],
)
def test_a_request_in_a_markdown_fence_is_the_request(fenced):
    request = OPENAI | {"messages": [{"role": "user", "content": "```py\n```"}]}
    text = fenced.format(json.dumps(request, indent=1))
    counted = report(text)
    assert counted.tokens == report(request).tokens
    assert json.JSONDecoder().raw_decode(text, counted.parts[0].position)[0] == request["tools"][0]


@pytest.mark.parametrize(
    "text", ["```py\nprint()\n```", '```\n{"a": 1}\n```', '```\n{"messages": []}\n```\nWhy?']
)
def test_any_other_fence_is_plain_text(text):
    (request,) = read_requests(text)
    assert request.is_plain_text and request.messages[0].texts == (text,)


def test_the_rest_of_responses_is_counted_or_named():
    counted = report(SHAPES["responses"], "gpt-5")
    tokens = {part.label: part.tokens for part in counted.parts}
    assert min(tokens[label] for label in ("data", "data.sql", "call sql", "result sql")) > 0
    assert "// The warehouse\nnamespace data {\n\n// Run a query\ntype sql" in counted.prompt
    assert counted.uncounted == ("reasoning in message 2",)
    items = [{"type": "shell_call", "call_id": "s", "action": {"commands": ["ls"]}}]
    items += [{"type": "shell_call_output", "call_id": "s", "output": [{"stdout": "a.txt"}]}]
    counted = report([*items, {"type": "web_search_call", "id": "w"}])
    assert [label for _, label in rows(counted)] == ["call shell", "result shell", "assistant"]
    assert "a.txt" in counted.prompt and counted.uncounted == ("web_search_call in message 3",)


@pytest.mark.parametrize("name", ["claude", "gpt-4o"])
def test_a_system_message_in_the_middle_stays_there(name):
    request = {"messages": HELLO["messages"], "tools": ANTHROPIC["tools"]}
    later = request | {"messages": [*HELLO["messages"], {"role": "system", "content": "Shorter."}]}
    first, second = (report(each, name, generation_prompt=False) for each in (request, later))
    assert second.prompt.startswith(first.prompt.removesuffix("[assistant]\n"))
    assert rows(second)[-1] == ("system", "system")


def test_deferred_tools_are_listed_and_cost_nothing_until_one_is_found(tokui):
    request = json.loads(case("deferred-tools.json"))
    for name in ("claude-sonnet-4-5", "gpt-4o", SMOLLM):
        counted = report(request, name)
        deferred = [(part.label, part.tokens) for part in counted.parts if part.deferred]
        assert deferred == [("shrinkage", 0), ("backorders", 0), ("returns", 0)]
        assert counted.tokens == report(request | {"tools": request["tools"][:1]}, name).tokens
    assert "Deferred: 3 tools" in tokui("chat", CASES / "deferred-tools.json").out
    found = {"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "returns"}]}
    request["messages"].append({"role": "user", "content": [found]})
    assert report(request, "claude").parts[-2].tokens > 60


@pytest.mark.parametrize(
    ("model", "choice", "tokens"),
    [
        *(("claude-sonnet-4-5", "auto", 496), ("claude-sonnet-4-5", "any", 588)),
        *(
            ("claude-opus-4-7", "none", 675),
            ("claude-3-haiku", "auto", 264),
            ("claude-opus-9", "auto", None),
        ),
    ],
)
def test_anthropics_tool_preamble_is_added_or_named(model, choice, tokens):
    counted = report(ANTHROPIC | {"tool_choice": {"type": choice}}, model)
    first = counted.parts[0]
    assert (first.tokens if first.kind is PartKind.FRAMING else None) == tokens
    assert ("the API's instructions for using tools" in counted.uncounted) == (tokens is None)


def test_nested_descriptions_count_under_tools_and_under_functions():
    request = json.loads(case("nested-description.json"))
    bare = json.loads(json.dumps(request))
    address = bare["tools"][0]["function"]["parameters"]["properties"]["address"]
    for inner in address["properties"].values():
        del inner["description"]
    assert abs(report(request).tokens - report(bare).tokens - 33) <= 3  # openai-harmony gives 33
    older = {"messages": request["messages"], "functions": [request["tools"][0]["function"]]}
    assert (report(older).tokens, report(older).uncounted) == (report(request).tokens, ())


def test_the_oldest_chat_model_has_its_own_framing(tokui):
    assert tokui("chat", "--json", CASES / "framing-0301.json").json["tokens"] == 18


def test_one_message_for_claude_costs_its_text_and_the_measured_frame():
    for model, frame in (("claude-opus-4-5", 7), ("claude-opus-4-7", 11), ("claude-sonnet-5", 6)):
        assert report("Hello there", model).tokens == encoding(model).count("Hello there") + frame


def test_older_claude_models_drop_the_thinking_of_earlier_turns():
    request = SHAPES["anthropic"]  # its last message asks a new question

    def thinking(model, messages):
        parts = report(request | {"messages": messages}, model).parts
        return next(part.blocks[0] for part in parts if part.label == "call weather")

    assert thinking("claude-haiku-4-5", request["messages"]) == 0
    assert thinking("claude-haiku-4-5", request["messages"][:2]) > 0
    assert thinking("claude-opus-4-5", request["messages"]) > 0


def test_blocks_and_parameters_know_where_they_are():
    text = json.dumps(ANTHROPIC, indent=2)
    (request,) = read_requests(text)
    ((name, schema, location),) = request.tools[0].each_parameter()
    assert (name, schema) == ("city", SCHEMA["properties"]["city"])
    assert json.loads(text[slice(*location.span)]) == schema
    call = request.messages[2].blocks[0]
    assert json.loads(text[slice(*call.location.span)]) == ANTHROPIC["messages"][1]["content"][0]


def test_an_agents_log_with_no_call_has_no_request(tokui):
    line = {"type": "user", "uuid": "a", "parentUuid": None, "message": HELLO["messages"][0]}
    assert_refused(tokui("chat", stdin=f"{json.dumps(line)}\n" * 2), 2, "has no request")
