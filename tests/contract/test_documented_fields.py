"""Each JSON field that a command prints has a meaning in the reference, and no other field has."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from docs.generate import MEANINGS, commands, options
from tests.contract.support import HERE, run, tiny_tokenizer
from tests.contract.test_json import PRICES, shape

# The runs of a command must print all of its fields between them.
RUNS = {
    "count": ["-m gpt-4o a.txt folder", "-m claude-sonnet-4-5 --remote folder"],
    "compare": ["-e bytes a.txt folder"],
    "chat": [
        "anthropic.json --render -e bytes --template template.jinja",
        "anthropic.json",
        "broken-calls.jsonl",
        "requests.jsonl",
        "-e smollm --labels replied.json",
    ],
    "dataset": ["train.csv -e smollm --max-length 40", "unknown.jsonl -e a.json"],
    "dataset --rows": ["unknown.jsonl -e a.json"],
    "outline": ["-e bytes sections.md"],
    "log": ["calls.jsonl", "agent.jsonl"],
    "log FOLDER": ["calls.jsonl agent.jsonl"],
    "diff": ["-m gpt-4o -t 'one two' -t 'one six'"],
    "lint": ["-e bytes untidy.txt --fix", "-e bytes untidy.txt folder"],
    "check": ["--against HEAD"],
    "truncate": ["2 -e bytes a.txt"],
    "split": ["5 -e bytes a.txt"],
    "encode": ["-e bytes a.txt"],
    "decode": ["-e bytes --pieces 104 105"],
    "inspect": ["-e bytes --raw a.txt"],
    "explain": [f"-e {name} -t tokenizing" for name in ("r50k_base", "bert", "t5")],
    "vocab list": [""],
    "vocab fetch": ["r50k_base"],
    "vocab import": ["cl100k.gz"],
    "vocab info": ["gpt-4o"],
    "vocab diff": ["a.json b.json -t 'hello world'"],
    "vocab search": ["-e bytes a"],
    "vocab bias": ["-e bytes a"],
    "train": ["corpus.txt --vocab-size 260 --merges 2 --plot --compare"],
}
# Objects that repeat other fields of their command: the start of a path, and what it stands for.
REPEATS = {
    "chat": (r"^requests\.", ""),
    "compare": (r"^samples\.rows\.", "rows."),
    "lint": (r"^files\.(?!path)", ""),
    "outline": (r"^tree(\.children)+\.", "tree."),
}


def paths_in(keys):
    """The paths that keys of the table name: `a.b: c` gives a, a.b and a.b.c."""
    for key in keys:
        parent, _, names = key.rpartition(": ")
        for name in names.split(", "):
            steps = [*filter(None, parent.split(".")), name]
            yield from (".".join(steps[: end + 1]) for end in range(len(steps)))


def write_inputs(name, request):
    """Add what the inputs of the released commands lack."""
    Path("a.json").write_text(tiny_tokenizer())
    other = tiny_tokenizer(hello_id=3).replace("world", "earth")
    Path("b.json").write_text(other.replace('"normalizer": null', '"normalizer": {"type": "NFC"}'))
    Path("unknown.jsonl").write_text('{"text": "hello moon"}\n')
    if name == "count":
        Path("folder/key.pem").write_text("secret")
        replies = request.getfixturevalue("server").replies
        replies["/v1/messages/count_tokens"] = b'{"input_tokens": 9}'
    elif name == "vocab import":
        request.getfixturevalue("new_home")
    elif name == "check":
        budget = '[[budget]]\npaths = ["*.md"]\nencoding = "bytes"\nmax_total = 9\nmax_growth = 1\n'
        Path("tokui.toml").write_text(budget)
        for line in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"):
            subprocess.run(["git", *line.split()], check=True)
        Path("sections.md").write_text(Path("sections.md").read_text() + "More words.\n")
    elif name.startswith("log"):
        Path("agent/subagents").mkdir(parents=True)
        Path("agent/subagents/agent-1.jsonl").write_text("{broken\n")
        total = {"type": "cost-state", "modelUsage": {"claude-haiku-4-5": {"inputTokens": 9}}}
        lines = (HERE.parent / "cases/logs/advisor.jsonl").read_text("utf-8")
        Path("agent.jsonl").write_text(f'{lines}{json.dumps(total)}\n{{"type": "new"}}\n', "utf-8")


@pytest.mark.parametrize("name", RUNS)
def test_the_reference_has_the_fields_that_a_command_prints(tokui, home, request, name):
    (home / "config.toml").write_text(PRICES)
    write_inputs(name, request)
    keys = [key for key in MEANINGS[name] if key != "shared"] + MEANINGS[name].get("shared", [])
    described = set(paths_in(keys))
    with_data_keys = [path.removesuffix("*") for path in described if path.endswith("*")]
    printed = set()
    for arguments in RUNS[name]:
        result = run(tokui, f"{name.removesuffix(' FOLDER')} {arguments} --json")
        assert result.data, result.err
        for path in shape(json.loads(result.data)):
            path = re.sub(*REPEATS.get(name, ("^$", "")), path.replace("[]", ""))
            printed.add(next((f"{p}*" for p in with_data_keys if path.startswith(p)), path))
    assert printed - described == set(), "describe these in docs/json_fields.toml; run `make docs`"
    assert described - printed == set(), "remove these from docs/json_fields.toml, or add a run"


def test_every_command_with_json_is_in_the_reference():
    with_json = {name for name, command in commands().items() if "--json" in dict(options(command))}
    assert with_json <= set(RUNS) == set(MEANINGS) - {"shared"}


def test_the_shared_fields_are_those_that_commands_refer_to():
    def last_names(keys):
        return {name for key in keys for name in key.rpartition(": ")[2].split(", ")}

    used = [key for fields in MEANINGS.values() for key in fields.get("shared", [])]
    assert last_names(used) == last_names(MEANINGS["shared"])
