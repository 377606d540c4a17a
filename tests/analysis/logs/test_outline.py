"""A log in the Outline: what the context held at a call, and following a file that grows."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.logs.test_calls import damaged, request, sample_lines
from tests.drawing import PLAIN
from tests.logs import ClaudeCode, Codex
from tests.tui.session import session
from tests.vocabularies import encoding, reference_ids
from tokui.analysis.logs.source import LogSource
from tokui.analysis.outline.source import Arrangement, SourceOptions
from tokui.analysis.outline.sources import source_for
from tokui.errors import InputError
from tokui.inputs.input import Input
from tokui.render.parts.cost import money
from tokui.render.reports.log import outline_header
from tokui.settings import load_settings
from tokui.tui.state.browser import Browsed

FILE = "".join(f"const value{n} = {n};\n" for n in range(100))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def opened(path, name="bytes"):
    source = LogSource(Input(path), SourceOptions(encoding(name), load_settings(), True))
    source.read(lambda *progress: None)
    return source


def rows(node):
    return {child.label: child for child in node.children}


def assert_adds_up(node):
    assert node.tokens >= 0 or node.label == "counted, not billed"
    assert not node.children or node.tokens == sum(child.tokens for child in node.children)
    assert len({child.identity for child in node.children}) == len(node.children)
    for child in node.children:
        assert_adds_up(child)


def codex(**options):
    log = Codex(**options)
    log.user("Fix the bug.")
    log.shell("cat src/app.ts", FILE, 10_000)
    log.shell("ls", "src", 14_000, 9984)
    log.shell("cat src/app.ts", FILE, 15_000, 13_952)
    log.shell("rg bug", "none", 19_000, 0)
    return log


def test_the_tree_adds_up_to_the_recorded_input_with_the_models_own_tokens(tokui, path):
    result = tokui("outline", codex().save(path), "--json").json
    assert (result["kind"], result["tokens"], result["encoding"]) == ("log", 19_000, "o200k_base")
    top = {row["label"]: row for row in result["tree"]["children"]}
    assert list(top) == ["not in the log", "shell", "framing", "user", "thinking"]
    shell, chat = top["shell"], tokui("chat", f"{path}:4", "--json").json
    assert (top["not in the log"]["exact"], shell["exact"]) == (False, chat["exact"])
    assert top["not in the log"]["tokens"] == 19_000 - chat["tokens"]
    read = shell["children"][0]
    assert (read["label"], read["hint"], read["mark"]) == ("cat src/app.ts", "×2", "read again")
    call = json.dumps({"command": ["bash", "-lc", "cat src/app.ts"]})
    texts = 2 * sum(len(reference_ids("o200k_base", text)) for text in (call, FILE))
    assert texts <= read["tokens"] <= texts + 20
    assert [child["mark"] for child in read["children"]] == ["", "read again"]
    assert "reasoning ×3" in result["notes"][0]


@pytest.mark.parametrize(("version", "usage_at"), [("0.40.0", 0), ("0.40.0", 2), ("0.90.0", 3)])
def test_a_calls_own_reply_is_not_in_its_context(path, version, usage_at):
    source = opened(codex(version=version, usage_at=usage_at).save(path))
    assert "shell" not in rows(source.outline(Arrangement(call=0)).root)
    shell = rows(source.outline(Arrangement("position", call=2)).root)["shell"]
    assert list(rows(shell)) == ["cat src/app.ts", "ls"]


def test_claude_codes_context_follows_the_chain_of_parents(path):
    log = ClaudeCode()
    log.user("Old question")
    log.tool("Grep", {"pattern": "old"}, FILE, write=9000)
    log.compact("Summary")
    uses = [
        {"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": f"/app/src/{name}"}}
        for name in ("a.py", "b.py")
    ]
    log.reply({"type": "thinking", "thinking": "Hmm", "signature": "x"}, *uses, write=9000)
    for use, line in zip(uses, log.lines[-2:], strict=True):  # each result follows its own call
        log.tips[None] = line["uuid"]
        log.user([{"type": "tool_result", "tool_use_id": use["id"], "content": FILE}])
    log.reply(read=9000, write=9000)
    log.user("Search", "side")
    log.reply(write=3000, side="side")
    source = opened(log.save(path))
    outline = source.outline(Arrangement("position"))
    assert (outline.calls, outline.call, outline.tokens) == (4, 2, 18_004)
    assert list(rows(outline.root)) == ["user", "thinking", "Read", "framing", "not in the log"]
    files = rows(rows(outline.root)["Read"])
    assert list(files) == ["a.py", "b.py"]
    assert all(node.excerpt().text.endswith(FILE) for node in files.values())
    assert rows(outline.root)["not in the log"].excerpt is None
    side = source.outline(Arrangement(call=3))
    assert (side.tokens, list(rows(rows(side.root)["user"]))) == (3004, ["Search"])


@pytest.mark.parametrize(
    ("tool", "arguments", "mark"),
    [
        ("Read", {"file_path": "/app/a.py", "offset": 50, "limit": 10}, "read again"),
        ("Read", {"file_path": "/app/a.py", "offset": 101}, ""),
        ("Read", {"file_path": "/app/b.py"}, ""),
        ("Edit", {"file_path": "/app/a.py"}, ""),
        ("Bash", {"command": "cd /app && cat ./a.py"}, "read again"),
        ("Bash", {"command": "sed -n '100,200p' /app/a.py"}, ""),
        ("Bash", {"command": "nl -ba a.py | sed -n '90,200p'", "workdir": "/app"}, "read again"),
    ],
)
def test_only_lines_that_were_read_before_are_marked(path, tool, arguments, mark):
    log = ClaudeCode()
    log.tool("Read", {"file_path": "/app/a.py", "limit": 100}, "text", write=2000)
    log.tool(tool, arguments, "other text", read=2000)
    log.reply(read=2000)
    assert rows(opened(log.save(path)).outline(Arrangement()).root)[tool].mark == (
        mark and f"1 {mark}"
    )


def test_every_grouping_adds_up_and_a_log_larger_than_its_usage_is_scaled(path):
    log = codex()
    log.user("Thanks.")
    log.usage(1000)
    source = opened(log.save(path))
    for call in range(5):
        for grouping in LogSource.groupings:
            assert_adds_up(source.outline(Arrangement(None, grouping, call)).root)
    assert "src/app.ts" in rows(source.outline(Arrangement(grouping="file")).root)
    outline = source.outline(Arrangement(grouping="turn"))
    assert list(rows(outline.root)) == ["1. Fix the bug.", "framing", "2. Thanks."]
    assert (outline.tokens, outline.trust.exact) == (1000, False)
    assert "scaled down" in outline.notes[-1]


def test_a_log_of_requests_shows_its_system_prompt_and_tools(path):
    line = request("abc", 9000, 0) | {"tools": [{"type": "function", "function": {"name": "find"}}]}
    path.write_text(json.dumps(line))
    assert source_for(Input(path)) is LogSource
    found = rows(opened(path).outline(Arrangement()).root)
    assert (found["system prompt"].tokens, list(rows(found["tool definitions"]))) == (
        5000,
        ["find"],
    )


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_that_grows_gives_the_same_result_as_reading_it_whole(tokui, path, charset):
    data = codex().text.encode(charset)
    path.write_bytes(data[:400])
    source = opened(path)
    assert source.outline(Arrangement()).calls == 0
    for end in [*range(1000, len(data), 998), len(data)]:
        assert not source.has_changed()
        path.write_bytes(data[:end])
        assert source.has_changed()
        source.read(lambda *progress: None)
    assert source_for(Input(path)) is LogSource
    outline, command = source.outline(Arrangement()), tokui("log", path, "--json").json
    assert [(c.logged.place[0], c.usage.input, c.dollars) for c in outline.report.report.calls] == [
        (call["line"], call["input_tokens"], call["dollars"]) for call in command["calls"]
    ]
    assert (list(outline.misses), outline.errors) == ([3], [])
    assert rows(outline.root)["shell"].hint == "×3"


def test_a_log_that_is_replaced_is_read_from_its_start(path):
    source = opened(codex().save(path))
    log = ClaudeCode()
    log.user(FILE * 20)
    log.reply(write=50_000)
    log.save(path)
    source.read(lambda *progress: None)
    assert (source.outline(Arrangement()).calls, source.outline(Arrangement()).tokens) == (
        1,
        50_004,
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("request.json", json.dumps(request("a", 5, 0))),
        ("pretty.json", json.dumps(request("a", 5, 0), indent=2)),
        ("data.jsonl", '{"messages": [{"role": "user", "content": "Hi"}]}\n' * 3),
        ("data.jsonl", '{"input": "Hi", "usage": "formal"}\n{"type": "user"}\n'),
        ("prompt.md", "{name} is here.\nHello.\n"),
    ],
)
def test_other_files_are_not_logs(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert source_for(Input(tmp_path / name)) is not LogSource


@pytest.mark.parametrize("width", [30, 76, 200])
def test_the_header_shows_growth_and_misses_and_fits(path, width):
    outline = opened(codex().save(path)).outline(Arrangement())
    header = [row.plain for row in outline_header(outline, PLAIN, width)]
    assert max(map(len, header)) <= width
    assert header[0].startswith("context  ▅▆▇█  19,000 of")
    assert header[1].startswith("cache    ···✕  1 miss")


@settings(max_examples=100)
@given(lines=st.sampled_from(sample_lines()), random=st.randoms(use_true_random=True))
def test_no_damage_gives_a_traceback(path, lines, random):
    lines = [damaged(line, random) if random.random() < 0.3 else line for line in lines]
    path.write_text("\n".join(map(json.dumps, lines)))
    try:
        source = opened(path)
    except InputError:
        assert source_for(Input(path)) is not LogSource
    else:
        assert_adds_up(source.outline(Arrangement()).root)


def test_the_chart_and_guessed_sizes_are_there_while_the_texts_are_counted(path):
    source = LogSource(
        Input(codex().save(path)), SourceOptions(encoding("bytes"), load_settings(), True)
    )
    seen = []
    source.read(lambda *progress: seen.append(source.outline(Arrangement())))
    assert outline_header(seen[0], PLAIN, 76)[0].plain == "no calls yet"
    guessed, counted = (
        rows(seen[1].root)["shell"],
        rows(source.outline(Arrangement()).root)["shell"],
    )
    assert (seen[1].tokens, guessed.trust.caveat) == (19_000, "the log is still being read")
    assert "still being read" not in counted.trust.caveat
    assert 0 < guessed.tokens < counted.tokens


def test_a_model_in_a_log_never_opens_a_path(tokui, path):
    (path.parent / "tokenizer.json").write_text("not a tokenizer")
    path.write_text(json.dumps(request("a", 9000, 0) | {"model": str(path.parent)}))
    result = tokui("outline", path, "--json")
    assert (result.code, result.json["exact"]) == (0, False)
    assert "does not know the tokenizer" in result.err


async def test_the_app_shows_the_commands_figures_and_follows_the_log(tokui, path):
    log = codex()
    command = tokui("log", log.save(path), "--json").json
    async with session(None, browsed=Browsed(Input(path), LogSource), size=(80, 24)) as app:
        shown = app.pane("outline")
        assert f"19,000 of 272,000 · {money(command['dollars'])} in all" in shown
        assert f"1 miss · {money(command['lost_dollars'])} lost" in shown
        log.shell("pwd", "/app", 20_000, 18_944)
        log.save(path)
        await app.wait_for(lambda: "20,000 of 272,000" in app.pane("outline"))
        await app.press("m")
        assert "call 4   billed 19,000" in app.pane("outline")
        assert re.search(r"^miss +\w.* · \$[\d.]+ lost", app.pane("outline"), re.MULTILINE)


def test_a_log_in_another_charset_is_recognised(tokui, path):
    log = codex()
    log.user("Café")
    log.usage(20_000)
    path.write_bytes(log.text.encode("cp1252"))
    assert "Café" in tokui("outline", path, "--charset", "cp1252").out
    assert "--charset" in tokui("outline", path).err
