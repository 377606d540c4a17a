"""The options that many commands share, such as those that choose an encoding."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

from tokui.cli.shared.output import note
from tokui.cli.shared.progress import progress
from tokui.encodings.base import Encoding
from tokui.encodings.loader import load_encoding
from tokui.errors import UnavailableError
from tokui.settings import Settings, load_settings

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Callback = Callable[..., Any]
_last_loaded: list[Encoding] = []  # kept until the exit, since freeing it takes 0.1 s

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
offline_option = click.option("--offline", is_flag=True, help="Do not use the network.")
allow_estimate_option = click.option(
    "--allow-estimate", is_flag=True, help="Accept an estimated count, such as Claude's."
)
exclude_option = click.option(
    "--exclude",
    metavar="GLOB",
    multiple=True,
    help="Leave out files that match this .gitignore pattern. Can be given several times.",
)
MOST = 2**31 - 1  # the upper end of an option that counts rows or tokens


@dataclass(frozen=True, slots=True)
class EncodingChoice:
    """What `-e` and the switches beside it ask for."""

    settings: Settings
    names: tuple[str, ...]  # as given, so perhaps none
    special: bool
    bos_eos: bool
    _loaded: dict[str | None, Encoding] = field(default_factory=dict, init=False, compare=False)

    @property
    def name(self) -> str:
        return self.names[-1] if self.names else self.settings.encoding

    def load(self, name: str | None = None) -> Encoding:
        """Load the chosen encoding, or another with the same switches. Say if it is a fallback."""
        if name not in self._loaded:
            self._loaded[name] = self._load(name or self.name)
            if fallback := self._loaded[name].fallback:
                note(fallback)
        return self._loaded[name]

    def load_for_budget(self, name: str | None = None, *, allow_estimate: bool = False) -> Encoding:
        """Load an encoding to check a limit. Refuse a fallback, and an estimate unless allowed."""
        encoding = self._load(name or self.name)
        if encoding.fallback:
            raise UnavailableError(
                f"a budget cannot use a fallback, so name an encoding with -e. {encoding.fallback}"
            )
        if not (encoding.has_ids or allow_estimate):
            raise click.UsageError(
                f"{encoding.name} is an estimate, and a budget must be exact. "
                "Add --allow-estimate to use it anyway."
            )
        return encoding

    def _load(self, name: str) -> Encoding:
        with progress() as report:
            encoding = load_encoding(name, self.settings, report)
        _last_loaded[:] = [encoding]
        if encoding.trust.assumption:
            note(encoding.trust.assumption)
        return encoding.configured(special=self.special, bos_eos=self.bos_eos)


def settings_for_command(offline: bool) -> Settings:
    settings = load_settings(offline=offline or None)
    note(*settings.problems)
    return settings


def complete_names(
    context: click.Context, parameter: click.Parameter, typed: str
) -> "list[CompletionItem]":
    """Complete the name of an encoding. If no name fits, let the shell complete a path."""
    from click.shell_completion import CompletionItem

    from tokui.encodings.catalogue import catalogue

    names = ["auto", *(listing.name for listing in catalogue(load_settings()))]
    matches = [CompletionItem(name) for name in names if name.startswith(typed)]
    return matches or [CompletionItem(typed, type="file")]


def encoding_options(callback: Callback) -> Callback:
    """Add the encoding options to a command that reads them one by one."""
    options = [
        click.option(
            *("-e", "--encoding", "-m", "--model", "names"),
            metavar="NAME",
            multiple=True,
            shell_complete=complete_names,
            help="A model, an encoding, a Hub repository or a tokenizer file. [default: auto]",
        ),
        click.option("--special", is_flag=True, help="Read special-token strings as tokens."),
        click.option("--bos-eos", is_flag=True, help="Add the start and end tokens (BOS and EOS)."),
        offline_option,
    ]
    return functools.reduce(lambda inner, option: option(inner), reversed(options), callback)


def with_encoding(callback: Callback) -> Callback:
    """Give a command the encoding options, as one argument: `choice`."""

    @encoding_options
    @functools.wraps(callback)
    def command(
        names: tuple[str, ...], special: bool, bos_eos: bool, offline: bool, **others: Any
    ) -> Any:
        choice = EncodingChoice(settings_for_command(offline), names, special, bos_eos)
        if len(set(names)) > 1 and click.get_current_context().info_name != "compare":
            note(f"using {choice.name}, the last one named; `tokui compare` takes several")
        return callback(choice=choice, **others)

    return command


class WholeNumber(click.types.IntParamType):
    """A whole number between two limits. Only an error names them, so the help stays short."""

    name = "whole number"

    def __init__(self, least: int, most: int | None = None) -> None:
        self._least, self._most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number: int = super().convert(value, param, ctx)
        if number < self._least:
            self.fail(f"it must be at least {self._least:,}.", param, ctx)
        if self._most is not None and number > self._most:
            self.fail(f"it must be at most {self._most:,}.", param, ctx)
        return number
