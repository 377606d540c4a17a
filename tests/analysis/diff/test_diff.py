import json
from itertools import takewhile
from operator import eq
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chats import analyse
from tests.drawing import PLAIN, drawn
from tests.texts import texts
from tests.vocabularies import BERT, OFFLINE, SMOLLM, T5, encoding, reference_ids
from tokui.analysis.diff import Form, diff
from tokui.analysis.diff.changes import token_changes
from tokui.chat.report import ChatOptions
from tokui.render.reports.diff import report


def compare(a, b, name="o200k_base", form=None):
    return diff(a, b, lambda _: encoding(name), OFFLINE, form)


def shown(found, width=78):
    return drawn(report(found, PLAIN), width)


def patched(a, b, changes):
    result, done = [], 0
    for change in changes:
        result += a[done : change.a_start] + b[change.b_start : change.b_end]
        done = change.a_end
    return result + a[done:]


def tool(name, *properties):
    schema = {"type": "object", "properties": {key: {"type": "string"} for key in properties}}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def request(system="Be brief.", tools=(), question="Hi", **layout):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    return json.dumps({"messages": messages, "tools": list(tools)}, **layout)


@pytest.mark.parametrize("name", ["o200k_base", T5, BERT, SMOLLM])
@settings(max_examples=60)
@given(head=texts, old=texts, new=texts, tail=texts, switch=st.booleans())
def test_changes_turn_the_ids_of_a_into_those_of_b(name, head, old, new, tail, switch):
    a, b = head + old + tail, head + new + tail
    switched = encoding(name).configured(special=switch, bos_eos=switch)
    found = diff(a, b, lambda _: switched, OFFLINE, Form.TEXT)
    a_ids, b_ids = (reference_ids(name, text, switch, switch) for text in (a, b))
    assert found.shared == sum(takewhile(bool, map(eq, a_ids, b_ids)))
    assert (found.a_tokens, found.b_tokens) == (len(a_ids), len(b_ids))
    assert patched(a_ids, b_ids, found.changes) == b_ids
    assert found.differs == (a != b)
    assert not set(shown(found, 38)) & {"\x1b", "\0", "\u202e", "\x9b"}


@settings(max_examples=80)
@given(*[st.lists(st.sampled_from([0, 64, 127, 172, 222, 253, 262, 50256]), max_size=8)] * 2)
def test_any_ids_compare_even_if_they_spell_no_text(a, b):
    found = compare(str(a), str(b), "r50k_base", Form.IDS)
    assert patched(a, b, found.changes) == b
    assert found.differs == (a != b)
    assert "ids" in shown(found)


@pytest.mark.parametrize("alphabet", [2, 50, 50_000])
def test_scattered_edits_in_long_lists_stay_small(alphabet):
    random = Random(alphabet)
    a = random.choices(range(alphabet), k=60_000)
    b = list(a)
    for at in range(55_000, 0, -5000):
        b[at : at + 3] = [-1, -2]
    b[20_000:20_000] = [-3] * 9000
    changes = token_changes(a, b)
    assert patched(a, b, changes) == b
    assert sum(change.a_end - change.a_start for change in changes) == 33


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (list(range(30_000)), list(range(30_000, 70_000))),
        ([0, 1] * 20_000, [2, *[0, 1, 1] * 20_000, 2]),
        ([0] * 40_000, [1, *[0] * 30_000, 1]),
    ],
)
def test_unrelated_and_repetitive_lists(a, b):
    assert patched(a, b, token_changes(a, b)) == b


@pytest.mark.parametrize(
    ("a", "b", "words", "place"),
    [
        ("Hi.\nBe brief.\nBye", "Hi.\nBe brief. \nBye", "a trailing space in B", (2, 10)),
        ("End.\t", "End.", "a trailing tab in A", (1, 5)),
        ("one\ntwo", "one\r\ntwo", "CRLF line ends in B, LF in A", (1, 4)),
        ("one\n", "one", "a final newline in A", (1, 4)),
        ("ab", "a\u200bb", "an invisible character in B: U+200B ZERO WIDTH SPACE", (1, 2)),
        ("a\xa0b", "a b", "an invisible character in A: U+00A0", (1, 2)),
        ("café au", "cafe\u0301 au", "“café” is composed (NFC) in A, decomposed in B", (1, 4)),
        ("ﬁne", "fine", "normalisation (NFKC)", (1, 1)),
        ("At 2025-01-02T10:00:00Z.", "At 2025-01-02T10:07:00Z.", "changed timestamp", (1, 19)),
        ("It is Monday, May 5, 2025.", "It is Tuesday, May 6, 2025.", "timestamp", (1, 7)),
        ("t=1735689600", "t=1735689661", "changed timestamp", (1, 11)),
        ("run 123e4567-e89b-12d3 x", "run f47ac10b-58cc-4372 x", "changed id", (1, 5)),
        ("user_id: 17", "user_id: 42", "a changed id: “17” became “42”", (1, 10)),
        ('Use {"aa": 1, "ab": [2]}.', 'Use {"ab": [2], "aa": 1}.', "reordered keys", (1, 8)),
        (
            json.dumps([tool("find"), tool("book")]),
            json.dumps([tool("book"), tool("find")]),
            "reordered tools: A has “find” where B has “book”",
            (1, 45),
        ),
        ("Rules\nbe kind\nbe quick\n", "Rules\nbe quick\nbe kind\n", "reordered lines", (2, 4)),
        ("a b", "a  b", "other whitespace", (1, 3)),
        ("say hello", "say Hello", "letter case", (1, 5)),
        ("take 3 steps", "take 4 steps", "a changed number", (1, 6)),
        ("it's so", "it’s so", "U+2019 RIGHT SINGLE QUOTATION MARK", (1, 3)),
        ("one", "one two", "B goes on where A ends", (1, 4)),
        ("one two", "", "B ends where A goes on", (1, 1)),
        ("the brown fox", "the bright fox", "“brown” became “bright”", (1, 7)),
        ("a cat sat", "a cat never sat", "text only in B: “never ”", (1, 7)),
        ("two cat.", "two cats.", "“cat” became “cats”", (1, 8)),
    ],
)
@pytest.mark.parametrize("name", ["o200k_base", "heuristic"])
def test_causes(name, a, b, words, place):
    found = compare(a, b, name, Form.TEXT)
    assert words in found.cause.words
    assert found.b_place[:2] == place
    assert ("estimate" in shown(found)) == (name == "heuristic")


def test_the_cause_is_of_the_first_token_that_differs():
    assert compare("Hello  at 10:00", "hello at 10:05", BERT).cause.kind == "timestamp"
    unseen = compare("Hello", "hello", BERT)
    assert (unseen.cause.kind, unseen.changes, unseen.shared) == ("case", (), 1)


@pytest.mark.parametrize("name", ["gpt-4o", SMOLLM, "claude-sonnet-4-5"])
def test_requests_are_compared_as_the_model_reads_them(name):
    prompt = 'Say "é" 🚀.\n' * 300
    assert not compare(request(prompt), request(prompt, indent=2, ensure_ascii=False), name).differs
    b = request(prompt[:2199] + " " + prompt[2199:], indent=1)
    found = compare(request(prompt, ensure_ascii=False), b, name)
    assert (found.cause.words, found.within) == ("a trailing space in B", "message 1, system")
    assert b[found.b_place.position - 1 :].startswith(". \\n")
    assert found.b_tokens == analyse(b, encoding(name), OFFLINE, ChatOptions())[0].tokens
    assert 0.6 < found.shared / found.b_tokens < 0.7
    assert compare(request(), request(question="Hi "), name).cause.kind == "trailing-space"


@pytest.mark.parametrize("name", ["gpt-4o", "claude-sonnet-4-5"])
def test_tools(name):
    def words(*tools):
        a = request(tools=[tool("find", "city", "day"), tool("book")])
        found = compare(a, request(tools=tools), name)
        assert not found.trust.exact
        return found.cause.words

    assert words(tool("book"), tool("find", "city", "day")).startswith("reordered tools")
    assert words(tool("find", "day", "city"), tool("book")).startswith("reordered keys")
    assert words(tool("find", "city", "day"), tool("pay")).startswith("other tools")


def test_another_model_is_a_difference():
    a, b = (json.dumps(json.loads(request()) | {"model": m}) for m in ("gpt-4o", "gpt-4o-mini"))
    assert compare(a, b).cause.words == "another model: gpt-4o became gpt-4o-mini"


def test_a_broken_request_is_compared_as_text_and_the_mistake_is_named():
    found = compare(request(), request()[:-1] + ",}")
    assert found.form == "text" and "because of B: line 1" in found.notes[0]
    assert "Only one of the two" in compare(request(), "Hello").notes[0]


def test_ids_are_never_guessed_from_bare_numbers():
    assert compare("1 2 3", "1 2 4").form == "text"
    assert compare("[1, 2]", "[1, 99999999]").form == "text"
    whole, apart = reference_ids("o200k_base", "hello"), reference_ids("o200k_base", "hel")
    found = compare(f"tensor([{whole}])", str(apart + reference_ids("o200k_base", "lo")))
    assert (found.form, found.cause.kind, found.b_place.position) == ("ids", "split", 1)


def test_the_command(tokui, tmp_path):
    (tmp_path / "a").write_bytes("one two\nthree".encode("utf-16"))
    same = tokui("diff", tmp_path / "a", "-", "--json", stdin="one two\nthree")
    assert (same.code, same.json["cause"], same.json["common_prefix_tokens"]) == (0, None, 4)
    other = tokui("diff", tmp_path / "a", "-t", "one 2\nthree", "-e", "gpt-4o", "--json")
    assert (other.code, other.json["a_tokens"], other.json["b_tokens"]) == (1, 4, 5)
    assert other.json["b_cost"] > other.json["a_cost"] > 0
    (change,) = other.json["changes"]
    assert (change["removed"]["text"], change["added"]["text"]) == (" two", " 2")
    lines = [
        " ".join(row.split()) for row in tokui("diff", "-t", "a b", "-t", "a c").out.split("\n")
    ]
    assert lines[-3:] == ["1:3 − a[-·b-]", "+ a{+·c+}", ""]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-t", "one"], "Give two texts"),
        (["--as", "ids", "-t", "1", "-t", "x"], "B: “x” is not an id"),
        (["--as", "request", "-t", '{"messages": [', "-t", "x"], "A: line 1, column 15"),
    ],
)
def test_refusals(tokui, arguments, words):
    result = tokui("diff", *arguments)
    assert (result.code, result.out) == (2, "")
    assert words in result.err


def test_a_requests_model_chooses_the_encoding_as_in_chat(tokui, monkeypatch):
    def used(model, *flags):
        text = json.dumps(json.loads(request()) | {"model": model})
        diffed = tokui("diff", "-t", text, "-t", text, "--json", *flags)
        counted = tokui("chat", "-t", text, "--json", *flags)
        assert (diffed.json["encoding"], diffed.err) == (counted.json["encoding"], counted.err)
        return diffed.json["encoding"]

    assert used("gpt-4") == used("gpt-4", "-e", "auto") == "cl100k_base"
    assert used("mistral") == "o200k_base"  # it is not in the store
    monkeypatch.setenv("TOKUI_ENCODING", "bytes")
    assert used("gpt-4") == "bytes"


def compared(tokui, old, new):
    return tokui("diff", "--json", "-t", json.dumps(old), "-t", json.dumps(new))


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-v1:0"])
def test_a_trailing_space_ends_the_prefix_for_claude_too(tokui, model):
    old = {"model": model, "system": "Be brief.", "messages": [{"role": "user", "content": "Hi"}]}
    found = compared(tokui, old, old | {"system": "Be brief. "}).json
    assert (found["encoding"], found["cause_kind"]) == ("claude-sonnet-4-5", "trailing-space")
    assert found["common_prefix_tokens"] <= 5 < found["a_tokens"]


def test_another_image_schema_or_model_is_a_difference(tokui):
    def request(url):
        image = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}
        return {"model": "gpt-4o", "messages": [{"role": "system", "content": "a b c"}, image]}

    result = compared(tokui, request("a.png"), request("b.png"))
    assert (result.code, result.json["cause"]) == (1, "another image")
    assert result.json["common_prefix_tokens"] == 11  # "a b c", and framing up to the image
    schema = {"response_format": {"type": "json_schema"}}
    assert compared(tokui, request(""), request("") | schema).code == 1
    found = compared(tokui, request(""), request("") | {"model": "gpt-4"}).json
    assert (found["common_prefix_tokens"], found["a_cost"]) == (0, None)


def test_a_long_request_is_encoded_once_and_keeps_its_exact_total(monkeypatch):
    prompt = "".join(f"Rule {number} holds. " for number in range(5000))
    kind, lengths = type(encoding("o200k_base")), []
    encode_part = kind.encode_part

    def watched(self, text, before=""):
        lengths.append(len(text))
        return encode_part(self, text, before)

    monkeypatch.setattr(kind, "encode_part", watched)
    found = compare(request(prompt), request(prompt + " "))
    assert found.a_tokens == len(reference_ids("o200k_base", prompt)) + 12  # "Hi" and the framing
    assert len(prompt) < sum(lengths) < 1.1 * len(prompt)


@pytest.mark.parametrize("name", ["o200k_base", SMOLLM])
def test_remembered_ids_follow_the_switch_for_special_tokens(name):
    text, plain = "a<|endoftext|>b", encoding(name)
    remembering = plain.remembering(64)
    counts = [remembering.configured(special=on).count(text) for on in (False, True, False)]
    assert counts == [plain.count(text), 3, plain.count(text)] and counts[0] > 3
