"""`--remote`: the only way in which a command sends the user's text anywhere."""

from typing import TYPE_CHECKING

import click

from tokui.cli.shared.output import note
from tokui.settings import Settings

if TYPE_CHECKING:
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

    def count(self, request: "Request", model: str) -> "RemoteAnswer":
        if (service := self.prepare(model)) not in self._announced:
            self._announced.add(service)
            note(f"the text will be sent to {service}, to be counted")
        return self._session.count(request, model)

    def count_text(self, text: str, model: str) -> int:
        """The count of a text as one user message, with its framing."""
        from tokui.chat.request import Request

        return self.count(Request.of_text(text), model).tokens
