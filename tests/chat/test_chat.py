"""Reading chat requests, OpenAI's framing, and the `chat` command."""

import json

import pytest
from hypothesis import given, strategies
from rich.cells import cell_len

from tests import vocabularies
from tests.chats import ANTHROPIC, OPENAI, RESPONSES, report, twenty_tools
from tests.drawing import drawn
from tests.texts import texts
from tests.vocabularies import OFFLINE, SMOLLM, cases, encoding, reference_ids
from tokui.chat.counting import RequestCounter
from tokui.chat.model_choice import requested_encoding
from tokui.chat.remote.registry import COUNTERS
from tokui.chat.report import ChatOptions, Mark, PartKind
from tokui.errors import TokuiError
from tokui.inputs.requests import read_requests
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import shipped_theme
from tokui.render.reports.chat.request import parts_table, reading
from tokui.text.json_positions import JsonError, parse_json

CASES = cases("chat")


@pytest.mark.parametrize("case", CASES)
def test_requests_have_the_counts_of_gpt_tokenizer(case):
    # That library fitted its rule for `functions` in 2023, and leaves out nested descriptions.
    counted, has_functions = report(case["request"]), "functions" in case["request"]
    assert abs(counted.tokens - case["tokens"]) <= has_functions
    assert counted.trust.exact != has_functions


@pytest.mark.parametrize(
    "name", ["o200k_base", "claude", "heuristic", "bytes", "t5", "bert", SMOLLM]
)
def test_every_shape_of_a_tool_call_costs_the_same(name):
    reports = [report(request, name) for request in (OPENAI, ANTHROPIC, RESPONSES)]
    first, *others = ([(part.label, part.tokens) for part in r.parts[:-1]] for r in reports)
    # Only Responses has another framing.
    assert others == [first, first] and reports[0].tokens == reports[1].tokens
    assert {"call weather", "result weather", "weather"} <= dict(first).keys()


@given(texts)
def test_a_message_costs_its_reference_ids_and_the_framing(text):
    counted = report([{"role": "user", "content": text}])
    assert [part.tokens for part in counted.parts] == [len(reference_ids("o200k_base", text)), 7]
    assert sum(mark is Mark.SPECIAL for _, mark in counted.reading) == 5


@pytest.mark.parametrize(
    "text",
    [
        *("", "Hello", "[INST] Hi [/INST]", "{name}, hello", "{{ user }}", "[1] A note", "[]"),
        *('{"a": 1}', '{"content": "x"}\nSum this up.', '{"a": 1}\n{"a": 2}\n', "\ud83d"),
    ],
)
def test_plain_text_is_one_user_message(text):
    (request,) = read_requests(text)
    assert [(m.role, m.texts) for m in request.messages] == [("user", (text,))]


@pytest.mark.parametrize("indent", [None, 2])
def test_every_beginning_of_a_request_is_an_error_with_a_place(indent):
    for request in (OPENAI, OPENAI["messages"]):
        text = json.dumps(request, indent=indent)
        for end in range(1, len(text)):
            with pytest.raises(JsonError) as raised:
                read_requests(text[:end])
            assert raised.value.position <= end


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ('{\n "messages": [\n  {"role": "user" "content": ""}]}', (3, 19), "expecting ','"),
        ("{'messages': []}", (1, 2), "double quotes"),
        ('{"messages": 5}', (1, 14), "must be a list"),
        ('{"messages": [\n"hi"]}', (2, 1), "must be an object"),
        ('{"messages": [{"content": "x"}]}', (1, 15), '"role"'),
        ('{"messages": [{"role": "user", "content": 5}]}', (1, 15), "content must be"),
        ('{"messages": [], "tools": [{}]}', (1, 28), '"name"'),
        ('{"messages": [], "n": ' + "9" * 5000 + "}", (1, 23), "too many digits"),
        ('{"messages": [], "max_tokens": "9"}', (1, 32), "whole number"),
        ('{"messages": 5}\n\n{"a": 1}', (1, 14), "must be a list"),
    ],
    ids=range(10),
)
def test_a_mistake_is_named_at_its_line_and_column(text, place, cause):
    with pytest.raises(JsonError, match=cause) as raised:
        read_requests(text)
    assert (raised.value.line, raised.value.column) == place


@pytest.mark.parametrize(
    "text", ['// A note\n{"messages": []}', '{"mesages": []}', "messages:\r\n  - role: user"]
)
def test_a_request_that_is_taken_as_text_says_so(text):
    assert "one user message" in report(text).warnings[0]


def test_nesting_stops_at_200_levels(tokui):
    assert parse_json("[" * 200 + json.dumps("[" * 300) + "]" * 200)
    for text in ("[" * 201 + "]" * 201, "[" * 1_000_000, '{"a":' * 201):
        result = tokui("chat", stdin=text)
        assert (result.code, "more than 200 levels" in result.err) == (2, True)


KEYS = """role content type text name tool_calls function function_call arguments input tools id
    messages system parameters properties required items enum anyOf $ref $defs cache_control model
    tool_choice max_tokens tool_use tool_result user assistant tool object array body""".split()  # noqa: SIM905
WORDS = strategies.sampled_from(KEYS)
VALUES = strategies.recursive(
    WORDS | strategies.sampled_from([None, True, 0, -1.5, "", "\ud800"]),
    lambda inner: strategies.lists(inner, max_size=3) | strategies.dictionaries(WORDS, inner),
    max_leaves=6,
)


@given(strategies.sampled_from([OPENAI, ANTHROPIC, RESPONSES]), VALUES, strategies.data())
def test_a_request_with_any_value_replaced_is_counted_or_refused(request, value, data):
    request = json.loads(json.dumps(request))
    holder, key = None, None
    inner = request
    while (
        inner
        and isinstance(inner, (dict, list))
        and (key is None or data.draw(strategies.integers(0, 4)))
    ):
        keys = list(inner) if isinstance(inner, dict) else range(len(inner))
        holder, key = inner, data.draw(strategies.sampled_from(keys))
        inner = holder[key]
    holder[key] = value
    for name in ("o200k_base", "claude", SMOLLM):
        try:
            counted = report(request, name)
        except TokuiError as error:
            assert "\n" not in str(error)
        else:
            assert min(part.tokens for part in counted.parts) >= 0
            for counter in COUNTERS:
                assert "name" in counter.outgoing(counted.request, "name").body["model"]


def test_each_part_knows_where_it_starts():
    text = "\ufeff " + json.dumps({"note": '🚀 "messages": [{'} | ANTHROPIC, ensure_ascii=False)
    found = [json.JSONDecoder().raw_decode(text, p.position)[0] for p in report(text).parts[:-1]]
    first, second, third = ANTHROPIC["messages"]
    assert found == [ANTHROPIC["system"], *ANTHROPIC["tools"], first, second, *third["content"]]


def test_the_other_lines_are_counted_though_one_is_half_typed():
    lines = ['{"messages": [{"ro', *(json.dumps(case["request"]) for case in CASES[:2]), "", ""]
    error, *requests = read_requests("\r\n".join(lines))
    assert isinstance(error, JsonError) and "line 1" in str(error)
    counter = RequestCounter(encoding("gpt-4o"), OFFLINE, ChatOptions())
    assert [(each.line, counter.count(each).tokens) for each in requests] == [(2, 15), (3, 24)]


@pytest.mark.parametrize(
    ("model", "name"),
    [
        *(("gpt-4", "gpt-4"), ("any/gpt-4o", "gpt-4o"), ("ft:gpt-4o:me::1", "ft:gpt-4o:me::1")),
        *(("claude-opus-4-5", "claude-opus-4-5"), (SMOLLM, SMOLLM), ("Qwen/Qwen3-8B",) * 2),
        *(("someone/unheard-of", None), (str(vocabularies.HOME), None), ("\0", None), ("", None)),
    ],
)
def test_a_request_chooses_only_an_encoding_that_tokui_knows(model, name):
    (request,) = read_requests(json.dumps({"model": model, "messages": []}))
    assert requested_encoding(request, OFFLINE) == name


def test_images_and_audio_are_listed_and_not_counted():
    media = [{"type": "image_url", "image_url": {"url": "data:,x"}}] * 2 + [{"type": "input_audio"}]
    counted = report([{"role": "user", "content": [{"type": "text", "text": "Hi"}, *media]}])
    assert counted.uncounted == ("image ×2 in message 1", "audio in message 1")
    assert (counted.tokens, counted.trust.exact) == (report("Hi").tokens, False)


@pytest.mark.parametrize("width", [38, 78, 120])
@pytest.mark.parametrize("colour", [True, False])
def test_the_table_marks_the_dearest_tool_and_loses_no_figure(width, colour):
    counted = report(twenty_tools() | {"model": "gpt-4o", "max_tokens": 4096})
    out = drawn(parts_table(counted, Styles(shipped_theme("dark"), colour=colour), width), width)
    rows = [line for line in out.splitlines() if "%" in line and "Window" not in line][1:]
    assert [row.split("~")[1].split()[0] for row in rows] == [str(p.tokens) for p in counted.parts]
    assert [row.split()[1] for row in rows if "◀" in row] == ["tool_13"]
    assert max(map(cell_len, out.splitlines())) <= width
    assert "estimate" in out and "4,096 reserved" in out


def test_a_long_table_and_reading_say_what_they_leave_out():
    counted, styles = report(twenty_tools()), Styles(shipped_theme("dark"))
    out = drawn(parts_table(counted, styles, 78, limit=5), 78)
    assert "17 smaller parts" in out and "tool_13" in out
    assert f"{len(counted.prompt) - 50:,} more characters" in reading(counted, styles, 50).plain


def test_a_request_is_never_markup_or_a_terminal_code(tokui):
    nasty = "\x1b[9m[/bold]\0\u202e\ud800"
    request = {"model": nasty, "messages": [{"role": nasty, "name": nasty, "content": nasty}]}
    request["tools"] = [{"name": nasty, "description": nasty}, {"name": "b"}, {"type": nasty}]
    result = tokui("chat", "--show", "-t", json.dumps(request))
    assert result.code == 0 and "␛[9m[/bold]␀" in result.out
    assert not set("\x1b\0\u202e") & set(result.out + result.err)


def test_the_requests_model_chooses_the_encoding_unless_one_is_named(tokui):
    text = json.dumps(CASES[2]["request"] | {"model": "gpt-4"})
    own = tokui("chat", "--json", stdin=text).json
    named = tokui("chat", "--json", "-e", "o200k_base", stdin=text).json
    assert (own["encoding"], own["warnings"], own["cost"] > 0) == ("cl100k_base", [], True)
    assert (named["encoding"], named["tokens"], named["cost"]) == ("o200k_base", 43, None)
    assert "another tokenizer" in named["warnings"][0]


def test_the_reserve_is_held_against_the_window(tokui):
    text = json.dumps(CASES[0]["request"] | {"max_tokens": 90})
    assert tokui("chat", "--json", "--window", 200, stdin=text).json["free"] == 200 - 90 - 15
    assert "does not fit" in tokui("chat", "--reserve", 128_000, stdin=text).out


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_give_a_result_each_and_a_total(tokui, charset):
    lines = [json.dumps({"custom_id": "a", "body": case["request"]}) for case in CASES]
    data = "\r\n".join(lines).encode(charset)
    result = tokui("chat", "--json", stdin=data).json
    assert [each["tokens"] for each in result["requests"]] == [
        report(case["request"]).tokens for case in CASES
    ]
    assert result["tokens"] == sum(part["tokens"] for part in result["parts"]) == 617


def test_one_of_json_lines_can_be_chosen(tokui):
    text = "\n".join(json.dumps(case["request"]) for case in CASES[:2])
    assert tokui("chat", stdin=text).out.splitlines()[-1].split()[:2] == ["total", "39"]
    assert tokui("chat", "--line", 2, "--json", stdin=text).json["tokens"] == 24
    assert "--line" in tokui("chat", "--render", stdin=text).err


def test_an_encoding_with_no_template_gives_an_estimate_and_no_prompt(tokui):
    counted = report("Hello", "t5")
    assert not counted.trust.exact and "no chat template" in counted.warnings[0]
    assert [part.kind for part in counted.parts] == [PartKind.MESSAGE, PartKind.FRAMING]
    assert tokui("chat", "-e", "t5", "--render", "-t", "Hello")[:2] == (2, b"")
