"""Write the pages of docs/reference/ from the code. `make docs` runs this."""

import inspect
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from tokui.cli.main import root
from tokui.tui.keys.actions import ACTIONS

FOLDER = Path(__file__).parent / "reference"
MEANINGS = tomllib.loads(Path(__file__).with_name("json_fields.toml").read_text("utf-8"))
_SHARED_BY = 3  # an option that is the same in this many commands is described once

_KEYS = """\
F1 in the app lists the keys of the pane that you are in, and Ctrl+P finds any action by name.
To change a key, give its id under `[keys]` in the [config](../settings.md).
`escape+x` means Esc, and then x.
"""
_SCOPES = {
    "app": "Everywhere",
    "cursor": "In any pane with a cursor",
    "list": "In any list",
    "chat": "Outline, on a request",
    "savings": "Outline, on what can be saved",
}
_JSON = """\
With `--json`, a command prints one object. A figure that is not known is null, and so is a sum
that needs it. Money is in US dollars. Lines and columns count from 1. Places in a text count
characters from 0, unless their row says otherwise. In the tables, "`a`: `b`, `c`" means that `a`
is an object, or a list of objects, with the fields `b` and `c`.
"""


def pages() -> dict[Path, str]:
    """Return the text that each page should have."""
    contents = {
        "commands": ("Commands and options", "the --help texts", _commands()),
        "keys": ("Keys and actions", "tokui/tui/keys/", _keys()),
        "json": ("JSON fields", "docs/json_fields.toml", _json()),
    }
    texts = {}
    for name, (title, source, blocks) in contents.items():
        head = f"<!-- `make docs` writes this page from {source}. Do not edit it. -->\n# {title}"
        texts[FOLDER / f"{name}.md"] = "\n\n".join(map(str.strip, (head, *blocks))) + "\n"
    return texts


def commands(group: click.Group = root, prefix: str = "") -> dict[str, click.Command]:
    """Return every command that can be run, by its whole name, such as `vocab list`."""
    found = {}
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        found |= commands(command, f"{name} ") if is_group else {prefix + name: command}
    return found


def options(command: click.Command) -> list[tuple[str, str]]:
    """Return the names and the help of each option, as `--help` shows them."""
    context = click.Context(command)
    own = (parameter for parameter in command.params if isinstance(parameter, click.Option))
    return list(filter(None, (option.get_help_record(context) for option in own)))


def _commands() -> Iterator[str]:
    every = commands()
    uses = Counter(option for command in every.values() for option in options(command))
    shared = [option for option, count in uses.items() if count >= _SHARED_BY]
    yield from _help(root)
    yield " · ".join(f"[{name}](#{name.replace(' ', '-')})" for name in every)
    yield "## Shared options"
    yield _option_table(shared)
    for name, command in every.items():
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        yield f"## {name}"
        yield f"`{' '.join(['tokui', name, *arguments])}`"
        yield from _help(command)
        if own := [option for option in options(command) if option not in shared]:
            yield _option_table(own)
        if others := [option[0] for option in options(command) if option in shared]:
            yield f"Shared options: {_code(re.split('[ ,]', names)[0] for names in others)}."


def _help(command: click.Command) -> Iterator[str]:
    """Yield the paragraphs of a help text. One that click does not wrap is shown as code."""
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        if paragraph.startswith("\b\n"):
            lines = paragraph.removeprefix("\b\n").removeprefix("Example:\n")
            yield "```\n" + inspect.cleandoc("\n" + lines) + "\n```"
        else:
            yield _plain(paragraph)


def _option_table(rows: Iterable[tuple[str, str]]) -> str:
    return _table(("option", "meaning"), ((f"`{names}`", _plain(help)) for names, help in rows))


def _keys() -> Iterator[str]:
    by_scope = defaultdict(list)
    for action in ACTIONS:
        keys = _code(filter(None, action.keys.split(", ")))
        by_scope[action.scope].append((keys, f"`{action.id}`", _plain(action.title)))
    yield _KEYS
    for scope, rows in by_scope.items():
        yield f"## {_SCOPES.get(scope, scope.title())}"
        yield _table(("keys", "id", "what it does"), rows)


def _json() -> Iterator[str]:
    yield _JSON
    for name, fields in MEANINGS.items():
        yield "## Shared fields" if name == "shared" else f"## {name}"
        rows = [(_field_names(key), meaning) for key, meaning in fields.items() if key != "shared"]
        yield _table(("field", "meaning"), rows)
        if shared := fields.get("shared"):
            yield f"Shared fields: {'; '.join(map(_field_names, shared))}."


def _field_names(key: str) -> str:
    return ": ".join(_code(names.split(", ")) for names in key.split(": "))


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _plain(text: str) -> str:
    """Escape what Markdown would read as markup, except inside `code`."""
    return re.sub(r"(`[^`]*`)|[*<$]", lambda match: match[1] or "\\" + match[0], text)


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (head, ("---",) * len(head), *rows)
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
