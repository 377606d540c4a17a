"""Count the requests in an input as the model reads them, for every command and for the app."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tokui.chat.counting import RequestCounter
from tokui.chat.model_choice import encodings_by_model
from tokui.chat.report import INCOMPLETE, ChatOptions, ChatReport
from tokui.chat.request import Request
from tokui.chat.templates.sandbox import TemplateError
from tokui.count import EXACT, Count, lowest
from tokui.encodings.base import Encoding
from tokui.encodings.loader import load_encoding
from tokui.errors import InputError
from tokui.inputs.input import Input, Kind
from tokui.inputs.requests import Requests, read_requests
from tokui.progress import stop_if_cancelled
from tokui.settings import Settings
from tokui.text.json_positions import JsonLocation, Member, members

_STRING_DEPTH = 3  # how far inside a block or a tool its text can be


@dataclass(frozen=True, slots=True, eq=False)
class CountedRequests:
    """What `chat` says of an input."""

    reports: Sequence[ChatReport]
    errors: Sequence[InputError]  # the lines or items that could not be read

    @property
    def count(self) -> Count:
        trust = lowest(report.trust for report in self.reports)
        tokens = sum(report.tokens for report in self.reports)
        return Count(tokens, trust & (INCOMPLETE if self.errors else EXACT))

    @property
    def uncounted(self) -> list[str]:
        return [*dict.fromkeys(what for report in self.reports for what in report.uncounted)]

    @property
    def encoding(self) -> str:
        return ", ".join(dict.fromkeys(report.encoding for report in self.reports))


@dataclass(frozen=True, eq=False)
class RequestMeter:
    """Counts requests. Keep it for the versions of one text: it remembers what it has counted."""

    encoding_for: Callable[[Request], Encoding]
    settings: Settings
    options: ChatOptions = field(default_factory=ChatOptions)
    wraps_text: bool = False  # plain text is one user message, as in `chat`
    _counters: dict[Encoding, RequestCounter] = field(default_factory=dict, init=False)

    def of_input(self, opened: Input, notes: list[str]) -> CountedRequests | None:
        """None if it holds no request. If none of its requests can be read, a note says why."""
        try:
            found = None if opened.kind is Kind.TEXT else opened.requests()
        except InputError as error:
            if opened.kind is not Kind.DATASET:  # its rows may be plain texts
                notes.append(f"{opened.name} is counted as text, not as a request ({error.cause})")
            return None
        return self._counted(found) if found else None

    def of_text(self, text: str) -> CountedRequests | None:
        return self._counted(read_requests(text))

    def report(self, request: Request) -> ChatReport:
        """The report with the cost and the limits."""
        stop_if_cancelled()
        encoding = self.encoding_for(request)
        if encoding not in self._counters:
            self._counters[encoding] = RequestCounter(encoding, self.settings, self.options)
        try:
            return self._counters[encoding].analyse(request)
        except TemplateError as error:
            if not request.title:
                raise
            raise error.at(request.title) from error

    def _counted(self, found: Requests) -> CountedRequests | None:
        requests = [each for each in found if isinstance(each, Request)]
        if requests[0].is_plain_text and not self.wraps_text:
            return None
        errors = [each for each in found if isinstance(each, InputError)]
        return CountedRequests([*map(self.report, requests)], errors)


def own_encodings(
    active: Encoding, settings: Settings, is_chosen: bool, loaded: dict[str, Encoding]
) -> Callable[[Request], Encoding]:
    """Each request's own encoding, unless the user chose the `active` one. `loaded` keeps them."""

    def load(name: str | None) -> Encoding:
        if name is None or is_chosen or name == str(active.model):
            return active
        if name not in loaded:
            loaded[name] = load_encoding(name, settings)
        return loaded[name]

    # A model that cannot be loaded gets a warning in its request's report.
    return encodings_by_model(load, settings, lambda _: None)


def find_string(location: JsonLocation, value: str) -> Member | None:
    """Where a block's or a tool's text is written: at this location, or a little inside it."""
    if location.source is None or not value:
        return None
    if (own := location.member) and isinstance(own.value, str):
        return own if own.value == value else None
    level = [location.position]
    for _ in range(_STRING_DEPTH):
        inside = [member for start in level for member in members(location.source.text, start)]
        same = (m for m in inside if m.value == value and m.key not in ("role", "type", "name"))
        if found := next(same, None):
            return found
        level = [member.start for member in inside]
    return None
