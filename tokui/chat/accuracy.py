"""Say how far an estimate can be trusted, from the errors that `make accuracy` measured."""

from functools import cache
from pathlib import Path
from typing import Any

from tokui.chat.report import ChatReport
from tokui.chat.request import BlockKind, Request, ToolKind
from tokui.count import Trust, assumed
from tokui.models.model import Model
from tokui.settings import read_toml

ERRORS_FILE = Path(__file__).with_name("errors.toml")


def request_kind(request: Request) -> str:
    """The hardest thing that a request holds. Errors are measured for each kind."""
    blocks = [block for message in request.messages for block in message.blocks]
    if any(block.media or block.label == "document" for block in blocks):
        return "media"
    if any(tool.kind is ToolKind.BUILT_IN or tool.deferred for tool in request.tools) or any(
        block.kind is BlockKind.OTHER for block in blocks
    ):
        return "built-in or deferred tools"
    if any(block.call for block in blocks):
        return "calls"
    return "tools" if request.tools else "reply schema" if request.reply_schema else "messages"


def with_measured_error(
    trust: Trust, report: ChatReport, model: Model, *, has_tokenizer: bool
) -> Trust:
    """Add what the recorded bills say about a count by a provider's rules.

    There is no error for a count that lacks a part, or that used another model's tokenizer.
    """
    family = model.figures.family
    if family is None:
        return trust
    if not (model.figures.is_recorded or trust.assumptions):
        trust &= assumed(f"{model.name} is assumed to be billed as the models before it")
    if not trust.caveats or report.uncounted or not has_tokenizer:
        return trust
    kind, errors = request_kind(report.request), _errors()
    error = errors.get(family, {}).get(kind) or errors.get(model.provider or "", {}).get(kind)
    return Trust(trust.caveats, trust.assumptions, trust.word, error)


@cache
def _errors() -> dict[str, Any]:
    return read_toml(ERRORS_FILE)
