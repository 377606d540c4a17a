import base64
import hashlib
import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.drawing import PLAIN, drawn
from tests.texts import FRAGMENTS
from tests.vocabularies import BERT, SMOLLM, T5, encoding, reference_ids
from tokui.analysis.savings import OPT_IN, Rule, find_savings
from tokui.analysis.savings.json_spans import json_spans
from tokui.encodings.cuts import CutRule
from tokui.render.reports.savings import preview, report

INDENTED = json.dumps({"user": {"name": "Ada Lovelace", "tags": ["a", "b"]}, "ok": True}, indent=2)
COMPACT = '{"user":{"name":"Ada Lovelace","tags":["a","b"]},"ok":true}'
UNSAFE = "fix.patch code.md format.md quoted-characters.txt blocks.yaml quoted.csv empty-column.tsv"
WASTE = [INDENTED, INDENTED.replace("\n", "\r\n"), " \n", "\n\n\n", " 1,234,567 ", "   \r\n"]
wasteful = st.lists(st.sampled_from(FRAGMENTS + WASTE * 4), max_size=30).map("".join)
values = st.recursive(
    st.one_of(st.none(), st.integers(), wasteful),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(wasteful, inner, max_size=3),
    max_leaves=6,
)


def lint(text, name="o200k_base"):
    return find_savings(text, encoding(name))


def fix(text, also=(), name="bytes"):
    savings = lint(text, name)
    return savings.fixed(savings.safe(also))[0]


def alone(text, finding):
    return text[: finding.start] + (finding.replacement or "") + text[finding.end :]


@pytest.mark.parametrize("name", ["o200k_base", "r50k_base", T5, BERT, SMOLLM])
@settings(max_examples=60)
@given(text=wasteful, special=st.booleans())
def test_a_finding_saves_what_the_reference_library_says(name, text, special):
    def count(text):
        return len(reference_ids(name, text, special))

    savings = find_savings(text, encoding(name).configured(special=special))
    for finding in savings.findings:
        change = count(text) - count(alone(text, finding))
        assert finding.trust.exact and (finding.saves > 0 or not finding.fixable)
        if finding.fixable:
            assert savings.fixed([finding]) == (alone(text, finding), change)
        assert (finding.saves, finding.costs) == (
            (change, 0) if finding.fixable else (0, max(change, 0))
        )
        lines = text[: finding.start].split("\n")
        assert (finding.line, finding.column) == (len(lines), len(lines[-1]) + 1)
    assert count(text) - count(savings.fixed(savings.safe())[0]) == savings.saves >= 0
    for total in savings.totals:
        assert count(text) - count(savings.fixed(savings.of_rule(total.rule))[0]) == total.saves


@settings(max_examples=60)
@given(value=values, indent=st.sampled_from([None, 2, "\t"]), escaped=st.booleans())
def test_json_keeps_its_data(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped)
    assert json.loads(fix(text, {Rule.THOUSANDS})) == value


@given(st.lists(st.sampled_from([*'{}[]",: 1\n', '"a"', '"k":', "null"]), max_size=14).map("".join))
@settings(max_examples=400)
def test_whatever_is_taken_for_json_is_json(text):
    for start, end in json_spans(text):
        assert isinstance(json.loads(text[start:end]), dict | list | str)


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (INDENTED, COMPACT),
        (
            '{\n "a": 1.50,\n "a": 1E+2,\n "b": "\\u00e9  "\n}',
            '{"a":1.50,"a":1E+2,"b":"\\u00e9  "}',
        ),
        ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', '{"a":1,"b":2}\n{"a":3,"b":4}\n'),
        ("one. \ntwo.\t\n\n \n\nthree.  ", "one.\ntwo.\n\nthree."),
        ("hard     \nbreak", "hard  \nbreak"),
        ("\ufeffzero\u200bwidth soft\xadware a\u200db", "zerowidth software ab"),
        ("no\xa0break", "no break"),
        ("cafe\u0301 \u1112\u1161\u11ab", "café 한"),
        ("hi\U000e0068\U000e0069 there", "hi there"),
    ],
)
def test_fixes(text, fixed):
    assert fix(text) == fixed


@pytest.mark.parametrize("frame", ["It gave {} and [stopped].", "```json\n{}\n```", "[{}, ...]"])
def test_json_that_is_a_part_of_a_text_is_opt_in(frame):
    text = frame.format(INDENTED)
    assert fix(text) == text
    assert fix(text, {Rule.INDENTED_JSON}) == frame.format(COMPACT)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", UNSAFE.split())
def test_what_is_not_prose_is_left_alone_and_stays_a_finding(tokui, load_once, name, piped):
    path = Path(__file__).parents[2] / "cases/safe" / name
    data, source = path.read_bytes(), "-" if piped else path
    for encoding_name in ("o200k_base", "bytes"):
        command = ("lint", source, "-e", encoding_name)
        result = tokui(*command, "--fix", "--check", stdin=data)
        assert (result.code, result.data) == (0, data)
    fixes = [f for f in tokui(*command, "--json", stdin=data).json["findings"] if f["saves"]]
    assert fixes and not any(f["safe"] for f in fixes)
    rule = fixes[0]["rule"]
    assert "(opt-in)" in tokui(*command, stdin=data).out
    assert f"--also {rule}" in tokui(*command, "--fix", stdin=data).err
    assert len(tokui(*command, "--fix", "--also", rule, stdin=data).data) < len(data)


@pytest.mark.parametrize(
    "code",
    [
        "Use `a\xa0b` or ``a ` \u200b b``.",
        "```\na \n\n\n\nb = '```' \n```",
        "````md\n```\na \n```\nb \n````",
        "1. Run:\n   ~~~\n   a \n   ~~~",
        "> ```\n> a \n> ```",
        "Like this: ```py\na \n\n\nb```",
        "<pre>\na \n</pre>",
        "    a \n\n\n\n    b ",
        'Write “a\xa0b”, \'cafe\u0301\' and (\u200b), not "\\"\xad".',
    ],
)
def test_prose_is_fixed_around_code_and_quotations(code):
    assert fix(f"One. \n\n{code}\n\nIt's\xa0Ada's. \n") == f"One.\n\n{code}\n\nIt's Ada's.\n"


@pytest.mark.parametrize(
    "code", ["```\na \n", "@@ -1 +1 @@\n \n-a\n", 'A = """a \n\n\n"""', "def f():\n\n\n  a"]
)
def test_code_with_no_marked_end_runs_to_the_end(code):
    assert fix(f"Apply this. \n{code}") == f"Apply this.\n{code}"


def test_the_name_of_a_file_says_whether_it_is_prose(tokui, tmp_path):
    for name, fixed in {"a.MD": "a\n", "a": "a\n", "a.rb": "a \n", "Makefile": "a \n"}.items():
        (tmp_path / name).write_text("a \n")
        assert tokui("lint", "-e", "bytes", "--fix", tmp_path / name).out == fixed
    (tmp_path / "a.json").write_text(INDENTED)
    assert tokui("lint", "-e", "bytes", "--fix", tmp_path / "a.json").out == COMPACT


def test_a_fix_that_saves_no_token_is_no_finding(tokui, load_once):
    text = "One.\r\nzero\u200bwidth"
    assert len(reference_ids("o200k_base", text)) == len(reference_ids("o200k_base", fix(text)))
    assert tokui("lint", "-e", "o200k_base", "--json", stdin=text).json["findings"] == []


def test_a_long_run_of_spaces_is_encoded_once():
    counting, encoded = encoding("bytes").configured(), []
    counting.count_part = lambda text, before="": encoded.append(len(text)) or len(text)
    assert find_savings("x" + " " * 50_000 + "\n", counting).saves == 50_000
    assert sum(encoded) < 51_000


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d🚀 ❤\ufe0f 1\ufe0f\u20e3 🏳\ufe0f\u200d🌈",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "می\u200cخواهم क्\u200dष ന്\u200d ",
        "שלום\u200f! ภาษา\u200bไทย",
        "a hard  \nbreak",
        "name\tnote\nAda\t\n",
        "echo \\ \nnext",
        "1,234,567 and 10\xa0000, see [1, 2]",
        '{"a":"cafe\u0301\u200b"}',
        json.dumps({"content": INDENTED}, separators=(",", ":")),
    ],
)
def test_what_has_meaning_stays(text):
    assert fix(text + ".") == text + "."


def test_opt_in_rules():
    text = "1,234,567.50 but not [1,234], f(1,234), 12,34 or 1,234,56"
    assert fix(text, OPT_IN) == text.replace("1,234,567", "1234567")
    request = json.dumps([{"role": "tool", "content": f"é: {INDENTED}"}], indent=2)
    assert json.loads(fix(request, OPT_IN)) == [{"role": "tool", "content": f"é: {COMPACT}"}]
    assert "\n" not in fix(request, OPT_IN)


def test_what_is_dear_and_has_no_fix():
    digest = hashlib.sha256(b"tokui")
    text = (
        f"https://example.com/commit/{digest.hexdigest()} {base64.b64encode(digest.digest())} "
        "123e4567-e89b-12d3-a456-426614174000 🦩🦩 <|endoftext|> "
        "src/components/UserProfile2/AccountSettingsPanel"
    )
    findings = lint(text).findings
    assert [f.rule for f in findings] == ["hash", "base64", "hash", "split-character", Rule.SPECIAL]
    assert all(f.replacement is None and f.costs > 0 for f in findings)


def test_without_cuts_the_work_is_bounded_and_estimates_are_marked():
    uncut = encoding("o200k_base").configured()
    uncut.cuts = CutRule(None)
    encoded = []
    uncut.count_part = lambda text, before="": encoded.append(len(text)) or len(text.split(" "))
    text = "".join(f"Line {number} of many. \n" for number in range(5000))
    findings = find_savings(text, uncut).findings
    assert len(findings) == 5000
    assert not any(finding.trust.exact for finding in findings)
    assert sum(encoded) < 15 * len(text)
    assert find_savings(text[:200], uncut).findings[0].trust.exact


@pytest.mark.parametrize("unit", ["[", '["', " ", "\r", "\u0301", "1,", "a", "\t"])
def test_long_runs_hold_nothing_to_fix(unit):
    assert lint("x" + unit * 100_000 + "x", "bytes").saves == 0


@pytest.mark.parametrize("width", [38, 78])
def test_renderings_are_harmless_and_keep_their_figures(width):
    text = f"[bold]\x1b[9m \ud800\u200b \n{INDENTED}" + Random(1).randbytes(40).hex()
    savings = lint(text)
    shown = drawn(report(savings, PLAIN), width)
    for finding in savings.findings:
        shown += drawn(preview(savings, finding, PLAIN), width)
    assert not {"\x1b", "\u200b", "\ud800"} & set(shown)
    assert "[bold]" in shown
    assert all(f"saves {f.saves}" in shown for f in savings.findings if f.fixable)


def test_the_command(tokui):
    text = f"Result: \n{INDENTED}\n"
    found = tokui("lint", "--json", stdin=text)
    assert found.code == 0
    assert [(f["rule"], f["line"], f["column"]) for f in found.json["findings"]] == [
        ("trailing-whitespace", 1, 8),
        ("indented-json", 2, 1),
    ]
    assert tokui("lint", "--fix", stdin=text).out == f"Result:\n{INDENTED}\n"
    opted = tokui("lint", "--fix", "--also", "indented-json", stdin=text)
    assert opted.out == f"Result:\n{COMPACT}\n"
    assert tokui("lint", "--check", stdin=text).code == 1
    assert tokui("lint", "--check", stdin=f"Result:\n{COMPACT}\n").code == 0
    assert tokui("lint", "--fix", "--ignore", "indented-json", stdin=INDENTED).out == INDENTED
    assert tokui("lint", "--fix", "--also", Rule.THOUSANDS, stdin="1,234,567").out == "1234567"
    assert "Nothing to save" in tokui("lint", "-t", "").out
    assert "estimate" in tokui("lint", "-e", "heuristic", stdin=text).out
    assert "and 10 smaller findings" in tokui("lint", "-e", "bytes", stdin="a \n" * 60).out


def test_unicode_escapes_are_an_opt_in_fix_that_keeps_the_data(tokui):
    data = {"名字": "张三 🚀", "kept": '\\u4e09 " \u202e \x01 \ud800'}
    text = json.dumps(data, separators=(",", ":"))
    assert tokui("lint", "--fix", "-t", text).out == text
    fixed = tokui("lint", "--fix", "--also", "unicode-escapes", "-t", text).out
    assert json.loads(fixed) == data and "张三 🚀" in fixed and "\\u202e" in fixed


def test_an_estimate_reports_no_split_characters(tokui):
    assert tokui("lint", "-m", "claude", "-t", "héllo wörldish 🦩", "--json").json["findings"] == []
