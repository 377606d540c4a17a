import click

from tokui.cli.shared.options import (
    complete_names,
    json_option,
    offline_option,
    settings_for_command,
)
from tokui.cli.shared.output import note, write, write_json
from tokui.cli.shared.progress import progress
from tokui.encodings.loader import fetch_encoding
from tokui.errors import TokuiError
from tokui.text.standins import visible


@click.command("fetch")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_names)
@offline_option
@json_option
def command(names: tuple[str, ...], offline: bool, as_json: bool) -> int:
    """Download vocabularies now, to work offline later.

    \b
    Example:
      tokui vocab fetch gpt-4o qwen3

    With no NAME, the pinned encodings are fetched.
    """
    settings = settings_for_command(offline)
    code, fetched = 0, []
    for name in names or settings.pinned:
        try:
            with progress() as report:
                encoding = fetch_encoding(name, settings, report)
        except TokuiError as error:
            note(str(error))
            code = max(code, error.exit_code)
        else:
            fetched.append({"name": encoding.name, "source": encoding.info.source})
            if not as_json:
                write(visible(f"{name} is here: {encoding.info.source}") + "\n")
            if encoding.template.problem and not settings.offline:
                note(encoding.template.problem)
    if as_json:
        write_json({"encodings": fetched})
    return code
