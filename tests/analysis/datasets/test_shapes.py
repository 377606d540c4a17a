"""Each shape of row has the length that a trainer would give it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.datasets.examples import (
    PAIRS,
    analyse,
    chat,
    errors,
    json_lines,
    reference_length,
)
from tests.chats import OPENAI
from tests.commands import assert_refused
from tests.logs import ClaudeCode
from tests.texts import texts
from tests.vocabularies import BERT, SMOLLM, encoding, reference_ids
from tokui.text.utf8 import well_formed


def sharegpt(prompt, reply):
    return [{"from": "human", "value": prompt}, {"from": "gpt", "value": reply}]


@pytest.mark.parametrize(
    ("shape", "row", "options"),
    [
        ("messages", lambda p, r: {"id": 1, "messages": chat(p, r), "text": "x"}, {}),
        ("messages", lambda p, r: chat(p, r), {}),
        ("messages", lambda p, r: {"conversations": chat(p, r)}, {}),
        ("messages", lambda p, r: {"Messages": json.dumps(chat(p, r))}, {}),
        ("messages", lambda p, r: {"a": {"turns": chat(p, r)}}, {"fields": ("a.turns",)}),
        ("sharegpt", lambda p, r: {"conversations": sharegpt(p, r)}, {}),
        ("alpaca", lambda p, r: {"instruction": p, "input": "", "output": r, "text": "x"}, {}),
        ("alpaca", lambda p, r: {"instruction": p, "context": None, "response": r}, {}),
        ("prompt-completion", lambda p, r: {"prompt": chat(p), "completion": chat(p, r)[1:]}, {}),
        ("prompt-completion", lambda p, r: {"prompt": p, "completion": r}, {"as_chat": True}),
        (
            "prompt-completion",
            lambda p, r: {"Q": p, "A": r},
            {"fields": ("q", "a"), "as_chat": True},
        ),
    ],
)
def test_a_conversation_has_the_length_that_transformers_gives(shape, row, options):
    report = analyse([row(*pair) for pair in PAIRS], **options)
    assert report.files[0].shape.name == shape and report.trust.exact
    assert list(report.row_lengths) == [reference_length(chat(*pair)) for pair in PAIRS]
    replies = [reference_ids(SMOLLM, reply) for _, reply in PAIRS]
    assert report.trained_tokens == sum(len(ids) + 1 for ids in replies)


@settings(max_examples=40)
@given(st.lists(st.lists(texts.map(well_formed), min_size=1, max_size=5), min_size=1, max_size=4))
def test_any_conversation_has_the_length_that_transformers_gives(rows):
    report = analyse([{"messages": chat(*row)} for row in rows])
    assert list(report.row_lengths) == [reference_length(chat(*row)) for row in rows]


def test_tools_reach_the_template_also_when_they_are_written_as_text():
    template = "{{ tools | tojson }}{% for m in messages %}{{ m | tojson }}{% endfor %}"
    rows = [OPENAI, OPENAI | {"tools": json.dumps(OPENAI["tools"])}]
    expected = reference_length(OPENAI["messages"], tools=OPENAI["tools"], chat_template=template)
    assert list(analyse(rows, template=template).row_lengths) == [expected] * 2


def test_alpacas_input_system_and_history():
    row = {"instruction": "Add.", "input": "1 2", "output": 3, "system": "Be brief."}
    messages = [{"role": "system", "content": "Be brief."}, *chat("Hi", "Yes?", "Add.\n\n1 2", "3")]
    assert analyse([row | {"history": [["Hi", "Yes?"]]}]).tokens == reference_length(messages)


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Why?", "chosen": chat("Why?", "No."), "rejected": chat("Why?", "It is so.")},
        {"chosen": chat("Why?", "No."), "rejected": chat("Why?", "It is so.")},
        {"prompt": chat("Why?"), "chosen": "No.", "rejected": "It is so."},
        {
            "conversations": sharegpt("Why?", "")[:1],
            "chosen": {"from": "gpt", "value": "No."},
            "rejected": {"from": "gpt", "value": "It is so."},
        },
    ],
)
def test_a_preference_row_is_as_long_as_its_longer_side(row):
    sides = [reference_length(chat("Why?", reply)) for reply in ("No.", "It is so.")]
    report = analyse([row])
    assert (report.lengths.max, report.tokens) == (max(sides), sum(sides))
    assert "longer side" in report.notes[0]


def test_texts_are_joined_without_a_template_and_only_the_completion_is_trained():
    report = analyse([{"prompt": "One two", "completion": " three four five"}])
    assert (report.tokens, report.trained_tokens, report.method) == (5, 3, None)
    assert "--as-chat" in report.notes[0]
    both = analyse([{"prompt": "One", "chosen": " two", "rejected": " two three"}])
    assert (both.lengths.max, both.tokens, both.trained_tokens) == (3, 5, 3)


def test_no_field_of_a_prompt_is_dropped(tokui, load_once):
    messages = [{"role": "system", "content": "Be brief."}, *chat("Add.\n\n1 2", "3")]
    row = {"system": "Be brief.", "instruction": "Add.", "input": "1 2", "chosen": "3"}
    rows = json_lines([row | {"rejected": "4"}])
    assert analyse(rows).lengths.max == reference_length(messages)
    assert '"instruction", "input", "system"' in tokui("dataset", "-e", SMOLLM, stdin=rows).out
    pair = {"system": "Be brief.", "prompt": "Add.\n\n1 2", "completion": "3"}
    assert analyse([pair]).tokens == reference_length(messages)
    assert analyse([{"input": "ab", "chosen": "c", "rejected": "d"}], "bytes").lengths.max == 3


def test_a_sharegpt_turn_may_have_a_text_and_any_other_key_is_named():
    turns = [{"from": "human", "text": "Hello"}, {"from": "gpt", "text": "Hi"}]
    assert analyse([{"conversations": turns}]).tokens == reference_length(chat("Hello", "Hi"))
    turns[1] = {"from": "gpt", "answer": "Some words"}
    report = analyse([{"conversations": turns}])
    assert not report.trust.exact and "answer" in report.notes[0]


def test_earlier_replies_in_a_prompt_are_not_trained():
    row = {"prompt": chat("a", "one two", "b"), "completion": chat("b", "three")[1:]}
    assert analyse([row]).trained_tokens == 2


@pytest.mark.parametrize("name", ["o200k_base", SMOLLM, BERT])
@settings(max_examples=25)
@given(rows=st.lists(texts.map(well_formed), min_size=1, max_size=5), switch=st.booleans())
def test_a_text_has_the_reference_librarys_count(name, rows, switch):
    chosen = encoding(name).configured(special=switch, bos_eos=switch)
    report = analyse([{"text": text} for text in rows], chosen)
    assert list(report.row_lengths) == [len(reference_ids(name, t, switch, switch)) for t in rows]
    assert report.trained_tokens == report.tokens


@pytest.mark.parametrize("name", ["gpt-4o", "claude", "heuristic"])
def test_without_a_template_a_row_has_the_count_of_the_chat_command(tokui, load_once, name):
    for row in ({"messages": chat(*PAIRS[1], *PAIRS[2])}, OPENAI):
        arguments = "-e", name, "--json", "-t", json.dumps(row)
        counted = tokui("chat", "--no-generation-prompt", *arguments).json
        measured = tokui("dataset", *arguments).json
        assert (measured["tokens"], measured["exact"]) == (counted["tokens"], counted["exact"])


def test_openais_weight_leaves_a_reply_untrained():
    messages = chat("a", "one two", "b", "three")
    assert analyse([{"messages": messages}], "gpt-4o").trained_tokens == 5
    messages[1]["weight"] = 0
    for name in ("gpt-4o", SMOLLM):
        assert analyse([{"messages": messages}], name).trained_tokens == 2


def test_an_image_is_named_and_the_result_is_not_exact():
    content = [{"type": "text", "text": "What is it?"}, {"type": "image", "image": "cat.png"}]
    report = analyse([{"messages": chat(content, "A cat.")}])
    assert not report.trust.exact and "image" in " ".join(report.notes)


@pytest.mark.parametrize(
    "value",
    [None, 5, "words", [], [5], [{"content": "a"}], [{"role": "user", "content": [5]}], {"a": 1}],
)
def test_a_conversation_of_the_wrong_form_is_one_bad_row(value):
    report = analyse([{"messages": each} for each in (chat("a", "b"), value, chat("c", "d"))])
    assert (report.rows, list(errors(report))) == (2, [2])


@pytest.mark.parametrize("name", [SMOLLM, "gpt-4o"])
def test_a_row_that_is_nested_too_deeply_is_one_bad_row(name):
    good = json_lines([{"messages": chat("a", "b")}])
    deep = [good.replace('"b"', '"b", "x": ' + "[" * n + "]" * n) for n in (300, 990, 5000)]
    report = analyse("".join([good, *deep]), name)
    assert report.rows == 1 and all("nested" in message for message in errors(report).values())


def test_an_unclear_file_gets_its_fields_listed(tokui):
    rows = json_lines([{"title": "a", "body": "one two"}])
    unclear = tokui("dataset", "-e", "bytes", stdin=rows)
    assert_refused(unclear, 2, '"title", "body"', "--field")
    assert_refused(tokui("dataset", "-e", "bytes", "--field", "bod", stdin=rows), 2, '"body"')
    assert tokui("dataset", "-e", "bytes", "--field", "body", "--json", stdin=rows).json["max"] == 7
    assert_refused(tokui("dataset", "-e", "bytes", stdin="a;b\n1;2\n"), 2, '"a", "b"')


def test_each_call_of_an_agents_log_is_a_row(tokui, tmp_path):
    log = ClaudeCode()
    log.user("Fix the bug.")
    log.tool("Bash", {"command": "ls"}, "a.py\n", write=500)
    (path := tmp_path / "run.jsonl").write_text(json_lines(log.lines))
    found = tokui("dataset", "-e", "bytes", "--json", path).json
    assert (found["rows"], found["shape"]) == (1, "requests")
