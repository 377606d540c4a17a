"""The problem rules, the figures about length, and the command."""

import json
import math
import random
from collections import Counter
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.datasets.examples import (
    CHATML,
    NO_END_TOKEN,
    analyse,
    chat,
    dataset,
    errors,
    json_lines,
    planted_faults,
    problems,
    reference_length,
    without_tags,
)
from tests.commands import assert_refused
from tests.vocabularies import ROBERTA, SMOLLM, encoding
from tokui.analysis.datasets import collecting
from tokui.analysis.datasets.lengths import Lengths
from tokui.analysis.datasets.report import RowRule
from tokui.chat.templates import sandbox
from tokui.chat.templates.sandbox import TemplateError
from tokui.progress import CancelledError, cancelled_by

GOOD = {"messages": chat("Hello", "Hello there")}
CALL = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}


@pytest.mark.parametrize("name", [SMOLLM, "gpt-4o"])
def test_each_row_gets_its_own_problems(name):
    rows = [
        GOOD,
        {"messages": chat("Anyone?")},
        {"messages": chat("a", " \n", "b", "c")},
        {"messages": chat("a", None)},
        {"messages": chat("Print <|endoftext|>", "No.")},
        GOOD | {"id": "another id"},
        {"messages": [*chat("a"), {"role": "assistant", "content": "b", "tool_calls": [CALL]}]},
    ]
    assert problems(analyse(rows, name)) == [
        (2, "no-assistant-turn"),
        (3, "empty-reply"),
        (4, "empty-reply"),
        (5, "special-token"),
        (6, "duplicate"),
        *([(7, "dropped-by-template")] if name == SMOLLM else []),  # its template prints no calls
    ]


@pytest.mark.parametrize(
    ("template", "rules"),
    [
        (CHATML, []),
        (without_tags(CHATML), []),
        (CHATML.replace("{% endgeneration %}", "{{ '\\n' }}{% endgeneration %}"), []),
        (NO_END_TOKEN, ["end-token-not-trained"]),
        (NO_END_TOKEN + "<|im_start|>assistant", ["end-token-not-trained"]),
        (
            CHATML.replace("<|im_end|>{% endgeneration %}", "{% endgeneration %}<|im_end|>"),
            ["end-token-not-trained"],
        ),
        ("{{ bos_token }}" + CHATML, ["doubled-bos"]),
    ],
)
def test_faults_of_a_template(template, rules):
    report = analyse([{"messages": chat("a", "b", "c", "d")}], template=template)
    assert problems(report) == [(1, rule) for rule in rules]


def test_a_bos_is_doubled_when_the_tokenizer_adds_one_too():
    adding = encoding(ROBERTA).configured(bos_eos=True, special=True)
    template = "{{ bos_token }}{% for m in messages %}{{ m.content }}{{ eos_token }}{% endfor %}"
    assert problems(analyse([GOOD], ROBERTA, template)) == []
    assert problems(analyse([GOOD], adding, template)) == [(1, "doubled-bos")]
    assert problems(analyse([{"text": "a"}, {"text": "<s>b"}], adding)) == [(2, "doubled-bos")]


def test_problems_of_plain_rows():
    rows = [{"text": text} for text in ("ab", "\u6261", " ", "<|endoftext|>", "ab")]
    expected = [(3, "empty-text"), (4, "special-token"), (5, "duplicate")]
    assert problems(analyse(rows, "o200k_base")) == expected
    rows = [{"prompt": p, "completion": r} for p, r in (("a", "b"), ("ab", ""), ("abc", "d"))]
    expected = [(2, "empty-reply"), (3, "reply-removed")]
    assert problems(analyse(rows, "bytes", max_length=3)) == expected


def test_a_reply_inside_the_prompts_last_token_is_not_trained():
    rows = [{"prompt": "Answer: ", "completion": "yes"}, {"prompt": "Answer:", "completion": " no"}]
    assert problems(analyse(rows, "o200k_base")) == [(1, "reply-not-trained")]


def test_a_tool_call_is_an_empty_reply_only_if_the_template_drops_it():
    messages = [*chat("Call f."), {"role": "assistant", "content": "", "tool_calls": [CALL]}]
    rows = [{"messages": messages, "tools": [{"type": "function", "function": {"name": "f"}}]}]
    dropped = analyse(rows)
    assert problems(dropped) == [(1, "empty-reply"), (1, "dropped-by-template")]
    detail = dropped.detail(0, RowRule.DROPPED)
    assert "out tool calls in message 2" in detail and "out tools: f" in detail
    printing = "{{ tools }}" + CHATML.replace(
        "{% generation %}{{ m.content }}",
        "{% generation %}{{ m.tool_calls }}{% endgeneration %}{% generation %}",
    )
    for report in (analyse(rows, template=printing), analyse(rows, "gpt-4o")):
        assert problems(report) == []


@pytest.mark.parametrize(("name", "after"), [(SMOLLM, 1), ("gpt-4o", 0)])
def test_what_truncation_does_to_a_reply(name, after):
    """The reply is three tokens with its end token, and `after` more follow it."""
    length = analyse([GOOD], name).tokens
    for cut, trained, rules in [
        (after, 0, []),
        (after + 1, 1, ["reply-cut"]),
        (after + 2, 2, ["reply-cut"]),
        (after + 3, 3, ["reply-removed"]),
    ]:
        report = analyse([GOOD], name, max_length=length - cut)
        assert (report.cut_tokens, report.cut_trained_tokens) == (cut, trained)
        assert (report.over, problems(report)) == (min(cut, 1), [(1, rule) for rule in rules])


def test_duplicates_are_found_when_the_digests_go_to_a_file(monkeypatch):
    monkeypatch.setattr(collecting, "HELD_ROWS", 50)
    numbers = random.Random(0).choices(range(900), k=1500)
    report = analyse([{"text": f"{n}", "other": "x" * 900} for n in numbers], "bytes")
    expected = {i: numbers.index(n) for i, n in enumerate(numbers) if numbers.index(n) < i}
    (found,) = report.problems.values()
    assert dict(zip(found.indexes, found.figures, strict=True)) == expected


@given(st.lists(st.integers(0, 60) | st.integers(0, 10**7), min_size=1), st.integers(4, 40))
def test_percentiles_are_by_nearest_rank_and_the_histogram_holds_every_row(values, most):
    lengths, ordered = Lengths(Counter(values)), sorted(values)
    for percent in (50, 90, 95, 99):
        assert lengths.percentile(percent) == ordered[math.ceil(percent * len(values) / 100) - 1]
    bins = lengths.histogram(most)
    assert len(bins) <= most and sum(each.rows for each in bins) == len(values)
    assert all(b.rows == sum(b.low <= value <= b.high for value in values) for b in bins)


def test_one_giant_row_does_not_flatten_the_histogram():
    bins = Lengths(Counter([*range(1, 101), 50_000])).histogram(11)
    assert [each.rows for each in bins] == [10] * 10 + [1]


def test_a_row_that_the_template_refuses_or_cannot_finish_is_one_bad_row(monkeypatch):
    monkeypatch.setattr(sandbox, "CHARACTERS", 1000)
    template = (
        "{% if messages[0].content == 'no' %}{{ raise_exception('not this one') }}{% endif %}"
        "{% if messages[0].content == 'long' %}{{ 'a' * 999999 }}{% endif %}" + CHATML
    )
    rows = [{"messages": chat(text, "b")} for text in ("a", "no", "long", "c")]
    report = analyse(rows, template=template)
    assert report.rows == 2 and "not this one" in errors(report)[2]
    assert "was stopped" in errors(report)[3]
    with pytest.raises(TemplateError, match="was stopped"):
        analyse(rows * 5, template=template)


def test_a_run_can_be_cancelled():
    cancel = Event()
    rows = dataset([{"text": "a" * 100_000}] * 60, "bytes")
    with cancelled_by(cancel), pytest.raises(CancelledError):
        rows.analyse(lambda *_: cancel.set())


def test_the_command_finds_planted_faults(tokui, load_once, tmp_path):
    (data := tmp_path / "train.jsonl").write_text(planted_faults())
    (template := tmp_path / "no-end.jinja").write_text(NO_END_TOKEN)
    result = tokui("dataset", data, "-e", SMOLLM, "--max-length", 512, "--json")
    found = result.json
    good = [json.loads(line) for line in planted_faults().splitlines() if line.endswith("}")]
    lengths = sorted(reference_length(row["messages"]) for row in good)
    assert (result.code, found["rows"], found["tokens"]) == (0, 11, sum(lengths))
    assert (found["percentiles"]["50"], found["max"]) == (lengths[5], lengths[-1])
    assert (found["over"], found["cut_tokens"]) == (1, lengths[-1] - 512)
    assert (found["longest"][0]["row"], found["errors"][0]["row"]) == (8, 3)
    assert not found["exact"]  # the cut-off line is missing from the totals
    rules = [(problem["row"], problem["rule"]) for problem in found["problems"]]
    assert rules == [(5, "no-assistant-turn"), (8, "reply-cut")]

    shown = tokui("dataset", data, "-e", SMOLLM, "--template", template, "--check")
    assert shown.code == 1
    for words in (
        "read as messages",
        "line 3: not valid JSON",
        "No assistant turn: 1 row\n  line 5",
        "End token never trained: 10 rows",
        "1 row is longer than the model's limit of 8,192 tokens",
        "worked out from the assistant's turns",
    ):
        assert words in " ".join(shown.out.split()) or words in shown.out


def test_check_passes_a_clean_file_and_fails_a_bad_row(tokui):
    clean = json_lines([{"text": "a"}])
    passed = tokui("dataset", "-e", "bytes", "--check", stdin=clean)
    assert passed.code == 0 and "No problems found" in passed.out
    assert tokui("dataset", "-e", "bytes", "--check", stdin=clean + "{").code == 1


def test_several_files_are_one_dataset(tokui, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.jsonl").write_text(json_lines([{"text": "a"}, {"text": "b"}]))
    (tmp_path / "test.csv").write_text("text\nb\n")
    found = tokui("dataset", "train.jsonl", "test.csv", "-e", "bytes", "--json").json
    detail = "same as train.jsonl:2"
    assert found["rows"] == 3
    assert found["problems"] == [
        {"file": "test.csv", "row": 1, "rule": "duplicate", "detail": detail}
    ]


def test_a_missing_file_is_refused_before_any_is_read(tokui, tmp_path):
    (tmp_path / "first.jsonl").write_text("")
    result = tokui("dataset", "-e", "bytes", tmp_path / "first.jsonl", tmp_path / "second.jsonl")
    assert_refused(result, 2, "second.jsonl: no such file")


def test_all_lists_every_row_and_the_users_text_stays_text(tokui):
    rows = json_lines([{"text": "[red]\x1b[2J"}] * 9)
    few, every = (
        tokui("dataset", "-e", "bytes", *more, stdin=rows).out for more in ([], ["--all"])
    )
    assert "line 9 (" not in few and "and 3 more" in few and "line 9 (same as line 1)" in every
    assert "[red]␛[2J" in few


def test_a_template_with_a_mistake_is_refused_at_once(tokui, tmp_path):
    (template := tmp_path / "bad.jinja").write_text("{% if %}")
    result = tokui("dataset", "-e", "bytes", "--template", template, stdin=json_lines([GOOD]))
    assert_refused(result, 2, "mistake on line 1")
