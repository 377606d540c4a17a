"""Checks of masks and verdicts that hold under any chat template.

Each text has a word of its own, so a plain search tells where it is, with none of tokui's code.
"""

import json
import re

from tests.analysis.datasets.examples import analyse, json_lines, problems
from tests.vocabularies import SMOLLM, encoding
from tokui.chat.formats.registry import read_value

SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "description": "A city."}}}
SCHEMA["required"] = ["city"]
TOOLS = [
    {
        "type": "function",
        "function": {"name": "weather", "description": "Gives Given1.", "parameters": SCHEMA},
    }
]


def said(role, text, **others):
    return {"role": role, "content": text, **others}


def calls(*cities, text="", **others):
    functions = [{"name": "weather", "arguments": {"city": city}} for city in cities]
    made = [
        {"id": f"call0000{n}", "type": "function", "function": f} for n, f in enumerate(functions)
    ]
    return said("assistant", text, tool_calls=made, **others)


def result(text, number=0):
    return said("tool", text, tool_call_id=f"call0000{number}", name="weather")


ASKED, AGAIN = said("user", 'Is it "Given2"?\n'), said("user", " And Given3, 你好?")
REPLY, LAST = said("assistant", "It is Own1."), said("assistant", "Yes,\nOwn2. ")
RESULT = result('{"sky": "Given4"}')
THOUGHT = {"reasoning_content": "Own3, I think."}
CONVERSATIONS = {
    "one turn": [ASKED, REPLY],
    "a system prompt": [said("system", "Be Given5."), ASKED, REPLY, AGAIN, LAST],
    "reasoning": [ASKED, REPLY | THOUGHT, AGAIN, LAST | {"reasoning_content": "So Own4."}],
    "thinking in the text": [
        *(ASKED, said("assistant", "<think>\nOwn3\n</think>\n\nOwn1")),
        *(AGAIN, said("assistant", "<think>\nOwn4\n</think>\n\nOwn2")),
    ],
    "a skipped reply": [ASKED, said("assistant", "Given6", weight=0), AGAIN, LAST],
    "a last call": [ASKED, calls("Own5", **THOUGHT)],
    "a result": [ASKED, calls("Own5"), RESULT, REPLY],
    "reasoning, then a call": [ASKED, calls("Own5", **THOUGHT), RESULT, REPLY, AGAIN, LAST],
    "text and a call": [ASKED, calls("Own5", text="Wait, Own6."), RESULT, REPLY],
    "two calls": [ASKED, calls("Own5", "Own7"), RESULT, result("Given7", 1), REPLY],
    "two rounds": [ASKED, calls("Own5"), RESULT, calls("Own7"), result("Given7"), REPLY],
    "a last result": [ASKED, calls("Own5"), RESULT],
}
CONVERSATIONS = {
    name: {"messages": messages} | ({"tools": TOOLS} if "tool_calls" in str(messages) else {})
    for name, messages in CONVERSATIONS.items()
}


def words(text):
    return set(re.findall(r"Own\d|Given\d", text))


def check_mask(labeller, row):
    """Return the trained text of each reply, or None if tokui gives no mask."""
    (rendered,) = labeller.render_many([read_value(row)])
    if isinstance(rendered, Exception):
        raise rendered
    if rendered.no_mask:
        assert not rendered.replies
        return None
    (labels,) = labeller.label([rendered])
    trained = [encoding(SMOLLM).decode(labels.ids[run.start : run.stop]) for run in labels.trained]
    printed = words(rendered.text)
    assert words(" ".join(trained)) == {w for w in printed if w.startswith("Own")}, trained
    assert bool(rendered.losses) == (printed != words(json.dumps(row))), rendered
    return trained


def check_planted_faults(template, folder):
    """Each planted fault is found, no sound row is blamed, and what --keep writes has no fault."""
    names = "one turn", "a system prompt", "a last call", "a result", "two rounds"
    sound = [CONVERSATIONS[name] for name in names]
    planted = [
        (CONVERSATIONS["reasoning"], "dropped-by-template"),
        ({"messages": [ASKED, REPLY, AGAIN, said("assistant", "")]}, "empty-reply"),
        ({"messages": [AGAIN]}, "no-assistant-turn"),
        ({"messages": [ASKED, said("assistant", "long " * 2000)]}, "reply-cut"),
        ({"messages": [said("user", "Say <|endoftext|>"), REPLY]}, "special-token"),
        ({"prompt": [ASKED], "chosen": [LAST], "rejected": [LAST]}, "same-pair"),
        (sound[3], "duplicate"),
    ]
    source, kept = folder / "planted.jsonl", folder / "kept.jsonl"
    source.write_text(json_lines([*sound, *(row for row, _ in planted)]) + '{"messages": [\n')
    report = analyse(source, template=template, max_length=1000, keep=kept)
    expected = [(number, rule) for number, (_, rule) in enumerate(planted, len(sound) + 1)]
    assert problems(report) == expected, problems(report)
    assert len(report.errors) == 1 and kept.read_text() == json_lines(sound)
    again = analyse(kept, template=template, max_length=1000)
    assert again.rows == len(sound) and not (again.problems or again.errors)
