"""Every command, view and Python call gives an input the same tokens, trust and price as `chat`.

A new format is a row in INPUTS, and a new reader is a test here.
"""

import csv
import gzip
import io
import json
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pytest

import tokui as python
from tests.logs import ClaudeCode, ClaudeCodeToday, Codex, CodexToday, cassette, har
from tests.request_shapes import SHAPES
from tests.tui.session import session
from tokui import count
from tokui.inputs.input import Kind, open_input
from tokui.inputs.streams import ZSTD

CASES = Path(__file__).parent / "cases" / "agree"
ROWS = CASES.parent / "datasets"
TURNS = [{"role": "user", "content": "Où est la gare ?"}, {"role": "assistant", "content": "Là."}]
SHAREGPT = [{"from": "human", "value": "Où est la gare ?"}, {"from": "gpt", "value": "Là."}]
CALLS = [(SHAPES["anthropic"], {"usage": {"input_tokens": 90, "output_tokens": 9}})] * 2


class Row(NamedTuple):
    file: str
    text: str
    encoding: str | None = None  # None lets the request's own model choose

    @property
    def options(self):
        return ("-e", self.encoding) if self.encoding else ()


def lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def case(name, encoding=None):
    return Row(name, (CASES / name).read_text("utf-8"), encoding)


def claude_code(log):
    for words in ("Find the bug.", "Thanks."):
        log.user(words)
        log.reply(write=3000)
    return log.text


def codex(log):
    log.user("Find the bug.")
    log.usage(3000)
    return log.text


# Gemini's vocabulary cannot be reached, so its requests are counted with another.
GEMINI = "gemini", "interactions"
INPUTS = {
    **{
        name: Row("request.json", json.dumps(shape, indent=2), "gpt-4o" if name in GEMINI else None)
        for name, shape in SHAPES.items()
    },
    "a template": Row("request.json", json.dumps(SHAPES["older functions"]), "smollm"),
    "two models": Row("requests.jsonl", lines(SHAPES["responses"], SHAPES["anthropic"])),
    "a tool with an icon": case("tool-with-icon.json"),
    "request_body": case("request-body.jsonl"),
    "a log of requests": case("reordered-keys.jsonl"),
    "Claude Code": Row("session.jsonl", claude_code(ClaudeCode())),
    "today's Claude Code": Row("session.jsonl", claude_code(ClaudeCodeToday())),
    "Codex": Row("rollout.jsonl", codex(Codex())),
    "today's Codex": Row("rollout.jsonl", codex(CodexToday())),
    "a cassette": Row("cassette.yaml", cassette(CALLS)),
    "HAR": Row("calls.har", har(CALLS)),
    "rows of messages": Row("train.jsonl", lines(*[{"messages": TURNS}] * 2), "smollm"),
    "rows of Gemini": case("gemini-rows.jsonl", "smollm"),
    "one row of ShareGPT": case("sharegpt.jsonl", "smollm"),
    "ShareGPT": Row("train.json", json.dumps([{"conversations": SHAREGPT}] * 2), "smollm"),
    "Alpaca": Row(
        "train.csv", table(("instruction", "output"), *[("Add 1, 2", "3")] * 2), "smollm"
    ),
    "ShareGPT with a call": Row("call.jsonl", (ROWS / "sharegpt-call.jsonl").read_text(), "gpt-4o"),
    "LLaMA-Factory": Row("train.jsonl", (ROWS / "value-blocks.jsonl").read_text(), "smollm"),
    "ms-swift": Row("train.jsonl", (ROWS / "loss-flag.jsonl").read_text(), "smollm"),
    "a column of images": Row("train.jsonl", (ROWS / "media-column.jsonl").read_text(), "smollm"),
    "labelled rows": Row("train.jsonl", (ROWS / "opposite-labels.jsonl").read_text(), "smollm"),
    "prompt and completion": Row(
        "train.jsonl", lines(*[{"prompt": TURNS[:1], "completion": TURNS[1:]}] * 2), "smollm"
    ),
}
SAVED_AS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: import_module(ZSTD).compress(text.encode()),
    "fenced": lambda text: f"```json\n{text}\n```\n".encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Windows": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-16"),
}


class Saved(NamedTuple):
    """An input on disk, and the way to run a command on it."""

    name: str
    row: Row
    tokui: object

    def run(self, command, *arguments):
        return self.tokui(command, *arguments, *self.row.options, "--json").json

    def chat(self, *options):
        """What `chat` says of the plain file."""
        return self.run("chat", f"plain/{self.row.file}", *options)

    def each(self):
        """The name of each request as FILE:N, and what `chat` says of it."""
        whole = self.chat()
        return [
            (f"{self.name}:{n}", one) for n, one in enumerate(whole.get("requests", [whole]), 1)
        ]


def save(row, data, tokui):
    Path("plain").mkdir()
    Path("plain", row.file).write_bytes(row.text.encode())
    Path(row.file).write_bytes(data)
    return Saved(row.file, row, tokui)


@pytest.fixture(params=[f"{name}, {way}" for name in INPUTS for way in ("plain", "gzip")])
def saved(request, tokui, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, way = request.param.split(", ")
    return save(INPUTS[name], SAVED_AS.get(way, str.encode)(INPUTS[name].text), tokui)


def figures(result):
    return result["tokens"], result["trust"]


def test_chat(saved):
    assert saved.run("chat", saved.name) == saved.chat()
    for part, expected in saved.each():
        one = saved.run("chat", part)
        assert (*figures(one), one["cost"]) == (*figures(expected), expected["cost"])
        assert one["format"] != "text"


def test_diff(saved):
    part, expected = saved.each()[-1]
    found = saved.run("diff", part, part)
    assert (found["b_tokens"], found["trust"]) == figures(expected)
    assert (found["b_cost"], found["differ"]) == (expected["cost"], False)


def test_outline(saved):
    for part, expected in saved.each():
        assert figures(saved.run("outline", part)) == figures(expected)


@pytest.mark.parametrize("name", INPUTS)
async def test_the_apps_outline(tokui, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    row = INPUTS[name]
    part, expected = save(row, row.text.encode(), tokui).each()[-1]
    chosen = {"encoding": row.encoding} if row.encoding else {}
    async with session(open_input(part).read(), view="outline", pinned=(), **chosen) as app:
        await app.wait_for(lambda: "request: " in app.pane("status"))
        outline, shown = app.main_screen.views["outline"][0].subject.outline, app.pane("outline")
    assert (outline.tokens, outline.trust.level) == figures(expected)
    assert outline.report.reports[0].cost == expected["cost"]
    assert shown.startswith(count.counted(expected["tokens"], "token", outline.trust))


@pytest.mark.parametrize("name", INPUTS)
async def test_the_apps_diff(tokui, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    row = INPUTS[name]
    part, expected = save(row, row.text.encode(), tokui).each()[-1]
    chosen = {"encoding": row.encoding} if row.encoding else {}
    async with session(open_input(part).read(), pinned=(), **chosen) as app:
        await app.do("snapshot")
        await app.do("diff")
        found = app.main_screen.views["diff"][0].job.result
    assert (found.b_tokens, found.trust.level) == figures(expected)


def is_dataset(saved):
    return open_input(saved.name).kind is Kind.DATASET


def test_check(saved):
    Path("tokui.toml").write_text(f'[[budget]]\npaths = ["{saved.name}"]\nmax_tokens = 99999\n')
    found = saved.run("check", "--allow-estimate")
    expected = saved.run("dataset", saved.name) if is_dataset(saved) else saved.chat()
    assert (found["files"][0]["tokens"], found["trust"]) == figures(expected)


def test_lint(saved):
    expected = saved.chat(*["--no-generation-prompt"] * is_dataset(saved))
    assert figures(saved.run("lint", saved.name)) == figures(expected)


def test_log(saved):
    counted = [call["counted_tokens"] for call in saved.run("log", saved.name)["calls"]]
    assert counted == [expected["tokens"] for _, expected in saved.each()]


def test_dataset(saved):
    """A row for training is not followed by a new reply."""
    found, expected = saved.run("dataset", saved.name), saved.chat("--no-generation-prompt")
    if saved.row is INPUTS["two models"]:  # a dataset is counted with one tokenizer
        assert "another tokenizer" in " ".join(found["notes"]) and not found["exact"]
    else:
        assert figures(found) == figures(expected)
    if is_dataset(saved):
        assert figures(saved.run("outline", saved.name)) == figures(found)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in INPUTS if INPUTS[name].file == "request.json"])
def test_python(tokui, name):
    row = INPUTS[name]
    expected = tokui("chat", "-t", row.text, "-e", row.encoding or "o200k_base", "--json").json
    counted = python.load(row.encoding or "o200k_base").count_chat(row.text)
    assert (counted.tokens, counted.exact) == (expected["tokens"], expected["exact"])


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", ["two models", "Claude Code", "rows of messages", "ShareGPT"])
def test_a_file_gives_the_same_however_it_was_saved(tokui, tmp_path, monkeypatch, name, way):
    monkeypatch.chdir(tmp_path)
    row = INPUTS[name]
    saved = save(row, SAVED_AS[way](row.text), tokui)
    for command, key in [("chat", "tokens"), ("dataset", "tokens"), ("log", "dollars")]:
        assert saved.run(command, row.file)[key] == saved.run(command, f"plain/{row.file}")[key]


@pytest.mark.parametrize("text", [lines, lambda *rows: json.dumps(rows, indent=1)])
def test_nan_is_a_missing_value(tokui, text):
    row = {"messages": TURNS}
    clean, from_pandas = text(row, row), text(row | {"tools": float("nan")}, row)
    for command in ("chat", "dataset", "outline"):
        expected, found = (
            tokui(command, "-t", each, "--json").json for each in (clean, from_pandas)
        )
        assert figures(found) == figures(expected), command


LOGGED = {"model": "gpt-4o", "messages": TURNS[:1], "usage": {"prompt_tokens": 12}}


@pytest.mark.parametrize("odd", ['{"prompt_text": "a long thing"}\n', '{"model": "gpt-4o", "mess'])
@pytest.mark.parametrize("command", ["chat", "lint", "dataset"])
def test_a_line_that_a_log_skips_is_named_by_every_command(tokui, command, odd):
    result = tokui(command, "-t", lines(LOGGED, LOGGED) + odd, "--json")
    assert not json.loads(result.out)["exact"]
    assert re.search("line 3: it has no request|the last line is cut", result.out + result.err)


def test_a_line_chooses_a_request_in_a_log_too(tokui):
    text = lines(LOGGED) + "\n" + lines(LOGGED | {"messages": TURNS})
    each = tokui("chat", "-t", text, "--json").json["requests"]
    assert [(one["line"], one["item"]) for one in each] == [(1, None), (3, None)]
    for one in each:
        assert tokui("chat", "-t", text, "--line", one["line"], "--json").json == one
    assert "has calls, not lines" in tokui("chat", "-t", codex(Codex()), "--line", 1).err


@pytest.mark.parametrize(
    "row", [{"prompt": "hello", "completion": " world"}, {"text": "bonjour le monde"}]
)
@pytest.mark.parametrize("last", ["", '{"text": [oops\n'])
def test_rows_of_plain_text_have_one_total(tokui, tmp_path, monkeypatch, row, last):
    monkeypatch.chdir(tmp_path)
    Path("train.jsonl").write_text(lines(row, row) + last)
    Path("tokui.toml").write_text('[[budget]]\npaths = ["train.jsonl"]\nmax_tokens = 99\n')
    expected = tokui("dataset", "train.jsonl", "--json").json
    assert expected["exact"] == (not last)
    assert figures(tokui("outline", "train.jsonl", "--json").json) == figures(expected)
    checked = tokui("check", "--json")
    found = json.loads(checked.out)
    assert (found["files"][0]["tokens"], found["trust"]) == figures(expected)
    assert checked.code == (2 if last else 0)


def test_chat_marks_a_total_that_lacks_a_line_and_names_a_chosen_bad_line(tokui):
    text = lines(LOGGED, LOGGED) + "{oops\n"
    assert tokui("chat", "-t", text).out.splitlines()[-1].split()[1].startswith("~")
    assert "line 3: not valid JSON" in tokui("chat", "-t", text, "--line", 3).err


def test_lint_says_when_it_reads_a_dataset_in_another_way(tokui):
    text = lines(*[{"prompt": "hello", "completion": " world"}] * 2)
    assert "`tokui dataset` counts 4 tokens" in tokui("lint", "-t", text).err


def test_lint_names_what_it_did_not_count(tokui):
    request = json.dumps({"model": "gpt-4o", "messages": TURNS[:1], "notes": "x"})
    assert "not counted: key notes" in tokui("lint", "-t", request).err


def test_gateways_names_have_prices_in_a_log(tokui):
    calls = tokui("log", CASES / "gateway-names.jsonl", "--json").json["calls"]
    assert len(calls) == 3 and all(call["dollars"] for call in calls)
