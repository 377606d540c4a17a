import click
from rich.text import Text

from tokui.cli.shared.options import json_option, offline_option, settings_for_command
from tokui.cli.shared.output import show, styles, write_json
from tokui.encodings.catalogue import Listing, catalogue
from tokui.encodings.store.download import store_folder
from tokui.render.parts.tables import table
from tokui.text.standins import visible


@click.command("list")
@click.option("--models", is_flag=True, help="Also list OpenAI's, Claude's and Gemini's names.")
@offline_option
@json_option
def command(models: bool, offline: bool, as_json: bool) -> None:
    """List the encodings, and show which are on this machine.

    \b
    Example:
      tokui vocab list --models

    The list includes the models that Ollama, LM Studio and the Hub's cache already have.
    """
    settings = settings_for_command(offline)
    listings = sorted(catalogue(settings, models=models), key=lambda listing: not listing.local)
    store = str(store_folder(settings))
    if as_json:
        write_json({"store": store, "encodings": list(map(_as_json, listings))})
        return
    colours = styles(settings)
    grid = table(colours, "name", "here", "what it is")
    for listing in (listing for listing in listings if not listing.same_as):
        aliases = [other.name for other in listings if other.same_as == listing.name]
        also = ", ".join(name for name in aliases if name != listing.detail)
        grid.add_row(
            Text(visible(listing.name)),
            Text("yes", colours.good) if listing.local else Text("no", colours.muted),
            Text(visible(listing.description + (f" (also {also})" if also else "")), colours.muted),
        )
    more = "" if models else ", and a model such as gpt-4o (--models lists them)"
    footer = f"\n-e also takes any Hub repository or path{more}.\nThe store is {visible(store)}"
    show(grid, Text(footer, colours.muted))


def _as_json(listing: Listing) -> dict[str, object]:
    return {
        "name": listing.name,
        "detail": listing.detail,
        "local": listing.local,
        "gated": listing.gated,
        "same_as": listing.same_as,
    }
