"""Each reader against the language itself, on sources that are made at random."""

import inspect
import json
import random
import subprocess
import sys
import textwrap
import warnings

import pytest
import quickjs
import yaml

from tokui.errors import InputError
from tokui.inputs.embedded.languages import strings_in

VALUES = {"a": "one\n  two", "b": "é"}
PLAIN = [" ", "    ", "\t", "é", "😀", "#", "//", "$", "%", ":", "WORD", "WORD", "WORD"]
LONG = "words " * 20
STRIPS = ["strip()", "lstrip()", "rstrip()", 'strip(" ")']
SEPARATORS = ["", "``", '"; "']


def values_of(text, language, values=None):
    return {string.name: string.value for string in strings_in(text, language, values or {})}


def body(rng, pieces):
    """Each WORD gets a number of its own, so that its place can be checked."""
    chosen = rng.choices([*PLAIN, *pieces], k=rng.randrange(12))
    return "".join(f"w{rng.randrange(10**9)}w" if piece == "WORD" else piece for piece in chosen)


def check_places(text, string):
    for word in filter(str.isdigit, string.value.split("w")):
        if len(word) > 5 and text.count(word) == string.value.count(word) == 1:
            assert string.position(string.value.index(word)) == text.index(word), text


def python_literal(rng):
    prefix = rng.choice(["", "", "r", "f", "F", "rf", "u"])
    quote = rng.choice(["'", '"', "'''", '"""'])
    pieces = [r"\n", r"\\", r"\'", r"\"", r"\x41", r"\u00e9", r"\U0001F600", r"\101", r"\777"]
    pieces += [r"\d", r"\é", "\\\n", "\\\r\n", "{{", "}}", "'" if '"' in quote else '"']
    pieces += ["\n", "\n    ", "\r\n    ", "\n\n  ", f"{quote[0]} "] if len(quote) == 3 else []
    pieces += [r"\N{BULLET}"] if prefix != "rf" else []
    pieces += ["{a}", "{b!r}", "{ b }", "{b:*>4}", "{b=}", "{b = :>3}"]
    return prefix + quote + body(rng, pieces) + quote


def python_expression(rng, depth=0):
    def inner():
        return python_expression(rng, depth + 1)

    def literal():
        return python_literal(rng)

    forms = [
        literal,
        lambda: f"({literal()}  # it's\n {literal()} {literal()})",
        lambda: f"({inner()} + a + {inner()})",
        lambda: f"{rng.choice(['textwrap.dedent', 'cleandoc'])}({inner()})",
        lambda: f"{inner()}.{rng.choice(STRIPS)}",
        lambda: f"'\\n'.join([{inner()}, b, {inner()}])",
    ]
    return rng.choice(forms[: 6 if depth < 2 else 2])()


def test_python_strings_have_the_values_that_python_gives():
    rng = random.Random(1)
    for _ in range(600):
        text = f"é = '😀'; X = {python_expression(rng)}\n"
        names = {"textwrap": textwrap, "cleandoc": inspect.cleandoc, **VALUES}
        with warnings.catch_warnings(action="ignore"):
            exec(text, names)
            string = strings_in(text, "python", VALUES)[-1]
        assert (string.name, string.value) == ("X", names["X"]), text
        check_places(text, string)


def javascript_expression(rng, depth=0):
    def inner():
        return javascript_expression(rng, depth + 1)

    def literal(quote=None):
        quote = quote or rng.choice("'\"``")
        pieces = [
            r"\n",
            r"\\",
            r"\'",
            r"\"",
            r"\`",
            r"\x41",
            r"\u00e9",
            r"\u{1F600}",
            r"\0 ",
            r"\v",
        ]
        pieces += [r"\ud83d\ude00", r"\d", r"\é", "\\\n", "\\\r\n", " {x}", "\xa0", "\x85", "/*"]
        pieces += ["\n", "\r\n  ", "${a}", "${ b }", r"\${a}"] if quote == "`" else [r"\101"]
        return quote + body(rng, pieces) + quote

    forms = [
        literal,
        lambda: f"String.raw{literal('`')}",
        lambda: f"({inner()} /* it's */ + a +\n {inner()})",
        lambda: f"{inner()}.{rng.choice(['trim', 'trimStart', 'trimEnd'])}()",
        lambda: f"[{inner()}, b, // c\n {inner()}].join({rng.choice(SEPARATORS)})",
    ]
    return rng.choice(forms[: 5 if depth < 2 else 2])()


@pytest.mark.parametrize("language", ["javascript", "typescript"])
def test_javascript_strings_have_the_values_that_an_engine_gives(language):
    rng, engine = random.Random(language), quickjs.Context()
    engine.eval(f"var {{a, b}} = {json.dumps(VALUES)}")
    for _ in range(400):
        text = f"var é = '😀', X = {javascript_expression(rng)};\n"
        string = strings_in(text, language, VALUES)[-1]
        expected = json.loads(engine.eval(text + "JSON.stringify(X)"))
        assert (string.name, string.value) == ("X", expected), text
        check_places(text, string)


def test_yaml_strings_have_the_values_that_were_written():
    rng = random.Random(2)
    for _ in range(400):
        pieces = ["\n", "\n\n", "\n  ", "'", '"', "\\", "\x07", "WORD WORD"]
        first, second = "x" + body(rng, pieces), body(rng, pieces)
        style = {"default_style": rng.choice([None, *"'\"|>"]), "width": rng.choice([20, 80])}
        style |= {"allow_unicode": rng.random() < 0.7, "line_break": rng.choice(["\n", "\r\n"])}
        text = yaml.safe_dump({"a": {"é": first}, "b": [second]}, **style)
        assert values_of(text, "yaml") == {"a.é": first, "b.0": second}
        for string in strings_in(text, "yaml", {}):
            check_places(text, string)


def test_json_strings_have_the_values_that_were_written():
    rng = random.Random(3)
    for _ in range(100):
        value = body(rng, ["\n", '"', "\\"])
        text = json.dumps({"a": [1, {"b": value}]}, ensure_ascii=rng.random() < 0.5)
        assert values_of(text, "json") == {"a.1.b": value}


def test_names_in_python():
    text = f'''"""The module."""
A: str = "a"
class Crew:
    role = "r"
    def __init__(self):
        ( """Made
        here.""")
        self.goal = "g"
        ask("{LONG}", "short", system="{LONG}!")
def build(x):
    local = "l %(n)s" % x
    return "b {{x}}".format(x=x)
D = {{"k": ["v"]}}
D["j"] = PromptTemplate.from_template("t")
agent = Agent(role="ar")
A = "again"
'''
    assert values_of(text, "python") == {
        "__doc__": "The module.",
        "Crew.role": "r",
        "Crew.__init__.__doc__": "Made\nhere.",
        "Crew.goal": "g",
        "line 9": LONG,
        "line 9.2": LONG + "!",
        "build.local": "l %(n)s",
        "build": "b {x}",
        "D.k.0": "v",
        "D.j": "t",
        "agent.role": "ar",
        "A": "again",
    }


def test_names_in_typescript():
    text = f"""export const A: string = "a" as const;
class Crew {{ static role = "r"; constructor() {{ this.goal = "g"; ask("{LONG}") }} }}
function build(x: number) {{ const local = <string>x; return `b ${{x + 1}}` }}
const arrow = (x) => `c`, D = {{ k: ["v"], "two words": "w" }} satisfies P;
const agent = new Agent({{ role: "ar" }}), T = PromptTemplate.fromTemplate("t");
const tidy = dedent`
    one
      two
  `;
export default {{ system: "s" }};
"""
    assert values_of(text, "typescript") == {
        "A": "a",
        "Crew.role": "r",
        "Crew.goal": "g",
        "line 2": LONG,
        "build": "b ${x + 1}",
        "arrow": "c",
        "D.k.0": "v",
        "D.two words": "w",
        "agent.role": "ar",
        "T": "t",
        "tidy": "one\n  two",
        "default.system": "s",
    }


def test_yaml_merges_aliases_and_documents():
    text = "base: &b {x: &s !tag one, y: two, n: 3}\nuse: {y: own, <<: *b, z: *s}\n"
    assert values_of(text, "yaml") == {
        "base.x": "one",
        "base.y": "two",
        "use.x": "one",
        "use.y": "own",
        "use.z": "one",
    }
    assert values_of("a: b\n---\na: c\n---\n", "yaml") == {"0.a": "b", "1.a": "c"}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_front_matter(end):
    text = "---\ndescription: >-\n  Reads\n  PDFs.\n---\nbody: [\n---\n".replace("\n", end)
    assert values_of(text, "markdown") == {"description": "Reads PDFs."}
    assert values_of("# No front matter\n---\na: b\n---\n", "markdown") == {}


def test_a_long_python_file_is_read_in_parts_that_never_cut_a_string():
    inside = "text\n\ndef looks_like_code(): pass\n" * 600
    text = "".join(f'P{n} = """{inside}"""\n\n' for n in range(3))
    assert values_of(text, "python") == {f"P{n}": inside for n in range(3)}
    with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 1:,}:"):
        values_of(text + "def (", "python")


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("python", "x = 1\ny = 'a", "not valid Python at line 2"),
        ("python", "x = '\0'", "not valid Python"),
        ("python", "x = " + "[" * 10_000, "too many nested"),
        ("python", "x = " + "-" * 100_000 + "1", "nested"),
        ("typescript", "let a;\nlet b = `x", "at line 2"),
        ("typescript", "let a;\nf(1;", "at line 2"),
        ("typescript", "x = " + "[" * 5000 + "'a'" + "]" * 5000, "nested"),
        ("typescript", "x = " + "(" * 5000 + "'a'" + ")" * 5000, "nested"),
        ("yaml", "[" * 10_000, "nest"),
        ("json", "[" * 10_000, "nested"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_source_is_refused_with_its_place(language, text, message):
    with pytest.raises(InputError, match=message):
        strings_in(text, language, {})


def test_no_parser_is_imported_for_another_language():
    code = "import sys, tokui.inputs.parts as p; p.strings_in('a = 1', 'python', {});"
    code += "sys.exit(bool({'tree_sitter', 'jinja2'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("language", "value"), [("python", "a{x}b"), ("typescript", "a${x}b")])
def test_what_is_added_later_belongs_to_the_string(language, value):
    text = 'P = "a"\nn += 1\nP += x\nQ = "q"\nP += "b"\n'
    assert values_of(text, language) == {"P": value, "Q": "q"}
    assert values_of(text, language, {"x": "!"})["P"] == "a!b"
