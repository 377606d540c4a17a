import click

from tokui.cli.inputs import PATH, charset_option
from tokui.cli.options import encoding_options


@click.command("app")
@click.argument("paths", metavar="[FILE]", nargs=-1, type=PATH)
@click.option("-t", "--text", help="Start with this text.")
@charset_option
@encoding_options
@click.option("--theme", metavar="NAME", help="One of the themes that the palette lists.")
@click.option("--drafts/--no-drafts", default=None, help="Keep unsaved text as a private draft.")
@click.option("--budget", type=click.IntRange(1), help="Mark where this many tokens run out.")
@click.option("--reserve", type=click.IntRange(0), default=0, help="Tokens kept for the output.")
@click.option("--calls", type=click.IntRange(1), default=1, help="Price this many calls.")
def command() -> None:
    """Open the app, on a FILE, a pipe or the last scratch text."""
