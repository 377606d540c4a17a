"""Tries a tokui that was installed outside the checkout: `python -m tests.installed PROGRAM`."""

import subprocess
import sys
import tempfile
from os import environ
from pathlib import Path

from rich.color import Color

from tests import vocabularies
from tests.terminal import Terminal
from tokui.render.parts.themes import shipped_theme

TEXT = "Ship it 🚀 by Friday, 你好! "
COMMANDS = (
    *(["count", "-m", "gpt-4o"], ["inspect", "-e", "t5"], ["compare"], ["chat", "-e", "smollm"]),
    *(["lint"], ["explain"], ["split", "5"], ["train", "--vocab-size", "260", "-o", "mine.json"]),
    *(["diff", "-t", TEXT], ["encode", "-e", "mine.json"]),
    *(["outline"], ["count", "-m", "claude"], ["chat", "-m", "claude", "--json"]),
)
LOG = Path(__file__).parent / "cases/logs/never-read.jsonl"
FILES = {"agent.ts": "const SYSTEM = `Be brief.`;\n", "agent.yaml": "system: Be brief.\n"}
COMMANDS_ON_FILES = (
    *(["count", "agent.ts:SYSTEM"], ["count", "agent.yaml:system"], ["log", LOG], ["outline", LOG]),
    *(["split", "5", "--by", "sentence", "agent.ts"], ["dataset", LOG, "-e", "smollm"]),
    ["record", "--no-send", "--", "echo", "recorded"],
)
VIEWS = "What the model reads", "fewest", "snapshot", "Merges", "200,000 entries", "Train a"


def check(program, home):
    (home / "vocab").symlink_to(vocabularies.HOME / "vocab")
    environ.update(TOKUI_HOME=str(home), TOKUI_OFFLINE="1")
    environ.pop("NO_COLOR", None)
    for name, text in FILES.items():
        (home / name).write_text(text)
    for command in (*([*command, "-t", TEXT] for command in COMMANDS), *COMMANDS_ON_FILES):
        result = subprocess.run([program, *command], cwd=home, capture_output=True)
        assert result.returncode == 0 and result.stdout, (command, result.stderr)
    for path in (Path(__file__).parent.parent / "themes").glob("*.toml"):
        paper = Color.parse(shipped_theme(path.stem).tokens[1]).get_ansi_codes(foreground=False)
        with Terminal(program, "--theme", path.stem, "-t", TEXT, cwd=home) as terminal:
            terminal.wait_for("11 tokens · o200k_base")
            assert f"{';'.join(paper)}m".encode() in terminal.output, path.stem
            for words in VIEWS if path.stem == "dark" else ():
                terminal.send("\x0e")
                terminal.wait_for(words)
            terminal.send("\x11")
            assert terminal.wait_for_exit() == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(sys.argv[1], Path(folder))
    print("The commands, the views and the themes work.")
