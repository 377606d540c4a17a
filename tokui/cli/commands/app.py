"""`tokui app`."""

import gc
import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from tokui.analysis.outline.source import OutlineSource
from tokui.analysis.outline.sources import source_for
from tokui.cli.shared.inputs import PATH, charset_option
from tokui.cli.shared.numbers import WholeNumber
from tokui.cli.shared.options import encoding_options
from tokui.cli.shared.plan_options import with_plan
from tokui.encodings.names import resolve
from tokui.errors import InputError
from tokui.models.plan import Plan
from tokui.settings import did_you_mean, load_settings
from tokui.text.editing.document import Document
from tokui.text.io.files import new_file, read_file, read_stream
from tokui.text.io.source import STANDARD_INPUT


@click.command("app")
@click.argument("paths", metavar="[FILE]", nargs=-1, type=PATH)
@click.option("-t", "--text", help="Start with this text.")
@click.option("--as-text", is_flag=True, help="Open a log or a dataset in the editor.")
@click.option(
    "--field",
    "fields",
    metavar="NAME",
    multiple=True,
    help="Open FILE as a dataset, and count this field.",
)
@click.option(
    "--template",
    type=click.Path(path_type=Path),
    help="Open FILE as a dataset, with this Jinja chat template.",
)
@charset_option
@encoding_options
@click.option("--theme", metavar="NAME", help="One of the themes that the palette lists.")
@click.option("--drafts/--no-drafts", default=None, help="Keep unsaved text as a private draft.")
@click.option(
    "--budget", type=WholeNumber(1), metavar="N", help="Mark the text after the first N tokens."
)
@with_plan
def command(
    paths: tuple[str, ...],
    text: str | None,
    as_text: bool,
    fields: tuple[str, ...],
    template: Path | None,
    charset: str | None,
    names: tuple[str, ...],
    special: bool,
    bos_eos: bool,
    offline: bool,
    theme: str | None,
    drafts: bool | None,
    budget: int | None,
    plan: Plan,
) -> None:
    """Open the app. This is the default command.

    \b
    Example:
      tokui prompt.md
      tokui -m gpt-4o -m claude prompt.md

    FILE may be a text, a new file, a folder, an agent's log or a dataset. With no FILE, the app
    reads a pipe, or opens your last scratch text. Several -e options pin those encodings for this
    run, and the first one is active.
    """
    gc.disable()  # importing makes no garbage; the app turns it on again
    plan = replace(plan, budget=budget)
    encoding = names[0] if names else None
    settings = load_settings(encoding=encoding, offline=offline or None, theme=theme, drafts=drafts)
    if len(names) > 1:
        settings = replace(settings, pinned=tuple(dict.fromkeys(names)))
    for name in set(names) - {"auto"}:
        resolve(name, settings)
    is_one_path = len(paths) == 1 and paths[0] != "-" and text is None and not as_text
    source: type[OutlineSource] | None
    if fields or template:
        if not is_one_path:
            raise click.UsageError("--field and --template need one dataset FILE.")
        from tokui.analysis.datasets.outline import DatasetSource
        from tokui.cli.shared.chat_options import read_template

        source = DatasetSource.reading(fields, read_template(template))
    else:
        source = source_for(Path(paths[0])) if is_one_path else None
    document = None if source else _document(paths, text, charset)
    _take_the_keyboard()

    from tokui.tui.app import Launch
    from tokui.tui.run import run
    from tokui.tui.state.browser import Browsed

    browsed = Browsed(Path(paths[0]), source) if source else None
    run(Launch(settings, document, charset, special, bos_eos, plan, browsed))


def _document(paths: tuple[str, ...], text: str | None, charset: str | None) -> Document | None:
    is_new = bool(paths) and paths[0] != "-" and not os.path.lexists(paths[0])
    if is_new and not (Path(paths[0]).suffix or os.path.dirname(paths[0])):  # noqa: PTH120
        root = click.get_current_context().find_root()  # a bare word may be a mistyped command
        assert isinstance(root.command, click.Group)
        near = did_you_mean(paths[0], root.command.list_commands(root))
        raise InputError(
            f"{paths[0]}: no such file or command{near}",
            cure=f"to start a new file with this name, write ./{paths[0]}",
        )
    if len(paths) + (text is not None) > 1:
        raise click.UsageError("Give one text: a FILE, a pipe or -t TEXT.")
    if text is not None:
        return Document(text)
    if is_new:
        return Document("", new_file(Path(paths[0]), charset))
    if paths and paths[0] != "-":
        return Document(*read_file(Path(paths[0]), charset))
    if paths or not sys.stdin.isatty():
        return Document(*read_stream(sys.stdin.buffer, STANDARD_INPUT, charset))
    return None


def _take_the_keyboard() -> None:
    """Read keys from the terminal, even if standard input was a pipe."""
    try:
        if not os.isatty(2):  # where Textual draws
            raise OSError
        if not os.isatty(0):
            os.dup2(os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR), 0)
    except OSError:
        raise InputError("the app needs a terminal; in a script, use `tokui count`") from None
