"""Ask a provider for a count, after the user has agreed to send the text."""

from collections.abc import Callable

from tokui.chat.remote.base import RemoteAnswer
from tokui.chat.remote.registry import RemoteSession
from tokui.chat.request import Request
from tokui.tui.dialogs.basic import Question
from tokui.tui.host import Host


def ask_provider(
    host: Host,
    request: Callable[[], Request],
    answered: Callable[[RemoteAnswer], None],
    model: str | None = None,
) -> None:
    """The only way in which the app sends a text anywhere. It always asks the user first."""
    encoding = host.workspace.require_encoding()
    name = model or str(encoding.model or encoding.name)
    session = RemoteSession(host.workspace.settings)
    counter = session.prepare(name, f"choose one first, with {host.keymap.label('encodings')}")

    def done(answer: RemoteAnswer) -> None:
        answered(answer)
        host.notify_info(
            f"{answer.provider}'s API counts {answer.tokens:,} tokens, framing included.", 6
        )

    def send(choice: str) -> None:
        if choice == "Send":
            host.workspace.workers.start(lambda job: session.count(request(), name), done)

    about = f"The text will be sent to {counter.recipient}, with your key, to be counted."
    host.show_dialog(
        Question(f"Send the text to {counter.provider}?", about, "Send", "Cancel"), send
    )
