"""Conversations, templates and helpers that the tests of datasets share."""

import json
import re
from functools import cache

from tests.vocabularies import OFFLINE, SMOLLM, encoding, hub_path
from tokui.analysis.datasets.reading import Dataset, DatasetOptions
from tokui.chat.report import ChatOptions
from tokui.inputs.input import Input

FOLDER = hub_path(SMOLLM, "tokenizer.json").parent
PAIRS = [
    ("What is the capital of France?", "Paris."),
    ('Say "yes", twice; then stop', "yes,\nyes"),
    ("翻译：naïve 🚀", "天真的火箭"),
]
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}{{ '\\n' }}"
    "{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<|im_end|>{% endgeneration %}"
    "{% else %}{{ m.content }}<|im_end|>{% endif %}{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}"
)
NO_END_TOKEN = (
    "{% for m in messages %}<|im_start|>{{ m.role }}{{ '\\n' + m.content + '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}"
)


def chat(*texts):
    roles = ("user", "assistant") * len(texts)
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]


def without_tags(template):
    return re.sub(r"\{% (end)?generation %\}", "", template)


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@cache
def transformers():
    """transformers on SmolLM's own file. Its GPT-2 class would leave out the file's digit step."""
    from transformers import PreTrainedTokenizerFast

    config = json.loads((FOLDER / "tokenizer_config.json").read_text())
    names = "chat_template", "bos_token", "eos_token"
    options = {name: config[name] for name in names}
    return PreTrainedTokenizerFast(tokenizer_file=str(FOLDER / "tokenizer.json"), **options)


def reference_length(messages, **options):
    return len(transformers().apply_chat_template(messages, **options)["input_ids"])


def dataset(content, name=SMOLLM, template=None, **options):
    """A dataset of a file, a text or a list of rows."""
    if isinstance(content, list):
        content = json_lines(content)
    source = Input(text=content) if isinstance(content, str) else Input(content)
    chosen = encoding(name) if isinstance(name, str) else name
    options = DatasetOptions(chat=ChatOptions(template=template), lists_rows=True, **options)
    return Dataset([source], chosen, OFFLINE, options)


def analyse(*arguments, **options):
    return dataset(*arguments, **options).analyse()


def problems(report):
    return [(report.row_numbers[index], rule.value) for index, rule in report.problems_by_row()]


def errors(report):
    rows = [report.row_numbers[index] for index in report.errors.indexes]
    return dict(zip(rows, report.errors.details, strict=True))


def planted_faults():
    """A set with a cut-off line (3), a row with no reply (5) and a giant row (8)."""
    rows = [{"messages": chat(f"Question {n}?", f"Answer {n}.")} for n in range(1, 13)]
    rows[4] = {"messages": chat("Is anyone there?")}
    rows[7] = {"messages": chat("Repeat the word.", "word " * 9000)}
    lines = json_lines(rows).splitlines(keepends=True)
    lines[2] = lines[2][:40] + "\n"
    return "".join(lines)
