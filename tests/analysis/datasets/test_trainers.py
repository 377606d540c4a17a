"""Rows as trainers write them, and totals that do not depend on the order of the rows."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.datasets.examples import analyse, chat, json_lines, problems, reference_length
from tests.commands import assert_refused
from tests.vocabularies import SMOLLM, T5, reference_ids
from tokui.analysis.datasets.report import RowRule
from tokui.chat.formats.common.fields import names
from tokui.chat.formats.registry import holds_requests, read_values

CASES = Path(__file__).parents[2] / "cases"
TURNS = chat("Where is the station?", "Behind the old church.")


@pytest.mark.parametrize(
    ("name", "expected", "rules"),
    [
        ("rejected-response", {"tokens": 197}, []),
        ("loss-flag", {"trained_tokens": 9}, []),
        ("implicit-prompt", {"trained_tokens": 16}, []),
        ("prompt-turns-tags", {"trained_tokens": 5}, []),
        ("parquet-json-type", {"tokens": 184}, []),
        ("value-blocks", {"tokens": 80}, []),
        ("sharegpt-call", {"tokens": 58}, []),
        ("media-column", {"exact": False}, []),
        ("same-pair", {}, ["same-pair"]),
        ("opposite-labels", {}, ["opposite-labels"]),
    ],
)
def test_cases(tokui, name, expected, rules):
    files = {path.suffix == ".jinja": path for path in CASES.glob(f"datasets/{name}.*")}
    template = ("--template", files[True]) if True in files else ()
    found = tokui("dataset", files[False], "-e", SMOLLM, "--json", *template).json
    assert found | {"exact": True} | expected == found and not found["errors"]
    assert [problem["rule"] for problem in found["problems"]] == rules


@pytest.mark.parametrize(
    "row",
    [
        {
            "input": {"messages": TURNS[:1], "parallel_tool_calls": True},
            "preferred_output": TURNS[1:],
            "non_preferred_output": chat("", "No.")[1:],
        },
        {"messages": TURNS, "rejected_messages": chat(TURNS[0]["content"], "No.")},
        {"chosen_messages": TURNS, "rejected_messages": chat(TURNS[0]["content"], "No.")},
    ],
)
def test_preference_rows_of_openai_and_others(row):
    report = analyse([row])
    expected = reference_length(TURNS) + reference_length(chat(TURNS[0]["content"], "No."))
    assert (report.tokens, report.trust.exact, problems(report)) == (expected, True, [])


@pytest.mark.parametrize("flag", ["weight", "loss", "loss_weight", "train", "training"])
def test_each_trainers_flag_leaves_a_reply_untrained(flag):
    turns = [{"from": sender, "value": "a b"} for sender in ("human", "gpt") * 2]
    turns[1][flag] = False
    report = analyse([{"conversations": turns}])
    assert (report.trained_tokens, report.trust.exact) == (3, True)


@pytest.mark.parametrize(
    ("columns", "is_named"),
    [
        ({"id": 7, "source": "a crawl of the web", "score": 0.5, "kind": "short"}, False),
        ({"prompt": TURNS[0]["content"], "prompt_id": "x"}, False),
        ({"text": f"Q: {TURNS[0]['content']} A: {TURNS[1]['content']}"}, False),
        ({"reasoning": "", "images": []}, False),
        ({"reasoning": "Hmm."}, True),
        ({"extra": {"steps": ["First find the old church on a map."]}}, True),
        ({"audios": ["a.wav"]}, True),
    ],
)
@pytest.mark.parametrize("key", ["messages", "conversation"])
def test_a_column_that_may_hold_training_text_is_named(key, columns, is_named):
    report = analyse([{key: TURNS} | columns])
    assert (report.tokens, report.trust.exact) == (reference_length(TURNS), not is_named)
    assert (f'the column "{next(iter(columns))}"' in " ".join(report.notes)) == is_named


def test_rows_with_other_images_or_labels_are_no_duplicates():
    rows = [{"messages": TURNS, "images": [name]} for name in ("a.png", "b.png", "a.png")]
    assert problems(analyse(rows)) == [(3, "duplicate")]
    rows = [{"prompt": "a", "completion": "b", "label": label} for label in (True, True, False)]
    assert problems(analyse(rows, "bytes")) == [(2, "duplicate"), (3, "opposite-labels")]


@pytest.mark.parametrize("row", [{"text": "Say 你好"}, {"messages": chat("Hello", "Say 你好")}])
@pytest.mark.parametrize(
    "template", [None, "{% for m in messages %}{{ m.content }}</s>{% endfor %}"]
)
def test_unknown_tokens_are_a_problem(row, template):
    report = analyse([row], T5, template)
    assert problems(report) == [(1, "unknown-token")]
    assert report.problems[RowRule.UNKNOWN_TOKEN].figure(0) == reference_ids(T5, "你好").count(2)


@pytest.mark.parametrize(
    "value",
    [
        {"prompt": "Draw a cat", "steps": 20},
        {"text": "a note"},
        {"chosen": "red", "rejected": "blue"},
        {"chosen": 3, "rejected": 5, "question": "How many?"},
        {"instruction": {"op": "add"}, "output": "r1"},
        {"prompt": {"user": "a"}, "completion": {"tokens": 4}},
        {"conversation": "c_123"},
        [{"from": "Oslo", "to": "Pune"}],
    ],
)
def test_ordinary_json_is_no_row(value):
    assert not holds_requests(value)


@pytest.mark.parametrize(
    ("row", "late"),
    [
        ({"prompt": "Add them.", "completion": " Done."}, {"system": "Be brief."}),
        ({"instruction": "Add them.", "output": "Done."}, {"Input": "1 and 2"}),
        ({"messages": TURNS}, {"rejected_response": "No."}),
    ],
)
def test_a_column_counts_in_whichever_row_it_first_appears(tokui, row, late):
    rows = [row | (late if n >= 250 else {}) | {"id": "x" * 3000} for n in range(300)]
    orders = rows, rows[::-1], random.Random(0).sample(rows, len(rows))
    run = "dataset", "-e", SMOLLM, "--json"
    found = [tokui(*run, stdin=json_lines(each)).json for each in orders]
    assert len({(each["tokens"], each["trained_tokens"], each["exact"]) for each in found}) == 1
    alone = [analyse([each], as_chat=True).tokens for each in (row, row | late)]
    assert (found[0]["tokens"], found[0]["exact"]) == (250 * alone[0] + 50 * alone[1], True)


@pytest.mark.parametrize(
    "table",
    [
        (CASES / "safe" / "header.csv").read_text(),
        "question,type\nHello,math\nHi,text\nBye,image\n",
        ",type\n0,text\n1,image\n",
        "word\ncat\ntext\ndog\n",
        "sentence\nhello, text\nmore\n",
        "What is it?,It is a cat.,text\nAnd that?,A dog.,image\n",
    ],
)
def test_a_data_row_is_never_the_header(tokui, table):
    assert_refused(tokui("dataset", "-e", "bytes", stdin=table), 2, "not clear which field")


def test_a_datasets_row_is_a_request_with_places_in_its_file(tokui):
    text = json.dumps({"instruction": "Add.", "output": "3"}, indent=1)
    found = tokui("chat", "-e", SMOLLM, "--no-generation-prompt", "--json", "-t", text).json
    assert (found["format"], found["tokens"]) == ("alpaca", reference_length(chat("Add.", "3")))


KEYS = st.sampled_from(
    sorted(
        names("""
            messages conversations role content from value type text prompt completion chosen
            rejected rejected_response input instruction output history system tools tool_calls
            function name arguments reasoning_content loss label images preferred_output
        """)
    )
)
WORDS = st.sampled_from(["", "a", "user", "assistant", "gpt", "function_call", "text", "[{}]"])
VALUES = st.recursive(
    WORDS | st.sampled_from([None, 0, True, TURNS, TURNS[0], {"from": "gpt", "value": "a"}]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
SOUND = [
    {"messages": TURNS},
    {"instruction": "a", "output": "b"},
    {"prompt": "a", "completion": "b"},
    {"chosen": TURNS, "rejected": chat("a", "b")},
]


@settings(max_examples=60)
@given(st.sampled_from(SOUND), *[st.dictionaries(KEYS, VALUES, max_size=3)] * 2)
def test_an_odd_row_is_counted_or_is_one_bad_row(sound, columns, members):
    odd = [sound | columns, {"messages": [TURNS[0], TURNS[1] | members]}]
    template = (CASES / "templates" / "last-thought.jinja").read_text()
    report = analyse([sound] * 3 + odd, template=template)
    assert report.rows >= 3 and report.rows + len(report.errors) == 5
    for row in filter(holds_requests, odd):
        assert next(read_values(row))
