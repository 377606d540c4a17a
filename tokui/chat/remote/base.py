"""What the providers' counting services have in common."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tokui.chat.request import Json, Request, compact
from tokui.errors import InputError, TokuiError, UnavailableError
from tokui.settings import Settings
from tokui.text.utf8 import well_formed

TOOL_CHOICES = ("tool_choice", "function_call", "tool_config")  # one setting, as each API names it
# These change how a call is routed, cached or billed, and never how many tokens it has.
_NO_TOKENS = (
    *("anthropic_version", "inference_geo", "service_tier", "prompt_cache_key"),
    *("prompt_cache_options", "prompt_cache_retention"),
)


@dataclass(slots=True)
class Outgoing:
    """The body for a counting route, and what the request holds that the route does not get."""

    body: Json = field(default_factory=dict)
    as_written: bool = False  # the messages and tools were not translated, so nothing was lost
    left_out: list[tuple[str, str]] = field(default_factory=list)  # what, and in which part
    caveat: str | None = None  # a sentence: why the count may differ from the real call's

    def add_settings(self, request: Request, taken: Collection[str], *sent: str) -> None:
        """Copy the settings that the route takes, and name the others.

        `sent` are the settings that are in the body already, in another form.
        """
        for setting in request.settings:
            if setting.name in taken:
                self.body[setting.name] = request.setting(setting.name)
            elif setting.name not in (*sent, *_NO_TOKENS):
                self.left_out.append((f"key {setting.name}", ""))
        for unread in request.unread:
            key = unread.name.partition(".")[0]
            if key in taken and key in request.written:
                self.body[key] = request.written[key]
            else:
                self.left_out.append((f"key {unread.name}", ""))


@dataclass(frozen=True, slots=True)
class RemoteAnswer:
    """A provider's count of a request, with its framing."""

    tokens: int
    provider: str
    sent: Outgoing


class RateLimitError(UnavailableError):
    """The service answered 429. `seconds` is how long it asked to wait, if it said so."""

    def __init__(self, cause: str, seconds: float | None) -> None:
        super().__init__(cause, cure="try again in a minute")
        self.seconds = seconds


class RemoteCounter(ABC):
    """One provider's service for counting the tokens of a request."""

    provider: str
    models: str  # in words, such as "a Claude model"
    key_variables: tuple[str, ...]  # the first one that is set holds the key
    url_variable: str
    default_url: str

    @abstractmethod
    def handles(self, model: str) -> bool: ...

    @abstractmethod
    def outgoing(self, request: Request, model: str) -> Outgoing:
        """The request in the form that the route takes."""

    @abstractmethod
    def send(self, body: Json, settings: Settings) -> object:
        """Send the body once. Return what the reply holds in the place of the count."""

    @property
    def url(self) -> str:
        return (os.environ.get(self.url_variable) or self.default_url).rstrip("/")

    @property
    def recipient(self) -> str:
        """The host that a request goes to, without any user name or password."""
        return re.split(r"[/?#\\]", self.url.split("://", 1)[-1])[0].rpartition("@")[2]

    @property
    def service(self) -> str:
        return f"{self.provider}'s API at {self.recipient}"

    @property
    def key_variable(self) -> str:
        return next(filter(os.environ.get, self.key_variables), " or ".join(self.key_variables))

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "")

    def require(self, settings: Settings) -> None:
        """Raise the error that would stop a request before it leaves this machine."""
        if settings.offline:
            raise UnavailableError(f"tokui is offline, so {self.provider}'s API was not asked")
        if not self.key:
            raise UnavailableError(
                f"{self.provider}'s API needs a key", cure=f"set {self.key_variable}"
            )

    def count(self, request: Request, model: str, settings: Settings) -> RemoteAnswer:
        """Ask the service once."""
        self.require(settings)
        sent = self.outgoing(request, model)
        tokens = self.send(sent.body, settings)
        if type(tokens) is not int or tokens < 0:
            raise UnavailableError(f"{self.service} answered with no count")
        return RemoteAnswer(tokens, self.provider, sent)

    def timed_out(self, settings: Settings) -> TokuiError:
        return UnavailableError(f"{self.service} timed out after {settings.timeout:g} s")

    def unreachable(self) -> TokuiError:
        return UnavailableError(f"{self.service} cannot be reached")

    def malformed(self, error: Exception) -> TokuiError:
        """For a bad address, key or reply. The library's message may hold the key: leave it out."""
        return UnavailableError(
            f"{self.service} gave no count ({type(error).__name__})",
            cure=f"check {self.url_variable} and {self.key_variable}",
        )

    def refusal(self, status: int, body: object, headers: Mapping[str, str]) -> TokuiError:
        """The error for a reply that is not a success."""
        if status == 401:
            cure = f"check {self.key_variable}"
            return UnavailableError(f"{self.service} refused the key (401)", cure=cure)
        if status == 429:
            cause = f"{self.service} is limiting the rate of this key (429)"
            return RateLimitError(cause, _wait_asked(body, headers))
        if status == 529:
            return UnavailableError(f"{self.service} is overloaded (529)", cure="try again later")
        match body:
            case {"error": {"message": str(message)}}:
                detail = f": {message.replace(self.key, '…')[:300]}"
            case _:
                detail = ""
        if status in (400, 413, 422):
            return InputError(f"{self.service} refused the request ({status}){detail}")
        return UnavailableError(f"{self.service} answered {status}{detail}")


def _wait_asked(body: object, headers: Mapping[str, str]) -> float | None:
    """The seconds in a Retry-After header, or in the details of one of Google's errors."""
    given = [headers.get("retry-after")]
    match body:
        case {"error": {"details": list(details)}}:
            given += [item.get("retryDelay") for item in details if isinstance(item, dict)]
    numbers = (re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)s?", str(value)) for value in given)
    return next((float(number[1]) for number in numbers if number), None)


def post_json(
    counter: RemoteCounter, path: str, body: Json, headers: Mapping[str, str], settings: Settings
) -> Json:
    """Return the reply's JSON. No redirect is followed, so only the named host gets the text."""
    import requests

    try:
        response = requests.post(
            counter.url + path,
            data=well_formed(compact(body)).encode(),
            headers={"Content-Type": "application/json", **headers},
            auth=lambda prepared: prepared,  # or a .netrc file would replace the key
            timeout=settings.timeout,
            allow_redirects=False,
        )
    except requests.Timeout as error:
        raise counter.timed_out(settings) from error
    except requests.ConnectionError as error:
        raise counter.unreachable() from error
    except (requests.RequestException, ValueError) as error:
        raise counter.malformed(error) from error
    try:
        reply = response.json()
    except (ValueError, RecursionError):
        reply = None
    if response.status_code != 200:
        raise counter.refusal(response.status_code, reply, response.headers)
    return reply if isinstance(reply, dict) else {}
