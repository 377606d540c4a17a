"""Every command's flags and choices."""

import re

import pytest

from tests.contract.support import every_release, run

COMMANDS = every_release("flags")
CHOICES = [
    (line, choice)
    for command in COMMANDS.values()
    for line, choices in command.get("choices", {}).items()
    for choice in choices.split()
]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_takes_its_flags(tokui, name):
    switches, valued = (COMMANDS[name].get(kind, "").split() for kind in ("switches", "valued"))
    name = name.rpartition(":")[2]
    usage = run(tokui, f"{name} --help")
    assert usage.code == 0 and usage.out
    assert run(tokui, f"{name} -h") == usage
    # --help wins only if all before it parses, and if no flag takes it as a value.
    lines = [*switches, *(f"{flag} --a-value" for flag in valued)]
    assert [line for line in lines if run(tokui, f"{name} {line} --help") != usage] == []
    if name == "decode":  # which lets unknown flags through, for the sake of -100
        assert set(re.findall(r"-[\w-]+", usage.out)) >= {*switches, *valued}
    else:
        assert run(tokui, f"{name} --no-such-flag --help").code == 2


@pytest.mark.parametrize(("line", "choice"), CHOICES)
def test_a_flag_takes_its_choices(tokui, line, choice):
    result = run(tokui, f"{line} {choice}")
    assert result.code == 0, result.err


def test_help_names_every_command(tokui):
    for name in COMMANDS:
        *group, last = name.rpartition(":")[2].split()
        assert last in tokui(*group, "--help").out.split()
    assert tokui("help", "count") == tokui("count", "--help")


def test_version(tokui):
    result = tokui("--version")
    assert result.code == 0 and re.search(r"\d+\.\d+", result.out)


def test_flags_may_come_before_the_command(tokui):
    assert run(tokui, "-e bytes count -t hi").out == "2\n"
