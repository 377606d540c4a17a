"""`compare`: its figures, its table at any width, and the stacked view."""

import csv
import io
import random
import re

import pytest
from rich.cells import cell_len

from tests.commands import assert_refused
from tests.drawing import PLAIN
from tests.texts import random_text
from tests.vocabularies import OFFLINE, encoding, reference_ids
from tokui.analysis.compare import compare_text
from tokui.encodings.tokens import Tokens
from tokui.models.lookup import price_of
from tokui.models.model import read_model
from tokui.render.parts.columns import short_names
from tokui.render.reports.aligned_tokens import Lane, stacked_rows
from tokui.render.reports.compare import compare_table
from tokui.settings import DEFAULT_PINNED

pytestmark = pytest.mark.usefixtures("load_once")
TEXT = "Ship it 🚀 by Friday, 你好!"
PAIR = ("-e", "o200k_base", "-e", "r50k_base")


def test_the_pinned_encodings_by_default(tokui):
    rows = tokui("compare", "-t", TEXT, "--json").json["rows"]
    assert tuple(row["encoding"] for row in rows) == DEFAULT_PINNED


def test_the_figures_of_each_encoding(tokui):
    names = ("-eo200k_base", "-ecl100k_base", "-er50k_base", "-et5")
    rows = tokui("compare", *names, "-t", TEXT, "--json").json["rows"]
    assert [(row["encoding"], row["tokens"], row["ratio"], row["best"]) for row in rows] == [
        ("o200k_base", 10, 1, True),
        ("cl100k_base", 12, 1.2, False),
        ("r50k_base", 14, 1.4, False),
        ("t5", 10, 1, False),
    ]
    keys = ("tokens_per_100_characters", "characters_per_token", "bytes_per_token")
    assert [rows[0][key] for key in keys] == [41.6667, 2.4, 3.1]
    assert [(row["split_characters"], row["unknown_tokens"]) for row in rows[2:]] == [
        (3, 0),
        (0, 2),
    ]


def test_neither_a_lossy_encoding_nor_an_estimate_is_the_best(tokui):
    command = ("compare", "-e", "t5", "-e", "heuristic", "-e", "bytes", "-t", "🚀🚀🚀")
    rows = tokui(*command, "--json").json["rows"]
    assert [(row["lossy"], row["exact"], row["best"]) for row in rows] == [
        (True, True, False),
        (False, False, False),
        (False, True, True),
    ]
    table = tokui(*command).out
    assert "t5 drops text (1 unknown token)" in table and re.search("~3 .* estimate", table)
    assert re.search(r"bytes +12 .* 1.00× fewest", table) and "best" not in table
    assert tokui("compare", "-e", "t5", "-t", "🚀", "--json").json["rows"][0]["ratio"] is None


def test_an_encoding_that_drops_line_ends_or_indentation_is_not_ranked(tokui):
    command = ("compare", "-e", "bert", "-e", "t5", "-e", "r50k_base", "-t")
    code = "def f(x):\n        return x\n"
    rows = tokui(*command, code, "--json").json["rows"]
    assert rows[0]["tokens"] < rows[1]["tokens"] < rows[2]["tokens"]
    assert [(row["drops_text"], row["best"]) for row in rows] == [
        (True, False),
        (True, False),
        (False, True),
    ]
    table = tokui(*command, code).out
    assert re.search("bert [^×\n]* drops text", table)
    assert "bert drops text (10 bytes of whitespace), so it is not ranked" in table
    # WordPiece's single spaces can be put back, so they are no loss.
    assert tokui(*command, "two words", "--json").json["rows"][0]["best"]


def test_claude_keeps_its_mark_and_its_label_and_shows_no_boundaries(tokui):
    names = ("claude-sonnet-4-5", "claude-opus-4-7")
    command = ("compare", "-m", names[0], "-m", names[1], "-e", "o200k_base", "-t", TEXT)
    table = tokui(*command).out
    for name in names:
        claude = encoding(name)
        assert re.search(f"{name} +~{claude.count(TEXT)} .* {claude.trust.label} ", table)
    assert re.findall(r"^(\S+) +│", table, re.MULTILINE) == ["o200k_base"]
    row = tokui(*command, "--json").json["rows"][0]
    assert (row["exact"], row["best"], row["label"]) == (
        False,
        False,
        encoding(names[0]).trust.label,
    )


def test_a_folder_is_compared_file_by_file_as_count_sees_it(tokui, tmp_path):
    folder = tmp_path / "prompts"
    (folder / "inner").mkdir(parents=True)
    for number in range(1, 24):
        (folder / "inner" / f"{number}.md").write_text("你好 there. " * number)
    (folder / ".gitignore").write_text("*.log\n")
    (folder / "ignored.log").write_text("ignored")
    (folder / "picture.png").write_bytes(b"\x89PNG" + b"\0" * 99)
    result = tokui("compare", *PAIR, folder, "--json").json
    for row in result["rows"]:
        counted = tokui("count", "-e", row["encoding"], folder, "--json").json
        assert (row["tokens"], result["skipped"]) == (counted["tokens"], counted["skipped"])
    assert len(result["samples"]) == 24 and result["samples"][0]["name"].endswith("23.md")
    table = tokui("compare", *PAIR, folder)
    assert "… and 4 smaller files" in table.out and "picture.png: skipped" in table.err
    few = tokui("compare", *PAIR, folder, "--exclude", "inner/", "--json").json
    assert len(few["samples"]) == 1

    (folder / "legacy.txt").write_bytes(b"caf\xe9")
    result = tokui("compare", *PAIR, folder)
    assert result.code == 2 and "legacy.txt" in result.err and "total" in result.out
    (tmp_path / "empty").mkdir()
    assert_refused(tokui("compare", *PAIR, tmp_path / "empty"), 2, "no text file")


def test_the_key_names_only_marks_and_not_the_texts_own_characters(tokui):
    assert "unknown" not in tokui("compare", *PAIR, "-t", "✗").out.splitlines()[-1]
    assert "✗ unknown" in tokui("compare", "-e", "t5", "-t", "🚀").out.splitlines()[-1]


@pytest.mark.parametrize("form", ["table", "json", "csv", "markdown"])
def test_an_empty_text_has_no_quotients(tokui, form):
    result = tokui("compare", "-t", "", "--format", form)
    assert result.code == 0 and "o200k_base" in result.out and "×" not in result.out


def test_models_are_priced(tokui):
    command = ("compare", "-m", "gpt-4o", "-m", "gpt-4", "-e", "t5", "-t", TEXT, "--calls", 10)
    costs = [row["cost"] for row in tokui(*command, "--json").json["rows"]]
    each = [price_of(read_model(model), OFFLINE).input / 1e6 for model in ("gpt-4o", "gpt-4")]
    assert costs == pytest.approx([100 * each[0], 120 * each[1], None])
    table = tokui(*command).out
    assert "gpt-4 uses cl100k_base" in table and "genai-prices" in table and "unknown" in table


def test_lines_and_files_give_a_matrix(tokui, tmp_path):
    lines = ["Hello there", "你好，今天"]
    for name, line in zip("ab", lines, strict=True):
        (tmp_path / name).write_text(line)
    expected = [[len(reference_ids(name, line)) for name in PAIR[1::2]] for line in lines]
    for way in (["--lines"], [tmp_path / "a", tmp_path / "b"]):
        result = tokui("compare", *PAIR, *way, "--json", stdin="\r\n\r\n".join(lines) + "\n").json
        assert [[row["tokens"] for row in s["rows"]] for s in result["samples"]] == expected
        assert [row["tokens"] for row in result["rows"]] == list(
            map(sum, zip(*expected, strict=True))
        )
    table = tokui("compare", *PAIR, "--lines", stdin="\n".join(lines)).out
    assert re.search(r"你好，今天 +{} \* +{}\n".format(*expected[1]), table)
    assert_refused(tokui("compare", "--lines", stdin="\n"), 2, "no line")


def test_parallel_texts_are_multiples_of_the_first(tokui, tmp_path):
    texts = {"en.txt": "India is a large country.", "hi.txt": "भारत एक विशाल देश है।"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    command = ("compare", "--parallel", *PAIR, "-e", "t5")
    en, hi = ([len(reference_ids(name, text)) for name in PAIR[1::2]] for text in texts.values())
    premiums = [round(b / a, 4) for a, b in zip(en, hi, strict=True)]
    for way in (["--lines"], [tmp_path / name for name in texts], [tmp_path]):
        found = tokui(*command, *way, "--json", stdin="\n".join(texts.values())).json["samples"]
        assert [[row["premium"] for row in s["rows"]] for s in found] == [
            [1] * 3,
            [*premiums, None],
        ]
    table = tokui(*command, tmp_path).out
    assert re.search(rf"^hi.txt .* {hi[1]}  {premiums[1]:.1f}× .* –$", table, re.MULTILINE)
    assert f"({premiums[1]:.1f}×)" in tokui(*command, tmp_path, "--format", "markdown").out
    assert f",{premiums[1]}" in tokui(*command, tmp_path, "--format", "csv").out
    assert_refused(tokui(*command, "-t", "one"), 2, "two texts")
    assert_refused(tokui(*command, "-t", "", "-t", "one"), 2, "is empty")


def test_the_table_has_one_density_and_no_column_of_zeros(tokui):
    def header(text):
        return tokui("compare", *PAIR, "-e", "t5", "-t", text).out.splitlines()[0].split()

    assert header("plain") == ["chars/"]
    assert header("🚀") == ["chars/", "split", "unknown"]


def test_paths_get_their_shortest_distinct_names():
    names = {
        "/models/base/tokenizer.json": "base",
        "/runs/1/out/": "1/out",
        "/runs/2/out": "2/out",
        "~/m/qwen.gguf": "qwen.gguf",
        "./tokenizer.json": "tokenizer.json",
        "/a/vocab.txt": "/a/vocab.txt",
        "/a": "/a",
        "o200k_base": "o200k_base",
    }
    assert short_names(list(names)) == list(names.values())


def test_samples_stay_text_in_every_format(tokui):
    command = ("compare", "-e", "bytes", "--lines", "-t", "=1+1|[b]\x1b[9m")
    record = next(csv.DictReader(io.StringIO(tokui(*command, "--format", "csv").out)))
    assert (record["sample"], record["tokens"]) == ("'=1+1|[b]␛[9m", "12")
    assert r"| =1+1\|\[b\]␛\[9m | 12 |" in tokui(*command, "--format", "markdown").out
    assert "=1+1|[b]␛[9m" in tokui(*command).out


@pytest.mark.parametrize("width", [38, 50, 78, 120, 200])
def test_the_table_loses_no_figure_at_any_width(width):
    chosen = list(map(encoding, ("gpt-4o", "r50k_base", "FacebookAI/roberta-base", "t5", "claude")))
    rows = compare_text([(each, price_of(each.model, OFFLINE)) for each in chosen], TEXT * 900)

    def figures(width):
        lines = [line.plain for line in compare_table(rows, PLAIN, width)]
        assert max(map(cell_len, lines)) <= width
        return sorted(word for word in " ".join(lines).split() if re.match(r"[~$<]*\d", word))

    assert figures(width) == figures(500) and "9,000" in figures(width)


def stack(text, names, width=80, limit=999, cursor=None, styles=PLAIN):
    lanes = [Lane(name, encoding(name).tokenize(text), encoding(name).kind) for name in names]
    return stacked_rows(text.encode(), lanes, styles, width, limit, cursor)


def test_boundaries_show_with_no_colour_and_inside_characters():
    assert [row.plain for row in stack("it 🚀 你好\n한", ["o200k_base", "r50k_base", "bert"])] == [
        "o200k_base │it│·‿🚀‿┊│·│你‿‿好‿│↵",
        "r50k_base  │it│·‿🚀┊┊│·│你┊│好┊│↵",
        "bert       │it│·✗🚀‿‿│·✗你‿✗好‿⌀↵",
        "",
        "o200k_base │한‿",
        "r50k_base  │한┊",
        "bert       ‖한‿",
    ]


@pytest.mark.parametrize("width", [38, 78, 160])
def test_a_character_has_one_column_in_every_row(width):
    names = ["o200k_base", "r50k_base", "bytes", "t5", "bert"]
    for seed in range(25):
        text = random_text(random.Random(seed), 60)
        rows = [row.plain for row in stack(text, names, width)]
        assert max(map(cell_len, rows)) <= width and all(map(str.isprintable, rows))
        blanked = [re.sub("[│┊‖✗⌀‿]", " ", row[11:]) for row in rows]
        assert all(len(set(blanked[at : at + 5])) == 1 for at in range(0, len(rows), 6))
        marks = sum(map("".join(row[11:] for row in rows[::6]).count, "│┊"))
        assert marks == len(reference_ids("o200k_base", text))


def test_a_token_wider_than_a_row_wraps():
    rows = stack("你" * 100, ["t5"], width=40)
    assert "".join(row.plain for row in rows).count("你") == 100
    assert max(row.cell_len for row in rows) <= 40


def test_the_cursors_tokens_are_marked_and_in_view():
    text = "".join(f"line {n} tokenization\n" for n in range(50))
    for cursor in (text.index("0 token") + 4, text.index("30 token") + 5):
        rows = stack(text, ["o200k_base", "characters"], limit=9, cursor=cursor)
        focused = [r.plain[s.start : s.end] for r in rows for s in r.spans if s.style.reverse]
        assert len(rows) == 8 and "".join(focused).replace("‿", "") == "·tokenk"
    assert "49" in stack(text, ["o200k_base"], limit=3, cursor=len(text))[-1].plain


def test_spans_may_run_past_both_ends():
    lanes = [Lane("a", Tokens([1, 2], [-3, 2], [2, 9])), Lane("b", Tokens([1], [0], [4]))]
    rows = stacked_rows(b"wxyz", lanes, PLAIN, 40, 9)
    assert [row.plain for row in rows] == ["a ‿wx│yz", "b │wx‿yz"]


@pytest.mark.parametrize("width", [1, 5, 14])
def test_a_tiny_pane_is_cropped(width):
    rows = stack("a\u202e🚀", ["o200k_base", "bytes"], width, limit=3)
    assert 0 < len(rows) <= 3 and max(row.cell_len for row in rows) <= width
