"""The commands that set the budget and the prices, and that ask a provider for a count."""

from dataclasses import replace
from typing import Any

from tokui.errors import InputError
from tokui.models.plan import parse_percent
from tokui.tui.commands import Commands
from tokui.tui.dialogs.basic import Prompt, parse_count
from tokui.tui.state.workspace import RemoteCount


class BudgetCommands(Commands):
    """Changes the plan that the cost and the gauge are based on."""

    def action_budget(self) -> None:
        about = "The editor marks where the budget ends. Leave it empty to use the model's limit."
        self._ask_number("Token budget", about, "budget", None)

    def action_reserve(self) -> None:
        about = "This many tokens of the window are kept free for the reply."
        self._ask_number("Output reserve", about, "reserve", 0)

    def action_calls(self) -> None:
        self._ask_number("Calls", "The cost is shown for this many calls.", "calls", 1)

    def action_cache_hit(self) -> None:
        def chosen(typed: str) -> None:
            self._change_plan(cache_hit=parse_percent(typed) if typed.strip() else 0)

        about = "This percentage of the input is priced as read from the prompt cache."
        now = self.workspace.plan.cache_hit
        self.host.show_dialog(Prompt("Cache hits", about, f"{now:g}" if now else ""), chosen)

    def action_batch(self) -> None:
        self._change_plan(batch=not self.workspace.plan.batch)
        self.host.notify_info(f"Batch prices are {'on' if self.workspace.plan.batch else 'off'}.")

    def action_go_to_limit(self) -> None:
        index, limit = self.workspace.index, self.workspace.limit
        if index is None or limit is None:
            raise InputError(
                "there is no budget", cure="set one, or choose a model with a known window"
            )
        if (position := index.position_after(limit)) is not None:
            self.workspace.document.move(position)
        else:
            self.host.notify_info(
                f"The whole text fits in {limit:,} tokens."
                if index.total
                else "The text is still being counted."
            )

    def action_ask_claude(self) -> None:
        from tokui.chat.remote.base import RemoteAnswer
        from tokui.chat.request import Request
        from tokui.tui.dialogs.remote import ask_provider

        workspace, name = self.workspace, self.workspace.require_encoding().name
        revision, text = workspace.revision, workspace.text_later()

        def answered(answer: RemoteAnswer) -> None:
            workspace.set_remote_count(RemoteCount(answer.tokens, name, revision))

        ask_provider(self.host, lambda: Request.of_text(text()), answered)

    def _change_plan(self, **changes: Any) -> None:
        self.workspace.set_plan(replace(self.workspace.plan, **changes))

    def _ask_number(self, title: str, about: str, field: str, default: int | None) -> None:
        def chosen(typed: str) -> None:
            value = parse_count(typed) if typed.strip() else default
            self._change_plan(**{field: value or default})

        self.host.show_dialog(
            Prompt(title, about, str(getattr(self.workspace.plan, field) or "")), chosen
        )
