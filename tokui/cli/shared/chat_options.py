"""What the commands that read chat requests share."""

from collections.abc import Callable
from pathlib import Path

from tokui.analysis.requests import RequestMeter
from tokui.chat.model_choice import encodings_by_model
from tokui.chat.report import ChatOptions
from tokui.chat.request import Request
from tokui.cli.shared.options import EncodingChoice
from tokui.cli.shared.output import note
from tokui.encodings.base import Encoding
from tokui.errors import InputError
from tokui.text.io.files import read_file


def request_encodings(choice: EncodingChoice) -> Callable[[Request], Encoding]:
    """Each request's encoding: the one that the user named, or else that of its own model."""
    if choice.name == "auto":
        return encodings_by_model(choice.load, choice.settings, note)
    return lambda request: choice.load(None)


def request_meter(choice: EncodingChoice, options: ChatOptions | None = None) -> RequestMeter:
    """Counts requests as `chat` does."""
    return RequestMeter(request_encodings(choice), choice.settings, options or ChatOptions())


def read_template(path: Path | None) -> str | None:
    try:
        return read_file(path)[0] if path else None
    except InputError as error:
        if error.cure is None:
            raise
        # The usual cure, --charset, is for the requests and does not apply to the template.
        raise InputError(error.cause, cure="save the template as UTF-8") from error
