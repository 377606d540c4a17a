import json
from bisect import bisect_left
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.analysis.outline.trees import PROMPT, assert_adds_up, find, labels, names, outline
from tests.vocabularies import BERT, SMOLLM, T5, encoding, reference_ids, reference_tiktoken
from tokui.analysis.outline.markdown import MarkdownScanner
from tokui.analysis.outline.text import TextOutliner, outline_text
from tokui.analysis.outline.tree import MAX_DEPTH, text_without, walk

MARKDOWN_LINES = [
    *("", "", "", "# One", "## Two ##", "### 三", "#no", "   # Indented", "    # code", "\t# tab"),
    *("Words here.", "naïve 🚀", "===", "---", "-", "```", "```py", "~~~", "````", "  ```"),
    *("- item", "  # in an item", "1. one", "> # quoted", "> ```", "<!--", "-->", "[a]: /url"),
]
TAG_LINES = ["<a>", "</a>", "  <b x='1'>", "</b>", "<c>inline</c> <c>two</c>", "`<a>`", "<d/>"]


def texts_of(lines):
    line_end = st.sampled_from(["\n", "\r\n", "\r"])
    return st.builds(str.join, line_end, st.lists(st.sampled_from(lines), max_size=30))


PROSE = texts_of(MARKDOWN_LINES + TAG_LINES)
STRINGS = st.text('ab é\n"\\🚀', max_size=8) | PROSE.map(lambda text: text + " and so on" * 25)
VALUES = st.recursive(
    st.none() | st.integers(0, 999) | STRINGS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(STRINGS, inner, max_size=4),
    max_leaves=12,
)
JSON = st.builds(
    json.dumps,
    st.dictionaries(st.sampled_from("abcd"), VALUES, min_size=1),
    indent=st.sampled_from([None, 2]),
    ensure_ascii=st.booleans(),
)


def plain_text(title):
    inline = MarkdownIt("commonmark", {"html": False}).parseInline(title.replace("\n", " "))
    return "".join(token.content for token in inline[0].children).strip()


def depth_of(node):
    return max((1 + depth_of(child) for child in node.children), default=0)


def test_a_prompt_goes_by_its_headings_and_tags():
    tree = outline(PROMPT)
    assert tree.kind == "markdown"
    assert names(tree.root) == [
        ("How you work", ["Planning", ("Testing", [("examples", ["example", "example"])])]),
        "Tools",
    ]
    assert labels(find(tree, "How you work")) == ["(introduction)", "Planning", "Testing"]
    assert labels(find(tree, "Testing")) == ["(heading)", "(sh code)", "examples"]
    assert (
        PROMPT[slice(*find(tree, "Tools").span)] == "# Tools\n\nUse the search tool for orders.\n"
    )


@pytest.mark.parametrize("tokenizer", ["o200k_base", "cl100k_base", T5, BERT, SMOLLM])
@settings(max_examples=60)
@given(text=PROSE | JSON, bos_eos=st.booleans())
def test_children_add_up_to_the_reference_count(tokenizer, text, bos_eos):
    tree = outline_text(text, encoding(tokenizer).configured(bos_eos=bos_eos))
    assert_adds_up(tree.root)
    assert tree.tokens == len(reference_ids(tokenizer, text, bos_eos=bos_eos))


def test_a_node_has_the_tokens_of_the_whole_text_that_start_in_it():
    text = PROMPT * 60  # long enough to be encoded in several parts
    reference = reference_tiktoken("o200k_base")
    _, starts = reference.decode_with_offsets(reference.encode(text))
    for node in walk(outline(text).root):
        if node.cut:
            assert node.tokens == bisect_left(starts, node.end) - bisect_left(starts, node.start)


@pytest.mark.parametrize("tokenizer", ["heuristic", "claude-sonnet-4-5"])
def test_an_estimate_adds_up_and_is_labelled(tokenizer):
    tree = outline(PROMPT * 20, tokenizer=tokenizer)
    assert_adds_up(tree.root)
    assert tree.tokens == encoding(tokenizer).count(PROMPT * 20)
    assert not tree.trust.exact and not any(node.trust.exact for node in walk(tree.root))


@settings(max_examples=500)
@given(texts_of(MARKDOWN_LINES))
def test_the_headings_are_those_of_commonmark_on_the_whole_text(text):
    tokens = MarkdownIt("commonmark").parse(text)
    expected = [
        (int(token.tag[1]), plain_text(tokens[index + 1].content))
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]
    found = MarkdownScanner().scan(text)
    assert [(landmark.level, landmark.label) for landmark in found if landmark.level] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n```\n\n# no\n\n<x>no</x>\n```\n# B\n", ["A", "B"]),
        ("# **Bold** [link](url) `__init__` \\* &amp; <x>\n", ["Bold link __init__ * & <x>"]),
        ("A\n===\n\nB\n---\n", [("A", ["B"])]),
        ("\ufeff# A\r\ntext\r\n## B\r\n", [("A", ["B"])]),
        ("### A\n# B\n### C\n## D\n", ["A", ("B", ["C", "D"])]),
        ("---\ntitle: x\n# comment\n---\n# A\n", ["A"]),
        ("<!--\n# no\n\n# no\n-->\n# A\n", ["A"]),
        ("<rules>\n# A\ntext\n</rules>\n---\n## B\n", [("rules", ["A"]), "B"]),
        ("Use <answer> tags & say 1 < 2.\n<doc id=3>a <br> b</doc>", ["doc"]),
        ("Put it in <answer></answer> or `<x>y</x>`, in <b>bold</b>.", []),
        ("<a><b>one</a> two</b>", ["a"]),
        ("<a>\n    <b>\n        <c>x</c>\n    </b>\n</a>\n", [("a", [("b", ["c"])])]),
        ("<指示>こんにちは</指示>", ["指示"]),
        (
            '{"a": {"b": 1, "": [1, 2]}, "c": [{"d": 1}]}',
            [("a", ["b", '""']), ("c", [("[0]", ["d"])])],
        ),
        ('{"a": 1}\r\n\r\n{"b": 2}\r\n{"c"', [("line 1", ["a"]), ("line 3", ["b"]), "line 4"]),
        ("[INST] hello [/INST]", []),
    ],
)
def test_structure(text, expected):
    assert names(outline(text).root) == expected


def test_plain_text_goes_by_paragraphs_and_a_list_by_its_items():
    tree = outline("First line\nof two.\n \nRules:\n- be kind\n  always\n- be brief\n\n\nLast.")
    assert tree.kind == "text"
    assert labels(tree.root) == [
        "First line of two.",
        "Rules: - be kind always - be brief",
        "Last.",
    ]
    assert labels(tree.root.children[1]) == ["Rules:", "- be kind always", "- be brief"]


def test_a_plain_title_ends_the_section_before_it():
    text = (Path(__file__).parents[2] / "cases/outline/plain-titles.txt").read_text()
    tree = outline(text)
    assert names(tree.root) == [("Shell Commands", ["shell"]), ("Browser Commands", ["open"])]
    for node in walk(tree.root):
        held = text[slice(*node.cut)] if node.cut else ""
        assert not ("Runs a command." in held and "Browser" in held)


COMMANDS = """\
You are a careful engineer.

How to Work
- Read the code first.
- Run the tests.

# Commands

Shell Commands

<shell dir="/">
The command.
</shell>
Description: Runs a command.
Parameters:
- dir: Where to run it.
- id: Which shell.

<view_shell id="1"/>
Description: Shows the output.

<kill_shell id="1"/>
Description: Ends the process.

Editor Commands

<open_file path="a"/>
Description: Opens a file.
"""
CAPITALS = (
    "Be kind.\n\nTOOL USE\nOne at a time.\n\nExample\n\nA.\n\nRULES:\nNone.\n\nExample\n\nB.\n"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            COMMANDS,
            [
                "How to Work",
                (
                    "Commands",
                    [
                        ("Shell Commands", ["shell", "view_shell", "kill_shell"]),
                        ("Editor Commands", ["open_file"]),
                    ],
                ),
            ],
        ),
        (CAPITALS, [("TOOL USE", ["Example"]), ("RULES", ["Example"])]),
        ("**Tone**\nBe kind.\n\n**Length**\nBe brief.\n", ["Tone", "Length"]),
        ("1. Role\n\nYou sell shoes.\n\n2. Limits\n\nNo refunds.", ["1. Role", "2. Limits"]),
        ("Roses are red\n\nViolets are blue\n\nSugar is sweet\n\nAnd so are you\n", []),
        ("Dear Ann,\n\nIt rains here.\n\nWrite soon!\n\nBob\n", []),
        ("# A\n\nOne line\n\nText.\n\n# B\n\nOther line\n\nText.\n", ["A", "B"]),
        ("```\n\nIn code\n\nx.\n\nMore code\n\ny.\n```\n", []),
    ],
)
def test_short_lines_that_stand_alone_are_titles(text, expected, line_end):
    assert names(outline(text.replace("\n", line_end)).root) == expected


def test_a_row_is_named_for_all_that_it_holds():
    tree = outline(COMMANDS)
    assert COMMANDS[slice(*find(tree, "shell").cut)].endswith("Which shell.\n\n")
    assert find(tree, "kill_shell").hint == "Description: Ends the process."
    mixed = outline("One.\n\nTwo.\n\n<a>x</a>\nThree.\n\n<b>y</b>\n\n- four\n- five\n")
    assert labels(mixed.root) == ["(2 paragraphs)", "a", "Three.", "b", "(2 items)"]


def test_a_comment_in_source_code_is_no_heading():
    assert names(outline("# a comment\nx = 1\n", "setup.py").root) == []
    assert names(outline("# a comment\nx = 1\n", "setup.md").root) == ["a comment"]


def test_a_long_string_in_json_has_its_own_outline():
    text = json.dumps({"prompt": PROMPT})
    tree = outline(text)
    assert names(find(tree, "prompt")) == names(outline(PROMPT).root)
    assert text[slice(*find(tree, "Tools").span)] == r"# Tools\n\nUse the search tool for orders.\n"


def test_broken_json_is_plain_text_and_says_where_it_breaks():
    tree = outline('{\n"a": 1\n"b": 2\n}')
    assert tree.kind == "text" and "line 3, column 1" in tree.notes[0]


@pytest.mark.parametrize(
    "text", ["<a>" * 20_000 + "x" + "</a>" * 20_000, '{"a":' * 150 + "1" + "}" * 150]
)
def test_nesting_past_the_limit_is_shown_flat(text):
    tree = outline(text)
    assert depth_of(tree.root) == MAX_DEPTH and f"{MAX_DEPTH} levels" in tree.notes[0]
    assert_adds_up(tree.root)


@pytest.mark.parametrize("text", ["[" * 5000 + "]" * 5000, "> " * 5000 + "# x", "- " * 5000 + "#"])
def test_other_deep_nesting_is_one_paragraph(text):
    assert len(outline(text).root.children) == 1


@pytest.mark.parametrize(
    "text", ["# h\n\nword\n\n" * 200, json.dumps([{"a": 1}] * 200), '{"a": 1}\n' * 200]
)
def test_parts_past_the_limit_are_shown_flat(text, monkeypatch):
    monkeypatch.setattr("tokui.analysis.outline.tree.MAX_NODES", 100)
    tree = outline(text)
    assert find(tree, "(the rest)").tokens > tree.tokens / 3
    assert len(list(walk(tree.root))) < 110 and "more than 100 parts" in tree.notes[0]
    assert_adds_up(tree.root)


def test_after_an_edit_only_the_text_near_it_is_encoded_again(monkeypatch):
    text = "".join(f"# Section {n}\n\nSome words about item {n * n}.\n\n" for n in range(2000))
    tokenizer = encoding("o200k_base").configured()
    outliner, encoded, tokenize = TextOutliner(tokenizer), [], tokenizer.tokenize_part
    outliner.outline(text)
    monkeypatch.setattr(tokenizer, "tokenize_part", lambda *a: encoded.append(a[0]) or tokenize(*a))
    edited = text.replace("item 25.", "item 25!?")
    assert outliner.outline(edited).tokens == len(reference_ids("o200k_base", edited))
    assert len("".join(encoded)) < len(text) / 4


def test_leaving_out_deletes_whole_parts():
    tree = outline(PROMPT)
    chosen = [find(tree, label) for label in ("example", "Testing", "(introduction)", "Tools")]
    planning = PROMPT[PROMPT.index("## Planning") : PROMPT.index("## Testing")]
    expected = "You answer questions about orders.\n\n# How you work\n\n" + planning
    assert text_without(PROMPT, chosen) == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("a", '{"b": 2, "c": 3}'), ("c", '{"a": 1, "b": 2}'), ("bc", '{"a": 1}'), ("abc", "{}")],
)
def test_leaving_out_a_key_takes_its_comma(keys, expected):
    text = '{"a": 1, "b": 2, "c": 3}'
    tree = outline(text)
    assert text_without(text, [find(tree, key) for key in keys]) == expected


@settings(max_examples=150)
@given(JSON, st.randoms())
def test_json_stays_valid_whatever_is_left_out(text, random):
    chosen = [node for node in walk(outline(text).root) if node.cut and random.random() < 0.4]
    shorter = text_without(text, chosen)
    assert isinstance(json.loads(shorter), dict)
    assert (len(shorter) < len(text)) == bool(chosen)
