"""`--remote`: the only way in which a command sends the user's text anywhere."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import click

from tokui.cli.shared.output import can_ask, note
from tokui.count import counted
from tokui.errors import InputError
from tokui.settings import Settings

if TYPE_CHECKING:
    from tokui.analysis.many_files import FileBatch
    from tokui.chat.remote.base import RemoteAnswer
    from tokui.chat.request import Request

remote_option = click.option(
    "--remote",
    is_flag=True,
    help="Send the text to the API of Anthropic, OpenAI or Google, and show its count.",
)


class RemoteAsker:
    """Asks providers for counts, and names each recipient before it sends anything."""

    def __init__(self, settings: Settings) -> None:
        from tokui.chat.remote.registry import RemoteSession

        self._session = RemoteSession(settings, note)
        self._announced: set[str] = set()

    def prepare(self, model: str) -> str:
        """Check that a model can be counted, and return the name of its service."""
        return self._session.prepare(model, "name one, as in -m claude-sonnet-5").service

    def confirm_files(self, batch: "FileBatch[int]", kept: Collection[str], model: str) -> None:
        """In a terminal, list the files of a folder that will be sent, and ask first."""
        from tokui.text.standins import visible

        names = [source.name for source in batch.sources if source.name not in kept]
        if not (batch.has_folder and names and can_ask()):
            return
        lines = [f"  {visible(name)}" for name in names]
        lines += [f"Not sent, since it looks like a secret: {visible(name)}" for name in kept]
        click.echo("\n".join(["To be sent:", *lines]), err=True)
        service = self.prepare(model)
        if not click.confirm(f"Send {counted(len(names), 'file')} to {service}?", err=True):
            raise InputError("nothing was sent", cure="--exclude leaves files out")
        self._announced.add(service)

    def count(self, request: "Request", model: str) -> "RemoteAnswer":
        if (service := self.prepare(model)) not in self._announced:
            self._announced.add(service)
            note(f"the text will be sent to {service}, to be counted")
        return self._session.count(request, model)

    def count_text(self, text: str, model: str) -> int:
        """The count of a text as one user message, with its framing."""
        from tokui.chat.request import Request

        return self.count(Request.of_text(text), model).tokens
