"""Labels, against the masks of transformers."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.datasets.examples import (
    CHATML,
    NO_END_TOKEN,
    analyse,
    chat,
    json_lines,
    transformers,
    without_tags,
)
from tests.chats import OPENAI
from tests.commands import assert_refused
from tests.drawing import PLAIN, drawn
from tests.texts import texts
from tests.vocabularies import SMOLLM, T5, encoding, reference_tokenizer
from tokui.analysis.datasets.labels import MaskSource, label_request
from tokui.chat.formats.registry import read_value
from tokui.chat.report import ChatOptions
from tokui.errors import InputError
from tokui.render.reports.chat.labels import labels_report
from tokui.text.utf8 import well_formed

# Each is written for these tests, in the manner of a family of models.
TRIMMED_WITH_CALLS = (
    "{{ bos_token }}{{ tools | tojson }}{% for m in messages %}<file_sep>{{ m.role }}<gh_stars>"
    "{% if m.role != 'assistant' %}{{ m.content | trim }}<issue_closed>"
    "{% elif m.tool_calls %}{% generation %}<jupyter_code>{{ m.tool_calls[0].function | tojson }}"
    "<jupyter_output>{% endgeneration %}"
    "{% else %}{% generation %}{{ m.content | trim }}<issue_closed>{% endgeneration %}{% endif %}"
    "{% endfor %}{% if add_generation_prompt %}<file_sep>assistant<gh_stars>{% endif %}"
)
SYSTEM_IN_THE_LAST_TURN = (
    "{% for m in messages %}{% if m.role == 'user' %}"
    "[INST] {% if loop.revindex <= 2 %}Be kind. {% endif %}{{ m.content }} [/INST]"
    "{% else %}{% generation %}{{ m.content }} {{ eos_token }}{% endgeneration %}{% endif %}"
    "{% endfor %}"
)
ONLY_THE_LAST_THOUGHT = CHATML.replace(
    "{% generation %}{{ m.content }}",
    "{% generation %}{% if loop.last %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content.split('</think>')[-1] }}",
)
REFUSES_A_LONE_RESULT = TRIMMED_WITH_CALLS.replace(
    "<file_sep>{{ m.role }}",
    "{% if m.role == 'tool' and not loop.previtem.tool_calls %}{{ raise_exception('no call') }}"
    "{% endif %}<file_sep>{{ m.role }}",
)
TEMPLATES = [CHATML, TRIMMED_WITH_CALLS, SYSTEM_IN_THE_LAST_TURN, ONLY_THE_LAST_THOUGHT]
TEMPLATES += [  # with no generation prompt
    template.replace("if add_generation_prompt", "if false") for template in TEMPLATES[:2]
]
conversations = st.lists(texts.map(well_formed), min_size=1, max_size=6).map(lambda t: chat(*t))


def labelled(body, template=None, chosen=None):
    chosen = chosen or encoding(SMOLLM)
    return label_request(read_value(body), chosen, ChatOptions(template=template))


def reference(messages, template, tokenizer=None, **options):
    result = (tokenizer or transformers()).apply_chat_template(
        messages, chat_template=template, return_assistant_tokens_mask=True, **options
    )
    pairs = zip(result["input_ids"], result["assistant_masks"], strict=True)
    return result["input_ids"], [id if trained else -100 for id, trained in pairs]


@pytest.mark.parametrize("template", TEMPLATES)
@settings(max_examples=30)
@given(messages=conversations)
def test_with_generation_tags_the_mask_is_that_of_transformers(template, messages):
    labels = labelled(messages, template)
    assert (labels.ids, labels.labels) == reference(messages, template)
    assert labels.rendered.source is MaskSource.TAGS


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("named", [False, True])  # a name takes the way that renders again
@settings(max_examples=30)
@given(messages=conversations)
def test_without_tags_the_mask_is_what_the_tags_would_give(template, named, messages):
    messages = [message | {"name": "n"} for message in messages] if named else messages
    labels = labelled(messages, without_tags(template))
    assert (labels.ids, labels.labels) == reference(messages, template)
    assert labels.rendered.source is MaskSource.TURNS
    report = analyse([{"messages": messages}], template=without_tags(template))
    assert (report.tokens, report.trained_tokens) == (len(labels.ids), labels.trained_tokens)


@pytest.mark.parametrize("template", [TRIMMED_WITH_CALLS, REFUSES_A_LONE_RESULT])
def test_a_tool_call_is_trained_and_its_result_is_not(template):
    messages = [*OPENAI["messages"], {"role": "assistant", "content": "It is 3 degrees."}]
    labels = labelled(OPENAI | {"messages": messages}, without_tags(template))
    assert (labels.ids, labels.labels) == reference(messages, template, tools=OPENAI["tools"])


def test_reasoning_is_trained_where_the_template_prints_it():
    messages = chat("a", "<think>old</think>b", "c", "d")
    messages[-1]["reasoning_content"] = "Let me see."
    labels = labelled(messages, without_tags(ONLY_THE_LAST_THOUGHT))
    trained = encoding(SMOLLM).decode([id for id in labels.labels if id >= 0])
    assert trained == "b<|im_end|><think>Let me see.</think>d<|im_end|>"


def test_the_word_mark_that_a_tokenizer_adds_belongs_to_the_reply():
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_object=reference_tokenizer(T5))
    template = SYSTEM_IN_THE_LAST_TURN.replace("[/INST]", "</s>").replace("{{ eos_token }}", "</s>")
    messages = chat("Hello", "übel day", "More", "a b")
    labels = labelled(messages, template, encoding(T5))
    assert (labels.ids, labels.labels) == reference(messages, template, tokenizer)


def test_a_reply_that_the_user_quotes_stays_masked():
    labels = labelled(chat("assistant\nYes", "Yes"))
    assert labels.labels[:-3] == [-100] * (len(labels.ids) - 3)
    assert encoding(SMOLLM).decode(labels.labels[-3:-1]) == "Yes<|im_end|>"


@pytest.mark.parametrize(
    ("messages", "template", "words"),
    [(chat("a", "b"), NO_END_TOKEN, "No end token"), (chat("a"), None, "No token is trained")],
)
def test_warnings(messages, template, words):
    (warning,) = labelled(messages, template).warnings
    assert words in warning


def test_labels_need_a_template():
    with pytest.raises(InputError, match="--template"):
        labelled(chat("a", "b"), chosen=encoding("o200k_base"))


def test_the_drawing_says_what_is_trained_without_colour():
    labels = labelled(chat("Hi [red]\x1b", "one two three four five"), without_tags(CHATML))
    text = drawn(labels_report(labels, encoding(SMOLLM), PLAIN, 30), 300)
    assert "6 trained" in text and "no {% generation %} tags" in text and "␛" in text
    assert text.splitlines()[-4:] == [
        "trained ┃ one│·two│·three",
        "        ┃ ·four│·five",
        "        ┃ <|im_end|>",
        " masked ┆ ↵",
    ]


def test_the_chat_command_gives_ids_and_labels(tokui, load_once, tmp_path):
    (template := tmp_path / "tags.jinja").write_text(CHATML)
    messages = chat("Hello", "Hello there")
    arguments = "chat", "--labels", "-e", SMOLLM, "--template", template, "-t", json.dumps(messages)
    printed = tokui(*arguments, "--json").json
    assert (printed["ids"], printed["labels"]) == reference(messages, CHATML)
    assert (printed["tokens"], printed["mask"]) == (len(printed["ids"]), "generation-tags")
    assert "trained ┃ Hello│·there│<|im_end|>" in tokui(*arguments).out


def test_the_chat_command_labels_a_datasets_row_and_never_its_json(tokui, load_once):
    def run(text, *more):
        return tokui("chat", "--labels", "-e", SMOLLM, "--json", "-t", text, *more)

    expected = labelled(chat("Hello", "Hi")).labels
    turns = [{"from": "human", "value": "Hello"}, {"from": "gpt", "value": "Hi"}]
    assert run(json.dumps({"conversations": turns}, indent=1)).json["labels"] == expected
    rows = json_lines([{"instruction": text, "output": "Hi"} for text in ("a", "Hello")])
    assert run(rows + "{cut", "--line", 2).json["labels"] == expected
    cut = run(rows + "{cut")
    assert (cut.code, json.loads(cut.out)["exact"]) == (2, False) and "line 3" in cut.err
    assert_refused(run('{"title": "Hello"}'), 2, "not a chat request")
