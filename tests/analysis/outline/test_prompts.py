"""The outline of source code and YAML."""

import pytest

from tests.vocabularies import encoding, reference_ids
from tokui.analysis.outline.text import EditedText, outline_text
from tokui.analysis.outline.tree import text_without, walk
from tokui.errors import InputError
from tokui.inputs.embedded.languages import language_of, strings_in

PROMPT = "# Role\nSell “shoes”, all day.\n\n# Rules\nBe kind, be brief.\n\n"
PROMPT += "# Task\nHelp {user} now.\n"
INDENTED = "".join(f"    {line}" if line != "\n" else line for line in PROMPT.splitlines(True))
SOURCES = {
    "a.py": f'x = 1\nP = dedent(f"""\\\n{INDENTED}    """)\ny = "short"\n',
    "b.py": "P = (\n" + "".join(f"    {line!r}\n" for line in PROMPT.splitlines(True)) + ")\n",
    "a.ts": f"const P = `{PROMPT}`, y = 1;\n",
    "a.yaml": f"x: 1\nP: &p |\n{INDENTED}y: *p\n",
    "crlf.yaml": f"P: |\n{INDENTED}y: 1\n".replace("\n", "\r\n"),
}


def outline(name, text=None, values=None):
    return outline_text(text or SOURCES[name], encoding("o200k_base"), name, values=values or {})


def tokens(text):
    return len(reference_ids("o200k_base", text))


@pytest.mark.parametrize("name", SOURCES)
def test_a_row_for_the_prompt_and_one_for_the_rest(name):
    found = outline(name)
    prompt, rest = found.root.children
    assert (found.kind, prompt.label, prompt.tokens) == ("prompts", "P", tokens(PROMPT))
    assert prompt.excerpt().text == PROMPT
    assert prompt.mark == f"{tokens(PROMPT.partition(' {')[0])} before {{user}}"
    assert [(n.label, n.mark) for n in prompt.children] == [
        *(("Role", ""), ("Rules", ""), ("Task", "{user}"))
    ]
    assert sum(node.tokens for node in prompt.children) == prompt.tokens
    assert rest.tokens == tokens(SOURCES[name][: prompt.start] + SOURCES[name][prompt.end :])
    assert found.tokens == prompt.tokens + rest.tokens
    assert "as the model reads them" in found.notes[0]


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("left_out", [[0], [1], [2], [0, 1], [1, 2], [0, 2]], ids=str)
def test_leaving_sections_out_deletes_just_those(name, left_out):
    sections = outline(name).root.children[0].children
    text = text_without(SOURCES[name], [sections[index] for index in left_out])
    kept = "".join(n.excerpt().text for i, n in enumerate(sections) if i not in left_out)
    (string,) = (each for each in strings_in(text, language_of(name), {}) if each.name == "P")
    assert string.value.rstrip() == kept.rstrip()


@pytest.mark.parametrize("name", ["a.py", "a.yaml"])
def test_filled_text_is_counted_and_cannot_be_left_out(name):
    prompt = outline(name, values={"user": "Ada Lovelace"}).root.children[0]
    assert prompt.tokens == tokens(PROMPT.format(user="Ada Lovelace"))
    assert not any(node.cut for node in walk(prompt))


def test_a_syntax_error_is_named():
    edited, broken = EditedText(lambda: "", "a.py"), SOURCES["a.py"] + "def (\n"
    assert "not valid Python at line 13" in outline("a.py", broken).notes[0]
    edited.outline(SOURCES["a.py"], encoding("bytes"), None, {})
    with pytest.raises(InputError, match="line 13"):
        edited.outline(broken, encoding("bytes"), None, {})
