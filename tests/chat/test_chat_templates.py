"""Chat templates, held against transformers, and their sandbox."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings

from tests.chats import ANTHROPIC, OPENAI, report, twenty_tools
from tests.commands import assert_refused
from tests.texts import texts
from tests.vocabularies import SMOLLM, encoding, hub_path, reference_ids
from tokui.chat.report import Mark, PartKind
from tokui.chat.templates import sandbox
from tokui.chat.templates.sandbox import TemplateError

FOLDER = hub_path(SMOLLM, "tokenizer.json").parent
# Uses each thing that transformers adds to Jinja or sets in it.
TEMPLATE = """\
{{ bos_token }}{{ strftime_now("%Y") }} {{ style | default("plain") }} {{ documents }}
{% for tool in tools or [] %}
    {{ tool | tojson(indent=1) }}
{% endfor %}
{% for message in messages %}
    {% if message.role == "skipped" %}{% continue %}{% endif %}
    {% if message.role == "banned" %}{{ raise_exception("no such role") }}{% endif %}
<|im_start|>{{ message.role }}
    {% if message.content is string %}
        {% generation %}{{ message.content.split("</think>")[-1] | trim }}{% endgeneration %}
    {% else %}
        {% for block in message.content %}<{{ block.text }}>{% endfor %}
    {% endif %}
    {% for call in message.tool_calls %}{{ call.function | tojson }}{% endfor %}{{ eos_token }}
{% endfor %}
{% if add_generation_prompt %}<|im_start|>assistant{% endif %}
"""
CHAT = [
    {"role": "system", "content": " Be <brief> & précis. "},
    {"role": "skipped", "content": "Never read."},
    {"role": "user", "content": "你好 🚀"},
    {"role": "assistant", "content": "<think>A greeting, in Chinese.</think>Hello there"},
]


@cache
def transformers():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(FOLDER, local_files_only=True)


def reference(request, template=None, prompted=True, **arguments):
    return transformers().apply_chat_template(
        request["messages"],
        request.get("tools"),
        chat_template=template,
        add_generation_prompt=prompted,
        tokenize=False,
        **arguments,
    )


def count(text):
    return len(reference_ids(SMOLLM, text, special=True))


@settings(max_examples=40)
@given(texts, texts)
def test_a_models_own_template_gives_what_transformers_gives(first, second):
    messages = [{"role": "user", "content": first}, {"role": "assistant", "content": second}]
    counted, expected = report(messages, SMOLLM), reference({"messages": messages})
    assert (counted.prompt, counted.tokens, counted.trust.exact) == (
        expected,
        count(expected),
        True,
    )
    assert [part.tokens for part in counted.parts[:2]] == [
        count(text) if text.strip() else 0 for text in (first, second)
    ]


@pytest.mark.parametrize("prompted", [True, False])
@pytest.mark.parametrize(
    "request_",
    [OPENAI, {"messages": CHAT}, twenty_tools(), {"messages": ANTHROPIC["messages"][:1]}],
)
def test_tools_blocks_and_arguments_render_as_in_transformers(request_, prompted):
    options = {"generation_prompt": prompted, "arguments": {"style": "terse"}}
    counted = report(request_, SMOLLM, template=TEMPLATE, **options)
    expected = reference(request_, TEMPLATE, prompted, style="terse")
    assert (counted.prompt, counted.tokens) == (expected, count(expected))


def test_a_message_is_charged_only_for_what_the_template_prints():
    counted = report(CHAT, SMOLLM, template=TEMPLATE)
    printed = ["Be <brief> & précis.", "", "你好 🚀", "Hello there"]
    assert [part.tokens for part in counted.parts[:-1]] == list(map(count, printed))
    assert counted.warnings == (
        "The template leaves out message 2 (3 tokens).",
        "The template leaves out the reasoning of message 4 (9 tokens).",
    )
    assert ("<|im_end|>", Mark.SPECIAL) in counted.reading


def test_a_tool_costs_what_leaving_it_out_would_save():
    request = twenty_tools()
    counted = report(request, SMOLLM, template=TEMPLATE)
    del request["tools"][13]
    saved = counted.tokens - count(reference(request, TEMPLATE))
    assert (counted.largest_tool.label, counted.largest_tool.tokens) == ("tool_13", saved)


def test_texts_that_merge_still_add_up():
    messages = [{"role": "user", "content": text} for text in ("t", "h", "e")]
    counted = report(
        messages, SMOLLM, template="{% for m in messages %}{{ m.content }}{% endfor %}"
    )
    assert sorted(part.tokens for part in counted.parts) == [0, 0, 0, 1]


def test_anthropics_shape_reaches_a_template_in_the_shape_of_transformers():
    prompt = report(ANTHROPIC, SMOLLM, template=TEMPLATE).prompt
    assert '{"name": "weather", "arguments": {"city": "Oslo"}}' in prompt
    assert '"parameters": {' in prompt and "<|im_start|>tool\n3 degrees" in prompt


def test_a_template_that_ignores_tools_says_so():
    counted = report(OPENAI, SMOLLM)
    assert [part.tokens for part in counted.parts if part.kind is PartKind.TOOL] == [0]
    assert ["tool calls" in w or "tools" in w for w in counted.warnings] == [True, True]
    assert counted.window == 8192


def test_arguments_in_a_string_are_parsed_for_a_template_that_needs_an_object():
    template = (
        "{% for m in messages %}{% for c in m.tool_calls %}"
        "{% for k, v in c.function.arguments.items() %}{{ k }}={{ v }}"
        "{% endfor %}{% endfor %}{% endfor %}"
    )
    assert report(OPENAI, SMOLLM, template=template).prompt == "city=Oslo"
    assert "quotes again" in report(OPENAI, SMOLLM, template=TEMPLATE).warnings[0]


@pytest.mark.parametrize("name", ["llama3.tiktoken", "roberta"])
def test_a_doubled_bos_is_warned_of(tokui, tmp_path, name):
    file = tmp_path / "chat.jinja"
    file.write_text("{{ bos_token }}{{ messages[0].content }}")

    def run(*arguments):
        result = tokui("chat", "-e", name, "--template", file, "--json", *arguments).json
        return result["tokens"], any("Doubled BOS" in warning for warning in result["warnings"])

    assert run("-t", "Hi") == (2, False)
    assert run("-t", "Hi", "--bos-eos") == (4, True)
    bos = encoding(name).configured(bos_eos=True).frame[0]
    assert run("-t", encoding(name).decode(bos) + "Hi") == (3, True)


def test_render_prints_the_prompt_alone(tokui, tmp_path):
    file = tmp_path / "chat.jinja"
    file.write_bytes(TEMPLATE.replace("\n", "\r\n").encode("utf-8-sig"))
    request = {"model": SMOLLM, "messages": CHAT}
    assert tokui("chat", "--render", stdin=json.dumps(request)).out == reference(request)
    flags = "--template", file, "--arg", "style=[1]", "--no-generation-prompt"
    out = tokui("chat", "--render", *flags, stdin=json.dumps(request)).out
    assert out == reference(request, TEMPLATE, False, style=[1])


def test_a_folders_templates_are_chosen_as_transformers_chooses(tokui, tmp_path):
    shutil.copy(FOLDER / "tokenizer.json", tmp_path)
    named = [
        {"name": name, "template": name + "{{ eos_token }}"} for name in ("default", "tool_use")
    ]
    config = {"chat_template": named, "eos_token": {"content": "<|im_end|>"}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))

    def rendered(text):
        return tokui("chat", "-e", tmp_path, "--render", "-t", text).out

    assert rendered("Hi") == "default<|im_end|>"
    assert rendered(json.dumps(OPENAI)) == "tool_use<|im_end|>"
    (tmp_path / "chat_template.jinja").write_text("from the file")
    assert rendered("Hi") == "from the file"


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("\n{% if %}", "mistake on line 2"),
        ("{{ raise_exception('roles must alternate') }}", "roles must alternate"),
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{% include 'other.jinja' %}", "no loader"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "recursion"),
        ("{% for i in range(99999) %}{{ 'a' * 99 }}{% endfor %}", "printed more"),
        ("{{ 'a' * 10**10 }}", "stopped"),
        ("{{ 'a' | center(10**10) }}", "stopped"),
        ("{{ 'a\\nb' | indent(10**10) }}", "stopped"),
        ("{{ '%2000000000s' % 'a' }}", "stopped"),
        ("{{ '{:>10000000000}'.format('a') }}", "stopped"),
        ("{{ 10**(10**10) }}", "stopped"),
        (
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
            "ran for",
        ),
        (
            "{% set n = namespace(s='a') %}"
            "{% for i in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            "stopped",
        ),
    ],
)
def test_a_template_is_confined_and_the_next_one_works(template, cause, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TemplateError, match=cause):
        if cause in ("stopped", "ran for"):
            patch.setattr(sandbox, "SECONDS", 0.3)
        report("Hi", "bytes", template=template)
    assert report("Hi", "bytes", template="{{ messages[0].content }}").tokens == 2


def test_threads_get_their_own_prompts():
    words = [f"word {n}" for n in range(20)]
    template = "{{ messages[0].content }}"
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda w: report(w, "bytes", template=template).prompt, words)) == words
        )


def test_a_template_in_another_charset_is_refused_with_a_cure_that_works(tokui, tmp_path):
    (tmp_path / "own.jinja").write_text("«{{ messages }}»", "windows-1252")
    result = tokui("chat", "-e", "bytes", "-t", "hi", "--template", tmp_path / "own.jinja")
    assert_refused(result, 2, "0xab", "save the template as UTF-8")


REQUESTS = Path(__file__).parents[1] / "cases/requests"


def test_a_final_message_that_is_continued_is_left_open(tokui):
    result = tokui("chat", "-e", SMOLLM, "--json", REQUESTS / "prefill.json").json
    assert (result["tokens"], result["exact"], result["warnings"]) == (40, True, [])


@pytest.mark.parametrize("template", [None, TEMPLATE])
@pytest.mark.parametrize("content", ["Well, ", "Line\n", [{"type": "text", "text": "So "}]])
def test_continuing_is_as_in_transformers(template, content):
    if template is None and not isinstance(content, str):
        content = "So "  # this model's template takes no blocks
    request = {"messages": [*CHAT[:3], {"role": "assistant", "content": content}]}
    continued = {"continue_final_message": True}
    expected = reference(request, template, False, **continued)
    for body in (request | continued, request | {"chat_template_kwargs": continued}):
        assert report(body, SMOLLM, template=template).prompt == expected
    assert report(request, SMOLLM, template=template, arguments=continued).prompt == expected


def test_a_message_that_the_template_leaves_out_cannot_be_continued():
    with pytest.raises(TemplateError, match="leaves out the last message"):
        report({"messages": CHAT[:2], "continue_final_message": True}, SMOLLM, template=TEMPLATE)


def test_the_reasoning_effort_reaches_the_template(tokui):
    files = "--template", REQUESTS / "reasoning-effort.jinja", REQUESTS / "reasoning-effort.json"
    result = tokui("chat", "-e", SMOLLM, "--json", *files).json
    assert (result["tokens"], result["exact"]) == (24, True)


@pytest.mark.parametrize("name", [SMOLLM, "gpt-4o"])
def test_a_conversation_that_ends_with_the_assistant_gets_a_hint(tokui, name):
    def hinted(messages, *flags):
        out = tokui("chat", "-e", name, *flags, "-t", json.dumps(messages)).out
        return "--no-generation-prompt" in out

    assert hinted(CHAT) and hinted(CHAT, "--json")
    assert not hinted(CHAT[:3]) and not hinted(CHAT, "--no-generation-prompt")
