"""The docs' examples are run, their links are followed, and the reference is current."""

import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from docs import generate
from tests.terminal import TOKUI
from tokui.settings import _ENVIRONMENT, _KEYS, load_settings
from tokui.tui.keys.keymap import Keymap

TOP = Path(__file__).parents[2]
PAGES = {
    path.relative_to(TOP).as_posix(): path.read_text("utf-8")
    for path in (TOP / "README.md", *TOP.glob("docs/**/*.md"))
}


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=f"{Path(name).name}-{number}")
        for name, page in sorted(PAGES.items())
        for number, block in enumerate(fence.findall(page))
    ]


@pytest.mark.parametrize("block", blocks("console"))
def test_a_command_prints_what_is_shown(block, tmp_path):
    environment = os.environ | {"PATH": f"{Path(TOKUI).parent}{os.pathsep}{os.environ['PATH']}"}
    environment["COLUMNS"] = "80"
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        result = subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environment, **options)
        assert result.stdout.rstrip("\n") == shown.rstrip("\n"), command


@pytest.mark.parametrize("block", blocks("python"))
def test_a_python_example_holds(block):
    assert "assert" in block
    exec(block, {"__name__": "__main__"})


# The examples of budgets are not config files. The tests of `check` read those.
@pytest.mark.parametrize("block", [b for b in blocks("toml") if "budget]]" not in b.values[0]])
def test_a_config_example_has_no_mistake(block, home):
    if "tokens" in tomllib.loads(block):
        from tokui.render.parts.themes import load_theme

        (home / "themes").mkdir()
        (home / "themes/example.toml").write_text(block)
        assert list(load_theme("example", load_settings()).tokens) == tomllib.loads(block)["tokens"]
    else:
        (home / "config.toml").write_text(block)
        assert [*load_settings().problems, *Keymap(load_settings().keys).problems] == []


def test_the_reference_is_current():
    stale = [
        path.name for path, text in generate.pages().items() if path.read_text("utf-8") != text
    ]
    assert stale == [], "run `make docs`"


def test_every_option_says_what_it_does():
    for name, command in generate.commands().items():
        for option, meaning in generate.options(command):
            assert meaning.partition("[default")[0], f"{name} {option}"


def test_every_setting_is_shown_with_its_variable():
    guide = "".join(PAGES.values())
    for key in _KEYS:
        assert re.search(rf"^(# )?{key} =|^\[{key}[].]", guide, re.MULTILINE), key
        assert key not in _ENVIRONMENT or f"TOKUI_{key.upper()}" in guide, key


def test_every_page_is_linked_and_every_link_leads_somewhere():
    unlinked = set(PAGES) - {"README.md"}
    for name, page in PAGES.items():
        for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page):
            target = ((TOP / name).parent / link).resolve() if link else TOP / name
            assert target.exists(), f"{name}: {link}"
            assert not anchor or anchor in anchors_of(target), f"{name}: {link}#{anchor}"
            if name == "README.md":
                unlinked.discard(link)
    assert unlinked == set()


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
