"""`check`, with a tokui.toml as aec9c65 reads it."""

import subprocess

import pytest

from tests.contract.support import run
from tests.contract.test_json import shape


@pytest.fixture(autouse=True)
def project(inputs, monkeypatch):
    monkeypatch.chdir(inputs / "project")
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Add prompts"]):
        subprocess.run(["git", *command], check=True)
    return inputs / "project"


@pytest.mark.parametrize("name", ["tokui.toml", "pyproject.toml"])
def test_growth_is_reported_with_the_released_fields(tokui, project, monkeypatch, name):
    if name == "pyproject.toml":
        budgets = (project / "tokui.toml").rename(project / name)
        budgets.write_text(budgets.read_text().replace("[[budget]]", "[[tool.tokui.budget]]"))
    monkeypatch.chdir("prompts")
    assert run(tokui, "check --against HEAD").code == 0
    with (project / "prompts/system.md").open("a") as file:
        file.write("Cite.\n")
    result = run(tokui, "check --against HEAD --format json")
    report = result.json
    assert (result.code, report["ok"], report["against"]) == (1, False, "HEAD")
    assert (report["encoding"], report["exact"], report["errors"]) == (None, True, [])
    assert shape(report)["notes"] == {"list"} and len(report["files"]) == 3
    (row,) = [row for row in report["files"] if not row["ok"]]
    figures = {"encoding": "bytes", "tokens": 45, "before": 39, "limit": 50, "allowed_growth": 1}
    assert row.items() >= figures.items() and row["path"].endswith("system.md")
    assert row["sections"][0].items() >= {"path": ["Tools"], "before": 22, "tokens": 28}.items()
    assert "`Tools`" in run(tokui, "check --against HEAD --format markdown").out


@pytest.mark.parametrize(
    ("keys", "flags", "code"),
    [
        ("max_tokens = 100", "-e bytes --format table", 0),
        ("max_tokens = 38", "-e bytes", 1),
        ("max_tokens = 100", "-e heuristic", 2),
        ("max_tokens = 100", "-e heuristic --allow-estimate", 0),
        ("max_tokens = 100", "-e bytes --against no-such-revision", 2),
        ("max_tokens = 100\nno_such_key = 1", "-e bytes", 2),
        ("max_tokens = 100", "-e owner/name", 3),
    ],
)
def test_exit_code(tokui, project, keys, flags, code):
    (project / "tokui.toml").write_text(f'[[budget]]\npaths = ["prompts/system.md"]\n{keys}')
    assert run(tokui, f"check {flags}").code == code
