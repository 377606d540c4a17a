"""Every key of a request is counted, known not to reach the model, or named as not counted."""

import json

import pytest
from hypothesis import given, settings, strategies

from tests.chats import report
from tests.request_shapes import LONG_TEXT, NEW_KEY, SHAPES, planted
from tests.vocabularies import SMOLLM, encoding
from tokui.chat.formats.registry import read_value, read_values
from tokui.chat.remote.registry import COUNTERS
from tokui.errors import TokuiError

HELLO = SHAPES["plain chat"]
EVERYTHING = "{{ tools | tojson }}{{ messages | tojson }}"


def seen(value):
    (request,) = read_values(value)
    return request.messages, request.tools, request.settings, request.unread


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["gpt-4o", "o200k_base", "claude", SMOLLM])
def test_a_text_planted_anywhere_is_counted_or_named(shape, name):
    if (shape, name) == ("mcp", SMOLLM) or (shape, name) == ("loaded tools", SMOLLM):
        name = "bytes"  # a template needs a message, and names loaded tools only as a whole
    before = report(SHAPES[shape], name)
    least = encoding(name).count(LONG_TEXT) * 0.9
    for path, request in planted(SHAPES[shape]):
        after = report(request, name)
        is_named = NEW_KEY in " ".join(after.uncounted) and not after.trust.exact
        is_in_call = {"input", "args", "arguments"} & set(path[-1:])
        is_warned = is_in_call and "leaves out tool calls" in " ".join(after.warnings)
        assert after.tokens - before.tokens > least or is_named or is_warned, path


@pytest.mark.parametrize("shape", SHAPES)
def test_a_text_planted_anywhere_makes_another_request(shape):
    assert seen(SHAPES[shape]) == seen(json.loads(json.dumps(SHAPES[shape])))
    for path, request in planted(SHAPES[shape]):
        assert seen(request) != seen(SHAPES[shape]), path


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shapes_have_no_unknown_key_of_their_own(shape):
    assert [it for it in report(SHAPES[shape], "gpt-4o").uncounted if "key" in it] == []


def test_keys_that_never_reach_the_model_leave_the_count_exact():
    options = {"stream": True, "temperature": 0, "stop": ["x"], "metadata": {"a": LONG_TEXT}}
    counted = report(HELLO | options | {"prompt_cache_key": "a", "unset": None, "empty": []})
    assert (counted.tokens, counted.trust.exact, counted.uncounted) == (8, True, ())


@pytest.mark.parametrize("key", ["name", "tool_call_id", "refusal", "reasoning", "phase", "type"])
def test_a_known_key_with_a_value_of_another_type_is_named(key):
    counted = report([{"role": "user", "content": "Hi", key: {"text": LONG_TEXT}}])
    assert (counted.uncounted, counted.trust.exact) == ((f"key {key} in message 1",), False)


def test_a_block_of_an_unknown_kind_is_named():
    blocks = [{"type": "hologram", "words": LONG_TEXT}, {"toolResult": {"text": LONG_TEXT}}]
    counted = report([{"role": "user", "content": blocks}])
    assert counted.uncounted == ("hologram in message 1", "toolResult in message 1")


def test_the_sdks_extra_body_is_read_as_part_of_the_request():
    request = HELLO | {"extra_body": {"chat_template_kwargs": {"word": "Ahoy"}, "top_k": 5}}
    counted = report(request, SMOLLM, template="{{ word }} {{ messages[0].content }}")
    assert (counted.prompt, counted.trust.exact) == ("Ahoy Hello", True)


def test_a_key_in_many_places_is_named_once():
    counted = report([{"role": "user", "content": "Hi", "note": "x"}] * 3)
    assert counted.uncounted == ("key note ×3 in message 1 and 2 more",)


def test_a_key_that_the_template_prints_is_counted_and_not_named():
    request = [{"role": "user", "content": "Hi", "note": 'say "yes"\n'}]
    assert report(request, SMOLLM).uncounted == ("key note in message 1",)
    assert report(request, SMOLLM, template=EVERYTHING).trust.exact


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"previous_response_id": "r"}, "the earlier turns"),
        ({"prompt": {"id": "p"}}, "the stored prompt"),
        ({"mcp_servers": [{"url": "u"}]}, "the MCP servers"),
        ({"response_format": {"type": "json_schema"}}, "the schema of the reply"),
        ({"tools": [{"type": "file_search"}]}, "built-in tool file_search"),
        ({"tools": [{"type": "web_search", "note": "x"}]}, "key note in tool web_search"),
        ({"reasoning": {"mode": "pro"}}, "the pro mode"),
        (
            {"tools": [{"name": "a", "parameters": {"x-hint": 1}}]},
            "schema keyword x-hint in tool a",
        ),
        ({"documents": [{"text": "x"}]}, "documents"),
    ],
)
def test_what_the_provider_adds_is_named(fields, words):
    counted = report(HELLO | fields)
    assert words in counted.uncounted[0] and not counted.trust.exact


WORDS = strategies.sampled_from(
    """role content parts type text name function input tools id source data url image document
    tool_use tool_result tool_call reasoning namespace functionCall inlineData result body
    requests messages contents model""".split()  # noqa: SIM905
)
VALUES = strategies.recursive(
    WORDS | strategies.sampled_from([None, True, 0, -1.5, 1e308, "", "\ud800"]),
    lambda inner: strategies.lists(inner, max_size=2) | strategies.dictionaries(WORDS, inner),
    max_leaves=4,
)


def each_place(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from each_place(value[key])


@settings(max_examples=150)
@given(strategies.sampled_from(list(SHAPES)), VALUES, strategies.integers(0, 10**6))
def test_any_shape_with_any_value_replaced_is_counted_or_refused(shape, value, seed):
    request = json.loads(json.dumps(SHAPES[shape]))
    places = list(each_place(request))
    holder, key = places[seed % len(places)]
    holder[key] = value
    for name in ("gpt-4o", "claude", SMOLLM):
        try:
            counted = report(request, name)
        except TokuiError as error:
            assert "\n" not in str(error)
        else:
            assert min(part.tokens for part in counted.parts) >= 0
            for counter in COUNTERS:
                json.dumps(counter.outgoing(counted.request, "name").body)


def test_a_mistake_in_parsed_json_is_named_by_its_path():
    with pytest.raises(TokuiError, match=r'^body.messages\[1\]: a message needs a "role"'):
        read_value({"body": {"messages": [*HELLO["messages"], {"content": "x"}]}})
