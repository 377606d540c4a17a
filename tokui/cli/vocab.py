import click

from tokui.cli.lazy import LazyGroup

_COMMANDS = ("list", "fetch", "import", "info", "search", "bias")


@click.group("vocab", cls=LazyGroup, modules={name: f"vocab_{name}" for name in _COMMANDS})
def command() -> None:
    """Manage the stored vocabularies, and look things up in one."""
