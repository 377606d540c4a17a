"""How the Outline counts a request, and the keys that change that."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.tui.dialogs.basic import Prompt
from tokui.tui.dialogs.paths import ask_path
from tokui.tui.host import Host

if TYPE_CHECKING:
    from tokui.analysis.requests import RequestMeter
    from tokui.chat.remote.base import RemoteAnswer
    from tokui.chat.report import ChatReport

WithReport = Callable[[Callable[["ChatReport"], None]], None]


class RequestKeys:
    """Holds the user's choices, such as a template.

    The readers of requests are imported late, since a folder's tree does not need them.
    """

    def __init__(self, host: Host, with_report: WithReport) -> None:
        self._host, self._workspace, self._with_report = host, host.workspace, with_report
        self._template: str | None = None
        self._arguments, self._generation_prompt = "", True
        self._meter: tuple[object, RequestMeter] | None = None
        self._loaded: dict[str, Encoding] = {}  # the requests' own models
        self.asked: tuple[ChatReport, ChatReport] | None = None  # ours, and with the API's count

    def meter(self, encoding: Encoding, *, wraps_text: bool) -> "RequestMeter":
        """The same meter, until something changes that it depends on."""
        workspace, plan = self._workspace, self._workspace.plan
        is_chosen, settings = workspace.encoding_was_chosen, workspace.settings
        choices = self._template, self._arguments, self._generation_prompt
        state = encoding, is_chosen, plan, choices, wraps_text
        if self._meter and self._meter[0] == state:
            return self._meter[1]

        from tokui.analysis.requests import RequestMeter, own_encodings
        from tokui.chat.report import ChatOptions
        from tokui.chat.templates.rendering import template_arguments

        arguments = template_arguments(self._arguments.split())
        options = ChatOptions(self._template, arguments, self._generation_prompt)
        options = replace(options, reserve=plan.reserve or None, window=plan.budget, plan=plan)
        encoding_for = own_encodings(encoding, settings, is_chosen, self._loaded)
        self._meter = state, RequestMeter(encoding_for, settings, options, wraps_text)
        return self._meter[1]

    def action_chat_model(self) -> None:
        from tokui.chat.model_choice import requested_encoding

        def switch(report: "ChatReport") -> None:
            name = requested_encoding(report.request, self._workspace.settings)
            if name is None:
                raise InputError("the request names no model whose tokenizer tokui knows")
            self._workspace.choose_encoding(name)

        self._with_report(switch)

    def action_chat_ask(self) -> None:
        from tokui.chat.api_count import remote_model, with_api_count
        from tokui.tui.dialogs.remote import ask_provider

        def ask(report: "ChatReport") -> None:
            def answered(answer: "RemoteAnswer") -> None:
                self.asked = report, with_api_count(report, answer)

            settings, was_chosen = self._workspace.settings, self._workspace.encoding_was_chosen
            model = remote_model(report, settings, was_chosen=was_chosen)
            ask_provider(self._host, lambda: report.request, answered, model)

        self._with_report(ask)

    def action_chat_template(self) -> None:
        def use(path: Path) -> None:
            self._template = self._workspace.read_file(path)[0]

        ask_path(self._host, "Chat template", use)

    def action_chat_own_template(self) -> None:
        self._template = None

    def action_chat_arguments(self) -> None:
        from tokui.chat.templates.rendering import template_arguments

        def use(typed: str) -> None:
            template_arguments(typed.split())  # a mistake is refused here
            self._arguments = typed

        about = "Write NAME=VALUE, as in enable_thinking=false. Put spaces between several."
        self._host.show_dialog(Prompt("Template arguments", about, self._arguments), use)

    def action_chat_generation_prompt(self) -> None:
        self._generation_prompt = wanted = not self._generation_prompt
        self._host.notify_info(f"The generation prompt is {'on' if wanted else 'off'}.")
