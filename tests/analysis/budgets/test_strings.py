"""Budgets that name strings in files."""

from pathlib import Path

from tests.analysis.budgets.test_check import budget, commit, git, put, repository, rows  # noqa: F401
from tests.commands import assert_refused

WORDS = "one two three four five six seven eight nine ten " * 2


def test_wildcards_exclusions_and_variables(tokui):
    put("src/a.py", 'A_PROMPT = f"Hi {name}"\nB_PROMPT = "{x}"\nC_PROMPT = "c"\nOTHER = "o"\n')
    put("src/b.py", "x = 1\n")
    put("hi.md", "Hi {name}!")
    put("name.txt", "Ada Lovelace")
    budget(paths=["src/*.py:*_PROMPT", "hi.md"], exclude=["a.py:C_*"], max_tokens=15)
    put("tokui.toml", Path("tokui.toml").read_text() + 'vars = { name = "@name.txt" }\n')
    result = tokui("check", "--json")
    assert result.code == 1
    assert sorted(rows(result, "path", "tokens", "variables", "ok")) == [
        ("hi.md", 16, [], False),
        ("src/a.py:A_PROMPT", 15, [], True),
        ("src/a.py:B_PROMPT", 3, ["x"], True),
    ]


def test_a_wrong_name_or_a_broken_file_does_not_pass(tokui):
    put("a.py", 'SYSTEM = "a"\n')
    budget(paths=["a.py:SISTEM"], max_tokens=9)
    assert_refused(tokui("check"), 2, "its strings are SYSTEM")
    put("a.py", 'SISTEM = "a\n')
    result = tokui("check")
    assert result.code == 2
    assert "a.py: not valid Python at line 1" in result.err


def test_growth_follows_a_string_that_is_renamed_or_moved(tokui):
    put("a.py", f'OLD = "{WORDS}"\nask("{WORDS.upper()}")\nSAME = "a\\n"\n')
    budget(paths=["*.py:*"], max_growth=3)
    commit()
    git("mv", "a.py", "b.py")
    put("b.py", f'\nNEW = "{WORDS}more"\nask("{WORDS.upper()}!")\nSAME = """a\n"""\nADDED = "b"\n')
    result = tokui("check", "--against", "HEAD", "--json")
    assert rows(result, "path", "before", "tokens", "ok") == [
        ("b.py:NEW", 98, 102, False),
        ("b.py:line 3", 98, 99, True),
        ("b.py:SAME", 2, 2, True),
        ("b.py:ADDED", None, 1, True),
    ]


def test_instructions_and_descriptions_of_skills_share_one_total(tokui):
    put("AGENTS.md", "0123456789")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    put(".claude/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Reads.\n---\n" + WORDS)
    Path(".claude/skills/same").symlink_to("pdf")
    paths = ["AGENTS.md", "CLAUDE.md", ".claude/skills/*/SKILL.md:description"]
    budget(paths=paths, max_total=15)
    result = tokui("check", "--json")
    (total,) = result.json["totals"]
    assert (result.code, total["tokens"]) == (1, 16)
    assert total["files"] == ["AGENTS.md", ".claude/skills/pdf/SKILL.md:description"]
