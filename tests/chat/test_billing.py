"""The rules that give the billed count. Each total is worked out here from the rule's own text."""

import contextlib
import json

import pytest
from hypothesis import given, settings, strategies

from benchmarks import accuracy, missing_figures
from tests.chat.test_nothing_dropped import VALUES, each_place
from tests.chats import ANTHROPIC, OPENAI, RESPONSES, SCHEMA, analyse, report
from tests.request_shapes import SHAPES
from tests.vocabularies import HAS_CTOK, OFFLINE, encoding, reference_ids
from tokui.chat.report import ChatOptions, PartKind
from tokui.errors import TokuiError
from tokui.models.model import read_model

HI = {"role": "user", "content": "Hi"}
OK = {"role": "assistant", "content": "OK"}
SYSTEM = {"role": "system", "content": "Be brief"}
WEATHER = {"name": "weather", "description": "Now", "parameters": SCHEMA}
NAMESPACE = (
    "# Tools\n\n## functions\n\nnamespace functions {\n\n"
    "// Now\ntype weather = (_: { city: string }) => any;\n\n} // namespace functions"
)
SONNET = "claude-sonnet-4-5"


def o200k(text):
    return len(reference_ids("o200k_base", text))


def claude(text):
    return encoding(SONNET).count(text)


def tokens(model, *messages, **fields):
    return report({"messages": list(messages), **fields}, model).tokens


def gemini(model, request):
    """Bytes stand in for Gemini's vocabulary, so a text costs its length."""
    stand_in = encoding("bytes").changed(model=read_model(model))
    return analyse(json.dumps(request), stand_in, OFFLINE, ChatOptions())[0]


def tool_text(parameters):
    return report({"tools": [{"name": "f", "parameters": parameters}]}).parts[0].text


@pytest.mark.parametrize(
    ("model", "reply", "assistant"), [("gpt-4o", 3, 0), ("o3", 2, 0), ("gpt-5.4", 2, 2)]
)
def test_plain_messages_to_openai_are_exact(model, reply, assistant):
    counted = report([HI, OK, HI], model)
    assert (counted.tokens, counted.trust.exact) == (3 * (4 + 1) + reply + assistant, True)


def test_a_name_follows_the_role_after_a_colon():
    assert tokens("gpt-4o", HI | {"name": "ana_maria"}) == 8 + o200k(":ana_maria")


def test_tools_join_the_system_message_or_get_their_own():
    alone, joined = (tokens("gpt-4o", *m, tools=[WEATHER]) for m in ([HI], [SYSTEM, HI]))
    assert alone == 8 + 4 + o200k(NAMESPACE) - 1
    assert joined == 8 + 4 + o200k(f"Be brief\n\n{NAMESPACE}") - 1
    assert tokens("gpt-5", HI, tools=[WEATHER]) == 7 + 4 + o200k(NAMESPACE) + 1 + 80
    responses = report({"input": "Hi", "tools": [WEATHER]}, "gpt-4o")
    assert responses.tokens == 8 + o200k(NAMESPACE) - 3


def test_a_forced_tool_is_named_in_the_reply_except_by_models_that_reason():
    choice = {"type": "function", "function": {"name": "weather"}}
    more = [
        tokens(model, HI, tools=[WEATHER], tool_choice=choice) - tokens(model, HI, tools=[WEATHER])
        for model in ("gpt-4o", "gpt-5")
    ]
    assert more == [6 + o200k("functions.weather"), 0]


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ({"enum": ["a", 1, None]}, '{ x?: "a" | 1 | null }'),
        ({"type": ["string", "null"]}, "{ x?: string | null }"),
        ({"type": ["object", "OBJECT"]}, "{ x?: object }"),
        ({"type": "array", "items": {"type": "INTEGER"}}, "{ x?: integer[] }"),
        ({"type": "object", "additionalProperties": True}, "{ x?: { [key: string]: any } }"),
        ({"title": "X", "description": "a\n\n b"}, "{\n// X\n//\n// a\n//\n// b\nx?: any,\n}"),
        ({"maximum": 9, "default": 1}, "{\nx?: any, // default: 1, maximum: 9\n}"),
        ({"type": "array", "items": {"title": "I"}}, "{\nx?: Array<\n// I\nany\n>,\n}"),
        (
            {"anyOf": [{"type": "string", "minLength": 1}, {"type": "null"}], "default": None},
            "{\n// default: null\nx?:\n | string // minLength: 1\n | null\n,\n}",
        ),
    ],
)
def test_a_schema_is_written_as_typescript(schema, text):
    assert tool_text({"properties": {"x": schema}}) == f"type f = (_: {text}) => any"


def test_a_reference_is_written_out_at_each_use_except_inside_itself():
    node = {"$ref": "#/$defs/Node"}
    shared = {"Node": {"properties": {"next": node}}}
    text = tool_text({"$defs": shared, "properties": {"a": node, "b": node}})
    assert text.count('{\nnext?: any, // $ref: "#/$defs/Node"\n}') == 2


def test_references_that_multiply_are_cut_off_and_named():
    shared = {
        f"d{n}": {
            "title": "a " * 999,
            "properties": {key: {"$ref": f"#/$defs/d{n + 1}"} for key in "ab"},
        }
        for n in range(28)
    }
    counted = report({"tools": [{"name": "f", "parameters": {"$defs": shared} | shared["d0"]}]})
    assert "very large schema" in counted.uncounted[0] and counted.trust.error is None


def test_the_replys_schema_loses_what_the_api_enforces():
    schema = {"properties": {"required": {"title": "é", "minimum": 1}}, "required": ["required"]}
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    counted = report({"messages": [HI], "response_format": form}, "gpt-4o")
    text = '# Response Formats\n\n## answer\n\n{"properties":{"required":{"title":"\\u00e9"}}}'
    assert (counted.parts[0].label, counted.parts[0].text) == ("reply schema", text)
    assert (counted.tokens, counted.uncounted) == (8 + 4 + o200k(text) + 2 + o200k("answer"), ())


def test_a_call_has_its_name_twice_and_parallel_calls_are_one_list():
    def turn(*cities):
        calls = [
            {"id": city, "function": {"name": "weather", "arguments": json.dumps({"city": city})}}
            for city in cities
        ]
        results = [{"role": "tool", "tool_call_id": c, "content": 'a "3"'} for c in cities]
        return tokens("gpt-4o", HI, {"role": "assistant", "tool_calls": calls}, *results) - 8

    texts = ("functions.weather", '{"city":"Oslo"}', "weather", 'a "3"')
    assert turn("Oslo") == sum(map(o200k, texts)) + 12
    uses = [{"recipient_name": "functions.weather", "parameters": {"city": c}} for c in "AB"]
    texts = json.dumps({"tool_uses": uses}, separators=(",", ":")), json.dumps(['a "3"'] * 2)
    assert turn("A", "B") == sum(map(o200k, texts)) + 20


def test_reasoning_before_the_last_question_is_dropped_unless_it_is_kept():
    items = [HI, {"type": "reasoning", "id": "r", "summary": []}, OK, HI]
    dropped = report({"input": items}, "gpt-5")
    assert (dropped.tokens, dropped.uncounted) == (tokens("gpt-5", HI, OK, HI), ())
    kept = report({"input": items, "reasoning": {"context": "all_turns"}}, "gpt-5")
    assert kept.uncounted == ("reasoning in message 2",)


def test_tools_that_a_message_loads_are_part_of_it():
    added = {"type": "additional_tools", "role": "developer", "tools": [WEATHER]}
    assert NAMESPACE in report({"input": [HI, added]}, "gpt-5.6").parts[1].text
    tool = ANTHROPIC["tools"][0]
    by_name = {"type": "tool_reference", "name": "weather"}
    for offered in (by_name, {"type": "tool_definition", "definition": tool}):
        message = {"role": "system", "content": [{"type": "tool_addition", "tool": offered}]}
        request = {"messages": [HI, message], "tools": [tool | {"defer_loading": True}]}
        counted = report(request, "claude-opus-5")
        assert '"name": "weather"' in counted.parts[-2].text and counted.uncounted == ()
        assert [part.tokens for part in counted.parts[:2]] == [286 + 93, 0]


def test_claude_frames_each_change_of_role_and_not_the_system_prompt():
    assert tokens(SONNET, HI, system="Be brief") == 7 + claude("Hi") + claude("Be brief")
    assert tokens(SONNET, HI, OK, HI) - tokens(SONNET, HI) == 6 + claude("OK") + claude("Hi")
    assert tokens(SONNET, HI, OK) == 7 + claude("Hi") + claude("OK")  # the reply goes on from OK
    assert tokens(SONNET, HI, HI) == 7 + claude("Hi\nHi")


def test_the_example_in_anthropics_guide_to_counting_has_its_403_tokens():
    location = {"type": "string", "description": "The city and state, e.g. San Francisco, CA"}
    schema = {"type": "object", "properties": {"location": location}, "required": ["location"]}
    tool = {"name": "get_weather", "description": "Get the current weather in a given location"}
    question = {"role": "user", "content": "What's the weather like in San Francisco?"}
    counted = tokens("claude-3-7-sonnet", question, tools=[tool | {"input_schema": schema}])
    assert counted == pytest.approx(403, rel=0 if HAS_CTOK else 0.2)


def test_claude_reads_tools_as_sorted_json_and_calls_as_xml():
    _, tool, _, _, call, result, _ = report(ANTHROPIC, SONNET).parts
    members = {"name": "weather", "description": "Now", "parameters": SCHEMA}
    assert tool.text == f"<function>{json.dumps(members, sort_keys=True)}</function>"
    assert 'name="city">Oslo<' in call.text and call.tokens == claude(call.text) + 2 + 1 + 6 + 6
    assert result.text == "<function_results>3 degrees</function_results>"


def test_claudes_reply_schema_and_thinking_add_their_instructions():
    plain = tokens(SONNET, HI)
    form = {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert tokens(SONNET, HI, output_config=form) == plain + 81 + claude(
        json.dumps(SCHEMA, indent=2)
    )
    assert tokens(SONNET, HI, thinking={"type": "enabled", "budget_tokens": 1024}) == plain + 29


@pytest.mark.parametrize(
    ("model", "framing", "tool", "call"),
    [
        ("gemini-2.0-flash", 0, "weather Now city object city string", "weather city Oslo"),
        (
            "gemini-2.5-flash",
            2,
            'def weather( city: str, ) -> dict: """Now Args: city: """',
            "print(default_api.weather(city='Oslo'))^",
        ),
        (
            "gemini-3-flash-preview",
            2,
            "^declaration:weather{description:^Now^,parameters:"
            "{properties:{city:{type:^STRING^}},required:[^city^],type:^OBJECT^}}^",
            "^call:weather{city:^Oslo^}^",
        ),
    ],
)
def test_each_generation_of_gemini_has_its_form(model, framing, tool, call):
    part = {"functionCall": {"name": "weather", "args": {"city": "Oslo"}}}
    contents = [{"parts": [{"text": "Hi"}]}, {"role": "model", "parts": [part]}]
    parts = gemini(
        model, {"contents": contents, "tools": {"functionDeclarations": [WEATHER]}}
    ).parts
    texts = [" ".join(part.text.replace("<ctrl>", "^").split()) for part in parts]
    assert (texts[0], texts[2], parts[-1].tokens) == (tool, call, framing)
    assert parts[2].tokens == len(call.replace(" ", ""))


@pytest.mark.parametrize(
    ("model", "request_", "level", "has_error"),
    [
        ("gpt-5.6-sol", [HI], "exact", False),
        ("gpt-6", [HI], "assumed", False),
        ("gpt-5.9", [HI], "assumed", False),
        ("o1-mini", [HI], "estimate", True),
        ("gpt-4o", {"input": "Hi"}, "estimate", True),
        ("gpt-4o", OPENAI, "estimate", True),
        (SONNET, [HI], "estimate", HAS_CTOK),
        (SONNET, [HI | {"note": "x"}], "estimate", False),  # what is not counted has no bound
    ],
)
def test_the_label_says_how_far_such_counts_were_from_bills(
    tokui, model, request_, level, has_error
):
    request = {"messages": request_} if isinstance(request_, list) else request_
    text = json.dumps(request | {"model": model})
    found = tokui("chat", "--json", stdin=text).json
    assert (found["trust"], found["error"] is not None) == (level, has_error)
    assert not has_error or f"±{found['error']:.0%}" in tokui("chat", stdin=text).out


def test_the_reading_says_that_it_is_worked_out_from_bills(tokui):
    assert "worked out from bills" in tokui("chat", "--show", stdin=json.dumps(OPENAI)).out
    assert "worked out from bills" in tokui("chat", "--render", stdin=json.dumps(OPENAI)).err


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5", SONNET, "claude-opus-5"])
@settings(max_examples=15)
@given(strategies.lists(strategies.text("ab .\n/é", max_size=9), min_size=1, max_size=40))
def test_a_tool_has_the_size_of_its_text_wherever_it_stands(model, descriptions):
    tools = [WEATHER | {"name": f"f{n}", "description": d} for n, d in enumerate(descriptions)]
    counted = report(OPENAI | {"tools": tools, "messages": OPENAI["messages"][1:] * 30}, model)
    for part in (part for part in counted.parts if part.kind is PartKind.TOOL):
        assert part.tokens == encoding(model).count(part.text) and part.text in counted.prompt
    assert sum(part.framing_before for part in counted.parts) <= counted.parts[-1].tokens + 3


@pytest.mark.parametrize("shape", [*SHAPES.values(), RESPONSES], ids=[*SHAPES, "short"])
def test_the_parts_hold_the_whole_reading(shape):
    models = ("gemini-2.0-flash", "gemini-2.5-pro", "gemini-3.5-flash")
    for counted in (
        report(shape, "gpt-5"),
        report(shape, SONNET),
        *(gemini(m, shape) for m in models),
    ):
        texts = "".join(part.text for part in counted.parts)
        assert sorted(texts) == sorted(counted.prompt.replace("\n[cache breakpoint]\n", ""))


@settings(max_examples=100)
@given(strategies.sampled_from(list(SHAPES)), VALUES, strategies.integers(0, 10**6))
def test_gemini_counts_or_refuses_any_shape_with_any_value_replaced(shape, value, seed):
    request = json.loads(json.dumps(SHAPES[shape]))
    places = list(each_place(request))
    holder, key = places[seed % len(places)]
    holder[key] = value
    for model in ("gemini-2.0-flash", "gemini-2.5-pro", "gemini-3.5-flash"):
        with contextlib.suppress(TokuiError):
            assert min(part.tokens for part in gemini(model, request).parts) >= 0


def test_accuracy_compares_each_distinct_call_with_its_bill(tmp_path):
    row = {"api": "openai.chat", "model": "gpt-4o", "request": {"messages": [HI]}, "source": "a"}
    rows = [row | {"input_tokens": 8}] * 2 + [row | {"input_tokens": 9, "source": "b"}]
    (path := tmp_path / "bills.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lines = list(accuracy.table(accuracy.measure(path, "", None), "b"))
    assert "| kept aside | 1 | 0.0% | 0.0% | 1 of 1 |" in lines
    assert lines[-1] == "| all with no media | 2 | 50.0% | 50.0% | 1 of 2 |"


def test_the_figures_that_a_model_lacks_are_listed():
    assert missing_figures.missing(read_model("gpt-5.6-sol")) == []
    assert {"bills", "price", "tool instructions"} <= set(
        missing_figures.missing(read_model("claude-opus-9"))
    )
