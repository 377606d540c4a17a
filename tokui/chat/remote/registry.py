"""The counting services that tokui can ask. To add one, write its module and list it here."""

import time
from collections.abc import Callable
from itertools import count

from tokui.chat.remote.anthropic_api import AnthropicCounter
from tokui.chat.remote.base import RateLimitError, RemoteAnswer, RemoteCounter
from tokui.chat.remote.gemini_api import GeminiCounter
from tokui.chat.remote.openai_api import OpenAICounter
from tokui.chat.request import Request
from tokui.errors import InputError
from tokui.progress import stop_if_cancelled
from tokui.settings import Settings

COUNTERS: tuple[RemoteCounter, ...] = (AnthropicCounter(), OpenAICounter(), GeminiCounter())
RETRIES = 6  # the waits double from one second, so together they last over a minute
LONGEST_WAIT = 120.0  # seconds; if the service asks for more, tokui gives up


class RemoteSession:
    """Remote counts for one command, or for one question in the app.

    Call `prepare` for each model, tell the user the recipient, and only then call `count`.
    """

    def __init__(self, settings: Settings, on_wait: Callable[[str], None] | None = None) -> None:
        self._settings, self._on_wait = settings, on_wait
        self._has_answer = False

    def prepare(self, model: str, cure: str | None = None) -> RemoteCounter:
        """The service for a model. Raises the error that would stop a request before it is sent."""
        counter = next((counter for counter in COUNTERS if counter.handles(model)), None)
        if counter is None:
            *others, last = (counter.models for counter in COUNTERS)
            raise InputError(
                f"no API can count for {model}: it is not {', '.join(others)} or {last}", cure=cure
            )
        counter.require(self._settings)
        return counter

    def count(self, request: Request, model: str) -> RemoteAnswer:
        """The provider's count. After a first answer, a 429 is waited out and tried again.

        A 429 on the very first request is an error at once: no count can be lost, and the cause
        is more often a used-up quota than the rate.
        """
        counter = self.prepare(model)
        for retry in count():
            try:
                answer = counter.count(request, model, self._settings)
                break
            except RateLimitError as error:
                seconds = 2.0**retry if error.seconds is None else error.seconds
                if not self._has_answer or retry == RETRIES or seconds > LONGEST_WAIT:
                    raise
                if self._on_wait:
                    self._on_wait(f"{error.cause}; trying again in {seconds:g} s")
                _wait(seconds)
        self._has_answer = True
        return answer


def _wait(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        stop_if_cancelled()
        time.sleep(min(left, 0.1))
