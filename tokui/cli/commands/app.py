"""`tokui app`."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import click

from tokui.analysis.outline.source import OutlineSource
from tokui.analysis.outline.sources import source_for
from tokui.cli.shared.inputs import PATH, charset_option, var_option
from tokui.cli.shared.options import WholeNumber, encoding_options
from tokui.cli.shared.plan_options import with_plan
from tokui.encodings.names import resolve
from tokui.errors import InputError
from tokui.inputs.input import Input, open_input
from tokui.models.plan import Plan
from tokui.process import tune_for_launch
from tokui.settings import did_you_mean, load_settings
from tokui.text.editing.document import Document
from tokui.text.io.files import new_file, read_file
from tokui.tui.keys.views import VIEWS
from tokui.tui.state.first_encoding import first_index_meanwhile


@click.command("app")
@click.argument("paths", metavar="[FILE]", nargs=-1, type=PATH)
@click.option("-t", "--text", help="Start with this text.")
@click.option(
    "--view",
    metavar="NAME",
    type=click.Choice(
        [*(view.id for view in VIEWS), "tokenizer", "chat", "savings"], case_sensitive=False
    ),
    help="Start in a tab: explore, outline, compare, diff or tokenizer. Or name one of "
    "Tokenizer's pages: explain, vocabulary or lab.",
)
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
@var_option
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
    view: str | None,
    as_text: bool,
    fields: tuple[str, ...],
    template: Path | None,
    charset: str | None,
    values: dict[str, str],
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
    plan = replace(plan, budget=budget)
    encoding = names[0] if names else None
    settings = load_settings(encoding=encoding, offline=offline or None, theme=theme, drafts=drafts)
    if len(names) > 1:
        settings = replace(settings, pinned=tuple(dict.fromkeys(names)))
    for name in set(names) - {"auto"}:
        resolve(name, settings)
    if paths:
        _refuse_mistyped_command(paths[0])
    if len(paths) + (text is not None) > 1:
        raise click.UsageError("Give one text: a FILE, a pipe or -t TEXT.")
    is_piped = not paths and text is None and not sys.stdin.isatty()
    opened = open_input(paths[0], charset, values) if paths else Input(text=text, charset=charset)
    if values and (paths or is_piped or text is not None):
        opened = opened.filled(values)
    may_browse = not as_text and text is None and (bool(paths) or is_piped)
    source: type[OutlineSource] | None
    if fields or template:
        if not may_browse:
            raise click.UsageError("--field and --template need one dataset FILE.")
        from tokui.analysis.datasets.outline import DatasetSource
        from tokui.cli.shared.chat_options import read_template

        source = DatasetSource.reading(fields, read_template(template))
    else:
        source = source_for(opened, by_call=True) if may_browse else None
    if source and opened.path is None:  # the pipe is about to become the keyboard
        opened = Input(text=opened.read(), title=opened.name)
    has_text = not source and (paths or is_piped or text is not None)
    document = _document(opened) if has_text else None
    _take_the_keyboard()

    tune_for_launch()
    with first_index_meanwhile(settings):
        from tokui.tui.app import Launch
        from tokui.tui.run import run
        from tokui.tui.state.browser import Browsed

    browsed = Browsed(opened, source) if source else None
    run(Launch(settings, document, charset, special, bos_eos, plan, browsed, view, as_text, values))


def _refuse_mistyped_command(typed: str) -> None:
    if re.fullmatch(r"\w[^./\\:]*", typed) and not os.path.lexists(typed):
        root = click.get_current_context().find_root()
        assert isinstance(root.command, click.Group)
        near = did_you_mean(typed, root.command.list_commands(root))
        raise InputError(
            f"{typed}: no such file or command{near}",
            cure=f"to start a new file with this name, write ./{typed}",
        )


def _document(opened: Input) -> Document:
    if opened.path and not os.path.lexists(opened.path):
        return Document("", new_file(opened.path, opened.charset))
    if opened.path and opened.size is not None and not opened.is_compressed:
        return Document(*read_file(opened.path, opened.charset))
    # A part of a file, a compressed file or a pipe: saving it asks for a name.
    return Document(opened.read(), title=opened.title or "scratch")


def _take_the_keyboard() -> None:
    """Read keys from the terminal, even if standard input was a pipe."""
    try:
        if not os.isatty(2):  # where Textual draws
            raise OSError
        if not os.isatty(0):
            os.dup2(os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR), 0)
    except OSError:
        raise InputError("the app needs a terminal; in a script, use `tokui count`") from None
