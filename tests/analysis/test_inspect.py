"""`inspect`, its exports, and the info card."""

import csv
import io
import random
import re
from xml.etree import ElementTree

import pytest

from tests import vocabularies
from tests.commands import assert_refused
from tests.texts import FRAGMENTS, random_text
from tests.vocabularies import OFFLINE, encoding
from tokui.analysis.inspection import Inspector, TextCounts
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import shipped_theme, theme_files
from tokui.render.reports.export import to_html, to_svg
from tokui.text.graphemes import graphemes

pytestmark = pytest.mark.usefixtures("load_once")
HOSTILE = "</style><script>&amp;]]>\"' \ud800\uffff" + "".join(FRAGMENTS) + "e" + "\u0301" * 1000


def test_the_json_has_exactly_the_promised_shape(tokui):
    assert tokui("inspect", "-e", "bert", "-t", "É 🚀", "--json").json == {
        "encoding": "bert",
        "exact": True,
        "trust": "exact",
        "counts": {"tokens": 2, "characters": 3, "graphemes": 3, "bytes": 7, "split_characters": 0},
        "tokens": [
            {"id": 1041, "piece": "e", "start": 0, "end": 2, "bytes": "c3 89", "kind": "text"},
            {"id": 100, "piece": "[UNK]", "start": 3, "end": 7}
            | {"bytes": "f0 9f 9a 80", "kind": "unknown"},
        ],
        "dropped": [[2, 3]],
    }


def test_an_estimate_has_counts_and_no_pieces(tokui):
    result = tokui("inspect", "-e", "heuristic", "-t", "hello", "--json").json
    assert (result["exact"], result["counts"]["tokens"], result["tokens"]) == (False, 2, [])
    assert (
        "~2 tokens · heuristic · estimate" in tokui("inspect", "-e", "heuristic", "-t", "hello").out
    )
    assert_refused(tokui("inspect", "-e", "heuristic", "-t", "a", "--format", "svg"), 2, "estimate")


def test_the_table_is_bounded_and_says_so(tokui):
    command = ("inspect", "-e", "bytes", "-t", "a" * 205)
    assert "… and 5 more tokens\n\n205 tokens" in tokui(*command).out
    assert "204–205" in tokui(*command, "--limit", 0).out


@pytest.mark.parametrize("form", ["table", "json", "csv", "html", "svg"])
@pytest.mark.parametrize("name", ["o200k_base", "t5"])
def test_no_text_comes_out_as_a_control_code(tokui, name, form):
    for text in (HOSTILE, ""):
        result = tokui("inspect", "-e", name, "--bos-eos", "--format", form, "-t", text)
        assert result.code == 0
        assert not re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]", result.out)


@pytest.mark.parametrize("theme", theme_files(OFFLINE))
def test_exports_are_self_contained_and_escaped(theme):
    styles = Styles(shipped_theme(theme))
    html, svg = (export(encoding("t5"), HOSTILE, styles) for export in (to_html, to_svg))
    tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(svg).iter()}
    assert tags == {"svg", "style", "rect", "text", "tspan", "g", "title"}
    tags = set(re.findall(r"<(\w+)", html))
    assert tags == {"html", "head", "meta", "title", "style", "body", "h1", "p", "span", "i"}
    assert not re.search(r"url\(|@import|href|src=|bright_", html + svg)


def test_exports_show_the_pieces_in_the_chosen_themes_colours(tokui, monkeypatch):
    monkeypatch.setenv("TOKUI_THEME", "light")
    light = shipped_theme("light")
    html, svg = (tokui("inspect", "-t", "a <b>\nc", "--format", f).out for f in ("html", "svg"))
    for page in (html, svg):
        assert light.tokens[1] in page and light.colours["background"] in page
    assert html.count("<p>") == 2 and 'title="id 64">a</span>' in html
    texts = ["".join(e.itertext()) for e in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert texts == ["5 tokens · o200k_base", "a", "·<", "b", ">↵", "c"]


def test_the_token_table_is_safe_in_a_spreadsheet(tokui):
    result = tokui("inspect", "-e", "bert", "-t", "=A @", "--format", "csv")
    rows = csv.DictReader(io.StringIO(result.out))
    assert [(row["id"], row["piece"], row["source"], row["kind"]) for row in rows] == [
        ("1027", "'=", "'=", "text"),
        ("1037", "a", "A", "text"),
        ("", "", " ", "dropped"),
        ("1030", "'@", "'@", "text"),
    ]


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("cl100k_base", ["byte-level BPE", "100,256", "100,261 with 5", "<|endoftext|> 100257"]),
        ("bert", ["WordPiece", "30,522", "[CLS] … [SEP]", "lower case", "huggingface.co/google"]),
        ("t5", ["SentencePiece Unigram", "and 87 more"]),
        ("qwen.tiktoken", ["151,643", "NFC"]),
        ("claude", ["estimate", "per million tokens", "genai-prices"]),
    ],
)
def test_the_info_card(tokui, name, facts):
    card = tokui("vocab", "info", name).out
    assert all(fact in card for fact in facts), card
    assert tokui("vocab", "info", "-e", name, "--json").json["exact"] == (name != "claude")


@pytest.mark.parametrize("name", ["r50k_base", "t5", "bert", "bytes"])
def test_reading_in_parts_gives_what_the_whole_text_gives(name):
    whole = vocabularies.encoding(name).configured(bos_eos=True)
    text = random_text(random.Random(name), 600)
    tokens, data = whole.tokenize(text), text.encode()
    inspector = Inspector(whole.remembering(7))  # parts of about seven characters
    records = list(inspector.records(text[at : at + 11] for at in range(0, len(text), 11)))
    spans = [(record["id"], record["start"], record["end"]) for record in records]
    assert spans == list(zip(tokens.ids, tokens.starts, tokens.ends, strict=True))
    assert list(inspector.dropped()) == tokens.dropped(len(data))
    split = len(tokens.split_characters(data))
    figures = len(tokens), len(text), len(list(graphemes(text))), len(data), split
    assert inspector.counts == TextCounts(*figures)


@pytest.mark.parametrize(("name", "spelling"), [("gpt2", "Ġworld"), ("t5", "▁world")])
def test_raw_shows_the_vocabularys_own_spelling(tokui, name, spelling):
    command = "inspect", "-e", name, "--raw", "-t", "hello world"
    assert spelling in tokui(*command).out
    assert tokui(*command, "--json").json["tokens"][-1]["spelling"] == spelling


@pytest.mark.parametrize("text", ["x" * 2_100_000, "🚀" * 530_000], ids=["letters", "emoji"])
def test_json_refuses_a_long_text_with_no_safe_cut_before_it_encodes(tokui, text):
    result = tokui("inspect", "--json", "-e", "o200k_base", stdin=text)
    assert_refused(result, 2, "over 2,097,152", "safely be cut")
