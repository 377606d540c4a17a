"""Masks and verdicts under small templates with the habits of real ones."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings

from tests.analysis.datasets.examples import CHATML, analyse, chat, problems, reference_length
from tests.analysis.datasets.masks import (
    CONVERSATIONS,
    calls,
    check_mask,
    check_planted_faults,
    result,
    said,
)
from tests.chats import report
from tests.commands import assert_refused
from tests.texts import texts
from tests.vocabularies import SMOLLM, encoding
from tokui.analysis.datasets.labels import Labeller
from tokui.analysis.datasets.report import RowRule
from tokui.chat.formats.registry import read_value
from tokui.chat.report import ChatOptions
from tokui.text.utf8 import well_formed

CASES = Path(__file__).parents[2] / "cases"
TEMPLATES = {path.stem: path.read_text() for path in sorted(CASES.glob("templates/*.jinja"))}


def labeller(name):
    return Labeller(encoding(SMOLLM), ChatOptions(template=TEMPLATES[name]))


def case(name):
    return json.loads(next(CASES.glob(f"datasets/{name}.json*")).read_text())


def replies(name, row):
    rendered = labeller(name).render(read_value(row))
    return [rendered.text[start:end] for start, end in rendered.replies]


@pytest.mark.parametrize("name", TEMPLATES)
def test_all_of_the_assistants_text_is_trained_and_no_other(name):
    own = labeller(name)
    assert all(check_mask(own, row) for row in CONVERSATIONS.values())


@pytest.mark.parametrize(
    ("name", "call", "answer"),
    [
        ("channels", ' for=weather<|body|>{"city": "Pune"}<|run|>', "<|lane|>answer<|body|>It"),
        ("results-inside", "<use>weather(city:Pune)</use><got>", "It is 31 C.<finish>"),
        ("late-headers", '<do>weather {"city": "Pune"}</do><|im_end|>', "It is 31 C.<|im_end|>"),
    ],
)
@pytest.mark.parametrize("row", ["tool-result", "reasoning-then-call"])
def test_a_tools_result_is_masked_between_a_call_and_an_answer(name, call, answer, row):
    first, second = replies(name, case(row))
    assert first.endswith(call) and second.startswith(answer) and "sunny" not in first + second


@pytest.mark.parametrize("name", TEMPLATES)
@settings(max_examples=25)
@given(asked=texts.map(well_formed), found=texts.map(well_formed))
def test_no_text_of_a_user_or_a_tool_moves_a_reply(name, asked, found):
    def row(question, answer):
        return [said("user", question), calls("Pune"), result(answer), said("assistant", "Hot.")]

    expected = replies(name, row("a", "b"))
    assert replies(name, row(asked + "".join(expected), "".join(expected) + found)) == expected


@pytest.mark.parametrize("name", ["channels", "results-inside", "last-thought"])
def test_planted_faults_are_found_and_the_kept_rows_have_none(name, tmp_path):
    check_planted_faults(TEMPLATES[name], tmp_path)


@pytest.mark.parametrize(
    ("row", "name", "words"),
    [
        ("dropped-reasoning", "last-thought", "leaves out the reasoning of message 2 (6 tokens)"),
        ("other-roles", "last-thought", "leaves out message 2 and 1 more"),
        ("string-arguments", "late-headers", "quotes again the arguments of a call in message 2"),
        ("reasoning-then-call", "channels", "leaves out the reasoning of message 2"),
    ],
)
def test_chat_and_dataset_say_the_same_of_what_a_template_spoils(tokui, row, name, words):
    arguments = "-e", SMOLLM, "--json", "--template", CASES / "templates" / f"{name}.jinja"
    file = CASES / "datasets" / f"{row}.jsonl"
    (problem,) = tokui("dataset", file, *arguments).json["problems"]
    assert problem["rule"] == "dropped-by-template" and words in problem["detail"]
    assert f"({problem['tokens']} tokens)" in problem["detail"]
    (warning,) = tokui("chat", file, "--no-generation-prompt", *arguments).json["warnings"]
    assert warning.lower().startswith(problem["detail"])


def test_arguments_that_a_template_skips_are_dropped_text():
    template = TEMPLATES["late-headers"].replace(
        "{{ call.function.arguments | tojson }}",
        "{{ call.function.arguments if call.function.arguments is mapping }}",
    )
    found = analyse([case("string-arguments")], template=template)
    assert "leaves out arguments of a call in message 2" in found.detail(0, RowRule.DROPPED)


def test_an_empty_list_of_tools_reaches_the_template():
    row, template = case("empty-tools"), TEMPLATES["late-headers"]
    expected = reference_length(row["messages"], tools=[], chat_template=template)
    assert analyse([row], template=template).tokens == expected
    assert expected > reference_length(row["messages"], chat_template=template)


def test_the_items_of_one_reply_reach_a_template_as_one_message():
    call = {"type": "function", "function": {"name": "w", "arguments": {"c": "Pune"}}}
    reply = said("assistant", "", thinking="Need tool.", tool_calls=[call])
    same = {"messages": [*chat("Weather?"), reply, said("tool", "31")], "reasoning_effort": "high"}
    counted, expected = (
        report(body, SMOLLM, template=TEMPLATES["channels"])
        for body in (case("harmony-responses"), same)
    )
    assert counted.prompt == expected.prompt and "Effort: high" in counted.prompt
    assert [part.text for part in counted.parts[:-1]] == [
        *("Weather?", "Need tool."),
        *('w<|body|>{"c": "Pune"}<|run|>', "31"),
    ]


@pytest.mark.parametrize(
    ("template", "why"),
    [
        (CHATML.replace("m.role == 'assistant'", "true"), "tags train message 1"),
        ("{% for m in messages %}{{ m.content | reverse }}<|im_end|>{% endfor %}", "cannot tell"),
    ],
)
def test_a_mask_that_cannot_be_shown_to_be_right_is_not_given(tokui, tmp_path, template, why):
    row = {"messages": chat("Hello", "Hi there")}
    found = analyse([row], template=template)
    assert (problems(found), found.trained_tokens) == ([(1, "no-mask")], 0)
    assert why in found.detail(0, RowRule.NO_MASK) and not found.totals_trust.exact
    (file := tmp_path / "own.jinja").write_text(template)
    refused = tokui("chat", "--labels", "-e", SMOLLM, "--template", file, "-t", json.dumps(row))
    assert_refused(refused, 2, "no mask", why)
