"""The `tokui` command: finds the subcommand, and turns errors into exit codes."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from tokui.cli.shared.lazy_group import LazyGroup
from tokui.cli.shared.output import note
from tokui.errors import TokuiError, reason
from tokui.process import end, tune_for_commands

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_GROUPS = {
    "Explore": ("app",),
    "Count and price": ("count", "compare", "chat", "dataset"),
    "Find where the tokens go": ("outline", "record", "log", "diff"),
    "Stay within a budget": ("lint", "check", "truncate", "split"),
    "Look at tokens": ("encode", "decode", "inspect", "explain"),
    "Manage tokenizers": ("vocab", "train"),
    "Set up": ("completion",),
}
_COMMANDS = tuple(name for names in _GROUPS.values() for name in names)
_INTERRUPTED = 130
_LONGEST_SUMMARY = 120


class _Root(LazyGroup):
    """The top command. When no command is named, it runs the app."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        completing_a_name = ctx.resilient_parsing and not args
        return super().parse_args(ctx, args if completing_a_name else _command_first(args))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in groups, by the job that they do."""
        width = max(map(len, _COMMANDS))
        for title, names in _GROUPS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(_LONGEST_SUMMARY))
                    for name, command in commands.items()
                    if command
                )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from tokui.cli.commands.app import command

        found = super().shell_complete(ctx, incomplete)
        found += command.shell_complete(click.Context(command, help_option_names=[]), incomplete)
        return found or [CompletionItem(incomplete, type="file")]


@click.group("tokui", cls=_Root, modules={name: f"tokui.cli.commands.{name}" for name in _COMMANDS})
@click.version_option(package_name="tokui")
def root() -> None:
    """See how a text splits into tokens, under any model's tokenizer.

    \b
    Example:
      tokui prompt.md
      tokui count -m gpt-4o prompt.md

    With no command, tokui opens the app. `tokui COMMAND --help` explains a command.

    Results go to standard output, and messages to standard error. The exit code is 0 if all is
    done, 1 if a check failed, 2 for bad usage or input, and 3 if an encoding or a service is not
    available.
    """


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not "".join(sys.argv).isascii():
        # Python has read the arguments as ASCII, and has broken their other characters.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    tune_for_commands()
    end(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    try:
        if sys.stdout is None:
            raise click.UsageError("Standard output is closed.")
        code = root.main(list(arguments), "tokui", standalone_mode=False)
        return code if isinstance(code, int) else 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See `{context.command_path} --help`." if context else ""
        note(error.format_message() + hint)
        return 2
    except TokuiError as error:
        note(str(error))
        return error.exit_code
    except click.Abort:
        return _INTERRUPTED
    except OSError as error:
        note(f"{error.filename or 'output'}: {reason(error)}")
        return 2


def _command_first(arguments: list[str]) -> list[str]:
    """Move the command's name before its options. With no name, the command is `app`."""
    if arguments[:1] == ["help"] and not os.path.lexists("help"):
        return [*arguments[1:], "--help"]
    if arguments[:1] and arguments[0] in (*_COMMANDS, "-h", "--help", "--version"):
        return arguments
    from tokui.cli.commands.app import command

    options = [p for p in command.params if isinstance(p, click.Option) and not p.is_flag]
    take_values = {name for option in options for name in option.opts}
    index = 0
    while index < len(arguments) and arguments[index].startswith("-") and arguments[index] != "--":
        index += 2 if arguments[index] in take_values else 1
    if index >= len(arguments) or arguments[index] not in _COMMANDS:
        return ["app", *arguments]
    stop = index + (2 if arguments[index] == "vocab" else 1)
    return [*arguments[index:stop], *arguments[:index], *arguments[stop:]]
