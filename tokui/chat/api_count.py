"""Replace a report's total by the count that the provider's API gives."""

from dataclasses import replace

from tokui.chat.model_choice import requested_encoding
from tokui.chat.not_counted import NotCounted
from tokui.chat.remote.base import RemoteAnswer
from tokui.chat.report import INCOMPLETE, ChatReport, Method
from tokui.count import estimate
from tokui.settings import Settings


def remote_model(report: ChatReport, settings: Settings, *, was_chosen: bool) -> str:
    """The model to ask about. `was_chosen` says whether the user named the report's encoding.

    A provider can count for the request's own model even if its tokenizer is not on this machine.
    """
    own = None if report.model or was_chosen else requested_encoding(report.request, settings)
    return report.model.name if report.model else own or report.encoding


def with_api_count(report: ChatReport, answer: RemoteAnswer) -> ChatReport:
    """The API gives only a total. The parts stay estimates, and the last takes the difference."""
    *parts, last = report.parts
    rest = answer.tokens - sum(part.tokens for part in parts)
    parts.append(replace(last, label="framing and correction", tokens=rest))
    unsent = NotCounted()
    for what, place in answer.sent.left_out:
        unsent.add(what, place)
    if not answer.sent.as_written:
        unsent.add_unread(report.request)
    return replace(
        report,
        method=Method.API,
        provider=answer.provider,
        trust=INCOMPLETE if unsent.names() else estimate(answer.sent.caveat),
        parts=tuple(parts),
        uncounted=unsent.names(),
        warnings=(*report.warnings, *filter(None, [answer.sent.caveat])),
    )
