"""Logs that hold their whole requests: today's agents, recordings, and requests with no usage."""

import base64
import json

import pytest
import yaml

from tests.analysis.logs.test_outline import FILE, assert_adds_up, opened, rows
from tests.commands import assert_refused
from tests.logs import SONNET, URL, ClaudeCodeToday, CodexToday, cassette, har
from tokui.analysis.outline.source import Arrangement

SKILLS = "These skills exist:\n\n- tide-table: Reads a tide table.\n- knots: Ties knots."
RULES = "Tie the boat twice.\nThe harbour closes at nine."


def claude_code():
    log = ClaudeCodeToday()
    log.tools.append(log.tool_named("mcp__harbour__book_berth"))
    files = [{"path": "/app/CLAUDE.md", "content": RULES}]
    log.attach("instructions", f"Contents of /app/CLAUDE.md:\n{RULES}", files=files)
    log.attach("skill_listing", SKILLS)
    server = {"addedNames": ["harbour"], "addedBlocks": ["## harbour\nFor berths."]}
    log.attach("mcp_instructions_delta", "Servers:\n## harbour\nFor berths.", **server)
    log.user("Où est la marée ? 😀")
    log.tool("Read", {"file_path": "/app/a.py"}, FILE, write=5000)
    log.reply(read=5000, write=900)
    return log


def codex():
    log = CodexToday()
    log.told("host_skills.instructions", SKILLS)
    log.told("tools.deferred_namespaces", "Namespaces:\n- mcp__harbour: For berths.")
    log.told("agents_md.instructions", RULES, "user")
    log.user("Show the tides.")
    log.shell("cat tides.txt", FILE, 5000)
    log.shell("ls", "tides.txt", 6000, 4992)
    return log


@pytest.mark.parametrize("make", [claude_code, codex])
def test_each_request_is_built_as_it_was_sent(tokui, make):
    log = make()
    result = tokui("log", "--json", stdin=log.text)
    assert (result.json["exact"], result.err, len(result.json["calls"])) == (True, "", 2)
    for call, sent in zip(result.json["calls"], log.sent, strict=True):
        assert tokui("log", "--request", str(call["call"]), stdin=log.text).json == sent
        assert (
            call["counted_tokens"] == tokui("chat", "--json", "-t", json.dumps(sent)).json["tokens"]
        )
    assert_refused(tokui("log", "--request", "3", stdin=log.text), 2, "the numbers 1 to 2")


def test_a_request_with_a_lost_line_says_that_it_is_not_whole(tokui):
    log = claude_code()
    log.lines = [line for line in log.lines if line["type"] != "api-request-blob"]
    assert "not_in_the_log" in tokui("log", "--request", "2", stdin=log.text).json
    assert "not_in_the_log" in str(tokui("chat", "--json", stdin=log.text).json)


@pytest.mark.parametrize(("make", "file"), [(claude_code, "CLAUDE.md"), (codex, "AGENTS.md")])
def test_each_part_has_its_source(tmp_path, make, file):
    source = opened(make().save(tmp_path / "run.jsonl"), "o200k_base")
    root = source.outline(Arrangement(grouping="source")).root
    assert_adds_up(root)
    assert root.tokens == source.outline(Arrangement()).tokens
    top = rows(root)
    assert rows(top["instruction files"])[file].excerpt().text == RULES
    assert rows(top["skills"])["knots"].excerpt().text == "- knots: Ties knots."
    assert "For berths." in rows(top["MCP server harbour"])["instructions"].excerpt().text
    marks = {label: tool.mark for label, tool in rows(top["tool definitions"]).items()}
    unused = {label for label, mark in marks.items() if mark == "never called"}
    assert (unused, len(marks)) in [({"Bash", "Edit"}, 3), ({"sleep"}, 2)]
    assert "not in the log" not in top


@pytest.mark.parametrize("billed", [100, 9000])
def test_a_tool_has_the_size_that_chat_gives_it_whatever_the_bill(tokui, tmp_path, billed):
    log = ClaudeCodeToday()
    log.user("Hi")
    log.reply(write=billed)
    path = log.save(tmp_path / "run.jsonl")
    tree = tokui("outline", path, "--json").json["tree"]
    tools = next(row for row in tree["children"] if row["label"] == "tool definitions")
    parts = tokui("chat", f"{path}:1", "--json").json["parts"]
    sizes = {part["label"]: part["tokens"] for part in parts if part["kind"] == "tool"}
    assert {row["label"]: row["tokens"] for row in tools["children"]} == sizes
    assert tree["tokens"] == sum(row["tokens"] for row in tree["children"]) == billed + 4


def with_sub_agent(folder):
    log, helper = claude_code(), ClaudeCodeToday("You search. " * 900, agent="a1")
    helper.now = log.now
    helper.user("Search.")
    helper.reply(write=3000)
    log.wait(1)
    log.compact("So far: nothing.")
    log.user("Go on.")
    log.reply(write=2000)
    totals = {"cacheReadInputTokens": 5000 + 5900, "cacheCreationInputTokens": 10_900}
    log.total(inputTokens=16 + 7, outputTokens=200 + 300, **totals)
    (folder / "run" / "subagents").mkdir(parents=True)
    helper.save(folder / "run" / "subagents" / "agent-a1.jsonl")
    return log, helper, log.save(folder / "run.jsonl")


def test_sub_agents_and_the_agents_own_total(tokui, tmp_path):
    log, helper, path = with_sub_agent(tmp_path)
    log.user("A call after the total.")
    log.reply(read=2000)
    result = tokui("log", log.save(path), "--json").json
    assert [call["side_chain"] for call in result["calls"]] == [None, None, 1, None, None]
    assert tokui("log", path, "--request", "3").json == helper.sent[0]
    [rest] = result["unlisted"]
    assert (rest["input_tokens"], rest["cache_read_tokens"], rest["output_tokens"]) == (
        5907,
        5900,
        300,
    )
    assert rest["dollars"] == pytest.approx((7 * 3 + 5900 * 0.3 + 300 * 15) / 1e6)
    listed = sum(call["dollars"] for call in result["calls"])
    assert (result["dollars"], result["exact"]) == (pytest.approx(listed + rest["dollars"]), True)


def test_a_sub_agent_that_grows_is_followed_and_a_compaction_shows_what_it_dropped(tmp_path):
    _, helper, path = with_sub_agent(tmp_path)
    source = opened(path)
    dropped = rows(source.outline(Arrangement("position")).root)["dropped by the compaction"]
    assert dropped.children[0].excerpt().text.endswith(FILE)
    assert not any("harbour." in leaf.label or "tool" in leaf.label for leaf in dropped.children)
    assert not source.has_changed()
    helper.user("More.")
    helper.reply(read=3000)
    helper.save(tmp_path / "run" / "subagents" / "agent-a1.jsonl")
    assert source.has_changed()
    source.read(lambda *progress: None)
    assert source.outline(Arrangement()).calls == 5


def test_a_folder_gives_a_row_for_each_log(tokui, tmp_path):
    folder = tmp_path / "logs"
    *_, path = with_sub_agent(folder)
    codex().save(folder / "other.jsonl")
    (folder / "settings.json").write_text("{}")
    logs = tokui("log", folder, "--json").json["logs"]
    assert [(row["format"], row["calls"]) for row in logs] == [("codex", 2), ("claude-code", 4)]
    assert logs[1]["dollars"] == tokui("log", path, "--json").json["dollars"]
    assert tokui("log", folder / "other.jsonl", path).out == tokui("log", folder).out


def test_a_change_of_an_agents_tools_gets_its_place(tokui):
    log = claude_code()
    log.tools = [log.tools[0], log.tools[1] | {"description": "Use Bash boldly."}, *log.tools[2:]]
    log.user("Go on.")
    log.reply(write=6000)
    miss = tokui("log", "--json", stdin=log.text).json["calls"][-1]["miss"]
    assert (miss["against"], miss["tokens"]) == (2, 5900)
    assert miss["where"].startswith("tool Bash, at “Use Bash ▸boldly.")


def timed(second):
    text = f"The time is 10:00:{second}. " + "Answer with care. " * 600
    system = [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
    request = {"model": SONNET, "system": system, "messages": [{"role": "user", "content": "Hi"}]}
    return request, {"usage": {"input_tokens": 9, "cache_creation_input_tokens": 3000}}


def rubys_cassette(calls):
    """Ruby's VCR, with replies that were streamed."""
    entries = []
    for request, reply in calls:
        events = [{"type": "message_start", "message": reply}, {"type": "message_delta"}]
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        body = {"base64_string": base64.b64encode(stream.encode()).decode()}
        asked = {"method": "post", "uri": URL, "body": {"string": json.dumps(request)}}
        entries.append({"request": asked, "response": {"status": {"code": 200}, "body": body}})
    return "---\n" + yaml.safe_dump({"http_interactions": entries})


@pytest.mark.parametrize("write", [cassette, rubys_cassette, har])
def test_a_recording_is_a_log(tokui, tmp_path, write):
    calls = [timed(10), timed(20)]
    (path := tmp_path / "calls").write_text(write(calls))
    result = tokui("log", path, "--json").json
    assert (result["input_tokens"], result["misses"], result["exact"]) == (6018, 1, True)
    assert "10:00:▸20" in result["calls"][1]["miss"]["where"]
    assert tokui("log", path, "--request", "2").json == calls[1][0]
    assert tokui("outline", path, "--json").json["kind"] == "log"


def test_requests_with_no_usage_are_counted_and_their_misses_predicted(tokui, tmp_path):
    path = tmp_path / "requests.jsonl"
    path.write_text("".join(json.dumps(timed(second)[0]) + "\n" for second in (10, 10, 20)))
    result = tokui("log", path, "--json").json
    assert (result["dollars"], result["exact"], result["hit_rate"]) == (None, False, None)
    first, second, third = result["calls"]
    assert (first["input_tokens"], second["miss"]) == (None, None)
    assert (third["miss"]["against"], third["miss"]["exact"]) == (2, False)
    summed, one = (tokui("outline", path, "--json", *more).json for more in ([], ["--call", "1"]))
    assert (summed["kind"], summed["tokens"]) == ("request", 3 * first["counted_tokens"])
    assert (one["kind"], one["tokens"]) == ("log", first["counted_tokens"])
